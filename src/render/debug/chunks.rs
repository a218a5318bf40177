//! Each chunk's edge, laid on the land, and faintly the box that it is culled by.

use glam::DVec2;

use super::pen::{Ink, Pen};
use crate::render::Frame;
use crate::render::terrain::TerrainPass;

const LEVEL_INKS: [Ink; 6] = [Ink::RED, Ink::AMBER, Ink::GREEN, Ink::BLUE, Ink::VIOLET, Ink::PINK];
const STEPS_A_SIDE: u8 = 8;
/// Edges are drawn this share of the chunk inside it, so that neighbours' colours both show.
const INSET: f64 = 0.012;
/// Boxes are drawn for this many of the nearest chunks in view. More would be a thicket.
const BOXES: usize = 12;

pub(super) fn draw(pen: &mut Pen, frame: &Frame, terrain: &TerrainPass) {
    let boxes = frame.land.shown().iter().filter_map(|&key| Some((key, terrain.bounds(key)?)));
    let in_view: Vec<_> = boxes.filter(|(_, [min, max])| pen.sees(*min, *max)).collect();
    for (rank, &(key, [min, max])) in in_view.iter().enumerate().rev() {
        let ink = LEVEL_INKS[key.level.rem_euclid(LEVEL_INKS.len() as i8) as usize];
        let on_land = |share: DVec2| {
            let point = key.origin() + (share * (1.0 - 2.0 * INSET) + INSET) * key.size_m();
            point.extend(frame.land.ground().height(point, 0.0))
        };
        for [from, to] in [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y, DVec2::ZERO].array_windows() {
            let shares = (0..=STEPS_A_SIDE).map(|step| from.lerp(*to, f64::from(step) / f64::from(STEPS_A_SIDE)));
            pen.polyline(shares.map(on_land), 3.0, ink);
        }
        if rank < BOXES {
            pen.cuboid(min, max, 1.5, Ink::WHITE.faded(0.35));
        }
    }
}
