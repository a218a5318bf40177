//! Scatters plants over the land on a jittered grid: each square of a world-wide grid has one chance of a plant.
//!
//! A square's random numbers depend only on the seed and the square's position, so tiles of every size agree.

use fastrand::Rng;
use glam::{DVec2, DVec3, I64Vec2, Vec2};

use crate::geom::{bilinear, cells_between};
use crate::terrain::{ChunkKey, CoverTexel, Ground, GroundPatch, Habitat, PolygonSet};

/// The least distance from a trunk to a carriageway. [`GroundPatch::is_by_road`] holds at least this far from a carriageway.
pub(super) const MIN_TRUNK_TO_KERB_M: f64 = 3.4;
/// A point within this distance of a carriageway counts as beside the road.
const KERBSIDE_M: f64 = 11.0;

/// A square of land, sampled so that plants can be scattered over it.
pub(super) struct ScatterArea<'a> {
    pub key: ChunkKey,
    pub ground: &'a Ground,
    pub patch: GroundPatch,
    /// The ground under buildings and their paving, where nothing grows.
    built: &'a [&'a PolygonSet],
}

/// The properties of the ground at a point where a plant might grow.
pub(super) struct GroundSample {
    pub foot: DVec3,
    /// The ground's slope, as rise over run.
    pub slope: f64,
    pub habitat: Habitat,
    pub cover: CoverTexel,
    pub seed: u64,
}

impl<'a> ScatterArea<'a> {
    pub(super) fn new(ground: &'a Ground, built: &'a [&'a PolygonSet], key: ChunkKey) -> Self {
        Self { key, ground, patch: GroundPatch::sample(ground, key, KERBSIDE_M), built }
    }

    pub(super) fn sample(&self, at: DVec2) -> GroundSample {
        let ((foot_m, slope), seed) = (self.patch.height_and_slope(at), self.ground.settings().seed);
        GroundSample {
            foot: at.extend(foot_m),
            slope,
            habitat: self.patch.habitat(at),
            cover: self.patch.cover(at),
            seed,
        }
    }

    /// Visits a random point in each grid square, unless the point is under water, with that square's random number
    /// generator. `square_m` must divide the area's side evenly.
    pub(super) fn scatter(&self, square_m: f64, mut visit: impl FnMut(&GroundSample, &mut Rng)) {
        let (side, seed) = ((self.key.size_m() / square_m).round() as i64, self.ground.settings().seed);
        let first = self.key.cell().as_i64vec2() * side;
        for square in cells_between(first, first + (side - 1)) {
            let rng = &mut rng_of_square(square, seed ^ square_m.to_bits());
            let sample = self.sample((square.as_dvec2() + 0.05 + 0.9 * DVec2::new(rng.f64(), rng.f64())) * square_m);
            if !sample.is_wet() {
                visit(&sample, rng);
            }
        }
    }

    /// The distance from a point to the edge of the nearest carriageway, if the point is beside a road.
    pub(super) fn kerb_distance_m(&self, at: DVec2) -> Option<f64> {
        // The coarse test depends on the level of detail, so it only serves to skip the exact query.
        self.patch.is_by_road(at).then(|| self.ground.distance_to_road(at, KERBSIDE_M))?
    }

    /// Whether a plant with these radii at its foot and its crown would keep clear of roads, buildings and tunnels.
    pub(super) fn has_room(&self, sample: &GroundSample, [foot_m, crown_m]: [f64; 2]) -> bool {
        let at = sample.foot.truncate();
        let crown =
            [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|direction| at + direction * crown_m);
        self.kerb_distance_m(at).is_none_or(|distance_m| distance_m > MIN_TRUNK_TO_KERB_M + foot_m)
            && !self.patch.is_over_tunnel(at, sample.foot.z)
            && !crown.into_iter().any(|point| self.is_built_on(point))
    }

    pub(super) fn is_built_on(&self, point: DVec2) -> bool {
        self.built.iter().any(|set| set.contains(point))
    }
}

impl GroundSample {
    pub(super) fn is_wet(&self) -> bool {
        self.habitat.under_water || self.cover.water > 20
    }

    /// How closed the tree canopy is, from 0 to 1, whether the wood is wild or mapped.
    pub(super) fn canopy_cover(&self) -> f32 {
        self.habitat.woods.max(f32::from(self.cover.wood) / 255.0)
    }

    /// Value noise from 0 to 1 that changes smoothly over about `size_m`. Each size gives an independent pattern.
    pub(super) fn clump_noise(&self, size_m: f64) -> f32 {
        // The noise is rotated, so that its pattern does not line up with the axes.
        let at = DVec2::new(0.8, 0.6).rotate(self.foot.truncate()) / size_m;
        let (cell, fraction) = (at.floor().as_i64vec2(), (at - at.floor()).as_vec2());
        let corners = [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE]
            .map(|step| rng_of_square(cell + step, !self.seed ^ size_m.to_bits()).f32());
        bilinear(corners, fraction.smoothstep(Vec2::ZERO, Vec2::ONE))
    }
}

fn rng_of_square(square: I64Vec2, seed: u64) -> Rng {
    let hashed = |bits: u64| Rng::with_seed(bits).u64(..);
    Rng::with_seed(hashed(hashed(seed) ^ square.x as u64) ^ square.y as u64)
}

/// Rises linearly from 0 at `low` to 1 at `high`, and is clamped beyond them. `high` may be less than `low`.
pub(super) fn ramp(low: f32, high: f32, value: f32) -> f32 {
    ((value - low) / (high - low)).clamp(0.0, 1.0)
}
