//! Finds the edges of one network that a timetable's course runs along, and the places of its stops.

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::roads::given::GivenEdgeId;
use crate::roads::network::{Edge, EdgeId, LaneId, RoutingNodeId};
use crate::roads::search::AStar;
use crate::roads::{Network, VehicleClass};
use crate::traffic::VehicleKind;
use crate::traffic::error::FaultCause;
use crate::traffic::model::braking::LINE_MARGIN_M;
use crate::traffic::model::idm::JAM_GAP_M;
use crate::traffic::routing::destinations::MAX_DISTANCE_FROM_ROAD_M;
use crate::traffic::timetable::{Course, GivenPlace};

/// The search for a way round a turn that cannot be driven gives up after skipping this many edges of a route.
const MAX_SKIPPED_EDGES: usize = 12;

/// The edges that one class drives for a course.
#[derive(Default)]
pub(super) struct DrivenCourse {
    /// The edges in order, from the first on which a vehicle can be placed. Empty if there is none.
    pub edges: Vec<EdgeId>,
    /// Whether the class cannot reach the course's end, or an edit has taken either end away, so that its trips count
    /// as diverted.
    pub is_partial: bool,
}

/// The network's edges by the source's edges that they stand for.
pub(crate) struct GivenEdges(FxHashMap<GivenEdgeId, EdgeId>);

impl GivenEdges {
    pub(crate) fn new(network: &Network) -> Self {
        let given = |(id, edge): (EdgeId, &Edge)| Some((network.links[edge.link].given_as(id)?.edge, id));
        Self(network.edges.enumerated().filter_map(given).collect())
    }

    /// The lane that a place names, or else the lane nearest to it, with the position along that lane.
    pub(crate) fn locate(&self, network: &Network, place: GivenPlace) -> Option<(LaneId, f32)> {
        let Some(&edge) = place.edge.and_then(|edge| self.0.get(&edge)) else {
            return nearest_lane(network, place.point);
        };
        let given = network.links[network.edges[edge].link].given_as(edge)?;
        let lane = network.edges[edge].lanes.get(place.lane.and_then(|index| given.rank_of(index)).unwrap_or(0))?;
        Some((lane, position_of_m(network, lane, place.point)))
    }

    pub(super) fn drive(
        &self,
        network: &Network,
        router: &mut AStar,
        course: &Course,
        class: VehicleClass,
    ) -> DrivenCourse {
        let wanted: Vec<EdgeId> = match course {
            Course::Edges(edges) => edges.iter().filter_map(|edge| self.0.get(edge).copied()).collect(),
            Course::Places(places) => {
                let mut edges: Vec<EdgeId> = places
                    .iter()
                    .filter_map(|&place| Some(network.lanes[nearest_lane(network, place)?.0].edge))
                    .collect();
                edges.dedup();
                edges
            }
        };
        let can_start_on = |&edge: &EdgeId| {
            network.edges[edge].lanes.iter().any(|lane| standing_range_m(network, lane, class).is_some())
        };
        let Some(first) = wanted.iter().position(can_start_on) else { return DrivenCourse::default() };
        let (mut edges, mut node, mut skipped) = (vec![wanted[first]], RoutingNodeId::from(wanted[first]), 0);
        for &next in &wanted[first + 1..] {
            let (graph, mut between) = (&network.routing_graph, vec![next]);
            let time_s = |edge: EdgeId| network.edges[edge].free_flow_time_s;
            let is_reached = graph.exits(node, class).any(|(exit, _)| graph.edge_of(exit) == next)
                || skipped < MAX_SKIPPED_EDGES
                    && router.search(network, graph.exits(node, class), next, class, time_s, &mut between).is_some();
            skipped = if is_reached { 0 } else { skipped + 1 };
            for edge in between.into_iter().rev().filter(|_| is_reached) {
                node = graph.node_after_turn(node, edge).unwrap_or(edge.into());
                edges.push(edge);
            }
        }
        let is_lost = |edge: &GivenEdgeId| network.lost_edges.binary_search(edge).is_ok();
        let has_lost_an_end =
            matches!(course, Course::Edges(given) if [given.first(), given.last()].into_iter().flatten().any(is_lost));
        DrivenCourse { edges, is_partial: skipped > 0 || has_lost_an_end }
    }
}

/// Fails unless a kind of vehicle can drive through the lanes nearest to some places, in their order.
pub(crate) fn check_places(
    network: &Network,
    router: &mut AStar,
    places: &[[f64; 2]],
    kind: VehicleKind,
) -> Result<(), FaultCause> {
    let edge_at = |&place: &[f64; 2]| {
        nearest_lane(network, place.into())
            .map(|(lane, _)| network.lanes[lane].edge)
            .ok_or(FaultCause::OffRoad { place })
    };
    let wanted: Vec<EdgeId> = places.iter().map(edge_at).collect::<Result<_, _>>()?;
    let position_m = |rank: usize| nearest_lane(network, places[rank].into()).map(|(_, position_m)| position_m);
    if let Some(rank) =
        (1..places.len()).find(|&rank| wanted[rank] == wanted[rank - 1] && position_m(rank) < position_m(rank - 1))
    {
        return Err(FaultCause::Behind { place: places[rank] });
    }
    let course = Course::Places(places.iter().map(|&place| place.into()).collect());
    let driven = GivenEdges(FxHashMap::default()).drive(network, router, &course, kind.built_in_type().class);
    if wanted.iter().all(|edge| driven.edges.contains(edge)) { Ok(()) } else { Err(FaultCause::NoRoute) }
}

pub(crate) fn nearest_lane(network: &Network, place: DVec2) -> Option<(LaneId, f32)> {
    network.nearest_lane(network.link_position_within(place, MAX_DISTANCE_FROM_ROAD_M)?, place)
}

/// The position along a lane that lies nearest to a point.
pub(super) fn position_of_m(network: &Network, lane: LaneId, point: DVec2) -> f32 {
    let (lane, link) = (&network.lanes[lane], &network.links[network.edges[network.lanes[lane].edge].link]);
    let share = (link.centre.nearest(point).0 / link.centre.length_m()) as f32;
    let guess_m = lane.path.length_m * if lane.edge == link.forward { share } else { 1.0 - share };
    network.paths.locate(&lane.path, guess_m, point)
}

/// The first and the last position of the rear axle at which a vehicle stands clear of both junctions of a lane.
pub(super) fn standing_range_m(network: &Network, lane: LaneId, class: VehicleClass) -> Option<(f32, f32)> {
    let (lane, envelope) = (&network.lanes[lane], class.size().envelope());
    let range_m =
        (lane.clear_line_m + envelope.rear_m + 0.1, lane.stop_line_m - 2.0 * LINE_MARGIN_M - envelope.front_m);
    let can_wait = lane.ring.is_none() && lane.capacity_m() >= envelope.rear_m + envelope.front_m + JAM_GAP_M;
    (lane.access.allows(class) && can_wait).then_some(range_m)
}
