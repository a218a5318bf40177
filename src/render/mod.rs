//! The renderer. It draws the world to any target, with or without a window, and never changes the world.
//!
//! Each folder uses only the folders above it in this table:
//!
//! | Folder | Holds |
//! |---|---|
//! | [`gpu`] | Wrappers round wgpu: the device, buffers, textures, pipelines, shader loading and timing |
//! | [`vehicle_models`], [`person_model`] | The meshes of the vehicles and of a person |
//! | [`resources`] | GPU data that several passes share: the globals, shadow maps, resident meshes and instances |
//! | [`debug_views`] | The tiles, lines and dots of each debug view |
//! | [`passes`] | One file for each render pass, with a shader of the same name in `shaders/` |
//!
//! [`Renderer`] owns the resources and the passes, and `pass_order` puts the passes in order. The `mod.rs` of each of
//! `passes`, `debug_views` and `vehicle_models` says how to add a pass, a debug view or a vehicle's model.
//!
//! On the GPU, world space is camera-relative: it has the world's axes, with the camera at the origin. The camera's
//! position is subtracted in f64, before a position is narrowed to f32. Depth is reversed, with no far plane.

mod camera;
mod cockpit_view;
mod debug_view;
mod debug_views;
mod draw_counts;
mod ephemeris;
mod frame;
mod frustum;
mod gpu;
mod pass_order;
mod passes;
mod person_model;
mod quality;
mod renderer;
mod resolution;
mod resources;
mod road_fade;
mod sampling;
#[cfg(test)]
mod tests;
mod vehicle_models;
mod view;

pub(crate) use camera::Camera;
pub(crate) use cockpit_view::CockpitView;
pub(crate) use debug_view::{DebugView, DebugViews};
pub(crate) use debug_views::{HashGridMarks, MarkColour, PursuitMarks, RouteMarks, stage_colour};
pub(crate) use draw_counts::{DrawCounts, RenderTargetStats};
pub(crate) use frame::{DrawOptions, Frame};
pub(crate) use gpu::{CompileProgress, Gpu, GpuChoice, GpuError, Offscreen, ShaderFiles};
pub(crate) use pass_order::GEOMETRY_PASS;
pub(crate) use passes::{InterfaceFrame, InterfacePass, clear_to_backdrop};
pub(crate) use quality::Quality;
pub(crate) use renderer::Renderer;
pub(crate) use resources::BLINKER_PERIOD_S;
pub(crate) use vehicle_models::driver_eye;
