//! What stands on the land: the buildings of a generated town, and trees round any roads.
//!
//! It is a pure function of the ground, the streets and a seed. Nothing stands on a road or on a building.

mod building;
mod facade;
mod footprint;
mod lots;
pub(crate) mod mapped;
mod planting;
mod roof;
mod street;
mod tree;

use std::collections::BTreeMap;

use fastrand::Rng;
use glam::{DVec2, DVec3};

use self::building::Building;
use self::footprint::Occupancy;
pub(crate) use self::street::Street;
use self::tree::{Nursery, Tree};
use crate::geom::Mesh;
use crate::terrain::Ground;

/// Large enough for few draw calls, small enough to cull and to switch detail by.
const TILE_M: f64 = 200.0;

/// Ground that is planted and left free of houses.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Park {
    pub centre: DVec2,
    pub radius_m: f64,
}

/// A town to be built up round the origin.
#[derive(Clone, Copy)]
pub(crate) struct Settlement<'a> {
    pub radius_m: f64,
    pub parks: &'a [Park],
}

/// One square of scenery. Draw `near` or `far`, never both; their vertices are relative to `origin`.
pub(crate) struct SceneryTile {
    pub origin: DVec3,
    pub near: Mesh,
    /// Without frames, sills and branches: for beyond 300 m or so.
    pub far: Mesh,
}

#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Near,
    Far,
}

/// Where everything stands.
pub(crate) struct Scenery {
    buildings: Vec<Building>,
    trees: Vec<Tree>,
    seed: u64,
}

impl Scenery {
    pub(crate) fn lay_out(ground: &Ground, streets: &[Street], town: Option<Settlement>, seed: u64) -> Self {
        let (mut occupancy, mut rng) = (Occupancy::default(), Rng::with_seed(seed));
        let buildings = town.map_or(Vec::new(), |town| lots::build_up(ground, streets, town, &mut occupancy, &mut rng));
        Self { buildings, trees: planting::plant(ground, streets, town, &occupancy, &mut rng), seed }
    }

    pub(crate) fn building_count(&self) -> usize {
        self.buildings.len()
    }

    pub(crate) fn tiles(&self, ground: &Ground) -> Vec<SceneryTile> {
        let mut tiles = BTreeMap::new();
        let mut add = |at: DVec2, draw: &dyn Fn(&mut Mesh, DVec3, Detail)| {
            let cell = (at / TILE_M).floor();
            let tile = tiles.entry(cell.as_i64vec2().to_array()).or_insert_with(|| {
                let centre = (cell + 0.5) * TILE_M;
                SceneryTile {
                    origin: centre.extend(ground.height(centre, 0.0)),
                    near: Mesh::default(),
                    far: Mesh::default(),
                }
            });
            draw(&mut tile.near, tile.origin, Detail::Near);
            draw(&mut tile.far, tile.origin, Detail::Far);
        };
        for building in &self.buildings {
            add(building.footprint.centre(), &|mesh, origin, detail| building.draw(mesh, origin, detail));
        }
        let nursery = Nursery::new(&mut Rng::with_seed(self.seed));
        for tree in &self.trees {
            add(tree.foot.truncate(), &|mesh, origin, detail| nursery.draw(tree, mesh, origin, detail));
        }
        tiles.into_values().collect()
    }
}

/// Draws from a seeded generator.
trait Dice {
    fn between(&mut self, low: f64, high: f64) -> f64;
    fn chance(&mut self, probability: f64) -> bool;
    fn pick<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T;
}

impl Dice for Rng {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.f64()
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.f64() < probability
    }

    fn pick<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T {
        // Drawn as a u32, so that 32-bit and 64-bit machines agree.
        choices[self.u32(..N as u32) as usize]
    }
}

#[cfg(test)]
mod tests {
    use glam::dvec2;

    use super::*;
    use crate::geom::{Corridor, Polyline, Support};
    use crate::terrain::{HeightField, TerrainSettings};

    /// The scenery of a grid of wavy streets 110 m apart, on the default land.
    fn lay_out(town: Option<Settlement>) -> (Ground, Scenery) {
        let field = HeightField::new(&TerrainSettings::default());
        let street = |line: i32, axis: DVec2| {
            let at = |along: f64| axis * along + axis.perp() * (f64::from(line) * 110.0 + 15.0 * (along / 90.0).sin());
            let points = (-250..250).map(|step| at(f64::from(step) * 2.0)).map(|at| at.extend(field.height(at, 0.0)));
            Corridor { points: points.collect(), half_width_m: 3.5, support: Support::Ground }
        };
        let corridors: Vec<_> = (-4..=4).flat_map(|line| DVec2::AXES.map(|axis| street(line, axis))).collect();
        let ground = Ground::new(field, &corridors);
        let centres: Vec<_> = corridors.into_iter().map(|corridor| Polyline::new(corridor.points)).collect();
        let streets: Vec<_> = centres.iter().map(|centre| Street { centre, half_width_m: 3.5 }).collect();
        let scenery = Scenery::lay_out(&ground, &streets, town, 1);
        (ground, scenery)
    }

    #[test]
    fn buildings_and_trees_keep_off_roads_and_one_another() {
        let town = Settlement { radius_m: 700.0, parks: &[Park { centre: dvec2(165.0, 55.0), radius_m: 50.0 }] };
        let (ground, Scenery { buildings, trees, .. }) = lay_out(Some(town));
        assert!(buildings.len() > 500 && trees.len() > 500);

        let owners = |point: DVec2| buildings.iter().filter(|building| building.footprint.contains(point)).count();
        for building in &buildings {
            let centre = building.footprint.centre();
            for point in building.footprint.outline(3.0).map(|point| point.move_towards(centre, 0.5)) {
                assert_eq!((owners(point), ground.distance_to_road(point, 2.0)), (1, None), "at {point}");
                assert!(building.base_m <= ground.height(point, 0.0), "floats at {point}");
            }
        }
        for foot in trees.iter().map(|tree| tree.foot.truncate()) {
            assert_eq!((owners(foot), ground.distance_to_road(foot, 2.0)), (0, None), "at {foot}");
        }
        let mean_floors = |within: std::ops::Range<f64>| {
            let ring = buildings.iter().filter(|building| within.contains(&building.footprint.centre().length()));
            ring.clone().map(|building| f64::from(building.floors)).sum::<f64>() / ring.count() as f64
        };
        assert!(mean_floors(0.0..150.0) > 2.0 * mean_floors(450.0..700.0));
    }

    #[test]
    fn roads_without_a_town_get_trees_and_no_buildings() {
        let (ground, scenery) = lay_out(None);
        assert_eq!(scenery.building_count(), 0);
        assert!(scenery.tiles(&ground).iter().any(|tile| !tile.near.indices.is_empty()));
    }
}
