//! Decides when the next frame may start: at once, at the user's frame cap, or after a rest when little can change.

use std::time::{Duration, Instant};

/// The time between the frames of a window that is hidden or still, and of one that lacks the focus.
const RESTING_INTERVAL: Duration = Duration::from_millis(100);
const UNFOCUSED_INTERVAL: Duration = Duration::from_millis(33);
/// A window does not rest within this time of an event, so that the interface can finish its animations.
const SETTLING_TIME: Duration = Duration::from_secs(1);

/// How much the picture changes by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WindowActivity {
    Hidden,
    /// The traffic is paused, the camera stands, and the world is loaded.
    Still,
    Moving,
    /// The user is measuring frames, which must therefore not be held back.
    Profiled,
}

pub(super) struct FramePacer {
    /// The shortest time between the starts of two frames.
    pub min_interval: Duration,
    has_focus: bool,
    last_event: Instant,
    /// The time at which the latest frame was due.
    due: Instant,
    rest: Option<Duration>,
}

impl FramePacer {
    pub(super) fn new(max_frames_per_s: Option<f64>, now: Instant) -> Self {
        let min_interval = max_frames_per_s.map_or(Duration::ZERO, |rate| Duration::from_secs_f64(rate.recip()));
        Self { min_interval, has_focus: true, last_event: now, due: now, rest: None }
    }

    pub(super) fn set_focus(&mut self, has_focus: bool) {
        self.has_focus = has_focus;
    }

    /// Ends any rest, since the user expects an answer at once.
    pub(super) fn note_event(&mut self, now: Instant) {
        self.last_event = now;
    }

    /// Whether the latest frame was followed by a rest, so that the time until the next says nothing of the machine.
    pub(super) fn has_rested(&self) -> bool {
        self.rest.is_some()
    }

    pub(super) fn start_frame(&mut self, now: Instant) {
        // Counting from when the frame was due keeps a late timer from lowering the rate.
        let due = self.due + self.min_interval;
        self.due = if self.rest.is_none() && (due..due + self.min_interval).contains(&now) { due } else { now };
    }

    pub(super) fn end_frame(&mut self, activity: WindowActivity) {
        self.rest = match activity {
            WindowActivity::Hidden => Some(RESTING_INTERVAL),
            _ if self.due < self.last_event + SETTLING_TIME => None,
            WindowActivity::Still => Some(RESTING_INTERVAL),
            WindowActivity::Moving if !self.has_focus => Some(UNFOCUSED_INTERVAL),
            WindowActivity::Moving | WindowActivity::Profiled => None,
        };
    }

    pub(super) fn next_frame(&self) -> Instant {
        self.due + self.rest.filter(|_| self.last_event <= self.due).unwrap_or_default().max(self.min_interval)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Counts the frames of one second, after two to settle. Each takes 2 ms, and each timer is 1 ms late.
    fn frames_per_s(cap: Option<f64>, has_focus: bool, activity: WindowActivity) -> u32 {
        let (start, ms) = (Instant::now(), Duration::from_millis);
        let (mut pacer, mut now, mut frames) = (FramePacer::new(cap, start), start, 0);
        pacer.set_focus(has_focus);
        while now < start + ms(3000) {
            pacer.start_frame(now);
            pacer.end_frame(activity);
            frames += u32::from(now >= start + ms(2000));
            now = (now + ms(2)).max(pacer.next_frame() + ms(1));
        }
        frames
    }

    #[test]
    fn the_rate_follows_the_cap_the_focus_and_the_activity() {
        assert_eq!(frames_per_s(None, true, WindowActivity::Moving), 500);
        assert_eq!(frames_per_s(Some(50.0), true, WindowActivity::Moving), 50);
        assert_eq!(frames_per_s(None, false, WindowActivity::Profiled), 500);
        assert!((29..=30).contains(&frames_per_s(None, false, WindowActivity::Moving)));
        assert!((9..=10).contains(&frames_per_s(Some(50.0), true, WindowActivity::Still)));
    }

    #[test]
    fn an_event_ends_a_rest_at_once() {
        let start = Instant::now();
        let (mut pacer, later) = (FramePacer::new(None, start), start + 2 * SETTLING_TIME);
        pacer.start_frame(later);
        pacer.end_frame(WindowActivity::Still);
        assert_eq!(pacer.next_frame(), later + RESTING_INTERVAL);
        pacer.note_event(later + Duration::from_millis(5));
        assert_eq!(pacer.next_frame(), later);
    }
}
