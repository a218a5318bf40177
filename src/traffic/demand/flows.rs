//! A scene's flows: vehicles from one given place to another, arriving at random at a steady mean rate.

use super::departure::depart_from;
use crate::roads::EnvelopeSize;
use crate::roads::network::{EdgeId, JunctionKind};
use crate::roads::search::{AStar, LinkPosition, NetworkRoute};
use crate::roads::{Network, VehicleClass};
use crate::traffic::error::TrafficError;
use crate::traffic::routing::destinations::{MAX_DISTANCE_FROM_ROAD_M, TripOrigin, edge_parking_range_m};
use crate::traffic::routing::reroute::RoutingContext;
use crate::traffic::settings::FlowSettings;
use crate::traffic::state::routes::Destination;
use crate::traffic::vehicle_type::{VehicleKind, VehicleTypeId};

/// A flow that starts or ends this near a dead end comes from, or goes to, beyond the map.
const MAP_EDGE_REACH_M: f64 = 25.0;

struct TrafficFlow {
    origin: TripOrigin,
    destination: Destination,
    settings: FlowSettings,
    /// Whether heavy vehicles can make the journey. If they cannot, those drawn from the mix go as vans.
    admits_heavy: bool,
    /// The time at which the next vehicle is due. Vehicles that are overdue wait their turn to enter.
    next_due_s: f64,
    /// The type of the vehicle that waits to enter. It is drawn only once, or waiting would favour small vehicles.
    waiting_type: Option<VehicleTypeId>,
}

#[derive(Default)]
pub(crate) struct TrafficFlows(Vec<TrafficFlow>);

impl TrafficFlows {
    /// Finds each flow's ends on a network. Fails on the first flow that does not suit it.
    pub(crate) fn new(network: &Network, router: &mut AStar, settings: &[FlowSettings]) -> Result<Self, TrafficError> {
        let flow =
            |(index, settings)| TrafficFlow::new(network, router, &format!("traffic.flow {}", index + 1), settings);
        settings.iter().enumerate().map(flow).collect::<Result<_, _>>().map(Self)
    }

    /// Lets each flow that has a vehicle due try to start it.
    pub(crate) fn start_due_trips(&mut self, context: &mut RoutingContext) {
        let (count, now) = (self.0.len(), context.state.clock.now());
        let now_s = now as f64 * context.state.settings.step_s;
        // Starting from another flow on each tick shares a crowded entrance between them.
        for index in (0..count).map(|rank| (rank + now as usize) % count) {
            let flow = &mut self.0[index];
            if flow.next_due_s <= now_s
                && flow.settings.end_s.is_none_or(|end_s| now_s < end_s)
                && context.planner.has_budget()
            {
                flow.start_trip(context);
            }
        }
    }

    /// Takes over each flow's timing from the same flows on the previous network.
    pub(crate) fn carry_over(&mut self, old: &Self) {
        for (flow, old) in self.0.iter_mut().zip(&old.0) {
            (flow.next_due_s, flow.waiting_type) = (old.next_due_s, old.waiting_type);
        }
    }
}

impl TrafficFlow {
    /// `key` names the flow in errors.
    fn new(network: &Network, router: &mut AStar, key: &str, settings: &FlowSettings) -> Result<Self, TrafficError> {
        let locate = |place: [f64; 2]| {
            network
                .link_position_within(place.into(), MAX_DISTANCE_FROM_ROAD_M)
                .ok_or_else(|| TrafficError::OffRoad { key: key.into(), place })
        };
        let places = [locate(settings.from)?, locate(settings.to)?];
        // Ends that suit a heavy vehicle suit all.
        let for_heavy = find_ends(network, router, places, EnvelopeSize::Heavy, key);
        let admits_heavy = for_heavy.is_ok();
        let (origin, destination) = match settings.kind.map(|kind| kind.built_in_type().size()) {
            Some(EnvelopeSize::Heavy) => for_heavy?,
            None if admits_heavy => for_heavy?,
            _ => find_ends(network, router, places, EnvelopeSize::Light, key)?,
        };
        Ok(Self {
            origin,
            destination,
            admits_heavy,
            next_due_s: settings.start_s,
            waiting_type: None,
            settings: settings.clone(),
        })
    }

    fn start_trip(&mut self, context: &mut RoutingContext) {
        let types = context.state.vehicles.types();
        let drawn = self
            .settings
            .kind
            .map(VehicleTypeId::from)
            .or(self.waiting_type)
            .unwrap_or_else(|| types.draw(context.random));
        let type_id = if self.admits_heavy || types[drawn].size() == EnvelopeSize::Light {
            drawn
        } else {
            VehicleKind::Van.into()
        };
        if depart_from(context, self.origin, type_id, Some(self.destination)) {
            // Arrivals are a Poisson process, so the headways are exponential.
            self.next_due_s -= (1.0 - context.random.f64()).ln() * 3600.0 / self.settings.per_hour;
            self.waiting_type = None;
        } else {
            self.waiting_type = Some(type_id);
        }
    }
}

/// Picks the directions of the roads at both places that make the trip fastest.
fn find_ends(
    network: &Network,
    router: &mut AStar,
    [from, to]: [LinkPosition; 2],
    size: EnvelopeSize,
    key: &str,
) -> Result<(TripOrigin, Destination), TrafficError> {
    let route = NetworkRoute::fastest(network, router, from, to, size)
        .ok_or_else(|| TrafficError::NoRoute { key: key.into() })?;
    // Every class of one size parks in the same stretch of a lane.
    let class = if size == EnvelopeSize::Heavy { VehicleClass::Lorry } else { VehicleClass::Car };
    // `end` is 0 for the edge's start, where an origin may lie, and 1 for its end.
    let kerb_m = |(edge, share): (EdgeId, f64), end: usize| {
        let link = &network.links[network.edges[edge].link];
        let junction = link.junctions[if link.forward == edge { end } else { 1 - end }];
        let is_near_end = (share - end as f64).abs() * link.centre.length_m() <= MAP_EDGE_REACH_M;
        let is_map_edge = is_near_end && network.junctions[junction].kind == JunctionKind::DeadEnd;
        let (first_m, last_m) =
            edge_parking_range_m(network, edge, class).ok_or_else(|| TrafficError::NoKerb { key: key.into() })?;
        Ok((!is_map_edge).then(|| (share as f32 * network.edges[edge].length_m).clamp(first_m, last_m)))
    };
    let [first, last] = route.ends;
    Ok((
        TripOrigin { edge: first.0, kerb_m: kerb_m(first, 0)? },
        Destination { edge: last.0, kerb_m: kerb_m(last, 1)? },
    ))
}
