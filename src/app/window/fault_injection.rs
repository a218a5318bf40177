//! Fault injection, which lets tests check that the window survives failures that cannot be caused from outside.
//!
//! This module is compiled only with the `fault-injection` feature. `SWITCHBACK_FAULT` names the fault (`surface`,
//! `device`, `timestamps`, `worker`, `slow-cpu`, `slow-gpu` or `late-frames`), and each press of the Pause key injects it. Of several names
//! that are separated by commas, each press injects the next.

use winit::event::WindowEvent;
use winit::keyboard::KeyCode;

use super::adaptive_quality::AdaptiveQuality;
use super::swap_chain::SwapChain;
use crate::app::session::Session;
use crate::render::GpuChoice;

/// The number of jobs that the `worker` fault makes panic, which is enough to include chunks, tiles and regions.
const PANICKING_JOBS: u32 = 40;
/// The slow frames are far slower than any that a busy machine makes by itself.
const SLOW_CPU_TIME: std::time::Duration = std::time::Duration::from_secs(4);
const SLOW_PASS_REPEATS: u32 = 10_000;

#[derive(Default)]
pub(super) struct FaultInjector {
    /// Whether the Pause key has been pressed since the last frame.
    is_triggered: bool,
    injected_count: usize,
}

impl FaultInjector {
    pub(super) fn handle_event(&mut self, event: &WindowEvent) {
        if let WindowEvent::KeyboardInput { event, .. } = event {
            self.is_triggered |= event.state.is_pressed() && event.physical_key == KeyCode::Pause;
        }
    }

    /// Injects the fault if it has been triggered.
    ///
    /// The window calls this at the worst moment: after acquiring the surface's texture and before drawing to it.
    pub(super) fn inject(
        &mut self,
        swap_chain: &mut SwapChain,
        gpu_choice: &mut GpuChoice,
        session: &mut Session,
        adaptive: &mut AdaptiveQuality,
    ) {
        if !std::mem::take(&mut self.is_triggered) {
            return;
        }
        let (names, index) = (std::env::var("SWITCHBACK_FAULT").unwrap_or_default(), self.injected_count);
        self.injected_count += 1;
        match names.split(',').cycle().nth(index) {
            Some("surface") => swap_chain.inject_surface_loss(),
            Some("worker") => session.world.pool().inject_panics(PANICKING_JOBS),
            Some("slow-cpu") => {
                let _scope = crate::timing::scope("injected");
                std::thread::sleep(SLOW_CPU_TIME);
            }
            Some("slow-gpu") => session.inject_slow_pass(SLOW_PASS_REPEATS),
            Some("late-frames") => adaptive.forced_budget_ms = Some(0.01),
            Some("device") => swap_chain.gpu().simulate_device_loss(),
            Some("timestamps") => {
                gpu_choice.disabled_features = wgpu::Features::TIMESTAMP_QUERY;
                swap_chain.gpu().simulate_device_loss();
            }
            _ => {}
        }
    }
}
