//! Flat roofs over any plan, with their parapets and machinery, and open canopies.

use std::f32::consts::SQRT_2;

use glam::{DVec2, Vec3};

use super::builder::{BuildingMeshBuilder, FASCIA, Incircle, incircles};
use super::straight_skeleton::corner_velocities;
use crate::geom::{Quad, Surface, TileDetail, ring_edges};
use crate::scenery::RngExt;

const PARAPET_HEIGHT_M: f64 = 0.7;
const PARAPET_WIDTH_M: f64 = 0.35;
/// The grey metal of rooftop machinery and of a canopy's posts.
const METALWORK: Surface = Surface::matte(0xB4B6B6);
/// The most places on one roof that hold a stair head or machinery.
const MAX_ROOFTOP_PLACES: usize = 4;
/// The radius of free roof that a stair head or a machine needs.
const ROOFTOP_PLACE_RADIUS_M: f32 = 2.2;
const CANOPY_THICKNESS_M: f64 = 0.5;
const CANOPY_POST_RADIUS_M: f32 = 0.14;

/// Adds a flat roof. `wall` is the surface of the parapet and of the stair head.
pub(super) fn add_flat_roof(builder: &mut BuildingMeshBuilder, wall: Surface) {
    let building = builder.building;
    let triangles = builder.add_level_face(&building.plan, building.eaves_m, building.roof.covering);
    if builder.detail != TileDetail::Distant && building.roof.has_fittings {
        building.plan.iter().for_each(|ring| add_parapet(builder, ring, wall));
        add_rooftop_boxes(builder, &incircles(&triangles), wall);
    }
}

/// Adds the outer face, the top and the inner face of a low wall round the roof. Its corners are mitred.
fn add_parapet(builder: &mut BuildingMeshBuilder, ring: &[DVec2], wall: Surface) {
    let (low_m, high_m) = (builder.building.eaves_m, builder.building.eaves_m + PARAPET_HEIGHT_M);
    // A ring with a needle-sharp corner has no room for a mitre, so its parapet has no thickness.
    let velocities = corner_velocities(ring).unwrap_or_else(|| vec![DVec2::ZERO; ring.len()]);
    let inner_ring: Vec<DVec2> =
        ring.iter().zip(velocities).map(|(&at, inward)| at + inward * PARAPET_WIDTH_M).collect();
    for (outer, inner) in ring_edges(ring).zip(ring_edges(&inner_ring)) {
        let [outer, inner] = [outer, inner].map(|edge| builder.vertical_quad(edge, low_m, high_m));
        builder.mesh.quad(outer, wall);
        builder.mesh.quad(Quad([outer.0[3], outer.0[2], inner.0[2], inner.0[3]]), wall.shaded(1.05));
        builder.mesh.quad(inner.reversed(), wall);
    }
}

/// Puts a stair head in the roomiest place on the roof, a pair of machines in the next, and one machine in each other.
fn add_rooftop_boxes(builder: &mut BuildingMeshBuilder, places: &[Incircle], wall: Surface) {
    let along = builder.long_axis();
    let roomy = places.iter().take(MAX_ROOFTOP_PLACES).take_while(|place| place.radius_m > ROOFTOP_PLACE_RADIUS_M);
    for (rank, &Incircle { centre, radius_m }) in roomy.enumerate() {
        let scale = builder.rng.between(0.7, 1.0) as f32;
        let half_length_m = (radius_m / SQRT_2).min(if rank == 0 { 3.0 } else { 1.6 }) * scale;
        match rank {
            0 => builder.add_box(centre, along * half_length_m, half_length_m * 0.7, 2.7, wall),
            1 => {
                for side in [-1.0, 1.0] {
                    let (foot, half_m) = (centre + along * side * half_length_m * 0.85, half_length_m * 0.55);
                    builder.add_box(foot, along * half_m, half_m * 0.8, 1.0, METALWORK);
                }
            }
            _ => builder.add_box(centre, along * half_length_m, half_length_m * 0.7, 1.2, METALWORK),
        }
    }
}

/// Adds a flat roof with no walls, which stands on a post at each corner.
pub(super) fn add_canopy(builder: &mut BuildingMeshBuilder) {
    let building = builder.building;
    let (top_m, underside_m) = (building.eaves_m, building.eaves_m - CANOPY_THICKNESS_M);
    builder.add_level_face(&building.plan, top_m, building.roof.covering);
    for [a, b, c] in builder.triangulate(&building.plan, underside_m) {
        builder.mesh.face(&[c, b, a], FASCIA);
    }
    let post_m = (top_m - building.ground_floor_m) as f32 + 0.6;
    for edge in building.plan.iter().flat_map(|ring| ring_edges(ring)) {
        builder.mesh.quad(builder.vertical_quad(edge, underside_m, top_m), FASCIA);
        let foot = builder.local(edge.from, building.ground_floor_m - 1.0);
        builder.mesh.lathe(foot, Vec3::Z, &[(CANOPY_POST_RADIUS_M, 0.0), (CANOPY_POST_RADIUS_M, post_m)], 4, METALWORK);
    }
}
