//! The system's dialogs for choosing a file. The window keeps drawing while one is open.

use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use rfd::{AsyncFileDialog, FileHandle};

/// Nobody cancels a dialog within this time, so one that ends sooner was never shown. `rfd` reports both alike.
const MIN_SHOWN_TIME: Duration = Duration::from_millis(300);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum FilePurpose {
    Open,
    SaveAs,
    Export,
    SaveDrive,
}

pub(super) enum DialogOutcome {
    Chosen(FilePurpose, PathBuf),
    /// The system has no file dialog.
    Unavailable,
}

struct OpenDialog {
    purpose: FilePurpose,
    opened_at: Instant,
    choice: Pin<Box<dyn Future<Output = Option<FileHandle>>>>,
}

/// Shows at most one dialog at a time.
#[derive(Default)]
pub(super) struct FileDialogs(Option<OpenDialog>);

impl FileDialogs {
    /// Opens a dialog beside the scene's file, unless one is open already.
    pub(super) fn open(&mut self, purpose: FilePurpose, scene_path: &Path) {
        if self.0.is_some() {
            return;
        }
        let scene_path = std::path::absolute(scene_path).unwrap_or_default();
        let dialog = AsyncFileDialog::new().set_directory(scene_path.parent().unwrap_or(&scene_path));
        let named = |extension: &str| crate::app::source::file_name(&scene_path.with_extension(extension));
        let choice: Pin<Box<dyn Future<Output = _>>> = match purpose {
            FilePurpose::Open => {
                let extensions = [
                    "toml", "sumocfg", "xml", "osm", "pbf", "gz", "bz2", "geojson", "json", "hgt", "zip", "tif", "tiff",
                ];
                let dialog =
                    dialog.add_filter("Scenes, maps and elevation", &extensions).add_filter("All files", &["*"]);
                Box::pin(dialog.set_title("Open").pick_file())
            }
            FilePurpose::SaveAs => Box::pin(
                dialog
                    .set_title("Save the scene")
                    .add_filter("Scene", &["toml"])
                    .set_file_name(named("toml"))
                    .save_file(),
            ),
            FilePurpose::SaveDrive => Box::pin(
                dialog
                    .set_title("Save the drive")
                    .add_filter("Drive", &["csv"])
                    .set_file_name(named("drive.csv"))
                    .save_file(),
            ),
            FilePurpose::Export => {
                let dialog =
                    dialog.add_filter("Land, roads and buildings", &["glb"]).add_filter("Heightmap", &["png", "r16"]);
                Box::pin(
                    dialog
                        .add_filter("Roads", &["geojson", "csv"])
                        .set_title("Export")
                        .set_file_name(named("glb"))
                        .save_file(),
                )
            }
        };
        self.0 = Some(OpenDialog { purpose, opened_at: Instant::now(), choice });
    }

    /// Returns the outcome of a dialog that has just closed, unless it was cancelled. It never waits.
    pub(super) fn poll(&mut self) -> Option<DialogOutcome> {
        let Poll::Ready(file) = self.0.as_mut()?.choice.as_mut().poll(&mut Context::from_waker(Waker::noop())) else {
            return None;
        };
        let OpenDialog { purpose, opened_at, .. } = self.0.take()?;
        let chosen = file.map(|file| DialogOutcome::Chosen(purpose, file.path().to_owned()));
        chosen.or((opened_at.elapsed() < MIN_SHOWN_TIME).then_some(DialogOutcome::Unavailable))
    }
}
