//! The options that every command shares, and parsers for lists of numbers.

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;

use crate::formats::{FormatError, Scene, SceneOverride};
pub(super) use crate::geom::MAX_COORDINATE_M;

#[derive(Args)]
pub(super) struct SceneOptions {
    /// A scene (.toml), a map (.osm, .osm.gz, .osm.bz2, .osm.pbf, .geojson), a SUMO scenario (.sumocfg, .net.xml), or
    /// an example: town, alpine, rush_hour, chunks, junctions, pursuit or recovery [default: the endless country]
    #[arg(value_name = "SCENE")]
    pub path: Option<PathBuf>,
    /// Seed of the land and the traffic alike
    #[arg(long, value_name = "N", help_heading = "Scene")]
    seed: Option<u64>,
    /// Vehicles to hold in motion, up to 2000000
    #[arg(long, value_name = "N", help_heading = "Scene")]
    vehicles: Option<u64>,
    /// Worker threads, from 1 to 256 [default: one for each core; when drawing, one fewer]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256), help_heading = "Scene")]
    workers: Option<u16>,
    /// Change one key of the scene; may be repeated
    #[arg(long = "set", value_name = "SECTION.KEY=VALUE", help_heading = "Scene")]
    overrides: Vec<SceneOverride>,
}

impl SceneOptions {
    /// Reads and checks the scene, and logs its warnings.
    pub(super) fn load(&self) -> Result<Scene, FormatError> {
        let scene = Scene::load(self.path.as_deref(), &[self.overrides.clone(), self.global_overrides()].concat())?;
        scene.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        Ok(scene)
    }

    /// Loads the scene for a command that does not draw. Such a command has no worker pool, so `--workers` limits
    /// rayon's threads instead.
    pub(super) fn load_without_drawing(&self) -> anyhow::Result<Scene> {
        if let Some(workers) = self.workers {
            rayon::ThreadPoolBuilder::new().num_threads(workers.into()).build_global().context("--workers")?;
        }
        Ok(self.load()?)
    }

    fn global_overrides(&self) -> Vec<SceneOverride> {
        let seed = self.seed.map(|seed| SceneOverride::from_flag("--seed", "terrain.seed", seed));
        let vehicles = self.vehicles.map(|count| SceneOverride::from_flag("--vehicles", "traffic.vehicles", count));
        seed.into_iter().chain(vehicles).collect()
    }

    #[cfg(feature = "viewer")]
    pub(super) fn source(&self) -> crate::app::SceneSource {
        crate::app::SceneSource::new(self.path.clone(), self.overrides.clone(), self.global_overrides())
    }

    #[cfg(feature = "viewer")]
    pub(super) fn workers(&self) -> usize {
        let spare_cores = || std::thread::available_parallelism().map_or(1, |cores| (cores.get() - 1).max(1));
        self.workers.map_or_else(spare_cores, usize::from)
    }
}

/// A value parser for `N` finite numbers separated by commas. Pair it with `allow_hyphen_values`.
pub(super) fn parse_number_list<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let parse = |part: &str| {
        let number = part.trim().parse::<f64>().ok().filter(|number| number.is_finite());
        number.ok_or_else(|| format!("`{}` is not a number", part.trim()))
    };
    let numbers = text.split(',').map(parse).collect::<Result<Vec<_>, _>>()?;
    numbers
        .try_into()
        .map_err(|found: Vec<_>| format!("expected {N} numbers separated by commas, found {}", found.len()))
}

/// A value parser for one number within a range.
pub(super) fn number_between(low: f64, high: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.trim().parse().ok().filter(|number| (low..=high).contains(number));
        number.ok_or_else(|| format!("expected a number from {low} to {high}"))
    }
}
