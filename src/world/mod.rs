//! Turns a scene into a running world, and keeps that world up to date as the camera moves and the user edits it.
//!
//! - [`build`] makes the road network, the ground and the scenery from a scene.
//! - [`Simulation`] owns the network and the traffic on it. It needs no window.
//! - `collision` gives the user's car its floors and obstacles.
//! - [`streaming`] builds regions, terrain chunks, tiles and grass round the camera, on the threads of a [`pool`].
//! - `World` joins a simulation to the streamers, and is what the viewer draws.
//! - [`output`] makes tables, heightmaps, 3D models and the minimap from a world.

pub(crate) mod build;
mod collision;
mod distant_roads;
pub(crate) mod geometry;
pub(crate) mod output;
pub(crate) mod pool;
mod simulation;
#[cfg(feature = "viewer")]
mod streamed_world;
pub(crate) mod streaming;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use self::simulation::Simulation;
#[cfg(feature = "viewer")]
pub(crate) use self::streamed_world::{PendingWorld, World, WorldOptions, first_take_s};
pub(crate) use self::streaming::RendererUpdate;
