//! The sources of new trips: random ones that keep up the number of vehicles, a scene's flows, timetables, and an
//! endless world's regions.
//!
//! A trip that cannot enter the road waits in its source's backlog. It is never dropped, or swapped for an easier one.

mod bus_lines;
pub(crate) mod courses;
pub(crate) mod departure;
pub(crate) mod endless;
mod filling;
pub(crate) mod flow_ends;
mod flows;
mod parking;
mod random_trips;
mod scheduled_entry;
mod scheduled_trips;
mod trip_chaining;

use std::mem::swap;

use self::endless::EndlessDemand;
use self::flow_ends::FlowEnds;
use self::flows::TrafficFlows;
use self::random_trips::RandomTrips;
use self::scheduled_trips::ScheduledTrips;
use super::ids::FlowId;
use super::routing::reroute::RoutingContext;
use super::state::trip_ledger::AskedTrip;
use super::traffic_state::TrafficState;
use crate::geom::IdVec;
use crate::roads::Network;

/// The owner of every source of trips.
pub(crate) struct TripDemand {
    random_trips: RandomTrips,
    flows: TrafficFlows,
    pub scheduled: ScheduledTrips,
    /// Present on a network that is joined from regions, where it takes the place of the other sources.
    endless: Option<EndlessDemand>,
}

impl TripDemand {
    pub(crate) fn new(
        network: &Network,
        flow_ends: IdVec<FlowId, FlowEnds>,
        endless: Option<EndlessDemand>,
        state: &TrafficState,
        seed: u64,
    ) -> Self {
        let flows = TrafficFlows::new(flow_ends, &state.settings.flows, seed);
        let timetable = state.settings.timetable.clone().unwrap_or_default();
        let mut scheduled = ScheduledTrips::new(network, timetable, state.settings.step_s, seed);
        state.settings.lines.iter().for_each(|line| scheduled.add_line(line));
        Self { random_trips: RandomTrips::new(state.vehicles.types()), flows, scheduled, endless }
    }

    pub(crate) fn endless(&self) -> Option<&EndlessDemand> {
        self.endless.as_ref()
    }

    pub(crate) fn endless_mut(&mut self) -> Option<&mut EndlessDemand> {
        self.endless.as_mut()
    }

    /// Sets the position that an endless world's traffic stays round.
    pub(crate) fn set_focus(&mut self, focus: glam::DVec2) {
        self.endless.iter_mut().for_each(|endless| endless.set_focus(focus));
    }

    /// The trips that wait to enter the road.
    pub(crate) fn backlog(&self) -> impl Iterator<Item = &AskedTrip> {
        self.random_trips.backlog().chain(self.flows.backlog()).chain(self.scheduled.backlog())
    }

    /// Puts the first vehicles on the roads, as many of those asked for as fit.
    pub(crate) fn fill_network(&self, context: &mut RoutingContext) {
        let asked = context.state.settings.vehicles;
        filling::fill_network(context, self.endless().map_or(asked, |endless| endless.vehicles_wanted(asked)));
    }

    /// Asks for the trips that are due on this tick, and starts those that can enter the road.
    pub(crate) fn start_trips(&mut self, context: &mut RoutingContext) {
        self.scheduled.update(context);
        bus_lines::run_bus_lines(context);
        if let Some(endless) = &mut self.endless {
            endless.update(context);
        } else {
            // The flows go first, so that random trips cannot take their share of the budget for searches.
            self.flows.update(context);
            self.random_trips.update(context);
        }
    }

    /// Exchanges the sources' tables for those of the network that the vehicles have just moved onto.
    pub(crate) fn swap_sources(
        &mut self,
        (flow_ends, endless): (&mut IdVec<FlowId, FlowEnds>, &mut Option<EndlessDemand>),
        before_and_after: [&Network; 2],
        state: &TrafficState,
    ) {
        self.flows.swap_ends(flow_ends);
        self.scheduled.move_to(before_and_after[1]);
        swap(&mut self.endless, endless);
        if let Some((new, old)) = self.endless.as_mut().zip(endless.as_ref()) {
            new.carry_over(old, before_and_after, state);
        }
    }

    #[cfg(test)]
    pub(crate) fn stop_flows(&mut self) {
        self.flows = TrafficFlows::new(IdVec::default(), &[], 0);
    }
}
