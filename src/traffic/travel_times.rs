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

/// Drivers take no notice of a delay shorter than this, such as one red light.
const TOLERATED_S: f32 = 15.0;

#[derive(Clone, Copy, Debug)]
struct WayTime {
    free_s: f32,
    measured_s: f32,
    closed: bool,
    blocked: bool,
}

pub(super) struct TravelTimes {
    ways: IdVec<WayId, WayTime>,
    /// What searches read and what drivers on their way read, kept apart so that each stays in the cache.
    times_s: IdVec<WayId, f32>,
    delays_s: IdVec<WayId, f32>,
}

impl TravelTimes {
    pub(super) fn new(network: &Network) -> Self {
        let times_s = network.ways.map(|way| way.free_time_s);
        let mut times = Self {
            ways: times_s.map(|&free_s| WayTime { free_s, measured_s: free_s, closed: false, blocked: false }),
            delays_s: times_s.map(|_| 0.0),
            times_s,
        };
        network
            .links
            .iter()
            .filter(|link| link.closed)
            .flat_map(|link| link.ways())
            .for_each(|way| times.set_closed(way, true));
        times
    }

    /// Never less than the free time, which keeps A*'s estimate admissible.
    #[inline]
    pub(super) fn time_s(&self, way: WayId) -> f32 {
        self.times_s[way]
    }

    fn change(&mut self, way: WayId, change: impl FnOnce(&mut WayTime)) {
        change(&mut self.ways[way]);
        self.times_s[way] = match self.ways[way] {
            WayTime { closed: true, .. } => f32::INFINITY,
            WayTime { blocked: true, free_s, .. } => free_s + BLOCKED_S,
            time => time.free_s.max(time.measured_s - TOLERATED_S),
        };
        self.delays_s[way] = self.times_s[way] - self.ways[way].free_s;
    }

    /// Takes what is known of a way of another network.
    pub(super) fn copy(&mut self, way: WayId, from: &Self, its_way: WayId) {
        let known = from.ways[its_way];
        self.change(way, |time| {
            *time =
                WayTime { free_s: time.free_s, measured_s: known.measured_s + (time.free_s - known.free_s), ..known }
        });
    }

    pub(super) fn route_time_s(&self, route: &[WayId]) -> f32 {
        route.iter().map(|&way| self.times_s[way]).sum()
    }

    /// How much longer a route takes than on empty roads.
    pub(super) fn route_delay_s(&self, route: &[WayId]) -> f32 {
        route.iter().map(|&way| self.delays_s[way]).sum()
    }

    pub(super) fn record(&mut self, way: WayId, taken_s: f32) {
        self.change(way, |time| time.measured_s += SMOOTHING * (taken_s.max(time.free_s) - time.measured_s));
    }

    /// In a jam nobody finishes to be measured, so the time that the first vehicle has spent so far counts too.
    pub(super) fn review(&mut self, way: WayId, longest_stay_s: Option<f32>) {
        self.change(way, |time| match longest_stay_s {
            Some(stay_s) => time.measured_s += SMOOTHING * (stay_s - time.measured_s).max(0.0),
            None => time.measured_s -= FORGETTING * (time.measured_s - time.free_s),
        });
    }

    #[inline]
    pub(super) fn is_closed(&self, way: WayId) -> bool {
        self.times_s[way] == f32::INFINITY
    }

    pub(super) fn is_blocked(&self, way: WayId) -> bool {
        self.ways[way].blocked
    }

    pub(super) fn set_closed(&mut self, way: WayId, closed: bool) {
        self.change(way, |time| time.closed = closed);
    }

    pub(super) fn set_blocked(&mut self, way: WayId, blocked: bool) {
        self.change(way, |time| time.blocked = blocked);
    }
}
