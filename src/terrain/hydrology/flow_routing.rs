//! Flow routing on a square of heights: where each cell's water goes, how much land drains through it, and what it
//! erodes.
//!
//! Incision follows the stream power law, solved implicitly from the outlets upward (Braun and Willett, 2013), so that
//! no step can cut a cell below the cell that it drains to.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f32::consts::FRAC_1_SQRT_2;

use fearless_simd::{Level, dispatch};

use crate::terrain::noise::{COLUMN_STRIDE, ROW_STRIDE, mix_bits};
use crate::terrain::sampling::RasterSpan;

/// The tangent of the largest random rotation of a cell's slope.
const MAX_JITTER_TAN: f32 = 0.62;
/// The east and north steps to a cell's eight neighbours, in the order of [`neighbour_offsets`].
const NEIGHBOUR_DIRECTIONS: [[f32; 2]; 8] =
    [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]];

/// The index offsets of a cell's eight neighbours: the four sides first, and then the four corners.
pub(crate) fn neighbour_offsets(side: usize) -> [isize; 8] {
    let row = side as isize;
    [1, -1, row, -row, row + 1, row - 1, 1 - row, -1 - row]
}

/// The drainage tree of a square of cells. Every cell drains to one lower neighbour, called its receiver, or to itself.
pub(crate) struct FlowRouting {
    span: RasterSpan,
    pub receivers: Vec<u32>,
    /// All the cells, ordered so that each comes before its receiver.
    pub order: Vec<u32>,
    /// The area that drains through each cell, counted in cells and including the cell itself.
    pub areas: Vec<f32>,
    /// Scratch space: for each cell, the number of cells that drain into it and are not yet ordered.
    donors: Vec<u8>,
}

impl FlowRouting {
    pub(crate) fn new(span: RasterSpan) -> Self {
        let count = span.side * span.side;
        let receivers = (0..count as u32).collect();
        Self { span, receivers, order: Vec::with_capacity(count), areas: vec![1.0; count], donors: vec![0; count] }
    }

    /// Points each inner cell at its steepest downhill neighbour. The slope is first rotated a little at random, so
    /// that over several steps water runs at any angle and not only in the grid's eight directions. The rotation
    /// depends on the cell's world position and on `salt`, so overlapping tiles agree.
    pub(crate) fn find_receivers(&mut self, heights: &[f32], salt: u32) {
        dispatch!(Level::new(), _simd => self.find_receivers_by_rows(heights, salt));
    }

    #[inline(always)]
    fn find_receivers_by_rows(&mut self, heights: &[f32], salt: u32) {
        let (side, inner) = (self.span.side, self.span.side - 2);
        let [mut steepest, mut turn_east, mut turn_north] = [(); 3].map(|()| vec![0.0; inner]);
        for row in 1..side - 1 {
            let first = row * side + 1;
            let node = self.span.node(first);
            let row_bits = mix_bits((node.y as u32).wrapping_mul(ROW_STRIDE).wrapping_add(salt));
            let (here, receivers) = (&heights[first..][..inner], &mut self.receivers[first..][..inner]);
            let [east, west, north, south] =
                [first + 1, first - 1, first + side, first - side].map(|at| &heights[at..][..inner]);
            for at in 0..inner {
                let bits = mix_bits((node.x as u32).wrapping_add(at as u32).wrapping_mul(COLUMN_STRIDE) ^ row_bits);
                let turn = (bits as i32 >> 16) as f32 * (MAX_JITTER_TAN / 65_536.0);
                (turn_east[at], turn_north[at]) = ((north[at] - south[at]) * turn, (west[at] - east[at]) * turn);
                (steepest[at], receivers[at]) = (0.0, (first as u32).wrapping_add(at as u32));
            }
            for (step, [eastward, northward]) in neighbour_offsets(side).into_iter().zip(NEIGHBOUR_DIRECTIONS) {
                let per_run = if eastward * northward == 0.0 { 1.0 } else { FRAC_1_SQRT_2 };
                let beside = first.wrapping_add_signed(step);
                let there = &heights[beside..][..inner];
                for at in 0..inner {
                    let drop = here[at] - there[at];
                    let turned = drop + turn_east[at] * eastward + turn_north[at] * northward;
                    // However the slope is rotated, any downhill neighbour is better than none.
                    let slope = if turned > drop * 0.01 { turned } else { drop * 0.01 } * per_run;
                    let is_steeper = (drop > 0.0) & (slope > steepest[at]);
                    steepest[at] = if is_steeper { slope } else { steepest[at] };
                    receivers[at] = if is_steeper { (beside as u32).wrapping_add(at as u32) } else { receivers[at] };
                }
            }
        }
    }

    /// Orders the cells and sums their drained areas. Call this once the receivers are final.
    pub(crate) fn accumulate(&mut self) {
        const DONE: u8 = u8::MAX;
        self.donors.fill(0);
        self.areas.fill(1.0);
        self.order.clear();
        for (cell, &receiver) in (0..).zip(&self.receivers) {
            self.donors[receiver as usize] += u8::from(receiver != cell);
        }
        for start in 0..self.receivers.len() {
            let mut cell = start;
            while self.donors[cell] == 0 {
                self.donors[cell] = DONE;
                self.order.push(cell as u32);
                let receiver = self.receivers[cell] as usize;
                if receiver != cell {
                    self.areas[receiver] += self.areas[cell];
                    self.donors[receiver] -= 1;
                    cell = receiver;
                }
            }
        }
    }

    /// Lowers each cell toward its receiver. Given a cell and its drained area, `power` returns how many cells upstream
    /// the cell's slope moves in this step.
    pub(crate) fn incise(&self, heights: &mut [f32], power: impl Fn(usize, f32) -> f32) {
        for cell in self.order.iter().rev().map(|&cell| cell as usize) {
            let drop = heights[cell] - heights[self.receivers[cell] as usize];
            if drop > 0.0 {
                let power = power(cell, self.areas[cell]) * self.inverse_run(cell);
                heights[cell] -= drop * power / (1.0 + power);
            }
        }
    }

    /// The reciprocal of the distance from a cell to its receiver, in cells.
    pub(crate) fn inverse_run(&self, cell: usize) -> f32 {
        let step = cell.abs_diff(self.receivers[cell] as usize);
        if step == 1 || step == self.span.side { 1.0 } else { FRAC_1_SQRT_2 }
    }
}

/// A key that makes a `BinaryHeap` pop the lowest cell first, with ties broken by the cell's index.
pub(super) fn heap_key(height: f32, cell: usize) -> Reverse<u64> {
    let bits = height.to_bits();
    Reverse(u64::from(if height.is_sign_negative() { !bits } else { bits | 1 << 31 }) << 32 | cell as u64)
}

pub(super) fn cell_of_heap_key(Reverse(heap_key): Reverse<u64>) -> usize {
    heap_key as u32 as usize
}

pub(crate) fn is_on_edge(cell: usize, side: usize) -> bool {
    cell < side || cell >= side * (side - 1) || (cell + 1) % side < 2
}

/// The heights with every hollow filled to a gentle slope by priority flood, so that every cell drains to an edge or to
/// below `outlet_m`.
pub(crate) fn fill_depressions(heights: &[f32], side: usize, outlet_m: f32) -> Vec<f32> {
    const MIN_DROP_M: f32 = 0.02;
    let mut filled = heights.to_vec();
    let mut reached: Vec<bool> =
        (0..filled.len()).map(|cell| is_on_edge(cell, side) || filled[cell] < outlet_m).collect();
    let beside = |cell: usize| neighbour_offsets(side).map(|step| cell.wrapping_add_signed(step));
    let is_shore = |cell: &usize| reached[*cell] && beside(*cell).iter().any(|&next| reached.get(next) == Some(&false));
    let mut open: BinaryHeap<_> = (0..filled.len()).filter(is_shore).map(|cell| heap_key(filled[cell], cell)).collect();
    while let Some(cell) = open.pop().map(cell_of_heap_key) {
        // A step that wraps around a row's end lands on an edge cell, which has been reached already.
        for next in beside(cell) {
            if reached.get(next) == Some(&false) {
                reached[next] = true;
                filled[next] = filled[next].max(filled[cell] + MIN_DROP_M);
                open.push(heap_key(filled[next], next));
            }
        }
    }
    filled
}
