//! The line that the window logs at trace level after each frame, which scripts and the product tests read.

use winit::window::Window;

use crate::app::preferences::Preferences;
use crate::app::session::Session;
use crate::app::ui::Interface;
use crate::roads::network::Link;
use crate::timing::milliseconds;
use crate::traffic::{DriveControls, UserCarStatus};

/// Describes the state of the window as `name=value` pairs separated by spaces.
pub(super) fn describe_frame(
    session: &Session,
    interface: &Interface,
    (window, preferences): (&Window, &Preferences),
    [width, height]: [u32; 2],
) -> String {
    let (network, traffic) = (session.world.network(), session.world.traffic());
    let has_vehicle = |link: &&Link| link.edges().any(|way| traffic.trips_on_edge(way).next().is_some());
    let culprit = session.profiler.capture.as_ref().and_then(|capture| capture.culprit());
    let car = traffic.user_car().map_or("none".into(), |UserCarStatus { view, controls, .. }| {
        let (centre, heading_deg) = (view.pose.centre, view.pose.heading.to_angle().to_degrees());
        let DriveControls { throttle, blinker, .. } = controls;
        format!("{:.3},{:.3},{heading_deg:.1},{:.2},{throttle},{blinker:?}", centre.x, centre.y, view.speed_m_s)
    });
    let route_m = session.guidance.as_ref().and_then(|guidance| guidance.remaining_m(&session.world));
    let fields = [
        ("camera", session.placement().to_string()),
        ("moving", session.camera.is_moving().to_string()),
        ("speed", format!("{:.1}", session.camera.speed_m_s)),
        ("time", format!("{:.2}", traffic.time_s())),
        ("loaded", format!("{:.3}", session.progress())),
        ("queued", session.world.pool().queued().to_string()),
        ("hour", format!("{:.3}", session.light.hour)),
        ("quality", format!("{:?}", session.quality)),
        ("gpu_timed", session.profiler.frames().iter().rev().any(|frame| frame.gpu.is_some()).to_string()),
        ("cpu_ms", format!("{:.3}", session.profiler.frames().back().map_or(0.0, |frame| milliseconds(frame.cpu)))),
        ("culprit", culprit.map_or("none".into(), |it| format!("{}:{}", it.metric.name(), it.name.replace(' ', "_")))),
        ("keys", interface.key_labels.flying_keys(preferences).replace(' ', ",")),
        ("fullscreen", window.fullscreen().is_some().to_string()),
        ("vehicles", traffic.stats().vehicles.to_string()),
        ("breakdowns", traffic.stats().breakdowns.to_string()),
        ("closed", session.closed_links().count().to_string()),
        ("junctions", network.junctions.iter().filter(|junction| junction.arms.len() >= 3).count().to_string()),
        ("links_used", network.links.iter().filter(has_vehicle).count().to_string()),
        ("editing", session.world.simulation().is_editing().to_string()),
        ("unsaved", session.undo.is_unsaved(&session.world).to_string()),
        ("question", format!("{:?}", interface.dialogs.question())),
        ("riding", session.follow_camera.is_some().to_string()),
        ("view", session.follow_camera.map_or("Free".into(), |ride| format!("{:?}", ride.mode))),
        ("driving", session.driver.is_at_wheel().to_string()),
        ("car", car),
        ("route_m", route_m.map_or("none".into(), |route_m| format!("{route_m:.0}"))),
        ("scale", interface.context().pixels_per_point().to_string()),
        ("render_width", session.counts().targets.render_size[0].to_string()),
        ("size", format!("{width}x{height}")),
    ];
    fields.map(|(name, value)| format!("{name}={value}")).join(" ")
}
