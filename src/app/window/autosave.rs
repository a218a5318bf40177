//! The autosave: a copy of a scene with unsaved edits, kept in the configuration folder so that a crash loses nothing.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use crate::app::preferences::{config_folder, write_with_folders};
use crate::app::source::SceneSource;
use crate::formats::{Scene, SceneRevision};
use crate::world::pool::{Pool, Task};

pub(super) struct Autosave {
    /// The revision that the autosave file holds or is about to hold. `None` while this window has no autosave file.
    written: Option<SceneRevision>,
    /// The latest job that writes or removes the file.
    job: Option<Task<Result<()>>>,
    /// A pool of one thread, so that writes and removals happen in order.
    writer: Pool,
}

impl Autosave {
    pub(super) fn new() -> std::io::Result<Self> {
        Ok(Self { written: None, job: None, writer: Pool::new(1)? })
    }

    /// Leaves the current autosave file on disk and stops tracking it, because another scene has been opened.
    pub(super) fn detach(&mut self) {
        self.written = None;
    }

    /// Starts a job that writes the file if the unsaved edits have changed, or removes it once there are none.
    pub(super) fn update(&mut self, source: &SceneSource, scene: &Arc<Scene>, is_unsaved: bool) {
        let unsaved = is_unsaved.then(|| scene.revision());
        if unsaved == self.written {
            return;
        }
        let (path, source, scene) = (autosave_path(source), source.clone(), Arc::clone(scene));
        self.written = unsaved;
        self.job = Some(self.writer.spawn("keeping unsaved work", move |_| match path {
            Some(path) if is_unsaved => write_with_folders(&path, &scene.to_toml(&source.save_path(&scene))?),
            Some(path) => remove_if_present(&path),
            None => anyhow::bail!("there is no configuration folder"),
        }));
    }

    /// Starts a job that removes the autosave file that an earlier run left for `source`.
    pub(super) fn discard(&mut self, source: &SceneSource) {
        if let Some(path) = autosave_path(source) {
            self.job = Some(self.writer.spawn("discarding unsaved work", move |_| remove_if_present(&path)));
        }
    }

    /// Returns the error of a job that has failed since the last call, without waiting.
    pub(super) fn take_error(&mut self) -> Option<anyhow::Error> {
        let outcome = self.job.as_ref()?.poll()?;
        self.job = None;
        outcome.map_err(anyhow::Error::from).flatten().err()
    }

    /// Blocks until the latest job has finished, and logs its failure.
    pub(super) fn wait(&mut self) {
        if let Some(Err(error)) = self.job.take().map(|job| job.wait()?) {
            log::warn!("{error:#}");
        }
    }
}

/// The path of a source's autosave file, or `None` on a system with no configuration folder.
pub(super) fn autosave_path(source: &SceneSource) -> Option<PathBuf> {
    let absolute = source.path().map(|path| path.canonicalize().unwrap_or_else(|_| path.to_owned()));
    Some(config_folder()?.join("unsaved").join(autosave_file_name(&absolute.unwrap_or_default())))
}

/// Names an autosave by the FNV-1a hash of its scene's path. Unlike the standard hasher, FNV-1a never changes.
fn autosave_file_name(scene_path: &Path) -> String {
    let bytes = scene_path.as_os_str().as_encoded_bytes().iter();
    let hash =
        bytes.fold(0xCBF2_9CE4_8422_2325_u64, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3));
    format!("{hash:016x}.toml")
}

fn remove_if_present(path: &Path) -> Result<()> {
    if path.exists() { Ok(std::fs::remove_file(path)?) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A later version finds an earlier version's autosave only if the name stays the same.
    #[test]
    fn an_autosave_is_named_by_the_fnv_1a_hash_of_the_scene_path() {
        let names = ["", "foobar"].map(|path| autosave_file_name(path.as_ref()));
        assert_eq!(names, ["cbf29ce484222325.toml", "85944171f73967e8.toml"]);
    }
}
