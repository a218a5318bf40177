//! The user's preferences, which the window keeps between runs as `settings.toml` in the configuration folder.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::fly::{SPEED_RANGE_M_S, START_SPEED_M_S};
use crate::formats::{read_text, write_file};
use crate::render::Quality;

/// The version of the file's format. A file with a higher version is refused.
const FORMAT_VERSION: u32 = 1;
const MAX_RECENT_FILES: usize = 8;
const FILE_NAME: &str = "settings.toml";
/// The widths and heights that a stored window size may have, in logical pixels.
const WINDOW_SIDE_PIXELS: RangeInclusive<f64> = 200.0..=8192.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Preferences {
    version: u32,
    /// The window's size in logical pixels. `None` lets the window take most of the screen.
    pub window_size: Option<[f64; 2]>,
    pub maximised: bool,
    #[serde(rename = "flying_speed")]
    pub flying_speed_m_s: f64,
    /// The factor by which the mouse's motion is multiplied when it turns the camera.
    pub look_sensitivity: f64,
    /// Whether pushing the mouse forward looks down.
    pub invert_look: bool,
    /// The keys that fly forward, left, back, right, up and down. Each is a physical position, named as on a US
    /// keyboard.
    pub keys: [String; 6],
    /// The quality that the user last chose. `None` leaves the choice to the window.
    pub quality: Option<Quality>,
    /// The files that were last opened or saved, the latest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub recent_files: Vec<PathBuf>,
    /// For each GPU by name, the quality that its frame times last called for.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub measured_quality: BTreeMap<String, Quality>,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
            window_size: None,
            maximised: false,
            flying_speed_m_s: START_SPEED_M_S,
            look_sensitivity: 1.0,
            invert_look: false,
            keys: ["KeyW", "KeyA", "KeyS", "KeyD", "Space", "KeyC"].map(String::from),
            quality: None,
            recent_files: Vec::new(),
            measured_quality: BTreeMap::new(),
        }
    }
}

/// The folder for preferences and autosaves: `SWITCHBACK_CONFIG` if that is set, or else the platform's usual place.
pub(super) fn config_folder() -> Option<PathBuf> {
    std::env::var_os("SWITCHBACK_CONFIG").map(PathBuf::from).or_else(|| Some(dirs::config_dir()?.join("switchback")))
}

/// Writes a text file, after creating any missing folders on its path.
pub(super) fn write_with_folders(path: &Path, text: &str) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder).with_context(|| format!("{}: cannot be made", folder.display()))?;
    Ok(write_file(path, text.as_bytes())?)
}

impl Preferences {
    pub(super) const LOOK_SENSITIVITY_RANGE: RangeInclusive<f64> = 0.2..=5.0;

    /// Reads the preferences file in `folder`. A missing file gives the defaults.
    pub(super) fn load(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        let text = if path.exists() { read_text(&path)? } else { String::new() };
        Self::parse(&text).with_context(|| path.display().to_string())
    }

    fn parse(text: &str) -> Result<Self> {
        let with_line_number = |error: toml::de::Error| {
            anyhow::anyhow!(
                "line {}: {}",
                1 + text[..error.span().map_or(0, |span| span.start)].matches('\n').count(),
                error.message()
            )
        };
        let version =
            text.parse::<toml::Table>().map_err(with_line_number)?.get("version").and_then(toml::Value::as_integer);
        ensure!(
            version.is_none_or(|version| version <= FORMAT_VERSION.into()),
            "it was written by a newer version of this program"
        );
        let read: Self = toml::from_str(text).map_err(with_line_number)?;
        let sides = read.window_size.into_iter().flatten().map(|side| ("window_size", side, WINDOW_SIDE_PIXELS));
        for (key, value, range) in sides.chain([
            ("flying_speed", read.flying_speed_m_s, SPEED_RANGE_M_S),
            ("look_sensitivity", read.look_sensitivity, Self::LOOK_SENSITIVITY_RANGE),
        ]) {
            ensure!(
                range.contains(&value),
                "`{key}` must be between {} and {}, not {value}",
                range.start(),
                range.end()
            );
        }
        Ok(read)
    }

    pub(super) fn save(&self, folder: &Path) -> Result<()> {
        write_with_folders(&folder.join(FILE_NAME), &toml::to_string(self)?)
    }

    /// The quality to start with on a GPU: the user's choice, or else what was measured on it, if anything.
    pub(super) fn quality_for(&self, gpu_name: &str) -> Option<Quality> {
        self.quality.or(self.measured_quality.get(gpu_name).copied())
    }

    /// Sets the stored window size, in logical pixels. A size outside the usable range is ignored.
    pub(super) fn set_window_size(&mut self, size: [f64; 2]) {
        if size.iter().all(|side| WINDOW_SIDE_PIXELS.contains(side)) {
            self.window_size = Some(size);
        }
    }

    /// Puts a file first among the recent files. An example is not a file, and TOML cannot hold a name that is not text.
    pub(super) fn add_recent_file(&mut self, path: &Path) {
        if let Some(path) = std::path::absolute(path).ok().filter(|path| path.is_file() && path.to_str().is_some()) {
            self.recent_files.retain(|known| *known != path);
            self.recent_files.insert(0, path);
            self.recent_files.truncate(MAX_RECENT_FILES);
        }
    }

    /// Binds `key` to a direction, given as an index into `keys`. If another direction has that key, the two swap keys.
    pub(super) fn bind_flying_key(&mut self, direction: usize, key: String) {
        match self.keys.iter().position(|bound| *bound == key) {
            Some(other) => self.keys.swap(direction, other),
            None => self.keys[direction] = key,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn preferences_survive_a_round_trip_and_invalid_files_name_their_fault() {
        let folder = tempfile::tempdir().unwrap();
        let mut settings = Preferences::load(folder.path()).unwrap();
        settings.set_window_size([900.0, 500.0]);
        settings.set_window_size([1.0, 1.0]);
        settings.bind_flying_key(0, "ArrowUp".into());
        settings.bind_flying_key(4, "KeyC".into());
        settings.save(&folder.path().join("new")).unwrap();
        let read = Preferences::load(&folder.path().join("new")).unwrap();
        assert_eq!((&read, read.window_size), (&settings, Some([900.0, 500.0])));
        assert_eq!(read.keys, ["ArrowUp", "KeyA", "KeyS", "KeyD", "KeyC", "Space"]);

        for (text, cause) in
            [("version = 2\nnew = 1", "newer"), ("flying_speed = nan", "`flying_speed`"), ("\nkeys = 3", "line 2")]
        {
            assert!(Preferences::parse(text).unwrap_err().to_string().contains(cause), "{text}");
        }
    }

    #[test]
    fn every_key_that_the_first_release_saved_is_read() {
        let saved = "version = 1\nwindow_size = [900.0, 500.0]\nmaximised = true\nflying_speed = 75.0\n\
            look_sensitivity = 2.5\ninvert_look = true\nkeys = [\"KeyI\", \"KeyJ\", \"KeyK\", \"KeyX\", \"Digit1\", \"KeyC\"]\n";
        assert_eq!(toml::to_string(&Preferences::parse(saved).unwrap()).unwrap(), saved);
    }

    #[test]
    fn a_measured_quality_is_kept_for_its_own_gpu_and_yields_to_the_users_choice() {
        let measured_quality = [("Iris(R) Xe (Dx12)".to_owned(), Quality::Low)].into();
        let text = toml::to_string(&Preferences { measured_quality, ..Default::default() }).unwrap();
        let read = Preferences::parse(&text).unwrap();
        assert_eq!([read.quality_for("Iris(R) Xe (Dx12)"), read.quality_for("other")], [Some(Quality::Low), None]);
        let chosen = Preferences { quality: Some(Quality::High), ..read };
        assert_eq!(chosen.quality_for("Iris(R) Xe (Dx12)"), Some(Quality::High));
    }
}
