//! Vehicles on a network.
//!
//! The traffic is a function of the network, the settings, the seed and the commands with their ticks: no wall clock
//! and no hash-map order enters a result. docs/traffic.md explains the model, and [`tick`] is the place to start reading.
//!
//! | Folder | Holds |
//! |---|---|
//! | [`model`] | The driving formulas, as pure functions |
//! | [`state`], [`motion`] | The owners of the state. `motion` also has the SIMD kernel |
//! | [`decide`] | The drivers' rules, which only read the state |
//! | [`commit`] | The changes that carry those decisions out |
//! | [`routing`], [`demand`] | Routes and destinations, and the sources of new trips |
//! | [`pedestrians`] | The people on foot |
//! | [`user_car`] | The car that the user drives |
//! | [`remap`] | The move to another network, after an edit or a change of regions |
//! | [`query`] | Poses and explanations for the rest of the program |

mod cache_hint;
mod clock;
mod command;
mod commit;
mod decide;
mod demand;
mod driver;
mod error;
mod execute;
mod ids;
mod incident;
mod model;
mod motion;
mod pedestrians;
mod prefetch;
mod prefetch_tuner;
mod query;
mod remap;
mod routing;
mod settings;
mod state;
mod stats;
#[cfg(test)]
mod tests;
mod threads;
mod tick;
mod tick_scratch;
pub(crate) mod timetable;
mod traffic_state;
mod user_car;
mod vehicle_type;

use std::sync::Arc;

use fastrand::Rng;

use self::clock::{Tick, TickClock};
use self::command::CommandQueue;
pub(crate) use self::command::{CommandOutcome, TrafficCommand};
pub(crate) use self::decide::wait_chain::WaitCause;
use self::demand::TripDemand;
#[cfg(test)]
pub(crate) use self::demand::endless::SIGHT_M;
pub(crate) use self::error::TrafficError;
use self::execute::{CommandTargets, execute_due_commands};
pub(crate) use self::ids::TripId;
use self::motion::Motion;
pub(crate) use self::motion::kinematics::STANDING_M_S;
#[cfg(any(test, feature = "viewer"))]
pub(crate) use self::pedestrians::PEOPLE_SIGHT_M;
use self::pedestrians::Pedestrians;
pub(crate) use self::pedestrians::{DoorwayView, PedestrianCounts, PersonView};
use self::prefetch_tuner::PrefetchTuner;
pub(crate) use self::query::detectors::{DetectorTotals, Detectors};
use self::query::fading::FadingVehicles;
pub(crate) use self::query::inspection::VehicleInspection;
pub(crate) use self::query::meters::{MeterReading, TripMeters};
pub(crate) use self::query::pursuit::{PursuitInspection, PursuitPreview, UpcomingTurn};
#[cfg(feature = "viewer")]
pub(crate) use self::query::street_life::{PARKED_SIGHT_M, VisibleStreetLife};
#[cfg(test)]
pub(crate) use self::query::view::BodyPose;
pub(crate) use self::query::view::{Blinker, HeadLamps, VehicleView};
#[cfg(any(test, feature = "viewer"))]
pub(crate) use self::query::visible::{ViewSector, VisibleVehicles};
use self::remap::prepared::PerNetworkState;
pub(crate) use self::remap::prepared::PreparedNetwork;
use self::routing::planner::RoutePlanner;
use self::routing::reroute::RoutingContext;
pub(crate) use self::settings::{DrivingParameters, FlowSettings, LATEST_S, TimeOfDay, TrafficSettings, ZoneSettings};
use self::state::manoeuvres::Manoeuvres;
use self::state::occupancy::LaneOccupancy;
use self::state::routes::Routes;
pub(crate) use self::state::signals::SignalAspect;
use self::state::standstills::Standstills;
use self::state::trip_ledger::TripLedger;
pub(crate) use self::state::trip_ledger::{AskedTrip, DemandCounts, TripOutcome, TripSource, VehicleLocation};
use self::state::user_presence::UserPresence;
use self::state::vehicles::Vehicles;
pub(crate) use self::stats::TrafficStats;
pub(crate) use self::threads::TickThreads;
use self::tick_scratch::{TickPhase, TickScratch};
use self::traffic_state::TrafficState;
use self::user_car::UserCar;
pub(crate) use self::user_car::controls::{CarPlacement, DriveCommand, DriveControls};
pub(crate) use self::user_car::ground::{DrivingGround, FixedObstacle, Floor, MAX_STEP_UP_M};
pub(crate) use self::user_car::{ContactCounts, UserCarStatus};
pub(crate) use self::vehicle_type::VehicleKind;
use self::vehicle_type::VehicleTypes;
use crate::geom::Frontage;
use crate::roads::Network;

/// No vehicle takes less of a lane than this, which bounds how many a network can hold.
const MIN_SPACING_M: f32 = 6.0;

/// The slots to reserve for a fleet. A vehicle that hands on to its next trip holds two for a tick, and growing the
/// tables for that would copy them all. Slots that are never used take no memory.
fn slots_for(vehicles: usize) -> usize {
    vehicles + vehicles / 16 + 16
}

/// The traffic on one network. Only its ticks and [`Self::command`] change it.
pub(crate) struct Traffic {
    network: Arc<Network>,
    state: TrafficState,
    planner: RoutePlanner,
    /// The one stream of random numbers, from which only the demand and the route planner draw.
    random: Rng,
    demand: TripDemand,
    pedestrians: Pedestrians,
    user_car: UserCar,
    commands: CommandQueue,
    fading: FadingVehicles,
    phase: TickPhase,
    scratch: TickScratch,
}

impl Traffic {
    /// The bytes of one vehicle that a tick touches even if the vehicle decides nothing.
    #[cfg(feature = "bench")]
    pub(crate) const BYTES_PER_VEHICLE_TICK: usize = Motion::BYTES_PER_VEHICLE + size_of::<state::occupant::Occupant>();

    /// Starts the traffic of a network that has no buildings.
    #[cfg(test)]
    pub(crate) fn new(network: Arc<Network>, settings: &TrafficSettings, seed: u64) -> Result<Self, TrafficError> {
        Self::with_frontage(network, &Frontage::default(), settings, seed)
    }

    /// Fills the network with as many of the vehicles asked for as fit. Fails if a flow or an event does not suit it.
    pub(crate) fn with_frontage(
        network: Arc<Network>,
        frontage: &Frontage,
        settings: &TrafficSettings,
        seed: u64,
    ) -> Result<Self, TrafficError> {
        let tables = PerNetworkState::new(&network, frontage, settings)?;
        let room: usize = network.lanes.iter().map(|lane| (lane.path.length_m / MIN_SPACING_M) as usize + 2).sum();
        let capacity = slots_for(room.min(settings.vehicles as usize));
        let clock = TickClock::new(settings.step_s as f32);
        let given = settings.timetable.iter().flat_map(|timetable| &timetable.types);
        let types = VehicleTypes::new(settings.mix.shares(), given.map(|given| given.as_driven(settings.time_gap_s)));
        let mut state = TrafficState {
            clock,
            settings: settings.clone(),
            stats: TrafficStats::default(),
            vehicles: Vehicles::with_capacity(types, capacity),
            motion: Motion::with_capacity(clock.step_s(), settings.look_ahead(), capacity),
            occupancy: LaneOccupancy::with_capacity(tables.occupancy, capacity),
            promises: tables.promises,
            signals: tables.signals,
            pedestrian_claims: tables.pedestrian_claims,
            user: UserPresence::default(),
            parking: tables.parking,
            routes: Routes::with_capacity(capacity),
            travel_times: tables.travel_times,
            manoeuvres: Manoeuvres::new(tables.cooldowns),
            ledger: TripLedger::with_capacity(capacity),
            standstills: Standstills::with_capacity(capacity),
            prefetching: PrefetchTuner::default(),
        };
        let (mut planner, mut random) = (RoutePlanner::new(&network, tables.routing), Rng::with_seed(seed));
        let demand = TripDemand::new(&network, tables.flows, tables.endless, &state, seed);
        let mut user_car = UserCar::default();
        if let Some(place) = settings.driver_at {
            // The car comes before the other vehicles, so that none has its place. The caller reports a failure.
            user_car.execute(&network, &mut state, DriveCommand::Start(place.into())).ok();
        }
        demand.fill_network(&mut RoutingContext {
            network: &network,
            state: &mut state,
            planner: &mut planner,
            random: &mut random,
        });
        let pedestrians = Pedestrians::new(&network, &state, seed);
        let mut commands = CommandQueue::default();
        commands.push_scene_events(tables.events.into_iter());
        let (fading, phase, scratch) = (FadingVehicles::default(), TickPhase::Begin, TickScratch::new());
        let mut traffic =
            Self { network, state, planner, random, demand, pedestrians, user_car, commands, fading, phase, scratch };
        traffic.make_first_plans();
        Ok(traffic)
    }

    /// Stamps a command with the latest tick, and so carries it out at once, before the next tick. A tick that is
    /// under way is completed first.
    pub(crate) fn command(&mut self, command: TrafficCommand) -> CommandOutcome {
        match (self.phase, &command) {
            (TickPhase::Begin, _) => {}
            // The controls and the ground are read only as a tick ends.
            (phase, &TrafficCommand::Drive(DriveCommand::Controls(controls))) if phase != TickPhase::Done => {
                self.user_car.set_controls(controls);
                return CommandOutcome::Done;
            }
            (_, TrafficCommand::SetGround(ground)) => {
                self.user_car.set_ground(Arc::clone(ground));
                return CommandOutcome::Done;
            }
            _ => self.complete_tick(TickThreads::One),
        }
        self.queue(command);
        self.execute_due_commands()
    }

    /// Queues a command, to be carried out as the next tick begins.
    pub(crate) fn queue(&mut self, command: TrafficCommand) {
        self.schedule(self.state.clock.now(), command);
    }

    /// Queues a command, to be carried out between the tick `stamp` and the one after it.
    fn schedule(&mut self, stamp: Tick, command: TrafficCommand) {
        self.commands.push(stamp, command);
    }

    fn execute_due_commands(&mut self) -> CommandOutcome {
        let Self { network, state, planner, random, demand, pedestrians, user_car, commands: queue, fading, .. } = self;
        execute_due_commands(CommandTargets {
            network,
            state,
            planner,
            random,
            demand,
            pedestrians,
            user_car,
            queue,
            fading,
        })
    }
}
