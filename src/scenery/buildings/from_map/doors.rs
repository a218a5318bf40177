//! Places the doors that are drawn on a mapped building, where people go in and out of it.

use glam::{DVec2, DVec3};

use crate::geom::{Doorway, Segment, ring_edges};
use crate::roads::PAVEMENT_WIDTH_M;
use crate::scenery::buildings::building::BuildingDescription;
use crate::scenery::buildings::doorways::{MAPPED_REACH_M, walls_with_doors};
use crate::scenery::mapped::MappedPolygon;
use crate::terrain::{Ground, PolygonSet};

const DOOR_HEIGHT_M: f64 = 2.7;
const STEP_M: f64 = 0.2;

/// Whether a wall is free and has built ground a little way in front of it, which a footway is.
pub(super) fn may_face_footway(built: &PolygonSet, wall: Segment) -> bool {
    let is_built = |out_m: f64| built.contains(wall.midpoint() + wall.outward() * out_m);
    !is_built(0.1) && (1..=MAPPED_REACH_M as u8).map(f64::from).any(is_built)
}

/// A door for each wall of the mapped outline that faces a road or a footway, moved onto the wall that is drawn there.
pub(super) fn place_doors(
    outline: &MappedPolygon,
    building: &BuildingDescription,
    (ground, built): (&Ground, &PolygonSet),
) -> Vec<(DVec3, DVec2)> {
    let door = |wall: Segment| {
        let (middle, facing) = (wall.midpoint(), wall.outward());
        let is_by_road = |share: f64| ground.distance_to_road(middle + facing * MAPPED_REACH_M * share, 1.5).is_some();
        if !(is_by_road(0.5) || is_by_road(1.0) || may_face_footway(built, wall)) {
            return None;
        }
        let ray =
            Segment::new(middle + facing * 0.5, middle - facing * (Doorway::MAX_CUT_BACK_M + PAVEMENT_WIDTH_M / 2.0));
        let hits = ring_edges(&building.plan[0]).filter_map(|drawn| Some((ray.intersection(drawn)?, drawn)));
        let ((_, share), drawn) = hits.min_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
        let (foot, facing) = (drawn.from.lerp(drawn.to, share), drawn.outward());
        let height_m = ground.height(foot + facing * 0.5, 0.0) + STEP_M;
        let has_room = share.min(1.0 - share) * drawn.length_m() > 1.0
            && (building.base_m..building.eaves_m - DOOR_HEIGHT_M).contains(&height_m);
        has_room.then_some((foot.extend(height_m), facing))
    };
    walls_with_doors(&outline.outer).filter_map(door).collect()
}
