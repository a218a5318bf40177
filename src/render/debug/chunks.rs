//! The box that each chunk is culled by.

use super::pen::{Ink, Pen};
use crate::render::Frame;
use crate::render::terrain::TerrainPass;

const LEVEL_INKS: [Ink; 6] = [Ink::RED, Ink::AMBER, Ink::GREEN, Ink::BLUE, Ink::VIOLET, Ink::PINK];

pub(super) fn draw(pen: &mut Pen, frame: &Frame, terrain: &TerrainPass) {
    for &key in frame.land.shown().iter().rev() {
        let Some([min, max]) = terrain.bounds(key) else { continue };
        let ink = LEVEL_INKS[key.level.rem_euclid(LEVEL_INKS.len() as i8) as usize];
        pen.cuboid(min, max, 2.4, ink.faded(0.85));
    }
}
