//! Where a window's scene comes from, and what dropping a file on it makes of that.

use std::path::{Path, PathBuf};

use crate::formats::{FormatError, Override, Scene, holds_heights};

#[derive(Clone, Default)]
pub(crate) struct Source {
    /// Left out, the built-in world.
    path: Option<PathBuf>,
    /// From `--set`. They are about this file, as `map.bounds` is.
    settings: Vec<Override>,
    /// From `--seed` and `--vehicles`, which hold for any file.
    preferences: Vec<Override>,
    /// Dropped since the file was opened.
    elevation: Vec<PathBuf>,
}

impl Source {
    pub(crate) fn new(path: Option<PathBuf>, settings: Vec<Override>, preferences: Vec<Override>) -> Self {
        Self { path, settings, preferences, elevation: Vec::new() }
    }

    /// A file of heights goes under the map that is open. Any other takes the scene's place.
    pub(super) fn with_dropped(mut self, file: &Path) -> Self {
        if holds_heights(file) {
            self.elevation.push(file.to_owned());
            self
        } else {
            Self::new(Some(file.to_owned()), Vec::new(), self.preferences)
        }
    }

    pub(super) fn load(&self) -> Result<Scene, FormatError> {
        let mut overrides = [&self.settings[..], &self.preferences].concat();
        overrides.extend((!self.elevation.is_empty()).then(|| Override::from_files("map.elevation", &self.elevation)));
        Scene::load(self.path.as_deref(), &overrides)
    }

    pub(super) fn title(&self) -> String {
        self.path.as_deref().map_or("Switchback".into(), |path| format!("{} – Switchback", file_name(path)))
    }
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).display().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dropped_map_keeps_only_the_preferences_and_dropped_heights_keep_the_map() {
        let folder = tempfile::tempdir().unwrap();
        let [map, heights] = ["street.pbf", "N00E000.hgt"].map(|name| folder.path().join(name));
        std::fs::write(&map, include_bytes!("../../tests/fixtures/street.osm.pbf")).unwrap();
        std::fs::write(&heights, 700_i16.to_be_bytes().repeat(1201 * 1201)).unwrap();
        let [setting, preference] = ["traffic.step=0.1", "traffic.vehicles=7"].map(|set| vec![set.parse().unwrap()]);

        let source = Source::new(None, setting, preference).with_dropped(&map);
        let scene = source.load().unwrap();
        assert_eq!((scene.traffic.vehicles, scene.traffic.step_s, scene.survey.is_some()), (7, 0.05, false));
        let raised = source.with_dropped(&heights).load().unwrap();
        assert!(raised.roads == scene.roads && raised.survey.is_some());
    }
}
