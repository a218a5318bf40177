//! What is alive near the camera: the worker pool, the streamed land, the current network and its traffic.

pub(crate) mod build;
#[cfg(feature = "viewer")]
mod built;
#[cfg(feature = "viewer")]
pub(crate) mod chart;
#[cfg(feature = "viewer")]
mod live;
#[cfg(feature = "viewer")]
pub(crate) mod pool;
pub(crate) mod regions;
#[cfg(feature = "viewer")]
pub(crate) mod streaming;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod tour;
#[cfg(feature = "viewer")]
pub(crate) mod townscape;

#[cfg(feature = "viewer")]
pub(crate) use self::{
    built::Start,
    live::{Changes, World},
};
