//! How a network is searched: the nearest road to a place, the fastest route, and which edges can reach which.

mod astar;
pub(crate) mod landmarks;
mod locate;
mod reachability;
mod replay;
mod route;

pub(crate) use astar::AStar;
#[cfg(feature = "bench")]
pub(crate) use astar::HeapEntry;
pub(crate) use reachability::Reachability;
pub(crate) use replay::replay;
pub(crate) use route::NetworkRoute;

pub(crate) use super::network::LinkPosition;
