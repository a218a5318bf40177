//! Gathers the views of the vehicles that a camera can see.
//!
//! Nearly all of a large fleet's are distant, and are a pixel or less in size. Those can be gathered while a tick is
//! being prepared, where they will be after it, which leaves only the near ones for the frame that has the tick.

use glam::DVec2;

use super::view::{BodyPose, VehicleView, vehicle_view};
use crate::geom::Id;
use crate::traffic::Traffic;
use crate::traffic::cache_hint::prefetch;
use crate::traffic::clock::Tick;
use crate::traffic::ids::VehicleId;
use crate::traffic::motion::path::path_point;
use crate::traffic::tick_scratch::TickPhase;

/// The number of slots that one call gathers ahead.
const SLOTS_AT_A_TIME: usize = 2048;
const PREFETCH_AHEAD: usize = 12;

pub(crate) struct VisibleVehicles {
    /// Two distances in vehicle lengths: that within which wheels and lamps are worked out, and that beyond which a
    /// vehicle is left out.
    sight_lengths: [f64; 2],
    views: Vec<VehicleView>,
    /// The tick that is being gathered, the slots that have been looked at, and the distant and near vehicles in them.
    tick: Tick,
    slots_seen: usize,
    distant: Vec<VehicleView>,
    near: Vec<VehicleId>,
    /// The slots being looked at that may be in sight, each with its squared distance.
    in_reach: Vec<(VehicleId, f64)>,
}

impl VisibleVehicles {
    pub(crate) fn new(sight_lengths: [f64; 2]) -> Self {
        Self {
            sight_lengths,
            views: Vec::new(),
            tick: 0,
            slots_seen: 0,
            distant: Vec::new(),
            near: Vec::new(),
            in_reach: Vec::new(),
        }
    }

    /// The views as of the latest [`Self::gather`], with fading vehicles, and last the user's car.
    pub(crate) fn views(&self) -> &[VehicleView] {
        &self.views
    }

    /// Does a small part of the next [`Self::gather`], if the next tick is prepared. Returns whether there was any to do.
    pub(crate) fn gather_ahead(&mut self, traffic: &Traffic, eye: DVec2) -> bool {
        self.start_unless_at(traffic.state.clock.now());
        if traffic.is_ahead_of_time() {
            // The command may have taken vehicles off the road.
            self.start();
        }
        let has_work = traffic.phase == TickPhase::Drive && self.slots_seen < traffic.state.vehicles.slots().len();
        if has_work {
            self.look_at(traffic, eye, SLOTS_AT_A_TIME, traffic.state.clock.step_s());
        }
        has_work
    }

    pub(crate) fn gather(&mut self, traffic: &Traffic, eye: DVec2) {
        let (network, state) = (&traffic.network, &traffic.state);
        self.start_unless_at(state.clock.now());
        if traffic.phase != TickPhase::Begin {
            self.start();
        }
        self.look_at(traffic, eye, usize::MAX, 0.0);
        let near = self.near.iter().filter(|&&id| state.vehicles.is_on_road(id));
        self.distant.extend(near.map(|&id| vehicle_view(network, state, id)).chain(traffic.fading.views(state.clock)));
        self.distant.extend(traffic.user_car().map(|car| car.view));
        std::mem::swap(&mut self.views, &mut self.distant);
        self.start();
    }

    fn start_unless_at(&mut self, tick: Tick) {
        if std::mem::replace(&mut self.tick, tick) != tick {
            self.start();
        }
    }

    fn start(&mut self) {
        self.slots_seen = 0;
        self.distant.clear();
        self.near.clear();
    }

    /// Sorts the vehicles in the next slots by distance. The distant ones are placed `ahead_s` further on.
    fn look_at(&mut self, traffic: &Traffic, eye: DVec2, count: usize, ahead_s: f32) {
        let (state, [detailed, reach]) = (&traffic.state, self.sight_lengths);
        let furthest_m2 = (reach * f64::from(state.vehicles.types().longest_body_m())).powi(2);
        let slots = self.slots_seen..state.vehicles.slots().len().min(self.slots_seen.saturating_add(count));
        self.slots_seen = slots.end;
        // Whether a vehicle is in reach cannot be predicted, so each is written, and only those in reach are counted.
        self.in_reach.resize(slots.len(), (VehicleId::from_index(0), 0.0));
        let mut kept = 0;
        for (id, axle) in state.motion.axles(slots) {
            self.in_reach[kept] = (id, axle.distance_squared(eye));
            kept += usize::from(axle.distance_squared(eye) < furthest_m2);
        }
        self.in_reach.truncate(kept);
        for (rank, &(id, distance_m2)) in self.in_reach.iter().enumerate() {
            if let Some(&(later, _)) = self.in_reach.get(rank + PREFETCH_AHEAD) {
                prefetch(&state.vehicles[later]);
                prefetch(&state.vehicles.trip(later).as_asked);
                state.motion.prefetch_kinematics(later);
            }
            if !state.vehicles.is_on_road(id) {
                continue;
            }
            let length_m = f64::from(state.vehicles.type_of(id).body.length_m);
            if distance_m2 < (detailed * length_m).powi(2) {
                self.near.push(id);
            } else if distance_m2 < (reach * length_m).powi(2) {
                self.distant.push(distant_view(traffic, id, ahead_s));
            }
        }
    }
}

/// A view with a level pose and no lamps, for a vehicle that is too far away for more to show.
#[inline]
fn distant_view(Traffic { network, state, .. }: &Traffic, id: VehicleId, ahead_s: f32) -> VehicleView {
    let (now, vehicle_type) = (state.motion.kinematics(id), state.vehicles.type_of(id));
    let on_path = || path_point(network, &state.occupancy, state.occupancy.chain(id).current, 0.0).z;
    let z = state.motion.axle_z(&network.paths, id).unwrap_or_else(on_path);
    let rear_axle = (now.axle + (now.heading * now.speed_m_s * ahead_s).as_dvec2()).extend(z.into());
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
