//! Picking: finds the junction, the road or the vehicle that the user points at.

use glam::{DVec2, DVec3};

use super::viewport::{GroundPick, PICK_RADIUS_POINTS, Viewport};
use crate::app::session::Session;
use crate::render::Camera;
use crate::roads::Network;
use crate::roads::network::{JunctionId, Link};
use crate::traffic::{TripId, VehicleView};

/// A request to close a road applies to the nearest road within this distance of the chosen position.
pub(super) const CLOSURE_PICK_RADIUS_M: f64 = 40.0;

/// The nearest junction of three or more arms that `pick` touches, and that junction's radius in metres.
pub(super) fn junction_at(network: &Network, pick: GroundPick) -> Option<(JunctionId, f64)> {
    let touched =
        network.junctions.enumerated().filter(|(_, junction)| junction.arms.len() >= 3).filter_map(|(id, junction)| {
            let radius_m = junction.arms.iter().map(|arm| arm.mouth.distance(junction.centre)).fold(f64::MAX, f64::min);
            let distance_m = junction.centre.truncate().distance(pick.position);
            (distance_m < radius_m.max(pick.radius_m)).then_some((distance_m, id, radius_m))
        });
    touched.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id, radius_m)| (id, radius_m))
}

/// Finds a junction again by its centre, which unlike its id stays valid when the network is rebuilt. Returns its
/// id and its radius in metres.
pub(super) fn junction_with_centre(network: &Network, centre: DVec2) -> Option<(JunctionId, f64)> {
    junction_at(network, GroundPick { position: centre, radius_m: 1.0 })
}

/// The link at the point where the forward axis of `ray` meets the ground.
pub(super) fn link_under_ray(session: &Session, ray: Camera) -> Option<&Link> {
    /// The ray may miss the carriageway's edge by this distance.
    const MARGIN_M: f64 = 4.0;
    /// The ray may also miss by this angle, because a distant street is only a few pixels wide.
    const MARGIN_RAD: f64 = 0.008;
    let hit = ray.raycast_ground(session.world.ground())?;
    let margin_m = MARGIN_M + MARGIN_RAD * ray.position.truncate().distance(hit);
    let could_reach = |link: &&Link| {
        link.centre.first().truncate().distance(hit) < link.centre.length_m() + link.half_width_m(0) + margin_m
    };
    let links = session.world.network().links.iter().filter(could_reach);
    let misses = links.map(|link| (link.centre.nearest(hit).1 - link.half_width_m(0), link));
    misses.filter(|&(miss_m, _)| miss_m < margin_m).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, link)| link)
}

/// The vehicles that can be picked. The user's car has no AI driver to inspect or to command.
fn ai_vehicles(session: &Session) -> impl Iterator<Item = &VehicleView> {
    session.vehicles().iter().filter(|vehicle| vehicle.id != TripId::USER)
}

/// The vehicle under the mouse pointer, other than the vehicle that the camera is following.
pub(super) fn vehicle_under_pointer(viewport: &Viewport, session: &Session) -> Option<VehicleView> {
    /// A vehicle whose centre is farther than this from the pointer is skipped before its screen size is computed.
    const MAX_DISTANCE_POINTS: f32 = 200.0;
    viewport.pointer?;
    let ridden = session.follow_camera.map(|ride| ride.trip);
    let touched = ai_vehicles(session).filter(|vehicle| Some(vehicle.id) != ridden).filter_map(|vehicle| {
        let centre = body_centre(session, vehicle);
        let distance = viewport.pointer_distance_to_point(centre)?;
        let half_length = || 0.5 * vehicle.kind.body().length_m / viewport.metres_per_point(centre) as f32;
        (distance < MAX_DISTANCE_POINTS && distance < half_length().max(PICK_RADIUS_POINTS))
            .then_some((distance, vehicle))
    });
    touched.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, &vehicle)| vehicle)
}

/// The vehicle nearest to the camera's line of sight.
pub(super) fn vehicle_at_view_centre(session: &Session) -> Option<VehicleView> {
    const MAX_ANGLE_RAD: f64 = 0.2;
    const MAX_DISTANCE_M: f64 = 500.0;
    let (eye, forward, min_cosine) = (session.camera.view.position, session.camera.view.forward(), MAX_ANGLE_RAD.cos());
    let misses = ai_vehicles(session).filter_map(|vehicle| {
        let offset = vehicle.pose.centre - eye;
        let (ahead_m, distance_m) = (offset.dot(forward), offset.length());
        let is_in_cone = distance_m < MAX_DISTANCE_M && ahead_m > distance_m * min_cosine;
        is_in_cone.then(|| (offset.cross(forward).length(), vehicle))
    });
    misses.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, &vehicle)| vehicle)
}

/// The centre of a vehicle's body as it is drawn in this frame, halfway between the road and the roof.
pub(super) fn body_centre(session: &Session, vehicle: &VehicleView) -> DVec3 {
    vehicle.between_ticks(session.tick_alpha()).0 + DVec3::Z * f64::from(vehicle.kind.body().height_m) / 2.0
}
