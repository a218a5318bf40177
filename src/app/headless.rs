//! Runs a session without a window, to draw a screenshot or a sequence of frames, or to profile a flight.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use glam::{DVec2, DVec3};

use super::clock::thread_cpu_time;
use super::fly::{CameraPlacement, FlightControls, FlyCamera, camera_along_spline};
use super::launch::Launch;
use super::profiler::{FrameRecord, FrameTimes, WAITING_SCOPE};
use super::session::{FrameCounts, Session};
use super::stage::PreparedWorld;
use super::toggles::Toggle;
use super::ui::Interface;
use crate::formats::Scene;
use crate::render::{Camera, DrawOptions, Gpu, Offscreen, Quality};
use crate::timing::{self, TraceSpan, milliseconds};

const FRAME_S: f64 = 1.0 / 60.0;
/// The profiled flight stays this high above the ground ahead, which clears a town's towers but is low enough to need
/// the finest terrain.
const CRUISING_HEIGHT_M: f64 = 90.0;
const CLIMB_TIME_S: f64 = 0.7;
/// Reading the process's memory is too slow for every frame.
const FRAMES_PER_MEMORY_SAMPLE: usize = 20;
const GPU_WARM_UP: Duration = Duration::from_millis(500);

fn start(scene: Scene, launch: &Launch, size: [u32; 2], usual: fn(&Gpu) -> Quality) -> Result<(Session, Offscreen)> {
    let gpu = launch.gpu.headless()?;
    let target = Offscreen::new(&gpu, size)?;
    let launch = &Launch { is_repeatable: true, ..launch.clone() };
    let world = PreparedWorld::new(scene, launch, &gpu, Offscreen::FORMAT, launch.quality.unwrap_or(usual(&gpu)))?;
    let mut session = Session::new(world, launch, &gpu);
    session.stream_fully()?;
    // The land under a chase camera has its full detail only now.
    session.update_follow_camera(&FlightControls::default(), 0.0);
    Ok((session, target))
}

/// The scene's bookmarks, as the views of a flight.
pub(crate) fn bookmark_flight(scene: &Scene) -> Result<Vec<CameraPlacement>> {
    let bookmarks = &scene.view.bookmarks;
    ensure!(
        bookmarks.len() > 1,
        "--bookmarks needs a scene with two or more `view.bookmarks`, not {}",
        bookmarks.len()
    );
    Ok(bookmarks.iter().map(|&numbers| numbers.into()).collect())
}

/// The starting view, and then the views of `path`.
fn views_along(session: &Session, path: &[CameraPlacement]) -> Vec<Camera> {
    let later = path.iter().map(|&placement| FlyCamera::new(placement, session.world.ground()).view);
    [session.camera.view].into_iter().chain(later).collect()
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
    let (views, mut interface) = (views_along(&session, &reel.path), Interface::new(&session));
    if !reel.path.is_empty() {
        session.detach_camera();
    }
    let is_following = session.is_following();
    for frame in 0..reel.frames {
        if frame > 0 && is_following {
            session.advance_blocking(reel.frame_s)?;
            session.stream_fully()?;
        } else if frame > 0 {
            session.camera.view = camera_along_spline(&views, f64::from(frame) / f64::from(reel.frames - 1));
            session.stream_fully()?;
            session.camera.keep_above_ground(session.world.ground());
            session.advance_blocking(reel.frame_s)?;
        }
        session.update_explorers(reel.frame_s);
        let overlay = interface.run_headless(&mut session, reel.size);
        session.draw(Some(&target.view), reel.size, Some(overlay));
        on_frame(frame + 1, &target.read(&session.gpu)?)?;
    }
    Ok(())
}

/// A flight from the starting view, in frames of a sixtieth of a second.
pub(crate) struct Flight {
    /// The views to fly through. With none, the flight is straight and follows the ground.
    pub path: Vec<CameraPlacement>,
    pub frames: usize,
    pub speed_m_s: f64,
    pub size: [u32; 2],
    /// Whether the frames are rasterised.
    pub draw: bool,
    /// Whether the main view is one pass, as it is in a window whose profiler is closed.
    pub is_one_pass: bool,
    pub keep_spans: bool,
    pub with_interface: bool,
    /// Whether the interface has its profiler panel open.
    pub with_profiler: bool,
}

pub(crate) struct FlightLog {
    pub adapter: String,
    pub is_software: bool,
    pub quality: Quality,
    pub distance_km: f64,
    pub dropped_s: f64,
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
    session.detach_camera();
    session.draw_options =
        DrawOptions { splits_main_view: !flight.is_one_pass, ..session.draw_options.for_real_time() };
    // The jobs that streamed the first view are left out of the flight's trace.
    session.world.pool().take_spans().for_each(drop);
    let (mut history, mut spans) = (FrameTimes::default(), Vec::new());
    let mut record = |frame: &FrameRecord| {
        history.push(frame);
        spans.extend(frame.trace_spans().filter(|_| flight.keep_spans));
    };
    let (mut counts, mut memory, mut thread_ms, mut distance_km) = (Vec::new(), Vec::new(), Vec::new(), 0.0);
    let views = views_along(&session, &flight.path);
    let mut interface = flight.with_interface.then(|| Interface::new(&session));
    if flight.with_profiler {
        session.toggles.flip(Toggle::Profiler);
    }
    if flight.draw {
        warm_up(&mut session, &target, flight.size)?;
    }
    let mut in_flight = None;
    session.profiler.restart_frame();
    for frame in 1..=flight.frames {
        let (start, ran_before, eye) = (Instant::now(), thread_cpu_time(), session.camera.view.position);
        session.camera.view = match &views[..] {
            [still] if flight.speed_m_s == 0.0 => *still,
            [_] => cruise(&session, flight.speed_m_s),
            views => camera_along_spline(views, frame as f64 / flight.frames as f64),
        };
        distance_km += session.camera.view.position.truncate().distance(eye.truncate()) / 1e3;
        session.advance(&FlightControls::default(), FRAME_S);
        let overlay = interface.as_mut().map(|interface| {
            let _scope = timing::scope("interface");
            interface.run_once_headless(&mut session, flight.size, Vec::new())
        });
        session.draw(flight.draw.then_some(&target.view), flight.size, overlay);
        thread_ms.extend(thread_cpu_time().zip(ran_before).map(|(ran, before)| milliseconds(ran - before)));

        // The flight's own bookkeeping is not part of a frame's work, so it counts as waiting.
        let waiting = timing::scope(WAITING_SCOPE);
        // As in the window, the GPU works on one frame while the CPU prepares the next.
        let submitted = session.gpu.queue.submit([]);
        in_flight.replace(submitted).map_or(Ok(()), |previous| session.gpu.wait_for(Some(previous)))?;
        session.world.pool().take_failure().map_or(Ok(()), Err)?;
        session.profiler.newest_complete().into_iter().for_each(&mut record);
        counts.push(session.counts());
        if frame % FRAMES_PER_MEMORY_SAMPLE == 1 || frame == flight.frames {
            memory.extend(memory_stats::memory_stats().map(|usage| (distance_km, usage.physical_mem as f64 / 1e6)));
        }
        on_frame();
        // A flight that ran faster than real time would outrun the streaming, and time an emptier view.
        std::thread::sleep(Duration::from_secs_f64(FRAME_S).saturating_sub(start.elapsed()));
        drop(waiting);
        session.end_frame();
    }
    session.finish_gpu_timing()?;
    session.profiler.newest_complete().into_iter().chain(session.profiler.incomplete()).for_each(record);
    let (adapter, is_software, quality) = (session.gpu.name(), session.gpu.is_software(), session.quality);
    Ok(FlightLog {
        adapter,
        is_software,
        quality,
        distance_km,
        dropped_s: session.dropped_s,
        history,
        thread_ms,
        counts,
        memory,
        spans,
    })
}

/// Draws untimed frames, because the first one also fills look-up tables, and an idle GPU is slow to raise its clocks.
fn warm_up(session: &mut Session, target: &Offscreen, size: [u32; 2]) -> Result<()> {
    let start = Instant::now();
    loop {
        session.draw(Some(&target.view), size, None);
        session.finish_gpu_timing()?;
        if session.gpu.is_software() || start.elapsed() > GPU_WARM_UP {
            return Ok(());
        }
    }
}

/// The camera one frame further along a straight flight that follows the ground.
fn cruise(session: &Session, speed_m_s: f64) -> Camera {
    let view = session.camera.view;
    let step = DVec2::from_angle(view.yaw_rad) * speed_m_s * FRAME_S;
    let ahead = view.position.truncate() + step * CLIMB_TIME_S / FRAME_S;
    let climb_m =
        (session.world.ground().cached_height(ahead) + CRUISING_HEIGHT_M - view.position.z) * FRAME_S / CLIMB_TIME_S;
    Camera { position: view.position + DVec3::from((step, climb_m)), ..view }
}
