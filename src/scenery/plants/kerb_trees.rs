//! The trees that stand in the pavements of a generated town, and their pits.

use fastrand::Rng;
use glam::{DVec2, DVec3, dvec2};

use super::models::Species;
use super::planted::PlantedTree;
use crate::geom::{Aabb, Material, Mesh, Quad, Surface};
use crate::roads::HEADROOM_M;
use crate::scenery::buildings::{BuildingFootprint, FootprintIndex};
use crate::scenery::{RngExt, TownArea, TownStreet};
use crate::terrain::Ground;

/// The shares of the side streets and of the main streets that are lined with trees.
const LINED_SHARES: [f64; 2] = [0.45, 0.7];
/// A row is all of one age, and a few of its trees have died.
const ROW_HEIGHTS_M: [f64; 2] = [8.6, 10.2];
const SURVIVING_SHARE: f64 = 0.9;
/// A tree needs free ground of this size along the kerb and across it, which keeps it out of driveways and facades.
const ROOM_M: DVec2 = dvec2(7.0, 5.4);
/// The road on a bridge lies at least this far above the top of a tree.
const DECK_CLEARANCE_M: f64 = 2.0;
const SOIL: Surface = Surface::matte(0x342C24);
const EDGING: Surface = Surface::new(Material::Metal, 0x3A3A3A);

pub(in crate::scenery) struct TreePit {
    /// The foot of the trunk, on the pavement.
    pub foot: DVec3,
    /// The unit vector away from the road.
    outward: DVec2,
}

impl TreePit {
    /// Whether an edit has left the kerb as it was, at the pit and for as far each way as a junction would need.
    pub(in crate::scenery) fn is_undisturbed(&self, grounds: [&Ground; 2]) -> bool {
        const STEP_M: f64 = 3.0;
        const REACH_M: f64 = 4.0;
        const TOLERANCE_M: f64 = 0.03;
        (-4..=4).map(|step| self.foot.truncate() + self.outward.perp() * (STEP_M * f64::from(step))).all(|at| {
            let [before, after] =
                grounds.map(|it| dvec2(it.distance_to_road(at, REACH_M).unwrap_or(REACH_M), it.height(at, 0.0)));
            before.abs_diff_eq(after, TOLERANCE_M)
        })
    }
}

pub(in crate::scenery) fn plant_kerb_trees(
    ground: &Ground,
    streets: &[TownStreet],
    towns: &[TownArea],
    built: &FootprintIndex,
    rng: &mut Rng,
) -> Vec<(PlantedTree, TreePit)> {
    let mut trees = Vec::new();
    for street in streets.iter().filter(|street| towns.iter().any(|town| street.lies_in(town))) {
        let is_lined = rng.chance(LINED_SHARES[usize::from(street.is_main)]);
        let row_height_m = rng.between(ROW_HEIGHTS_M[0], ROW_HEIGHTS_M[1]);
        for &(foot, outward) in street.tree_places.iter().filter(|_| is_lined) {
            let (height_m, seed) = (row_height_m * rng.between(0.94, 1.06), rng.u64(..));
            let room = BuildingFootprint::rectangle(foot.truncate(), outward, ROOM_M.x, ROOM_M.y);
            let crown = Aabb::around(foot.truncate(), ROOM_M.y / 2.0);
            let roads_below = |above_m: f64| ground.carriageway_outlines(crown, 0.0, foot.z..foot.z + above_m).len();
            let is_under_sky = || roads_below(height_m + DECK_CLEARANCE_M) == roads_below(HEADROOM_M.into());
            if rng.chance(SURVIVING_SHARE) && built.is_free(&room) && is_under_sky() {
                let tree = PlantedTree { foot: foot.truncate(), height_m, species: Species::StreetPlane, seed };
                trees.push((tree, TreePit { foot, outward }));
            }
        }
    }
    trees
}

/// Adds a pit to a mesh whose positions are relative to `origin`.
pub(in crate::scenery) fn mesh_tree_pit(pit: &TreePit, origin: DVec3, mesh: &mut Mesh) {
    /// The pit is thick enough to show above a pavement that slopes.
    const HALF_THICKNESS_M: f64 = 0.04;
    let corner = |(out_m, along_m): (f64, f64)| {
        (pit.foot - origin + pit.outward.rotate(dvec2(out_m, along_m)).extend(-HALF_THICKNESS_M)).as_vec3()
    };
    let base = Quad([(-0.17, -0.55), (0.42, -0.55), (0.42, 0.55), (-0.17, 0.55)].map(corner));
    mesh.extrude(base, 2.0 * HALF_THICKNESS_M as f32, EDGING);
    mesh.quad(base.sub_quad(0.05..0.95, 0.03..0.97, 2.1 * HALF_THICKNESS_M as f32), SOIL);
}
