//! The hedges, shrubs and flowers of a garden. They are part of its building's mesh, so they keep off its paths.

use std::f32::consts::TAU;
use std::ops::Range;

use fastrand::Rng;
use glam::{Vec2, Vec3};

use super::wall_plane::{WallPlane, spaced};
use crate::geom::{Material, Mesh, Surface};
use crate::scenery::RngExt;

/// The outline of a hedge from the foot of one side to its top, as distances from its middle and shares of its height.
const HEDGE_PROFILE: [(f32, f32); 4] = [(0.3, -0.6), (0.4, 0.45), (0.35, 0.84), (0.2, 0.98)];
/// The outline of a shrub from below the ground to its top, as shares of its radius and of its height.
const SHRUB_PROFILE: [(f32, f32); 4] = [(0.5, -0.7), (1.0, 0.35), (0.72, 0.8), (0.0, 1.0)];
const SHRUB_SIDES: u8 = 6;
const SHRUB_COLOURS: [u32; 5] = [0x46623A, 0x3A5236, 0x5C7038, 0x56664A, 0x5A4038];
const FLOWER_COLOURS: [u32; 5] = [0xE8E2D8, 0xC8587A, 0xD8B838, 0xB83830, 0x8A74C0];
const FLOWERING_SHARE: f64 = 0.45;
const LEAVES_PER_HEDGE_M: f32 = 26.0;
const LEAVES_PER_SHRUB: usize = 40;

/// Adds a clipped hedge with round ends. Each of its bushes has a height and a width of its own.
pub(super) fn add_hedge(mesh: &mut Mesh, line: WallPlane, height_m: f32, surface: Surface) {
    let rng = &mut Rng::with_seed(line.width_m.to_bits().into());
    let inset_m = 0.25_f32.min(line.width_m / 3.0);
    let bushes = spaced(line.width_m - 2.0 * inset_m, 0.9).map(|x| (x + inset_m, 1.0));
    let places = [(-0.12, 0.0), (-0.04, 0.65)].into_iter().chain(bushes);
    let places = places.chain([(line.width_m + 0.04, 0.65), (line.width_m + 0.12, 0.0)]);
    let section = |(x, size): (f32, f32)| -> Vec<Vec3> {
        let height_m = height_m * (0.85 + 0.15 * size) + rng.between_f32(-0.08, 0.08);
        let outline = HEDGE_PROFILE.into_iter().chain(HEDGE_PROFILE.into_iter().rev().map(|(out, up)| (-out, up)));
        let point = |(out_m, share): (f32, f32)| {
            let rough = rng.in_unit_ball() * 0.07;
            line.moved_out((out_m + rough.x) * size).point(x, share * height_m + rough.z, 0)
        };
        outline.map(point).collect()
    };
    let rows: Vec<Vec<Vec3>> = places.rev().map(section).collect();
    mesh.loft(&rows, false, surface);
    let top = HEDGE_PROFILE.len() - 2..HEDGE_PROFILE.len() + 1;
    add_leaves(mesh, (&rows, top), (line.width_m * LEAVES_PER_HEDGE_M) as usize, surface.shaded(1.2), rng);
}

/// Plants some of the places along a stretch of a wall or a fence, in front of it.
pub(super) fn add_shrubs_along(mesh: &mut Mesh, line: WallPlane, stretch_m: Range<f32>, share: f64, rng: &mut Rng) {
    let mut from_m = stretch_m.start;
    loop {
        let radius_m = rng.between_f32(0.35, 0.7);
        if from_m + 2.0 * radius_m > stretch_m.end {
            return;
        }
        if rng.chance(share) {
            add_shrub(mesh, line.moved_out(0.25 + radius_m).point(from_m + radius_m, -0.15, 0), radius_m, rng);
        }
        from_m += 1.6 * radius_m;
    }
}

fn add_shrub(mesh: &mut Mesh, foot: Vec3, radius_m: f32, rng: &mut Rng) {
    let (height_m, foliage) =
        (radius_m * rng.between_f32(1.4, 2.3), Surface::new(Material::Foliage, rng.pick(SHRUB_COLOURS)));
    let rows = SHRUB_PROFILE.map(|(out, up)| -> Vec<Vec3> {
        let round = (0..SHRUB_SIDES).map(|side| Vec2::from_angle(TAU * f32::from(side) / f32::from(SHRUB_SIDES)) * out);
        round
            .map(|at| foot + (at * radius_m).extend(up * height_m) + rng.in_unit_ball() * 0.25 * out * radius_m)
            .collect()
    });
    mesh.loft(&rows, true, foliage);
    let leaves =
        if rng.chance(FLOWERING_SHARE) { Surface::matte(rng.pick(FLOWER_COLOURS)) } else { foliage.shaded(1.2) };
    add_leaves(mesh, (&rows[1..], 0..SHRUB_SIDES.into()), LEAVES_PER_SHRUB, leaves, rng);
}

/// Scatters leaves or blossoms over some columns of a lofted surface. They stand out from it, and so break its outline.
fn add_leaves(
    mesh: &mut Mesh,
    (rows, columns): (&[Vec<Vec3>], Range<usize>),
    count: usize,
    surface: Surface,
    rng: &mut Rng,
) {
    for _ in 0..count {
        let (row, column, across) = (rng.usize(1..rows.len()), rng.usize(columns.clone()), rng.f32());
        let (from, to, next) = (&rows[row - 1], &rows[row], (column + 1) % rows[row].len());
        let outward = (to[next] - from[column]).cross(to[column] - from[next]).normalize_or(Vec3::Z);
        let foot = from[column].lerp(from[next], across).lerp(to[column].lerp(to[next], across), rng.f32());
        let length = (outward + Vec3::Z * 0.4 + rng.in_unit_ball() * 0.7) * rng.between_f32(0.05, 0.09);
        let half_width = length.cross(rng.in_unit_ball()).normalize_or(Vec3::X) * 0.03;
        let corners = [foot - length * 0.3, foot + length * 0.7 - half_width, foot + length + half_width];
        let [a, b, c] = corners.map(|at| mesh.vertex(at, outward, surface));
        mesh.indices.extend([a, b, c, a, c, b]);
    }
}
