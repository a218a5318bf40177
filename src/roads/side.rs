//! The two sides of a road.

use serde::{Deserialize, Serialize};

/// The side of the road that traffic keeps to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Side {
    Left,
    #[default]
    Right,
}

impl Side {
    /// Both sides, in the order of arrays that have an item for each.
    pub(crate) const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The sign of the side: +1 for the left and -1 for the right, as for angles and lateral offsets.
    pub(crate) fn sign(self) -> f64 {
        match self {
            Self::Left => 1.0,
            Self::Right => -1.0,
        }
    }

    pub(crate) fn opposite(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }
}
