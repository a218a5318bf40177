//! The pursuit view's state: the vehicles that it marks, the chosen one, and the preview of another look-ahead.

use crate::render::{Camera, PursuitMarks};
use crate::traffic::{PursuitInspection, PursuitPreview, Traffic, TripId, VehicleView};

/// Vehicles are marked within this distance of the camera, plus so many times its height above them, up to a limit.
const MARKED_WITHIN_M: f64 = 80.0;
const MARKED_WITHIN_HEIGHTS: f64 = 2.0;
const MAX_DISTANCE_M: f64 = 450.0;
/// Candidates are gathered this much further out, since a paused traffic is not gathered on every move of the camera.
const GATHER_MARGIN_M: f64 = 100.0;
const MAX_MARKED: usize = 16;
/// The cosine of the angle from the view's centre within which a vehicle is marked, and within which it stays chosen.
const MARKED_COSINE: f64 = 0.68;
const CHOSEN_COSINE: f64 = 0.8;
/// The length of path that is shown for the chosen vehicle, and for the others.
const CHOSEN_PATH_M: f32 = 70.0;
const OTHER_PATH_M: f32 = 16.0;
/// When a vehicle is chosen for the user, one that stands counts as this many times as far away, and one that is not
/// near a turn as this many.
const STANDING_DISTANCE_FACTOR: f64 = 4.0;
const STRAIGHT_DISTANCE_FACTOR: f64 = 1.6;
const TURNING_WHEEL_RAD: f32 = 0.05;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::app) struct PreviewSettings {
    pub look_ahead_m: f32,
    /// How far to the left of the vehicle the preview starts.
    pub start_left_m: f32,
}

#[derive(Default)]
pub(in crate::app) struct PursuitExplorer {
    /// The vehicle that the user has pointed at or follows, or else that was chosen for being in the middle of the view.
    pub chosen: Option<TripId>,
    pub preview_settings: Option<PreviewSettings>,
    /// The indices of the near vehicles in the list that has this revision.
    candidates: (Option<u64>, Vec<usize>),
    /// The marked vehicles. The first is the chosen one.
    marked: Vec<PursuitInspection>,
    preview: Option<PursuitPreview>,
}

impl PursuitExplorer {
    /// `revision` changes whenever `vehicles` does.
    pub(in crate::app) fn update(
        &mut self,
        traffic: &Traffic,
        (vehicles, revision): (&[VehicleView], u64),
        camera: Camera,
    ) {
        let (offset_of, forward) = (|vehicle: &VehicleView| vehicle.pose.centre - camera.position, camera.forward());
        if self.candidates.0.replace(revision) != Some(revision) {
            let is_near = |&index: &usize| {
                offset_of(&vehicles[index]).length_squared() < (MAX_DISTANCE_M + GATHER_MARGIN_M).powi(2)
            };
            self.candidates.1 = (0..vehicles.len()).filter(is_near).collect();
        }
        let rank = |vehicle: &VehicleView| {
            let (offset, distance_m) = (offset_of(vehicle), offset_of(vehicle).length());
            let reach_m = (MARKED_WITHIN_M - MARKED_WITHIN_HEIGHTS * offset.z.min(0.0)).min(MAX_DISTANCE_M);
            let cosine = offset.dot(forward) / distance_m;
            if Some(vehicle.id) == self.chosen
                && distance_m < reach_m + GATHER_MARGIN_M
                && (cosine > CHOSEN_COSINE || distance_m < 15.0)
            {
                return Some(0.0);
            }
            let dullness = match vehicle {
                _ if vehicle.speed_m_s.abs() < 1.0 => STANDING_DISTANCE_FACTOR,
                _ if vehicle.wheel_angle_rad.abs() < TURNING_WHEEL_RAD => STRAIGHT_DISTANCE_FACTOR,
                _ => 1.0,
            };
            // A long vehicle stands over the whole of its own look-ahead, which makes it the worse example.
            let length_m = f64::from(vehicle.kind.body().length_m);
            (distance_m < reach_m && cosine > MARKED_COSINE).then(|| distance_m * dullness * length_m / cosine.powi(8))
        };
        let candidates = self.candidates.1.iter().map(|&index| &vehicles[index]);
        let mut ranked: Vec<(f64, &VehicleView)> =
            candidates.filter_map(|vehicle| Some((rank(vehicle)?, vehicle))).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.marked.clear();
        for (_, vehicle) in ranked.into_iter().take(MAX_MARKED) {
            let path_m = if self.marked.is_empty() { CHOSEN_PATH_M } else { OTHER_PATH_M };
            self.marked.extend(traffic.inspect_pursuit(vehicle, path_m));
        }
        self.chosen = self.marked.first().map(|chosen| chosen.view.id);
        let preview =
            |(chosen, it): (&PursuitInspection, PreviewSettings)| chosen.preview(it.look_ahead_m, it.start_left_m);
        self.preview = self.marked.first().zip(self.preview_settings).map(preview);
    }

    pub(in crate::app) fn marks(&self) -> PursuitMarks<'_> {
        PursuitMarks { vehicles: &self.marked, preview: self.preview.as_ref() }
    }
}
