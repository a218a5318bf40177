//! Samples the traffic's speed, flow and finished trips over the last ten simulated minutes, for the traffic panel's
//! plots.

use std::collections::VecDeque;

use crate::traffic::{Traffic, TrafficStats};

/// The simulated time between two samples.
const SAMPLE_INTERVAL_S: f64 = 2.0;
const SAMPLES_KEPT: usize = 300;
/// The number of samples over which finished trips are counted. They span one minute.
const TRIP_WINDOW_SAMPLES: usize = 30;

#[derive(Clone, Copy)]
pub(super) struct TrafficSample {
    pub time_s: f64,
    pub speed_km_h: f64,
    /// The vehicles an hour that pass the average point of a lane.
    pub flow_per_hour: f64,
    pub trips_per_minute: f64,
    /// The traffic's cumulative counters at the time of the sample.
    stats: TrafficStats,
}

#[derive(Default)]
pub(super) struct TrafficTrends {
    pub samples: VecDeque<TrafficSample>,
    /// The simulated time and the traffic's counters at the start of the current sampling interval.
    interval_start: Option<(f64, TrafficStats)>,
}

impl TrafficTrends {
    /// Takes a sample if one is due. The session calls this after each tick.
    pub(super) fn sample_if_due(&mut self, traffic: &Traffic) {
        let (time_s, stats) = (traffic.time_s(), traffic.stats());
        let (start_s, before) = *self.interval_start.get_or_insert((time_s, stats));
        if time_s - start_s < SAMPLE_INTERVAL_S {
            return;
        }
        let lane_m: f64 = traffic.network().lanes.iter().map(|lane| f64::from(lane.path.length_m)).sum();
        let (distance_m, updates) =
            (stats.distance_m - before.distance_m, (stats.vehicle_updates - before.vehicle_updates).max(1));
        let earlier = self.samples.get(self.samples.len().saturating_sub(TRIP_WINDOW_SAMPLES));
        let (counted_s, counted) = earlier.map_or((start_s, before), |sample| (sample.time_s, sample.stats));
        self.samples.drain(..(self.samples.len() + 1).saturating_sub(SAMPLES_KEPT));
        self.samples.push_back(TrafficSample {
            time_s,
            speed_km_h: 3.6 * distance_m / (updates as f64 * traffic.step_s()),
            flow_per_hour: 3600.0 * distance_m / (lane_m.max(1.0) * (time_s - start_s)),
            trips_per_minute: 60.0 * (stats.demand.arrived - counted.demand.arrived) as f64 / (time_s - counted_s),
            stats,
        });
        self.interval_start = Some((time_s, stats));
    }
}
