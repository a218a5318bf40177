//! Many seeded drives through whole towns, and a long one through the endless country.
//!
//! `SWITCHBACK_DRIVES` is the range of seeds, each of which makes [`DRIVES_PER_SEED`] drives, and
//! `SWITCHBACK_DRIVE_SCENE` and `SWITCHBACK_DRIVE_SET` choose another scene than `town`.

use std::path::Path;

use fastrand::Rng;
use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::drivers::{CarefulDriver, RecklessDriver, Waypoint, WaypointPath};
use super::{BRAKE, Drive, pedals};
use crate::formats::{Scene, SceneOverride};
use crate::traffic::tests::judge::state_of;
use crate::traffic::user_car::autopilot::pedals_for;
use crate::traffic::{DriveCommand, DriveControls, TrafficCommand, VehicleKind};
use crate::world::build::StaticWorld;
use crate::world::{Simulation, tests::endless};

const DRIVES_PER_SEED: usize = 5;
const DRIVE_S: f64 = 90.0;

/// Makes each seed's drives one after another in the same traffic, and fails with every fault.
fn survey(one_drive: fn(&mut Drive, &mut Rng) -> Result<(), String>) {
    let variable = |name: &str, default: &str| std::env::var(name).unwrap_or(default.into());
    let seeds = variable("SWITCHBACK_DRIVES", "0..2");
    let [first, end] = <[&str; 2]>::from(seeds.split_once("..").unwrap()).map(|seed| seed.parse::<u64>().unwrap());
    let settings: Vec<SceneOverride> =
        variable("SWITCHBACK_DRIVE_SET", "").split_whitespace().map(|it| it.parse().unwrap()).collect();
    let scene = Scene::load(Some(Path::new(&variable("SWITCHBACK_DRIVE_SCENE", "town"))), &settings).unwrap();
    let (world, scene) = (StaticWorld::around(&scene, DVec2::ZERO, 1).unwrap(), std::sync::Arc::new(scene));
    let run = |seed: u64| {
        let mut simulation = Simulation::with_traffic_seed(scene.clone(), world.clone(), seed).unwrap();
        let geometry = simulation.build_geometry(DVec2::ZERO).unwrap();
        let (mut drive, mut random) = (Drive { simulation, geometry, judge: Default::default() }, Rng::with_seed(seed));
        drive.hold(30.0, BRAKE);
        let outcome = (0..DRIVES_PER_SEED).try_for_each(|_| {
            let cars = drive
                .traffic()
                .vehicles()
                .filter(|it| it.kind == VehicleKind::Car && it.speed_m_s > 5.0 && it.opacity == 1.0);
            drive.command(DriveCommand::Take(random.choice(Vec::from_iter(cars)).unwrap().id));
            one_drive(&mut drive, &mut random).and_then(|()| hand_back_and_watch(&mut drive))
        });
        let faults = drive.faults().into_iter().chain(outcome.err()).map(|fault| format!("seed {seed}: {fault}"));
        (faults.collect::<Vec<_>>(), drive.traffic().drive_totals())
    };
    let (faults, totals): (Vec<_>, Vec<_>) = (first..end).into_par_iter().map(run).unzip();
    let sum =
        |count: fn(&crate::traffic::ContactCounts) -> u32| totals.iter().map(|it| count(&it.contacts)).sum::<u32>();
    println!(
        "{} drives, {:.0} km, {} contacts, {} with vehicles, {} with people, hit {} times",
        totals.len() * DRIVES_PER_SEED,
        totals.iter().map(|it| it.distance_m).sum::<f64>() / 1000.0,
        sum(|it| it.contacts),
        sum(|it| it.vehicle_contacts),
        sum(|it| it.person_contacts),
        sum(|it| it.times_hit)
    );
    assert!(faults.concat().is_empty(), "{}", faults.concat().join("\n"));
}

/// Within five minutes the car must be an AI driver's again, and every vehicle must have gone 30 m or ended its trip.
fn hand_back_and_watch(drive: &mut Drive) -> Result<(), String> {
    drive.command(DriveCommand::Release);
    let mut waiting = Vec::from_iter(drive.traffic().vehicles());
    for _ in 0..60 {
        drive.hold(5.0, BRAKE);
        waiting.retain(|was| {
            drive.traffic().vehicle(was.id).is_some_and(|now| now.pose.centre.distance(was.pose.centre) < 30.0)
        });
        if waiting.is_empty() && drive.traffic().user_car().is_none() {
            return Ok(());
        }
    }
    let stuck = waiting.first().map(|it| state_of(drive.traffic(), it.id));
    Err(format!("{} have not moved on: {}", waiting.len(), stuck.unwrap_or_else(|| format!("{:.1?}", drive.car()))))
}

/// Fails if the car is under the land other than on a road, or has leapt up or down.
fn check_level(drive: &Drive, before: DVec3) -> Result<(), String> {
    let (centre, ground) = (drive.car().pose.centre, drive.geometry.ground());
    let is_under_land = centre.z < ground.height(centre.truncate(), 1.0) - 1.5;
    let is_by_road = || {
        let network = drive.traffic().network();
        let near = network.link_positions_within(centre.truncate(), 25.0).into_iter();
        near.map(|it| network.links[it.link].centre.point_at(it.along_m).z).any(|z| (z - centre.z).abs() < 2.5)
    };
    let has_leapt = centre.z - before.z > 0.6 + 1.5 * centre.truncate().distance(before.truncate());
    if is_under_land && !is_by_road() || has_leapt || !(..70.0).contains(&drive.chassis().velocity().length()) {
        return Err(format!(
            "the car has left the ground at t={:.2}: from {before:.2} to {:.2?}",
            drive.traffic().time_s(),
            drive.chassis()
        ));
    }
    Ok(())
}

#[test]
fn reckless_drives_leave_the_traffic_sound_and_the_car_on_the_ground() {
    survey(|drive, random| {
        let (mut driver, end_s) = (RecklessDriver::new(), drive.traffic().time_s() + DRIVE_S);
        while drive.traffic().time_s() < end_s {
            let (controls, before) = (driver.controls(drive, random), drive.car().pose.centre);
            drive.step(controls);
            check_level(drive, before)?;
            if controls.throttle > 0.0 && drive.car().speed_m_s.abs() < 0.5 && random.f32() < 0.01 {
                drive.command(DriveCommand::Reset);
                driver = RecklessDriver::new();
            }
        }
        Ok(())
    });
}

#[test]
fn a_driver_who_keeps_to_the_lane_and_brakes_normally_is_never_hit() {
    survey(|drive, random| {
        drive.command(DriveCommand::Reset);
        let (mut driver, end_s) = (CarefulDriver::default(), drive.traffic().time_s() + 2.0 * DRIVE_S);
        while drive.traffic().time_s() < end_s {
            let controls = driver.controls(drive, random);
            drive.step(controls);
            if drive.contacts().times_hit > 0 {
                let (traffic, car) = (drive.traffic(), drive.car());
                let near = traffic.vehicles().filter(|it| it.footprint().overlaps(&car.footprint().expanded(1.0)));
                let near = Vec::from_iter(
                    near.map(|it| format!("{:.2?} at {:.1}: {}", it.pose, it.speed_m_s, state_of(traffic, it.id))),
                );
                return Err(format!(
                    "t={:.1} {:?}, {:.2?} at {:.1}, near {near:?}",
                    traffic.time_s(),
                    drive.contacts(),
                    car.previous,
                    car.speed_m_s
                ));
            }
        }
        Ok(())
    });
}

/// The user tails a car that drives from town to town, for `SWITCHBACK_DRIVE_KM`. The leader's track says where the road
/// is, and the memory is printed, since other tests share the process.
#[test]
fn the_road_is_always_there_on_a_long_drive_through_the_endless_country() {
    let goal_m = 1000.0 * std::env::var("SWITCHBACK_DRIVE_KM").map_or(8.0, |km| km.parse::<f64>().unwrap());
    let mut drive = Drive::of(endless(&[]));
    drive.simulation.command(TrafficCommand::FollowNearestCar);
    let (mut course, mut reported_km) = (WaypointPath::default(), 0.0);
    while drive.traffic().drive_totals().distance_m < goal_m {
        let leader = drive.traffic().vehicle(drive.traffic().followed().unwrap().0).unwrap();
        if course.points.back().is_none_or(|last| last.position.distance(leader.rear_axle) >= 1.0) {
            let (from, speed_m_s) =
                (course.points.back().map_or(leader.rear_axle, |it| it.position), leader.speed_m_s.max(3.0));
            course.points.push_back(Waypoint {
                position: from.move_towards(leader.rear_axle, 1.0),
                speed_m_s,
                line_of: None,
            });
            continue;
        }
        if drive.traffic().state.user.sighting().is_some_and(|user| user.standing_s > 100.0) {
            // Somebody whose manoeuvre the car is in the way of waits for it to back up.
            for _ in 0..4 {
                course.points.push_front(Waypoint { position: drive.car().rear_axle, speed_m_s: 3.0, line_of: None });
                drive.hold(0.7, DriveControls { reverse: true, ..pedals(0.3, 0.0, 0.0) });
            }
            println!("backed up at {:.0}", drive.car().pose.centre);
            drive.hold(20.0, BRAKE);
        }
        if drive.traffic().user_car().is_some() {
            let acceleration_m_s2 = course.pace_m_s2(&drive, 1.0).min(course.following_m_s2(&drive));
            drive.command(DriveCommand::Controls(DriveControls {
                steer: course.steer(&drive, 0.0),
                ..pedals_for(drive.chassis(), acceleration_m_s2)
            }));
            let (centre, on_track) = (drive.car().pose.centre, course.points[1.min(course.points.len() - 1)].position);
            let is_on_track = centre.truncate().distance(on_track.truncate()) < 4.0;
            assert!(!is_on_track || (centre.z - on_track.z).abs() < 0.5, "{centre} is off the level of {on_track}");
            assert!(
                is_on_track || drive.traffic().drive_totals().distance_m < 100.0,
                "{centre} has left {:.1?} {:?}",
                Vec::from_iter(course.points.iter().take(12)),
                drive.contacts()
            );
        } else if course.points.len() > 60 {
            // A car that is asked for in a junction starts on a road nearby, which need not be the leader's.
            let (network, place) = (drive.traffic().network(), course.points[20].position.truncate());
            if network.junctions.iter().all(|junction| junction.centre.truncate().distance(place) > 30.0) {
                drive.command(DriveCommand::Start(place));
            }
            course.points.drain(..if drive.traffic().user_car().is_some() { 19 } else { 1 });
        }
        drive.simulation.stream_round_user_car().unwrap();
        drive.simulation.step();
        let km = drive.traffic().drive_totals().distance_m / 1000.0;
        let near = || {
            let near = drive.traffic().vehicles().filter(|it| it.pose.centre.distance(drive.car().pose.centre) < 20.0);
            Vec::from_iter(near.map(|it| format!("{:.1?} {}", it.pose, state_of(drive.traffic(), it.id))))
        };
        assert!(drive.traffic().time_s() < 600.0 + 300.0 * km, "{:.1?} near {:#?}", drive.car().pose, near());
        if km >= reported_km + 5.0 {
            let (memory_mb, place) =
                (memory_stats::memory_stats().unwrap().physical_mem >> 20, drive.car().pose.centre);
            println!(
                "{km:.0} km at {place:.0}: {memory_mb} MB, {} changes of network",
                drive.simulation.network_swaps()
            );
            reported_km += 5.0;
        }
    }
    let counts = drive.contacts();
    assert!(drive.simulation.network_swaps() > 0 && counts.contacts == counts.vehicle_contacts, "{counts:?}");
}
