//! Measures the longest time that any vehicle has gone without making progress. No rule reads it.

use glam::DVec2;

use crate::geom::IdVec;
use crate::traffic::clock::{Tick, TickClock};
use crate::traffic::ids::{VehicleId, store_in_slot};
use crate::traffic::motion::schedule::{DECISION_PERIOD_S, PERIODS_PER_STANDING_WATCH};

/// A standstill ends once the vehicle is this far from where it began.
const PROGRESS_M: f64 = 2.0;
/// A vehicle that is faster than this makes progress between any two samples, and so need not be sampled.
pub(crate) const SURE_PROGRESS_M_S: f32 = 3.0;

#[derive(Clone, Copy, Default)]
struct Standstill {
    place: DVec2,
    since: Tick,
    /// The standstill has ended unless it is sampled again by this tick.
    next_sample: Tick,
}

pub(crate) struct Standstills {
    latest: IdVec<VehicleId, Standstill>,
    longest_ticks: Tick,
}

impl Standstills {
    pub(crate) fn with_capacity(vehicles: usize) -> Self {
        let mut latest = IdVec::default();
        latest.reserve(vehicles);
        Self { latest, longest_ticks: 0 }
    }

    pub(crate) fn longest_ticks(&self) -> Tick {
        self.longest_ticks
    }

    pub(crate) fn add(&mut self, id: VehicleId) {
        store_in_slot(&mut self.latest, id, Standstill { place: DVec2::INFINITY, ..Standstill::default() });
    }

    /// Records where a slow vehicle is at its periodic decision. A sample that is left out ends the standstill.
    pub(crate) fn sample(&mut self, id: VehicleId, (place, is_standing): (DVec2, bool), clock: TickClock) {
        let (latest, now, period) = (&mut self.latest[id], clock.now(), clock.ticks(DECISION_PERIOD_S));
        // On average the standstill began half a period before its first sample, and ends as long after its last.
        if now <= latest.next_sample {
            self.longest_ticks = self.longest_ticks.max(now - latest.since);
        }
        if now > latest.next_sample || latest.place.distance_squared(place) >= PROGRESS_M * PROGRESS_M {
            (latest.place, latest.since) = (place, now);
        }
        latest.next_sample = now + period * if is_standing { PERIODS_PER_STANDING_WATCH as Tick } else { 1 };
        self.longest_ticks = self.longest_ticks.max(now - latest.since + period);
    }
}
