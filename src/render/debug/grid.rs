//! The spatial hash that junctions were found in. Drawn roads have heights above the ground, so their cells are set on it.

use glam::{DVec2, DVec3, IVec3};

use super::pen::{Ink, Pen};
use crate::geom::SpatialHash;
use crate::render::Camera;
use crate::roads::Network;
use crate::terrain::Ground;

/// Cells are drawn this far round the one looked at, fading outward.
const RADIUS_M: f64 = 600.0;
/// Junctions are marked this far round it.
const JUNCTIONS_WITHIN_M: f64 = 2000.0;
/// Floors float clear of kerbs and the lie of the land.
const LIFT_M: f64 = 1.0;

pub(super) fn draw(pen: &mut Pen, camera: &Camera, network: &Network, ground: &Ground) {
    let hash = &network.hash;
    let middle = |cell: IVec3| (cell.as_dvec3().truncate() + 0.5) * hash.cell_m();
    let gaze = camera.gaze_point(ground);
    let off_gaze = |cell: &IVec3| middle(*cell).distance_squared(gaze);
    let Some(looked_at) = hash.occupied_cells().min_by(|a, b| off_gaze(a).total_cmp(&off_gaze(b))) else {
        return;
    };
    let land_at = |point: DVec2| if network.is_planned { DVec3::ZERO } else { DVec3::Z * ground.glimpse(point) };
    let corners = |cell: IVec3, land: DVec3| [cell, cell + 1].map(|corner| corner.as_dvec3() * hash.cell_m() + land);
    let floor = |pen: &mut Pen, [min, max]: [DVec3; 2], width_px: f32, ink: Ink| {
        let round = [(min.x, min.y), (max.x, min.y), (max.x, max.y), (min.x, max.y), (min.x, min.y)];
        let floor_m = ground.glimpse(min.midpoint(max).truncate()).clamp(min.z, max.z);
        pen.polyline(round.map(|(x, y)| DVec3::new(x, y, floor_m + LIFT_M)), width_px, ink);
    };

    // Whole boxes would be a thicket, so most cells show only their floor.
    for cell in
        hash.occupied_cells().filter(|&cell| middle(cell).distance_squared(middle(looked_at)) < RADIUS_M.powi(2))
    {
        let nearness = (2.0 - 2.0 * middle(cell).distance(middle(looked_at)) / RADIUS_M).min(1.0) as f32;
        let land = land_at(middle(cell));
        floor(pen, corners(cell, land), 3.4, Ink::BLUE.faded(nearness));
        hash.points_in(cell).for_each(|(sample, _)| pen.dot(sample + land, 5.5, Ink::WHITE.faded(nearness)));
    }
    let land = land_at(middle(looked_at));
    for cell in SpatialHash::neighbourhood(looked_at) {
        let [min, max] = corners(cell, land);
        pen.cuboid(min, max, 1.4, Ink::AMBER.faded(0.3));
        if cell.z == looked_at.z {
            floor(pen, [min, max], 3.4, Ink::AMBER);
        }
        hash.points_in(cell).for_each(|(sample, _)| pen.dot(sample + land, 7.5, Ink::AMBER));
    }
    let [min, max] = corners(looked_at, land);
    pen.cuboid(min, max, 5.0, Ink::AMBER);
    for meeting in network.meetings.iter().filter(|meeting| meeting.truncate().distance(gaze) < JUNCTIONS_WITHIN_M) {
        pen.dot(*meeting + land_at(meeting.truncate()), 14.0, Ink::RED);
    }
}
