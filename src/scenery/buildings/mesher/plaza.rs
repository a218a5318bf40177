//! A plaza: its paving, cut back from the roads, and its furniture.

use glam::{DVec2, DVec3, Vec3};

use super::forecourt::{PAVING, PAVING_DEPTH_M};
use super::furniture::{StreetFurnitureSet, mesh_furniture};
use crate::geom::{Mesh, Quad, Segment, TileDetail, encloses, ring_edges};
use crate::scenery::buildings::Plaza;
use crate::scenery::draping::{add_draped_plan, clear_of_roads};
use crate::terrain::Ground;

/// The paving ends under a pavement, this far from the kerb.
const KERB_CLEARANCE_M: f64 = 0.05;
/// The paving lies a little lower than a forecourt, so that it never shows through one.
const THICKNESS_M: f64 = 0.17;
/// A pavement may end a little short of the paving. An apron, which lies below any road, covers the grass between them.
const APRON_M: f64 = 0.5;
const APRON_DROP_M: f32 = 0.12;

/// Adds a plaza to a mesh whose positions are relative to `origin`.
pub(in crate::scenery) fn mesh_plaza(
    plaza: &Plaza,
    ground: &Ground,
    detail: TileDetail,
    origin: DVec3,
    mesh: &mut Mesh,
) {
    let place = |at: DVec2| (at.extend(ground.height(at, 0.0) + THICKNESS_M) - origin).as_vec3();
    let corners = plaza.outline.corners;
    let level_m = ground.height(plaza.anchor, 0.0);
    let parts = clear_of_roads(&[corners.into()], ground, KERB_CLEARANCE_M, level_m..level_m);
    let Some(plan) = parts.iter().find(|plan| encloses(&plan[0], plaza.anchor)) else { return };
    add_draped_plan(mesh, plan, PAVING, (origin, place));
    if detail != TileDetail::Near {
        return;
    }
    let is_outer = |edge: &Segment| ring_edges(&corners).any(|own| own.distance_m(edge.midpoint()) < 0.01);
    for edge in ring_edges(&plan[0]) {
        let [from, to] = [edge.from, edge.to].map(place);
        mesh.quad(Quad([from - Vec3::Z * PAVING_DEPTH_M, to - Vec3::Z * PAVING_DEPTH_M, to, from]), PAVING);
        if !is_outer(&edge) {
            let (out, along) = (edge.outward() * APRON_M, edge.direction() * APRON_M / 2.0);
            let corners = [edge.from + out - along, edge.to + out + along, edge.to, edge.from];
            mesh.face(&corners.map(|at| place(at) - Vec3::Z * APRON_DROP_M), PAVING);
        }
    }
    // An edit may have laid a road since the furniture was placed.
    let is_on_paving =
        |at: DVec2| encloses(&plan[0], at) && ground.distance_to_road(at, Plaza::FURNITURE_TO_KERB_M).is_none();
    for &(middle, facing) in plaza.furniture.iter().filter(|it| is_on_paving(it.0)) {
        let foot = middle.extend(ground.height(middle, 0.0) + THICKNESS_M);
        mesh_furniture(StreetFurnitureSet::Street, (foot, facing), origin, mesh);
    }
}
