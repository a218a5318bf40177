//! A square tower with a spire, which rises from the roomiest part of a church's roof.

use glam::Vec3;

use super::builder::{BuildingMeshBuilder, incircles};
use super::window_layout::shaded_wall_surface;
use crate::geom::Quad;
use crate::scenery::buildings::building::Facade;

/// A building gets no steeple unless a circle of this radius fits on its plan.
const STEEPLE_ROOM_M: f32 = 3.5;

pub(super) fn add_steeple(builder: &mut BuildingMeshBuilder, facade: &Facade) {
    let building = builder.building;
    let places = incircles(&builder.triangulate(&building.plan, building.eaves_m));
    let Some(place) = places.first().filter(|place| place.radius_m >= STEEPLE_ROOM_M) else { return };
    let (half_side_m, along) = ((place.radius_m * 0.55).min(4.0), builder.long_axis());
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
    let base = corners.map(|(x, y)| place.centre + (along * x + Vec3::Z.cross(along) * y) * half_side_m);
    let (rise, tip) = (Vec3::Z * half_side_m * 5.0, place.centre + Vec3::Z * half_side_m * 9.5);
    for (from, to) in (0..4).map(|side| (base[side], base[(side + 1) % 4])) {
        builder.mesh.wall(Quad([from, to, to + rise, from + rise]), 0.0..1.0, 1.0..4.0, shaded_wall_surface(facade), 0);
        builder.mesh.face(&[from + rise, to + rise, tip], building.roof.covering);
    }
}
