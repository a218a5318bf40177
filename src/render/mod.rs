//! The GPU: one file a pass, mirrored by `shaders/`. Draws to any target, window or not, and only reads the world.
//!
//! Every position reaches the GPU relative to the camera, subtracted in f64. Depth is reversed, with no far plane.

mod atlas;
mod atmosphere;
mod buffer;
mod camera;
mod canvas;
mod clouds;
mod debug;
mod egui_pass;
mod enlarger;
mod frame;
mod frustum;
mod globals;
mod gpu;
mod gpu_timer;
mod heavens;
mod occlusion;
mod offscreen;
mod pipeline;
mod renderer;
mod roads;
mod scenery;
mod shaders;
mod shadows;
mod shafts;
mod signals;
mod sky;
mod street_lamps;
mod targets;
mod terrain;
#[cfg(test)]
mod tests;
mod textures;
mod tiles;
mod vehicle_models;
mod vehicles;

pub(crate) use camera::Camera;
pub(crate) use debug::{DebugView, DebugViews};
pub(crate) use egui_pass::Overlay;
pub(crate) use frame::{DrawCounts, Frame, Quality};
pub(crate) use gpu::{Gpu, GpuChoice, GpuError};
pub(crate) use offscreen::Offscreen;
pub(crate) use renderer::Renderer;
pub(crate) use shaders::ShaderFiles;
