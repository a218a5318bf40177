//! What sweeping the junctions found. It is kept so that the network after an edit sweeps only those that differ.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::roads::network::{ConflictTable, Size};

/// By a digest of a junction's exact shape.
pub(super) type Findings<T> = FxHashMap<u64, Arc<T>>;

#[derive(Debug, Default)]
pub(crate) struct SweepCache {
    pub(super) setbacks: Findings<Vec<Setback>>,
    pub(super) conflicts: Findings<ConflictTable>,
}

/// What the sweeps say of one connector.
#[derive(Clone, Copy, Debug)]
pub(super) struct Setback {
    pub largest: Option<Size>,
    /// How far short of its lane's end the stop line lies.
    pub setback_m: f32,
    pub clear_m: f32,
}
