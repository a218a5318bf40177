//! Fairness in a long jam, and keeping a jam from spreading across a roundabout.

use std::f64::consts::TAU;

use glam::DVec2;

use super::judge::Judge;
use super::{scene, written};
use crate::geom::Id;
use crate::traffic::ids::VehicleId;
use crate::traffic::state::vehicles::AdmissionRefusal;

fn flow(from: [i32; 2], to: [i32; 2], per_hour: u32) -> String {
    format!("[[traffic.flow]]\nfrom = {from:?}\nto = {to:?}\nper_hour = {per_hour}\nkind = 'car'\n")
}

/// Without inherited waits, each merge would halve what is left for the streets beyond it.
#[test]
fn the_farthest_street_of_a_district_with_one_way_out_gets_its_turn() {
    let mut text = "[[road]]\npoints = [[0, -600], [0, 600]]\n[[road]]\npoints = [[0, 0], [1300, 0]]\n".to_owned();
    text += &(flow([0, -580], [0, 580], 1500) + &flow([0, 580], [0, -580], 1500));
    for x in (1..=20).map(|street| 60 * street) {
        text += &format!("[[road]]\npoints = [[{x}, 0], [{x}, 150]]\n");
        text += &flow([x, 120], [0, -580], 120);
    }
    for side in ["right", "left"] {
        let mut traffic =
            written(&text, &["traffic.vehicles=0", "traffic.control=priority", &format!("traffic.drive_on={side}")]);
        let mut judge = Judge::default();
        judge.watch(&mut traffic, 1800.0);
        // The judge's own limit on a standstill is for light traffic.
        judge.faults.remove("stuck");
        judge.verdict(&traffic).unwrap();
        let stats = traffic.stats();
        assert!(stats.longest_standstill_s < 600.0, "{side}: {stats:?}");
        // The main road would lose a third of this if the district's queue always went first.
        assert!(stats.demand.arrived > 1100, "{side}: {stats:?}");
    }
}

/// A roundabout that is entered from the west and the south, and left to the east and the north.
fn roundabout(east: i32) -> String {
    let ring: Vec<[f64; 2]> = (0..12).map(|at| (DVec2::from_angle(f64::from(at) * TAU / 12.0) * 30.0).into()).collect();
    let mut text = format!("[[road]]\npoints = {ring:?}\nroundabout = true\n");
    for points in [
        [[-400 * east, 0], [-30 * east, 0]],
        [[0, -400], [0, -30]],
        [[30 * east, 0], [400 * east, 0]],
        [[0, 30], [0, 400]],
    ] {
        text += &format!("[[road]]\npoints = {points:?}\noneway = true\n");
    }
    text
}

/// A driver who is refused entry records its wait on its exit lane. That wait must not count as a jam there.
#[test]
fn an_empty_exit_keeps_nobody_off_a_roundabout() {
    let mut traffic = written(&(roundabout(1) + &flow([-350, 0], [0, 350], 20)), &["traffic.vehicles=0"]);
    let (network, elsewhere) = (traffic.network.clone(), VehicleId::from_index(999));
    let place = DVec2::new(0.0, 200.0);
    let (exit, _) = network.nearest_lane(network.link_position_within(place, 10.0).unwrap(), place).unwrap();
    for _ in 0..12_000 {
        let state = &mut traffic.state;
        state.promises.remember_wait(&network, exit, 900.0, state.clock);
        state.promises.promise(&network, exit, (elsewhere, 1e4), 900.0, state.clock);
        traffic.step();
    }
    assert!(traffic.stats().demand.arrived > 0, "{:?}", traffic.stats());
}

/// A ring's queue may lead round to the vehicle that waits for it, and then the ring is locked.
#[test]
fn nobody_on_a_full_roundabout_waits_for_room_on_it() {
    for side in ["right", "left"] {
        let settings =
            ["traffic.vehicles=60", "traffic.mix={car=1,bus=1,lorry=1}", &format!("traffic.drive_on={side}")];
        let mut traffic = scene("tests/fixtures/traffic/ring_13m.toml", &settings);
        let mut standing_on_ring = 0;
        for _ in 0..36_000 {
            traffic.step();
            let (state, is_on_ring) = (&traffic.state, |lane| traffic.network.lanes[lane].ring.is_some());
            let driving = state.vehicles.on_road().filter(|&id| state.vehicles.is_driving(id));
            for id in driving.filter(|&id| is_on_ring(state.occupancy.foremost(id).lane) && state.standing_s(id) > 1.0)
            {
                standing_on_ring += 1;
                let refusal = state.vehicles[id].refusal;
                assert!(!matches!(refusal, Some(AdmissionRefusal::NoRoom(lane)) if is_on_ring(lane)), "{side}");
            }
        }
        assert!(standing_on_ring > 100, "{side}: {standing_on_ring}");
    }
}

#[test]
fn the_fleet_does_not_gather_in_a_loop_that_has_no_way_out() {
    let trap = "[[road]]\npoints = [[0, 0], [-150, -150]]\noneway = true\n\
                [[road]]\npoints = [[-150, -150], [-150, -400], [-400, -400], [-400, -150]]\noneway = true\nclosed = true";
    let mut traffic = written(&format!("traffic.vehicles = 60\n{}\n{trap}", super::grid_roads(3, 1)), &[]);
    (0..72_000).for_each(|_| traffic.step());
    let trapped = traffic.vehicles().filter(|view| view.pose.centre.truncate().max_element() < -120.0).count();
    assert!((1..20).contains(&trapped), "{trapped}");
}

/// The west arm feeds the north exit, where a car breaks down. The south arm feeds the east exit, which stays free.
#[test]
fn a_jammed_exit_does_not_block_a_roundabout_for_the_others() {
    for (side, east) in [("right", 1), ("left", -1)] {
        let mut text = roundabout(east);
        text += &(flow([-350 * east, 0], [0, 350], 500) + &flow([0, -350], [350 * east, 0], 500));
        text += "[[traffic.event]]\ntime = 60\nbreak_down = [0, 120]\nduration = 1200\n";
        let mut traffic = written(&text, &["traffic.vehicles=0", &format!("traffic.drive_on={side}")]);
        let mut arrived_after = |duration_s: f32| {
            (0..(duration_s / traffic.state.clock.step_s()) as u32).for_each(|_| traffic.step());
            traffic.stats().demand.arrived
        };
        let (before, during) = (arrived_after(300.0), arrived_after(900.0));
        assert!(during - before > 100, "{side}: {before}, then {during}");
    }
}
