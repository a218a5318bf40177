//! GPU time by pass, from timestamps at the passes' boundaries. They are read frames later, so nothing stalls.

use wgpu_profiler::{GpuProfiler, GpuProfilerSettings};

use super::Gpu;

/// Frames whose timestamps may be in flight. Beyond that, frames go untimed.
const PENDING_FRAMES: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PassTime {
    pub name: String,
    pub ms: f64,
}

/// Holds nothing where the adapter has no timestamps.
pub(super) struct GpuTimer(Option<GpuProfiler>);

impl GpuTimer {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let settings = GpuProfilerSettings { max_num_pending_frames: PENDING_FRAMES, ..Default::default() };
        let available = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        Self(available.then(|| GpuProfiler::new(&gpu.device, settings).ok()).flatten())
    }

    /// Records a render pass, timed under its label.
    pub(super) fn pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        descriptor: wgpu::RenderPassDescriptor,
        record: impl FnOnce(&mut wgpu::RenderPass<'static>),
    ) {
        let name = descriptor.label.unwrap_or_default();
        let query = self.0.as_ref().map(|profiler| profiler.begin_pass_query(name, encoder));
        let timestamp_writes = query.as_ref().and_then(|query| query.render_pass_timestamp_writes());
        record(
            &mut encoder
                .begin_render_pass(&wgpu::RenderPassDescriptor { timestamp_writes, ..descriptor })
                .forget_lifetime(),
        );
        if let Some((profiler, query)) = self.0.as_ref().zip(query) {
            profiler.end_query(encoder, query);
        }
    }

    pub(super) fn submit(&mut self, gpu: &Gpu, mut encoder: wgpu::CommandEncoder) {
        if let Some(profiler) = &mut self.0 {
            profiler.resolve_queries(&mut encoder);
        }
        gpu.queue.submit([encoder.finish()]);
        if let Some(Err(error)) = self.0.as_mut().map(GpuProfiler::end_frame) {
            log::warn!("GPU timing is given up: {error}");
            self.0 = None;
        }
    }

    /// The oldest frame that the GPU has finished, with passes of one name added together.
    pub(super) fn take(&mut self, gpu: &Gpu) -> Option<Vec<PassTime>> {
        let profiler = self.0.as_mut()?;
        gpu.device.poll(wgpu::PollType::Poll).ok()?;
        let mut passes: Vec<PassTime> = Vec::new();
        for result in profiler.process_finished_frame(gpu.queue.get_timestamp_period())? {
            let ms = result.time.map_or(0.0, |time| (time.end - time.start).max(0.0) * 1e3);
            match passes.iter_mut().find(|pass| pass.name == result.label) {
                Some(pass) => pass.ms += ms,
                None => passes.push(PassTime { name: result.label, ms }),
            }
        }
        // Some drivers offer timestamps that always read zero.
        passes.iter().any(|pass| pass.ms > 0.0).then_some(passes)
    }
}
