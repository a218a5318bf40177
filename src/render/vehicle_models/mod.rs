//! The shapes of vehicles, built in code.
//!
//! A model fills its kind's [`Body`](crate::traffic::Body) box: the origin is the middle of the footprint, +x is
//! forward, +y left and +z up. Only the left half is modelled, and the right is its mirror image.

mod bus;
mod car;
mod lorry;
mod van;
mod workshop;

use glam::{Vec2, vec3};

use self::workshop::{Detail, Workshop};
use crate::geom::{Material, Mesh, Quad, Surface};
use crate::traffic::VehicleKind;

pub(crate) struct VehicleModel {
    pub near: Mesh,
    /// The same outline, glass and lamps in far fewer triangles, for beyond a hundred metres or so.
    pub far: Mesh,
    /// A painted block of ten triangles, for where it is a few pixels long.
    pub distant: Mesh,
    /// What the left front wheel's vertices turn about; the right wheel's is at -y.
    pub steering_pivot: Vec2,
}

impl VehicleModel {
    pub(crate) fn of(kind: VehicleKind) -> Self {
        let build = |detail| {
            let mut workshop = Workshop::new(kind.body(), detail);
            match kind {
                VehicleKind::Car => car::build(&mut workshop),
                VehicleKind::Van => van::build(&mut workshop),
                VehicleKind::Bus => bus::build(&mut workshop),
                VehicleKind::Lorry => lorry::build(&mut workshop),
            }
            workshop.finish()
        };
        let ((near, steering_pivot), (far, _)) = (build(Detail::Near), build(Detail::Far));
        let (mut distant, body) = (Mesh::default(), kind.body());
        let floor = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
            .map(|(x, y)| vec3(x * body.length_m, y * body.width_m, 0.2));
        // Darker than the paint, for the glass and the tyres that it stands in for.
        distant.slab(Quad(floor), body.height_m * 0.88 - 0.2, Surface::new(Material::Paint, 0xD8D8D8));
        Self { near, far, distant, steering_pivot }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_model_fills_its_body_and_no_more() {
        for kind in VehicleKind::ALL {
            let (model, body) = (VehicleModel::of(kind), kind.body());
            let corner = vec3(body.length_m / 2.0, body.width_m / 2.0, body.height_m);
            let (min, max) = model.near.bounds();
            assert!(
                max.abs_diff_eq(corner, 0.02) && min.abs_diff_eq(-corner.with_z(0.0), 0.02),
                "{kind:?}: {min} {max}"
            );
            assert!(model.far.bounds().1.cmple(corner + 0.02).all(), "{kind:?}");
            assert!(model.far.indices.len() * 3 < model.near.indices.len(), "{kind:?}");
        }
    }

    #[test]
    fn lamps_are_at_the_proper_corners() {
        for model in VehicleKind::ALL.map(VehicleModel::of) {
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
