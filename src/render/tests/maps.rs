//! Tests of how mapped water, paving, buildings and tunnels are drawn.

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec3, dvec2, dvec3};

use super::harness::*;
use crate::geom::{Corridor, Support};
use crate::render::Quality;
use crate::roads::{JunctionControl, Network, Road, RoadShape, Side};
use crate::scenery::Scenery;
use crate::scenery::mapped::{BuildingUse, MapFeatures, MappedArea, MappedBuilding, MappedCover};
use crate::terrain::{Dem, Ground, HeightField};

#[test]
fn lakes_and_the_sea_are_blue_and_paving_is_grey() {
    let areas = [(-40.0, MappedCover::Water), (40.0, MappedCover::Paved)]
        .map(|(x, cover)| MappedArea { outline: square(dvec2(x, 0.0), 20.0), cover });
    let coast = [vec![dvec2(-500.0, -40.0), dvec2(500.0, -40.0)]];
    let features = MapFeatures { areas: areas.into(), ..Default::default() };
    let image = rig_for_map(Quality::Low, &flat_terrain(), features, &coast)
        .render(camera_looking_down(DVec3::Z * 150.0), |frame| frame);
    let [lake, sea, land, paving] =
        [(-40.0, 0.0), (0.0, -60.0), (0.0, -30.0), (40.0, 0.0)].map(|(x, y)| image.pixel_at(dvec3(x, y, 0.0)));
    assert!([lake, sea].iter().all(|water| water.z > water.x + 40), "{lake} {sea}");
    assert!(is_grass(land) && (paving.x - paving.y).abs() < 12 && paving.z > land.z + 30, "{land} {paving}");
}

#[test]
fn a_lake_mirrors_the_building_on_its_shore() {
    let block = MappedBuilding {
        outlines: vec![square(dvec2(0.0, 112.0), 10.0)],
        height_m: Some(30.0),
        levels: None,
        flat_roof: Some(true),
        used_as: BuildingUse::House,
        ..Default::default()
    };
    let lake = MappedArea { outline: square(DVec2::ZERO, 100.0), cover: MappedCover::Water };
    let [bare, built] = [vec![], vec![block]].map(|buildings| {
        let features = MapFeatures { buildings, areas: vec![lake.clone()], ..Default::default() };
        let camera = camera_looking_at(DVec3::Z * 3.0, dvec3(0.0, 100.0, 3.0));
        rig_for_map(Quality::Medium, &flat_terrain(), features, &[])
            .render(camera, super::light::with_clear_sky_at(12.0))
    });
    // The lower half of the building is mirrored between 25 and 60 m out.
    let change = |east_share: f64| -> i32 {
        let points = (25..60).map(|out_m| dvec3(east_share, 1.0, 0.0) * f64::from(out_m));
        points.map(|point| (built.pixel_at(point) - bare.pixel_at(point)).abs().max_element()).sum::<i32>() / 35
    };
    assert!(change(0.0) > 12 && change(0.65) < 4, "{} {}", change(0.0), change(0.65));
}

#[test]
fn a_mapped_building_has_a_row_of_windows_for_each_level() {
    let outlines = vec![square(DVec2::ZERO, 5.0)];
    let block = MappedBuilding {
        outlines,
        height_m: None,
        levels: Some(3.0),
        flat_roof: Some(false),
        used_as: BuildingUse::House,
        ..Default::default()
    };
    // The yard is paved, so that no tree stands in front of the building.
    let yard = MappedArea { outline: square(DVec2::ZERO, 40.0), cover: MappedCover::Paved };
    let camera = camera_looking_at(dvec3(0.0, -18.0, 5.0), dvec3(0.0, 0.0, 5.0));
    let image = rig_for_map(
        Quality::Low,
        &flat_terrain(),
        MapFeatures { buildings: vec![block], areas: vec![yard], ..Default::default() },
        &[],
    )
    .render(camera, |frame| frame);
    let is_dark = |up: u32| {
        let across = (-45..45).map(|x| image.pixel_at(dvec3(f64::from(x) / 10.0, -5.0, f64::from(up) / 4.0)).x);
        let wall = across.clone().max().unwrap();
        across.filter(|red| red * 3 < wall * 2).count() > 12
    };
    let rows: Vec<bool> = (2..35).map(is_dark).collect();
    assert!((3..=6).contains(&rows.windows(2).filter(|pair| *pair == [false, true]).count()), "{rows:?}");
}

#[test]
fn a_tunnel_is_open_at_its_portal_and_lamplit_inside_under_an_uncut_hill() {
    let hill = |at: DVec2| 1.0 + 40.0 * (-(at.x / 60.0).powi(2)).exp();
    let road =
        Road::new(RoadShape::Drawn { points: vec![dvec3(-300.0, 0.0, 0.0), dvec3(300.0, 0.0, 0.0)], closed: false });
    let mut network = Network::build(&[road], Side::Right, JunctionControl::Auto, &|_| 1.0).unwrap();
    for link in network.links.iter_mut() {
        let support = |at: &DVec3| if hill(at.truncate()) > 7.0 { Support::Tunnel } else { Support::Ground };
        link.support = link.centre.points().iter().map(support).collect();
    }
    let field = HeightField::new(&flat_terrain()).with_dem(Some(Arc::new(Dem::from_fn(hill, 10.0, 100))));
    let runs = [(-300.0, -82.0, Support::Ground), (-82.0, 82.0, Support::Tunnel), (82.0, 300.0, Support::Ground)];
    let corridor = |(from, to, support)| Corridor {
        points: vec![dvec3(from, 0.0, 1.0), dvec3(to, 0.0, 1.0)],
        half_width_m: 3.5,
        support,
    };
    let ground = Ground::new(field, &runs.map(corridor));
    assert!((ground.height(DVec2::ZERO, 0.0) - 41.0).abs() < 0.01);
    let mut rig = rig_on_ground(Quality::Low, ground, &Arc::new(network), Scenery::default());
    let is_lamplit = |pixel: IVec3| pixel.x > pixel.y && pixel.y > pixel.z + 8;
    let outside = rig.render(camera_looking_at(dvec3(-95.0, 0.0, 3.0), dvec3(0.0, 0.0, 3.0)), |frame| frame);
    let walls = [(-50.0, 4.0), (-50.0, -4.0), (-30.0, 4.0)].map(|(x, y)| outside.pixel_at(dvec3(x, y, 3.0)));
    assert!(walls.iter().all(|&wall| is_lamplit(wall) && wall.x > 150), "{walls:?}");
    let inside = rig.render(camera_looking_at(dvec3(-60.0, 0.0, 3.0), dvec3(0.0, 0.0, 3.0)), |frame| frame);
    let others: Vec<_> = inside.pixels.iter().filter(|&&pixel| !is_lamplit(pixel)).collect();
    assert!(
        others.len() < inside.pixels.len() * 3 / 100,
        "{} such as {:?}",
        others.len(),
        others.get(others.len() / 2)
    );
}
