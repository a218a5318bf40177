//! The hash grid view: the spatial hash in which junctions were detected, and the 27 cells that are searched round the
//! cell at the centre of the view.
//!
//! The heights of drawn roads are measured from the ground, so their cells are raised by the height of the terrain.

use glam::{DVec2, DVec3, IVec3};

use super::line_builder::{LineBuilder, LineColour};
use crate::geom::{Aabb, SpatialHash};
use crate::render::frame::Frame;

/// Cells are drawn within this distance of the cell at the centre of the view, and fade toward that limit.
const CELLS_WITHIN_M: f64 = 600.0;
/// Junctions are marked within this distance of the centre of the view.
const JUNCTIONS_WITHIN_M: f64 = 2000.0;
/// A cell's floor is drawn this far above the ground, clear of kerbs and of uneven terrain.
const FLOOR_LIFT_M: f64 = 1.0;

pub(super) fn draw(lines: &mut LineBuilder, frame: &Frame) {
    let Some(grid) = frame.detection_grid else { return };
    let (hash, ground) = (grid.hash(), frame.land.ground());
    let cell_centre = |cell: IVec3| (cell.as_dvec3().truncate() + 0.5) * hash.cell_m();
    let view_centre = frame.camera.focus_point(ground);
    let distance_squared_to_view = |cell: &IVec3| cell_centre(*cell).distance_squared(view_centre);
    let Some(focus_cell) =
        hash.occupied_cells().min_by(|a, b| distance_squared_to_view(a).total_cmp(&distance_squared_to_view(b)))
    else {
        return;
    };
    let ground_offset_at =
        |point: DVec2| if grid.heights_are_absolute { DVec3::ZERO } else { DVec3::Z * ground.cached_height(point) };
    let cell_box = |cell: IVec3, ground_offset: DVec3| {
        Aabb::new(cell.as_dvec3(), (cell + 1).as_dvec3()).map(|corner| corner * hash.cell_m() + ground_offset)
    };
    let draw_floor = |lines: &mut LineBuilder, Aabb { min, max }: Aabb<DVec3>, width_px: f32, colour: LineColour| {
        let outline = [(min.x, min.y), (max.x, min.y), (max.x, max.y), (min.x, max.y), (min.x, min.y)];
        let floor_m = ground.cached_height(min.midpoint(max).truncate()).clamp(min.z, max.z);
        lines.polyline(outline.map(|(x, y)| DVec3::new(x, y, floor_m + FLOOR_LIFT_M)), width_px, colour);
    };

    // Whole boxes would clutter the view, so most cells show only their floor.
    for cell in hash
        .occupied_cells()
        .filter(|&cell| cell_centre(cell).distance_squared(cell_centre(focus_cell)) < CELLS_WITHIN_M.powi(2))
    {
        let opacity =
            (2.0 - 2.0 * cell_centre(cell).distance(cell_centre(focus_cell)) / CELLS_WITHIN_M).min(1.0) as f32;
        let ground_offset = ground_offset_at(cell_centre(cell));
        draw_floor(lines, cell_box(cell, ground_offset), 3.4, LineColour::BLUE.with_opacity(opacity));
        hash.points_in(cell)
            .for_each(|(sample, _)| lines.dot(sample + ground_offset, 5.5, LineColour::WHITE.with_opacity(opacity)));
    }
    let ground_offset = ground_offset_at(cell_centre(focus_cell));
    for cell in SpatialHash::neighbourhood(focus_cell) {
        let bounds = cell_box(cell, ground_offset);
        lines.cuboid(bounds, 1.4, LineColour::AMBER.with_opacity(0.3));
        if cell.z == focus_cell.z {
            draw_floor(lines, bounds, 3.4, LineColour::AMBER);
        }
        hash.points_in(cell).for_each(|(sample, _)| lines.dot(sample + ground_offset, 7.5, LineColour::AMBER));
    }
    lines.cuboid(cell_box(focus_cell, ground_offset), 5.0, LineColour::AMBER);
    for junction in
        grid.junctions.iter().filter(|junction| junction.truncate().distance(view_centre) < JUNCTIONS_WITHIN_M)
    {
        lines.dot(*junction + ground_offset_at(junction.truncate()), 14.0, LineColour::RED);
    }
}
