//! Demand in an endless world: vehicles are kept round a focus, and shared out by how busy each region usually is.
//!
//! Vehicles appear and disappear only out of sight of the focus. In sight, a trip starts and ends in a parking space, or
//! its vehicle drives on elsewhere.

use glam::DVec2;

use super::parking::{ends_at_free_space, search_for_space};
use super::random_trips::{start_from_random_space, start_moving_trip};
use super::trip_chaining::chain_trip;
use crate::geom::Id;
use crate::roads::network::EdgeId;
use crate::roads::{MAX_STREET_SPEED_M_S, Network};
use crate::traffic::clock::Tick;
use crate::traffic::commit::trip_end::end_trip;
use crate::traffic::ids::{TripId, VehicleId};
use crate::traffic::routing::extension::extend_route;
use crate::traffic::routing::reroute::RoutingContext;
use crate::traffic::state::routes::Destination;
use crate::traffic::state::trip_ledger::TripOutcome;
use crate::traffic::traffic_state::TrafficState;
use crate::traffic::vehicle_type::VehicleTypeId;

/// Beyond this distance from the focus, a car is under three pixels long at 1080p.
pub(crate) const SIGHT_M: f64 = 1500.0;
/// Trips end only beyond this distance, since a trip takes some seconds to end and the focus may come nearer meanwhile.
const TRIP_END_SIGHT_M: f64 = SIGHT_M + 700.0;
/// The number of regions in a network that is complete round the focus.
const FULL_REGION_COUNT: usize = 9;
/// However many vehicles are asked for, roads get no more than this multiple of their usual number.
const MAX_CROWDING: f32 = 6.0;
/// A region sheds vehicles once it has this multiple of its share, and this many more.
const SURPLUS_FACTOR: f32 = 1.25;
const SURPLUS_VEHICLES: f32 = 10.0;
/// The number of attempts to start a trip on each tick.
const ATTEMPTS_PER_TICK: u32 = 10;
/// Every vehicle is counted and checked once in this time, a share of them on each tick.
const CENSUS_PERIOD_S: f32 = 1.0;
/// A trip that must not end is extended once no more than this many edges are left of it.
const EDGES_LEFT_TO_EXTEND: usize = 3;
/// A region that is loaded within sight, after the camera has leapt, may be filled in sight for this long.
const LATE_FILL_S: f32 = 12.0;

/// Another type is drawn this often while no vehicle can start.
const TYPE_PATIENCE_S: f32 = 5.0;

/// The numbers of vehicles in one region.
#[derive(Clone, Copy, Default)]
struct RegionPopulation {
    /// The number that the region's roads usually carry.
    usual: f32,
    /// The number at the last census, corrected for the vehicles that this module has since added or retired.
    present: f32,
    /// The number found so far by the census that is under way.
    counted: f32,
    /// The tick until which vehicles may appear in sight.
    fills_in_sight_until: Tick,
}

/// A vehicle that drives from town to town and never arrives, so that a camera can follow it.
#[derive(Clone, Copy)]
struct FollowedVehicle {
    id: VehicleId,
    trip: TripId,
    /// The direction in which it has been travelling, which it keeps to so as not to go round in circles.
    bearing: DVec2,
}

pub(crate) struct EndlessDemand {
    /// The place that is being watched. Without one, nothing is in sight.
    focus: Option<DVec2>,
    followed: Option<FollowedVehicle>,
    /// The type of the next vehicle to start. It is kept until one has started, or failures would favour small types.
    next_type: Option<VehicleTypeId>,
    /// One entry for each of the network's regions, in their order.
    regions: Vec<RegionPopulation>,
}

fn region_of(network: &Network, state: &TrafficState, id: VehicleId) -> usize {
    network.region_index_of(network.lanes[state.occupancy.foremost(id).lane].edge)
}

impl EndlessDemand {
    /// `None` for a bounded network, which is not made of regions.
    pub(crate) fn new(network: &Network) -> Option<Self> {
        let usual = |id: EdgeId| match &network.edges[id] {
            _ if network.is_stub(id) => 0.0,
            edge => edge.length_m / 1000.0 * edge.lanes.len() as f32 * network.links[edge.link].traffic_weight,
        };
        let regions = network
            .regions
            .iter()
            .map(|region| RegionPopulation { usual: region.edges.iter().map(usual).sum(), ..Default::default() });
        (!network.regions.is_empty()).then(|| Self {
            focus: None,
            followed: None,
            next_type: None,
            regions: regions.collect(),
        })
    }

    pub(crate) fn set_focus(&mut self, focus: DVec2) {
        self.focus = Some(focus);
    }

    /// The followed vehicle, if it is still on the road.
    pub(crate) fn followed(&self, state: &TrafficState) -> Option<VehicleId> {
        let is_on_trip =
            |it: &FollowedVehicle| state.vehicles.is_on_road(it.id) && state.vehicles.trip(it.id).id() == it.trip;
        self.followed.filter(is_on_trip).map(|followed| followed.id)
    }

    pub(crate) fn follow(&mut self, state: &TrafficState, id: Option<VehicleId>) {
        self.followed = id.map(|id| FollowedVehicle {
            id,
            trip: state.vehicles.trip(id).id(),
            bearing: state.motion.kinematics(id).heading.as_dvec2(),
        });
    }

    /// The car that is driving nearest to the focus.
    pub(crate) fn nearest_car(&self, state: &TrafficState) -> Option<VehicleId> {
        state.nearest_car(self.focus.unwrap_or_default())
    }

    /// The number of vehicles to have, which is the number `asked` for as far as the loaded regions should carry it.
    pub(crate) fn vehicles_wanted(&self, asked: u32) -> u32 {
        let crowding = if self.regions.len() < FULL_REGION_COUNT { 1.0 } else { MAX_CROWDING };
        asked.min((self.usual_total() * crowding) as u32)
    }

    /// Checks this tick's share of the vehicles, and starts trips in the regions that are short of theirs.
    pub(crate) fn update(&mut self, context: &mut RoutingContext) {
        // Out of sight a vehicle may fade at the kerb, and the next starts wherever vehicles are lacking.
        while let Some(id) = context.state.vehicles.take_stopped() {
            if self.is_near_focus(context.state.motion.axle(id), TRIP_END_SIGHT_M) {
                chain_trip(context, id, false);
            }
        }
        let (clock, wanted) = (context.state.clock, self.vehicles_wanted(context.state.settings.vehicles));
        let crowding = wanted as f32 / self.usual_total().max(1.0);
        if clock.now().is_multiple_of(clock.ticks(CENSUS_PERIOD_S)) {
            self.regions.iter_mut().for_each(|region| region.present = std::mem::take(&mut region.counted));
        }
        for id in context.state.vehicles.slots_due(clock, CENSUS_PERIOD_S) {
            if context.state.vehicles.is_on_road(id) {
                self.check_vehicle(context, id, crowding, wanted);
            }
        }
        for _ in 0..ATTEMPTS_PER_TICK {
            if context.state.vehicles.random_count() >= wanted || !context.planner.has_budget() {
                break;
            }
            let Some(index) = self.draw_region(crowding, context.random.f32()) else { break };
            let fills_in_sight = self.regions[index].fills_in_sight_until > clock.now();
            let is_allowed = |place| fills_in_sight || !self.is_near_focus(place, SIGHT_M);
            let type_id = self.next_type.unwrap_or_else(|| context.state.vehicles.types().draw(context.random));
            let region = Some(&context.network.regions[index]);
            let has_started = start_from_random_space(context, type_id, region)
                || start_moving_trip(context, type_id, region, 1.0, is_allowed);
            self.regions[index].present += f32::from(has_started);
            // A type that fits nowhere must not keep the others out for long.
            self.next_type = Some(type_id).filter(|_| !has_started && clock.now() % clock.ticks(TYPE_PATIENCE_S) != 0);
        }
    }

    /// Takes over from the demand on the previous network, once the vehicles are on the new one. Everyone is counted at
    /// once, and a region that was loaded too late to be filled out of sight may be filled in sight.
    pub(crate) fn carry_over(&mut self, old: &Self, [before, after]: [&Network; 2], state: &TrafficState) {
        (self.focus, self.followed) = (old.focus, old.followed);
        let period = state.clock.ticks(CENSUS_PERIOD_S) as usize;
        for id in state.vehicles.on_road() {
            let region = &mut self.regions[region_of(after, state, id)];
            region.present += 1.0;
            // The census that is under way has already passed some of the vehicles.
            region.counted += f32::from(id.index() % period <= state.clock.now() as usize % period);
        }
        for (index, region) in after.regions.iter().enumerate() {
            let is_in_sight = || {
                region.edges.iter().any(|edge| self.is_near_focus(after.edges[edge].start.truncate(), SIGHT_M / 2.0))
            };
            self.regions[index].fills_in_sight_until =
                match before.regions.iter().position(|old| old.region == region.region) {
                    Some(old_index) => old.regions[old_index].fills_in_sight_until,
                    None if is_in_sight() => state.clock.after(LATE_FILL_S),
                    None => 0,
                };
        }
    }

    fn is_near_focus(&self, place: DVec2, within_m: f64) -> bool {
        self.focus.is_some_and(|focus| focus.distance_squared(place) < within_m * within_m)
    }

    fn usual_total(&self) -> f32 {
        self.regions.iter().map(|region| region.usual).sum()
    }

    /// Picks a region in proportion to how many vehicles it lacks, by a random number from 0 to 1.
    fn draw_region(&self, crowding: f32, random_share: f32) -> Option<usize> {
        // Every region keeps a small chance, in case all the regions that lack vehicles are in sight.
        let shortfall = |region: &RegionPopulation| (region.usual * crowding - region.present).max(0.01 * region.usual);
        let mut remaining = random_share * self.regions.iter().map(shortfall).sum::<f32>();
        self.regions.iter().position(|region| {
            remaining -= shortfall(region);
            remaining < 0.0
        })
    }

    /// Retires a vehicle that is surplus and out of sight. Otherwise counts it, and extends a trip that must not end.
    fn check_vehicle(&mut self, context: &mut RoutingContext, id: VehicleId, crowding: f32, wanted: u32) {
        let (network, state) = (context.network, &mut *context.state);
        let is_in_sight = self.is_near_focus(state.motion.axle(id), TRIP_END_SIGHT_M);
        let region = &mut self.regions[region_of(network, state, id)];
        let fair_share = region.usual * crowding;
        let is_surplus = region.present > fair_share * SURPLUS_FACTOR + SURPLUS_VEHICLES
            || state.vehicles.random_count() > wanted && region.present > fair_share;
        if is_surplus && !is_in_sight {
            region.present -= 1.0;
            return end_trip(network, state, id, TripOutcome::Retired);
        }
        region.counted += 1.0;

        let is_followed = self.followed(state) == Some(id);
        if is_in_sight && !is_followed {
            search_for_space(context, id);
        }
        let (state, route) = (&*context.state, &context.state.routes[id]);
        let ends_in_sight = || {
            let (edge, position_m) = (route.destination.edge, route.destination.position_m());
            network.edges[edge].lanes.get(0).map(|lane| &network.lanes[lane].path).is_some_and(|path| {
                self.is_near_focus(network.paths.at(path, position_m.min(path.length_m)).position, TRIP_END_SIGHT_M)
            })
        };
        let is_ending = !route.is_chosen_by_user && route.edges.len() <= EDGES_LEFT_TO_EXTEND;
        let must_go_on = route.is_cut_short
            || is_ending && (is_followed || (is_in_sight || ends_in_sight()) && !ends_at_free_space(state, id));
        if must_go_on && state.vehicles.is_driving(id) && context.planner.has_budget() {
            let next_town =
                self.followed.as_mut().filter(|_| is_followed).and_then(|followed| draw_next_town(context, followed));
            extend_route(context, id, next_town);
        }
    }
}

/// Draws a street in another region, as nearly as possible on the bearing that the followed vehicle has been keeping.
fn draw_next_town(context: &mut RoutingContext, followed: &mut FollowedVehicle) -> Option<Destination> {
    const DRAWS_PER_REGION: usize = 12;
    let RoutingContext { network, state, planner, random } = context;
    let (from, class) = (state.routes[followed.id].destination.edge, state.vehicles.class_of(followed.id));
    let direction_to = |to: Destination| {
        (network.edges[to.edge].start.truncate() - network.edges[from].start.truncate()).normalize_or_zero()
    };
    let is_in_a_street = |to: &Destination| {
        to.kerb_m().is_some() && network.links[network.edges[to.edge].link].speed_limit_m_s <= MAX_STREET_SPEED_M_S
    };
    let mut best: Option<(f64, Destination)> = None;
    for region in network.regions.iter().filter(|region| !region.edges.contains(from)) {
        let draws = (0..DRAWS_PER_REGION)
            .filter_map(|_| planner.trip_ends().draw_destination_in(network, Some(region), from, class, random));
        let Some(destination) = { draws }.find(is_in_a_street) else { continue };
        let score = direction_to(destination).dot(followed.bearing) + 0.5 * random.f64();
        best = best.filter(|best| best.0 > score).or(Some((score, destination)));
    }
    let (_, destination) = best?;
    followed.bearing = (2.0 * followed.bearing + direction_to(destination)).normalize_or(DVec2::X);
    Some(destination)
}
