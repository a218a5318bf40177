//! How a network is made: one pipeline from roads of any source.

mod arcs;
mod centre_lines;
mod clearance;
mod conflicts;
mod connectors;
mod contacts;
mod control;
mod dead_ends;
mod edge;
mod extents;
mod graph;
mod heights;
mod junctions;
mod lane_use;
mod layout;
mod links;
pub(crate) mod meetings;
mod movements;
mod restrictions;
mod rounding;
mod setbacks;
mod spacing;
mod survey;
mod sweep;

use glam::DVec2;
use rayon::prelude::*;

use self::centre_lines::LONGEST_NETWORK_KM;
pub(crate) use self::centre_lines::LONGEST_ROAD_KM;
use self::contacts::{Overpass, Posts};
use self::edge::Edge;
use self::graph::Graph;
use self::heights::Heights;
use self::layout::Layout;
use self::meetings::{Samples, Strand};
use self::restrictions::Bans;
#[cfg(test)]
pub(crate) use self::sweep::TRACKING_MARGIN_M;
use super::edits::CLOSURE_WITHIN_M;
use super::network::{JunctionId, LinkId, Network, Passages, WayId};
use super::{Control, Edits, Road, Shape, Side};
use crate::geom::{Id, Polyline};

/// The height of the land before earthworks.
pub(crate) type LandHeight<'a> = dyn Fn(DVec2) -> f64 + Sync + 'a;

/// The inner kerb of a bend is opened to at least this radius.
const LEAST_KERB_RADIUS_M: f64 = 4.5;

#[derive(Debug, thiserror::Error)]
pub(crate) enum NetworkError {
    #[error("{road} is {length_km:.0} km long, and the limit for one road is {LONGEST_ROAD_KM} km")]
    RoadTooLong { road: String, length_km: f64 },
    #[error("the roads add up to more than the limit of {LONGEST_NETWORK_KM} km")]
    TooMuchRoad,
}

/// How each junction is governed.
#[derive(Clone, Copy)]
struct Controls<'a> {
    usual: Control,
    edits: &'a Edits,
}

impl Network {
    #[cfg(test)]
    pub(crate) fn build(
        roads: &[Road],
        drive_on: Side,
        control: Control,
        ground: &LandHeight,
    ) -> Result<Self, NetworkError> {
        Self::build_edited(roads, drive_on, control, &Edits::default(), ground, &Self::default())
    }

    /// With the controls and closures of some edits, whose roads and changes are in `roads` already.
    /// An `earlier` network of much the same roads makes it quicker, and no different.
    pub(crate) fn build_edited(
        roads: &[Road],
        drive_on: Side,
        control: Control,
        edits: &Edits,
        ground: &LandHeight,
        earlier: &Self,
    ) -> Result<Self, NetworkError> {
        let control = Controls { usual: control, edits };
        let road_count = roads.iter().filter(|road| !road.stand_in).count();
        let is_planned = roads.iter().any(|road| matches!(road.shape, Shape::Planned { .. }));
        let mut network = Self { drive_on, road_count, is_planned, ..Self::default() };
        let lines = centre_lines::sample(roads, &mut network.warnings)?;
        let counted = lines.iter().filter(|(road, _)| !road.stand_in);
        network.road_length_m = counted.fold(0.0, |sum, (_, line)| sum + line.length_m());

        let mut graph = network.split_at_meetings(&lines);
        let overpasses = make_room(&mut graph);
        let mut layout = Layout::new(&graph, control);
        let heights = heights::solve(&graph, &layout, &overpasses, ground);
        network.warn_at("roads cross with no room for a bridge", &heights.unresolved);

        network.add_links(&graph, &layout, &heights);
        for (index, cluster) in layout.clusters.iter_mut().enumerate() {
            network.junctions.push(cluster.junction(&network, &graph, heights.junction(index), control));
        }
        network.warn_at("too many roads meet for one junction, so they all end", &layout.tangles());
        let bans = Bans::new(&graph, roads);
        let long_bans = bans.across_links(&graph, &layout, &network);
        network.add_connectors(&graph, &layout, &bans, &long_bans);

        setbacks::set(&mut network, &earlier.surveys.setbacks);
        movements::close_traps(&mut network, &long_bans);
        let closed = clearance::ensure(&mut network);
        network.warn_at("a lane or turn is closed because it overlaps another road", &closed);
        movements::close_traps(&mut network, &long_bans);
        conflicts::tabulate(&mut network, &earlier.surveys.conflicts);
        movements::add_movements(&mut network);
        movements::find_rings(&mut network);
        network.passages = Passages::new(&network, &long_bans);
        network.close(&edits.closures);
        network.file_signals();
        if network.links.is_empty() && !roads.is_empty() {
            network.warnings.push("no road is long enough to drive on".into());
        }
        Ok(network)
    }

    fn close(&mut self, places: &[DVec2]) {
        let mut strays = Vec::new();
        for &place in places {
            match self.spot_within(place, CLOSURE_WITHIN_M) {
                Some(spot) => self.links[spot.link].closed = true,
                None => strays.push(place),
            }
        }
        self.warn_at("a closure finds no road", &strays);
    }

    fn split_at_meetings<'a>(&mut self, lines: &[(&'a Road, Polyline)]) -> Graph<'a> {
        // Mapped roads meet each other only where they share a node.
        let drawn = |road: usize| !matches!(lines[road].0.shape, Shape::Mapped { .. });
        let has_drawn = (0..lines.len()).any(drawn);
        let strands: Vec<Strand> = lines
            .iter()
            .map(|(road, line)| {
                let open_ends = match road.shape {
                    Shape::Drawn { closed, .. } | Shape::Planned { closed, .. } => !closed,
                    Shape::Mapped { .. } => has_drawn,
                };
                Strand { line, half_width_m: road.half_width_m(), open_ends }
            })
            .collect();
        let samples = Samples::new(&strands);
        let mut meetings = Vec::new();
        self.hash = if has_drawn {
            let detection = meetings::detect(&samples);
            meetings.extend(detection.meetings.into_iter().filter(|meeting| meeting.strands.into_iter().any(drawn)));
            detection.hash
        } else {
            samples.hash()
        };
        let graph = Graph::new(lines, &meetings);
        let junctions = graph.ends.iter().filter(|ends| ends.len() >= 3);
        self.meetings = junctions.map(|ends| graph.edges[ends[0].edge].end_point(ends[0].end)).collect();
        graph
    }

    fn add_links(&mut self, graph: &Graph, layout: &Layout, heights: &Heights) {
        let shape = |(index, plan): (usize, &layout::LinkPlan)| {
            let height = |share| heights.along(LinkId::from_index(index), share);
            links::Carriageway::new(graph.edges[plan.edge].road, &plan.line, self.drive_on, height)
        };
        let carriageways: Vec<links::Carriageway> = layout.links.par_iter().enumerate().map(shape).collect();
        let mut undrivable = Vec::new();
        for (plan, carriageway) in layout.links.iter().zip(carriageways) {
            undrivable.extend(carriageway.too_tight_at());
            let at_map_edge = plan.clusters.map(|cluster| layout.clusters[cluster].is_map_edge());
            carriageway.add_to(
                self,
                graph.edges[plan.edge].line.length_m(),
                plan.clusters.map(JunctionId::from_index),
                at_map_edge,
            );
        }
        self.warn_at("a road bends too tightly to be driven", &undrivable);
    }

    fn add_connectors(&mut self, graph: &Graph, layout: &Layout, bans: &Bans, long_bans: &[Vec<WayId>]) {
        let last_turns = long_bans.iter().filter_map(|ban| ban.last_chunk().copied()).collect();
        let plan = |(index, cluster): (usize, &junctions::Cluster)| {
            let approaches = cluster.approaches(graph, bans);
            connectors::plan(self, JunctionId::from_index(index), &approaches, &last_turns)
        };
        let plans: Vec<connectors::Plan> = layout.clusters.par_iter().enumerate().map(plan).collect();
        plans.into_iter().for_each(|plan| plan.add_to(self));
    }

    pub(crate) fn warn_at(&mut self, fault: &str, places: &[DVec2]) {
        places.iter().for_each(|place| log::debug!("{fault} at {:.0},{:.0}", place.x, place.y));
        if let [first, others @ ..] = places {
            let others = if others.is_empty() { String::new() } else { format!(" and {} more places", others.len()) };
            self.warnings.push(format!("{fault} at {:.0},{:.0}{others}", first.x, first.y));
        }
    }
}

/// Makes the edges drivable and clear of each other. Returns where they must part in height instead.
fn make_room(graph: &mut Graph) -> Vec<Overpass> {
    let least_radius_m = |edge: &Edge| edge.road.half_width_m() + LEAST_KERB_RADIUS_M;
    graph.edges.par_iter_mut().for_each(|edge| {
        let radius_m = least_radius_m(edge);
        let line = if edge.is_mapped() { rounding::round_corners(&edge.line, radius_m) } else { edge.line.clone() };
        edge.reshape(rounding::open_tight_bends(line, radius_m));
    });
    let posts = Posts::along(&graph.edges);
    let contacts = contacts::find(graph, &posts);
    let moved = spacing::part(graph, &posts, &contacts.alongside);
    graph.edges.par_iter_mut().zip(moved).for_each(|(edge, line)| {
        if let Some(line) = line {
            edge.reshape(rounding::open_tight_bends(line, least_radius_m(edge)));
        }
    });
    contacts.overpasses
}
