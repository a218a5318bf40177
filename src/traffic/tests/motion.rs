//! The kernel, and the shortcuts that make a tick fast, checked where they can be counted or compared.

use fastrand::Rng;
use glam::DVec2;

use super::judge::Judge;
use super::{grid_roads, scene, written};
use crate::traffic::decide::following::scan_constraints;
use crate::traffic::{TickThreads, TrafficCommand, VehicleView, ViewSector, VisibleVehicles};

#[test]
fn a_steady_tick_allocates_nothing() {
    let mut traffic = written(&grid_roads(5, 2), &["traffic.control=signals", "traffic.vehicles=250"]);
    (0..6000).for_each(|_| traffic.step());
    let trips = traffic.stats().demand.asked;
    let counted = allocation_counter::measure(|| (0..2400).for_each(|_| traffic.step()));
    assert!(traffic.stats().demand.asked > trips + 50);
    assert_eq!(counted.count_total, 0);
}

#[test]
fn a_full_fleet_stays_within_the_slots_that_were_reserved() {
    let mut traffic = written(&grid_roads(8, 2), &["traffic.control=signals", "traffic.vehicles=800"]);
    (0..6000).for_each(|_| traffic.step());
    assert!((801..=crate::traffic::slots_for(800)).contains(&traffic.state.vehicles.slots().len()));
}

#[test]
fn every_instruction_set_drives_the_same() {
    let hashes = [fearless_simd::Level::new(), fearless_simd::Level::baseline()].map(|level| {
        let mut traffic = scene("assets/scenes/town.toml", &[]);
        traffic.state.motion.set_simd_level(level);
        (0..2000).for_each(|_| traffic.step());
        traffic.state_hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn between_decisions_nobody_accelerates_harder_than_a_fresh_plan_would_allow() {
    let mut traffic = scene("assets/scenes/town.toml", &[]);
    let (network, mut compared, mut bolder) = (traffic.network.clone(), 0, 0);
    for _ in 0..3000 {
        let driving = traffic.state.vehicles.slots().filter(|&id| traffic.state.vehicles.is_driving(id));
        let allowed: Vec<_> = driving
            .map(|id| {
                (
                    id,
                    traffic.state.occupancy.chain(id).foremost,
                    scan_constraints(&network, &traffic.state, id).binding_constraint().0,
                )
            })
            .collect();
        traffic.step();
        // A vehicle that was admitted during the tick no longer has to stop at its line.
        for (id, _, most_m_s2) in
            allowed.into_iter().filter(|&(id, foremost, _)| traffic.state.occupancy.chain(id).foremost == foremost)
        {
            let vehicle = traffic.state.motion.kinematics(id);
            compared += 1;
            bolder += u32::from(vehicle.speed_m_s > 0.0 && vehicle.acceleration_m_s2 > most_m_s2 + 0.5);
        }
    }
    assert!(compared > 500_000 && bolder * 1000 < compared, "{bolder} of {compared}");
}

#[test]
fn drivers_seldom_plan_and_a_bus_at_its_stop_plans_once_a_second() {
    let line = "line = [{ name = 'a', stops = [[100, -2], [500, -2]], headway = 1000, dwell = 200 }]";
    let at_stop =
        written(&format!("traffic = {{ vehicles = 0, {line} }}\nroad = [{{ points = [[0, 0], [600, 0]] }}]"), &[]);
    let in_town = written(&grid_roads(5, 2), &["traffic.control=signals", "traffic.vehicles=250"]);
    for (mut traffic, most_per_s) in [(at_stop, 1.1), (in_town, 1.2)] {
        (0..1200).for_each(|_| traffic.step());
        let (mut plans, before) = (0, traffic.stats().vehicle_updates);
        for _ in 0..2000 {
            traffic.step();
            plans += traffic.scratch.slices.iter().map(|slice| slice.plans.len()).sum::<usize>();
        }
        let per_s = plans as f64 / ((traffic.stats().vehicle_updates - before) as f64 * traffic.step_s());
        assert!(per_s < most_per_s, "{per_s}");
    }
}

/// Such a vehicle would otherwise miss its halt at a stop sign, and stand there for ever.
#[test]
fn a_vehicle_that_stands_in_a_junction_is_brought_up_to_date_every_second() {
    let mut traffic = scene("tests/fixtures/traffic/ring_two_lanes.toml", &[]);
    let (mut updated, mut checked) = (std::collections::BTreeMap::new(), 0);
    for tick in 0..12_000 {
        traffic.step();
        updated.extend(traffic.scratch.slices.iter().flat_map(|slice| &slice.to_update).map(|&id| (id, tick)));
        let state = &traffic.state;
        let in_junctions = state
            .vehicles
            .slots()
            .filter(|&id| state.vehicles.is_driving(id) && !state.occupancy.is_between_junctions(id));
        for id in in_junctions.filter(|&id| state.standing_s(id) > 2.0 && state.occupancy.current(id).via.is_some()) {
            assert!(tick - updated[&id] <= 20, "{}", super::judge::state_of(&traffic, state.vehicles.trip(id).id()));
            checked += 1;
        }
    }
    assert!(checked > 100, "{checked}");
}

#[test]
fn every_vehicle_in_a_sector_is_seen_where_it_is_and_most_others_are_left_out() {
    let mut traffic = written(&grid_roads(14, 1), &["traffic.vehicles=600", "traffic.pedestrians=0"]);
    let (sight @ [detailed, reach], mut random) = ([20.0, 300.0], Rng::with_seed(1));
    let (mut visible, mut wanted, mut gathered) = (VisibleVehicles::new(sight), 0, 0);
    for _ in 0..200 {
        (0..10).for_each(|_| traffic.step());
        let sector = ViewSector {
            eye: traffic.vehicles().nth(random.usize(..100)).unwrap().rear_axle.truncate(),
            forward: glam::Vec2::from_angle(7.0 * random.f32()),
            half_angle_rad: *random.choice(&[0.3, 0.8, 1.5, std::f32::consts::PI]).unwrap(),
        };
        visible.gather(&traffic, sector);
        let turned = |by_rad| ViewSector { forward: sector.forward.rotate(glam::Vec2::from_angle(by_rad)), ..sector };
        assert!(visible.are_current_for(&turned(0.19)));
        assert_eq!(visible.are_current_for(&turned(0.21)), sector.half_angle_rad > 3.0);
        gathered += visible.views().len();
        for exact in traffic.vehicles() {
            let offset = (exact.rear_axle.truncate() - sector.eye).as_vec2();
            let is_in_sector = sector.forward.angle_to(offset).abs() < sector.half_angle_rad + 0.19;
            let lengths = offset.length() / exact.kind.body().length_m;
            let is_wanted = lengths < if is_in_sector { reach } else { detailed } - 0.1;
            wanted += usize::from(is_wanted);
            match Vec::from_iter(visible.views().iter().filter(|seen| seen.id == exact.id))[..] {
                [seen] => assert!(lengths < reach + 0.1 && exact.previous.centre.distance(seen.previous.centre) < 0.3),
                ref seen => assert!(seen.is_empty() && !is_wanted),
            }
        }
    }
    assert!(wanted > 10_000 && gathered < 2 * wanted, "{gathered} for {wanted}");
}

#[test]
fn driving_along_an_axis_leaves_no_subnormal_numbers() {
    let mut traffic = written(&grid_roads(5, 2), &["traffic.vehicles=100"]);
    for _ in 0..3000 {
        traffic.step();
        for vehicle in traffic.state.vehicles.on_road().map(|id| traffic.state.motion.kinematics(id)) {
            // The kernel squares these values.
            let squares = [vehicle.heading.x, vehicle.heading.y, vehicle.curvature_per_m].map(|value| value * value);
            assert!(!squares.iter().any(|square| square.is_subnormal()), "{vehicle:?}");
        }
    }
}

#[test]
fn five_thousand_vehicles_on_a_grid_are_sound() {
    let mut traffic = written(&grid_roads(20, 2), &["traffic.control=signals", "traffic.vehicles=5500"]);
    let mut judge = Judge::default();
    judge.watch(&mut traffic, 40.0);
    assert!(traffic.stats().vehicles > 5000 && traffic.stats().demand.arrived > 0);
    judge.verdict(&traffic).unwrap();
}

#[test]
fn a_tick_gives_the_same_state_on_any_threads_and_in_any_parts() {
    let events =
        "[[traffic.event]]\ntime = 2\nbreak_down = [320, 198]\n[[traffic.event]]\ntime = 9\nclose = [100, 400]\n";
    let pool_of = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let filled = || written(&format!("{events}{}", grid_roads(24, 2)), &["traffic.vehicles=7000"]);
    let [mut whole, mut shared, mut spread] = [1, 3, 2].map(|threads| pool_of(threads).install(filled));
    assert!(whole.state.motion.slice_count() >= 4);
    let (pool, mut random) = (pool_of(3), Rng::with_seed(1));
    for tick in 0..1200 {
        let command = || TrafficCommand::SetVehicles(7000 + tick);
        whole.step();
        pool.install(|| shared.step_on(TickThreads::All));
        let before_s = spread.time_s();
        (0..random.u32(1..32)).for_each(|_| _ = spread.prepare_step());
        spread.command(TrafficCommand::SetFocus(DVec2::ZERO));
        if tick % 50 == 0 {
            [&mut whole, &mut shared, &mut spread].into_iter().for_each(|it| _ = it.command(command()));
        }
        assert_eq!(spread.time_s(), before_s);
        spread.step();
        assert_eq!([shared.state_hash(), spread.state_hash()], [whole.state_hash(); 2], "at tick {tick}");
    }
    let stats = whole.stats();
    assert!(stats.breakdowns == 1 && stats.demand.arrived >= 10 && stats.lane_changes > 1000, "{stats:?}");
    assert_eq!([shared.stats().distance_m, spread.stats().distance_m], [stats.distance_m; 2]);
}

#[test]
fn vehicles_steer_along_the_arc_through_the_pursuit_point_that_the_debug_view_shows() {
    for look_ahead in [
        ["traffic.look_ahead_time=0.3", "traffic.min_look_ahead=1.5"],
        ["traffic.look_ahead_time=0.6", "traffic.min_look_ahead=2.8"],
    ] {
        let mut traffic = written(&grid_roads(3, 2), &[&["traffic.vehicles=60"], &look_ahead[..]].concat());
        let (mut turning, mut differing) = (0, 0);
        for _ in 0..3000 {
            let before: Vec<_> = traffic.vehicles().collect();
            traffic.step();
            for view in before {
                // The kernel looks ahead by its new speed, and the view by the speed before the tick.
                let is_steady =
                    |after: &VehicleView| after.speed_m_s > 1.0 && (after.speed_m_s - view.speed_m_s).abs() < 0.01;
                let Some(after) = traffic.vehicle(view.id).filter(is_steady) else { continue };
                let to_point = (view.pursuit_point - view.rear_axle).truncate().as_vec2();
                let shown_per_m = 2.0 * view.pose.heading.perp_dot(to_point) / to_point.length_squared();
                let driven_per_m = after.wheel_angle_rad.tan() / view.kind.body().wheelbase_m;
                turning += u32::from(driven_per_m.abs() > 0.05);
                differing += u32::from((shown_per_m - driven_per_m).abs() > 0.002);
            }
        }
        // The point also moves within a tick in which the vehicle is admitted to a turn or begins to move sideways.
        assert!(turning > 500 && differing * 100 < turning, "{turning} samples in turns, and {differing} that differ");
    }
}
