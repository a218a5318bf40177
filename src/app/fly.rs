//! The free-flying camera, which stays above the ground except inside a tunnel.

use std::f64::consts::{PI, TAU};
use std::fmt;

use glam::{DVec2, DVec3};

use crate::formats::{CAMERA_HEIGHT_RANGE_M, CameraNumbers};
use crate::geom::Hermite;
use crate::render::Camera;
use crate::terrain::Ground;

/// The camera's least height above the ground, which keeps its near plane clear of the road and the kerb.
const MIN_HEIGHT_ABOVE_GROUND_M: f64 = 1.2;
const MAX_PITCH_RAD: f64 = 89.9 * PI / 180.0;
pub(super) const RAD_PER_MOUSE_COUNT: f64 = 0.0022;
pub(super) const START_SPEED_M_S: f64 = 30.0;
pub(super) const SPEED_RANGE_M_S: std::ops::RangeInclusive<f64> = 1.0..=2000.0;
/// The factor by which one notch of the mouse wheel changes the flying speed.
const SPEED_FACTOR_PER_NOTCH: f64 = 1.25;
/// The factor by which the boost key multiplies the flying speed.
const BOOST_FACTOR: f64 = 5.0;
/// The time constant with which the camera's velocity approaches the velocity that the keys ask for.
const VELOCITY_TIME_CONSTANT_S: f64 = 0.1;
/// A coasting camera stops completely below this speed.
const STOP_SPEED_M_S: f64 = 0.01;
/// A longer frame moves the camera only as far as a frame of this length, so that a stall causes no jump.
const MAX_FRAME_S: f64 = 0.25;

/// The camera's height above its target at the end of a glide.
const GLIDE_HEIGHT_M: f64 = 140.0;
/// The camera's pitch at the end of a glide.
const GLIDE_PITCH_RAD: f64 = -0.4;

/// A tour takes this long from one view to the next.
const TOUR_LEG_S: f64 = 5.0;

/// Wraps an angle into the range from -π to π.
pub(super) fn wrap_angle_rad(turn_rad: f64) -> f64 {
    (turn_rad + PI).rem_euclid(TAU) - PI
}

/// A camera's pose in the form that the `--camera` option takes: `X,Y,HEIGHT,YAW,PITCH`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CameraPlacement {
    pub position: DVec2,
    /// The camera's height above the ground.
    pub height_m: f64,
    /// The camera's heading, anticlockwise from east.
    pub yaw_deg: f64,
    pub pitch_deg: f64,
}

impl From<CameraNumbers> for CameraPlacement {
    fn from([x, y, height_m, yaw_deg, pitch_deg]: CameraNumbers) -> Self {
        Self { position: DVec2::new(x, y), height_m, yaw_deg, pitch_deg }
    }
}

impl CameraPlacement {
    /// The numbers that a scene stores, each to a tenth and within its range.
    pub(super) fn to_numbers(self) -> CameraNumbers {
        let height_m = self.height_m.clamp(*CAMERA_HEIGHT_RANGE_M.start(), *CAMERA_HEIGHT_RANGE_M.end());
        [self.position.x, self.position.y, height_m, self.yaw_deg % 360.0, self.pitch_deg]
            .map(|it| (it * 10.0).round() / 10.0)
    }
}

impl fmt::Display for CameraPlacement {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { position: DVec2 { x, y }, height_m, yaw_deg, pitch_deg } = self;
        write!(out, "{x:.1},{y:.1},{height_m:.1},{yaw_deg:.1},{pitch_deg:.1}")
    }
}

/// The user's input to the camera during one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct FlightControls {
    /// The direction to fly in, with x forward, y left and z up, each from -1 to 1.
    pub thrust: DVec3,
    pub boost: bool,
    /// The mouse's motion in counts, with x to the right and y down.
    pub mouse_counts: DVec2,
    pub wheel_notches: f64,
}

pub(super) struct FlyCamera {
    pub view: Camera,
    /// The speed at which the keys fly the camera, without the boost.
    pub speed_m_s: f64,
    velocity: DVec3,
    glide: Option<CameraGlide>,
    /// The views of an automatic flight through several, and the share of that flight that is done.
    tour: Option<(Vec<Camera>, f64)>,
}

/// An automatic flight to a target, such as a click on the map panel starts.
#[derive(Clone, Copy)]
struct CameraGlide {
    from: Camera,
    to: DVec2,
    /// The share of the glide's duration that has passed, from 0 to 1.
    progress: f64,
}

impl FlyCamera {
    pub(super) fn new(placement: CameraPlacement, ground: &Ground) -> Self {
        let CameraPlacement { position, height_m, yaw_deg, pitch_deg } = placement;
        let mut camera = Self {
            view: Camera {
                position: position.extend(ground.standing_height(position) + height_m),
                yaw_rad: yaw_deg.to_radians(),
                pitch_rad: pitch_deg.to_radians().clamp(-MAX_PITCH_RAD, MAX_PITCH_RAD),
            },
            speed_m_s: START_SPEED_M_S,
            velocity: DVec3::ZERO,
            glide: None,
            tour: None,
        };
        camera.keep_above_ground(ground);
        camera
    }

    pub(super) fn placement(&self, ground: &Ground) -> CameraPlacement {
        let position = self.view.position.truncate();
        CameraPlacement {
            position,
            height_m: self.view.position.z - ground.cached_standing_height(position),
            yaw_deg: self.view.yaw_rad.to_degrees(),
            pitch_deg: self.view.pitch_rad.to_degrees(),
        }
    }

    /// Moves the camera by one frame. Any flying key cancels a glide or a tour.
    pub(super) fn fly(&mut self, controls: &FlightControls, frame_s: f64, ground: &Ground) {
        self.glide.take_if(|_| controls.thrust != DVec3::ZERO);
        self.tour.take_if(|_| controls.thrust != DVec3::ZERO);
        self.advance_glide(frame_s.min(MAX_FRAME_S), ground);
        self.advance_tour(frame_s.min(MAX_FRAME_S));
        let turn = controls.mouse_counts * RAD_PER_MOUSE_COUNT;
        self.view.yaw_rad = wrap_angle_rad(self.view.yaw_rad - turn.x);
        self.view.pitch_rad = (self.view.pitch_rad - turn.y).clamp(-MAX_PITCH_RAD, MAX_PITCH_RAD);
        let (slowest, fastest) = SPEED_RANGE_M_S.into_inner();
        self.speed_m_s = (self.speed_m_s * SPEED_FACTOR_PER_NOTCH.powf(controls.wheel_notches)).clamp(slowest, fastest);

        let thrust = controls.thrust;
        let heading =
            (self.view.forward() * thrust.x - self.view.right() * thrust.y + DVec3::Z * thrust.z).normalize_or_zero();
        let wanted = heading * self.speed_m_s * if controls.boost { BOOST_FACTOR } else { 1.0 };
        // The easing is integrated exactly, so the path is the same at any frame rate.
        let frame_s = frame_s.min(MAX_FRAME_S);
        let eased = (wanted - self.velocity) * (1.0 - (-frame_s / VELOCITY_TIME_CONSTANT_S).exp());
        self.view.position += wanted * frame_s - eased * VELOCITY_TIME_CONSTANT_S;
        self.velocity += eased;
        if wanted == DVec3::ZERO && self.velocity.length() < STOP_SPEED_M_S {
            self.velocity = DVec3::ZERO;
        }
        self.keep_above_ground(ground);
    }

    /// Starts an automatic flight that ends with the camera looking at `target`.
    pub(super) fn glide_to(&mut self, target: DVec2) {
        let stand_off = DVec2::from_angle(self.view.yaw_rad) * GLIDE_HEIGHT_M / (-GLIDE_PITCH_RAD).tan();
        self.tour = None;
        self.glide = Some(CameraGlide { from: self.view, to: target - stand_off, progress: 0.0 });
    }

    /// Starts an automatic flight through two or more views.
    pub(super) fn start_tour(&mut self, views: Vec<Camera>) {
        (self.glide, self.tour) = (None, Some((views, 0.0)));
    }

    pub(super) fn jump_to(&mut self, view: Camera) {
        (self.view, self.glide, self.tour) = (view, None, None);
    }

    fn advance_tour(&mut self, frame_s: f64) {
        if let Some((views, done)) = &mut self.tour {
            *done = (*done + frame_s / TOUR_LEG_S / (views.len() - 1) as f64).min(1.0);
            self.view = camera_along_spline(views, *done);
        }
        self.tour.take_if(|(_, done)| *done == 1.0);
    }

    fn advance_glide(&mut self, frame_s: f64, ground: &Ground) {
        let Some(CameraGlide { from, to, progress }) = self.glide else { return };
        let distance_m = from.position.truncate().distance(to);
        let progress = (progress + frame_s / (1.0 + distance_m.sqrt() / 30.0)).min(1.0);
        let eased = progress * progress * (3.0 - 2.0 * progress);
        // The path arcs upward, to clear the terrain on the way and to give an overview of it.
        let arc = DVec3::Z * distance_m.min(8000.0) * 0.6 * eased * (1.0 - eased);
        self.view.position = from.position.lerp(to.extend(ground.cached_height(to) + GLIDE_HEIGHT_M), eased) + arc;
        self.view.pitch_rad = from.pitch_rad + (GLIDE_PITCH_RAD - from.pitch_rad) * eased;
        self.glide = (progress < 1.0).then_some(CameraGlide { from, to, progress });
    }

    /// Clamps the camera's altitude to lie above the ground or, inside a tunnel, between the road and the roof.
    pub(super) fn keep_above_ground(&mut self, ground: &Ground) {
        if let Some(headroom) = ground.tunnel_interior_at(self.view.position) {
            self.view.position.z = self
                .view
                .position
                .z
                .clamp(headroom.start + MIN_HEIGHT_ABOVE_GROUND_M, headroom.end - MIN_HEIGHT_ABOVE_GROUND_M / 2.0);
            return;
        }
        let ground_m = ground.cached_standing_height(self.view.position.truncate());
        self.view.position.z =
            self.view.position.z.min(*CAMERA_HEIGHT_RANGE_M.end()).max(ground_m + MIN_HEIGHT_ABOVE_GROUND_M);
    }

    pub(super) fn is_moving(&self) -> bool {
        self.velocity != DVec3::ZERO || self.glide.is_some() || self.tour.is_some()
    }
}

/// The camera at `share`, from 0 to 1, along a Catmull-Rom spline through `views`. The yaw turns the short way between
/// views.
pub(super) fn camera_along_spline(views: &[Camera], share: f64) -> Camera {
    let last = views.len() - 1;
    let (leg, part) = ((share * last as f64).floor(), (share * last as f64).fract());
    let mut nearby = [-1.0, 0.0, 1.0, 2.0].map(|offset| views[((leg + offset).max(0.0) as usize).min(last)]);
    for index in 1..4 {
        let before_rad = nearby[index - 1].yaw_rad;
        nearby[index].yaw_rad = before_rad + wrap_angle_rad(nearby[index].yaw_rad - before_rad);
    }
    let along = |[a, b, c, d]: [DVec3; 4]| {
        Hermite { from: b, from_tangent: (c - a) / 2.0, to: c, to_tangent: (d - b) / 2.0 }.point(part)
    };
    let angles = along(nearby.map(|view| DVec3::new(view.yaw_rad, view.pitch_rad, 0.0)));
    Camera {
        position: along(nearby.map(|view| view.position)),
        yaw_rad: angles.x,
        pitch_rad: angles.y.clamp(-MAX_PITCH_RAD, MAX_PITCH_RAD),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terrain::{HeightField, TerrainSettings};

    fn mountains() -> Ground {
        Ground::new(HeightField::new(&TerrainSettings { relief: false, ..TerrainSettings::default() }), &[])
    }

    fn camera(height_m: f64, pitch_deg: f64, ground: &Ground) -> FlyCamera {
        FlyCamera::new(CameraPlacement { position: DVec2::ZERO, height_m, yaw_deg: 30.0, pitch_deg }, ground)
    }

    #[test]
    fn a_camera_that_dives_into_mountains_stays_above_the_ground() {
        let ground = mountains();
        let mut camera = camera(-50.0, -40.0, &ground);
        for _ in 0..500 {
            camera.fly(&FlightControls { thrust: DVec3::X, boost: true, ..FlightControls::default() }, 0.05, &ground);
            assert!(camera.placement(&ground).height_m > 1.0);
        }
        assert!(camera.view.position.truncate().length() > 2000.0);
    }

    #[test]
    fn a_glide_ends_looking_at_its_target_unless_a_flying_key_cancels_it() {
        let ground = Ground::new(HeightField::new(&TerrainSettings { height_m: 0.0, ..Default::default() }), &[]);
        let place = DVec2::new(3000.0, -800.0);
        let [left_alone, taken_over] = [DVec3::ZERO, DVec3::Z].map(|thrust| {
            let mut camera = camera(20.0, 5.0, &ground);
            camera.glide_to(place);
            (0..100).for_each(|_| camera.fly(&FlightControls { thrust, ..FlightControls::default() }, 0.05, &ground));
            camera.view
        });
        assert!(left_alone.forward().angle_between(place.extend(0.0) - left_alone.position) < 1e-3);
        assert!(taken_over.position.truncate().length() < 1.0);
    }

    #[test]
    fn the_camera_flies_the_same_path_at_any_frame_rate() {
        let ground = mountains();
        let [slow, fast] = [10, 240].map(|frames| {
            let mut camera = camera(2000.0, 0.0, &ground);
            let controls = FlightControls { thrust: DVec3::ONE, ..FlightControls::default() };
            (0..frames).for_each(|_| camera.fly(&controls, 1.0 / f64::from(frames), &ground));
            camera.view.position
        });
        assert!(slow.distance(fast) < 1e-6 && slow.truncate().length() > 20.0);
    }
}
