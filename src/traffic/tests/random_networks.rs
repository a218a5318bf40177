//! The invariants, on scenes drawn at random with no regard for what an engineer would build.

use std::f64::consts::TAU;
use std::path::Path;

use fastrand::Rng;
use glam::DVec2;

use super::judge::{Judge, state_of};
use super::{assert_all, start};
use crate::formats::Scene;
use crate::traffic::vehicle::Tick;
use crate::traffic::{Command, Driving, Traffic, VehicleView};

const REACH_M: f64 = 300.0;
const CONTROLS: [&str; 4] = ["auto", "signals", "priority", "stop"];
const PERIOD_S: f32 = 30.0;
const BUSY_PERIODS: usize = 8;
const MOST_PERIODS: usize = 120;
const MOST_REMOVED: u64 = 2;
/// A bus boxed in with no route, a lorry that would turn across the next road, a turn that crosses an arm far out,
/// and a change of gear a hair short of a leg's end.
const RARE_CASES: [u64; 4] = [136, 163, 168, 211];

struct Period {
    commands: Vec<Command>,
    end: Tick,
    hash: u64,
}

/// `SWITCHBACK_NETWORK_SEEDS=100..2000` tries others.
fn seeds() -> Vec<u64> {
    let Ok(text) = std::env::var("SWITCHBACK_NETWORK_SEEDS") else { return (0..60).chain(RARE_CASES).collect() };
    let (first, end) = text.split_once("..").expect("a range such as 100..2000");
    (first.parse().unwrap()..end.parse().unwrap()).collect()
}

fn pick<T: Copy, const N: usize>(random: &mut Rng, options: [T; N]) -> T {
    options[random.usize(..N)]
}

fn near(random: &mut Rng, place: DVec2, reach_m: f64) -> DVec2 {
    (place + (DVec2::new(random.f64(), random.f64()) - 0.5) * 2.0 * reach_m).round()
}

fn circle(random: &mut Rng, centre: DVec2, radius_m: f64, wobble_m: f64) -> Vec<DVec2> {
    (0..6)
        .map(|step| near(random, centre + DVec2::from_angle(f64::from(step) * TAU / 6.0) * radius_m, wobble_m))
        .collect()
}

/// Across the scene at any angle. Either end may lie on a point of an `earlier` road.
fn wandering_line(random: &mut Rng, middle: DVec2, earlier: &[DVec2]) -> Vec<DVec2> {
    let half = DVec2::from_angle(random.f64() * TAU) * REACH_M;
    let (steps, wobble_m) = (random.u8(1..=4), pick(random, [0.0, 30.0, 90.0]));
    let point = |step| near(random, middle + half * (2.0 * f64::from(step) / f64::from(steps) - 1.0), wobble_m);
    let mut points: Vec<DVec2> = (0..=steps).map(point).collect();
    for end in [0, usize::from(steps)] {
        if let Some(&on) = random.choice(earlier).filter(|on| random.u8(..3) == 0 && !points.contains(on)) {
            points[end] = on;
        }
    }
    points
}

/// A `[[road]]`, whose points are added to those that are `drawn`.
fn random_road(random: &mut Rng, drawn: &mut Vec<DVec2>) -> String {
    let (middle, size) = (near(random, DVec2::ZERO, REACH_M / 2.0), random.f64());
    let (points, shape) = match (random.u8(..8), random.choice(&*drawn)) {
        (0, _) => (circle(random, middle, 60.0 + 160.0 * size, 25.0), "closed"),
        (1, Some(&on)) => (circle(random, on, 10.0 + 30.0 * size, 0.0), "roundabout"),
        _ => (wandering_line(random, middle, drawn), "open"),
    };
    let lift_m = pick(random, [0.0, 0.0, 0.0, 0.0, 2.0, 7.0, -7.0]);
    let raised: Vec<[f64; 3]> = points.iter().map(|at| [at.x, at.y, pick(random, [lift_m, lift_m, 0.0])]).collect();
    drawn.extend(points);
    let mut keys = vec![format!("points = {raised:?}"), format!("lanes = {}", pick(random, [1, 1, 1, 2, 2, 3]))];
    keys.extend((shape != "open").then(|| format!("{shape} = true")));
    if shape != "roundabout" {
        keys.push(format!("speed = {}", pick(random, [10, 30, 30, 50, 50, 50, 70, 100, 130])));
        keys.extend(match random.u8(..8) {
            0 => Some("oneway = true".into()),
            1 => Some("oneway = true\nslip = true".into()),
            2 => Some(format!("lanes_backward = {}", random.u8(1..=3))),
            _ => None,
        });
        let sign = ["signals", "stop", "give-way", "mini-roundabout"].get(random.usize(..12));
        keys.extend(sign.map(|sign| format!("sign = '{sign}'")));
    }
    format!("[[road]]\n{}\n", keys.join("\n"))
}

/// The text of a scene, so that a failure can be opened in the window.
fn random_scene(random: &mut Rng) -> String {
    let mut lines = vec![
        format!("[terrain]\nseed = {}\nheight = {}", random.u16(..), pick(random, [0, 0, 200, 500])),
        format!("[traffic]\nvehicles = {}", pick(random, [20, 60, 150])),
        format!("drive_on = '{}'", pick(random, ["left", "right"])),
        format!("control = '{}'", CONTROLS.get(random.usize(..6)).unwrap_or(&"auto")),
        format!("step = {}", pick(random, [0.025, 0.05, 0.05, 0.1])),
        format!("mix = {{ car = 8, van = 2, bus = {0}, lorry = {0} }}", pick(random, [0, 1, 5])),
    ];
    for (key, range) in Driving::DIALS {
        lines.extend([range.start(), range.end()].get(random.usize(..6)).map(|end| format!("{key} = {end}")));
    }
    let mut drawn = Vec::new();
    lines.extend((0..random.u8(2..=7)).map(|_| random_road(random, &mut drawn)));
    lines.join("\n")
}

/// What the queues keep as running totals must be what their places add up to.
fn audit(traffic: &Traffic) -> Result<(), String> {
    let (network, queues, stats) = (traffic.network(), &traffic.queues, traffic.stats());
    let (mut ring_loads_m, mut claims) = (network.rings.map(|_| 0.0), 0);
    for (lane, queue) in queues.lanes.enumerated() {
        let places = || queues.front_to_back(lane).map(|(_, place)| place);
        let booked_m: f32 = places().map(|place| place.booked_m).sum();
        let obstacles = places().filter(|place| place.is_obstacle()).count();
        if (booked_m - queue.booked_m).abs() > 0.01 || obstacles != queue.obstacles as usize {
            return Err(format!("{lane:?} has {queue:?}, but {booked_m} m booked and {obstacles} obstacles"));
        }
        if let Some(ring) = network.lanes[lane].ring {
            ring_loads_m[ring] += places().map(|place| place.ring_load_m).sum::<f32>();
        }
        claims += places().filter(|place| place.via.is_some()).count();
    }
    let checks = [
        ("ring loads", ring_loads_m.iter().zip(queues.ring_loads_m.iter()).all(|(a, b)| (a - b).abs() < 0.01)),
        ("claims", claims == queues.claims.iter().map(Vec::len).sum::<usize>()),
        ("vehicles", traffic.live().count() == stats.vehicles as usize),
        ("trips", stats.trips_started == stats.trips_finished + stats.removed + u64::from(stats.vehicles)),
        ("empty lanes", stats.vehicles > 0 || queues.lanes.iter().all(|queue| queue.first.is_none())),
    ];
    checks.iter().find(|check| !check.1).map_or(Ok(()), |(what, _)| Err(format!("the {what} do not add up")))
}

/// Four minutes of traffic, in half of the runs with breakdowns and closures. Then every trip must end.
fn stays_sound_and_drains(mut traffic: Traffic, random: &mut Rng) -> Result<Vec<Period>, String> {
    let (mut judge, has_incidents) = (Judge::default(), random.bool());
    let (mut periods, mut closed) = (Vec::new(), None);
    while periods.len() <= BUSY_PERIODS || traffic.stats().vehicles > 0 && periods.len() < MOST_PERIODS {
        let mut commands = Vec::from_iter(closed.take().map(Command::Reopen));
        if periods.len() >= BUSY_PERIODS {
            commands.push(Command::SetVehicles(0));
        } else if has_incidents {
            let failing = random.choice(traffic.vehicles().collect::<Vec<_>>());
            commands.extend(failing.map(|view| Command::BreakDown { trip: view.id, duration_s: 2.0 * PERIOD_S }));
            closed = random.choice(traffic.network.links.ids());
            commands.extend(closed.map(Command::Close));
        }
        commands.iter().for_each(|&command| traffic.command(command));
        judge.watch(&mut traffic, PERIOD_S);
        audit(&traffic)?;
        periods.push(Period { commands, end: traffic.clock.now, hash: traffic.state_hash() });
    }
    // Roads that lie on one another may leave nowhere to drive, but not silently.
    if traffic.stats().trips_started == 0 && !traffic.network.warnings.is_empty() {
        return Ok(periods);
    }
    // A small network may be overloaded, and then its queues stand for minutes.
    judge.faults.remove("stuck");
    // It may even lock, and the last resort must then be all that it takes.
    let removed = std::mem::take(&mut traffic.stats.removed);
    if removed <= MOST_REMOVED && judge.faults.get("pops out").is_some_and(|fault| u64::from(fault.0) == removed) {
        judge.faults.remove("pops out");
    }
    judge.verdict(&traffic)?;
    let left = |view: VehicleView| {
        format!(
            "never drained: {:?} {} at {:.0}: {}",
            view.kind,
            view.id.0,
            view.pose.centre,
            state_of(&traffic, view.id)
        )
    };
    traffic.vehicles().next().map(left).map_or(Ok(periods), Err)
}

/// On a network built afresh, and with nobody watching.
fn repeats(mut traffic: Traffic, periods: &[Period]) -> Result<(), String> {
    periods.iter().try_for_each(|period| {
        period.commands.iter().for_each(|&command| traffic.command(command));
        (traffic.clock.now..period.end).for_each(|_| traffic.step());
        let is_same = traffic.state_hash() == period.hash;
        is_same.then_some(()).ok_or_else(|| format!("a second run differs by {} s", traffic.time_s()))
    })
}

#[test]
fn random_scenes_stay_sound_drain_and_repeat() {
    assert_all(seeds().into_iter().map(|seed| {
        let mut random = Rng::with_seed(seed);
        let text = random_scene(&mut random);
        let run = std::panic::catch_unwind(|| {
            let scene = Scene::from_text(Path::new("random.toml"), &text).unwrap();
            repeats(start(&scene), &stays_sound_and_drains(start(&scene), &mut random.clone())?)
        });
        let verdict = run.unwrap_or_else(|_| Err("it panicked".into()));
        (format!("seed {seed}"), verdict.map_err(|fault| format!("{fault}\n{text}")))
    }));
}
