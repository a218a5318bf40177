//! The winit event loop: it opens the main window, forwards events to it, and asks for one redraw after another.

use anyhow::{Context, Result, anyhow};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use super::loading_window::{LOADING_POLL_INTERVAL, LoadingWindow, WindowOptions};
use super::main_window::MainWindow;
use crate::app::launch::Launch;
use crate::app::profiler::WAITING_SCOPE;
use crate::app::source::SceneSource;
use crate::formats::Scene;
use crate::timing::{self, ScopeTimer};

/// Shows `scene`, which was loaded from `source`, until the window is closed. `size` is in physical pixels.
pub(crate) fn run_window(scene: Scene, source: SceneSource, launch: Launch, size: Option<[u32; 2]>) -> Result<()> {
    let mut builder = EventLoop::builder();
    // The default menu would take Cmd+Q, and quit without asking about unsaved edits.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let event_loop = builder.build().map_err(|error| {
        log::debug!("{error}");
        anyhow!("no display could be opened for the window; `switchback screenshot` and `simulate` need none")
    })?;
    let options = Some(WindowOptions { scene, source, launch, size });
    let mut handler = EventHandler { options, loading: None, window: None, idle: None, outcome: Ok(()) };
    event_loop.run_app(&mut handler).context("the display failed")?;
    handler.outcome
}

struct EventHandler {
    /// The options of the window to open. winit allows a window only after its first `resumed` event.
    options: Option<WindowOptions>,
    /// The window while it has no world. It then becomes `window`.
    loading: Option<LoadingWindow>,
    window: Option<MainWindow>,
    /// The scope that lasts while the loop waits for events.
    idle: Option<ScopeTimer>,
    /// The result that [`run_window`] returns when the loop ends.
    outcome: Result<()>,
}

impl EventHandler {
    fn exit(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        self.close_window();
        self.outcome = outcome;
        event_loop.exit();
    }

    fn close_window(&mut self) {
        self.loading.take().into_iter().for_each(LoadingWindow::close);
        self.window.take().into_iter().for_each(MainWindow::close);
    }

    fn finish_loading_if_ready(&mut self) -> Result<()> {
        if let Some(world) = self.loading.as_ref().and_then(LoadingWindow::poll)
            && let Some(loading) = self.loading.take()
        {
            self.window = Some(loading.into_main_window(world?)?);
        }
        Ok(())
    }
}

impl ApplicationHandler for EventHandler {
    fn new_events(&mut self, _: &ActiveEventLoop, _: StartCause) {
        self.idle = None;
    }

    /// The system may end the program without closing its window, as when the user logs out.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.close_window();
    }

    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match self.options.take().map(|options| LoadingWindow::open(event_loop, options)) {
            Some(Ok(window)) => self.loading = Some(window),
            Some(Err(error)) => self.exit(event_loop, Err(error)),
            None => {}
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.idle = None;
        if let Some(loading) = &mut self.loading {
            let outcome = loading.handle_event(event);
            if !outcome.as_ref().is_ok_and(|flow| flow.is_continue()) {
                self.exit(event_loop, outcome.map(drop));
            }
            return;
        }
        let Some(window) = &mut self.window else { return };
        if event != WindowEvent::RedrawRequested {
            let _scope = timing::scope("events");
            window.handle_event(&event);
        } else if let Err(error) = window.redraw().or_else(|error| window.recover_from_gpu_error(event_loop, error)) {
            self.exit(event_loop, Err(error));
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(window), DeviceEvent::MouseMotion { delta }) = (&mut self.window, event) {
            window.handle_mouse_motion(delta.into());
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Err(error) = self.finish_loading_if_ready() {
            return self.exit(event_loop, Err(error));
        }
        let Some(window) = &self.window else {
            return event_loop.set_control_flow(ControlFlow::wait_duration(LOADING_POLL_INTERVAL));
        };
        if window.should_close() {
            return self.exit(event_loop, Ok(()));
        }
        match window.idle_until() {
            Some(until) => event_loop.set_control_flow(ControlFlow::WaitUntil(until)),
            None => {
                event_loop.set_control_flow(ControlFlow::Wait);
                window.request_redraw();
            }
        }
        self.idle = Some(timing::scope(WAITING_SCOPE));
    }
}
