//! One octave of Perlin noise and its analytic gradient, for a SIMD vector of points at a time.
//!
//! Points are f32 offsets from an f64 origin. The origin's lattice cell is split from its fraction before anything is
//! narrowed to f32, so the noise is as precise far from the world's origin as near it. No fused multiply-add is used,
//! so every instruction set gives the same bits.

use fearless_simd::prelude::*;
use glam::{DVec2, Vec2};

use super::perlin_lattice::{COLUMN_STRIDE, MIX_MULTIPLIER, MIX_SHIFT, PerlinLattice, ROW_STRIDE};

/// The unit of a gradient: an octave's change over this share of one of its own cells. See docs/terrain.md.
pub(super) const GRADIENT_RUN_CELLS: f32 = 1.0 / 6.0;

const SIGN_BIT: u32 = 1 << 31;

/// A [`PerlinLattice`] prepared for sampling at offsets from one origin.
#[derive(Clone, Copy)]
pub(super) struct SimdOctave {
    /// The column of the origin's cell, multiplied by the hash's stride.
    column_bits: u32,
    /// The row of the origin's cell, multiplied by the hash's stride and salted.
    row_bits: u32,
    /// The origin's position within its cell.
    fraction: Vec2,
    /// The rotation and scale from world offsets to lattice cells, as a complex number.
    cells_per_m: Vec2,
    /// The rotation from the lattice's axes back to the world's, scaled by `weight` and [`GRADIENT_RUN_CELLS`].
    world_from_gradient: Vec2,
    /// The octave's weight, which falls to zero when the samples are so far apart that the octave would alias.
    pub weight: f32,
}

impl SimdOctave {
    pub(super) fn new(lattice: &PerlinLattice, origin: DVec2, spacing_m: f64) -> Self {
        let cells = lattice.cells_from_world(origin);
        let cell = cells.floor();
        let weight = lattice.antialias_weight(spacing_m) as f32;
        Self {
            column_bits: (cell.x as i64 as u32).wrapping_mul(COLUMN_STRIDE),
            row_bits: (cell.y as i64 as u32).wrapping_mul(ROW_STRIDE).wrapping_add(lattice.salt),
            fraction: (cells - cell).as_vec2(),
            cells_per_m: (lattice.rotation * lattice.cells_per_m).as_vec2(),
            world_from_gradient: lattice.rotation.as_vec2() * (weight * GRADIENT_RUN_CELLS),
            weight,
        }
    }

    /// The unweighted noise between -1 and 1, scaled and clipped to match [`PerlinLattice::sample`].
    #[inline(always)]
    pub(super) fn sample<S: Simd>(&self, east: S::f32s, north: S::f32s) -> S::f32s {
        (self.cell::<S>(east, north).perlin()[0] * std::f32::consts::SQRT_2).max(-1.0).min(1.0)
    }

    /// The weighted noise, and the east and north parts of its gradient.
    #[inline(always)]
    pub(super) fn sample_with_gradient<S: Simd>(&self, cell: &LatticeCell<S>) -> [S::f32s; 3] {
        let [value, along_x, along_y] = cell.perlin();
        let Vec2 { x: cos, y: sin } = self.world_from_gradient;
        [value * self.weight, along_x * cos + along_y * sin, along_y * cos - along_x * sin]
    }

    /// The cells that some points lie in.
    #[inline(always)]
    pub(super) fn cell<S: Simd>(&self, east: S::f32s, north: S::f32s) -> LatticeCell<S> {
        let x = east * self.cells_per_m.x - north * self.cells_per_m.y + self.fraction.x;
        let y = east * self.cells_per_m.y + north * self.cells_per_m.x + self.fraction.y;
        let (column, row) = (x.floor(), y.floor());
        let (x, y) = (x - column, y - row);

        let west = column.to_int::<S::i32s>().bitcast::<S::u32s>() * COLUMN_STRIDE + self.column_bits;
        let row = row.to_int::<S::i32s>().bitcast::<S::u32s>() * ROW_STRIDE + self.row_bits;
        let (east, south, north) = (west + COLUMN_STRIDE, mix_simd::<S>(row), mix_simd::<S>(row + ROW_STRIDE));
        let hashes = [
            mix_simd::<S>(west + south),
            mix_simd::<S>(east + south),
            mix_simd::<S>(west + north),
            mix_simd::<S>(east + north),
        ];
        LatticeCell { within: [x, y], hashes }
    }
}

/// For each of a vector of points, where it is within its cell, and the hashes of that cell's corners.
#[derive(Clone, Copy)]
pub(super) struct LatticeCell<S: Simd> {
    pub within: [S::f32s; 2],
    /// The corners are the south-west, south-east, north-west and north-east ones.
    pub hashes: [S::u32s; 4],
}

impl<S: Simd> LatticeCell<S> {
    /// The noise and its derivatives along the lattice's two axes.
    #[inline(always)]
    fn perlin(&self) -> [S::f32s; 3] {
        let [x, y] = self.within;
        let [sw, sw_x, sw_y] = corner_contribution::<S>(self.hashes[0], x, y);
        let [se, se_x, se_y] = corner_contribution::<S>(self.hashes[1], x - 1.0, y);
        let [nw, nw_x, nw_y] = corner_contribution::<S>(self.hashes[2], x, y - 1.0);
        let [ne, ne_x, ne_y] = corner_contribution::<S>(self.hashes[3], x - 1.0, y - 1.0);

        let ([u, du], [v, dv]) = (quintic_fade::<S>(x), quintic_fade::<S>(y));
        let (low, high) = (lerp::<S>(sw, se, u), lerp::<S>(nw, ne, u));
        [
            lerp::<S>(low, high, v),
            lerp::<S>(lerp::<S>(sw_x, se_x, u), lerp::<S>(nw_x, ne_x, u), v) + du * lerp::<S>(se - sw, ne - nw, v),
            lerp::<S>(lerp::<S>(sw_y, se_y, u), lerp::<S>(nw_y, ne_y, u), v) + dv * (high - low),
        ]
    }
}

/// One round of the lattice's hash: `mix_bits` for a vector.
#[inline(always)]
fn mix_simd<S: Simd>(bits: S::u32s) -> S::u32s {
    (bits ^ (bits >> MIX_SHIFT)) * MIX_MULTIPLIER
}

/// The dot product of a corner's gradient with an offset from the corner, and the gradient's two parts. The gradient is
/// (±1, ±1), so only signs are flipped.
#[inline(always)]
fn corner_contribution<S: Simd>(hash: S::u32s, x: S::f32s, y: S::f32s) -> [S::f32s; 3] {
    let (sign_x, sign_y) = (hash & SIGN_BIT, (hash + hash) & SIGN_BIT);
    let ramp_x = (x.bitcast::<S::u32s>() ^ sign_x).bitcast::<S::f32s>();
    let ramp_y = (y.bitcast::<S::u32s>() ^ sign_y).bitcast::<S::f32s>();
    [ramp_x + ramp_y, (sign_x | 1f32.to_bits()).bitcast(), (sign_y | 1f32.to_bits()).bitcast()]
}

/// Perlin's fade curve and its derivative.
#[inline(always)]
fn quintic_fade<S: Simd>(t: S::f32s) -> [S::f32s; 2] {
    let bump = t * t - t;
    [t * t * t * (t * (t * 6.0 - 15.0) + 10.0), bump * bump * 30.0]
}

#[inline(always)]
fn lerp<S: Simd>(from: S::f32s, to: S::f32s, share: S::f32s) -> S::f32s {
    from + (to - from) * share
}
