//! Chooses whether a tick prefetches, by timing some ticks both ways. The choice never changes a result.
//!
//! Prefetching pays only when the traffic's data is out of the cache, and the fleet's size does not tell that. The same
//! ten thousand vehicles are a tenth slower with it on an idle processor, and a quarter faster beside other work.

use std::time::Duration;

use super::clock::Tick;

/// A smaller fleet takes too little time for the choice to matter, and never prefetches.
const MIN_FLEET: u32 = 1000;
/// Each period begins with a trial of some pairs of ticks, of which one tick prefetches and the other does not.
const PERIOD_TICKS: Tick = 600;
const TRIAL_PAIRS: Tick = 15;

#[derive(Default)]
pub(crate) struct PrefetchTuner {
    is_on: bool,
    /// The time that this tick has taken so far, if it is part of a trial.
    timed: Option<Duration>,
    /// The time of the first tick of the present pair.
    first_of_pair: Duration,
    /// The pairs of the latest trial in which prefetching was quicker, less those in which it was slower. Counting
    /// pairs, and not adding times, keeps one interrupted tick from deciding.
    lead: i32,
}

impl PrefetchTuner {
    #[inline]
    pub(super) fn is_on(&self) -> bool {
        self.is_on
    }

    #[inline]
    pub(super) fn is_timing(&self) -> bool {
        self.timed.is_some()
    }

    pub(super) fn add_time(&mut self, spent: Duration) {
        self.timed = self.timed.map(|timed| timed + spent);
    }

    /// Ends the tick `now`, and makes the choice for the next one.
    #[inline]
    pub(super) fn end_tick(&mut self, now: Tick, vehicles: u32) {
        // The first trial begins as soon as the first tick is over.
        let next = (now - 1) % PERIOD_TICKS;
        match self.timed {
            Some(timed) if next % 2 == 1 => self.first_of_pair = timed,
            Some(timed) => self.lead += if (timed < self.first_of_pair) == self.is_on { 1 } else { -1 },
            None if next == 0 => self.lead = 0,
            None => {}
        }
        let is_trial = vehicles >= MIN_FLEET && next < 2 * TRIAL_PAIRS;
        self.timed = is_trial.then_some(Duration::ZERO);
        // The parity of a tick's bits differs within each pair, and follows none of the periods of the drivers' decisions.
        self.is_on = if is_trial { next.count_ones() % 2 == 1 } else { vehicles >= MIN_FLEET && self.lead > 0 };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quicker_way_is_chosen_despite_an_interrupted_tick_and_again_when_it_changes() {
        let (mut tuner, mut now) = (PrefetchTuner::default(), 1);
        for (with_us, without_us) in [(90, 100), (110, 100), (70, 100)] {
            let mut ticks_with = 0;
            for tick in 0..PERIOD_TICKS {
                tuner.end_tick(now, MIN_FLEET);
                let interruption_us = if tick == 7 { 50_000 } else { 0 };
                tuner.add_time(Duration::from_micros(
                    interruption_us + if tuner.is_on() { with_us } else { without_us },
                ));
                (now, ticks_with) = (now + 1, ticks_with + u64::from(tuner.is_on()));
            }
            assert_eq!(ticks_with, if with_us < without_us { PERIOD_TICKS - TRIAL_PAIRS } else { TRIAL_PAIRS });
        }
    }
}
