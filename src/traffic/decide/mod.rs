//! The drivers' rules. Every function here only reads the [state](super::traffic_state::TrafficState), and returns a
//! request for [`commit`](super::commit) to carry out or a plan for the [kernel](super::motion) to follow.

mod blocked_junction;
pub(crate) mod following;
pub(crate) mod gaps;
pub(crate) mod gridlock;
pub(crate) mod junction;
pub(crate) mod kerb;
pub(crate) mod lane_change;
pub(crate) mod lane_change_gap;
pub(crate) mod lane_plan;
pub(crate) mod lane_suitability;
mod leaders;
pub(crate) mod passing;
pub(crate) mod plan;
pub(crate) mod recovery;
pub(crate) mod requests;
pub(crate) mod reservations;
pub(crate) mod right_of_way;
mod ring_order;
pub(crate) mod room;
pub(crate) mod single_track;
pub(crate) mod turning_round;
mod user_car;
pub(crate) mod wait_chain;
