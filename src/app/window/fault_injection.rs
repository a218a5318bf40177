//! Fault injection, which lets tests check that the window survives failures that cannot be caused from outside.
//!
//! This module is compiled only with the `fault-injection` feature. `SWITCHBACK_FAULT` names the fault (`surface`,
//! `device`, `timestamps` or `worker`), and each press of the Pause key injects it.

use winit::event::WindowEvent;
use winit::keyboard::KeyCode;

use super::swap_chain::SwapChain;
use crate::render::GpuChoice;
use crate::world::pool::Pool;

/// The number of jobs that the `worker` fault makes panic, which is enough to include chunks, tiles and regions.
const PANICKING_JOBS: u32 = 40;

#[derive(Default)]
pub(super) struct FaultInjector {
    /// Whether the Pause key has been pressed since the last frame.
    is_triggered: bool,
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
    pub(super) fn inject(&mut self, swap_chain: &mut SwapChain, gpu_choice: &mut GpuChoice, pool: &Pool) {
        if !std::mem::take(&mut self.is_triggered) {
            return;
        }
        match std::env::var("SWITCHBACK_FAULT").as_deref() {
            Ok("surface") => swap_chain.inject_surface_loss(),
            Ok("worker") => pool.inject_panics(PANICKING_JOBS),
            Ok("device") => swap_chain.gpu().simulate_device_loss(),
            Ok("timestamps") => {
                gpu_choice.disabled_features = wgpu::Features::TIMESTAMP_QUERY;
                swap_chain.gpu().simulate_device_loss();
            }
            _ => {}
        }
    }
}
