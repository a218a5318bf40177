//! Follows every trip from one reading of its meter to the next, and writes a record of each.

use glam::DVec2;
use serde_json::Value;

use crate::formats::{DrivenTrip, FormatError, TableWriter, TripinfoWriter, rounded_cell};
use crate::geom::Id;
use crate::roads::network::EdgeId;
use crate::traffic::{
    AskedTrip, MeterReading, STANDING_M_S, Traffic, TripMeters, TripOutcome, TripSource, VehicleLocation,
};

pub(crate) const TRIP_COLUMNS: &[&str] = &[
    "id",
    "kind",
    "outcome",
    "start_s",
    "end_s",
    "duration_s",
    "length_m",
    "mean_speed",
    "standing_s",
    "from_x",
    "from_y",
    "to_x",
    "to_y",
    "flow",
    "asked_s",
    "time_loss_s",
    "name",
    "type",
];

/// A trip's line in GeoJSON gets another point each time that the vehicle has moved this far.
const TRAIL_STEP_M: f64 = 15.0;
/// Without lines, a vehicle is read at least this often, which keeps its meter's sums precise.
const MAX_READING_SPACING_M: f32 = 500.0;

struct OpenTrip {
    driven: DrivenTrip,
    /// The points of the trip's line so far.
    trail: Vec<DVec2>,
    /// The latest edge that the vehicle has been on.
    edge: Option<EdgeId>,
}

/// What one vehicle has done between two readings.
pub(super) struct TripInterval {
    /// The edge that the vehicle was on meanwhile and whether it queued there, and the same from now on.
    pub before: Option<(EdgeId, bool)>,
    pub after: Option<(EdgeId, bool)>,
    /// If the vehicle is new to the edge that it is now on, the edge that it was on last, if any.
    pub entered_from: Option<Option<EdgeId>>,
    pub distance_m: f64,
    pub time_s: f64,
    pub lost_s: f64,
}

/// The trips that are on the road, by their vehicles' slots.
struct OpenTrips {
    trips: Vec<Option<OpenTrip>>,
    has_trails: bool,
}

pub(crate) struct TripLog {
    meters: TripMeters,
    under_way: OpenTrips,
    /// The number of ended trips that have been read from the traffic.
    trips_ended: usize,
    table: Option<TableWriter>,
    tripinfo: Option<TripinfoWriter>,
    /// The trips that were asked for before this long into the run are not written.
    warm_up_s: f64,
}

impl TripLog {
    pub(crate) fn new(table: Option<TableWriter>, tripinfo: Option<TripinfoWriter>, warm_up_s: f64) -> Self {
        let has_trails = table.as_ref().is_some_and(TableWriter::has_lines);
        let meters = TripMeters::new(if has_trails { TRAIL_STEP_M as f32 } else { MAX_READING_SPACING_M });
        let under_way = OpenTrips { trips: Vec::new(), has_trails };
        Self { meters, under_way, trips_ended: 0, table, tripinfo, warm_up_s }
    }

    pub(super) fn writes_anything(&self) -> bool {
        self.table.is_some() || self.tripinfo.is_some()
    }

    /// Adds the latest tick to the trips' totals, and writes each trip that has ended.
    pub(super) fn record_tick(
        &mut self,
        traffic: &Traffic,
        mut on_step: impl FnMut(TripInterval),
    ) -> Result<(), FormatError> {
        let (now_s, step_s) = (traffic.clock_s(), traffic.step_s());
        for ended in traffic.trips_ended_after(self.trips_ended) {
            self.trips_ended += 1;
            // A vehicle leaves the road before the others move, so it was last seen at the tick before.
            let last = ended.last.map(|last| self.meters.read_last(last));
            let open = last.and_then(|last| self.under_way.close(last, [now_s - step_s, step_s], &mut on_step));
            self.write_row(traffic, &ended.trip, ended.outcome.name(), open.as_ref())?;
            if ended.outcome == TripOutcome::Arrived
                && self.counts(traffic, &ended.trip)
                && let Some((tripinfo, open)) = self.tripinfo.as_mut().zip(open)
            {
                tripinfo.write(traffic, &open.driven)?;
            }
        }
        self.meters.read_tick(traffic, |reading| on_step(self.under_way.add(reading, [now_s, step_s])));
        Ok(())
    }

    /// Brings every trip's totals up to the latest tick.
    pub(super) fn catch_up(&mut self, traffic: &Traffic, mut on_step: impl FnMut(TripInterval)) {
        let times_s = [traffic.clock_s(), traffic.step_s()];
        self.meters.read_all(traffic, |reading| on_step(self.under_way.add(reading, times_s)));
    }

    /// Writes the trips that are still driving or waiting, and closes the files. Call [`Self::catch_up`] first.
    pub(super) fn finish(mut self, traffic: &Traffic) -> Result<(), FormatError> {
        let under_way = std::mem::take(&mut self.under_way.trips);
        let driving = under_way.iter().flatten().map(|open| (&open.driven.last.trip, "driving", Some(open)));
        let mut open: Vec<_> = driving.chain(traffic.backlog().map(|trip| (trip, "waiting", None))).collect();
        open.sort_unstable_by_key(|(trip, ..)| trip.id);
        open.into_iter().try_for_each(|(trip, outcome, open)| self.write_row(traffic, trip, outcome, open))?;
        self.table.map(TableWriter::finish).transpose()?;
        self.tripinfo.map_or(Ok(()), TripinfoWriter::finish)
    }

    fn counts(&self, traffic: &Traffic, trip: &AskedTrip) -> bool {
        trip.asked as f64 * traffic.step_s() >= self.warm_up_s
    }

    /// `open` is `None` for a trip that never entered the road, whose row has no figures and no line.
    fn write_row(
        &mut self,
        traffic: &Traffic,
        trip: &AskedTrip,
        outcome: &str,
        open: Option<&OpenTrip>,
    ) -> Result<(), FormatError> {
        let counts = self.counts(traffic, trip);
        let Some(table) = self.table.as_mut().filter(|_| counts) else { return Ok(()) };
        let mut values = vec![trip.id.0.into(), traffic.kind_of(trip).name().into(), outcome.into()];
        let driven = open.map(|open| &open.driven);
        if let Some(DrivenTrip { start_s, end_s, length_m, standing_s, first, last, .. }) = driven {
            let duration_s = end_s - start_s;
            let figures = [*start_s, *end_s, duration_s, *length_m, length_m / duration_s, *standing_s];
            values.extend(figures.map(|figure| rounded_cell(figure, 2)));
            values = with_ends(values, [first.axle, last.axle]);
        }
        let is_scheduled = matches!(trip.source, TripSource::Scheduled { .. });
        let asked = [
            if let TripSource::Flow(flow) = trip.source { (flow.index() + 1).into() } else { Value::Null },
            rounded_cell(traffic.begin_s() + trip.asked as f64 * traffic.step_s(), 2),
            driven.map_or(Value::Null, |driven| rounded_cell(driven.time_loss_s, 2)),
            is_scheduled.then(|| traffic.name_of(trip)).into(),
            is_scheduled.then(|| traffic.type_name_of(trip)).into(),
        ];
        values.resize(TRIP_COLUMNS.len() - asked.len(), Value::Null);
        values.extend(asked);
        table.write(&values, || open.map_or_else(Vec::new, |open| [&open.trail[..], &[open.driven.last.axle]].concat()))
    }
}

impl OpenTrips {
    fn add(&mut self, reading: MeterReading, [now_s, step_s]: [f64; 2]) -> TripInterval {
        if self.trips.len() <= reading.index {
            self.trips.resize_with(reading.index + 1, || None);
        }
        let (now, slot) = (reading.location, &mut self.trips[reading.index]);
        let is_new = slot.is_none();
        let OpenTrip { driven, trail, edge } = slot.get_or_insert_with(|| OpenTrip::new(now, now_s));
        let (last, time_s) = (driven.last, now_s - driven.end_s);
        // A manoeuvre has a reading on every tick, and its meter shows nothing.
        let (distance_m, lost_s) = if time_s < 1.5 * step_s {
            let distance_m = now.axle.distance(last.axle);
            (distance_m, (time_s - distance_m / f64::from(now.desired_speed_m_s)).max(0.0))
        } else {
            (reading.rolled_m.into(), reading.lost_s.into())
        };
        let lost_s = if last.is_at_stop { 0.0 } else { lost_s };
        driven.standing_s += if is_standing(&last) { time_s } else { 0.0 };
        driven.at_stops_s += if last.is_at_stop { time_s } else { 0.0 };
        driven.halts += u32::from(is_standing(&now) && !is_standing(&last));
        driven.time_loss_s += lost_s;
        (driven.last, driven.end_s, driven.length_m) = (now, now_s, driven.length_m + distance_m);
        if self.has_trails && trail.last().is_none_or(|last| last.distance(now.axle) > TRAIL_STEP_M / 2.0) {
            trail.push(now.axle);
        }
        let entered_from = now.edge.map(|on| edge.replace(on)).filter(|&before| before != now.edge);
        let [before, after] = [last, now].map(|it| Some((it.edge?, is_standing(&it))));
        TripInterval { before: before.filter(|_| !is_new), after, entered_from, distance_m, time_s, lost_s }
    }

    /// Takes a trip's last reading, and returns the trip unless it ended before it was ever read.
    fn close(&mut self, last: MeterReading, times_s: [f64; 2], on_step: impl FnOnce(TripInterval)) -> Option<OpenTrip> {
        let index = last.index;
        self.trips.get(index)?.as_ref()?;
        on_step(TripInterval { after: None, entered_from: None, ..self.add(last, times_s) });
        self.trips[index].take()
    }
}

fn is_standing(location: &VehicleLocation) -> bool {
    location.speed_m_s.abs() < STANDING_M_S && !location.is_at_stop
}

impl OpenTrip {
    fn new(first: VehicleLocation, start_s: f64) -> Self {
        let driven = DrivenTrip {
            first,
            last: first,
            start_s,
            end_s: start_s,
            length_m: 0.0,
            standing_s: 0.0,
            halts: 0,
            at_stops_s: 0.0,
            time_loss_s: 0.0,
        };
        Self { driven, trail: Vec::new(), edge: None }
    }
}

/// Appends the x and y of a start and an end to the values of a row.
pub(super) fn with_ends(values: impl IntoIterator<Item = Value>, ends: [DVec2; 2]) -> Vec<Value> {
    values
        .into_iter()
        .chain(ends.into_iter().flat_map(|end| end.to_array()).map(|metres| rounded_cell(metres, 1)))
        .collect()
}
