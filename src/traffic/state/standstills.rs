//! Measures the longest time that any vehicle has gone without making progress. No rule reads it.

use std::num::NonZero;

use glam::{DVec2, IVec2};

use crate::geom::IdVec;
use crate::traffic::clock::{Tick, TickClock};
use crate::traffic::ids::{VehicleId, store_in_slot};
use crate::traffic::motion::schedule::{DECISION_PERIOD_S, PERIODS_PER_STANDING_WATCH};

/// A standstill ends once the vehicle is this far from where it began.
const PROGRESS_M: f64 = 2.0;
const PLACE_UNITS_PER_M: f64 = 1024.0;

/// The place and the ticks wrap round, which halves their size and keeps the small differences between them exact.
#[derive(Clone, Copy, Default)]
struct Standstill {
    place: IVec2,
    since: u32,
    last_sample: Option<NonZero<u32>>,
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
        store_in_slot(&mut self.latest, id, Standstill::default());
    }

    /// Records where a slow vehicle is at its periodic decision. One that stands is sampled less often, and a longer
    /// gap than that ends the standstill.
    pub(crate) fn sample(&mut self, id: VehicleId, place: DVec2, clock: TickClock) {
        let (latest, now, period) = (&mut self.latest[id], clock.now() as u32, clock.ticks(DECISION_PERIOD_S));
        let (place, ticks_since) =
            ((place * PLACE_UNITS_PER_M).as_i64vec2().as_ivec2(), |earlier: u32| Tick::from(now.wrapping_sub(earlier)));
        let is_unbroken = latest
            .last_sample
            .is_some_and(|last| ticks_since(last.get()) <= period * PERIODS_PER_STANDING_WATCH as Tick);
        // A standstill that this sample ends may have lasted until the period before it.
        let ended_ticks = if is_unbroken { ticks_since(latest.since) } else { 0 };
        let moved = place.wrapping_sub(latest.place).as_dvec2() / PLACE_UNITS_PER_M;
        if !is_unbroken || moved.length_squared() >= PROGRESS_M * PROGRESS_M {
            (latest.place, latest.since) = (place, now);
        }
        latest.last_sample = NonZero::new(now);
        // On average a standstill began half a period before its first sample, and ends as long after the latest.
        self.longest_ticks = self.longest_ticks.max(ended_ticks).max(ticks_since(latest.since) + period);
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
