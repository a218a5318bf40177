//! Finds where on a network the trips of a flow enter and leave, for each class of vehicle.

use crate::roads::network::{EdgeId, Lane, LinkPosition};
use crate::roads::search::{AStar, NetworkRoute};
use crate::roads::{Network, VehicleClass};
use crate::traffic::decide::kerb::{EXIT_MARGIN_M, fits_passing_place};
use crate::traffic::error::FaultCause;
use crate::traffic::routing::destinations::MAX_DISTANCE_FROM_ROAD_M;
use crate::traffic::settings::{FlowSettings, VehicleMix};
use crate::traffic::state::routes::{Arrival, Destination};
use crate::traffic::vehicle_type::VehicleKind;

/// A vehicle enters at least this far short of a stop line where its lane allows, so that it can enter at speed.
const RUN_UP_M: f32 = 45.0;
/// A trip along a single edge covers at least this distance, in which its vehicle fades in and out.
const MIN_TRIP_M: f32 = 30.0;
/// The number of edges of a car's route from which a partial journey is tried.
const PARTIAL_ORIGINS_TRIED: usize = 8;

/// The two ends of a flow's trips for one class of vehicle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FlowJourney {
    /// The edge on which vehicles enter, and the position of their rear axles along it.
    pub origin: (EdgeId, f32),
    pub destination: Destination,
    /// The edge after the first on the fastest route, or `None` if the trip stays on one edge.
    pub second_edge: Option<EdgeId>,
    /// Whether the class can drive only a part of the flow's route, so that its trips count as diverted.
    pub is_partial: bool,
}

/// One flow's journeys on one network, indexed by [`VehicleClass`]. A class that the flow never has is left out.
pub(crate) struct FlowEnds([Option<FlowJourney>; VehicleClass::ALL.len()]);

impl FlowEnds {
    /// Fails unless the whole journey can be made by the flow's own kind, or by some kind in the mix. The second value
    /// lists the kinds in the mix that cannot make it.
    pub(crate) fn locate(
        network: &Network,
        router: &mut AStar,
        flow: &FlowSettings,
        mix: &VehicleMix,
    ) -> Result<(Self, Vec<VehicleKind>), FaultCause> {
        let nearest_road = |place: [f64; 2]| {
            network.link_position_within(place.into(), MAX_DISTANCE_FROM_ROAD_M).ok_or(FaultCause::OffRoad { place })
        };
        let places = [nearest_road(flow.from)?, nearest_road(flow.to)?];
        let kinds: Vec<VehicleKind> = flow.kind.map_or_else(|| mix.kinds().collect(), |kind| vec![kind]);
        let (mut journeys, mut unable, mut first_cause) = ([None; VehicleClass::ALL.len()], Vec::new(), None);
        for &kind in &kinds {
            let class = kind.built_in_type().class;
            journeys[class as usize] = whole_journey(network, router, places, kind).map(Some).unwrap_or_else(|cause| {
                unable.push(kind);
                first_cause.get_or_insert(cause);
                partial_journey(network, router, places, class)
            });
        }
        first_cause.filter(|_| unable.len() == kinds.len()).map_or(Ok((Self(journeys), unable)), Err)
    }

    pub(crate) fn journey_of(&self, class: VehicleClass) -> Option<FlowJourney> {
        self.0[class as usize]
    }
}

fn whole_journey(
    network: &Network,
    router: &mut AStar,
    [from, to]: [LinkPosition; 2],
    kind: VehicleKind,
) -> Result<FlowJourney, FaultCause> {
    let class = kind.built_in_type().class;
    let is_driven = |edge: EdgeId| network.edge_admits(edge, VehicleClass::Car) || network.edge_admits(edge, class);
    for (position, end) in [(from, "start"), (to, "end")] {
        if !network.links[position.link].edges().any(is_driven) {
            return Err(FaultCause::NotDriven { end });
        }
    }
    let Some(route) = NetworkRoute::fastest(network, router, from, to, class) else {
        let car_has_route = NetworkRoute::fastest(network, router, from, to, VehicleClass::Car).is_some();
        return Err(if car_has_route { FaultCause::TooTight { kind: kind.name() } } else { FaultCause::NoRoute });
    };
    journey_along(network, &route.edges, route.ends.map(|(_, fraction)| fraction as f32), class)
        .ok_or(FaultCause::TooShort { kind: kind.name() })
}

/// The journey of a class from as near the start of a car's route as it can enter, to as near the end as it can get.
fn partial_journey(
    network: &Network,
    router: &mut AStar,
    [from, to]: [LinkPosition; 2],
    class: VehicleClass,
) -> Option<FlowJourney> {
    let by_car = NetworkRoute::fastest(network, router, from, to, VehicleClass::Car)?.edges;
    let can_use = |&(_, &edge): &(usize, &EdgeId)| entry_range_m(network, edge, class).is_some();
    let mut edges = Vec::new();
    for (rank, &first) in by_car.iter().enumerate().filter(can_use).take(PARTIAL_ORIGINS_TRIED) {
        for &last in by_car[rank + 1..].iter().rev().filter(|&&edge| network.edge_admits(edge, class)) {
            let (starts, time_s) =
                (network.routing_graph.exits(first.into(), class), |edge: EdgeId| network.edges[edge].free_flow_time_s);
            if router.search(network, starts, last, class, time_s, &mut edges).is_some() {
                edges.push(first);
                edges.reverse();
                return Some(FlowJourney { is_partial: true, ..journey_along(network, &edges, [0.0, 1.0], class)? });
            }
        }
    }
    None
}

/// Fits a journey to a route that starts and ends at `fractions` of its first and last edges. An end on an edge that is
/// too short to hold the vehicle moves along the route to the nearest edge that is long enough.
fn journey_along(network: &Network, edges: &[EdgeId], fractions: [f32; 2], class: VehicleClass) -> Option<FlowJourney> {
    let holds_vehicle = |&edge: &EdgeId| entry_range_m(network, edge, class).is_some();
    let (first, last) = (edges.iter().position(holds_vehicle)?, edges.iter().rposition(holds_vehicle)?);
    let wanted_start_m = if first == 0 { fractions[0] * network.edges[edges[0]].length_m } else { 0.0 };
    let wanted_end_m = network.edges[edges[last]].length_m * if last + 1 == edges.len() { fractions[1] } else { 1.0 };
    let (earliest_m, latest_m) = entry_range_m(network, edges[first], class)?;
    let start_m = wanted_start_m.min(latest_m - RUN_UP_M).max(earliest_m);
    let soonest_end_m = if first == last { start_m } else { 0.0 } + MIN_TRIP_M;
    Some(FlowJourney {
        origin: (edges[first], start_m),
        destination: Destination { edge: edges[last], arrival: Arrival::InLane(wanted_end_m.max(soonest_end_m)) },
        second_edge: (first < last).then(|| edges[first + 1]),
        is_partial: false,
    })
}

/// The first and the last position of the rear axle at which a vehicle is clear of the junctions on some lane of an
/// edge.
fn entry_range_m(network: &Network, edge: EdgeId, class: VehicleClass) -> Option<(f32, f32)> {
    let envelope = class.size().envelope();
    let lanes = network.edges[edge].lanes.iter().map(|lane| &network.lanes[lane]);
    let can_wait = |lane: &Lane| lane.ring.is_none() && !lane.keep_clear && fits_passing_place(lane, class);
    lanes.filter(|lane| lane.access.allows(class) && can_wait(lane)).find_map(|lane| {
        let range_m = (lane.clear_line_m + envelope.rear_m, lane.stop_line_m - EXIT_MARGIN_M - envelope.front_m);
        (range_m.0 < range_m.1).then_some(range_m)
    })
}
