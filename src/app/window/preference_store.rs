//! Holds the user's preferences while the window is open, and writes them to disk when they have stopped changing.

use std::path::{Path, PathBuf};

use winit::window::Window;

use crate::app::fly::FlyCamera;
use crate::app::preferences::{Preferences, config_folder};

pub(super) struct PreferenceStore {
    /// The preferences in effect, which the settings panel edits.
    pub current: Preferences,
    /// The preferences at the previous update. A value that is still being dragged differs, and is not yet written.
    previous: Preferences,
    /// The preferences in the file. `None` after a failure to read or write the file, which is then left alone.
    on_disk: Option<Preferences>,
    /// Whether the window's size is stored. A size that the command line set is not the user's preference.
    stores_window_size: bool,
    open_file: Option<PathBuf>,
}

impl PreferenceStore {
    /// Reads the preferences file. If it cannot be read, a warning is logged and the defaults apply.
    pub(super) fn load(stores_window_size: bool) -> Self {
        let on_disk = config_folder().and_then(|folder| {
            Preferences::load(&folder)
                .inspect_err(|error| log::warn!("{error:#}; the settings are left as they are, and not used"))
                .ok()
        });
        let current = on_disk.clone().unwrap_or_default();
        Self { previous: current.clone(), current, on_disk, stores_window_size, open_file: None }
    }

    /// Adds the open file to the recent files, if it is another than before.
    pub(super) fn note_open_file(&mut self, path: Option<&Path>) {
        if path != self.open_file.as_deref() {
            self.open_file = path.map(Path::to_owned);
            path.into_iter().for_each(|path| self.current.add_recent_file(path));
        }
    }

    /// Records the flying speed and the window's size, and writes the file if nothing changed since the last update.
    pub(super) fn update(&mut self, window: &Window, camera: &FlyCamera) {
        self.current.flying_speed_m_s = camera.speed_m_s;
        if self.stores_window_size && window.fullscreen().is_none() {
            self.current.maximised = window.is_maximized();
            if !self.current.maximised {
                self.current.set_window_size(window.inner_size().to_logical::<f64>(window.scale_factor()).into());
            }
        }
        if std::mem::replace(&mut self.previous, self.current.clone()) == self.current {
            self.write_if_changed();
        }
    }

    /// Records the flying speed and writes the file at once, because the window is closing.
    pub(super) fn flush(&mut self, camera: &FlyCamera) {
        self.current.flying_speed_m_s = camera.speed_m_s;
        self.write_if_changed();
    }

    fn write_if_changed(&mut self) {
        if self.on_disk.as_ref().is_some_and(|on_disk| *on_disk != self.current)
            && let Some(folder) = config_folder()
        {
            let written = self.current.save(&folder).inspect_err(|error| log::warn!("{error:#}"));
            self.on_disk = written.is_ok().then(|| self.current.clone());
        }
    }
}
