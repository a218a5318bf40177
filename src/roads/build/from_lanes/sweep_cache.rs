//! The cache of junction sweep results, with which a rebuild after an edit sweeps only the junctions that changed.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::roads::EnvelopeSize;
use crate::roads::network::ConflictTable;

/// Sweep results, keyed by the hash of a junction's exact shape.
pub(super) type ResultsByShape<T> = FxHashMap<u64, Arc<T>>;

/// The results of one build's junction sweeps.
#[derive(Debug, Default)]
pub(crate) struct SweepCache {
    pub(super) setbacks: ResultsByShape<Vec<ConnectorSetbacks>>,
    pub(super) conflicts: ResultsByShape<ConflictTable>,
}

/// The limits that sweeping a junction puts on one connector and its two lanes.
#[derive(Clone, Copy, Debug)]
pub(super) struct ConnectorSetbacks {
    pub largest: Option<EnvelopeSize>,
    /// The distance from the stop line to the end of the connector's entry lane.
    pub stop_setback_m: f32,
    pub clear_line_m: f32,
}
