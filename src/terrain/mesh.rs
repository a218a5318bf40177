//! A chunk's vertices, and the indices that all chunks share.
//!
//! A vertex's place in the chunk follows from its index, so it stores only heights and normals: its own, and those of
//! the parent's surface above it, to morph to. Normals come from a sampled border, so neighbours agree along edges.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch};

use super::earthworks::ROAD_CLEARANCE_M;
use super::grid::Grid;
use super::planes::{Planes, SIDE, straying};
use super::{Bore, CHUNK_QUADS, ChunkKey, CoverTexel, Ground};

/// The grid, then a copy of each of its edges (south, north, west, east), which the shader lowers into a skirt. That
/// closes the gap to a neighbour that is still of the wrong level.
const CHUNK_VERTICES: usize = SIDE * SIDE + 4 * SIDE;
/// Smooth land may be drawn through every second or fourth vertex.
pub(crate) const STRIDES: [usize; 3] = [1, 2, 4];
/// A coarser chunk is too far off for anyone to see into a tunnel.
const COARSEST_BORED_LEVEL: i8 = 3;
const FINEST_STEP_M: f64 = 1.0 / 1024.0;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub(crate) struct ChunkVertex {
    /// In steps above the chunk's base: its own, then its parent's.
    heights: [u16; 2],
    /// East and north parts, likewise.
    normals: [[i8; 2]; 2],
}

const _: () = assert!(size_of::<ChunkVertex>() == 8);

#[derive(Clone, Debug)]
pub(crate) struct ChunkMesh {
    pub key: ChunkKey,
    /// No vertex is below the base or above the top.
    pub base_m: f64,
    pub top_m: f64,
    /// A power of two that the base is a multiple of, so that neighbours round a shared height alike.
    pub step_m: f64,
    /// How far the surface strays when drawn with each of [`STRIDES`]: infinite if it might rise through a road.
    pub errors_m: [f32; STRIDES.len()],
    pub vertices: Vec<ChunkVertex>,
    pub cover: Option<Vec<CoverTexel>>,
    /// The tunnels that its surface passes through.
    pub bores: Vec<Bore>,
}

/// The heights of a chunk at one spacing, with a border of one sample.
struct Surface {
    grid: Grid,
    heights: Vec<f64>,
}

impl Surface {
    /// Whether the samples round a bore reach both down to its top and up to its floor.
    fn may_cross(&self, bore: &Bore) -> bool {
        let ([from, to], reach_m) = (bore.ends, 1.5 * self.grid.spacing_m);
        let [min, max] = [from.min(to), from.max(to)];
        let extent_m = bore.half_width_m + reach_m;
        let (columns, rows) = self.grid.within(min.truncate() - extent_m, max.truncate() + extent_m);
        let samples = rows.flat_map(|row| columns.clone().map(move |column| (column, row)));
        let near = samples.filter(|&(column, row)| bore.floor_m(self.grid.point(column, row), reach_m).is_some());
        let mut heights = near.map(|(column, row)| self.heights[row * self.grid.side + column]);
        heights.clone().any(|height_m| height_m < max.z + Bore::HEIGHT_M) && heights.any(|height_m| height_m > min.z)
    }
}

impl ChunkMesh {
    /// Of the grid's vertices, unmorphed.
    pub(crate) fn heights_m(&self) -> impl Iterator<Item = f64> {
        self.vertices[..SIDE * SIDE].iter().map(|vertex| self.base_m + f64::from(vertex.heights[0]) * self.step_m)
    }

    pub(crate) fn build(ground: &Ground, key: ChunkKey) -> Self {
        let grids = [CHUNK_QUADS, CHUNK_QUADS / 2].map(|quads| key.bordered_grid(quads));
        let [own, parent] = ground.heights_and_halved(&grids);
        let surfaces = [Surface { grid: grids[0], heights: own }, Surface { grid: grids[1], heights: parent }];
        dispatch!(Level::new(), _simd => Self::from_surfaces(ground, key, &surfaces))
    }

    /// Inlined, so that it is compiled for each instruction set.
    #[inline(always)]
    fn from_surfaces(ground: &Ground, key: ChunkKey, surfaces: &[Surface; 2]) -> Self {
        let [own_m, parent_m] = [extremes(&surfaces[0].heights), extremes(&surfaces[1].heights)];
        let (lowest_m, top_m) = (own_m[0].min(parent_m[0]), own_m[1].max(parent_m[1]));
        let mut step_m = FINEST_STEP_M;
        while top_m - lowest_m > step_m * f64::from(u16::MAX - 1) {
            step_m *= 2.0;
        }
        let base_m = (lowest_m / step_m).floor() * step_m;

        let own = Planes::new(&surfaces[0].heights, surfaces[0].grid.spacing_m, base_m, step_m);
        let parent = Planes::new(&surfaces[1].heights, surfaces[1].grid.spacing_m, base_m, step_m).doubled();
        let heights = [own.whole_heights(), parent.whole_heights()];
        let normals = own.packed_normals().into_iter().zip(parent.packed_normals());
        let mut vertices = Vec::with_capacity(CHUNK_VERTICES);
        let pairs = heights[0].iter().zip(&heights[1]).zip(normals);
        vertices.extend(
            pairs.map(|((&own, &parent), normals)| ChunkVertex { heights: [own, parent], normals: normals.into() }),
        );
        for edge in 0..4 {
            for along in 0..SIDE {
                vertices.push(vertices[edge_vertex(edge, along)]);
            }
        }
        let has_road = ground.may_have_road(key.origin(), key.origin() + key.size_m());
        let mut errors_m = [0.0; STRIDES.len()];
        for (error_m, stride) in errors_m.iter_mut().zip(STRIDES).skip(1) {
            let (own, parent) = (straying(&heights[0], stride), straying(&heights[1], stride));
            let [above_m, below_m] = [0, 1].map(|side| own[side].max(parent[side]) * step_m);
            let fouls_road = has_road && above_m > ROAD_CLEARANCE_M * 0.5;
            *error_m = if fouls_road { f32::INFINITY } else { above_m.max(below_m) as f32 };
        }
        let mut bores = Vec::new();
        if has_road && key.level <= COARSEST_BORED_LEVEL {
            bores = ground.bores(key.origin(), key.origin() + key.size_m());
            bores.retain(|bore| surfaces.iter().any(|surface| surface.may_cross(bore)));
        }
        let cover = ground.cover_picture(key, &surfaces[0].heights);
        // A stride that skipped vertices could pass through a bore that is not listed.
        let errors_m = if bores.is_empty() { errors_m } else { [0.0, f32::INFINITY, f32::INFINITY] };
        Self { key, base_m, top_m, step_m, errors_m, vertices, cover, bores }
    }
}

/// The least and the greatest, found in several lanes at once.
#[inline(always)]
fn extremes(values: &[f64]) -> [f64; 2] {
    let (groups, rest) = values.as_chunks::<8>();
    let [mut lows, mut highs] = [[values[0]; 8]; 2];
    for group in groups {
        for ((low, high), &value) in lows.iter_mut().zip(&mut highs).zip(group) {
            (*low, *high) = (if value < *low { value } else { *low }, if value > *high { value } else { *high });
        }
    }
    lows.iter().chain(&highs).chain(rest).fold([values[0]; 2], |[low, high], &value| [low.min(value), high.max(value)])
}

fn edge_vertex(edge: usize, along: usize) -> usize {
    [along, CHUNK_QUADS * SIDE + along, along * SIDE, along * SIDE + CHUNK_QUADS][edge]
}

/// Triangles, anticlockwise from outside, over every `stride`th vertex of any chunk.
pub(crate) fn chunk_indices(stride: usize) -> Vec<u16> {
    // Narrow bands keep the row before in the GPU's vertex cache.
    const BAND_QUADS: usize = 8;
    let mut indices = Vec::new();
    let mut quad = |[a, b, c, d]: [usize; 4]| indices.extend([a, b, c, a, c, d].map(|index| index as u16));
    for band in (0..CHUNK_QUADS).step_by(BAND_QUADS * stride) {
        for row in (0..CHUNK_QUADS).step_by(stride) {
            for column in (band..band + BAND_QUADS * stride).step_by(stride) {
                let (south, north) = (row * SIDE + column, (row + stride) * SIDE + column);
                quad([south, south + stride, north + stride, north]);
            }
        }
    }
    for (edge, anticlockwise) in [true, false, false, true].into_iter().enumerate() {
        for along in (0..CHUNK_QUADS).step_by(stride) {
            let (from, to) = if anticlockwise { (along, along + stride) } else { (along + stride, along) };
            let skirt = SIDE * SIDE + edge * SIDE;
            quad([skirt + from, skirt + to, edge_vertex(edge, to), edge_vertex(edge, from)]);
        }
    }
    indices
}

#[cfg(test)]
mod tests {
    use glam::{DVec2, DVec3, IVec2};

    use super::*;
    use crate::geom::{Corridor, Support};
    use crate::terrain::{HeightField, TerrainSettings};

    const OWN: usize = 0;
    const PARENT: usize = 1;

    fn height_m(mesh: &ChunkMesh, index: usize, shape: usize) -> f64 {
        mesh.base_m + f64::from(mesh.vertices[index].heights[shape]) * mesh.step_m
    }

    /// The height of the triangles as they are drawn.
    fn surface_m(mesh: &ChunkMesh, point: DVec2, shape: usize) -> f64 {
        strided_surface_m(mesh, point, shape, 1)
    }

    fn strided_surface_m(mesh: &ChunkMesh, point: DVec2, shape: usize, stride: usize) -> f64 {
        let at = (point - mesh.key.origin()) / mesh.key.spacing_m() / stride as f64;
        let (first, part) = (at.y as usize * SIDE + at.x as usize, at.fract());
        let middle = if part.x > part.y { first + 1 } else { first + SIDE };
        let [a, b, c] = [first, middle, first + SIDE + 1].map(|index| height_m(mesh, index * stride, shape));
        a + (b - a) * part.max_element() + (c - b) * part.min_element()
    }

    fn alpine(corridors: &[Corridor]) -> Ground {
        Ground::new(HeightField::new(&TerrainSettings { relief: false, ..TerrainSettings::default() }), corridors)
    }

    #[test]
    fn neighbours_share_their_edge() {
        let ground = alpine(&[]);
        let [west, east] = [-1, 0].map(|x| ChunkMesh::build(&ground, ChunkKey::new(1, IVec2::new(x, 80_000))));
        for along in 0..SIDE {
            let (a, b) = (edge_vertex(3, along), edge_vertex(2, along));
            assert_eq!(west.vertices[a].normals, east.vertices[b].normals);
            assert!((height_m(&west, a, OWN) - height_m(&east, b, OWN)).abs() < west.step_m.max(east.step_m));
        }
    }

    #[test]
    fn a_fully_morphed_chunk_has_its_parents_shape() {
        let ground = alpine(&[]);
        let parent = ChunkMesh::build(&ground, ChunkKey::new(4, IVec2::new(3, -2)));
        let child = ChunkMesh::build(&ground, parent.key.children()[3]);
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..500 {
            let point = child.key.origin() + DVec2::new(random.f64(), random.f64()) * child.key.size_m();
            assert!((surface_m(&child, point, PARENT) - surface_m(&parent, point, OWN)).abs() < 2.0 * parent.step_m);
        }
    }

    #[test]
    fn a_stride_strays_as_far_as_its_stated_error_and_no_farther() {
        let mesh = ChunkMesh::build(&alpine(&[]), ChunkKey::new(2, IVec2::new(5, 1)));
        let grid = Grid { first: mesh.key.origin(), spacing_m: mesh.key.spacing_m(), side: CHUNK_QUADS };
        for (stride, error_m) in STRIDES.into_iter().zip(mesh.errors_m.map(f64::from)) {
            let stray = |at, shape| (strided_surface_m(&mesh, at, shape, stride) - surface_m(&mesh, at, shape)).abs();
            let worst_m = grid.points().map(|at| stray(at, OWN).max(stray(at, PARENT))).fold(0.0, f64::max);
            assert!(worst_m <= error_m + 1e-4 && worst_m >= error_m * 0.7, "{worst_m} against {error_m}");
        }
    }

    #[test]
    fn no_level_of_detail_pokes_through_roads_that_wind_climb_and_overlap() {
        let winding = |phase: f64, grade: f64| Corridor {
            points: (0..200)
                .map(|i| f64::from(i) * 2.0)
                .map(|x| DVec3::new(x, 200.0 + 40.0 * (x / 45.0 + phase).sin(), grade * x + (x / 50.0).sin() * 3.0))
                .collect(),
            half_width_m: 3.5,
            support: Support::Ground,
        };
        let roads = [winding(0.0, 0.15), winding(2.0, -0.05)];
        let ground = alpine(&roads);
        for level in 0..8 {
            let mut meshes = std::collections::HashMap::new();
            for pair in roads.iter().flat_map(|road| road.points.windows(2)) {
                for aside_m in [-6.0, -3.5, 0.0, 3.5, 6.0] {
                    let point = pair[0].truncate() + (pair[1] - pair[0]).truncate().normalize().perp() * aside_m;
                    let key = ChunkKey::containing(level, point);
                    let mesh = meshes.entry(key).or_insert_with(|| ChunkMesh::build(&ground, key));
                    let land_m = surface_m(mesh, point, OWN).max(surface_m(mesh, point, PARENT));
                    assert!(land_m < pair[0].z - 0.02, "level {level}: {land_m} over {} at {point}", pair[0].z);
                }
            }
        }
    }
}
