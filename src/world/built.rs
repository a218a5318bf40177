//! Everything that a scene is made into before it can be watched. It is built in one go, on a worker.

use std::sync::Arc;

use glam::DVec2;

use super::build::Site;
use super::regions::Planner;
use super::roadworks::Roadworks;
use super::streaming::Districts;
use super::townscape::Townscape;
use crate::formats::Scene;
use crate::traffic::Traffic;

/// Long enough for vehicles to gather on the main roads and for queues to form.
const WARM_UP_S: f64 = 90.0;
/// Very heavy traffic gets less of that, so that it does not hold up the first frame.
const WARM_UP_VEHICLE_UPDATES: f64 = 3e6;

/// How a world begins.
#[derive(Clone, Copy)]
pub(crate) struct Start {
    pub workers: usize,
    /// Seconds to simulate first. Left out, enough for the traffic to be under way.
    pub time_s: Option<f64>,
    /// Where the camera will be.
    pub place: DVec2,
    /// Whether an endless world waits for all the regions of its traffic, and so is the same every time.
    pub is_patient: bool,
}

pub(super) struct Built {
    pub scene: Arc<Scene>,
    pub traffic: Traffic,
    pub town: Arc<Townscape>,
    pub extent: Extent,
}

/// What keeps its roads up to date.
pub(super) enum Extent {
    Bounded(Roadworks),
    Endless(Districts),
}

impl Built {
    pub(super) fn new(scene: Scene, start: Start) -> anyhow::Result<Self> {
        let (network, town, extent) = if scene.is_endless() {
            let (districts, network) =
                Districts::new(Planner::of(&scene), start.workers, start.place, start.is_patient.into())?;
            (Arc::new(network), districts.townscape(), Extent::Endless(districts))
        } else {
            let site = Site::of(&scene);
            let network = Arc::new(site.network(&scene.traffic)?);
            (Arc::clone(&network), site.townscape(network), Extent::Bounded(Roadworks::new(site)))
        };

        let settings = &scene.traffic;
        let affordable_s = WARM_UP_VEHICLE_UPDATES / f64::from(settings.vehicles) * settings.step_s;
        let ticks = (start.time_s.unwrap_or(WARM_UP_S.min(affordable_s)) / settings.step_s).round() as u64;
        let mut traffic = Traffic::new(network, settings, scene.seed())?;
        traffic.set_focus(start.place);
        (0..ticks).for_each(|_| traffic.step());
        Ok(Self { scene: Arc::new(scene), traffic, town: Arc::new(town), extent })
    }
}
