//! Writes a scene as a heightmap, a 3D model, its roads or a scene file, according to the output's extension.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use glam::DVec2;
use serde_json::{Value, json};

use super::heightmap::sample_heightmap;
use super::model::{model_area, model_layers};
use crate::formats::{OutputFile, Scene, lowercase_extension, write_error, write_glb, write_road_table};
use crate::geom::Aabb;
use crate::roads::Network;
use crate::world::build::StaticWorld;
use crate::worldgen::Region;

/// The longest side of an exported model. A larger model would take gigabytes.
const LONGEST_MODEL_M: f64 = 8200.0;
/// The margin that the default area leaves round a bounded scene's roads.
const MARGIN_M: f64 = 100.0;
const DEFAULT_HEIGHTMAP_SIZE: u32 = 1009;

pub(crate) struct SceneExport {
    pub output: PathBuf,
    /// The default is a square round the roads, or the origin's region of an endless world.
    pub area: Option<Aabb>,
    /// A heightmap's samples along its longer side.
    pub size: Option<u32>,
}

type FormatWriter = fn(&SceneExport, &Scene) -> Result<Value>;

/// The square that holds all the roads of a network, with a margin.
fn square_around_roads(network: &Network) -> Aabb {
    let roads = network.links.iter().map(|link| link.centre.aabb()).reduce(Aabb::union);
    let roads = roads.unwrap_or(Aabb::around(DVec2::ZERO, 0.0));
    Aabb::around(roads.centre().round(), (roads.size().max_element() / 2.0 + MARGIN_M).ceil())
}

impl SceneExport {
    /// Fails if the output's name or the options are wrong, which can be told before a scene is read.
    pub(crate) fn check(&self) -> Result<()> {
        self.writer().map(drop)
    }

    /// Writes the file, and returns the facts about it, which depend on its format.
    pub(crate) fn write(&self, scene: &Scene) -> Result<Value> {
        // A scene may be saved over itself.
        if lowercase_extension(&self.output) != "toml" || scene.is_bare_map() {
            scene.ensure_not_an_input(&self.output)?;
        }
        self.writer()?(self, scene)
    }

    fn writer(&self) -> Result<FormatWriter> {
        let format = lowercase_extension(&self.output);
        let writer = match format.as_str() {
            "png" | "r16" => Self::heights,
            "glb" => Self::model,
            "geojson" | "csv" => Self::roads,
            "toml" => Self::scene_file,
            _ => bail!("{}: its name must end in .png, .r16, .glb, .geojson, .csv or .toml", self.output.display()),
        };
        ensure!(self.size.is_none() || matches!(format.as_str(), "png" | "r16"), "--size is only for a heightmap");
        Ok(writer)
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
                .write(&self.output, scene.projection)?;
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
        write_glb(&layers, scene.credit, about.clone(), &mut file).map_err(|error| write_error(&self.output, error))?;
        file.finish()?;
        about["triangles"] = layers.iter().map(|layer| layer.mesh.indices.len() / 3).sum::<usize>().into();
        Ok(about)
    }

    fn roads(&self, scene: &Scene) -> Result<Value> {
        let (world, area) = self.build_world(scene, |area| area)?;
        let mut facts = json!({ "roads": write_road_table(&self.output, &world.network, area, scene.georeference())? });
        if let Some(projection) = scene.projection {
            facts["origin_lonlat"] = json!(projection.origin_lonlat());
        }
        Ok(facts)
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
