//! The land: its height at any point, the earthworks that carry roads, and the chunks it is drawn in.
//!
//! Everything here is a pure function of settings and position. See docs/terrain.md.

mod earthworks;
mod field;
mod grid;
mod ground;
mod kernel;
mod lattice;
mod levelling;
mod relief;
mod settings;

pub(crate) use field::HeightField;
pub(crate) use ground::Ground;
pub(crate) use settings::TerrainSettings;
