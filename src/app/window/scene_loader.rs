//! Reads a scene and builds its world on a background thread, while the window keeps showing the current world.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use crate::app::launch::Launch;
use crate::app::session::Session;
use crate::app::source::SceneSource;
use crate::app::stage::PreparedWorld;
use crate::formats::{Scene, read_text};
use crate::world::pool::{Pool, Task};

/// Why a scene is being loaded.
#[derive(Clone)]
pub(super) enum LoadReason {
    /// The user chose or dropped a file with this name.
    Opened(String),
    /// Another program changed the open scene's file.
    ChangedOnDisk,
    /// The user chose to restore the autosave file at this path.
    RestoreAutosave(PathBuf),
}

pub(super) struct LoadRequest {
    pub source: SceneSource,
    pub reason: LoadReason,
}

pub(super) enum LoadedScene {
    /// A scene that differs from the current one only in its road edits, so the traffic can keep running.
    EditsOnly(Box<Scene>),
    /// A new world with its renderer, which replaces the current world.
    NewWorld(Box<PreparedWorld>),
}

struct RunningLoad {
    request: LoadRequest,
    task: Task<Result<LoadedScene>>,
    /// The thread that runs the load. The world's pool may have only one worker, which the terrain needs.
    _thread: Pool,
}

/// Runs at most one load at a time.
pub(super) struct SceneLoader {
    /// The number of worker threads that a new world gets.
    workers: usize,
    /// The format of the window's surface, which a new world's renderer must draw to.
    format: wgpu::TextureFormat,
    running: Option<RunningLoad>,
}

impl SceneLoader {
    pub(super) fn new(workers: usize, format: wgpu::TextureFormat) -> Self {
        Self { workers, format, running: None }
    }

    pub(super) fn set_surface_format(&mut self, format: wgpu::TextureFormat) {
        self.format = format;
    }

    pub(super) fn is_loading(&self) -> bool {
        self.running.is_some()
    }

    /// Starts a load, and cancels any that is running. It fails only if no thread can be started.
    pub(super) fn start(&mut self, request: LoadRequest, session: &Session) -> std::io::Result<()> {
        let thread = Pool::new(1)?;
        let is_same_file = !matches!(request.reason, LoadReason::Opened(_));
        let (camera, shaders) = (is_same_file.then(|| session.placement()), Some(session.shaders().clone()));
        let launch = Launch { workers: self.workers, camera, shaders, ..Launch::default() };
        let (source, reason, current) =
            (request.source.clone(), request.reason.clone(), Arc::clone(session.world.scene()));
        let (gpu, format, quality) = (session.gpu.clone(), self.format, session.quality_wanted());
        let task = thread.spawn("opening a file", move |ticket| {
            let scene = match reason {
                LoadReason::RestoreAutosave(path) => Scene::from_text(&source.save_path(&current), &read_text(&path)?)?,
                LoadReason::Opened(_) | LoadReason::ChangedOnDisk => source.load()?,
            };
            anyhow::ensure!(!ticket.is_cancelled(), "another file was opened");
            scene.warnings.iter().for_each(|warning| log::warn!("{warning}"));
            if is_same_file && scene.differs_only_in_edits(&current) {
                return Ok(LoadedScene::EditsOnly(scene.into()));
            }
            Ok(LoadedScene::NewWorld(PreparedWorld::new(scene, &launch, &gpu, format, quality)?.into()))
        });
        self.running = Some(RunningLoad { request, task, _thread: thread });
        Ok(())
    }

    /// Cancels the running load, if there is one, and returns its request.
    pub(super) fn cancel(&mut self) -> Option<LoadRequest> {
        self.running.take().map(|load| load.request)
    }

    /// Returns the request and the result of a load that has finished, without waiting.
    pub(super) fn poll(&mut self) -> Option<(LoadRequest, Result<LoadedScene>)> {
        let outcome = self.running.as_ref()?.task.poll()?;
        Some((self.running.take()?.request, outcome.map_err(anyhow::Error::from).flatten()))
    }
}
