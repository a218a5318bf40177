//! The rivers and lakes of one tile, found on the blended land so that none runs uphill.

use glam::{DVec2, DVec3, I64Vec2, Vec4};

use super::basins::{self, Basin, GREATEST_SIDE};
use super::flow::{Flow, neighbours};
use super::rivers::{Course, Reach};
use super::{HOME_RADIUS_M, TILE_CELLS};
use crate::geom::cells_between;
use crate::terrain::lattice::Lattice;
use crate::terrain::ramp::smoothstep;
use crate::terrain::window::{Span, Window};

pub(super) const CELL_M: f64 = 256.0;
/// A tile sees this far round it: the whole of any basin that touches it, and enough land to feed a river.
const MARGIN_CELLS: i64 = GREATEST_SIDE + 8;
/// In cells: the area that feeds a spring, and that beyond which a river grows no wider.
const SPRING_AREA: f32 = 70.0;
const FULL_AREA: f32 = 900.0;
/// Of a river at each of those.
const HALF_WIDTHS_M: [f64; 2] = [1.6, 13.0];
/// What a desert takes from a half width.
const DRIED_M: f64 = 10.0;
/// A hollow that is shallower or smaller than this has silted up, and the river crosses it.
const LAKE_DEPTH_M: f32 = 5.0;
const LAKE_CELLS: usize = 5;
/// Silt lies this far below the brim, so that its edge does not show.
const SETTLED_M: f32 = 1.6;
/// No water comes nearer to the town than this.
const DRY_RADIUS_M: f64 = HOME_RADIUS_M + 550.0;

/// What standing water asks of the land at a node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shore {
    None,
    /// The land is above this level: a lake's rim, or a hollow that has silted up.
    Above(f32),
    Lake(f32),
}

#[derive(Debug)]
pub(super) struct Drainage {
    /// For each of the tile's own nodes, row by row.
    pub shores: Vec<Shore>,
    pub reaches: Vec<Reach>,
}

impl Drainage {
    /// The nodes that a tile is worked out from.
    pub(super) fn span(tile: I64Vec2) -> Span {
        Span { first: tile * TILE_CELLS - MARGIN_CELLS, side: (TILE_CELLS + 2 * MARGIN_CELLS) as usize, cell_m: CELL_M }
    }

    pub(super) fn new(land: &Window, sea_level_m: f32, aridities: &[f32], meanders: &[Lattice; 4]) -> Self {
        let span = land.span;
        let place = |cell: usize| span.node(cell).as_dvec2() * CELL_M;
        let is_home = |cell: usize| place(cell).length() < DRY_RADIUS_M;
        let height = |(cell, node): (usize, &Vec4)| if is_home(cell) { f32::MAX } else { node.x };
        let heights: Vec<f32> = land.nodes.iter().enumerate().map(height).collect();
        let mut flow = Flow::new(span);
        flow.descend(&heights, 0);
        let basins = basins::find(span, &heights, &flow, |cell| heights[cell] < sea_level_m || is_home(cell));

        let (mut levels, mut shores) = (heights.clone(), vec![Shore::None; heights.len()]);
        let basins: Vec<Basin> = basins.into_iter().filter(|basin| !is_home(basin.brim)).collect();
        for basin in &basins {
            let level_m = heights[basin.brim];
            let is_lake = level_m - heights[basin.cells[0]] > LAKE_DEPTH_M && basin.cells.len() >= LAKE_CELLS;
            let floor_m = if is_lake { level_m } else { level_m - SETTLED_M };
            for &cell in &basin.cells {
                for next in neighbours(span.side).map(|step| cell.wrapping_add_signed(step)) {
                    shores[next] = match shores[next] {
                        Shore::None if !is_lake && is_home(next) => Shore::None,
                        Shore::None => Shore::Above(floor_m),
                        Shore::Above(other_m) => Shore::Above(other_m.max(floor_m)),
                        lake => lake,
                    };
                }
                levels[cell] = level_m;
                shores[cell] = if is_lake { Shore::Lake(level_m) } else { Shore::Above(floor_m) };
            }
        }
        flow.descend(&levels, 0);
        basins.iter().for_each(|basin| basin.drain(span.side, &heights, &mut flow));
        flow.gather();

        let is_open_water = |cell: usize| matches!(shores[cell], Shore::Lake(_)) || heights[cell] < sea_level_m;
        let station = |cell: usize| {
            let level_m = f64::from(levels[cell].max(sea_level_m));
            let size = (flow.areas[cell] - SPRING_AREA).clamp(0.0, FULL_AREA) / FULL_AREA;
            let estuary = 1.0 + smoothstep(40.0, 0.0, level_m - f64::from(sea_level_m));
            let half_width_m =
                HALF_WIDTHS_M[0] + (HALF_WIDTHS_M[1] - HALF_WIDTHS_M[0]) * f64::from(size.sqrt()) * estuary;
            // Only the greatest rivers cross a desert. The rest leave dry beds.
            let half_width_m = (half_width_m - DRIED_M * smoothstep(0.45, 1.0, aridities[cell].into())).max(0.001);
            Course { place: DVec3::from((place(cell), level_m)), half_width_m }
        };
        let own = || cells_between(span.first + MARGIN_CELLS, span.last() - MARGIN_CELLS).map(|node| span.index(node));
        let reach = |cell: usize| {
            let next = flow.receivers[cell] as usize;
            let cells = [cell, next, flow.receivers[next] as usize];
            // A river is drawn a little way into a lake or the sea, whose shore is finer than this grid.
            let is_drowned = cells.into_iter().all(is_open_water) && levels[cell] - heights[cell] > LAKE_DEPTH_M
                || heights[cell] < sea_level_m - LAKE_DEPTH_M;
            let flows = flow.areas[cell] >= SPRING_AREA && next != cell && !is_home(cell) && !is_drowned;
            flows.then(|| Reach::new(cells.map(station), |point| meander(meanders, point)))
        };
        Self { shores: own().map(|cell| shores[cell]).collect(), reaches: own().filter_map(reach).collect() }
    }
}

/// Every river is moved by the same smooth field, so they still meet, and never cross.
fn meander(lattices: &[Lattice; 4], point: DVec2) -> DVec2 {
    let [a, b, c, d] = lattices.each_ref().map(|lattice| lattice.sample(point));
    point + DVec2::new(a, b) * 95.0 + DVec2::new(c, d) * 33.0
}
