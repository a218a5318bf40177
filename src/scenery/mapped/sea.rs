//! Builds the sea's outline from coastlines that are cut off at the edge of a map.

use std::f64::consts::TAU;

use glam::DVec2;

use crate::geom::{Aabb, signed_area_m2};
use crate::terrain::PolygonSet;

/// The sea reaches this far beyond the map, which is past the horizon.
const OPEN_SEA_M: f64 = 36_000.0;
const ARC_STEP_RAD: f64 = 0.1;
/// Coastline ends within this distance are joined: they are one coast with a gap, or a river's banks at the map's edge.
const MAX_GAP_M: f64 = 600.0;
/// If the sea would cover more than this fraction of the roads, the coastlines are too broken to trust.
const MAX_DROWNED_FRACTION: f64 = 0.2;

/// Returns the sea as rings with the water on their left. `coastlines` have the land on their left, and `roads` are
/// points along the map's roads.
pub(crate) fn sea(coastlines: &[Vec<DVec2>], roads: &[DVec2]) -> Vec<Vec<DVec2>> {
    let mut open: Vec<Vec<DVec2>> =
        coastlines.iter().filter(|line| line.len() > 1).map(|line| line.iter().rev().copied().collect()).collect();
    if open.is_empty() || roads.is_empty() {
        return Vec::new();
    }
    let road_bounds = Aabb::from_points(roads.iter().copied());
    let centre = road_bounds.centre();
    let radius_m = open.iter().flatten().chain(roads).map(|at| at.distance(centre)).fold(0.0, f64::max) + OPEN_SEA_M;
    let on_rim = |rad: f64| centre + DVec2::from_angle(rad) * radius_m;

    // Islands are set aside first, since closing gaps takes quadratic time and an archipelago has thousands.
    let mut rings: Vec<_> = open.extract_if(.., |line| line.first() == line.last()).collect();
    let mut close_gaps = |open: &mut Vec<Vec<DVec2>>, within_m: f64| {
        let mut index = 0;
        while let Some(&end) = open.get(index).and_then(|line| line.last()) {
            let gaps = open.iter().map(|line| line[0].distance(end)).enumerate();
            match gaps.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, gap_m)| *gap_m <= within_m) {
                Some((next, _)) if next == index => rings.push(open.remove(index)),
                Some((next, _)) => {
                    let rest = open.remove(next);
                    index -= usize::from(next < index);
                    open[index].extend(rest);
                }
                None => index += 1,
            }
        }
    };
    // The narrowest gaps are closed first, so that no line's end takes a start that is nearer to another line's end.
    let widest_m = MAX_GAP_M.min(road_bounds.size().length() / 6.0);
    [0.0, 0.1, 0.4, 1.0].into_iter().for_each(|share| close_gaps(&mut open, share * widest_m));

    let largest = rings.iter().map(|ring| signed_area_m2(ring)).max_by(|a, b| a.abs().total_cmp(&b.abs()));
    if open.is_empty() && largest.is_some_and(|area_m2| area_m2 < 0.0) {
        rings.push((0..(TAU / ARC_STEP_RAD) as u32).map(|step| on_rim(f64::from(step) * ARC_STEP_RAD)).collect());
    }
    // Each loose end runs straight out to a far circle, and anticlockwise round the circle to where a coast next comes
    // in.
    while let Some(mut ring) = open.pop() {
        while let Some(&end) = ring.last() {
            let from_rad = (end - centre).to_angle();
            let turn_to = |line: &Vec<DVec2>| ((line[0] - centre).to_angle() - from_rad).rem_euclid(TAU);
            let turns = open.iter().chain([&ring]).map(turn_to).enumerate();
            let (next, turn_rad) = turns.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
            let steps = (turn_rad / ARC_STEP_RAD).floor() + 1.0;
            ring.extend((0..=steps as u32).map(|step| on_rim(from_rad + turn_rad * f64::from(step) / steps)));
            if next == open.len() {
                break;
            }
            ring.extend(open.remove(next));
        }
        rings.push(ring);
    }

    let mut zone = PolygonSet::default();
    rings.iter().for_each(|ring| zone.add_ring(ring));
    let samples = roads.iter().step_by(roads.len().div_ceil(500));
    let drowned = samples.clone().filter(|&&point| zone.contains(point)).count();
    if drowned as f64 > MAX_DROWNED_FRACTION * samples.count() as f64 { Vec::new() } else { rings }
}
