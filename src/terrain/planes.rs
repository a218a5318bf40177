//! A chunk's surface as separate planes of heights and normals, whose loops the compiler turns into SIMD.

use super::CHUNK_QUADS;

pub(super) const SIDE: usize = CHUNK_QUADS + 1;

/// Row by row, with no border.
pub(super) struct Planes {
    /// In steps above the chunk's base.
    pub heights: Vec<f64>,
    /// The east and north parts.
    pub normals: [Vec<f32>; 2],
}

impl Planes {
    /// From heights with a border of one sample.
    #[inline(always)]
    pub(super) fn new(bordered_m: &[f64], spacing_m: f64, base_m: f64, step_m: f64) -> Self {
        let (stride, run_m, steps_a_metre) = (bordered_m.len().isqrt(), 2.0 * spacing_m as f32, step_m.recip());
        let side = stride - 2;
        let (mut heights, [mut east, mut north]) = (vec![0.0; side * side], [(); 2].map(|()| vec![0.0; side * side]));
        for row in 0..side {
            let line = |up: usize, across: usize| &bordered_m[(row + up) * stride + across..][..side];
            let [here, west_of, east_of, south_of, north_of] =
                [line(1, 1), line(1, 0), line(1, 2), line(0, 1), line(2, 1)];
            let heights = &mut heights[row * side..][..side];
            let (east, north) = (&mut east[row * side..][..side], &mut north[row * side..][..side]);
            for at in 0..side {
                let (fall_east, fall_north) =
                    ((west_of[at] - east_of[at]) as f32, (south_of[at] - north_of[at]) as f32);
                let scale = (fall_east * fall_east + fall_north * fall_north + run_m * run_m).sqrt().recip();
                (heights[at], east[at], north[at]) =
                    ((here[at] - base_m) * steps_a_metre, fall_east * scale, fall_north * scale);
            }
        }
        Self { heights, normals: [east, north] }
    }

    /// A parent's surface at each vertex of its child.
    #[inline(always)]
    pub(super) fn doubled(&self) -> Self {
        Self { heights: doubled(&self.heights), normals: [doubled(&self.normals[0]), doubled(&self.normals[1])] }
    }

    /// Rounded down, which keeps the land under the roads.
    #[inline(always)]
    pub(super) fn whole_heights(&self) -> Vec<u16> {
        // Adding this leaves the nearest whole number in the low bits, and unlike a cast it needs no range check.
        const ROUNDER: f64 = (3u64 << 51) as f64;
        let mut whole = vec![0; self.heights.len()];
        for (whole, steps) in whole.iter_mut().zip(&self.heights) {
            *whole = (steps - 0.499_999 + ROUNDER).to_bits() as u16;
        }
        whole
    }

    /// Signed square roots, which spend the bits on gentle slopes, where bands show.
    #[inline(always)]
    pub(super) fn packed_normals(&self) -> Vec<[i8; 2]> {
        const ROUNDER: f32 = (3u32 << 22) as f32;
        let pack = |part: f32| ((part.abs().sqrt() * 127.0).copysign(part) + ROUNDER).to_bits() as u8;
        let mut packed = vec![0u16; self.heights.len()];
        for ((packed, &east), &north) in packed.iter_mut().zip(&self.normals[0]).zip(&self.normals[1]) {
            *packed = u16::from(pack(east)) | u16::from(pack(north)) << 8;
        }
        packed.into_iter().map(|pair| pair.to_le_bytes().map(u8::cast_signed)).collect()
    }
}

/// Every new point lies on a corner, an edge or the rising diagonal of one of the old quads.
#[inline(always)]
pub(super) fn doubled<T>(values: &[T]) -> Vec<T>
where
    T: Copy + From<f32> + std::ops::Add<Output = T> + std::ops::Mul<Output = T>,
{
    let (side, half) = (values.len().isqrt(), T::from(0.5));
    let mut doubled = vec![half; (2 * side - 1).pow(2)];
    for (row, out) in doubled.chunks_exact_mut(2 * side - 1).enumerate() {
        let (below, above) = (&values[row / 2 * side..][..side], &values[row.div_ceil(2) * side..][..side]);
        for (pair, at) in out.as_chunks_mut::<2>().0.iter_mut().zip(0..side - 1) {
            *pair = [(below[at] + above[at]) * half, (below[at] + above[at + 1]) * half];
        }
        out[2 * side - 2] = (below[side - 1] + above[side - 1]) * half;
    }
    doubled
}

/// In steps, how far triangles over every `stride`th vertex pass above and below the others.
#[inline(always)]
pub(super) fn straying(heights: &[u16], stride: usize) -> [f64; 2] {
    let shift = stride.ilog2();
    let quads: [usize; SIDE] = std::array::from_fn(|column| column.min(CHUNK_QUADS - 1) >> shift << shift);
    let across: [i32; SIDE] = std::array::from_fn(|column| (column - quads[column]) as i32);
    // For each column, the heights at the west and east ends of its quad's edge.
    let edges = |row: usize| [0, stride].map(|end| quads.map(|quad| i32::from(heights[row * SIDE + quad + end])));
    let (mut above, mut below, mut south) = (0, 0, edges(0));
    for first in (0..CHUNK_QUADS).step_by(stride) {
        let ([sw, se], [nw, ne]) = (south, edges(first + stride));
        for up in 0..stride + usize::from(first + stride == CHUNK_QUADS) {
            let (row, y) = (&heights[(first + up) * SIDE..][..SIDE], up as i32);
            for at in 0..SIDE {
                let middle = if across[at] > y { se[at] } else { nw[at] };
                let error = ((sw[at] - i32::from(row[at])) << shift)
                    .wrapping_add((middle.wrapping_sub(sw[at])).wrapping_mul(across[at].max(y)))
                    .wrapping_add((ne[at].wrapping_sub(middle)).wrapping_mul(across[at].min(y)));
                (above, below) = (above.max(error), below.min(error));
            }
        }
        south = [nw, ne];
    }
    [above, -below].map(|error| f64::from(error) / stride as f64)
}
