//! An endless Perlin lattice: its hash, and its rotation, scale and shift in the world.
//!
//! `noise::Perlin` repeats every 256 cells. This hash replaces its permutation table, both in the `noise` crate's own
//! function and in `simd_perlin.rs`, so the two give the same shape and neither repeats within 2^32 cells.

use glam::DVec2;
use noise::core::perlin::perlin_2d;
use noise::permutationtable::NoiseHasher;

use crate::terrain::settings::TerrainSettings;

pub(crate) const COLUMN_STRIDE: u32 = 0x9E37_79B1;
pub(crate) const ROW_STRIDE: u32 = 0x85EB_CA77;
pub(super) const MIX_MULTIPLIER: u32 = 0x2C1B_3C6D;
pub(super) const MIX_SHIFT: u32 = 15;

/// The purpose of a group of lattices, which keeps the lattices of one seed independent. The octaves of the
/// slope-damped noise use the numbers from zero.
#[derive(Clone, Copy)]
pub(crate) enum NoiseStream {
    Regions = 100,
    Warps = 110,
    Continents = 120,
    Ridges = 130,
    Meanders = 140,
    Erosion = 150,
    Warmth = 160,
    Moisture = 171,
    TreeLine = 180,
    Woods = 200,
    Crags = 210,
    Hummocks = 222,
    Dunes = 230,
}

/// One octave of Perlin noise. Each octave is rotated and shifted, because Perlin noise has a grain along its axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PerlinLattice {
    pub salt: u32,
    /// The cosine and sine of the rotation from the world's axes to the lattice's.
    pub rotation: DVec2,
    pub cells_per_m: f64,
    shift_cells: DVec2,
}

impl PerlinLattice {
    /// Makes the lattice that `stream` selects among the independent lattices of one seed.
    pub(crate) fn new(seed: u64, stream: u32, cells_per_m: f64) -> Self {
        // Pythagorean triples give rotations without trigonometry, whose last bit differs between platforms.
        const ROTATIONS: [(f64, f64, f64); 5] =
            [(12.0, 5.0, 13.0), (3.0, 4.0, 5.0), (40.0, 9.0, 41.0), (8.0, 15.0, 17.0), (21.0, 20.0, 29.0)];
        let (cos, sin, length) = ROTATIONS[stream as usize % ROTATIONS.len()];
        let bits = split_mix(split_mix(seed) ^ u64::from(stream));
        let fraction = |shift: u32| f64::from((bits >> shift) as u16) / 65536.0;
        Self {
            salt: bits as u32,
            rotation: DVec2::new(cos, sin) / length,
            cells_per_m,
            shift_cells: DVec2::new(fraction(32), fraction(48)),
        }
    }

    /// The octaves of the slope-damped noise, each with twice the frequency of the one before.
    pub(crate) fn octaves(settings: &TerrainSettings) -> Vec<Self> {
        let lattice = |octave| Self::new(settings.seed, octave, settings.frequency * f64::from(1 << octave));
        (0..settings.octaves).map(lattice).collect()
    }

    /// Makes one independent lattice for each cell size in `cells_m`.
    pub(crate) fn for_cell_sizes<const N: usize>(seed: u64, stream: NoiseStream, cells_m: [f64; N]) -> [Self; N] {
        std::array::from_fn(|index| Self::new(seed, stream as u32 + index as u32, cells_m[index].recip()))
    }

    /// The octave's weight for samples `spacing_m` apart: 1 with two or more samples a cell, falling to 0 at one sample
    /// a cell, where the octave would only alias.
    pub(super) fn antialias_weight(&self, spacing_m: f64) -> f64 {
        (2.0 - 2.0 * spacing_m * self.cells_per_m).clamp(0.0, 1.0)
    }

    pub(super) fn cells_from_world(&self, point: DVec2) -> DVec2 {
        self.rotation.rotate(point) * self.cells_per_m + self.shift_cells
    }

    /// The noise at a point, between -1 and 1, computed by the `noise` crate.
    #[inline]
    pub(crate) fn sample(&self, point: DVec2) -> f64 {
        // Beyond this many cells the crate's conversion to a cell index would panic, as it would on NaN.
        const MAX_CELLS: f64 = 1e15;
        let cells = self.cells_from_world(point);
        if !(cells.x.abs() < MAX_CELLS && cells.y.abs() < MAX_CELLS) {
            return 0.0;
        }
        perlin_2d(cells.to_array().into(), self)
    }
}

impl NoiseHasher for PerlinLattice {
    /// Chooses a lattice corner's gradient. Bit 0 negates the gradient's x, and bit 1 negates its y.
    #[inline(always)]
    fn hash(&self, cell: &[isize]) -> usize {
        // The row is mixed alone first, because a sum of two plain products would repeat along a diagonal.
        let row = mix_bits((cell[1] as u32).wrapping_mul(ROW_STRIDE).wrapping_add(self.salt));
        let bits = mix_bits((cell[0] as u32).wrapping_mul(COLUMN_STRIDE).wrapping_add(row));
        ((bits >> 31) | ((bits >> 29) & 2)) as usize
    }
}

/// One round of the lattice's hash. `simd_perlin.rs` repeats it for vectors.
#[inline(always)]
pub(crate) fn mix_bits(bits: u32) -> u32 {
    (bits ^ (bits >> MIX_SHIFT)).wrapping_mul(MIX_MULTIPLIER)
}

fn split_mix(state: u64) -> u64 {
    let bits = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lattice_gradients_neither_repeat_nor_mirror() {
        let lattice = PerlinLattice::new(420, 0, 1.0);
        let agreement = |other: &dyn Fn(isize, isize) -> [isize; 2]| {
            let cells = (1..=100).flat_map(|x| (1..=100).map(move |y| (x, y)));
            cells.filter(|&(x, y)| lattice.hash(&[x, y]) == lattice.hash(&other(x, y))).count() as f64 / 1e4
        };
        let mut shares = vec![agreement(&|x, y| [-x, -y]), agreement(&|x, y| [-x, y]), agreement(&|x, y| [y, x])];
        for (dx, dy) in [(1, 0), (0, 1), (1, 1), (2, 0), (256, 0), (0, 256), (65536, 65536)] {
            shares.push(agreement(&|x, y| [x + dx, y + dy]));
        }
        // Unrelated gradients agree one time in four.
        assert!(shares.iter().all(|share| (share - 0.25).abs() < 0.04), "{shares:?}");
    }
}
