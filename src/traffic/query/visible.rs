//! Gathers the views of the vehicles that a camera can see.
//!
//! Nearly all of a large fleet's are distant, and are a pixel or less in size. Those are gathered only in the
//! direction of view, and with a simpler pose.

use std::f32::consts::PI;

use glam::{DVec2, Vec2};

use super::view::{BodyPose, VehicleView, vehicle_view};
use crate::geom::Id;
use crate::traffic::Traffic;
use crate::traffic::cache_hint::prefetch;
use crate::traffic::ids::VehicleId;
use crate::traffic::motion::Motion;
use crate::traffic::motion::path::path_point;
use crate::traffic::traffic_state::TrafficState;

/// The views last until the camera has moved this far, or has turned by this angle.
pub(super) const MOVE_MARGIN_M: f32 = 100.0;
const TURN_MARGIN_RAD: f32 = 0.2;
/// The distant vehicles' data is asked for this many vehicles before it is read.
const PREFETCH_AHEAD: usize = 12;

/// The part of the ground plane that a camera may see.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ViewSector {
    pub eye: DVec2,
    /// The unit vector along the middle of the sector.
    pub forward: Vec2,
    /// The angle from the middle to either side, which is π for the whole circle.
    pub half_angle_rad: f32,
}

impl ViewSector {
    fn with_turn_margin(self) -> Self {
        Self { half_angle_rad: PI.min(self.half_angle_rad + TURN_MARGIN_RAD), ..self }
    }

    fn covers(&self, other: &Self) -> bool {
        let widest_rad = self.forward.angle_to(other.forward).abs() + other.half_angle_rad;
        self.eye.distance(other.eye) <= MOVE_MARGIN_M.into() && widest_rad.min(PI) <= self.half_angle_rad
    }
}

pub(crate) struct VisibleVehicles {
    /// Two distances in vehicle lengths: that within which wheels and lamps are worked out in every direction, and that
    /// beyond which a vehicle is left out.
    sight_lengths: [f32; 2],
    views: Vec<VehicleView>,
    /// The sector that `views` cover, unless they are outdated.
    gathered_for: Option<ViewSector>,
    /// The slots that may be in sight, each with the least length at which its vehicle would be.
    candidates: Vec<(VehicleId, f32)>,
}

impl VisibleVehicles {
    pub(crate) fn new(sight_lengths: [f32; 2]) -> Self {
        Self { sight_lengths, views: Vec::new(), gathered_for: None, candidates: Vec::new() }
    }

    /// The views as of the latest [`Self::gather`], with fading vehicles, and last the user's car.
    pub(crate) fn views(&self) -> &[VehicleView] {
        &self.views
    }

    pub(crate) fn mark_outdated(&mut self) {
        self.gathered_for = None;
    }

    pub(crate) fn are_current_for(&self, sector: &ViewSector) -> bool {
        self.gathered_for.is_some_and(|gathered| gathered.covers(sector))
    }

    pub(crate) fn gather(&mut self, traffic: &Traffic, sector: ViewSector) {
        let (state, sector, [detailed, reach]) = (&traffic.state, sector.with_turn_margin(), self.sight_lengths);
        self.gathered_for = Some(sector);
        self.find_candidates(state, sector);
        self.views.clear();
        for (rank, &(id, _)) in self.candidates.iter().enumerate() {
            if let Some(&(later, _)) = self.candidates.get(rank + PREFETCH_AHEAD) {
                prefetch(&state.vehicles.trip(later).as_asked);
                state.motion.prefetch_kinematics(later);
            }
            let distance_m = (state.motion.axle(id) - sector.eye).as_vec2().length();
            let lengths = distance_m / state.vehicles.type_of(id).body.length_m;
            if lengths < detailed {
                self.views.push(vehicle_view(&traffic.network, state, id));
            } else if lengths < reach {
                self.views.push(distant_view(traffic, id));
            }
        }
        self.views.extend(traffic.fading.views(state.clock).chain(traffic.user_car().map(|car| car.view)));
    }

    /// Narrows the fleet down by rough positions alone, and then by each vehicle's length. Neither test can be
    /// predicted, so each candidate is written, and counted only if it passes.
    fn find_candidates(&mut self, state: &TrafficState, sector: ViewSector) {
        let (lengths_per_distance, longest_m) =
            (self.sight_lengths.map(f32::recip), state.vehicles.types().longest_body_m());
        let (eye, (sin, cos)) = (sector.eye.as_vec2(), sector.half_angle_rad.sin_cos());
        let (slots, mut kept) = (state.vehicles.slots().len(), 0);
        self.candidates.resize(slots, (VehicleId::from_index(0), 0.0));
        for (id, position) in state.motion.rough_positions().take(slots) {
            let offset = position - eye;
            let min_distance_m = offset.length() - Motion::ROUGH_POSITION_ERROR_M;
            // This is the distance outside the nearer of the lines that bound the sector.
            let outside_m = sector.forward.perp_dot(offset).abs() * cos - sector.forward.dot(offset) * sin;
            let is_in_sector = outside_m < Motion::ROUGH_POSITION_ERROR_M + MOVE_MARGIN_M;
            let min_length_m = min_distance_m * lengths_per_distance[usize::from(is_in_sector)];
            self.candidates[kept] = (id, min_length_m);
            kept += usize::from(min_length_m < longest_m);
        }
        let mut in_reach = 0;
        for rank in 0..kept {
            prefetch(&state.vehicles[self.candidates[(rank + PREFETCH_AHEAD).min(kept - 1)].0]);
            let (id, min_length_m) = self.candidates[rank];
            self.candidates[in_reach] = (id, min_length_m);
            let length_m = state.vehicles.type_of(id).body.length_m;
            in_reach += usize::from(state.vehicles.is_on_road(id) & (min_length_m < length_m));
        }
        self.candidates.truncate(in_reach);
    }
}

/// A view with a level pose and no lamps, for a vehicle that is too far away for more to show.
#[inline]
fn distant_view(Traffic { network, state, .. }: &Traffic, id: VehicleId) -> VehicleView {
    let (now, vehicle_type) = (state.motion.kinematics(id), state.vehicles.type_of(id));
    let on_path = || path_point(network, &state.occupancy, state.occupancy.chain(id).current, 0.0).z;
    let z = state.motion.axle_z(&network.paths, id).unwrap_or_else(on_path);
    let rear_axle = now.axle.extend(z.into());
    let to_centre_m = vehicle_type.body.axle_to_centre_m();
    let pose = |ahead_m: f32| BodyPose {
        centre: rear_axle + (now.heading * ahead_m).as_dvec2().extend(0.0),
        heading: now.heading,
        grade: 0.0,
    };
    let trip = state.vehicles.trip(id);
    VehicleView {
        appearance: trip.appearance(),
        previous: pose(to_centre_m - now.rolled_m),
        speed_m_s: now.speed_m_s,
        is_driven: true,
        rear_axle,
        pursuit_point: rear_axle,
        slot: Some(id),
        ..VehicleView::at_rest(trip.id(), vehicle_type.kind, pose(to_centre_m))
    }
}
