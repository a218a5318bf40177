//! Keeping the user's work: saving the scene, a copy of it against a crash, and noticing when its file changes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;

use super::OpenWindow;
use super::loading::Occasion;
use crate::app::preferences;
use crate::app::source::Source;
use crate::app::ui::{Answer, Question};
use crate::roads::Edits;
use crate::world::pool::{Pool, Task};

/// When a file was last written, and its length.
type Stamp = (SystemTime, u64);

pub(super) struct Filing {
    /// Of the source's file, as it was read or saved.
    stamp: Option<Stamp>,
    /// What the copy holds or is about to. None while there is none of ours.
    copied: Option<Arc<Edits>>,
    copying: Option<Task<Result<()>>>,
    /// One thread, so that copies are written and removed in order.
    clerk: Pool,
}

fn stamp(source: &Source) -> Option<Stamp> {
    let facts = source.path()?.metadata().ok()?;
    Some((facts.modified().ok()?, facts.len()))
}

/// Where a source's unsaved work is kept.
fn copy_of(source: &Source) -> Option<PathBuf> {
    let whole = source.path().map(|path| path.canonicalize().unwrap_or_else(|_| path.to_owned())).unwrap_or_default();
    // FNV-1a, which unlike the standard hash will always give the same.
    let bytes = whole.as_os_str().as_encoded_bytes().iter();
    let hash =
        bytes.fold(0xCBF2_9CE4_8422_2325_u64, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3));
    Some(preferences::folder()?.join("unsaved").join(format!("{hash:016x}.toml")))
}

fn remove(copy: &Path) -> Result<()> {
    if copy.exists() { Ok(std::fs::remove_file(copy)?) } else { Ok(()) }
}

impl Filing {
    pub(super) fn new() -> std::io::Result<Self> {
        Ok(Self { stamp: None, copied: None, copying: None, clerk: Pool::new(1)? })
    }
}

impl OpenWindow {
    pub(super) fn is_unsaved(&self) -> bool {
        self.session.undo.is_unsaved(&self.session.world)
    }

    /// Call when another file has been opened.
    pub(super) fn attend_to_source(&mut self) {
        (self.filing.stamp, self.filing.copied) = (stamp(&self.source), None);
        self.interface.question = copy_of(&self.source).filter(|copy| copy.exists()).map(|_| Question::Restore);
    }

    /// Call once a frame. Never waits.
    pub(super) fn keep_copy(&mut self) {
        if let Some(outcome) = self.filing.copying.as_ref().and_then(Task::poll) {
            self.filing.copying = None;
            if let Err(error) = outcome.map_err(anyhow::Error::from).flatten() {
                self.interface.announce(format!("Unsaved edits would not survive a crash: {error:#}"));
            }
        }
        let scene = Arc::clone(self.session.world.scene());
        let wanted = self.is_unsaved().then(|| Arc::clone(&scene.edits));
        if wanted.as_ref().map(Arc::as_ptr) == self.filing.copied.as_ref().map(Arc::as_ptr) {
            return;
        }
        let (copy, source, is_wanted) = (copy_of(&self.source), self.source.clone(), wanted.is_some());
        self.filing.copied = wanted;
        self.filing.copying = Some(self.filing.clerk.spawn("keeping unsaved work", move |_| match copy {
            Some(copy) if is_wanted => preferences::store(&copy, &scene.text_for(&source.place_to_save(&scene))?),
            Some(copy) => remove(&copy),
            None => anyhow::bail!("there is no configuration folder"),
        }));
    }

    /// Blocks until the copy is up to date.
    pub(super) fn finish_filing(&mut self) {
        self.keep_copy();
        if let Some(Err(error)) = self.filing.copying.take().map(|task| task.wait()?) {
            log::warn!("{error:#}");
        }
    }

    pub(super) fn look_at_file(&mut self) {
        // An editor may remove a file for a moment as it saves it.
        let now = stamp(&self.source).filter(|_| self.interface.question.is_none() && self.opening.is_none());
        if now.is_some() && std::mem::replace(&mut self.filing.stamp, now) != now {
            if self.is_unsaved() { self.ask(Question::Reload) } else { self.answer(Question::Reload, Answer::Yes) }
        }
    }

    /// Returns whether it was saved.
    pub(super) fn save_scene(&mut self) -> bool {
        let scene = Arc::clone(self.session.world.scene());
        let path = self.source.place_to_save(&scene);
        if let Err(error) = scene.save(&path) {
            self.refuse("The scene was not saved", &error.into());
            return false;
        }
        self.session.undo.mark_saved(&self.session.world);
        self.finish_filing();
        self.interface.announce(format!("Saved {}", path.display()));
        // The file now has all that the command line set.
        self.source = Source::saved_at(path);
        self.filing.stamp = stamp(&self.source);
        true
    }

    pub(super) fn ask_to_quit(&mut self) {
        if self.is_unsaved() { self.ask(Question::Quit) } else { self.is_done = true }
    }

    fn ask(&mut self, question: Question) {
        self.capture_mouse(false);
        self.interface.question = Some(question);
    }

    pub(super) fn answer(&mut self, question: Question, answer: Answer) {
        match (question, answer, copy_of(&self.source)) {
            (Question::Quit, Answer::Yes, _) => self.is_done = self.save_scene(),
            (Question::Quit, Answer::No, _) => {
                self.session.undo.mark_saved(&self.session.world);
                self.is_done = true;
            }
            (Question::Reload, Answer::Yes, _) => self.start_opening(self.source.clone(), Occasion::ChangedOnDisk),
            (Question::Restore, Answer::Yes, Some(copy)) => {
                self.start_opening(self.source.clone(), Occasion::Restored(copy))
            }
            (Question::Restore, Answer::No, Some(copy)) => {
                self.filing.copying = Some(self.filing.clerk.spawn("discarding unsaved work", move |_| remove(&copy)))
            }
            _ => {}
        }
    }
}
