//! The invariants, on scenes drawn at random with no regard for what an engineer would build.

use std::f64::consts::TAU;
use std::path::Path;

use fastrand::Rng;
use glam::DVec2;
use rayon::prelude::*;

use super::judge::{Judge, longest_wait, state_of};
use super::{assert_all, start};
use crate::formats::Scene;
use crate::roads::network::LinkId;
use crate::traffic::clock::Tick;
use crate::traffic::{DrivingParameters, Traffic, TrafficCommand, TripId, VehicleView};

const REACH_M: f64 = 300.0;
const CONTROLS: [&str; 4] = ["auto", "signals", "priority", "stop"];
const PERIOD_S: f32 = 30.0;
const BUSY_PERIODS: usize = 8;
/// Random roads make junctions of a dozen arms at 10 km/h, whose signals take minutes to go round.
const LONGEST_STANDSTILL_S: f64 = 1200.0;
const MOST_PERIODS: usize = 120;
/// These seeds give rare cases, such as a bus that is boxed in with no route, a pass that ends near a U-turn, a short
/// lane that loops back to its junction, a roundabout with a lane that has no exit, and a turn that is blocked by the
/// queue behind its own driver.
const RARE_CASES: [u64; 17] =
    [120, 129, 136, 163, 168, 184, 211, 337, 459, 675, 841, 923, 1028, 1421, 1676, 1691, 1876];

/// What is done to the traffic at the start of one period.
#[derive(Clone, Copy, Default)]
struct Disturbance {
    reopened: Option<LinkId>,
    stops_demand: bool,
    failing: Option<TripId>,
    closed: Option<LinkId>,
}

impl Disturbance {
    fn commands(self) -> impl Iterator<Item = TrafficCommand> {
        let breakdown = self.failing.map(|trip| TrafficCommand::BreakDown { trip, duration_s: 2.0 * PERIOD_S });
        let no_demand = self.stops_demand.then_some(TrafficCommand::SetVehicles(0));
        [self.reopened.map(TrafficCommand::Reopen), no_demand, breakdown, self.closed.map(TrafficCommand::Close)]
            .into_iter()
            .flatten()
    }
}

/// One period of a run: its disturbance, the ticks that it spans and the state's hash at its end.
pub(super) struct RecordedPeriod {
    disturbance: Disturbance,
    ticks: std::ops::Range<Tick>,
    hash: u64,
}

/// The seeds to run. Set `SWITCHBACK_NETWORK_SEEDS=100..2000` to try others.
pub(super) fn seeds(usual: impl Iterator<Item = u64>) -> Vec<u64> {
    let Ok(text) = std::env::var("SWITCHBACK_NETWORK_SEEDS") else { return usual.collect() };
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

/// The points of a line across the scene at any angle. Either end may lie on a point of an `earlier` road.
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

/// The text of a `[[road]]`. Its points are added to `drawn`.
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
    for (key, range) in DrivingParameters::KEYS_AND_RANGES {
        lines.extend([range.start(), range.end()].get(random.usize(..6)).map(|end| format!("{key} = {end}")));
    }
    let mut drawn = Vec::new();
    lines.extend((0..random.u8(2..=7)).map(|_| random_road(random, &mut drawn)));
    lines.join("\n")
}

/// Checks that the running totals of the lanes' queues are what their occupants add up to.
fn audit(traffic: &Traffic) -> Result<(), String> {
    let (network, occupancy, stats) = (traffic.network(), &traffic.state.occupancy, traffic.stats());
    let (mut ring_loads_m, mut claims) = (network.rings.map(|_| 0.0), 0);
    for lane in network.lanes.ids() {
        let (queue, occupants) =
            (occupancy.queue(lane), || occupancy.front_to_back(lane).map(|(_, occupant)| occupant));
        let booked_m: f32 = occupants().map(|occupant| occupant.booked_m).sum();
        let obstacles = occupants().filter(|occupant| occupant.is_obstacle()).count();
        if (booked_m - queue.booked_m).abs() > 0.01 || obstacles != queue.obstacles as usize {
            return Err(format!("{lane:?} has {queue:?}, but {booked_m} m booked and {obstacles} obstacles"));
        }
        if let Some(ring) = network.lanes[lane].ring {
            ring_loads_m[ring] += occupants().map(|occupant| occupant.ring_load_m).sum::<f32>();
        }
        claims += occupants().filter(|occupant| occupant.via.is_some()).count();
    }
    let demand = stats.demand;
    let checks = [
        (
            "ring loads",
            ring_loads_m.enumerated().all(|(ring, load_m)| (load_m - occupancy.ring_load_m(ring)).abs() < 0.01),
        ),
        ("claims", claims == network.junctions.ids().map(|junction| occupancy.claims(junction).len()).sum::<usize>()),
        ("vehicles", traffic.state.vehicles.on_road().count() == stats.vehicles as usize),
        (
            "trips",
            demand.asked
                == demand.waiting + demand.driving + demand.arrived + demand.diverted + demand.removed + demand.retired,
        ),
        ("trips on the road", demand.driving == u64::from(stats.vehicles)),
        ("waiting trips", demand.waiting == traffic.backlog().count() as u64),
        ("empty lanes", stats.vehicles > 0 || network.lanes.ids().all(|lane| occupancy.queue(lane).first.is_none())),
    ];
    checks.iter().find(|check| !check.1).map_or(Ok(()), |(what, _)| Err(format!("the {what} do not add up")))
}

/// Runs four minutes of traffic, in half of the runs with breakdowns and closures. Then every trip must end.
pub(super) fn stays_sound_and_drains(traffic: &mut Traffic, random: &mut Rng) -> Result<Vec<RecordedPeriod>, String> {
    let (mut judge, has_incidents) = (Judge::default(), random.bool());
    let (mut periods, mut closed, mut wait_before_removal) = (Vec::new(), None, String::new());
    while periods.len() <= BUSY_PERIODS
        || traffic.stats().vehicles > 0
            && periods.len() < MOST_PERIODS
            && traffic.stats().longest_standstill_s <= LONGEST_STANDSTILL_S
    {
        let stops_demand = periods.len() >= BUSY_PERIODS;
        let mut disturbance = Disturbance { reopened: closed.take(), stops_demand, ..Disturbance::default() };
        if has_incidents && !stops_demand {
            disturbance.failing = random.choice(traffic.vehicles().collect::<Vec<_>>()).map(|view| view.id);
            closed = random.choice(traffic.network.links.ids());
            disturbance.closed = closed;
        }
        for command in disturbance.commands() {
            traffic.command(command);
        }
        if traffic.stats().demand.removed == 0 {
            wait_before_removal = longest_wait(traffic);
        }
        let start = traffic.state.clock.now();
        judge.watch(traffic, PERIOD_S);
        audit(traffic)?;
        periods.push(RecordedPeriod {
            disturbance,
            ticks: start..traffic.state.clock.now(),
            hash: traffic.state_hash(),
        });
    }
    // A small network may be overloaded, and then its queues stand for minutes.
    judge.faults.remove("stuck");
    if traffic.stats().longest_standstill_s > LONGEST_STANDSTILL_S {
        return Err(format!("a vehicle stood too long: {}", longest_wait(traffic)));
    }
    judge.verdict(traffic).map_err(|fault| format!("{fault}\nlast long wait: {wait_before_removal}"))?;
    let left = |view: VehicleView| {
        format!(
            "never drained, with {} left: {:?} {} at {:.0}: {}\n{:?}",
            traffic.stats().vehicles,
            view.kind,
            view.id.0,
            view.pose.centre,
            state_of(traffic, view.id),
            view.slot.map(|id| &traffic.state.routes[id])
        )
    };
    traffic.vehicles().next().map(left).map_or(Ok(periods), Err)
}

/// Checks that the same commands, all queued in advance with their ticks, give the same run on a network built afresh.
fn repeats(mut traffic: Traffic, periods: &[RecordedPeriod]) -> Result<(), String> {
    for period in periods {
        period.disturbance.commands().for_each(|command| traffic.schedule(period.ticks.start, command));
    }
    periods.iter().try_for_each(|period| {
        period.ticks.clone().for_each(|_| traffic.step());
        let is_same = traffic.state_hash() == period.hash;
        is_same.then_some(()).ok_or_else(|| format!("a second run differs by {} s", traffic.time_s()))
    })
}

#[test]
fn random_scenes_stay_sound_drain_and_repeat() {
    let verdicts = seeds((0..60).chain(RARE_CASES)).into_par_iter().map(|seed| {
        let mut random = Rng::with_seed(seed);
        let text = random_scene(&mut random);
        let run = std::panic::catch_unwind(|| {
            let scene = Scene::from_text(Path::new("random.toml"), &text).unwrap();

            repeats(start(&scene), &stays_sound_and_drains(&mut start(&scene), &mut random.clone())?)
        });
        let verdict = run.unwrap_or_else(|_| Err("it panicked".into()));
        (format!("seed {seed}"), verdict.map_err(|fault| format!("{fault}\n{text}")))
    });
    assert_all(verdicts.collect::<Vec<_>>().into_iter());
}
