//! A uniform 3D grid over points, which finds close pairs by looking only in the 27 cells round each.
//!
//! Points come along lines, so a cell holds runs of consecutive ones. Cells are hashed in flat tiles, so that most of
//! a cell's neighbours need no look-up and lie in the same few cache lines.

use std::ops::Range;

use glam::{DVec3, IVec3, Vec2};
use rustc_hash::FxHashMap;

const TILE_BITS: i32 = 3;
const TILE_SIDE: i32 = 1 << TILE_BITS;
const NO_RUN: u32 = u32::MAX;
/// More than a run's box can lose by being kept in f32.
const ROUNDING_M: f32 = 0.01;

/// For each of its cells, the latest run.
type Tile = [u32; (TILE_SIDE * TILE_SIDE) as usize];

/// Consecutive points in one cell. It ends where the next starts.
#[derive(Clone, Copy, Debug)]
struct Run {
    first: u32,
    /// The one before it in the same cell.
    earlier: u32,
    tile: u32,
    cell: IVec3,
    /// The box round its points on the map, from the cell's corner.
    low: Vec2,
    high: Vec2,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SpatialHash {
    cell_m: f64,
    points: Vec<DVec3>,
    runs: Vec<Run>,
    slots: FxHashMap<u64, u32>,
    tiles: Vec<Tile>,
}

/// Tells apart tiles within 2^27 of each other on the map, and 2^10 in height.
#[inline(always)]
fn tile_key(cell: IVec3) -> u64 {
    let [x, y, z] = [cell.x >> TILE_BITS, cell.y >> TILE_BITS, cell.z].map(i64::from);
    (x << 37).wrapping_add(y << 10).wrapping_add(z) as u64
}

#[inline(always)]
fn within_tile(cell: IVec3) -> usize {
    ((cell.y & (TILE_SIDE - 1)) * TILE_SIDE + (cell.x & (TILE_SIDE - 1))) as usize
}

impl SpatialHash {
    pub(crate) fn new(points: Vec<DVec3>, cell_m: f64) -> Self {
        let mut hash = Self { cell_m, runs: Vec::with_capacity(points.len() / 3), ..Self::default() };
        hash.tiles.reserve(points.len() / 64);
        hash.slots.reserve(points.len() / 64);
        let mut next = 0;
        while let Some(&point) = points.get(next) {
            let (first, cell) = (next as u32, hash.cell_of(point));
            let corner = cell.as_dvec3();
            let (mut low, mut high) = (point.truncate(), point.truncate());
            next += 1;
            for point in &points[next..] {
                let scaled = point * (1.0 / cell_m);
                if !(scaled.cmpge(corner) & scaled.cmplt(corner + 1.0)).all() {
                    break;
                }
                (low, high, next) = (low.min(point.truncate()), high.max(point.truncate()), next + 1);
            }
            let tile = match hash.runs.last() {
                Some(latest) if tile_key(latest.cell) == tile_key(cell) => latest.tile,
                _ => *hash.slots.entry(tile_key(cell)).or_insert_with(|| {
                    hash.tiles.push([NO_RUN; _]);
                    hash.tiles.len() as u32 - 1
                }),
            };
            let earlier = std::mem::replace(&mut hash.tiles[tile as usize][within_tile(cell)], hash.runs.len() as u32);
            let [low, high] = [low, high].map(|point| (point - corner.truncate() * cell_m).as_vec2());
            hash.runs.push(Run { first, earlier, tile, cell, low, high });
        }
        Self { points, ..hash }
    }

    pub(crate) fn cell_m(&self) -> f64 {
        self.cell_m
    }

    pub(crate) fn points(&self) -> &[DVec3] {
        &self.points
    }

    /// Cell (i, j, k) spans from (i, j, k) to (i + 1, j + 1, k + 1) times the cell's size.
    #[inline]
    pub(crate) fn cell_of(&self, point: DVec3) -> IVec3 {
        // A cast and a comparison: `floor` is a library call on baseline x86-64.
        let scaled = point * (1.0 / self.cell_m);
        let towards_zero = scaled.as_ivec3();
        towards_zero - IVec3::from(scaled.cmplt(towards_zero.as_dvec3()))
    }

    #[inline]
    fn latest_run(&self, cell: IVec3) -> u32 {
        self.slots.get(&tile_key(cell)).map_or(NO_RUN, |&tile| self.tiles[tile as usize][within_tile(cell)])
    }

    #[inline]
    fn indices(&self, run: usize) -> Range<usize> {
        self.runs[run].first as usize..self.runs.get(run + 1).map_or(self.points.len(), |next| next.first as usize)
    }

    /// A run and those before it in its cell, each with its points.
    #[inline]
    fn back_from(&self, mut run: u32) -> impl Iterator<Item = (&Run, Range<usize>)> {
        std::iter::from_fn(move || {
            let this = self.runs.get(run as usize)?;
            Some((this, self.indices(std::mem::replace(&mut run, this.earlier) as usize)))
        })
    }

    /// The points in a cell, each with its index.
    pub(crate) fn points_in(&self, cell: IVec3) -> impl Iterator<Item = (DVec3, usize)> {
        self.back_from(self.latest_run(cell)).flat_map(|(_, indices)| indices).map(|index| (self.points[index], index))
    }

    pub(crate) fn occupied_cells(&self) -> impl Iterator<Item = IVec3> {
        self.runs.iter().filter(|run| run.earlier == NO_RUN).map(|run| run.cell)
    }

    /// A cell and the 26 that touch it.
    pub(crate) fn neighbourhood(cell: IVec3) -> impl Iterator<Item = IVec3> {
        (0..27).map(move |index| cell + IVec3::new(index % 3, index / 3 % 3, index / 9) - 1)
    }

    /// Visits each close pair of points once, lower index first, and returns the number of distances tested.
    /// `radius_m` says how close that is for two ranges of indices, if they are to be compared at all. It may not
    /// exceed the cell's size.
    pub(crate) fn close_pairs(
        &self,
        radius_m: impl Fn(&Range<usize>, &Range<usize>) -> Option<f64>,
        mut visit: impl FnMut(usize, usize),
    ) -> u64 {
        // The other 13 neighbours find this cell in their own turn; on level land nine more are empty.
        let one_layer = self.runs.iter().all(|run| run.cell.z == self.runs[0].cell.z);
        let later: Vec<IVec3> =
            Self::neighbourhood(IVec3::ZERO).skip(14).take(if one_layer { 4 } else { 13 }).collect();
        let mut tests = 0;
        for (index, run) in self.runs.iter().enumerate() {
            let (own, key, tile) = (self.indices(index), tile_key(run.cell), &self.tiles[run.tile as usize]);
            // Gathered without a branch, since whether a neighbour is empty cannot be foreseen.
            let (mut latest, mut count) = ([index as u32; 15], 1);
            for cell in later.iter().map(|&offset| run.cell + offset) {
                latest[count] = if tile_key(cell) == key { tile[within_tile(cell)] } else { self.latest_run(cell) };
                count += usize::from(latest[count] != NO_RUN);
            }
            for &latest in &latest[..count] {
                for (other, others) in self.back_from(latest) {
                    let Some(radius_m) = radius_m(&own, &others) else { continue };
                    debug_assert!(radius_m <= self.cell_m);
                    let shift = (other.cell - run.cell).truncate().as_vec2() * self.cell_m as f32;
                    let apart = (other.low + shift - run.high).max(run.low - other.high - shift).max(Vec2::ZERO);
                    tests += 1;
                    if apart.length_squared() <= (radius_m as f32 + ROUNDING_M).powi(2) {
                        tests += self.compare(own.clone(), others, radius_m, &mut visit);
                    }
                }
            }
        }
        tests
    }

    #[inline(never)]
    fn compare(
        &self,
        own: Range<usize>,
        others: Range<usize>,
        radius_m: f64,
        visit: &mut impl FnMut(usize, usize),
    ) -> u64 {
        let mut tests = 0;
        for (a, point) in own.clone().zip(&self.points[own.clone()]) {
            let first = if own == others { a + 1 } else { others.start };
            tests += (others.end - first) as u64;
            for (b, other) in (first..).zip(&self.points[first..others.end]) {
                if point.distance_squared(*other) <= radius_m * radius_m {
                    visit(a.min(b), a.max(b));
                }
            }
        }
        tests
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
            // Short lines, so that cells hold runs of several.
            let line = |_| {
                let (start, step) = (point(), point() / 30.0);
                (0..6).map(move |index| start + step * f64::from(index))
            };
            let points: Vec<DVec3> = (0..100).flat_map(line).collect();
            let radius_m = 3.0 + seed as f64 / 4.0;
            let mut found = Vec::new();
            SpatialHash::new(points.clone(), 8.0).close_pairs(|_, _| Some(radius_m), |a, b| found.push((a, b)));
            found.sort_unstable();
            let pairs = (0..points.len()).flat_map(|a| (a + 1..points.len()).map(move |b| (a, b)));
            let expected: Vec<_> = pairs.filter(|&(a, b)| points[a].distance(points[b]) <= radius_m).collect();
            assert!(!expected.is_empty());
            assert_eq!(found, expected, "seed {seed}");
        }
    }
}
