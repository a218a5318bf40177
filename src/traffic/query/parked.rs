//! The views of the vehicles that stand in parking spaces.

use glam::DVec2;

use super::view::{BodyPose, VehicleView};
use crate::traffic::ids::TripId;
use crate::traffic::state::parking::Parking;

/// The vehicles in every row of spaces that may reach within a distance of a place.
pub(crate) fn parked_views(parking: &Parking, place: DVec2, within_m: f64) -> impl Iterator<Item = VehicleView> {
    let rows = parking.spaces.rows().filter(move |row| {
        let [first, last] = [0, row.len() - 1].map(|rank| row.get(rank).map(|id| &parking.spaces[id]));
        first.zip(last).is_some_and(|(first, last)| {
            first.centre.truncate().distance(place) < within_m + f64::from(last.position_m - first.position_m)
        })
    });
    rows.flat_map(|row| parking.in_row(row)).map(|(space, parked, centre)| {
        let pose = BodyPose { centre, heading: parked.heading, grade: parking.spaces[space].grade };
        VehicleView { appearance: parked.appearance, ..VehicleView::at_rest(TripId(u64::MAX), parked.kind, pose) }
    })
}
