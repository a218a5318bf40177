//! The camera that follows one vehicle in one of two views, and lets the user look round.

use std::f64::consts::PI;

use glam::DVec2;

use super::chase::ChaseCamera;
use super::clearance::CameraObstacles;
use super::cockpit::CockpitCamera;
use crate::render::{Camera, CockpitView};
use crate::roads::Side;
use crate::traffic::{TripId, VehicleView};

/// After the user has looked aside, the view waits this long, and then turns back with this time constant.
const RECENTRE_DELAY_S: f64 = 1.0;
const RECENTRE_TIME_CONSTANT_S: f64 = 0.45;

// The variants have no doc comments, because clap would print them in `--help`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum FollowMode {
    #[default]
    Chase,
    Cockpit,
}

#[derive(Clone, Copy)]
pub(in crate::app) struct FollowCamera {
    pub trip: TripId,
    pub mode: FollowMode,
    /// The springs of the view in use, once it has been placed.
    chase: Option<ChaseCamera>,
    cockpit: Option<(CockpitCamera, CockpitView)>,
    /// The angles to the left and up by which the user has turned the view, and the time since the last such turn.
    look_rad: DVec2,
    look_age_s: f64,
}

impl FollowMode {
    pub(in crate::app) fn other(self) -> Self {
        if self == Self::Chase { Self::Cockpit } else { Self::Chase }
    }

    /// The least and the greatest angles by which the view can be turned.
    fn look_limits_rad(self) -> [DVec2; 2] {
        match self {
            Self::Chase => [DVec2::new(-PI, -0.9), DVec2::new(PI, 0.3)],
            Self::Cockpit => [DVec2::new(-2.4, -0.35), DVec2::new(2.4, 0.3)],
        }
    }
}

impl FollowCamera {
    pub(in crate::app) fn new(trip: TripId, mode: FollowMode) -> Self {
        Self { trip, mode, chase: None, cockpit: None, look_rad: DVec2::ZERO, look_age_s: 0.0 }
    }

    /// The cockpit round the camera, if the camera was last placed in one.
    pub(in crate::app) fn cockpit(&self) -> Option<&CockpitView> {
        self.cockpit.as_ref().map(|(_, view)| view)
    }

    /// Turns the view to the right and down by `turn_rad`, or lets it turn back.
    pub(in crate::app) fn look(&mut self, turn_rad: DVec2, frame_s: f64) {
        self.look_age_s = if turn_rad == DVec2::ZERO { self.look_age_s + frame_s } else { 0.0 };
        let (returning_s, [least, greatest]) =
            ((self.look_age_s - RECENTRE_DELAY_S).clamp(0.0, frame_s), self.mode.look_limits_rad());
        self.look_rad =
            ((self.look_rad - turn_rad) * (-returning_s / RECENTRE_TIME_CONSTANT_S).exp()).clamp(least, greatest);
    }

    /// Places the camera for one frame, in which `frame_s` of simulated time has passed.
    pub(in crate::app) fn view(
        &mut self,
        drawn @ (vehicle, tick_alpha): (&VehicleView, f32),
        surroundings: CameraObstacles,
        drive_on: Side,
        frame_s: f64,
    ) -> Camera {
        let (chase, cockpit) = (self.chase.take(), self.cockpit.take());
        match self.mode {
            FollowMode::Chase => {
                let chase = self.chase.insert(chase.unwrap_or_else(|| ChaseCamera::new(vehicle, tick_alpha)));
                chase.view(drawn, self.look_rad, surroundings, frame_s)
            }
            FollowMode::Cockpit => {
                let mut camera = cockpit.map_or_else(|| CockpitCamera::new(vehicle), |(camera, _)| camera);
                let (view, cockpit) = camera.view(drawn, self.look_rad, drive_on, frame_s);
                self.cockpit = Some((camera, cockpit));
                view
            }
        }
    }
}
