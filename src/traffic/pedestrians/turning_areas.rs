//! The ground that people keep off while a vehicle turns round in the road or uses a driveway, since its body then
//! passes over the pavement.

use glam::{DVec2, Vec2};

use crate::roads::Network;
use crate::traffic::ids::VehicleId;
use crate::traffic::model::three_point_turn::END_ROOM_M;
use crate::traffic::state::manoeuvres::ManoeuvreKind;
use crate::traffic::traffic_state::TrafficState;

/// A car that uses a driveway sweeps no part of the widest pavement further than this from where it crosses it.
const DRIVEWAY_RADIUS_M: f64 = 4.0;
const BODY_MARGIN_M: f32 = 0.6;
/// People stop within this distance outside an area, which is more than the 1.6 m that the fastest walks between two
/// decisions at any step.
const STOPPING_MARGIN_M: f64 = 1.8;

/// A circle round everything that one turn can sweep.
#[derive(Clone, Copy)]
pub(super) struct TurningArea {
    pub vehicle: VehicleId,
    /// Whether the vehicle has yet to set off.
    pub is_waiting: bool,
    centre: DVec2,
    radius_m: f64,
}

impl TurningArea {
    /// The areas of all the vehicles that turn or wait to, in no particular order.
    pub(super) fn all(network: &Network, state: &TrafficState) -> impl Iterator<Item = Self> {
        state.manoeuvres.kinds().filter_map(|(vehicle, kind)| {
            let is_waiting = state.manoeuvres.get(vehicle)?.waits_until.is_some();
            let space = match kind {
                ManoeuvreKind::TurnRound { space, .. } => space,
                ManoeuvreKind::Driveway(it) => {
                    return Some(Self { vehicle, is_waiting, centre: it.on_pavement, radius_m: DRIVEWAY_RADIUS_M });
                }
                ManoeuvreKind::Reverse { .. } | ManoeuvreKind::Pass { .. } => return None,
            };
            let (own, body) = (state.occupancy.current(vehicle), state.vehicles.type_of(vehicle).body);
            let point = network.paths.at(&network.lanes[own.lane].path, own.position_m + body.axle_to_centre_m());
            let (lane_m, across) = (f32::from(space.lane_width_cm) / 100.0, f32::from(space.lanes_across));
            let to_middle = point.direction.perp() * (-network.drive_on.sign() as f32 * lane_m * across / 2.0);
            let corner = Vec2::new(body.length_m / 2.0 + END_ROOM_M, lane_m * (across + 1.0) / 2.0 + space.verge_m());
            let radius_m = (corner.length() + BODY_MARGIN_M).into();
            Some(Self { vehicle, is_waiting, centre: point.position + to_middle.as_dvec2(), radius_m })
        })
    }

    pub(super) fn contains(&self, position: DVec2) -> bool {
        self.centre.distance(position) < self.radius_m
    }

    pub(super) fn is_near(&self, position: DVec2) -> bool {
        self.centre.distance_squared(position) < (self.radius_m + STOPPING_MARGIN_M).powi(2)
    }

    /// Whether a person must stop short of the area. One who is already in it walks on, and the vehicle waits.
    pub(super) fn stops(&self, position: DVec2, velocity: Vec2) -> bool {
        self.is_near(position) && !self.contains(position) && (self.centre - position).as_vec2().dot(velocity) > 0.0
    }
}
