//! Keeps the chase camera out of the land, out of a tunnel's lining and out of walls.

use glam::{DVec3, Vec2};

use crate::geom::{Aabb, OrientedBox};
use crate::terrain::Ground;
use crate::traffic::{DrivingGround, FixedObstacle};

/// The camera keeps this far from the ground and from a tunnel's roof, and this far from a wall. Both distances clear
/// the corners of its near plane.
const VERTICAL_MARGIN_M: f64 = 0.6;
const WALL_MARGIN_M: f32 = 0.3;
/// The camera rises by up to this to clear the land. Anything higher is a cliff or the rock round a tunnel.
const MAX_LIFT_M: f64 = 2.0;
/// The camera passes through anything narrower than this, or it would jump at every post and trunk.
const MIN_WALL_LENGTH_M: f32 = 1.5;
/// The line to the camera is searched in this many steps, and the step that is blocked is then halved this often.
const STEPS: u32 = 8;
const BISECTIONS: u32 = 5;

/// What the camera must stay out of.
#[derive(Clone, Copy)]
pub(in crate::app) struct CameraObstacles<'a> {
    pub ground: &'a Ground,
    /// The walls, which are built only round the user's car.
    pub obstacles: Option<&'a dyn DrivingGround>,
}

impl CameraObstacles<'_> {
    /// The height nearest to a point's own at which the camera is in the open, or `None` if the point is deep in the land.
    pub(super) fn clear_height_m(&self, point: DVec3) -> Option<f64> {
        if let Some(room) = self.ground.tunnel_interior_at(point) {
            return Some(point.z.clamp(room.start + VERTICAL_MARGIN_M, room.end - VERTICAL_MARGIN_M));
        }
        let lowest_m = self.ground.cached_standing_height(point.truncate()) + VERTICAL_MARGIN_M;
        (lowest_m - point.z < MAX_LIFT_M).then_some(point.z.max(lowest_m))
    }

    /// The share of the way from `pivot` to `wanted` that the camera can go.
    pub(super) fn clear_share(&self, pivot: DVec3, wanted: DVec3) -> f64 {
        let walls = self.walls_between(pivot, wanted);
        let axis = (wanted - pivot).truncate().as_vec2().normalize_or(Vec2::X);
        let is_clear = |share: f64| {
            let point = pivot.lerp(wanted, share);
            let half_size_m = Vec2::new(pivot.truncate().distance(point.truncate()) as f32 / 2.0, 0.0);
            let line = OrientedBox { centre: pivot.midpoint(point).truncate(), axis, half_size_m };
            let is_in_the_way = |wall: &FixedObstacle| {
                wall.heights_m.contains(&point.z) && wall.footprint.overlaps(&line.expanded(WALL_MARGIN_M))
            };
            !walls.iter().any(is_in_the_way) && self.clear_height_m(point).is_some()
        };
        let mut shares = (1..=STEPS).map(|step| f64::from(step) / f64::from(STEPS));
        let Some(mut blocked) = shares.find(|&share| !is_clear(share)) else { return 1.0 };
        let mut clear = blocked - f64::from(STEPS).recip();
        for _ in 0..BISECTIONS {
            let middle = clear.midpoint(blocked);
            *if is_clear(middle) { &mut clear } else { &mut blocked } = middle;
        }
        clear
    }

    fn walls_between(&self, from: DVec3, to: DVec3) -> Vec<FixedObstacle> {
        let (area, mut walls) = (Aabb::from_points([from.truncate(), to.truncate()]), Vec::new());
        if let Some(obstacles) = self.obstacles {
            obstacles.obstacles(area.expanded(WALL_MARGIN_M.into()), &mut |obstacle| walls.push(obstacle));
        }
        walls.retain(|wall| 2.0 * wall.footprint.half_size_m.max_element() > MIN_WALL_LENGTH_M);
        walls
    }
}
