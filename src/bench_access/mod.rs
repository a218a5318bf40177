//! The benchmarks' way in. Nothing here is promised to anyone else.

pub mod edits;
pub mod junctions;
pub mod routes;
pub mod terrain;
pub mod traffic;
