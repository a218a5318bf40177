//! What lies between a building and the pavement: paving with its furniture, or a front garden.

use fastrand::Rng;
use glam::Vec3;

use super::boundary::Boundary;
use super::builder::BuildingMeshBuilder;
use super::props::{PROP_WIDTH_M, SHELTER_WIDTH_M, add_bus_shelter, add_shop_prop, add_wheelie_bin};
use super::wall_plane::WallPlane;
use crate::geom::{Material, Mesh, Quad, Surface, TileDetail};
use crate::scenery::RngExt;
use crate::scenery::buildings::building::{FORECOURT_TO_KERB_M, Forecourt, Glazing, ShopFronts};

const PAVING: Surface = Surface::new(Material::Paving, 0x8C8880);
const PAVING_DEPTH_M: f32 = 0.5;
/// A front garden's boundary stands this far from the kerb, and reaches this far beyond each side of its house.
const BOUNDARY_TO_KERB_M: f32 = 2.9;
const SIDE_GARDEN_M: f32 = 2.6;
/// Nothing stands within this distance of the line from the door to the pavement.
const HALF_PATH_M: f32 = 1.4;

pub(super) fn add_forecourt(builder: &mut BuildingMeshBuilder, forecourt: &Forecourt) {
    if builder.detail == TileDetail::Distant {
        return;
    }
    let ground = Quad(forecourt.corners.map(|corner| builder.local(corner.truncate(), corner.z)));
    let across = if forecourt.is_garden { 0.43..0.57 } else { 0.0..1.0 };
    add_paving(builder.mesh, ground.sub_quad(across, 0.0..1.0, 0.0).0);
    for piece in &builder.building.side_paving {
        let corners = piece.map(|corner| builder.local(corner.truncate(), corner.z));
        add_paving(builder.mesh, corners);
    }
    if builder.detail != TileDetail::Near {
        return;
    }
    let (wall, rng) = (WallPlane::between(ground.0[3], ground.0[2]), &mut Rng::with_seed(!builder.building.seed));
    if forecourt.is_garden {
        add_front_garden(builder, ground, rng);
        add_wheelie_bin(builder.mesh, wall, 0.4, rng);
    } else if builder.building.facade.is_some_and(|facade| facade.shop_fronts != ShopFronts::None) {
        let room_m = wall.width_m / 2.0 - HALF_PATH_M - PROP_WIDTH_M - 0.5;
        for first_m in [0.5, wall.width_m / 2.0 + HALF_PATH_M] {
            if room_m > 0.0 && rng.chance(0.6) {
                add_shop_prop(builder.mesh, wall, first_m + room_m * rng.f32(), rng);
            }
        }
    } else if rng.chance(0.3) {
        add_wheelie_bin(builder.mesh, wall, rng.between_f32(0.5, 2.0), rng);
    }
}

/// Adds a paved surface whose edges reach down into the ground. Its corners run anticlockwise.
pub(super) fn add_paving(mesh: &mut Mesh, corners: [Vec3; 4]) {
    mesh.extrude(Quad(corners.map(|corner| corner - Vec3::Z * PAVING_DEPTH_M)), PAVING_DEPTH_M, PAVING);
}

fn add_front_garden(builder: &mut BuildingMeshBuilder, ground: Quad, rng: &mut Rng) {
    let depth_share = (BOUNDARY_TO_KERB_M - FORECOURT_TO_KERB_M as f32) / ground.0[0].distance(ground.0[3]);
    let [left, right, ..] = ground.sub_quad(0.0..1.0, depth_share..1.0, -0.1).0;
    let (front, boundary) = (WallPlane::between(left, right), Boundary::low(rng));
    let [mut first_m, last_m] = [-SIDE_GARDEN_M, front.width_m + SIDE_GARDEN_M];
    let (wall, middle_m) = (WallPlane::between(ground.0[3], ground.0[2]), front.width_m / 2.0);
    for x in [first_m, last_m] {
        boundary.add_between(builder.mesh, [front.point(x, 0.0, 0), wall.point(x, -0.1, 0)], builder.detail);
    }
    // Flats stand only on main streets, which is where the buses run.
    if builder.building.facade.is_some_and(|facade| facade.glazing == Glazing::Balconies) && rng.chance(0.3) {
        add_bus_shelter(builder.mesh, front.moved_out(-1.0), 0.5);
        first_m = SHELTER_WIDTH_M + 1.0;
    }
    for ends_m in [[first_m, middle_m - HALF_PATH_M], [middle_m + HALF_PATH_M, last_m]] {
        boundary.add_between(builder.mesh, ends_m.map(|x| front.point(x, 0.0, 0)), builder.detail);
    }
}
