//! Builds the meshes of the land, the roads and the buildings in an area, for export as a 3D model.

use glam::{DVec2, DVec3, IVec2, Vec3};
use rayon::prelude::*;

use super::land_palette::LandPalette;
use crate::formats::GltfLayer;
use crate::geom::{Aabb, Material, Mesh, Surface, TileKey};
use crate::terrain::{CHUNK_QUADS, ChunkKey, Ground, GroundPatch};
use crate::world::geometry::WorldGeometry;

/// Tiles of this level have every building and kerb, but no window frames or lamp posts.
const TILE_LEVEL: u8 = 1;
/// The land of a model with a longer side than this has half as many vertices in each direction.
const MAX_FINE_LAND_SIDE_M: f64 = 2100.0;
const LAND_COLOURS: LandPalette = LandPalette {
    grass: [104, 132, 62],
    covers: [[128, 124, 86], [204, 178, 126], [58, 92, 44], [134, 130, 124], [240, 243, 248], [112, 132, 74]],
};
const WATER_COLOUR: [u8; 3] = [52, 96, 128];

/// The area that a model of `area` covers, which is `area` grown to whole tiles.
pub(crate) fn model_area(area: Aabb) -> Aabb {
    let size_m = TileKey::containing(TILE_LEVEL, area.min).size_m();
    Aabb::new((area.min / size_m).floor() * size_m, (area.max / size_m).ceil() * size_m)
}

/// The squares of side `size_m` that fill `area`, row by row.
fn cells(area: Aabb, size_m: f64) -> Vec<IVec2> {
    let Aabb { min: first, max: end } = area.map(|corner| (corner / size_m).round().as_ivec2());
    (first.y..end.y).flat_map(|y| (first.x..end.x).map(move |x| IVec2::new(x, y))).collect()
}

fn append_mesh(whole: &mut Mesh, mut part: Mesh, offset: Vec3) {
    let first = whole.vertices.len() as u32;
    part.vertices.iter_mut().for_each(|vertex| vertex.position = (Vec3::from(vertex.position) + offset).into());
    whole.indices.extend(part.indices.iter().map(|index| first + index));
    whole.vertices.append(&mut part.vertices);
}

/// Builds the land, road and building layers of a [`model_area`], with positions relative to `origin`.
pub(crate) fn model_layers(geometry: &WorldGeometry, area: Aabb, origin: DVec2) -> [GltfLayer; 3] {
    let [mut land, mut roads, mut buildings] = [(); 3].map(|()| Mesh::default());
    let offset = |place: DVec3| (place - origin.extend(0.0)).as_vec3();
    let level = if area.size().max_element() > MAX_FINE_LAND_SIDE_M { 2 } else { 1 };
    let keys = cells(area, ChunkKey::size_m_at_level(level)).into_par_iter().map(|cell| ChunkKey::new(level, cell));
    for (key, mesh) in keys.map(|key| (key, land_mesh(geometry.ground(), key))).collect::<Vec<_>>() {
        append_mesh(&mut land, mesh, offset(key.origin().extend(0.0)));
    }
    let keys = cells(area, TileKey::containing(TILE_LEVEL, origin).size_m()).into_par_iter();
    for tile in keys.map(|cell| geometry.build_tile(TileKey { level: TILE_LEVEL, cell })).collect::<Vec<_>>() {
        append_mesh(&mut roads, tile.surfaces.plain_mesh(), offset(tile.origin));
        append_mesh(&mut buildings, tile.solids.full, offset(tile.origin));
    }
    [("land", land, 1.0), ("roads", roads, 0.9), ("buildings", buildings, 0.8)]
        .map(|(name, mesh, roughness)| GltfLayer { name, mesh, roughness })
}

fn land_mesh(ground: &Ground, key: ChunkKey) -> Mesh {
    let (patch, spacing_m, side, mut mesh) =
        (GroundPatch::sample(ground, key, 0.0), key.spacing_m(), CHUNK_QUADS as u32 + 1, Mesh::default());
    for index in 0..side * side {
        let offset = DVec2::new((index % side).into(), (index / side).into()) * spacing_m;
        let (at, height_m) = (key.origin() + offset, |place: DVec2| patch.height_and_slope(place).0);
        let fall = [DVec2::X, DVec2::Y]
            .map(|axis| height_m(at - axis * spacing_m / 2.0) - height_m(at + axis * spacing_m / 2.0));
        let colour = LAND_COLOURS
            .colour_at(&patch, at, ground)
            .map_or(WATER_COLOUR, |colour| colour.to_array().map(|part| part as u8));
        let normal = DVec2::from(fall).extend(spacing_m).normalize().as_vec3();
        mesh.vertex(offset.extend(height_m(at)).as_vec3(), normal, Surface { colour, material: Material::Matte });
        if index % side > 0 && index >= side {
            mesh.indices.extend([index - side - 1, index - side, index, index - side - 1, index, index - 1]);
        }
    }
    mesh
}
