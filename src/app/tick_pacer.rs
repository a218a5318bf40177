//! Spreads the preparation of a slow tick evenly over the frames before it is due.

use std::time::{Duration, Instant};

/// A preparation that is quicker than this is left to the frame that has the tick.
const MIN_SPREAD: Duration = Duration::from_millis(1);

#[derive(Default)]
pub(super) struct TickPacer {
    /// The time that the previous tick took to prepare, and the time that the next one has had.
    expected: Duration,
    spent: Duration,
}

impl TickPacer {
    /// Does this frame's share of the preparation, when `frames_after` more frames come before the tick. `part` does a
    /// small part, and returns whether there was one to do.
    pub(super) fn work_ahead(&mut self, frames_after: u32, part: impl FnMut() -> bool) {
        if self.expected >= MIN_SPREAD {
            let share = self.expected.saturating_sub(self.spent) / frames_after.saturating_add(1);
            self.work(if frames_after == 0 { Duration::MAX } else { share }, part);
        }
    }

    /// Does whatever is left, as the tick is due.
    pub(super) fn finish(&mut self, part: impl FnMut() -> bool) {
        self.work(Duration::MAX, part);
        self.expected = std::mem::take(&mut self.spent);
    }

    fn work(&mut self, budget: Duration, mut part: impl FnMut() -> bool) {
        let start = Instant::now();
        while start.elapsed() < budget && part() {}
        self.spent += start.elapsed();
    }
}
