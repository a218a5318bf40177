//! The inputs that every part of a road tile is meshed from: the network, the land and the level of detail.

use glam::{DVec2, DVec3};

use super::carriageway_index::CarriagewayIndex;
use crate::geom::TileDetail;
use crate::roads::network::Link;
use crate::roads::streetside::cross_section::{has_walkway, is_street};
use crate::roads::{Network, Side};

/// The furthest that a decimated surface may pass under its true line: in tiles with borders, and in coarser tiles. The
/// land lies 10 cm under the true line.
const CREST_TOLERANCES_M: [f64; 2] = [0.02, 0.2];

/// The questions that road meshes ask about the land.
#[derive(Clone, Copy)]
pub(crate) struct RoadSurroundings<'a> {
    /// Gives the height of the land after earthworks, at the level of detail that is drawn where the tile is.
    pub height_m: &'a dyn Fn(DVec2) -> f64,
    /// Says whether a place is built up. A street there has pavements, even if nobody walks on them.
    pub is_built_up: &'a dyn Fn(DVec2) -> bool,
}

/// The inputs from which one road tile is meshed.
pub(super) struct MeshContext<'a> {
    pub network: &'a Network,
    pub land: RoadSurroundings<'a>,
    pub carriageways: CarriagewayIndex,
    pub detail: TileDetail,
    pub stride: usize,
    pub width_exaggeration: f64,
    pub has_borders: bool,
}

impl MeshContext<'_> {
    /// The height of a point above the land.
    pub(super) fn height_above_land_m(&self, point: DVec3) -> f64 {
        point.z - (self.land.height_m)(point.truncate())
    }

    pub(super) fn has_pavement(&self, link: &Link, side: Side, point: DVec2) -> bool {
        has_walkway(self.network, link, side)
            || link.side(side).has_pavement.is_none() && is_street(link) && (self.land.is_built_up)(point)
    }

    /// Keeps both ends and every `stride`th item, and more items where a crest would otherwise be cut off and sink into
    /// the land.
    pub(super) fn decimated<T: Copy>(&self, items: &[T], height_m: impl Fn(T) -> f64) -> Vec<T> {
        let tolerance_m = CREST_TOLERANCES_M[usize::from(!self.has_borders)];
        let (mut kept, mut rest) = (Vec::new(), items);
        while let Some(&first) = rest.first() {
            kept.push(first);
            let clears = |&step: &usize| {
                let chord_m =
                    |at: usize| height_m(first) + (height_m(rest[step]) - height_m(first)) * at as f64 / step as f64;
                (1..step).all(|at| height_m(rest[at]) - chord_m(at) < tolerance_m)
            };
            rest = &rest[(1..=self.stride.min(rest.len() - 1)).rfind(clears).unwrap_or(1)..];
        }
        kept
    }
}
