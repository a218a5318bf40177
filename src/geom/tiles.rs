//! The quadtree of tiles by which roads, buildings and trees are meshed and streamed.

use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;

const FINEST_TILE_M: f64 = 128.0;
/// For each level, the distance within which a tile gives way to its children at full detail.
const SPLIT_M: [f64; TileKey::ROOT_LEVEL as usize + 1] = [0.0, 190.0, 560.0, 1250.0, 3200.0, 6000.0];

/// How fully a tile's contents are modelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TileDetail {
    Near,
    /// Without frames, sills, poles and branches.
    Far,
    /// Bare shapes.
    Distant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TileKey {
    pub level: u8,
    pub cell: IVec2,
}

impl TileKey {
    pub(crate) const ROOT_LEVEL: u8 = 5;

    pub(crate) fn containing(level: u8, point: DVec2) -> Self {
        // Leaves room for the cells of neighbours and of descendants, however far out the point is.
        let limit = DVec2::splat(f64::from(1 << (30 - level)));
        Self { level, cell: (point / (FINEST_TILE_M * f64::from(1 << level))).floor().clamp(-limit, limit).as_ivec2() }
    }

    pub(crate) fn size_m(self) -> f64 {
        FINEST_TILE_M * f64::from(1 << self.level)
    }

    pub(crate) fn nearest_shown_m(self) -> f64 {
        SPLIT_M[usize::from(self.level)]
    }

    /// The south-west corner.
    pub(crate) fn corner(self) -> DVec2 {
        self.cell.as_dvec2() * self.size_m()
    }

    pub(crate) fn detail(self) -> TileDetail {
        [TileDetail::Near, TileDetail::Far].get(usize::from(self.level)).copied().unwrap_or(TileDetail::Distant)
    }

    /// None at level 0.
    pub(crate) fn children(self) -> impl Iterator<Item = Self> {
        let corners = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].into_iter().filter(move |_| self.level > 0);
        corners.map(move |corner| Self { level: self.level - 1, cell: self.cell * 2 + corner })
    }

    /// Itself, and the tiles of its level up to `span` away each way.
    pub(crate) fn with_neighbours(self, span: i32) -> impl Iterator<Item = Self> {
        let steps = (-span..=span).flat_map(move |y| (-span..=span).map(move |x| IVec2::new(x, y)));
        steps.map(move |step| Self { cell: self.cell + step, ..self })
    }

    /// In plan, to the nearest part of the tile.
    pub(crate) fn distance_m(self, point: DVec2) -> f64 {
        point.distance(point.clamp(self.corner(), self.corner() + self.size_m()))
    }
}

/// Things, each filed under the tile of every level that holds its middle.
#[derive(Debug)]
pub(crate) struct Filing<T> {
    items: Vec<T>,
    tiles: FxHashMap<TileKey, Vec<u32>>,
}

impl<T> Filing<T> {
    pub(crate) fn within(&self, key: TileKey) -> impl Iterator<Item = &T> {
        self.tiles.get(&key).into_iter().flatten().map(|&index| &self.items[index as usize])
    }

    pub(crate) fn has_any(&self, key: TileKey) -> bool {
        self.tiles.contains_key(&key)
    }

    pub(crate) fn all(&self) -> &[T] {
        &self.items
    }
}

impl<T> Default for Filing<T> {
    fn default() -> Self {
        Self { items: Vec::new(), tiles: FxHashMap::default() }
    }
}

impl<T> FromIterator<(DVec2, T)> for Filing<T> {
    fn from_iter<I: IntoIterator<Item = (DVec2, T)>>(placed: I) -> Self {
        let (mut items, mut tiles) = (Vec::new(), FxHashMap::<_, Vec<u32>>::default());
        for (index, (middle, item)) in (0..).zip(placed) {
            (0..=TileKey::ROOT_LEVEL)
                .for_each(|level| tiles.entry(TileKey::containing(level, middle)).or_default().push(index));
            items.push(item);
        }
        Self { items, tiles }
    }
}
