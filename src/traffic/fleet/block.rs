//! What every tick reads and writes of sixteen vehicles, a column to a cache line.

use crate::geom::Id;
use crate::traffic::following::Outlook;
use crate::traffic::vehicle::Vehicle;

pub(super) const WIDTH: usize = 16;
/// Further than anything is ever driven between two reviews. It is finite, so that no arithmetic yields NaN.
pub(in crate::traffic) const FAR_M: f32 = 1e6;

pub(super) type Column = [f32; WIDTH];

/// Distances along the path, and positions, count from each vehicle's anchor.
#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(super) struct Block {
    pub axle: [Column; 2],
    pub heading: [Column; 2],
    pub speed_m_s: Column,
    pub acceleration_m_s2: Column,
    /// The arc of the latest tick.
    pub rolled_m: Column,
    pub curvature: Column,
    pub along_m: Column,
    /// The least of the path's safe speeds here and at the pursuit point.
    pub safe_speed_m_s: Column,
    /// Ticks since it last got anywhere.
    pub standing: Column,
    pub ticks_to_review: Column,

    pub driver: Drivers,
    pub leads: [Leads; 2],
    pub line_m: Column,
    pub hardest_for_line_m_s2: Column,
    /// The start of a turn ahead, and the square of the speed that it allows.
    pub turn_m: Column,
    pub turn_m2_s2: Column,
    pub top_speed_m_s: Column,
    pub most_acceleration_m_s2: Column,
    /// Where the rear axle is, and where the pursuit point is.
    pub segments: [Segments; 2],
    pub shift: Shifts,
    /// It is reviewed on getting this far, or within its horizon of the second.
    pub review_at_m: Column,
    pub review_near_m: Column,
}

impl Block {
    /// Takes a vehicle that was being moved by other means, or is new.
    pub(super) fn seat(&mut self, slot: usize, vehicle: &Vehicle) {
        [self.heading[0][slot], self.heading[1][slot]] = vehicle.heading.to_array();
        (self.speed_m_s[slot], self.curvature[slot]) = (vehicle.speed_m_s, vehicle.curvature);
        self.safe_speed_m_s[slot] = vehicle.safe_speed_m_s;
        self.driver.acceleration_m_s2[slot] = vehicle.driver.acceleration_m_s2;
        self.driver.braking_m_s2[slot] = vehicle.driver.braking_m_s2;
        self.driver.time_gap_s[slot] = vehicle.driver.time_gap_s;
        self.driver.closing_s2_m[slot] = vehicle.driver.closing_s2_m;
        self.driver.lock_curvature[slot] = vehicle.kind.lock_curvature();
    }

    #[inline]
    pub(super) fn instruct(&mut self, slot: usize, outlook: &Outlook, strides: &[Stride]) {
        let along_m = self.along_m[slot];
        self.driver.pace_s_m[slot] = 1.0 / outlook.desired_speed_m_s;
        for (leads, lead) in self.leads.iter_mut().zip(&outlook.leads) {
            let stride = lead.vehicle.map_or(0, |leader| WIDTH + leader.index());
            leads.stride[slot] = stride as u32;
            // The gap already counts the stride that the kernel is about to add.
            leads.reach_m[slot] = along_m + lead.gap_m - strides[stride].progress_m;
            (leads.tolerance_s[slot], leads.escape_m[slot]) = (lead.tolerance_s, along_m + lead.escape_m);
        }
        (self.line_m[slot], self.hardest_for_line_m_s2[slot]) =
            (along_m + outlook.line_m, outlook.hardest_for_line_m_s2);
        (self.turn_m[slot], self.turn_m2_s2[slot]) = (along_m + outlook.turn_m, outlook.turn_m2_s2);
        (self.top_speed_m_s[slot], self.most_acceleration_m_s2[slot]) = (outlook.top_speed_m_s, outlook.concession.0);
    }
}

#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct Drivers {
    pub acceleration_m_s2: Column,
    pub braking_m_s2: Column,
    pub time_gap_s: Column,
    pub closing_s2_m: Column,
    /// One over the desired speed.
    pub pace_s_m: Column,
    pub lock_curvature: Column,
}

#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct Leads {
    /// Indices of strides.
    pub stride: [u32; WIDTH],
    /// How far the follower may go before there is no gap.
    pub reach_m: Column,
    pub tolerance_s: Column,
    pub escape_m: Column,
}

/// Straight pieces of path: at `along_m` the point is `base + direction x along_m`, and likewise the safe speed.
#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct Segments {
    pub base: [Column; 2],
    pub direction: [Column; 2],
    pub base_m_s: Column,
    pub gain_per_s: Column,
    pub end_m: Column,
}

#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct Shifts {
    pub start_m: Column,
    pub shares_per_m: Column,
    pub from_m: Column,
    pub across_m: Column,
}

/// What others need to know of a vehicle's latest tick.
#[derive(Clone, Copy, Default)]
pub(in crate::traffic) struct Stride {
    pub progress_m: f32,
    pub speed_m_s: f32,
}
