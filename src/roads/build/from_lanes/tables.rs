//! Expands a lane graph into the network's tables, with the cross-references that the lane graph leaves out.
//!
//! Stop lines start at the ends of the lanes, and conflicts, movements and rings start empty. Later steps set them.

use super::movements::quantise_time_s;
use crate::geom::{Id, IdRange};
use crate::roads::lane_graph::{Connection, EdgeSpec, JunctionSpec, LaneGraph};
use crate::roads::network::{Connector, Edge, EdgeId, Junction, JunctionId, JunctionKind, Lane, NetworkTables};

/// A lane that is shorter than this holds too few vehicles for a stream to book its room in the usual way.
const SHORT_PIECE_M: f32 = 70.0;

pub(super) fn from_lane_graph(graph: LaneGraph) -> NetworkTables {
    let mut tables = NetworkTables {
        edges: graph.edges.enumerated().map(|(id, spec)| edge_from_spec(&graph, id, spec)).collect(),
        lanes: graph.edges.enumerated().flat_map(|(id, spec)| lanes_of_edge(&graph, id, spec)).collect(),
        drive_on: graph.drive_on,
        links: graph.links,
        programs: graph.programs,
        paths: graph.paths,
        road_totals: graph.road_totals,
        ..NetworkTables::default()
    };
    tables.connectors.reserve(graph.junctions.iter().map(|junction| junction.connections.len()).sum());
    let mut junctions = graph.junctions;
    junctions.iter_mut().for_each(|junction| add_junction(&mut tables, junction));
    tables
}

fn edge_from_spec(graph: &LaneGraph, id: EdgeId, spec: &EdgeSpec) -> Edge {
    let link = &graph.links[spec.link];
    let (length_m, segments) = (link.centre.length_m() as f32, link.centre.points().len() - 1);
    let kerb_lane = &graph.lanes[spec.lanes.get(0).expect("an edge has at least one lane")];
    let pace_s_m = |segment: usize| {
        let along_m = kerb_lane.shape.length_m * (segment as f32 + 0.5) / segments as f32;
        1.0 / graph.paths.at(&kerb_lane.shape, along_m).safe_speed_m_s.min(kerb_lane.speed_limit_m_s)
    };
    Edge {
        link: spec.link,
        lanes: spec.lanes,
        movements: IdRange::default(),
        opposite: link.edges().find(|&other| other != id),
        start: if id == link.forward { link.centre.first() } else { link.centre.last() },
        length_m,
        free_flow_time_s: quantise_time_s(length_m * (0..segments).map(pace_s_m).sum::<f32>() / segments as f32),
        is_entry: spec.is_entry,
        is_exit: spec.is_exit,
    }
}

fn lanes_of_edge(graph: &LaneGraph, id: EdgeId, spec: &EdgeSpec) -> impl Iterator<Item = Lane> {
    let link = &graph.links[spec.link];
    spec.lanes.iter().map(|lane| &graph.lanes[lane]).zip(0..).map(move |(lane, index)| Lane {
        path: lane.shape,
        width_m: lane.width_m,
        speed_limit_m_s: lane.speed_limit_m_s,
        access: lane.access,
        edge: id,
        junction: link.junctions_along(id)[1],
        index,
        lanes_in_edge: spec.lanes.len() as u8,
        stop_line_m: lane.shape.length_m,
        clear_line_m: 0.0,
        overflow_m: 0.0,
        kerb_stop_range_m: [0.0, if link.roundabout { 0.0 } else { lane.shape.length_m }],
        connectors: IdRange::default(),
        ring: None,
        merges: false,
        is_short_piece: false,
        starts_at_merge: false,
        keep_clear: false,
        has_wide_sweeps: false,
        is_single_track: lane.passing_place_m.is_some(),
        passing_place_m: lane.passing_place_m.unwrap_or(0.0),
    })
}

/// Adds a junction with its connectors. The arms, kerbs and phases are moved out of `spec`.
fn add_junction(tables: &mut NetworkTables, spec: &mut JunctionSpec) {
    let (id, first) = (JunctionId::from_index(tables.junctions.len()), tables.connectors.len());
    let lanes_take_turns = matches!(spec.kind, JunctionKind::Merge | JunctionKind::Bend);
    let shares_exit =
        |own: &Connection| spec.connections.iter().any(|other| other.to == own.to && other.from != own.from);
    for from_one_lane in spec.connections.chunk_by(|a, b| a.from == b.from) {
        let start = tables.connectors.len();
        for connection in from_one_lane {
            tables.connectors.push(connector_from(tables, id, connection));
            tables.lanes[connection.to].starts_at_merge |= lanes_take_turns && shares_exit(connection);
        }
        let lane = &mut tables.lanes[from_one_lane[0].from];
        assert!(lane.connectors.is_empty(), "the connections that leave one lane must be consecutive");
        lane.connectors = IdRange::new(start..tables.connectors.len());
        lane.merges = lanes_take_turns && from_one_lane.iter().any(shares_exit);
        lane.is_short_piece = spec.priorities.is_some() && lane.path.length_m < SHORT_PIECE_M;
    }
    tables.junctions.push(Junction {
        centre: spec.centre,
        kind: spec.kind,
        arms: std::mem::take(&mut spec.arms),
        kerbs: std::mem::take(&mut spec.kerbs),
        support: spec.support,
        connectors: IdRange::new(first..tables.connectors.len()),
        phases: std::mem::take(&mut spec.phases),
        plan: spec.plan.take(),
        priorities: spec.priorities.take(),
        conflicts: Default::default(),
    });
}

fn connector_from(tables: &NetworkTables, junction: JunctionId, connection: &Connection) -> Connector {
    Connector {
        path: connection.shape,
        from: connection.from,
        to: connection.to,
        junction,
        stop_line_m: 0.0,
        entry_speed_m_s: tables.paths.at(&connection.shape, 0.0).safe_speed_m_s,
        critical_gap_s: connection.critical_gap_s,
        turn: connection.turn,
        lanes_crossed: connection.lanes_crossed,
        blinker: connection.blinker,
        approach: connection.approach,
        signal_group: connection.signal_group,
        rank: connection.rank,
        required: connection.required,
        access: connection.access & tables.lanes[connection.from].access & tables.lanes[connection.to].access,
    }
}
