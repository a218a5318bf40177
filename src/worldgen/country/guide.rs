//! What guides the search for a road: the rough cost from anywhere to the nearest port, by Dijkstra on a coarse grid.
//!
//! Costs here and in the search are in metres of straight, level road.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::TAU;

use glam::{DVec2, IVec2};

use super::claims::Claim;
use super::region::Matter;
use super::{Draft, Port, Region};
use crate::geom::bilinear;
use crate::terrain::Relief;

const CELL_M: f64 = 64.0;
const SIDE: i32 = (Region::SIDE_M / CELL_M) as i32;
/// What a metre of each costs.
pub(super) const BRIDGE_COST: f64 = 13.0;
pub(super) const TUNNEL_COST: f64 = 18.0;
/// A road along a hillside pays this times the square of its slope.
const SIDE_SLOPE_COST: f64 = 1.3;
/// And about this times its slope for the banks and bends that it cannot avoid.
const WINDING_COST: f64 = 4.0;
/// No bridge goes farther than this from a shore.
const OPEN_WATER_M: f64 = 170.0;
/// A port is steered for from this far out, so that a road arrives facing it.
const LEAD_IN_M: f64 = 110.0;
const UNREACHED: f32 = 1e9;

/// How hard the land is to build on, cell by cell.
pub(super) struct Going {
    corner: DVec2,
    cells: Vec<Cell>,
}

#[derive(Clone, Copy)]
struct Cell {
    height_m: f64,
    slope: f64,
    /// What a metre on the ground costs.
    cost: f64,
    is_wet: bool,
    is_open_water: bool,
}

pub(super) struct Guide {
    corner: DVec2,
    /// For each cell: the cost from there, and the height of the port that it leads to.
    cells: Vec<(f32, f32)>,
}

fn cells() -> impl Iterator<Item = IVec2> {
    (0..SIDE * SIDE).map(|at| IVec2::new(at % SIDE, at / SIDE))
}

#[inline]
fn index(cell: IVec2) -> usize {
    let cell = cell.clamp(IVec2::ZERO, IVec2::splat(SIDE - 1));
    (cell.y * SIDE + cell.x) as usize
}

impl Going {
    pub(super) fn survey(relief: &Relief, region: Region, seed: u64) -> Self {
        let (corner, mut dice) = (region.bounds()[0], region.dice(seed, Matter::Tolls));
        // Some land is dearer than other, which is what bends a road across a plain.
        let waves = [1900.0, 1300.0, 900.0]
            .map(|length_m| (DVec2::from_angle(dice.f64() * TAU) * TAU / length_m, dice.f64() * TAU));
        let cell = |cell: IVec2| {
            let offset = (cell.as_dvec2() + 0.5) * CELL_M;
            let at = corner + offset;
            let toll = waves.iter().map(|(wave, phase)| 0.075 * (1.0 + (wave.dot(offset) + phase).sin())).sum::<f64>();
            let slope = relief.gradient(at, 24.0).length().min(2.0);
            let is_wet = relief.depth_m(at) > 0.0;
            let has_shore = || {
                (0..8)
                    .any(|way| relief.depth_m(at + DVec2::from_angle(f64::from(way) * TAU / 8.0) * OPEN_WATER_M) < 0.0)
            };
            let cost = 1.0 + toll + SIDE_SLOPE_COST * slope * slope;
            Cell { height_m: relief.height_m(at), slope, cost, is_wet, is_open_water: is_wet && !has_shore() }
        };
        Self { corner, cells: cells().map(cell).collect() }
    }

    pub(super) fn land_share(&self) -> f64 {
        self.cells.iter().filter(|cell| !cell.is_wet).count() as f64 / self.cells.len() as f64
    }

    /// What a metre on the ground costs. `None` on open water.
    #[inline]
    pub(super) fn cost(&self, at: DVec2) -> Option<f64> {
        let cell = &self.cells[index(((at - self.corner) * CELL_M.recip()).as_ivec2())];
        (!cell.is_open_water).then_some(cell.cost)
    }
}

impl Guide {
    pub(super) fn toward(draft: &Draft, ports: &[Port], start_m: f64, grade: f64) -> Self {
        /// Of finding a way over or round another road.
        const OBSTACLE_M: f64 = 900.0;
        const STEPS: [[i32; 2]; 8] = [[1, 0], [0, 1], [1, 1], [1, -1], [2, 1], [1, 2], [2, -1], [1, -2]];
        let Going { corner, cells: land } = &draft.going;
        let is_taken = |half_cell: IVec2, z: f64| {
            draft.claims.at((corner + (half_cell.as_dvec2() + 1.0) * CELL_M / 2.0).extend(z)) == Claim::Taken
        };
        let (mut cells, mut open) = (vec![(UNREACHED, 0.0); land.len()], BinaryHeap::new());
        for port in ports {
            let at = index(((port.at.truncate() + port.outward * LEAD_IN_M - corner) / CELL_M).as_ivec2());
            if (port.penalty_m as f32) < cells[at].0 {
                cells[at] = (port.penalty_m as f32, port.at.z as f32);
                open.push(Reverse((cells[at].0.to_bits(), at)));
            }
        }
        let steps = STEPS.map(IVec2::from).into_iter().flat_map(|step| [step, -step]);
        let steps: Vec<(IVec2, f64)> = steps.map(|step| (step, step.as_dvec2().length() * CELL_M)).collect();
        while let Some(Reverse((bits, at))) = open.pop() {
            let (cell, (so_far, port_z)) = (IVec2::new(at as i32 % SIDE, at as i32 / SIDE), cells[at]);
            for &(step, run_m) in steps.iter().filter(|_| bits == so_far.to_bits()) {
                let next = cell + step;
                if next.min_element() < 0 || next.max_element() >= SIDE || cells[index(next)].0 <= so_far {
                    continue;
                }
                let (from, to) = (land[at], land[index(next)]);
                // Too steep a slope takes a longer road, which winds. A tunnel spares only what need not be climbed.
                let winding =
                    from.cost.midpoint(to.cost) + WINDING_COST * (from.slope.midpoint(to.slope) - grade / 2.0).max(0.0);
                let by_road = |rise_m: f64| run_m.max(rise_m.abs() / grade) * winding;
                let between = |height_m: f64| height_m.clamp(start_m.min(port_z.into()), start_m.max(port_z.into()));
                let on_land = by_road(to.height_m - from.height_m)
                    .min(by_road(between(to.height_m) - between(from.height_m)).max(run_m * TUNNEL_COST));
                let is_barred =
                    is_taken(2 * next, to.height_m) || is_taken(cell + next, from.height_m.midpoint(to.height_m));
                let cost =
                    if to.is_wet { run_m * BRIDGE_COST } else { on_land } + if is_barred { OBSTACLE_M } else { 0.0 };
                let total = so_far + cost as f32;
                if !to.is_open_water && total < cells[index(next)].0 {
                    cells[index(next)] = (total, port_z);
                    open.push(Reverse((total.to_bits(), index(next))));
                }
            }
        }
        Self { corner: *corner, cells }
    }

    /// `None` where the sea parts it from every port.
    #[inline]
    pub(super) fn cost_from(&self, at: DVec2) -> Option<f64> {
        let at = (at - self.corner) * CELL_M.recip() - 0.5;
        let (first, part) = (at.floor().as_ivec2(), (at - at.floor()).as_vec2());
        let corners = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| self.cells[index(first + step)].0);
        // A barred or drowned neighbour must not make a wall of the ground beside it.
        let least = corners.into_iter().fold(UNREACHED, f32::min);
        let corners = corners.map(|cost| cost.min(least + (3.0 * CELL_M * TUNNEL_COST) as f32));
        (least < UNREACHED).then(|| bilinear(corners, part).into())
    }

    /// Of the port that is cheapest from there.
    #[inline]
    pub(super) fn goal_height_m(&self, at: DVec2) -> f64 {
        self.cells[index(((at - self.corner) * CELL_M.recip()).as_ivec2())].1.into()
    }
}
