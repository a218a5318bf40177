//! Measures SUMO, the peer of the `scenarios`, `traffic` and `maps` topics, by running its programs from the `PATH`.
//!
//! `pip install eclipse-sumo` provides them. A PBF map also needs `osmium`, since `netconvert` reads only XML.

mod demand;
mod network;
mod simulation;
mod workspace;

pub use self::network::{NetworkSource, SumoNetwork};
pub use self::simulation::{SumoModel, SumoRun, simulate};
pub use self::workspace::Workspace;

/// The value of a measurement of SUMO, or `None` after printing why the measurement was skipped.
pub fn or_skipped<T>(measurement: anyhow::Result<T>) -> Option<T> {
    measurement.inspect_err(|cause| println!("SUMO skipped: {cause:#}")).ok()
}
