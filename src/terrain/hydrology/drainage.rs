//! The rivers and lakes of one tile. They are found after the erosion tiles are blended, so that no river runs uphill.

use glam::{DVec2, DVec3, I64Vec2, Vec4};

use super::basins::{Basin, MAX_BASIN_SIDE, find_basins};
use super::flow_routing::{FlowRouting, neighbour_offsets};
use super::rivers::{RiverPoint, RiverReach};
use crate::geom::cells_between;
use crate::terrain::noise::PerlinLattice;
use crate::terrain::origin_plain::ORIGIN_PLAIN_RADIUS_M;
use crate::terrain::sampling::{RasterSpan, RasterWindow, TILE_CELLS, smoothstep};

pub(crate) const DRAINAGE_CELL_M: f64 = 256.0;
/// The margin that a tile sees around itself: enough for any basin that touches the tile, and enough land to feed a
/// river.
const MARGIN_CELLS: i64 = MAX_BASIN_SIDE + 8;
/// The drained area at which a river starts.
const SPRING_AREA_CELLS: f32 = 70.0;
/// The further drained area beyond which a river grows no wider.
const FULL_WIDTH_AREA_CELLS: f32 = 900.0;
/// The half width of a river at its spring and at its full width.
const HALF_WIDTHS_M: [f64; 2] = [1.6, 13.0];
/// The half width that a river loses in a desert.
const DESERT_NARROWING_M: f64 = 10.0;
/// The least depth of a lake. A shallower hollow has silted up, and the river crosses it.
const MIN_LAKE_DEPTH_M: f32 = 5.0;
/// The least area of a lake. A smaller hollow has silted up, and the river crosses it.
const MIN_LAKE_CELLS: usize = 5;
/// Silt lies this far below a hollow's spill level, so that the edge of the silt does not show.
const SILT_BELOW_SPILL_M: f32 = 1.6;
/// No lake or river comes nearer to the origin than this distance.
const DRY_RADIUS_M: f64 = ORIGIN_PLAIN_RADIUS_M + 550.0;

/// The constraint that standing water puts on the land's height at one node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ShoreConstraint {
    None,
    /// The land must be above this level, because it is a lake's rim or a hollow that has silted up.
    Above(f32),
    /// The node is under a lake whose surface is at this level.
    Lake(f32),
}

#[derive(Debug)]
pub(crate) struct DrainageTile {
    /// The constraint at each of the tile's own nodes, row by row.
    pub shores: Vec<ShoreConstraint>,
    pub reaches: Vec<RiverReach>,
}

impl DrainageTile {
    /// The nodes that a drainage tile is computed from: its own nodes and their margin.
    pub(crate) fn span(tile: I64Vec2) -> RasterSpan {
        RasterSpan {
            first: tile * TILE_CELLS - MARGIN_CELLS,
            side: (TILE_CELLS + 2 * MARGIN_CELLS) as usize,
            cell_m: DRAINAGE_CELL_M,
        }
    }

    pub(crate) fn new(land: &RasterWindow, sea_level_m: f32, aridities: &[f32], meanders: &[PerlinLattice; 4]) -> Self {
        let span = land.span;
        let position = |cell: usize| span.node(cell).as_dvec2() * DRAINAGE_CELL_M;
        let is_near_origin = |cell: usize| position(cell).length() < DRY_RADIUS_M;
        let height = |(cell, node): (usize, &Vec4)| if is_near_origin(cell) { f32::MAX } else { node.x };
        let heights: Vec<f32> = land.nodes.iter().enumerate().map(height).collect();
        let mut flow = FlowRouting::new(span);
        flow.find_receivers(&heights, 0);
        let basins = find_basins(span, &heights, &flow, |cell| heights[cell] < sea_level_m || is_near_origin(cell));

        let (mut levels, mut shores) = (heights.clone(), vec![ShoreConstraint::None; heights.len()]);
        let basins: Vec<Basin> = basins.into_iter().filter(|basin| !is_near_origin(basin.spill_cell)).collect();
        for basin in &basins {
            let level_m = heights[basin.spill_cell];
            let is_lake = level_m - heights[basin.cells[0]] > MIN_LAKE_DEPTH_M && basin.cells.len() >= MIN_LAKE_CELLS;
            let floor_m = if is_lake { level_m } else { level_m - SILT_BELOW_SPILL_M };
            for &cell in &basin.cells {
                for next in neighbour_offsets(span.side).map(|step| cell.wrapping_add_signed(step)) {
                    shores[next] = match shores[next] {
                        ShoreConstraint::None if !is_lake && is_near_origin(next) => ShoreConstraint::None,
                        ShoreConstraint::None => ShoreConstraint::Above(floor_m),
                        ShoreConstraint::Above(other_m) => ShoreConstraint::Above(other_m.max(floor_m)),
                        lake => lake,
                    };
                }
                levels[cell] = level_m;
                shores[cell] = if is_lake { ShoreConstraint::Lake(level_m) } else { ShoreConstraint::Above(floor_m) };
            }
        }
        flow.find_receivers(&levels, 0);
        basins.iter().for_each(|basin| basin.route_to_spill_cell(span.side, &heights, &mut flow));
        flow.accumulate();

        let is_open_water =
            |cell: usize| matches!(shores[cell], ShoreConstraint::Lake(_)) || heights[cell] < sea_level_m;
        let river_point = |cell: usize| {
            let level_m = f64::from(levels[cell].max(sea_level_m));
            let size = (flow.areas[cell] - SPRING_AREA_CELLS).clamp(0.0, FULL_WIDTH_AREA_CELLS) / FULL_WIDTH_AREA_CELLS;
            let estuary = 1.0 + smoothstep(40.0, 0.0, level_m - f64::from(sea_level_m));
            let half_width_m =
                HALF_WIDTHS_M[0] + (HALF_WIDTHS_M[1] - HALF_WIDTHS_M[0]) * f64::from(size.sqrt()) * estuary;
            // Only the largest rivers cross a desert. The rest leave dry beds.
            let half_width_m =
                (half_width_m - DESERT_NARROWING_M * smoothstep(0.45, 1.0, aridities[cell].into())).max(0.001);
            RiverPoint { position: DVec3::from((position(cell), level_m)), half_width_m }
        };
        let own_cells =
            || cells_between(span.first + MARGIN_CELLS, span.last() - MARGIN_CELLS).map(|node| span.index(node));
        let reach = |cell: usize| {
            let next = flow.receivers[cell] as usize;
            let cells = [cell, next, flow.receivers[next] as usize];
            // A river is drawn a little way into a lake or the sea, because the real shore is finer than this grid.
            let is_drowned = cells.into_iter().all(is_open_water) && levels[cell] - heights[cell] > MIN_LAKE_DEPTH_M
                || heights[cell] < sea_level_m - MIN_LAKE_DEPTH_M;
            let flows = flow.areas[cell] >= SPRING_AREA_CELLS && next != cell && !is_near_origin(cell) && !is_drowned;
            flows.then(|| RiverReach::new(cells.map(river_point), |point| meander(meanders, point)))
        };
        Self {
            shores: own_cells().map(|cell| shores[cell]).collect(),
            reaches: own_cells().filter_map(reach).collect(),
        }
    }
}

/// Displaces a point of a river to make meanders. Every river is moved by the same smooth field, so rivers still meet
/// and never cross.
fn meander(lattices: &[PerlinLattice; 4], point: DVec2) -> DVec2 {
    let [a, b, c, d] = lattices.each_ref().map(|lattice| lattice.sample(point));
    point + DVec2::new(a, b) * 95.0 + DVec2::new(c, d) * 33.0
}
