//! The frame profiler: a minute of frames with their CPU scopes, jobs and GPU passes, and the analysis of them.
//!
//! `ui/panels/profiler` draws it.

mod breakdown;
mod capture;
mod frame_profiler;
mod memory;
mod record;
mod summary;

pub(crate) use self::breakdown::{FrameTimes, TimeBreakdown};
pub(super) use self::capture::Capture;
pub(super) use self::frame_profiler::{FrameProfiler, FreezeTrigger, HISTORY_DURATION};
pub(super) use self::memory::MemoryReport;
pub(super) use self::record::{FrameMetric, FrameRecord, WAITING_SCOPE};
pub(super) use self::summary::{Bottleneck, FrameSummary};
