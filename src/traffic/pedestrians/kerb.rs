//! Whether a person who waits at a kerb may step out.

use crate::roads::Network;
use crate::roads::streetside::{CrossingControl, CrossingId};
use crate::traffic::model::walking::FREE_SPEED_M_S;
use crate::traffic::traffic_state::TrafficState;

/// A person who finds no gap for this long steps up to the kerb, and the next driver stops.
const GAP_PATIENCE_S: f32 = 15.0;
/// A signal that has shown no walk phase in this time is treated as a zebra, since some programs have none.
const SIGNAL_PATIENCE_S: f32 = 150.0;
/// A person wants to be past a vehicle's path this long before that vehicle comes.
const GAP_MARGIN_S: f32 = 1.5;
/// A call keeps traffic back for the first of these times in each period of the second. It lapses in between, because
/// a vehicle that stands on the crossing may be waiting for one that the call keeps back.
const CALL_S: [f32; 2] = [12.0, 18.0];
/// A person who has waited this long goes before drivers who have waited less, and its calls are longer, so that a
/// queue that only creeps has the time to clear the crossing.
const LONG_WAIT_S: f32 = 54.0;
const LONG_CALL_S: [f32; 2] = [48.0, 54.0];
/// Everyone at the kerb decides within this time.
const GROUP_START_S: f32 = 1.0;
/// A call is renewed at each decision, and outlasts it by a little.
const CALL_LIFE_S: f32 = 0.5;

/// Whether a person who has waited for `waiting_s` may cross now. If not, it presses the button or calls the crossing.
pub(super) fn ask_to_cross(network: &Network, state: &mut TrafficState, id: CrossingId, waiting_s: f32) -> bool {
    let crossing = &state.pedestrian_claims.walkways().crossings[id];
    let has_priority = match crossing.control {
        CrossingControl::Signal { opposing, parallel }
            if waiting_s < SIGNAL_PATIENCE_S && !state.signals[crossing.junction].shows_walk(opposing, state.clock) =>
        {
            state.signals.call_groups(crossing.junction, parallel);
            return false;
        }
        CrossingControl::Signal { .. } | CrossingControl::Zebra => true,
        CrossingControl::Unmarked => waiting_s > GAP_PATIENCE_S,
    };
    let holder_waited_s = state.pedestrian_claims.holder_waited_s(id, state.clock.now());
    if holder_waited_s.is_some_and(|waited_s| waiting_s < waited_s.max(LONG_WAIT_S)) {
        return false;
    }
    if is_user_coming(state, id) {
        return false;
    }
    if is_clear_of_admitted(network, state, id) {
        // Everyone who waits goes along. If each went as its own patience ended, the crossing would never clear.
        if holder_waited_s.is_some() {
            state.pedestrian_claims.open(id, state.clock.after(GROUP_START_S));
        }
        return has_priority || has_gap(network, state, id);
    }
    let [call_s, period_s] = if waiting_s < LONG_WAIT_S { CALL_S } else { LONG_CALL_S };
    if has_priority && waiting_s % period_s < call_s {
        state.pedestrian_claims.call(id, state.clock.after(CALL_LIFE_S));
    }
    false
}

/// Whether the user's car may reach a crossing before a person is over it. Nobody trusts it to stop for a signal.
fn is_user_coming(state: &TrafficState, id: CrossingId) -> bool {
    const CRAWL_M_S: f32 = 2.0;
    let crossing = &state.pedestrian_claims.walkways().crossings[id];
    state.user.sighting().filter(|user| user.velocity.length() > CRAWL_M_S).is_some_and(|user| {
        let mut soon =
            user.turns.iter().filter(|turn| user.time_to_s(turn) < crossing.length_m / FREE_SPEED_M_S + GAP_MARGIN_S);
        soon.any(|turn| crossing.conflicts.iter().any(|conflict| conflict.connector == turn.connector))
    })
}

/// Whether every vehicle that has been admitted over a crossing is past it. Safety rests on this alone.
fn is_clear_of_admitted(network: &Network, state: &TrafficState, id: CrossingId) -> bool {
    state.pedestrian_claims.walkways().crossings[id].conflicts.iter().all(|conflict| {
        state.occupancy.claims(network.connectors[conflict.connector].junction).iter().all(|claim| {
            claim.connector != conflict.connector
                || claim.size < conflict.size
                || state.occupancy[claim.occupant].position_m + claim.connector_length_m > conflict.exit_m
        })
    })
}

/// Whether no vehicle would have to brake for a person who crossed now.
fn has_gap(network: &Network, state: &TrafficState, id: CrossingId) -> bool {
    let crossing = &state.pedestrian_claims.walkways().crossings[id];
    let needed_s = crossing.length_m / FREE_SPEED_M_S + GAP_MARGIN_S;
    crossing.conflicts.iter().all(|conflict| {
        let lane = network.connectors[conflict.connector].from;
        state.occupancy.first_waiting(lane).is_none_or(|next| {
            let to_line_m = network.lanes[lane].stop_line_m - next.nose_m();
            state.routes.lane_plan(next.vehicle).next_connector != Some(conflict.connector)
                || to_line_m >= needed_s * state.speed_of_m_s(next)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::roads::EnvelopeSize;
    use crate::traffic::Traffic;
    use crate::traffic::tests::scene;

    #[test]
    fn a_person_who_has_waited_longer_than_the_driver_takes_everyone_at_the_kerb_along() {
        let Traffic { network, mut state, .. } =
            scene("assets/scenes/town.toml", &["traffic.vehicles=0", "traffic.pedestrians=1"]);
        let mut crossings = state.pedestrian_claims.walkways().crossings.enumerated();
        let (id, crossing) = crossings.find(|(_, it)| matches!(it.control, CrossingControl::Unmarked)).unwrap();
        let via = [crossing.conflicts[0].connector];
        drop(crossings);
        let answers = [30.0, 90.0, 110.0, 30.0].map(|waiting_s| {
            state.pedestrian_claims.hold((&via, EnvelopeSize::Heavy), 100.0, 0..100);
            ask_to_cross(&network, &mut state, id, waiting_s)
        });
        assert_eq!(answers, [false, false, true, true]);
    }
}
