//! No overlap, jump or lock-up, on every kind of junction and at any load.

use super::judge::{Judge, longest_wait};
use super::{assert_all, fixture, grid_roads, scene, written};
use crate::roads::build::TRACKING_MARGIN_M;
use crate::traffic::query::view::intended_point;
use crate::traffic::{Traffic, TrafficCommand};

const FIXTURES: [&str; 11] = [
    "signals",
    "priority",
    "stop",
    "all_way_stop",
    "roundabout",
    "merge",
    "lane_drop",
    "dead_ends",
    "staggered",
    "five_ways",
    "overpass",
];

fn flows_soundly(mut traffic: Traffic, duration_s: f32) -> Result<(), String> {
    let mut judge = Judge::default();
    let vehicles = u64::from(traffic.state.settings.vehicles);
    judge.watch(&mut traffic, duration_s);
    judge.verdict(&traffic)?;
    let stats = traffic.stats();
    let kept_up = stats.vehicle_updates as f64 >= 0.95 * (vehicles * traffic.state.clock.now()) as f64;
    if kept_up && stats.demand.arrived > vehicles { Ok(()) } else { Err(format!("too little traffic: {stats:?}")) }
}

#[test]
fn every_kind_of_junction_is_sound_on_either_side_of_the_road() {
    let runs = FIXTURES.into_iter().flat_map(|name| [(name, 1, "right"), (name, 2, "left"), (name, 3, "right")]);
    assert_all(runs.map(|(name, seed, side)| {
        let traffic = fixture(name, &[&format!("terrain.seed={seed}"), &format!("traffic.drive_on={side}")]);
        (format!("{name}, seed {seed}"), flows_soundly(traffic, 1800.0))
    }));
}

#[test]
fn the_town_is_sound_for_half_an_hour() {
    assert_all((1..=3).map(|seed| {
        let traffic = scene("assets/scenes/town.toml", &[&format!("terrain.seed={seed}")]);
        (format!("seed {seed}"), flows_soundly(traffic, 1800.0))
    }));
}

#[test]
fn heavy_vehicles_alone_are_sound() {
    assert_all(FIXTURES.into_iter().filter(|&name| name != "dead_ends").map(|name| {
        let traffic = fixture(name, &["traffic.mix={bus=1,lorry=1}", "traffic.vehicles=20"]);
        (name.to_owned(), flows_soundly(traffic, 900.0))
    }));
}

#[test]
fn turns_on_a_grid_are_signalled_and_comfortable() {
    let mut traffic = written(&grid_roads(5, 2), &["traffic.control=signals", "traffic.vehicles=250"]);
    let mut judge = Judge::default();
    judge.watch(&mut traffic, 600.0);
    judge.verdict(&traffic).unwrap();
    assert!(
        judge.turns > 500 && judge.signalled_turns * 100 >= judge.turns * 99,
        "{} of {}",
        judge.signalled_turns,
        judge.turns
    );
    assert!(judge.greatest_lateral_m_s2 < 3.5, "{}", judge.greatest_lateral_m_s2);
}

fn overloads_and_drains(mut traffic: Traffic) -> Result<(), String> {
    let mut judge = Judge::default();
    for period in 0..6 {
        let finished = traffic.stats().demand.arrived;
        judge.watch(&mut traffic, 150.0);
        if traffic.stats().demand.arrived == finished {
            return Err(format!("no trip finished in period {period}: {}", longest_wait(&traffic)));
        }
    }
    traffic.command(TrafficCommand::SetVehicles(0));
    while traffic.stats().vehicles > 0 && traffic.time_s() < 7200.0 {
        judge.watch(&mut traffic, 30.0);
    }
    // Queues this long may stand for minutes; what must hold is that they all get away.
    judge.faults.remove("stuck");
    judge.verdict(&traffic)?;
    if traffic.stats().vehicles == 0 { Ok(()) } else { Err(format!("never drained: {:?}", traffic.stats())) }
}

#[test]
fn overloaded_junctions_keep_finishing_trips_and_drain() {
    assert_all(
        FIXTURES
            .into_iter()
            .map(|name| (name.to_owned(), overloads_and_drains(fixture(name, &["traffic.vehicles=100000"])))),
    );
}

#[test]
fn an_overloaded_grid_keeps_finishing_trips_and_drains() {
    assert_all([(1, "priority"), (2, "signals")].into_iter().map(|(lanes, control)| {
        let traffic =
            written(&grid_roads(4, lanes), &["traffic.vehicles=100000", &format!("traffic.control={control}")]);
        (control.to_owned(), overloads_and_drains(traffic))
    }));
}

/// The furthest that any body, at its rear axle, strays outside its envelope, by its steering and its driver's own line.
fn tracking_error_m(look_ahead_time_s: f32, min_look_ahead_m: f32, variety: &str) -> (f32, Judge) {
    let settings =
        [format!("traffic.look_ahead_time={look_ahead_time_s}"), format!("traffic.min_look_ahead={min_look_ahead_m}")];
    let (mut worst_m, mut judge) = (0.0_f32, Judge::default());
    let mut traffic =
        scene("assets/scenes/town.toml", &[&settings[0], &settings[1], &format!("traffic.variety={variety}")]);
    for _ in 0..1500 {
        judge.watch(&mut traffic, 0.2);
        let is_in_driveway = |id| {
            matches!(
                traffic.state.manoeuvres.kind_of(id),
                Some(crate::traffic::state::manoeuvres::ManoeuvreKind::Driveway(_))
            )
        };
        for id in traffic.state.vehicles.on_road().filter(|&id| !is_in_driveway(id)) {
            let (state, now) = (&traffic.state, traffic.state.motion.kinematics(id));
            let own_line = intended_point(&traffic.network, state, id, 0.0).truncate();
            let path = own_line - (now.heading.perp() * now.lane_offset_m).as_dvec2();
            let vehicle_type = state.vehicles.type_of(id);
            let spare_width_m = vehicle_type.size().envelope().half_width_m - vehicle_type.body.width_m / 2.0;
            worst_m = worst_m.max(path.distance(now.axle) as f32 - spare_width_m);
        }
    }
    (worst_m, judge)
}

#[test]
fn axles_keep_within_the_tracking_margin_over_the_whole_tuning_range() {
    let [(_, times), (_, lengths), ..] = crate::traffic::DrivingParameters::KEYS_AND_RANGES;
    let (short, long) = ((*times.start(), *lengths.start()), (*times.end(), *lengths.end()));
    // Drivers without variety keep to the centre line, so that their error is that of the steering alone.
    let [short_m, long_m, ..] =
        [(short, "0"), (long, "0"), (short, "1"), (long, "1")].map(|((time_s, min_m), variety)| {
            let (error_m, judge) = tracking_error_m(time_s, min_m, variety);
            assert!(judge.faults.is_empty() && error_m <= TRACKING_MARGIN_M, "{error_m} {:?}", judge.faults);
            error_m
        });
    assert!(long_m > 1.5 * short_m, "a longer look-ahead must cut corners more: {long_m} against {short_m}");
}

#[test]
fn the_state_depends_on_the_seed_and_not_on_being_watched() {
    let hash = |seed: u32, watched: bool| {
        let mut traffic = fixture("signals", &[&format!("terrain.seed={seed}")]);
        for _ in 0..2000 {
            traffic.step();
            if watched {
                assert!(traffic.vehicles().count() >= traffic.waits(|_| true).count());
            }
        }
        traffic.state_hash()
    };
    assert_eq!(hash(1, false), hash(1, true));
    assert_ne!(hash(1, false), hash(2, false));
}

#[test]
fn wandering_grids_are_sound_and_keep_flowing() {
    assert_all((0..12).map(|seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = String::new();
        for road in 0..6 {
            // Three roads run roughly each way, wandering and crossing at all angles.
            let mut point = |step: i32| {
                let (along, across) = (step * 200 - 300, (road / 2 - 1) * 170 + random.i32(-60..=60));
                if road % 2 == 0 { [along, across] } else { [across, along] }
            };
            let points = [0, 1, 2, 3].map(&mut point);
            text += &format!(
                "[[road]]\npoints = {points:?}\nlanes = {}\nspeed = {}\n",
                random.u8(1..=2),
                30 + 10 * random.u8(0..5)
            );
        }
        (format!("seed {seed}"), flows_soundly(written(&text, &["traffic.vehicles=70"]), 600.0))
    }));
}
