//! Changes to a walk that is under way: skipping part of it, giving up a crossing, and moving to another network.

use fastrand::Rng;
use glam::DVec2;

use super::person::Person;
use super::route_search::RouteSearch;
use crate::geom::IdVec;
use crate::roads::streetside::{DoorId, DoorKind, DoorPath, WalkPoint, WalkwayId, Walkways};

/// A threshold that a change of network moves by less than this is the same one.
const SAME_DOOR_M: f64 = 0.1;

/// Sends a person who stands at a kerb to some place that can be reached without that crossing, if there is one.
pub(super) fn give_up_crossing(
    walkways: &Walkways,
    (search, random): (&mut RouteSearch, &mut Rng),
    person: &mut Person,
    place: DVec2,
) {
    let [pavement, kerb] = person.segment.ends;
    let position = place.extend(person.origin.z + f64::from(person.segment.z_at(person.to_local(place))));
    let points = &walkways[kerb.walkway].points;
    let to_kerb_m = |at: usize| points[at].position.distance(person.origin + kerb.position.as_dvec3());
    let foot_index = if to_kerb_m(0) < to_kerb_m(points.len() - 1) { 0.0 } else { (points.len() - 1) as f32 };
    let threshold = WalkPoint { position, half_width_m: 0.0 };
    let from =
        DoorPath { kind: DoorKind::Open, walkway: kerb.walkway, foot_index, threshold, step_m: 0.0, people: 0.0 };
    if let Some(to) = search.find(walkways, &from, random, &mut person.route) {
        (person.route[0].walkway, person.waiting_s) = (pavement.walkway, 0.0);
        person.walk_on_from(position, position, (Some(to), walkways.doors[to].kind));
    }
}

/// Moves a person to a random place on the pavements of its route, and returns the distance along that segment.
pub(super) fn skip_ahead(walkways: &Walkways, person: &mut Person, random: &mut Rng) -> f32 {
    let (mut total_m, mut length_m) = (0.0, 0.0);
    for (index, [from, to]) in person.route.array_windows().enumerate() {
        let own_m = from.position.truncate().distance(to.position.truncate());
        if walkways.crossing_of(from.walkway).is_none() {
            total_m += own_m;
            (person.segment_index, length_m) =
                if random.f32() * total_m <= own_m { (index, own_m) } else { (person.segment_index, length_m) };
        }
    }
    length_m * random.f32()
}

/// Translates the rest of a person's route, and its claim. `None` if one of its walkways is gone.
pub(super) fn renumber(
    walkways: &Walkways,
    person: &mut Person,
    ids: &IdVec<WalkwayId, Option<WalkwayId>>,
) -> Option<()> {
    for point in &mut person.route[person.segment_index..] {
        point.walkway = ids[point.walkway]?;
    }
    person.enter_segment(person.segment_index);
    let (last, origin) = (person.route[person.route.len() - 1], person.origin);
    let is_same = |&door: &DoorId| {
        walkways.doors[door].threshold.position.distance(origin + last.position.as_dvec3()) < SAME_DOOR_M
    };
    person.destination = walkways.doors_on(last.walkway).iter().find(is_same);
    if let Some(claim) = &mut person.claim {
        claim.crossing =
            person.route[person.segment_index..].iter().find_map(|point| walkways.crossing_of(point.walkway))?;
    }
    Some(())
}
