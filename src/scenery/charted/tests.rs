use glam::{DVec2, Vec3, Vec3Swizzles, dvec2, dvec3};

use super::plan::KERB_CLEARANCE_M;
use super::*;
use crate::geom::{Corridor, Material, Support, signed_area_m2};
use crate::scenery::mapped::{BuildingUse, Cover, MappedArea, MappedBuilding, Outline, Waterway};
use crate::scenery::{Dice, Place, Plant, Scenery};
use crate::terrain::{ChunkKey, ChunkMesh, HeightField, Survey, TerrainSettings, Zone};

fn rectangle(min: [f64; 2], max: [f64; 2]) -> Vec<DVec2> {
    [min, [max[0], min[1]], max, [min[0], max[1]]].map(DVec2::from).into()
}

fn reversed(ring: Vec<DVec2>) -> Vec<DVec2> {
    ring.into_iter().rev().collect()
}

fn building(outer: Vec<DVec2>, holes: Vec<Vec<DVec2>>) -> MappedBuilding {
    let outlines = vec![Outline { outer, holes }];
    MappedBuilding { outlines, height_m: None, levels: None, flat_roof: Some(true), used_as: BuildingUse::Flats }
}

fn land(height_m: impl Fn(DVec2) -> f64) -> HeightField {
    HeightField::new(&TerrainSettings::default()).surveyed(Some(Arc::new(Survey::of(height_m, 30.0, 100))))
}

/// Eastward along y = 60.
fn road(support: Support, height_m: f64) -> Corridor {
    Corridor { points: vec![dvec3(-200.0, 60.0, height_m), dvec3(400.0, 60.0, height_m)], half_width_m: 3.5, support }
}

fn raised(building: MappedBuilding, ground: &Ground, level: u8) -> Mesh {
    let map = Charted::new(Arc::new(MapFeatures { buildings: vec![building], ..Default::default() }), 48.0);
    let mut meshes = [(Detail::Distant, Mesh::default())];
    map.build(ground, TileKey::containing(level, DVec2::ONE), DVec3::ZERO, &mut meshes);
    let [(_, mesh)] = meshes;
    mesh
}

/// Of the faces that look up, seen from above.
fn roof_area_m2(mesh: &Mesh) -> f32 {
    let corners = |triangle: &[u32; 3]| triangle.map(|index| Vec3::from(mesh.vertices[index as usize].position).xy());
    mesh.indices.as_chunks().0.iter().map(corners).map(|[a, b, c]| (b - a).perp_dot(c - a).max(0.0) / 2.0).sum()
}

#[test]
fn a_building_has_its_mapped_height_and_leaves_its_courtyard_open() {
    let block = building(rectangle([10.0; 2], [70.0, 50.0]), vec![reversed(rectangle([25.0; 2], [55.0, 35.0]))]);
    let ground = Ground::new(land(|_| 100.0), &[]);
    for (height_m, levels, top_m) in [(Some(31.0), Some(4.0), 131.0), (None, Some(5.0), 116.0)] {
        let mesh = raised(MappedBuilding { height_m, levels, ..block.clone() }, &ground, 0);
        assert!((mesh.bounds().1.z - top_m).abs() < 0.2 && (roof_area_m2(&mesh) - 2100.0).abs() < 0.1);
        assert!(mesh.vertices.iter().any(|vertex| vertex.material >= Material::Windows as u8));
    }
}

#[test]
fn on_a_hillside_a_building_neither_floats_nor_is_buried_at_any_level_of_detail() {
    let ground = Ground::new(land(|at| 200.0 + at.x * 0.6), &[]);
    let bungalow = MappedBuilding { levels: Some(1.0), ..building(rectangle([10.0; 2], [40.0, 25.0]), Vec::new()) };
    let bounds: Vec<_> =
        (0..=TileKey::ROOT_LEVEL).map(|level| raised(bungalow.clone(), &ground, level).bounds()).collect();
    assert!(bounds.iter().all(|(min, max)| min.z < 206.0 && max.z >= 226.0 && max.z == bounds[0].1.z), "{bounds:?}");
}

#[test]
fn a_building_gives_way_to_a_road_but_not_to_a_tunnel_or_a_high_bridge() {
    let astride = MappedBuilding { levels: Some(3.0), ..building(rectangle([20.0, 30.0], [60.0, 90.0]), Vec::new()) };
    let area_m2 = |support, height_m| {
        roof_area_m2(&raised(astride.clone(), &Ground::new(land(|_| 5.0), &[road(support, height_m)]), 0))
    };
    let left_m2 = 40.0 * (60.0 - 2.0 * (3.5 + KERB_CLEARANCE_M as f32));
    assert!(
        (area_m2(Support::Ground, 5.0) - left_m2).abs() < 0.1 && (area_m2(Support::Deck, 11.0) - left_m2).abs() < 0.1
    );
    let over_a_tunnel = raised(astride.clone(), &Ground::new(land(|_| 5.0), &[road(Support::Tunnel, -1.0)]), 0);
    assert!(over_a_tunnel.bounds().0.z > 3.7, "its footings hang into the tunnel");
    assert_eq!([area_m2(Support::Tunnel, -5.0), area_m2(Support::Deck, 40.0)], [2400.0; 2]);
}

#[test]
fn a_hipped_roof_covers_any_plan_exactly_once() {
    let mut random = fastrand::Rng::with_seed(9);
    for case in 0..300 {
        let corners = random.u32(4..14);
        let corner = |index| DVec2::from_angle(f64::from(index) * std::f64::consts::TAU / f64::from(corners));
        let mut rings: Vec<Vec<_>> =
            vec![(0..corners).map(|index| corner(index) * (8.0 + 12.0 * random.f64())).collect()];
        rings.extend((case % 2 == 0).then(|| reversed(rectangle([-2.0; 2], [2.0, 3.0]))));
        let hips = hips::raise(&rings, 0.0, 7.0);
        let slopes: Vec<f64> =
            hips.slopes.iter().map(|slope| signed_area_m2(&slope.map(|corner| corner.xy()))).collect();
        let total = |rings: &[Vec<DVec2>]| rings.iter().map(|ring| signed_area_m2(ring)).sum::<f64>();
        assert!(slopes.iter().all(|&area_m2| area_m2 > -1e-6) && total(&hips.top) > -1e-3, "case {case}");
        assert!((slopes.iter().sum::<f64>() + total(&hips.top) - total(&rings)).abs() < 0.05, "case {case}");
    }
    assert!((hips::raise(&vec![rectangle([0.0; 2], [20.0, 8.0])], 0.4, 7.0).run_m - 4.0).abs() < 1e-9);
}

#[test]
fn the_sea_lies_to_the_right_of_clipped_broken_and_closed_coastlines() {
    let roads = [dvec2(-900.0, 200.0), dvec2(900.0, 900.0), dvec2(0.0, 500.0)];
    let is_wet = |coastlines: &[Vec<DVec2>], points: [[f64; 2]; 4]| {
        let mut zone = Zone::default();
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
    // Drawn the wrong way round, it would drown the town.
    assert_eq!(is_wet(&[vec![east[1], -east[1]]], probes), [false; 4]);
}

#[test]
fn a_harbour_under_a_steep_hill_is_level_with_the_sea() {
    let outline = Outline { outer: rectangle([-250.0, 0.0], [250.0, 400.0]), holes: Vec::new() };
    let coastlines = vec![vec![dvec2(-2000.0, 0.0), dvec2(2000.0, 0.0)]];
    let features =
        MapFeatures { areas: vec![MappedArea { outline, cover: Cover::Water }], coastlines, ..Default::default() };
    let (field, sea) = (land(|at| (20.0 + at.y * 0.15).max(0.0)), sea(&features.coastlines, &[dvec2(0.0, 900.0)]));
    let ground = Ground::new(field.clone(), &[]).covered(landcover(&features, &field, &sea, &[]));
    assert_eq!([350.0, 50.0, -50.0, -2000.0].map(|y| ground.height(dvec2(0.0, y), 0.0)), [-1.5; 4]);
}

#[test]
fn a_lake_is_level_below_its_shore_and_trees_keep_to_dry_open_ground() {
    let area = |cover, ring| MappedArea { outline: Outline { outer: ring, holes: Vec::new() }, cover };
    let features = MapFeatures {
        areas: vec![
            area(Cover::Wood, rectangle([0.0; 2], [256.0, 128.0])),
            area(Cover::Water, rectangle([150.0, 80.0], [250.0, 180.0])),
        ],
        buildings: vec![building(rectangle([10.0; 2], [50.0, 40.0]), Vec::new())],
        ..Default::default()
    };
    let tunnel =
        Corridor { points: vec![dvec3(100.0, 0.0, 297.0), dvec3(100.0, 50.0, 297.0)], ..road(Support::Tunnel, 0.0) };
    let field = land(|at| 300.0 + at.x * 0.03);
    let ground = Ground::new(field.clone(), &[road(Support::Ground, 304.0), tunnel]).covered(landcover(
        &features,
        &field,
        &[],
        &[],
    ));
    let [west_m, east_m, bank_m] = [160.0, 240.0, 140.0].map(|x| ground.height(dvec2(x, 130.0), 0.0));
    assert!(west_m == east_m && west_m < bank_m - 1.0, "{west_m} {east_m} {bank_m}");

    let stand =
        Scenery::default().with_map(Arc::new(features), 48.0).stand(&ground, TileKey::containing(1, DVec2::ONE));
    let foot = |plant: &Plant| plant.foot.seen_from(Place::default()).as_dvec3();
    let trees: Vec<_> = stand.plants.iter().filter(|plant| plant.height_m() > 4.0).collect();
    let count = |min: [f64; 2], max: [f64; 2]| {
        trees.iter().map(|tree| foot(tree).xy()).filter(|&at| at.clamp(min.into(), max.into()) == at).count()
    };
    assert!(count([0.0; 2], [128.0; 2]) > 100 && count([0.0, 128.0], [128.0, 256.0]) < 50);
    let taken =
        [count([150.0, 80.0], [250.0, 180.0]), count([8.0, 10.0], [52.0, 40.0]), count([0.0, 54.0], [256.0, 66.0])];
    assert_eq!((taken, count([94.0, 0.0], [106.0, 50.0])), ([0; 3], 0));
    // A trunk goes this far into the ground.
    assert!(
        trees
            .iter()
            .all(|tree| (foot(tree).z - ground.height(foot(tree).xy(), 4.0)).abs() < 0.1 * f64::from(tree.height_m()))
    );
}

/// Corners on a small lattice, so that they often repeat, line up, double back and cross. One may have strayed far.
fn odd_ring(rng: &mut Rng, step_m: f64) -> Vec<DVec2> {
    let corners = rng.pick([0, 1, 2, 3, 4, 4, 5, 8, 20, 120]);
    let mut ring: Vec<_> = (0..corners).map(|_| dvec2(rng.i8(-3..=3).into(), rng.i8(-3..=3).into()) * step_m).collect();
    ring.extend(rng.chance(0.05).then(|| dvec2(rng.between(-9e4, 9e4), rng.between(-9e4, 9e4))));
    ring.into_iter().map(|corner| corner + 60.0).collect()
}

fn odd_features(rng: &mut Rng) -> MapFeatures {
    use BuildingUse::*;
    let outline = |rng: &mut Rng| {
        let step_m = rng.pick([0.004, 0.3, 2.0, 5.0, 5.0, 12.0, 700.0]);
        Outline { outer: odd_ring(rng, step_m), holes: (0..rng.u8(..3)).map(|_| odd_ring(rng, step_m / 2.0)).collect() }
    };
    let mut features = MapFeatures::default();
    for _ in 0..60 {
        let [height_m, levels] = [(); 2].map(|()| rng.pick([None, None, Some(0.0), Some(0.01), Some(9.0), Some(1e6)]));
        let used_as = rng.pick([Unknown, House, Flats, Commercial, Industrial, Worship, Outbuilding, Canopy]);
        let (outlines, flat_roof) = (vec![outline(rng)], rng.pick([None, Some(false), Some(true)]));
        features.buildings.push(MappedBuilding { outlines, height_m, levels, flat_roof, used_as });
    }
    for cover in [Cover::Water, Cover::Water, Cover::Wood, Cover::Park, Cover::Field, Cover::Sand, Cover::Paved] {
        features.areas.push(MappedArea { outline: outline(rng), cover });
    }
    features.waterways.push(Waterway { points: outline(rng).outer, width_m: rng.pick([0.0, 3.0, 1e6]) });
    features.coastlines.extend((0..rng.u8(..4)).map(|_| outline(rng).outer));
    features
}

#[test]
fn any_polygons_give_finite_land_and_sound_buildings() {
    let (field, mut triangles) = (land(|at| 20.0 + at.x * 0.005), 0);
    for seed in 0..40 {
        let features = odd_features(&mut Rng::with_seed(seed));
        let sea = sea(&features.coastlines, &[dvec2(-200.0, 60.0), dvec2(400.0, 60.0)]);
        let ground =
            Ground::new(field.clone(), &[road(Support::Ground, 20.0)]).covered(landcover(&features, &field, &sea, &[]));
        let heights_m = ChunkMesh::build(&ground, ChunkKey::containing(1, DVec2::ONE)).heights_m;
        assert!(heights_m.iter().all(|height_m| (-2.0..30.0).contains(height_m)), "seed {seed}");

        let scenery = Scenery::default().with_map(Arc::new(features), 40.0);
        for key in [0, 2, TileKey::ROOT_LEVEL].map(|level| TileKey::containing(level, DVec2::ONE)) {
            let mut meshes = [(key.detail(), Mesh::default())];
            scenery.draw(&ground, key, DVec3::ZERO, &mut meshes);
            let [(_, Mesh { vertices, indices })] = meshes;
            assert!(vertices.iter().all(|vertex| Vec3::from(vertex.position).is_finite()), "seed {seed}, {key:?}");
            assert!(indices.iter().all(|&index| (index as usize) < vertices.len()), "seed {seed}, {key:?}");
            triangles += indices.len() / 3;
        }
    }
    assert!(triangles > 10_000, "only {triangles} triangles were built");
}
