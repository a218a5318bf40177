//! Choosing destinations and finding routes to them, within a budget of search for each tick.

pub(crate) mod batch_search;
pub(crate) mod destinations;
pub(crate) mod extension;
mod missed_turns;
mod other_exit;
pub(crate) mod planner;
pub(crate) mod requests;
pub(crate) mod reroute;
pub(crate) mod send;
pub(crate) mod travel_time_sampling;
pub(crate) mod weighted_sampler;
