//! Feeds a run of traffic to the tables of its results, and divides the run into a warm-up and intervals.
//!
//! The tables only read the traffic, so a run is the same with or without them.

use super::{DetectorCounts, RoadCounts, TripLog};
use crate::formats::FormatError;
use crate::traffic::Traffic;

pub(crate) struct TrafficTables {
    pub trips: TripLog,
    pub roads: Option<RoadCounts>,
    pub detectors: Option<DetectorCounts>,
    pub intervals: Intervals,
}

/// The periods that counts are given for, in seconds since the first tick.
pub(crate) struct Intervals {
    /// The start of the interval that is being counted, or during the warm-up, of the first.
    begin_s: f64,
    length_s: f64,
    is_warming_up: bool,
}

impl Intervals {
    pub(crate) fn new(warm_up_s: f64, length_s: Option<f64>) -> Self {
        Self { begin_s: warm_up_s, length_s: length_s.unwrap_or(f64::INFINITY), is_warming_up: warm_up_s > 0.0 }
    }
}

impl TrafficTables {
    pub(crate) fn writes_anything(&self) -> bool {
        self.trips.writes_anything() || self.roads.is_some() || self.detectors.is_some()
    }

    /// Call it at the start and after each tick.
    pub(crate) fn record_tick(&mut self, traffic: &Traffic) -> Result<(), FormatError> {
        let now_s = traffic.time_s();
        if self.trips.writes_anything() || self.roads.is_some() {
            let roads = &mut self.roads;
            self.trips.record_tick(traffic, |step| roads.as_mut().map_or((), |roads| roads.add(step)))?;
            roads.iter_mut().for_each(RoadCounts::end_tick);
        }
        self.detectors.iter_mut().for_each(|counts| counts.detectors.record_tick(traffic));
        let Intervals { begin_s, length_s, is_warming_up } = self.intervals;
        let end_s = if is_warming_up { begin_s } else { begin_s + length_s };
        if now_s + traffic.step_s() / 2.0 >= end_s {
            self.write_interval(traffic)?;
            self.roads.iter_mut().for_each(RoadCounts::clear);
            self.detectors.iter_mut().for_each(DetectorCounts::clear);
            self.intervals = Intervals { begin_s: end_s, length_s, is_warming_up: false };
        }
        Ok(())
    }

    /// Writes what is left, and closes the files.
    pub(crate) fn finish(mut self, traffic: &Traffic) -> Result<(), FormatError> {
        self.write_interval(traffic)?;
        self.trips.finish(traffic)?;
        self.roads.map(RoadCounts::finish).transpose()?;
        self.detectors.map_or(Ok(()), DetectorCounts::finish)
    }

    /// Writes the counts from the start of the interval until now, unless that is no time at all.
    fn write_interval(&mut self, traffic: &Traffic) -> Result<(), FormatError> {
        if self.trips.writes_anything() || self.roads.is_some() {
            self.trips.catch_up(traffic, |step| self.roads.as_mut().map_or((), |roads| roads.add(step)));
        }
        let span_s = [traffic.begin_s() + self.intervals.begin_s, traffic.clock_s()];
        if span_s[1] - span_s[0] > traffic.step_s() / 2.0 {
            self.roads.iter_mut().try_for_each(|roads| roads.write(traffic.network(), span_s))?;
            self.detectors.iter_mut().try_for_each(|detectors| detectors.write(span_s))?;
        }
        Ok(())
    }
}
