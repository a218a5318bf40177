//! The generated land from the scale of continents down to that of gullies: landforms, worn by water and rockfall.

mod eroded_terrain;
mod landforms;
mod layers;
mod mountain_ranges;
mod stencils;
#[cfg(test)]
mod tests;
mod weathering;

pub(super) use eroded_terrain::{BaseTerrain, ErodedTerrain};
pub(super) use landforms::NO_SEA_M;
pub(super) use layers::FetchMode;
pub(super) use stencils::slopes;
