//! Places the trees and shrubs that people plant: along streets, and in gardens and parks.

use std::f64::consts::TAU;

use fastrand::Rng;
use glam::DVec2;

use super::models::Species;
use crate::geom::GridIndex;
use crate::scenery::buildings::{BuildingFootprint, FootprintIndex};
use crate::scenery::{RngExt, TownArea, TownStreet};
use crate::terrain::Ground;

/// The rough limit on the number of roadside trees, which are all placed before the first frame.
const MAX_ROADSIDE_TREES: f64 = 3000.0;
pub(super) const ROW_SPACING_M: f64 = 15.0;
/// The distance from the kerb to a row of roadside trees.
pub(super) const ROW_TO_KERB_M: f64 = 4.6;
/// The least distance from a trunk to a kerb, at which the tree's crown clears a lorry.
pub(super) const KERB_CLEARANCE_M: f64 = 3.8;
/// One tree at most stands in each square of this size.
const TREE_CELL_M: f64 = 5.0;
const SHRUBS_PER_PARK: u32 = 30;
const TOWN_AREA_PER_SHRUB_M2: f64 = 260.0;

pub(in crate::scenery) struct PlantedTree {
    pub foot: DVec2,
    pub height_m: f64,
    pub species: Species,
    pub seed: u64,
}

pub(in crate::scenery) fn plant_trees(
    ground: &Ground,
    streets: &[TownStreet],
    towns: &[TownArea],
    built: &FootprintIndex,
    rng: &mut Rng,
) -> Vec<PlantedTree> {
    let mut planter = TreePlanter { ground, built, rng, taken: GridIndex::new(TREE_CELL_M), trees: Vec::new() };
    // Only streets inside a town are lined with trees. The country between towns has only wild plants.
    let is_lined = |street: &&TownStreet| towns.iter().any(|town| street.lies_in(town));
    let road_m: f64 = streets.iter().filter(is_lined).map(TownStreet::length_m).sum();
    let lined_share = (MAX_ROADSIDE_TREES * ROW_SPACING_M / (2.0 * road_m)).min(1.0);
    streets.iter().filter(is_lined).for_each(|street| planter.plant_rows(street, lined_share));
    for town in towns {
        for park in town.parks {
            planter.plant(park.centre, Species::Oak, 13.0);
            planter.scatter_trees(park.centre, park.radius_m, 260.0, 0.15);
            planter.scatter_shrubs(park.centre, park.radius_m, SHRUBS_PER_PARK);
        }
        planter.scatter_trees(town.centre, town.radius_m, 480.0, 0.1);
        planter.scatter_shrubs(
            town.centre,
            town.radius_m,
            (TAU / 2.0 * town.radius_m.powi(2) / TOWN_AREA_PER_SHRUB_M2) as u32,
        );
    }
    planter.trees
}

/// The species and the height of a row of trees, if this part of a street is among the `share` that has one.
pub(super) fn choose_row(street: &TownStreet, share: f64, rng: &mut Rng) -> Option<(Species, f64)> {
    rng.chance(if street.is_main { share } else { share * 0.6 }).then(|| match street.is_main && rng.chance(0.25) {
        true => (Species::Poplar, 17.0),
        false => (rng.pick([Species::Lime, Species::Lime, Species::Lime, Species::Beech]), 9.5),
    })
}

struct TreePlanter<'a> {
    ground: &'a Ground,
    built: &'a FootprintIndex,
    rng: &'a mut Rng,
    /// Whether each square of side [`TREE_CELL_M`] has a tree.
    taken: GridIndex<bool>,
    trees: Vec<PlantedTree>,
}

impl TreePlanter<'_> {
    /// Plants rows of trees on both verges, along a fraction of the street's length. Each row is of one species.
    fn plant_rows(&mut self, street: &TownStreet, share: f64) {
        const TREES_PER_ROW: u32 = 8;
        let count = (street.length_m() / ROW_SPACING_M) as u32;
        for first in (0..count).step_by(TREES_PER_ROW as usize) {
            let Some((species, height_m)) = choose_row(street, share, self.rng) else { continue };
            for along_m in (first..count.min(first + TREES_PER_ROW)).map(|tree| (f64::from(tree) + 0.5) * ROW_SPACING_M)
            {
                for side in [-1.0, 1.0] {
                    self.plant(street.point_behind_kerb(along_m, side, ROW_TO_KERB_M), species, height_m);
                }
            }
        }
    }

    fn scatter_trees(&mut self, centre: DVec2, radius_m: f64, area_per_tree_m2: f64, spruce_share: f64) {
        for _ in 0..(TAU / 2.0 * radius_m * radius_m / area_per_tree_m2) as u32 {
            let at = self.random_point_in_disc(centre, radius_m);
            let (species, height_m) = if self.rng.chance(spruce_share) {
                (self.rng.pick([Species::Spruce, Species::Spruce, Species::Fir, Species::Pine]), 17.0)
            } else {
                self.rng.pick([
                    (Species::Oak, 13.0),
                    (Species::Beech, 15.0),
                    (Species::Lime, 12.0),
                    (Species::Birch, 14.0),
                ])
            };
            let maturity = self.rng.between(0.65, 1.2);
            self.plant(at, species, height_m * maturity);
        }
    }

    fn scatter_shrubs(&mut self, centre: DVec2, radius_m: f64, count: u32) {
        for _ in 0..count {
            let (at, height_m) = (self.random_point_in_disc(centre, radius_m), self.rng.between(1.4, 3.2));
            self.plant(at, Species::Shrub, height_m);
        }
    }

    fn random_point_in_disc(&mut self, centre: DVec2, radius_m: f64) -> DVec2 {
        centre + DVec2::from_angle(self.rng.between(0.0, TAU)) * radius_m * self.rng.f64().sqrt()
    }

    fn plant(&mut self, at: DVec2, species: Species, height_m: f64) {
        // The random numbers are drawn even if the tree does not fit, so that later trees do not change.
        let (growth, seed) = (self.rng.between(0.88, 1.12), self.rng.u64(..));
        // A shrub is widest at the ground, so it must keep further from roads and buildings than a trunk.
        let spread_m = if species == Species::Shrub { 0.7 * height_m } else { 0.0 };
        let crown_m = (0.45 * height_m).max(2.0 * spread_m);
        let crown = BuildingFootprint::rectangle(at, DVec2::X, crown_m, crown_m);
        if self.ground.distance_to_road(at, KERB_CLEARANCE_M + spread_m).is_some() || !self.built.is_free(&crown) {
            return;
        }
        if !std::mem::replace(self.taken.value_at_mut(at), true) {
            self.trees.push(PlantedTree { foot: at, height_m: height_m * growth, species, seed });
        }
    }
}
