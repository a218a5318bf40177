//! A piece of street furniture, which is modelled in its own coordinates and then placed in a tile.

use glam::{Affine3A, DVec2, DVec3, Vec2, Vec3};

use super::tile::RoadTile;
use crate::geom::{Material, Mesh, Surface};

pub(super) const SIGN_WHITE: Surface = Surface::matte(0xF4F4F0);
pub(super) const STEEL: Surface = Surface::new(Material::Metal, 0x6C7176);

/// The mesh has its foot at the origin, and faces along +x.
pub(super) struct RoadFixture {
    pub foot: DVec3,
    pub facing: Vec2,
    pub mesh: Mesh,
}

impl RoadFixture {
    pub(super) fn new(foot: DVec3, facing: DVec2) -> Self {
        Self { foot, facing: facing.as_vec2(), mesh: Mesh::default() }
    }

    pub(super) fn add_pole(&mut self, radius_m: f32, height_m: f32) {
        let profile = [(radius_m, -0.3), (radius_m * 0.75, height_m), (0.0, height_m + 0.02)];
        self.mesh.lathe(Vec3::ZERO, Vec3::Z, &profile, 8, STEEL);
    }

    pub(super) fn add_to_tile(self, tile: &mut RoadTile) {
        let turn = Affine3A::from_rotation_z(self.facing.to_angle());
        let foot = tile.to_local(self.foot);
        tile.structures.append(&self.mesh, |mut vertex| {
            vertex.position = (foot + turn.transform_point3(vertex.position.into())).into();
            let normal = turn.transform_vector3(vertex.normal.map(f32::from).into());
            vertex.normal = normal.to_array().map(|part| part as i8);
            vertex
        });
    }
}
