//! One entry in a lane's queue.

use crate::geom::typed_id;
use crate::roads::EnvelopeSize;
use crate::roads::network::{ConnectorId, LaneId};
use crate::roads::{Network, VehicleClass};
use crate::traffic::ids::VehicleId;
use crate::traffic::model::idm::JAM_GAP_M;
use crate::traffic::state::vehicles::Vehicles;

typed_id!(OccupantId);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OccupantRole {
    Driving,
    /// The occupant is in the lane that its vehicle is changing out of.
    LeavingLane,
    BrokenDown,
    /// The occupant is not a body, but a stretch of lane that is kept empty for its vehicle's manoeuvre.
    Reservation,
}

/// A vehicle's presence in one lane. A vehicle has an occupant in every lane that it is on or has been admitted to.
#[derive(Clone, Debug)]
pub(crate) struct Occupant {
    /// The distance from the lane's start to the rear axle, which is negative until the vehicle reaches the lane.
    pub position_m: f32,
    /// The distances from the rear axle to the tail and to the nose.
    pub rear_m: f32,
    pub front_m: f32,
    /// The neighbours in this lane's queue.
    pub ahead: Option<OccupantId>,
    pub behind: Option<OccupantId>,
    /// The same vehicle's occupant in the next lane, once the vehicle has been admitted there.
    pub onward: Option<OccupantId>,
    pub lane: LaneId,
    /// The connector that leads to this lane, for as long as the vehicle has a claim on it.
    pub via: Option<ConnectorId>,
    pub vehicle: VehicleId,
    /// The share of the lane's capacity that is taken. It is zero once admitted onward, as the vehicle is sure to
    /// leave.
    pub booked_m: f32,
    /// The share of a roundabout's capacity that is taken.
    pub ring_load_m: f32,
    pub class: VehicleClass,
    pub role: OccupantRole,
    /// Whether the vehicle has yet to halt at the stop sign of `via`, having been admitted from an earlier junction.
    pub must_stop: bool,
    /// Whether the vehicle overbooked a single track, and so must wait in the passing place at the lane's start.
    pub is_held_at_entry: bool,
}

impl Occupant {
    /// The body of a vehicle whose rear axle is at `position_m`, not yet linked into a queue.
    pub(crate) fn body(vehicle: VehicleId, vehicles: &Vehicles, lane: LaneId, position_m: f32) -> Self {
        let vehicle_type = vehicles.type_of(vehicle);
        let (rear_m, front_m) = (vehicle_type.body.rear_overhang_m, vehicle_type.body.front_m());
        Self {
            position_m,
            rear_m,
            front_m,
            ahead: None,
            behind: None,
            onward: None,
            lane,
            via: None,
            vehicle,
            booked_m: vehicle_type.body.length_m + vehicles[vehicle].driver.jam_gap_m,
            ring_load_m: 0.0,
            class: vehicle_type.class,
            role: OccupantRole::Driving,
            must_stop: false,
            is_held_at_entry: false,
        }
    }

    #[inline]
    pub(crate) fn size(&self) -> EnvelopeSize {
        self.class.size()
    }

    #[inline]
    pub(crate) fn nose_m(&self) -> f32 {
        self.position_m + self.front_m
    }

    #[inline]
    pub(crate) fn tail_m(&self) -> f32 {
        self.position_m - self.rear_m
    }

    /// The length that the occupant would take in a standing queue with a typical driver.
    #[inline]
    pub(crate) fn queue_length_m(&self) -> f32 {
        self.rear_m + self.front_m + JAM_GAP_M
    }

    /// Whether the vehicle has been admitted to the junction at the end of this lane.
    #[inline]
    pub(crate) fn is_admitted_onward(&self) -> bool {
        self.onward.is_some()
    }

    /// The distance from the nose to the stop line of `via`, while the vehicle has yet to halt there.
    #[inline]
    pub(crate) fn to_stop_sign_m(&self, network: &Network) -> Option<f32> {
        let via = &network.connectors[self.via.filter(|_| self.must_stop)?];
        Some(via.stop_line_m - via.path.length_m - self.nose_m())
    }

    /// Whether this lane is the nearest to the kerb of those that the vehicle may use.
    pub(crate) fn is_in_outermost_lane(&self, network: &Network) -> bool {
        network.lane_beside(self.lane, true).is_none_or(|beside| !network.lanes[beside].access.allows(self.class))
    }

    /// Whether the occupant will not drive on by itself.
    pub(crate) fn is_obstacle(&self) -> bool {
        matches!(self.role, OccupantRole::BrokenDown | OccupantRole::Reservation)
    }
}

/// The ends of the chain of occupants that one vehicle has, which [`Occupant::onward`] links from rear to front.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OccupantChain {
    /// The occupant in the earliest lane that the vehicle is still queued in, which its tail may just have cleared.
    pub rearmost: OccupantId,
    /// The occupant in the lane that the rear axle is on, or is crossing a junction toward.
    pub current: OccupantId,
    /// The occupant in the furthest lane that the vehicle has been admitted to.
    pub foremost: OccupantId,
    /// The occupant in the lane that the vehicle is changing out of, during a lane change.
    pub old_lane: Option<OccupantId>,
}

impl OccupantChain {
    pub(crate) fn single(occupant: OccupantId) -> Self {
        Self { rearmost: occupant, current: occupant, foremost: occupant, old_lane: None }
    }
}
