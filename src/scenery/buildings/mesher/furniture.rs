//! The furniture of plazas, pedestrian streets and parks: benches, beds, cycle stands and advertising columns.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{DVec2, DVec3, Vec2, Vec3};

use super::props::{IRON, POT, SHRUB, STEEL, add_bench, add_table_and_chairs};
use super::wall_plane::WallPlane;
use crate::geom::{Material, Mesh, Surface};
use crate::scenery::RngExt;

const POSTER_COLOURS: [u32; 8] = [0xC8402E, 0xE8C84A, 0x2E5A94, 0xE8E4D8, 0x3A7A5A, 0x24242A, 0xD8823A, 0x8A3A6A];

#[derive(Clone, Copy, PartialEq)]
pub(in crate::scenery) enum StreetFurnitureSet {
    Street,
    /// A park has only the benches.
    Park,
}

/// Adds one piece of furniture, chosen by its place, to a mesh whose positions are relative to `origin`. It takes 2.8 m
/// by 1.2 m round `middle`.
pub(in crate::scenery) fn mesh_furniture(
    set: StreetFurnitureSet,
    (middle, facing): (DVec3, DVec2),
    origin: DVec3,
    mesh: &mut Mesh,
) {
    let rng = &mut Rng::with_seed(middle.x.to_bits() ^ middle.y.to_bits().rotate_left(32));
    let (foot, along) = ((middle - origin).as_vec3(), facing.perp().as_vec2().extend(0.0));
    let line = WallPlane::between(foot - along * 1.4, foot + along * 1.4).moved_out(-0.6);
    match rng.u8(if set == StreetFurnitureSet::Park { 0..7 } else { 0..12 }) {
        0..3 => {
            add_bench(mesh, line, 0.1);
            let bin = line.moved_out(0.6).point(2.4, 0.0, 0);
            mesh.lathe(bin, Vec3::Z, &[(0.2, -0.1), (0.23, 0.8), (0.25, 0.82), (0.14, 0.92), (0.0, 0.92)], 8, IRON);
        }
        _ if set == StreetFurnitureSet::Park => {}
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

/// Adds a hoop across the line, and perhaps a bicycle that leans on it.
fn add_cycle_stand(mesh: &mut Mesh, line: WallPlane, x: f32, rng: &mut Rng) {
    const WHEEL_M: f32 = 0.33;
    let at = |x: f32, (out_m, up_m): (f32, f32)| line.moved_out(out_m).point(x, up_m, 0);
    for &ends in [(0.2, -0.1), (0.2, 0.78), (1.0, 0.78), (1.0, -0.1)].array_windows() {
        mesh.tube(ends.map(|end| at(x, end)), 0.028, 4, STEEL);
    }
    if rng.chance(0.4) {
        return;
    }
    let (paint, on_bicycle) =
        (Surface::new(Material::Metal, rng.pick(POSTER_COLOURS)), |it: (f32, f32)| at(x + 0.22 - 0.18 * it.1, it));
    let [rear, crank, seat, head, front] = [(0.05, WHEEL_M), (0.48, 0.28), (0.33, 0.84), (0.95, 0.86), (1.12, WHEEL_M)];
    for ends in [[rear, crank], [rear, seat], [crank, seat], [seat, head], [crank, head], [front, (0.9, 1.02)]] {
        mesh.tube(ends.map(on_bicycle), 0.02, 4, paint);
    }
    mesh.tube([(0.2, 0.92), (0.44, 0.91)].map(on_bicycle), 0.045, 4, IRON);
    mesh.tube([-0.22, 0.3].map(|aside_m| at(x + aside_m, (0.9, 1.02))), 0.016, 4, IRON);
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
