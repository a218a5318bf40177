//! Endless procedural terrain with roads and AI traffic.
//!
//! Open a [`Scene`], build its [`Network`], and run [`Traffic`] on it. None of that needs a window or a GPU.
//! Positions are in metres: x east, y north and z up.
//!
//! ```
//! use switchback::{Network, Scene, Traffic};
//!
//! let network = Network::build(&Scene::open("town")?)?;
//! let route = network.route([-300.0, 0.0], [250.0, 120.0]).expect("the town is connected");
//! assert!(route.length_m > 550.0);
//!
//! let mut traffic = Traffic::new(&network)?;
//! while traffic.time_s() < 10.0 {
//!     traffic.step();
//! }
//! for pose in traffic.poses() {
//!     let [x, y, z] = pose.position;
//!     assert!((z - network.height_m([x, y])).abs() < 1.0);
//! }
//! # Ok::<(), switchback::Error>(())
//! ```

// The modules form layers, and each uses only the layers below it: see docs/architecture.md.
#![warn(missing_docs)]
// Only the build with the viewer uses all the code, so only that build reports dead code.
#![cfg_attr(not(feature = "viewer"), allow(dead_code, unused_imports, reason = "much of the code is only for drawing"))]

#[cfg(feature = "viewer")]
mod app;

#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench_access;

mod cli;

mod formats;

mod geom;

mod library;

#[cfg(feature = "viewer")]
mod render;

mod roads;

mod scenery;

mod setting;

mod terrain;

mod timing;

mod traffic;

mod world;

mod worldgen;

pub use cli::run_command_line;
pub use library::{DetectorReading, Error, Network, Pose, Route, Scene, Summary, Traffic};
