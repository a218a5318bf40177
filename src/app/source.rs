//! The source of the window's scene: its file and its overrides, and how a dropped file changes them.

use std::path::{Path, PathBuf};

use crate::formats::{FormatError, Scene, SceneOverride, is_elevation_file, next_numbered_path};

#[derive(Clone, Default)]
pub(crate) struct SceneSource {
    /// The path of the scene or the map. `None` selects the built-in world.
    path: Option<PathBuf>,
    /// The overrides from `--set`. They apply only to this file, because a key such as `map.bounds` suits no other.
    file_overrides: Vec<SceneOverride>,
    /// The overrides from `--seed` and `--vehicles`, which apply to any file.
    global_overrides: Vec<SceneOverride>,
    /// The elevation files that have been dropped on the window since the file was opened.
    elevation: Vec<PathBuf>,
    /// Whether the window wrote the file, which is then a scene whatever was opened at first.
    is_saved: bool,
}

impl SceneSource {
    pub(crate) fn new(path: Option<PathBuf>, settings: Vec<SceneOverride>, preferences: Vec<SceneOverride>) -> Self {
        Self { path, file_overrides: settings, global_overrides: preferences, ..Self::default() }
    }

    pub(super) fn saved_at(path: PathBuf) -> Self {
        Self { path: Some(path), is_saved: true, ..Self::default() }
    }

    /// Applies a dropped file. An elevation file is added to the open map, and any other file replaces the scene.
    pub(super) fn with_dropped(mut self, file: &Path) -> Self {
        if is_elevation_file(file) {
            self.elevation.push(file.to_owned());
            self
        } else {
            self.with_scene(Some(file.to_owned()))
        }
    }

    /// Replaces the scene by a file or an example, or else by the built-in world.
    pub(super) fn with_scene(self, path: Option<PathBuf>) -> Self {
        Self::new(path, Vec::new(), self.global_overrides)
    }

    pub(super) fn load(&self) -> Result<Scene, FormatError> {
        let mut overrides = [&self.file_overrides[..], &self.global_overrides].concat();
        overrides
            .extend((!self.elevation.is_empty()).then(|| SceneOverride::from_files("map.elevation", &self.elevation)));
        Scene::load(self.path.as_deref(), &overrides)
    }

    pub(super) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The path to save to. A scene is saved to its own file. Otherwise a new file is named after the map or the
    /// example, or is numbered in the working folder.
    pub(super) fn save_path(&self, scene: &Scene) -> PathBuf {
        match &self.path {
            Some(path) if self.is_saved || !scene.is_bare_map() && (path.is_file() || path.extension().is_some()) => {
                path.clone()
            }
            Some(map) => {
                let name = file_name(map);
                let stem = map.with_file_name(name.split('.').next().unwrap_or_default());
                Some(stem.with_added_extension("toml"))
                    .filter(|path| !path.exists())
                    .unwrap_or_else(|| next_numbered_path(&stem, "toml", |_| false))
            }
            None => next_numbered_path("scene".as_ref(), "toml", |_| false),
        }
    }

    pub(super) fn title(&self, is_unsaved: bool) -> String {
        let name = self.path.as_deref().map(|path| format!("{} – ", file_name(path))).unwrap_or_default();
        format!("{}{name}Switchback", if is_unsaved { "• " } else { "" })
    }
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).display().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dropped_map_keeps_only_the_global_overrides_and_dropped_elevation_keeps_the_map() {
        let folder = tempfile::tempdir().unwrap();
        let [map, heights] = ["street.pbf", "N00E000.hgt"].map(|name| folder.path().join(name));
        std::fs::write(&map, include_bytes!("../../tests/fixtures/street.osm.pbf")).unwrap();
        std::fs::write(&heights, 700_i16.to_be_bytes().repeat(1201 * 1201)).unwrap();
        let [setting, preference] = ["traffic.step=0.1", "traffic.vehicles=7"].map(|set| vec![set.parse().unwrap()]);

        let source = SceneSource::new(None, setting, preference).with_dropped(&map);
        let scene = source.load().unwrap();
        assert_eq!((scene.traffic.vehicles, scene.traffic.step_s, scene.dem.is_some()), (7, 0.05, false));
        let raised = source.with_dropped(&heights).load().unwrap();
        assert!(raised.mapped_roads == scene.mapped_roads && raised.dem.is_some());
    }
}
