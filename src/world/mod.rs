//! What is alive near the camera: the worker pool, the streamed land, the current network and its traffic.

pub(crate) mod build;
pub(crate) mod pool;
pub(crate) mod streaming;
