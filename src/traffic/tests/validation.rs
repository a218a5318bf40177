//! The traffic against published figures. Everything is measured from poses.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use glam::DVec2;

use super::judge::Judge;
use super::plot::{Series, plot};
use super::{place_car, written};
use crate::roads::network::JunctionKind;
use crate::traffic::driver::Driver;
use crate::traffic::{SignalAspect, Traffic, TrafficSettings, VehicleKind};

/// The settings that leave only the default car and driver, and no random trips.
const PLAIN: [&str; 3] = ["traffic.vehicles=0", "traffic.variety=0", "traffic.mix={car=1}"];

fn default_driver() -> Driver {
    Driver::typical(VehicleKind::Car.built_in_type(), TrafficSettings::default().time_gap_s)
}

fn run(traffic: &mut Traffic, duration_s: f64) {
    (0..(duration_s / traffic.step_s()) as u32).for_each(|_| traffic.step());
}

/// Runs the traffic, and after each tick passes `count` the number of vehicles whose centre has just crossed a line.
/// `before` tells whether a point is before that line, or gives `None` for a point that is not on the road in question.
fn crossings(
    traffic: &mut Traffic,
    duration_s: f64,
    before: impl Fn(DVec2) -> Option<bool>,
    mut count: impl FnMut(&Traffic, u32),
) {
    for _ in 0..(duration_s / traffic.step_s()) as u32 {
        traffic.step();
        let crossed = traffic.vehicles().filter(|view| {
            before(view.previous.centre.truncate()) == Some(true) && before(view.pose.centre.truncate()) == Some(false)
        });
        count(traffic, crossed.count() as u32);
    }
}

#[test]
fn steady_gap_is_that_of_the_idm_formula() {
    let formula = |speed_m_s: f32| (2.0 + 1.5 * speed_m_s) / (1.0 - (speed_m_s * 3.6 / 120.0).powi(4)).sqrt();
    let measure = |speed_m_s: f32| {
        let mut traffic = written("road = [{ points = [[0, 0], [20000, 0]], oneway = true, speed = 120 }]", &PLAIN);
        let follower = Driver::typical(VehicleKind::Car.built_in_type(), 1.5);
        let mut leader = follower;
        leader.top_speed_m_s = speed_m_s;
        place_car(&mut traffic, leader, 120.0, 0);
        place_car(&mut traffic, follower, 20.0, 0);
        run(&mut traffic, 400.0);
        let at: Vec<f64> = traffic.vehicles().map(|view| view.pose.centre.x).collect();
        (at[0] - at[1]) as f32 - VehicleKind::Car.body().length_m
    };
    assert!((formula(20.0) - 34.30).abs() < 0.005);
    let measured: Vec<(f32, f32)> =
        [2.0, 5.0, 10.0, 15.0, 20.0, 25.0, 30.0].map(|speed_m_s| (speed_m_s, measure(speed_m_s))).into();
    println!("steady gaps: {measured:?}");
    let curve = (0..=62).map(|half| half as f32 / 2.0).map(|speed_m_s| (speed_m_s, formula(speed_m_s))).collect();
    let series = [Series::Published("IDM's formula", curve), Series::Measured("measured", measured.clone())];
    plot("steady-gap", ["speed (m/s)", "gap (m)"], [32.0, 100.0], &series);
    assert!(measured.iter().all(|&(speed_m_s, gap_m)| (gap_m / formula(speed_m_s) - 1.0).abs() < 0.01));
}

/// A one-way circle with cars spread evenly round it, except that the first is half a metre out of place.
fn ring(length_m: f64, speed_km_h: u32, cars: u32) -> Traffic {
    let point = |index: u32| (DVec2::from_angle(f64::from(index) * TAU / 48.0) * length_m / TAU).to_array();
    let points: Vec<[f64; 2]> = (0..48).map(point).collect();
    let mut traffic = written(
        &format!("road = [{{ points = {points:?}, closed = true, oneway = true, speed = {speed_km_h} }}]"),
        &PLAIN,
    );
    for car in (0..cars).rev() {
        let position_m = 3.0 + f64::from(car) * length_m / f64::from(cars) + if car == 0 { 0.5 } else { 0.0 };
        place_car(&mut traffic, default_driver(), position_m as f32, 500);
    }
    traffic
}

#[test]
fn a_jam_forms_on_the_ring_road_and_moves_backward() {
    let (length_m, mut judge) = (230.0, Judge::default());
    let mut traffic = ring(length_m, 50, 22);
    judge.watch(&mut traffic, 2400.0);
    let (mut jam_moved_m, mut last_jam, mut slow) = (0.0, None, Vec::new());
    let (mut slowest_m_s, mut fastest_m_s) = (f32::MAX, 0.0_f32);
    for second in 0..120 {
        judge.watch(&mut traffic, 1.0);
        let mut jam = DVec2::ZERO;
        for view in traffic.vehicles() {
            let bearing = view.pose.centre.truncate().normalize();
            // The cars are densest in the jam, so their mean bearing points at it.
            jam += bearing;
            (slowest_m_s, fastest_m_s) = (slowest_m_s.min(view.speed_m_s), fastest_m_s.max(view.speed_m_s));
            slow.push((second as f32, (bearing.to_angle().rem_euclid(TAU) / TAU * length_m) as f32));
        }
        jam_moved_m += last_jam.replace(jam).map_or(0.0, |last: DVec2| last.angle_to(jam) / TAU * length_m);
    }
    let backward_km_h = -jam_moved_m / 119.0 * 3.6;
    println!(
        "ring road: the jam moves backward at {backward_km_h:.1} km/h; speeds {slowest_m_s:.1} to {fastest_m_s:.1} m/s"
    );
    let published = vec![(10.0, 220.0), (46.0, 220.0 - 36.0 * 20.0 / 3.6)];
    slow.retain(|point| point.0 <= 80.0);
    let series = [Series::Cloud("each car, each second", slow), Series::Published("20 km/h backward", published)];
    plot("ring-road", ["time (s)", "position round the ring (m)"], [80.0, 230.0], &series);
    judge.verdict(&traffic).unwrap();
    assert!(slowest_m_s < 1.0 && fastest_m_s > 5.0 && (15.0..=25.0).contains(&backward_km_h));
}

#[test]
fn a_queue_discharges_at_the_saturation_flow() {
    let text = "
        traffic.control = 'signals'
        traffic.flow = [{ from = [-600, 0], to = [400, 0], per_hour = 2500 }, { from = [0, -600], to = [0, 400], per_hour = 2500 }]
        road = [{ points = [[-600, 0], [400, 0]], oneway = true }, { points = [[0, -600], [0, 400]], oneway = true }]";
    let mut traffic = written(text, &PLAIN);
    let network = traffic.network.clone();
    let from_west =
        |connector: &&crate::roads::network::Connector| network.paths.at(&connector.path, 0.0).position.x < -3.0;
    let connector = network.connectors.iter().find(from_west).unwrap();
    assert_eq!(network.junctions[connector.junction].kind, JunctionKind::Signals);
    let line_x = network.paths.at(&connector.path, connector.stop_line_m).position.x;
    run(&mut traffic, 300.0);

    let (mut cycles, mut green_s, mut aspect) = (Vec::<(f64, Vec<f64>)>::new(), 0.0, SignalAspect::Green);
    crossings(
        &mut traffic,
        3600.0,
        |at| (at.y.abs() < 2.0).then_some(at.x < line_x),
        |traffic, crossed| {
            let was = std::mem::replace(&mut aspect, traffic.aspect(connector.junction, connector.signal_group));
            if aspect == SignalAspect::Green && was == SignalAspect::Red {
                cycles.push((traffic.time_s(), Vec::new()));
            }
            if let Some(cycle) = cycles.last_mut() {
                green_s += if aspect == SignalAspect::Green { traffic.step_s() } else { 0.0 };
                cycle.1.extend((0..crossed).map(|_| traffic.time_s() - cycle.0));
            }
        },
    );
    // The Highway Capacity Manual measures the mean headway from the fourth vehicle on.
    let whole = &cycles[..cycles.len() - 1];
    let (time_s, count) =
        whole.iter().fold((0.0, 0), |sum, (_, at)| (sum.0 + at[at.len() - 1] - at[3], sum.1 + at.len() - 4));
    let saturation = 3600.0 * count as f64 / time_s;
    let per_hour_of_green = 3600.0 * cycles.iter().map(|cycle| cycle.1.len()).sum::<usize>() as f64 / green_s;
    println!("signal: saturation flow {saturation:.0} an hour; {per_hour_of_green:.0} for each hour of green shown");
    let passed = whole[0].1.iter().enumerate().map(|(rank, &at_s)| (at_s as f32, rank as f32 + 1.0)).collect();
    let bound = |per_hour: f32| vec![(2.0, 0.0), (40.0, 38.0 * per_hour / 3600.0)];
    let series = [
        Series::Published("1,750 and 1,900 an hour", bound(1750.0)),
        Series::Published("", bound(1900.0)),
        Series::Measured("measured", passed),
    ];
    plot("signal", ["time since green (s)", "vehicles over the line"], [40.0, 22.0], &series);
    assert!([saturation, per_hour_of_green].iter().all(|flow| (1750.0..=1900.0).contains(flow)));
}

#[test]
fn a_motorway_lane_carries_its_capacity() {
    let length_m = 4000.0;
    let flow_at = |per_km: u32| {
        let mut traffic = ring(length_m, 120, per_km * 4);
        run(&mut traffic, 300.0);
        let mut passed = 0;
        crossings(&mut traffic, 600.0, |at| (at.x < 0.0).then_some(at.y > 0.0), |_, crossed| passed += crossed);
        (per_km as f32, passed as f32 * 6.0)
    };
    let measured: Vec<(f32, f32)> = [5, 10, 15, 20, 25, 30, 35, 40, 50, 60].map(flow_at).into();
    let capacity = measured.iter().map(|point| point.1).fold(0.0, f32::max);

    let open = "
        traffic.flow = [{ from = [0, 0], to = [4000, 0], per_hour = 5000 }]
        road = [{ points = [[0, 0], [4000, 0]], oneway = true, speed = 120 }]";
    let (mut traffic, mut passed) = (written(open, &PLAIN), 0);
    run(&mut traffic, 600.0);
    crossings(&mut traffic, 1800.0, |at| Some(at.x < 3000.0), |_, crossed| passed += 2 * crossed);
    println!("motorway: {capacity} an hour at best on a circle, {passed} on an open road; {measured:?}");
    let bound = |per_hour: f32| vec![(0.0, per_hour), (62.0, per_hour)];
    let series = [
        Series::Published("2,200 and 2,400 an hour", bound(2200.0)),
        Series::Published("", bound(2400.0)),
        Series::Measured("measured", measured),
    ];
    plot("motorway", ["vehicles a kilometre", "vehicles an hour"], [62.0, 2600.0], &series);
    assert!([capacity, passed as f32].iter().all(|flow| (2200.0..=2400.0).contains(flow)));
}

#[test]
fn a_roundabout_entry_has_the_published_capacity() {
    let published = |circulating: f32| 1380.0 * (-0.00102 * circulating).exp();
    let circle: Vec<[f64; 2]> =
        (0..12).map(|index| (DVec2::from_angle(f64::from(index) * TAU / 12.0) * 20.0).to_array()).collect();
    let measure = |per_hour: u32| {
        let text = format!(
            "traffic.flow = [{{ from = [0, -400], to = [0, 400], per_hour = 2500 }}, {{ from = [-400, 0], to = [400, 0], per_hour = {per_hour} }}]
            road = [
                {{ points = {circle:?}, roundabout = true }},
                {{ points = [[-400, 0], [-20, 0]] }}, {{ points = [[20, 0], [400, 0]] }},
                {{ points = [[0, -400], [0, -20]] }}, {{ points = [[0, 20], [0, 400]] }},
            ]"
        );
        let mut traffic = written(&text, &PLAIN);
        run(&mut traffic, 200.0);
        let mut counts = BTreeMap::from([(true, 0.0), (false, 0.0)]);
        for _ in 0..72_000 {
            traffic.step();
            for view in traffic
                .vehicles()
                .filter(|view| view.previous.centre.length() < 100.0 && view.pose.centre.length() >= 100.0)
            {
                *counts.entry(view.pose.centre.y > 50.0).or_default() += 1.0;
            }
        }
        (counts[&false], counts[&true])
    };
    let measured: Vec<(f32, f32)> = [1, 200, 400, 600, 800, 1000].map(measure).into();
    println!(
        "roundabout: {:?}",
        measured
            .iter()
            .map(|&(circulating, entering)| (circulating, entering, entering / published(circulating)))
            .collect::<Vec<_>>()
    );
    let curve =
        (0..=22).map(|step| step as f32 * 50.0).map(|circulating| (circulating, published(circulating))).collect();
    let series = [Series::Published("1,380 exp(-0.00102 x)", curve), Series::Measured("measured", measured.clone())];
    plot("roundabout", ["circulating vehicles an hour", "entering vehicles an hour"], [1100.0, 1700.0], &series);
    assert!(measured.iter().all(|&(circulating, entering)| (entering / published(circulating) - 1.0).abs() <= 0.15));
}
