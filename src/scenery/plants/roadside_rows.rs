//! The rows of trees along the roads of a scene that has no town.
//!
//! A tree stands wherever its road crosses a line of a fixed lattice, and its row is chosen by the square of the map that
//! it is in. Nothing depends on where a road begins or ends, so an edit moves only the trees along what it has changed.

use std::hash::BuildHasher;

use fastrand::Rng;
use glam::DVec2;
use rustc_hash::FxBuildHasher;

use super::planted::{KERB_CLEARANCE_M, PlantedTree, ROW_SPACING_M, ROW_TO_KERB_M, choose_row};
use crate::scenery::{RngExt, TownStreet};
use crate::terrain::Ground;

/// The trees in a square of this size belong to one row.
const ROW_SQUARE_M: f64 = 120.0;
/// The share of the squares in which a main road has a row.
const LINED_SHARE: f64 = 0.4;
/// The greatest distance from a road's kerb at which an edit to the road changes a tree.
pub(crate) const ROW_REACH_M: f64 = 3.0 * ROW_TO_KERB_M;

pub(in crate::scenery) fn plant_roadside_rows(ground: &Ground, streets: &[TownStreet], seed: u64) -> Vec<PlantedTree> {
    let random_at = |place: DVec2, cell_m: f64| {
        Rng::with_seed(FxBuildHasher.hash_one((seed, (place / cell_m).floor().as_i64vec2().to_array())))
    };
    let mut trees = Vec::new();
    for street in streets {
        for along_m in lattice_crossings_m(street) {
            // The small offset keeps a road that runs along a square's edge on one side of it.
            let place = street.centre.point_at(along_m).truncate() + 0.37;
            let Some((species, height_m)) = choose_row(street, LINED_SHARE, &mut random_at(place, ROW_SQUARE_M)) else {
                continue;
            };
            for foot in [-1.0, 1.0].map(|side| street.point_behind_kerb(along_m, side, ROW_TO_KERB_M)) {
                let rng = &mut random_at(foot, ROW_TO_KERB_M);
                let tree =
                    PlantedTree { foot, height_m: height_m * rng.between(0.88, 1.12), species, seed: rng.u64(..) };
                trees.extend(ground.distance_to_road(foot, KERB_CLEARANCE_M).is_none().then_some(tree));
            }
        }
    }
    trees
}

/// The distances at which a street crosses the lattice's lines that lie most nearly across it.
fn lattice_crossings_m(street: &TownStreet) -> impl Iterator<Item = f64> {
    let segments = street.centre.points().array_windows().zip(street.centre.distances_m().array_windows());
    segments.flat_map(|([from, to], &[from_m, to_m])| {
        let axis = (to - from).truncate().abs().max_position();
        let [first, last] = [from[axis], to[axis]].map(|coordinate_m| coordinate_m / ROW_SPACING_M);
        let lines = first.min(last).ceil() as i64..first.max(last).ceil() as i64;
        lines.map(move |line| from_m + (to_m - from_m) * (line as f64 - first) / (last - first))
    })
}
