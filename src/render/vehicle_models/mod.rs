//! The mesh and the paints of each kind of vehicle, built in code.
//!
//! A model fills its kind's [`VehicleBody`](crate::traffic::VehicleBody) box. The origin is the middle of the
//! footprint, +x is forward, +y is left and +z is up. Only the left half is modelled, and the right half is its mirror
//! image.
//!
//! To add the model of a new [`VehicleKind`], write a file like `van.rs`, and name it in [`VehicleModel::new`] and in
//! [`paints`]. Then add its lamps to `lamp_offsets` in `shaders/vehicle_lights.wgsl`, and lengthen `bodies` in
//! `shaders/common/vehicle_instance.wgsl`.

mod builder;
mod bus;
mod car;
mod lorry;
mod van;

use glam::{Vec2, vec3};

use self::builder::{MeshDetail, VehicleMeshBuilder};
use crate::geom::{Material, Mesh, Quad, Surface};
use crate::traffic::VehicleKind;

pub(crate) struct VehicleModel {
    /// The mesh in full detail.
    pub near: Mesh,
    /// A mesh with the same outline, glass and lamps in far fewer triangles, for distances beyond about 100 m.
    pub far: Mesh,
    /// A painted box of ten triangles, for a vehicle that is only a few pixels long.
    pub distant: Mesh,
    /// The point that the left front wheel steers about. The right wheel's pivot is its mirror image.
    pub steering_pivot: Vec2,
}

impl VehicleModel {
    /// The number of levels of detail.
    pub(crate) const LODS: usize = 3;

    /// The meshes, from the most detailed to the least.
    pub(crate) fn lods(&self) -> [&Mesh; Self::LODS] {
        [&self.near, &self.far, &self.distant]
    }

    pub(crate) fn new(kind: VehicleKind) -> Self {
        let build = |detail| {
            let mut builder = VehicleMeshBuilder::new(kind.body(), detail);
            match kind {
                VehicleKind::Car => car::build(&mut builder),
                VehicleKind::Van => van::build(&mut builder),
                VehicleKind::Bus => bus::build(&mut builder),
                VehicleKind::Lorry => lorry::build(&mut builder),
            }
            builder.finish()
        };
        let ((near, steering_pivot), (far, _)) = (build(MeshDetail::Near), build(MeshDetail::Far));
        let (mut distant, body) = (Mesh::default(), kind.body());
        let floor = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
            .map(|(x, y)| vec3(x * body.length_m, y * body.width_m, 0.2));
        // The box is darker than the paint, because it also stands for the glass and the tyres.
        distant.extrude(Quad(floor), body.height_m * 0.88 - 0.2, Surface::new(Material::Paint, 0xD8D8D8));
        Self { near, far, distant, steering_pivot }
    }
}

/// The sRGB colours in which a kind of vehicle is painted. A colour that is listed twice is twice as common.
pub(crate) fn paints(kind: VehicleKind) -> &'static [u32] {
    match kind {
        VehicleKind::Car => car::PAINTS,
        VehicleKind::Van => van::PAINTS,
        VehicleKind::Bus => bus::PAINTS,
        VehicleKind::Lorry => lorry::PAINTS,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::Aabb;

    #[test]
    fn every_vehicle_model_fills_its_body_box_exactly() {
        for kind in VehicleKind::ALL {
            let (model, body) = (VehicleModel::new(kind), kind.body());
            let corner = vec3(body.length_m / 2.0, body.width_m / 2.0, body.height_m);
            let Aabb { min, max } = model.near.aabb();
            assert!(
                max.abs_diff_eq(corner, 0.02) && min.abs_diff_eq(-corner.with_z(0.0), 0.02),
                "{kind:?}: {min} {max}"
            );
            assert!(model.far.aabb().max.cmple(corner + 0.02).all(), "{kind:?}");
            assert!(model.far.indices.len() * 3 < model.near.indices.len(), "{kind:?}");
        }
    }

    #[test]
    fn headlamps_are_in_front_brake_lamps_behind_and_blinkers_on_their_own_side() {
        for model in VehicleKind::ALL.map(VehicleModel::new) {
            for mesh in [model.near, model.far] {
                let all = |material: Material, holds: fn([f32; 3]) -> bool| {
                    let mut lamp = mesh.vertices.iter().filter(|vertex| vertex.material == material as u8).peekable();
                    lamp.peek().is_some() && lamp.all(|vertex| holds(vertex.position))
                };
                assert!(all(Material::HeadLamp, |[x, _, _]| x > 0.0) && all(Material::BrakeLamp, |[x, _, _]| x < 0.0));
                assert!(all(Material::LeftBlinker, |[_, y, _]| y > 0.0));
                assert!(all(Material::RightBlinker, |[_, y, _]| y < 0.0));
            }
        }
    }
}
