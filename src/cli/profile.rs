//! `switchback profile` reports the times, counts and memory use of a scripted flight, without a window.

use std::collections::BTreeMap;
use std::env::consts::{ARCH, OS};
use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::options::{SceneOptions, number_between};
use super::output::{print_report, progress_bar};
use super::view::{DEFAULT_SIZE, ViewOptions};
use crate::app::{self, Flight, FlightLog, TimeBreakdown};
use crate::formats::{OutputFile, write_error};
use crate::render::GEOMETRY_PASS;
use crate::timing::{Percentiles, write_chrome_trace};

/// Memory is reported for this many equal legs of the flight.
const LEGS: usize = 10;

#[derive(Args)]
pub(super) struct Profile {
    /// Frames to fly, each a sixtieth of a second
    #[arg(long, value_name = "N", default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: u32,
    /// Metres a second
    #[arg(long, value_name = "M_S", default_value_t = 100.0, value_parser = number_between(0.0, 10_000.0), allow_negative_numbers = true)]
    speed: f64,
    /// Fly through the scene's bookmarks, in place of a straight line
    #[arg(long, conflicts_with_all = ["speed", "camera"])]
    bookmarks: bool,
    /// Write the main thread's scopes, the workers' jobs and the GPU's passes as a Chrome trace
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Draw the geometry and the lighting in one pass each, as the window does while its profiler is closed; their
    /// parts are then not timed
    #[arg(long)]
    one_pass: bool,
    /// Stream, upload and cull, but rasterise nothing
    #[arg(long)]
    no_draw: bool,
    /// Include the interface, as the window does
    #[arg(long)]
    ui: bool,
    /// Open the interface's profiler panel too
    #[arg(long, requires = "ui")]
    profiler: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    view: ViewOptions,
}

#[derive(Serialize)]
struct Report {
    adapter: String,
    /// Whether the adapter rasterises on the CPU, so that `gpu_ms` says nothing of a GPU.
    software: bool,
    quality: String,
    /// The size of the 3D view before upscaling.
    render_size: [u32; 2],
    frames: usize,
    distance_km: f64,
    /// The simulated time that was skipped, because the ticks could not keep up.
    dropped_s: f64,
    /// The time from one frame's start to the next.
    frame_ms: Option<Percentiles>,
    cpu_ms: Option<Percentiles>,
    /// The work of `cpu_ms` measured in the thread's CPU time, which stops while another thread has its core.
    thread_ms: Option<Percentiles>,
    gpu_ms: Option<Percentiles>,
    scopes: BTreeMap<String, Percentiles>,
    passes: BTreeMap<String, Percentiles>,
    /// Each count is the mean over the frames.
    triangles: u64,
    draw_calls: u64,
    chunks: u64,
    vehicles: u64,
    /// The bytes that a frame's passes load and store, as their descriptors give them.
    attachment_mb: f64,
    /// The share of the view that was loaded.
    loaded: f64,
    /// The camera's least distance from a region whose roads were not built yet. Only an endless world has this figure.
    roads_ahead_km: Option<f64>,
    peak_memory_mb: Option<f64>,
    memory: Vec<Leg>,
}

/// The peak resident memory on one leg of the flight, and the distance at which that leg ends.
#[derive(Serialize)]
struct Leg {
    km: f64,
    mb: f64,
}

impl Profile {
    pub(super) fn run(self) -> Result<()> {
        let scene = self.scene.load()?;
        // The trace file is opened first, so that a bad path fails before a long flight.
        let trace = self.trace.as_deref().map(OutputFile::create).transpose()?;
        let (launch, path) = self.view.launch_for_flight(&self.scene, &scene, self.bookmarks)?;
        let flight = Flight {
            path,
            frames: self.frames as usize,
            speed_m_s: self.speed,
            size: self.view.size.unwrap_or(DEFAULT_SIZE),
            draw: !self.no_draw,
            is_one_pass: self.one_pass,
            keep_spans: trace.is_some(),
            with_interface: self.ui,
            with_profiler: self.profiler,
        };
        let bar = progress_bar("Flying", self.frames.into());
        let log = app::profile(scene, &launch, &flight, || bar.inc(1))?;
        drop(bar);
        if let Some((mut file, path)) = trace.zip(self.trace.as_ref()) {
            write_chrome_trace(&log.spans, &mut file).map_err(|error| write_error(path, error))?;
            file.finish()?;
        }
        print_report(&Report::of(log), self.json)
    }
}

impl Report {
    fn of(log: FlightLog) -> Self {
        let by_name = |times: &TimeBreakdown| {
            times.parts.iter().filter_map(|(name, series)| Some(((*name).to_owned(), series.percentiles()?))).collect()
        };
        let frames = log.counts.len();
        let mean = |count: fn(&app::FrameCounts) -> u64| log.counts.iter().map(count).sum::<u64>() / frames as u64;
        let leg = |samples: &[(f64, f64)]| {
            samples.iter().fold(Leg { km: 0.0, mb: 0.0 }, |leg, &(km, mb)| Leg { km, mb: leg.mb.max(mb) })
        };
        let memory: Vec<Leg> = log.memory.chunks(log.memory.len().div_ceil(LEGS).max(1)).map(leg).collect();
        Self {
            software: log.is_software,
            quality: format!("{:?}", log.quality).to_lowercase(),
            render_size: log.counts.last().map(|counts| counts.targets.render_size).unwrap_or_default(),
            frames,
            distance_km: log.distance_km,
            dropped_s: log.dropped_s,
            frame_ms: log.history.frame.percentiles(),
            cpu_ms: log.history.cpu.total.percentiles(),
            thread_ms: Percentiles::of(log.thread_ms),
            gpu_ms: log.history.gpu.total.percentiles(),
            scopes: by_name(&log.history.cpu),
            passes: by_name(&log.history.gpu),
            triangles: mean(|counts| counts.triangles),
            draw_calls: mean(|counts| counts.draw_calls),
            chunks: mean(|counts| counts.chunks),
            vehicles: mean(|counts| counts.vehicles),
            attachment_mb: mean(|counts| counts.targets.attachment_bytes) as f64 / 1e6,
            loaded: log.counts.iter().map(|counts| f64::from(counts.loaded)).sum::<f64>() / frames as f64,
            roads_ahead_km: log
                .counts
                .iter()
                .filter_map(|counts| counts.roads_within_m)
                .reduce(f64::min)
                .map(|m| m / 1e3),
            peak_memory_mb: memory.iter().map(|leg| leg.mb).reduce(f64::max),
            memory,
            adapter: log.adapter,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { adapter, quality, frames, distance_km, triangles, draw_calls, chunks, vehicles, .. } = self;
        let caveat = if self.software { ", a software rasteriser" } else { "" };
        let [width, height] = self.render_size;
        writeln!(out, "Switchback {} for {OS} on {ARCH}", env!("CARGO_PKG_VERSION"))?;
        writeln!(
            out,
            "{frames} frames of {width}x{height} over {distance_km:.1} km at {quality} quality on {adapter}{caveat}\n"
        )?;
        writeln!(out, "{:<26}{:>9}{:>9}{:>9}", "milliseconds a frame", "p50", "p99", "max")?;
        for (title, total, parts) in [
            ("Frame to frame", self.frame_ms, &BTreeMap::new()),
            ("CPU", self.cpu_ms, &self.scopes),
            ("CPU, by the thread's clock", self.thread_ms, &BTreeMap::new()),
            ("GPU", self.gpu_ms, &self.passes),
        ] {
            let Some(total) = total else {
                writeln!(out, "{title:<26}{:>27}", "unavailable")?;
                continue;
            };
            let parts = parts.iter().map(|(name, &times)| (format!("  {name}"), times));
            for (name, Percentiles { p50, p99, max }) in [(title.to_owned(), total)].into_iter().chain(parts) {
                writeln!(out, "{name:<26}{p50:>9.3}{p99:>9.3}{max:>9.3}")?;
            }
        }
        writeln!(
            out,
            "\nOn average {triangles} triangles, {draw_calls} draw calls, {chunks} chunks, {vehicles} vehicles"
        )?;
        writeln!(
            out,
            "The view was {:.0}% loaded, and passes moved {:.0} MB a frame",
            100.0 * self.loaded,
            self.attachment_mb
        )?;
        if !self.passes.is_empty() && !self.passes.contains_key(GEOMETRY_PASS) {
            writeln!(
                out,
                "Passes were split so as to time them. With --one-pass the frame costs what it does in the window"
            )?;
        }
        if let Some(ahead_km) = self.roads_ahead_km {
            writeln!(out, "The roads were always ready for {ahead_km:.1} km all round")?;
        }
        if let Some(peak_mb) = self.peak_memory_mb {
            writeln!(out, "\nPeak memory {peak_mb:.0} MB")?;
        }
        self.memory.iter().try_for_each(|Leg { km, mb }| writeln!(out, "  to {km:5.1} km {mb:6.0} MB"))
    }
}
