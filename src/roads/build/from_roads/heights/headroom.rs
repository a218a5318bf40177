//! Separates roads that cross without meeting, by ramping the upper road up or the lower road down.
//!
//! Crossings are resolved one at a time. Moving a road also moves the roads above or below it at resolved crossings, so
//! those keep their clearance. A ramp fails only if it would move both roads of its own crossing.

use std::collections::VecDeque;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::grade_limits::{GradeLimits, MAX_GRADE};

/// The grades that a ramp may add to its road's own grade. The first grade that fits is used.
const RAMP_GRADES: [f64; 3] = [0.06, 0.11, 2.0 * MAX_GRADE];
/// The least height between two road surfaces: five metres of clearance and the thickness of a deck.
const MIN_HEADROOM_M: f64 = 5.6;
/// The height between two road surfaces that is tried first, which leaves room to round the ramps' ends.
const TARGET_HEADROOM_M: f64 = 6.2;

/// A crossing at which the stations of one road must stay above the stations of another.
pub(super) struct GradeSeparation {
    pub upper: Vec<usize>,
    pub lower: Vec<usize>,
    /// Whether sinking the lower road is preferred to lifting the upper road.
    pub underpass: bool,
    pub position: DVec2,
}

impl GradeSeparation {
    /// The height of the upper road above the lower road, which is negative if they are the wrong way round.
    fn headroom_m(&self, z: &[f64]) -> f64 {
        let floor = self.lower.iter().map(|&at| z[at]).fold(f64::MIN, f64::max);
        self.upper.iter().map(|&at| z[at]).fold(f64::MAX, f64::min) - floor
    }

    pub(super) fn is_clear(&self, z: &[f64]) -> bool {
        self.headroom_m(z) >= MIN_HEADROOM_M - 1e-3
    }

    /// The stations that move first when the crossing is ramped in the direction `sign`, and the stations that must
    /// stay.
    fn moving_and_fixed(&self, sign: f64) -> (&[usize], &[usize]) {
        if sign > 0.0 { (&self.upper, &self.lower) } else { (&self.lower, &self.upper) }
    }
}

struct RampSolver<'a> {
    z: &'a mut [f64],
    limits: &'a GradeLimits,
    /// For each station, the indices of the settled crossings that it is part of.
    settled: FxHashMap<usize, Vec<usize>>,
    /// The height that each moved station had before the current attempt at a ramp.
    before: FxHashMap<usize, f64>,
}

impl RampSolver<'_> {
    /// Tries to lift the upper road if `sign` is positive, or else to sink the lower road. A failed attempt changes
    /// nothing.
    fn try_ramp(
        &mut self,
        crossings: &[GradeSeparation],
        index: usize,
        grade: f64,
        sign: f64,
        headroom_m: f64,
    ) -> bool {
        let (moving, staying) = crossings[index].moving_and_fixed(sign);
        let bound = staying.iter().map(|&at| sign * self.z[at]).fold(f64::MIN, f64::max);
        // Heights in the queue are multiplied by `sign`, so that every move is a rise.
        let mut pending: VecDeque<(usize, f64)> = moving.iter().map(|&at| (at, bound + headroom_m)).collect();
        self.before.clear();
        while let Some((station, height)) = pending.pop_front() {
            if height <= sign * self.z[station] + 1e-4 {
                continue;
            } else if height > bound + 1e-4 && staying.contains(&station) {
                self.before.drain().for_each(|(station, before)| self.z[station] = before);
                return false;
            }
            let risen_m = height - sign * *self.before.entry(station).or_insert(self.z[station]);
            self.z[station] = sign * height;
            for (other, run_m, steepest) in self.limits.neighbours(station) {
                let gently = sign * self.before.get(&other).unwrap_or(&self.z[other]) + risen_m - grade * run_m;
                pending.push_back((other, gently.max(height - steepest * run_m)));
            }
            for &other in self.settled.get(&station).into_iter().flatten() {
                let (carried, carrying) = crossings[other].moving_and_fixed(sign);
                if carrying.contains(&station) {
                    pending.extend(carried.iter().map(|&at| (at, height + MIN_HEADROOM_M)));
                }
            }
        }
        true
    }

    fn settle_crossing(&mut self, crossings: &[GradeSeparation], index: usize) -> bool {
        self.before.clear();
        let first_sign = if crossings[index].underpass { -1.0 } else { 1.0 };
        let tries =
            RAMP_GRADES.map(|grade| (grade, TARGET_HEADROOM_M)).into_iter().chain([(RAMP_GRADES[2], MIN_HEADROOM_M)]);
        let mut tries =
            [first_sign, -first_sign].into_iter().flat_map(|sign| tries.clone().map(move |one| (one, sign)));
        let clear = crossings[index].is_clear(self.z)
            || tries.any(|((grade, headroom_m), sign)| self.try_ramp(crossings, index, grade, sign, headroom_m));
        if clear {
            let stations = crossings[index].upper.iter().chain(&crossings[index].lower);
            stations.for_each(|&station| self.settled.entry(station).or_default().push(index));
        }
        clear
    }
}

/// Gives every crossing headroom where possible, and returns the stations that moved. If the order of the two roads
/// that the map gives cannot be built, the opposite order is tried.
pub(super) fn separate_crossings(z: &mut [f64], limits: &GradeLimits, crossings: &mut [GradeSeparation]) -> Vec<usize> {
    crossings.sort_by(|a, b| b.headroom_m(z).total_cmp(&a.headroom_m(z)));
    let mut ramps = RampSolver { z, limits, settled: FxHashMap::default(), before: FxHashMap::default() };
    let mut moved = Vec::new();
    let mut waiting: Vec<usize> = (0..crossings.len()).collect();
    for _ in 0..2 {
        waiting.retain(|&index| {
            let settled = ramps.settle_crossing(crossings, index);
            moved.extend(ramps.before.keys());
            let crossing = &mut crossings[index];
            if !settled {
                std::mem::swap(&mut crossing.upper, &mut crossing.lower);
            }
            !settled
        });
    }
    moved
}
