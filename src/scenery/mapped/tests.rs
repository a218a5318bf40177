//! Tests of a map's sea, water and trees, and of scenery from malformed polygons.

use std::sync::Arc;

use fastrand::Rng;
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles, dvec2, dvec3};

use super::test_maps::{building, land, rectangle, road};
use super::*;
use crate::geom::{Corridor, Mesh, Support, TileKey};
use crate::scenery::{FixedPosition, PlantInstance, RngExt, Scenery};
use crate::terrain::{ChunkKey, ChunkMesh, Ground, PolygonSet};

#[test]
fn the_sea_lies_to_the_right_of_clipped_broken_and_closed_coastlines() {
    let roads = [dvec2(-900.0, 200.0), dvec2(900.0, 900.0), dvec2(0.0, 500.0)];
    let is_wet = |coastlines: &[Vec<DVec2>], points: [[f64; 2]; 4]| {
        let mut zone = PolygonSet::default();
        sea(coastlines, &roads).iter().for_each(|ring| zone.add_ring(ring));
        points.map(|point| zone.contains(point.into()))
    };
    let (west, east) = (vec![dvec2(-1000.0, 0.0), dvec2(-50.0, 0.0)], vec![dvec2(50.0, 0.0), dvec2(1000.0, 0.0)]);
    let mut islet = rectangle([0.0, -500.0], [100.0, -400.0]);
    islet.push(islet[0]);
    let probes = [[0.0, -100.0], [0.0, 100.0], [50.0, -450.0], [9000.0, -20_000.0]];
    assert_eq!(is_wet(&[east.clone(), islet, west], probes), [true, false, false, true]);
    let mut island = rectangle([-1000.0, 0.0], [1000.0; 2]);
    island.push(island[0]);
    assert_eq!(is_wet(&[island], probes), [true, false, true, true]);
    // A coastline that is drawn the wrong way round would drown the town, so it gives no sea.
    assert_eq!(is_wet(&[vec![east[1], -east[1]]], probes), [false; 4]);
}

#[test]
fn a_harbour_under_a_steep_hill_is_level_with_the_sea() {
    let outline = MappedPolygon { outer: rectangle([-250.0, 0.0], [250.0, 400.0]), holes: Vec::new() };
    let coastlines = vec![vec![dvec2(-2000.0, 0.0), dvec2(2000.0, 0.0)]];
    let features = MapFeatures {
        areas: vec![MappedArea { outline, cover: MappedCover::Water }],
        coastlines,
        ..Default::default()
    };
    let (field, sea) = (land(|at| (20.0 + at.y * 0.15).max(0.0)), sea(&features.coastlines, &[dvec2(0.0, 900.0)]));
    let ground = Ground::new(field.clone(), &[]).with_landcover(landcover(&features, &field, &sea, &[]));
    assert_eq!([350.0, 50.0, -50.0, -2000.0].map(|y| ground.height(dvec2(0.0, y), 0.0)), [-1.5; 4]);
}

#[test]
fn a_harbour_wall_stands_out_of_the_sea() {
    let outline = MappedPolygon { outer: rectangle([-10.0, -300.0], [10.0, -50.0]), holes: Vec::new() };
    let features = MapFeatures {
        areas: vec![MappedArea { outline, cover: MappedCover::HarbourWall }],
        coastlines: vec![vec![dvec2(-2000.0, 0.0), dvec2(2000.0, 0.0)]],
        ..Default::default()
    };
    let (field, sea) = (land(|at| (at.y * 0.15).max(0.0)), sea(&features.coastlines, &[dvec2(0.0, 900.0)]));
    let ground = Ground::new(field.clone(), &[]).with_landcover(landcover(&features, &field, &sea, &[]));
    assert_eq!([0.0, 40.0].map(|x| ground.height(dvec2(x, -200.0), 0.0)), [0.0, -1.5]);
}

#[test]
fn a_lake_is_level_below_its_shore_and_trees_keep_to_dry_open_ground() {
    let area = |cover, ring| MappedArea { outline: MappedPolygon { outer: ring, holes: Vec::new() }, cover };
    let features = MapFeatures {
        areas: vec![
            area(MappedCover::Wood, rectangle([0.0; 2], [256.0, 128.0])),
            area(MappedCover::Water, rectangle([150.0, 80.0], [250.0, 180.0])),
        ],
        buildings: vec![building(rectangle([10.0; 2], [50.0, 40.0]), Vec::new())],
        ..Default::default()
    };
    let tunnel =
        Corridor { points: vec![dvec3(100.0, 0.0, 297.0), dvec3(100.0, 50.0, 297.0)], ..road(Support::Tunnel, 0.0) };
    let field = land(|at| 300.0 + at.x * 0.03);
    let ground = Ground::new(field.clone(), &[road(Support::Ground, 304.0), tunnel]).with_landcover(landcover(
        &features,
        &field,
        &[],
        &[],
    ));
    let [west_m, east_m, bank_m] = [160.0, 240.0, 140.0].map(|x| ground.height(dvec2(x, 130.0), 0.0));
    assert!(west_m == east_m && west_m < bank_m - 1.0, "{west_m} {east_m} {bank_m}");

    let stand = Scenery::default()
        .with_map(crate::scenery::mapped::BuildingIndex::new(Arc::new(features)).into(), 48.0)
        .plant_batch(&ground, TileKey::containing(1, DVec2::ONE));
    let foot = |plant: &PlantInstance| plant.foot.relative_to(FixedPosition::default()).as_dvec3();
    let trees: Vec<_> = stand.plants.iter().filter(|plant| plant.height_m() > 4.0).collect();
    let count = |min: [f64; 2], max: [f64; 2]| {
        trees.iter().map(|tree| foot(tree).xy()).filter(|&at| at.clamp(min.into(), max.into()) == at).count()
    };
    assert!(count([0.0; 2], [128.0; 2]) > 100 && count([0.0, 128.0], [128.0, 256.0]) < 50);
    let taken =
        [count([150.0, 80.0], [250.0, 180.0]), count([8.0, 10.0], [52.0, 40.0]), count([0.0, 54.0], [256.0, 66.0])];
    assert_eq!((taken, count([94.0, 0.0], [106.0, 50.0])), ([0; 3], 0));
    // The tolerance is the depth to which a trunk goes into the ground.
    assert!(
        trees
            .iter()
            .all(|tree| (foot(tree).z - ground.height(foot(tree).xy(), 4.0)).abs() < 0.1 * f64::from(tree.height_m()))
    );
}

/// A ring whose corners lie on a small lattice, so that they often repeat, line up, double back and cross. Sometimes
/// one corner is very far away.
fn malformed_ring(rng: &mut Rng, step_m: f64) -> Vec<DVec2> {
    let corners = rng.pick([0, 1, 2, 3, 4, 4, 5, 8, 20, 120]);
    let mut ring: Vec<_> = (0..corners).map(|_| dvec2(rng.i8(-3..=3).into(), rng.i8(-3..=3).into()) * step_m).collect();
    ring.extend(rng.chance(0.05).then(|| dvec2(rng.between(-9e4, 9e4), rng.between(-9e4, 9e4))));
    ring.into_iter().map(|corner| corner + 60.0).collect()
}

fn malformed_features(rng: &mut Rng) -> MapFeatures {
    use BuildingUse::*;
    let outline = |rng: &mut Rng| {
        let step_m = rng.pick([0.004, 0.3, 2.0, 5.0, 5.0, 12.0, 700.0]);
        MappedPolygon {
            outer: malformed_ring(rng, step_m),
            holes: (0..rng.u8(..3)).map(|_| malformed_ring(rng, step_m / 2.0)).collect(),
        }
    };
    let mut features = MapFeatures::default();
    for _ in 0..60 {
        let [height_m, levels] = [(); 2].map(|()| rng.pick([None, None, Some(0.0), Some(0.01), Some(9.0), Some(1e6)]));
        let used_as = rng.pick([Unknown, House, Flats, Commercial, Industrial, Worship, Outbuilding, Canopy]);
        let (outlines, flat_roof) = (vec![outline(rng)], rng.pick([None, Some(false), Some(true)]));
        features.buildings.push(MappedBuilding {
            outlines,
            height_m,
            levels,
            flat_roof,
            used_as,
            ..Default::default()
        });
    }
    for cover in [
        MappedCover::Water,
        MappedCover::Water,
        MappedCover::Wood,
        MappedCover::Park,
        MappedCover::Field,
        MappedCover::Sand,
        MappedCover::Paved,
        MappedCover::HarbourWall,
    ] {
        features.areas.push(MappedArea { outline: outline(rng), cover });
    }
    features.waterways.push(Waterway { points: outline(rng).outer, width_m: rng.pick([0.0, 3.0, 1e6]) });
    features.coastlines.extend((0..rng.u8(..4)).map(|_| outline(rng).outer));
    features
}

#[test]
fn malformed_polygons_give_finite_land_and_valid_building_meshes() {
    let (field, mut triangles) = (land(|at| 20.0 + at.x * 0.005), 0);
    for seed in 0..40 {
        let features = malformed_features(&mut Rng::with_seed(seed));
        let sea = sea(&features.coastlines, &[dvec2(-200.0, 60.0), dvec2(400.0, 60.0)]);
        let ground = Ground::new(field.clone(), &[road(Support::Ground, 20.0)]).with_landcover(landcover(
            &features,
            &field,
            &sea,
            &[],
        ));
        let heights_m = ChunkMesh::build(&ground, ChunkKey::containing(1, DVec2::ONE)).heights_m;
        assert!(heights_m.iter().all(|height_m| (-2.0..30.0).contains(height_m)), "seed {seed}");

        let scenery =
            Scenery::default().with_map(crate::scenery::mapped::BuildingIndex::new(Arc::new(features)).into(), 40.0);
        for key in [0, 2, TileKey::ROOT_LEVEL].map(|level| TileKey::containing(level, DVec2::ONE)) {
            let mut meshes = crate::geom::ClusteredMesh::default();
            scenery.mesh_buildings(&ground, key, DVec3::ZERO, &mut meshes);
            for Mesh { vertices, indices } in [meshes.full, meshes.simplified] {
                assert!(vertices.iter().all(|vertex| Vec3::from(vertex.position).is_finite()), "seed {seed}, {key:?}");
                assert!(indices.iter().all(|&index| (index as usize) < vertices.len()), "seed {seed}, {key:?}");
                triangles += indices.len() / 3;
            }
        }
    }
    assert!(triangles > 10_000, "only {triangles} triangles were built");
}

#[test]
fn a_pedestrian_street_is_lit_and_furnished_clear_of_its_doors_and_a_footway_is_not() {
    let ground = Ground::new(land(|_| 20.0), &[road(Support::Ground, 20.0)]);
    let shop = |rank: u8| building(rectangle([f64::from(rank) * 6.0, 25.5], [f64::from(rank + 1) * 6.0, 35.0]), vec![]);
    let places = |width_m: f32| {
        let street =
            MappedFootway { points: vec![dvec2(0.0, 20.0), dvec2(120.0, 20.0)], width_m, is_loose: [false; 2] };
        let features =
            MapFeatures { buildings: (0..20).map(shop).collect(), footways: vec![street], ..Default::default() };
        let scenery = Scenery::default().with_map(BuildingIndex::new(Arc::new(features)).into(), 50.0);
        Vec::from_iter(scenery.pathside_places(&ground, TileKey::containing(0, DVec2::ONE)).map(|it| it.0))
    };
    let (street, footway) = (places(4.5), places(2.0));
    assert!(footway.is_empty() && street.iter().filter(|place| place.has_lamp).count() >= 4);
    let by_shops = Vec::from_iter(street.iter().filter(|place| place.middle().y > 20.0 && !place.has_lamp));
    assert!(by_shops.len() >= 3 && by_shops.iter().all(|place| (place.middle().x % 6.0 - 3.0).abs() > 2.0));
}
