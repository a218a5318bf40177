//! Tests of how roads, vehicles, traffic signals and the debug views are drawn.

use std::sync::Arc;

use glam::{DVec2, DVec3, dvec3};

use super::harness::*;
use crate::formats::Scene;
use crate::geom::TileKey;
use crate::render::{DebugView, DebugViews, Frame, HashGridMarks, PursuitMarks, Quality};
use crate::roads::TimedSearch;
use crate::terrain::TerrainSettings;
use crate::traffic::{Blinker, SignalAspect, Traffic, VehicleKind, VehicleView};

#[test]
fn a_street_has_asphalt_lines_and_pavements_on_grass() {
    let image = rig_for(Quality::High, &flat_terrain(), &crossroads(&flat_terrain()))
        .render(camera_looking_down(dvec3(80.0, 0.0, 7.0)), |frame| frame);
    let [asphalt, line] = [1.75, 0.14].map(|north_m| image.pixel_at(dvec3(80.0, north_m, 0.0)));
    assert!(is_grey(asphalt) && asphalt.x < 130 && is_grey(line) && line.x > 190, "{asphalt} {line}");
    let image = rig_for(Quality::High, &flat_terrain(), &crossroads(&flat_terrain()))
        .render(camera_looking_down(dvec3(80.0, 9.0, 9.0)), |frame| frame);
    let [pavement, grass] = [7.7, 12.0].map(|north_m| image.pixel_at(dvec3(80.5, north_m, 0.0)));
    assert!(!is_grass(pavement) && pavement.x > asphalt.x + 30 && is_grass(grass), "{pavement} {grass}");
}

#[test]
fn no_land_shows_through_a_hillside_junction_from_any_height() {
    let hilly = TerrainSettings { relief: false, height_m: 60.0, ..flat_terrain() };
    let network = crossroads(&hilly);
    let mut rig = rig_for(Quality::Low, &hilly, &network);
    for height_m in [45.0, 120.0] {
        let image = rig.render(camera_looking_down(DVec3::Z * height_m), |frame| frame);
        let paths = network.lanes.iter().map(|lane| &lane.path).chain(network.connectors.iter().map(|turn| &turn.path));
        let points: Vec<DVec3> = paths.flat_map(|path| network.paths.points(path)).collect();
        let in_view: Vec<_> =
            points.iter().filter(|at| at.truncate().abs().max_element() < (height_m - at.z) * 0.5).collect();
        let grassy: Vec<_> = in_view.iter().filter(|&&&point| is_grass(image.pixel_at(point))).collect();
        assert!(in_view.len() > 100 && grassy.is_empty(), "of {} from {height_m} m: {grassy:?}", in_view.len());
    }
}

#[test]
fn a_vehicle_is_interpolated_between_ticks_and_fades_with_its_opacity() {
    let mut rig = rig_for(Quality::Low, &flat_terrain(), &Arc::default());
    let mut render = |van: VehicleView, tick_alpha: f32| {
        rig.render_with_traffic(camera_looking_down(DVec3::Z * 20.0), None, &[van], |frame| Frame {
            tick_alpha,
            ..frame
        })
    };
    let at = |east_m: f64| parked_vehicle(VehicleKind::Van, DVec3::X * east_m);
    let (whole, gone) = (render(at(2.0), 1.0), render(VehicleView { opacity: 0.0, ..at(2.0) }, 1.0));
    assert!(render(VehicleView { previous: at(-4.0).pose, ..at(4.0) }, 0.75) == whole);
    assert!(gone.pixels.iter().all(|&pixel| is_grass(pixel)) && !is_grass(whole.pixel_at(dvec3(2.0, 0.0, 2.0))));
    let [half, all] =
        [&render(VehicleView { opacity: 0.5, ..at(2.0) }, 1.0), &whole].map(|p| p.changed_columns(&gone).len());
    assert!(half > all / 4 && half < all * 3 / 4, "{half} of {all}");
}

#[test]
fn the_street_is_seen_through_a_bus_and_its_people_only_while_it_is_driven() {
    for quality in [Quality::Low, Quality::High] {
        let mut rig = rig_for(quality, &flat_terrain(), &Arc::default());
        let camera = camera_looking_at(dvec3(0.0, -5.0, 2.2), DVec3::Z * 2.0);
        let mut render = |vehicles: &[VehicleView]| rig.render_with_traffic(camera, None, vehicles, |frame| frame);
        let bus = parked_vehicle(VehicleKind::Bus, DVec3::ZERO);
        let empty = VehicleView { is_driven: false, ..bus };
        // The bus hides all of this lorry, whose white box stands at the height of the far windows.
        let lorry = parked_vehicle(VehicleKind::Lorry, dvec3(0.0, 12.0, 0.0));
        let (alone, with_lorry) = (render(&[empty]), render(&[empty, lorry]));
        let [before, after] = [&alone, &with_lorry].map(|image| image.pixel_at(dvec3(0.35, -1.2, 1.95)));
        assert!((after - before).abs().max_element() > 15, "{quality:?}: {before} {after}");
        assert!(render(&[bus]).changed_columns(&alone).len() > 5, "{quality:?}");
    }
}

#[test]
fn brake_lamps_light_on_both_sides_and_a_blinker_flashes_on_its_own_side() {
    let mut rig = rig_for(Quality::Low, &flat_terrain(), &Arc::default());
    let (behind, car) =
        (camera_looking_at(dvec3(-6.0, 0.0, 1.2), DVec3::Z * 0.8), parked_vehicle(VehicleKind::Car, DVec3::ZERO));
    let mut lit_sides = |lit: VehicleView, time_s: f64| {
        let [unlit, lit] =
            [car, lit].map(|car| rig.render_with_traffic(behind, None, &[car], |frame| Frame { time_s, ..frame }));
        let columns = lit.changed_columns(&unlit);
        [columns.iter().any(|&x| x < IMAGE_SIZE[0] / 2), columns.iter().any(|&x| x > IMAGE_SIZE[0] / 2)]
    };
    assert_eq!(lit_sides(VehicleView { braking: true, ..car }, 0.0), [true, true]);
    for (blinker, sides) in [(Blinker::Left, [true, false]), (Blinker::Right, [false, true])] {
        let phases = [0.0, 0.24, 0.47].map(|time_s| lit_sides(VehicleView { blinker, ..car }, time_s));
        assert!(phases.contains(&sides) && phases.contains(&[false; 2]), "{blinker:?}: {phases:?}");
    }
}

#[test]
fn a_shadow_falls_away_from_the_sun() {
    for quality in [Quality::Low, Quality::High] {
        let mut rig = rig_for(quality, &flat_terrain(), &Arc::default());
        let camera = camera_looking_down(DVec3::Z * 20.0);
        let bare = rig.render(camera, |frame| frame);
        let with_bus =
            rig.render_with_traffic(camera, None, &[parked_vehicle(VehicleKind::Bus, DVec3::ZERO)], |frame| frame);
        let [north, south] =
            [2.4, -2.4].map(|north_m| dvec3(2.0, north_m, 0.0)).map(|at| bare.pixel_at(at).y - with_bus.pixel_at(at).y);
        // At high quality, ambient occlusion also darkens the ground on the sunny side a little.
        assert!(
            north > 25 && south * 10 <= north * i32::from(quality == Quality::High),
            "{quality:?}: {north} {south}"
        );
    }
}

#[test]
fn draw_calls_do_not_grow_with_the_traffic() {
    let mut rig = rig_for(Quality::Low, &flat_terrain(), &Arc::default());
    let [few, many] = [4, 400].map(|count: u32| {
        let vehicle = |i: u32| {
            parked_vehicle(VehicleKind::ALL[i as usize % 4], dvec3(f64::from(i % 20), f64::from(i / 20), 0.0) * 3.0)
        };
        rig.render_with_traffic(
            camera_looking_down(DVec3::Z * 400.0),
            None,
            &(0..count).map(vehicle).collect::<Vec<_>>(),
            |frame| frame,
        )
        .counts
    });
    assert_eq!((few.vehicles, many.vehicles, many.draw_calls), (4, 400, few.draw_calls));
}

#[test]
fn a_hundred_thousand_vehicles_are_culled_drawn_in_few_triangles_and_uploaded_once_a_tick() {
    let mut rig = rig_for(Quality::Low, &flat_terrain(), &Arc::default());
    let place =
        |index: u32| (dvec3(f64::from(index % 316), f64::from(index / 316), 0.0) - dvec3(158.0, 158.0, 0.0)) * 60.0;
    let crowd: Vec<_> = (0..100_000).map(|index| parked_vehicle(VehicleKind::Car, place(index))).collect();
    let mut render = |east_m: f64, vehicles, vehicles_revision| {
        let camera = camera_looking_at(dvec3(east_m, 0.0, 30.0), dvec3(200.0 + east_m, 0.0, 0.0));
        rig.render_with_traffic(camera, None, vehicles, |frame| Frame { vehicles_revision, ..frame })
    };
    let (bare, first) = (render(0.0, &[], None).counts, render(0.0, &crowd, Some(1)).counts);
    // The view covers about a quarter of a circle of radius 5 km, and the whole circle holds 24,000 vehicles.
    assert!((5000..8000).contains(&first.vehicles_uploaded), "{first:?}");
    assert!(first.triangles - bare.triangles < 20 * u64::from(first.vehicles), "{first:?} {bare:?}");
    let (moved, fresh) = (render(8.0, &crowd, Some(1)), render(8.0, &crowd, Some(2)));
    assert!(
        moved.counts.vehicles_uploaded == 0
            && fresh.counts.vehicles_uploaded > 0
            && moved.changed_columns(&fresh).len() < 20
    );
    assert!(render(30.0, &crowd, Some(2)).counts.vehicles_uploaded > 0);
}

#[test]
fn a_signal_shows_the_aspect_that_its_traffic_obeys() {
    let network = crossroads(&flat_terrain());
    let mut traffic = traffic_on(&network, 0);
    let mut rig = rig_for(Quality::Low, &flat_terrain(), &network);
    let head = TileKey::containing(0, glam::DVec2::ZERO)
        .with_neighbours(1)
        .flat_map(|key| rig.tiles.geometry().build_tile(key).signals)
        .next()
        .unwrap();
    let crate::roads::mesh::SignalHeadKind::Traffic(group) = head.kind else { panic!("{head:?}") };
    let camera = camera_looking_at(head.position + (head.facing * 4.0).extend(0.0).as_dvec3(), head.position);
    for (lamp, aspect) in [SignalAspect::Red, SignalAspect::Amber, SignalAspect::Green].into_iter().enumerate() {
        let shown = (0..10_000).any(|_| {
            traffic.step();
            traffic.aspect(traffic.network().signalled_junction_at(head.junction).unwrap(), group) == aspect
        });
        let image = rig.render_with_traffic(camera, Some(&traffic), &[], |frame| frame);
        let lit = [0.32, 0.0, -0.32].map(|up_m| image.pixel_at(head.position + DVec3::Z * up_m).max_element() > 200);
        assert!(shown && lit == std::array::from_fn(|index| index == lamp), "{aspect:?}: {lit:?}");
    }
}

#[test]
fn every_debug_view_draws_visible_marks() {
    let built = build_crossroads(&flat_terrain());
    let network = Arc::new(built.network);
    let mut traffic = traffic_on(&network, 600);
    let busy = |traffic: &Traffic| {
        traffic.network().junctions.ids().any(|id| traffic.claims(id).count() > 0)
            && traffic.waits(|_| true).count() > 2
    };
    assert!((0..10_000).any(|_| {
        traffic.step();
        busy(&traffic)
    }));
    let mut rig = rig_for(Quality::Low, &flat_terrain(), &network);
    let search = TimedSearch::run(built.detection, 40.0);
    let hash_grid =
        search.sample_near(DVec2::ZERO, 50.0).map(|sample| HashGridMarks { search: &search, sample, searched: None });
    let vehicles: Vec<VehicleView> = traffic.vehicles().collect();
    let pursuits: Vec<_> = vehicles.iter().filter_map(|vehicle| traffic.inspect_pursuit(vehicle, 20.0)).collect();
    let pursuit = PursuitMarks { vehicles: &pursuits, preview: None };
    let mut render = |debug: DebugViews| {
        let camera = camera_looking_at(dvec3(-35.0, -45.0, 50.0), DVec3::ZERO);
        rig.stream(camera);
        let rig = &mut *rig;
        let frame = Frame {
            traffic: Some(&traffic),
            vehicles: &vehicles,
            hash_grid,
            pursuit,
            debug,
            ..Frame::new(camera, &rig.land)
        };
        let counts = rig.renderer.draw(None, &frame, &rig.target.view, IMAGE_SIZE);
        rig.read_back(camera, counts)
    };
    let plain = render(DebugViews::default());
    for view in DebugView::ALL {
        assert_eq!(view.name().parse(), Ok(view));
        Scene::from_text("".as_ref(), &format!("view.debug = ['{}']", view.name())).unwrap();
        // Most views dim the scene, so the marks are the pixels that have become brighter.
        let marked = render([view].into_iter().collect());
        let brighter = marked.pixels.iter().zip(&plain.pixels).filter(|(new, old)| (**new - **old).max_element() > 24);
        assert!(brighter.count() > 100, "{view:?}");
    }
}

#[test]
fn a_person_stands_on_the_ground_strides_as_it_walks_and_costs_no_draw_call_of_its_own() {
    let mut rig = rig_for(Quality::Low, &flat_terrain(), &Arc::default());
    let standing = crate::traffic::PersonView {
        id: 1,
        position: DVec3::ZERO,
        velocity: glam::Vec2::ZERO,
        heading: glam::Vec2::X,
        walked_m: 0.0,
        opacity: 1.0,
        doorway: None,
    };
    let striding = crate::traffic::PersonView { velocity: glam::Vec2::X * 1.3, ..standing };
    let mut render = |people: Vec<crate::traffic::PersonView>| {
        let people = people.leak();
        rig.render(camera_looking_at(dvec3(0.0, -3.5, 1.0), DVec3::Z * 0.9), |frame| Frame { people, ..frame })
    };
    let (bare, still, moving) = (render(vec![]), render(vec![standing]), render(vec![striding]));
    assert!(still.pixel_at(DVec3::Z * 1.2) != bare.pixel_at(DVec3::Z * 1.2));
    assert!(still.pixel_at(DVec3::Z * 1.95) == bare.pixel_at(DVec3::Z * 1.95));
    assert!(!moving.changed_columns(&still).is_empty());
    assert_eq!(render(vec![striding; 300]).counts.draw_calls, moving.counts.draw_calls);
}

#[test]
fn a_person_who_is_indoors_shows_only_through_the_gap_of_an_open_door() {
    use crate::traffic::{DoorwayView, PersonView};
    let mut rig = rig_for(Quality::Low, &flat_terrain(), &Arc::default());
    let open =
        DoorwayView { sill: DVec3::ZERO, inward: glam::Vec2::Y, is_of_bus: false, open_for_s: 1.0, shut_in_s: 1.0 };
    let mut render = |doorways: Vec<DoorwayView>, place: Option<DVec3>| {
        let (velocity, heading, doorway) = (glam::Vec2::ZERO, glam::Vec2::Y, Some(open));
        let person = |position| PersonView { id: 1, position, velocity, heading, walked_m: 0.0, opacity: 1.0, doorway };
        let (people, doorways) = (Vec::from_iter(place.map(person)).leak(), doorways.leak());
        rig.render(camera_looking_at(dvec3(0.0, -3.5, 1.0), DVec3::Z), |frame| Frame { people, doorways, ..frame })
    };
    let (shut, empty, chest) = (render(vec![], None), render(vec![open], None), DVec3::Z * 1.2);
    assert!(empty.pixel_at(chest) != shut.pixel_at(chest));
    assert!(render(vec![open], Some(DVec3::Y * 0.6)).pixel_at(chest) != empty.pixel_at(chest));
    let aside = dvec3(1.2, 0.6, 0.0);
    assert!(render(vec![open], Some(aside)).pixel_at(aside + chest) == empty.pixel_at(aside + chest));
}
