//! Traffic that moves from one network to the next.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec2;

use super::judge::{Judge, SAMPLE_S};
use crate::roads::RoadClass;
use crate::traffic::{SIGHT_M, Traffic, TripId, VacantRoads};
use crate::world::regions::Planner;
use crate::world::tests::endless;
use crate::world::tour::Tour;
use crate::worldgen::Region;

#[test]
fn a_change_of_network_leaves_every_vehicle_in_view_as_it_would_have_been() {
    let scene = endless(&[]);
    let planner = Planner::of(&scene);
    let built = planner.build_all(Region::containing(DVec2::ZERO).with_neighbours(1)).unwrap();
    let [mut moved, mut left] = [(); 2].map(|()| {
        let mut traffic = Traffic::new(Arc::new(planner.join(&built)), &scene.traffic, 1).unwrap();
        traffic.set_focus(DVec2::ZERO);
        (0..1500).for_each(|_| traffic.step());
        traffic
    });
    let in_view = |traffic: &Traffic| {
        let views = traffic.vehicles().filter(|view| view.pose.centre.truncate().length() < SIGHT_M);
        views.map(|view| (view.id, view.pose.centre, view.speed_m_s)).collect::<Vec<_>>()
    };
    let claims = |traffic: &Traffic| {
        let home = traffic.network.pieces.iter().find(|piece| piece.region == glam::IVec2::ZERO).unwrap();
        let inner =
            home.junctions.iter().filter(|&id| traffic.network.junctions[id].centre.truncate().length() < SIGHT_M);
        inner
            .map(|id| {
                traffic
                    .claims(id)
                    .map(|claim| traffic.network.junctions[id].connectors.offset_of(claim.connector))
                    .collect()
            })
            .collect::<Vec<Vec<_>>>()
    };
    // Without the first three regions, every id changes.
    moved.move_onto(VacantRoads::new(&moved.network, Arc::new(planner.join(&built[3..])), &scene.traffic).unwrap());
    assert!(moved.stats().retired > left.stats().retired + 50 && in_view(&left).len() > 300);
    assert!(claims(&moved) == claims(&left) && claims(&left).concat().len() > 50);
    assert!(in_view(&moved) == in_view(&left));
    // A vehicle that extends its trip meanwhile has other destinations to choose from, and so may drive a little differently.
    (0..20).for_each(|_| [&mut moved, &mut left].into_iter().for_each(Traffic::step));
    let (moved, left) = (in_view(&moved), in_view(&left));
    assert!(moved.iter().zip(&left).all(|(a, b)| a.0 == b.0 && a.1.distance(b.1) < 0.25), "{moved:?}\n{left:?}");
    assert!(moved.iter().zip(&left).filter(|(a, b)| a == b).count() * 10 > left.len() * 9);
}

#[test]
fn a_followed_car_drives_from_town_to_town_and_nothing_comes_goes_or_collides_in_its_sight() {
    let scene = endless(&["terrain.seed=1"]);
    let mut tour = Tour::new(&scene, DVec2::ZERO).unwrap();
    let mut traffic = Traffic::new(Arc::new(tour.network()), &scene.traffic, 1).unwrap();
    let (mut judge, mut ids, mut fewest) = (Judge::default(), BTreeSet::<TripId>::new(), u32::MAX);
    let (first, _) = traffic.follow().unwrap();
    while tour.swaps < 3 {
        let mut focus = DVec2::ZERO;
        for _ in 0..(f64::from(SAMPLE_S) / traffic.step_s()).round() as u32 {
            let (trip, place) = traffic.follow().unwrap();
            assert!(trip == first && traffic.time_s() < 2400.0);
            tour.keep_round(place, &mut traffic).unwrap();
            traffic.step();
            focus = place;
        }
        judge.see_within(&traffic, focus, SIGHT_M - 50.0);
        let seen: Vec<_> =
            traffic.vehicles().filter(|view| view.pose.centre.truncate().distance(focus) < SIGHT_M - 50.0).collect();
        assert!(
            seen.iter().all(|view| ids.is_empty() || ids.contains(&view.id) && view.opacity == 1.0),
            "at {} s",
            traffic.time_s()
        );
        ids = traffic.vehicles().map(|view| view.id).collect();
        fewest = fewest.min(traffic.stats().vehicles);
    }
    assert!(judge.faults.is_empty(), "{:#?}", judge.faults);
    let stats = traffic.stats();
    let mean = stats.vehicle_updates as f64 * traffic.step_s() / traffic.time_s();
    assert!(stats.removed == 0 && mean > 0.95 * f64::from(scene.traffic.vehicles), "{mean}, and at least {fewest}");
}

#[test]
#[ignore = "takes minutes"]
fn half_an_hour_of_flight_finds_no_fault_and_keeps_time() {
    let scene = endless(&[]);
    let mut tour = Tour::new(&scene, DVec2::ZERO).unwrap();
    let mut traffic = Traffic::new(Arc::new(tour.network()), &scene.traffic, 1).unwrap();
    let (mut judge, velocity) = (Judge::default(), DVec2::from_angle(0.4) * 300.0);
    let [ticks, ticks_a_sample] =
        [1800.0, f64::from(SAMPLE_S)].map(|span_s| (span_s / traffic.step_s()).round() as u32);
    for tick in 1..=ticks {
        let focus = velocity * traffic.time_s();
        tour.keep_round(focus, &mut traffic).unwrap();
        traffic.step();
        if tick % ticks_a_sample == 0 {
            judge.see_within(&traffic, focus, SIGHT_M - 100.0);
        }
    }
    println!("{} changes of network, {:?}", tour.swaps, traffic.stats());
    assert!(judge.faults.is_empty(), "{:#?}", judge.faults);
    assert!(traffic.time_s() == 1800.0 && traffic.stats().removed == 0 && judge.moving_samples > 1_000_000);
}

#[test]
fn a_citys_avenues_are_busier_than_its_side_streets_and_than_the_country() {
    let scene = endless(&[]);
    let mut traffic =
        Traffic::new(Arc::new(Tour::new(&scene, DVec2::ZERO).unwrap().network()), &scene.traffic, 1).unwrap();
    traffic.set_focus(DVec2::ZERO);
    (0..12_000).for_each(|_| traffic.step());
    let network = &*traffic.network;
    let per_km = |is_in_city: bool, class: RoadClass| {
        let is_one = |link: &crate::roads::network::Link| {
            link.class == class && (link.centre.first().truncate().length() < 800.0) == is_in_city
        };
        let on_one = traffic.state.vehicles.on_road().filter(|&id| {
            is_one(&network.links[network.ways[network.lanes[traffic.state.occupancy.foremost(id).lane].way].link])
        });
        on_one.count() as f64 * 1000.0
            / network.links.iter().filter(|link| is_one(link)).map(|link| link.span_m).sum::<f64>()
    };
    let [avenues, side_streets, country, village_streets] = [
        (true, RoadClass::Secondary),
        (true, RoadClass::Residential),
        (false, RoadClass::Secondary),
        (false, RoadClass::Residential),
    ]
    .map(|(is_in_city, class)| per_km(is_in_city, class));
    assert!(
        avenues > 2.0 * side_streets && avenues > 2.0 * country && side_streets > village_streets,
        "{avenues} {side_streets} {country} {village_streets}"
    );
}
