//! Endless procedural terrain with roads and AI traffic.
//!
//! Modules form floors, and each uses only those below it: see docs/architecture.md.
//! Inside, units are metres, seconds and radians; x is east, y north and z up.

#[cfg(feature = "viewer")]
mod app;

#[doc(hidden)]
pub mod bench_access;

mod cli;

mod formats;

mod geom;

#[cfg(feature = "viewer")]
mod render;

mod roads;

#[cfg_attr(not(feature = "viewer"), allow(dead_code, reason = "only the viewer makes meshes of it"))]
mod scenery;

mod terrain;

#[cfg_attr(not(feature = "viewer"), allow(dead_code, reason = "only the viewer records scopes"))]
mod timing;

mod traffic;

mod world;

mod worldgen;

pub use cli::run_command_line;
