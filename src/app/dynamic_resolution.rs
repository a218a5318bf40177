//! Chooses the render scale, and advises on the quality, from measured frame times.
//!
//! The scale falls only when frames are really late and the GPU is the cause. A GPU's own times are not enough, since
//! it lowers its clock until any load nearly fills the frame. For the same reason the scale also rises on trial, at
//! intervals that double each time that a trial fails.

use super::profiler::{FrameMetric, FrameRecord};

/// The scale of each side is a whole number of steps, because each change recreates the render targets.
const FULL_STEPS: u32 = 20;
const MIN_STEPS: u32 = 10;
/// A decision is made once frames have been measured for this long, and there are this many of them.
const PERIOD_MS: f64 = 500.0;
const MIN_FRAMES: usize = 8;
/// Frames are late if their mean time exceeds the budget by this factor.
const LATE_FACTOR: f64 = 1.06;
/// A change of scale aims at this share of the budget. A processor that is busy for more may be the limit.
const TARGET_LOAD: f64 = 0.85;
/// The next quality costs about twice as much, so it is advised only below this time, whatever the budget.
const IDLE_GPU_MS: f64 = 6.0;
/// The number of periods in a row after which another quality is advised.
const PERIODS_BEFORE_ADVICE: u32 = 8;
/// The first and the longest interval between trials of a higher scale, in periods.
const TRIAL_PERIODS: [u32; 2] = [6, 120];
/// After a rise, a GPU time that exceeds the budget by this factor shows a new load, and not a failed trial.
const NEW_LOAD_FACTOR: f64 = 1.3;

#[derive(Clone, Copy, Debug)]
pub(super) struct FrameTime {
    pub frame_ms: f64,
    pub cpu_ms: f64,
    /// `None` on a GPU without timestamps.
    pub gpu_ms: Option<f64>,
}

impl From<&FrameRecord> for FrameTime {
    fn from(record: &FrameRecord) -> Self {
        let [frame_ms, cpu_ms, gpu_ms] = FrameMetric::ALL.map(|metric| record.time_ms(metric));
        Self { frame_ms: frame_ms.unwrap_or_default(), cpu_ms: cpu_ms.unwrap_or_default(), gpu_ms }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum QualityAdvice {
    Lower,
    Raise,
}

pub(super) struct DynamicResolution {
    steps: u32,
    frames: Vec<FrameTime>,
    /// The periods in a row, at this scale, whose frames have been on time, late at the lowest scale, or nearly idle.
    periods_on_time: u32,
    periods_overloaded: u32,
    periods_idle: u32,
    was_last_change_a_rise: bool,
    trial_periods: u32,
    /// Whether a quality has proved too slow, after which none higher is advised.
    has_lowered_quality: bool,
    /// The mean frame time when the scale last left its full size.
    full_scale_ms: f64,
    /// A frame time that something other than the GPU imposes, such as a battery saver.
    imposed_ms: f64,
}

impl Default for DynamicResolution {
    fn default() -> Self {
        Self {
            steps: FULL_STEPS,
            frames: Vec::new(),
            periods_on_time: 0,
            periods_overloaded: 0,
            periods_idle: 0,
            was_last_change_a_rise: false,
            trial_periods: TRIAL_PERIODS[0],
            has_lowered_quality: false,
            full_scale_ms: 0.0,
            imposed_ms: 0.0,
        }
    }
}

impl DynamicResolution {
    /// The scale of each side of the 3D view, from 0.5 to 1.
    pub(super) fn scale(&self) -> f64 {
        f64::from(self.steps) / f64::from(FULL_STEPS)
    }

    pub(super) fn add_frame(&mut self, frame: FrameTime, budget_ms: f64) -> Option<QualityAdvice> {
        self.frames.push(frame);
        if self.frames.len() < MIN_FRAMES || self.frames.iter().map(|it| it.frame_ms).sum::<f64>() < PERIOD_MS {
            return None;
        }
        let mean = self.take_mean();
        if mean.frame_ms * LATE_FACTOR.powi(2) < self.imposed_ms {
            self.imposed_ms = 0.0;
        }
        let budget_ms = budget_ms.max(self.imposed_ms);
        let is_limited_by_gpu = mean.cpu_ms < TARGET_LOAD * mean.frame_ms
            && mean.gpu_ms.is_none_or(|gpu_ms| gpu_ms > TARGET_LOAD * budget_ms);
        if mean.frame_ms > LATE_FACTOR * budget_ms && is_limited_by_gpu {
            self.react_to_late_frames(mean, budget_ms)
        } else {
            self.react_to_spare_time(mean, budget_ms)
        }
    }

    /// The mean of the period's frames, less the slowest, which may be a hitch that no scale would prevent.
    fn take_mean(&mut self) -> FrameTime {
        self.frames.sort_unstable_by(|a, b| a.frame_ms.total_cmp(&b.frame_ms));
        self.frames.pop();
        let mean = |time_ms: fn(&FrameTime) -> Option<f64>| {
            let (sum, count) =
                self.frames.iter().filter_map(time_ms).fold((0.0, 0.0), |(sum, n), it| (sum + it, n + 1.0));
            (count > 0.0).then_some(sum / count)
        };
        let mean = FrameTime {
            frame_ms: mean(|it| Some(it.frame_ms)).unwrap_or_default(),
            cpu_ms: mean(|it| Some(it.cpu_ms)).unwrap_or_default(),
            gpu_ms: mean(|it| it.gpu_ms),
        };
        self.frames.clear();
        mean
    }

    fn react_to_late_frames(&mut self, mean: FrameTime, budget_ms: f64) -> Option<QualityAdvice> {
        let has_rise_failed = std::mem::take(&mut self.was_last_change_a_rise)
            && mean.gpu_ms.is_none_or(|gpu_ms| gpu_ms < NEW_LOAD_FACTOR * budget_ms);
        (self.periods_on_time, self.periods_idle) = (0, 0);
        if self.steps == FULL_STEPS {
            self.full_scale_ms = mean.frame_ms;
        }
        if has_rise_failed {
            self.trial_periods = (2 * self.trial_periods).min(TRIAL_PERIODS[1]);
            self.steps -= 1;
        } else if self.steps > MIN_STEPS {
            // The GPU's time is taken to be proportional to the number of pixels.
            let fitting =
                f64::from(self.steps) * (TARGET_LOAD * budget_ms / mean.gpu_ms.unwrap_or(mean.frame_ms)).sqrt();
            self.steps = (fitting as u32).clamp(MIN_STEPS, self.steps - 1);
        } else if mean.gpu_ms.is_none_or(|gpu_ms| gpu_ms < TARGET_LOAD * mean.frame_ms)
            && mean.frame_ms * LATE_FACTOR > self.full_scale_ms
        {
            // A quarter of the pixels took as long as all of them, so the GPU is not the cause.
            (self.steps, self.imposed_ms) = (FULL_STEPS, mean.frame_ms);
        } else {
            self.periods_overloaded += 1;
        }
        (self.periods_overloaded >= PERIODS_BEFORE_ADVICE).then(|| {
            (self.periods_overloaded, self.has_lowered_quality) = (0, true);
            QualityAdvice::Lower
        })
    }

    fn react_to_spare_time(&mut self, mean: FrameTime, budget_ms: f64) -> Option<QualityAdvice> {
        (self.periods_on_time, self.periods_overloaded) = (self.periods_on_time + 1, 0);
        if self.steps < FULL_STEPS {
            let growth = (f64::from(self.steps + 1) / f64::from(self.steps)).powi(2);
            let surely_fits = mean.gpu_ms.is_some_and(|gpu_ms| gpu_ms * growth < TARGET_LOAD * budget_ms);
            if surely_fits || self.periods_on_time >= self.trial_periods {
                if self.was_last_change_a_rise {
                    self.trial_periods = TRIAL_PERIODS[0];
                }
                (self.steps, self.periods_on_time, self.was_last_change_a_rise) = (self.steps + 1, 0, true);
            }
            return None;
        }
        let is_idle = mean.gpu_ms.is_some_and(|gpu_ms| gpu_ms < IDLE_GPU_MS)
            && mean.cpu_ms < TARGET_LOAD * budget_ms
            && !self.has_lowered_quality;
        self.periods_idle = if is_idle { (self.periods_idle + 1) % PERIODS_BEFORE_ADVICE } else { 0 };
        (is_idle && self.periods_idle == 0).then_some(QualityAdvice::Raise)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUDGET_MS: f64 = 1000.0 / 60.0;

    #[derive(Clone, Copy)]
    struct ModelledMachine {
        /// The GPU's time at full scale. A sixth of it does not depend on the scale.
        gpu_ms: f64,
        cpu_ms: f64,
        noise: f64,
        has_timestamps: bool,
        /// The GPU slows its clock until it is busy for this long.
        min_busy_ms: f64,
        display_ms: f64,
    }

    const LAPTOP: ModelledMachine = ModelledMachine {
        gpu_ms: 30.0,
        cpu_ms: 3.0,
        noise: 0.02,
        has_timestamps: true,
        min_busy_ms: 0.0,
        display_ms: BUDGET_MS,
    };

    #[derive(Debug, Default)]
    struct Outcome {
        frames_per_s: f64,
        changes: u32,
        advice: Vec<QualityAdvice>,
    }

    /// Runs for a time. The display shows a frame at its next refresh, and the GPU may be one frame ahead.
    fn run(controller: &mut DynamicResolution, machine: ModelledMachine, duration_s: f64) -> Outcome {
        let (mut random, mut outcome) = (fastrand::Rng::with_seed(1), Outcome::default());
        let (mut finished_ms, mut shown_ms) = (0.0_f64, 0.0_f64);
        while shown_ms < 1000.0 * duration_s {
            let scale = controller.scale();
            let work_ms = machine.gpu_ms * (1.0 + 5.0 * scale * scale) / 6.0;
            let gpu_ms = (work_ms * (1.0 + machine.noise * (2.0 * random.f64() - 1.0))).max(machine.min_busy_ms);
            let cpu_ms = machine.cpu_ms + if random.u32(..200) == 0 { 40.0 * machine.noise / 0.3 } else { 0.0 };
            finished_ms = finished_ms.max(shown_ms - machine.display_ms) + gpu_ms.max(cpu_ms);
            let frame_ms = ((finished_ms - shown_ms) / machine.display_ms).ceil().max(1.0) * machine.display_ms;
            shown_ms += frame_ms;
            let frame = FrameTime { frame_ms, cpu_ms, gpu_ms: machine.has_timestamps.then_some(gpu_ms) };
            outcome.advice.extend(controller.add_frame(frame, BUDGET_MS));
            outcome.frames_per_s += 1.0 / duration_s;
            outcome.changes += u32::from(controller.scale() != scale);
        }
        outcome
    }

    #[test]
    fn a_slow_gpu_holds_the_frame_rate_at_nearly_the_highest_scale_that_fits() {
        for (noise, has_timestamps) in [(0.02, true), (0.3, true), (0.02, false), (0.3, false)] {
            let (controller, machine) =
                (&mut DynamicResolution::default(), ModelledMachine { noise, has_timestamps, ..LAPTOP });
            run(controller, machine, 2.0);
            assert!(controller.scale() < 0.72);
            run(controller, machine, 120.0);
            let outcome = run(controller, machine, 300.0);
            // The frame fits exactly at a scale of 0.68.
            assert!((0.6..=0.7).contains(&controller.scale()), "{noise} {has_timestamps}: {}", controller.scale());
            assert!(outcome.frames_per_s > 56.5 && outcome.advice.is_empty(), "{noise} {has_timestamps}: {outcome:?}");
            assert!(outcome.changes < 30, "{noise} {has_timestamps}: {outcome:?}");
        }
    }

    #[test]
    fn the_scale_stays_whole_where_a_smaller_one_would_not_help() {
        let fast = ModelledMachine { gpu_ms: 8.0, ..LAPTOP };
        for machine in [
            ModelledMachine { noise: 0.3, ..fast },
            ModelledMachine { min_busy_ms: 16.0, ..fast },
            ModelledMachine { cpu_ms: 30.0, ..fast },
            ModelledMachine { cpu_ms: 30.0, has_timestamps: false, ..fast },
            ModelledMachine { display_ms: 2.0 * BUDGET_MS, ..fast },
            ModelledMachine { display_ms: 2.0 * BUDGET_MS, min_busy_ms: 25.0, ..fast },
            ModelledMachine { cpu_ms: 30.0, gpu_ms: 3.0, ..fast },
            ModelledMachine { display_ms: 2.0 * BUDGET_MS, has_timestamps: false, ..fast },
        ] {
            let controller = &mut DynamicResolution::default();
            assert!(run(controller, machine, 4.0).advice.is_empty());
            let outcome = run(controller, machine, 60.0);
            assert!(controller.scale() == 1.0 && outcome.changes == 0 && outcome.advice.is_empty(), "{outcome:?}");
        }
    }

    #[test]
    fn the_scale_returns_when_the_load_has_passed() {
        for (has_timestamps, min_busy_ms, within_s) in [(true, 0.0, 6.0), (true, 16.0, 30.0), (false, 0.0, 30.0)] {
            let (controller, machine) =
                (&mut DynamicResolution::default(), ModelledMachine { has_timestamps, min_busy_ms, ..LAPTOP });
            run(controller, machine, 2.0);
            run(controller, ModelledMachine { gpu_ms: 9.0, ..machine }, within_s);
            assert_eq!(controller.scale(), 1.0, "{has_timestamps} {min_busy_ms}");
        }
    }

    #[test]
    fn another_quality_is_advised_at_either_end_but_never_one_that_has_failed() {
        let (fast, controller) = (ModelledMachine { gpu_ms: 3.0, ..LAPTOP }, &mut DynamicResolution::default());
        assert_eq!(run(controller, fast, 6.0).advice, [QualityAdvice::Raise]);
        assert_eq!(run(controller, ModelledMachine { gpu_ms: 80.0, ..LAPTOP }, 7.0).advice, [QualityAdvice::Lower]);
        assert_eq!((run(controller, fast, 60.0).advice, controller.scale()), (vec![], 1.0));
    }
}
