//! Wrappers round wgpu that do not depend on what is drawn.

mod arena;
mod atlas;
pub(crate) mod bind_group;
pub(crate) mod buffer;
mod context;
mod draw_list;
mod model_set;
mod offscreen;
mod pass_recorder;
mod pipeline;
mod pipeline_compiler;
mod render_image;
mod shaders;
pub(crate) mod texture;
mod timer;

pub(crate) use arena::{Allocation, BufferArena};
pub(crate) use atlas::{AtlasSlot, TextureAtlas};
pub(crate) use buffer::{InstanceBuffer, vertex_layout};
pub(crate) use context::{Gpu, GpuChoice, GpuError};
pub(crate) use draw_list::{Draw, DrawList};
pub(crate) use model_set::{MESH_VERTEX_LAYOUT, ModelSet};
pub(crate) use offscreen::Offscreen;
pub(crate) use pass_recorder::{PassAttachments, PassRecorder, QUAD_VERTICES, attachment_ops, draw_fullscreen};
pub(crate) use pipeline::{PipelineDesc, PipelineFactory, PipelineOutput, ShadowCasterPipelines, SharedLayouts};
pub(crate) use pipeline_compiler::{CompileProgress, Pipeline};
pub(crate) use render_image::RenderImage;
pub(crate) use shaders::ShaderFiles;
pub(crate) use timer::GpuTimer;
