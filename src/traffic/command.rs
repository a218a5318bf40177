//! Commands, which are the only way to change the traffic from outside, and the queue of those that are not yet due.
//!
//! A command is stamped with a tick, and is carried out between that tick and the next. So the same commands with the
//! same stamps always give the same run, whatever the frame rate was when they were given.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::DVec2;

use super::VehicleKind;
use super::clock::Tick;
use super::error::{FaultCause, SendError};
use super::ids::TripId;
use super::incident::{Incident, ScheduledIncident};
use super::remap::prepared::PreparedNetwork;
use super::settings::{DrivingParameters, TimeOfDay};
use super::user_car::controls::{DriveCommand, DriveError};
use super::user_car::ground::DrivingGround;
use crate::roads::Renumbering;
use crate::roads::network::{JunctionId, LaneId, LinkId};

pub(crate) enum TrafficCommand {
    /// The vehicle coasts to a stop, and stays there for this long or until it is repaired.
    BreakDown {
        trip: TripId,
        duration_s: f32,
    },
    /// The next vehicle that can stop at this position of a lane breaks down there.
    BreakDownAt {
        lane: LaneId,
        position_m: f32,
        duration_s: f32,
    },
    RepairAll,
    /// The vehicles already on the link drive off it, and nobody else enters.
    Close(LinkId),
    Reopen(LinkId),
    /// Sets the number of vehicles on random trips.
    SetVehicles(u32),
    SetDrivingParameters(DrivingParameters),
    /// The vehicle ends its trip at the kerb nearest a place.
    Send {
        trip: TripId,
        place: DVec2,
    },
    /// Asks for one trip through the lanes nearest to some places.
    AddTrip {
        kind: VehicleKind,
        places: Vec<[f64; 2]>,
    },
    /// A junction's signals change to a stage, and stay in it.
    HoldStage {
        junction: JunctionId,
        stage: usize,
    },
    /// Sets the place that an endless world keeps its traffic round. A bounded scene ignores it.
    SetFocus(DVec2),
    /// Sets the hour of the day, which the usual number of people on foot follows.
    SetTimeOfDay(TimeOfDay),
    /// In an endless world, the vehicle drives from town to town and never arrives. `None` releases it.
    Follow(Option<TripId>),
    /// Follows the car that is nearest the focus.
    FollowNearestCar,
    /// Controls the user's car.
    Drive(DriveCommand),
    /// Gives the user's car the world that it drives through.
    SetGround(Arc<dyn DrivingGround>),
    /// Moves the traffic onto another network, and retires the vehicles on roads that it lacks.
    SwapNetwork(Box<PreparedNetwork>),
}

impl From<Incident> for TrafficCommand {
    fn from(incident: Incident) -> Self {
        match incident {
            Incident::Breakdown { lane, position_m, duration_s } => Self::BreakDownAt { lane, position_m, duration_s },
            Incident::Closure(link) => Self::Close(link),
            Incident::Reopening(link) => Self::Reopen(link),
        }
    }
}

/// What came of a command, for the few commands that have anything to report.
pub(crate) enum CommandOutcome {
    Done,
    /// The vehicle could not be sent to the place.
    NotSent(SendError),
    Asked(Result<TripId, FaultCause>),
    NoSuchStage,
    NotDriven(DriveError),
    /// The network that the traffic has left, which is slow to free and so best dropped on another thread.
    OldNetwork(#[expect(dead_code, reason = "it is only dropped")] Box<PreparedNetwork>),
}

struct StampedCommand {
    stamp: Tick,
    command: TrafficCommand,
    /// Whether the command is one of the scene's events, which each new network locates afresh.
    is_scene_event: bool,
}

/// The commands that wait for their tick, in the order of their stamps and then of their arrival.
#[derive(Default)]
pub(crate) struct CommandQueue(VecDeque<StampedCommand>);

impl CommandQueue {
    pub(crate) fn push(&mut self, stamp: Tick, command: TrafficCommand) {
        self.insert(StampedCommand { stamp, command, is_scene_event: false });
    }

    pub(crate) fn push_scene_events(&mut self, events: impl Iterator<Item = ScheduledIncident>) {
        for (stamp, incident) in events {
            self.insert(StampedCommand { stamp, command: incident.into(), is_scene_event: true });
        }
    }

    pub(crate) fn due(&self, now: Tick) -> impl Iterator<Item = &TrafficCommand> {
        self.0.iter().take_while(move |queued| queued.stamp <= now).map(|queued| &queued.command)
    }

    pub(crate) fn pop_due(&mut self, now: Tick) -> Option<TrafficCommand> {
        self.0.pop_front_if(|next| next.stamp <= now).map(|next| next.command)
    }

    /// Drops the scene's events, and translates the other commands into another network's ids. A command whose road has
    /// gone is dropped.
    pub(crate) fn renumber(&mut self, ids: &Renumbering) {
        self.0.retain_mut(|queued| match &mut queued.command {
            _ if queued.is_scene_event => false,
            TrafficCommand::BreakDownAt { lane, .. } => ids.lanes[*lane].map(|new| *lane = new).is_some(),
            TrafficCommand::Close(link) | TrafficCommand::Reopen(link) => {
                ids.links[*link].map(|new| *link = new).is_some()
            }
            TrafficCommand::HoldStage { junction, .. } => ids.junctions[*junction].map(|new| *junction = new).is_some(),
            TrafficCommand::AddTrip { .. }
            | TrafficCommand::BreakDown { .. }
            | TrafficCommand::RepairAll
            | TrafficCommand::SetVehicles(_)
            | TrafficCommand::SetDrivingParameters(_)
            | TrafficCommand::Send { .. }
            | TrafficCommand::SetFocus(_)
            | TrafficCommand::SetTimeOfDay(_)
            | TrafficCommand::Follow(_)
            | TrafficCommand::FollowNearestCar
            | TrafficCommand::Drive(_)
            | TrafficCommand::SetGround(_)
            | TrafficCommand::SwapNetwork(_) => true,
        });
    }

    fn insert(&mut self, new: StampedCommand) {
        self.0.insert(self.0.partition_point(|queued| queued.stamp <= new.stamp), new);
    }
}
