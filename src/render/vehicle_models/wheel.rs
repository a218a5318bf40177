//! The mesh of a wheel: a tyre with a rounded shoulder, and a rim with spokes or a steel disc.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};

use crate::geom::{Material, Mesh, Surface};

const TYRE: Surface = Surface::matte(0x1D1D1F);
const HOLLOW: Surface = Surface::matte(0x0B0B0C);
const ALLOY: Surface = Surface::new(Material::Metal, 0xB4B7BB);
const SIDES: u8 = 24;

#[derive(Clone, Copy)]
pub(super) struct Wheel {
    pub radius_m: f32,
    pub width_m: f32,
    /// The number of spokes, or zero for a steel disc with a ring of holes.
    pub spokes: u8,
}

impl Wheel {
    /// A left wheel with the middle of its outer face at `hub`, for a vehicle that is too far away to show its rim.
    pub(super) fn simple_mesh(self, hub: Vec3) -> Mesh {
        let mut mesh = Mesh::default();
        mesh.lathe(hub, Vec3::Y, &[(self.radius_m, -self.width_m), (self.radius_m, 0.0)], 8, TYRE);
        mesh.face(&self.disc(hub, 8, 1.0, 0.0), TYRE);
        mesh.face(&self.disc(hub, 6, 0.62, 0.008), ALLOY.shaded(0.62));
        mesh
    }

    pub(super) fn mesh(self, hub: Vec3) -> Mesh {
        let (mut mesh, rim) = (Mesh::default(), if self.spokes > 0 { 0.7 } else { 0.58 });
        let mut turn = |profile: &[(f32, f32)], surface| {
            let profile: Vec<_> = profile.iter().map(|&(share, out_m)| (share * self.radius_m, out_m)).collect();
            mesh.lathe(hub, Vec3::Y, &profile, SIDES, surface);
        };
        turn(
            &[(0.0, -self.width_m), (1.0, -self.width_m), (1.0, -0.04), (0.95, -0.008), (0.84, 0.0), (rim, -0.014)],
            TYRE,
        );
        turn(&[(rim, -0.014), (rim - 0.03, -0.004), (rim - 0.07, -0.03)], ALLOY);
        if self.spokes == 0 {
            turn(&[(rim - 0.07, -0.03), (0.32, -0.02), (0.2, 0.0), (0.0, 0.0)], ALLOY.shaded(0.85));
            for angle_rad in (0..8u8).map(|hole| TAU * f32::from(hole) / 8.0) {
                let corners = [(0.0, 0.36), (-0.14, 0.42), (0.0, 0.48), (0.14, 0.42)];
                mesh.face(&corners.map(|(turned, share)| self.on_face(hub, angle_rad + turned, share, -0.016)), HOLLOW);
            }
            return mesh;
        }
        mesh.face(&self.disc(hub, 12, rim, -0.032), HOLLOW);
        mesh.face(&self.disc(hub, 10, 0.2, -0.002), ALLOY);
        let half_rad = 0.75 / f32::from(self.spokes);
        for angle_rad in (0..self.spokes).map(|spoke| TAU * f32::from(spoke) / f32::from(self.spokes)) {
            for side in [-1.0_f32, 1.0] {
                let corners = [
                    (0.0, 0.1, -0.002),
                    (0.0, rim - 0.04, -0.008),
                    (half_rad, rim - 0.04, -0.022),
                    (4.0 * half_rad, 0.16, -0.016),
                ];
                let mut corners =
                    corners.map(|(turned, share, out_m)| self.on_face(hub, angle_rad + side * turned, share, out_m));
                if side < 0.0 {
                    corners.reverse();
                }
                mesh.face(&corners, ALLOY);
            }
        }
        mesh
    }

    fn on_face(self, hub: Vec3, angle_rad: f32, share: f32, out_m: f32) -> Vec3 {
        hub + vec3(angle_rad.sin(), 0.0, angle_rad.cos()) * self.radius_m * share + Vec3::Y * out_m
    }

    fn disc(self, hub: Vec3, sides: u8, share: f32, out_m: f32) -> Vec<Vec3> {
        (0..sides).map(|side| self.on_face(hub, TAU * f32::from(side) / f32::from(sides), share, out_m)).collect()
    }
}
