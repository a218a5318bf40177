//! Builds a SUMO network with `netgenerate` or `netconvert`.

use std::path::Path;

use anyhow::Result;

use super::workspace::Workspace;

/// The name of the network's file in the workspace.
pub const NETWORK_FILE: &str = "network.net.xml";

/// The options that SUMO's manual recommends for OpenStreetMap.
const RECOMMENDED_OSM_OPTIONS: &str = "--geometry.remove --ramps.guess --junctions.join --tls.guess-signals \
    --tls.discard-simple --tls.join --tls.default-type actuated";

/// The values of `highway` that netconvert knows and Switchback does not drive on. They are listed for removal, because
/// a list of the values to keep would lose the streets that have tram rails.
#[rustfmt::skip]
const UNDRIVEN_HIGHWAYS: [&str; 18] = [
    "bridleway", "bus_guideway", "busway", "construction", "cycleway", "footway", "ford", "path", "pedestrian",
    "raceway", "service", "service|bus", "service|psv", "stairs", "step", "steps", "track", "unsurfaced",
];

#[derive(Clone, Copy)]
pub enum NetworkSource<'a> {
    /// The grid that `grid_scene` writes, with this many crossings on a side.
    Grid { size: u32 },
    /// An OpenStreetMap file: PBF, or gzipped XML.
    Map { file: &'a Path, keeps_left: bool },
}

pub struct SumoNetwork {
    pub(super) workspace: Workspace,
    pub(super) is_grid: bool,
    /// The wall-clock time of `netgenerate` or `netconvert`, without any conversion of the map to XML.
    pub build_wall_s: f64,
}

impl SumoNetwork {
    pub fn build(source: NetworkSource) -> Result<Self> {
        let workspace = Workspace::new()?;
        let command_line = match source {
            NetworkSource::Grid { size } => format!(
                "netgenerate --grid --grid.number {size} --grid.length 200 --default.lanenumber 2 \
                 --default.speed 13.89 --default.junctions.type traffic_light --no-turnarounds"
            ),
            NetworkSource::Map { file, keeps_left } => format!(
                "netconvert --osm-files {} --lefthand {keeps_left} {RECOMMENDED_OSM_OPTIONS} \
                 --keep-edges.by-vclass passenger --remove-edges.by-type {}",
                copy_as_xml(file, &workspace)?,
                UNDRIVEN_HIGHWAYS.map(|highway| format!("highway.{highway}")).join(",")
            ),
        };
        let time = workspace.run(&format!("{command_line} --xml-validation never --output-file {NETWORK_FILE}"))?;
        Ok(Self { workspace, is_grid: matches!(source, NetworkSource::Grid { .. }), build_wall_s: time.wall_s })
    }
}

/// Puts a map into the workspace in a format that netconvert reads, and returns the copy's name.
fn copy_as_xml(map: &Path, workspace: &Workspace) -> Result<&'static str> {
    if map.extension().is_some_and(|extension| extension == "pbf") {
        std::fs::copy(map, workspace.path("map.osm.pbf"))?;
        workspace.run("osmium cat map.osm.pbf --output map.osm")?;
        Ok("map.osm")
    } else {
        std::fs::copy(map, workspace.path("map.osm.gz"))?;
        Ok("map.osm.gz")
    }
}
