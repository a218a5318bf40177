//! A chunk's cover texture: a map's water, woods, lawns and paving, rasterised for the land's shader.

use bytemuck::{Pod, Zeroable};
use glam::DVec2;

use super::key::{BORDERED_SIDE, CHUNK_QUADS, ChunkKey};
use crate::geom::Support;
use crate::terrain::ground::{DRY_VERGE_M, Ground};
use crate::terrain::noise::{NoiseStream, PerlinLattice};
use crate::terrain::sampling::{SampleGrid, smoothstep};

/// The texels along each side of a cover texture: one for each vertex of the chunk, and one between each two vertices.
pub(crate) const COVER_SIDE: usize = 2 * CHUNK_QUADS + 1;
/// The noise wavelengths of woods that the map does not record: their overall size, and the size of the bays in their
/// edges.
const WOOD_CELLS_M: [f64; 2] = [900.0, 170.0];

/// What covers the land at one texel, as shares out of 255.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub(crate) struct CoverTexel {
    pub wood: u8,
    pub water: u8,
    /// The hard surface: 128 is paving and 255 is sand.
    pub paving_or_sand: u8,
    /// The tended greenery: 128 is a garden and 255 is a park.
    pub garden_or_park: u8,
}

/// Rasterises a chunk's cover texture, row by row, or returns `None` if nothing covers the chunk. `bordered_m` holds
/// the heights of the chunk's bordered grid.
pub(super) fn cover_texels(ground: &Ground, key: ChunkKey, bordered_m: &[f64]) -> Option<Vec<CoverTexel>> {
    let (cover, grid) = (ground.landcover()?, cover_grid(key));
    let polygon_sets =
        [&cover.wood, &cover.park, &cover.field, &cover.settled, &cover.yards, &cover.paved, &cover.sand];
    let [wood, park, field, settled, yards, paved, sand] = polygon_sets.map(|polygons| {
        let mut shares = vec![0.0; grid.len()];
        polygons.paint(&grid, &mut shares);
        shares
    });
    let unmapped = ground.has_dem().then(|| upsample_twice(&unmapped_woods(ground, key, bordered_m)));
    let mut wet =
        cover.water.paint(&ground.field, &grid, &upsample_twice(&map_vertices(|index, _| bordered_m[index] as f32)));
    if wet.iter().any(|&share| share > 0.0) {
        ground.for_samples_by_roads(&grid, DRY_VERGE_M, |at, support| {
            wet[at] = if support == Support::Ground { 0.0 } else { wet[at] };
        });
    }
    let texel = |at: usize| {
        let untouched = 1.0 - park[at].max(field[at]).max(settled[at]).max(yards[at]).max(paved[at]).max(sand[at]);
        let wood = wood[at].max(unmapped.as_ref().map_or(0.0, |unmapped| unmapped[at] * untouched));
        let paving = paved[at].max(yards[at] * (1.0 - park[at].max(wood)));
        let shares = [wood, wet[at], sand[at].max(paving / 2.0), park[at].max(settled[at] / 2.0)];
        bytemuck::cast(shares.map(|share| (share * 255.0 + 0.5) as u8))
    };
    let texels: Vec<CoverTexel> = (0..grid.len()).map(texel).collect();
    texels.iter().any(|&texel| texel != CoverTexel::default()).then_some(texels)
}

/// The positions of the texels of a chunk's cover texture.
pub(super) fn cover_grid(key: ChunkKey) -> SampleGrid {
    SampleGrid { first: key.origin(), spacing_m: key.spacing_m() / 2.0, side: COVER_SIDE }
}

/// Calls `value` for each vertex of a chunk, with the vertex's index in the bordered grid and its column and row.
fn map_vertices(value: impl Fn(usize, DVec2) -> f32) -> Vec<f32> {
    let at = |x: usize, y: usize| value((y + 1) * BORDERED_SIDE + x + 1, DVec2::new(x as f64, y as f64));
    (0..=CHUNK_QUADS).flat_map(|y| (0..=CHUNK_QUADS).map(move |x| (x, y))).map(|(x, y)| at(x, y)).collect()
}

/// The share of invented woods at each vertex. Maps seldom record the woods on a mountainside, so real relief gets
/// woods on its slopes, and more on slopes that face north.
fn unmapped_woods(ground: &Ground, key: ChunkKey, bordered_m: &[f64]) -> Vec<f32> {
    let ([broad, fine], tree_line_m) =
        (PerlinLattice::for_cell_sizes(ground.settings().seed, NoiseStream::Woods, WOOD_CELLS_M), ground.tree_line_m());
    map_vertices(|index, cell| {
        let at = key.origin() + cell * key.spacing_m();
        let rise = |step: usize| (bordered_m[index + step] - bordered_m[index - step]) / (2.0 * key.spacing_m());
        let (slope, patches) = (DVec2::new(rise(1), rise(BORDERED_SIDE)), broad.sample(at) + 0.45 * fine.sample(at));

        let suitability = patches * 0.55 + slope.length().min(0.3) * 1.8
            - 0.3
            - ground.aridity().powi(2)
            - slope.y * 0.25
            - smoothstep(0.85, 1.25, slope.length())
            - smoothstep(0.85, 1.2, bordered_m[index] / tree_line_m) * 1.2;
        (smoothstep(-0.06, 0.06, suitability) * smoothstep(0.01, 0.06, slope.length())) as f32
    })
}

/// Doubles the resolution of a square of values. A new point lies on an edge or the rising diagonal of an old quad.
fn upsample_twice(values: &[f32]) -> Vec<f32> {
    let side = values.len().isqrt();
    let mut doubled = vec![0.0; (2 * side - 1).pow(2)];
    for (row, out) in doubled.chunks_exact_mut(2 * side - 1).enumerate() {
        let (below, above) = (&values[row / 2 * side..][..side], &values[row.div_ceil(2) * side..][..side]);
        for (column, out) in out.iter_mut().enumerate() {
            *out = below[column / 2].midpoint(above[column.div_ceil(2)]);
        }
    }
    doubled
}
