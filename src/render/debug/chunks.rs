//! Each chunk's edge, laid on the land, and faintly the box that it is culled by.

use super::pen::{Ink, Pen};
use crate::render::Frame;
use crate::render::terrain::TerrainPass;

const LEVEL_INKS: [Ink; 6] = [Ink::RED, Ink::AMBER, Ink::GREEN, Ink::BLUE, Ink::VIOLET, Ink::PINK];
/// Edges are drawn this share of the chunk inside it, so that neighbours' colours both show.
const INSET: f64 = 0.012;
/// Boxes are drawn for this many of the nearest chunks in view. More would be a thicket.
const BOXES: usize = 12;

pub(super) fn draw(pen: &mut Pen, frame: &Frame, terrain: &TerrainPass) {
    let boxes = frame.land.shown().iter().filter_map(|piece| Some((piece.key, terrain.bounds(piece.key)?)));
    let in_view: Vec<_> = boxes.filter(|(_, [min, max])| pen.sees(*min, *max)).collect();
    for (rank, &(key, [min, max])) in in_view.iter().enumerate().rev() {
        let ink = LEVEL_INKS[key.level.rem_euclid(LEVEL_INKS.len() as i8) as usize];
        let middle = key.origin() + key.size_m() / 2.0;
        let inset = terrain.rim(key).map(|point| point.truncate().lerp(middle, 2.0 * INSET).extend(point.z));
        pen.polyline(inset, 3.0, ink);
        if rank < BOXES {
            pen.cuboid(min, max, 1.5, Ink::WHITE.faded(0.35));
        }
    }
}
