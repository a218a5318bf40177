//! The quadtree of tiles by which roads, buildings and trees are meshed and streamed.

use glam::{DVec2, IVec2};

use super::{Aabb, GridIndex};

const FINEST_TILE_M: f64 = 128.0;
const LEVEL_COUNT: usize = TileKey::ROOT_LEVEL as usize + 1;
/// For each level, the camera distance within which a tile is replaced by its children, at high quality.
const SPLIT_DISTANCES_M: [f64; LEVEL_COUNT] = [0.0, 190.0, 560.0, 1250.0, 3200.0, 6000.0];

/// The level of detail at which a tile's contents are meshed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TileDetail {
    /// Full detail.
    Near,
    /// Reduced detail, without window frames, sills, poles and branches.
    Far,
    /// The lowest detail: bare shapes only.
    Distant,
}

/// The address of one tile. Level 0 has the smallest tiles, and each level above doubles their size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TileKey {
    pub level: u8,
    pub cell: IVec2,
}

impl TileKey {
    pub(crate) const ROOT_LEVEL: u8 = 5;

    pub(crate) fn containing(level: u8, point: DVec2) -> Self {
        // The clamp keeps the coordinates of neighbours and descendants within `i32`, however far out the point is.
        let limit = DVec2::splat(f64::from(1 << (30 - level)));
        Self { level, cell: (point / (FINEST_TILE_M * f64::from(1 << level))).floor().clamp(-limit, limit).as_ivec2() }
    }

    pub(crate) fn size_m(self) -> f64 {
        FINEST_TILE_M * f64::from(1 << self.level)
    }

    /// The least camera distance at which the tile is shown rather than its children, at high quality.
    pub(crate) fn nearest_shown_m(self) -> f64 {
        SPLIT_DISTANCES_M[usize::from(self.level)]
    }

    /// The tile's south-west corner.
    pub(crate) fn corner(self) -> DVec2 {
        self.cell.as_dvec2() * self.size_m()
    }

    pub(crate) fn aabb(self) -> Aabb {
        Aabb::square(self.corner(), self.size_m())
    }

    pub(crate) fn detail(self) -> TileDetail {
        [TileDetail::Near, TileDetail::Far].get(usize::from(self.level)).copied().unwrap_or(TileDetail::Distant)
    }

    /// The four tiles of the next finer level. A tile of level 0 has no children.
    pub(crate) fn children(self) -> impl Iterator<Item = Self> {
        let corners = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].into_iter().filter(move |_| self.level > 0);
        corners.map(move |corner| Self { level: self.level - 1, cell: self.cell * 2 + corner })
    }

    /// This tile, and the tiles of its level that are up to `span` tiles away along each axis.
    pub(crate) fn with_neighbours(self, span: i32) -> impl Iterator<Item = Self> {
        let steps = (-span..=span).flat_map(move |y| (-span..=span).map(move |x| IVec2::new(x, y)));
        steps.map(move |step| Self { cell: self.cell + step, ..self })
    }

    /// The horizontal distance from a point to the nearest part of the tile.
    pub(crate) fn distance_m(self, point: DVec2) -> f64 {
        point.distance(self.aabb().nearest_point(point))
    }
}

/// A list of items, each indexed under the tile that contains its centre at every level of the quadtree.
#[derive(Debug)]
pub(crate) struct TileIndex<T> {
    items: Vec<T>,
    /// For each level, the indices of the items in each tile.
    levels: [GridIndex<Vec<u32>>; LEVEL_COUNT],
}

impl<T> TileIndex<T> {
    /// The items whose centres lie in a tile, in the order of the list.
    pub(crate) fn in_tile(&self, key: TileKey) -> impl Iterator<Item = &T> {
        self.indices_in(key).into_iter().flatten().map(|&index| &self.items[index as usize])
    }

    pub(crate) fn has_any(&self, key: TileKey) -> bool {
        self.indices_in(key).is_some()
    }

    pub(crate) fn all(&self) -> &[T] {
        &self.items
    }

    fn indices_in(&self, key: TileKey) -> Option<&Vec<u32>> {
        self.levels.get(usize::from(key.level))?.get(key.cell.as_i64vec2())
    }
}

impl<T> Default for TileIndex<T> {
    fn default() -> Self {
        Self::from_iter([])
    }
}

impl<T> FromIterator<(DVec2, T)> for TileIndex<T> {
    fn from_iter<I: IntoIterator<Item = (DVec2, T)>>(centres_and_items: I) -> Self {
        let mut levels = std::array::from_fn(|level| GridIndex::new(FINEST_TILE_M * f64::from(1 << level)));
        let mut items = Vec::new();
        for (index, (centre, item)) in (0..).zip(centres_and_items) {
            for (level, grid) in (0..).zip(&mut levels) {
                grid.get_or_insert_with(TileKey::containing(level, centre).cell.as_i64vec2(), Vec::new).push(index);
            }
            items.push(item);
        }
        Self { items, levels }
    }
}
