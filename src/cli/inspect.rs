//! `switchback inspect` builds the network and describes it.

use std::fmt;
use std::time::Instant;

use anyhow::ensure;
use clap::Args;
use glam::{DVec2, IVec2};
use serde::Serialize;

use super::options::{MAX_COORDINATE_M, SceneOptions, parse_number_list};
use super::output;
use crate::formats::Projection;
use crate::geom::{Polyline, Support};
use crate::roads::{self, NetworkSummary, SearchCounts, Side, UnconnectedLanes};
use crate::timing::milliseconds;
use crate::world::build::{BuiltRegion, StaticWorld};
use crate::worldgen::{PlaceRank, PopulatedPlace, Region, StreetPattern};

#[derive(Args)]
pub(super) struct Inspect {
    #[command(flatten)]
    scene: SceneOptions,
    /// The region of an endless world to describe, counted east and north from the origin's [default: 0,0]
    #[arg(long, value_name = "I,J", value_parser = region, allow_hyphen_values = true)]
    region: Option<Region>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    network: NetworkSummary,
    unconnected: Vec<UnconnectedLanes>,
    buildings: usize,
    drive_on: Side,
    /// The work of the grid hash on these roads, beside that of brute force.
    junction_search: SearchCounts,
    /// The longitude and the latitude of the origin, if the scene has a map.
    origin_lonlat: Option<[f64; 2]>,
    /// The time taken to read the scene and its map.
    read_ms: f64,
    /// The time from opening the file until the network was finished.
    build_ms: f64,
    warnings: Vec<String>,
    #[serde(flatten)]
    region: Option<RegionReport>,
}

#[derive(Serialize)]
struct RegionReport {
    region: [i32; 2],
    land_share: f64,
    places: Vec<PlaceReport>,
    interchanges: Vec<[f64; 2]>,
    /// The x and y of each bridge's midpoint, followed by its length in metres. `tunnels` has the same form.
    bridges: Vec<[f64; 3]>,
    tunnels: Vec<[f64; 3]>,
}

#[derive(Serialize)]
struct PlaceReport {
    name: String,
    rank: PlaceRank,
    pattern: StreetPattern,
    centre: [f64; 2],
    radius_m: f64,
}

fn region(text: &str) -> Result<Region, String> {
    let (indices, most) = (DVec2::from(parse_number_list(text)?), (MAX_COORDINATE_M / Region::SIDE_M).floor());
    let is_valid = indices == indices.round() && indices.abs().max_element() <= most;
    is_valid.then(|| Region(indices.as_ivec2())).ok_or_else(|| format!("expected two whole numbers within ±{most}"))
}

impl Inspect {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let start = Instant::now();
        let scene = self.scene.load_without_drawing()?;
        let read_ms = milliseconds(start.elapsed());
        ensure!(
            scene.is_endless() || self.region.is_none(),
            "--region needs an endless world: a scene with no roads, map or town"
        );
        let world = StaticWorld::around(&scene, self.region.unwrap_or(Region(IVec2::ZERO)).centre(), 0)?;
        let (build_ms, region) = (milliseconds(start.elapsed()), world.regions().first());
        // A region is described as it was built, before its border roads were prepared for joining.
        let network = region.map_or(&world.network, |built| &built.network);
        let report = Report {
            network: NetworkSummary::of(network),
            unconnected: UnconnectedLanes::by_cause(network),
            buildings: scene.features.building_count() + world.generated_building_count()?,
            drive_on: network.drive_on,
            junction_search: world.detection_grid().counts(),
            origin_lonlat: scene.projection.map(Projection::origin_lonlat),
            read_ms,
            build_ms,
            warnings: [scene.warnings.clone(), world.warnings()].concat(),
            region: region.map(RegionReport::of),
        };
        output::print_report(&report, self.json)
    }
}

impl RegionReport {
    fn of(BuiltRegion { region, plan, network, .. }: &BuiltRegion) -> Self {
        let corridors = roads::corridors(network);
        let spans = |support: Support| {
            let lines = corridors
                .iter()
                .filter(|corridor| corridor.support == support)
                .map(|corridor| Polyline::new(corridor.points.clone()));
            // A shorter corridor is part of a junction, and is not a bridge or a tunnel of its own.
            let lines = lines.filter(|line| line.length_m() > 12.0);
            lines.map(|line| line.point_at(line.length_m() / 2.0).with_z(line.length_m()).round().to_array()).collect()
        };
        let place = |&PopulatedPlace { ref name, rank, pattern, centre, radius_m, .. }| PlaceReport {
            name: name.clone(),
            rank,
            pattern,
            centre: centre.round().into(),
            radius_m: radius_m.round(),
        };
        Self {
            region: region.0.into(),
            land_share: plan.land_share,
            places: plan.places.iter().map(place).collect(),
            interchanges: plan.interchanges.iter().map(|at| at.round().into()).collect(),
            bridges: spans(Support::Deck),
            tunnels: spans(Support::Tunnel),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let network = &self.network;
        if let Some(RegionReport { region: [i, j], land_share, places, interchanges, bridges, tunnels }) = &self.region
        {
            writeln!(out, "region       {i},{j} ({:.0}% land)", land_share * 100.0)?;
            for PlaceReport { name, rank, centre: [x, y], .. } in places {
                writeln!(out, "{:<13}{name} at {x},{y}", format!("{rank:?}").to_lowercase())?;
            }
            writeln!(
                out,
                "structures   {} bridges, {} tunnels, {} interchanges",
                bridges.len(),
                tunnels.len(),
                interchanges.len()
            )?;
        }
        writeln!(out, "roads        {} ({:.1} km, {:.1} km of lane)", network.roads, network.road_km, network.lane_km)?;
        writeln!(out, "junctions    {} ({} with signals)", network.junctions, network.signals)?;
        writeln!(out, "roundabouts  {}", network.roundabouts)?;
        writeln!(out, "buildings    {}", self.buildings)?;
        writeln!(out, "keeps        {}", if self.drive_on == Side::Left { "left" } else { "right" })?;
        writeln!(out, "connected    {:.1}% of the lanes", network.connected_share * 100.0)?;
        for UnconnectedLanes { cause, lane_km, places, .. } in &self.unconnected {
            let places: Vec<String> = places.iter().map(|[x, y]| format!("{x},{y}")).collect();
            writeln!(out, "             {lane_km:.1} km {}, as at {}", cause.description(), places.join(" "))?;
        }
        writeln!(out, "steepest     {:.1}%", network.max_grade * 100.0)?;
        if let Some([lon_deg, lat_deg]) = self.origin_lonlat {
            writeln!(out, "origin       {lon_deg:.7},{lat_deg:.7}")?;
        }
        writeln!(out, "built in     {:.0} ms", self.build_ms)
    }
}
