//! The heuristic of the search for a road: the rough cost from anywhere to the cheapest port, by Dijkstra on the cost
//! field's grid.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, IVec2};

use super::cost_field::{BRIDGE_COST, COST_CELL_M, COST_GRID_SIDE, CostField, TUNNEL_COST, cost_cell_index};
use super::occupancy::CellUse;
use super::port::Port;
use super::search_area::SearchArea;
use crate::geom::bilinear;

/// A metre of road on a hillside also costs about this factor times the slope, for the banks and bends that it cannot
/// avoid.
const WINDING_COST: f64 = 4.0;
/// The search aims at a point this far in front of a port, so that the road arrives facing the port.
const LEAD_IN_M: f64 = 110.0;
const UNREACHED: f32 = 1e9;

pub(super) struct HeuristicField {
    corner: DVec2,
    /// For each cell: the cost from the cell to the cheapest port, and that port's height.
    cells: Vec<(f32, f32)>,
}

impl HeuristicField {
    pub(super) fn toward(area: SearchArea, ports: &[Port], start_m: f64, grade: f64) -> Self {
        /// The cost of finding a way over or around another road.
        const OBSTACLE_COST_M: f64 = 900.0;
        const STEPS: [[i32; 2]; 8] = [[1, 0], [0, 1], [1, 1], [1, -1], [2, 1], [1, 2], [2, -1], [1, -2]];
        let CostField { corner, cells: land } = area.cost_field;
        let is_taken = |half_cell: IVec2, z: f64| {
            area.occupancy.at((corner + (half_cell.as_dvec2() + 1.0) * COST_CELL_M / 2.0).extend(z)) == CellUse::Blocked
        };
        let (mut cells, mut open) = (vec![(UNREACHED, 0.0); land.len()], BinaryHeap::new());
        for port in ports {
            let at = cost_cell_index(
                ((port.position.truncate() + port.outward * LEAD_IN_M - corner) / COST_CELL_M).as_ivec2(),
            );
            if (port.penalty_m as f32) < cells[at].0 {
                cells[at] = (port.penalty_m as f32, port.position.z as f32);
                open.push(Reverse((cells[at].0.to_bits(), at)));
            }
        }
        let steps = STEPS.map(IVec2::from).into_iter().flat_map(|step| [step, -step]);
        let steps: Vec<(IVec2, f64)> = steps.map(|step| (step, step.as_dvec2().length() * COST_CELL_M)).collect();
        while let Some(Reverse((bits, at))) = open.pop() {
            let (cell, (so_far, port_z)) =
                (IVec2::new(at as i32 % COST_GRID_SIDE, at as i32 / COST_GRID_SIDE), cells[at]);
            for &(step, run_m) in steps.iter().filter(|_| bits == so_far.to_bits()) {
                let next = cell + step;
                if next.min_element() < 0
                    || next.max_element() >= COST_GRID_SIDE
                    || cells[cost_cell_index(next)].0 <= so_far
                {
                    continue;
                }
                let (from, to) = (land[at], land[cost_cell_index(next)]);
                // A slope steeper than the grade needs a longer, winding road. A tunnel saves only the climb beyond the
                // heights of the road's two ends.
                let winding =
                    from.cost.midpoint(to.cost) + WINDING_COST * (from.slope.midpoint(to.slope) - grade / 2.0).max(0.0);
                let by_road = |rise_m: f64| run_m.max(rise_m.abs() / grade) * winding;
                let between = |height_m: f64| height_m.clamp(start_m.min(port_z.into()), start_m.max(port_z.into()));
                let on_land = by_road(to.height_m - from.height_m)
                    .min(by_road(between(to.height_m) - between(from.height_m)).max(run_m * TUNNEL_COST));
                let is_blocked =
                    is_taken(2 * next, to.height_m) || is_taken(cell + next, from.height_m.midpoint(to.height_m));
                let cost = if to.is_wet { run_m * BRIDGE_COST } else { on_land }
                    + if is_blocked { OBSTACLE_COST_M } else { 0.0 };
                let total = so_far + cost as f32;
                if !to.is_open_water && total < cells[cost_cell_index(next)].0 {
                    cells[cost_cell_index(next)] = (total, port_z);
                    open.push(Reverse((total.to_bits(), cost_cell_index(next))));
                }
            }
        }
        Self { corner: *corner, cells }
    }

    /// The estimated cost from a point to the cheapest port. `None` where open water separates the point from every
    /// port.
    #[inline]
    pub(super) fn cost_from(&self, at: DVec2) -> Option<f64> {
        let at = (at - self.corner) * COST_CELL_M.recip() - 0.5;
        let (first, part) = (at.floor().as_ivec2(), (at - at.floor()).as_vec2());
        let corners =
            [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| self.cells[cost_cell_index(first + step)].0);
        // The corners' costs are capped, so that a blocked or flooded cell does not make a wall of the ground beside
        // it.
        let least = corners.into_iter().fold(UNREACHED, f32::min);
        let corners = corners.map(|cost| cost.min(least + (3.0 * COST_CELL_M * TUNNEL_COST) as f32));
        (least < UNREACHED).then(|| bilinear(corners, part).into())
    }

    /// The height of the port that is cheapest to reach from a point.
    #[inline]
    pub(super) fn goal_height_m(&self, at: DVec2) -> f64 {
        self.cells[cost_cell_index(((at - self.corner) * COST_CELL_M.recip()).as_ivec2())].1.into()
    }
}
