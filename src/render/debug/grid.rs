//! The spatial hash that junctions were found in. Its heights are above the ground, so each cell is set on the land.

use glam::{DVec2, DVec3, IVec3};

use super::pen::{Ink, Pen};
use crate::geom::SpatialHash;
use crate::render::Camera;
use crate::roads::Network;
use crate::terrain::Ground;

/// Cells are drawn this far round the one looked at, fading outward.
const RADIUS_M: f64 = 320.0;
/// Junctions are marked this far round it.
const JUNCTIONS_WITHIN_M: f64 = 2000.0;

pub(super) fn draw(pen: &mut Pen, camera: &Camera, network: &Network, ground: &Ground) {
    let hash = &network.hash;
    let middle = |cell: IVec3| (cell.as_dvec3().truncate() + 0.5) * hash.cell_m();
    let gaze = camera.gaze_point(ground);
    let off_gaze = |cell: &IVec3| middle(*cell).distance_squared(gaze);
    let Some(looked_at) = hash.occupied_cells().min_by(|a, b| off_gaze(a).total_cmp(&off_gaze(b))) else {
        return;
    };
    let land_at = |point: DVec2| DVec3::Z * ground.height(point, 0.0);
    let outline = |pen: &mut Pen, cell: IVec3, land: DVec3, width_px: f32, ink: Ink| {
        let corner = cell.as_dvec3() * hash.cell_m() + land;
        pen.cuboid(corner, corner + hash.cell_m(), width_px, ink);
    };

    for cell in hash.occupied_cells() {
        let nearness = (2.0 - 2.0 * middle(cell).distance(middle(looked_at)) / RADIUS_M).min(1.0) as f32;
        if nearness > 0.0 {
            let land = land_at(middle(cell));
            outline(pen, cell, land, 1.7, Ink::BLUE.faded(0.8 * nearness));
            hash.points_in(cell).for_each(|(sample, _)| pen.dot(sample + land, 4.6, Ink::WHITE.faded(nearness)));
        }
    }
    let land = land_at(middle(looked_at));
    for cell in SpatialHash::neighbourhood(looked_at) {
        outline(pen, cell, land, 1.6, Ink::AMBER.faded(0.6));
        hash.points_in(cell).for_each(|(sample, _)| pen.dot(sample + land, 7.0, Ink::AMBER));
    }
    outline(pen, looked_at, land, 4.0, Ink::AMBER);
    for meeting in network.meetings.iter().filter(|meeting| meeting.truncate().distance(gaze) < JUNCTIONS_WITHIN_M) {
        pen.dot(*meeting + land_at(meeting.truncate()), 14.0, Ink::RED);
    }
}
