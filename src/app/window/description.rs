//! One line on each frame, for scripts and tests that drive the window.

use super::OpenWindow;
use crate::roads::network::Link;

impl OpenWindow {
    /// As `name=value`, parted by spaces.
    pub(super) fn describe(&self, [width, height]: [u32; 2]) -> String {
        let (session, network, traffic) = (&self.session, self.session.world.network(), self.session.world.traffic());
        let is_used = |link: &&Link| link.ways().any(|way| traffic.on_way(way).next().is_some());
        let facts = [
            ("camera", session.placement().to_string()),
            ("moving", session.camera.is_moving().to_string()),
            ("speed", format!("{:.1}", session.camera.speed_m_s)),
            ("time", format!("{:.2}", traffic.time_s())),
            ("loaded", format!("{:.3}", session.progress())),
            ("queued", session.world.pool().queued().to_string()),
            ("hour", format!("{:.3}", session.light.hour)),
            ("quality", format!("{:?}", session.quality)),
            ("gpu_timed", (!session.history.gpu.total.0.is_empty()).to_string()),
            ("vehicles", traffic.stats().vehicles.to_string()),
            ("breakdowns", traffic.stats().breakdowns.to_string()),
            ("closed", session.closed_links().count().to_string()),
            ("junctions", network.junctions.iter().filter(|junction| junction.arms.len() >= 3).count().to_string()),
            ("links_used", network.links.iter().filter(is_used).count().to_string()),
            ("editing", session.world.is_editing().to_string()),
            ("unsaved", self.is_unsaved().to_string()),
            ("question", format!("{:?}", self.interface.question)),
            ("riding", session.ride.is_some().to_string()),
            ("scale", self.interface.context.pixels_per_point().to_string()),
            ("size", format!("{width}x{height}")),
        ];
        facts.map(|(name, value)| format!("{name}={value}")).join(" ")
    }
}
