//! Counts of what a frame draws, for the profiler and the tests.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct DrawCounts {
    /// The triangles drawn in the main view, after culling.
    pub triangles: u64,
    /// The draw calls of all views, shadow cascades included. A multi-draw is one call.
    pub draw_calls: u32,
    /// The terrain chunks drawn in the main view, after culling.
    pub chunks: u32,
    /// The vehicles in or near the main view.
    pub vehicles: u32,
    /// The vehicles uploaded in this frame: zero if the frame reused the instances already on the GPU.
    pub vehicles_uploaded: u32,
}

/// How a frame used its render targets.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RenderTargetStats {
    /// The size of the 3D view before upscaling.
    pub render_size: [u32; 2],
    /// The bytes that the frame's passes load and store, as their descriptors give them.
    pub attachment_bytes: u64,
}

impl DrawCounts {
    /// Counts one draw call, and its triangles if it is in the main view.
    pub(super) fn add_draw(&mut self, indices: usize, instances: usize, in_main_view: bool) {
        self.draw_calls += 1;
        self.add_triangles(indices, instances, in_main_view);
    }

    pub(super) fn add_triangles(&mut self, indices: usize, instances: usize, in_main_view: bool) {
        if in_main_view {
            self.triangles += (indices / 3 * instances) as u64;
        }
    }
}
