//! What sweeping the junctions found. It is kept so that the network after an edit sweeps only those that differ.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{ConflictTable, Size};

/// By a digest of a junction's exact shape.
pub(in crate::roads) type Findings<T> = FxHashMap<u64, Arc<T>>;

#[derive(Debug, Default)]
pub(in crate::roads) struct Surveys {
    pub setbacks: Findings<Vec<Setback>>,
    pub conflicts: Findings<ConflictTable>,
}

/// What the sweeps say of one connector.
#[derive(Clone, Copy, Debug)]
pub(in crate::roads) struct Setback {
    pub largest: Option<Size>,
    /// How far short of its lane's end the stop line lies.
    pub setback_m: f32,
    pub clear_m: f32,
}
