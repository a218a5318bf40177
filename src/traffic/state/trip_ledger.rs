//! The accounts of the demand: every trip that was asked for is waiting, is driving, or has ended with a true outcome.

use std::collections::VecDeque;

use glam::DVec2;
use serde::Serialize;

use crate::roads::network::{EdgeId, LaneId};
use crate::traffic::clock::Tick;
use crate::traffic::ids::{FlowId, ScheduleId, TripId, VehicleId};
use crate::traffic::vehicle_type::VehicleTypeId;

/// A trip as it was asked for, which may be long before its vehicle enters the road.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AskedTrip {
    pub id: TripId,
    pub type_id: VehicleTypeId,
    pub source: TripSource,
    pub asked: Tick,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TripSource {
    Random,
    Flow(FlowId),
    /// The trip has this number, from 0, among those of a schedule.
    Scheduled {
        schedule: ScheduleId,
        number: u32,
    },
}

/// The way in which a trip has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TripOutcome {
    Arrived,
    /// The trip ended somewhere other than its destination.
    Diverted,
    /// The vehicle was stuck, and was taken off the road.
    Removed,
    /// An endless world dropped the vehicle out of sight, an edit moved its road, or fewer vehicles were asked for.
    Retired,
}

impl TripOutcome {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Arrived => "arrived",
            Self::Diverted => "diverted",
            Self::Removed => "removed",
            Self::Retired => "retired",
        }
    }
}

/// The numbers of trips since the simulation began. `asked` is always the sum of the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct DemandCounts {
    pub asked: u64,
    /// The trips in the backlog, whose vehicles have yet to enter the road.
    pub waiting: u64,
    pub driving: u64,
    pub arrived: u64,
    pub diverted: u64,
    pub removed: u64,
    pub retired: u64,
}

/// The little that is needed to count a vehicle, which is much cheaper than its view.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VehicleLocation {
    pub trip: AskedTrip,
    pub slot: VehicleId,
    /// The position of the middle of the rear axle.
    pub axle: DVec2,
    pub speed_m_s: f32,
    /// The lane that the vehicle is on or is turning into.
    pub lane: LaneId,
    /// The distance from that lane's start to the rear axle.
    pub position_m: f32,
    /// The edge that the rear axle is on, or `None` within a junction.
    pub edge: Option<EdgeId>,
    /// The speed that the driver would choose here on an empty, straight road.
    pub desired_speed_m_s: f32,
    /// Whether the vehicle stands at one of its scheduled stops.
    pub is_at_stop: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct EndedTrip {
    pub trip: AskedTrip,
    pub outcome: TripOutcome,
    pub ended: Tick,
    /// The vehicle as it left the road, if it ever entered.
    pub last: Option<VehicleLocation>,
}

pub(crate) struct TripLedger {
    counts: DemandCounts,
    /// The trips that have ended lately, in order, for the table of trips to read.
    recently_ended: VecDeque<EndedTrip>,
    /// The number of trips that ended before those in `recently_ended`.
    forgotten: usize,
    /// The total time that the trips which have started spent in the backlog, and the number of those trips.
    backlog_ticks: u64,
    started: u64,
}

impl TripLedger {
    pub(crate) fn with_capacity(vehicles: usize) -> Self {
        let recently_ended = VecDeque::with_capacity(vehicles.min(4096));
        Self { counts: DemandCounts::default(), recently_ended, forgotten: 0, backlog_ticks: 0, started: 0 }
    }

    pub(crate) fn counts(&self) -> DemandCounts {
        self.counts
    }

    /// The mean number of ticks from being asked for to entering the road, over the trips that have entered.
    pub(crate) fn mean_backlog_ticks(&self) -> f64 {
        self.backlog_ticks as f64 / self.started.max(1) as f64
    }

    /// The trips that have ended, apart from the first `known`. A reader that calls this after every tick misses none.
    pub(crate) fn ended_after(&self, known: usize) -> impl Iterator<Item = &EndedTrip> {
        self.recently_ended.iter().skip(known.saturating_sub(self.forgotten))
    }

    /// Opens the account of a new trip, which then counts as waiting.
    pub(crate) fn ask(&mut self, type_id: VehicleTypeId, source: TripSource, now: Tick) -> AskedTrip {
        let id = TripId(self.counts.asked);
        self.counts.asked += 1;
        self.counts.waiting += 1;
        AskedTrip { id, type_id, source, asked: now }
    }

    pub(crate) fn start(&mut self, trip: AskedTrip, now: Tick) {
        self.counts.waiting -= 1;
        self.counts.driving += 1;
        self.backlog_ticks += now - trip.asked;
        self.started += 1;
    }

    pub(crate) fn end(&mut self, last: VehicleLocation, outcome: TripOutcome, now: Tick) {
        self.counts.driving -= 1;
        self.close(EndedTrip { trip: last.trip, outcome, ended: now, last: Some(last) });
    }

    /// Retires a trip that is still in the backlog.
    pub(crate) fn withdraw(&mut self, trip: AskedTrip, now: Tick) {
        self.counts.waiting -= 1;
        self.close(EndedTrip { trip, outcome: TripOutcome::Retired, ended: now, last: None });
    }

    /// Drops the records of the trips that ended before a tick.
    pub(crate) fn forget_before(&mut self, tick: Tick) {
        while self.recently_ended.pop_front_if(|trip| trip.ended < tick).is_some() {
            self.forgotten += 1;
        }
    }

    fn close(&mut self, ended: EndedTrip) {
        *match ended.outcome {
            TripOutcome::Arrived => &mut self.counts.arrived,
            TripOutcome::Diverted => &mut self.counts.diverted,
            TripOutcome::Removed => &mut self.counts.removed,
            TripOutcome::Retired => &mut self.counts.retired,
        } += 1;
        self.recently_ended.push_back(ended);
    }
}
