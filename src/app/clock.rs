//! The three clocks: wall time between frames, the thread's CPU time, and simulated time, which moves in fixed steps.

use std::time::{Duration, Instant};

/// A longer gap between frames is a stall, such as a dragged window or a sleeping laptop, and the simulation skips the
/// excess.
const MAX_FRAME_S: f64 = 0.5;
/// Once a frame has spent this long on ticks, its remaining ticks are dropped, so that slow ticks cannot pile up.
const TICK_BUDGET: Duration = Duration::from_millis(25);

/// Measures the wall-clock time between frames.
#[derive(Default)]
pub(super) struct FrameClock {
    last: Option<Instant>,
}

impl FrameClock {
    /// Returns the seconds since the previous call, or zero at the first call.
    pub(super) fn lap_s(&mut self) -> f64 {
        let now = Instant::now();
        self.last.replace(now).map_or(0.0, |last| (now - last).as_secs_f64())
    }
}

/// The CPU time that this thread has used. It is `None` on Windows, whose count is too coarse to time a frame.
pub(super) fn thread_cpu_time() -> Option<Duration> {
    cfg_select! {
        unix => rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().ok(),
        _ => None,
    }
}

/// A fixed-timestep accumulator, which turns frames of any length into whole ticks. The frame rate decides when a tick
/// runs, but never what it does.
pub(super) struct SimulationClock {
    step_s: f64,
    /// The time that has passed but is not yet simulated. Between frames it is less than one step.
    accumulator_s: f64,
    must_tick: bool,
    /// The simulated seconds that pass in each real second. It is zero while the simulation is paused.
    pub rate: f64,
}

impl SimulationClock {
    pub(super) fn new(step_s: f64) -> Self {
        Self { step_s, accumulator_s: 0.0, must_tick: false, rate: 1.0 }
    }

    /// Runs the ticks that are due, and returns the simulated seconds that had to be dropped.
    pub(super) fn advance(&mut self, frame_s: f64, tick: impl FnMut()) -> f64 {
        self.advance_within(TICK_BUDGET, frame_s, tick)
    }

    /// Runs every tick in `frame_s` simulated seconds, however long that takes and whatever the rate is.
    pub(super) fn advance_without_dropping(&mut self, frame_s: f64, mut tick: impl FnMut()) {
        // The small addend makes an interval of exactly one step yield a tick despite rounding.
        let ticks = ((self.accumulator_s + frame_s) / self.step_s + 1e-9).floor();
        self.accumulator_s = (self.accumulator_s + frame_s - ticks * self.step_s).max(0.0);
        (0..ticks as u64).for_each(|_| tick());
    }

    /// Makes sure that the next [`Self::advance`] runs a tick, even if it must skip to it.
    pub(super) fn skip_to_tick(&mut self) {
        self.must_tick = true;
    }

    /// The fraction of a step, from 0 to 1, by which this frame lies between the last two ticks.
    pub(super) fn tick_alpha(&self) -> f32 {
        (self.accumulator_s / self.step_s) as f32
    }

    /// The number of further frames of this length that will have no tick.
    pub(super) fn frames_before_tick(&self, frame_s: f64) -> u32 {
        (((self.step_s - self.accumulator_s) / (frame_s * self.rate) - 1e-3).ceil() as u32).saturating_sub(1)
    }

    /// Runs due ticks until `budget` of wall time is spent, and returns the simulated seconds that were dropped.
    fn advance_within(&mut self, budget: Duration, frame_s: f64, mut tick: impl FnMut()) -> f64 {
        let start = Instant::now();
        let stalled_s = (frame_s - MAX_FRAME_S).max(0.0);
        self.accumulator_s += (frame_s - stalled_s) * self.rate;
        if std::mem::take(&mut self.must_tick) {
            self.accumulator_s = self.accumulator_s.max(self.step_s);
        }
        while self.accumulator_s >= self.step_s {
            tick();
            self.accumulator_s -= self.step_s;
            if start.elapsed() >= budget {
                break;
            }
        }
        let over_budget_s = self.accumulator_s - self.accumulator_s % self.step_s;
        self.accumulator_s %= self.step_s;
        stalled_s * self.rate + over_budget_s
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::formats::Scene;
    use crate::traffic::Traffic;
    use crate::world::build::BoundedBuilder;

    #[test]
    fn the_traffic_does_not_depend_on_the_frame_rate() {
        const TICKS: usize = 400;
        let scene = Scene::load(Some("assets/scenes/town.toml".as_ref()), &[]).unwrap();
        let network = Arc::new(BoundedBuilder::of(&scene).network(&scene.traffic).unwrap());
        let states = |frames_s: &[f64]| {
            let mut traffic = Traffic::new(Arc::clone(&network), &scene.traffic, scene.seed()).unwrap();
            let (mut clock, mut states, mut wall_s) = (SimulationClock::new(scene.traffic.step_s), Vec::new(), 0.0);
            for &frame_s in frames_s.iter().cycle() {
                wall_s += frame_s
                    - clock.advance(frame_s, || {
                        traffic.step();
                        states.push(traffic.state_hash());
                    });
                assert!((traffic.time_s() + f64::from(clock.tick_alpha()) * traffic.step_s() - wall_s).abs() < 1e-6);
                if states.len() >= TICKS {
                    break;
                }
            }
            states[..TICKS].to_vec()
        };
        let steady = states(&[1.0 / 240.0]);
        assert_ne!(steady[0], steady[1]);
        assert!(steady == states(&[0.003, 0.21, 0.017, 2.0, 0.0]));
    }

    #[test]
    fn slow_ticks_and_stalls_drop_simulated_time_and_report_the_amount() {
        let (mut clock, mut ticks) = (SimulationClock::new(0.05), 0);
        let dropped_s = clock.advance_within(Duration::ZERO, 0.22, || ticks += 1);
        assert!(ticks == 1 && (dropped_s - 0.15).abs() < 1e-9 && (clock.tick_alpha() - 0.4).abs() < 1e-6);
        let dropped_s = clock.advance_within(Duration::MAX, 60.0, || ticks += 1);
        assert!(ticks == 11 && (dropped_s - 59.5).abs() < 1e-9);
    }

    #[test]
    fn a_paused_clock_runs_no_ticks_and_drops_no_time() {
        let mut clock = SimulationClock { rate: 0.0, ..SimulationClock::new(0.05) };
        assert_eq!(clock.advance(3.0, || panic!("ticked")), 0.0);
    }

    #[test]
    fn skipping_to_a_tick_adds_only_the_time_that_is_missing() {
        for (frame_s, alpha) in [(0.0, 0.0), (0.02, 0.2)] {
            let (mut clock, mut ticks) = (SimulationClock::new(0.05), 0);
            clock.advance(0.04, || ticks += 1);
            clock.skip_to_tick();
            clock.advance(frame_s, || ticks += 1);
            assert!(ticks == 1 && (clock.tick_alpha() - alpha).abs() < 1e-6);
        }
    }
}
