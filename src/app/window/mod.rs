//! The window and its hand-written loop: events in, one frame out for each redraw.

mod chores;
mod description;
mod events;
mod faults;
mod filing;
mod input;
mod loading;
mod surface;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use self::chores::Chores;
use self::filing::Filing;
use self::input::Input;
use self::loading::Opening;
use self::surface::Surface;
use super::clock::FrameClock;
use super::session::{Launch, Session};
use super::source::Source;
use super::ui::Interface;
use crate::formats::Scene;
use crate::render::{Gpu, GpuError, Quality};
use crate::timing;

/// How often a hidden window looks whether it can draw again.
const HIDDEN_POLL: Duration = Duration::from_millis(100);
/// A GPU that fails again this soon after being reopened is given up.
const RELAPSE_TIME: Duration = Duration::from_secs(10);
/// The window takes this much of the screen, up to a size in logical pixels.
const SCREEN_SHARE: f64 = 0.85;
const LARGEST_START: [f64; 2] = [1600.0, 900.0];

/// Runs until the window is closed. `scene` is what `source` holds, and `size` is in pixels.
pub(crate) fn run_window(scene: Scene, source: Source, launch: Launch, size: Option<[u32; 2]>) -> Result<()> {
    let event_loop = EventLoop::new().map_err(|error| {
        log::debug!("{error}");
        anyhow!("no display could be opened for the window; `switchback screenshot` and `simulate` need none")
    })?;
    let mut app = App { pending: Some(Pending { scene, source, launch, size }), open: None, outcome: Ok(()) };
    event_loop.run_app(&mut app).context("the display failed")?;
    app.outcome
}

/// What waits for the system's leave to make a window.
struct Pending {
    scene: Scene,
    source: Source,
    launch: Launch,
    size: Option<[u32; 2]>,
}

struct App {
    pending: Option<Pending>,
    open: Option<OpenWindow>,
    outcome: Result<()>,
}

impl App {
    fn stop(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        self.open.iter_mut().for_each(OpenWindow::finish_chores);
        (self.open, self.outcome) = (None, outcome);
        event_loop.exit();
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match self.pending.take().map(|pending| OpenWindow::new(event_loop, pending)) {
            Some(Ok(open)) => self.open = Some(open),
            Some(Err(error)) => self.stop(event_loop, Err(error)),
            None => {}
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested => open.ask_to_quit(),
            WindowEvent::Destroyed => open.is_done = true,
            WindowEvent::RedrawRequested => {
                if let Err(error) = open.redraw().or_else(|error| open.recover(event_loop, error)) {
                    self.stop(event_loop, Err(error));
                }
            }
            event => open.handle(&event),
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(open), DeviceEvent::MouseMotion { delta }) = (&mut self.open, event)
            && open.interface.mouse_captured
        {
            open.input.look(delta.into());
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(open) = &self.open else { return };
        if open.is_done {
            return self.stop(event_loop, Ok(()));
        }
        match open.rest_until.filter(|&until| Instant::now() < until) {
            Some(until) => event_loop.set_control_flow(ControlFlow::WaitUntil(until)),
            None => {
                event_loop.set_control_flow(ControlFlow::Wait);
                open.window.request_redraw();
            }
        }
    }
}

struct OpenWindow {
    session: Session,
    source: Source,
    launch: Launch,
    opening: Option<Opening>,
    interface: Interface,
    egui_input: egui_winit::State,
    surface: Surface,
    window: Arc<Window>,
    input: Input,
    frame_clock: FrameClock,
    is_occluded: bool,
    rest_until: Option<Instant>,
    last_recovery: Option<Instant>,
    chores: Chores,
    filing: Filing,
    is_fault_due: bool,
    is_done: bool,
}

impl OpenWindow {
    fn new(event_loop: &ActiveEventLoop, Pending { scene, source, launch, size }: Pending) -> Result<Self> {
        let (stored, remembers_size) = (chores::stored_preferences(), size.is_none());
        let preferences = stored.clone().unwrap_or_default();
        let size = size.map_or_else(
            || starting_size(event_loop, preferences.window_size),
            |size| PhysicalSize::<u32>::from(size).into(),
        );
        // It stays unseen until there is something to draw in it.
        let attributes = Window::default_attributes()
            .with_title(source.title(false))
            .with_inner_size(size)
            .with_maximized(remembers_size && preferences.maximised)
            .with_visible(false);
        let window = Arc::new(event_loop.create_window(attributes).context("the window could not be opened")?);
        let surface = Surface::new(event_loop, &window, &launch.gpu)?;
        let gpu = &surface.gpu;
        let mut session =
            Session::new(scene, &launch, gpu, surface.format(), launch.quality.unwrap_or(Quality::for_window(gpu)))?;
        session.camera.speed_m_s = preferences.flying_speed_m_s;
        let mut interface = Interface::new(&session);
        interface.preferences = preferences;
        let egui_input = egui_input(&interface, &window, gpu);
        window.set_visible(true);
        let mut open = Self {
            chores: Chores::new(stored, remembers_size, session.shaders().clone()),
            filing: Filing::new()?,
            is_fault_due: false,
            is_done: false,
            session,
            source,
            launch,
            opening: None,
            interface,
            egui_input,
            surface,
            window,
            input: Input::default(),
            frame_clock: FrameClock::default(),
            is_occluded: false,
            rest_until: None,
            last_recovery: None,
        };
        open.attend_to_source();
        Ok(open)
    }

    fn redraw(&mut self) -> Result<()> {
        self.finish_opening();
        // Waiting for the display comes first, so that the frame is as fresh as can be when it is shown.
        let hidden = self.is_occluded || self.window.is_minimized() == Some(true);
        let Some(texture) = (if hidden { None } else { self.surface.acquire()? }) else {
            (self.rest_until, self.frame_clock) = (Some(Instant::now() + HIDDEN_POLL), FrameClock::default());
            log::trace!("resting");
            return Ok(());
        };
        let (start, frame_s) = (Instant::now(), self.frame_clock.lap_s());
        let (target, size) =
            (texture.texture.create_view(&Default::default()), [texture.texture.width(), texture.texture.height()]);

        self.inject_fault();
        self.session.advance(&self.input.take(&self.interface.preferences), frame_s);
        let overlay = {
            let _scope = timing::scope("interface");
            let (overlay, output) =
                self.interface.run(self.egui_input.take_egui_input(&self.window), &mut self.session);
            self.egui_input.handle_platform_output(&self.window, output);
            overlay
        };
        self.session.draw(Some(&target), size, Some(overlay));
        let work_ended = Instant::now();
        self.window.pre_present_notify();
        self.surface.gpu.queue.present(texture);
        self.session.end_frame(frame_s, start, work_ended.elapsed());

        self.do_chores(size)?;
        log::trace!("frame {}", self.describe(size));
        Ok(self.surface.gpu.check()?)
    }

    /// Opens the GPU afresh if that is what failed, as it can when a laptop wakes.
    fn recover(&mut self, event_loop: &ActiveEventLoop, error: anyhow::Error) -> Result<()> {
        let last = self.last_recovery.replace(Instant::now());
        if !error.is::<GpuError>() || last.is_some_and(|last| last.elapsed() < RELAPSE_TIME) {
            return Err(error);
        }
        log::warn!("{error}; opening it again");
        self.surface.release();
        self.surface = Surface::new(event_loop, &self.window, &self.launch.gpu)?;
        self.session.move_to(&self.surface.gpu, self.surface.format());
        self.restart_interface();
        self.restart_opening();
        Ok(())
    }

    /// Its fonts are kept by the renderer, so a new renderer needs a new interface, which sends them again.
    fn restart_interface(&mut self) {
        self.capture_mouse(false);
        let old = std::mem::replace(&mut self.interface, Interface::new(&self.session));
        (self.interface.preferences, self.interface.question) = (old.preferences, old.question);
        self.egui_input = egui_input(&self.interface, &self.window, &self.surface.gpu);
    }
}

/// A remembered size is kept if it fits the screen.
fn starting_size(event_loop: &ActiveEventLoop, remembered: Option<[f64; 2]>) -> Size {
    let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
    let screen = monitor.map(|monitor| monitor.size().to_logical::<f64>(monitor.scale_factor()));
    if let Some([width, height]) = remembered
        .filter(|&[width, height]| screen.is_none_or(|screen| width <= screen.width && height <= screen.height))
    {
        return LogicalSize::new(width, height).into();
    }
    let [width, height] = LARGEST_START;
    let fit = |screen: LogicalSize<f64>| (screen.width / width).min(screen.height / height) * SCREEN_SHARE;
    let scale = screen.map(fit).filter(|&scale| scale > 0.0).map_or(SCREEN_SHARE, |scale| scale.min(1.0));
    LogicalSize::new(width * scale, height * scale).into()
}

fn egui_input(interface: &Interface, window: &Window, gpu: &Gpu) -> egui_winit::State {
    let (scale, largest_texture) =
        (window.scale_factor() as f32, gpu.device.limits().max_texture_dimension_2d as usize);
    egui_winit::State::new(
        interface.context.clone(),
        egui::ViewportId::ROOT,
        window,
        Some(scale),
        None,
        Some(largest_texture),
    )
}
