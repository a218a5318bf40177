//! Spreads a slow tick evenly over the frames up to the one in which it is due.
//!
//! A frame's share is a number of the tick's parts, chosen by what those parts took in earlier ticks. A share of time
//! would leave all the excess of a slow tick to its last frame.

use std::time::Instant;

/// A tick that is quicker than this is left to the frame in which it is due.
const MIN_SPREAD_S: f32 = 1e-3;
/// The weight of the latest tick in the expected times.
const SMOOTHING: f32 = 0.25;

#[derive(Default)]
pub(super) struct TickPacer {
    /// The expected time of each part that can be done ahead, and of gathering the poses in the tick's own frame.
    parts_s: Vec<f32>,
    gathering_s: f32,
    /// The number of the next tick's parts that are done.
    done: usize,
}

impl TickPacer {
    /// Does this frame's share of the tick, when `frames_between` frames come between it and the frame that has the
    /// tick. `part` does the next part, and returns whether there was one to do.
    pub(super) fn work_ahead(&mut self, frames_between: u32, mut part: impl FnMut() -> bool) {
        for _ in 0..self.share(frames_between) {
            self.time_part(&mut part);
        }
    }

    /// Does the parts that are left, as the tick is due.
    pub(super) fn finish(&mut self, mut part: impl FnMut() -> bool) {
        while self.time_part(&mut part) {}
        // The list shrinks slowly, since a tick that a command has completed only seems to have had fewer parts.
        self.parts_s.truncate(std::mem::take(&mut self.done).max(self.parts_s.len() * 9 / 10));
    }

    /// Records the time that the tick's own frame has spent on gathering the poses.
    pub(super) fn record_gathering(&mut self, gathering_s: f32) {
        self.gathering_s += SMOOTHING * (gathering_s - self.gathering_s);
    }

    fn share(&self, frames_between: u32) -> usize {
        if self.parts_s.iter().sum::<f32>() < MIN_SPREAD_S {
            return 0;
        }
        let (left, frames) = (&self.parts_s[self.done..], frames_between as f32 + 1.0);
        let left_s: f32 = left.iter().sum();
        let mut share_s = (left_s / frames).min((left_s + self.gathering_s) / (frames + 1.0));
        let fits = |&&part_s: &&f32| {
            share_s -= part_s;
            share_s >= -part_s / 2.0
        };
        left.iter().take_while(fits).count()
    }

    fn time_part(&mut self, part: &mut impl FnMut() -> bool) -> bool {
        let start = Instant::now();
        let had_part = part();
        if had_part {
            let taken_s = start.elapsed().as_secs_f32();
            match self.parts_s.get_mut(self.done) {
                Some(part_s) => *part_s += SMOOTHING * (taken_s - *part_s),
                None => self.parts_s.push(taken_s),
            }
            self.done += 1;
        }
        had_part
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_frame_gets_an_equal_share_and_a_quick_tick_is_not_spread() {
        let shares = |part_s: f32, gathering_s: f32, frames: u32| {
            let mut pacer = TickPacer { parts_s: vec![part_s; 60], gathering_s, done: 0 };
            Vec::from_iter((0..frames - 1).rev().map(|between| {
                let share = pacer.share(between);
                pacer.done += share;
                share
            }))
        };
        assert_eq!(shares(1e-4, 0.0, 3), [20, 20]);
        assert_eq!(shares(1e-4, 1.5e-3, 3), [25, 25]);
        assert_eq!(shares(1e-4, 9e-3, 4), [20, 20, 20]);
        assert_eq!(shares(1e-5, 9e-3, 3), [0, 0]);
    }
}
