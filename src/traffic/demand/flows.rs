//! A scene's flows: trips from one given place to another, asked for at random at a steady mean rate.

use std::collections::VecDeque;

use fastrand::Rng;

use super::departure::enter_moving;
use super::flow_ends::FlowEnds;
use crate::geom::{Id, IdVec};
use crate::roads::network::EdgeId;
use crate::traffic::clock::Tick;
use crate::traffic::ids::{FlowId, TripId};
use crate::traffic::routing::reroute::RoutingContext;
use crate::traffic::settings::FlowSettings;
use crate::traffic::state::trip_ledger::{AskedTrip, TripSource};
use crate::traffic::vehicle_type::VehicleTypeId;

/// Flows whose origins lie this close on one edge share an entrance, which serves their trips in the order asked.
const SHARED_ENTRANCE_M: f32 = 20.0;
/// A flow whose roads are closed looks for a route again after this time.
const RETRY_WITHOUT_ROUTE_S: f32 = 5.0;

/// The timing and the backlog of one flow, which outlast any change of network.
struct TrafficFlow {
    /// Each flow has its own random numbers, so its trips are the same whatever the traffic and the other flows do.
    random: Rng,
    next_due_s: f64,
    backlog: VecDeque<AskedTrip>,
    /// The trips whose type can drive no part of the flow's route. They wait apart, so as not to hold up the others.
    unservable: Vec<AskedTrip>,
    next_attempt: Tick,
}

impl TrafficFlow {
    /// Trips are asked for by a Poisson process, so every headway is exponential, including that before the first trip.
    fn draw_next_headway(&mut self, settings: &FlowSettings) {
        self.next_due_s -= (1.0 - self.random.f64()).ln() * 3600.0 / settings.per_hour;
    }
}

pub(super) struct TrafficFlows {
    flows: IdVec<FlowId, TrafficFlow>,
    ends: IdVec<FlowId, FlowEnds>,
    /// Scratch lists of one tick: the first trip of each backlog, and the entrances that have been tried.
    first_trips: Vec<(TripId, FlowId)>,
    tried_entrances: Vec<(EdgeId, f32)>,
}

impl TrafficFlows {
    pub(super) fn new(ends: IdVec<FlowId, FlowEnds>, settings: &[FlowSettings], seed: u64) -> Self {
        let mut seeds = Rng::with_seed(!seed);
        let flow = |settings: &FlowSettings| {
            let (random, next_due_s) = (seeds.fork(), settings.start_s);
            let mut flow =
                TrafficFlow { random, next_due_s, backlog: VecDeque::new(), unservable: Vec::new(), next_attempt: 0 };
            flow.draw_next_headway(settings);
            flow
        };
        Self { flows: settings.iter().map(flow).collect(), ends, first_trips: Vec::new(), tried_entrances: Vec::new() }
    }

    pub(super) fn backlog(&self) -> impl Iterator<Item = &AskedTrip> {
        self.flows.iter().flat_map(|flow| flow.backlog.iter().chain(&flow.unservable))
    }

    /// Exchanges the flows' ends for those on another network, on which every waiting trip gets another chance.
    pub(super) fn swap_ends(&mut self, other: &mut IdVec<FlowId, FlowEnds>) {
        std::mem::swap(&mut self.ends, other);
        self.flows.iter_mut().for_each(|flow| flow.backlog.extend(flow.unservable.drain(..)));
    }

    pub(super) fn update(&mut self, context: &mut RoutingContext) {
        self.ask_for_due_trips(context);
        self.first_trips.sort_unstable();
        self.tried_entrances.clear();
        for (_, id) in self.first_trips.drain(..) {
            let flow = &mut self.flows[id];
            let Some(&trip) = flow.backlog.front().filter(|_| context.planner.has_budget()) else { continue };
            let Some(journey) = self.ends[id].journey_of(context.state.vehicles.types()[trip.type_id].class) else {
                flow.unservable.extend(flow.backlog.pop_front());
                continue;
            };
            let (edge, position_m) = journey.origin;
            let is_shared = |other: &(EdgeId, f32)| other.0 == edge && (other.1 - position_m).abs() < SHARED_ENTRANCE_M;
            if self.tried_entrances.iter().any(is_shared) {
                continue;
            }
            self.tried_entrances.push(journey.origin);
            let failures_before = context.planner.failed_searches();
            if let Some(vehicle) = enter_moving(context, trip, journey.origin, Some(journey)) {
                context.state.routes.set_diverted(vehicle, journey.is_partial);
                flow.backlog.pop_front();
            } else if context.planner.failed_searches() != failures_before {
                flow.next_attempt = context.state.clock.after(RETRY_WITHOUT_ROUTE_S);
            }
        }
    }

    fn ask_for_due_trips(&mut self, context: &mut RoutingContext) {
        let (now, state) = (context.state.clock.now(), &mut *context.state);
        for (index, (flow, settings)) in self.flows.iter_mut().zip(&state.settings.flows).enumerate() {
            let (id, now_s) = (FlowId::from_index(index), now as f64 * state.settings.step_s);
            while flow.next_due_s <= now_s && settings.end_s.is_none_or(|end_s| flow.next_due_s < end_s) {
                let type_id =
                    settings.kind.map_or_else(|| state.vehicles.types().draw(&mut flow.random), VehicleTypeId::from);
                flow.backlog.push_back(state.ledger.ask(type_id, TripSource::Flow(id), now));
                flow.draw_next_headway(settings);
            }
            self.first_trips
                .extend(flow.backlog.front().filter(|_| now >= flow.next_attempt).map(|trip| (trip.id, id)));
        }
    }
}
