//! Gabled and hipped roofs, with their tiles, chimneys, dormers and skylights.
//!
//! Each slope is a quad whose first edge is its lower edge. The shader draws its tiles.

use glam::{DVec2, Vec3};

use super::builder::{BuildingMeshBuilder, FASCIA};
use super::door::{STONE, ZINC};
use super::straight_skeleton::straight_skeleton;
use super::wall_plane::WallPlane;
use crate::geom::{Material, Mesh, Quad, Surface, TileDetail};
use crate::scenery::RngExt;

/// How far the eaves reach beyond the walls.
const OVERHANG_M: f32 = 0.45;
/// The pitches of dwellings' roofs. A shallower roof is a shed's and a steeper roof a church's: neither has chimneys.
const DWELLING_PITCHES: std::ops::Range<f32> = 0.3..1.0;
/// The horizontal reach of a hipped slope. A roof that is more than twice as wide has a flat top.
const MAX_HIP_RUN_M: f64 = 7.0;
const CHIMNEY_BRICK: Surface = Surface::new(Material::Brick, 0x84604E);
const CHIMNEY_POT: Surface = Surface::matte(0x9A5E40);
const SKYLIGHT: Surface = Surface::new(Material::Glass, 0x2F3E4A);

/// Adds a roof of two slopes whose ridge is parallel to the front wall. `gable` is the surface of the end walls.
pub(super) fn add_gabled_roof(builder: &mut BuildingMeshBuilder, corners: [DVec2; 4], pitch: f32, gable: Surface) {
    let [a, b, c, d] = corners.map(|corner| builder.local(corner, builder.building.eaves_m));
    let (width_m, depth_m) = (a.distance(b), a.distance(d));
    let rise = Vec3::Z * pitch * depth_m / 2.0;
    let (left, right) = (a.midpoint(d) + rise, b.midpoint(c) + rise);
    let eaves = |corner: Vec3, ridge: Vec3| corner + (corner - ridge) * (2.0 * OVERHANG_M / depth_m);
    let slopes =
        [Quad([eaves(a, left), eaves(b, right), right, left]), Quad([eaves(c, right), eaves(d, left), left, right])];
    for slope in slopes {
        add_slope(builder, slope, SlopeEdges { has_eaves: true, has_ridge: true });
    }
    builder.mesh.face(&[b, c, right], gable);
    builder.mesh.face(&[d, a, left], gable);
    if shows_dwelling_fittings(builder, pitch) {
        add_chimney(builder, slopes[1]);
        if builder.detail == TileDetail::Near {
            for (wall_number, corners) in [(1, [b, c, right]), (3, [d, a, left])] {
                let hidden = builder.building.hidden_floors.get(wall_number).copied().unwrap_or(0);
                add_gable_trim(builder, corners, hidden < builder.building.floors);
            }
            slopes.into_iter().for_each(|slope| add_roof_windows(builder, slope, width_m, rise.z, pitch, gable));
        }
    }
}

/// Adds a roof with a slope above every wall of any plan. The middle of a wide roof is left flat.
pub(super) fn add_hipped_roof(builder: &mut BuildingMeshBuilder, pitch: f32) {
    let building = builder.building;
    let skeleton = straight_skeleton(&building.plan, OVERHANG_M.into(), MAX_HIP_RUN_M);
    let elevation_m = |run_m: f64| building.eaves_m + run_m * f64::from(pitch);
    let (has_chimneys, is_house_shaped) = (shows_dwelling_fittings(builder, pitch), building.four_corners().is_some());
    let long_axis = builder.long_axis();
    let mut needs_first_chimney = has_chimneys && is_house_shaped;
    for corners in &skeleton.slopes {
        let slope = Quad(corners.map(|corner| builder.local(corner.truncate(), elevation_m(corner.z))));
        let (top_edge_m, run_m) = (slope.0[2].distance(slope.0[3]), corners[3].z - corners[0].z);
        let has_ridge = corners[3].z >= skeleton.run_m && top_edge_m > 0.5;
        add_slope(builder, slope, SlopeEdges { has_eaves: corners[0].z < 0.0, has_ridge });
        // A roof over four corners has one chimney, on a long side. Other roofs have chimneys on some of their large
        // slopes.
        let is_long_side = (slope.0[1] - slope.0[0]).normalize_or_zero().dot(long_axis).abs() > 0.9;
        let has_chimney = if is_house_shaped {
            is_long_side && std::mem::take(&mut needs_first_chimney)
        } else {
            builder.rng.chance(0.6) && has_chimneys && top_edge_m > 2.0 && run_m > 2.5
        };
        if has_chimney {
            add_chimney(builder, slope);
        }
    }
    builder.add_level_face(&skeleton.flat_top, elevation_m(skeleton.run_m), building.roof.covering.shaded(0.94));
}

fn shows_dwelling_fittings(builder: &BuildingMeshBuilder, pitch: f32) -> bool {
    builder.detail != TileDetail::Distant && builder.building.roof.has_fittings && DWELLING_PITCHES.contains(&pitch)
}

/// What lies along the bottom and the top edge of a slope.
struct SlopeEdges {
    /// Whether the slope overhangs a wall, so that its underside shows.
    has_eaves: bool,
    has_ridge: bool,
}

fn add_slope(builder: &mut BuildingMeshBuilder, slope: Quad, edges: SlopeEdges) {
    let roof = builder.building.roof;
    builder.mesh.quad(slope, roof.covering);
    if builder.detail != TileDetail::Near {
        return;
    }
    if edges.has_eaves {
        add_eaves(builder.mesh, slope, roof.has_fittings);
    }
    // Only roofs over four corners get ridge tiles, since a city's larger roofs would need too many triangles.
    if edges.has_ridge && roof.has_fittings && builder.building.four_corners().is_some() {
        let (along, length_m) = (slope.0[2] - slope.0[3]).normalize_and_length();
        let profile = [(0.1, 0.0), (0.1, length_m)];
        builder.mesh.lathe(slope.0[3] - Vec3::Z * 0.02, along, &profile, 5, roof.covering.shaded(0.8));
    }
}

/// Adds a slope's underside, the board along its lower edge, and perhaps a gutter on that board.
fn add_eaves(mesh: &mut Mesh, slope: Quad, has_gutter: bool) {
    const BOARD_M: f32 = 0.17;
    let board = WallPlane::between(slope.0[0], slope.0[1]);
    mesh.quad(Quad(slope.0.map(|corner| corner - Vec3::Z * BOARD_M)).reversed(), FASCIA.shaded(0.8));
    mesh.quad(board.rectangle(0.0..board.width_m, -BOARD_M..0.0, 0), FASCIA);
    if !has_gutter {
        return;
    }
    let gutter = [(0.0, -0.11), (0.11, -0.01), (0.0, 0.0)]
        .map(|(out_m, up_m)| [-out_m, board.width_m + out_m].map(|x| board.moved_out(out_m).point(x, up_m, 0)).into());
    mesh.loft(&gutter, false, ZINC.shaded(0.7));
}

/// Adds the boards along the verges of a gable, and a window in it if no neighbour hides it.
fn add_gable_trim(builder: &mut BuildingMeshBuilder, [left, right, peak]: [Vec3; 3], is_exposed: bool) {
    let wall = WallPlane::between(left, right);
    for corner in [left, right] {
        let eaves = corner + (corner - peak) * (2.0 * OVERHANG_M / wall.width_m);
        let [from, to] = if corner == left { [eaves, peak] } else { [peak, eaves] };
        let [low, high] = [Vec3::Z * -0.2, Vec3::Z * 0.08];
        builder.mesh.extrude(
            Quad([from + low, to + low, to + high, from + high]),
            if is_exposed { 0.3 } else { 0.08 },
            if is_exposed { FASCIA } else { STONE.shaded(0.7) },
        );
    }
    let (middle_m, rise_m) = (wall.width_m / 2.0, peak.z - left.z);
    if is_exposed && rise_m > 2.6 {
        let [x, z] = [middle_m - 0.42..middle_m + 0.42, 0.25 * rise_m - 0.2..0.25 * rise_m + 0.85];
        builder.mesh.quad(wall.rectangle(x.start - 0.09..x.end + 0.09, z.start - 0.09..z.end + 0.09, 1), FASCIA);
        builder.mesh.quad(wall.rectangle(x, z.clone(), 2), SKYLIGHT);
        builder.mesh.quad(wall.rectangle(middle_m - 0.025..middle_m + 0.025, z, 3), FASCIA);
    }
}

/// Adds a chimney at a random place near the top of a slope.
fn add_chimney(builder: &mut BuildingMeshBuilder, slope: Quad) {
    let foot = slope.sub_quad(0.0..builder.rng.between(0.25, 0.75) as f32, 0.0..0.8, 0.0).0[2];
    let along = (slope.0[1] - slope.0[0]).normalize_or_zero();
    builder.add_box(foot - Vec3::Z * 0.5, along * 0.5, 0.3, 2.1, CHIMNEY_BRICK);
    if builder.detail == TileDetail::Near {
        let top = foot + Vec3::Z * 1.6;
        builder.add_box(top, along * 0.57, 0.37, 0.09, STONE.shaded(0.7));
        for side in [-0.24, 0.24] {
            builder.mesh.lathe(top + along * side, Vec3::Z, &[(0.12, 0.0), (0.09, 0.5)], 5, CHIMNEY_POT);
        }
    }
}

/// Adds a row of dormers or of skylights, which may be empty, to a slope that is `width_m` wide and `rise_m` high.
fn add_roof_windows(
    builder: &mut BuildingMeshBuilder,
    slope: Quad,
    width_m: f32,
    rise_m: f32,
    pitch: f32,
    wall: Surface,
) {
    let count = builder.rng.u8(0..=(width_m / 4.0) as u8);
    let has_dormers = builder.rng.chance(0.55) && rise_m > 2.5;
    for across in (0..count).map(|window| (f32::from(window) + 0.5) / f32::from(count)) {
        if has_dormers {
            let outward = slope.normal().with_z(0.0).normalize_or_zero();
            add_dormer(builder, slope.sub_quad(0.0..across, 0.0..0.24, 0.0).0[2], outward, pitch, wall);
        } else {
            let frame = slope.sub_quad(across - 0.45 / width_m..across + 0.45 / width_m, 0.36..0.54, 0.0);
            builder.mesh.extrude(frame, 0.08, SKYLIGHT);
        }
    }
}

/// Adds a small gabled window that stands out of a slope, with the middle of its sill at `sill`.
fn add_dormer(builder: &mut BuildingMeshBuilder, sill: Vec3, outward: Vec3, pitch: f32, wall: Surface) {
    const EAVES_M: f32 = 1.35;
    const PEAK_M: f32 = 1.85;
    let (mesh, covering) = (&mut *builder.mesh, builder.building.roof.covering);
    let right = Vec3::Z.cross(outward) * 0.75;
    let front = |side: f32, up_m: f32| sill + right * side + Vec3::Z * up_m;
    let back = |side: f32, up_m: f32| front(side, up_m) - outward * up_m / pitch;
    mesh.face(
        &[front(-1.0, 0.0), front(1.0, 0.0), front(1.0, EAVES_M), front(0.0, PEAK_M), front(-1.0, EAVES_M)],
        FASCIA,
    );
    let pane = Quad([front(-0.7, 0.2), front(0.7, 0.2), front(0.7, 1.25), front(-0.7, 1.25)]);
    mesh.quad(pane.sub_quad(0.0..1.0, 0.0..1.0, 0.03), SKYLIGHT);
    mesh.face(&[front(1.0, 0.0), back(1.0, EAVES_M), front(1.0, EAVES_M)], wall);
    mesh.face(&[front(-1.0, 0.0), front(-1.0, EAVES_M), back(-1.0, EAVES_M)], wall);
    mesh.face(&[front(1.0, EAVES_M), back(1.0, EAVES_M), back(0.0, PEAK_M), front(0.0, PEAK_M)], covering);
    mesh.face(&[back(-1.0, EAVES_M), front(-1.0, EAVES_M), front(0.0, PEAK_M), back(0.0, PEAK_M)], covering);
}
