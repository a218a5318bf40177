//! A list of points in space, indexed by a grid of cubes, for the 27-cell search of junction detection.
//!
//! If a cell is at least as wide as a search radius, two points within that radius of each other lie in the same cell
//! or in cells that touch.

use glam::{DVec3, IVec3};
use smallvec::SmallVec;

use super::{GridIndex, GridPoint};

/// A fixed list of points, with a [`GridIndex`] of cubes over them.
#[derive(Clone, Debug)]
pub(crate) struct SpatialHash {
    points: Vec<DVec3>,
    /// The indices of the points in each cell.
    grid: GridIndex<SmallVec<[u32; 6]>, DVec3>,
}

impl Default for SpatialHash {
    fn default() -> Self {
        Self::new(Vec::new(), 1.0)
    }
}

impl SpatialHash {
    pub(crate) fn new(points: Vec<DVec3>, cell_m: f64) -> Self {
        let mut grid = GridIndex::new(cell_m);
        for (index, &point) in (0_u32..).zip(&points) {
            grid.insert(point, index);
        }
        Self { points, grid }
    }

    pub(crate) fn cell_m(&self) -> f64 {
        self.grid.cell_m()
    }

    /// The points in a cell, each with its index.
    pub(crate) fn points_in(&self, cell: IVec3) -> impl Iterator<Item = (DVec3, usize)> {
        self.grid.get(cell).into_iter().flatten().map(|&index| (self.points[index as usize], index as usize))
    }

    pub(crate) fn count_in(&self, cell: IVec3) -> usize {
        self.grid.get(cell).map_or(0, SmallVec::len)
    }

    pub(crate) fn cell_of(&self, point: DVec3) -> IVec3 {
        self.grid.cell_of(point)
    }

    pub(crate) fn occupied_cells(&self) -> impl Iterator<Item = IVec3> {
        self.grid.iter().map(|(cell, _)| cell)
    }

    /// A cell and the 26 cells that touch it.
    pub(crate) fn neighbourhood(cell: IVec3) -> impl Iterator<Item = IVec3> {
        DVec3::neighbourhood(cell)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn close_pairs_are_exactly_those_of_brute_force() {
        for seed in 0..20 {
            let mut random = fastrand::Rng::with_seed(seed);
            let height_m = if seed % 2 == 0 { 0.0 } else { 30.0 };
            let mut point =
                || (DVec3::new(random.f64(), random.f64(), random.f64()) - 0.5) * DVec3::new(150.0, 150.0, height_m);
            // The points lie along short lines, as the samples of roads do.
            let line = |_| {
                let (start, step) = (point(), point() / 30.0);
                (0..6).map(move |index| start + step * f64::from(index))
            };
            let points: Vec<DVec3> = (0..100).flat_map(line).collect();
            let radius_m = 3.0 + seed as f64 / 4.0;
            let mut found = Vec::new();
            let hash = SpatialHash::new(points.clone(), 8.0);
            for cell in hash.occupied_cells() {
                for (point, a) in hash.points_in(cell) {
                    let nearby = SpatialHash::neighbourhood(cell).flat_map(|other| hash.points_in(other));
                    found.extend(
                        nearby.filter(|&(other, b)| a < b && point.distance(other) <= radius_m).map(|(_, b)| (a, b)),
                    );
                }
            }
            found.sort_unstable();
            let pairs = (0..points.len()).flat_map(|a| (a + 1..points.len()).map(move |b| (a, b)));
            let expected: Vec<_> = pairs.filter(|&(a, b)| points[a].distance(points[b]) <= radius_m).collect();
            assert!(!expected.is_empty());
            assert_eq!(found, expected, "seed {seed}");
        }
    }
}
