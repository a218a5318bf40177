//! `switchback export` writes a heightmap, a 3D model, the roads or the scene, according to the file's extension.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use glam::DVec2;
use serde::Serialize;
use serde_json::Value;

use super::options::{MAX_COORDINATE_M, SceneOptions, parse_number_list};
use super::output::print_report;
use crate::geom::Aabb;
use crate::world::build::StaticWorld;
use crate::world::output::SceneExport;

#[derive(Args)]
pub(super) struct Export {
    /// .png or .r16: 16-bit heights. .glb: land, roads and buildings. .geojson or .csv: roads. .toml: the scene
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Two opposite corners, in metres [default: a square round the roads; in an endless world, region 0,0]
    #[arg(long, value_name = "X0,Y0,X1,Y1", value_parser = area, allow_hyphen_values = true)]
    area: Option<Aabb>,
    /// A heightmap's samples along its longer side, from 2 to 8193. Unreal takes 505, 1009, 2017, 4033 or 8129;
    /// Godot's Terrain3D 1024, 2048 or 4096 [default: 1009]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=8193))]
    size: Option<u32>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneOptions,
}

#[derive(Serialize)]
struct Report {
    file: String,
    /// The remaining fields of the report, which depend on the file's format.
    #[serde(flatten)]
    facts: Value,
}

fn area(text: &str) -> Result<Aabb, String> {
    let [x0, y0, x1, y1] = parse_number_list(text)?;
    let (min, max) = (DVec2::new(x0.min(x1), y0.min(y1)), DVec2::new(x0.max(x1), y0.max(y1)));
    if min.abs().max(max.abs()).max_element() > MAX_COORDINATE_M {
        Err(format!("it must be within {MAX_COORDINATE_M:e} m of the origin"))
    } else if (max - min).min_element() < 1.0 || (max - min).max_element() > StaticWorld::LONGEST_SIDE_M {
        Err(format!("each side must be from 1 m to {} km long", StaticWorld::LONGEST_SIDE_M / 1e3))
    } else {
        Ok(Aabb::new(min, max))
    }
}

impl Export {
    pub(super) fn run(self) -> Result<()> {
        let export = SceneExport { output: self.output, area: self.area, size: self.size };
        export.check()?;
        let facts = export.write(&self.scene.load_without_drawing()?)?;
        print_report(&Report { file: export.output.display().to_string(), facts }, self.json)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{:<19}{}", "wrote", self.file)?;
        let mut facts = self.facts.as_object().into_iter().flatten();
        facts.try_for_each(|(name, value)| {
            writeln!(out, "{name:<19}{}", value.as_str().map_or(value.to_string(), str::to_owned))
        })
    }
}
