//! How a network is searched: the nearest road to a place, the fastest route, and which edges can reach which.

mod astar;
pub(crate) mod landmarks;
mod locate;
mod reachability;
mod replay;
mod route;

#[cfg(feature = "bench")]
pub(crate) use astar::HeapEntry;
pub(crate) use astar::Router;
pub(crate) use reachability::Reach;
pub(crate) use replay::{SearchReplay, replay};
pub(crate) use route::Route;

pub(crate) use super::network::Spot;
