//! Turns a scene into a running world, and keeps that world up to date as the camera moves and the user edits it.
//!
//! - [`build`] makes the road network, the ground and the scenery from a scene.
//! - [`Simulation`] owns the network and the traffic on it. It needs no window.
//! - [`streaming`] builds regions, terrain chunks, tiles and grass round the camera, on the threads of a [`pool`].
//! - `World` joins a simulation to the streamers, and is what the viewer draws.
//! - [`output`] makes tables, heightmaps, 3D models and the minimap from a world.

pub(crate) mod build;
pub(crate) mod geometry;
pub(crate) mod output;
pub(crate) mod pool;
mod simulation;
#[cfg(feature = "viewer")]
mod streamed_world;
pub(crate) mod streaming;
#[cfg(test)]
pub(crate) mod tests;
// TRANSITIONAL
#[cfg(test)]
pub(crate) mod tour;

pub(crate) use self::simulation::Simulation;
#[cfg(feature = "viewer")]
pub(crate) use self::streamed_world::{PendingWorld, World, WorldOptions};
pub(crate) use self::streaming::RendererUpdate;

// TRANSITIONAL
#[deprecated(note = "use world::RendererUpdate")]
pub(crate) type Changes = RendererUpdate;
// TRANSITIONAL
pub(crate) mod regions {
    #[deprecated(note = "use world::build::RegionBuilder")]
    pub(crate) type Planner = super::build::RegionBuilder;
}
// TRANSITIONAL
pub(crate) mod townscape {
    #[deprecated(note = "use world::geometry::WorldGeometry")]
    pub(crate) type Townscape = super::geometry::WorldGeometry;
    #[deprecated(note = "use world::geometry::TileMeshes")]
    pub(crate) type TownTile = super::geometry::TileMeshes;
}
// TRANSITIONAL
pub(crate) mod chart {
    #[deprecated(note = "use world::output::Minimap")]
    pub(crate) type Chart = super::output::Minimap;
}
