//! Measures the longest time that any vehicle has gone without making progress. No rule reads it.

use glam::DVec2;

use crate::geom::IdVec;
use crate::traffic::clock::{Tick, TickClock};
use crate::traffic::ids::{VehicleId, store_in_slot};
use crate::traffic::motion::schedule::{DECISION_PERIOD_S, PERIODS_PER_STANDING_WATCH};

/// A standstill ends once the vehicle is this far from where it began.
const PROGRESS_M: f64 = 2.0;

#[derive(Clone, Copy, Default)]
struct Standstill {
    place: DVec2,
    since: Tick,
    last_sample: Tick,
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

    /// Records where a slow vehicle is at its periodic decision. One that stands is sampled less often, and a longer
    /// gap than that ends the standstill.
    pub(crate) fn sample(&mut self, id: VehicleId, place: DVec2, clock: TickClock) {
        let (latest, now, period) = (&mut self.latest[id], clock.now(), clock.ticks(DECISION_PERIOD_S));
        let is_unbroken =
            latest.place.is_finite() && now - latest.last_sample <= period * PERIODS_PER_STANDING_WATCH as Tick;
        // A standstill that this sample ends may have lasted until the period before it.
        let ended_ticks = if is_unbroken { now - latest.since } else { 0 };
        if !is_unbroken || latest.place.distance_squared(place) >= PROGRESS_M * PROGRESS_M {
            (latest.place, latest.since) = (place, now);
        }
        latest.last_sample = now;
        // On average a standstill began half a period before its first sample, and ends as long after the latest.
        self.longest_ticks = self.longest_ticks.max(ended_ticks).max(now - latest.since + period);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::Id;

    #[test]
    fn a_shuffle_of_under_two_metres_does_not_end_a_standstill() {
        let (mut standstills, mut clock, id) =
            (Standstills::with_capacity(1), TickClock::new(1.0), VehicleId::from_index(0));
        standstills.add(id);
        for (time_s, x_m) in
            [(1, 0.0), (4, 0.0), (8, 0.0), (9, 1.0), (13, 1.5), (17, 1.5), (21, 2.5), (22, 5.0), (40, 5.0)]
        {
            (clock.now()..time_s).for_each(|_| clock.advance());
            standstills.sample(id, DVec2::X * x_m, clock);
        }
        assert_eq!(standstills.longest_ticks(), 20);
    }
}
