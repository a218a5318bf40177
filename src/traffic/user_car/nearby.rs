//! Lists the obstacles, the vehicles and the people that the user's car may touch.

use glam::{DVec2, Vec2};

use super::contacts::{BodyKind, NearbyBody};
use super::ground::{DrivingGround, FixedObstacle};
use crate::geom::{Aabb, OrientedBox};
use crate::roads::Network;
use crate::roads::streetside::PERSON_RADIUS_M;
use crate::traffic::pedestrians::Pedestrians;
use crate::traffic::query::parked::parked_views;
use crate::traffic::query::view::{VehicleView, vehicle_view};
use crate::traffic::traffic_state::TrafficState;

const PERSON_HEIGHT_M: f64 = 1.7;
/// A vehicle that has faded further than this is no longer solid.
const SOLID_OPACITY: f32 = 0.3;

pub(super) fn fixed_bodies_near(ground: &dyn DrivingGround, place: DVec2, within_m: f32) -> Vec<NearbyBody> {
    let mut bodies = Vec::new();
    ground.obstacles(Aabb::around(place, within_m.into()), &mut |FixedObstacle { footprint, heights_m }| {
        if footprint.away_from(place).1 < within_m {
            bodies.push(NearbyBody { kind: BodyKind::Fixed, footprint, heights_m, velocity: Vec2::ZERO });
        }
    });
    bodies
}

/// The vehicles and the people that reach within a distance of a place, and some more.
pub(super) fn bodies_near(
    (network, state, pedestrians): (&Network, &TrafficState, &Pedestrians),
    place: DVec2,
    within_m: f64,
) -> impl Iterator<Item = NearbyBody> {
    let reach_m = within_m + f64::from(state.vehicles.types().longest_body_m());
    let is_near = move |position: DVec2| position.distance_squared(place) < reach_m * reach_m;
    let body = |view: VehicleView, kind| NearbyBody {
        kind,
        footprint: view.footprint(),
        heights_m: view.pose.centre.z..view.pose.centre.z + f64::from(view.kind.body().height_m),
        velocity: view.pose.heading * view.speed_m_s,
    };
    let driving = state.vehicles.on_road().filter(move |&id| is_near(state.motion.axle(id)));
    let driving = driving.map(|id| vehicle_view(network, state, id)).filter(|view| view.opacity > SOLID_OPACITY);
    let parked = parked_views(&state.parking, place, reach_m).filter(move |view| is_near(view.pose.centre.truncate()));
    let people = pedestrians.views(state, is_near).map(|person| NearbyBody {
        kind: BodyKind::Person(person.id),
        footprint: OrientedBox {
            centre: person.position.truncate(),
            axis: person.heading,
            half_size_m: Vec2::splat(PERSON_RADIUS_M),
        },
        heights_m: person.position.z..person.position.z + PERSON_HEIGHT_M,
        velocity: Vec2::ZERO,
    });
    let driving = driving.map(move |view| body(view, BodyKind::Vehicle(view.id)));
    driving.chain(parked.map(move |view| body(view, BodyKind::Parked))).chain(people)
}
