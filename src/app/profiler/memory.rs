//! The memory in use, by its owner.

use std::collections::BTreeMap;

use super::frame_profiler::FrameProfiler;
use crate::render::Gpu;
use crate::world::World;

/// The GPU's memory is listed under this many labels, and the smaller ones are added up.
const GPU_OWNERS_LISTED: usize = 7;

/// Each list has names with their bytes, and starts with its total. A list is empty if the system does not report it.
#[derive(Default)]
pub(in crate::app) struct MemoryReport {
    pub process: Vec<(String, u64)>,
    pub gpu: Vec<(String, u64)>,
}

impl MemoryReport {
    pub(in crate::app) fn measure(world: &World, profiler: &FrameProfiler, gpu: &Gpu) -> Self {
        let owners = [
            ("traffic", world.traffic().size_bytes()),
            ("road network", world.network().size_bytes()),
            ("packed land in view", world.chunks().resident_bytes()),
            ("cache of land", world.chunks().cached_bytes()),
            ("profiler's history", profiler.size_bytes()),
        ];
        let process = memory_stats::memory_stats().map(|usage| {
            let owners = owners.map(|(name, bytes)| (name.to_owned(), bytes as u64));
            with_total_and_rest("Process", usage.physical_mem as u64, owners.into())
        });
        // Every buffer and texture has a label that names its owner. Only Vulkan and DirectX 12 report them.
        let gpu = gpu.device.generate_allocator_report().map(|report| {
            let mut by_label = BTreeMap::<String, u64>::new();
            for allocation in report.allocations {
                let owner = if allocation.name.starts_with("egui") { "interface".into() } else { allocation.name };
                *by_label.entry(owner).or_default() += allocation.size;
            }
            let mut owners = Vec::from_iter(by_label);
            owners.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
            owners.truncate(GPU_OWNERS_LISTED);
            with_total_and_rest("GPU", report.total_allocated_bytes, owners)
        });
        Self { process: process.unwrap_or_default(), gpu: gpu.unwrap_or_default() }
    }
}

fn with_total_and_rest(name: &str, total_bytes: u64, owners: Vec<(String, u64)>) -> Vec<(String, u64)> {
    let rest_bytes = total_bytes.saturating_sub(owners.iter().map(|(_, bytes)| bytes).sum());
    [vec![(name.to_owned(), total_bytes)], owners, vec![("everything else".to_owned(), rest_bytes)]].concat()
}
