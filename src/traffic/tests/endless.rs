//! Traffic that moves from one network to the next.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec2;

use super::judge::{Judge, SAMPLE_S, state_of};
use crate::roads::RoadClass;
use crate::traffic::{PreparedNetwork, SIGHT_M, Traffic, TrafficCommand, TripId};
use crate::world::Simulation;
use crate::world::build::RegionBuilder;
use crate::world::tests::endless;
use crate::worldgen::Region;

#[test]
fn a_change_of_network_leaves_every_vehicle_in_view_as_it_would_have_been() {
    let scene = endless(&[]);
    let planner = RegionBuilder::of(&scene);
    let built = planner.build_all(Region::containing(DVec2::ZERO).with_neighbours(1)).unwrap();
    let [mut moved, mut left] = [(); 2].map(|()| {
        let mut traffic = Traffic::new(Arc::new(planner.join(&built)), &scene.traffic, 1).unwrap();
        traffic.command(TrafficCommand::SetFocus(DVec2::ZERO));
        (0..1500).for_each(|_| traffic.step());
        traffic
    });
    let in_view = |traffic: &Traffic| {
        let views = traffic.vehicles().filter(|view| view.pose.centre.truncate().length() < SIGHT_M);
        views.map(|view| (view.id, view.pose.centre, view.speed_m_s)).collect::<Vec<_>>()
    };
    let claims = |traffic: &Traffic| {
        let home = traffic.network.regions.iter().find(|piece| piece.region == glam::IVec2::ZERO).unwrap();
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
    let smaller =
        PreparedNetwork::new(&moved.network, Arc::new(planner.join(&built[3..])), &Default::default(), &scene.traffic)
            .unwrap();
    moved.command(TrafficCommand::SwapNetwork(smaller.into()));
    assert!(moved.stats().demand.retired > left.stats().demand.retired + 50 && in_view(&left).len() > 300);
    assert!(claims(&moved) == claims(&left) && claims(&left).concat().len() > 50);
    assert!(in_view(&moved) == in_view(&left));
    // A vehicle that extends its trip meanwhile has other destinations to choose from, and so may drive a little differently.
    let trips = Vec::from_iter(left.vehicles().map(|view| view.id));
    (0..20).for_each(|_| [&mut moved, &mut left].into_iter().for_each(Traffic::step));
    // New trips start at random places of each network, and so are left out.
    let [moved, left] =
        [moved, left].map(|traffic| Vec::from_iter(in_view(&traffic).into_iter().filter(|it| trips.contains(&it.0))));
    assert_eq!(moved.len(), left.len());
    assert!(moved.iter().zip(&left).all(|(a, b)| a.0 == b.0 && a.1.distance(b.1) < 0.25), "{moved:?}\n{left:?}");
    assert!(moved.iter().zip(&left).filter(|(a, b)| a == b).count() * 10 > left.len() * 9);
}

#[test]
fn a_followed_car_drives_from_town_to_town_and_nothing_comes_goes_or_collides_in_its_sight() {
    let scene = endless(&["terrain.seed=1"]);
    let mut simulation = Simulation::headless(scene.clone()).unwrap();
    let (mut judge, mut ids, mut fewest) = (Judge::default(), BTreeSet::<TripId>::new(), u32::MAX);
    let (first, _) = simulation.follow().unwrap();
    while simulation.network_swaps() < 3 {
        let mut focus = DVec2::ZERO;
        for _ in 0..(f64::from(SAMPLE_S) / simulation.traffic().step_s()).round() as u32 {
            let (trip, place) = simulation.follow().unwrap();
            assert!(trip == first && simulation.traffic().time_s() < 2400.0);
            simulation.update_blocking(place, 0.0).unwrap();
            simulation.step();
            focus = place;
        }
        judge.see_within(simulation.traffic(), focus, SIGHT_M - 50.0);
        let seen: Vec<_> = simulation
            .traffic()
            .vehicles()
            .filter(|view| view.pose.centre.truncate().distance(focus) < SIGHT_M - 50.0)
            .collect();
        // The judge checks that a vehicle which starts from rest stood in its parking space before.
        let was_there = |view: &crate::traffic::VehicleView| ids.contains(&view.id) || view.speed_m_s == 0.0;
        let changing = seen.iter().find(|view| !(ids.is_empty() || was_there(view) && view.opacity == 1.0));
        assert_eq!(changing.map(|view| state_of(simulation.traffic(), view.id)), None);
        ids = simulation.traffic().vehicles().map(|view| view.id).collect();
        fewest = fewest.min(simulation.traffic().stats().vehicles);
    }
    assert!(judge.faults.is_empty(), "{:#?}", judge.faults);
    let stats = simulation.traffic().stats();
    let mean = stats.vehicle_updates as f64 * simulation.traffic().step_s() / simulation.traffic().time_s();
    assert!(
        stats.demand.removed == 0 && mean > 0.95 * f64::from(scene.traffic.vehicles),
        "{mean}, and at least {fewest}"
    );
}

#[test]
#[ignore = "takes minutes"]
fn half_an_hour_of_flight_finds_no_fault_and_keeps_time() {
    let scene = endless(&[]);
    let mut simulation = Simulation::headless(scene.clone()).unwrap();
    let (mut judge, velocity) = (Judge::default(), DVec2::from_angle(0.4) * 300.0);
    let [ticks, ticks_a_sample] =
        [1800.0, f64::from(SAMPLE_S)].map(|span_s| (span_s / simulation.traffic().step_s()).round() as u32);
    for tick in 1..=ticks {
        let focus = velocity * simulation.traffic().time_s();
        simulation.update_blocking(focus, 0.0).unwrap();
        simulation.step();
        if tick % ticks_a_sample == 0 {
            judge.see_within(simulation.traffic(), focus, SIGHT_M - 100.0);
        }
    }
    println!("{} changes of network, {:?}", simulation.network_swaps(), simulation.traffic().stats());
    assert!(judge.faults.is_empty(), "{:#?}", judge.faults);
    assert!(
        simulation.traffic().time_s() == 1800.0
            && simulation.traffic().stats().demand.removed == 0
            && judge.moving_samples > 1_000_000
    );
}

#[test]
fn a_citys_avenues_are_busier_than_its_side_streets_and_than_the_country() {
    let mut simulation = Simulation::headless(endless(&[])).unwrap();
    (0..12_000).for_each(|_| simulation.step());
    let traffic = simulation.traffic();
    let network = &*traffic.network;
    let per_km = |is_in_city: bool, class: RoadClass| {
        let is_one = |link: &crate::roads::network::Link| {
            link.class == class && (link.centre.first().truncate().length() < 800.0) == is_in_city
        };
        let on_one = traffic.state.vehicles.on_road().filter(|&id| {
            is_one(&network.links[network.edges[network.lanes[traffic.state.occupancy.foremost(id).lane].edge].link])
        });
        on_one.count() as f64 * 1000.0
            / network.links.iter().filter(|link| is_one(link)).map(|link| link.untrimmed_length_m).sum::<f64>()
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
