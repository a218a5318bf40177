//! Makes random trips that keep a fleet of constant size on a SUMO network, and routes them with `duarouter`.
//!
//! The routes are made before the timed run, so SUMO's time includes no routing.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::network::{NETWORK_FILE, SumoNetwork};
use super::workspace::{NO_VALIDATION, XmlAttributes};

/// The name of the routes' file in the workspace.
pub const ROUTES_FILE: &str = "trips.rou.xml";
/// The seed of the trips, of their routes and of the simulation.
pub const SEED: u64 = 1;
/// The number of trips from which the mean free-flow time of a trip is estimated.
const SAMPLE_TRIPS: usize = 200;
/// The rate at which replacement trips are offered, as a multiple of the rate at which free-flowing trips would end.
const REPLACEMENT_SURPLUS: f64 = 1.5;
/// The greatest random factor on an edge's cost in a grid, where all staircase routes would otherwise tie.
const GRID_COST_NOISE: f64 = 1.5;

/// Writes the routes of a fleet that starts at time 0, and of the trips that replace its vehicles as they arrive.
pub fn write_routes(network: &SumoNetwork, vehicles: u32, duration_s: f64, car_following: &str) -> Result<()> {
    let sampler = EdgeSampler::new(network)?;
    route_trips(network, &sampler, &[0.0; SAMPLE_TRIPS], car_following)?;
    let mut total_free_flow_s = 0.0;
    network.workspace.read_xml(ROUTES_FILE, |name, attributes| {
        if name == "route" {
            total_free_flow_s += attributes["cost"].parse::<f64>()?;
        }
        Ok(())
    })?;
    let headway_s = total_free_flow_s / SAMPLE_TRIPS as f64 / (REPLACEMENT_SURPLUS * f64::from(vehicles));
    let mut departures_s = vec![0.0; vehicles as usize];
    departures_s.extend((0..(duration_s / headway_s) as u32).map(|index| 1.0 + f64::from(index) * headway_s));
    route_trips(network, &sampler, &departures_s, car_following)
}

/// Writes to `ROUTES_FILE` one routed random trip for each time of departure.
fn route_trips(network: &SumoNetwork, sampler: &EdgeSampler, departures_s: &[f64], car_following: &str) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(SEED);
    let mut trips = format!("<routes>\n<vType id='car' carFollowModel='{car_following}'/>\n");
    for (id, depart_s) in departures_s.iter().enumerate() {
        let [from, to] = sampler.distinct_pair(&mut random);
        writeln!(
            trips,
            "<trip id='{id}' type='car' from='{from}' to='{to}' depart='{depart_s:.2}' \
             departLane='best' departPos='random_free' departSpeed='0'/>"
        )?;
    }
    std::fs::write(network.workspace.path("trips.xml"), trips + "</routes>\n")?;
    let cost_noise = if network.is_grid { GRID_COST_NOISE } else { 1.0 };
    network.workspace.run(&format!(
        "duarouter {NO_VALIDATION} --net-file {NETWORK_FILE} --route-files trips.xml --output-file {ROUTES_FILE} \
         --alternatives-output NUL --write-costs --routing-algorithm astar --weights.random-factor {cost_noise} \
         --seed {SEED} --no-step-log"
    ))?;
    Ok(())
}

/// Draws edges from the largest strongly connected part of a network, in proportion to the length of their car lanes.
struct EdgeSampler {
    /// Each edge's id, with the length of car lane in that edge and all the edges before it.
    cumulative_m: Vec<(String, f64)>,
}

impl EdgeSampler {
    fn new(network: &SumoNetwork) -> Result<Self> {
        let (mut lane_length_m, mut car_lanes, mut turns) =
            (BTreeMap::<String, f64>::new(), HashSet::new(), Vec::new());
        // The lanes of an edge follow its element. An edge with a `function` lies inside a junction, and is left out.
        let mut open_edge = None;
        network.workspace.read_xml(NETWORK_FILE, |name, attributes| {
            let lane_id = |edge: &str, index: &str| format!("{}_{}", attributes[edge], attributes[index]);
            match (name, &open_edge) {
                ("edge", _) => open_edge = (!attributes.contains_key("function")).then(|| attributes["id"].clone()),
                ("lane", Some(edge)) if allows_cars(&attributes) => {
                    *lane_length_m.entry(edge.clone()).or_default() += attributes["length"].parse::<f64>()?;
                    car_lanes.insert(attributes["id"].clone());
                }
                ("connection", _)
                    if [lane_id("from", "fromLane"), lane_id("to", "toLane")]
                        .iter()
                        .all(|lane| car_lanes.contains(lane)) =>
                {
                    turns.push((attributes["from"].clone(), attributes["to"].clone()));
                }
                _ => {}
            }
            Ok(())
        })?;
        let graph: DiGraphMap<&str, ()> = turns.iter().map(|(from, to)| (from.as_str(), to.as_str())).collect();
        let connected = kosaraju_scc(&graph).into_iter().max_by_key(Vec::len).context("the network has no turns")?;
        ensure!(connected.len() >= 2, "no two edges of the network can be reached from each other");
        let running_total = |total_m: &mut f64, edge: &str| {
            *total_m += lane_length_m[edge];
            Some((edge.to_owned(), *total_m))
        };
        Ok(Self { cumulative_m: connected.into_iter().scan(0.0, running_total).collect() })
    }

    fn distinct_pair(&self, random: &mut fastrand::Rng) -> [&str; 2] {
        let total_m = self.cumulative_m[self.cumulative_m.len() - 1].1;
        loop {
            let [from, to] = [random.f64() * total_m, random.f64() * total_m].map(|drawn_m| {
                self.cumulative_m[self.cumulative_m.partition_point(|edge| edge.1 < drawn_m)].0.as_str()
            });
            if from != to {
                return [from, to];
            }
        }
    }
}

fn allows_cars(lane: &XmlAttributes) -> bool {
    let names_cars = |classes: &String| classes.split(' ').any(|class| matches!(class, "passenger" | "all"));
    lane.get("allow").is_none_or(names_cars) && !lane.get("disallow").is_some_and(names_cars)
}
