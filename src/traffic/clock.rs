//! Simulated time, counted in fixed steps.

/// A number of fixed steps since the simulation began.
pub(crate) type Tick = u64;

/// The current tick, and conversions between ticks and seconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TickClock {
    now: Tick,
    step_s: f32,
    ticks_per_s: f32,
}

impl TickClock {
    pub(crate) fn new(step_s: f32) -> Self {
        Self { now: 0, step_s, ticks_per_s: 1.0 / step_s }
    }

    pub(crate) fn advance(&mut self) {
        self.now += 1;
    }

    #[inline]
    pub(crate) fn now(self) -> Tick {
        self.now
    }

    #[inline]
    pub(crate) fn step_s(self) -> f32 {
        self.step_s
    }

    /// The whole number of ticks nearest to a duration, and never fewer than one.
    #[inline]
    pub(crate) fn ticks(self, duration_s: f32) -> Tick {
        ((duration_s * self.ticks_per_s + 0.5) as Tick).max(1)
    }

    /// The tick that lies a duration from now.
    pub(crate) fn after(self, duration_s: f32) -> Tick {
        self.now.saturating_add(self.ticks(duration_s))
    }

    pub(crate) fn seconds(self, ticks: u32) -> f32 {
        ticks as f32 * self.step_s
    }

    /// The time until a tick, or zero if it has passed.
    #[inline]
    pub(crate) fn seconds_until(self, later: Tick) -> f32 {
        later.saturating_sub(self.now) as f32 * self.step_s
    }

    pub(crate) fn seconds_since(self, earlier: Tick) -> f32 {
        (self.now - earlier) as f32 * self.step_s
    }
}
