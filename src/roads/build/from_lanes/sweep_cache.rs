//! What sweeping the junctions found. It is kept so that the network after an edit sweeps only those that differ.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::roads::network::{ConflictTable, Size};

/// By a digest of a junction's exact shape.
pub(super) type ResultsByShape<T> = FxHashMap<u64, Arc<T>>;

#[derive(Debug, Default)]
pub(crate) struct SweepCache {
    pub(super) setbacks: ResultsByShape<Vec<ConnectorSetbacks>>,
    pub(super) conflicts: ResultsByShape<ConflictTable>,
}

/// What the sweeps say of one connector.
#[derive(Clone, Copy, Debug)]
pub(super) struct ConnectorSetbacks {
    pub largest: Option<Size>,
    /// How far short of its lane's end the stop line lies.
    pub stop_setback_m: f32,
    pub clear_line_m: f32,
}
