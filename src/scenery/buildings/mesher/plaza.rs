//! A plaza: its paving, cut back from the roads, and its benches, beds, cycle stands and advertising columns.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{DVec2, DVec3, Vec2, Vec3};

use super::forecourt::{PAVING, PAVING_DEPTH_M};
use super::props::{IRON, POT, SHRUB, STEEL, add_bench, add_table_and_chairs};
use super::wall_plane::WallPlane;
use crate::geom::{Material, Mesh, Quad, Segment, Surface, TileDetail, encloses, ring_edges};
use crate::scenery::RngExt;
use crate::scenery::buildings::Plaza;
use crate::scenery::draping::{add_draped_plan, clear_of_roads};
use crate::terrain::Ground;

/// The paving ends under a pavement, this far from the kerb.
const KERB_CLEARANCE_M: f64 = 0.05;
/// The paving lies a little lower than a forecourt, so that it never shows through one.
const THICKNESS_M: f64 = 0.17;
/// A pavement may end a little short of the paving. An apron, which lies below any road, covers the grass between them.
const APRON_M: f64 = 0.5;
const APRON_DROP_M: f32 = 0.12;
const POSTER_COLOURS: [u32; 8] = [0xC8402E, 0xE8C84A, 0x2E5A94, 0xE8E4D8, 0x3A7A5A, 0x24242A, 0xD8823A, 0x8A3A6A];

/// Adds a plaza to a mesh whose positions are relative to `origin`.
pub(in crate::scenery) fn mesh_plaza(
    plaza: &Plaza,
    ground: &Ground,
    detail: TileDetail,
    origin: DVec3,
    mesh: &mut Mesh,
) {
    let place = |at: DVec2| (at.extend(ground.height(at, 0.0) + THICKNESS_M) - origin).as_vec3();
    let corners = plaza.outline.corners;
    let level_m = ground.height(plaza.anchor, 0.0);
    let parts = clear_of_roads(&[corners.into()], ground, KERB_CLEARANCE_M, level_m..level_m);
    let Some(plan) = parts.iter().find(|plan| encloses(&plan[0], plaza.anchor)) else { return };
    add_draped_plan(mesh, plan, PAVING, (origin, place));
    if detail != TileDetail::Near {
        return;
    }
    let is_outer = |edge: &Segment| ring_edges(&corners).any(|own| own.distance_m(edge.midpoint()) < 0.01);
    for edge in ring_edges(&plan[0]) {
        let [from, to] = [edge.from, edge.to].map(place);
        mesh.quad(Quad([from - Vec3::Z * PAVING_DEPTH_M, to - Vec3::Z * PAVING_DEPTH_M, to, from]), PAVING);
        if !is_outer(&edge) {
            let (out, along) = (edge.outward() * APRON_M, edge.direction() * APRON_M / 2.0);
            let corners = [edge.from + out - along, edge.to + out + along, edge.to, edge.from];
            mesh.face(&corners.map(|at| place(at) - Vec3::Z * APRON_DROP_M), PAVING);
        }
    }
    // An edit may have laid a road since the furniture was placed.
    let is_on_paving =
        |at: DVec2| encloses(&plan[0], at) && ground.distance_to_road(at, Plaza::FURNITURE_TO_KERB_M).is_none();
    for &(middle, facing) in plaza.furniture.iter().filter(|it| is_on_paving(it.0)) {
        let rng = &mut Rng::with_seed(middle.x.to_bits() ^ middle.y.to_bits().rotate_left(32));
        let (foot, along) = (place(middle), facing.perp().as_vec2().extend(0.0));
        add_furniture(mesh, WallPlane::between(foot - along * 1.4, foot + along * 1.4).moved_out(-0.6), rng);
    }
}

/// Adds one piece of furniture along a line of 2.8 m, reaching 1.2 m out from it.
fn add_furniture(mesh: &mut Mesh, line: WallPlane, rng: &mut Rng) {
    match rng.u8(0..12) {
        0..3 => {
            add_bench(mesh, line, 0.1);
            let bin = line.moved_out(0.6).point(2.4, 0.0, 0);
            mesh.lathe(bin, Vec3::Z, &[(0.2, -0.1), (0.23, 0.8), (0.25, 0.82), (0.14, 0.92), (0.0, 0.92)], 8, IRON);
        }
        3..7 => add_raised_bed(mesh, line, rng),
        7 | 8 => [0.3, 1.4, 2.5].into_iter().for_each(|x| add_cycle_stand(mesh, line, x, rng)),
        9 => add_advertising_column(mesh, line.moved_out(0.6).point(1.4, 0.0, 0), rng),
        10 => add_table_and_chairs(mesh, line, 0.5),
        _ => {}
    }
}

fn add_raised_bed(mesh: &mut Mesh, line: WallPlane, rng: &mut Rng) {
    line.add_box(mesh, 0.0..line.width_m, 0.0..1.2, -0.2..0.42, POT);
    line.add_box(mesh, 0.1..line.width_m - 0.1, 0.1..1.1, 0.3..0.5, SHRUB.shaded(0.7));
    let flowers = Surface::new(Material::Foliage, rng.pick([0x46623A, 0x5A7038, 0x7A5A7A, 0x8A4A42, 0x9A9450]));
    for (x, surface) in [(0.5, flowers), (1.1, SHRUB), (1.7, SHRUB.shaded(0.85)), (2.3, flowers)] {
        let (foot, size) = (line.moved_out(rng.between_f32(0.45, 0.75)).point(x, 0.4, 0), rng.between_f32(0.7, 1.2));
        let profile =
            [(0.3, 0.0), (0.42, 0.25), (0.3, 0.55), (0.0, 0.68)].map(|(out_m, up_m)| (out_m * size, up_m * size));
        mesh.lathe(foot, Vec3::Z, &profile, 6, surface);
    }
}

fn add_tube(mesh: &mut Mesh, [from, to]: [Vec3; 2], radius_m: f32, surface: Surface) {
    let (axis, length_m) = (to - from).normalize_and_length();
    mesh.lathe(from, axis, &[(radius_m, 0.0), (radius_m, length_m)], 4, surface);
}

/// Adds a hoop across the line, and perhaps a bicycle that leans on it.
fn add_cycle_stand(mesh: &mut Mesh, line: WallPlane, x: f32, rng: &mut Rng) {
    const WHEEL_M: f32 = 0.33;
    let at = |x: f32, (out_m, up_m): (f32, f32)| line.moved_out(out_m).point(x, up_m, 0);
    for &ends in [(0.2, -0.1), (0.2, 0.78), (1.0, 0.78), (1.0, -0.1)].array_windows() {
        add_tube(mesh, ends.map(|end| at(x, end)), 0.028, STEEL);
    }
    if rng.chance(0.4) {
        return;
    }
    let (paint, on_bicycle) =
        (Surface::new(Material::Metal, rng.pick(POSTER_COLOURS)), |it: (f32, f32)| at(x + 0.22 - 0.18 * it.1, it));
    let [rear, crank, seat, head, front] = [(0.05, WHEEL_M), (0.48, 0.28), (0.33, 0.84), (0.95, 0.86), (1.12, WHEEL_M)];
    for ends in [[rear, crank], [rear, seat], [crank, seat], [seat, head], [crank, head], [front, (0.9, 1.02)]] {
        add_tube(mesh, ends.map(on_bicycle), 0.02, paint);
    }
    add_tube(mesh, [(0.2, 0.92), (0.44, 0.91)].map(on_bicycle), 0.045, IRON);
    add_tube(mesh, [-0.22, 0.3].map(|aside_m| at(x + aside_m, (0.9, 1.02))), 0.016, IRON);
    for hub in [rear, front].map(on_bicycle) {
        let axis = (at(x + 1.0, (0.0, 0.18)) - at(x, (0.0, 0.0))).normalize();
        let tyre = [(WHEEL_M - 0.045, 0.0), (WHEEL_M, -0.02), (WHEEL_M, 0.02), (WHEEL_M - 0.045, 0.0)];
        mesh.lathe(hub, axis, &tyre, 12, Surface::matte(0x1C1C1E));
    }
}

fn add_advertising_column(mesh: &mut Mesh, foot: Vec3, rng: &mut Rng) {
    const SIDES: u8 = 8;
    let cap = Surface::new(Material::Metal, 0x2A4236);
    mesh.lathe(foot, Vec3::Z, &[(0.62, -0.1), (0.62, 0.35), (0.54, 0.42), (0.54, 2.7)], SIDES * 2, cap);
    mesh.lathe(foot, Vec3::Z, &[(0.54, 2.7), (0.74, 2.78), (0.6, 2.95), (0.2, 3.25), (0.0, 3.5)], SIDES * 2, cap);
    let rim = |side: u8| foot + Vec2::from_angle(TAU * f32::from(side) / f32::from(SIDES)).extend(0.0) * 0.6;
    for (side, up_m) in (0..SIDES).flat_map(|side| [(side, 0.5), (side, 1.58)]) {
        let face = WallPlane::between(rim(side), rim(side + 1));
        let poster = face.rectangle(0.0..face.width_m, up_m..up_m + 1.05, 0);
        mesh.quad(poster, Surface::matte(rng.pick(POSTER_COLOURS)));
        mesh.quad(poster.sub_quad(0.12..0.88, 0.35..0.9, 0.01), Surface::matte(rng.pick(POSTER_COLOURS)));
        mesh.quad(poster.sub_quad(0.12..0.7, 0.15..0.22, 0.01), Surface::matte(0xE8E4D8));
    }
}
