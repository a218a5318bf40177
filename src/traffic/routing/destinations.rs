//! Where random trips start and end.

use std::sync::Arc;

use fastrand::Rng;

use super::weighted_sampler::WeightedSampler;
use crate::roads::network::{EdgeId, RegionRanges};
use crate::roads::search::Reachability;
use crate::roads::{Network, RoadClass, VehicleClass};
use crate::traffic::decide::kerb::parking_range_m;
use crate::traffic::state::routes::Destination;

/// A place in a scene or a command that is further than this from any road is a mistake.
pub(crate) const MAX_DISTANCE_FROM_ROAD_M: f64 = 100.0;
/// In an endless world, this share of the trips that start off the motorways stay in their own region.
const LOCAL_TRIP_SHARE: f32 = 0.75;
/// The number of draws made to find a destination that can be reached.
const DESTINATION_DRAWS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(crate) struct TripOrigin {
    pub edge: EdgeId,
    /// The position along the kerb lane from which to pull out, or `None` to drive in at the edge's start.
    pub kerb_m: Option<f32>,
}

/// The edges that vehicles of one class can use.
struct SamplersForClass {
    reachability: Reachability,
    /// Every edge on which a moving vehicle can be placed.
    anywhere: WeightedSampler,
    origins: WeightedSampler,
    destinations: WeightedSampler,
    /// Whether any of the origins is at the edge of the map.
    has_entries: bool,
}

/// The tables of one network from which the ends of random trips are drawn.
pub(crate) struct TripEndSampler {
    /// One entry for each class. Classes that the network treats alike share theirs, since it is slow to build.
    by_class: Vec<Arc<SamplersForClass>>,
    /// Nobody stops on a motorway, unless the network offers nowhere else.
    allows_motorway_stops: bool,
}

/// The first and the last position at which a vehicle can be parked along an edge's kerb lane.
pub(crate) fn edge_parking_range_m(network: &Network, edge: EdgeId, class: VehicleClass) -> Option<(f32, f32)> {
    parking_range_m(network, network.edges[edge].lanes.get(0)?, class)
}

fn is_motorway(network: &Network, edge: EdgeId) -> bool {
    network.links[network.edges[edge].link].class == RoadClass::Motorway
}

/// Whether two classes have the same swept envelope, and may use the same lanes and turns.
fn are_treated_alike(network: &Network, a: VehicleClass, b: VehicleClass) -> bool {
    let mut masks =
        network.lanes.iter().map(|lane| lane.access).chain(network.movements.iter().map(|turn| turn.access));
    a.size() == b.size() && masks.all(|mask| mask.allows(a) == mask.allows(b))
}

impl TripEndSampler {
    pub(crate) fn new(network: &Network) -> Self {
        let has_kerb =
            |edge: EdgeId, class| !network.is_stub(edge) && edge_parking_range_m(network, edge, class).is_some();
        // A car cannot stop beside a bus lane, but it can be placed in another lane of that road.
        let has_room = |edge: EdgeId, class| {
            let mut lanes = network.edges[edge].lanes.iter();
            !network.is_stub(edge) && lanes.any(|lane| parking_range_m(network, lane, class).is_some())
        };
        let allows_motorway_stops = network.edges.enumerated().all(|(id, edge)| {
            (is_motorway(network, id) || !has_kerb(id, VehicleClass::Car))
                && !(edge.is_entry && network.edge_admits(id, VehicleClass::Car))
        });
        let is_bounded = network.regions.is_empty();
        let samplers = |class: VehicleClass| {
            let admits = |edge: EdgeId| network.edge_admits(edge, class);
            // No trip starts or parks where its vehicle could not go on, unless every road is like that.
            let has_way_on = |edge: EdgeId| network.edges[edge].is_exit || network.exits(edge, class).next().is_some();
            let any_has_way_on = network.edges.ids().any(|edge| has_way_on(edge) && has_kerb(edge, class));
            let leads_on = |edge: EdgeId| has_way_on(edge) || !any_has_way_on;
            let can_park =
                |edge: EdgeId| has_kerb(edge, class) && (allows_motorway_stops || !is_motorway(network, edge));
            let reachability = Reachability::new(network, class);
            // In an endless world a trip in sight must be able to go on, so none leads where its vehicle could not get
            // out.
            let can_end_on = |edge: EdgeId| is_bounded || reachability.can_leave(edge);
            SamplersForClass {
                anywhere: WeightedSampler::new(
                    network,
                    |edge| has_room(edge, class) && leads_on(edge) && can_end_on(edge),
                    |_| false,
                ),
                origins: WeightedSampler::new(
                    network,
                    |edge| leads_on(edge) && (can_park(edge) || network.edges[edge].is_entry && has_room(edge, class)),
                    |edge| is_bounded && network.edges[edge].is_entry,
                ),
                destinations: WeightedSampler::new(
                    network,
                    |edge| {
                        can_park(edge) && can_end_on(edge) && leads_on(edge)
                            || network.edges[edge].is_exit && admits(edge)
                    },
                    |edge| is_bounded && network.edges[edge].is_exit,
                ),
                has_entries: network
                    .edges
                    .enumerated()
                    .any(|(id, edge)| edge.is_entry && leads_on(id) && has_room(id, class)),
                reachability,
            }
        };
        let mut by_class: Vec<Arc<SamplersForClass>> = Vec::new();
        for class in VehicleClass::ALL {
            let alike = VehicleClass::ALL
                .into_iter()
                .zip(&by_class)
                .find(|&(other, _)| are_treated_alike(network, class, other));
            by_class.push(alike.map_or_else(|| Arc::new(samplers(class)), |(_, shared)| Arc::clone(shared)));
        }
        Self { by_class, allows_motorway_stops }
    }

    pub(crate) fn has_entries(&self, class: VehicleClass) -> bool {
        self.by_class[class as usize].has_entries
    }

    pub(crate) fn surely_reaches(&self, from: EdgeId, to: EdgeId, class: VehicleClass) -> bool {
        self.by_class[class as usize].reachability.surely_reaches(from, to)
    }

    pub(crate) fn has_no_way_back(&self, edge: EdgeId, class: VehicleClass) -> bool {
        self.by_class[class as usize].reachability.has_no_way_back(edge)
    }

    /// Draws an edge of one region or of the whole network, for a vehicle that is already moving.
    pub(crate) fn draw_any_edge(
        &self,
        class: VehicleClass,
        region: Option<&RegionRanges>,
        random: &mut Rng,
    ) -> Option<EdgeId> {
        self.by_class[class as usize].anywhere.draw(region, random)
    }

    pub(crate) fn draw_origin(&self, network: &Network, class: VehicleClass, random: &mut Rng) -> Option<TripOrigin> {
        let edge = self.by_class[class as usize].origins.draw(None, random)?;
        if network.edges[edge].is_entry {
            return Some(TripOrigin { edge, kerb_m: None });
        }
        let (first_m, last_m) = edge_parking_range_m(network, edge, class)?;
        Some(TripOrigin { edge, kerb_m: Some(first_m + random.f32() * (last_m - first_m)) })
    }

    /// Draws a destination that can surely be reached from an edge, if a few draws find one.
    pub(crate) fn draw_destination(
        &self,
        network: &Network,
        from: EdgeId,
        class: VehicleClass,
        random: &mut Rng,
    ) -> Option<Destination> {
        let own_region = network.regions.get(network.region_index_of(from));
        let region = own_region.filter(|_| !is_motorway(network, from) && random.f32() < LOCAL_TRIP_SHARE);
        self.draw_destination_in(network, region, from, class, random)
    }

    /// Draws a destination in one region, or in the whole network, that can surely be reached from an edge.
    pub(crate) fn draw_destination_in(
        &self,
        network: &Network,
        region: Option<&RegionRanges>,
        from: EdgeId,
        class: VehicleClass,
        random: &mut Rng,
    ) -> Option<Destination> {
        let samplers = &self.by_class[class as usize];
        let draws = (0..DESTINATION_DRAWS).filter_map(|_| samplers.destinations.draw(region, random));
        let edge = { draws }.find(|&edge| samplers.reachability.surely_reaches(from, edge))?;
        self.draw_destination_on(network, edge, class, random)
    }

    /// Draws a destination on a given edge, if a trip can end there.
    pub(crate) fn draw_destination_on(
        &self,
        network: &Network,
        edge: EdgeId,
        class: VehicleClass,
        random: &mut Rng,
    ) -> Option<Destination> {
        if network.edges[edge].is_exit {
            return Some(Destination::off_end_of(edge));
        }
        let may_stop = self.allows_motorway_stops || !is_motorway(network, edge);
        match edge_parking_range_m(network, edge, class).filter(|_| may_stop) {
            Some((first_m, last_m)) => Some(Destination::at_kerb(edge, first_m + random.f32() * (last_m - first_m))),
            None => network.exits(edge, class).next().is_none().then(|| Destination::off_end_of(edge)),
        }
    }
}
