//! The dimensions and the material that the structures along a kerb share.

use crate::geom::Surface;

/// The distance from a bridge deck's surface down to its underside.
pub(super) const DECK_DEPTH_M: f64 = 1.0;
pub(super) const CONCRETE: Surface = Surface::matte(0x9A978F);
