//! What the window does between frames: the user's requests, and a look now and then at what may have changed.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::OpenWindow;
use crate::app::preferences::{self, Preferences};
use crate::app::ui::Request;
use crate::formats::{FormatError, OutputFile, numbered_path, unwritable, write_png};
use crate::render::{Offscreen, ShaderFiles};
use crate::timing::write_chrome_trace;
use crate::world::pool::Task;

const ROUND_TIME: Duration = Duration::from_millis(500);

pub(super) struct Chores {
    last_round: Instant,
    /// As on disk. None if they could not be read or written, and so are left alone.
    stored: Option<Preferences>,
    /// As at the last round. They are stored once they have stopped changing.
    lately: Preferences,
    /// Whether the window's size is the user's own choice, and not the command line's.
    remembers_size: bool,
    shaders: ShaderFiles,
    title: String,
    /// The files that workers are writing.
    saving: Vec<(PathBuf, Task<Result<(), FormatError>>)>,
}

impl Chores {
    pub(super) fn new(stored: Option<Preferences>, remembers_size: bool, shaders: ShaderFiles) -> Self {
        let lately = stored.clone().unwrap_or_default();
        Self {
            last_round: Instant::now(),
            stored,
            lately,
            remembers_size,
            shaders,
            title: String::new(),
            saving: Vec::new(),
        }
    }
}

pub(super) fn stored_preferences() -> Option<Preferences> {
    Preferences::load(&preferences::folder()?)
        .inspect_err(|error| log::warn!("{error:#}; the settings are left as they are, and not used"))
        .ok()
}

impl OpenWindow {
    /// `size` is the view's.
    pub(super) fn do_chores(&mut self, size: [u32; 2]) -> Result<()> {
        for request in std::mem::take(&mut self.interface.requests) {
            match request {
                Request::Screenshot => self.save_screenshot(size)?,
                Request::Trace => self.save_trace(),
                Request::Step => self.session.single_step(),
                Request::Answer(question, answer) => self.answer(question, answer),
                _ if self.interface.question.is_some() => {}
                Request::Undo => self.session.undo.undo(&mut self.session.world),
                Request::Redo => self.session.undo.redo(&mut self.session.world),
                Request::Save => drop(self.save_scene()),
                Request::Quit => self.ask_to_quit(),
            }
        }
        self.keep_copy();
        self.report_saved();
        let title = self.source.title(self.is_unsaved());
        if title != self.chores.title {
            self.window.set_title(&title);
            self.chores.title = title;
        }
        if self.chores.last_round.elapsed() >= ROUND_TIME {
            self.chores.last_round = Instant::now();
            self.look_at_file();
            self.look_at_shaders();
            self.remember_preferences(false);
        }
        Ok(())
    }

    /// Blocks until all that the user would miss is on disk.
    pub(super) fn finish_chores(&mut self) {
        self.finish_filing();
        self.remember_preferences(true);
        for (_, task) in std::mem::take(&mut self.chores.saving) {
            let pool = self.session.world.pool();
            pool.excuse(task.wait()).map(|written| pool.excuse(written));
        }
    }

    fn remember_preferences(&mut self, is_last_chance: bool) {
        let now = &mut self.interface.preferences;
        now.flying_speed_m_s = self.session.camera.speed_m_s;
        if self.chores.remembers_size && !is_last_chance {
            now.maximised = self.window.is_maximized();
            if !now.maximised {
                now.note_window_size(self.window.inner_size().to_logical::<f64>(self.window.scale_factor()).into());
            }
        }
        let is_steady = std::mem::replace(&mut self.chores.lately, now.clone()) == *now || is_last_chance;
        if let Some(folder) = preferences::folder()
            .filter(|_| is_steady && self.chores.stored.as_ref().is_some_and(|stored| stored != now))
        {
            self.chores.stored =
                now.save(&folder).inspect_err(|error| log::warn!("{error:#}")).ok().map(|()| now.clone());
        }
    }

    fn look_at_shaders(&mut self) {
        if let Some(shaders) =
            ShaderFiles::CAN_CHANGE.then(ShaderFiles::read).filter(|shaders| *shaders != self.chores.shaders)
        {
            self.chores.shaders = shaders.clone();
            self.session.rehearse(self.session.quality_wanted(), shaders);
            (self.interface.refusal, self.interface.task) = (None, Some("Compiling the shaders"));
        }
    }

    /// Draws the view again, with only the map's credit.
    fn save_screenshot(&mut self, size: [u32; 2]) -> Result<()> {
        let target = Offscreen::with_format(&self.surface.gpu, size, self.surface.format())?;
        let credit = self.interface.credit_alone(self.egui_input.take_egui_input(&self.window), &self.session);
        self.session.draw(Some(&target.view), size, credit);
        let pixels = target.read(&self.surface.gpu)?;
        self.save_numbered(["screenshot", "png"], move |path| write_png(path, size, &pixels));
        Ok(())
    }

    fn save_trace(&mut self) {
        let Some(spans) = self.session.timeline.frozen.as_ref().map(|frozen| frozen.spans.clone()) else { return };
        self.save_numbered(["trace", "json"], move |path| {
            let mut file = OutputFile::create(path)?;
            write_chrome_trace(&spans, &mut file).map_err(|error| unwritable(path, error))?;
            file.finish()
        });
    }

    fn save_numbered(
        &mut self,
        [stem, extension]: [&str; 2],
        write: impl FnOnce(&Path) -> Result<(), FormatError> + Send + 'static,
    ) {
        let path =
            numbered_path(stem.as_ref(), extension, |path| self.chores.saving.iter().any(|(taken, _)| taken == path));
        self.chores
            .saving
            .push((path.clone(), self.session.world.pool().spawn("saving a file", move |_| write(&path))));
    }

    fn report_saved(&mut self) {
        self.chores.saving.retain(|(path, task)| {
            let message = match task.poll() {
                None => return true,
                Some(Ok(Ok(()))) => format!("Saved {}", path.display()),
                Some(Ok(Err(error))) => error.to_string(),
                Some(Err(error)) => error.to_string(),
            };
            self.interface.announce(message);
            false
        });
    }
}
