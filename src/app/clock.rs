//! The clocks: the frame's, the thread's, and the simulation's, which moves in fixed steps.

use std::time::{Duration, Instant};

/// A longer gap between frames is a stall, such as a dragged window or a sleeping laptop, and is not caught up.
const LONGEST_FRAME_S: f64 = 0.5;
/// Once a frame has spent this long on ticks, the rest are dropped, so that slow ticks cannot snowball.
const TICK_BUDGET: Duration = Duration::from_millis(25);

/// Measures frames against the wall.
#[derive(Default)]
pub(super) struct FrameClock {
    last: Option<Instant>,
}

impl FrameClock {
    /// Seconds since the previous call; none at the first.
    pub(super) fn lap_s(&mut self) -> f64 {
        let now = Instant::now();
        self.last.replace(now).map_or(0.0, |last| (now - last).as_secs_f64())
    }
}

/// How long this thread has run, without the time that others had its core. Windows counts it too coarsely for frames.
pub(super) fn thread_time() -> Option<Duration> {
    cfg_select! {
        unix => rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().ok(),
        _ => None,
    }
}

/// Turns frames of any length into whole ticks. The frame rate decides when a tick runs, never what it does.
pub(super) struct SimulationClock {
    step_s: f64,
    /// Time that has passed but is not yet simulated: less than a step between frames.
    owed_s: f64,
    /// Simulated seconds a second; none while paused.
    pub rate: f64,
}

impl SimulationClock {
    pub(super) fn new(step_s: f64) -> Self {
        Self { step_s, owed_s: 0.0, rate: 1.0 }
    }

    /// Runs the ticks that are due, and returns the simulated seconds that had to be dropped.
    pub(super) fn advance(&mut self, frame_s: f64, tick: impl FnMut()) -> f64 {
        self.advance_within(TICK_BUDGET, frame_s, tick)
    }

    /// Drops nothing, whatever the rate.
    pub(super) fn advance_fully(&mut self, frame_s: f64, mut tick: impl FnMut()) {
        // A whole step must make a tick, however it rounds.
        let ticks = ((self.owed_s + frame_s) / self.step_s + 1e-9).floor();
        self.owed_s = (self.owed_s + frame_s - ticks * self.step_s).max(0.0);
        (0..ticks as u64).for_each(|_| tick());
    }

    /// How far this frame lies between the last two ticks, from 0 to 1.
    pub(super) fn blend(&self) -> f32 {
        (self.owed_s / self.step_s) as f32
    }

    fn advance_within(&mut self, budget: Duration, frame_s: f64, mut tick: impl FnMut()) -> f64 {
        let start = Instant::now();
        let stalled_s = (frame_s - LONGEST_FRAME_S).max(0.0);
        self.owed_s += (frame_s - stalled_s) * self.rate;
        while self.owed_s >= self.step_s {
            tick();
            self.owed_s -= self.step_s;
            if start.elapsed() >= budget {
                break;
            }
        }
        let unaffordable_s = self.owed_s - self.owed_s % self.step_s;
        self.owed_s %= self.step_s;
        stalled_s * self.rate + unaffordable_s
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::formats::Scene;
    use crate::traffic::Traffic;
    use crate::world::build::Site;

    #[test]
    fn the_traffic_does_not_depend_on_the_frame_rate() {
        const TICKS: usize = 400;
        let scene = Scene::load(Some("assets/scenes/town.toml".as_ref()), &[]).unwrap();
        let network = Arc::new(Site::of(&scene).network(&scene.traffic).unwrap());
        let states = |frames_s: &[f64]| {
            let mut traffic = Traffic::new(Arc::clone(&network), &scene.traffic, scene.seed()).unwrap();
            let (mut clock, mut states, mut wall_s) = (SimulationClock::new(scene.traffic.step_s), Vec::new(), 0.0);
            for &frame_s in frames_s.iter().cycle() {
                wall_s += frame_s
                    - clock.advance(frame_s, || {
                        traffic.step();
                        states.push(traffic.state_hash());
                    });
                assert!((traffic.time_s() + f64::from(clock.blend()) * traffic.step_s() - wall_s).abs() < 1e-6);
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
    fn slow_ticks_and_stalls_drop_simulated_time_and_say_how_much() {
        let (mut clock, mut ticks) = (SimulationClock::new(0.05), 0);
        let dropped_s = clock.advance_within(Duration::ZERO, 0.22, || ticks += 1);
        assert!(ticks == 1 && (dropped_s - 0.15).abs() < 1e-9 && (clock.blend() - 0.4).abs() < 1e-6);
        let dropped_s = clock.advance_within(Duration::MAX, 60.0, || ticks += 1);
        assert!(ticks == 11 && (dropped_s - 59.5).abs() < 1e-9);
    }

    #[test]
    fn a_paused_clock_neither_ticks_nor_drops() {
        let mut clock = SimulationClock { rate: 0.0, ..SimulationClock::new(0.05) };
        assert_eq!(clock.advance(3.0, || panic!("ticked")), 0.0);
    }
}
