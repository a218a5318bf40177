//! How a network is made: one pipeline from roads of any source.

mod arcs;
mod centre_lines;
mod conflicts;
mod connectors;
mod control;
mod extents;
mod graph;
mod heights;
mod junctions;
mod lane_use;
mod links;
pub(crate) mod meetings;
mod movements;
mod rounding;
mod sweep;

use glam::DVec2;
use rustc_hash::FxHashMap;

use self::centre_lines::LONGEST_NETWORK_KM;
pub(crate) use self::centre_lines::LONGEST_ROAD_KM;
use self::graph::{EdgeEnd, Graph};
use self::junctions::Cluster;
use self::meetings::{Samples, Strand};
#[cfg(test)]
pub(crate) use self::sweep::TRACKING_MARGIN_M;
use super::network::{JunctionId, LinkId, Network};
use super::{Control, Road, Shape, Side};
use crate::geom::{Id, Polyline};

/// The inner kerb of a bend is opened to at least this radius.
const LEAST_KERB_RADIUS_M: f64 = 4.5;

#[derive(Debug, thiserror::Error)]
pub(crate) enum NetworkError {
    #[error("{road} is {length_km:.0} km long, and the limit for one road is {LONGEST_ROAD_KM} km")]
    RoadTooLong { road: String, length_km: f64 },
    #[error("the roads add up to more than the limit of {LONGEST_NETWORK_KM} km")]
    TooMuchRoad,
}

impl Network {
    /// `ground` is the height of the land before earthworks.
    pub(crate) fn build(
        roads: &[Road],
        drive_on: Side,
        control: Control,
        ground: &dyn Fn(DVec2) -> f64,
    ) -> Result<Self, NetworkError> {
        let mut network = Self { drive_on, road_count: roads.len(), ..Self::default() };
        let lines = centre_lines::sample(roads, &mut network.warnings)?;
        network.road_length_m = lines.iter().fold(0.0, |sum, (_, line)| sum + line.length_m());

        let mut graph = network.split_at_meetings(&lines);
        for edge in &mut graph.edges {
            let radius_m = edge.road.half_width_m() + LEAST_KERB_RADIUS_M;
            let line = if edge.is_mapped() { rounding::round_corners(&edge.line, radius_m) } else { edge.line.clone() };
            edge.line = rounding::open_tight_bends(line, radius_m);
        }
        let (plans, mut clusters) = trim(&graph, control);

        let span =
            |plan: &'_ LinkPlan| (!graph.edges[plan.edge].is_mapped(), graph.edges[plan.edge].road.half_width_m());
        let spans: Vec<heights::Span> = plans
            .iter()
            .map(|plan| heights::Span {
                line: &plan.line,
                drawn: span(plan).0,
                half_width_m: span(plan).1,
                junctions: plan.clusters,
            })
            .collect();
        let heights =
            heights::solve(&spans, &clusters.iter().map(|cluster| cluster.centre).collect::<Vec<_>>(), ground);
        network.warn_at("roads cross with no room for a bridge", heights.unresolved.iter().copied());

        for (index, plan) in plans.iter().enumerate() {
            let (road, junctions) = (graph.edges[plan.edge].road, plan.clusters.map(JunctionId::from_index));
            links::add_link(&mut network, road, &plan.line, junctions, |share| heights.along(index, share));
        }
        let undrivable =
            network.ways.iter().filter(|way| way.lanes.iter().all(|lane| network.lanes[lane].largest.is_none()));
        let undrivable: Vec<DVec2> = undrivable.map(|way| way.start.truncate()).collect();
        network.warn_at("a road bends too tightly to be driven", undrivable.into_iter());

        let mut surveyor = conflicts::Surveyor::default();
        for (index, cluster) in clusters.iter_mut().enumerate() {
            let junction = cluster.junction(&network, &graph, heights.junction(index), control);
            let id = network.junctions.push(junction);
            connectors::add(&mut network, id, |from, to| cluster.leads(&graph.edges, from, to));
            surveyor.survey(&mut network, id);
        }
        movements::close_traps(&mut network);
        movements::add_movements(&mut network);
        movements::find_rings(&mut network);
        if network.links.is_empty() && !roads.is_empty() {
            network.warnings.push("no road is long enough to drive on".into());
        }
        Ok(network)
    }

    fn split_at_meetings<'a>(&mut self, lines: &[(&'a Road, Polyline)]) -> Graph<'a> {
        let strand = |(road, line): &'_ (&Road, Polyline)| {
            (road.half_width_m(), matches!(road.shape, Shape::Drawn { closed: false, .. }), line.length_m())
        };
        let strands: Vec<Strand> = lines
            .iter()
            .map(|entry| Strand { line: &entry.1, half_width_m: strand(entry).0, open_ends: strand(entry).1 })
            .collect();
        let mut detection = meetings::detect(&Samples::new(&strands, false));
        // Mapped roads meet only where they share a node.
        detection
            .meetings
            .retain(|meeting| meeting.strands.iter().any(|&road| matches!(lines[road].0.shape, Shape::Drawn { .. })));
        let graph = Graph::new(lines, &detection.meetings);
        let ends = graph.ends_by_node();
        let position = |end: EdgeEnd| graph.edges[end.edge].line.point_at(f64::MAX * end.end as f64);
        self.meetings = ends.iter().filter(|ends| ends.len() >= 3).map(|ends| position(ends[0])).collect();
        self.hash = detection.hash;
        graph
    }

    fn warn_at(&mut self, fault: &str, mut places: impl ExactSizeIterator<Item = DVec2>) {
        let count = places.len();
        if let Some(first) = places.next() {
            let others = if count > 1 { format!(" and {} more places", count - 1) } else { String::new() };
            self.warnings.push(format!("{fault} at {:.0},{:.0}{others}", first.x, first.y));
        }
    }
}

/// What is left of an edge between two junctions.
struct LinkPlan {
    edge: usize,
    line: Polyline,
    clusters: [usize; 2],
}

fn trim(graph: &Graph, control: Control) -> (Vec<LinkPlan>, Vec<Cluster>) {
    let ends_by_node = graph.ends_by_node();
    let has_signals = |(ends, &sign): (&Vec<EdgeEnd>, _)| {
        control::has_signals(&junctions::arm_facts(graph, ends.iter().copied()), sign, control)
    };
    let signalled: Vec<bool> = ends_by_node.iter().zip(&graph.node_signs).map(has_signals).collect();
    let extents = extents::find(graph, &signalled);

    let mut cluster_of: FxHashMap<usize, usize> = FxHashMap::default();
    let (mut plans, mut clusters) = (Vec::new(), Vec::new());
    for (index, edge) in graph.edges.iter().enumerate() {
        let Some([start_m, end_m]) = extents.trims_m[index] else { continue };
        let at = [0, 1].map(|end| {
            let cluster = *cluster_of.entry(extents.cluster[edge.nodes[end]]).or_insert(clusters.len());
            clusters.resize_with(clusters.len().max(cluster + 1), Cluster::default);
            let joined: &mut Cluster = &mut clusters[cluster];
            joined.ends.push((LinkId::from_index(plans.len()), EdgeEnd { edge: index, end }));
            let node = edge.line.point_at(f64::MAX * end as f64).truncate();
            joined.centre += (node - joined.centre) / joined.ends.len() as f64;
            cluster
        });
        plans.push(LinkPlan {
            edge: index,
            line: edge.line.slice(start_m, edge.line.length_m() - end_m),
            clusters: at,
        });
    }
    let cluster_at = |node: usize| cluster_of.get(&extents.cluster[node]).copied();
    for (index, edge) in graph.edges.iter().enumerate().filter(|&(index, _)| extents.trims_m[index].is_none()) {
        if let Some(cluster) = cluster_at(edge.nodes[0]) {
            clusters[cluster].inner_edges.push(index);
        }
    }
    for (node, cluster) in (0..ends_by_node.len()).filter_map(|node| Some((node, cluster_at(node)?))) {
        clusters[cluster].sign = clusters[cluster].sign.or(graph.node_signs[node]);
        clusters[cluster].signalled |= signalled[node];
    }
    (plans, clusters)
}
