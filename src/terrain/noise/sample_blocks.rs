//! A grid's points as f32 offsets for SIMD noise, cut into blocks that are aligned with the world.
//!
//! Each block has its own f64 origin. So a point gets the same bits in every grid of the same spacing, and neighbouring
//! chunks agree exactly.

use std::ops::Range;

use glam::DVec2;
use smallvec::SmallVec;

use crate::terrain::sampling::SampleGrid;

/// The length of every slice given to SIMD noise is a multiple of this number, which is the width of the widest vector.
pub(super) const SIMD_BATCH: usize = 16;
/// The side of a block in samples: large enough that most chunks lie in one block, and small enough for f32 to place
/// every sample exactly.
const BLOCK_SIDE: i64 = 512;
/// The blocks' edges are shifted by this many samples from the chunks' edges, so that a chunk's border seldom crosses
/// into another block.
const BLOCK_OFFSET: i64 = 8;

struct SampleBlock {
    origin: DVec2,
    columns: Range<usize>,
    rows: Range<usize>,
    /// The samples' offsets east of the block's origin, padded to a multiple of [`SIMD_BATCH`].
    east_m: Vec<f32>,
    north_m: Vec<f32>,
}

pub(crate) struct SampleBlocks {
    pub spacing_m: f64,
    side: usize,
    blocks: SmallVec<[SampleBlock; 1]>,
}

impl SampleBlocks {
    /// Cuts a grid into blocks. The grid's points must be whole multiples of its spacing, unless it has only one point.
    pub(crate) fn new(grid: &SampleGrid) -> Self {
        let mut blocks = SmallVec::new();
        if grid.side == 1 {
            let [east_m, north_m] = [(); 2].map(|()| vec![0.0; SIMD_BATCH]);
            blocks.push(SampleBlock { origin: grid.first, columns: 0..1, rows: 0..1, east_m, north_m });
            return Self { spacing_m: grid.spacing_m, side: 1, blocks };
        }
        let (first, spacing_m) = ((grid.first / grid.spacing_m).round().as_i64vec2(), grid.spacing_m as f32);
        for (south, rows) in split_at_block_edges(first.y, grid.side) {
            for (west, columns) in split_at_block_edges(first.x, grid.side) {
                let padded = (columns.len() * rows.len()).next_multiple_of(SIMD_BATCH);
                let [mut east_m, mut north_m] = [(); 2].map(|()| Vec::with_capacity(padded));
                east_m.extend(columns.clone().map(|column| (first.x + column as i64 - west) as f32 * spacing_m));
                for row in rows.clone() {
                    if row > rows.start {
                        east_m.extend_from_within(..columns.len());
                    }
                    north_m.resize(east_m.len(), (first.y + row as i64 - south) as f32 * spacing_m);
                }
                [&mut east_m, &mut north_m].into_iter().for_each(|offsets_m| offsets_m.resize(padded, 0.0));
                let origin = DVec2::new(west as f64, south as f64) * grid.spacing_m;
                blocks.push(SampleBlock { origin, columns, rows: rows.clone(), east_m, north_m });
            }
        }
        Self { spacing_m: grid.spacing_m, side: grid.side, blocks }
    }

    pub(crate) fn len(&self) -> usize {
        self.side * self.side
    }

    /// The values of the whole grid, row by row. For each block, `fill` gets the origin, the offsets east and north of
    /// it, and the slice to write to.
    pub(crate) fn plane(&self, fill: impl Fn(DVec2, &[f32], &[f32], &mut [f32])) -> Vec<f32> {
        let values = |block: &SampleBlock| {
            let mut values = vec![0.0; block.east_m.len()];
            fill(block.origin, &block.east_m, &block.north_m, &mut values);
            values
        };
        if let [whole] = &self.blocks[..] {
            let mut plane = values(whole);
            plane.truncate(self.len());
            return plane;
        }
        let mut plane = vec![0.0; self.len()];
        for block in &self.blocks {
            for (row, values) in block.rows.clone().zip(values(block).chunks_exact(block.columns.len())) {
                plane[row * self.side..][block.columns.clone()].copy_from_slice(values);
            }
        }
        plane
    }
}

/// Cuts `count` samples, from the world index `first`, at the blocks' edges. Yields each block's first world index and
/// its range of the samples.
fn split_at_block_edges(first: i64, count: usize) -> impl Iterator<Item = (i64, Range<usize>)> {
    let local = move |index: i64| (index - first).clamp(0, count as i64) as usize;
    let starts =
        (first - (first + BLOCK_OFFSET).rem_euclid(BLOCK_SIDE)..first + count as i64).step_by(BLOCK_SIDE as usize);
    starts.map(move |start| (start, local(start)..local(start + BLOCK_SIDE)))
}
