//! The chase camera, which trails a vehicle on springs and looks over its roof.

use glam::{DVec2, DVec3};

use super::clearance::CameraObstacles;
use super::spring::Spring;
use crate::app::fly::wrap_angle_rad;
use crate::render::Camera;
use crate::traffic::{TripId, VehicleView};

/// The times by which the camera trails a turn, a change of slope, a bump and a change of speed.
const YAW_LAG_S: f64 = 0.28;
const SLOPE_LAG_S: f64 = 0.6;
const HEIGHT_LAG_S: f64 = 0.12;
const DISTANCE_LAG_S: f64 = 0.7;
/// The camera trails by no more than these, so that a spin or a reset never loses the vehicle.
const MAX_YAW_LAG_RAD: f64 = 1.0;
const MAX_HEIGHT_LAG_M: f64 = 0.5;
/// In a slide the camera turns by this share of the angle from the heading to the direction of travel. The share is
/// reached at this speed, below which that direction means little.
const SLIDE_SHARE: f64 = 0.7;
const SLIDE_SPEED_M_S: f64 = 6.0;
/// The camera's distance at rest, beyond the vehicle's length. A driver needs a closer view than a passenger does.
const DRIVER_DISTANCE_M: f64 = 2.1;
const PASSENGER_DISTANCE_M: f64 = 4.5;
/// The camera eases back by the distance that the vehicle covers in this time, up to a limit.
const EASING_S: f64 = 0.055;
const MAX_EASING_M: f64 = 2.2;
/// The camera looks down by this angle at a point this far over the roof.
const PITCH_RAD: f64 = -0.2;
const PIVOT_ABOVE_ROOF_M: f64 = 0.2;
/// The time constant with which the camera moves out again after something has pushed it in.
const RECOVERY_TIME_CONSTANT_S: f64 = 0.4;

#[derive(Clone, Copy)]
pub(super) struct ChaseCamera {
    yaw_rad: Spring,
    slope_rad: Spring,
    pivot_z: Spring,
    distance_m: Spring,
    /// The share of its distance that the surroundings leave the camera.
    clear_share: f64,
    /// The share of its distance that the vehicle behind leaves it.
    unhidden_share: f64,
}

/// The values that the camera's springs are drawn to.
struct ChaseTarget {
    pivot: DVec3,
    yaw_rad: f64,
    slope_rad: f64,
    distance_m: f64,
}

impl ChaseTarget {
    fn of(vehicle: &VehicleView, tick_alpha: f32) -> Self {
        let ((centre, heading), body) = (vehicle.between_ticks(tick_alpha), vehicle.kind.body());
        let (travel, speed_m_s) =
            ((vehicle.pose.centre - vehicle.previous.centre).truncate(), f64::from(vehicle.speed_m_s).max(0.0));
        let slide_rad = travel.try_normalize().map_or(0.0, |travel| vehicle.between_ticks(0.5).1.angle_to(travel));
        let at_rest_m = if vehicle.id == TripId::USER { DRIVER_DISTANCE_M } else { PASSENGER_DISTANCE_M };
        Self {
            pivot: centre + DVec3::Z * (f64::from(body.height_m) + PIVOT_ABOVE_ROOF_M),
            yaw_rad: heading.to_angle() + slide_rad * SLIDE_SHARE * (speed_m_s / SLIDE_SPEED_M_S).min(1.0),
            slope_rad: vehicle.pose.grade.atan().into(),
            distance_m: at_rest_m + f64::from(body.length_m) + (speed_m_s * EASING_S).min(MAX_EASING_M),
        }
    }
}

impl ChaseCamera {
    pub(super) fn new(vehicle: &VehicleView, tick_alpha: f32) -> Self {
        let target = ChaseTarget::of(vehicle, tick_alpha);
        let [yaw_rad, slope_rad, pivot_z, distance_m] =
            [target.yaw_rad, target.slope_rad, target.pivot.z, target.distance_m].map(Spring::at_rest);
        Self { yaw_rad, slope_rad, pivot_z, distance_m, clear_share: 1.0, unhidden_share: 1.0 }
    }

    /// Places the camera for one frame. It is swung round the vehicle by `look_rad`, to the left and up.
    pub(super) fn view(
        &mut self,
        (vehicle, tick_alpha): (&VehicleView, f32),
        look_rad: DVec2,
        surroundings: CameraObstacles,
        frame_s: f64,
    ) -> Camera {
        let target = ChaseTarget::of(vehicle, tick_alpha);
        let unwrapped_yaw_rad = self.yaw_rad.target() + wrap_angle_rad(target.yaw_rad - self.yaw_rad.target());
        self.yaw_rad.follow(unwrapped_yaw_rad, YAW_LAG_S, frame_s);
        self.pivot_z.follow(target.pivot.z, HEIGHT_LAG_S, frame_s);
        let pivot = target.pivot.with_z(self.pivot_z.keep_within(MAX_HEIGHT_LAG_M));
        let slope_rad = self.slope_rad.follow(target.slope_rad, SLOPE_LAG_S, frame_s) * look_rad.x.cos();
        let view = Camera {
            position: pivot,
            yaw_rad: wrap_angle_rad(self.yaw_rad.keep_within(MAX_YAW_LAG_RAD) + look_rad.x),
            pitch_rad: PITCH_RAD + slope_rad + look_rad.y,
        };
        let distance_m = self.distance_m.follow(target.distance_m, DISTANCE_LAG_S, frame_s);
        let furthest = pivot - view.forward() * distance_m;

        let recovered = |share: f64| 1.0 - (1.0 - share) * (-frame_s / RECOVERY_TIME_CONSTANT_S).exp();
        let unhidden_share = surroundings.share_ahead_of_followers([pivot, furthest], tick_alpha);
        self.unhidden_share = unhidden_share.min(recovered(self.unhidden_share));
        // The camera keeps much of its height as it moves in, or the roof would fill the view.
        let wanted_z = pivot.lerp(furthest, self.unhidden_share.sqrt()).z;
        let wanted = pivot.lerp(furthest, self.unhidden_share).with_z(wanted_z);
        let elevation_rad = |place: DVec3| (place.z - pivot.z).atan2((place - pivot).truncate().length());
        let view = Camera { pitch_rad: view.pitch_rad - elevation_rad(wanted) + elevation_rad(furthest), ..view };
        self.clear_share = surroundings.clear_share(pivot, wanted).min(recovered(self.clear_share));
        let position = pivot.lerp(wanted, self.clear_share);
        let lift_m = surroundings.clear_height_m(position).map_or(0.0, |z| z - position.z);
        // A camera that has been lifted looks further down, so that the vehicle keeps its place in the view.
        Camera {
            position: position + DVec3::Z * lift_m,
            pitch_rad: view.pitch_rad - (lift_m / distance_m).atan(),
            ..view
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec2, dvec3};

    use super::*;
    use crate::geom::{Aabb, Corridor, OrientedBox, Support, TUNNEL_HEIGHT_M};
    use crate::terrain::{Ground, HeightField, TerrainSettings};
    use crate::traffic::{BodyPose, DrivingGround, FixedObstacle, Floor, VehicleKind};

    /// Flat land at a height of 0, with one level road along the x axis.
    fn land_with_road(support: Support, z: f64) -> Ground {
        let flat = HeightField::new(&TerrainSettings { height_m: 0.0, ..TerrainSettings::default() });
        let points = vec![dvec3(-200.0, 0.0, z), dvec3(200.0, 0.0, z)];
        Ground::new(flat, &[Corridor { points, half_width_m: 3.5, support }])
    }

    fn car(centre: DVec3, heading_rad: f32, velocity: Vec2) -> VehicleView {
        let pose = BodyPose { centre, heading: Vec2::from_angle(heading_rad), grade: 0.0 };
        let previous = BodyPose { centre: centre - (velocity * 0.05).as_dvec2().extend(0.0), ..pose };
        let speed_m_s = velocity.dot(pose.heading);
        VehicleView { previous, speed_m_s, ..VehicleView::at_rest(TripId::USER, VehicleKind::Car, pose) }
    }

    fn settled(car: &VehicleView, look_rad: DVec2, surroundings: CameraObstacles) -> Camera {
        ChaseCamera::new(car, 1.0).view((car, 1.0), look_rad, surroundings, 0.0)
    }

    #[test]
    fn the_camera_trails_a_turn_alike_at_any_frame_rate() {
        let ground = &land_with_road(Support::Ground, 0.0);
        // The car speeds up round a bend, on which its heading passes from π to -π.
        let at =
            |time_s: f32| car(DVec3::ZERO, 2.5 + 0.6 * time_s, Vec2::from_angle(2.5 + 0.6 * time_s) * 8.0 * time_s);
        let [slow, fast] = [10u16, 240].map(|rate| {
            let (mut camera, surroundings) =
                (ChaseCamera::new(&at(0.0), 1.0), CameraObstacles { ground, obstacles: None, vehicles: &[] });
            let mut view = |frame: u16| {
                let car = at(f32::from(frame) / f32::from(rate));
                camera.view((&car, 1.0), DVec2::ZERO, surroundings, f64::from(rate).recip())
            };
            (1..=2 * rate).map(&mut view).fold(Camera::default(), |_, view| view)
        });
        assert!(slow.position.distance(fast.position) < 0.001, "{slow:?} {fast:?}");
        assert!((wrap_angle_rad(3.7 - fast.yaw_rad) - 0.6 * YAW_LAG_S).abs() < 0.01, "{fast:?}");
    }

    #[test]
    fn the_camera_eases_back_with_speed_and_turns_toward_a_slide_but_not_round_in_reverse() {
        let surroundings =
            CameraObstacles { ground: &land_with_road(Support::Ground, 0.0), obstacles: None, vehicles: &[] };
        let [standing, fast, sliding, reversing] = [(0.0, 0.0), (30.0, 0.0), (10.0, 10.0), (-5.0, 0.0)]
            .map(|velocity| settled(&car(DVec3::ZERO, 0.0, velocity.into()), DVec2::ZERO, surroundings));
        assert!(fast.position.x < standing.position.x - 1.0 && standing.position.x < -5.0);
        assert!((0.4..0.78).contains(&sliding.yaw_rad));
        assert_eq!(reversing, standing);
    }

    #[test]
    fn the_camera_stays_over_the_land_and_a_bridge_and_inside_a_tunnel_wherever_it_looks() {
        for (support, road_z) in [(Support::Ground, -6.0), (Support::Deck, 15.0), (Support::Tunnel, -20.0)] {
            let ground = &land_with_road(support, road_z);
            for look_rad in (0..12).flat_map(|turn| [-0.9, 0.0, 0.3].map(|up| DVec2::new(f64::from(turn) * 0.5, up))) {
                let car = car(DVec3::Z * road_z, 0.0, Vec2::ZERO);
                let eye = settled(&car, look_rad, CameraObstacles { ground, obstacles: None, vehicles: &[] }).position;
                let is_clear = match support {
                    Support::Tunnel => eye.z < road_z + TUNNEL_HEIGHT_M && ground.tunnel_interior_at(eye).is_some(),
                    _ => eye.z > ground.height(eye.truncate(), 0.0) + 0.5,
                };
                assert!(is_clear && eye.z > road_z + 0.3, "{support:?}, {look_rad}: {eye}");
                assert!(look_rad != DVec2::ZERO || eye.x < -5.0, "{support:?}: {eye}");
            }
        }
    }

    #[test]
    fn the_camera_moves_in_ahead_of_a_van_or_a_lorry_in_the_queue_behind_but_looks_over_a_car() {
        let (ground, own) = (&land_with_road(Support::Ground, 0.0), car(DVec3::ZERO, 0.0, Vec2::ZERO));
        let with_follower = |kind: VehicleKind, left_m: f64| {
            let centre = dvec3(-4.2 - f64::from(kind.body().length_m / 2.0), left_m, 0.0);
            let vehicles = &[own, VehicleView::at_rest(TripId(1), kind, BodyPose { centre, ..own.pose })];
            settled(&own, DVec2::ZERO, CameraObstacles { ground, obstacles: None, vehicles })
        };
        let usual = with_follower(VehicleKind::Car, 0.0);
        assert!(usual.position.x < -6.0 && with_follower(VehicleKind::Lorry, 3.3) == usual);
        for view in [VehicleKind::Van, VehicleKind::Lorry].map(|kind| with_follower(kind, 0.0)) {
            assert!((-4.0..-3.5).contains(&view.position.x) && view.position.z > 2.5, "{view:?}");
            assert!((-0.35..usual.pitch_rad - 0.03).contains(&view.pitch_rad), "{view:?}");
        }
    }

    #[test]
    fn the_camera_stops_short_of_a_wall_but_not_of_a_post() {
        struct WallBehind(f32);
        impl DrivingGround for WallBehind {
            fn floor(&self, _: DVec3) -> Floor {
                Floor { z: 0.0, is_paved: true, water_depth_m: 0.0 }
            }

            fn obstacles(&self, _: Aabb, visit: &mut dyn FnMut(FixedObstacle)) {
                let half_size_m = Vec2::new(0.1, self.0 / 2.0);
                let footprint = OrientedBox { centre: DVec2::new(-4.0, 0.0), axis: Vec2::X, half_size_m };
                visit(FixedObstacle { footprint, heights_m: 0.0..8.0 });
            }
        }
        let (ground, car) = (&land_with_road(Support::Ground, 0.0), car(DVec3::ZERO, 0.0, Vec2::ZERO));
        let [wall_x, post_x] = [10.0, 0.2].map(|width_m| {
            settled(&car, DVec2::ZERO, CameraObstacles { ground, obstacles: Some(&WallBehind(width_m)), vehicles: &[] })
                .position
                .x
        });
        assert!((-3.7..-3.4).contains(&wall_x) && post_x < -5.0, "{wall_x} {post_x}");
    }
}
