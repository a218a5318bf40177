//! Fills the roads with vehicles on random trips before the first tick.
//!
//! The vehicles are placed in rounds, each with at most one vehicle on an edge. A round's vehicles then seldom take
//! each other's gaps, so their routes can be searched together, with the graph in the cache and on several threads.

use super::departure::{
    Departure, Itinerary, depart, draw_moving_departure, find_gap, first_turns, has_room_for, is_congested,
    is_just_ahead, spawn,
};
use super::random_trips::{draw_edge, start_moving_trip};
use crate::geom::IdVec;
use crate::roads::network::EdgeId;
use crate::traffic::routing::batch_search::{BatchRouteSearch, RouteQuery, locality_key};
use crate::traffic::routing::reroute::RoutingContext;
use crate::traffic::state::trip_ledger::TripSource;
use crate::traffic::vehicle_type::VehicleTypeId;

/// A vehicle tries this many places on the edge that it has drawn, before any other edge.
const TRIES_ON_OWN_EDGE: u32 = 3;
/// The roads count as full for a type after this many attempts in a row have found no room for it.
const FAILURES_WHEN_FULL: u32 = 300;
/// The first vehicles start at this share of the speed that they could have, since their leaders are not all there yet.
const FILLING_SPEED_SHARE: f32 = 0.8;
/// The vehicles are placed in batches of this many neighbours, so that neighbours lie together in memory.
const BATCH_VEHICLES: usize = 16_384;

/// A vehicle that is yet to be placed, with the edge that it has drawn.
type DrawnVehicle = (VehicleTypeId, EdgeId);

/// Spreads up to `wanted` vehicles over the network, already moving where there is room to.
pub(super) fn fill_network(context: &mut RoutingContext, wanted: u32) {
    let draw = |_| {
        let type_id = context.state.vehicles.types().draw(context.random);
        Some((type_id, draw_edge(context, type_id, None)?))
    };
    let mut drawn: Vec<DrawnVehicle> = (0..wanted).filter_map(draw).collect();
    drawn.sort_by_cached_key(|&(_, edge)| (locality_key(context.network, edge), edge));
    let mut is_full: IdVec<VehicleTypeId, bool> = context.state.vehicles.types().ids().map(|_| false).collect();
    let mut search = BatchRouteSearch::new(context.planner.router(), drawn.len());
    for batch in drawn.chunks(BATCH_VEHICLES) {
        let mut by_edge: Vec<&[DrawnVehicle]> = batch.chunk_by(|a, b| a.1 == b.1).collect();
        while !by_edge.is_empty() {
            let round = by_edge.iter().map(|queue| queue[0]).filter(|&(type_id, _)| !is_full[type_id]);
            for type_id in place_round(context, &mut search, round) {
                // A type is tried again until it fits, or small vehicles would take the places of large ones.
                let start = |_| start_moving_trip(context, type_id, None, FILLING_SPEED_SHARE, |_| true);
                is_full[type_id] = is_full[type_id] || !(0..FAILURES_WHEN_FULL).any(start);
            }
            by_edge.retain_mut(|queue| queue.split_off_first().is_some() && !queue.is_empty());
        }
    }
    context.planner.forgive_debt();
}

/// Starts each vehicle's trip on its own edge, and returns the types of those that have found no gap or no route.
fn place_round(
    context: &mut RoutingContext,
    search: &mut BatchRouteSearch,
    round: impl Iterator<Item = DrawnVehicle>,
) -> Vec<VehicleTypeId> {
    let (mut departures, mut queries, mut unplaced) = (Vec::new(), Vec::new(), Vec::new());
    for drawn @ (type_id, _) in round {
        match (0..TRIES_ON_OWN_EDGE).find_map(|_| draw_free_place(context, drawn)) {
            Some(departure) => {
                queries.push(draw_query(context, &departure));
                departures.push(departure);
            }
            None => unplaced.push(type_id),
        }
    }
    let routes = search.search_roughly(context.network, &context.state.travel_times, &queries);
    for (departure, route) in departures.into_iter().zip(routes) {
        let RoutingContext { network, state, .. } = context;
        // The gap is checked again, since a vehicle may have been placed the other way along a single track.
        if let Some((edges, destination)) = route.filter(|(edges, _)| has_room_for(network, state, &departure, edges))
            && let Some(follower) = find_gap(network, state, &departure)
        {
            let trip = state.ledger.ask(departure.type_id, TripSource::Random, state.clock.now());
            spawn(network, state, (trip, departure), follower, Itinerary { edges, destination });
        } else if depart(context, None, departure, None).is_none() {
            unplaced.push(departure.type_id);
        }
    }
    unplaced
}

fn draw_free_place(context: &mut RoutingContext, (type_id, edge): DrawnVehicle) -> Option<Departure> {
    let departure = draw_moving_departure(context, (type_id, edge), FILLING_SPEED_SHARE)?;
    let (network, state) = (context.network, &*context.state);
    (!is_congested(network, state, departure.lane) && find_gap(network, state, &departure).is_some())
        .then_some(departure)
}

/// The search for the way to a random destination, unless none is found or it is just ahead. Such a vehicle then
/// draws again, and is routed on its own.
fn draw_query(context: &mut RoutingContext, departure: &Departure) -> Option<RouteQuery> {
    let (network, vehicle_type) = (context.network, &context.state.vehicles.types()[departure.type_id]);
    let (edge, class) = (network.lanes[departure.lane].edge, vehicle_type.class);
    let destination = context.planner.trip_ends().draw_destination(network, edge, class, context.random)?;
    (!is_just_ahead(network, class, departure, destination)).then(|| RouteQuery {
        starts: first_turns(network, vehicle_type, departure),
        destination,
        class,
    })
}
