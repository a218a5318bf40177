//! Files in and out, each to or from the plain types of the floors below.

mod error;
mod osm;
mod projection;
mod scene;
mod text;

pub(crate) use error::FormatError;
pub(crate) use projection::{LonLat, Projection};
pub(crate) use scene::{Override, Scene};
