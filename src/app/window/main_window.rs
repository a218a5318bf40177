//! The main window: the order of the work in a frame, and the routing of events and requests to the window's parts.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use glam::DVec2;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Window};

use super::adaptive_quality::AdaptiveQuality;
use super::capture_writer::CaptureWriter;
use super::exporter::Exporter;
#[cfg(feature = "fault-injection")]
use super::fault_injection::FaultInjector;
use super::file_dialog::{DialogOutcome, FileDialogs, FilePurpose};
use super::frame_log::describe_frame;
use super::frame_pacer::{FramePacer, WindowActivity};
use super::input_router::InputRouter;
use super::keyboard_layout::system_key_labels;
use super::preference_store::PreferenceStore;
use super::scene_file::OpenSceneFile;
use super::scene_loader::SceneLoader;
use super::shader_watcher::ShaderWatcher;
use super::swap_chain::SwapChain;
use crate::app::clock::FrameClock;
use crate::app::launch::Launch;
use crate::app::profiler::WAITING_SCOPE;
use crate::app::session::Session;
use crate::app::source::SceneSource;
use crate::app::stage::PreparedWorld;
use crate::app::toggles::Toggle;
use crate::app::ui::{Answer, Interface, Question, UserRequest};
use crate::render::{DrawOptions, GpuChoice, GpuError, Offscreen};
use crate::timing;

/// The time between checks for a changed scene file, changed shaders and changed preferences.
const CHANGE_POLL_INTERVAL: Duration = Duration::from_millis(500);
/// A GPU that fails again within this time of being reopened ends the program.
const MIN_GPU_RECOVERY_INTERVAL: Duration = Duration::from_secs(10);

/// A window that is on the screen, and what it was opened with.
pub(super) struct OpenWindow {
    pub swap_chain: SwapChain,
    pub window: Arc<Window>,
    pub preferences: PreferenceStore,
    pub source: SceneSource,
    pub launch: Launch,
}

pub(super) struct MainWindow {
    session: Session,
    scene_file: OpenSceneFile,
    interface: Interface,
    input: InputRouter,
    /// The texture for the next frame. It is declared before the swap chain, which must outlive it.
    next_texture: Option<wgpu::SurfaceTexture>,
    swap_chain: SwapChain,
    window: Arc<Window>,
    preferences: PreferenceStore,
    shader_watcher: ShaderWatcher,
    captures: CaptureWriter,
    file_dialogs: FileDialogs,
    exporter: Exporter,
    #[cfg(feature = "fault-injection")]
    faults: FaultInjector,
    /// The command line's choice of GPU, kept for reopening a lost device.
    gpu_choice: GpuChoice,
    frame_clock: FrameClock,
    title: String,
    is_occluded: bool,
    pacer: FramePacer,
    adaptive_quality: AdaptiveQuality,
    last_change_poll: Instant,
    last_gpu_recovery: Option<Instant>,
    should_close: bool,
}

impl MainWindow {
    pub(super) fn new(
        OpenWindow { swap_chain, window, preferences, source, launch }: OpenWindow,
        world: PreparedWorld,
    ) -> Result<Self> {
        let (gpu, format, title) = (swap_chain.gpu(), swap_chain.format(), source.title(false));
        let mut session = Session::new(world, &launch, gpu);
        session.camera.speed_m_s = preferences.current.flying_speed_m_s;
        session.draw_options = session.draw_options.for_real_time();
        let mut interface = Interface::new(&session);
        interface.key_labels = system_key_labels().unwrap_or_default();
        Ok(Self {
            scene_file: OpenSceneFile::new(source, SceneLoader::new(launch.workers, format), &mut interface)?,
            input: InputRouter::new(&window, &interface, gpu),
            shader_watcher: ShaderWatcher::new(&session),
            captures: CaptureWriter::default(),
            file_dialogs: FileDialogs::default(),
            exporter: Exporter::new()?,
            next_texture: None,
            #[cfg(feature = "fault-injection")]
            faults: FaultInjector::default(),
            pacer: FramePacer::new(launch.max_frames_per_s, Instant::now()),
            adaptive_quality: AdaptiveQuality::new(&launch),
            gpu_choice: launch.gpu,
            session,
            interface,
            swap_chain,
            window,
            preferences,
            frame_clock: FrameClock::default(),
            title,
            is_occluded: false,
            last_change_poll: Instant::now(),
            last_gpu_recovery: None,
            should_close: false,
        })
    }

    /// Blocks until the autosave, the preferences and any screenshots, traces and exports are on disk, then closes the
    /// window.
    pub(super) fn close(mut self) {
        self.scene_file.flush_autosave(&self.session, &mut self.interface);
        self.preferences.flush(&self.session.camera);
        self.captures.flush(self.session.world.pool());
        self.exporter.flush();
    }

    pub(super) fn should_close(&self) -> bool {
        self.should_close
    }

    /// The time before which the window needs no redraw, if that is still to come.
    pub(super) fn idle_until(&self) -> Option<Instant> {
        Some(self.pacer.next_frame()).filter(|&until| Instant::now() < until)
    }

    pub(super) fn request_redraw(&self) {
        self.window.request_redraw();
    }

    /// Handles any window event but a redraw.
    pub(super) fn handle_event(&mut self, event: &WindowEvent) {
        #[cfg(feature = "fault-injection")]
        self.faults.handle_event(event);
        self.pacer.note_event(Instant::now());
        if let WindowEvent::Focused(has_focus) = event {
            self.pacer.set_focus(*has_focus);
        }
        // The window may now be on another display.
        if matches!(event, WindowEvent::Moved(_) | WindowEvent::Resized(_) | WindowEvent::Focused(true))
            && let Some(millihertz @ 1..) = self.window.current_monitor().and_then(|it| it.refresh_rate_millihertz())
        {
            self.session.profiler.budget_ms = 1e6 / f64::from(millihertz);
        }
        match event {
            WindowEvent::CloseRequested => self.request_quit(),
            WindowEvent::Destroyed => self.should_close = true,
            WindowEvent::Occluded(is_occluded) => self.is_occluded = *is_occluded,
            WindowEvent::HoveredFile(_) => self.interface.dialogs.set_file_hovering(true),
            WindowEvent::HoveredFileCancelled => self.interface.dialogs.set_file_hovering(false),
            WindowEvent::DroppedFile(file) => {
                self.interface.dialogs.set_file_hovering(false);
                self.scene_file.open_file(file, &self.session, &mut self.interface);
            }
            _ => {
                let (toggles, preferences) = (&mut self.session.toggles, &mut self.preferences.current);
                self.input.handle_event(event, &mut self.interface, toggles, preferences);
            }
        }
    }

    /// Handles raw mouse motion, in the device's counts to the right and down.
    pub(super) fn handle_mouse_motion(&mut self, counts: DVec2) {
        if self.input.is_mouse_captured() {
            self.pacer.note_event(Instant::now());
        }
        self.input.handle_mouse_motion(counts);
    }

    /// Makes one frame: advances the session, lays out the interface, draws and presents. It then waits for the
    /// display, so that the input which arrives during that wait reaches the next frame.
    pub(super) fn redraw(&mut self) -> Result<()> {
        self.pacer.start_frame(Instant::now());
        if self.pacer.has_rested() {
            self.session.profiler.restart_frame();
            self.adaptive_quality.skip_recent_frames();
        }
        self.finish_loading();
        let is_hidden = self.is_occluded || self.window.is_minimized() == Some(true);
        if !is_hidden && self.next_texture.is_none() {
            self.next_texture = self.swap_chain.acquire()?;
            self.session.profiler.restart_frame();
        }
        let Some(texture) = self.next_texture.take_if(|_| !is_hidden) else {
            self.pacer.end_frame(WindowActivity::Hidden);
            self.frame_clock = FrameClock::default();
            log::trace!("idle");
            return Ok(());
        };
        let size = [texture.texture.width(), texture.texture.height()];
        self.draw_frame(&texture.texture.create_view(&Default::default()), size);
        {
            let _scope = timing::scope(WAITING_SCOPE);
            self.window.pre_present_notify();
            self.swap_chain.gpu().queue.present(texture);
        }
        {
            let _scope = timing::scope("files");
            self.handle_requests(size)?;
            self.input.set_at_wheel(self.session.driver.is_at_wheel());
            self.update_between_frames();
        }
        self.swap_chain.gpu().check_for_failure()?;
        {
            let _scope = timing::scope(WAITING_SCOPE);
            self.next_texture = self.swap_chain.acquire()?;
        }
        self.session.end_frame();
        self.pacer.end_frame(self.activity());
        let cap_ms = timing::milliseconds(self.pacer.min_interval);
        self.adaptive_quality.update(&mut self.session, &mut self.preferences.current, cap_ms);
        // While a window is dragged on Windows, the event loop never gets as far as asking for the next redraw.
        if self.idle_until().is_none() {
            self.request_redraw();
        }
        log::trace!(
            "frame {}",
            describe_frame(&self.session, &self.interface, (&self.window, &self.preferences.current), size)
        );
        Ok(())
    }

    fn is_profiling(&self) -> bool {
        self.session.toggles.is_on(Toggle::Profiler) || self.session.profiler.trigger.is_some()
    }

    fn activity(&self) -> WindowActivity {
        let Session { toggles, camera, hash_grid, .. } = &self.session;
        let is_playing = hash_grid.playback.is_some() || Toggle::TOOLS.into_iter().any(|tool| toggles.is_on(tool));
        if self.is_profiling() || toggles.is_on(Toggle::FrameRate) {
            WindowActivity::Profiled
        } else if toggles.is_on(Toggle::Pause) && !camera.is_moving() && !is_playing && self.session.progress() >= 1.0 {
            WindowActivity::Still
        } else {
            WindowActivity::Moving
        }
    }

    fn draw_frame(&mut self, target: &wgpu::TextureView, size: [u32; 2]) {
        let frame_s = self.frame_clock.lap_s();
        #[cfg(feature = "fault-injection")]
        self.faults.inject(&mut self.swap_chain, &mut self.gpu_choice, &mut self.session, &mut self.adaptive_quality);
        let controls = self.input.take_controls(&self.preferences.current);
        #[cfg(feature = "gamepad")]
        let controls = self.input.with_gamepad(controls, &mut self.interface, frame_s);
        self.session.drive(&controls.0, frame_s);
        self.session.advance(&controls.1, frame_s);
        let overlay = {
            let _scope = timing::scope("interface");
            let (input, is_mouse_captured) = (self.input.take_egui_input(), self.input.is_mouse_captured());
            let (overlay, output) =
                self.interface.run(input, is_mouse_captured, &mut self.session, &mut self.preferences.current);
            self.input.apply_egui_output(output);
            overlay
        };
        self.session.draw_options.splits_main_view = self.is_profiling();
        self.session.draw(Some(target), size, Some(overlay));
    }

    fn finish_loading(&mut self) {
        let _scope = timing::scope("files");
        if self.scene_file.finish_loading(&mut self.session, &mut self.interface) {
            self.input.reconnect(&self.interface, self.swap_chain.gpu());
        }
    }

    /// Reopens the GPU if `error` is a GPU failure, such as a waking laptop causes. Any other error is returned.
    pub(super) fn recover_from_gpu_error(&mut self, event_loop: &ActiveEventLoop, error: anyhow::Error) -> Result<()> {
        let last = self.last_gpu_recovery.replace(Instant::now());
        if !error.is::<GpuError>() || last.is_some_and(|last| last.elapsed() < MIN_GPU_RECOVERY_INTERVAL) {
            return Err(error);
        }
        log::warn!("{error}; opening it again");
        self.next_texture = None;
        self.swap_chain.release_surface();
        self.swap_chain = SwapChain::new(event_loop, &self.window, &self.gpu_choice)?;
        self.session.switch_gpu(self.swap_chain.gpu(), self.swap_chain.format());
        self.interface.restart(&self.session);
        self.input.reconnect(&self.interface, self.swap_chain.gpu());
        self.scene_file.restart_loading(self.swap_chain.format(), &self.session, &mut self.interface);
        Ok(())
    }

    /// Carries out what the user asked for during the frame. `size` is the frame's size in pixels.
    fn handle_requests(&mut self, size: [u32; 2]) -> Result<()> {
        for request in self.interface.take_requests() {
            match request {
                UserRequest::SaveScreenshot => self.save_screenshot(size)?,
                UserRequest::SaveTrace => self.save_trace(),
                UserRequest::StepTraffic => self.session.single_step(),
                UserRequest::ToggleFullscreen => {
                    self.window
                        .set_fullscreen(self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
                }
                UserRequest::Answer(question, answer) => self.handle_answer(question, answer),
                // An open question blocks the requests that change or save the scene.
                _ if self.interface.dialogs.question().is_some() => {}
                UserRequest::Undo => self.session.undo.undo(&mut self.session.world),
                UserRequest::Redo => self.session.undo.redo(&mut self.session.world),
                UserRequest::SaveScene => drop(self.scene_file.save(&mut self.session, &mut self.interface)),
                UserRequest::OpenScene(path) => self.scene_file.open_scene(path, &self.session, &mut self.interface),
                UserRequest::OpenFile => self.ask_for_file(FilePurpose::Open),
                UserRequest::SaveSceneAs => self.ask_for_file(FilePurpose::SaveAs),
                UserRequest::Export => self.ask_for_file(FilePurpose::Export),
                UserRequest::Drive(action) => {
                    self.session.perform(action, self.interface.inspected_vehicle(&self.session))
                }
                UserRequest::SaveDrive
                    if !self.session.world.simulation().whole_drive().iter().any(|(_, event)| event.is_for_car()) =>
                {
                    self.interface.messages.announce("There is no drive to save yet: X takes the wheel");
                }
                UserRequest::SaveDrive => self.ask_for_file(FilePurpose::SaveDrive),
                UserRequest::Quit => self.request_quit(),
            }
        }
        Ok(())
    }

    fn ask_for_file(&mut self, purpose: FilePurpose) {
        self.input.set_mouse_captured(false);
        self.file_dialogs.open(purpose, &self.scene_file.save_path(&self.session));
    }

    fn handle_chosen_file(&mut self, outcome: DialogOutcome) {
        let (scene_file, session, interface) = (&mut self.scene_file, &mut self.session, &mut self.interface);
        match outcome {
            DialogOutcome::Chosen(FilePurpose::Open, path) => scene_file.open_file(&path, session, interface),
            DialogOutcome::Chosen(FilePurpose::SaveAs, path) => scene_file.save_as(path, session, interface),
            DialogOutcome::Chosen(FilePurpose::Export, path) => self.exporter.start(path, session, interface),
            DialogOutcome::Chosen(FilePurpose::SaveDrive, path) => self.exporter.save_drive(path, session),
            DialogOutcome::Unavailable => {
                interface.dialogs.set_error("There is no file dialog", "Install xdg-desktop-portal or zenity.".into());
            }
        }
    }

    fn handle_answer(&mut self, question: Question, answer: Answer) {
        let (scene_file, session, interface) = (&mut self.scene_file, &mut self.session, &mut self.interface);
        match (question, answer) {
            (Question::Quit, Answer::Yes) => self.should_close = scene_file.save(session, interface),
            (Question::Quit, Answer::No) => {
                // Edits that count as saved have their autosave removed when the window closes.
                session.undo.mark_saved(&session.world);
                self.should_close = true;
            }
            (Question::Reload, Answer::Yes) => scene_file.reload(session, interface),
            (Question::Restore, Answer::Yes) => scene_file.restore_autosave(session, interface),
            (Question::Restore, Answer::No) => scene_file.discard_autosave(),
            (Question::Reload, Answer::No) | (_, Answer::Cancel) => {}
        }
    }

    /// Closes the window, or asks the user first if there are unsaved edits.
    fn request_quit(&mut self) {
        if self.session.undo.is_unsaved(&self.session.world) {
            self.interface.dialogs.set_question(Some(Question::Quit));
        } else {
            self.should_close = true;
        }
    }

    /// Keeps the user's files, the shaders and the window's title up to date, without waiting for a worker.
    fn update_between_frames(&mut self) {
        self.scene_file.update_autosave(&self.session, &mut self.interface);
        self.captures.announce_finished(&mut self.interface.messages);
        self.exporter.announce_finished(&mut self.interface);
        self.file_dialogs.poll().into_iter().for_each(|outcome| self.handle_chosen_file(outcome));
        self.preferences.note_open_file(self.scene_file.path());
        let title = self.scene_file.title(&self.session);
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        if self.last_change_poll.elapsed() >= CHANGE_POLL_INTERVAL {
            self.last_change_poll = Instant::now();
            self.scene_file.reload_if_changed(&self.session, &mut self.interface);
            self.shader_watcher.reload_if_changed(&mut self.session, &mut self.interface);
            self.preferences.update(&self.window, &self.session.camera);
        }
        // The user needs the mouse pointer to answer a question.
        if self.interface.dialogs.question().is_some() && self.input.is_mouse_captured() {
            self.input.set_mouse_captured(false);
        }
    }

    /// Draws the view again offscreen, with no interface but a map's credit, and saves it as a PNG.
    fn save_screenshot(&mut self, size: [u32; 2]) -> Result<()> {
        let gpu = self.swap_chain.gpu();
        let target = Offscreen::with_format(gpu, size, self.swap_chain.format())?;
        let credit = self.interface.map_credit_overlay(self.input.take_egui_input(), &self.session);
        let exact = DrawOptions { render_scale: self.adaptive_quality.fixed_scale, ..DrawOptions::default() };
        let usual = std::mem::replace(&mut self.session.draw_options, exact);
        self.session.draw(Some(&target.view), size, credit);
        self.session.draw_options = usual;
        self.captures.save_screenshot(size, target.read(gpu)?, self.session.world.pool());
        Ok(())
    }

    /// Saves the profiler's frozen timeline as a trace file.
    fn save_trace(&mut self) {
        if let Some(capture) = &self.session.profiler.capture {
            self.captures.save_trace(capture.trace_spans(), self.session.world.pool());
        }
    }
}
