//! What the AI drivers do about the user's car, one situation at a time.

use glam::{DVec2, DVec3};

use super::{BRAKE, Drive, THROTTLE, pedals};
use crate::traffic::user_car::autopilot::pedals_for;
use crate::traffic::{Blinker, CarPlacement, DriveCommand, DriveControls, SignalAspect, VehicleKind, VehicleView};

/// A straight street with a flow to the east and one to the west, on the right.
fn street(lanes: u32, per_hour: [u32; 2]) -> String {
    street_with_eastward_lane_at(-2, lanes, per_hour)
}

fn street_with_eastward_lane_at(y: i32, lanes: u32, per_hour: [u32; 2]) -> String {
    let flow = |from: i32, y: i32, per_hour: u32| match per_hour {
        0 => String::new(),
        _ => format!("[[traffic.flow]]\nfrom = [{from}, {y}]\nto = [{}, {y}]\nper_hour = {per_hour}\n", -from),
    };
    let flows = flow(-550, y, per_hour[0]) + &flow(550, -y, per_hour[1]);
    format!("traffic.vehicles = 0\n[[road]]\npoints = [[-600, 0], [600, 0]]\nlanes = {lanes}\n{flows}")
}

/// A crossroads whose road from west to east has priority, with a flow from the south.
fn crossroads(control: &str, driver_at: [i32; 2]) -> Drive {
    Drive::written(&format!(
        "driver.at = {driver_at:?}\ntraffic.vehicles = 0\ntraffic.control = '{control}'
        [[road]]\npoints = [[-400, 0], [400, 0]]\nclass = 'secondary'\n[[road]]\npoints = [[0, -300], [0, 300]]
        [[traffic.flow]]\nfrom = [2, -250]\nto = [2, 250]\nper_hour = 700"
    ))
}

fn cruise(drive: &Drive, speed_m_s: f32) -> DriveControls {
    pedals_for(drive.chassis(), (speed_m_s - drive.car().speed_m_s).clamp(-3.0, 2.0))
}

fn assert_sound_and_untouched(drive: &Drive) {
    assert_eq!((drive.faults(), drive.contacts().contacts), (vec![], 0));
}

#[test]
fn a_follower_keeps_its_distance_and_stops_when_the_user_brakes() {
    let mut drive = Drive::written(&format!("driver.at = [-450, -2]\n{}", street(1, [900, 0])));
    drive.until(100.0, |it| (it.car().pose.centre.x < 0.0).then(|| cruise(it, 8.0)));
    let gap_m = |drive: &Drive| {
        let noses_m = drive.traffic().vehicles().map(|it| it.pose.centre.x + f64::from(it.kind.body().length_m) / 2.0);
        drive.car().pose.centre.x - 2.2 - noses_m.fold(f64::MIN, f64::max)
    };
    assert!((8.0..18.0).contains(&gap_m(&drive)), "{}", gap_m(&drive));
    drive.hold(5.0, pedals(0.0, 0.5, 0.0));
    assert!((1.0..6.0).contains(&gap_m(&drive)), "{}", gap_m(&drive));
    assert_sound_and_untouched(&drive);
}

#[test]
fn drivers_go_round_a_user_who_has_stopped_and_the_road_is_whole_again_afterward() {
    for (lanes, y, side) in [(1, -2, "right"), (2, -5, "right"), (1, 2, "left")] {
        let street = street_with_eastward_lane_at(y, lanes, [400, 200]);
        let mut drive = Drive::written(&format!("driver.at = [0, {y}]\ntraffic.drive_on = '{side}'\n{street}"));
        let mut passed = std::collections::BTreeSet::new();
        for _ in 0..300 {
            drive.hold(1.0, BRAKE);
            passed.extend(
                drive
                    .traffic()
                    .vehicles()
                    .filter(|it| it.pose.centre.x > 50.0 && it.pose.heading.x > 0.9)
                    .map(|it| it.id),
            );
        }
        assert!(passed.len() > 15, "{} passed on {lanes} lanes", passed.len());
        drive.command(DriveCommand::Release);
        drive.hold(120.0, BRAKE);
        assert!(drive.traffic().user_car().is_none() && drive.traffic().speeds_m_s().all(|speed_m_s| speed_m_s > 1.0));
        assert_sound_and_untouched(&drive);
    }
}

#[test]
fn a_pass_is_completed_if_the_user_drives_off_in_the_middle_of_it() {
    for delay_s in [0.5, 2.0, 4.0] {
        let mut drive = Drive::written(&format!("driver.at = [0, -2]\n{}", street(1, [1200, 0])));
        let is_passed = |drive: &Drive| {
            drive.traffic().state.vehicles.on_road().any(|id| drive.traffic().state.manoeuvres.is_passing(id))
        };
        drive.until(200.0, |it| (!is_passed(it)).then_some(BRAKE));
        drive.hold(delay_s, BRAKE);
        drive.until(60.0, |it| (it.car().pose.centre.x < 400.0).then_some(THROTTLE));
        drive.hold(15.0, BRAKE);
        assert!(drive.traffic().vehicles().all(|it| it.pose.centre.x > 100.0 || it.speed_m_s > 1.0));
        assert_sound_and_untouched(&drive);
    }
}

#[test]
fn drivers_overtake_a_slow_user_where_there_is_a_second_lane() {
    let mut drive = Drive::written(&format!("driver.at = [-400, -5]\n{}", street(2, [600, 0])));
    drive.until(200.0, |it| (it.car().pose.centre.x < 200.0).then(|| cruise(it, 4.0)));
    assert!(drive.traffic().stats().demand.arrived > 5);
    assert_sound_and_untouched(&drive);
}

#[test]
fn an_oncoming_driver_stops_for_a_user_on_the_wrong_side_and_a_crash_stops_the_user() {
    let mut drive = Drive::written(&format!("driver.at = [-300, -2]\n{}", street(1, [0, 0])));
    let trip = drive.simulation.add_trip(VehicleKind::Car, &[[100.0, 2.0], [-550.0, 2.0]]).unwrap();
    let other = |drive: &Drive| -> Option<VehicleView> { drive.traffic().vehicle(trip) };
    drive.until(60.0, |it| {
        let (car, lane_y) = (it.car(), other(it).map_or(1.6, |other| other.pose.centre.y));
        let steer = (0.1 * (lane_y - car.pose.centre.y) as f32 - 2.0 * car.pose.heading.y).clamp(-1.0, 1.0);
        (it.contacts().contacts == 0).then(|| DriveControls { steer, ..cruise(it, 10.0) })
    });
    assert!(
        other(&drive).unwrap().speed_m_s < 0.5 && drive.car().speed_m_s < 1.0,
        "{:?} {:?}",
        other(&drive),
        drive.car()
    );
    drive.hold(2.0, THROTTLE);
    let (struck, counts) = (other(&drive).unwrap(), drive.contacts());
    assert!(struck.blinker == Blinker::Hazard && !struck.footprint().overlaps(&drive.car().footprint()));
    assert_eq!((counts.contacts, counts.vehicle_contacts, counts.times_hit), (1, 1, 0));
    drive.command(DriveCommand::Reset);
    drive.until(120.0, |it| other(it).map(|_| BRAKE));
    assert_eq!(drive.traffic().stats().demand.arrived, 1);
}

#[test]
fn the_minor_road_gives_way_to_the_user_whenever_the_user_comes() {
    for wait_s in 0..12 {
        let mut drive = crossroads("priority", [-250, -2]);
        drive.hold(30.0 + f64::from(wait_s), BRAKE);
        drive.until(60.0, |it| (it.car().pose.centre.x < 50.0).then(|| cruise(it, 13.0)));
        assert_sound_and_untouched(&drive);
    }
}

#[test]
fn a_driver_with_priority_brakes_early_for_a_user_who_is_already_crossing() {
    let mut hardest_m_s2 = Vec::new();
    for distance_m in (70..=130).step_by(10) {
        let mut drive = Drive::written(
            "traffic = { vehicles = 0, control = 'priority', flow = [{ from = [350, 9], to = [-350, 9], per_hour = 60 }] }
            [[road]]\npoints = [[-400, 0], [400, 0]]\nlanes = 3\nspeed = 50\n[[road]]\npoints = [[0, -300], [0, 300]]",
        );
        let is_near = |it: &Drive| it.traffic().vehicles().any(|other| other.pose.centre.x < distance_m.into());
        drive.until(600.0, |it| (!is_near(it)).then_some(BRAKE));
        let centre = DVec3::new(1.75, -25.0, 0.1);
        drive.command(DriveCommand::Place(CarPlacement { centre, heading_deg: 90.0, grade: 0.0, speed_m_s: 4.5 }));
        let mut braking_m_s2: f32 = 0.0;
        drive.until(20.0, |it| {
            braking_m_s2 = it.traffic().vehicles().map(|other| -other.acceleration_m_s2.x).fold(braking_m_s2, f32::max);
            (it.car().pose.centre.y < 30.0).then(|| cruise(it, 4.5))
        });
        assert_sound_and_untouched(&drive);
        hardest_m_s2.push(braking_m_s2);
    }
    assert!(hardest_m_s2.iter().all(|&it| it < 5.0) && hardest_m_s2.iter().any(|&it| it > 1.0), "{hardest_m_s2:?}");
}

#[test]
fn a_blocked_junction_stays_empty_and_flows_again_once_the_user_has_gone() {
    let mut drive = crossroads("priority", [-40, -2]);
    drive.until(60.0, |it| (it.car().pose.centre.x < 0.5).then(|| cruise(it, 3.0)));
    drive.hold(100.0, BRAKE);
    assert_eq!(drive.traffic().stats().demand.arrived, 0);
    assert!(drive.traffic().vehicles().count() > 10 && drive.traffic().vehicles().all(|it| it.pose.centre.y < -5.0));
    drive.hold(4.0, THROTTLE);
    drive.hold(100.0, BRAKE);
    assert!(drive.traffic().stats().demand.arrived > 10);
    assert_sound_and_untouched(&drive);
}

#[test]
fn signals_turn_green_for_the_user() {
    let mut drive = crossroads("signals", [-200, -2]);
    drive.hold(60.0, BRAKE);
    let network = std::sync::Arc::clone(drive.traffic().network());
    let is_from_west = |via: &&crate::roads::network::Connector| {
        network.junctions[via.junction].has_signals() && network.paths.at(&via.path, 0.0).direction.x > 0.9
    };
    let via = network.connectors.iter().find(is_from_west).unwrap();
    let is_red = |drive: &Drive| drive.traffic().aspect(via.junction, via.signal_group) != SignalAspect::Green;
    assert!(is_red(&drive));
    drive.until(60.0, |it| (it.car().pose.centre.x < -28.0).then(|| cruise(it, 6.0)));
    drive.until(60.0, |it| is_red(it).then_some(BRAKE));
}

#[test]
fn a_car_that_is_handed_back_finds_its_lane_from_the_wrong_side_and_from_the_grass() {
    for (steer, swerve_s) in [(0.0, 0.0), (0.5, 0.9), (1.0, 1.5), (-1.0, 1.2), (1.0, 3.0)] {
        let mut drive = Drive::written(&format!("driver.at = [-200, -2]\n{}", street(1, [0, 0])));
        drive.hold(2.5, THROTTLE);
        drive.hold(swerve_s, pedals(0.0, 0.0, steer));
        drive.command(DriveCommand::Release);
        let mut last = drive.car();
        drive.until(39.0, |it| {
            let trip = it.traffic().drive_totals().handed_to;
            let now = trip.map_or_else(|| it.car(), |trip| it.traffic().vehicle(trip).unwrap());
            assert!(
                now.pose.centre.distance(last.pose.centre) < 1.0 && now.appearance == last.appearance,
                "{steer} {swerve_s} {last:.1?}"
            );
            last = now;
            trip.is_none().then_some(THROTTLE)
        });
        drive.hold(10.0, BRAKE);
        assert_eq!((drive.faults(), drive.traffic().stats().demand.asked), (vec![], 1));
    }
}

#[test]
fn a_car_that_is_handed_back_in_front_of_an_admitted_vehicle_gets_out_of_its_way() {
    let mut drive = crossroads("priority", [-300, -2]);
    let is_admitted_far_off = |drive: &Drive, other: VehicleView| {
        other.pose.centre.y < -45.0 && drive.traffic().state.occupancy.current(other.slot.unwrap()).is_admitted_onward()
    };
    drive.until(300.0, |it| (!it.traffic().vehicles().any(|other| is_admitted_far_off(it, other))).then_some(BRAKE));
    let centre = DVec3::new(1.75, -18.0, 0.1);
    drive.command(DriveCommand::Place(CarPlacement { centre, heading_deg: 90.0, grade: 0.0, speed_m_s: 0.0 }));
    drive.command(DriveCommand::Release);
    drive.until(30.0, |it| it.traffic().user_car().map(|_| BRAKE));
    assert_sound_and_untouched(&drive);
}

#[test]
fn a_reset_finds_a_safe_place_on_a_busy_fast_road() {
    let mut drive = Drive::written(
        "driver.at = [0, 0]\ntraffic.vehicles = 0
        [[road]]\npoints = [[-2000, 0], [2000, 0]]\nlanes_backward = 0\nspeed = 100
        [[traffic.flow]]\nfrom = [-1900, 0]\nto = [1900, 0]\nper_hour = 900",
    );
    for _ in 0..5 {
        drive.command(DriveCommand::Release);
        drive.hold(100.0, BRAKE);
        drive.command(DriveCommand::Start(DVec2::ZERO));
        drive.command(DriveCommand::Reset);
        drive.hold(10.0, BRAKE);
    }
    assert_sound_and_untouched(&drive);
}

#[test]
fn commands_that_cannot_be_carried_out_say_why() {
    let mut drive = Drive::written(&street(1, [0, 0]));
    let bus = drive.simulation.add_trip(VehicleKind::Bus, &[[100.0, 2.0], [-550.0, 2.0]]).unwrap();
    drive.hold(1.0, BRAKE);
    let mut refusal = |command| drive.simulation.drive(command).err().map(|error| error.to_string());
    assert_eq!(refusal(DriveCommand::Take(bus)).unwrap(), "vehicle 0 is not a car on the road");
    assert_eq!(refusal(DriveCommand::Reset).unwrap(), "no car is being driven");
    assert_eq!(refusal(DriveCommand::Start(DVec2::splat(1e7))), None);
    assert_eq!(refusal(DriveCommand::Start(DVec2::ZERO)).unwrap(), "a car is being driven already");
}
