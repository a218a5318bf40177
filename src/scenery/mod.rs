//! What stands on the land: the buildings of a map or of a generated town, and plants and rocks.
//!
//! It is a pure function of the ground, the streets and a seed. Nothing stands on a road or on a building.

mod building;
mod charted;
mod dice;
mod facade;
pub(crate) mod flora;
mod footprint;
mod levels;
mod lots;
pub(crate) mod mapped;
mod plant;
mod planting;
mod roof;
mod sowing;
mod street;
mod sward;
mod vegetation;
mod wild;

use std::sync::Arc;

use fastrand::Rng;
use glam::{DVec2, DVec3};

use self::building::Building;
use self::charted::Charted;
pub(crate) use self::charted::{landcover, sea};
pub(crate) use self::dice::Dice;
use self::flora::Species;
use self::footprint::Occupancy;
use self::mapped::MapFeatures;
pub(crate) use self::plant::{Place, Plant, Stand};
pub(crate) use self::planting::COPSE_REACH_M;
use self::planting::Tree;
pub(crate) use self::street::Street;
pub(crate) use self::sward::{Block, Sward, Turf};
use crate::geom::{Filing, Mesh, TileDetail as Detail, TileKey};
use crate::terrain::{Ground, Zone};

/// Ground that is planted and left free of houses.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Park {
    pub centre: DVec2,
    pub radius_m: f64,
}

/// A place to be built up.
#[derive(Clone, Copy)]
pub(crate) struct Settlement<'a> {
    pub centre: DVec2,
    pub radius_m: f64,
    /// How like a city's outskirts its centre is: 0 has towers, and 1 is open country.
    pub modesty: f64,
    pub parks: &'a [Park],
}

/// Where everything stands. The default is bare land.
#[derive(Default)]
pub(crate) struct Scenery {
    buildings: Filing<Building>,
    trees: Filing<Tree>,
    map: Option<Charted>,
    /// Buildings and their paving, where nothing grows.
    built: Zone,
    /// Whether the ground's clearings are mown.
    has_lawns: bool,
    /// Whether anything grows.
    is_alive: bool,
}

impl Scenery {
    /// Only what grows by itself.
    pub(crate) fn wild() -> Self {
        Self { is_alive: true, ..Self::default() }
    }

    #[cfg(test)]
    pub(crate) fn lay_out(ground: &Ground, streets: &[Street], towns: &[Settlement], seed: u64) -> Self {
        Self::lay_out_before([ground; 2], streets, towns, seed)
    }

    /// Builds up any towns, and plants trees round the streets. That is done on the ground as it was before any edits,
    /// less what those displace, so that the rest of a town stays as it was.
    pub(crate) fn lay_out_before(
        [ground, edited]: [&Ground; 2],
        streets: &[Street],
        towns: &[Settlement],
        seed: u64,
    ) -> Self {
        let (mut occupancy, mut rng) = (Occupancy::default(), Rng::with_seed(seed));
        let build_up = |&town: &Settlement| lots::build_up(ground, streets, town, &mut occupancy, &mut rng);
        let mut buildings: Vec<Building> = towns.iter().flat_map(build_up).collect();
        let mut trees = planting::plant(ground, streets, towns, &occupancy, &mut rng);
        if !std::ptr::eq(ground, edited) {
            const CLEARANCE_M: f64 = 2.0;
            const SETTLING_M: f64 = 0.8;
            let stands = |at: DVec2| (edited.height(at, 0.0) - ground.height(at, 0.0)).abs() < SETTLING_M;
            let is_clear = |at: DVec2| edited.distance_to_road(at, CLEARANCE_M).is_none();
            buildings.retain(|Building { footprint, .. }| {
                footprint.outline(3.0).chain([footprint.centre()]).all(is_clear) && stands(footprint.centre())
            });
            trees.retain(|tree| is_clear(tree.foot));
        }
        let mut built = Zone::default();
        for building in &buildings {
            built.add_ring(&building.footprint.corners);
            // A garden has only a path, up its middle.
            let across = if building.style.garden { [0.4, 0.6] } else { [0.0, 1.0] };
            if let Some([a, b, c, d]) = building.forecourt.map(|corners| corners.map(DVec3::truncate)) {
                let [from, to] = across;
                built.add_ring(&[a.lerp(b, from), a.lerp(b, to), d.lerp(c, to), d.lerp(c, from)]);
            }
        }
        Self {
            buildings: buildings.into_iter().map(|building| (building.footprint.centre(), building)).collect(),
            trees: trees.into_iter().map(|tree| (tree.foot, tree)).collect(),
            map: None,
            built,
            has_lawns: !towns.is_empty(),
            is_alive: true,
        }
    }

    /// Adds a map's buildings, and the trees that the ground's cover calls for.
    #[must_use]
    pub(crate) fn with_map(mut self, features: Arc<MapFeatures>, latitude_deg: f64) -> Self {
        let outlines = features.buildings.iter().flat_map(|building| &building.outlines);
        let rings = outlines.filter(|outline| outline.outer.len() > 2).flat_map(|outline| outline.rings());
        rings.for_each(|ring| self.built.add_ring(ring));
        Self { map: Some(Charted::new(features, latitude_deg)), is_alive: true, ..self }
    }

    /// Of those that were generated.
    pub(crate) fn building_count(&self) -> usize {
        self.buildings.all().len()
    }

    /// Points round each of those.
    #[cfg(test)]
    pub(crate) fn footprints(&self) -> impl Iterator<Item = impl Iterator<Item = DVec2>> {
        self.buildings.all().iter().map(|building| building.footprint.outline(3.0))
    }

    /// False only of a tile that would be empty.
    pub(crate) fn has_any(&self, key: TileKey) -> bool {
        self.buildings.has_any(key) || self.may_grow_on(key) || self.map.as_ref().is_some_and(|map| map.has_any(key))
    }

    /// Adds a tile's buildings to each mesh, in the detail that goes with it, relative to `origin`.
    pub(crate) fn draw(&self, ground: &Ground, key: TileKey, origin: DVec3, meshes: &mut [(Detail, Mesh)]) {
        if let Some(map) = &self.map {
            map.build(ground, key, origin, meshes);
        }
        for (detail, mesh) in meshes {
            self.buildings.within(key).for_each(|building| building.draw(mesh, origin, *detail));
        }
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
        let scenery = Scenery::lay_out(&ground, &streets, town.as_slice(), 1);
        (ground, scenery)
    }

    #[test]
    fn buildings_and_trees_keep_off_roads_and_one_another() {
        let parks = &[Park { centre: dvec2(165.0, 55.0), radius_m: 50.0 }];
        let town = Settlement { centre: DVec2::ZERO, radius_m: 700.0, modesty: 0.0, parks };
        let (ground, Scenery { buildings, trees, .. }) = lay_out(Some(town));
        let (buildings, trees) = (buildings.all(), trees.all());
        assert!(buildings.len() > 500 && trees.len() > 500);

        let owners = |point: DVec2| buildings.iter().filter(|building| building.footprint.contains(point)).count();
        for building in buildings {
            let centre = building.footprint.centre();
            for point in building.footprint.outline(3.0).map(|point| point.move_towards(centre, 0.5)) {
                assert_eq!((owners(point), ground.distance_to_road(point, 2.0)), (1, None), "at {point}");
                assert!(building.base_m <= ground.height(point, 0.0), "floats at {point}");
            }
        }
        for foot in trees.iter().map(|tree| tree.foot) {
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
        let plants = scenery.stand(&ground, TileKey::containing(1, DVec2::ZERO)).plants;
        assert!(plants.iter().filter(|plant| plant.species() == Species::Lime).count() > 20);
    }
}
