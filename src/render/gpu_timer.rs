//! GPU time by pass, from timestamps at the passes' boundaries. They are read frames later, so nothing stalls.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

use wgpu_profiler::{GpuProfiler, GpuProfilerSettings};

use super::Gpu;
use crate::timing::{Span, Track};

/// Frames whose timestamps may be in flight. Beyond that, frames go untimed.
const PENDING_FRAMES: usize = 4;

pub(super) struct GpuTimer {
    /// None where the adapter has no timestamps.
    profiler: Option<GpuProfiler>,
    /// When each pending frame was submitted.
    submitted: VecDeque<Instant>,
    /// Of every pass so far, since the profiler gives them back only as copies.
    names: RefCell<Vec<&'static str>>,
}

impl GpuTimer {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let settings = GpuProfilerSettings { max_num_pending_frames: PENDING_FRAMES, ..Default::default() };
        let available = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let profiler = available.then(|| GpuProfiler::new(&gpu.device, settings).ok()).flatten();
        Self { profiler, submitted: VecDeque::new(), names: RefCell::default() }
    }

    /// Records a render pass, labelled and timed under a name.
    pub(super) fn pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        name: &'static str,
        descriptor: wgpu::RenderPassDescriptor,
        record: impl FnOnce(&mut wgpu::RenderPass<'static>),
    ) {
        if !self.names.borrow().contains(&name) {
            self.names.borrow_mut().push(name);
        }
        let query = self.profiler.as_ref().map(|profiler| profiler.begin_pass_query(name, encoder));
        let timestamp_writes = query.as_ref().and_then(|query| query.render_pass_timestamp_writes());
        record(
            &mut encoder
                .begin_render_pass(&wgpu::RenderPassDescriptor { label: Some(name), timestamp_writes, ..descriptor })
                .forget_lifetime(),
        );
        if let Some((profiler, query)) = self.profiler.as_ref().zip(query) {
            profiler.end_query(encoder, query);
        }
    }

    pub(super) fn submit(&mut self, gpu: &Gpu, mut encoder: wgpu::CommandEncoder) {
        if let Some(profiler) = &mut self.profiler {
            profiler.resolve_queries(&mut encoder);
        }
        let commands = encoder.finish();
        // The profiler too gives up the latest frame when it has too many.
        self.submitted.truncate(PENDING_FRAMES - 1);
        self.submitted.push_back(Instant::now());
        gpu.queue.submit([commands]);
        if let Some(Err(error)) = self.profiler.as_mut().map(GpuProfiler::end_frame) {
            log::warn!("GPU timing is given up: {error}");
            self.profiler = None;
        }
    }

    /// The passes of the oldest frame that the GPU has finished.
    pub(super) fn take(&mut self, gpu: &Gpu) -> Option<Vec<Span>> {
        let profiler = self.profiler.as_mut()?;
        gpu.device.poll(wgpu::PollType::Poll).ok()?;
        let results = profiler.process_finished_frame(gpu.queue.get_timestamp_period())?;
        let (submitted, names) = (self.submitted.pop_front()?, self.names.borrow());
        let timed = results
            .iter()
            .filter_map(|result| Some((*names.iter().find(|name| **name == result.label)?, result.time.clone()?)));
        let first_s = timed.clone().map(|(_, time_s)| time_s.start).fold(f64::MAX, f64::min);
        let lapse = |seconds: f64| Duration::try_from_secs_f64(seconds).unwrap_or_default();
        let span = |(name, time_s): (&'static str, std::ops::Range<f64>)| Span {
            track: Track::Gpu,
            name,
            start: submitted + lapse(time_s.start - first_s),
            duration: lapse(time_s.end - time_s.start),
        };
        let passes: Vec<Span> = timed.map(span).collect();
        // Some drivers offer timestamps that always read zero.
        passes.iter().any(|pass| !pass.duration.is_zero()).then_some(passes)
    }
}
