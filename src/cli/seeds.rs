//! The figures by which runs are compared, and their means and confidence intervals over several seeds.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::traffic::{Traffic, TripOutcome};

/// The fields of a run's report, or of its `demand`, that are averaged.
const FIGURES: [&str; 9] = [
    "mean_trip_s",
    "mean_entry_delay_s",
    "trips_finished",
    "diverted",
    "mean_speed",
    "mean_vehicles",
    "longest_standstill_s",
    "recoveries",
    "removed",
];

/// The times that trips have taken from being asked for until they arrived.
pub(super) struct TripTimes {
    warm_up_s: f64,
    /// The number of ended trips that have been read from the traffic.
    trips_ended: usize,
    count: u64,
    total_s: f64,
}

impl TripTimes {
    pub(super) fn after(warm_up_s: f64) -> Self {
        Self { warm_up_s, trips_ended: 0, count: 0, total_s: 0.0 }
    }

    pub(super) fn record_tick(&mut self, traffic: &Traffic) {
        for ended in traffic.trips_ended_after(self.trips_ended) {
            self.trips_ended += 1;
            let [asked_s, ended_s] = [ended.trip.asked, ended.ended].map(|tick| tick as f64 * traffic.step_s());
            if ended.outcome == TripOutcome::Arrived && asked_s >= self.warm_up_s {
                (self.count, self.total_s) = (self.count + 1, self.total_s + ended_s - asked_s);
            }
        }
    }

    pub(super) fn mean_s(&self) -> Option<f64> {
        (self.count > 0).then(|| self.total_s / self.count as f64)
    }
}

/// A mean, with its 95% confidence interval by Student's t.
#[derive(Debug, Serialize)]
struct Estimate {
    mean: f64,
    low: f64,
    high: f64,
}

impl Estimate {
    fn of(samples: &[f64]) -> Option<Self> {
        let (count, freedom) = (samples.len() as f64, samples.len().checked_sub(2)? as f64 + 1.0);
        let mean = samples.iter().sum::<f64>() / count;
        let variance = samples.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>() / freedom;
        // From five degrees of freedom, the Cornish-Fisher expansion is right to a few parts in ten thousand.
        let expansion =
            || [1.95996, 2.37227, 2.82250, 2.55585, 1.58953].iter().rfold(0.0, |sum, it| sum / freedom + it);
        let quantile = [12.706, 4.303, 3.182, 2.776].get(samples.len() - 2).copied().unwrap_or_else(expansion);
        let half_width = quantile * (variance / count).sqrt();
        Some(Self { mean, low: mean - half_width, high: mean + half_width })
    }
}

#[derive(Serialize)]
pub(super) struct SeedsReport {
    seeds: usize,
    means: std::collections::BTreeMap<&'static str, Estimate>,
    runs: Vec<Value>,
}

impl SeedsReport {
    pub(super) fn new(runs: Vec<Value>) -> Self {
        let estimate = |name: &'static str| {
            let samples: Vec<f64> =
                runs.iter().filter_map(|run| run[name].as_f64().or(run["demand"][name].as_f64())).collect();
            Some((name, Estimate::of(&samples)?))
        };
        Self { seeds: runs.len(), means: FIGURES.into_iter().filter_map(estimate).collect(), runs }
    }
}

impl fmt::Display for SeedsReport {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{:22}{:>10}   95% interval", format!("{} seeds", self.seeds), "mean")?;
        for (name, Estimate { mean, low, high }) in FIGURES.iter().filter_map(|name| self.means.get_key_value(name)) {
            writeln!(out, "{name:22}{mean:10.1}   {low:.1} to {high:.1}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Estimate;

    #[test]
    fn intervals_follow_the_tables_of_students_t() {
        for (count, quantile) in [(2, 12.706), (6, 2.571), (10, 2.262), (30, 2.045)] {
            // Samples of -1 and 1 in turn have a standard error of 1 / sqrt(count - 1).
            let samples: Vec<f64> = (0..count).map(|rank| f64::from(rank % 2 * 2 - 1)).collect();
            let estimate = Estimate::of(&samples).unwrap();
            assert!((estimate.high * f64::from(count - 1).sqrt() - quantile).abs() < 2e-3, "{estimate:?}");
        }
        assert!(Estimate::of(&[1.0]).is_none());
    }
}
