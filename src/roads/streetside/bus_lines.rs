//! Strings a network's bus stops into lines, by giving each the stop that comes next.
//!
//! As far as the roads allow, no two stops have the same next one. The lines are then loops that share no stop, so the
//! buses stay spread over all of them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, Vec2};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bus_stops::BusStop;
use crate::roads::network::EdgeId;
use crate::roads::{Network, VehicleClass};

/// The search from each stop ends once it has found this many others, or has come this far.
const CANDIDATES: usize = 8;
const MAX_TIME_S: f32 = 600.0;
/// A stop that is nearer than this in a straight line is the same place, such as the one across the road.
const MIN_SPACING_M: f64 = 90.0;

pub(super) fn join_into_lines(network: &Network, stops: &mut [BusStop]) {
    let served = stops.iter().enumerate().filter(|(_, stop)| !stop.is_for_scene_line);
    let by_edge: FxHashMap<EdgeId, usize> =
        served.map(|(index, stop)| (network.lanes[stop.lane].edge, index)).collect();
    let from_each = (0..stops.len()).into_par_iter().filter(|&from| !stops[from].is_for_scene_line);
    let mut hops: Vec<(f32, usize, usize)> =
        from_each.flat_map_iter(|from| hops_from(network, (stops, &by_edge), from)).collect();
    hops.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut is_reached = vec![false; stops.len()];
    for may_share in [false, true] {
        for &(_, from, to) in &hops {
            if stops[from].next.is_none() && (may_share || !is_reached[to]) {
                (stops[from].next, is_reached[to]) = (Some(stops[to].lane), true);
            }
        }
    }
}

fn pose_of(network: &Network, stop: &BusStop) -> (DVec2, Vec2) {
    let point = network.paths.at(&network.lanes[stop.lane].path, stop.nose_m);
    (point.position, point.direction)
}

/// The nearest stops ahead of one, each with a cost that is lowest straight on, and the indices of the two.
fn hops_from(
    network: &Network,
    (stops, by_edge): (&[BusStop], &FxHashMap<EdgeId, usize>),
    from: usize,
) -> Vec<(f32, usize, usize)> {
    let (start, heading) = pose_of(network, &stops[from]);
    let (mut hops, mut settled) = (Vec::new(), FxHashSet::default());
    // Positive floats are in the same order as their bits.
    let mut open = BinaryHeap::from([Reverse((0, network.lanes[stops[from].lane].edge))]);
    while let Some(Reverse((bits, edge))) = open.pop().filter(|_| hops.len() < CANDIDATES) {
        let time_s = f32::from_bits(bits);
        if time_s > MAX_TIME_S || !settled.insert(edge) {
            continue;
        }
        if let Some(&to) = by_edge.get(&edge) {
            let (place, direction) = pose_of(network, &stops[to]);
            hops.extend(
                (place.distance(start) > MIN_SPACING_M).then(|| (time_s * (2.0 - direction.dot(heading)), from, to)),
            );
        }
        let exits = network.exits(edge, VehicleClass::Bus);
        open.extend(
            exits.map(|(next, turn_s)| {
                Reverse(((time_s + turn_s + network.edges[next].free_flow_time_s).to_bits(), next))
            }),
        );
    }
    hops
}
