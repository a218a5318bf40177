//! How long each way takes, as measured by the vehicles on it.

use crate::geom::IdVec;
use crate::roads::Network;
use crate::roads::network::WayId;

/// The weight of one new measurement.
const SMOOTHING: f32 = 0.25;
/// What an empty way forgets of its delay each time it is looked at.
const FORGETTING: f32 = 0.06;
/// A way with every lane blocked is used only where the way round is longer than this.
const BLOCKED_S: f32 = 1800.0;

#[derive(Clone, Copy, Debug)]
struct WayTime {
    free_s: f32,
    measured_s: f32,
    closed: bool,
    blocked: bool,
}

pub(super) struct TravelTimes(IdVec<WayId, WayTime>);

impl TravelTimes {
    pub(super) fn new(network: &Network) -> Self {
        Self(network.ways.map(|way| WayTime {
            free_s: way.free_time_s,
            measured_s: way.free_time_s,
            closed: false,
            blocked: false,
        }))
    }

    /// Never less than the free time, which keeps A*'s estimate admissible.
    #[inline]
    pub(super) fn time_s(&self, way: WayId) -> f32 {
        match self.0[way] {
            WayTime { closed: true, .. } => f32::INFINITY,
            WayTime { blocked: true, free_s, .. } => free_s + BLOCKED_S,
            time => time.measured_s,
        }
    }

    /// A route's time, and how much of that is beyond its free time.
    pub(super) fn time_and_delay_s(&self, route: &[WayId]) -> (f32, f32) {
        let (time_s, free_s) = route
            .iter()
            .fold((0.0, 0.0), |(time_s, free_s), &way| (time_s + self.time_s(way), free_s + self.0[way].free_s));
        (time_s, time_s - free_s)
    }

    pub(super) fn record(&mut self, way: WayId, taken_s: f32) {
        let time = &mut self.0[way];
        time.measured_s += SMOOTHING * (taken_s.max(time.free_s) - time.measured_s);
    }

    /// In a jam nobody finishes to be measured, so the time that the first vehicle has spent so far counts too.
    pub(super) fn review(&mut self, way: WayId, longest_stay_s: Option<f32>) {
        let time = &mut self.0[way];
        match longest_stay_s {
            Some(stay_s) => time.measured_s += SMOOTHING * (stay_s - time.measured_s).max(0.0),
            None => time.measured_s -= FORGETTING * (time.measured_s - time.free_s),
        }
    }

    #[inline]
    pub(super) fn is_closed(&self, way: WayId) -> bool {
        self.0[way].closed
    }

    pub(super) fn is_blocked(&self, way: WayId) -> bool {
        self.0[way].blocked
    }

    pub(super) fn set_closed(&mut self, way: WayId, closed: bool) {
        self.0[way].closed = closed;
    }

    pub(super) fn set_blocked(&mut self, way: WayId, blocked: bool) {
        self.0[way].blocked = blocked;
    }
}
