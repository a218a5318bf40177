//! Finding the stretches of other lanes that a manoeuvre must keep empty.

use smallvec::SmallVec;

use super::gaps::{LeaderTail, can_follow};
use crate::roads::Network;
use crate::roads::network::LaneId;
use crate::traffic::ids::VehicleId;
use crate::traffic::state::manoeuvres::ManoeuvreKind;
use crate::traffic::state::occupant::{Occupant, OccupantId, OccupantRole};
use crate::traffic::state::vehicles::Activity;
use crate::traffic::traffic_state::TrafficState;

/// Nobody brakes harder than this for another's manoeuvre. A vehicle that would have to drives through first.
pub(crate) const RESERVATION_BRAKING_M_S2: f32 = 1.5;
/// A reservation in another lane reaches this much further than the manoeuvre, to allow for the road's curve.
pub(crate) const RESERVATION_MARGIN_M: f32 = 2.5;
const USER_NOTICE_S: f32 = 10.0;

/// A manoeuvre that can start now.
pub(crate) struct ManoeuvreRequest {
    pub kind: ManoeuvreKind,
    /// Each stretch to reserve, with the first occupant of its lane that can stop for it.
    pub stretches: SmallVec<[(Occupant, Option<OccupantId>); 4]>,
    /// Whether the stretches are empty now, with no vehicle that must drive through them first.
    pub is_clear: bool,
}

impl ManoeuvreRequest {
    /// `None` if a vehicle in one of the stretches can neither stop short of it nor be expected to drive through.
    pub(crate) fn new(
        network: &Network,
        state: &TrafficState,
        kind: ManoeuvreKind,
        stretches: &[Occupant],
    ) -> Option<Self> {
        let mut is_clear = true;
        // The user's car stops for no reservation, so it must be further off than it can come during a manoeuvre.
        let is_clear_of_user = |stretch: &Occupant| {
            let user = state.user.sighting().and_then(|user| user.on_lane(stretch.lane));
            user.is_none_or(|user| {
                let comes_m = user.speed_m_s * USER_NOTICE_S;
                user.nose_m + comes_m.max(0.0) < stretch.tail_m() || user.tail_m + comes_m.min(0.0) > stretch.nose_m()
            })
        };
        if !stretches.iter().all(is_clear_of_user) {
            return None;
        }
        let with_follower = |stretch: &Occupant| {
            let queue = state.occupancy.front_to_back(stretch.lane);
            for (id, other) in queue.filter(|(_, other)| other.tail_m() < stretch.nose_m()) {
                if matches!(kind, ManoeuvreKind::Pass { .. }) && is_of_same_platoon(state, stretch.vehicle, other) {
                    continue;
                }
                let tail = LeaderTail::of(state, stretch);
                if !other.is_admitted_onward() && can_follow(network, state, other, tail, RESERVATION_BRAKING_M_S2) {
                    return Some((stretch.clone(), Some(id)));
                }
                let is_manoeuvring = state.vehicles[other.vehicle].activity == Activity::Manoeuvring;
                if other.is_obstacle() || state.motion.is_standing(other.vehicle) || is_manoeuvring {
                    return None;
                }
                is_clear = false;
            }
            Some((stretch.clone(), None))
        };
        let stretches = stretches.iter().map(with_follower).collect::<Option<_>>()?;
        Some(Self { kind, stretches, is_clear })
    }
}

/// Whether `other` is the reservation of a vehicle that is passing a breakdown from the same lane as the vehicle `id`.
pub(crate) fn is_of_same_platoon(state: &TrafficState, id: VehicleId, other: &Occupant) -> bool {
    other.role == OccupantRole::Reservation
        && state.manoeuvres.is_passing(other.vehicle)
        && state.occupancy.current(other.vehicle).lane == state.occupancy.current(id).lane
}

/// Whether the link that a vehicle is on has had time to recover from the last manoeuvre on it.
pub(crate) fn may_manoeuvre_here(network: &Network, state: &TrafficState, id: VehicleId) -> bool {
    let link = network.edges[network.lanes[state.occupancy.current(id).lane].edge].link;
    state.manoeuvres.may_start_on(link, state.clock.now())
}

/// The position on the lane `to` that lies beside a position on `from`, which is another lane of the same link.
pub(crate) fn position_beside_m(network: &Network, from: LaneId, position_m: f32, to: LaneId) -> f32 {
    let (from, to) = (&network.lanes[from], &network.lanes[to]);
    let share = position_m / from.path.length_m;
    let guess_m = to.path.length_m * if from.edge == to.edge { share } else { 1.0 - share };
    network.paths.locate(&to.path, guess_m, network.paths.at(&from.path, position_m).position)
}

/// The stretch of `lane` that lies beside two positions on the lane of `own`, if it is clear of the junctions.
pub(crate) fn stretch_beside(network: &Network, own: &Occupant, lane: LaneId, ends_m: [f32; 2]) -> Option<Occupant> {
    let [a, b] = ends_m.map(|position_m| position_beside_m(network, own.lane, position_m, lane));
    let half_m = (a - b).abs() / 2.0;
    let (position_m, role) = ((a + b) / 2.0, OccupantRole::Reservation);
    let stretch = Occupant { lane, position_m, rear_m: half_m, front_m: half_m, ring_load_m: 0.0, role, ..own.clone() };
    let lane = &network.lanes[lane];
    let is_usable = lane.access.allows(own.class) || lane.is_bus_lane();
    (stretch.tail_m() >= lane.clear_line_m && stretch.nose_m() <= lane.stop_line_m && is_usable).then_some(stretch)
}
