//! The ranges of ids that one region occupies in a network that was joined from several regions.

use std::ops::Range;

use glam::IVec2;

use super::{ConnectorId, EdgeId, JunctionId, LaneId, LinkId, MovementId, RingId};
use crate::geom::IdRange;

/// The ids and path samples that one region's network occupies in a joined network.
#[derive(Clone, Debug)]
pub(crate) struct RegionRanges {
    pub region: IVec2,
    pub links: IdRange<LinkId>,
    pub edges: IdRange<EdgeId>,
    pub lanes: IdRange<LaneId>,
    pub junctions: IdRange<JunctionId>,
    pub(in crate::roads) movements: IdRange<MovementId>,
    pub(in crate::roads) connectors: IdRange<ConnectorId>,
    pub(in crate::roads) rings: IdRange<RingId>,
    pub(in crate::roads) samples: Range<u32>,
    /// A digest of the edits that the region was built with. Equal digests mean an identical network.
    pub(in crate::roads) edition: u64,
}
