//! How a network is searched.

mod astar;
mod landmarks;
mod locate;
mod reach;
mod replay;

pub(crate) use astar::{BinaryMinHeap, OpenSet, Router};
pub(crate) use locate::{Route, Spot};
pub(crate) use reach::Reach;
