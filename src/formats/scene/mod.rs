//! The scene: everything that a world is built from, read from TOML or from a bare map, and checked.

mod changes;
mod document;
mod light;
mod road;
mod saving;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use self::changes::{ChangeEntry, ClosureEntry, JunctionEntry};
use self::document::Document;
pub(crate) use self::document::Override;
pub(crate) use self::light::LightSettings;
pub(crate) use self::road::HEIGHT_M as ROAD_HEIGHT_M;
use self::road::RoadEntry;
use super::elevation::{self, ElevationFiles};
use super::map::{self, Bounds, MapOptions};
use super::{FormatError, LonLat, Projection, text};
use crate::roads::edits::DrawnRoad;
use crate::roads::{Edits, Road};
use crate::scenery::mapped::MapFeatures;
use crate::terrain::{Survey, TerrainSettings};
use crate::traffic::TrafficSettings;
use crate::worldgen::{GENERATOR, TownSettings};

/// The newest version of the format that this program reads.
const VERSION: i64 = 1;
/// Parsing takes some fifty times a scene's size in memory. A city's worth of splines is under a megabyte.
const MAX_SCENE_BYTES: u64 = 16 << 20;

/// Enough for a city and the country round it.
const ENDLESS_VEHICLES: u32 = 1500;

/// Opened by name, where no file has that name.
const EXAMPLES: [(&str, &str); 3] = [
    ("town", include_str!("../../../assets/scenes/town.toml")),
    ("alpine", include_str!("../../../assets/scenes/alpine.toml")),
    ("rush_hour", include_str!("../../../assets/scenes/rush_hour.toml")),
];

/// A dotted key, and what is wrong with its value.
type Invalid = (String, String);

#[derive(Clone, Debug)]
pub(crate) struct Scene {
    pub terrain: TerrainSettings,
    pub traffic: TrafficSettings,
    pub light: LightSettings,
    /// Whether roads are generated wherever one goes.
    country: bool,
    /// Present if a town is to be generated.
    pub town: Option<TownSettings>,
    pub mapped_roads: Arc<[Road]>,
    /// The drawn roads, in the file's order, and the changes to all the others.
    pub edits: Arc<Edits>,
    /// What the map, if any, says stands on the land.
    pub features: Arc<MapFeatures>,
    /// Present if there is a map.
    pub projection: Option<Projection>,
    /// Present if the map has real heights.
    pub survey: Option<Arc<Survey>>,
    pub warnings: Vec<String>,
    origin: Arc<Origin>,
}

/// What it was read from, which is what saving it starts with.
#[derive(Debug)]
struct Origin {
    path: PathBuf,
    text: String,
    overrides: Vec<Override>,
    map: Option<PathBuf>,
    elevation: Vec<PathBuf>,
    /// As read, to tell what has been changed since.
    terrain: TerrainSettings,
    traffic: TrafficSettings,
    edits: Arc<Edits>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SceneFile {
    /// Checked before the rest, since a newer file may have keys that this version lacks.
    #[serde(rename = "version")]
    _version: i64,
    terrain: TerrainSettings,
    traffic: TrafficSettings,
    light: LightSettings,
    country: Option<bool>,
    generator: Option<i64>,
    town: Option<TownSettings>,
    map: MapSection,
    road: Vec<RoadEntry>,
    change: Vec<ChangeEntry>,
    junction: Vec<JunctionEntry>,
    closure: Vec<ClosureEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct MapSection {
    file: Option<PathBuf>,
    bounds: Option<Vec<f64>>,
    origin: Option<Vec<f64>>,
    elevation: Option<ElevationFiles>,
}

impl Scene {
    /// Reads a scene or a map, told apart by content; with no path, the built-in world.
    pub(crate) fn load(path: Option<&Path>, overrides: &[Override]) -> Result<Self, FormatError> {
        let Some(path) = path else {
            return Self::parse(Path::new("the built-in scene"), "", overrides, None);
        };
        if let Some((_, text)) = EXAMPLES.iter().find(|(name, _)| path == Path::new(name) && !path.is_file()) {
            return Self::parse(path, text, overrides, None);
        } else if holds_heights(path) {
            return Err(FormatError::in_file(
                path,
                "heights go under a map: name the map, and this as `map.elevation`",
            ));
        }
        let unreadable = |error| FormatError::unreadable(path, &error);
        let mut file = File::open(path).map_err(unreadable)?.take(map::SIGNATURE_BYTES);
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(unreadable)?;
        if map::is_map(path, &bytes) {
            return Self::parse(path, "", overrides, Some(path));
        }
        file.set_limit(MAX_SCENE_BYTES);
        file.read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.len() as u64 > MAX_SCENE_BYTES {
            return Err(FormatError::in_file(path, format!("a scene may be {} MB at most", MAX_SCENE_BYTES >> 20)));
        }
        let text = text::decode(&bytes).map_err(|line| {
            FormatError::at_line(path, line, "this is neither UTF-8 text nor a map; save a scene as UTF-8")
        })?;
        let mut scene = Self::parse(path, &text, overrides, None)?;
        if text.trim().is_empty() {
            scene.warnings.push(format!("{} is empty, so this is the built-in world", path.display()));
        }
        Ok(scene)
    }

    /// Whether its roads are generated wherever one goes.
    pub(crate) fn is_endless(&self) -> bool {
        self.country
    }

    /// As if the text had been read from that file.
    pub(crate) fn from_text(path: &Path, text: &str) -> Result<Self, FormatError> {
        Self::parse(path, text, &[], None)
    }

    /// Whether it was read from a map, and not from a scene.
    pub(crate) fn is_bare_map(&self) -> bool {
        self.origin.map.as_ref() == Some(&self.origin.path)
    }

    /// Whether it can take the other's place under running traffic.
    pub(crate) fn differs_only_in_edits(&self, other: &Self) -> bool {
        let [own, theirs] =
            [self, other].map(|it| (&it.terrain, &it.traffic, it.light, it.country, &it.town, &it.origin.elevation));
        own == theirs && self.mapped_roads == other.mapped_roads
    }

    /// The seed of the land and the traffic alike.
    pub(crate) fn seed(&self) -> u64 {
        self.terrain.seed
    }

    fn parse(path: &Path, text: &str, overrides: &[Override], bare_map: Option<&Path>) -> Result<Self, FormatError> {
        let document = Document::new(path, text, overrides);
        let mut file: SceneFile = document.deserialise(VERSION)?;
        document.refuse_lists_for(&["terrain", "traffic", "light", "town", "map"])?;
        let blame = |section: &str, (key, cause): Invalid| document.blame(&format!("{section}.{key}"), &cause);

        file.terrain.validate().map_err(|invalid| blame("terrain", invalid))?;
        file.traffic.validate().map_err(|invalid| blame("traffic", invalid))?;
        file.light.validate().map_err(|invalid| blame("light", invalid))?;

        let elevation = file.map.elevation.as_ref().map_or(Ok(Vec::new()), |files| files.find(path));
        let elevation = elevation.map_err(|cause| document.blame("map.elevation", &cause))?;
        let (map_path, options) = file.map.resolve(path, bare_map).map_err(|invalid| blame("map", invalid))?;
        let drive_on = document.sets("traffic", "drive_on").then_some(file.traffic.drive_on);
        let map = map_path.as_ref().map(|path| map::read(path, MapOptions { drive_on, ..options })).transpose()?;
        file.traffic.drive_on = map.as_ref().map_or(file.traffic.drive_on, |map| map.drive_on);

        let mut edits = Edits::default();
        for (index, entry) in file.road.into_iter().enumerate() {
            let road =
                entry.into_road(file.traffic.drive_on).map_err(|invalid| blame(&format!("road.{index}"), invalid))?;
            edits.roads.push(DrawnRoad { road, entry: Some(index) });
        }
        let each = |section: &'static str| move |index: usize, invalid| blame(&format!("{section}.{index}"), invalid);
        edits.changes = changes::read(file.change, ChangeEntry::into_change, each("change"))?;
        edits.controls = changes::read(file.junction, JunctionEntry::into_control, each("junction"))?;
        edits.closures = changes::read(file.closure, ClosureEntry::into_place, each("closure"))?;
        if let Some(generator) = file.generator.filter(|&generator| generator != GENERATOR) {
            let cause = format!(
                "{generator} is not this program's, which is {GENERATOR}, so its changes would miss their roads"
            );
            return Err(document.blame("generator", &cause));
        }

        let (mut roads, mut features, mut projection, mut warnings) = (Vec::new(), Arc::default(), None, Vec::new());
        if let Some(map) = map {
            (roads, features) = (map.roads, Arc::new(map.features));
            (projection, warnings) = (Some(map.projection), map.warnings);
        }
        let survey = projection.map(|projection| elevation::read(&elevation, projection, &roads, &mut warnings));
        let survey = survey.transpose()?.flatten().map(Arc::new);
        // Flows and events name places, which an endless world would leave behind.
        let is_placed = !file.traffic.flows.is_empty() || !file.traffic.events.is_empty();
        let is_bounded = is_placed || file.town.is_some() || projection.is_some();
        if file.country == Some(true) && is_bounded {
            return Err(document.blame("country", "cannot be true with a map, a town, flows or events"));
        }
        let is_bare = file.country.is_none() && roads.is_empty() && edits.roads.is_empty();
        let town = file.town.or_else(|| (is_bare && is_placed).then(TownSettings::default));
        let country = file.country.unwrap_or(is_bare && town.is_none());
        if country && !document.sets("traffic", "vehicles") {
            file.traffic.vehicles = ENDLESS_VEHICLES;
        }
        let SceneFile { terrain, traffic, light, .. } = file;
        let edits = Arc::new(edits);
        let origin = Arc::new(Origin {
            path: path.to_owned(),
            text: text.to_owned(),
            overrides: overrides.to_vec(),
            map: map_path,
            elevation,
            terrain: terrain.clone(),
            traffic: traffic.clone(),
            edits: Arc::clone(&edits),
        });
        let mapped_roads = roads.into();
        Ok(Self {
            terrain,
            traffic,
            light,
            country,
            town,
            mapped_roads,
            edits,
            features,
            projection,
            survey,
            warnings,
            origin,
        })
    }
}

/// Whether a file is named as one of elevation is.
pub(crate) fn holds_heights(path: &Path) -> bool {
    let name = path.as_os_str().to_string_lossy().to_lowercase();
    [".hgt", ".hgt.zip", ".hgt.gz", ".tif", ".tiff"].iter().any(|ending| name.ends_with(ending))
}

impl MapSection {
    /// The map to read, if any, and how.
    fn resolve(self, scene: &Path, bare_map: Option<&Path>) -> Result<(Option<PathBuf>, MapOptions), Invalid> {
        let origin = self.origin.map(|degrees| {
            let place = <[f64; 2]>::try_from(degrees).ok().and_then(|[lon, lat]| LonLat::new(lon, lat));
            place.ok_or(("origin".into(), "must be [longitude, latitude] in degrees, within ±180 and ±90".into()))
        });
        let origin = origin.transpose()?;
        let bounds = self.bounds.map(|degrees| {
            let cause = "must be [west, south, east, north] in degrees, each pair in rising order";
            degrees.try_into().ok().and_then(Bounds::new).ok_or(("bounds".into(), cause.into()))
        });
        let bounds = bounds.transpose()?;
        let path = match (self.file, bare_map) {
            (Some(_), Some(_)) => return Err(("file".into(), "cannot be set when the scene is itself a map".into())),
            (Some(file), None) => Some(scene.parent().unwrap_or(Path::new("")).join(file)),
            (None, bare_map) => bare_map.map(Path::to_owned),
        };
        match &path {
            Some(path) if !path.exists() => Err(("file".into(), format!("names {}: no such file", path.display()))),
            None if bounds.is_some() => Err(("bounds".into(), "has no effect without `map.file`".into())),
            None if origin.is_some() => Err(("origin".into(), "has no effect without `map.file`".into())),
            None if self.elevation.is_some() => Err(("elevation".into(), "has no effect without `map.file`".into())),
            _ => Ok((path, MapOptions { origin, bounds, drive_on: None })),
        }
    }
}
