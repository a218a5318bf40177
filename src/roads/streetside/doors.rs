//! Joins the doorways of buildings to the pavements in front of them.

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::vehicle_space::VehicleSpace;
use super::walkway::{PERSON_RADIUS_M, WalkPoint, Walkway, WalkwayId};
use crate::geom::{Aabb, Doorway, GridIndex, Id, IdVec, Segment, typed_id};

typed_id!(DoorId);

const CELL_M: f64 = 24.0;
/// A walk starts and ends this far in front of the wall.
const THRESHOLD_M: f64 = 0.4;
const THRESHOLD_HALF_WIDTH_M: f32 = 0.1;
/// A mapped wall may stand this far out into the street, where it is drawn cut back to the pavement.
const MAX_CUT_BACK_M: f64 = 3.0;
/// A path meets its pavement at no more than 45° from square.
const MAX_PATH_SKEW_COSINE: f64 = 0.7;
/// Nobody uses a door whose path would be steeper than this.
const MAX_PATH_GRADE: f64 = 0.2;
/// A pavement with no door has a gate for each such length, which leads to a park, a yard or a house that no map shows.
const GATE_SPACING_M: f32 = 60.0;
const PEOPLE_PER_GATE: f32 = 0.2;

/// The path from a pavement to a place where walks start and end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DoorPath {
    pub walkway: WalkwayId,
    /// The place where the path leaves the walkway, as an index into its points.
    pub foot_index: f32,
    pub threshold: WalkPoint,
    /// The number of people who are on their way from here at the busiest hour.
    pub people: f32,
}

/// The paths to all the doorways that face one of `pavements`, in the order of their walkways.
pub(super) fn lay_door_paths(
    space: &VehicleSpace,
    pavements: &[Walkway],
    doorways: &[Doorway],
) -> IdVec<DoorId, DoorPath> {
    let mut grid = GridIndex::<Vec<(WalkwayId, u32)>>::new(CELL_M);
    for (index, walkway) in pavements.iter().enumerate() {
        for at in 0..walkway.points.len() - 1 {
            grid.insert_in_box(segment_of(walkway, at).aabb(), (WalkwayId::from_index(index), at as u32));
        }
    }
    let mut paths: Vec<DoorPath> = doorways.par_iter().filter_map(|it| path_to(space, pavements, &grid, it)).collect();
    let mut has_door = vec![false; pavements.len()];
    paths.iter().for_each(|path| has_door[path.walkway.index()] = true);
    for (index, walkway) in pavements.iter().enumerate().filter(|&(index, _)| !has_door[index]) {
        paths.extend(gates(space, WalkwayId::from_index(index), walkway));
    }
    paths.sort_by_key(|path| path.walkway);
    paths.into_iter().collect()
}

fn segment_of(walkway: &Walkway, at: usize) -> Segment {
    Segment::new(walkway.points[at].position.truncate(), walkway.points[at + 1].position.truncate())
}

fn path_to(
    space: &VehicleSpace,
    pavements: &[Walkway],
    grid: &GridIndex<Vec<(WalkwayId, u32)>>,
    doorway: &Doorway,
) -> Option<DoorPath> {
    let ray = Segment::new(
        doorway.position - doorway.facing * MAX_CUT_BACK_M,
        doorway.position + doorway.facing * doorway.reach_m,
    );
    let hits = grid.items_near_box(Aabb::from_points([ray.from, ray.to])).filter_map(|&(id, at)| {
        let segment = segment_of(&pavements[id.index()], at as usize);
        let (along_ray, along_segment) = ray.intersection(segment)?;
        (segment.direction().dot(doorway.facing).abs() < MAX_PATH_SKEW_COSINE).then_some((
            along_ray,
            id,
            at as f32 + along_segment as f32,
        ))
    });
    let (_, walkway, foot_index) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let foot = pavements[walkway.index()].point_at(foot_index);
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
        walkway,
        foot_index,
        threshold,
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

fn gates(space: &VehicleSpace, id: WalkwayId, walkway: &Walkway) -> impl Iterator<Item = DoorPath> {
    let count = (walkway.length_m / GATE_SPACING_M).round();
    (0..count as u32).map(move |rank| {
        let foot_index = (rank as f32 + 0.5) / count * (walkway.points.len() - 1) as f32;
        let foot = walkway.point_at(foot_index);
        let back = back_side(space, foot, segment_of(walkway, foot_index as usize).direction().perp());
        let position: DVec3 = foot.position + (back * back_edge_m(foot)).extend(0.0);
        let threshold = WalkPoint { position, half_width_m: THRESHOLD_HALF_WIDTH_M };
        DoorPath { walkway: id, foot_index, threshold, people: PEOPLE_PER_GATE }
    })
}
