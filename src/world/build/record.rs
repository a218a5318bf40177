//! The by-products of building a network, which are kept beside the network and not in it.

use glam::DVec2;

use crate::roads::{BuiltNetwork, DetectionGrid, Network, SweepCache, warning_at};

/// The warning for an edit that names a position where there is no road.
const UNMATCHED_CHANGE_WARNING: &str = "a change finds no road";

/// Everything that one build of a network yields besides the network.
#[derive(Default)]
pub(crate) struct BuildRecord {
    /// The messages for the user about roads and edits that could not be built as given.
    pub warnings: Vec<String>,
    /// The junction sweeps that the build after the next edit can reuse.
    pub sweep_cache: SweepCache,
    /// The samples and junctions that the hash grid debug view draws.
    pub detection: DetectionGrid,
}

impl BuildRecord {
    /// Separates a build's network from its record, and adds a warning for the edits that matched no road.
    pub(super) fn split(built: BuiltNetwork, unmatched_changes: &[DVec2]) -> (Network, Self) {
        let BuiltNetwork { network, mut warnings, sweep_cache, detection } = built;
        warnings.extend(warning_at(UNMATCHED_CHANGE_WARNING, unmatched_changes));
        (network, Self { warnings, sweep_cache, detection })
    }
}
