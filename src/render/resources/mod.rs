//! GPU data that is kept between frames and that passes read: bind groups, render targets, and the resident parts of
//! the world.
//!
//! A resource never uses a pass. Data belongs here when more than one pass or debug view reads it, and otherwise in the
//! file of its pass.

mod chunks;
mod foliage_bind_group;
mod globals;
pub(crate) mod lighting_maps;
mod main_targets;
mod patterns;
mod plants;
mod render_resources;
mod shadow_cascades;
mod tiles;
mod vehicle_instances;

pub(crate) use chunks::{ChunkSlots, ChunkWithParent, GpuChunk, ResidentChunks};
pub(crate) use foliage_bind_group::{FoliageBindGroup, FoliageLod};
pub(crate) use globals::{BLINKER_PERIOD_S, Globals, ViewSettings};
pub(crate) use main_targets::{LightingShader, MainTargets};
pub(crate) use plants::{PLANT_LAYOUT, ResidentPlants, draws_impostors, draws_plant_models};
pub(crate) use render_resources::RenderResources;
pub(crate) use shadow_cascades::ShadowCascades;
pub(crate) use tiles::{ResidentTiles, TileShader};
pub(crate) use vehicle_instances::{VehicleInstances, VehicleViewSettings};
