//! Vehicles that an edit has retired. They are drawn while they fade out, and the traffic takes no notice of them.

use super::view::{BodyPose, VehicleView};
use crate::traffic::clock::{Tick, TickClock};

const FADE_OUT_S: f32 = 0.5;

/// The last view of each retired vehicle, with the tick at which it was retired.
#[derive(Default)]
pub(crate) struct FadingVehicles(Vec<(VehicleView, Tick)>);

impl FadingVehicles {
    pub(crate) fn add(&mut self, view: VehicleView, clock: TickClock) {
        self.0.retain(|&(_, since)| clock.seconds_since(since) < FADE_OUT_S);
        self.0.push((view, clock.now()));
    }

    /// Each vehicle rolls straight on at its last speed while it fades.
    pub(crate) fn views(&self, clock: TickClock) -> impl Iterator<Item = VehicleView> {
        self.0.iter().filter_map(move |&(view, since)| {
            let age_s = Some(clock.seconds_since(since)).filter(|&age_s| age_s < FADE_OUT_S)?;
            let rolled = (view.pose.heading.extend(view.pose.grade) * view.speed_m_s * age_s).as_dvec3();
            let [pose, previous] =
                [view.pose, view.previous].map(|pose| BodyPose { centre: pose.centre + rolled, ..pose });
            Some(VehicleView { pose, previous, opacity: view.opacity * (1.0 - age_s / FADE_OUT_S), ..view })
        })
    }
}
