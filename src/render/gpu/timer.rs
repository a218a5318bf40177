//! Measures the GPU time of each pass with timestamp queries. The results are read some frames later, so nothing
//! stalls.
//!
//! A frame's queries are resolved only after the frame has finished, in a submission of their own. On Metal, resolving
//! them in the frame's own command buffer mostly reads zeros.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::context::Gpu;
use crate::timing::{GpuFrame, MAX_GPU_FRAMES_PENDING, TraceSpan, TraceTrack};

/// Passes beyond this number in one frame are not timed.
const MAX_PASSES: usize = 64;
const BYTES_PER_PASS: u64 = 2 * wgpu::QUERY_SIZE as u64;

/// The queries of one frame, and the buffers through which they are read.
struct FrameQueries {
    query_set: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    /// The name of each pass that has been timed. Pass `i` has the queries `2 i` and `2 i + 1`.
    pass_names: RefCell<Vec<&'static str>>,
}

struct PendingFrame {
    queries: FrameQueries,
    submitted: Instant,
    /// Whether the frame's own work is done, so that its queries are now being read back.
    is_reading: bool,
    /// A callback sets this when the work, or after that the reading, is done.
    is_ready: Arc<AtomicBool>,
}

pub(crate) struct GpuTimer {
    /// The unused queries, of which the last serve the frame being recorded. An adapter without timestamps has none.
    idle: Vec<FrameQueries>,
    pending: VecDeque<PendingFrame>,
    /// The end of the latest timed frame on the CPU's clock. The next frame cannot have started before it.
    busy_until: Instant,
}

impl FrameQueries {
    fn new(gpu: &Gpu) -> Self {
        let label = Some("timestamps");
        let buffer = |usage| {
            let size = MAX_PASSES as u64 * BYTES_PER_PASS;
            gpu.device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false })
        };
        let queries = wgpu::QuerySetDescriptor { label, ty: wgpu::QueryType::Timestamp, count: 2 * MAX_PASSES as u32 };
        Self {
            query_set: gpu.device.create_query_set(&queries),
            resolved: buffer(wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC),
            readable: buffer(wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST),
            pass_names: RefCell::default(),
        }
    }

    fn next_pass(&self, name: &'static str) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        let mut names = self.pass_names.borrow_mut();
        let first = (names.len() < MAX_PASSES).then_some(2 * names.len() as u32)?;
        names.push(name);
        Some(wgpu::RenderPassTimestampWrites {
            query_set: &self.query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }

    fn start_reading(&self, gpu: &Gpu, is_read: Arc<AtomicBool>) {
        let (mut encoder, passes) =
            (gpu.device.create_command_encoder(&Default::default()), self.pass_names.borrow().len());
        encoder.resolve_query_set(&self.query_set, 0..2 * passes as u32, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, passes as u64 * BYTES_PER_PASS);
        gpu.queue.submit([encoder.finish()]);
        self.readable.map_async(wgpu::MapMode::Read, .., move |_| is_read.store(true, Ordering::Release));
    }

    /// Takes each pass's name with its first and last timestamp, and readies the queries for another frame.
    fn take_passes(&self) -> Vec<(&'static str, [u64; 2])> {
        let names = self.pass_names.take();
        let Ok(bytes) = self.readable.get_mapped_range(..) else { return Vec::new() };
        let ticks = bytes.chunks_exact(BYTES_PER_PASS as usize).map(bytemuck::pod_read_unaligned);
        let passes = names.into_iter().zip(ticks).collect();
        drop(bytes);
        self.readable.unmap();
        passes
    }
}

impl GpuTimer {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let has_timestamps = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let frames = if has_timestamps { MAX_GPU_FRAMES_PENDING } else { 0 };
        let idle = (0..frames).map(|_| FrameQueries::new(gpu)).collect();
        Self { idle, pending: VecDeque::new(), busy_until: Instant::now() }
    }

    /// Records a render pass, which is labelled and timed under `name`.
    pub(crate) fn record_pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        name: &'static str,
        descriptor: wgpu::RenderPassDescriptor,
        record: impl FnOnce(&mut wgpu::RenderPass<'static>),
    ) {
        let timestamp_writes = self.idle.last().and_then(|queries| queries.next_pass(name));
        let descriptor = wgpu::RenderPassDescriptor { label: Some(name), timestamp_writes, ..descriptor };
        record(&mut encoder.begin_render_pass(&descriptor).forget_lifetime());
    }

    /// Submits a frame's commands.
    pub(crate) fn submit(&mut self, gpu: &Gpu, encoder: wgpu::CommandEncoder) {
        let (commands, submitted) = (encoder.finish(), Instant::now());
        gpu.queue.submit([commands]);
        if let Some(queries) = self.idle.pop() {
            let is_ready = Arc::<AtomicBool>::default();
            self.pending.push_back(PendingFrame { queries, submitted, is_reading: false, is_ready: is_ready.clone() });
            gpu.queue.on_submitted_work_done(move || is_ready.store(true, Ordering::Release));
        }
    }

    /// Takes the times of the frames that have been read back, oldest first. It never waits.
    pub(crate) fn take_finished_frames(&mut self, gpu: &Gpu) -> Vec<GpuFrame> {
        if self.pending.is_empty() || gpu.device.poll(wgpu::PollType::Poll).is_err() {
            return Vec::new();
        }
        let mut finished = Vec::new();
        while let Some(PendingFrame { queries, submitted, .. }) =
            self.pending.pop_front_if(|frame| frame.is_reading && frame.is_ready.load(Ordering::Acquire))
        {
            let tick_ns = f64::from(gpu.queue.get_timestamp_period());
            let frame = place_passes(&queries.take_passes(), tick_ns, submitted, self.busy_until);
            self.busy_until = frame.as_ref().map_or(self.busy_until, |frame| frame.start + frame.duration);
            finished.extend(frame);
            self.idle.push(queries);
        }
        for frame in self.pending.iter_mut().filter(|frame| !frame.is_reading) {
            frame.is_reading = frame.is_ready.swap(false, Ordering::AcqRel);
            if frame.is_reading {
                frame.queries.start_reading(gpu, Arc::clone(&frame.is_ready));
            }
        }
        finished
    }
}

/// Puts a frame's timestamps on the CPU's clock. A pass with a zero or a reversed pair, which some drivers write, is
/// left out. The frame lasts from its first start to its last end, because passes may overlap.
fn place_passes(
    passes: &[(&'static str, [u64; 2])],
    tick_ns: f64,
    submitted: Instant,
    busy_until: Instant,
) -> Option<GpuFrame> {
    let valid = passes.iter().filter(|&&(_, [first, last])| first > 0 && last >= first);
    let frame_first = valid.clone().map(|(_, ticks)| ticks[0]).min()?;
    let frame_last = valid.clone().map(|(_, ticks)| ticks[1]).max()?;
    let (start, lasting) =
        (submitted.max(busy_until), |ticks: u64| Duration::from_nanos((ticks as f64 * tick_ns) as u64));
    let span = |&(name, [first, last]): &(&'static str, [u64; 2])| TraceSpan {
        track: TraceTrack::Gpu,
        name,
        start: start + lasting(first - frame_first),
        duration: lasting(last - first),
    };
    let duration = lasting(frame_last - frame_first);
    (!duration.is_zero()).then(|| GpuFrame { submitted, start, duration, passes: valid.map(span).collect() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_passes_count_once_and_impossible_timestamps_not_at_all() {
        let now = Instant::now();
        let passes = [("a", [100, 160]), ("b", [130, 200]), ("zero", [0, 900]), ("reversed", [800, 700])];
        let frame = place_passes(&passes, 2.0, now, now).unwrap();
        assert_eq!(frame.duration.as_nanos(), 200);
        assert_eq!(Vec::from_iter(frame.passes.iter().map(|pass| pass.name)), ["a", "b"]);
        assert!(place_passes(&[("a", [0, 0])], 1.0, now, now).is_none());
    }
}
