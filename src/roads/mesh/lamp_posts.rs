//! Meshes lamp posts, and lists their lanterns for the renderer.

use glam::{DVec2, DVec3, Vec2, Vec3, vec3};

use super::context::MeshContext;
use super::fixture::{RoadFixture, STEEL};
use super::tile::{RoadTile, StreetLamp};
use crate::geom::{Material, Surface, TileDetail};
use crate::roads::streetside::cross_section::{KerbPoint, POLE_SETBACK_M, shifted};

const LITTER_BIN: Surface = Surface::new(Material::Metal, 0x24382C);
/// The height of a lamp post. The lantern is 0.25 m higher, and `street_lamps.wgsl` has that sum as a constant.
const HEIGHT_M: f32 = 7.4;
/// The height of a lantern on top of a post. `street_lamps.wgsl` has the same value.
const POST_TOP_LANTERN_M: f32 = 4.0;

pub(super) fn add_street_lamp(context: &MeshContext, kerb: KerbPoint, light_kind: f32, tile: &mut RoadTile) {
    let foot = shifted(kerb.position, kerb.outward, POLE_SETBACK_M);
    let overhead = |rise_m: f64| context.carriageways.is_road(foot + DVec3::Z * rise_m);
    if overhead(0.0) || overhead(HEIGHT_M.into()) {
        return;
    }
    add_lamp_post((foot, -kerb.outward), light_kind, context.detail, tile);
    // Every other lamp or so has a litter bin on its post, in line with the kerb.
    if context.detail == TileDetail::Near && (kerb.along_m as u32).is_multiple_of(2) {
        let profile = [(0.0, 0.5), (0.15, 0.5), (0.18, 1.05), (0.19, 1.05), (0.19, 1.1), (0.15, 1.1), (0.0, 0.9)];
        let mut bin = RoadFixture::new(foot, -kerb.outward);
        bin.mesh.lathe(vec3(0.05, 0.29, 0.0), Vec3::Z, &profile, 8, LITTER_BIN);
        bin.add_to_tile(tile);
    }
}

pub(crate) fn add_post_top_lamp(foot: DVec3, light_kind: f32, detail: TileDetail, tile: &mut RoadTile) {
    const IRON: Surface = Surface::new(Material::Metal, 0x22282A);
    const BOWL: Surface = Surface::matte(0xD8D8D0);
    let lantern = foot + DVec3::Z * f64::from(POST_TOP_LANTERN_M);
    // The shader takes a lamp's twinkle from its kind and its facing, so the lanterns' kinds differ a little.
    let light_kind = light_kind * (1.0 - 0.05 * foot.x.rem_euclid(1.0) as f32);
    tile.surfaces.lamps.push(StreetLamp { lantern, facing: Vec2::ZERO, light_kind });
    if detail == TileDetail::Near {
        let (mut lamp, light) = (RoadFixture::new(foot, DVec2::X), Vec3::Z * POST_TOP_LANTERN_M);
        let post = [
            (0.09, -0.3),
            (0.085, 0.9),
            (0.05, 1.0),
            (0.04, POST_TOP_LANTERN_M - 0.3),
            (0.1, POST_TOP_LANTERN_M - 0.2),
        ];
        lamp.mesh.lathe(Vec3::ZERO, Vec3::Z, &post, 8, IRON);
        lamp.mesh.lathe(light, Vec3::Z, &[(0.09, -0.2), (0.18, 0.17)], 8, BOWL);
        lamp.mesh.lathe(light, Vec3::Z, &[(0.0, 0.16), (0.32, 0.17), (0.32, 0.19), (0.07, 0.33), (0.0, 0.42)], 8, IRON);
        lamp.add_to_tile(tile);
    }
}

/// `facing` and `light_kind` are those of a [`StreetLamp`].
pub(crate) fn add_lamp_post((foot, facing): (DVec3, DVec2), light_kind: f32, detail: TileDetail, tile: &mut RoadTile) {
    let lantern = shifted(foot, facing, 1.7) + DVec3::Z * f64::from(HEIGHT_M + 0.25);
    tile.surfaces.lamps.push(StreetLamp { lantern, facing: facing.as_vec2(), light_kind });
    if detail == TileDetail::Near {
        let mut lamp = RoadFixture::new(foot, facing);
        lamp.add_pole(0.085, HEIGHT_M);
        lamp.mesh.tube([Vec3::Z * (HEIGHT_M - 0.05), vec3(1.4, 0.0, HEIGHT_M + 0.35)], 0.04, 5, STEEL);
        lamp.mesh.cuboid(vec3(1.3, -0.14, HEIGHT_M + 0.28), vec3(2.05, 0.14, HEIGHT_M + 0.4), STEEL.shaded(1.5));
        lamp.mesh.lathe(Vec3::ZERO, Vec3::Z, &[(0.115, 0.0), (0.115, 1.1), (0.08, 1.2)], 8, STEEL.shaded(0.7));
        lamp.add_to_tile(tile);
    }
}
