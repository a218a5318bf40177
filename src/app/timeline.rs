//! The timed spans of every thread and of the GPU in recent frames, and a frozen copy of them for the profiler to show.

use std::collections::VecDeque;

use crate::timing::TraceSpan;

pub(super) struct Timeline {
    frames_kept: usize,
    frames: VecDeque<TraceSpan>,
    spans: VecDeque<TraceSpan>,
    pub frozen: Option<FrozenTimeline>,
}

/// A copy of the timeline that stays unchanged while the user studies it.
pub(super) struct FrozenTimeline {
    /// The span of each frame, oldest first. The list is never empty.
    pub frames: Vec<TraceSpan>,
    pub spans: Vec<TraceSpan>,
    /// The index in `frames` of the frame that the profiler shows.
    pub shown_frame: usize,
}

impl Timeline {
    pub(super) fn new(frames_kept: usize) -> Self {
        Self { frames_kept, frames: VecDeque::new(), spans: VecDeque::new(), frozen: None }
    }

    /// Adds a frame and the spans that ended during it, whenever they began, and forgets the oldest frame if necessary.
    pub(super) fn push(&mut self, frame: TraceSpan, spans: &[TraceSpan]) {
        self.frames.drain(..(self.frames.len() + 1).saturating_sub(self.frames_kept));
        self.frames.push_back(frame);
        while self.spans.pop_front_if(|span| span.start + span.duration < self.frames[0].start).is_some() {}
        self.spans.extend(spans);
        // Jobs and passes that were running at the freeze are reported only later, so they join the frozen copy now.
        if let Some(FrozenTimeline { frames, spans: frozen, .. }) = &mut self.frozen {
            let last = frames[frames.len() - 1];
            frozen.extend(spans.iter().filter(|span| span.start <= last.start + last.duration));
        }
    }

    /// Freezes a copy of the timeline, with its slowest frame shown.
    pub(super) fn freeze(&mut self) {
        let slowest = (0..self.frames.len()).max_by_key(|&index| self.frames[index].duration);
        self.frozen = slowest.map(|shown| FrozenTimeline {
            frames: self.frames.clone().into(),
            spans: self.spans.clone().into(),
            shown_frame: shown,
        });
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::*;
    use crate::timing::TraceTrack;

    #[test]
    fn freezing_shows_the_slowest_recent_frame_and_later_adds_the_jobs_that_were_running() {
        let (epoch, mut timeline) = (Instant::now(), Timeline::new(3));
        let span = |track, start_ms, ms| TraceSpan {
            track,
            name: "",
            start: epoch + Duration::from_millis(start_ms),
            duration: Duration::from_millis(ms),
        };
        for (start_ms, ms) in [(0, 90), (100, 2), (200, 30), (300, 4)] {
            timeline.push(span(TraceTrack::Main, start_ms, ms), &[span(TraceTrack::Main, start_ms, 1)]);
        }
        timeline.freeze();
        timeline.push(
            span(TraceTrack::Main, 400, 99),
            &[span(TraceTrack::Worker(0), 210, 200), span(TraceTrack::Main, 400, 1)],
        );
        let frozen = timeline.frozen.unwrap();
        assert_eq!((frozen.frames.len(), frozen.frames[frozen.shown_frame].duration.as_millis()), (3, 30));
        assert_eq!(
            frozen.spans.iter().map(|span| (span.start - epoch).as_millis()).collect::<Vec<_>>(),
            [100, 200, 300, 210]
        );
    }
}
