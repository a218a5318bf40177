//! The scene file that the window has open: saving it, autosaving it, reloading it, and replacing it with another file.

use std::path::{Path, PathBuf};

use super::autosave::{Autosave, autosave_path};
use super::file_watcher::FileWatcher;
use super::scene_loader::{LoadReason, LoadRequest, LoadedScene, SceneLoader};
use crate::app::session::Session;
use crate::app::source::{SceneSource, file_name};
use crate::app::ui::{Interface, Question};
use crate::app::undo::UndoHistory;
use crate::formats::lowercase_extension;

const LOAD_ERROR_TITLE: &str = "The file was not opened";
const SAVE_ERROR_TITLE: &str = "The scene was not saved";

pub(super) struct OpenSceneFile {
    source: SceneSource,
    watcher: FileWatcher,
    autosave: Autosave,
    loader: SceneLoader,
}

impl OpenSceneFile {
    /// Tracks a `source` that is already loaded, and offers to restore its autosave if an earlier run left one.
    pub(super) fn new(source: SceneSource, loader: SceneLoader, interface: &mut Interface) -> std::io::Result<Self> {
        offer_autosave(&source, interface);
        Ok(Self { watcher: FileWatcher::new(source.path()), autosave: Autosave::new()?, loader, source })
    }

    /// The window's title, which has the file's name and marks unsaved edits.
    pub(super) fn title(&self, session: &Session) -> String {
        self.source.title(has_unsaved_edits(session))
    }

    /// Saves the scene, tells the user the outcome, and returns whether it was saved.
    pub(super) fn save(&mut self, session: &mut Session, interface: &mut Interface) -> bool {
        self.save_to(self.save_path(session), session, interface)
    }

    /// Saves the scene under a name that the user has chosen, with `.toml` added if it is missing.
    pub(super) fn save_as(&mut self, chosen: PathBuf, session: &mut Session, interface: &mut Interface) {
        let path =
            if lowercase_extension(&chosen) == "toml" { chosen.clone() } else { chosen.with_added_extension("toml") };
        // The dialog has asked only about replacing the name that was typed.
        if path != chosen && path.exists() {
            let error = anyhow::anyhow!("{} exists: choose that name itself to replace it", path.display());
            return report_error(SAVE_ERROR_TITLE, &error, interface);
        }
        self.save_to(path, session, interface);
    }

    /// The file that is open, or the name of the example.
    pub(super) fn path(&self) -> Option<&Path> {
        self.source.path()
    }

    pub(super) fn save_path(&self, session: &Session) -> PathBuf {
        self.source.save_path(session.world.scene())
    }

    fn save_to(&mut self, path: PathBuf, session: &mut Session, interface: &mut Interface) -> bool {
        if let Err(error) = session.world.scene().save(&path) {
            report_error(SAVE_ERROR_TITLE, &error.into(), interface);
            return false;
        }
        session.undo.mark_saved(&session.world);
        self.flush_autosave(session, interface);
        interface.messages.announce(format!("Saved {}", path.display()));
        // The saved file includes the command line's overrides, so the new source needs none.
        self.source = SceneSource::saved_at(path);
        self.watcher = FileWatcher::new(self.source.path());
        true
    }

    /// Brings the autosave up to date in the background. The window calls this once a frame.
    pub(super) fn update_autosave(&mut self, session: &Session, interface: &mut Interface) {
        if let Some(error) = self.autosave.take_error() {
            interface.messages.announce(format!("Unsaved edits would not survive a crash: {error:#}"));
        }
        self.autosave.update(&self.source, session.world.scene(), has_unsaved_edits(session));
    }

    /// Blocks until the autosave is up to date.
    pub(super) fn flush_autosave(&mut self, session: &Session, interface: &mut Interface) {
        self.update_autosave(session, interface);
        self.autosave.wait();
    }

    pub(super) fn restore_autosave(&mut self, session: &Session, interface: &mut Interface) {
        if let Some(reason) = autosave_path(&self.source).map(LoadReason::RestoreAutosave) {
            self.start_loading(LoadRequest { source: self.source.clone(), reason }, session, interface);
        }
    }

    pub(super) fn discard_autosave(&mut self) {
        self.autosave.discard(&self.source);
    }

    /// Reloads the scene if its file has changed on disk, or asks the user first if there are unsaved edits.
    pub(super) fn reload_if_changed(&mut self, session: &Session, interface: &mut Interface) {
        if interface.dialogs.question().is_some() || self.loader.is_loading() || !self.watcher.poll() {
            return;
        }
        if has_unsaved_edits(session) {
            interface.dialogs.set_question(Some(Question::Reload));
        } else {
            self.reload(session, interface);
        }
    }

    pub(super) fn reload(&mut self, session: &Session, interface: &mut Interface) {
        let request = LoadRequest { source: self.source.clone(), reason: LoadReason::ChangedOnDisk };
        self.start_loading(request, session, interface);
    }

    /// Starts loading a file that was chosen, or dropped on the window.
    ///
    /// Files that are dropped together, such as a map and its elevation, arrive one by one. Each is therefore added to
    /// the source that is still loading.
    pub(super) fn open_file(&mut self, file: &Path, session: &Session, interface: &mut Interface) {
        let source = self.loader.cancel().map_or_else(|| self.source.clone(), |request| request.source);
        let request = LoadRequest { source: source.with_dropped(file), reason: LoadReason::Opened(file_name(file)) };
        self.start_loading(request, session, interface);
    }

    /// Starts loading a file or an example, or else the endless country.
    pub(super) fn open_scene(&mut self, path: Option<PathBuf>, session: &Session, interface: &mut Interface) {
        let reason = LoadReason::Opened(path.as_deref().map_or("the endless country".into(), file_name));
        self.start_loading(LoadRequest { source: self.source.clone().with_scene(path), reason }, session, interface);
    }

    /// Restarts any running load after the GPU has been reopened, because its renderer belongs to the lost device.
    pub(super) fn restart_loading(
        &mut self,
        format: wgpu::TextureFormat,
        session: &Session,
        interface: &mut Interface,
    ) {
        self.loader.set_surface_format(format);
        if let Some(request) = self.loader.cancel() {
            self.start_loading(request, session, interface);
        }
    }

    /// Puts a scene that has finished loading into the session, without waiting.
    ///
    /// Returns whether the world was replaced, which also restarts the interface.
    pub(super) fn finish_loading(&mut self, session: &mut Session, interface: &mut Interface) -> bool {
        let Some((LoadRequest { source, reason }, outcome)) = self.loader.poll() else { return false };
        interface.dialogs.set_loading_file(None);
        let had_unsaved_edits = has_unsaved_edits(session);
        if matches!(reason, LoadReason::Opened(_)) {
            self.flush_autosave(session, interface);
        }
        let is_new_world = matches!(outcome, Ok(LoadedScene::NewWorld(_)));
        match outcome {
            Ok(LoadedScene::EditsOnly(scene)) => session.world.simulation_mut().adopt(*scene),
            Ok(LoadedScene::NewWorld(world)) => {
                session.replace(*world);
                interface.restart(session);
            }
            Err(error) => {
                report_error(LOAD_ERROR_TITLE, &error, interface);
                return false;
            }
        }
        let is_restored = matches!(reason, LoadReason::RestoreAutosave(_));
        session.undo = UndoHistory::new((!is_restored).then(|| session.world.scene().revision()));
        self.source = source;
        interface.dialogs.clear_error();
        match reason {
            LoadReason::Opened(_) => {
                self.watcher = FileWatcher::new(self.source.path());
                self.autosave.detach();
                offer_autosave(&self.source, interface);
                if had_unsaved_edits {
                    interface.messages.announce("The last scene's unsaved edits are kept until it is opened again");
                }
            }
            LoadReason::ChangedOnDisk => interface.messages.announce("The scene changed on disk and has been reloaded"),
            LoadReason::RestoreAutosave(_) => interface.messages.announce("The unsaved edits have been restored"),
        }
        is_new_world
    }

    fn start_loading(&mut self, request: LoadRequest, session: &Session, interface: &mut Interface) {
        if let LoadReason::Opened(name) = &request.reason {
            interface.dialogs.set_loading_file(Some(name.clone()));
        }
        if let Err(error) = self.loader.start(request, session) {
            report_error(LOAD_ERROR_TITLE, &error.into(), interface);
        }
    }
}

fn has_unsaved_edits(session: &Session) -> bool {
    session.undo.is_unsaved(&session.world)
}

/// Asks the user whether to restore the autosave of `source`, if it has one. Any earlier question is withdrawn.
fn offer_autosave(source: &SceneSource, interface: &mut Interface) {
    let has_autosave = autosave_path(source).is_some_and(|path| path.exists());
    interface.dialogs.set_question(has_autosave.then_some(Question::Restore));
}

/// Logs an error, and shows it in a dialog in place of any dialog about a loading file.
fn report_error(title: &'static str, error: &anyhow::Error, interface: &mut Interface) {
    log::error!("{error:#}");
    interface.dialogs.set_loading_file(None);
    interface.dialogs.set_error(title, format!("{error:#}"));
}
