//! The places where walks start and end, each joined to the pavement in front of it.

use glam::DVec2;
use rayon::prelude::*;

use super::pavement_index::{PavementIndex, WalkwayPlace};
use super::vehicle_space::VehicleSpace;
use super::walkway::{PERSON_RADIUS_M, WalkPoint, Walkway, WalkwayId};
use crate::geom::{Doorway, Id, Segment, typed_id};

typed_id!(DoorId);

/// A walk starts and ends this far in front of the wall.
pub(crate) const THRESHOLD_M: f64 = 0.4;
pub(super) const THRESHOLD_HALF_WIDTH_M: f32 = 0.1;
/// A path meets its pavement at no more than 45° from square.
const MAX_PATH_SKEW_COSINE: f64 = 0.7;
/// Nobody uses a door whose path would be steeper than this.
const MAX_PATH_GRADE: f64 = 0.2;
/// A walkway with no door has a place to linger for each such length.
const OPEN_PLACE_SPACING_M: f32 = 60.0;

/// What a person finds at the end of a path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum DoorKind {
    /// A building, which the person goes into.
    #[default]
    Building,
    /// A place in the open, where the person lingers and then walks on.
    Open,
    /// A place to wait for a bus.
    BusQueue,
    /// The kerb beside the door of a bus that has halted.
    Bus,
}

/// The path from a pavement to a place where walks start and end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DoorPath {
    pub kind: DoorKind,
    pub walkway: WalkwayId,
    /// The place where the path leaves the walkway, as an index into its points.
    pub foot_index: f32,
    pub threshold: WalkPoint,
    /// The height of a building's sill above the threshold.
    pub step_m: f32,
    /// The number of people who are on their way from here at the busiest hour.
    pub people: f32,
}

impl DoorPath {
    /// A path from a place on a walkway to that walkway's edge, in the direction `back`.
    pub(super) fn to_edge(kind: DoorKind, (place, foot): (WalkwayPlace, WalkPoint), back: DVec2, people: f32) -> Self {
        let position = foot.position + (back * back_edge_m(foot)).extend(0.0);
        let threshold = WalkPoint { position, half_width_m: THRESHOLD_HALF_WIDTH_M };
        Self { kind, walkway: place.walkway, foot_index: place.index, threshold, step_m: 0.0, people }
    }
}

/// The paths to all the doorways that face a walkway, and the places to linger on the walkways that have none.
pub(super) fn lay_door_paths(space: &VehicleSpace, index: &PavementIndex, doorways: &[Doorway]) -> Vec<DoorPath> {
    let mut paths: Vec<DoorPath> = doorways.par_iter().filter_map(|it| path_to(space, index, it)).collect();
    let mut has_door = vec![false; index.walkways.len()];
    paths.iter().for_each(|path| has_door[path.walkway.index()] = true);
    let bare = index.walkways.par_iter().enumerate().filter(|&(at, _)| !has_door[at]);
    paths.par_extend(bare.flat_map_iter(|(at, walkway)| open_places(space, WalkwayId::from_index(at), walkway)));
    paths
}

fn path_to(space: &VehicleSpace, index: &PavementIndex, doorway: &Doorway) -> Option<DoorPath> {
    let ray = Segment::new(
        doorway.position - doorway.facing * Doorway::MAX_CUT_BACK_M,
        doorway.position + doorway.facing * doorway.reach_m,
    );
    let hits = index.segments_near(ray.aabb()).filter_map(|(start, segment)| {
        let (along_ray, along_segment) = ray.intersection(segment)?;
        let place = WalkwayPlace { index: start.index + along_segment as f32, ..start };
        (segment.direction().dot(doorway.facing).abs() < MAX_PATH_SKEW_COSINE).then_some((along_ray, place))
    });
    let (_, place) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let foot = Some(index.point(place)).filter(|foot| !space.is_on_deck(foot.position))?;
    let length_m = (foot.position.truncate() - doorway.position).dot(doorway.facing) - THRESHOLD_M;
    let threshold = foot.position.truncate() - doorway.facing * length_m.max(back_edge_m(foot));
    let threshold = threshold.extend(doorway.ground_m.unwrap_or(foot.position.z));
    let threshold = WalkPoint { position: threshold, half_width_m: THRESHOLD_HALF_WIDTH_M };
    if (threshold.position.z - foot.position.z).abs() > MAX_PATH_GRADE * length_m.max(1.0) {
        return None;
    }
    // The door must be on the side away from the road, with no other road between.
    let steps = length_m.ceil().max(1.0);
    let is_clear = (1..=steps as u32).map(|step| foot.lerp(threshold, f64::from(step) / steps)).all(|point| {
        space.clearance_m(point.position.with_z(foot.position.z), None) > (point.half_width_m + PERSON_RADIUS_M).into()
    });
    (is_clear && back_side(space, foot, doorway.facing).dot(doorway.facing) < 0.0).then_some(DoorPath {
        kind: DoorKind::Building,
        walkway: place.walkway,
        foot_index: place.index,
        threshold,
        step_m: doorway.step_m,
        people: doorway.people,
    })
}

/// The distance from a pavement's middle to a threshold that lies just within it.
fn back_edge_m(foot: WalkPoint) -> f64 {
    (foot.half_width_m - THRESHOLD_HALF_WIDTH_M).into()
}

/// `across` or its opposite, whichever leads away from the traffic.
fn back_side(space: &VehicleSpace, foot: WalkPoint, across: DVec2) -> DVec2 {
    const PROBE_M: f64 = 3.0;
    let clearance_m = |side: DVec2| space.clearance_m(foot.position + side.extend(0.0) * PROBE_M, None);
    if clearance_m(across) > clearance_m(-across) { across } else { -across }
}

fn open_places(space: &VehicleSpace, id: WalkwayId, walkway: &Walkway) -> impl Iterator<Item = DoorPath> {
    let count = (walkway.length_m / OPEN_PLACE_SPACING_M).round();
    (0..count as u32).map(move |rank| {
        let index = (rank as f32 + 0.5) / count * (walkway.points.len() - 1) as f32;
        let foot = walkway.point_at(index);
        let back = back_side(space, foot, walkway.segment(index as usize).direction().perp());
        DoorPath::to_edge(
            DoorKind::Open,
            (WalkwayPlace { walkway: id, index }, foot),
            back,
            walkway.people_per_m * OPEN_PLACE_SPACING_M,
        )
    })
}
