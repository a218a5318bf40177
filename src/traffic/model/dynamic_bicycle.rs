//! The dynamic bicycle model of the user's car: one tyre for each axle, whose force follows its slip and its load.
//!
//! The car is a front-wheel-drive family hatchback with anti-lock brakes, traction control and stability control.
//! Vectors are in the car's frame, with x forward and y to the left.

use glam::Vec2;

use crate::traffic::vehicle_type::VehicleKind;

pub(crate) const GRAVITY_M_S2: f32 = 9.81;
/// The mass with a driver and fuel, and the moment of inertia about the vertical axis.
pub(crate) const MASS_KG: f32 = 1380.0;
pub(crate) const YAW_INERTIA_KG_M2: f32 = 2300.0;
const WHEELBASE_M: f32 = VehicleKind::Car.body().wheelbase_m;
/// The distances from the centre of mass to the axles, and its height, which sets the weight transfer.
pub(crate) const TO_REAR_AXLE_M: f32 = 1.55;
const TO_FRONT_AXLE_M: f32 = WHEELBASE_M - TO_REAR_AXLE_M;
const MASS_HEIGHT_M: f32 = 0.55;
/// The time constant with which the springs shift the weight.
const WEIGHT_TRANSFER_S: f32 = 0.08;

/// The mean power at the wheels through the gears, and the most force that first gear gives.
const POWER_W: f32 = 72_000.0;
const MAX_DRIVE_N: f32 = 6500.0;
const TOP_REVERSE_M_S: f32 = 8.0;
/// Half the air's density times the drag area.
const DRAG_KG_M: f32 = 0.38;
const ENGINE_BRAKING_M_S2: f32 = 0.45;
/// The braking that the pedal asks for when it is fully down, which is a little more than asphalt gives.
pub(crate) const FULL_BRAKING_M_S2: f32 = 11.0;
/// The shares of their grip that the front and the rear brakes may use. The rear keeps more, so the car runs straight.
const BRAKE_GRIP_SHARES: [f32; 2] = [0.97, 0.75];
/// At full steering, the tyres give up these shares of their grip to drive and brake with, so that they still corner.
const STEERING_RESERVES: [f32; 2] = [0.2, 0.5];

/// The sideways force for each radian of slip, as a multiple of the load. A stiffer rear makes the car understeer.
const CORNERING_STIFFNESS_PER_RAD: [f32; 2] = [13.0, 18.0];
/// Slip is measured against at least this speed, since its angle has no meaning at rest.
const MIN_SLIP_SPEED_M_S: f32 = 1.5;
/// The angle of the front wheel at full lock.
const LOCK_RAD: f32 = 0.587;
/// At speed, full steering asks for this sideways acceleration, which is about all that the tyres have.
const FULL_STEERING_M_S2: f32 = 9.5;
/// The extra wheel angle that a steady turn needs for each m/s² sideways.
const UNDERSTEER_RAD_S2_M: f32 =
    (1.0 / CORNERING_STIFFNESS_PER_RAD[0] - 1.0 / CORNERING_STIFFNESS_PER_RAD[1]) / GRAVITY_M_S2;
/// Stability control allows this much body slip, and then turns the car back by this much for each radian more.
const ALLOWED_SLIP_RAD: f32 = 0.06;
const STABILITY_PER_S2: f32 = 30.0;

/// The longest step at which the tyres' forces are stable at a crawl.
pub(crate) const MAX_STEP_S: f32 = 0.005;

/// What the driver does.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BicycleInput {
    /// From -1, for full throttle in reverse, to 1.
    pub throttle: f32,
    pub brake: f32,
    /// From -1 to 1, positive to the left.
    pub steer: f32,
    pub handbrake: bool,
}

/// What the tyres roll on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Traction {
    pub friction: f32,
    /// The rolling resistance as a share of the weight.
    pub rolling_resistance: f32,
}

impl Traction {
    pub(crate) const ASPHALT: Self = Self { friction: 1.12, rolling_resistance: 0.012 };
    pub(crate) const GRASS: Self = Self { friction: 0.7, rolling_resistance: 0.07 };
    pub(crate) const AIRBORNE: Self = Self { friction: 0.0, rolling_resistance: 0.0 };
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BicycleState {
    /// The velocity of the centre of mass.
    pub velocity: Vec2,
    pub yaw_rate_rad_s: f32,
    /// The acceleration that the springs have settled to, which shifts the weight and leans the body.
    pub acceleration_m_s2: Vec2,
}

/// The angle of the front wheel at full steering, which shrinks with speed so that a key cannot spin the car.
pub(crate) fn max_wheel_angle_rad(speed_m_s: f32) -> f32 {
    wheel_angle_for_rad(FULL_STEERING_M_S2 / speed_m_s.powi(2).max(1.0), speed_m_s).min(LOCK_RAD)
}

/// The angle of the front wheel that holds a steady turn of some curvature.
pub(crate) fn wheel_angle_for_rad(curvature_per_m: f32, speed_m_s: f32) -> f32 {
    (curvature_per_m * WHEELBASE_M).atan() + UNDERSTEER_RAD_S2_M * curvature_per_m * speed_m_s.powi(2)
}

/// The throttle that gives an acceleration on level asphalt.
pub(crate) fn throttle_for(acceleration_m_s2: f32, speed_m_s: f32) -> f32 {
    let resistance_m_s2 = Traction::ASPHALT.rolling_resistance * GRAVITY_M_S2 + DRAG_KG_M * speed_m_s.powi(2) / MASS_KG;
    (acceleration_m_s2 + resistance_m_s2 + ENGINE_BRAKING_M_S2)
        / (full_drive_n(speed_m_s) / MASS_KG + ENGINE_BRAKING_M_S2)
}

fn full_drive_n(speed_m_s: f32) -> f32 {
    (POWER_W / speed_m_s.abs()).min(MAX_DRIVE_N)
}

impl BicycleState {
    /// Advances by at most [`MAX_STEP_S`]. The frame turns with the car, by the new yaw rate times the step.
    pub(crate) fn step(&mut self, input: BicycleInput, traction: Traction, step_s: f32) {
        let (speed_m_s, weight_n) = (self.velocity.x, MASS_KG * GRAVITY_M_S2);
        let transfer_n = MASS_KG * self.acceleration_m_s2.x * MASS_HEIGHT_M / WHEELBASE_M;
        let front_n = (weight_n * TO_REAR_AXLE_M / WHEELBASE_M - transfer_n).clamp(0.1 * weight_n, 0.9 * weight_n);
        let wheels = [Vec2::from_angle(input.steer * max_wheel_angle_rad(speed_m_s)), Vec2::X];
        let governor = if input.throttle < 0.0 { (TOP_REVERSE_M_S + speed_m_s).clamp(0.0, 1.0) } else { 1.0 };
        let drive_n = input.throttle * full_drive_n(speed_m_s) * governor;

        let (mut force_n, mut torque_n_m) = (Vec2::ZERO, 0.0);
        for (axle, (lever_m, load_n)) in
            [(TO_FRONT_AXLE_M, front_n), (-TO_REAR_AXLE_M, weight_n - front_n)].into_iter().enumerate()
        {
            let (wheel, grip_n, is_front) = (wheels[axle], traction.friction * load_n, axle == 0);
            let at_axle = self.velocity + Vec2::Y * (self.yaw_rate_rad_s * lever_m);
            let (rolling_m_s, sliding_m_s) = (at_axle.dot(wheel), wheel.perp_dot(at_axle));
            // No brake does more than stop its wheel within the step.
            let against_rolling =
                |force_n: f32| -force_n.min(rolling_m_s.abs() * load_n / GRAVITY_M_S2 / step_s).copysign(rolling_m_s);
            let on_wheel_n = if input.handbrake && !is_front {
                let locked = Vec2::new(rolling_m_s, sliding_m_s);
                -locked / locked.length().max(MIN_SLIP_SPEED_M_S / 4.0) * 0.8 * grip_n
            } else {
                let engine_n = f32::from(is_front) * MASS_KG * ENGINE_BRAKING_M_S2 * (1.0 - input.throttle.abs());
                let braking_n = input.brake * FULL_BRAKING_M_S2 * load_n / GRAVITY_M_S2 + engine_n;
                let most_n = grip_n * (BRAKE_GRIP_SHARES[axle] - STEERING_RESERVES[axle] * input.steer.abs());
                let along_n = (f32::from(is_front) * drive_n + against_rolling(braking_n)).clamp(-most_n, most_n);
                // What is left of the friction circle is the most that the tyre can give sideways.
                let spare_n = (grip_n.powi(2) - along_n.powi(2)).sqrt().max(1e-3);
                let slip_rad = (sliding_m_s / rolling_m_s.abs().max(MIN_SLIP_SPEED_M_S)).atan();
                let across_n = -spare_n * (CORNERING_STIFFNESS_PER_RAD[axle] * load_n * slip_rad / spare_n).tanh();
                Vec2::new(along_n + against_rolling(traction.rolling_resistance * load_n), across_n)
            };
            let on_body_n = wheel.rotate(on_wheel_n);
            (force_n, torque_n_m) = (force_n + on_body_n, torque_n_m + lever_m * on_body_n.y);
        }
        let acceleration_m_s2 = (force_n - self.velocity * self.velocity.length() * DRAG_KG_M) / MASS_KG;
        let stability_rad_s2 = if input.handbrake { 0.0 } else { self.stability_rad_s2() * traction.friction };
        self.yaw_rate_rad_s += (torque_n_m / YAW_INERTIA_KG_M2 + stability_rad_s2) * step_s;
        self.velocity =
            Vec2::from_angle(-self.yaw_rate_rad_s * step_s).rotate(self.velocity + acceleration_m_s2 * step_s);
        self.acceleration_m_s2 += (acceleration_m_s2 - self.acceleration_m_s2) * (step_s / WEIGHT_TRANSFER_S);
    }

    /// The yaw that braking single wheels adds, to bring a sliding tail back in line.
    fn stability_rad_s2(&self) -> f32 {
        const MOST_RAD_S2: f32 = 4.0;
        const MIN_SPEED_M_S: f32 = 5.0;
        let slip_rad = (self.velocity.y - self.yaw_rate_rad_s * TO_REAR_AXLE_M).atan2(self.velocity.x);
        let excess_rad = slip_rad - slip_rad.clamp(-ALLOWED_SLIP_RAD, ALLOWED_SLIP_RAD);
        (STABILITY_PER_S2 * excess_rad).clamp(-MOST_RAD_S2, MOST_RAD_S2) * f32::from(self.velocity.x > MIN_SPEED_M_S)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Steps a car on asphalt while `goes_on` holds, and returns the time and the distance.
    fn run(
        car: &mut BicycleState,
        input: BicycleInput,
        mut goes_on: impl FnMut(&BicycleState, f32) -> bool,
    ) -> (f32, f32) {
        let (mut time_s, mut distance_m) = (0.0, 0.0);
        while goes_on(car, time_s) && time_s < 300.0 {
            car.step(input, Traction::ASPHALT, MAX_STEP_S);
            (time_s, distance_m) = (time_s + MAX_STEP_S, distance_m + car.velocity.length() * MAX_STEP_S);
        }
        (time_s, distance_m)
    }

    fn at_speed(speed_m_s: f32) -> BicycleState {
        BicycleState { velocity: Vec2::X * speed_m_s, ..BicycleState::default() }
    }

    #[test]
    fn full_steering_never_spins_the_car_whatever_the_speed_and_the_pedals() {
        for speed_m_s in [8.0, 14.0, 25.0, 40.0, 55.0] {
            for (throttle, brake) in [(0.0, 0.0), (1.0, 0.0), (0.0, 0.4), (0.0, 1.0)] {
                let mut car = at_speed(speed_m_s);
                for steer in [1.0, -1.0, 1.0, 0.0] {
                    run(&mut car, BicycleInput { throttle, brake, steer, handbrake: false }, |car, time_s| {
                        let slip_rad = (car.velocity.y - car.yaw_rate_rad_s * TO_REAR_AXLE_M).atan2(car.velocity.x);
                        assert!(
                            car.velocity.length() < 3.0 || slip_rad.abs() < 0.35,
                            "{speed_m_s} {throttle} {brake} {car:?}"
                        );
                        time_s < 1.5
                    });
                }
                assert!(car.yaw_rate_rad_s.abs() < 0.05, "{speed_m_s} {throttle} {brake} {car:?}");
            }
        }
    }

    #[test]
    fn a_steady_turn_at_full_steering_is_near_the_limit_of_grip() {
        let mut car = at_speed(25.0);
        run(&mut car, BicycleInput { throttle: 0.4, steer: 1.0, ..BicycleInput::default() }, |_, time_s| time_s < 3.0);
        assert!((7.0..10.0).contains(&(car.velocity.x * car.yaw_rate_rad_s)), "{car:?}");
    }

    #[test]
    fn the_handbrake_swings_the_tail_out() {
        let mut car = at_speed(15.0);
        run(&mut car, BicycleInput { steer: 1.0, handbrake: true, ..BicycleInput::default() }, |_, time_s| {
            time_s < 1.0
        });
        assert!(car.velocity.to_angle() < -0.5, "{car:?}");
    }

    #[test]
    fn grass_lengthens_the_stop_by_about_the_ratio_of_the_frictions() {
        let input = BicycleInput { brake: 1.0, ..BicycleInput::default() };
        let (on_asphalt_s, _) = run(&mut at_speed(20.0), input, |car, _| car.velocity.x > 0.01);
        let mut car = at_speed(20.0);
        let steps = (0..).take_while(|_| {
            car.step(input, Traction::GRASS, MAX_STEP_S);
            car.velocity.x > 0.01
        });
        assert!((1.35..1.65).contains(&(steps.count() as f32 * MAX_STEP_S / on_asphalt_s)));
    }
}
