//! Basins: the hollows in the land, and the level at which water stands in each.
//!
//! A basin is the largest hollow that fits within a fixed size. That rule looks only at a neighbourhood, so every tile
//! that sees the whole of a basin finds the same basin.

use std::collections::BinaryHeap;

use glam::I64Vec2;

use super::flow_routing::{FlowRouting, cell_of_heap_key, heap_key, is_on_edge, neighbour_offsets};
use crate::terrain::sampling::RasterSpan;

/// The greatest extent of a basin along each axis, in cells.
pub(super) const MAX_BASIN_SIDE: i64 = 24;

pub(super) struct Basin {
    /// The cells under the basin's water, starting with the lowest.
    pub cells: Vec<usize>,
    /// The lowest cell of the basin's rim, which sets the water's level.
    pub spill_cell: usize,
}

/// Floods every pit in `heights`, where `flow` already has each cell's receiver. Water that reaches a cell for which
/// `is_sink` holds drains away.
pub(super) fn find_basins(
    span: RasterSpan,
    heights: &[f32],
    flow: &FlowRouting,
    is_sink: impl Fn(usize) -> bool,
) -> Vec<Basin> {
    let ends = |cell: usize| is_on_edge(cell, span.side) || is_sink(cell);
    let mut pits: Vec<usize> =
        (0..heights.len()).filter(|&at| flow.receivers[at] as usize == at && !ends(at)).collect();
    pits.sort_by_key(|&pit| std::cmp::Reverse(heap_key(heights[pit], pit)));
    let (mut is_flooded, mut seen_from) = (vec![false; heights.len()], vec![usize::MAX; heights.len()]);
    let (mut basins, mut open) = (Vec::new(), BinaryHeap::new());
    for pit in pits {
        if is_flooded[pit] {
            continue;
        }
        let (mut cells, mut spill_cell, mut bounds) = (Vec::<usize>::new(), 0, [I64Vec2::MAX, I64Vec2::MIN]);
        open.clear();
        open.push(heap_key(heights[pit], pit));
        seen_from[pit] = pit;
        while let Some(cell) = open.pop().map(cell_of_heap_key) {
            cells.push(cell);
            if heights[cell] > heights[cells[spill_cell]] {
                spill_cell = cells.len() - 1;
            }
            bounds = [bounds[0].min(span.node(cell)), bounds[1].max(span.node(cell))];
            if ends(cell) || (bounds[1] - bounds[0]).max_element() >= MAX_BASIN_SIDE {
                break;
            }
            for next in neighbour_offsets(span.side).map(|step| cell.wrapping_add_signed(step)) {
                if std::mem::replace(&mut seen_from[next], pit) != pit {
                    open.push(heap_key(heights[next], next));
                }
            }
        }
        if spill_cell > 0 {
            cells[..spill_cell].iter().for_each(|&cell| is_flooded[cell] = true);
            basins.push(Basin { spill_cell: cells[spill_cell], cells: cells[..spill_cell].to_vec() });
        }
    }
    basins
}

impl Basin {
    /// Points the receivers of the basin's cells toward its spill cell, along the lowest ground.
    pub(super) fn route_to_spill_cell(&self, side: usize, heights: &[f32], flow: &mut FlowRouting) {
        const UNREACHED: u32 = u32::MAX;
        self.cells.iter().for_each(|&cell| flow.receivers[cell] = UNREACHED);
        let mut open = BinaryHeap::from([heap_key(heights[self.spill_cell], self.spill_cell)]);
        while let Some(cell) = open.pop().map(cell_of_heap_key) {
            for next in neighbour_offsets(side).map(|step| cell.wrapping_add_signed(step)) {
                if flow.receivers.get(next) == Some(&UNREACHED) {
                    flow.receivers[next] = cell as u32;
                    open.push(heap_key(heights[next], next));
                }
            }
        }
    }
}
