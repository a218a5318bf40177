//! The things that stand on a forecourt: benches, planters, tables, bins and boards.
//!
//! Each is built against a line on the ground, with its left end at `x`. None reaches more than a metre out from that
//! line, so the pavement stays free.

use fastrand::Rng;
use glam::Vec3;

use super::wall_plane::WallPlane;
use crate::geom::{Material, Mesh, Quad, Surface, add_lettering};
use crate::scenery::RngExt;

const TIMBER: Surface = Surface::matte(0x7A5A3A);
pub(super) const IRON: Surface = Surface::new(Material::Metal, 0x25292B);
pub(super) const STEEL: Surface = Surface::new(Material::Metal, 0x8E9296);
pub(super) const SHRUB: Surface = Surface::new(Material::Foliage, 0x46623A);
pub(super) const POT: Surface = Surface::matte(0x77736C);
/// The length of wall that any one of [`add_shop_prop`]'s things needs.
pub(super) const PROP_WIDTH_M: f32 = 1.9;

pub(super) fn add_shop_prop(mesh: &mut Mesh, line: WallPlane, x: f32, rng: &mut Rng) {
    match rng.u8(0..7) {
        0 => add_sandwich_board(mesh, line, x + 0.6),
        _ => add_garden_prop(mesh, line, x, rng),
    }
}

pub(super) fn add_garden_prop(mesh: &mut Mesh, line: WallPlane, x: f32, rng: &mut Rng) {
    match rng.u8(0..6) {
        0 | 1 => add_bench(mesh, line, x),
        2 | 3 => [0.35, 1.5].into_iter().for_each(|along_m| add_planter(mesh, line, x + along_m)),
        _ => add_table_and_chairs(mesh, line, x),
    }
}

pub(super) fn add_bench(mesh: &mut Mesh, line: WallPlane, x: f32) {
    for out_m in [0.42, 0.56, 0.7] {
        line.add_box(mesh, x..x + 1.7, out_m..out_m + 0.11, 0.42..0.46, TIMBER);
    }
    for up_m in [0.56, 0.72] {
        line.add_box(mesh, x..x + 1.7, 0.36..0.4, up_m..up_m + 0.11, TIMBER);
    }
    for leg in [x + 0.15, x + 1.5] {
        line.add_box(mesh, leg..leg + 0.05, 0.31..0.36, -0.1..0.84, IRON);
        line.add_box(mesh, leg..leg + 0.05, 0.72..0.77, -0.1..0.38, IRON);
        line.add_box(mesh, leg..leg + 0.05, 0.36..0.8, 0.38..0.42, IRON);
    }
}

fn add_planter(mesh: &mut Mesh, line: WallPlane, x: f32) {
    let foot = line.moved_out(0.6).point(x, 0.0, 0);
    mesh.lathe(foot, Vec3::Z, &[(0.17, -0.1), (0.26, 0.48), (0.2, 0.48)], 8, POT);
    mesh.lathe(foot, Vec3::Z, &[(0.15, 0.45), (0.31, 0.65), (0.33, 0.9), (0.2, 1.15), (0.0, 1.22)], 7, SHRUB);
}

pub(super) fn add_table_and_chairs(mesh: &mut Mesh, line: WallPlane, x: f32) {
    let foot = line.moved_out(0.65).point(x + 0.9, 0.0, 0);
    mesh.lathe(foot, Vec3::Z, &[(0.2, 0.0), (0.025, 0.05), (0.025, 0.7)], 6, IRON);
    mesh.lathe(foot, Vec3::Z, &[(0.0, 0.7), (0.32, 0.7), (0.32, 0.73), (0.3, 0.735), (0.0, 0.735)], 10, STEEL);
    for (seat, back) in [(x + 0.1, x + 0.1), (x + 1.3, x + 1.67)] {
        line.add_box(mesh, seat..seat + 0.4, 0.45..0.85, 0.43..0.46, TIMBER);
        line.add_box(mesh, back..back + 0.03, 0.45..0.85, 0.62..0.84, TIMBER);
        for (leg, out_m) in [seat, seat + 0.375].into_iter().flat_map(|leg| [(leg, 0.45), (leg, 0.825)]) {
            line.add_box(
                mesh,
                leg..leg + 0.025,
                out_m..out_m + 0.025,
                -0.1..if (leg - back).abs() < 0.1 { 0.8 } else { 0.43 },
                IRON,
            );
        }
    }
}

fn add_sandwich_board(mesh: &mut Mesh, line: WallPlane, x: f32) {
    let [inner, outer] = [0.4, 0.95].map(|out_m| line.moved_out(out_m));
    for (splay_m, from, to) in [(-0.22, inner, outer), (0.22, outer, inner)] {
        let corners = [
            from.point(x + splay_m, 0.0, 0),
            to.point(x + splay_m, 0.0, 0),
            to.point(x, 0.95, 0),
            from.point(x, 0.95, 0),
        ];
        let board = Quad(corners);
        mesh.quad(board, TIMBER);
        mesh.quad(board.reversed(), TIMBER);
        mesh.quad(board.sub_quad(0.08..0.92, 0.2..0.94, 0.01), Surface::matte(0x202422));
        add_lettering(mesh, board.sub_quad(0.15..0.85, 0.62..0.8, 0.02), "Open", Surface::matte(0xE8E8E0));
    }
}

pub(super) fn add_wheelie_bin(mesh: &mut Mesh, line: WallPlane, x: f32, rng: &mut Rng) {
    const PLASTIC: Surface = Surface::matte(0x33373A);
    let level = |inset_m: f32, up_m: f32| {
        let corners = [
            (inset_m, 0.75 - inset_m),
            (0.52 - inset_m, 0.75 - inset_m),
            (0.52 - inset_m, 0.2 + inset_m),
            (inset_m, 0.2 + inset_m),
        ];
        corners.map(|(along_m, out_m)| line.moved_out(out_m).point(x + along_m, up_m, 0))
    };
    let (foot, rim) = (level(0.07, -0.2), level(0.0, 0.95));
    (0..4).for_each(|side| mesh.face(&[foot[side], foot[(side + 1) % 4], rim[(side + 1) % 4], rim[side]], PLASTIC));
    let [left, right] = [x, x + 0.52].map(|along_m| line.moved_out(0.24).point(along_m, 0.1, 0));
    mesh.lathe(
        left,
        (right - left).normalize(),
        &[(0.0, 0.0), (0.11, 0.0), (0.11, 0.52), (0.0, 0.52)],
        7,
        PLASTIC.shaded(0.5),
    );
    let lid = Surface::matte(rng.pick([0x2E5A34, 0x24467A, 0x33373A, 0xB8982A]));
    line.add_box(mesh, x - 0.02..x + 0.54, 0.12..0.79, 0.95..1.02, lid);
}
