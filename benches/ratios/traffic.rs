//! Vehicle updates a second against SUMO, over 120 s in steps of 0.05 s.

use std::ffi::OsStr;
use std::path::Path;

use crate::{grid_scene, peers};

const RUNS_EACH_SIDE: usize = 5;

fn race(name: &str, scene: &Path, peer_map: &OsStr, vehicles: u32, peer_options: &[&str]) {
    let count = vehicles.to_string();
    let simulate = |_| peers::switchback("simulate", scene, &["--vehicles", &count, "--duration", "120"]);
    // A run of ours takes a second and SUMO's takes minutes, so ours is the mean of some before it and some after.
    let mut runs: Vec<_> = (0..RUNS_EACH_SIDE).map(simulate).collect();
    let peer = peers::sumo(peer_map, &[&[&count, "120", "0.05", "--model", "IDM"], peer_options].concat());
    runs.extend((0..RUNS_EACH_SIDE).map(simulate));
    let rate = runs.len() as f64 / runs.iter().map(|run| 1.0 / run.number("updates_per_second")).sum::<f64>();
    let [running, speed_m_s] = ["mean_vehicles", "mean_speed"].map(|key| runs[0].number(key));
    println!(
        "{name:8} Switchback {rate:9.0} updates a second, {running:.0} vehicles at {speed_m_s:.1} m/s, routing included"
    );
    assert!(running >= 0.95 * f64::from(vehicles), "too few vehicles for the run to count");

    let Some(peer) = peer else { return };
    let [peer_rate, running, peer_m_s] =
        ["updates_per_cpu_s", "mean_running", "mean_speed_m_s"].map(|key| peer.number(key));
    println!(
        "{name:8} SUMO       {peer_rate:9.0} updates a second, {running:.0} vehicles at {peer_m_s:.1} m/s, routed beforehand"
    );
    assert!(speed_m_s >= 0.7 * peer_m_s, "the traffic is too slow for the run to count");
    println!("{name:8} {:.0} times SUMO (at least 100 wanted)", rate / peer_rate);
}

pub fn run() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    race("grid 30", &grid_scene(folder.path(), 30), "grid:30".as_ref(), 10_000, &[]);
    if let Some(map) = peers::map("newport.osm.pbf") {
        race("Newport", &map, map.as_ref(), 3600, &["--lefthand"]);
    }
}
