//! What lies between a building and the pavement: paving with its furniture, or a front garden.

use fastrand::Rng;
use glam::Vec3;

use super::boundary::PlotBoundary;
use super::builder::BuildingMeshBuilder;
use super::props::{PROP_WIDTH_M, add_shop_prop, add_wheelie_bin};
use super::wall_plane::WallPlane;
use crate::geom::{Material, Mesh, Quad, Surface, TileDetail};
use crate::scenery::RngExt;
use crate::scenery::buildings::building::ShopFronts;
use crate::scenery::buildings::forecourt::{FORECOURT_TO_KERB_M, Forecourt, ForecourtParking, SPACE_WIDTH_M};

pub(super) const PAVING: Surface = Surface::new(Material::Paving, 0x8C8880);
const SPACE_LINE: Surface = Surface::matte(0xDCDCD4);
pub(super) const PAVING_DEPTH_M: f32 = 0.5;
/// A front garden's boundary stands this far from the kerb.
const BOUNDARY_TO_KERB_M: f32 = 2.9;
/// The boundary is open this far to each side of a driveway's middle, since a car's nose swings as it turns in.
const HALF_GATEWAY_M: f32 = 2.2;
const PATH_OVERRUN_M: f32 = 1.2;
/// Nothing stands within this distance of the line from the door to the pavement.
const HALF_PATH_M: f32 = 1.4;

pub(super) fn add_forecourt(builder: &mut BuildingMeshBuilder, forecourt: &Forecourt) {
    if builder.detail == TileDetail::Distant {
        return;
    }
    let ground = Quad(forecourt.corners.map(|corner| builder.local(corner.truncate(), corner.z)));
    let driveways = forecourt
        .spaces_m()
        .filter(|_| forecourt.is_garden)
        .map(|at_m| forecourt.strip([at_m - SPACE_WIDTH_M / 2.0, at_m + SPACE_WIDTH_M / 2.0]));
    for piece in [forecourt.paved()].into_iter().chain(driveways) {
        let corners = piece.map(|corner| builder.local(corner.truncate(), corner.z));
        add_paving(builder.mesh, corners);
        // Where a street is narrower than at its widest, a path must go on to meet the pavement.
        if forecourt.is_garden && builder.detail == TileDetail::Near {
            let [left, right, .., far_left] = corners;
            let onward = (left - far_left).with_z(0.0).normalize_or_zero() * PATH_OVERRUN_M;
            add_paving(builder.mesh, [left + onward, right + onward, right, left]);
        }
    }
    let (wall, rng) = (WallPlane::between(ground.0[3], ground.0[2]), &mut Rng::with_seed(!builder.building.seed));
    if forecourt.is_garden {
        add_front_garden(builder, (ground, forecourt), rng);
    }
    if builder.detail != TileDetail::Near {
        return;
    }
    if forecourt.is_garden {
        add_wheelie_bin(builder.mesh, wall, 0.4, rng);
    } else if forecourt.parking == ForecourtParking::CarPark {
        add_space_lines(builder, forecourt);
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

fn add_space_lines(builder: &mut BuildingMeshBuilder, forecourt: &Forecourt) {
    const LENGTH_M: f64 = 5.0;
    for at_m in forecourt.spaces_m().flat_map(|at_m| [at_m - SPACE_WIDTH_M / 2.0, at_m + SPACE_WIDTH_M / 2.0]) {
        let [a, b, c, d] = forecourt.strip([at_m - 0.05, at_m + 0.05]);
        let corners = [d.move_towards(a, LENGTH_M), c.move_towards(b, LENGTH_M), c, d];
        builder.mesh.quad(Quad(corners.map(|corner| builder.local(corner.truncate(), corner.z + 0.03))), SPACE_LINE);
    }
}

/// `ground` has the forecourt's corners in the mesh.
fn add_front_garden(builder: &mut BuildingMeshBuilder, (ground, forecourt): (Quad, &Forecourt), rng: &mut Rng) {
    let depth_share = (BOUNDARY_TO_KERB_M - FORECOURT_TO_KERB_M as f32) / ground.0[0].distance(ground.0[3]);
    let [left, right, ..] = ground.sub_quad(0.0..1.0, depth_share..1.0, -0.1).0;
    let (front, boundary) = (WallPlane::between(left, right), PlotBoundary::low(rng));
    let ([left_m, right_m], driveway_m) = (forecourt.side_gardens_m, forecourt.spaces_m().next());
    let [first_m, last_m] = [-left_m as f32, front.width_m + right_m as f32];
    let (wall, middle_m) = (WallPlane::between(ground.0[3], ground.0[2]), front.width_m / 2.0);
    let sides = [[first_m; 2], [last_m, wall.width_m + right_m as f32]];
    for [at_front_m, at_wall_m] in sides.into_iter().take(if forecourt.has_neighbour_on_right { 1 } else { 2 }) {
        boundary.add_between(
            builder.mesh,
            [front.point(at_front_m, 0.0, 0), wall.point(at_wall_m, -0.1, 0)],
            builder.detail,
        );
    }
    let openings_m = [(middle_m, HALF_PATH_M)].into_iter().chain(driveway_m.map(|at_m| (at_m as f32, HALF_GATEWAY_M)));
    let posts_m: Vec<f32> = [first_m]
        .into_iter()
        .chain(openings_m.flat_map(|(at_m, half_m)| [at_m - half_m, at_m + half_m]))
        .chain([last_m])
        .collect();
    for ends_m in posts_m.as_chunks::<2>().0.iter().filter(|[from_m, to_m]| to_m - from_m > 0.5) {
        boundary.add_between(builder.mesh, ends_m.map(|x| front.point(x, 0.0, 0)), builder.detail);
    }
}
