//! The render passes. Each file here has a shader of the same name in `shaders/`, except `interface.rs`, which uses
//! egui's shader.
//!
//! A pass owns its pipelines, and has some of these methods, which [`Renderer`](super::Renderer) calls:
//!
//! | Method | Job |
//! |---|---|
//! | `new` | Creates the pipelines |
//! | `prepare` | Culls, uploads and counts the draw calls, before anything of the frame is recorded |
//! | `record` | Records wgpu render passes of its own, into textures |
//! | `draw` | Draws into a wgpu render pass that it shares with others, such as the G-buffer's or a shadow map's |
//!
//! To add a pass, write `passes/NAME.rs` and `shaders/NAME.wgsl`, list the pass here, and give it a field and its calls
//! in `renderer.rs` and `pass_order.rs`. `roads.rs` is a small example of a pass into the G-buffer, `signals.rs` of an
//! overlay, and `light_shafts.rs` of a pass into a texture.

mod ambient_occlusion;
mod atmosphere;
mod blob_shadows;
mod bloom;
mod cloud_composite;
mod cloud_map;
mod cloud_march;
mod cockpit;
mod debug_marks;
mod doorways;
mod grass;
mod impostors;
mod interface;
mod light_shafts;
mod lighting;
mod occupants;
mod people;
mod plant_models;
mod roads;
mod scenery;
mod shadow_mask;
mod signals;
mod sky;
mod street_lamps;
mod temporal_aa;
mod terrain;
mod terrain_shading;
mod tone_mapping;
mod vehicle_glass;
mod vehicle_lights;
mod vehicles;

pub(crate) use ambient_occlusion::AmbientOcclusionPass;
pub(crate) use atmosphere::AtmospherePass;
pub(crate) use blob_shadows::BlobShadowPass;
pub(crate) use bloom::BloomPass;
pub(crate) use cloud_composite::CloudCompositePass;
pub(crate) use cloud_map::CloudMapPass;
pub(crate) use cloud_march::CloudMarchPass;
pub(crate) use cockpit::CockpitPass;
pub(crate) use debug_marks::DebugMarkPass;
pub(crate) use doorways::DoorwayPass;
pub(crate) use grass::GrassPass;
pub(crate) use impostors::ImpostorPass;
pub(crate) use interface::{InterfaceFrame, InterfacePass, clear_to_backdrop};
pub(crate) use light_shafts::LightShaftPass;
pub(crate) use lighting::LightingPass;
pub(crate) use occupants::OccupantPass;
pub(crate) use people::PeoplePass;
pub(crate) use plant_models::PlantModelPass;
pub(crate) use roads::RoadPass;
pub(crate) use scenery::SceneryPass;
pub(crate) use shadow_mask::ShadowMaskPass;
pub(crate) use signals::SignalPass;
pub(crate) use sky::SkyPass;
pub(crate) use street_lamps::StreetLampPass;
pub(crate) use temporal_aa::TemporalAaPass;
pub(crate) use terrain::TerrainPass;
pub(crate) use terrain_shading::TerrainShadingPass;
pub(crate) use tone_mapping::ToneMappingPass;
pub(crate) use vehicle_glass::VehicleGlassPass;
pub(crate) use vehicle_lights::VehicleLightPass;
pub(crate) use vehicles::VehiclePass;
