//! The sources of new trips: random ones that keep up the number of vehicles, a scene's flows, and an endless world's regions.

pub(crate) mod departure;
pub(crate) mod endless;
pub(crate) mod flows;
pub(crate) mod random_trips;

use std::mem::swap;

use self::endless::EndlessDemand;
use self::flows::TrafficFlows;
use super::routing::reroute::RoutingContext;
use super::traffic_state::TrafficState;
use crate::roads::Network;

/// The owner of every source of trips.
pub(crate) struct TripDemand {
    flows: TrafficFlows,
    /// Present on a network that is joined from regions, where it takes the place of the other sources.
    endless: Option<EndlessDemand>,
}

impl TripDemand {
    pub(crate) fn new(flows: TrafficFlows, endless: Option<EndlessDemand>) -> Self {
        Self { flows, endless }
    }

    pub(crate) fn endless(&self) -> Option<&EndlessDemand> {
        self.endless.as_ref()
    }

    pub(crate) fn endless_mut(&mut self) -> Option<&mut EndlessDemand> {
        self.endless.as_mut()
    }

    /// Puts the first vehicles on the roads, as many of those asked for as fit.
    pub(crate) fn fill_network(&self, context: &mut RoutingContext) {
        let asked = context.state.settings.vehicles;
        random_trips::fill_network(context, self.endless().map_or(asked, |endless| endless.vehicles_wanted(asked)));
    }

    /// Starts the trips that are due on this tick.
    pub(crate) fn start_trips(&mut self, context: &mut RoutingContext) {
        if let Some(endless) = &mut self.endless {
            endless.update(context);
        } else {
            random_trips::start_random_trips(context);
            self.flows.start_due_trips(context);
        }
    }

    /// Exchanges the sources for those of the network that the vehicles have just moved onto, which carry on from them.
    pub(crate) fn swap_sources(
        &mut self,
        (flows, endless): (&mut TrafficFlows, &mut Option<EndlessDemand>),
        before_and_after: [&Network; 2],
        state: &TrafficState,
    ) {
        swap(&mut self.flows, flows);
        self.flows.carry_over(flows);
        swap(&mut self.endless, endless);
        if let Some((new, old)) = self.endless.as_mut().zip(endless.as_ref()) {
            new.carry_over(old, before_and_after, state);
        }
    }

    #[cfg(test)]
    pub(crate) fn stop_flows(&mut self) {
        self.flows = TrafficFlows::default();
    }
}
