//! The window from its opening until it has a world. It shows progress while a worker compiles and builds.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::identity::with_identity;
use super::main_window::{MainWindow, OpenWindow};
use super::preference_store::PreferenceStore;
use super::swap_chain::SwapChain;
use crate::app::launch::Launch;
use crate::app::source::SceneSource;
use crate::app::stage::PreparedWorld;
use crate::app::ui::LoadingScreen;
use crate::formats::Scene;
use crate::render::{InterfacePass, Quality, clear_to_backdrop};
use crate::world::pool::{Pool, Task};

/// The time between checks of whether the world is ready.
pub(super) const LOADING_POLL_INTERVAL: Duration = Duration::from_millis(10);
/// The screen is drawn seldom, to leave the cores to the loading.
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
/// The share of the screen's width or height that a new window takes.
const SCREEN_SHARE: f64 = 0.85;
/// The largest size of a new window, in logical pixels.
const MAX_DEFAULT_SIZE: [f64; 2] = [1600.0, 900.0];

/// What the command line asks the window to show.
pub(super) struct WindowOptions {
    pub scene: Scene,
    pub source: SceneSource,
    pub launch: Launch,
    /// The window's size in physical pixels. `None` selects the size stored in the preferences.
    pub size: Option<[u32; 2]>,
}

pub(super) struct LoadingWindow {
    open: OpenWindow,
    painter: ProgressPainter,
    world: Task<Result<PreparedWorld>>,
    _thread: Pool,
    is_command_held: bool,
    /// The events that the main window must still hear of.
    deferred_events: Vec<WindowEvent>,
}

struct ProgressPainter {
    screen: LoadingScreen,
    interface_pass: InterfacePass,
    opened: Instant,
    next_redraw: Instant,
}

impl LoadingWindow {
    pub(super) fn open(
        event_loop: &ActiveEventLoop,
        WindowOptions { scene, source, launch, size }: WindowOptions,
    ) -> Result<Self> {
        let preferences = PreferenceStore::load(size.is_none());
        let inner_size = size.map_or_else(
            || default_size(event_loop, preferences.current.window_size),
            |size| PhysicalSize::<u32>::from(size).into(),
        );
        // The window stays invisible until a GPU is found, so that a failure does not flash it.
        let attributes = with_identity(Window::default_attributes())
            .with_title(source.title(false))
            .with_inner_size(inner_size)
            .with_maximized(size.is_none() && preferences.current.maximised)
            .with_visible(false);
        let window = Arc::new(event_loop.create_window(attributes).context("the window could not be opened")?);
        let mut swap_chain = SwapChain::new(event_loop, &window, &launch.gpu)?;
        let (gpu, format) = (swap_chain.gpu().clone(), swap_chain.format());
        window.set_visible(true);
        if let Some(texture) = swap_chain.acquire()? {
            clear_to_backdrop(&gpu, &texture.texture.create_view(&Default::default()));
            gpu.queue.present(texture);
        }
        let quality =
            launch.quality.or(preferences.current.quality_for(&gpu.name())).unwrap_or(Quality::for_window(&gpu));
        let (thread, for_worker) = (Pool::new(1)?, launch.clone());
        let mut open = OpenWindow { swap_chain, window, preferences, source, launch };
        let (screen, interface_pass, now) = (LoadingScreen::new(), InterfacePass::new(&gpu, format), Instant::now());
        let mut painter = ProgressPainter { screen, interface_pass, opened: now, next_redraw: now };
        // egui only measures a new area in its first frame.
        painter.redraw(&mut open)?;
        painter.redraw(&mut open)?;
        let world = thread.spawn("starting", move |_| PreparedWorld::new(scene, &for_worker, &gpu, format, quality));
        Ok(Self { open, painter, world, _thread: thread, is_command_held: false, deferred_events: Vec::new() })
    }

    /// Returns `Break` if the user wants to quit.
    pub(super) fn handle_event(&mut self, event: WindowEvent) -> Result<ControlFlow<()>> {
        use WindowEvent::{
            CloseRequested, Destroyed, DroppedFile, Focused, KeyboardInput, ModifiersChanged, Occluded, RedrawRequested,
        };
        if let ModifiersChanged(modifiers) = event {
            self.is_command_held = modifiers.state().control_key() || modifiers.state().super_key();
        }
        let is_gpu_taken =
            self.open.swap_chain.gpu().has_single_context() && !self.open.launch.compile_progress.has_ended();
        match event {
            CloseRequested | Destroyed => return Ok(ControlFlow::Break(())),
            KeyboardInput { event, .. } if self.is_command_held && event.logical_key == "q" => {
                return Ok(ControlFlow::Break(()));
            }
            RedrawRequested if is_gpu_taken => self.painter.next_redraw = Instant::now() + REDRAW_INTERVAL,
            RedrawRequested => self.painter.redraw(&mut self.open)?,
            Focused(_) | Occluded(_) | ModifiersChanged(_) | DroppedFile(_) => self.deferred_events.push(event),
            _ => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Returns the world once it is ready, and until then keeps the screen up to date. It never waits.
    pub(super) fn poll(&self) -> Option<Result<PreparedWorld>> {
        if Instant::now() >= self.painter.next_redraw {
            self.open.window.request_redraw();
        }
        self.world.poll().map(|outcome| outcome?)
    }

    pub(super) fn into_main_window(self, world: PreparedWorld) -> Result<MainWindow> {
        let size = self.open.window.inner_size();
        let mut window = MainWindow::new(self.open, world)?;
        self.deferred_events.iter().chain([&WindowEvent::Resized(size)]).for_each(|event| window.handle_event(event));
        Ok(window)
    }

    /// Hides the window at once. It then waits for the shaders that are under way, because a driver may crash if the
    /// program ends while it is compiling.
    pub(super) fn close(self) {
        self.open.window.set_visible(false);
        let progress = &self.open.launch.compile_progress;
        progress.cancel();
        while !progress.has_ended() && self.world.poll().is_none() {
            std::thread::sleep(LOADING_POLL_INTERVAL);
        }
    }
}

impl ProgressPainter {
    fn redraw(&mut self, OpenWindow { swap_chain, window, launch, .. }: &mut OpenWindow) -> Result<()> {
        self.next_redraw = Instant::now() + REDRAW_INTERVAL;
        let Some(texture) = swap_chain.acquire()? else { return Ok(()) };
        let (size, counts) = ([texture.texture.width(), texture.texture.height()], launch.compile_progress.counts());
        let frame = self.screen.run(size, window.scale_factor() as f32, self.opened.elapsed().as_secs_f32(), counts);
        self.interface_pass.draw_alone(
            swap_chain.gpu(),
            frame,
            &texture.texture.create_view(&Default::default()),
            size,
        );
        window.pre_present_notify();
        swap_chain.gpu().queue.present(texture);
        log::trace!("loading compiled={}", counts[0]);
        Ok(())
    }
}

/// The size of a new window: the `stored` size if that fits the screen, and otherwise most of the screen.
fn default_size(event_loop: &ActiveEventLoop, stored: Option<[f64; 2]>) -> Size {
    let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
    let screen = monitor.map(|monitor| monitor.size().to_logical::<f64>(monitor.scale_factor()));
    if let Some([width, height]) =
        stored.filter(|&[width, height]| screen.is_none_or(|screen| width <= screen.width && height <= screen.height))
    {
        return LogicalSize::new(width, height).into();
    }
    let [width, height] = MAX_DEFAULT_SIZE;
    let fit = |screen: LogicalSize<f64>| (screen.width / width).min(screen.height / height) * SCREEN_SHARE;
    let scale = screen.map(fit).filter(|&scale| scale > 0.0).map_or(SCREEN_SHARE, |scale| scale.min(1.0));
    LogicalSize::new(width * scale, height * scale).into()
}
