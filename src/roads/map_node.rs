//! The points of a mapped road, and the signs that stand at them.

use glam::DVec2;
use serde::{Deserialize, Serialize};

/// The sign or feature that a map puts at a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum NodeSign {
    Signals,
    Stop,
    GiveWay,
    MiniRoundabout,
    /// The road continues beyond the map's border, so trips enter and leave here.
    #[serde(skip)]
    MapEdge,
}

/// The direction of the traffic that a sign applies to, relative to the order of its road's nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum SignFacing {
    /// The map gives no direction, so the sign belongs to the nearest junction.
    #[default]
    Both,
    Forward,
    Backward,
}

impl SignFacing {
    pub(crate) fn reversed(self) -> Self {
        match self {
            Self::Both => Self::Both,
            Self::Forward => Self::Backward,
            Self::Backward => Self::Forward,
        }
    }
}

/// A point of a mapped road, with any sign that stands there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MapNode {
    /// The map's id of the node. Mapped roads meet where they share a node id.
    pub id: i64,
    pub position: DVec2,
    pub sign: Option<NodeSign>,
    pub faces: SignFacing,
}
