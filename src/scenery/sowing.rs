//! Scatters things over the land: one chance in each square of a grid that covers the world.
//!
//! A square's dice depend only on the seed and its place, so a tile of any size finds the same plants in it.

use fastrand::Rng;
use glam::{DVec2, DVec3, I64Vec2, Vec2};

use crate::geom::{bilinear, cells_between};
use crate::terrain::{ChunkKey, CoverTexel, Ground, Habitat, Patch, Zone};

/// No trunk is nearer a carriageway, and [`Patch::is_by_road`] holds at least this far from one.
pub(super) const VERGE_M: f64 = 3.4;
const KERBSIDE_M: f64 = 11.0;

/// A square of land, ready to be sown.
pub(super) struct Plot<'a> {
    pub key: ChunkKey,
    pub ground: &'a Ground,
    pub patch: Patch,
    /// Buildings and their paving.
    pub built: &'a Zone,
}

/// What is known of a place where something might grow.
pub(super) struct Spot {
    pub foot: DVec3,
    /// Rise over run.
    pub slope: f64,
    pub habitat: Habitat,
    pub cover: CoverTexel,
    pub seed: u64,
}

impl<'a> Plot<'a> {
    pub(super) fn new(ground: &'a Ground, built: &'a Zone, key: ChunkKey) -> Self {
        Self { key, ground, patch: Patch::sample(ground, key, KERBSIDE_M), built }
    }

    pub(super) fn spot(&self, at: DVec2) -> Spot {
        let ((foot_m, slope), seed) = (self.patch.height_and_slope(at), self.ground.settings().seed);
        Spot { foot: at.extend(foot_m), slope, habitat: self.patch.habitat(at), cover: self.patch.cover(at), seed }
    }

    /// Visits a dry spot in each square, with that square's dice. `square_m` must divide the plot evenly.
    pub(super) fn sow(&self, square_m: f64, mut visit: impl FnMut(&Spot, &mut Rng)) {
        let (side, seed) = ((self.key.size_m() / square_m).round() as i64, self.ground.settings().seed);
        let first = self.key.cell().as_i64vec2() * side;
        for square in cells_between(first, first + (side - 1)) {
            let rng = &mut dice_of(square, seed ^ square_m.to_bits());
            let spot = self.spot((square.as_dvec2() + 0.05 + 0.9 * DVec2::new(rng.f64(), rng.f64())) * square_m);
            if !spot.is_wet() {
                visit(&spot, rng);
            }
        }
    }

    /// From the edge of the nearest carriageway, if it is beside one.
    pub(super) fn kerb_distance_m(&self, at: DVec2) -> Option<f64> {
        // The patch's answer depends on its level of detail, and so only spares the exact question.
        self.patch.is_by_road(at).then(|| self.ground.distance_to_road(at, KERBSIDE_M))?
    }

    /// Whether something that spreads this far would keep off roads and buildings, and out of tunnels.
    pub(super) fn has_room(&self, spot: &Spot, [foot_m, crown_m]: [f64; 2]) -> bool {
        let at = spot.foot.truncate();
        let crown = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|way| at + way * crown_m);
        self.kerb_distance_m(at).is_none_or(|distance_m| distance_m > VERGE_M + foot_m)
            && !self.patch.is_over_tunnel(at, spot.foot.z)
            && !crown.into_iter().any(|point| self.built.contains(point))
    }
}

impl Spot {
    pub(super) fn is_wet(&self) -> bool {
        self.habitat.under_water || self.cover.water > 20
    }

    /// How closed the canopy is, be it the wild's or a map's.
    pub(super) fn shade(&self) -> f32 {
        self.habitat.woods.max(f32::from(self.cover.wood) / 255.0)
    }

    /// From 0 to 1, and changing smoothly over about `size_m`. Each size is a pattern of its own.
    pub(super) fn clumping(&self, size_m: f64) -> f32 {
        // Turned, so that nothing lines up with the axes.
        let at = DVec2::new(0.8, 0.6).rotate(self.foot.truncate()) / size_m;
        let (cell, share) = (at.floor().as_i64vec2(), (at - at.floor()).as_vec2());
        let corners = [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE]
            .map(|step| dice_of(cell + step, !self.seed ^ size_m.to_bits()).f32());
        bilinear(corners, share.smoothstep(Vec2::ZERO, Vec2::ONE))
    }
}

fn dice_of(square: I64Vec2, seed: u64) -> Rng {
    let stirred = |bits: u64| Rng::with_seed(bits).u64(..);
    Rng::with_seed(stirred(stirred(seed) ^ square.x as u64) ^ square.y as u64)
}

/// In a straight line from 0 at `low` to 1 at `high`, which may be the lesser.
pub(super) fn ramp(low: f32, high: f32, value: f32) -> f32 {
    ((value - low) / (high - low)).clamp(0.0, 1.0)
}
