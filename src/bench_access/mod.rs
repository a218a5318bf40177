//! The internals that `benches/` measures. They are compiled only with the `bench` feature, and are not a stable API.

pub mod edits;
pub mod junctions;
pub mod routes;
pub mod terrain;
pub mod traffic;
