//! Exports the open scene or its drive from the File menu, on a thread of its own.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use crate::app::session::Session;
use crate::app::ui::Interface;
use crate::formats::{drive_text, write_file};
use crate::geom::Aabb;
use crate::world::output::SceneExport;
use crate::world::pool::{Pool, Task};

/// An endless world is exported within this distance of the camera.
const ENDLESS_HALF_SIDE_M: f64 = 1000.0;

pub(super) struct Exporter {
    /// An export takes seconds, for which the world's pool cannot spare what may be its only worker.
    thread: Pool,
    running: Vec<(PathBuf, Task<Result<()>>)>,
}

impl Exporter {
    pub(super) fn new() -> std::io::Result<Self> {
        Ok(Self { thread: Pool::new(1)?, running: Vec::new() })
    }

    pub(super) fn start(&mut self, output: PathBuf, session: &Session, interface: &mut Interface) {
        let (scene, eye) = (Arc::clone(session.world.scene()), session.camera.view.position.truncate());
        let area = scene.is_endless().then(|| Aabb::around(eye.round(), ENDLESS_HALF_SIDE_M));
        interface.messages.announce(format!("Exporting {}", output.display()));
        let export = SceneExport { output: output.clone(), area, size: None };
        self.running.push((output, self.thread.spawn("exporting", move |_| export.write(&scene).map(drop))));
    }

    pub(super) fn save_drive(&mut self, output: PathBuf, session: &Session) {
        let (drive, path) = (session.world.simulation().whole_drive(), output.clone());
        let write = move |_: &_| Ok(write_file(&path, drive_text(&drive).as_bytes())?);
        self.running.push((output, self.thread.spawn("saving the drive", write)));
    }

    /// Tells the user about each export that has ended since the last call.
    pub(super) fn announce_finished(&mut self, interface: &mut Interface) {
        self.running.retain(|(path, task)| {
            match task.poll().map(|outcome| outcome?) {
                None => return true,
                Some(Ok(())) => interface.messages.announce(format!("Exported {}", path.display())),
                Some(Err(error)) => interface.dialogs.set_error("Nothing was exported", format!("{error:#}")),
            }
            false
        });
    }

    /// Blocks until every export has ended, and logs the failures.
    pub(super) fn flush(&mut self) {
        self.running
            .drain(..)
            .for_each(|(_, task)| _ = self.thread.log_failure(task.wait().map_err(anyhow::Error::from).flatten()));
    }
}
