//! Endless procedural terrain with roads and AI traffic.
//!
//! Modules form floors, and each uses only those below it: see docs/architecture.md.
//! Inside, units are metres, seconds and radians; x is east, y north and z up.

// The build with the viewer, which uses everything, is the one that finds dead code.
#![cfg_attr(not(feature = "viewer"), allow(dead_code, unused_imports, reason = "much is only for drawing"))]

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

mod scenery;

mod terrain;

mod timing;

mod traffic;

mod world;

mod worldgen;

pub use cli::run_command_line;
