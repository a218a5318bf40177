//! Counts of what a frame draws, for the profiler and the tests.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct DrawCounts {
    /// The triangles drawn in the main view, after culling.
    pub triangles: u64,
    /// The draw calls of all views, shadow cascades included.
    pub draw_calls: u32,
    /// The terrain chunks drawn in the main view, after culling.
    pub chunks: u32,
    /// The vehicles in or near the main view.
    pub vehicles: u32,
    /// The vehicles uploaded in this frame: zero if the frame reused the instances already on the GPU.
    pub vehicles_uploaded: u32,
}

impl DrawCounts {
    /// Counts one draw call, and its triangles if it is in the main view.
    pub(super) fn add_draw(&mut self, indices: usize, instances: usize, in_main_view: bool) {
        self.draw_calls += 1;
        if in_main_view {
            self.triangles += (indices / 3 * instances) as u64;
        }
    }
}
