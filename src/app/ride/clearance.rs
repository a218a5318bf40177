//! Keeps the chase camera out of the land, out of a tunnel's lining and out of walls, and ahead of tall vehicles.

use glam::{DVec3, Vec2};

use crate::geom::{Aabb, OrientedBox};
use crate::terrain::Ground;
use crate::traffic::{DrivingGround, FixedObstacle, VehicleView};

/// The camera keeps this far from the ground and from a tunnel's roof, and this far from a wall. Both distances clear
/// the corners of its near plane.
const VERTICAL_MARGIN_M: f64 = 0.6;
const WALL_MARGIN_M: f32 = 0.3;
/// The camera rises by up to this to clear the land. Anything higher is a cliff or the rock round a tunnel.
const MAX_LIFT_M: f64 = 2.0;
/// The camera passes through anything narrower than this, or it would jump at every post and trunk.
const MIN_WALL_LENGTH_M: f32 = 1.5;
/// A vehicle hides the one ahead of it unless the line to the camera passes this far over its nose.
const OVER_ROOF_M: f64 = 0.75;
/// A vehicle follows another if their headings agree this well. Traffic that crosses behind is soon past.
const MIN_FOLLOWING_COSINE: f64 = 0.7;
/// The line to the camera is searched in this many steps, and the step that is blocked is then halved this often.
const STEPS: u32 = 8;
const BISECTIONS: u32 = 5;

/// What the camera must stay out of.
#[derive(Clone, Copy)]
pub(in crate::app) struct CameraObstacles<'a> {
    pub ground: &'a Ground,
    /// The walls, which are built only round the user's car.
    pub obstacles: Option<&'a dyn DrivingGround>,
    pub vehicles: &'a [VehicleView],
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

    /// The share of the way from `pivot` to `wanted` that lies ahead of any vehicle which would hide the followed one.
    pub(super) fn share_ahead_of_followers(&self, [pivot, wanted]: [DVec3; 2], tick_alpha: f32) -> f64 {
        const NEAR_M: f64 = 40.0;
        let (back, length_m) = (wanted - pivot).truncate().normalize_and_length();
        let share_at_nose = |vehicle: &VehicleView| {
            let ((centre, heading), body) = (vehicle.between_ticks(tick_alpha), vehicle.kind.body());
            let nose = (centre - pivot).truncate() + heading * f64::from(body.length_m / 2.0);
            let share = (nose.dot(back) - f64::from(WALL_MARGIN_M)) / length_m;
            let above_road_m = pivot.lerp(wanted, share).z - centre.z;
            let hides = -heading.dot(back) > MIN_FOLLOWING_COSINE
                && nose.perp_dot(back).abs() < f64::from(body.width_m / 2.0 + WALL_MARGIN_M)
                && (0.0..f64::from(body.height_m) + OVER_ROOF_M).contains(&above_road_m);
            Some(share).filter(|&share| hides && share > 0.0)
        };
        let near = self.vehicles.iter().filter(|it| it.pose.centre.distance_squared(pivot) < NEAR_M * NEAR_M);
        near.filter_map(share_at_nose).fold(1.0, f64::min)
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
