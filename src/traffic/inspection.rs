//! Questions to a vehicle: where it is, where it is going, and why it is doing what it does.

use std::fmt;

use glam::{DVec2, DVec3};

use super::admission::Refusal;
use super::following::Restraint;
use super::queues::{Place, Role};
use super::recovery::Action;
use super::vehicle::{Task, VehicleId};
use super::{Traffic, TripId, VehicleKind, VehicleView, WaitCause};
use crate::geom::Id;
use crate::roads::network::{LaneId, Path, WayId};
use crate::roads::{Network, Side};

/// A leader or a line that takes less than this off the acceleration is not worth a mention.
const NOTICEABLE_M_S2: f32 = 0.25;
/// Below this speed a vehicle is standing: to its driver, in the results and on the screen.
pub(crate) const STANDING_M_S: f32 = 0.1;

/// What matters most to a driver just now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reason {
    Cruising,
    Accelerating,
    Bend,
    Following(TripId),
    Queuing(TripId),
    /// It has been admitted to a junction, after this one.
    Yielding(TripId),
    LettingIn(TripId),
    GivingWay(TripId),
    BehindWreck(TripId),
    MakingRoom,
    Gridlock,
    RedLight,
    StopSign,
    ExitFull,
    RoadClosed,
    FindingRoute,
    NearingJunction,
    WantsLane(Side),
    ChangingLane(Side),
    PullingOut,
    PullingOver,
    BrokenDown,
    Reversing,
    Passing,
    TurningRound,
}

pub(crate) struct Inspection {
    pub view: VehicleView,
    pub reason: Reason,
    pub desired_speed_m_s: f32,
    pub acceleration_m_s2: f32,
    /// The way that it is on or turning into.
    pub way: WayId,
    /// From its axle to its goal.
    pub route: Vec<DVec3>,
    pub route_time_s: f32,
}

/// The little that is needed to count a vehicle.
#[derive(Clone, Copy)]
pub(crate) struct Whereabouts {
    /// A later trip reuses it.
    pub slot: usize,
    pub trip: TripId,
    pub kind: VehicleKind,
    pub axle: DVec2,
    pub speed_m_s: f32,
    /// The lane that it is on or turning into, and how far along that its axle is.
    pub lane: LaneId,
    pub position_m: f32,
    /// None within a junction.
    pub way: Option<WayId>,
    /// Whether it is pulling over or driving off the map.
    pub is_arriving: bool,
}

impl Reason {
    pub(crate) fn other(self) -> Option<TripId> {
        match self {
            Self::Following(other)
            | Self::Queuing(other)
            | Self::Yielding(other)
            | Self::LettingIn(other)
            | Self::GivingWay(other)
            | Self::BehindWreck(other) => Some(other),
            _ => None,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let hand = |side: &Side| if *side == Side::Left { "left" } else { "right" };
        match self {
            Self::Cruising => write!(out, "Cruising, with a clear road ahead"),
            Self::Accelerating => write!(out, "Speeding up, with a clear road ahead"),
            Self::Bend => write!(out, "Holding its speed down for a bend or a lower limit"),
            Self::Following(other) => write!(out, "Keeping its distance behind {}", other.0),
            Self::Queuing(other) => write!(out, "Queuing behind {}", other.0),
            Self::Yielding(other) => write!(out, "Letting {} clear the junction, which it claimed first", other.0),
            Self::LettingIn(other) => write!(out, "Falling back to let {} into its lane", other.0),
            Self::GivingWay(other) => write!(out, "Waiting for {}, which has priority", other.0),
            Self::BehindWreck(other) => write!(out, "Looking for a way round {}, which has broken down", other.0),
            Self::MakingRoom => write!(out, "Leaving room for another's manoeuvre"),
            Self::Gridlock => write!(out, "Caught in a circle of vehicles that wait for each other"),
            Self::RedLight => write!(out, "Waiting for a green light"),
            Self::StopSign => write!(out, "Stopping at a stop sign"),
            Self::ExitFull => write!(out, "Keeping the junction clear, since its exit is full"),
            Self::RoadClosed => write!(out, "Looking for another way, since the road ahead is closed"),
            Self::FindingRoute => write!(out, "Looking for a route"),
            Self::NearingJunction => write!(out, "Slowing for a junction that it has yet to be admitted to"),
            Self::WantsLane(side) => write!(out, "Signalling for a gap in the lane to its {}", hand(side)),
            Self::ChangingLane(side) => write!(out, "Changing to the lane on its {}", hand(side)),
            Self::PullingOut => write!(out, "Pulling out from the kerb"),
            Self::PullingOver => write!(out, "Pulling over at the end of its trip"),
            Self::BrokenDown => write!(out, "Broken down"),
            Self::Reversing => write!(out, "Reversing to make room"),
            Self::Passing => write!(out, "Passing an obstacle in the oncoming lane"),
            Self::TurningRound => write!(out, "Turning round, since the way ahead is blocked"),
        }
    }
}

impl Traffic {
    /// `None` once its trip is over.
    pub(crate) fn vehicle(&self, trip: TripId) -> Option<VehicleView> {
        self.find(trip).map(|id| self.view(id))
    }

    pub(crate) fn inspect(&self, trip: TripId) -> Option<Inspection> {
        let (id, network) = (self.find(trip)?, &*self.network);
        let vehicle = self.current_state(id);
        let lane = &network.lanes[self.queues.places[vehicle.current].lane];
        let to_go_s = |(_, place): (_, &Place)| {
            let lane = &network.lanes[place.lane];
            self.times.time_s(lane.way).min(network.ways[lane.way].free_time_s)
                * (1.0 - place.position_m / lane.path.length_m).clamp(0.0, 1.0)
        };
        Some(Inspection {
            view: self.view(id),
            reason: self.reason(network, id),
            desired_speed_m_s: vehicle.driver.desired_speed_m_s(lane.speed_limit_m_s),
            acceleration_m_s2: if vehicle.standing > 0 { 0.0 } else { vehicle.acceleration_m_s2 },
            way: lane.way,
            route: self.route_points(network, id),
            route_time_s: self.places_of(id).map(to_go_s).sum::<f32>() + self.times.route_time_s(&self.trips[id].route),
        })
    }

    pub(crate) fn whereabouts(&self) -> impl Iterator<Item = Whereabouts> {
        self.live().map(|id| {
            let (vehicle, place) = (&self.vehicles[id], &self.queues.places[self.vehicles[id].current]);
            let lane = &self.network.lanes[place.lane];
            Whereabouts {
                slot: id.index(),
                trip: self.trips[id].id,
                kind: vehicle.kind,
                axle: self.fleet.axle(id).unwrap_or(vehicle.axle),
                speed_m_s: place.speed_m_s,
                lane: place.lane,
                position_m: place.position_m,
                way: (0.0..=lane.path.length_m).contains(&place.position_m).then_some(lane.way),
                is_arriving: vehicle.leaves_map || matches!(vehicle.task, Task::Ending { .. }),
            }
        })
    }

    /// Those on a way, each with its speed and how long it has stood.
    pub(crate) fn on_way(&self, way: WayId) -> impl Iterator<Item = (TripId, f32, f32)> {
        let places = self.network.ways[way].lanes.iter().flat_map(|lane| self.queues.front_to_back(lane));
        places.filter(|(id, place)| self.vehicles[place.vehicle].current == *id && place.position_m >= 0.0).map(
            |(_, place)| {
                (
                    self.trips[place.vehicle].id,
                    place.speed_m_s,
                    self.clock.seconds(self.current_state(place.vehicle).standing),
                )
            },
        )
    }

    fn reason(&self, network: &Network, id: VehicleId) -> Reason {
        let (vehicle, trip) = (self.current_state(id), &self.trips[id]);
        match (vehicle.task, trip.manoeuvre.as_ref().map(|manoeuvre| &manoeuvre.action)) {
            (Task::Starting, _) => return Reason::PullingOut,
            (Task::PullingOver { .. } | Task::Ending { .. }, _) => return Reason::PullingOver,
            (Task::Broken { .. }, _) => return Reason::BrokenDown,
            (_, Some(Action::Reverse { .. })) => return Reason::Reversing,
            (_, Some(Action::Pass { .. })) => return Reason::Passing,
            (_, Some(Action::TurnRound { .. })) => return Reason::TurningRound,
            _ if vehicle.standing > 0 && self.wait_cause(network, id) == WaitCause::Circle => return Reason::Gridlock,
            _ => {}
        }
        if let Some(shift) = vehicle.shift {
            return if vehicle.leaving.is_some() || shift.crosses_lanes() {
                Reason::ChangingLane(shift.side())
            } else {
                Reason::PullingOut
            };
        } else if let Some(intent) = trip.intent {
            return Reason::WantsLane(intent.side);
        }
        let own = &self.queues.places[vehicle.current];
        let free_m_s2 = vehicle.driver.free(vehicle.speed_m_s, network.lanes[own.lane].speed_limit_m_s);
        let (allowed_m_s2, restraint) = self.outlook(network, id).verdict();
        let binds = allowed_m_s2 < free_m_s2 - NOTICEABLE_M_S2
            && vehicle.acceleration_m_s2 > allowed_m_s2 - NOTICEABLE_M_S2
            || vehicle.standing > 0;
        match (restraint, vehicle.refusal) {
            (Restraint::Leader(place), _) if binds => {
                let leader = &self.queues.places[place];
                let other = self.trips[leader.vehicle].id;
                match leader.role {
                    Role::Broken => Reason::BehindWreck(other),
                    Role::Held => Reason::MakingRoom,
                    _ if trip.courtesy.is_some_and(|courtesy| courtesy.to == leader.vehicle) => {
                        Reason::LettingIn(other)
                    }
                    _ if leader.via.is_some()
                        && self.places_of(id).all(|(_, own)| {
                            own.via != leader.via && (own.via.is_some() || own.lane != leader.lane)
                        }) =>
                    {
                        Reason::Yielding(other)
                    }
                    _ if leader.speed_m_s < STANDING_M_S => Reason::Queuing(other),
                    _ => Reason::Following(other),
                }
            }
            (_, Some(Refusal::Red)) => Reason::RedLight,
            (_, Some(Refusal::StopSign)) => Reason::StopSign,
            (_, Some(Refusal::GiveWay(other))) => Reason::GivingWay(self.trips[other].id),
            (_, Some(Refusal::NoRoom(_))) => Reason::ExitFull,
            (_, Some(Refusal::Closed)) => Reason::RoadClosed,
            (_, Some(Refusal::NoRoute)) => Reason::FindingRoute,
            (Restraint::Line, None) if binds => Reason::NearingJunction,
            _ if vehicle.acceleration_m_s2 < free_m_s2 - NOTICEABLE_M_S2 && vehicle.standing == 0 => Reason::Bend,
            _ if free_m_s2 > NOTICEABLE_M_S2 => Reason::Accelerating,
            _ => Reason::Cruising,
        }
    }

    /// Along the lanes that it has been admitted to, and then along a lane of each way of its route.
    fn route_points(&self, network: &Network, id: VehicleId) -> Vec<DVec3> {
        /// Finer through a junction.
        const STEP_M: std::ops::RangeInclusive<f32> = 1.0..=5.0;
        let (vehicle, trip) = (&self.vehicles[id], &self.trips[id]);
        let mut legs: Vec<(&Path, f32)> = Vec::new();
        for (_, place) in self.places_of(id).skip_while(|&(place, _)| place != vehicle.current) {
            let through = place.via.filter(|_| place.position_m < 0.0).map(|via| &network.connectors[via].path);
            legs.extend(through.map(|path| (path, place.position_m + path.length_m)));
            legs.push((&network.lanes[place.lane].path, place.position_m));
        }
        let mut lane = self.queues.places[vehicle.newest].lane;
        for &way in trip.route.iter().rev() {
            let lanes = [lane].into_iter().chain(network.lanes_abreast(lane).iter());
            let mut connectors =
                lanes.flat_map(|lane| network.lanes[lane].connectors.iter()).map(|id| &network.connectors[id]);
            let Some(connector) = connectors.find(|connector| network.lanes[connector.to].way == way) else { break };
            lane = connector.to;
            legs.extend([(&connector.path, 0.0), (&network.lanes[lane].path, 0.0)]);
        }
        let (last, mut points) = (legs.len() - 1, Vec::new());
        for (rank, (path, from_m)) in legs.into_iter().enumerate() {
            let to_m =
                trip.goal.kerb_m.filter(|_| rank == last).map_or(path.length_m, |kerb_m| kerb_m.min(path.length_m));
            let step_m = (path.length_m / 24.0).clamp(*STEP_M.start(), *STEP_M.end());
            let places = (0..).map(|step| from_m.max(0.0) + step as f32 * step_m).take_while(|&at_m| at_m < to_m);
            points.extend(places.map(|at_m| network.paths.at(path, at_m).position_3d()));
        }
        points
    }
}
