//! Decides when `simulate` stops.

use std::fmt;

use super::recording::LONGEST_RUN_S;
use crate::traffic::{Traffic, TrafficSettings};

/// A run without an end gives up on the trips that are left once some vehicle has stood for this long.
const HOPELESS_STANDSTILL_S: f64 = 3600.0;

#[derive(Clone, Copy)]
pub(super) enum RunLength {
    Seconds(f64),
    /// The run lasts until a scenario's last trip has ended. That trip departs at about this time.
    UntilEmpty {
        last_departure_s: f64,
    },
}

impl RunLength {
    /// `None` if nothing says when the run ends.
    pub(super) fn of(duration_s: Option<f64>, settings: &TrafficSettings) -> Option<Self> {
        let timetable = settings.timetable.as_deref();
        let given_s = timetable.and_then(|timetable| Some((timetable.end_s? - timetable.begin_s).min(LONGEST_RUN_S)));
        let runs_dry = settings.vehicles == 0 && settings.flows.is_empty() && settings.lines.is_empty();
        duration_s.or(given_s).map(Self::Seconds).or_else(|| {
            let timetable = timetable.filter(|_| runs_dry)?;
            let times = timetable.schedules.iter().map(|schedule| schedule.times);
            let last_s = times.map(|it| it.first_s + it.headway.mean_s() * it.expected_count()).fold(0.0, f64::max);
            Some(Self::UntilEmpty { last_departure_s: last_s - timetable.begin_s })
        })
    }

    pub(super) fn most_s(self) -> f64 {
        if let Self::Seconds(duration_s) = self { duration_s } else { LONGEST_RUN_S }
    }

    pub(super) fn expected_ticks(self, step_s: f64) -> u64 {
        let (Self::Seconds(duration_s) | Self::UntilEmpty { last_departure_s: duration_s }) = self;
        ((duration_s.min(LONGEST_RUN_S) / step_s).round() as u64).max(1)
    }

    pub(super) fn is_over(self, tick: u64, traffic: &Traffic) -> bool {
        // The statistics cost too much to gather on every tick.
        const TICKS_PER_CHECK: u64 = 20;
        let has_emptied = || {
            let stats = traffic.stats();
            stats.demand.driving == 0 || stats.longest_standstill_s > HOPELESS_STANDSTILL_S
        };
        tick >= Self::Seconds(self.most_s()).expected_ticks(traffic.step_s())
            || matches!(self, Self::UntilEmpty { .. })
                && tick % TICKS_PER_CHECK == TICKS_PER_CHECK - 1
                && !traffic.has_scheduled_trips_to_come()
                && has_emptied()
    }
}

impl fmt::Display for RunLength {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Seconds(duration_s) => write!(out, "{duration_s} s"),
            Self::UntilEmpty { last_departure_s } => write!(out, "over {last_departure_s:.0} s"),
        }
    }
}
