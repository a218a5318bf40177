//! Gives the land flat colours by its biome and cover, for the minimap and for exported models.

use glam::{DVec2, Vec3};

use crate::terrain::{Ground, GroundPatch};

/// Flat colours for the land, in sRGB.
pub(super) struct LandPalette {
    pub grass: [u8; 3],
    /// The colours of tundra, sand, woods, rock, snow and towns, which are blended over the grass in this order.
    pub covers: [[u8; 3]; 6],
}

impl LandPalette {
    /// The colour of the land at a position in `patch`, from 0 to 255, or `None` on water.
    pub(super) fn colour_at(&self, patch: &GroundPatch, at: DVec2, ground: &Ground) -> Option<Vec3> {
        let (habitat, cover, vector) =
            (patch.habitat(at), patch.cover(at), |colour: [u8; 3]| Vec3::from(colour.map(f32::from)));
        let shares = [
            habitat.tundra + habitat.alpine,
            habitat.arid.max(habitat.beach),
            habitat.woods.max(f32::from(cover.wood) / 255.0),
            habitat.rock,
            habitat.snow,
            habitat.cleared * f32::from(!ground.has_landcover()),
        ];
        let mixed = self
            .covers
            .into_iter()
            .zip(shares)
            .fold(vector(self.grass), |colour, (over, share)| colour.lerp(vector(over), share));
        (!habitat.under_water && cover.water <= 127).then_some(mixed)
    }
}
