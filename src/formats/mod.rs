//! Files in and out, each to or from the plain types of the floors below.

mod elevation;
mod error;
mod map;
#[cfg(feature = "viewer")]
mod picture;
mod projection;
mod scene;
mod text;
mod trajectories;

pub(crate) use error::FormatError;
#[cfg(feature = "viewer")]
pub(crate) use picture::write_png;
pub(crate) use projection::{LonLat, Projection};
pub(crate) use scene::{LightSettings, Override, Scene, holds_heights};
pub(crate) use trajectories::TrajectoryWriter;
