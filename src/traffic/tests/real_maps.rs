//! An optional pass over real maps, in the folder that `SWITCHBACK_MAPS` names.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use fastrand::Rng;
use glam::IVec2;
use rayon::prelude::*;

use super::judge::{Judge, longest_wait};
use super::{assert_all, read, start};
use crate::formats::{Scene, SceneOverride};
use crate::roads::network::{Link, LinkId, LinkPosition};
use crate::roads::search::{AStar, NetworkRoute};
use crate::roads::{AccessMask, EnvelopeSize, Network, NetworkSummary, Road, RoadClass, VehicleClass};
use crate::traffic::settings::FlowSettings;
use crate::traffic::{Traffic, TrafficCommand};
use crate::world::build::BoundedBuilder;

/// The maps that are whole towns, by the starts of their names.
const TOWNS: [&str; 5] = ["andorra", "campo_grande", "krems", "monaco", "newport"];
/// The roads must be empty within this time of the demand stopping.
const MAX_DRAIN_S: f64 = 6.0 * 3600.0;
/// A run goes on past its limit on standstills, to tell a slow queue from a lock, but not past a standstill this long.
const LOCKED_S: f64 = 3600.0;

fn words(variable: &str, default: &str) -> Vec<String> {
    std::env::var(variable).unwrap_or(default.into()).split_whitespace().map(String::from).collect()
}

fn numbers(variable: &str, default: &str) -> Vec<f64> {
    words(variable, default).iter().map(|word| word.parse().unwrap()).collect()
}

/// The maps whose names contain a word of `SWITCHBACK_MAP_NAME`, each with its name, its scene and its network.
fn maps() -> Vec<(String, Scene, Arc<Network>)> {
    let Some(folder) = std::env::var_os("SWITCHBACK_MAPS") else {
        eprintln!("skipped: SWITCHBACK_MAPS does not name a folder of maps");
        return Vec::new();
    };
    let name_of = |path: &PathBuf| path.file_name().unwrap().display().to_string();
    let wanted = words("SWITCHBACK_MAP_NAME", ".osm");
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| name_of(path).contains(".osm") && wanted.iter().any(|word| name_of(path).contains(word)));
    paths.sort();
    assert!(!paths.is_empty());
    let settings: Vec<SceneOverride> =
        words("SWITCHBACK_MAP_SET", "").iter().map(|text| text.parse().unwrap()).collect();
    let build = |path: &PathBuf, crop: Option<String>| {
        let settings = [settings.clone(), crop.iter().map(|text| text.parse().unwrap()).collect()].concat();
        let scene = Scene::load(Some(path), &settings).unwrap();
        let network = Arc::new(BoundedBuilder::of(&scene).network(&scene.traffic).unwrap());
        (name_of(path) + &crop.map_or(String::new(), |text| format!(" with {text}")), scene, network)
    };
    let whole = paths.iter().map(|path| (path, build(path, None)));
    match numbers("SWITCHBACK_MAP_DISTRICTS", "0")[0] as usize {
        0 => whole.map(|(_, map)| map).collect(),
        count => {
            let crops = whole.flat_map(|(path, (_, scene, network))| {
                districts(&scene, &network).take(count).map(move |it| (path, it))
            });
            crops.map(|(path, crop)| build(path, Some(crop))).collect()
        }
    }
}

/// The `map.bounds` of squares of a map, from the one with the most roads to the one with the fewest. A square runs
/// an hour in a moment, so that many seeds can be tried.
fn districts(scene: &Scene, network: &Network) -> impl Iterator<Item = String> + use<> {
    const SIDE_M: f64 = 900.0;
    let mut links = BTreeMap::<[i32; 2], u32>::new();
    for (_, link) in network.real_links() {
        *links.entry((link.centre.point_at(0.0).truncate() / SIDE_M).floor().as_ivec2().into()).or_default() += 1;
    }
    let (mut cells, projection) = (Vec::from_iter(links), scene.projection.unwrap());
    cells.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    cells.into_iter().map(move |(cell, _)| {
        let [from, to] = [0, 1].map(|step| projection.unproject((IVec2::from(cell) + step).as_dvec2() * SIDE_M));
        format!("map.bounds={:.4},{:.4},{:.4},{:.4}", from.x, from.y, to.x, to.y)
    })
}

/// Runs one map at a density in vehicles for each connected lane-km, where 0 stands for the default number of vehicles.
fn run(name: &str, scene: &Scene, network: &Arc<Network>, density: f64, seed: u64) -> Result<(), String> {
    let (summary, mut settings) = (NetworkSummary::of(network), scene.traffic.clone());
    if density > 0.0 {
        settings.vehicles = (density * summary.lane_km * summary.connected_share).max(15.0) as u32;
    }
    let (mut traffic, mut judge) = (Traffic::new(Arc::clone(network), &settings, seed).unwrap(), Judge::default());
    let duration_s = numbers("SWITCHBACK_MAP_SECONDS", "120")[0];
    let judged_s = numbers("SWITCHBACK_MAP_JUDGED_SECONDS", "inf")[0].min(duration_s);
    let limit_s = if density > 10.0 { 900.0 } else { 600.0 };
    // The cause of a wait is gone once a vehicle has been removed.
    let mut last_long_wait = String::new();
    let mut advance = |traffic: &mut Traffic| {
        let longest_ticks = traffic.state.vehicles.on_road().map(|id| traffic.state.motion.standing_ticks(id)).max();
        if traffic.state.clock.seconds(longest_ticks.unwrap_or(0)) > 500.0 && traffic.stats().demand.removed == 0 {
            last_long_wait = format!("at {:.0} s: {}", traffic.time_s(), longest_wait(traffic));
        }
        match traffic.time_s() < judged_s {
            true => judge.watch(traffic, 10.0),
            false => (0..(10.0 / traffic.step_s()) as u32).for_each(|_| traffic.step()),
        }
        traffic.stats().longest_standstill_s < LOCKED_S
    };
    while traffic.time_s() < duration_s && advance(&mut traffic) {}
    let busy = traffic.stats();
    let drains = std::env::var_os("SWITCHBACK_MAP_DRAIN").is_some();
    traffic.command(TrafficCommand::SetVehicles(0));
    while drains && traffic.stats().vehicles > 0 && traffic.time_s() < duration_s + MAX_DRAIN_S && advance(&mut traffic)
    {
    }

    let (stats, ended) = (traffic.stats(), (busy.demand.arrived + busy.demand.diverted).max(1) as f64);
    let diverted_share = busy.demand.diverted as f64 / ended;
    println!(
        "{name}: {} of {} vehicles, {ended} trips, {:.2}% diverted, {:.1}% missed turns, {:.1} m/s, standstill {:.0} s, {} recoveries, {} left at {:.0} s",
        busy.vehicles,
        settings.vehicles,
        100.0 * diverted_share,
        100.0 * busy.turns_missed as f64 / ended,
        busy.distance_m / (busy.vehicle_updates as f64 * traffic.step_s()),
        stats.longest_standstill_s,
        stats.recoveries,
        stats.vehicles,
        traffic.time_s()
    );
    // The judge's own limit on a standstill is for light traffic.
    if density > 2.0 || density == 0.0 {
        judge.faults.remove("stuck");
    }
    if judged_s > 0.0 {
        judge.verdict(&traffic)?;
    }
    if stats.longest_standstill_s >= limit_s || stats.demand.removed > 0 || drains && stats.vehicles > 0 {
        let (longest_s, removed) = (stats.longest_standstill_s, stats.demand.removed);
        return Err(format!("a standstill lasted {longest_s:.0} s, and {removed} were removed: {last_long_wait}"));
    }
    // One diversion is no evidence of a rate.
    if diverted_share < 0.01 || busy.demand.diverted < 2 { Ok(()) } else { Err(format!("{:?}", busy.demand)) }
}

/// docs/validation.md lists the variables that make this test longer.
#[test]
fn traffic_is_sound_on_real_maps() {
    let (maps, mut runs) = (maps(), Vec::new());
    for map in &maps {
        for density in numbers("SWITCHBACK_MAP_DENSITY", "2") {
            runs.extend(numbers("SWITCHBACK_MAP_SEEDS", "420").into_iter().map(|seed| (map, density, seed as u64)));
        }
    }
    let verdict = |((name, scene, network), density, seed): (&(String, Scene, Arc<Network>), f64, u64)| {
        let name = format!("{name} at {density}, seed {seed}");
        let verdict = run(&name, scene, network, density, seed);
        (name, verdict)
    };
    assert_all(runs.into_iter().par_bridge().map(verdict).collect::<Vec<_>>().into_iter());
}

#[test]
fn the_conflicts_of_real_maps_cover_buses_that_swing_in() {
    let check =
        |network: &Network| super::mapped_towns::uncovered_swing(network).map_or(Ok(()), |at| Err(format!("{at:.0}")));
    assert_all(maps().into_iter().map(|(name, _, network)| (name, check(&network))));
}

fn middle_of((link, road): (LinkId, &Link)) -> LinkPosition {
    LinkPosition { link, along_m: road.centre.length_m() / 2.0, distance_m: 0.0 }
}

/// The maps' bans and limits are lifted, so that this measures only what the built roads' shapes keep a lorry from.
#[test]
fn a_lorry_can_make_nine_in_ten_of_the_journeys_between_main_roads_that_a_car_can() {
    let towns = maps().into_iter().filter(|(name, ..)| TOWNS.iter().any(|town| name.starts_with(town)));
    assert_all(towns.map(|(name, mut scene, _)| {
        let lifted = |classes: AccessMask| if classes.allows(VehicleClass::Car) { AccessMask::ALL } else { classes };
        scene.mapped_roads =
            scene.mapped_roads.iter().map(|it| Road { access: it.access.map(lifted), ..it.clone() }).collect();
        let network = BoundedBuilder::of(&scene).network(&scene.traffic).unwrap();
        let main_roads: Vec<_> = network.real_links().filter(|(_, link)| link.class >= RoadClass::Tertiary).collect();
        let (mut random, mut router, mut by_car, mut by_lorry) = (Rng::with_seed(1), AStar::new(&network), 0, 0);
        while by_car < 2000 {
            let [from, to] = [(); 2].map(|()| middle_of(*random.choice(&main_roads).unwrap()));
            let mut route = |class| NetworkRoute::fastest(&network, &mut router, from, to, class);
            if route(VehicleClass::Car).is_some() {
                by_car += 1;
                by_lorry += u32::from(route(VehicleClass::Lorry).is_some());
            }
        }
        println!("{name}: a lorry can make {by_lorry} of {by_car} journeys");
        (name, if by_lorry * 10 >= by_car * 9 { Ok(()) } else { Err(format!("{by_lorry} of {by_car}")) })
    }));
}

/// The traffic of one real map without random trips, or `None` if there is no folder of maps.
fn with_flows(name: &str, flows: impl Fn(&Network) -> Vec<FlowSettings>) -> Option<Traffic> {
    let mut scene = read(&PathBuf::from(std::env::var_os("SWITCHBACK_MAPS")?).join(name), &["traffic.vehicles=0"]);
    let network = Arc::new(BoundedBuilder::of(&scene).network(&scene.traffic).unwrap());
    scene.traffic.flows = flows(&network);
    Some(Traffic::new(network, &scene.traffic, 1).unwrap())
}

fn flow([from, to]: [[f64; 2]; 2], more_keys: &str) -> FlowSettings {
    toml::from_str(&format!("from = {from:?}\nto = {to:?}\nend = 600\n{more_keys}")).unwrap()
}

/// Runs until the roads are empty, and returns the number that arrived.
fn drain(traffic: &mut Traffic) -> u64 {
    let (mut judge, demand) = (Judge::default(), |traffic: &Traffic| traffic.stats().demand);
    judge.watch(traffic, 600.0);
    while demand(traffic).driving > 0 {
        assert!(
            traffic.stats().longest_standstill_s < 900.0 && traffic.time_s() < MAX_DRAIN_S,
            "{}",
            longest_wait(traffic)
        );
        judge.watch(traffic, 10.0);
    }
    judge.faults.remove("stuck");
    judge.verdict(traffic).unwrap();
    demand(traffic).arrived
}

#[test]
fn lorries_drive_up_from_the_middle_of_krems() {
    let lorries = |_: &Network| vec![flow([[-1216.7, 332.0], [-1095.3, 724.0]], "per_hour = 600\nkind = 'lorry'")];
    let Some(mut traffic) = with_flows("krems.osm.gz", lorries) else { return };
    assert_eq!(drain(&mut traffic), traffic.stats().demand.asked);
}

#[test]
fn helsinki_drains_after_forty_flows_have_overloaded_it() {
    let flows = |network: &Network| {
        let (mut random, mut router) = (Rng::with_seed(1), AStar::new(network));
        let links: Vec<_> = network.real_links().filter(|(_, link)| link.centre.length_m() > 60.0).collect();
        let ends = std::iter::repeat_with(|| [(); 2].map(|()| middle_of(*random.choice(&links).unwrap())));
        let drivable = ends
            .filter(|&[from, to]| NetworkRoute::fastest(network, &mut router, from, to, VehicleClass::Car).is_some());
        let place = |end: LinkPosition| network.links[end.link].centre.point_at(end.along_m).truncate().to_array();
        drivable
            .filter(|[from, to]| from.link != to.link)
            .take(40)
            .map(|ends| flow(ends.map(place), "per_hour = 400"))
            .collect()
    };
    let Some(mut traffic) = with_flows("helsinki.osm.pbf", flows) else { return };
    // Only the buses and lorries of a flow along streets that are too tight for them may be left waiting.
    assert!(drain(&mut traffic) > 2000);
    assert!(traffic.backlog().all(|trip| traffic.state.vehicles.types()[trip.type_id].size() == EnvelopeSize::Heavy));
}

#[test]
fn nothing_locks_beside_a_link_that_is_shorter_than_a_car() {
    let Some(folder) = std::env::var_os("SWITCHBACK_MAPS") else { return };
    let settings = ["map.bounds=24.9398,60.1694,24.9448,60.1714", "traffic.vehicles=20", "terrain.seed=1"];
    let (mut traffic, mut judge) =
        (start(&read(&PathBuf::from(folder).join("helsinki.osm.pbf"), &settings)), Judge::default());
    judge.watch(&mut traffic, 1800.0);
    judge.verdict(&traffic).unwrap();
}
