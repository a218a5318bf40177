//! The flying camera, which never goes below the ground, except along a tunnel.

use std::f64::consts::{PI, TAU};
use std::fmt;

use glam::{DVec2, DVec3};

use crate::geom::Hermite;
use crate::render::Camera;
use crate::terrain::Ground;

/// Clear of the road's surface, the kerb and the near plane.
const MIN_HEIGHT_M: f64 = 1.2;
pub(crate) const MAX_HEIGHT_M: f64 = 20_000.0;
const MAX_PITCH_RAD: f64 = 89.9 * PI / 180.0;
pub(super) const RAD_PER_MOUSE_COUNT: f64 = 0.0022;
pub(super) const START_SPEED_M_S: f64 = 30.0;
pub(super) const SPEED_RANGE_M_S: std::ops::RangeInclusive<f64> = 1.0..=2000.0;
const SPEED_PER_NOTCH: f64 = 1.25;
const BOOST: f64 = 5.0;
/// The time constant of starting and stopping: soft, but not sluggish.
const EASING_S: f64 = 0.1;
const AT_REST_M_S: f64 = 0.01;
/// After a stall the camera moves no further than in a frame this long.
const LONGEST_FRAME_S: f64 = 0.25;

const GLIDE_HEIGHT_M: f64 = 140.0;
const GLIDE_PITCH_RAD: f64 = -0.4;

/// The same turn, by no more than half a circle.
pub(super) fn short_way_rad(turn_rad: f64) -> f64 {
    (turn_rad + PI).rem_euclid(TAU) - PI
}

/// A camera as people give it: `X,Y,HEIGHT,YAW,PITCH`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    pub position: DVec2,
    /// Above the ground.
    pub height_m: f64,
    /// Anticlockwise from east.
    pub yaw_deg: f64,
    pub pitch_deg: f64,
}

impl fmt::Display for Placement {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { position: DVec2 { x, y }, height_m, yaw_deg, pitch_deg } = self;
        write!(out, "{x:.1},{y:.1},{height_m:.1},{yaw_deg:.1},{pitch_deg:.1}")
    }
}

/// What the pilot asks for during one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Controls {
    /// Forward, left and up, each from -1 to 1.
    pub thrust: DVec3,
    pub boost: bool,
    /// Mouse counts, right and down.
    pub look: DVec2,
    pub wheel_notches: f64,
}

pub(super) struct FlyCamera {
    pub view: Camera,
    pub speed_m_s: f64,
    velocity: DVec3,
    glide: Option<Glide>,
}

/// A flight that the camera makes by itself.
#[derive(Clone, Copy)]
struct Glide {
    from: Camera,
    to: DVec2,
    /// From 0 to 1.
    progress: f64,
}

impl FlyCamera {
    pub(super) fn new(placement: Placement, ground: &Ground) -> Self {
        let Placement { position, height_m, yaw_deg, pitch_deg } = placement;
        let mut camera = Self {
            view: Camera {
                position: position.extend(ground.standing_height(position) + height_m),
                yaw_rad: yaw_deg.to_radians(),
                pitch_rad: pitch_deg.to_radians().clamp(-MAX_PITCH_RAD, MAX_PITCH_RAD),
            },
            speed_m_s: START_SPEED_M_S,
            velocity: DVec3::ZERO,
            glide: None,
        };
        camera.keep_above(ground);
        camera
    }

    pub(super) fn placement(&self, ground: &Ground) -> Placement {
        let position = self.view.position.truncate();
        Placement {
            position,
            height_m: self.view.position.z - ground.standing_glimpse(position),
            yaw_deg: self.view.yaw_rad.to_degrees(),
            pitch_deg: self.view.pitch_rad.to_degrees(),
        }
    }

    pub(super) fn fly(&mut self, controls: &Controls, frame_s: f64, ground: &Ground) {
        self.glide.take_if(|_| controls.thrust != DVec3::ZERO);
        self.glide_on(frame_s.min(LONGEST_FRAME_S), ground);
        let turn = controls.look * RAD_PER_MOUSE_COUNT;
        self.view.yaw_rad = short_way_rad(self.view.yaw_rad - turn.x);
        self.view.pitch_rad = (self.view.pitch_rad - turn.y).clamp(-MAX_PITCH_RAD, MAX_PITCH_RAD);
        let (slowest, fastest) = SPEED_RANGE_M_S.into_inner();
        self.speed_m_s = (self.speed_m_s * SPEED_PER_NOTCH.powf(controls.wheel_notches)).clamp(slowest, fastest);

        let thrust = controls.thrust;
        let heading =
            (self.view.forward() * thrust.x - self.view.right() * thrust.y + DVec3::Z * thrust.z).normalize_or_zero();
        let wanted = heading * self.speed_m_s * if controls.boost { BOOST } else { 1.0 };
        // The easing is integrated exactly, so the path is the same at any frame rate.
        let frame_s = frame_s.min(LONGEST_FRAME_S);
        let eased = (wanted - self.velocity) * (1.0 - (-frame_s / EASING_S).exp());
        self.view.position += wanted * frame_s - eased * EASING_S;
        self.velocity += eased;
        if wanted == DVec3::ZERO && self.velocity.length() < AT_REST_M_S {
            self.velocity = DVec3::ZERO;
        }
        self.keep_above(ground);
    }

    /// Flies to a view of a place, unless the pilot takes over.
    pub(super) fn glide_to(&mut self, place: DVec2) {
        let stand_off = DVec2::from_angle(self.view.yaw_rad) * GLIDE_HEIGHT_M / (-GLIDE_PITCH_RAD).tan();
        self.glide = Some(Glide { from: self.view, to: place - stand_off, progress: 0.0 });
    }

    fn glide_on(&mut self, frame_s: f64, ground: &Ground) {
        let Some(Glide { from, to, progress }) = self.glide else { return };
        let distance_m = from.position.truncate().distance(to);
        let progress = (progress + frame_s / (1.0 + distance_m.sqrt() / 30.0)).min(1.0);
        let eased = progress * progress * (3.0 - 2.0 * progress);
        // It arcs, to clear what lies between and to show the way.
        let arc = DVec3::Z * distance_m.min(8000.0) * 0.6 * eased * (1.0 - eased);
        self.view.position = from.position.lerp(to.extend(ground.glimpse(to) + GLIDE_HEIGHT_M), eased) + arc;
        self.view.pitch_rad = from.pitch_rad + (GLIDE_PITCH_RAD - from.pitch_rad) * eased;
        self.glide = (progress < 1.0).then_some(Glide { from, to, progress });
    }

    pub(super) fn keep_above(&mut self, ground: &Ground) {
        if let Some(room) = ground.tunnel_round(self.view.position) {
            self.view.position.z = self.view.position.z.clamp(room.start + MIN_HEIGHT_M, room.end - MIN_HEIGHT_M / 2.0);
            return;
        }
        let ground_m = ground.standing_glimpse(self.view.position.truncate());
        self.view.position.z = self.view.position.z.min(MAX_HEIGHT_M).max(ground_m + MIN_HEIGHT_M);
    }

    pub(super) fn is_moving(&self) -> bool {
        self.velocity != DVec3::ZERO || self.glide.is_some()
    }
}

/// A share of the way along a smooth path through views, which turns the short way from each to the next.
pub(super) fn view_along(views: &[Camera], share: f64) -> Camera {
    let last = views.len() - 1;
    let (leg, part) = ((share * last as f64).floor(), (share * last as f64).fract());
    let mut round = [-1.0, 0.0, 1.0, 2.0].map(|offset| views[((leg + offset).max(0.0) as usize).min(last)]);
    for index in 1..4 {
        let before_rad = round[index - 1].yaw_rad;
        round[index].yaw_rad = before_rad + short_way_rad(round[index].yaw_rad - before_rad);
    }
    let along = |[a, b, c, d]: [DVec3; 4]| {
        Hermite { from: b, from_tangent: (c - a) / 2.0, to: c, to_tangent: (d - b) / 2.0 }.point(part)
    };
    let angles = along(round.map(|view| DVec3::new(view.yaw_rad, view.pitch_rad, 0.0)));
    Camera {
        position: along(round.map(|view| view.position)),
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
        FlyCamera::new(Placement { position: DVec2::ZERO, height_m, yaw_deg: 30.0, pitch_deg }, ground)
    }

    #[test]
    fn a_dive_into_mountains_stays_above_them() {
        let ground = mountains();
        let mut camera = camera(-50.0, -40.0, &ground);
        for _ in 0..500 {
            camera.fly(&Controls { thrust: DVec3::X, boost: true, ..Controls::default() }, 0.05, &ground);
            assert!(camera.placement(&ground).height_m > 1.0);
        }
        assert!(camera.view.position.truncate().length() > 2000.0);
    }

    #[test]
    fn a_glide_ends_looking_at_its_place_unless_the_pilot_takes_over() {
        let ground = Ground::new(HeightField::new(&TerrainSettings { height_m: 0.0, ..Default::default() }), &[]);
        let place = DVec2::new(3000.0, -800.0);
        let [left_alone, taken_over] = [DVec3::ZERO, DVec3::Z].map(|thrust| {
            let mut camera = camera(20.0, 5.0, &ground);
            camera.glide_to(place);
            (0..100).for_each(|_| camera.fly(&Controls { thrust, ..Controls::default() }, 0.05, &ground));
            camera.view
        });
        assert!(left_alone.forward().angle_between(place.extend(0.0) - left_alone.position) < 1e-3);
        assert!(taken_over.position.truncate().length() < 1.0);
    }

    #[test]
    fn the_path_is_the_same_at_any_frame_rate() {
        let ground = mountains();
        let [slow, fast] = [10, 240].map(|frames| {
            let mut camera = camera(2000.0, 0.0, &ground);
            let controls = Controls { thrust: DVec3::ONE, ..Controls::default() };
            (0..frames).for_each(|_| camera.fly(&controls, 1.0 / f64::from(frames), &ground));
            camera.view.position
        });
        assert!(slow.distance(fast) < 1e-6 && slow.truncate().length() > 20.0);
    }
}
