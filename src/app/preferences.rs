//! What the window remembers from one run to the next, in the platform's configuration folder.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::fly::{SPEED_RANGE_M_S, START_SPEED_M_S};
use crate::formats::{read_text, write_file};

const VERSION: u32 = 1;
const FILE: &str = "settings.toml";
const WINDOW_SIDE: RangeInclusive<f64> = 200.0..=8192.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Preferences {
    version: u32,
    /// In logical pixels. Left out, most of the screen.
    pub window_size: Option<[f64; 2]>,
    pub maximised: bool,
    #[serde(rename = "flying_speed")]
    pub flying_speed_m_s: f64,
    pub look_sensitivity: f64,
    pub invert_look: bool,
    /// Forward, left, back, right, up and down: positions on the keyboard, by their names on a US one.
    pub keys: [String; 6],
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            version: VERSION,
            window_size: None,
            maximised: false,
            flying_speed_m_s: START_SPEED_M_S,
            look_sensitivity: 1.0,
            invert_look: false,
            keys: ["KeyW", "KeyA", "KeyS", "KeyD", "Space", "KeyC"].map(String::from),
        }
    }
}

/// `SWITCHBACK_CONFIG` names another.
pub(super) fn folder() -> Option<PathBuf> {
    std::env::var_os("SWITCHBACK_CONFIG").map(PathBuf::from).or_else(|| Some(dirs::config_dir()?.join("switchback")))
}

/// Makes the file's folder too.
pub(super) fn store(path: &Path, text: &str) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder).with_context(|| format!("{}: cannot be made", folder.display()))?;
    Ok(write_file(path, text.as_bytes())?)
}

impl Preferences {
    pub(super) const LOOK_SENSITIVITY: RangeInclusive<f64> = 0.2..=5.0;

    /// The defaults if there is no file.
    pub(super) fn load(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let text = if path.exists() { read_text(&path)? } else { String::new() };
        Self::parse(&text).with_context(|| path.display().to_string())
    }

    fn parse(text: &str) -> Result<Self> {
        let explain = |error: toml::de::Error| {
            anyhow::anyhow!(
                "line {}: {}",
                1 + text[..error.span().map_or(0, |span| span.start)].matches('\n').count(),
                error.message()
            )
        };
        let version = text.parse::<toml::Table>().map_err(explain)?.get("version").and_then(toml::Value::as_integer);
        ensure!(
            version.is_none_or(|version| version <= VERSION.into()),
            "it was written by a newer version of this program"
        );
        let read: Self = toml::from_str(text).map_err(explain)?;
        let sides = read.window_size.into_iter().flatten().map(|side| ("window_size", side, WINDOW_SIDE));
        for (key, value, range) in sides.chain([
            ("flying_speed", read.flying_speed_m_s, SPEED_RANGE_M_S),
            ("look_sensitivity", read.look_sensitivity, Self::LOOK_SENSITIVITY),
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
        store(&folder.join(FILE), &toml::to_string(self)?)
    }

    /// A window that is too small to use is not worth coming back to.
    pub(super) fn note_window_size(&mut self, size: [f64; 2]) {
        if size.iter().all(|side| WINDOW_SIDE.contains(side)) {
            self.window_size = Some(size);
        }
    }

    /// A key that flew another way swaps with the one that it replaces.
    pub(super) fn bind(&mut self, direction: usize, key: String) {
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
    fn settings_come_back_as_saved_and_bad_ones_are_named() {
        let folder = tempfile::tempdir().unwrap();
        let mut settings = Preferences::load(folder.path()).unwrap();
        settings.note_window_size([900.0, 500.0]);
        settings.note_window_size([1.0, 1.0]);
        settings.bind(0, "ArrowUp".into());
        settings.bind(4, "KeyC".into());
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
}
