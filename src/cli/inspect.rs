//! `switchback inspect`: builds the network and describes it.

use std::fmt;
use std::time::Instant;

use clap::Args;
use serde::Serialize;

use super::options::SceneOptions;
use super::output;
use crate::roads::Side;
use crate::roads::network::NetworkSummary;
use crate::timing::milliseconds;
use crate::world::build::Site;

#[derive(Args)]
pub(super) struct Inspect {
    #[command(flatten)]
    scene: SceneOptions,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    network: NetworkSummary,
    buildings: usize,
    drive_on: Side,
    /// Reading the scene and its map.
    read_ms: f64,
    /// From opening the file to the finished network.
    build_ms: f64,
    warnings: Vec<String>,
}

impl Inspect {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let start = Instant::now();
        let scene = self.scene.load()?;
        let read_ms = milliseconds(start.elapsed());
        let site = Site::of(&scene);
        let network = site.network(&scene.traffic)?;
        let build_ms = milliseconds(start.elapsed());
        let warnings = [scene.warnings, network.warnings.clone()].concat();
        let buildings = site.building_count(&network) + scene.features.buildings.len();
        let report =
            Report { network: network.summary(), buildings, drive_on: network.drive_on, read_ms, build_ms, warnings };
        output::print_report(&report, self.json)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let network = &self.network;
        writeln!(out, "roads        {} ({:.1} km, {:.1} km of lane)", network.roads, network.road_km, network.lane_km)?;
        writeln!(out, "junctions    {} ({} with signals)", network.junctions, network.signals)?;
        writeln!(out, "roundabouts  {}", network.roundabouts)?;
        writeln!(out, "buildings    {}", self.buildings)?;
        writeln!(out, "keeps        {}", if self.drive_on == Side::Left { "left" } else { "right" })?;
        writeln!(out, "connected    {:.1}% of the lanes", network.connected_share * 100.0)?;
        writeln!(out, "steepest     {:.1}%", network.max_grade * 100.0)?;
        writeln!(out, "built in     {:.0} ms", self.build_ms)
    }
}
