//! Files that are dropped on the window, changed on disk or restored. Each is read and built on a thread of its own,
//! while the current world runs on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::OpenWindow;
use crate::app::session::Launch;
use crate::app::source::{Source, file_name};
use crate::app::stage::Stage;
use crate::app::undo::UndoHistory;
use crate::formats::{Scene, read_text};
use crate::world::pool::{Pool, Task};

#[derive(Clone, PartialEq)]
pub(super) enum Occasion {
    /// With the name of the file that was dropped last.
    Dropped(String),
    ChangedOnDisk,
    /// From this copy of unsaved work.
    Restored(PathBuf),
}

enum Loaded {
    /// It can take over under the running traffic.
    Edits(Box<Scene>),
    Stage(Box<Stage>),
}

pub(super) struct Opening {
    source: Source,
    occasion: Occasion,
    task: Task<Result<Loaded>>,
    /// Not the world's own, whose only worker may be needed for the land.
    _loader: Pool,
}

impl OpenWindow {
    /// Files that are dropped together arrive one by one, so each builds on any that is still being opened.
    pub(super) fn open_dropped(&mut self, file: &Path) {
        let source = self.opening.take().map_or_else(|| self.source.clone(), |opening| opening.source);
        self.start_opening(source.with_dropped(file), Occasion::Dropped(file_name(file)));
    }

    /// What was being made ready is of no use on a new device.
    pub(super) fn restart_opening(&mut self) {
        if let Some(Opening { source, occasion, .. }) = self.opening.take() {
            self.start_opening(source, occasion);
        }
    }

    pub(super) fn start_opening(&mut self, source: Source, occasion: Occasion) {
        let loader = match Pool::new(1) {
            Ok(loader) => loader,
            Err(error) => return self.refuse(NOT_OPENED, &error.into()),
        };
        let is_same_world = !matches!(occasion, Occasion::Dropped(_));
        let (camera, shaders) = (is_same_world.then(|| self.session.placement()), Some(self.session.shaders().clone()));
        let launch = Launch { workers: self.launch.workers, camera, shaders, ..Launch::default() };
        let (wanted, why, gpu) = (source.clone(), occasion.clone(), self.surface.gpu.clone());
        let (format, quality, current) =
            (self.surface.format(), self.session.quality_wanted(), Arc::clone(self.session.world.scene()));
        let task = loader.spawn("opening a file", move |ticket| {
            let scene = match why {
                Occasion::Restored(copy) => Scene::from_text(&wanted.place_to_save(&current), &read_text(&copy)?)?,
                _ => wanted.load()?,
            };
            anyhow::ensure!(!ticket.is_cancelled(), "another file was dropped");
            scene.warnings.iter().for_each(|warning| log::warn!("{warning}"));
            if is_same_world && scene.differs_only_in_edits(&current) {
                return Ok(Loaded::Edits(scene.into()));
            }
            Ok(Loaded::Stage(Stage::new(scene, &launch, &gpu, format, quality)?.into()))
        });
        if let Occasion::Dropped(name) = &occasion {
            self.interface.opening = Some(name.clone());
        }
        self.opening = Some(Opening { source, occasion, task, _loader: loader });
    }

    /// Call between frames. Never waits.
    pub(super) fn finish_opening(&mut self) {
        let Some(outcome) = self.opening.as_ref().and_then(|opening| opening.task.poll()) else { return };
        let Some(Opening { source, occasion, .. }) = self.opening.take() else { return };
        let was_unsaved = self.is_unsaved();
        if matches!(occasion, Occasion::Dropped(_)) {
            self.finish_filing();
        }
        match outcome.map_err(anyhow::Error::from).flatten() {
            Ok(Loaded::Edits(scene)) => self.session.world.adopt(*scene),
            Ok(Loaded::Stage(stage)) => {
                self.session.replace(*stage);
                self.restart_interface();
            }
            Err(error) => return self.refuse(NOT_OPENED, &error),
        }
        let is_restored = matches!(occasion, Occasion::Restored(_));
        self.session.undo = UndoHistory::new((!is_restored).then(|| Arc::clone(&self.session.world.scene().edits)));
        (self.source, self.interface.refusal) = (source, None);
        match occasion {
            Occasion::Dropped(_) => {
                self.attend_to_source();
                if was_unsaved {
                    self.interface.announce("The last scene's unsaved edits are kept until it is opened again".into());
                }
            }
            Occasion::ChangedOnDisk => {
                self.interface.announce("The scene has changed on disk, and has been read again".into())
            }
            Occasion::Restored(_) => self.interface.announce("The unsaved edits are back".into()),
        }
    }

    pub(super) fn refuse(&mut self, title: &'static str, error: &anyhow::Error) {
        log::error!("{error:#}");
        (self.interface.opening, self.interface.refusal) = (None, Some((title, format!("{error:#}"))));
    }
}

const NOT_OPENED: &str = "The file was not opened";
