//! The user's car as a rigid body in the world: it rolls on the floor under its wheels, flies off crests, and is pushed
//! out of whatever it hits.

use glam::{DVec2, DVec3, FloatExt, Vec2};

use super::controls::DriveControls;
use super::ground::{DrivingGround, Floor};
use crate::geom::{OrientedBox, Penetration};
use crate::traffic::model::dynamic_bicycle::{
    self, BicycleInput, BicycleState, GRAVITY_M_S2, MASS_KG, TO_REAR_AXLE_M, Traction, YAW_INERTIA_KG_M2,
};
use crate::traffic::query::view::BodyPose;
use crate::traffic::vehicle_type::{VehicleBody, VehicleKind};

pub(super) const BODY: VehicleBody = VehicleKind::Car.body();
/// The centre of mass lies this far ahead of the middle of the body.
const MASS_AHEAD_M: f32 = TO_REAR_AXLE_M - BODY.axle_to_centre_m();
/// The place of the front left wheel from the middle of the body. The others mirror it.
const WHEEL_M: Vec2 = Vec2::new(BODY.wheelbase_m / 2.0, 0.77);
/// The tyres keep their grip while the body is this far above its place on the floor.
const SUSPENSION_TRAVEL_M: f64 = 0.2;
/// A wheel hangs over an edge if its floor is this much lower than the middle of the five floors under the car.
const OVER_EDGE_M: f64 = 0.9;
/// The time constant with which the body tilts to the floor.
const TILT_S: f32 = 0.06;
/// The share of full steering that the hands turn in a second, away from the centre and back to it.
const STEERING_PER_S: [f32; 2] = [2.5, 5.0];
/// With no throttle the car is held below this speed, as by a hill-start aid.
const HOLD_M_S: f32 = 0.15;
/// Deeper water than this stops the engine, and water slows the car at this rate for each metre of its depth.
const WADING_DEPTH_M: f32 = 0.5;
const WATER_DRAG_PER_M_S: f32 = 2.5;
/// Bodywork crumples, so little of the closing speed comes back, and it slides along what it has hit.
const RESTITUTION: f32 = 0.15;
const BODY_FRICTION: f32 = 0.3;
/// A body is pushed this much clear of what it has hit, so that it does not catch on the next piece of the same wall.
const SKIN_M: f32 = 0.002;

#[derive(Clone, Copy, Debug)]
pub(super) struct Chassis {
    /// The middle of the body's footprint, at the level of the tyres' contact.
    pub centre: DVec3,
    pub heading: Vec2,
    pub motion: BicycleState,
    climb_m_s: f32,
    /// The body's rise over run toward its nose, and toward its left.
    pub tilt: Vec2,
    /// The share of full steering that the wheel is at.
    steer: f32,
    traction: Traction,
    water_depth_m: f32,
    /// The distance that the wheels have rolled forward, less what they have rolled back.
    pub rolled_m: f64,
}

impl Chassis {
    pub(super) fn new(pose: BodyPose, speed_m_s: f32) -> Self {
        Self {
            centre: pose.centre,
            heading: pose.heading.normalize(),
            motion: BicycleState { velocity: Vec2::X * speed_m_s, ..BicycleState::default() },
            climb_m_s: speed_m_s * pose.grade,
            tilt: Vec2::new(pose.grade, 0.0),
            steer: 0.0,
            traction: Traction::ASPHALT,
            water_depth_m: 0.0,
            rolled_m: 0.0,
        }
    }

    pub(super) fn pose(&self) -> BodyPose {
        BodyPose { centre: self.centre, heading: self.heading, grade: self.tilt.x }
    }

    pub(super) fn footprint(&self) -> OrientedBox {
        BODY.footprint(self.centre.truncate(), self.heading)
    }

    pub(super) fn rear_axle(&self) -> DVec2 {
        self.centre.truncate() - (self.heading * BODY.axle_to_centre_m()).as_dvec2()
    }

    /// The speed along the heading, which is negative in reverse.
    pub(super) fn speed_m_s(&self) -> f32 {
        self.motion.velocity.x
    }

    /// The velocity on the map.
    pub(super) fn velocity(&self) -> Vec2 {
        self.heading.rotate(self.motion.velocity)
    }

    pub(super) fn wheel_angle_rad(&self) -> f32 {
        self.steer * dynamic_bicycle::max_wheel_angle_rad(self.speed_m_s())
    }

    pub(super) fn is_flooded(&self) -> bool {
        self.water_depth_m > WADING_DEPTH_M
    }

    /// The height of the plane of the tyres' contact at a place.
    pub(super) fn level_at(&self, place: DVec2) -> f64 {
        self.centre.z + f64::from(self.heading.rotate(self.tilt).dot((place - self.centre.truncate()).as_vec2()))
    }

    /// Rolls on the map for at most the model's longest step.
    pub(super) fn roll(&mut self, controls: &DriveControls, step_s: f32) {
        let to_turn = controls.steer - self.steer;
        let most = STEERING_PER_S[usize::from(to_turn * self.steer < 0.0)] * step_s;
        self.steer += to_turn.clamp(-most, most);
        let gear = if controls.reverse { -1.0 } else { 1.0 };
        let throttle = if self.is_flooded() { 0.0 } else { gear * controls.throttle };
        let input = BicycleInput { throttle, brake: controls.brake, steer: self.steer, handbrake: controls.handbrake };
        self.motion.step(input, self.traction, step_s);
        self.motion.velocity *= 1.0 - WATER_DRAG_PER_M_S * self.water_depth_m * step_s;
        let is_slow = self.motion.velocity.length().max(self.motion.yaw_rate_rad_s.abs()) < HOLD_M_S;
        if is_slow && throttle.abs() <= controls.brake && self.tilt.length() < self.traction.friction {
            (self.motion.velocity, self.motion.yaw_rate_rad_s) = (Vec2::ZERO, 0.0);
        }
        let before = self.heading;
        self.heading = before.rotate(Vec2::from_angle(self.motion.yaw_rate_rad_s * step_s)).normalize();
        let moved = self.velocity() * step_s + (before - self.heading) * MASS_AHEAD_M;
        self.centre += moved.as_dvec2().extend(0.0);
        self.rolled_m += f64::from(self.speed_m_s() * step_s);
    }

    /// Lets the car fall for the time that it has just rolled, and lands it on the floor under its wheels.
    pub(super) fn settle(&mut self, ground: &dyn DrivingGround, step_s: f32) {
        let before_z = self.centre.z;
        self.climb_m_s -= GRAVITY_M_S2 * step_s;
        self.centre.z += f64::from(self.climb_m_s * step_s);
        // The floor is sought from the higher of the two levels, or a fast fall would pass through a deck.
        let lift_m = (before_z - self.centre.z).max(0.0);
        let floor_at = |[ahead, left]: [f32; 2]| {
            let place = self.centre.truncate() + self.heading.rotate(WHEEL_M * Vec2::new(ahead, left)).as_dvec2();
            ground.floor(place.extend(self.level_at(place).max(self.centre.z) + lift_m))
        };
        let floors = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0], [0.0, 0.0]].map(floor_at);
        let (level_z, slope) = supporting_plane(floors.map(|floor| floor.z));
        let paved_share = floors.iter().filter(|floor| floor.is_paved).count() as f32 / floors.len() as f32;
        let [.., Floor { water_depth_m, .. }] = floors;
        let is_grounded = self.centre.z < level_z + SUSPENSION_TRAVEL_M;
        self.water_depth_m = if is_grounded { water_depth_m } else { 0.0 };
        self.traction = Traction::AIRBORNE;
        if is_grounded {
            let (soft, hard) = (Traction::GRASS, Traction::ASPHALT);
            self.traction = Traction {
                friction: soft.friction.lerp(hard.friction, paved_share) / (1.0 + slope.length_squared()),
                rolling_resistance: soft.rolling_resistance.lerp(hard.rolling_resistance, paved_share),
            };
            self.tilt = self.tilt.lerp(slope.clamp_length_max(1.2), (step_s / TILT_S).min(1.0));
        }
        if self.centre.z <= level_z {
            self.centre.z = level_z;
            // The floor takes the velocity along its normal, which also leaves the pull of gravity down a slope.
            let into_floor_m_s =
                (self.motion.velocity.dot(slope) - self.climb_m_s).max(0.0) / (1.0 + slope.length_squared());
            let is_held = self.motion.velocity == Vec2::ZERO && slope.length() < self.traction.friction;
            (self.motion.velocity, self.climb_m_s) = match is_held {
                true => (Vec2::ZERO, 0.0),
                false => (self.motion.velocity - slope * into_floor_m_s, self.climb_m_s + into_floor_m_s),
            };
        }
    }

    /// Moves the car out of a body that does not give way, and takes the impulse. Returns the closing speed.
    pub(super) fn collide(&mut self, Penetration { normal, depth_m, point }: Penetration, other_velocity: Vec2) -> f32 {
        let lever = (point - self.centre.truncate()).as_vec2() - self.heading * MASS_AHEAD_M;
        self.centre += (normal * (depth_m + SKIN_M)).as_dvec2().extend(0.0);
        let relative = self.velocity() + lever.perp() * self.motion.yaw_rate_rad_s - other_velocity;
        let closing_m_s = (-relative.dot(normal)).max(0.0);
        let mass_along_kg =
            |direction: Vec2| 1.0 / (1.0 / MASS_KG + lever.perp_dot(direction).powi(2) / YAW_INERTIA_KG_M2);
        let push_n_s = (1.0 + RESTITUTION) * closing_m_s * mass_along_kg(normal);
        let rub_n_s = -relative.dot(normal.perp()) * mass_along_kg(normal.perp());
        let impulse_n_s =
            normal * push_n_s + normal.perp() * rub_n_s.clamp(-BODY_FRICTION * push_n_s, BODY_FRICTION * push_n_s);
        let gain_m_s = Vec2::new(impulse_n_s.dot(self.heading), self.heading.perp_dot(impulse_n_s)) / MASS_KG;
        self.motion.velocity += gain_m_s;
        self.motion.yaw_rate_rad_s += lever.perp_dot(impulse_n_s) / YAW_INERTIA_KG_M2;
        // A car that is stopped on a slope must not keep the climb that its speed gave it.
        self.climb_m_s += (gain_m_s.dot(self.tilt)).min(0.0);
        closing_m_s
    }
}

/// The height and the slope of the plane that a car rests on, from the floors under its front left, front right, rear
/// left and rear right wheels, and under its middle. A wheel that hangs over an edge follows the opposite one.
fn supporting_plane(floors_z: [f64; 5]) -> (f64, Vec2) {
    let mut sorted = floors_z;
    sorted.sort_by(f64::total_cmp);
    let median_z = sorted[2];
    let [front_left, front_right, rear_left, rear_right] = [0, 1, 2, 3].map(|wheel| {
        let is_over_edge = floors_z[wheel] < median_z - OVER_EDGE_M;
        if is_over_edge {
            floors_z[wheel].max(2.0 * median_z - floors_z[3 - wheel].max(median_z))
        } else {
            floors_z[wheel]
        }
    });
    let rises_m = DVec2::new(
        front_left + front_right - rear_left - rear_right,
        front_left + rear_left - front_right - rear_right,
    );
    ((front_left + front_right + rear_left + rear_right) / 4.0, rises_m.as_vec2() / (4.0 * WHEEL_M))
}
