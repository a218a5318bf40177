//! What stands on the land: the buildings of a map or of a generated town, and plants and rocks.
//!
//! Scenery is a pure function of the ground, the streets and a seed. Nothing stands on a road or on a building.

mod buildings;
mod car_parks;
mod draping;
pub(crate) mod mapped;
mod paths;
mod plants;
mod random;
mod settlement;
mod street;

use std::sync::Arc;

use fastrand::Rng;
use glam::{DVec2, DVec3};

pub(crate) use self::buildings::mapped_doorways;
use self::buildings::{
    BuildingDescription, BuildingFootprint, FootprintIndex, MapBuildings, SPACE_WIDTH_M, StreetFurnitureSet,
    TownBuilding, generated_doorway, mesh_building, mesh_furniture, mesh_plaza, place_town_buildings,
};
pub(crate) use self::car_parks::mapped_car_park_rows;
use self::car_parks::{MappedCarParks, lamp_places, mesh_car_park};
use self::mapped::{BuildingIndex, MappedCover};
pub(crate) use self::mapped::{landcover, sea};
pub(crate) use self::paths::mapped_footpaths;
use self::paths::{MappedPaths, PathsidePlace, mesh_footpath, park_paths, pathside_places, paved_rings};
pub(crate) use self::plants::models::{PlantLibrary, PlantTextureArray, PlantVertex, Species};
pub(crate) use self::plants::{
    FixedPosition, GrassBlock, GrassCell, GrassPatch, PlantBatch, PlantInstance, ROW_REACH_M,
};
use self::plants::{TreePit, Vegetation, mesh_tree_pit, plant_kerb_trees, plant_roadside_rows, plant_trees};
pub(crate) use self::random::RngExt;
pub(crate) use self::settlement::{Park, TownArea};
pub(crate) use self::street::TownStreet;
use crate::geom::{Aabb, CarParkRow, ClusteredMesh, Footpath, Frontage, TileDetail, TileIndex, TileKey, encloses};
use crate::terrain::{ChunkKey, Ground, PolygonSet};

/// Tiles up to this level, which reach 3 km, have the lamps of paths and car parks.
const COARSEST_LIT_LEVEL: u8 = 3;

/// A lamp of a car park or a path, which is meshed as those of the roads are.
pub(crate) enum OffRoadLamp {
    OnArm { foot: DVec3, facing: DVec2 },
    PostTop { foot: DVec3 },
}

/// The buildings and the vegetation of a scene, or of one region of an endless country. The default is bare land.
#[derive(Default)]
pub(crate) struct Scenery {
    town_buildings: TileIndex<TownBuilding>,
    map_buildings: Option<MapBuildings>,
    park_paths: TileIndex<Footpath>,
    map_paths: Option<MappedPaths>,
    map_car_parks: Option<MappedCarParks>,
    tree_pits: TileIndex<TreePit>,
    /// The ground under buildings and their paving, where nothing grows.
    built: PolygonSet,
    /// The ground that cars cross to reach a map's driveways, where no tree or bush grows.
    map_driveways: PolygonSet,
    /// The plants, or `None` if nothing grows.
    vegetation: Option<Vegetation>,
}

impl Scenery {
    /// Makes scenery that has only wild plants and rocks.
    pub(crate) fn wild() -> Self {
        Self { vegetation: Some(Vegetation::default()), ..Self::default() }
    }

    #[cfg(test)]
    pub(crate) fn lay_out(ground: &Ground, streets: &[TownStreet], towns: &[TownArea], seed: u64) -> Self {
        Self::lay_out_with_edits([ground; 2], streets, towns, seed)
    }

    /// Builds up the towns, and plants trees along the streets. Everything is placed on `ground`, the ground before
    /// the user's edits, and whatever the `edited` ground displaces is then removed. So an edit leaves the rest of a
    /// town as it was.
    pub(crate) fn lay_out_with_edits(
        [ground, edited]: [&Ground; 2],
        streets: &[TownStreet],
        towns: &[TownArea],
        seed: u64,
    ) -> Self {
        let (mut occupied, mut rng) = (FootprintIndex::default(), Rng::with_seed(seed));
        let build_up = |&town: &TownArea| place_town_buildings(ground, streets, town, &mut occupied, &mut rng);
        let mut buildings: Vec<TownBuilding> = towns.iter().flat_map(build_up).collect();
        let parks = towns.iter().flat_map(|town| town.parks);
        let paths: Vec<Footpath> = parks.flat_map(|park| lay_park_paths(edited, park, &buildings)).collect();
        let path_rings = || {
            paths.iter().flat_map(|path| paved_rings(path.points.iter().map(|point| point.truncate()), path.width_m))
        };
        let forecourts = buildings.iter().filter_map(|placed| placed.building.forecourt);
        for corners in path_rings().chain(forecourts.flat_map(|forecourt| forecourt.parking_rings())) {
            occupied.insert(BuildingFootprint { corners }, 0);
        }
        let mut trees = if towns.is_empty() {
            plant_roadside_rows(ground, streets, seed)
        } else {
            plant_trees(ground, streets, towns, &occupied, &mut rng)
        };
        let mut kerb_trees = plant_kerb_trees(ground, streets, towns, &occupied, &mut rng);
        if !std::ptr::eq(ground, edited) {
            const ROAD_CLEARANCE_M: f64 = 2.0;
            const MAX_GROUND_CHANGE_M: f64 = 0.8;

            let is_unmoved = |at: DVec2| (edited.height(at, 0.0) - ground.height(at, 0.0)).abs() < MAX_GROUND_CHANGE_M;
            let is_clear = |at: DVec2| edited.distance_to_road(at, ROAD_CLEARANCE_M).is_none();
            buildings.retain(|TownBuilding { footprint, .. }| {
                footprint.perimeter_points(3.0).chain([footprint.centre()]).all(is_clear)
                    && is_unmoved(footprint.centre())
            });
            for TownBuilding { building, .. } in &mut buildings {
                building.yard.take_if(|yard| {
                    !BuildingFootprint { corners: yard.corners.map(DVec3::truncate) }
                        .perimeter_points(3.0)
                        .all(is_clear)
                });
            }
            trees.retain(|tree| is_clear(tree.foot));
            kerb_trees.retain(|(_, pit)| pit.is_undisturbed([ground, edited]));
        }
        let (kerb_trees, pits): (Vec<_>, Vec<_>) = kerb_trees.into_iter().unzip();
        trees.extend(kerb_trees);
        let mut built = PolygonSet::default();
        path_rings().for_each(|ring| built.add_ring(&ring));
        for TownBuilding { footprint, building, plazas } in &buildings {
            built.add_ring(&footprint.corners);
            if let Some(forecourt) = &building.forecourt {
                built.add_ring(&forecourt.paved().map(DVec3::truncate));
                forecourt.parking_rings().for_each(|ring| built.add_ring(&ring));
            }
            let terrace = building.yard.map(|yard| yard.terrace().map(DVec3::truncate));
            plazas.iter().map(|plaza| plaza.outline.corners).chain(terrace).for_each(|ring| built.add_ring(&ring));
        }
        Self {
            town_buildings: buildings.into_iter().map(|building| (building.footprint.centre(), building)).collect(),
            map_buildings: None,
            park_paths: paths.into_iter().map(|path| (path.points[0].truncate(), path)).collect(),
            map_paths: None,
            map_car_parks: None,
            tree_pits: pits.into_iter().map(|pit| (pit.foot.truncate(), pit)).collect(),
            built,
            map_driveways: PolygonSet::default(),
            vegetation: Some(Vegetation::new(trees, !towns.is_empty())),
        }
    }

    /// Adds a map's buildings, footways and car parks, and the trees that the map's land cover calls for.
    #[must_use]
    pub(crate) fn with_map(mut self, map: Arc<BuildingIndex>, latitude_deg: f64) -> Self {
        let features = Arc::clone(&map.features);
        let paved = features.footways.iter().flat_map(|it| paved_rings(it.points.iter().copied(), it.width_m.into()));
        paved.for_each(|ring| self.built.add_ring(&ring));
        let car_parks =
            features.areas.iter().filter(|area| area.cover == MappedCover::CarPark).map(|area| &area.outline);
        let outlines = features.buildings.iter().flat_map(|building| &building.outlines).chain(car_parks);
        let rings = outlines.filter(|outline| outline.outer.len() > 2).flat_map(|outline| outline.rings());
        rings.for_each(|ring| self.built.add_ring(ring));
        Self {
            map_car_parks: Some(MappedCarParks::new(Arc::clone(&map))),
            map_paths: Some(MappedPaths::new(map)),
            map_buildings: Some(MapBuildings::new(features, latitude_deg)),
            vegetation: Some(self.vegetation.unwrap_or_default().on_map(latitude_deg)),
            ..self
        }
    }

    /// Keeps trees and bushes off these driveways, and off the ground between them and their streets.
    #[must_use]
    pub(crate) fn clear_of(mut self, driveways: &[CarParkRow]) -> Self {
        const LONGEST_M: f64 = 16.0;
        let way = Aabb { min: DVec2::new(-LONGEST_M, -SPACE_WIDTH_M), max: DVec2::splat(SPACE_WIDTH_M) };
        for space in driveways.iter().flat_map(|row| &row.spaces) {
            self.map_driveways
                .add_ring(&way.corners().map(|corner| space.centre.truncate() + space.inward.rotate(corner)));
        }
        self
    }

    /// The number of generated buildings. A map's buildings are not counted.
    pub(crate) fn building_count(&self) -> usize {
        self.town_buildings.all().len()
    }

    /// The front doors and the driveways of the generated buildings, and the paths of the parks.
    pub(crate) fn frontage(&self) -> Frontage {
        let buildings = || self.town_buildings.all().iter().map(|placed| &placed.building);
        Frontage {
            doorways: buildings().filter_map(generated_doorway).collect(),
            footpaths: self.park_paths.all().to_vec(),
            driveways: buildings().filter_map(|building| building.forecourt).flat_map(|it| it.driveways()).collect(),
            car_park_rows: Vec::new(),
        }
    }

    /// The driveways of a map's houses, each as a row of one space.
    pub(crate) fn mapped_driveways(&self, ground: &Ground) -> impl Iterator<Item = CarParkRow> {
        let driveways = self.map_buildings.iter().flat_map(|map| map.driveways((ground, &self.built)));
        driveways.map(|space| CarParkRow { spaces: vec![space], space_width_m: SPACE_WIDTH_M, opens_onto_street: true })
    }

    /// For each generated building, points along its walls.
    #[cfg(test)]
    pub(crate) fn footprints(&self) -> impl Iterator<Item = impl Iterator<Item = DVec2>> {
        self.town_buildings.all().iter().map(|building| building.footprint.perimeter_points(3.0))
    }

    /// The floor plan of each walled building of a tile, with the heights that the building spans.
    #[cfg(test)]
    pub(crate) fn building_solids(
        &self,
        ground: &Ground,
        key: TileKey,
    ) -> Vec<(Vec<Vec<DVec2>>, std::ops::Range<f64>)> {
        let mapped: Vec<_> =
            self.map_buildings.iter().flat_map(|map| map.in_tile((ground, &self.built), key)).collect();
        let buildings = mapped.iter().chain(self.town_buildings.in_tile(key).map(|placed| &placed.building));
        buildings.filter(|it| it.facade.is_some()).map(|it| (it.plan.clone(), it.base_m..it.eaves_m)).collect()
    }

    /// Whether a tile may hold any scenery. A tile for which this is false is certainly empty.
    pub(crate) fn may_have_content(&self, key: TileKey) -> bool {
        self.town_buildings.has_any(key)
            || self.vegetation_shown_in(key).is_some()
            || self.map_buildings.as_ref().is_some_and(|map| map.has_any(key))
            || key.level <= COARSEST_LIT_LEVEL
                && (self.park_paths.has_any(key)
                    || self.map_paths.as_ref().is_some_and(|map| map.has_any(key))
                    || self.map_car_parks.as_ref().is_some_and(|map| map.has_any(key)))
    }

    /// Adds a tile's buildings to a mesh, relative to `origin`. A tile in full detail gets a cluster for each
    /// part of it, with simplified buildings too.
    pub(crate) fn mesh_buildings(&self, ground: &Ground, key: TileKey, origin: DVec3, mesh: &mut ClusteredMesh) {
        const CLUSTERS_PER_SIDE: f64 = 4.0;
        let (detail, cell_m) = (key.detail(), key.size_m() / CLUSTERS_PER_SIDE);
        let mapped: Vec<_> =
            self.map_buildings.iter().flat_map(|map| map.in_tile((ground, &self.built), key)).collect();
        let cell_of = |building: &BuildingDescription| {
            let cell = ((building.plan[0][0] - key.corner()) / cell_m)
                .clamp(DVec2::ZERO, DVec2::splat(CLUSTERS_PER_SIDE - 1.0));
            (detail == TileDetail::Near).then(|| cell.as_u8vec2().to_array())
        };
        let mut buildings: Vec<_> =
            mapped.iter().chain(self.town_buildings.in_tile(key).map(|placed| &placed.building)).collect();
        buildings.sort_by_key(|building| cell_of(building));
        for cluster in buildings.chunk_by(|a, b| cell_of(a) == cell_of(b)) {
            mesh.add_cluster(|full, simplified| {
                for building in cluster {
                    mesh_building(building, detail, origin, full);
                    if detail == TileDetail::Near {
                        mesh_building(building, TileDetail::Far, origin, simplified);
                    }
                }
            });
        }
    }

    /// Adds a tile's paths, car parks and plazas to a mesh, relative to `origin`. Returns their lamps.
    pub(crate) fn mesh_paving(
        &self,
        ground: &Ground,
        key: TileKey,
        origin: DVec3,
        mesh: &mut ClusteredMesh,
    ) -> Vec<OffRoadLamp> {
        if key.level > COARSEST_LIT_LEVEL {
            return Vec::new();
        }
        let car_parks = Vec::from_iter(self.map_car_parks.iter().flat_map(|map| map.in_tile(ground, key)));
        let (lanterns, furnished): (Vec<_>, Vec<_>) = self.pathside_places(ground, key).partition(|it| it.0.has_lamp);
        let detail = key.detail();
        if detail != TileDetail::Distant {
            mesh.add_cluster(|full, _| {
                let mapped = self.map_paths.iter().flat_map(|map| map.in_tile(ground, key));
                mapped.chain(self.park_paths.in_tile(key).cloned()).for_each(|path| mesh_footpath(&path, origin, full));
                car_parks.iter().for_each(|(outline, rows)| mesh_car_park((outline, rows), ground, origin, full));
                let plazas = self.town_buildings.in_tile(key).flat_map(|placed| &placed.plazas);
                plazas.for_each(|plaza| mesh_plaza(plaza, ground, detail, origin, full));
                if detail == TileDetail::Near {
                    self.tree_pits.in_tile(key).for_each(|pit| mesh_tree_pit(pit, origin, full));
                    furnished.iter().for_each(|(place, set)| {
                        mesh_furniture(*set, (place.foot(ground), place.inward), origin, full)
                    });
                }
            });
        }
        let lanterns = lanterns.iter().map(|(place, _)| OffRoadLamp::PostTop { foot: place.foot(ground) });
        let over_aisles = car_parks.iter().flat_map(|(_, rows)| lamp_places(rows));
        over_aisles.map(|(foot, facing)| OffRoadLamp::OnArm { foot, facing }).chain(lanterns).collect()
    }

    fn pathside_places(
        &self,
        ground: &Ground,
        key: TileKey,
    ) -> impl Iterator<Item = (PathsidePlace, StreetFurnitureSet)> {
        let in_streets = self.map_paths.iter().flat_map(move |map| map.furnished_places(ground, key));
        let is_free = |place: &PathsidePlace| place.footprint().iter().all(|&corner| !self.built.contains(corner));
        let in_parks = self.park_paths.in_tile(key).flat_map(move |path| pathside_places(path, ground, is_free));
        in_streets
            .map(|place| (place, StreetFurnitureSet::Street))
            .chain(in_parks.map(|place| (place, StreetFurnitureSet::Park)))
    }

    /// The plants and rocks of a tile, except any that are too small to be drawn at the tile's distance.
    pub(crate) fn plant_batch(&self, ground: &Ground, key: TileKey) -> PlantBatch {
        self.vegetation_shown_in(key)
            .map(|vegetation| vegetation.tile_plants(ground, &[&self.built, &self.map_driveways], key))
            .unwrap_or_default()
    }

    /// The grass, ferns and stones of a terrain chunk of level 0. Returns `None` if nothing grows in this scenery.
    pub(crate) fn grass_patch(&self, ground: &Ground, key: ChunkKey) -> Option<GrassPatch> {
        Some(self.vegetation.as_ref()?.grass_patch(ground, &[&self.built], key))
    }

    fn vegetation_shown_in(&self, key: TileKey) -> Option<&Vegetation> {
        self.vegetation.as_ref().filter(|_| Vegetation::is_shown_in(key))
    }
}

/// The paths of a park, which keep out of the buildings near it and their gardens.
fn lay_park_paths(ground: &Ground, park: &Park, buildings: &[TownBuilding]) -> Vec<Footpath> {
    const REACH_M: f64 = 80.0;
    let near =
        buildings.iter().filter(|placed| placed.footprint.centre().distance(park.centre) < park.radius_m + REACH_M);
    let plots: Vec<[DVec2; 4]> = near
        .flat_map(|TownBuilding { footprint, building, .. }| {
            let garden = building.forecourt.filter(|it| it.is_garden).map(|it| it.garden_ring());
            [footprint.corners]
                .into_iter()
                .chain(garden)
                .chain(building.yard.map(|yard| yard.corners.map(DVec3::truncate)))
        })
        .collect();
    park_paths(ground, park, &|place| plots.iter().any(|plot| encloses(plot, place)))
}

#[cfg(test)]
mod tests {
    use glam::dvec2;

    use super::*;
    use crate::geom::{Corridor, Mesh, Polyline, Support};
    use crate::terrain::{HeightField, TerrainSettings};

    /// Lays out the scenery of a grid of wavy streets 110 m apart, on the default land.
    fn lay_out(town: Option<TownArea>) -> (Ground, Scenery) {
        let field = HeightField::new(&TerrainSettings::default());
        let street = |line: i32, axis: DVec2| {
            let at = |along: f64| axis * along + axis.perp() * (f64::from(line) * 110.0 + 15.0 * (along / 90.0).sin());
            let points = (-250..250).map(|step| at(f64::from(step) * 2.0)).map(|at| at.extend(field.height(at, 0.0)));
            Corridor { points: points.collect(), half_width_m: 3.5, support: Support::Ground }
        };
        let corridors: Vec<_> = (-4..=4).flat_map(|line| DVec2::AXES.map(|axis| street(line, axis))).collect();
        let ground = Ground::new(field, &corridors);
        let centres: Vec<_> = corridors.into_iter().map(|corridor| Polyline::new(corridor.points)).collect();
        let streets: Vec<_> = centres
            .iter()
            .map(|centre| TownStreet { centre, half_width_m: 3.5, is_main: false, tree_places: Vec::new() })
            .collect();
        let scenery = Scenery::lay_out(&ground, &streets, town.as_slice(), 1);
        (ground, scenery)
    }

    #[test]
    fn buildings_and_trees_keep_off_roads_and_one_another() {
        let parks = &[Park { centre: dvec2(165.0, 55.0), radius_m: 50.0 }];
        let town = TownArea { centre: DVec2::ZERO, radius_m: 700.0, centre_remoteness: 0.0, parks };
        let (ground, Scenery { town_buildings, vegetation, .. }) = lay_out(Some(town));
        let (buildings, trees) = (town_buildings.all(), vegetation.as_ref().unwrap().planted_trees());
        assert!(buildings.len() > 500 && trees.len() > 500);

        let owners = |point: DVec2| buildings.iter().filter(|building| building.footprint.contains(point)).count();
        for TownBuilding { footprint, building, .. } in buildings {
            let centre = footprint.centre();
            for point in footprint.perimeter_points(3.0).map(|point| point.move_towards(centre, 0.5)) {
                assert_eq!((owners(point), ground.distance_to_road(point, 2.0)), (1, None), "at {point}");
                assert!(building.base_m <= ground.height(point, 0.0), "floats at {point}");
            }
        }
        for foot in trees.iter().map(|tree| tree.foot) {
            assert_eq!((owners(foot), ground.distance_to_road(foot, 2.0)), (0, None), "at {foot}");
        }
        let mean_floors = |within: std::ops::Range<f64>| {
            let ring = buildings.iter().filter(|building| within.contains(&building.footprint.centre().length()));
            ring.clone().map(|placed| f64::from(placed.building.floors)).sum::<f64>() / ring.count() as f64
        };
        assert!(mean_floors(0.0..150.0) > 2.0 * mean_floors(450.0..700.0));
    }

    #[test]
    fn plazas_keep_off_the_roads_and_above_the_ground() {
        let town = TownArea { centre: DVec2::ZERO, radius_m: 500.0, centre_remoteness: 0.0, parks: &[] };
        let ((ground, scenery), mut mesh) = (lay_out(Some(town)), Mesh::default());
        let plazas: Vec<_> = scenery.town_buildings.all().iter().flat_map(|placed| &placed.plazas).collect();
        plazas.iter().for_each(|plaza| mesh_plaza(plaza, &ground, TileDetail::Far, DVec3::ZERO, &mut mesh));
        let corner = |index: u32| glam::Vec3::from(mesh.vertices[index as usize].position).as_dvec3();
        let middles: Vec<DVec3> =
            mesh.indices.chunks(3).map(|it| it.iter().map(|&at| corner(at) / 3.0).sum()).collect();
        assert!(plazas.len() > 50 && middles.len() > 4 * plazas.len());
        assert!(middles.iter().all(|at| ground.distance_to_road(at.truncate(), 0.01).is_none()));
        let buried = middles.iter().filter(|at| at.z < ground.height(at.truncate(), 0.0)).count();
        assert!(buried * 200 < middles.len(), "{buried} of {}", middles.len());
        let mut furniture = plazas.iter().flat_map(|plaza| &plaza.furniture);
        assert!(furniture.all(|it| ground.distance_to_road(it.0, 5.0).is_none()));
    }

    #[test]
    fn kerb_trees_stand_in_their_pits_and_give_way_to_a_new_road() {
        let field = HeightField::new(&TerrainSettings { height_m: 0.0, ..TerrainSettings::default() });
        let line = |from: DVec2, to: DVec2| Corridor {
            points: (0..=200)
                .map(|step| from.lerp(to, f64::from(step) / 200.0))
                .map(|at| at.extend(field.height(at, 0.0)))
                .collect(),
            half_width_m: 3.5,
            support: Support::Ground,
        };
        let mut corridors =
            Vec::from_iter((-3..=3).map(|row| f64::from(row) * 80.0).map(|y| line(dvec2(-200.0, y), dvec2(200.0, y))));
        let centres = Vec::from_iter(corridors.iter().map(|it| Polyline::new(it.points.clone())));
        let streets = Vec::from_iter(centres.iter().map(|centre| {
            let place = |rank: u8| (centre.point_at(f64::from(rank) * 12.0) + DVec3::Y * 3.85, DVec2::Y);
            TownStreet { centre, half_width_m: 3.5, is_main: true, tree_places: (1..33).map(place).collect() }
        }));
        let ground = Ground::new(field.clone(), &corridors);
        corridors.push(line(dvec2(0.0, -300.0), dvec2(0.0, 300.0)));
        let edited = Ground::new(field.clone(), &corridors);
        let town = [TownArea { centre: DVec2::ZERO, radius_m: 700.0, centre_remoteness: 0.0, parks: &[] }];
        let [before, after] = [&ground, &edited].map(|now| {
            let scenery = Scenery::lay_out_with_edits([&ground, now], &streets, &town, 1);
            let trees = scenery
                .vegetation
                .as_ref()
                .unwrap()
                .planted_trees()
                .iter()
                .filter(|it| it.species == Species::StreetPlane);
            let feet = Vec::from_iter(trees.map(|tree| tree.foot));
            assert_eq!(feet, Vec::from_iter(scenery.tree_pits.all().iter().map(|pit| pit.foot.truncate())));
            feet
        });
        assert!(before.iter().any(|at| at.x.abs() < 12.0) && after.iter().all(|at| at.x.abs() > 12.0));
        assert!(after.len() > 50 && before.iter().all(|at| at.x.abs() < 60.0 || after.contains(at)));
    }

    #[test]
    fn roads_without_a_town_get_trees_and_no_buildings() {
        let (ground, scenery) = lay_out(None);
        assert_eq!(scenery.building_count(), 0);
        let plants = scenery.plant_batch(&ground, TileKey::containing(1, DVec2::ZERO)).plants;
        assert!(plants.iter().filter(|plant| plant.species() == Species::Lime).count() > 20);
    }

    #[test]
    fn shortening_one_road_moves_no_tree_elsewhere() {
        let trees = |first_step: i32| {
            let line =
                |from: i32, y: f64| (from..500).map(|step| glam::dvec3(f64::from(step) * 2.0 + 0.3, y, 0.0)).collect();
            let centres = [line(first_step, 0.0), line(0, 300.0), line(0, 700.0)].map(Polyline::new);
            let streets = centres.each_ref().map(|centre| TownStreet {
                centre,
                half_width_m: 7.0,
                is_main: true,
                tree_places: Vec::new(),
            });
            let ground = Ground::new(HeightField::new(&TerrainSettings::default()), &[]);
            let planted = plant_roadside_rows(&ground, &streets, 1);
            let far = planted.iter().filter(|tree| tree.foot.x > 100.0 || tree.foot.y > 100.0);
            Vec::from_iter(far.map(|tree| ((tree.foot * 100.0).round(), tree.species, tree.seed)))
        };
        assert!(trees(0).len() > 50 && trees(0) == trees(37));
    }
}
