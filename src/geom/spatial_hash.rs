//! A uniform 3D grid over points, which finds close pairs by looking only in the 27 cells round each.

use glam::{DVec3, IVec3};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default)]
pub(crate) struct SpatialHash {
    cell_m: f64,
    slots: FxHashMap<u64, u32>,
    /// The occupied cells, in the order that the points first reach them.
    cells: Vec<IVec3>,
    /// Where each cell's run of `sorted` starts, and one more for the end.
    starts: Vec<u32>,
    sorted: Vec<(DVec3, u32)>,
}

/// One word hashes faster than three. It tells apart cells within 2^27 of each other on the map, and 2^10 in height.
#[inline(always)]
fn key(cell: IVec3) -> u64 {
    ((i64::from(cell.x) << 37).wrapping_add(i64::from(cell.y) << 10).wrapping_add(cell.z.into())) as u64
}

impl SpatialHash {
    pub(crate) fn new(points: &[DVec3], cell_m: f64) -> Self {
        let mut hash = Self { cell_m, ..Self::default() };
        hash.slots.reserve(points.len() / 2);
        let mut latest = None;
        let mut slot_of = Vec::with_capacity(points.len());
        for &point in points {
            let cell = hash.cell_of(point);
            // Samples along a road mostly share their predecessor's cell, which saves a look-up.
            let slot = match latest {
                Some((latest_cell, slot)) if latest_cell == cell => slot,
                _ => *hash.slots.entry(key(cell)).or_insert_with(|| {
                    hash.cells.push(cell);
                    hash.starts.push(0);
                    hash.cells.len() as u32 - 1
                }),
            };
            latest = Some((cell, slot));
            hash.starts[slot as usize] += 1;
            slot_of.push(slot);
        }
        // A counting sort: each start begins at the end of its run and is counted back.
        let mut end = 0;
        for start in &mut hash.starts {
            end += *start;
            *start = end;
        }
        hash.starts.push(end);
        hash.sorted = vec![(DVec3::ZERO, 0); points.len()];
        for (index, &slot) in slot_of.iter().enumerate().rev() {
            hash.starts[slot as usize] -= 1;
            hash.sorted[hash.starts[slot as usize] as usize] = (points[index], index as u32);
        }
        hash
    }

    pub(crate) fn cell_m(&self) -> f64 {
        self.cell_m
    }

    /// Cell (i, j, k) spans from (i, j, k) to (i + 1, j + 1, k + 1) times the cell's size.
    pub(crate) fn cell_of(&self, point: DVec3) -> IVec3 {
        // A cast and a comparison: `floor` is a library call on baseline x86-64.
        let scaled = point / self.cell_m;
        let towards_zero = scaled.as_ivec3();
        towards_zero - IVec3::from(scaled.cmplt(towards_zero.as_dvec3()))
    }

    fn run(&self, slot: usize) -> &[(DVec3, u32)] {
        &self.sorted[self.starts[slot] as usize..self.starts[slot + 1] as usize]
    }

    /// The points in a cell, each with its index.
    pub(crate) fn points_in(&self, cell: IVec3) -> &[(DVec3, u32)] {
        self.slots.get(&key(cell)).map_or(&[], |&slot| self.run(slot as usize))
    }

    pub(crate) fn occupied_cells(&self) -> &[IVec3] {
        &self.cells
    }

    /// A cell and the 26 that touch it.
    pub(crate) fn neighbourhood(cell: IVec3) -> impl Iterator<Item = IVec3> {
        (0..27).map(move |index| cell + IVec3::new(index % 3, index / 3 % 3, index / 9) - 1)
    }

    /// Visits each pair of points within `radius_m` once, lower index first, and returns the number of
    /// distances tested. The radius may not exceed the cell's size.
    pub(crate) fn close_pairs(&self, radius_m: f64, visit: impl FnMut(usize, usize)) -> u64 {
        self.close_pairs_unless(radius_m, |_, _| false, visit)
    }

    /// The same, but cells are not compared if `dull` holds for the least and the greatest index in them.
    pub(crate) fn close_pairs_unless(
        &self,
        radius_m: f64,
        dull: impl Fn(usize, usize) -> bool,
        mut visit: impl FnMut(usize, usize),
    ) -> u64 {
        debug_assert!(radius_m <= self.cell_m);
        // The other 13 neighbours find this cell in their own turn; on level land nine more are empty.
        let one_layer = self.cells.iter().all(|cell| cell.z == self.cells[0].z);
        let later: Vec<IVec3> =
            Self::neighbourhood(IVec3::ZERO).skip(14).take(if one_layer { 4 } else { 13 }).collect();
        let mut tests = 0;
        let mut compare = |(point, index): (DVec3, u32), others: &[(DVec3, u32)]| {
            tests += others.len() as u64;
            for &(other, other_index) in others {
                if point.distance_squared(other) <= radius_m * radius_m {
                    visit(index.min(other_index) as usize, index.max(other_index) as usize);
                }
            }
        };
        for (slot, &cell) in self.cells.iter().enumerate() {
            let own = self.run(slot);
            let (first, last) = (own[0].1, own[own.len() - 1].1);
            if !dull(first as usize, last as usize) {
                own.iter().enumerate().for_each(|(rank, &entry)| compare(entry, &own[rank + 1..]));
            }
            for &offset in &later {
                let others = self.points_in(cell + offset);
                let Some((least, greatest)) = others.first().zip(others.last()) else { continue };
                if !dull(first.min(least.1) as usize, last.max(greatest.1) as usize) {
                    own.iter().for_each(|&entry| compare(entry, others));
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
            let points: Vec<DVec3> = (0..600).map(|_| point()).collect();
            let radius_m = 3.0 + seed as f64 / 4.0;
            let mut found = Vec::new();
            SpatialHash::new(&points, 8.0).close_pairs(radius_m, |a, b| found.push((a, b)));
            found.sort_unstable();
            let pairs = (0..points.len()).flat_map(|a| (a + 1..points.len()).map(move |b| (a, b)));
            let expected: Vec<_> = pairs.filter(|&(a, b)| points[a].distance(points[b]) <= radius_m).collect();
            assert!(!expected.is_empty());
            assert_eq!(found, expected, "seed {seed}");
        }
    }
}
