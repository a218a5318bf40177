//! Meshes a footpath as a paved ribbon, whose edges reach down into the land.

use glam::{DVec2, DVec3, Vec3};

use crate::geom::{Footpath, Material, Mesh, Polyline, Segment, Surface};

const PAVING: Surface = Surface::new(Material::Paving, 0x9A9282);
/// The edges slope out this far and down this far.
const SKIRT_M: [f64; 2] = [0.35, 0.45];
/// The ribbon lies a little under the height that people walk at, so that it ends under a pavement.
const SINK_M: f64 = 0.02;

pub(in crate::scenery) fn mesh_footpath(path: &Footpath, origin: DVec3, mesh: &mut Mesh) {
    let (line, half_m) = (Polyline::new(path.points.clone()), path.width_m / 2.0);
    let [skirt, edge] = [(half_m + SKIRT_M[0], SKIRT_M[1]), (half_m, SINK_M)];
    let [left, right] = [1.0, -1.0].map(|side| [skirt, edge].map(|(out_m, down_m)| (side * out_m, down_m)));
    for (band, surface) in
        [(left, PAVING.shaded(0.8)), ([left[1], right[1]], PAVING), ([right[1], right[0]], PAVING.shaded(0.8))]
    {
        let row = |(at, point): (usize, &DVec3)| -> Vec<Vec3> {
            band.map(|(left_m, down_m)| {
                (*point + (line.tangent(at).perp() * left_m).extend(-down_m) - origin).as_vec3()
            })
            .into()
        };
        mesh.loft(&line.points().iter().enumerate().map(row).collect::<Vec<_>>(), false, surface);
    }
}

/// The anticlockwise rectangle that each segment of a line covers at some width.
pub(in crate::scenery) fn paved_rings(
    line: impl Iterator<Item = DVec2> + Clone,
    width_m: f64,
) -> impl Iterator<Item = [DVec2; 4]> {
    line.clone().zip(line.skip(1)).map(move |(from, to)| {
        let aside = Segment::new(from, to).direction().perp() * width_m / 2.0;
        [from - aside, to - aside, to + aside, from + aside]
    })
}
