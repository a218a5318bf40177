//! Totals the traffic on each direction of each road and on each turn, and writes them for one interval at a time.

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::trip_log::{TripInterval, with_ends};
use crate::formats::{FormatError, TableWriter, link_polyline, osm_highway_value, rounded_cell};
use crate::geom::{Id, IdVec};
use crate::roads::Network;
use crate::roads::network::EdgeId;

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
    "edge",
    "begin_s",
    "end_s",
    "delay_s",
    "max_queue",
];

pub(crate) const TURN_COLUMNS: &[&str] =
    &["begin_s", "end_s", "from_edge", "to_edge", "from_name", "to_name", "vehicles", "x", "y"];

#[derive(Clone, Copy, Default)]
struct RoadUsage {
    vehicles: u64,
    distance_m: f64,
    time_s: f64,
    lost_s: f64,
    /// The number of standing vehicles, and the most at any tick.
    queue: u32,
    max_queue: u32,
}

/// The totals are indexed by edge, so the network must not change.
pub(crate) struct RoadCounts {
    usage: IdVec<EdgeId, RoadUsage>,
    /// The edges whose queues have grown during this tick.
    grown: Vec<EdgeId>,
    turn_counts: FxHashMap<[EdgeId; 2], u64>,
    roads: Option<TableWriter>,
    turns: Option<TableWriter>,
}

impl RoadCounts {
    /// `None` if neither table is wanted.
    pub(crate) fn new(network: &Network, roads: Option<TableWriter>, turns: Option<TableWriter>) -> Option<Self> {
        let usage = || network.edges.map(|_| RoadUsage::default());
        (roads.is_some() || turns.is_some()).then(|| Self {
            usage: usage(),
            grown: Vec::new(),
            turn_counts: FxHashMap::default(),
            roads,
            turns,
        })
    }

    pub(super) fn add(&mut self, step: TripInterval) {
        if let Some((edge, was_queuing)) = step.before {
            let used = &mut self.usage[edge];
            (used.distance_m, used.time_s) = (used.distance_m + step.distance_m, used.time_s + step.time_s);
            (used.lost_s, used.queue) = (used.lost_s + step.lost_s, used.queue - u32::from(was_queuing));
        }
        let Some((edge, is_queuing)) = step.after else { return };
        self.usage[edge].vehicles += u64::from(step.entered_from.is_some());
        self.usage[edge].queue += u32::from(is_queuing);
        self.grown.extend(is_queuing.then_some(edge));
        if let Some(Some(from)) = step.entered_from.filter(|_| self.turns.is_some()) {
            *self.turn_counts.entry([from, edge]).or_default() += 1;
        }
    }

    /// Call it once all of a tick's steps have been added, since one vehicle may start as another stops.
    pub(super) fn end_tick(&mut self) {
        for edge in self.grown.drain(..) {
            self.usage[edge].max_queue = self.usage[edge].max_queue.max(self.usage[edge].queue);
        }
    }

    pub(super) fn clear(&mut self) {
        for used in self.usage.iter_mut() {
            *used = RoadUsage { queue: used.queue, max_queue: used.queue, ..RoadUsage::default() };
        }
        self.turn_counts.clear();
    }

    /// Writes the totals as those of the interval between two times.
    pub(super) fn write(&mut self, network: &Network, span_s: [f64; 2]) -> Result<(), FormatError> {
        self.write_roads(network, span_s)?;
        let Some(table) = &mut self.turns else { return Ok(()) };
        let mut turns = Vec::from_iter(&self.turn_counts);
        turns.sort_unstable();
        for (&[from, to], &vehicles) in turns {
            let line = [edge_line(network, from).pop(), edge_line(network, to).first().copied()]
                .map(Option::unwrap_or_default);
            let mut values = span_s.map(|time_s| rounded_cell(time_s, 2)).to_vec();
            values.extend([from, to].map(|edge| network.edge_name(edge).into()));
            values.extend([from, to].map(|edge| network.links[network.edges[edge].link].name.clone().into()));
            values.push(vehicles.into());
            values.extend(line[0].midpoint(line[1]).to_array().map(|metres| rounded_cell(metres, 1)));
            table.write(&values, || line.into())?;
        }
        Ok(())
    }

    fn write_roads(&mut self, network: &Network, [begin_s, end_s]: [f64; 2]) -> Result<(), FormatError> {
        let Some(table) = &mut self.roads else { return Ok(()) };
        for (id, way) in network.edges.enumerated().filter(|&(id, _)| !network.is_stub(id)) {
            let (link, used) = (&network.links[way.link], self.usage[id]);
            let general_lanes = way.lanes.len() - usize::from(link.bus_lanes_of(id).count());
            // A street that is one-way for general traffic has one row, unless a bus came the other way.
            if general_lanes == 0 && used.vehicles == 0 && !link.general_lanes(link.forward).is_empty() {
                continue;
            }
            // Edie's definition of flow also holds for trips that start or end in the middle of the road.
            let (line, passages) = (edge_line(network, id), used.distance_m / f64::from(way.length_m));
            let values = [
                way.link.index().into(),
                if link.forward == id { "forward" } else { "backward" }.into(),
                link.name.clone().into(),
                osm_highway_value(link).into(),
                general_lanes.into(),
                rounded_cell(network.edge_speed_limit_m_s(id), 2),
                rounded_cell(way.length_m, 1),
                used.vehicles.into(),
                rounded_cell(3600.0 * passages / (end_s - begin_s), 1),
                rounded_cell(used.distance_m / used.time_s, 2),
            ];
            let mut values = with_ends(values, [line[0], line[line.len() - 1]]);
            values.push(network.edge_name(id).into());
            values.extend([begin_s, end_s, used.lost_s / used.vehicles as f64].map(|time_s| rounded_cell(time_s, 2)));
            values.push(used.max_queue.into());
            table.write(&values, || line)?;
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<(), FormatError> {
        [self.roads, self.turns].into_iter().flatten().try_for_each(TableWriter::finish)
    }
}

/// A road's centre line in the direction of one of its edges.
fn edge_line(network: &Network, edge: EdgeId) -> Vec<DVec2> {
    let link = &network.links[network.edges[edge].link];
    let mut line = link_polyline(network, link);
    if link.forward != edge {
        line.reverse();
    }
    line
}
