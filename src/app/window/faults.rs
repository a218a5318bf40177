//! Failures that cannot be had on demand, injected so that tests can see the window outlive them.
//!
//! In a debug build, `SWITCHBACK_FAULT` names one, and it strikes at each press of the Pause key.

use super::OpenWindow;

/// Enough to hit the land, the town and the regions.
const SPOILED_JOBS: u32 = 40;

impl OpenWindow {
    /// Call at the worst moment: with the surface's texture in hand and the frame yet to be drawn.
    pub(super) fn inject_fault(&mut self) {
        if !(cfg!(debug_assertions) && std::mem::take(&mut self.is_fault_due)) {
            return;
        }
        match std::env::var("SWITCHBACK_FAULT").as_deref() {
            Ok("surface") => self.surface.is_lost = true,
            Ok("worker") => self.session.world.pool().spoil(SPOILED_JOBS),
            Ok("device") => self.surface.gpu.lose(),
            Ok("timestamps") => {
                self.launch.gpu.withheld = wgpu::Features::TIMESTAMP_QUERY;
                self.surface.gpu.lose();
            }
            _ => {}
        }
    }
}
