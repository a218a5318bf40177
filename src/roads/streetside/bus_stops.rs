//! The bus stops that people can use, each with its places to wait and its way to the door of the bus.

use glam::DVec3;

use super::cross_section::{KERB_HEIGHT_M, SHELTER_BEHIND_NOSE_M, lane_edge_at, shifted};
use super::doors::{DoorId, DoorKind, DoorPath, THRESHOLD_HALF_WIDTH_M};
use super::pavement_index::PavementIndex;
use super::walkway::WalkPoint;
use crate::geom::{Id, Segment};
use crate::roads::network::{EdgeId, LaneId};
use crate::roads::{Network, VehicleClass};

const NOSE_TO_DOOR_M: f64 = 1.2;
/// People wait at these distances behind the nose of the bus, which is under the shelter.
const QUEUE_PLACES_M: [f64; 4] = [2.7, 3.7, 4.7, 5.7];
/// People get on and off this far behind the kerb, since a bus may overhang it on a bend.
const DOOR_BEHIND_KERB_M: f64 = 0.3;
const PEOPLE_PER_QUEUE_PLACE: f32 = 0.9;
/// The middle of the widest pavement is within this distance of its kerb.
const KERB_TO_MIDDLE_M: f64 = 3.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct BusStop {
    pub lane: LaneId,
    /// The position along the lane at which the nose of a bus halts.
    pub nose_m: f32,
    /// The path between the pavement and the door of the bus.
    pub door: DoorId,
    /// Whether only the buses of a scene's own lines call here.
    pub is_for_scene_line: bool,
    /// The kerb lane of the next stop on the line.
    pub next: Option<LaneId>,
}

/// A stop before its paths have their ids.
pub(super) struct BusStopLayout {
    pub stop: BusStop,
    /// The path to the door of the bus, and then those to the places to wait.
    pub paths: Vec<DoorPath>,
    /// The back of the shelter, which no path may cross.
    pub shelter: Option<Segment>,
}

/// The network's own stops and those of a scene's lines, in the order of their lanes.
pub(super) fn place_bus_stops(
    network: &Network,
    index: &PavementIndex,
    line_stops: &[(LaneId, f32)],
) -> Vec<BusStopLayout> {
    let own = network.edges.ids().filter_map(|edge| {
        let link = &network.links[network.edges[edge].link];
        place(network, index, edge, link.side(link.kerb_side_of(edge, network.drive_on)).bus_stop_m?, false)
    });
    let of_lines = line_stops.iter().filter_map(|&(lane, nose_m)| {
        let lane = &network.lanes[lane];
        let centre = &network.links[network.edges[lane.edge].link].centre;
        place(network, index, lane.edge, centre.nearest(network.paths.at(&lane.path, nose_m).position).0, true)
    });
    let mut stops: Vec<BusStopLayout> = own.chain(of_lines).collect();
    stops.sort_by_key(|placed| placed.stop.lane);
    stops
}

/// `along_m` is the place of the nose along the link's centre line.
fn place(
    network: &Network,
    index: &PavementIndex,
    edge: EdgeId,
    along_m: f64,
    is_for_scene_line: bool,
) -> Option<BusStopLayout> {
    let (link, id) = (&network.links[network.edges[edge].link], network.edges[edge].lanes.get(0)?);
    let (lane, side) = (&network.lanes[id], link.kerb_side_of(edge, network.drive_on));
    let (driven_m, sense) =
        if edge == link.forward { (along_m, 1.0) } else { (link.centre.length_m() - along_m, -1.0) };
    let nose_m = network.paths.locate(&lane.path, driven_m as f32, link.centre.point_at(along_m).truncate());
    let envelope = VehicleClass::Bus.size().envelope();
    let is_clear_of_junctions =
        nose_m - envelope.front_m - envelope.rear_m > lane.clear_line_m && nose_m + 2.0 < lane.stop_line_m;
    if !(lane.access.allows(VehicleClass::Bus) && is_clear_of_junctions) || link.side(side).parking_m.is_some() {
        return None;
    }
    let beside = |behind_m: f64| {
        let kerb = lane_edge_at(link, along_m - sense * behind_m, side);
        let top = kerb.position + DVec3::Z * KERB_HEIGHT_M;
        let place = index.nearest(shifted(top, kerb.outward, KERB_TO_MIDDLE_M / 2.0), KERB_TO_MIDDLE_M / 2.0)?;
        Some((
            DoorPath::to_edge(DoorKind::BusQueue, (place, index.point(place)), kerb.outward, PEOPLE_PER_QUEUE_PLACE),
            top,
        ))
    };
    let (path, kerb) = beside(NOSE_TO_DOOR_M)?;
    let door = DoorPath {
        kind: DoorKind::Bus,
        threshold: WalkPoint {
            position: kerb.move_towards(path.threshold.position, DOOR_BEHIND_KERB_M),
            half_width_m: THRESHOLD_HALF_WIDTH_M,
        },
        people: 0.0,
        ..path
    };
    let queue = QUEUE_PLACES_M
        .into_iter()
        .filter_map(|behind_m| Some(beside(behind_m)?.0))
        .filter(|path| path.walkway == door.walkway);
    let [from, to] = [SHELTER_BEHIND_NOSE_M.start - 0.5, SHELTER_BEHIND_NOSE_M.end + 0.5]
        .map(|behind_m| Some(beside(behind_m)?.0.threshold.position.truncate()));
    Some(BusStopLayout {
        stop: BusStop { lane: id, nose_m, door: DoorId::from_index(0), is_for_scene_line, next: None },
        paths: [door].into_iter().chain(queue).collect(),
        shelter: from.zip(to).filter(|_| !is_for_scene_line).map(|(from, to)| Segment::new(from, to)),
    })
}
