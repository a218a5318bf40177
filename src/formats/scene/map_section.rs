//! The `[map]` section of a scene.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::hints::BACKSLASH_HINT;
use crate::formats::LonLat;
use crate::formats::map::{LonLatBounds, MapOptions};
use crate::setting::InvalidSetting;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct MapSection {
    file: Option<PathBuf>,
    bounds: Option<Vec<f64>>,
    origin: Option<Vec<f64>>,
    elevation: Option<ElevationFiles>,
}

/// The value of `map.elevation`, which is one file's name or a list of names.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a file's name, or a list of them")]
enum ElevationFiles {
    One(String),
    Several(Vec<String>),
}

impl MapSection {
    /// The paths of the elevation files. A name is tried relative to the scene, and then to the working folder, where a
    /// shell completes names.
    pub(super) fn elevation_files(&self, scene: &Path) -> Result<Vec<PathBuf>, InvalidSetting> {
        let find = |name: &str| {
            [relative_to_scene(scene, name), name.into()].into_iter().find(|path| !name.is_empty() && path.exists())
        };
        let names: Vec<&str> = match &self.elevation {
            None => Vec::new(),
            Some(ElevationFiles::One(name)) if find(name).is_some() => vec![name],
            // A string that names no file is a list whose quotes a shell removed.
            Some(ElevationFiles::One(list)) => list.trim_matches(['[', ']']).split(',').map(str::trim).collect(),
            Some(ElevationFiles::Several(names)) => names.iter().map(String::as_str).collect(),
        };
        let refusal = |name: &str| match name {
            "" => ("elevation".into(), "has an empty name".into()),
            _ => no_such_file("elevation", &relative_to_scene(scene, name)),
        };
        names.into_iter().map(|name| find(name).ok_or_else(|| refusal(name))).collect()
    }

    /// Validates the section, and returns the path of the map, if there is one, and the options for importing it.
    pub(super) fn resolve(
        self,
        scene: &Path,
        bare_map: Option<&Path>,
    ) -> Result<(Option<PathBuf>, MapOptions), InvalidSetting> {
        let origin = self.origin.map(|degrees| {
            let lon_lat = <[f64; 2]>::try_from(degrees).ok().and_then(|[lon, lat]| LonLat::new(lon, lat));
            lon_lat.ok_or(("origin".into(), "must be [longitude, latitude] in degrees, within ±180 and ±90".into()))
        });
        let origin = origin.transpose()?;
        let bounds = self.bounds.map(|degrees| {
            let cause = "must be [west, south, east, north] in degrees, each pair in rising order";
            degrees.try_into().ok().and_then(LonLatBounds::new).ok_or(("bounds".into(), cause.into()))
        });
        let bounds = bounds.transpose()?;
        let path = match (self.file, bare_map) {
            (Some(_), Some(_)) => return Err(("file".into(), "cannot be set when the scene is itself a map".into())),
            (Some(file), None) => Some(relative_to_scene(scene, file)),
            (None, bare_map) => bare_map.map(Path::to_owned),
        };
        match &path {
            Some(path) if !path.exists() => Err(no_such_file("file", path)),
            None if bounds.is_some() => Err(("bounds".into(), "has no effect without `map.file`".into())),
            None if origin.is_some() => Err(("origin".into(), "has no effect without `map.file`".into())),
            None if self.elevation.is_some() => Err(("elevation".into(), "has no effect without `map.file`".into())),
            _ => Ok((path, MapOptions { origin, bounds, drive_on: None })),
        }
    }
}

fn relative_to_scene(scene: &Path, file: impl AsRef<Path>) -> PathBuf {
    scene.parent().unwrap_or(Path::new("")).join(file)
}

fn no_such_file(key: &str, path: &Path) -> InvalidSetting {
    let name = path.display().to_string();
    // TOML reads "maps\town.osm" as a name with a tab in it.
    let cause = match name.contains(char::is_control) {
        true => format!("names {name:?}: no such file; {BACKSLASH_HINT}"),
        false => format!("names {name}: no such file"),
    };
    (key.into(), cause)
}
