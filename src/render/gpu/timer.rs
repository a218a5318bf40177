//! Measures the GPU time of each pass with timestamp queries. The results are read some frames later, so nothing
//! stalls.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

use wgpu_profiler::{GpuProfiler, GpuProfilerSettings};

use super::context::Gpu;
use crate::timing::{TraceSpan, TraceTrack};

/// The most frames whose timestamps can be in flight at once. Further frames are not timed.
const MAX_PENDING_FRAMES: usize = 4;

pub(crate) struct GpuTimer {
    /// The profiler, or `None` on an adapter without timestamps.
    profiler: Option<GpuProfiler>,
    /// The time at which each pending frame was submitted.
    submitted: VecDeque<Instant>,
    /// The name of every pass recorded so far. The profiler returns copies of the names, and a `TraceSpan` needs the
    /// static ones.
    pass_names: RefCell<Vec<&'static str>>,
}

impl GpuTimer {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let settings = GpuProfilerSettings { max_num_pending_frames: MAX_PENDING_FRAMES, ..Default::default() };
        let available = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let profiler = available.then(|| GpuProfiler::new(&gpu.device, settings).ok()).flatten();
        Self { profiler, submitted: VecDeque::new(), pass_names: RefCell::default() }
    }

    /// Records a render pass, which is labelled and timed under `name`.
    pub(crate) fn record_pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        name: &'static str,
        descriptor: wgpu::RenderPassDescriptor,
        record: impl FnOnce(&mut wgpu::RenderPass<'static>),
    ) {
        if !self.pass_names.borrow().contains(&name) {
            self.pass_names.borrow_mut().push(name);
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

    /// Submits a frame's commands, together with those that resolve its timestamps.
    pub(crate) fn submit(&mut self, gpu: &Gpu, mut encoder: wgpu::CommandEncoder) {
        if let Some(profiler) = &mut self.profiler {
            profiler.resolve_queries(&mut encoder);
        }
        let commands = encoder.finish();
        // The profiler drops its latest frame when too many are pending, and this list must stay in step with it.
        self.submitted.truncate(MAX_PENDING_FRAMES - 1);
        self.submitted.push_back(Instant::now());
        gpu.queue.submit([commands]);
        if let Some(Err(error)) = self.profiler.as_mut().map(GpuProfiler::end_frame) {
            log::warn!("GPU timing is given up: {error}");
            self.profiler = None;
        }
    }

    /// Takes the time of each pass in the oldest frame that the GPU has finished.
    pub(crate) fn take_finished_frame(&mut self, gpu: &Gpu) -> Option<Vec<TraceSpan>> {
        let profiler = self.profiler.as_mut()?;
        gpu.device.poll(wgpu::PollType::Poll).ok()?;
        let results = profiler.process_finished_frame(gpu.queue.get_timestamp_period())?;
        let (submitted, pass_names) = (self.submitted.pop_front()?, self.pass_names.borrow());
        let timed = results
            .iter()
            .filter_map(|result| Some((*pass_names.iter().find(|name| **name == result.label)?, result.time.clone()?)));
        let first_s = timed.clone().map(|(_, time_s)| time_s.start).fold(f64::MAX, f64::min);
        let duration_of = |seconds: f64| Duration::try_from_secs_f64(seconds).unwrap_or_default();
        let span = |(name, time_s): (&'static str, std::ops::Range<f64>)| TraceSpan {
            track: TraceTrack::Gpu,
            name,
            start: submitted + duration_of(time_s.start - first_s),
            duration: duration_of(time_s.end - time_s.start),
        };
        let passes: Vec<TraceSpan> = timed.map(span).collect();
        // Some drivers offer timestamps that always read zero.
        passes.iter().any(|pass| !pass.duration.is_zero()).then_some(passes)
    }
}
