//! Tests that a lane graph that is filled in directly, with no `Road` behind it, builds into a working network.

use glam::{DVec2, DVec3};

use super::{every_class, flat_network, west_east_road};
use crate::geom::{Id, IdRange, Polyline, Support};
use crate::roads::build::from_lanes::assemble;
use crate::roads::lane_graph::{Connection, EdgeSpec, JunctionSpec, LaneGraph, LaneSpec};
use crate::roads::network::{
    ApproachControl, Arm, ConnectorId, Cornering, EdgeId, JunctionId, JunctionKind, LaneId, Link, LinkId, Path,
    PriorityRank, SampledPath, SignalGroup,
};
use crate::roads::search::AStar;
use crate::roads::{AccessMask, EnvelopeSize, Network, Road, RoadClass, SweepCache, Turn, VehicleClass};

const LANE_WIDTH_M: f32 = 3.2;
const SPEED_LIMIT_M_S: f32 = 12.0;
/// The junction reaches this far from the origin along each arm.
const MOUTH_M: f64 = 10.0;

fn straight_path(graph: &mut LaneGraph, ends: [DVec3; 2]) -> Path {
    graph.paths.add(&SampledPath::new(
        &Polyline::new(ends.into()),
        2.0,
        [SPEED_LIMIT_M_S, f32::MAX],
        Cornering::Comfortable,
    ))
}

fn add_junction(graph: &mut LaneGraph, centre: DVec3, kind: JunctionKind) -> JunctionId {
    let (arms, kerbs, connections, phases) = Default::default();
    graph.junctions.push(JunctionSpec {
        centre,
        kind,
        arms,
        kerbs,
        support: Support::Ground,
        connections,
        phases,
        plan: None,
        priorities: None,
    })
}

/// Adds a one-way link of one lane between the junction `middle` and the border of the map in the direction `outward`.
fn add_arm(graph: &mut LaneGraph, middle: JunctionId, outward: DVec2, is_entry: bool, access: AccessMask) -> LaneId {
    let [mouth, far] = [MOUTH_M, 200.0].map(|out_m| (outward * out_m).extend(0.0));
    let border = add_junction(graph, far, JunctionKind::DeadEnd);
    let (ends, junctions) = if is_entry { ([far, mouth], [border, middle]) } else { ([mouth, far], [middle, border]) };
    let shape = straight_path(graph, ends);
    let lane = graph.lanes.push(LaneSpec {
        shape,
        width_m: LANE_WIDTH_M,
        speed_limit_m_s: SPEED_LIMIT_M_S,
        access,
        passing_place_m: None,
    });
    let (link, lanes) = (LinkId::from_index(graph.links.len()), IdRange::new(lane.index()..lane.index() + 1));
    let forward = graph.edges.push(EdgeSpec { link, lanes, is_entry, is_exit: !is_entry });
    graph.links.push(Link {
        access: [AccessMask::ALL; 2],
        latin_name: None,
        highway: None,
        given: None,
        centre: Polyline::new(ends.into()),
        untrimmed_length_m: 200.0,
        lane_width_m: vec![LANE_WIDTH_M; 2],
        support: vec![Support::Ground; 2],
        junctions,
        forward,
        backward: None,
        lanes_forward: 1,
        lanes_backward: 0,
        bus_lanes: Default::default(),
        single_track_width_m: None,
        class: RoadClass::Primary,
        speed_limit_m_s: SPEED_LIMIT_M_S,
        roundabout: false,
        has_island: false,
        private: false,
        closed: false,
        name: None,
        sides: Default::default(),
        crossings: [None; 2],
        traffic_weight: 1.0,
        is_stub: false,
    });
    let (incoming, outgoing) = (is_entry.then_some(forward), (!is_entry).then_some(forward));
    let half_width_m = f64::from(LANE_WIDTH_M) / 2.0;
    let arm = Arm { link, mouth, outward, half_width_m, incoming, outgoing, approach: ApproachControl::Free };
    graph.junctions[middle].arms.push(arm);
    lane
}

/// Builds an eastbound street (edges 0 and 1) across a northbound street (edges 2 and 3), whose exit has
/// `north_access`.
fn crossing(north_access: AccessMask) -> Network {
    let mut graph = LaneGraph::default();
    let middle = add_junction(&mut graph, DVec3::ZERO, JunctionKind::Priority);
    for (heading, exit_access) in [(DVec2::X, every_class()), (DVec2::Y, north_access)] {
        let from = add_arm(&mut graph, middle, -heading, true, every_class());
        let to = add_arm(&mut graph, middle, heading, false, exit_access);
        let shape = straight_path(&mut graph, [-MOUTH_M, MOUTH_M].map(|out_m| (heading * out_m).extend(0.0)));
        graph.junctions[middle].connections.push(Connection {
            from,
            to,
            shape,
            access: every_class(),
            turn: Turn::Straight,
            blinker: None,
            approach: ApproachControl::Free,
            signal_group: SignalGroup::new(from.index(), false),
            rank: PriorityRank::Major,
            required: AccessMask::NONE,
            lanes_crossed: 0,
            critical_gap_s: 0.0,
        });
    }
    let mut warnings = Vec::new();
    let (network, _) = assemble(graph, &SweepCache::default(), (&mut warnings, &mut Vec::new()));
    assert_eq!(warnings, [""; 0]);
    network
}

#[test]
fn crossing_connections_of_a_lane_graph_get_a_conflict_round_the_crossing_point() {
    let network = crossing(every_class());
    let [east, north] = [0, 1].map(|index| (ConnectorId::from_index(index), EnvelopeSize::Light));
    let conflict = network.junctions[JunctionId::from_index(0)].conflict(east, north).unwrap();
    let crossing_m = MOUTH_M as f32;
    assert!((crossing_m - 7.0..crossing_m - 4.0).contains(&conflict.entry_m), "{conflict:?}");
    assert!((crossing_m + 2.0..crossing_m + 5.0).contains(&conflict.exit_m), "{conflict:?}");
    assert!(network.lanes.iter().all(|lane| lane.width_m == LANE_WIDTH_M && lane.access == every_class()));
}

#[test]
fn a_bus_only_lane_routes_only_buses_and_leaves_the_lane_before_it_open_to_trips_that_end_there() {
    let network = crossing(VehicleClass::Bus.into());
    let mut router = AStar::new(&network);
    let mut has_route = |[from, to]: [usize; 2], class: VehicleClass| {
        let starts = [(EdgeId::from_index(from).into(), 0.0)];
        let time_s = |edge: EdgeId| network.edges[edge].free_flow_time_s;
        router.search(&network, starts, EdgeId::from_index(to), class, time_s, &mut Vec::new()).is_some()
    };
    assert_eq!(VehicleClass::ALL.map(|class| has_route([0, 1], class)), [true; 4]);
    assert_eq!(VehicleClass::ALL.map(|class| has_route([2, 3], class)), [false, false, true, false]);
    assert_eq!(network.lanes[LaneId::from_index(2)].access, every_class());
}

#[test]
fn the_lanes_of_a_road_are_as_wide_and_as_far_apart_as_the_road_says() {
    let network = flat_network(&[Road { lane_width_m: 3.1, ..west_east_road() }]);
    for lane in network.lanes.iter() {
        let middle = network.paths.at(&lane.path, lane.path.length_m / 2.0).position;
        assert!(lane.width_m == 3.1 && (middle.y.abs() - 1.55).abs() < 1e-3, "{middle}");
    }
}
