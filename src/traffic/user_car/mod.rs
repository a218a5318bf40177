//! The car that the user drives, which is a rigid body on tyres and not a vehicle in a lane.
//!
//! A tick begins by publishing where the car is, for the others to react to, and ends by moving it. The controls are read
//! only then, so they may be set while a tick is being prepared. docs/driving.md explains the model.

mod autopilot;
mod chassis;
mod contacts;
pub(crate) mod controls;
pub(crate) mod ground;
mod nearby;
mod obstruction;
mod placement;
mod reactions;
mod road_position;
mod sighting;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use self::autopilot::Autopilot;
use self::chassis::{BODY, Chassis};
pub(crate) use self::contacts::ContactCounts;
use self::contacts::Contacts;
use self::controls::{DriveCommand, DriveControls, DriveError};
use self::ground::DrivingGround;
use self::nearby::{bodies_near, fixed_bodies_near};
use self::obstruction::Obstruction;
use super::commit::trip_end::end_trip;
use super::ids::{Appearance, TripId};
use super::model::dynamic_bicycle::MAX_STEP_S;
use super::motion::kinematics::STANDING_M_S;
use super::pedestrians::Pedestrians;
use super::query::view::{BodyPose, VehicleView, vehicle_view};
use super::routing::reroute::RoutingContext;
use super::state::trip_ledger::TripOutcome;
use super::traffic_state::TrafficState;
use super::vehicle_type::VehicleKind;
use crate::roads::Network;

/// The floor is sampled once in this many steps of the tyres.
const STEPS_PER_FLOOR_SAMPLE: u32 = 2;
/// The user is warned of a start that is this far from the place that was asked for.
const FAR_START_M: f64 = 500.0;
/// A car that is placed further than this from where it was has jumped, and may have landed on another vehicle.
const JUMP_M: f64 = 1.0;
/// A vehicle that has touched the user's car stops for this long, with its hazard lights on.
const STOP_AFTER_CONTACT_S: f32 = 4.0;

/// The user's car as the window and the reports show it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UserCarStatus {
    pub view: VehicleView,
    pub controls: DriveControls,
    /// Whether an AI driver is steering the car back into a lane, and ignores the user's controls.
    pub is_handing_back: bool,
    /// Whether water has stopped the engine.
    pub is_flooded: bool,
}

/// The totals over all of the user's drives.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DriveTotals {
    pub distance_m: f64,
    pub contacts: ContactCounts,
    /// The trip that the car began when it was last handed back.
    pub handed_to: Option<TripId>,
}

struct Car {
    chassis: Chassis,
    previous: BodyPose,
    appearance: Appearance,
    controls: DriveControls,
    standing_s: f32,
    /// The AI driver who steers the car once the user has let go.
    autopilot: Option<Autopilot>,
}

#[derive(Default)]
pub(crate) struct UserCar {
    car: Option<Car>,
    /// Without a ground, the car stays where it is.
    ground: Option<Arc<dyn DrivingGround>>,
    contacts: Contacts,
    obstruction: Obstruction,
    distance_m: f64,
    handed_to: Option<TripId>,
}

impl Car {
    fn new(pose: BodyPose, speed_m_s: f32, appearance: Appearance) -> Self {
        let (chassis, controls) = (Chassis::new(pose, speed_m_s), DriveControls::default());
        Self { chassis, previous: pose, appearance, controls, standing_s: 0.0, autopilot: None }
    }

    fn put_in_nearest_lane(&mut self, network: &Network, state: &TrafficState) -> Result<(), DriveError> {
        let pose =
            placement::nearest_free_pose(network, state, self.chassis.centre.truncate(), Some(self.chassis.heading));
        let pose = pose.ok_or(DriveError::NoRoom)?;
        (self.chassis, self.previous, self.standing_s) = (Chassis::new(pose, 0.0), pose, 0.0);
        Ok(())
    }
}

impl UserCar {
    pub(crate) fn set_ground(&mut self, ground: Arc<dyn DrivingGround>) {
        self.ground = Some(ground);
    }

    pub(crate) fn set_controls(&mut self, controls: DriveControls) {
        self.car.iter_mut().filter(|car| car.autopilot.is_none()).for_each(|car| car.controls = controls);
    }

    pub(crate) fn execute(
        &mut self,
        network: &Network,
        state: &mut TrafficState,
        command: DriveCommand,
    ) -> Result<(), DriveError> {
        match (command, &mut self.car) {
            (DriveCommand::Controls(controls), _) => {
                self.set_controls(controls);
                return Ok(());
            }
            (DriveCommand::Take(TripId::USER), Some(car)) => {
                (car.autopilot, car.controls) = (None, DriveControls::default())
            }
            (DriveCommand::Take(_) | DriveCommand::Start(_), Some(_)) => return Err(DriveError::AlreadyDriving),
            (DriveCommand::Release | DriveCommand::Reset, None) => return Err(DriveError::NotDriving),
            (DriveCommand::Take(trip), None) => {
                let id = state.vehicles.find(trip).filter(|&id| state.vehicles.type_of(id).kind == VehicleKind::Car);
                let id = id.ok_or(DriveError::NoSuchCar(trip.0))?;
                let view = vehicle_view(network, state, id);
                end_trip(network, state, id, TripOutcome::Retired);
                self.car =
                    Some(Car { previous: view.previous, ..Car::new(view.pose, view.speed_m_s, view.appearance) });
            }
            (DriveCommand::Start(place), None) => {
                let pose = placement::nearest_free_pose(network, state, place, None).ok_or(DriveError::NoRoom)?;
                let distance_m = pose.centre.truncate().distance(place);
                if distance_m > FAR_START_M {
                    log::warn!("the nearest free lane to {:.0},{:.0} is {distance_m:.0} m away", place.x, place.y);
                }
                self.car = Some(Car::new(pose, 0.0, TripId::USER.into()));
            }
            (DriveCommand::Place(placement), old) => {
                let (pose, previous) = (placement.pose_after(0.0), placement.pose_after(-state.clock.step_s()));
                let appearance = old.as_ref().map_or(TripId::USER.into(), |car| car.appearance);
                let car = Car { previous, ..Car::new(pose, placement.speed_m_s, appearance) };
                self.obstruction.clear(network, state);
                if old.as_ref().is_none_or(|old| old.chassis.centre.distance(pose.centre) > JUMP_M) {
                    placement::retire_vehicles_under(network, state, &car.chassis);
                }
                self.car = Some(car);
            }
            (DriveCommand::Release, Some(car)) => {
                (car.autopilot, car.standing_s) = (car.autopilot.or(Some(Autopilot::default())), 0.0)
            }
            (DriveCommand::Reset, Some(car)) => {
                self.obstruction.clear(network, state);
                car.put_in_nearest_lane(network, state)?;
            }
        }
        self.sight(network, state);
        Ok(())
    }

    /// Takes the car out of the lanes of a network that the traffic is about to leave.
    pub(crate) fn leave_network(&mut self, network: &Network, state: &mut TrafficState) {
        self.obstruction.clear(network, state);
        state.user.set_sighting(None);
    }

    /// Whether there is a car, or the others have yet to be told that it has gone.
    pub(crate) fn is_present(&self, state: &TrafficState) -> bool {
        self.car.is_some() || state.user.sighting().is_some()
    }

    /// Completes a hand-back if it can, and then tells the drivers, the people and the signals where the car is.
    pub(crate) fn begin_tick(&mut self, context: &mut RoutingContext) {
        self.hand_back_if_in_lane(context);
        let (network, state) = (context.network, &mut *context.state);
        self.sight(network, state);
        self.obstruction.update(network, state);
        reactions::limit_vehicles(network, state);
        reactions::call_signals(network, state);
    }

    fn sight(&self, network: &Network, state: &mut TrafficState) {
        // A car that is being handed back is about to move, and must not be taken for a breakdown.
        let standing_s = |car: &Car| if car.autopilot.is_some() { car.standing_s.min(1.0) } else { car.standing_s };
        let sight = |car: &Car| sighting::sight(network, &car.chassis, car.controls.blinker, standing_s(car));
        state.user.set_sighting(self.car.as_ref().map(sight));
    }

    fn hand_back_if_in_lane(&mut self, context: &mut RoutingContext) {
        let Some(car @ Car { autopilot: Some(_), .. }) = &mut self.car else { return };
        let network = context.network;
        self.obstruction.clear(network, context.state);
        if car.autopilot.is_some_and(|autopilot| autopilot.has_given_up(car.standing_s)) {
            // With no room in any lane, the car waits as long again.
            (car.autopilot, car.standing_s) = (Some(Autopilot::default()), 0.0);
            car.put_in_nearest_lane(network, context.state).ok();
        }
        let fit = sighting::followed_path(&sighting::paths_under(network, &car.chassis), car.chassis.heading);
        if let Some(trip) = fit.and_then(|fit| placement::start_trip(context, &car.chassis, fit, car.appearance)) {
            (self.car, self.handed_to) = (None, Some(trip));
        }
    }

    /// Moves the car through the tick that the others have just made.
    pub(crate) fn drive(&mut self, network: &Network, state: &mut TrafficState, pedestrians: &Pedestrians) {
        let (Some(car), Some(ground)) = (&mut self.car, self.ground.as_deref()) else { return };
        let (clock, chassis, others) = (state.clock, &mut car.chassis, (network, &*state, pedestrians));
        let start = chassis.centre.truncate();
        let bodies_within = |fixed_m: f32, others_m: f32| {
            let mut bodies = fixed_bodies_near(ground, start, fixed_m);
            bodies.extend(bodies_near(others, start, others_m.into()));
            bodies
        };
        if let Some(driver) = &mut car.autopilot {
            let bodies = bodies_within(autopilot::PROBE_M + BODY.length_m, autopilot::SIGHT_M);
            car.controls = driver.controls(network, state, chassis, &bodies);
        }
        car.previous = chassis.pose();
        // The reach allows for a vehicle that knocks the car along within the tick.
        let reach_m = BODY.length_m + (chassis.velocity().length() + 10.0) * clock.step_s();
        let bodies = bodies_within(reach_m, reach_m);
        let samples = (clock.step_s() / (MAX_STEP_S * STEPS_PER_FLOOR_SAMPLE as f32) - 1e-3).ceil() as u32;
        let step_s = clock.step_s() / (samples * STEPS_PER_FLOOR_SAMPLE) as f32;
        for steps_left in (0..samples * STEPS_PER_FLOOR_SAMPLE).rev() {
            chassis.roll(&car.controls, step_s);
            self.contacts.resolve(chassis, &bodies, steps_left as f32 * step_s, clock);
            if steps_left % STEPS_PER_FLOOR_SAMPLE == 0 {
                chassis.settle(ground, step_s * STEPS_PER_FLOOR_SAMPLE as f32);
            }
        }
        let moved_m = chassis.centre.truncate().distance(start);
        self.distance_m += moved_m;
        car.standing_s =
            if (moved_m as f32) < STANDING_M_S * clock.step_s() { car.standing_s + clock.step_s() } else { 0.0 };
        for id in self.contacts.newly_struck(clock.now()).filter_map(|trip| state.vehicles.find(trip)) {
            state.user.strike(id, clock.after(STOP_AFTER_CONTACT_S));
        }
    }

    pub(crate) fn status(&self) -> Option<UserCarStatus> {
        let Car { chassis, previous, appearance, controls, autopilot, .. } = *self.car.as_ref()?;
        let view = VehicleView {
            appearance,
            previous,
            bank: chassis.tilt.y,
            speed_m_s: chassis.speed_m_s(),
            wheel_angle_rad: chassis.wheel_angle_rad(),
            acceleration_m_s2: chassis.motion.acceleration_m_s2,
            rolled_m: chassis.rolled_m as f32,
            is_driven: true,
            blinker: controls.blinker,
            head_lamps: controls.head_lamps,
            braking: controls.brake > 0.0,
            ..VehicleView::at_rest(TripId::USER, VehicleKind::Car, chassis.pose())
        };
        Some(UserCarStatus { view, controls, is_handing_back: autopilot.is_some(), is_flooded: chassis.is_flooded() })
    }

    pub(crate) fn totals(&self) -> DriveTotals {
        DriveTotals { distance_m: self.distance_m, contacts: self.contacts.counts, handed_to: self.handed_to }
    }
}
