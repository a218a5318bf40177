//! How a network is searched.

mod astar;
mod locate;
mod reach;

pub(crate) use astar::{BinaryMinHeap, OpenSet, Router};
pub(crate) use reach::Reach;
