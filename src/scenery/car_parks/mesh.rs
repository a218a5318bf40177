//! Meshes a car park: its asphalt, cut back from the roads, with a kerb round it and lines between its spaces.

use glam::{DVec2, DVec3, Vec3};

use super::layout::{SPACE_LENGTH_M, THICKNESS_M};
use crate::geom::{Aabb, CarParkRow, Material, Mesh, Quad, Segment, Surface, ring_edges};
use crate::roads::PAVEMENT_WIDTH_M;
use crate::scenery::draping::{add_draped_plan, clear_of_roads};
use crate::scenery::mapped::MappedPolygon;
use crate::terrain::Ground;

const ASPHALT: Surface = Surface::new(Material::Asphalt, 0x5C5B5A);
const KERB: Surface = Surface::matte(0x96938C);
const LINE: Surface = Surface::matte(0xBEBEB6);
const LINE_HALF_WIDTH_M: f64 = 0.05;
const LINE_LIFT_M: f32 = 0.01;
const KERB_WIDTH_M: f64 = 0.15;
/// The kerb is as low as a footpath is thick, since the map does not say where cars and people cross it.
const KERB_LIFT_M: f32 = 0.015;
const KERB_DEPTH_M: f32 = 0.4;
const KERBSTONE_M: f64 = 4.5;

pub(in crate::scenery) fn mesh_car_park(
    (outline, rows): (&MappedPolygon, &[CarParkRow]),
    ground: &Ground,
    origin: DVec3,
    mesh: &mut Mesh,
) {
    let place = |at: DVec2| (at.extend(ground.height(at, 0.0) + THICKNESS_M) - origin).as_vec3();
    let heights_m = outline.outer.iter().map(|&at| ground.height(at, 0.0));
    let (low_m, high_m) = heights_m.fold((f64::MAX, f64::MIN), |(low, high), at| (low.min(at), high.max(at)));
    // The asphalt ends under a pavement.
    let whole = Vec::from_iter(outline.rings().cloned());
    for plan in clear_of_roads(&whole, ground, PAVEMENT_WIDTH_M - KERB_WIDTH_M, low_m..high_m) {
        add_draped_plan(mesh, &plan, ASPHALT, (origin, place));
        plan.iter().flat_map(|ring| ring_edges(ring)).for_each(|edge| add_kerb(mesh, edge, place));
    }
    for row in rows {
        let Some((first, last)) = row.spaces.first().zip(row.spaces.last()) else { continue };
        let step = (last.centre - first.centre).truncate().normalize_or_zero() * row.space_width_m / 2.0;
        let between = row.spaces.iter().map(|it| it.centre.truncate() - step).chain([last.centre.truncate() + step]);
        let half = DVec2::new(SPACE_LENGTH_M / 2.0, LINE_HALF_WIDTH_M);
        for middle in between {
            let corners = Aabb { min: -half, max: half }.corners().map(|corner| middle + first.inward.rotate(corner));
            mesh.quad(Quad(corners.map(|corner| place(corner) + Vec3::Z * LINE_LIFT_M)), LINE);
        }
    }
}

fn add_kerb(mesh: &mut Mesh, edge: Segment, place: impl Fn(DVec2) -> Vec3) {
    let (stones, out) = ((edge.length_m() / KERBSTONE_M).ceil(), (edge.outward() * KERB_WIDTH_M).as_vec2().extend(0.0));
    let joints: Vec<Vec3> = (0..=stones as u32)
        .map(|rank| place(edge.from.lerp(edge.to, f64::from(rank) / stones)) + Vec3::Z * KERB_LIFT_M)
        .collect();
    for &[from, to] in joints.array_windows() {
        let down = Vec3::NEG_Z * KERB_DEPTH_M;
        mesh.quad(Quad([from + out, to + out, to, from]), KERB);
        mesh.quad(Quad([from + out + down, to + out + down, to + out, from + out]), KERB);
    }
}
