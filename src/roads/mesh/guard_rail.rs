//! Meshes a crash barrier: a steel beam with two corrugations, on posts.

use glam::{DVec2, DVec3, Vec3, vec3};

use super::fixture::RoadFixture;
use super::tile::RoadTile;
use crate::geom::{Material, Surface, TileDetail};
use crate::roads::streetside::cross_section::shifted;

const STEEL: Surface = Surface::new(Material::Metal, 0x989C9E);
/// The beam's cross-section from the bottom up, as distances toward the road and heights. Far off it is flat.
const BEAM_M: [(f64, f64); 9] = [
    (0.0, 0.44),
    (0.02, 0.46),
    (0.08, 0.5),
    (0.075, 0.54),
    (0.005, 0.595),
    (0.075, 0.65),
    (0.08, 0.69),
    (0.02, 0.73),
    (0.0, 0.75),
];
const FLAT_BEAM_M: [(f64, f64); 2] = [(0.04, 0.44), (0.04, 0.75)];
const BACK_M: [(f64, f64); 2] = [(0.0, 0.44), (0.0, 0.75)];
const POST_SPACING_M: f64 = 2.5;

/// Adds a barrier along points on the ground, each with the direction away from the road. The road is on their left.
pub(super) fn add_guard_rail(feet: &[(DVec3, DVec2)], detail: TileDetail, tile: &mut RoadTile) {
    let is_near = detail == TileDetail::Near;
    let beam: &[(f64, f64)] = if is_near { &BEAM_M } else { &FLAT_BEAM_M };
    for (beam, is_back) in [(beam, false), (&BACK_M[..], true)] {
        let section = |&(foot, outward): &(DVec3, DVec2)| -> Vec<Vec3> {
            let points =
                beam.iter().map(|&(inward_m, up_m)| tile.to_local(shifted(foot, outward, -inward_m) + DVec3::Z * up_m));
            if is_back { points.rev().collect() } else { points.collect() }
        };
        let rows: Vec<_> = feet.iter().map(section).collect();
        tile.structures.loft(&rows, false, if is_back { STEEL.shaded(0.8) } else { STEEL });
    }
    let posts = feet.array_windows().filter(|_| is_near).flat_map(|&[(from, outward), (to, _)]| {
        let count = (from.distance(to) / POST_SPACING_M).round().max(1.0);
        (0..count as u32).map(move |rank| (from.lerp(to, (f64::from(rank) + 0.5) / count), outward))
    });
    for (foot, outward) in posts {
        let mut post = RoadFixture::new(foot, outward);
        post.mesh.cuboid(vec3(0.0, -0.04, -0.5), vec3(0.13, 0.04, 0.74), STEEL.shaded(0.75));
        post.add_to_tile(tile);
    }
}
