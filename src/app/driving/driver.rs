//! Whether the user is at the wheel, and the commands that take the car over, drive it and hand it back.

use anyhow::{Context, Result, ensure};
use glam::DVec2;

use super::controls::ControlMapper;
use super::input::DriverInput;
use crate::roads::VehicleClass;
use crate::traffic::{Blinker, DriveCommand, HeadLamps, TripId, VehicleKind};
use crate::world::World;

/// If no car is within this distance of the place that the user looks at, a new one is started there.
const MAX_TAKE_DISTANCE_M: f64 = 250.0;

#[derive(Default)]
enum DriverState {
    #[default]
    Away,
    /// Workers are building the ground for the car that this command will give the user.
    Preparing(DriveCommand),
    AtWheel(ControlMapper),
}

#[derive(Default)]
pub(in crate::app) struct HumanDriver {
    state: DriverState,
}

impl HumanDriver {
    pub(in crate::app) fn new(is_at_wheel: bool) -> Self {
        let state = if is_at_wheel { DriverState::AtWheel(ControlMapper::default()) } else { DriverState::Away };
        Self { state }
    }

    pub(in crate::app) fn is_at_wheel(&self) -> bool {
        matches!(self.state, DriverState::AtWheel(_))
    }

    /// Starts to take over the user's own car if there is one, or else the chosen vehicle, or else the car nearest to
    /// a place. [`Self::update`] completes it.
    pub(in crate::app) fn ask_for_car(&mut self, world: &World, chosen: Option<TripId>, place: DVec2) -> Result<()> {
        ensure!(!world.simulation().is_replaying(), "the drive is still being replayed");
        let (traffic, network) = (world.traffic(), world.network());
        let chosen = traffic.vehicle(TripId::USER).or_else(|| traffic.vehicle(chosen?));
        let nearest = traffic.nearest_car(place).filter(|(_, at)| at.distance(place) < MAX_TAKE_DISTANCE_M);
        self.state = DriverState::Preparing(match (chosen, nearest) {
            (Some(vehicle), _) => {
                ensure!(vehicle.kind == VehicleKind::Car, "a {} cannot be driven, only a car", vehicle.kind.name());
                DriveCommand::Take(vehicle.id)
            }
            (None, Some((trip, _))) => DriveCommand::Take(trip),
            (None, None) => {
                let road = network.nearest_position_open_to(VehicleClass::Car, place);
                let road = road.context("there is no road to drive on")?;
                // The place is moved only as far as the edge of the road, so that it still tells the two sides apart.
                let centre = network.links[road.link].centre.point_at(road.along_m).truncate();
                DriveCommand::Start(centre + (place - centre).clamp_length_max(3.0))
            }
        });
        Ok(())
    }

    /// Leaves the wheel to an AI driver, or gives up waiting for a car.
    pub(in crate::app) fn hand_back(&mut self, world: &mut World) -> Result<()> {
        match std::mem::take(&mut self.state) {
            DriverState::AtWheel(_) => world.simulation_mut().drive(DriveCommand::Release),
            DriverState::Away | DriverState::Preparing(_) => Ok(()),
        }
    }

    pub(in crate::app) fn signal(&mut self, blinker: Blinker) {
        if let DriverState::AtWheel(mapper) = &mut self.state {
            mapper.signal(blinker);
        }
    }

    /// Moves the head lamps' switch on, and returns its new position.
    pub(in crate::app) fn cycle_head_lamps(&mut self) -> Option<HeadLamps> {
        let DriverState::AtWheel(mapper) = &mut self.state else { return None };
        Some(mapper.cycle_head_lamps())
    }

    /// Gives the car this frame's controls, or takes it over once its ground is built. It never waits.
    pub(in crate::app) fn update(&mut self, world: &mut World, input: &DriverInput, frame_s: f64) -> Result<()> {
        self.state = match (std::mem::take(&mut self.state), world.traffic().user_car()) {
            (DriverState::Preparing(command), _) => {
                let place = match command {
                    DriveCommand::Take(trip) => world.traffic().vehicle(trip).map(|it| it.pose.centre.truncate()),
                    _ => command.position(),
                };
                if world.prepare_to_drive(place.context("the vehicle's trip is over")?) {
                    world.simulation_mut().drive(command)?;
                    DriverState::AtWheel(ControlMapper::default())
                } else {
                    DriverState::Preparing(command)
                }
            }
            (DriverState::AtWheel(mut mapper), Some(car)) => {
                let controls = mapper.controls(input, &car.view, frame_s);
                if controls != car.controls {
                    world.simulation_mut().drive(DriveCommand::Controls(controls))?;
                }
                DriverState::AtWheel(mapper)
            }
            (DriverState::AtWheel(_), None) | (DriverState::Away, _) => DriverState::Away,
        };
        Ok(())
    }
}
