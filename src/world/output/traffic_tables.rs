//! Writes the results of a run of traffic as tables: a row for each trip, and a row for each direction of each road.
//!
//! The tables only read the traffic, so a run is the same with or without them.

use glam::DVec2;
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::formats::{FormatError, TableWriter, link_polyline, osm_highway_value, rounded_cell};
use crate::geom::{Id, IdVec};
use crate::roads::Network;
use crate::roads::network::EdgeId;
use crate::traffic::{AskedTrip, STANDING_M_S, Traffic, TripId, VehicleLocation};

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
];
pub(crate) const ROAD_COLUMNS: &[&str] = &[
    "road",
    "direction",
    "name",
    "highway",
    "lanes",
    "speed_limit",
    "length_m",
    "vehicles",
    "flow_per_hour",
    "mean_speed",
    "from_x",
    "from_y",
    "to_x",
    "to_y",
];

/// A trip's line in GeoJSON gets another point each time that the vehicle has moved this far.
const TRAIL_STEP_M: f64 = 15.0;

/// The totals of a trip that is under way.
struct OpenTripRow {
    /// The vehicle as it was at the latest tick.
    last: VehicleLocation,
    from: DVec2,
    /// The points of the trip's line so far.
    trail: Vec<DVec2>,
    start_s: f64,
    end_s: f64,
    length_m: f64,
    standing_s: f64,
    /// The time lost by driving below the driver's desired speed.
    time_loss_s: f64,
}

/// The totals of all the vehicles that have driven on one direction of a road.
#[derive(Clone, Copy, Default)]
struct RoadUsage {
    vehicles: u64,
    distance_m: f64,
    time_s: f64,
}

/// The table of trips and the table of roads, either of which may be absent.
pub(crate) struct TrafficTables {
    /// The trips whose vehicles are on the road.
    under_way: FxHashMap<TripId, OpenTripRow>,
    /// The number of ended trips that have been read from the traffic.
    trips_ended: usize,
    trips: Option<TableWriter>,
    /// The table of roads with its totals. The totals are indexed by edge, so the network must not change.
    roads: Option<(TableWriter, IdVec<EdgeId, RoadUsage>)>,
}

impl TrafficTables {
    pub(crate) fn new(network: &Network, trips: Option<TableWriter>, roads: Option<TableWriter>) -> Self {
        Self {
            under_way: FxHashMap::default(),
            trips_ended: 0,
            trips,
            roads: roads.map(|table| (table, network.edges.map(|_| RoadUsage::default()))),
        }
    }

    /// Adds the latest tick to the totals, and writes each trip that has ended. Call it at the start and after each
    /// tick.
    pub(crate) fn record_tick(&mut self, traffic: &Traffic) -> Result<(), FormatError> {
        if self.trips.is_none() && self.roads.is_none() {
            return Ok(());
        }
        let now_s = traffic.time_s();
        for now in traffic.locations() {
            let trip = self.under_way.entry(now.trip.id).or_insert_with(|| OpenTripRow {
                last: VehicleLocation { edge: None, ..now },
                from: now.axle,
                trail: vec![now.axle],
                start_s: now_s,
                end_s: now_s,
                length_m: 0.0,
                standing_s: 0.0,
                time_loss_s: 0.0,
            });
            let (step_s, step_m) = (now_s - trip.end_s, now.axle.distance(trip.last.axle));
            if let Some(((_, usage), way)) = self.roads.as_mut().zip(now.edge) {
                let used = &mut usage[way];
                used.vehicles += u64::from(trip.last.edge != now.edge);
                (used.distance_m, used.time_s) = (used.distance_m + step_m, used.time_s + step_s);
            }
            trip.standing_s += if now.speed_m_s.abs() < STANDING_M_S { step_s } else { 0.0 };
            trip.time_loss_s += (step_s - step_m / f64::from(now.desired_speed_m_s)).max(0.0);
            (trip.last, trip.end_s, trip.length_m) = (now, now_s, trip.length_m + step_m);
            if self.trips.is_some() && trip.trail.last().is_some_and(|last| last.distance(now.axle) > TRAIL_STEP_M) {
                trip.trail.push(now.axle);
            }
        }
        for ended in traffic.trips_ended_after(self.trips_ended) {
            self.trips_ended += 1;
            let driven = self.under_way.remove(&ended.trip.id);
            self.write_trip(traffic, &ended.trip, ended.outcome.name(), driven.as_ref())?;
        }
        Ok(())
    }

    /// Writes the trips that are still driving or waiting and the table of roads, and closes both files.
    pub(crate) fn finish(mut self, traffic: &Traffic) -> Result<(), FormatError> {
        let under_way = std::mem::take(&mut self.under_way);
        let driving = under_way.values().map(|driven| (&driven.last.trip, "driving", Some(driven)));
        let mut open: Vec<_> = driving.chain(traffic.backlog().map(|trip| (trip, "waiting", None))).collect();
        open.sort_unstable_by_key(|(trip, ..)| trip.id);
        open.into_iter().try_for_each(|(trip, outcome, driven)| self.write_trip(traffic, trip, outcome, driven))?;
        self.trips.map(TableWriter::finish).transpose()?;
        let Some((mut table, usage)) = self.roads else { return Ok(()) };
        let network = traffic.network();
        for (id, way) in network.edges.enumerated().filter(|&(id, _)| !network.is_stub(id)) {
            let (link, used) = (&network.links[way.link], usage[id]);
            let general_lanes = way.lanes.len() - usize::from(link.bus_lanes_of(id).count());
            // A street that is one-way for general traffic has one row, unless a bus came the other way.
            if general_lanes == 0 && used.vehicles == 0 && !link.general_lanes(link.forward).is_empty() {
                continue;
            }
            let mut line = link_polyline(network, link);
            if link.forward != id {
                line.reverse();
            }
            let values = [
                way.link.index().into(),
                if link.forward == id { "forward" } else { "backward" }.into(),
                link.name.clone().into(),
                osm_highway_value(link).into(),
                general_lanes.into(),
                rounded_cell(network.edge_speed_limit_m_s(id), 2),
                rounded_cell(way.length_m, 1),
                used.vehicles.into(),
                // Edie's definition of flow also holds for trips that start or end in the middle of the road.
                rounded_cell(3600.0 * used.distance_m / (f64::from(way.length_m) * traffic.time_s()), 1),
                rounded_cell(used.distance_m / used.time_s, 2),
            ];
            table.write(&with_ends(values, [line[0], line[line.len() - 1]]), || line)?;
        }
        table.finish()
    }

    /// `driven` is `None` for a trip that never entered the road, whose row has no figures and no line.
    fn write_trip(
        &mut self,
        traffic: &Traffic,
        trip: &AskedTrip,
        outcome: &str,
        driven: Option<&OpenTripRow>,
    ) -> Result<(), FormatError> {
        let Some(table) = &mut self.trips else { return Ok(()) };
        let mut values = vec![trip.id.0.into(), traffic.kind_of(trip).name().into(), outcome.into()];
        if let Some(OpenTripRow { start_s, end_s, length_m, standing_s, from, last, .. }) = driven {
            let duration_s = end_s - start_s;
            let figures = [*start_s, *end_s, duration_s, *length_m, length_m / duration_s, *standing_s];
            values.extend(figures.map(|figure| rounded_cell(figure, 2)));
            values = with_ends(values, [*from, last.axle]);
        }
        let asked = [
            trip.flow.map(|flow| flow.index() + 1).into(),
            rounded_cell(trip.asked as f64 * traffic.step_s(), 2),
            driven.map_or(Value::Null, |driven| rounded_cell(driven.time_loss_s, 2)),
        ];
        values.resize(TRIP_COLUMNS.len() - asked.len(), Value::Null);
        values.extend(asked);
        table
            .write(&values, || driven.map_or_else(Vec::new, |driven| [&driven.trail[..], &[driven.last.axle]].concat()))
    }
}

/// Appends the x and y of a start and an end to the values of a row.
fn with_ends(values: impl IntoIterator<Item = Value>, ends: [DVec2; 2]) -> Vec<Value> {
    values
        .into_iter()
        .chain(ends.into_iter().flat_map(|end| end.to_array()).map(|metres| rounded_cell(metres, 1)))
        .collect()
}
