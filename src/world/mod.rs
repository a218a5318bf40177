//! What is alive near the camera: the worker pool, the streamed land, the current network and its traffic.

pub(crate) mod build;
#[cfg(feature = "viewer")]
mod built;
pub(crate) mod chart;
#[cfg(feature = "viewer")]
mod live;
pub(crate) mod model;
#[cfg(feature = "viewer")]
pub(crate) mod pool;
pub(crate) mod regions;
#[cfg(feature = "viewer")]
mod roadworks;
#[cfg(feature = "viewer")]
pub(crate) mod streaming;
pub(crate) mod tally;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod tour;
pub(crate) mod townscape;
pub(crate) mod tract;

#[cfg(feature = "viewer")]
pub(crate) use self::{
    built::Start,
    live::{Changes, World},
};
