//! Chooses where a walk ends, and finds the shortest way there, by one bounded Dijkstra search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;
use glam::DVec3;

use super::person::RoutePoint;
use crate::geom::IdVec;
use crate::roads::streetside::{DoorId, DoorKind, DoorPath, WalkNodeId, WalkPoint, WalkwayId, Walkways};

/// The search goes as far as a distance that is drawn from this range.
const RANGE_M: [f32; 2] = [120.0, 520.0];
/// A person goes this much further to save one crossing.
const CROSSING_PENALTY_M: f32 = 12.0;
/// A door is more likely with its distance, up to this one, since few people go next door.
const SHORT_WALK_M: f32 = 100.0;
/// A destination is further than these from the start, and from the bus stop at which a walk starts.
const SAME_PLACE_M: f64 = 4.0;
const SAME_STOP_M: f64 = 30.0;

/// The way by which the search reached a node.
#[derive(Clone, Copy)]
struct NodeVisit {
    distance_m: f32,
    /// The last walkway, and the node at its other end. The walkway of the first door has none.
    walkway: WalkwayId,
    previous: Option<WalkNodeId>,
}

/// The search's lists, which are kept so that a search does not allocate.
#[derive(Default)]
pub(super) struct RouteSearch {
    visits: IdVec<WalkNodeId, Option<NodeVisit>>,
    visited: Vec<WalkNodeId>,
    open: BinaryHeap<Reverse<(u32, WalkNodeId)>>,
}

impl RouteSearch {
    pub(super) fn new(walkways: &Walkways) -> Self {
        Self { visits: std::iter::repeat_n(None, walkways.node_count()).collect(), ..Self::default() }
    }

    /// Fills `route` with a walk from a door to some other, and returns that other. The route is relative to the
    /// first door's threshold. `None` if no other can be reached. A walk from one end of a crossing does not cross it.
    pub(super) fn find(
        &mut self,
        walkways: &Walkways,
        from: &DoorPath,
        random: &mut Rng,
        route: &mut Vec<RoutePoint>,
    ) -> Option<DoorId> {
        let (last_node, destination) = self.choose_destination(walkways, from, random)?;
        let to = &walkways.doors[destination];
        // The route is written backward from its end, as the search recorded it.
        let mut writer = RouteWriter { walkways, origin: from.threshold.position, route };
        writer.route.clear();
        writer.add(to.threshold, to.walkway);
        let (mut walkway, mut index, mut node) = (to.walkway, to.foot_index, last_node);
        while let Some(at) = node {
            let visit = self.visits[at]?;
            writer.add_stretch(walkway, [index, end_index(walkways, walkway, at)]);
            (walkway, index, node) = (visit.walkway, end_index(walkways, visit.walkway, at), visit.previous);
        }
        writer.add_stretch(walkway, [index, from.foot_index]);
        writer.add(from.threshold, from.walkway);
        route.reverse();
        (route.len() > 1).then_some(destination)
    }

    /// Draws a door, and returns it with the node from which its walkway is entered, if it is not the first one.
    fn choose_destination(
        &mut self,
        walkways: &Walkways,
        from: &DoorPath,
        random: &mut Rng,
    ) -> Option<(Option<WalkNodeId>, DoorId)> {
        self.visited.drain(..).for_each(|node| self.visits[node] = None);
        self.open.clear();
        let DoorPath { walkway: first, foot_index, .. } = *from;
        let range_m = RANGE_M[0] + (RANGE_M[1] - RANGE_M[0]) * random.f32();
        let (mut chosen, mut total) = (None, 0.0);
        // Nobody walks to where it stands, or from a bus stop back to the same stop.
        let is_at_stop = matches!(from.kind, DoorKind::Bus | DoorKind::BusQueue);
        let is_worth_it = |door: &DoorPath| {
            let least_m = if is_at_stop && door.kind == DoorKind::BusQueue { SAME_STOP_M } else { SAME_PLACE_M };
            door.kind != DoorKind::Bus
                && door.threshold.position.distance_squared(from.threshold.position) > least_m * least_m
        };
        let mut consider = |walkway: WalkwayId, node: Option<WalkNodeId>, distance_m: f32| {
            let closeness = (0.05 + distance_m / SHORT_WALK_M).min(1.0);
            for door in walkways.doors_on(walkway).iter().filter(|&door| is_worth_it(&walkways.doors[door])) {
                let weight = walkways.doors[door].people * closeness;
                total += weight;
                chosen = if random.f32() * total <= weight { Some((node, door)) } else { chosen };
            }
        };
        consider(first, None, 0.0);
        let share = foot_index / (walkways[first].points.len() - 1) as f32;
        for (node, share) in walkways[first].ends.into_iter().zip([share, 1.0 - share]) {
            self.reach(
                node.filter(|_| share == 0.0 || walkways.crossing_of(first).is_none()),
                NodeVisit { distance_m: share * walkways[first].length_m, walkway: first, previous: None },
            );
        }
        while let Some(Reverse((bits, node))) = self.open.pop() {
            let distance_m = f32::from_bits(bits);
            if self.visits[node].is_some_and(|visit| visit.distance_m < distance_m) {
                continue;
            }
            for &id in walkways.at_node(node).iter().filter(|&&id| id != first) {
                let ends = walkways[id].ends;
                let other = ends[usize::from(ends[0] == Some(node))];
                // A walkway is entered from the end that is reached first.
                if other.and_then(|other| self.visits[other]).is_none_or(|visit| visit.distance_m > distance_m) {
                    consider(id, Some(node), distance_m);
                }
                let penalty_m = if walkways.crossing_of(id).is_some() { CROSSING_PENALTY_M } else { 0.0 };
                let distance_m = distance_m + walkways[id].length_m + penalty_m;
                self.reach(
                    other.filter(|_| distance_m < range_m),
                    NodeVisit { distance_m, walkway: id, previous: Some(node) },
                );
            }
        }
        chosen
    }

    fn reach(&mut self, node: Option<WalkNodeId>, visit: NodeVisit) {
        if let Some(node) =
            node.filter(|&node| self.visits[node].is_none_or(|known| visit.distance_m < known.distance_m))
        {
            self.visits[node] = Some(visit);
            self.visited.push(node);
            // Positive floats are in the same order as their bits.
            self.open.push(Reverse((visit.distance_m.to_bits(), node)));
        }
    }
}

/// Fills `route` with the few steps from a place at a bus stop to the door of the bus, relative to that place.
pub(super) fn write_way_to_bus(walkways: &Walkways, from: DVec3, door: &DoorPath, route: &mut Vec<RoutePoint>) {
    let mut writer = RouteWriter { walkways, origin: from, route };
    writer.route.clear();
    for point in [
        WalkPoint { position: from, ..door.threshold },
        walkways[door.walkway].point_at(door.foot_index),
        door.threshold,
    ] {
        writer.add(point, door.walkway);
    }
}

/// The index of the point of a walkway that lies at one of its nodes.
fn end_index(walkways: &Walkways, id: WalkwayId, node: WalkNodeId) -> f32 {
    if walkways[id].ends[0] == Some(node) { 0.0 } else { (walkways[id].points.len() - 1) as f32 }
}

struct RouteWriter<'a> {
    walkways: &'a Walkways,
    origin: DVec3,
    route: &'a mut Vec<RoutePoint>,
}

impl RouteWriter<'_> {
    /// A point that repeats the last one is left out, so a node belongs to the walkway that is walked after it.
    fn add(&mut self, point: WalkPoint, walkway: WalkwayId) {
        let position = (point.position - self.origin).as_vec3();
        if self.route.last().is_none_or(|last| last.position.truncate().distance(position.truncate()) > 1e-3) {
            self.route.push(RoutePoint { position, half_width_m: point.half_width_m, walkway });
        }
    }

    /// Adds a walkway between two indices into its points, which may have fractions and may run backward.
    fn add_stretch(&mut self, id: WalkwayId, [from, to]: [f32; 2]) {
        let walkway = &self.walkways[id];
        self.add(walkway.point_at(from), id);
        let inner = from.min(to).floor() as usize + 1..from.max(to).ceil() as usize;
        for rank in 0..inner.len() {
            self.add(walkway.points[if from < to { inner.start + rank } else { inner.end - 1 - rank }], id);
        }
        self.add(walkway.point_at(to), id);
    }
}
