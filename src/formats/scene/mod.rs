//! The scene, which holds everything that a world is built from. It is read from a TOML file or a map, and validated.
//!
//! `SceneFile` lists the keys of the TOML format, and `Scene::parse` checks them. `saving` writes a scene back.

mod deserializer;
mod document;
mod edit_entries;
mod hints;
mod light_section;
mod map_section;
mod overrides;
mod road_entry;
mod saving;
#[cfg(test)]
mod tests;
mod view_section;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DVec2;
use serde::Deserialize;

use self::document::SceneToml;
use self::edit_entries::{ChangeEntry, ClosureEntry, JunctionEntry, NodeEntry};
pub(crate) use self::light_section::LightSettings;
use self::map_section::MapSection;
pub(crate) use self::overrides::SceneOverride;
pub(crate) use self::road_entry::ROAD_HEIGHT_RANGE_M;
use self::road_entry::RoadEntry;
pub(crate) use self::view_section::{CAMERA_HEIGHT_RANGE_M, CameraNumbers, ViewSettings};
use super::map::{self, MapOptions};
use super::{FormatError, Georeference, Projection, drive, elevation, is_elevation_file, od_table, sumo, text};
use crate::formats::TimedDriveEvent;
use crate::roads::edits::DrawnRoad;
use crate::roads::given::GivenNetwork;
use crate::roads::{Edits, Road};
use crate::scenery::mapped::MapFeatures;
use crate::setting::{SEED, check_position, check_range};
use crate::terrain::{Dem, TerrainSettings};
use crate::traffic::TrafficSettings;
use crate::worldgen::{GENERATOR, TownSettings};

/// The newest version of the format that this program reads.
const FORMAT_VERSION: i64 = 1;
/// The greatest size of a scene file. Parsing takes about fifty times the size in memory, and a city's drawn roads are
/// under 1 MB.
const MAX_SCENE_BYTES: u64 = 16 << 20;

/// The default number of vehicles in an endless world, which is enough for a city and the country round it.
const DEFAULT_ENDLESS_VEHICLES: u32 = 1500;

/// The example scenes, which open by name unless a file has that name.
pub(crate) const BUILT_IN_SCENES: [(&str, &str); 7] = [
    ("town", include_str!("../../../assets/scenes/town.toml")),
    ("alpine", include_str!("../../../assets/scenes/alpine.toml")),
    ("rush_hour", include_str!("../../../assets/scenes/rush_hour.toml")),
    ("chunks", include_str!("../../../assets/scenes/chunks.toml")),
    ("junctions", include_str!("../../../assets/scenes/junctions.toml")),
    ("pursuit", include_str!("../../../assets/scenes/pursuit.toml")),
    ("recovery", include_str!("../../../assets/scenes/recovery.toml")),
];

/// The keys of `SceneFile` that hold one table.
const TABLE_SECTIONS: [&str; 7] = ["terrain", "traffic", "light", "view", "town", "map", "driver"];

/// The validated settings, roads and map data of a world.
#[derive(Clone, Debug)]
pub(crate) struct Scene {
    pub terrain: TerrainSettings,
    pub traffic: TrafficSettings,
    pub light: LightSettings,
    pub view: Arc<ViewSettings>,
    /// Whether the world is the endless country, whose roads are generated wherever the camera goes.
    country: bool,
    /// The settings of the generated town, if the scene has one.
    pub town: Option<TownSettings>,
    /// The roads that were imported from a map.
    pub mapped_roads: Arc<[Road]>,
    /// The connections and signals of the mapped roads, if they come from a SUMO network.
    pub given: Option<Arc<GivenNetwork>>,
    /// The roads that the scene draws, in the file's order, and its changes to mapped and generated roads.
    pub edits: Arc<Edits>,
    /// The buildings, land cover and water that were imported from a map.
    pub features: Arc<MapFeatures>,
    /// The projection between degrees and the world's metres, if the scene has a map.
    pub projection: Option<Projection>,
    /// The credit that must be shown with the roads, if they are from OpenStreetMap.
    pub credit: Option<&'static str>,
    /// The real elevation under the map, if the scene names any.
    pub dem: Option<Arc<Dem>>,
    /// The problems in the scene's files that did not stop it from loading.
    pub warnings: Vec<String>,
    provenance: Arc<SceneProvenance>,
}

/// The files, text and overrides that a scene was read from. Saving a scene starts from these.
#[derive(Clone, Debug)]
struct SceneProvenance {
    path: PathBuf,
    text: String,
    overrides: Vec<SceneOverride>,
    map: Option<PathBuf>,
    elevation: Vec<PathBuf>,
    /// The other files that the scene was read from, such as a SUMO scenario's routes.
    data_files: Vec<PathBuf>,
    od_table: Option<PathBuf>,
    /// The terrain settings as they were loaded. Saving compares them, and the next three fields, with the current
    /// values.
    terrain: TerrainSettings,
    traffic: TrafficSettings,
    view: Arc<ViewSettings>,
    edits: Arc<Edits>,
}

/// One state of the parts of a scene that the user works on. Two are equal only if neither part has been replaced.
#[derive(Clone)]
pub(crate) struct SceneRevision(Arc<Edits>, Arc<ViewSettings>);

impl PartialEq for SceneRevision {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) && Arc::ptr_eq(&self.1, &other.1)
    }
}

/// The keys of a scene file, before validation.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SceneFile {
    #[serde(rename = "version")]
    _version: i64,
    terrain: TerrainSettings,
    traffic: TrafficSettings,
    light: LightSettings,
    view: ViewSettings,
    country: Option<bool>,
    generator: Option<i64>,
    town: Option<TownSettings>,
    map: MapSection,
    driver: Option<DriverSection>,
    road: Vec<RoadEntry>,
    change: Vec<ChangeEntry>,
    node: Vec<NodeEntry>,
    junction: Vec<JunctionEntry>,
    closure: Vec<ClosureEntry>,
}

/// The `[driver]` section, which starts the user in a car.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct DriverSection {
    at: [f64; 2],
}

impl Scene {
    /// Loads a scene file or a map, which are told apart by their content. With no path, it loads the built-in world.
    pub(crate) fn load(path: Option<&Path>, overrides: &[SceneOverride]) -> Result<Self, FormatError> {
        let Some(path) = path else {
            return Self::parse(Path::new("the built-in scene"), "", overrides, None);
        };
        if let Some((_, text)) = BUILT_IN_SCENES.iter().find(|(name, _)| path == Path::new(name) && !path.is_file()) {
            return Self::parse(path, text, overrides, None);
        } else if is_elevation_file(path) {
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

    /// Whether the world is the endless country, whose roads are generated wherever the camera goes.
    pub(crate) fn is_endless(&self) -> bool {
        self.country
    }

    pub(crate) fn georeference(&self) -> Georeference {
        Georeference { projection: self.projection, credit: self.credit }
    }

    /// Parses a scene's text as if it had been read from `path`, against which the files that it names are resolved.
    pub(crate) fn from_text(path: &Path, text: &str) -> Result<Self, FormatError> {
        Self::parse(path, text, &[], None)
    }

    /// The file and line, or the flag, that set a dotted key such as `traffic.flow.0`.
    pub(crate) fn location_of(&self, key: &str) -> String {
        let SceneProvenance { path, text, overrides, .. } = &*self.provenance;
        SceneToml::new(path, text, overrides).error_at_key(key, "").into_location()
    }

    /// Whether a map file was opened directly, without a scene file.
    pub(crate) fn is_bare_map(&self) -> bool {
        self.provenance.map.as_ref() == Some(&self.provenance.path)
    }

    /// Fails if writing to `output` would overwrite the scene's own file, its map or one of its elevation files.
    pub(crate) fn ensure_not_an_input(&self, output: &Path) -> Result<(), FormatError> {
        let (SceneProvenance { path, map, elevation, data_files, .. }, Ok(target)) =
            (&*self.provenance, output.canonicalize())
        else {
            return Ok(());
        };
        let maps = map.iter().map(|file| (file, "map")).chain(data_files.iter().map(|file| (file, "data")));
        let mut inputs = maps.chain(elevation.iter().map(|file| (file, "elevation"))).chain([(path, "scene")]);
        match inputs.find(|(file, _)| file.canonicalize().is_ok_and(|file| file == target)) {
            Some((_, role)) => {
                Err(FormatError::in_file(output, format!("that is the {role} being read, and it would be lost")))
            }
            None => Ok(()),
        }
    }

    /// Reads a drive through this scene, which no output may then overwrite. If neither the scene nor the drive says
    /// which car is driven, the scene is given a driver at the origin.
    pub(crate) fn read_drive(&mut self, path: &Path) -> Result<Vec<TimedDriveEvent>, FormatError> {
        let drive = drive::read_drive(path)?;
        if !drive.iter().any(|(_, event)| event.begins_drive()) {
            self.traffic.driver_at.get_or_insert_default();
        }
        Arc::make_mut(&mut self.provenance).data_files.push(path.to_owned());
        Ok(drive)
    }

    /// The place that an endless world opens round, if the scene's driver or a drive gives one.
    pub(crate) fn opening_place(&self, drive: &[TimedDriveEvent]) -> Option<DVec2> {
        self.traffic.driver_at.map(DVec2::from).or_else(|| drive.iter().find_map(|(_, event)| event.position()))
    }

    /// Whether two scenes differ only in their edits and their view, so that one can replace the other while the
    /// traffic runs.
    pub(crate) fn differs_only_in_edits(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other]
            .map(|it| (&it.terrain, &it.traffic, it.light, it.country, &it.town, &it.provenance.elevation));
        own == theirs && self.mapped_roads == other.mapped_roads
    }

    pub(crate) fn revision(&self) -> SceneRevision {
        SceneRevision(Arc::clone(&self.edits), Arc::clone(&self.view))
    }

    /// The seed of both the terrain and the traffic.
    pub(crate) fn seed(&self) -> u64 {
        self.terrain.seed
    }

    /// Validates a scene's text with the overrides applied, and imports its map. `bare_map` is a map that was opened
    /// directly.
    fn parse(
        path: &Path,
        text: &str,
        overrides: &[SceneOverride],
        bare_map: Option<&Path>,
    ) -> Result<Self, FormatError> {
        let document = SceneToml::new(path, text, overrides);
        let untyped = document.parse()?;
        untyped.check_version(FORMAT_VERSION)?;
        untyped.check_sections(&TABLE_SECTIONS)?;
        let [sets_side, sets_vehicles] = ["drive_on", "vehicles"].map(|key| untyped.has_key("traffic", key));
        let mut file: SceneFile = untyped.into_typed()?;

        // Every value is checked before the map is read, which may take minutes.
        file.terrain.validate().map_err(document.error_in_section("terrain"))?;
        file.traffic.validate().map_err(document.error_in_section("traffic"))?;
        let bad_flows = file.traffic.invalid_flows().map(|invalid| document.error_in_section("traffic")(invalid));
        bad_flows.reduce(FormatError::followed_by).map_or(Ok(()), Err)?;
        let od_table = file.traffic.od_table.as_ref().map(|name| path.with_file_name("").join(name));
        if let Some(table) = &od_table {
            file.traffic.flows.extend(od_table::read(table, &file.traffic.zones)?);
        }
        file.light.validate().map_err(document.error_in_section("light"))?;
        file.view.validate().map_err(document.error_in_section("view"))?;
        let driver_at = file.driver.as_ref().map(|driver| check_position("at", driver.at));
        file.traffic.driver_at = driver_at.transpose().map_err(document.error_in_section("driver"))?;
        let town_seed = file.town.as_ref().and_then(|town| town.seed);
        town_seed.map(|seed| check_range("seed", seed, SEED)).transpose().map_err(document.error_in_section("town"))?;
        let elevation = file.map.elevation_files(path).map_err(document.error_in_section("map"))?;
        let (map_path, options) = file.map.resolve(path, bare_map).map_err(document.error_in_section("map"))?;
        let drawn = document.convert_entries("road", file.road, RoadEntry::into_road)?.into_iter().enumerate();
        let mut edits = Edits {
            roads: drawn.map(|(index, road)| DrawnRoad { road, scene_index: Some(index) }).collect(),
            changes: document.convert_entries("change", file.change, ChangeEntry::into_change)?,
            nodes: document.convert_entries("node", file.node, NodeEntry::into_edit)?,
            controls: document.convert_entries("junction", file.junction, JunctionEntry::into_control)?,
            closures: document.convert_entries("closure", file.closure, ClosureEntry::into_position)?,
        };
        if let Some(generator) = file.generator.filter(|&generator| generator != GENERATOR) {
            let cause = format!(
                "{generator} is not this program's, which is {GENERATOR}, so its changes would miss their roads"
            );
            return Err(document.error_at_key("generator", &cause));
        }
        if !edits.nodes.is_empty() && map_path.is_none() {
            return Err(document.error_at_key("node", "edits the roads of a map, and this scene has no map"));
        }
        // Flows, events and the like are tied to fixed positions, which an endless world unloads as the camera moves
        // on.
        let has_placed_traffic = file.traffic.has_places();
        if file.country == Some(true) && (has_placed_traffic || file.town.is_some() || map_path.is_some()) {
            return Err(document.error_at_key(
                "country",
                "cannot be true with a map, a town, flows or events, or with lines, detectors or zones",
            ));
        }

        let drive_on = sets_side.then_some(file.traffic.drive_on);
        let (mut roads, mut features, mut projection, mut warnings) = (Vec::new(), Arc::default(), None, Vec::new());
        let (mut given, mut data_files) = (None, Vec::new());
        if let Some(path) = map_path.as_ref().filter(|path| sumo::is_scenario(path)) {
            let scenario = sumo::read(path, options.origin)?;
            let is_off_the_earth = scenario.projection.is_none();
            let refusals = [
                ("map.bounds", options.bounds.is_some(), "cannot crop a SUMO network, whose routes would break"),
                ("map.origin", is_off_the_earth && options.origin.is_some(), "needs a network with a projection"),
                ("map.elevation", is_off_the_earth && !elevation.is_empty(), "needs a network with a projection"),
                (
                    "traffic.drive_on",
                    drive_on.is_some_and(|side| side != scenario.drive_on),
                    "is fixed by a SUMO network",
                ),
            ];
            if let Some((key, _, cause)) = refusals.into_iter().find(|(_, applies, _)| *applies) {
                return Err(document.error_at_key(key, cause));
            }
            if scenario.timetable.is_some() && !sets_vehicles {
                file.traffic.vehicles = 0;
            }
            (file.traffic.drive_on, file.traffic.timetable) = (scenario.drive_on, scenario.timetable);
            // A line must not take the name of one of the scenario's flows.
            file.traffic.validate().map_err(document.error_in_section("traffic"))?;
            (roads, projection, warnings) = (scenario.roads, scenario.projection, scenario.warnings);
            (given, data_files) = (Some(scenario.given), scenario.files);
        } else if let Some(path) = &map_path {
            let map = map::read(path, MapOptions { drive_on, ..options })?;
            (roads, features, file.traffic.drive_on) = (map.roads, Arc::new(map.features), map.drive_on);
            (projection, warnings) = (Some(map.projection), map.warnings);
        }
        // netconvert keeps each way's `highway` in its edge's type, so a network without any has another source.
        let is_from_osm = projection.is_some() && (given.is_none() || roads.iter().any(|road| road.highway.is_some()));
        edits.roads.iter_mut().for_each(|drawn| road_entry::orient_roundabout(&mut drawn.road, file.traffic.drive_on));
        let survey = projection.map(|projection| elevation::read(&elevation, projection, &roads, &mut warnings));
        let survey = survey.transpose()?.flatten().map(Arc::new);

        let has_no_roads = file.country.is_none() && roads.is_empty() && edits.roads.is_empty();
        let town = file.town.or_else(|| (has_no_roads && has_placed_traffic).then(TownSettings::default));
        let country = file.country.unwrap_or(has_no_roads && town.is_none());
        if country && !sets_vehicles {
            file.traffic.vehicles = DEFAULT_ENDLESS_VEHICLES;
        }
        let is_inhabited = country || town.is_some() || map_path.is_some() && given.is_none();
        file.traffic.usual_pedestrians =
            (is_inhabited && file.traffic.vehicles > 0).then_some(file.light.time_of_day());
        let SceneFile { terrain, traffic, light, view, .. } = file;
        let (view, edits) = (Arc::new(view), Arc::new(edits));
        let provenance = Arc::new(SceneProvenance {
            path: path.to_owned(),
            text: text.to_owned(),
            overrides: overrides.to_vec(),
            map: map_path,
            elevation,
            data_files: data_files.into_iter().chain(od_table.clone()).collect(),
            od_table,
            terrain: terrain.clone(),
            traffic: traffic.clone(),
            view: Arc::clone(&view),
            edits: Arc::clone(&edits),
        });
        let mapped_roads = roads.into();
        Ok(Self {
            terrain,
            traffic,
            light,
            view,
            country,
            town,
            mapped_roads,
            given,
            edits,
            features,
            projection,
            credit: is_from_osm.then_some(map::MAP_CREDIT),
            dem: survey,
            warnings,
            provenance,
        })
    }
}
