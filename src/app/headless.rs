//! Runs a session without a window, to draw a screenshot or a sequence of frames, or to profile a flight.

use std::time::{Duration, Instant};

use anyhow::Result;
use glam::{DVec2, DVec3};

use super::clock::thread_cpu_time;
use super::fly::{CameraPlacement, FlightControls, FlyCamera, camera_along_spline};
use super::history::FrameTimes;
use super::launch::Launch;
use super::session::{FrameCounts, Session};
use super::toggles::Toggle;
use super::ui::Interface;
use crate::formats::Scene;
use crate::render::{Gpu, Offscreen, Quality};
use crate::timing::{TraceSpan, milliseconds};

const FRAME_S: f64 = 1.0 / 60.0;
/// The profiled flight stays this high above the ground ahead, which clears a town's towers but is low enough to need
/// the finest terrain.
const CRUISING_HEIGHT_M: f64 = 90.0;
const CLIMB_TIME_S: f64 = 0.7;
/// Reading the process's memory is too slow for every frame.
const FRAMES_PER_MEMORY_SAMPLE: usize = 20;

fn start(scene: Scene, launch: &Launch, size: [u32; 2], usual: fn(&Gpu) -> Quality) -> Result<(Session, Offscreen)> {
    let gpu = launch.gpu.headless()?;
    let target = Offscreen::new(&gpu, size)?;
    let launch = &Launch { is_repeatable: true, ..launch.clone() };
    let mut session = Session::new(scene, launch, &gpu, Offscreen::FORMAT, launch.quality.unwrap_or(usual(&gpu)))?;
    session.stream_fully()?;
    Ok((session, target))
}

/// The description of a sequence of frames to draw. Each frame is fully streamed, and is the same on every run.
pub(crate) struct FrameSequence {
    pub size: [u32; 2],
    pub with_interface: bool,
    /// The views that the camera flies through after the first view. Each leg gets an equal share of the frames.
    pub path: Vec<CameraPlacement>,
    pub frames: u32,
    pub frame_s: f64,
}

/// Draws a sequence of frames, and calls `on_frame` with each frame's number, counted from 1, and its RGBA pixels.
pub(crate) fn render_sequence(
    scene: Scene,
    launch: &Launch,
    reel: &FrameSequence,
    mut on_frame: impl FnMut(u32, &[u8]) -> Result<()>,
) -> Result<()> {
    let (mut session, target) = start(scene, launch, reel.size, |_| Quality::High)?;
    if !reel.with_interface {
        // A map's credit stays visible even when the interface is hidden.
        session.toggles.flip(Toggle::HideInterface);
    }
    let later = reel.path.iter().map(|&placement| FlyCamera::new(placement, session.world.ground()).view);
    let (views, mut interface) =
        (Vec::from_iter([session.camera.view].into_iter().chain(later)), Interface::new(&session));
    for frame in 0..reel.frames {
        if frame > 0 {
            session.camera.view = camera_along_spline(&views, f64::from(frame) / f64::from(reel.frames - 1));
            session.stream_fully()?;
            session.camera.keep_above_ground(session.world.ground());
            session.advance_without_dropping(reel.frame_s);
        }
        let overlay = interface.run_headless(&mut session, reel.size);
        session.draw(Some(&target.view), reel.size, Some(overlay));
        on_frame(frame + 1, &target.read(&session.gpu)?)?;
    }
    Ok(())
}

/// A straight flight from the starting view, following the ground, in frames of a sixtieth of a second.
pub(crate) struct Flight {
    pub frames: usize,
    pub speed_m_s: f64,
    pub size: [u32; 2],
    /// Whether the frames are rasterised. If they are not, they are paced at 60 Hz.
    pub draw: bool,
    pub keep_spans: bool,
}

pub(crate) struct FlightLog {
    pub adapter: String,
    pub is_software: bool,
    pub quality: Quality,
    pub distance_km: f64,
    pub history: FrameTimes,
    /// The main thread's CPU time in each frame. The list is empty if the system does not report that time.
    pub thread_ms: Vec<f64>,
    /// The counts of each frame.
    pub counts: Vec<FrameCounts>,
    /// Samples of the distance flown in kilometres and the resident memory in megabytes. The list is empty if the
    /// system does not report memory use.
    pub memory: Vec<(f64, f64)>,
    pub spans: Vec<TraceSpan>,
}

pub(crate) fn profile(scene: Scene, launch: &Launch, flight: &Flight, mut on_frame: impl FnMut()) -> Result<FlightLog> {
    // The default quality is the quality that the window would use on this adapter.
    let (mut session, target) = start(scene, launch, flight.size, Quality::for_window)?;
    session.history = FrameTimes::new(flight.frames);
    // The jobs that streamed the first view are left out of the flight's trace.
    session.world.pool().take_spans().for_each(drop);
    let (mut counts, mut memory, mut spans) = (Vec::new(), Vec::new(), Vec::new());
    let mut thread_ms = Vec::new();
    let step = DVec2::from_angle(session.camera.view.yaw_rad) * flight.speed_m_s * FRAME_S;
    for frame in 1..=flight.frames {
        let (start, ran_before) = (Instant::now(), thread_cpu_time());
        let eye = session.camera.view.position;
        let cruising_m =
            session.world.ground().cached_height(eye.truncate() + step * CLIMB_TIME_S / FRAME_S) + CRUISING_HEIGHT_M;
        session.camera.view.position += DVec3::from((step, (cruising_m - eye.z) * FRAME_S / CLIMB_TIME_S));
        session.advance(&FlightControls::default(), FRAME_S);
        session.draw(flight.draw.then_some(&target.view), flight.size, None);

        let work_ended = Instant::now();
        thread_ms.extend(thread_cpu_time().zip(ran_before).map(|(ran, before)| milliseconds(ran - before)));
        session.gpu.wait_until_idle()?;
        session.world.pool().take_failure().map_or(Ok(()), Err)?;
        session.end_frame(FRAME_S, start, work_ended.elapsed());
        counts.push(session.counts());
        if flight.keep_spans {
            spans.extend(&session.spans);
        }
        if frame % FRAMES_PER_MEMORY_SAMPLE == 1 || frame == flight.frames {
            let flown_km = step.length() * frame as f64 / 1e3;
            memory.extend(memory_stats::memory_stats().map(|usage| (flown_km, usage.physical_mem as f64 / 1e6)));
        }
        on_frame();
        if !flight.draw {
            std::thread::sleep(Duration::from_secs_f64(FRAME_S).saturating_sub(start.elapsed()));
        }
    }
    let (adapter, is_software) = (session.gpu.name(), session.gpu.is_software());
    let distance_km = step.length() * flight.frames as f64 / 1e3;
    Ok(FlightLog {
        adapter,
        is_software,
        quality: session.quality,
        distance_km,
        history: session.history,
        thread_ms,
        counts,
        memory,
        spans,
    })
}
