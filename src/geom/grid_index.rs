//! The sparse uniform grid that finds things by position: squares on the map, or cubes in space.
//!
//! Only the cells in use are stored, in a hash map, so the grid has no bounds. No result depends on the hash map's
//! order: queries visit cells row by row from the south-west, and a cell's items in the order of insertion.

use std::fmt::Debug;
use std::hash::Hash;

use glam::{DVec2, DVec3, I64Vec2, IVec3};
use rustc_hash::FxHashMap;

use super::{Aabb, cells_between};

/// A position type that a [`GridIndex`] can divide into cells: `DVec2` for squares and `DVec3` for cubes.
pub(crate) trait GridPoint: Copy {
    /// The integer coordinates of a cell. Cell `i` spans from `i` to `i + 1` times the cell size on each axis.
    type Cell: Copy + Debug + Eq + Hash;

    fn cell(self, cell_m: f64) -> Self::Cell;

    /// A cell and all the cells that touch it: 9 squares or 27 cubes, with x changing fastest.
    fn neighbourhood(cell: Self::Cell) -> impl Iterator<Item = Self::Cell> + Clone;
}

impl GridPoint for DVec2 {
    type Cell = I64Vec2;

    #[inline]
    fn cell(self, cell_m: f64) -> I64Vec2 {
        (self / cell_m).floor().as_i64vec2()
    }

    fn neighbourhood(cell: I64Vec2) -> impl Iterator<Item = I64Vec2> + Clone {
        (0..9).map(move |index| cell + I64Vec2::new(index % 3, index / 3) - 1)
    }
}

impl GridPoint for DVec3 {
    type Cell = IVec3;

    #[inline]
    fn cell(self, cell_m: f64) -> IVec3 {
        (self * (1.0 / cell_m)).floor().as_ivec3()
    }

    fn neighbourhood(cell: IVec3) -> impl Iterator<Item = IVec3> + Clone {
        (0..27).map(move |index| cell + IVec3::new(index % 3, index / 3 % 3, index / 9) - 1)
    }
}

/// A sparse grid with one value of type `V` in each occupied cell: a list of items, or a total such as a count.
#[derive(Clone, Debug)]
pub(crate) struct GridIndex<V, P: GridPoint = DVec2> {
    cell_m: f64,
    /// The occupied cells with their values, in the order in which they were first written.
    occupied: Vec<(P::Cell, V)>,
    /// The position of each cell in `occupied`.
    slots: FxHashMap<P::Cell, u32>,
}

impl<V, P: GridPoint> GridIndex<V, P> {
    /// Makes an empty grid whose cells have sides of `cell_m`.
    pub(crate) fn new(cell_m: f64) -> Self {
        Self { cell_m, occupied: Vec::new(), slots: FxHashMap::default() }
    }

    pub(crate) fn cell_m(&self) -> f64 {
        self.cell_m
    }

    #[inline]
    pub(crate) fn cell_of(&self, point: P) -> P::Cell {
        point.cell(self.cell_m)
    }

    #[inline]
    pub(crate) fn get(&self, cell: P::Cell) -> Option<&V> {
        self.slots.get(&cell).map(|&slot| &self.occupied[slot as usize].1)
    }

    /// The value of a cell, which `make` provides if the cell is not occupied yet.
    #[inline]
    pub(crate) fn get_or_insert_with(&mut self, cell: P::Cell, make: impl FnOnce() -> V) -> &mut V {
        let slot = *self.slots.entry(cell).or_insert_with(|| {
            self.occupied.push((cell, make()));
            self.occupied.len() as u32 - 1
        });
        &mut self.occupied[slot as usize].1
    }

    /// The value of the cell that contains `point`. A cell that is not occupied yet starts with the default value.
    #[inline]
    pub(crate) fn value_at_mut(&mut self, point: P) -> &mut V
    where
        V: Default,
    {
        self.get_or_insert_with(self.cell_of(point), V::default)
    }

    /// The occupied cells with their values, in the order in which they were first written.
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (P::Cell, &V)> {
        self.occupied.iter().map(|(cell, value)| (*cell, value))
    }

    /// The values of `cell` and of the cells that touch it.
    pub(crate) fn values_around(&self, cell: P::Cell) -> impl Iterator<Item = &V> + Clone {
        P::neighbourhood(cell).filter_map(|cell| self.get(cell))
    }

    /// Adds an item to the list of the cell that contains `point`.
    #[inline]
    pub(crate) fn insert<T>(&mut self, point: P, item: T)
    where
        V: Default + Extend<T>,
    {
        self.value_at_mut(point).extend([item]);
    }

    /// The items in the list of the cell that contains `point`.
    #[inline]
    pub(crate) fn items_at<T>(&self, point: P) -> &[T]
    where
        V: AsRef<[T]>,
    {
        self.get(self.cell_of(point)).map_or(&[], V::as_ref)
    }
}

impl<V> GridIndex<V> {
    /// The cells that a box touches, occupied or not.
    pub(crate) fn cells_touching(&self, area: Aabb) -> impl Iterator<Item = I64Vec2> + use<V> {
        cells_between(self.cell_of(area.min), self.cell_of(area.max))
    }

    /// Adds a copy of an item to the list of every cell that a box touches.
    pub(crate) fn insert_in_box<T: Clone>(&mut self, area: Aabb, item: T)
    where
        V: Default + Extend<T>,
    {
        for cell in self.cells_touching(area) {
            self.get_or_insert_with(cell, V::default).extend([item.clone()]);
        }
    }

    /// The items of every cell that a box touches. An item comes once for each of those cells that lists it.
    pub(crate) fn items_near_box<'a, T: 'a>(&'a self, area: Aabb) -> impl Iterator<Item = &'a T>
    where
        V: AsRef<[T]>,
    {
        self.cells_touching(area).filter_map(|cell| self.get(cell)).flat_map(V::as_ref)
    }
}

#[cfg(test)]
mod tests {
    use glam::dvec2;

    use super::*;

    #[test]
    fn a_box_query_finds_every_box_that_brute_force_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut random_box = || Aabb::around(dvec2(random.f64(), random.f64()) * 200.0 - 100.0, random.f64() * 15.0);
        let boxes: Vec<Aabb> = (0..200).map(|_| random_box()).collect();
        let mut grid = GridIndex::<Vec<usize>>::new(8.0);
        boxes.iter().enumerate().for_each(|(index, &area)| grid.insert_in_box(area, index));
        for query in (0..50).map(|_| random_box()) {
            let found: Vec<usize> = grid.items_near_box(query).copied().collect();
            assert!((0..boxes.len()).all(|index| !boxes[index].intersects(query) || found.contains(&index)));
            assert!(found.iter().all(|&index| boxes[index].expanded(8.0).intersects(query)));
        }
    }

    #[test]
    fn items_come_row_by_row_from_the_south_west_and_then_in_order_of_insertion() {
        let mut grid = GridIndex::<Vec<char>>::new(10.0);
        for (x, y, name) in [(5.0, 5.0, 'd'), (-5.0, 5.0, 'c'), (9.0, -1.0, 'a'), (1.0, -9.0, 'b'), (25.0, 5.0, 'z')] {
            grid.insert(dvec2(x, y), name);
        }
        assert_eq!(grid.items_near_box(Aabb::around(DVec2::ZERO, 9.0)).collect::<String>(), "abcd");
        assert_eq!(grid.values_around(I64Vec2::ZERO).flatten().collect::<String>(), "abcd");
        assert_eq!(grid.iter().flat_map(|(_, names)| names).collect::<String>(), "dcabz");
        assert_eq!(grid.items_at(dvec2(0.0, -0.1)), ['a', 'b']);
    }
}
