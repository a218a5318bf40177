//! `switchback export` writes a heightmap, a 3D model, the roads or the scene, according to the file's extension.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Args;
use glam::DVec2;
use serde::Serialize;
use serde_json::{Value, json};

use super::options::{MAX_COORDINATE_M, SceneOptions, parse_number_list};
use super::output::print_report;
use crate::formats::{MAP_CREDIT, OutputFile, Scene, lowercase_extension, write_error, write_glb, write_road_table};
use crate::geom::Aabb;
use crate::roads::Network;
use crate::world::build::StaticWorld;
use crate::world::output::{model_area, model_layers, sample_heightmap};
use crate::worldgen::Region;

/// The longest side of an exported model. A larger model would take gigabytes.
const LONGEST_MODEL_M: f64 = 8200.0;
/// The margin that the default area leaves round a bounded scene's roads.
const MARGIN_M: f64 = 100.0;
const DEFAULT_HEIGHTMAP_SIZE: u32 = 1009;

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

/// The square that holds all the roads of a network, with a margin.
fn square_around_roads(network: &Network) -> Aabb {
    let roads = network.links.iter().map(|link| link.centre.aabb()).reduce(Aabb::union);
    let roads = roads.unwrap_or(Aabb::around(DVec2::ZERO, 0.0));
    Aabb::around(roads.centre().round(), (roads.size().max_element() / 2.0 + MARGIN_M).ceil())
}

impl Export {
    pub(super) fn run(self) -> Result<()> {
        let (file, format) = (self.output.display().to_string(), lowercase_extension(&self.output));
        let write: fn(&Self, &Scene) -> Result<Value> = match format.as_str() {
            "png" | "r16" => Self::heights,
            "glb" => Self::model,
            "geojson" | "csv" => Self::roads,
            "toml" => Self::scene_file,
            _ => bail!("{file}: its name must end in .png, .r16, .glb, .geojson, .csv or .toml"),
        };
        ensure!(self.size.is_none() || matches!(format.as_str(), "png" | "r16"), "--size is only for a heightmap");
        let scene = self.scene.load_without_drawing()?;
        // A scene may be saved over itself.
        if format != "toml" || scene.is_bare_map() {
            scene.ensure_not_an_input(&self.output)?;
        }
        let facts = write(&self, &scene)?;
        print_report(&Report { file, facts }, self.json)
    }

    fn build_world(&self, scene: &Scene, grow: fn(Aabb) -> Aabb) -> Result<(StaticWorld, Aabb)> {
        let given = self.area.or_else(|| scene.is_endless().then(|| Region::containing(DVec2::ZERO).aabb())).map(grow);
        // An area that ends on a border does not need the region beyond it.
        let world = StaticWorld::covering(
            scene,
            given.map_or(Aabb::around(DVec2::ZERO, 0.0), |area| Aabb::new(area.min, area.max - 0.001)),
        )?;
        let area = given.unwrap_or_else(|| grow(square_around_roads(&world.network)));
        Ok((world, area))
    }

    fn heights(&self, scene: &Scene) -> Result<Value> {
        let (world, area) = self.build_world(scene, |area| area)?;
        let (scale, beside) =
            sample_heightmap(&world.build_ground(), area, self.size.unwrap_or(DEFAULT_HEIGHTMAP_SIZE))
                .write(&self.output)?;
        let mut facts = serde_json::to_value(scale)?;
        facts["scale_file"] = beside.display().to_string().into();
        Ok(facts)
    }

    fn model(&self, scene: &Scene) -> Result<Value> {
        let fits = |area: Aabb| {
            let side_km = area.size().max_element() / 1e3;
            ensure!(
                side_km * 1e3 <= LONGEST_MODEL_M,
                "a model may be 8 km across at most, not {side_km:.1}: choose a part with --area"
            );
            Ok(())
        };
        self.area.map(model_area).map(fits).transpose()?;
        let (world, area @ Aabb { min, max }) = self.build_world(scene, model_area)?;
        fits(area)?;
        let (origin, town) = (area.centre(), world.build_geometry()?);
        let layers = model_layers(&town, area, origin);
        let mut about = json!({ "area": [min.x, min.y, max.x, max.y], "origin": origin.to_array() });
        if let Some(projection) = scene.projection {
            about["origin_lonlat"] = json!(projection.unproject(origin).to_array());
        }
        let mut file = OutputFile::create(&self.output)?;
        write_glb(&layers, scene.projection.map(|_| MAP_CREDIT), about.clone(), &mut file)
            .map_err(|error| write_error(&self.output, error))?;
        file.finish()?;
        about["triangles"] = layers.iter().map(|layer| layer.mesh.indices.len() / 3).sum::<usize>().into();
        Ok(about)
    }

    fn roads(&self, scene: &Scene) -> Result<Value> {
        let (world, area) = self.build_world(scene, |area| area)?;
        Ok(json!({ "roads": write_road_table(&self.output, &world.network, area, scene.projection)? }))
    }

    fn scene_file(&self, scene: &Scene) -> Result<Value> {
        ensure!(
            self.area.is_none(),
            "--area is not for a scene, which holds all of its world; crop a map with `map.bounds`"
        );
        scene.save(&self.output)?;
        Ok(json!({}))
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
