//! The index buffers that all chunks share, and the height error of drawing a chunk with some vertices skipped.

use super::key::{CHUNK_QUADS, CHUNK_SIDE, ChunkPart};

/// The steps between drawn vertices: smooth land may be drawn through only every second, fourth or eighth vertex.
pub(crate) const VERTEX_STRIDES: [usize; 4] = [1, 2, 4, 8];
/// The depth of the skirt that hides cracks at a chunk's edge, in quad widths. `terrain.wgsl` has the same value.
pub(crate) const SKIRT_QUADS: f64 = 3.0;
/// The bit of an index that selects the bottom of the skirt under that vertex. `terrain.wgsl` repeats this constant.
const SKIRT_BIT: usize = 1 << 13;

/// The triangles of part of a chunk, wound anticlockwise from outside. A skirt hangs from each edge, to close the gap
/// to a neighbour that is drawn with another stride.
pub(crate) fn chunk_indices(part: ChunkPart, stride: usize) -> Vec<u16> {
    // Quads are listed in narrow bands, so that the previous row is still in the GPU's vertex cache.
    const BAND_QUADS: usize = 8;
    let (first, quads) = match part {
        ChunkPart::Whole => (0, CHUNK_QUADS),
        ChunkPart::Quarter(child) => (
            usize::from(child >> 1) * CHUNK_SIDE * CHUNK_QUADS / 2 + usize::from(child & 1) * CHUNK_QUADS / 2,
            CHUNK_QUADS / 2,
        ),
    };
    let mut indices = Vec::new();
    let mut quad = |[a, b, c, d]: [usize; 4]| indices.extend([a, b, c, a, c, d].map(|index| (first + index) as u16));
    for band in (0..quads).step_by(BAND_QUADS * stride) {
        for row in (0..quads).step_by(stride) {
            for column in (band..quads.min(band + BAND_QUADS * stride)).step_by(stride) {
                let (south, north) = (row * CHUNK_SIDE + column, (row + stride) * CHUNK_SIDE + column);
                quad([south, south + stride, north + stride, north]);
            }
        }
    }
    let (east, north) = (stride, stride * CHUNK_SIDE);
    for along in (0..quads).step_by(stride) {
        let (row, top) = (along * CHUNK_SIDE, quads * CHUNK_SIDE + along);
        for [from, to] in
            [[along, along + east], [top + east, top], [row + north, row], [row + quads, row + quads + north]]
        {
            quad([SKIRT_BIT + from, SKIRT_BIT + to, to, from]);
        }
    }
    indices
}

/// The greatest distances by which triangles through every `stride`th vertex pass above and below the skipped vertices.
#[inline(always)]
pub(super) fn stride_error_m(heights_m: &[f32], stride: usize) -> [f32; 2] {
    let across: [f32; CHUNK_QUADS] = std::array::from_fn(|column| (column % stride) as f32 / stride as f32);
    // For each column of a row, this gives the heights at the west and east ends of the coarse quad's edge.
    let edges = |row: usize| {
        let line = &heights_m[row * CHUNK_SIDE..][..CHUNK_SIDE];
        [0, stride].map(|end| std::array::from_fn::<f32, CHUNK_QUADS, _>(|column| line[(column & !(stride - 1)) + end]))
    };
    let ([mut above, mut below], mut south) = ([[0.0f32; CHUNK_QUADS]; 2], edges(0));
    for first in (0..CHUNK_QUADS).step_by(stride) {
        let ([sw, se], [nw, ne]) = (south, edges(first + stride));
        for up in 0..stride + usize::from(first + stride == CHUNK_QUADS) {
            let (row, y) = (&heights_m[(first + up) * CHUNK_SIDE..][..CHUNK_SIDE], up as f32 / stride as f32);
            for at in 0..CHUNK_QUADS {
                let (middle, more, less) =
                    if across[at] > y { (se[at], across[at], y) } else { (nw[at], y, across[at]) };
                let error = sw[at] - row[at] + (middle - sw[at]) * more + (ne[at] - middle) * less;
                above[at] = if error > above[at] { error } else { above[at] };
                below[at] = if error < below[at] { error } else { below[at] };
            }
            let last = CHUNK_QUADS - 1;
            let error = se[last] - row[CHUNK_QUADS] + (ne[last] - se[last]) * y;
            (above[last], below[last]) = (above[last].max(error), below[last].min(error));
        }
        south = [nw, ne];
    }
    [above.into_iter().fold(0.0, f32::max), -below.into_iter().fold(0.0, f32::min)]
}
