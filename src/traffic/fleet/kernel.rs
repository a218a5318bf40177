//! One tick of sixteen vehicles at once: following, then pure pursuit on a kinematic bicycle.
//!
//! There is no branch, no trigonometry and no fused multiply-add, so every instruction set gives the same bits.

use fearless_simd::{f32x16, mask32x16, prelude::*};

use super::block::{Block, Column, Segments, Stride, WIDTH};
use crate::roads::network::BEND_BRAKING_M_S2;
use crate::traffic::STANDING_M_S;
use crate::traffic::admission::LINE_MARGIN_M;
use crate::traffic::driver::{
    ARRIVED_M, EMERGENCY_BRAKING_M_S2, HORIZON_SPARE_M, HORIZON_SPARE_M_S, JAM_GAP_M, LINE_GAIN_PER_S,
};

/// A driver closes the difference to a safe speed in this time.
const SPEED_RESPONSE_S: f32 = 0.5;
/// The hardest that a bend or a limit is braked for.
pub(in crate::traffic) const FIRM_BRAKING_M_S2: f32 = 3.2;
/// Nobody stamps on the brake at a crawl: the hardest braking is this times the speed, and no less than firm.
const HARDEST_BRAKING_PER_S: f32 = 4.0;
/// Above this speed a vehicle that has stood is getting somewhere again.
const MOVING_M_S: f32 = 0.8;
/// Below this curvature, a radius of 1,000 km, the wheel is straight. On a road along an axis the error would otherwise
/// decay into subnormal numbers, on which some processors are many times slower.
const STRAIGHT_PER_M: f32 = 1e-6;

#[derive(Clone, Copy)]
pub(in crate::traffic) struct Tuning {
    pub step_s: f32,
    pub look_ahead_time_s: f32,
    pub min_look_ahead_m: f32,
}

#[inline(always)]
fn load<S: Simd>(simd: S, column: &Column) -> f32x16<S> {
    f32x16::load_array_ref(simd, column)
}

/// [`Driver::stop_within`](crate::traffic::driver::Driver::stop_within).
#[inline(always)]
fn stop_within<S: Simd>(speed: f32x16<S>, distance: f32x16<S>, braking: f32x16<S>) -> f32x16<S> {
    let room = distance.max(ARRIVED_M) * 2.0;
    let needed = speed * speed / room;
    let closing = ((braking * room).sqrt() - speed).max(0.0) * LINE_GAIN_PER_S - needed;
    distance.simd_le(ARRIVED_M).select(-needed.max(braking), closing)
}

/// Whether a line this far ahead is within the driver's [horizon](crate::traffic::driver::Driver::horizon_m).
#[inline(always)]
fn within_horizon<S: Simd>(speed: f32x16<S>, distance: f32x16<S>, braking: f32x16<S>) -> mask32x16<S> {
    let brisk = speed + HORIZON_SPARE_M_S;
    ((distance - HORIZON_SPARE_M) * braking * 2.0).simd_lt(brisk * brisk)
}

impl Segments {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, along: f32x16<S>) -> [f32x16<S>; 3] {
        [
            load(simd, &self.base[0]) + load(simd, &self.direction[0]) * along,
            load(simd, &self.base[1]) + load(simd, &self.direction[1]) * along,
            load(simd, &self.base_m_s) + load(simd, &self.gain_per_s) * along,
        ]
    }
}

/// What [`Block::accelerate`] leaves for [`Block::steer`].
pub(super) struct Midway {
    /// How far along the rear axle will be, and the pursuit point.
    pub along_m: [Column; 2],
    /// For each of those, a bit for each vehicle whose segment ends short of it.
    pub past_segment: [u16; 2],
    /// A bit for each vehicle that has come to a stand or got going.
    changed: u16,
}

impl Block {
    /// Takes the least acceleration that the leaders, the line and the bends allow.
    #[inline(always)]
    pub(super) fn accelerate<S: Simd>(&mut self, simd: S, tuning: Tuning, strides: &[Stride]) -> Midway {
        let (speed, along) = (load(simd, &self.speed_m_s), load(simd, &self.along_m));
        let (keenest, braking) = (load(simd, &self.driver.acceleration_m_s2), load(simd, &self.driver.braking_m_s2));
        let ratio = speed * load(simd, &self.driver.pace_s_m);
        let free = (keenest - keenest * ((ratio * ratio) * (ratio * ratio))).max(-braking);
        let mut acceleration = free.min(load(simd, &self.most_acceleration_m_s2));

        for lead in &mut self.leads {
            let (mut progress, mut leader) = ([0.0; WIDTH], [0.0; WIDTH]);
            for slot in 0..WIDTH {
                Stride { progress_m: progress[slot], speed_m_s: leader[slot] } = strides[lead.stride[slot] as usize];
            }
            let (reach, leader) = (load(simd, &lead.reach_m) + load(simd, &progress), load(simd, &leader));
            reach.store_array(&mut lead.reach_m);
            let gap = reach - along + load(simd, &lead.tolerance_s) * speed.min(leader);
            let time_gap =
                load(simd, &self.driver.time_gap_s) + (speed - leader) * load(simd, &self.driver.closing_s2_m);
            let crowding = ((speed * time_gap).max(0.0) + JAM_GAP_M) / gap.max(0.01);
            let following = free - keenest * crowding * crowding;
            let to_escape = load(simd, &lead.escape_m) - along;
            let milder = following.max(stop_within(speed, to_escape, braking));
            acceleration = acceleration.min(to_escape.simd_gt(-LINE_MARGIN_M).select(milder, following));
        }

        let to_line = load(simd, &self.line_m) - along;
        let for_line = stop_within(speed, to_line, braking).max(-load(simd, &self.hardest_for_line_m_s2));
        acceleration = within_horizon(speed, to_line, braking).select(acceleration.min(for_line), acceleration);
        let room = (load(simd, &self.turn_m) - along - speed * SPEED_RESPONSE_S).max(0.0);
        let for_turn = (load(simd, &self.turn_m2_s2) + room * (2.0 * BEND_BRAKING_M_S2)).sqrt();
        let safe = load(simd, &self.safe_speed_m_s).min(load(simd, &self.top_speed_m_s)).min(for_turn);
        let for_bends = ((safe - speed) * (1.0 / SPEED_RESPONSE_S)).max(-FIRM_BRAKING_M_S2);
        let hardest = (speed * HARDEST_BRAKING_PER_S).max(FIRM_BRAKING_M_S2).min(EMERGENCY_BRAKING_M_S2);
        let acceleration = acceleration.min(for_bends).max(-hardest);

        let faster = (speed + acceleration * tuning.step_s).max(0.0);
        let rolled = (speed + faster) * (0.5 * tuning.step_s);
        acceleration.store_array(&mut self.acceleration_m_s2);
        faster.store_array(&mut self.speed_m_s);
        rolled.store_array(&mut self.rolled_m);
        let standing = load(simd, &self.standing);
        let stands = faster.simd_lt(STANDING_M_S) | standing.simd_gt(0.0) & faster.simd_le(MOVING_M_S);
        stands.select(standing + 1.0, f32x16::splat(simd, 0.0)).store_array(&mut self.standing);

        let here = along + rolled;
        let ahead = along + (faster * tuning.look_ahead_time_s).max(tuning.min_look_ahead_m);
        Midway {
            along_m: [here.to_array(), ahead.to_array()],
            past_segment: [
                here.simd_gt(load(simd, &self.segments[0].end_m)).to_bitmask() as u16,
                ahead.simd_gt(load(simd, &self.segments[1].end_m)).to_bitmask() as u16,
            ],
            changed: (stands ^ standing.simd_gt(0.0)).to_bitmask() as u16,
        }
    }

    /// Rolls each vehicle along the arc through its pursuit point, and measures its progress along its path.
    /// Returns a bit for each that is due for a review.
    #[inline(always)]
    pub(super) fn steer<S: Simd>(&mut self, simd: S, midway: &Midway, strides: &mut [Stride; WIDTH]) -> u16 {
        let (here, ahead) = (load(simd, &midway.along_m[0]), load(simd, &midway.along_m[1]));
        let (rolled, speed) = (load(simd, &self.rolled_m), load(simd, &self.speed_m_s));
        let (x, y) = (load(simd, &self.axle[0]), load(simd, &self.axle[1]));
        let (cos, sin) = (load(simd, &self.heading[0]), load(simd, &self.heading[1]));
        let moves = rolled.simd_gt(0.0);

        let share =
            ((ahead - load(simd, &self.shift.start_m)) * load(simd, &self.shift.shares_per_m)).max(0.0).min(1.0);
        let eased = share * share * (share * -2.0 + 3.0);
        let aside = load(simd, &self.shift.from_m) + load(simd, &self.shift.across_m) * eased;
        let [target_x, target_y, safe_ahead] = self.segments[1].at(simd, ahead);
        let to_x = target_x - load(simd, &self.segments[1].direction[1]) * aside - x;
        let to_y = target_y + load(simd, &self.segments[1].direction[0]) * aside - y;
        let lock = load(simd, &self.driver.lock_curvature);
        let curvature = ((cos * to_y - sin * to_x) * 2.0 / (to_x * to_x + to_y * to_y).max(1e-6)).min(lock).max(-lock);
        let curvature = curvature.abs().simd_lt(STRAIGHT_PER_M).select(f32x16::splat(simd, 0.0), curvature);
        moves.select(curvature, load(simd, &self.curvature)).store_array(&mut self.curvature);

        // As in `Vehicle::roll`.
        let half = curvature * rolled * 0.5;
        let (chord_x, chord_y) = (cos - sin * half, sin + cos * half);
        let step = rolled - rolled * half * half * 0.5;
        let (x, y) = (x + chord_x * step, y + chord_y * step);
        let shrink = -(half * half) + 1.0;
        let (turned_x, turned_y) = ((chord_x - chord_y * half) * shrink, (chord_y + chord_x * half) * shrink);
        let to_unit = (turned_x * turned_x + turned_y * turned_y) * -0.5 + 1.5;
        x.store_array(&mut self.axle[0]);
        y.store_array(&mut self.axle[1]);
        (turned_x * to_unit).store_array(&mut self.heading[0]);
        (turned_y * to_unit).store_array(&mut self.heading[1]);

        let [path_x, path_y, safe_here] = self.segments[0].at(simd, here);
        let direction = &self.segments[0].direction;
        let beyond = (x - path_x) * load(simd, &direction[0]) + (y - path_y) * load(simd, &direction[1]);
        let progress = moves.select(rolled + beyond, rolled);
        let along = load(simd, &self.along_m) + progress;
        along.store_array(&mut self.along_m);
        safe_here.min(safe_ahead).store_array(&mut self.safe_speed_m_s);
        let progress = progress.to_array();
        *strides = std::array::from_fn(|slot| Stride { progress_m: progress[slot], speed_m_s: self.speed_m_s[slot] });

        let ticks = load(simd, &self.ticks_to_review) - 1.0;
        ticks.store_array(&mut self.ticks_to_review);
        let near =
            within_horizon(speed, load(simd, &self.review_near_m) - along, load(simd, &self.driver.braking_m_s2));
        let due = ticks.simd_le(0.0) | along.simd_gt(load(simd, &self.review_at_m)) | near;
        due.to_bitmask() as u16 | midway.changed
    }
}
