//! A part of the world as something to take away: a grid of heights, or three meshes.

use glam::{DVec2, DVec3, IVec2, Vec3};
use rayon::prelude::*;

use super::chart::Palette;
use super::townscape::Townscape;
use crate::formats::{Heightmap, Layer};
use crate::geom::{Material, Mesh, Surface, TileKey};
use crate::terrain::{CHUNK_QUADS, ChunkKey, Ground, Patch};

/// Tiles of this level have every building and kerb, but no window frames or lamp posts.
const TILE_LEVEL: u8 = 1;
/// A larger model's land has half as many vertices each way.
const FINE_LAND_M: f64 = 2100.0;
const LAND_COLOURS: Palette = Palette {
    grass: [104, 132, 62],
    covers: [[128, 124, 86], [204, 178, 126], [58, 92, 44], [134, 130, 124], [240, 243, 248], [112, 132, 74]],
};
const WATER: [u8; 3] = [52, 96, 128];

/// `samples` are along the longer side, and both of its edges have some.
pub(crate) fn heightmap(ground: &Ground, [min, max]: [DVec2; 2], samples: u32) -> Heightmap {
    let spacing_m = (max - min).max_element() / f64::from(samples - 1);
    let [width, height] = ((max - min) / spacing_m).round().as_uvec2().to_array().map(|steps| steps + 1);
    let north_west = DVec2::new(min.x, max.y);
    let at = |index: u32| north_west + DVec2::new((index % width).into(), -f64::from(index / width)) * spacing_m;
    let heights_m =
        (0..width * height).into_par_iter().map(|index| ground.height(at(index), spacing_m) as f32).collect();
    Heightmap { size: [width, height], north_west, spacing_m, heights_m }
}

/// The area grown to whole tiles, which is what a model of it covers.
pub(crate) fn modelled_area([min, max]: [DVec2; 2]) -> [DVec2; 2] {
    let size_m = TileKey::containing(TILE_LEVEL, min).size_m();
    [(min / size_m).floor() * size_m, (max / size_m).ceil() * size_m]
}

fn cells([min, max]: [DVec2; 2], size_m: f64) -> Vec<IVec2> {
    let (first, end) = ((min / size_m).round().as_ivec2(), (max / size_m).round().as_ivec2());
    (first.y..end.y).flat_map(|y| (first.x..end.x).map(move |x| IVec2::new(x, y))).collect()
}

fn append(whole: &mut Mesh, mut part: Mesh, offset: Vec3) {
    let first = whole.vertices.len() as u32;
    part.vertices.iter_mut().for_each(|vertex| vertex.position = (Vec3::from(vertex.position) + offset).into());
    whole.indices.extend(part.indices.iter().map(|index| first + index));
    whole.vertices.append(&mut part.vertices);
}

/// Of a [`modelled_area`], relative to `origin`.
pub(crate) fn layers(town: &Townscape, area: [DVec2; 2], origin: DVec2) -> [Layer; 3] {
    let [mut land, mut roads, mut buildings] = [(); 3].map(|()| Mesh::default());
    let offset = |place: DVec3| (place - origin.extend(0.0)).as_vec3();
    let level = if (area[1] - area[0]).max_element() > FINE_LAND_M { 2 } else { 1 };
    let keys = cells(area, ChunkKey::size_at(level)).into_par_iter().map(|cell| ChunkKey::new(level, cell));
    for (key, mesh) in keys.map(|key| (key, land_mesh(town.ground(), key))).collect::<Vec<_>>() {
        append(&mut land, mesh, offset(key.origin().extend(0.0)));
    }
    let keys = cells(area, TileKey::containing(TILE_LEVEL, origin).size_m()).into_par_iter();
    for tile in keys.map(|cell| town.tile(TileKey { level: TILE_LEVEL, cell })).collect::<Vec<_>>() {
        append(&mut roads, tile.surfaces.plain_mesh(), offset(tile.origin));
        append(&mut buildings, tile.solids, offset(tile.origin));
    }
    [("land", land, 1.0), ("roads", roads, 0.9), ("buildings", buildings, 0.8)].map(|(name, mesh, roughness)| Layer {
        name,
        mesh,
        roughness,
    })
}

fn land_mesh(ground: &Ground, key: ChunkKey) -> Mesh {
    let (patch, spacing_m, side, mut mesh) =
        (Patch::sample(ground, key, 0.0), key.spacing_m(), CHUNK_QUADS as u32 + 1, Mesh::default());
    for index in 0..side * side {
        let offset = DVec2::new((index % side).into(), (index / side).into()) * spacing_m;
        let (at, height_m) = (key.origin() + offset, |place: DVec2| patch.height_and_slope(place).0);
        let fall = [DVec2::X, DVec2::Y]
            .map(|axis| height_m(at - axis * spacing_m / 2.0) - height_m(at + axis * spacing_m / 2.0));
        let colour =
            LAND_COLOURS.at(&patch, at, ground).map_or(WATER, |colour| colour.to_array().map(|part| part as u8));
        let normal = DVec2::from(fall).extend(spacing_m).normalize().as_vec3();
        mesh.vertex(offset.extend(height_m(at)).as_vec3(), normal, Surface { colour, material: Material::Matte });
        if index % side > 0 && index >= side {
            mesh.indices.extend([index - side - 1, index - side, index, index - side - 1, index, index - 1]);
        }
    }
    mesh
}
