//! The record of junction detection, from which its search can be run again, counted and timed at any cell size.

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{DVec2, DVec3, IVec3};
use serde::Serialize;

use super::junction_detection::{close_pairs, close_pairs_by_brute_force};
use crate::geom::{Aabb, GridIndex, SpatialHash};

/// Brute force is timed on at most this many samples, which takes a tenth of a second. Its time for more is extrapolated.
const MAX_BRUTE_FORCE_SAMPLES: usize = 12_000;
/// Occupied cells and junctions are filed in squares of this many cells across, to find those near the camera.
const CELLS_PER_SQUARE: f64 = 8.0;

/// The road samples that junction detection searches, and the junctions that were found. A clone shares both.
#[derive(Clone, Debug, Default)]
pub(crate) struct DetectionGrid {
    /// The places where three or more road sections meet, with heights like those of the samples.
    pub junctions: Arc<[DVec3]>,
    /// Whether z is a true height, as on generated country roads. Otherwise z is the height above the ground.
    pub heights_are_absolute: bool,
    pub samples: Arc<[DVec3]>,
    pub cell_m: f64,
    /// The distance within which two samples are a close pair. No cell may be narrower.
    pub radius_m: f64,
}

/// The work of one search for close pairs.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct SearchCounts {
    pub cell_m: f64,
    pub samples: u64,
    /// The number of cells that hold a sample.
    pub cells: u64,
    /// The number of distances that the grid hash measures.
    pub tests: u64,
    pub brute_force_tests: u64,
}

impl SearchCounts {
    /// Counts the tests from the number of samples in each cell, without making them.
    fn of(hash: &SpatialHash) -> Self {
        let (mut samples, mut cells, mut ordered_pairs) = (0, 0, 0);
        for cell in hash.occupied_cells() {
            let in_cell = hash.count_in(cell) as u64;
            let nearby: usize = SpatialHash::neighbourhood(cell).map(|other| hash.count_in(other)).sum();
            (samples, cells, ordered_pairs) =
                (samples + in_cell, cells + 1, ordered_pairs + in_cell * (nearby as u64 - 1));
        }
        Self { cell_m: hash.cell_m(), samples, cells, tests: ordered_pairs / 2, brute_force_tests: pairs_of(samples) }
    }
}

fn pairs_of(count: u64) -> u64 {
    count * count.saturating_sub(1) / 2
}

impl DetectionGrid {
    /// Combines the grids of several regions of an endless world.
    pub(crate) fn merged<'a>(grids: impl Iterator<Item = &'a Self> + Clone) -> Self {
        Self {
            junctions: grids.clone().flat_map(|grid| grid.junctions.iter().copied()).collect(),
            heights_are_absolute: true,
            samples: grids.clone().flat_map(|grid| grid.samples.iter().copied()).collect(),
            cell_m: grids.clone().map(|grid| grid.cell_m).fold(0.0, f64::max),
            radius_m: grids.map(|grid| grid.radius_m).fold(0.0, f64::max),
        }
    }

    pub(crate) fn counts(&self) -> SearchCounts {
        SearchCounts::of(&SpatialHash::new(self.samples.to_vec(), self.cell_m))
    }
}

/// A cell that holds samples.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OccupiedCell {
    pub cell: IVec3,
    /// The mean of its samples.
    pub centroid: DVec3,
}

/// One run of the search on a [`DetectionGrid`], with what the hash grid view needs to draw it.
pub(crate) struct TimedSearch {
    pub grid: DetectionGrid,
    pub hash: SpatialHash,
    pub counts: SearchCounts,
    /// The time to file the samples and to find the close pairs.
    pub time: Duration,
    pub brute_force_time: Duration,
    /// Whether brute force was timed on only some of the samples, and its time scaled to all of them.
    pub is_brute_force_estimated: bool,
    cells: GridIndex<Vec<OccupiedCell>>,
    junctions: GridIndex<Vec<DVec3>>,
}

impl TimedSearch {
    /// Runs the search with cells of `cell_m`, or of the search radius if that is greater. It may take seconds.
    pub(crate) fn run(grid: DetectionGrid, cell_m: f64) -> Self {
        let (cell_m, start) = (cell_m.max(grid.radius_m).max(1.0), Instant::now());
        let hash = SpatialHash::new(grid.samples.to_vec(), cell_m);
        black_box(close_pairs(&hash, grid.radius_m, |a, b| _ = black_box((a, b))));
        let (time, counts) = (start.elapsed(), SearchCounts::of(&hash));

        let (timed, start) = (&grid.samples[..grid.samples.len().min(MAX_BRUTE_FORCE_SAMPLES)], Instant::now());
        let timed_tests = close_pairs_by_brute_force(timed, grid.radius_m, |a, b| _ = black_box((a, b)));
        let brute_force_time = start.elapsed().mul_f64(counts.brute_force_tests as f64 / timed_tests.max(1) as f64);

        let (mut cells, mut junctions) =
            (GridIndex::new(CELLS_PER_SQUARE * cell_m), GridIndex::new(CELLS_PER_SQUARE * cell_m));
        for cell in hash.occupied_cells() {
            let centroid = hash.points_in(cell).map(|(point, _)| point).sum::<DVec3>() / hash.count_in(cell) as f64;
            cells.insert(centroid.truncate(), OccupiedCell { cell, centroid });
        }
        grid.junctions.iter().for_each(|&junction| junctions.insert(junction.truncate(), junction));
        let is_brute_force_estimated = timed_tests < counts.brute_force_tests;
        Self { grid, hash, counts, time, brute_force_time, is_brute_force_estimated, cells, junctions }
    }

    /// The occupied cells within a distance of a place on the map, at any height.
    pub(crate) fn cells_near(&self, place: DVec2, radius_m: f64) -> impl Iterator<Item = &OccupiedCell> {
        let cells = self.cells.items_near_box(Aabb::around(place, radius_m));
        cells.filter(move |cell| cell.centroid.truncate().distance_squared(place) < radius_m * radius_m)
    }

    pub(crate) fn junctions_near(&self, place: DVec2, radius_m: f64) -> impl Iterator<Item = DVec3> {
        let junctions = self.junctions.items_near_box(Aabb::around(place, radius_m)).copied();
        junctions.filter(move |junction| junction.truncate().distance_squared(place) < radius_m * radius_m)
    }

    /// The sample nearest to a place on the map, if there is one within about `radius_m`.
    pub(crate) fn sample_near(&self, place: DVec2, radius_m: f64) -> Option<DVec3> {
        let by_distance = |a: &DVec3, b: &DVec3| a.truncate().distance(place).total_cmp(&b.truncate().distance(place));
        let cell_m = self.hash.cell_m();
        let nearest_cell = self.cells_near(place, radius_m + cell_m).map(|cell| cell.centroid).min_by(by_distance)?;
        let candidates = self.cells_near(nearest_cell.truncate(), 2.0 * cell_m);
        candidates.flat_map(|cell| self.hash.points_in(cell.cell)).map(|(point, _)| point).min_by(by_distance)
    }

    /// The samples that one sample is tested against: all the others in its cell and the 26 cells round it.
    pub(crate) fn neighbours(&self, sample: DVec3) -> impl Iterator<Item = DVec3> {
        let cells = SpatialHash::neighbourhood(self.hash.cell_of(sample));
        cells.flat_map(|cell| self.hash.points_in(cell)).map(|(point, _)| point).filter(move |&point| point != sample)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_counted_tests_are_those_that_the_search_makes_at_any_cell_size() {
        let mut random = fastrand::Rng::with_seed(3);
        let point = |_| DVec3::new(random.f64(), random.f64(), random.f64() / 4.0) * 300.0 - 100.0;
        let grid = DetectionGrid { samples: (0..700).map(point).collect(), radius_m: 9.0, ..Default::default() };
        let mut close = 0;
        let brute_force_tests = close_pairs_by_brute_force(&grid.samples, 9.0, |_, _| close += 1);
        for cell_m in [2.0, 9.0, 40.0, 1000.0] {
            let (search, mut found) = (TimedSearch::run(grid.clone(), cell_m), 0);
            assert_eq!(search.counts.tests, close_pairs(&search.hash, 9.0, |_, _| found += 1));
            assert_eq!((found, search.counts.brute_force_tests), (close, brute_force_tests));
            let neighbours: usize = grid.samples.iter().map(|&sample| search.neighbours(sample).count()).sum();
            assert_eq!(neighbours as u64, 2 * search.counts.tests);
        }
    }
}
