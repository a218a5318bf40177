//! Files dropped on the window. Each is read and built on a thread of its own, while the current world runs on.

use std::path::Path;

use anyhow::Result;

use super::OpenWindow;
use crate::app::session::Launch;
use crate::app::source::{Source, file_name};
use crate::app::stage::Stage;
use crate::world::pool::{Pool, Task};

pub(super) struct Opening {
    source: Source,
    /// Of the file that was dropped last.
    name: String,
    task: Task<Result<Stage>>,
    /// Not the world's own, whose only worker may be needed for the land.
    _loader: Pool,
}

impl OpenWindow {
    /// Files that are dropped together arrive one by one, so each builds on any that is still being opened.
    pub(super) fn open_dropped(&mut self, file: &Path) {
        let source = self.opening.take().map_or_else(|| self.source.clone(), |opening| opening.source);
        self.start_opening(source.with_dropped(file), file_name(file));
    }

    /// What was being made ready is of no use on a new device.
    pub(super) fn restart_opening(&mut self) {
        if let Some(Opening { source, name, .. }) = self.opening.take() {
            self.start_opening(source, name);
        }
    }

    fn start_opening(&mut self, source: Source, name: String) {
        let loader = match Pool::new(1) {
            Ok(loader) => loader,
            Err(error) => return self.refuse(&error.into()),
        };
        let launch = Launch { workers: self.workers, ..Launch::default() };
        let (wanted, gpu) = (source.clone(), self.surface.gpu.clone());
        let (format, quality) = (self.surface.format(), self.session.quality_wanted());
        let task = loader.spawn("opening a file", move |ticket| {
            let scene = wanted.load()?;
            anyhow::ensure!(!ticket.is_cancelled(), "another file was dropped");
            scene.warnings.iter().for_each(|warning| log::warn!("{warning}"));
            Stage::new(scene, &launch, &gpu, format, quality)
        });
        self.interface.opening = Some(name.clone());
        self.opening = Some(Opening { source, name, task, _loader: loader });
    }

    /// Call between frames. Never waits.
    pub(super) fn finish_opening(&mut self) {
        let Some(outcome) = self.opening.as_ref().and_then(|opening| opening.task.poll()) else { return };
        let Some(Opening { source, .. }) = self.opening.take() else { return };
        match outcome.map_err(anyhow::Error::from).flatten() {
            Ok(stage) => {
                self.session.replace(stage);
                self.window.set_title(&source.title());
                self.source = source;
                self.restart_interface();
            }
            Err(error) => self.refuse(&error),
        }
    }

    fn refuse(&mut self, error: &anyhow::Error) {
        log::error!("{error:#}");
        (self.interface.opening, self.interface.refusal) = (None, Some(format!("{error:#}")));
    }
}
