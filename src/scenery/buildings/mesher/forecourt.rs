//! What lies between a building and the pavement: paving with its furniture, or a front garden.

use std::ops::Range;

use fastrand::Rng;
use glam::Vec3;

use super::boundary::PlotBoundary;
use super::builder::BuildingMeshBuilder;
use super::garden_plants::add_shrubs_along;
use super::props::{PROP_WIDTH_M, add_shop_prop, add_wheelie_bin};
use super::wall_plane::WallPlane;
use crate::geom::{Material, Mesh, Quad, Surface, TileDetail};
use crate::scenery::RngExt;
use crate::scenery::buildings::building::ShopFronts;
use crate::scenery::buildings::forecourt::{
    BOUNDARY_TO_KERB_M, FORECOURT_TO_KERB_M, Forecourt, ForecourtParking, HALF_PATH_M, SPACE_WIDTH_M,
};

pub(super) const PAVING: Surface = Surface::new(Material::Paving, 0x8C8880);
const SPACE_LINE: Surface = Surface::matte(0xDCDCD4);
pub(super) const PAVING_DEPTH_M: f32 = 0.5;
/// The bin stands within this distance of the left corner of the house.
const BIN_ROOM_M: f32 = 1.0;
const PATH_OVERRUN_M: f32 = 1.2;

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
        if forecourt.is_garden {
            // Where a street is narrower than at its widest, a path must go on to meet the pavement.
            let [left, right, .., far_left] = corners;
            let onward = (left - far_left).with_z(0.0).normalize_or_zero() * PATH_OVERRUN_M;
            if builder.detail == TileDetail::Near {
                add_paving_in_lawn(builder.mesh, [left + onward, right + onward, right, left]);
            }
            add_paving_in_lawn(builder.mesh, corners);
        } else {
            builder.mesh.extrude(Quad(corners.map(|corner| corner - Vec3::Z * PAVING_DEPTH_M)), PAVING_DEPTH_M, PAVING);
        }
    }
    let (wall, rng) = (WallPlane::between(ground.0[3], ground.0[2]), &mut Rng::with_seed(!builder.building.seed));
    if forecourt.is_garden && builder.building.boundary.is_none() {
        add_garden_boundary(builder, (ground, forecourt), rng);
    }
    if builder.detail != TileDetail::Near {
        return;
    }
    if forecourt.is_garden {
        add_wheelie_bin(builder.mesh, wall, 0.4, rng);
        let share = rng.between(0.4, 1.0);
        for stretch_m in between_openings_m(forecourt, BIN_ROOM_M..wall.width_m) {
            add_shrubs_along(builder.mesh, wall, stretch_m, share, rng);
        }
    } else if forecourt.parking == ForecourtParking::CarPark {
        add_space_lines(builder, forecourt);
    } else if builder.building.facade.is_some_and(|facade| facade.shop_fronts != ShopFronts::None) {
        let room_m = wall.width_m / 2.0 - HALF_PATH_M as f32 - PROP_WIDTH_M - 0.5;
        for first_m in [0.5, wall.width_m / 2.0 + HALF_PATH_M as f32] {
            if room_m > 0.0 && rng.chance(0.6) {
                add_shop_prop(builder.mesh, wall, first_m + room_m * rng.f32(), rng);
            }
        }
    } else if rng.chance(0.3) {
        add_wheelie_bin(builder.mesh, wall, rng.between_f32(0.5, 2.0), rng);
    }
}

/// Adds paving whose corners run anticlockwise. It must lie above the uneven lawn, so its edges slope down into that.
pub(super) fn add_paving_in_lawn(mesh: &mut Mesh, corners: [Vec3; 4]) {
    const SLOPE_WIDTH_M: f32 = 0.7;
    let foot = |rank: usize| {
        let [before, after] = [3, 1].map(|step| (corners[rank] - corners[(rank + step) % 4]).normalize_or_zero());
        corners[rank] + (before + after) * SLOPE_WIDTH_M - Vec3::Z * PAVING_DEPTH_M
    };
    mesh.quad(Quad(corners), PAVING);
    mesh.loft(&[(0..4).map(foot).collect(), corners.into()], true, PAVING.shaded(0.8));
}

fn add_space_lines(builder: &mut BuildingMeshBuilder, forecourt: &Forecourt) {
    const LENGTH_M: f64 = 5.0;
    for at_m in forecourt.spaces_m().flat_map(|at_m| [at_m - SPACE_WIDTH_M / 2.0, at_m + SPACE_WIDTH_M / 2.0]) {
        let [a, b, c, d] = forecourt.strip([at_m - 0.05, at_m + 0.05]);
        let corners = [d.move_towards(a, LENGTH_M), c.move_towards(b, LENGTH_M), c, d];
        builder.mesh.quad(Quad(corners.map(|corner| builder.local(corner.truncate(), corner.z + 0.03))), SPACE_LINE);
    }
}

/// Adds a garden's own boundary. `ground` has the forecourt's corners in the mesh.
fn add_garden_boundary(builder: &mut BuildingMeshBuilder, (ground, forecourt): (Quad, &Forecourt), rng: &mut Rng) {
    let depth_share = (BOUNDARY_TO_KERB_M - FORECOURT_TO_KERB_M) as f32 / ground.0[0].distance(ground.0[3]);
    let [left, right, ..] = ground.sub_quad(0.0..1.0, depth_share..1.0, -0.1).0;
    let (front, wall) = (WallPlane::between(left, right), WallPlane::between(ground.0[3], ground.0[2]));
    let ([left_m, right_m], boundary) = (forecourt.side_gardens_m.map(|it| it as f32), PlotBoundary::low(rng));
    let [first_m, last_m] = [-left_m, front.width_m + right_m];
    let sides = [[first_m; 2], [last_m, wall.width_m + right_m]];
    for [at_front_m, at_wall_m] in sides.into_iter().take(if forecourt.has_neighbour_on_right { 1 } else { 2 }) {
        let ends = [front.point(at_front_m, 0.0, 0), wall.point(at_wall_m, -0.1, 0)];
        boundary.add_between(builder.mesh, ends, builder.detail);
    }
    for stretch_m in between_openings_m(forecourt, first_m..last_m).filter(|it| it.end - it.start > 0.5) {
        let ends = [stretch_m.start, stretch_m.end].map(|x| front.point(x, 0.0, 0));
        boundary.add_between(builder.mesh, ends, builder.detail);
    }
}

/// The parts of a stretch across a garden that its path and its driveway leave. Some may be empty.
fn between_openings_m(forecourt: &Forecourt, whole_m: Range<f32>) -> impl Iterator<Item = Range<f32>> {
    let openings_m = forecourt.openings_m().map(|ends_m| ends_m.map(|it| it as f32)).chain([[whole_m.end; 2]]);
    openings_m.scan(whole_m.start, |start_m, [from_m, to_m]| Some(std::mem::replace(start_m, to_m)..from_m))
}
