//! Hollows in the land, and the level that water stands at in each.
//!
//! A basin is the greatest hollow that fits within a fixed size. That is a rule about a neighbourhood, so every tile
//! that sees the whole of one finds the same.

use std::collections::BinaryHeap;

use glam::I64Vec2;

use super::flow::{Flow, is_on_edge, neighbours, rank, ranked_cell};
use crate::terrain::window::Span;

/// In cells, each way.
pub(super) const GREATEST_SIDE: i64 = 24;

pub(super) struct Basin {
    /// The first is the lowest.
    pub cells: Vec<usize>,
    /// The cell of the rim that sets the level. It is lower than any other round the basin.
    pub brim: usize,
}

/// `flow` has every cell's way down. Water that reaches a cell for which `is_end` holds is gone.
pub(super) fn find(span: Span, heights: &[f32], flow: &Flow, is_end: impl Fn(usize) -> bool) -> Vec<Basin> {
    let ends = |cell: usize| is_on_edge(cell, span.side) || is_end(cell);
    let mut pits: Vec<usize> =
        (0..heights.len()).filter(|&at| flow.receivers[at] as usize == at && !ends(at)).collect();
    pits.sort_by_key(|&pit| std::cmp::Reverse(rank(heights[pit], pit)));
    let (mut is_flooded, mut seen_from) = (vec![false; heights.len()], vec![usize::MAX; heights.len()]);
    let (mut basins, mut open) = (Vec::new(), BinaryHeap::new());
    for pit in pits {
        if is_flooded[pit] {
            continue;
        }
        let (mut cells, mut brim, mut bounds) = (Vec::<usize>::new(), 0, [I64Vec2::MAX, I64Vec2::MIN]);
        open.clear();
        open.push(rank(heights[pit], pit));
        seen_from[pit] = pit;
        while let Some(cell) = open.pop().map(ranked_cell) {
            cells.push(cell);
            if heights[cell] > heights[cells[brim]] {
                brim = cells.len() - 1;
            }
            bounds = [bounds[0].min(span.node(cell)), bounds[1].max(span.node(cell))];
            if ends(cell) || (bounds[1] - bounds[0]).max_element() >= GREATEST_SIDE {
                break;
            }
            for next in neighbours(span.side).map(|step| cell.wrapping_add_signed(step)) {
                if std::mem::replace(&mut seen_from[next], pit) != pit {
                    open.push(rank(heights[next], next));
                }
            }
        }
        if brim > 0 {
            cells[..brim].iter().for_each(|&cell| is_flooded[cell] = true);
            basins.push(Basin { brim: cells[brim], cells: cells[..brim].to_vec() });
        }
    }
    basins
}

impl Basin {
    /// Sends its water to the brim, along the lowest ground.
    pub(super) fn drain(&self, side: usize, heights: &[f32], flow: &mut Flow) {
        const UNREACHED: u32 = u32::MAX;
        self.cells.iter().for_each(|&cell| flow.receivers[cell] = UNREACHED);
        let mut open = BinaryHeap::from([rank(heights[self.brim], self.brim)]);
        while let Some(cell) = open.pop().map(ranked_cell) {
            for next in neighbours(side).map(|step| cell.wrapping_add_signed(step)) {
                if flow.receivers.get(next) == Some(&UNREACHED) {
                    flow.receivers[next] = cell as u32;
                    open.push(rank(heights[next], next));
                }
            }
        }
    }
}
