//! Stencil operations on a square of cells: thermal erosion, a blur, and slopes.

use fearless_simd::{Level, dispatch};

use crate::terrain::hydrology::neighbour_offsets;
use crate::terrain::sampling::fast_clamp;

/// Where the drop to a neighbouring cell exceeds a cell's `steepest_m`, moves part of the excess down to the neighbour.
pub(super) fn thermal_erosion(heights: &mut [f32], side: usize, steepest_m: &[f32], share: f32) {
    dispatch!(Level::new(), _simd => {
        let (before, count) = (heights.to_vec(), heights.len() - 2 * side - 2);
        let (here, limits) = (&before[side + 1..][..count], &steepest_m[side + 1..][..count]);
        let out = &mut heights[side + 1..][..count];
        for (neighbour, step) in neighbour_offsets(side).into_iter().enumerate() {
            let there = &before[(side + 1).wrapping_add_signed(step)..][..count];
            let run = if neighbour < 4 { 1.0 } else { 1.414 };
            for at in 0..count {
                let (rise, limit) = (there[at] - here[at], limits[at] * run);
                out[at] += (rise - fast_clamp(-limit, limit, rise)) * (share / 8.0);
            }
        }
        // The loop above also changed the ends of the rows, using neighbours from the opposite edge, so those cells are
        // restored.
        for end in (1..side).flat_map(|row| [row * side - 1, row * side]) {
            heights[end] = before[end];
        }
    });
}

/// Mixes each inner value with the values `reach` cells away on its four sides.
pub(super) fn blurred(values: &[f32], side: usize, reach: usize) -> Vec<f32> {
    let pass = |values: &[f32], step: usize| {
        let mut out = values.to_vec();
        let around = values.iter().zip(&values[2 * step..]);
        out[step..]
            .iter_mut()
            .zip(around)
            .for_each(|(out, (before, after))| *out = *out * 0.5 + (before + after) * 0.25);
        out
    };
    pass(&pass(values, reach), reach * side)
}

/// The slope at each cell, as rise over run. Cells on the edge get zero.
#[inline(always)]
pub(crate) fn slopes(heights: &[f32], side: usize, cell_m: f32) -> Vec<f32> {
    let mut slopes = vec![0.0; heights.len()];
    for row in 1..side - 1 {
        let line = |first: usize| &heights[first..][..side - 2];
        let [west, east, south, north] =
            [row * side, row * side + 2, (row - 1) * side + 1, (row + 1) * side + 1].map(line);
        for (at, slope) in slopes[row * side + 1..][..side - 2].iter_mut().enumerate() {
            let (across, up) = (east[at] - west[at], north[at] - south[at]);
            *slope = (across * across + up * up).sqrt() / (2.0 * cell_m);
        }
    }
    slopes
}
