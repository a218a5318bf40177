//! Everything that a scene is made into before it can be watched. It is built in one go, on a worker.

use std::sync::Arc;

use super::build::Site;
use super::townscape::Townscape;
use crate::formats::Scene;
use crate::terrain::Ground;
use crate::traffic::Traffic;

/// Long enough for vehicles to gather on the main roads and for queues to form.
const WARM_UP_S: f64 = 90.0;
/// Very heavy traffic gets less of that, so that it does not hold up the first frame.
const WARM_UP_VEHICLE_UPDATES: f64 = 3e6;

pub(super) struct Built {
    pub scene: Arc<Scene>,
    pub ground: Arc<Ground>,
    pub traffic: Traffic,
    pub town: Arc<Townscape>,
}

impl Built {
    /// `time_s` is simulated too: left out, enough for the traffic to be under way.
    pub(super) fn new(scene: Scene, time_s: Option<f64>) -> anyhow::Result<Self> {
        let site = Site::of(&scene);
        let network = Arc::new(site.network(&scene.traffic)?);
        let ground = Arc::new(site.ground(&network));
        let scenery = site.scenery(&network, &ground);
        let town = Arc::new(Townscape::new(Arc::clone(&network), Arc::clone(&ground), scenery));

        let settings = &scene.traffic;
        let affordable_s = WARM_UP_VEHICLE_UPDATES / f64::from(settings.vehicles) * settings.step_s;
        let ticks = (time_s.unwrap_or(WARM_UP_S.min(affordable_s)) / settings.step_s).round() as u64;
        let mut traffic = Traffic::new(network, settings, scene.seed())?;
        (0..ticks).for_each(|_| traffic.step());
        Ok(Self { scene: Arc::new(scene), ground, traffic, town })
    }
}
