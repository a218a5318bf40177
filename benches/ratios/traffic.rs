//! Vehicle updates a second against SUMO: 10,000 vehicles on a 30 x 30 grid of signals, for 120 s in 0.05 s steps.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::grid_scene;

const VEHICLES: f64 = 10_000.0;

fn json_of(command: &mut Command) -> Result<Value, String> {
    let output = command.output().map_err(|error| error.to_string())?;
    serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8_lossy(&output.stderr).trim().to_owned())
}

fn number(report: &Value, key: &str) -> f64 {
    report[key].as_f64().unwrap_or_else(|| panic!("no `{key}` in {report}"))
}

pub fn run() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let mut simulate = Command::new(env!("CARGO_BIN_EXE_switchback"));
    simulate.arg("simulate").arg(grid_scene(folder.path(), 30));
    let own =
        json_of(simulate.args(["--vehicles", &VEHICLES.to_string(), "--duration", "120", "--json"])).expect("a report");
    let [rate, vehicles, speed_m_s] =
        ["updates_per_second", "mean_vehicles", "mean_speed"].map(|key| number(&own, key));
    println!(
        "Switchback  {rate:10.0} updates a second, {vehicles:.0} vehicles at {speed_m_s:.1} m/s, routing included"
    );
    assert!(vehicles >= 0.95 * VEHICLES, "too few vehicles for the run to count");

    let Some(peers) = std::env::var_os("SWITCHBACK_PEERS") else {
        return println!("SUMO skipped: SWITCHBACK_PEERS does not name a folder with sumo_peer.py");
    };
    let mut sumo = Command::new("python3");
    sumo.arg(PathBuf::from(peers).join("sumo_peer.py")).args([
        "grid:30",
        &VEHICLES.to_string(),
        "120",
        "0.05",
        "--model",
        "IDM",
    ]);
    let peer = match json_of(&mut sumo) {
        Ok(peer) => peer,
        Err(cause) => return println!("SUMO skipped: {cause}"),
    };
    let [peer_rate, peer_vehicles, peer_m_s] =
        ["updates_per_cpu_s", "mean_running", "mean_speed_m_s"].map(|key| number(&peer, key));
    println!(
        "SUMO        {peer_rate:10.0} updates a second, {peer_vehicles:.0} vehicles at {peer_m_s:.1} m/s, routed beforehand"
    );
    assert!(speed_m_s >= 0.7 * peer_m_s, "the traffic is too slow for the run to count");
    println!("{:.0} times SUMO (at least 20 wanted)", rate / peer_rate);
}
