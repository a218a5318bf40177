//! The motion of every vehicle, in columns for SIMD.
//!
//! A vehicle follows and steers on every tick, but what it follows and which path it is on change seldom. So a
//! review works those out from the queues and [briefs](Fleet::brief) the fleet, which then needs nothing else.

mod block;
mod kernel;

use fearless_simd::{Level, dispatch};
use glam::{DVec2, Vec2};

pub(super) use self::block::FAR_M;
use self::block::{Block, Segments, Stride, WIDTH};
pub(super) use self::kernel::{FIRM_BRAKING_M_S2, Tuning};
use super::driver::EMERGENCY_BRAKING_M_S2;
use super::following::Outlook;
use super::queues::{PlaceId, Queues, Role};
use super::review::Reminder;
use super::steering::path_at;
use super::vehicle::{Vehicle, VehicleId};
use crate::geom::Id;
use crate::roads::Network;
use crate::roads::network::{Cursor, Segment};

/// What is needed only as a vehicle moves on to another segment of its path.
#[derive(Clone, Copy)]
struct Bookmark {
    /// Where its rear axle was at its last review.
    anchor: DVec2,
    place: PlaceId,
    /// As in [`Block::segments`].
    cursors: [Cursor; 2],
}

pub(super) struct Fleet {
    level: Level,
    tuning: Tuning,
    blocks: Vec<Block>,
    /// For each block, a bit for each vehicle that is on the road, and for each that is due for a review.
    live: Vec<u16>,
    due: Vec<u16>,
    /// None while the fleet is not moving the vehicle.
    bookmarks: Vec<Option<Bookmark>>,
    /// Of the latest tick, and of the one being made. Those before the first vehicle's stand for things at rest.
    strides: Vec<Stride>,
    next_strides: Vec<Stride>,
    vanished: Vec<VehicleId>,
}

fn seat(id: VehicleId) -> (usize, usize) {
    (id.index() / WIDTH, id.index() % WIDTH)
}

fn slots(mut bits: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let slot = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        slot
    })
}

impl Segments {
    /// `start` is relative to the vehicle's anchor, and `start_m` along its path.
    #[inline(always)]
    fn set(&mut self, slot: usize, segment: &Segment, start: Vec2, start_m: f32) {
        let base = start - segment.direction * start_m;
        [self.base[0][slot], self.base[1][slot]] = base.to_array();
        [self.direction[0][slot], self.direction[1][slot]] = segment.direction.to_array();
        self.base_m_s[slot] = segment.safe_speed_m_s - segment.gain_per_s * start_m;
        self.gain_per_s[slot] = segment.gain_per_s;
        self.end_m[slot] = start_m + segment.length_m;
    }

    /// Finds the segment at `along_m` from scratch, for a vehicle that has come `come_m` since its review.
    #[inline]
    fn find(
        &mut self,
        slot: usize,
        network: &Network,
        queues: &Queues,
        mark: &Bookmark,
        [along_m, come_m]: [f32; 2],
    ) -> Cursor {
        let (path, on_path_m) = path_at(network, queues, mark.place, along_m - come_m);
        let (cursor, start, start_m) = network.paths.cursor(path, on_path_m);
        let mut segment = network.paths.segment(cursor);
        if on_path_m > path.length_m {
            // The path runs straight on past the end of the last lane.
            segment = Segment { length_m: FAR_M, gain_per_s: 0.0, ..segment };
        }
        self.set(slot, &segment, (start - mark.anchor).as_vec2(), along_m - on_path_m + start_m);
        cursor
    }
}

impl Fleet {
    pub(super) fn new(tuning: Tuning, vehicles: usize) -> Self {
        let blocks = vehicles.div_ceil(WIDTH);
        let strides = || {
            let mut strides = Vec::with_capacity((blocks + 1) * WIDTH);
            strides.resize(WIDTH, Stride::default());
            strides
        };
        Self {
            level: Level::new(),
            tuning,
            blocks: Vec::with_capacity(blocks),
            live: Vec::with_capacity(blocks),
            due: Vec::with_capacity(blocks),
            bookmarks: Vec::with_capacity(blocks * WIDTH),
            strides: strides(),
            next_strides: strides(),
            vanished: Vec::with_capacity(vehicles),
        }
    }

    pub(super) fn blocks(&self) -> usize {
        self.blocks.len()
    }

    /// The vehicle starts moving once it has been reviewed.
    pub(super) fn add(&mut self, id: VehicleId, speed_m_s: f32) {
        let (block, slot) = seat(id);
        if block == self.blocks.len() {
            self.blocks.push(Block::default());
            self.live.push(0);
            self.due.push(0);
            self.bookmarks.extend([None; WIDTH]);
            self.strides.extend([Stride::default(); WIDTH]);
            self.next_strides.extend([Stride::default(); WIDTH]);
            (id.index()..id.index() + WIDTH).for_each(|index| self.park(VehicleId::from_index(index)));
        }
        self.live[block] |= 1 << slot;
        self.strides[WIDTH + id.index()].speed_m_s = speed_m_s;
        self.wake(id);
    }

    pub(super) fn remove(&mut self, id: VehicleId) {
        let (block, slot) = seat(id);
        self.park(id);
        self.live[block] &= !(1 << slot);
        self.vanished.push(id);
    }

    /// Leaves the vehicle to be moved by other means, and reviewed on every tick.
    pub(super) fn park(&mut self, id: VehicleId) {
        let (block, slot) = seat(id);
        let block = &mut self.blocks[block];
        (block.speed_m_s[slot], block.ticks_to_review[slot]) = (0.0, 0.0);
        block.most_acceleration_m_s2[slot] = -EMERGENCY_BRAKING_M_S2;
        block.segments.iter_mut().for_each(|segments| segments.end_m[slot] = FAR_M);
        block.leads.iter_mut().for_each(|lead| lead.stride[slot] = 0);
        self.bookmarks[id.index()] = None;
    }

    /// Has the vehicle reviewed before it next moves.
    #[inline]
    pub(super) fn wake(&mut self, id: VehicleId) {
        let (block, slot) = seat(id);
        self.due[block] |= 1 << slot;
    }

    /// The vehicles of a block that are due for a review, or with `all` every one.
    #[inline]
    pub(super) fn take_due(&mut self, block: usize, all: bool) -> impl Iterator<Item = VehicleId> + use<> {
        let due = std::mem::take(&mut self.due[block]);
        slots(self.live[block] & if all { u16::MAX } else { due })
            .map(move |slot| VehicleId::from_index(block * WIDTH + slot))
    }

    /// Brings a vehicle's pose and speed up to date.
    #[inline]
    pub(super) fn update(&self, id: VehicleId, vehicle: &mut Vehicle) {
        let Some(mark) = &self.bookmarks[id.index()] else { return };
        let (block, slot) = seat(id);
        let block = &self.blocks[block];
        vehicle.axle = mark.anchor + Vec2::new(block.axle[0][slot], block.axle[1][slot]).as_dvec2();
        vehicle.heading = Vec2::new(block.heading[0][slot], block.heading[1][slot]);
        (vehicle.speed_m_s, vehicle.acceleration_m_s2) = (block.speed_m_s[slot], block.acceleration_m_s2[slot]);
        (vehicle.rolled_m, vehicle.curvature) = (block.rolled_m[slot], block.curvature[slot]);
        (vehicle.safe_speed_m_s, vehicle.standing) = (block.safe_speed_m_s[slot], block.standing[slot] as u32);
    }

    /// Takes over the vehicle from where it is now.
    #[inline]
    pub(super) fn brief(
        &mut self,
        (network, queues): (&Network, &Queues),
        id: VehicleId,
        vehicle: &Vehicle,
        outlook: &Outlook,
        reminder: Reminder,
    ) {
        let (block, slot) = seat(id);
        let (block, driver) = (&mut self.blocks[block], &vehicle.driver);
        [block.axle[0][slot], block.axle[1][slot], block.along_m[slot]] = [0.0; 3];
        [block.heading[0][slot], block.heading[1][slot]] = vehicle.heading.to_array();
        (block.speed_m_s[slot], block.curvature[slot]) = (vehicle.speed_m_s, vehicle.curvature);
        (block.safe_speed_m_s[slot], block.standing[slot]) = (vehicle.safe_speed_m_s, vehicle.standing as f32);
        if self.bookmarks[id.index()].is_none() {
            block.driver.acceleration_m_s2[slot] = driver.acceleration_m_s2;
            block.driver.braking_m_s2[slot] = driver.braking_m_s2;
            block.driver.time_gap_s[slot] = driver.time_gap_s;
            block.driver.closing_s2_m[slot] = driver.closing_s2_m;
            block.driver.lock_curvature[slot] = vehicle.kind.lock_curvature();
        }
        block.driver.pace_s_m[slot] = 1.0 / driver.desired_speed_m_s(outlook.limit_m_s);

        for (leads, lead) in block.leads.iter_mut().zip(&outlook.leads) {
            let stride = lead.vehicle.map_or(0, |leader| WIDTH + leader.index());
            leads.stride[slot] = stride as u32;
            // The gap already counts the stride that the kernel is about to add.
            leads.reach_m[slot] = lead.gap_m - self.strides[stride].progress_m;
            (leads.tolerance_s[slot], leads.escape_m[slot]) = (lead.tolerance_s, lead.escape_m);
        }
        (block.line_m[slot], block.hardest_for_line_m_s2[slot]) = (outlook.line_m, outlook.hardest_for_line_m_s2);
        (block.turn_m[slot], block.turn_m2_s2[slot]) = (outlook.turn_m, outlook.turn_m2_s2);
        (block.top_speed_m_s[slot], block.most_acceleration_m_s2[slot]) = (outlook.top_speed_m_s, outlook.concession.0);
        (block.review_at_m[slot], block.review_near_m[slot]) = (reminder.after_m, reminder.near_m);
        block.ticks_to_review[slot] = reminder.ticks as f32;
        let shifts = &mut block.shift;
        [shifts.start_m[slot], shifts.shares_per_m[slot], shifts.from_m[slot], shifts.across_m[slot]] =
            vehicle.shift.map_or([0.0; 4], |shift| {
                let start_m = shift.start_m - queues.places[vehicle.current].position_m;
                [start_m, 1.0 / shift.length_m, shift.from_m, shift.to_m - shift.from_m]
            });

        let mut mark = Bookmark { anchor: vehicle.axle, place: vehicle.current, cursors: Default::default() };
        let look_ahead_m = (vehicle.speed_m_s * self.tuning.look_ahead_time_s).max(self.tuning.min_look_ahead_m);
        for (which, along_m) in [0.0, look_ahead_m].into_iter().enumerate() {
            mark.cursors[which] = block.segments[which].find(slot, network, queues, &mark, [along_m, 0.0]);
        }
        self.bookmarks[id.index()] = Some(mark);
    }

    /// Moves a block's vehicles by one tick, and returns the sum of their speeds.
    #[inline]
    pub(super) fn drive(&mut self, index: usize, network: &Network, queues: &Queues) -> f32 {
        let block = &mut self.blocks[index];
        let (tuning, strides) = (self.tuning, &self.strides[..]);
        let marks = &mut self.bookmarks[index * WIDTH..][..WIDTH];
        let next_strides = &mut self.next_strides.as_chunks_mut().0[index + 1];
        self.due[index] |= dispatch!(self.level, simd => {
            let midway = block.accelerate(simd, tuning, strides);
            for which in 0..2 {
                for slot in slots(midway.past_segment[which]) {
                    let Some(mark) = &mut marks[slot] else { continue };
                    let along_m = [midway.along_m[which][slot], block.along_m[slot]];
                    move_on(&mut block.segments[which], (which, slot), (network, queues), mark, along_m);
                }
            }
            block.steer(simd, &midway, next_strides)
        });
        block.speed_m_s.iter().sum()
    }

    /// Ends the tick, by moving each vehicle's places as far as it has gone.
    pub(super) fn advance_places(&mut self, queues: &mut Queues) {
        std::mem::swap(&mut self.strides, &mut self.next_strides);
        for place in queues.places.iter_mut() {
            let stride = self.strides[if place.role == Role::Held { 0 } else { WIDTH + place.vehicle.index() }];
            (place.position_m, place.speed_m_s) = (place.position_m + stride.progress_m, stride.speed_m_s);
        }
        // To any that still follow it, a vehicle that has gone is far ahead, whoever has its slot next.
        for id in self.vanished.drain(..) {
            self.strides[WIDTH + id.index()].progress_m = 1e4;
        }
    }
}

/// Steps along the path to the segment at `along_m`.
#[inline(always)]
fn move_on(
    segments: &mut Segments,
    (which, slot): (usize, usize),
    (network, queues): (&Network, &Queues),
    mark: &mut Bookmark,
    [along_m, come_m]: [f32; 2],
) {
    while along_m > segments.end_m[slot] {
        let Some(next) = mark.cursors[which].next() else {
            return mark.cursors[which] = segments.find(slot, network, queues, mark, [along_m, come_m]);
        };
        let start_m = segments.end_m[slot];
        let start = Vec2::from([0, 1].map(|axis| segments.base[axis][slot] + segments.direction[axis][slot] * start_m));
        segments.set(slot, &network.paths.segment(next), start, start_m);
        mark.cursors[which] = next;
    }
}
