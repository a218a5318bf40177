//! Tests of mapped buildings, from the map's outline to the mesh.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use super::site::KERB_CLEARANCE_M;
use super::*;
use crate::geom::{Aabb, Material, Mesh, Support, TileDetail};
use crate::scenery::buildings::mesh_building;
use crate::scenery::mapped::MappedBuilding;
use crate::scenery::mapped::test_maps::{building, land, rectangle, reversed, road};

/// The bare mesh of one mapped building, in a tile of the given level.
fn meshed(building: MappedBuilding, ground: &Ground, level: u8) -> Mesh {
    let map = MapBuildings::new(Arc::new(MapFeatures { buildings: vec![building], ..Default::default() }), 48.0);
    let mut mesh = Mesh::default();
    for building in map.in_tile((ground, &Default::default()), TileKey::containing(level, DVec2::ONE)) {
        mesh_building(&building, TileDetail::Distant, DVec3::ZERO, &mut mesh);
    }
    mesh
}

/// The area of the faces that point upward, as seen from above.
fn roof_area_m2(mesh: &Mesh) -> f32 {
    let corners = |triangle: &[u32; 3]| triangle.map(|index| Vec3::from(mesh.vertices[index as usize].position).xy());
    mesh.indices.as_chunks().0.iter().map(corners).map(|[a, b, c]| (b - a).perp_dot(c - a).max(0.0) / 2.0).sum()
}

#[test]
fn a_building_has_its_mapped_height_and_leaves_its_courtyard_open() {
    let block = building(rectangle([10.0; 2], [70.0, 50.0]), vec![reversed(rectangle([25.0; 2], [55.0, 35.0]))]);
    let ground = Ground::new(land(|_| 100.0), &[]);
    for (height_m, levels, top_m) in [(Some(31.0), Some(4.0), 131.0), (None, Some(5.0), 116.0)] {
        let mesh = meshed(MappedBuilding { height_m, levels, ..block.clone() }, &ground, 0);
        assert!((mesh.aabb().max.z - top_m).abs() < 0.2 && (roof_area_m2(&mesh) - 2100.0).abs() < 0.1);
        assert!(mesh.vertices.iter().any(|vertex| vertex.material >= Material::Windows as u8));
    }
}

#[test]
fn on_a_hillside_a_building_neither_floats_nor_is_buried_at_any_level_of_detail() {
    let ground = Ground::new(land(|at| 200.0 + at.x * 0.6), &[]);
    let bungalow = MappedBuilding { levels: Some(1.0), ..building(rectangle([10.0; 2], [40.0, 25.0]), Vec::new()) };
    let bounds: Vec<_> =
        (0..=TileKey::ROOT_LEVEL).map(|level| meshed(bungalow.clone(), &ground, level).aabb()).collect();
    assert!(
        bounds.iter().all(|Aabb { min, max }| min.z < 206.0 && max.z >= 226.0 && max.z == bounds[0].max.z),
        "{bounds:?}"
    );
}

#[test]
fn a_building_gives_way_to_a_road_but_not_to_a_tunnel_or_a_high_bridge() {
    let astride = MappedBuilding { levels: Some(3.0), ..building(rectangle([20.0, 30.0], [60.0, 90.0]), Vec::new()) };
    let area_m2 = |support, height_m| {
        roof_area_m2(&meshed(astride.clone(), &Ground::new(land(|_| 5.0), &[road(support, height_m)]), 0))
    };
    let left_m2 = 40.0 * (60.0 - 2.0 * (3.5 + KERB_CLEARANCE_M as f32));
    assert!(
        (area_m2(Support::Ground, 5.0) - left_m2).abs() < 0.1 && (area_m2(Support::Deck, 11.0) - left_m2).abs() < 0.1
    );
    let over_a_tunnel = meshed(astride.clone(), &Ground::new(land(|_| 5.0), &[road(Support::Tunnel, -1.0)]), 0);
    assert!(over_a_tunnel.aabb().min.z > 3.7, "its footings hang into the tunnel");
    assert_eq!([area_m2(Support::Tunnel, -5.0), area_m2(Support::Deck, 40.0)], [2400.0; 2]);
}

#[test]
fn a_house_gets_a_garden_to_its_street_and_a_yard_that_keep_off_whatever_else_is_built() {
    let ground = Ground::new(land(|_| 100.0), &[road(Support::Ground, 100.0)]);
    let house = MappedBuilding {
        used_as: crate::scenery::mapped::BuildingUse::House,
        ..building(rectangle([10.0, 40.0], [20.0, 48.0]), Vec::new())
    };
    let map = MapBuildings::new(Arc::new(MapFeatures { buildings: vec![house], ..Default::default() }), 48.0);
    let beside = |others: &[Vec<DVec2>]| {
        let mut built = PolygonSet::default();
        others.iter().for_each(|ring| built.add_ring(ring));
        map.in_tile((&ground, &built), TileKey::containing(0, DVec2::ONE)).next().unwrap()
    };
    let described = beside(&[rectangle([22.0, 40.0], [30.0, 48.0]), rectangle([0.0, 20.0], [30.0, 28.0])]);
    let garden = Aabb::from_points(described.forecourt.unwrap().garden_ring());
    assert!(
        garden.min.abs_diff_eq(DVec2::new(6.0, 48.0), 0.1) && garden.max.abs_diff_eq(DVec2::new(21.0, 54.9), 0.1),
        "{garden:?}"
    );
    // Seen from the street, the west is on the right.
    let with_western_neighbour = beside(&[rectangle([0.0, 40.0], [5.0, 48.0])]);
    assert_eq!(
        [&described, &with_western_neighbour].map(|it| it.forecourt.unwrap().has_neighbour_on_right),
        [false, true]
    );
    assert!(described.doors.iter().any(|door| door.0.truncate() == DVec2::new(15.0, 48.0)));
    assert!(described.yard.unwrap().corners.iter().all(|corner| (34.0..=40.0).contains(&corner.y)));
    assert!(beside(&[rectangle([0.0, 51.0], [30.0, 53.0])]).forecourt.is_none());
}

#[test]
fn the_driveways_that_traffic_uses_are_those_that_are_drawn() {
    let ground = Ground::new(land(|_| 100.0), &[road(Support::Ground, 100.0)]);
    let house = |rank: u8| {
        let (west_m, front_m) = (f64::from(rank) * 12.0 + 4.0, if rank < 8 { 47.0 } else { 51.0 });
        let outline = rectangle([west_m, front_m - 8.0], [west_m + 8.0, front_m]);
        MappedBuilding { used_as: crate::scenery::mapped::BuildingUse::House, ..building(outline, Vec::new()) }
    };
    let features = MapFeatures { buildings: (0..10).map(house).collect(), ..Default::default() };
    let (map, mut built) = (MapBuildings::new(Arc::new(features), 48.0), PolygonSet::default());
    // A footway crosses the first house's garden.
    built.add_ring(&rectangle([0.0, 50.0], [13.0, 52.0]));
    let drawn = map.in_tile((&ground, &built), TileKey::containing(0, DVec2::ONE));
    let drawn = Vec::from_iter(drawn.filter_map(|it| it.forecourt?.driveways().next()).map(|it| it.centre));
    let used = Vec::from_iter(map.driveways((&ground, &built)).iter().map(|it| it.centre));
    assert!(used == drawn && used.len() > 3, "{used:?} {drawn:?}");
    assert!(used.iter().all(|at| (16.0..100.0).contains(&at.x) && (at.y - 49.7).abs() < 0.1), "{used:?}");
}

#[test]
fn a_house_or_a_shop_close_to_its_street_is_paved_up_to_the_pavement() {
    use crate::scenery::mapped::BuildingUse::{Commercial, House};
    let (ground, built) = (Ground::new(land(|_| 100.0), &[road(Support::Ground, 100.0)]), PolygonSet::default());
    for used_as in [House, Commercial] {
        let house = MappedBuilding { used_as, ..building(rectangle([10.0, 45.0], [20.0, 53.0]), Vec::new()) };
        let map = MapBuildings::new(Arc::new(MapFeatures { buildings: vec![house], ..Default::default() }), 48.0);
        let described = map.in_tile((&ground, &built), TileKey::containing(0, DVec2::ONE)).next().unwrap();
        let paved = Aabb::from_points(described.forecourt.unwrap().paved().map(DVec3::truncate));
        assert!(
            paved.min.abs_diff_eq(DVec2::new(10.0, 53.0), 0.1) && paved.max.abs_diff_eq(DVec2::new(20.0, 54.9), 0.1),
            "{paved:?}"
        );
    }
}

#[test]
fn a_plot_is_enclosed_but_for_its_gateways_and_keeps_off_roads_buildings_and_water() {
    let (field, mut cover) = (land(|_| 100.0), crate::terrain::Landcover::default());
    let pond = rectangle([60.0, 20.0], [128.0, 34.0]);
    cover.water.add_area(&field, [&pond].into_iter());
    let ground = Ground::new(field, &[road(Support::Ground, 100.0)]).with_landcover(cover);
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..40 {
        let outlines = Vec::from_iter((0..6).map(|rank| {
            let (middle, turn) =
                (DVec2::new(12.0 + 20.0 * f64::from(rank), 42.0 + 4.0 * random.f64()), random.f64() * 0.2);
            Vec::from_iter(
                rectangle([-5.0, -4.0], [5.0, 4.0]).iter().map(|&at| middle + DVec2::from_angle(turn).rotate(at)),
            )
        }));
        let mut built = PolygonSet::default();
        outlines.iter().for_each(|ring| built.add_ring(ring));
        let house = |outline| MappedBuilding {
            used_as: crate::scenery::mapped::BuildingUse::House,
            ..building(outline, Vec::new())
        };
        let features = MapFeatures { buildings: outlines.into_iter().map(house).collect(), ..Default::default() };
        let map = MapBuildings::new(Arc::new(features), 48.0);
        let houses = Vec::from_iter(map.in_tile((&ground, &built), TileKey::containing(0, DVec2::ONE)));
        let openings = houses
            .iter()
            .filter_map(|it| it.forecourt)
            .flat_map(|it| it.parking_rings().chain([it.paved().map(DVec3::truncate)]));
        let openings = Vec::from_iter(openings);
        assert!(houses.len() == 6 && openings.len() > 6);
        for (rank, house) in houses.iter().enumerate() {
            let runs = house.boundary.as_ref().unwrap();
            let length_m: f64 = runs.iter().map(|run| run.ends[0].distance(run.ends[1])).sum();
            assert!(length_m > if rank == 0 { 80.0 } else { 35.0 }, "{length_m} m round house {rank}");
            for at in runs
                .iter()
                .flat_map(|run| (0..=8).map(|step| run.ends[0].lerp(run.ends[1], f64::from(step) / 8.0).truncate()))
            {
                assert!(!built.contains(at) && ground.distance_to_road(at, KERB_CLEARANCE_M).is_none(), "{at}");
                assert!(!openings.iter().any(|ring| crate::geom::encloses(ring, at)), "{at} is in the way");
                assert!(!Aabb::from_points(pond.iter().copied()).expanded(-2.5).contains(at), "{at} is in the pond");
            }
        }
    }
}

#[test]
fn a_ridge_runs_along_a_terrace_and_along_the_length_of_a_house_that_stands_alone() {
    use crate::scenery::buildings::building::RoofShape;
    let ground = Ground::new(land(|_| 100.0), &[]);
    for (spacing_m, ridge) in [(5.0, DVec2::X), (9.0, DVec2::Y)] {
        let outline =
            |rank: u8| rectangle([f64::from(rank) * spacing_m, 10.0], [f64::from(rank) * spacing_m + 5.0, 21.0]);
        let mut built = PolygonSet::default();
        (0..12).for_each(|rank| built.add_ring(&outline(rank)));
        let house = |rank| MappedBuilding { flat_roof: Some(false), ..building(outline(rank), Vec::new()) };
        let features = MapFeatures { buildings: (0..12).map(house).collect(), ..Default::default() };
        let map = MapBuildings::new(Arc::new(features), 48.0);
        let houses = map.in_tile((&ground, &built), TileKey::containing(0, DVec2::ONE));
        let gabled = houses.filter(|it| matches!(it.roof.shape, RoofShape::Gabled { .. }));
        let ridges = Vec::from_iter(gabled.map(|it| (it.plan[0][1] - it.plan[0][0]).normalize().abs()));
        assert!(ridges.len() > 4 && ridges.iter().all(|it| it.abs_diff_eq(ridge, 1e-9)), "{ridges:?}");
    }
}
