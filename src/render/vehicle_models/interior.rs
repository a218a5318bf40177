//! The furniture of a cabin, which is seen through the windows: the floor, the dashboard, the seats and the wheel.

use std::f32::consts::TAU;
use std::ops::Range;

use glam::{FloatExt, Vec2, Vec3, vec3};

use super::builder::VehicleMeshBuilder;
use super::shell::BodyShell;
use crate::geom::{Mesh, Surface};

pub(super) const HEADLINER: Surface = Surface::matte(0x6A6862);
pub(super) const UPHOLSTERY: Surface = Surface::matte(0x3C3D42);
pub(super) const DASHBOARD: Surface = Surface::matte(0x232427);
/// A floor lies this far below a seated person's eyes. That is at the lap, so nobody needs legs.
pub(super) const EYES_TO_FLOOR_M: f32 = 0.6;
/// A backrest leans back by this much for each metre of its height, as the occupants in `occupants.wgsl` do.
const RECLINE: f32 = 0.2;

/// Adds a cushion that leans back, from the middle of its top down.
fn add_cushion(mesh: &mut Mesh, top: Vec3, half_size: Vec3, surface: Surface) {
    const OUTLINE: [(f32, f32); 6] = [(0.5, 0.0), (1.0, 0.8), (-0.5, 1.0), (-1.0, 0.0), (-0.5, -1.0), (1.0, -0.8)];
    let ring = |(down_m, size): (f32, f32)| {
        let middle = top + vec3(RECLINE, 0.0, -1.0) * down_m;
        OUTLINE.map(|(x, y)| middle + vec3(x, y, 0.0) * half_size * size).into()
    };
    mesh.loft(&[(2.0 * half_size.z, 0.95), (0.07, 1.0), (0.01, 0.75), (0.0, 0.0)].map(ring), true, surface);
}

/// Adds a backrest behind a person whose eyes are at `head`, up to the shoulders.
pub(super) fn add_backrest(mesh: &mut Mesh, head: Vec3, surface: Surface) {
    add_cushion(mesh, head - vec3(0.17, 0.0, 0.16), vec3(0.06, 0.22, 0.25), surface);
}

pub(super) fn add_seat(mesh: &mut Mesh, head: Vec3) {
    add_backrest(mesh, head, UPHOLSTERY);
    add_cushion(mesh, head + vec3(-0.19, 0.0, 0.05), vec3(0.045, 0.11, 0.085), UPHOLSTERY);
    mesh.cuboid(head - vec3(0.175, 0.04, 0.2), head - vec3(0.16, -0.04, 0.1), DASHBOARD);
}

/// Adds the floor and the side wall of the well in a body, up to a height.
pub(super) fn add_well(mesh: &mut Mesh, x: Range<f32>, half_width_m: f32, z: Range<f32>) {
    let section = |x: f32| vec![vec3(x, half_width_m, z.end), vec3(x, half_width_m, z.start), vec3(x, 0.0, z.start)];
    mesh.loft(&[section(x.start), section(x.end)], false, DASHBOARD);
}

/// Adds a shelf inside a shell's front or back, from the shell at a height to an edge at `edge_x` that faces the seats.
pub(super) fn add_shelf(mesh: &mut Mesh, shell: &BodyShell, rounds: [f32; 2], (edge_x, z): (f32, f32), crown_m: f32) {
    let rim = |step: u8| {
        let round = rounds[0].lerp(rounds[1], f32::from(step) / 6.0);
        shell.point(round, shell.up_at(round, z).max(0.04))
    };
    let row = |(inward, rise_m): (f32, f32)| {
        let point = |at: Vec3| vec3(at.x.lerp(edge_x, inward), at.y * 0.985_f32.lerp(0.93, inward), at.z + rise_m);
        (0..=6).map(rim).map(point).collect()
    };
    mesh.loft(
        &[(0.02, 0.0), (0.35, 0.8 * crown_m), (0.94, crown_m), (1.0, 0.3 * crown_m), (1.0, -0.5)].map(row),
        false,
        DASHBOARD,
    );
}

/// Places a driver behind a wheel, with a dashboard under the windscreen of `shell`, which begins at `sill_m`.
pub(super) fn add_driving_position(model: &mut VehicleMeshBuilder, shell: &BodyShell, head: Vec3, sill_m: f32) {
    model.seat_driver(head);
    model.furnish(|mesh| add_shelf(mesh, shell, [3.0, 2.0], (head.x + 0.72, sill_m - 0.03), 0.06));
    model.furnish_driver_side(|mesh| {
        let (hub, column) = (head + vec3(0.52, 0.0, -0.33), vec3(-0.9, 0.0, 0.42).normalize());
        let tube = [0.0, 1.0, 2.0, 3.0, 4.0].map(|step| Vec2::from_angle(TAU * step / 4.0) * 0.018);
        mesh.lathe(hub, column, &tube.map(|at| (0.175 + at.x, at.y)), 12, DASHBOARD);
        mesh.lathe(hub, column, &[(0.05, -0.25), (0.07, 0.0), (0.0, 0.01)], 6, DASHBOARD);
        mesh.cuboid(hub - vec3(0.01, 0.17, 0.015), hub + vec3(0.01, 0.17, 0.015), DASHBOARD);
    });
}

/// Adds the inner face of a pillar that crosses a shell's side windows.
pub(super) fn add_pillar(mesh: &mut Mesh, shell: &BodyShell, round: Range<f32>, surface: Surface) {
    let row = |up: f32| [round.start, round.end].map(|round| shell.point(round, up) - Vec3::Y * 0.01).into();
    mesh.loft(&[0.05, 0.35, 0.65, 0.9].map(row), false, surface);
}
