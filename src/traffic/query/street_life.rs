//! Gathers the views of the people, the open doors and the parked vehicles that a camera can see.

use glam::DVec2;

use super::view::VehicleView;
use super::visible::MOVE_MARGIN_M;
use crate::traffic::{DoorwayView, PEOPLE_SIGHT_M, PersonView, Traffic};

/// Parked vehicles are drawn within this distance.
pub(crate) const PARKED_SIGHT_M: f64 = 700.0;
/// The views are gathered from this much further than they are drawn, so they last while the camera moves as far.
const MARGIN_M: f64 = MOVE_MARGIN_M as f64;

#[derive(Default)]
pub(crate) struct VisibleStreetLife {
    pub people: Vec<PersonView>,
    pub doorways: Vec<DoorwayView>,
    pub parked: Vec<VehicleView>,
    /// The place that `parked` was gathered round, and the parking's revision then.
    parked_for: Option<(DVec2, u64)>,
}

impl VisibleStreetLife {
    pub(crate) fn gather(&mut self, traffic: &Traffic, eye: DVec2) {
        self.people.clear();
        self.people
            .extend(traffic.people(|position| position.distance_squared(eye) < (PEOPLE_SIGHT_M + MARGIN_M).powi(2)));
        self.people.extend(traffic.pedestrians.figures_in_doorways(&traffic.state));
        self.doorways.clear();
        self.doorways.extend(traffic.pedestrians.open_doors(&traffic.state));
        let revision = traffic.state.parking.revision();
        if self.parked_for.is_none_or(|(place, seen)| seen != revision || place.distance(eye) > MARGIN_M) {
            self.parked_for = Some((eye, revision));
            self.parked.clear();
            self.parked.extend(traffic.parked(eye, PARKED_SIGHT_M + MARGIN_M));
        }
    }
}
