//! What is alive near the camera: the worker pool, the streamed land, the current network and its traffic.

pub(crate) mod build;
#[cfg(feature = "viewer")]
mod built;
#[cfg(feature = "viewer")]
mod live;
#[cfg(feature = "viewer")]
pub(crate) mod pool;
#[cfg(feature = "viewer")]
pub(crate) mod streaming;
#[cfg(feature = "viewer")]
pub(crate) mod townscape;

#[cfg(feature = "viewer")]
pub(crate) use live::{Changes, World};
