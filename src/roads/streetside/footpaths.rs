//! Adds the scenery's footpaths to the walkways, and joins their ends to each other and to the pavements.

use std::collections::BTreeMap;

use glam::{DVec3, I64Vec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cross_section::KERB_HEIGHT_M;
use super::pavement_index::{PavementIndex, WalkwayPlace};
use super::pavements::{VEHICLE_MARGIN_M, unbroken_runs};
use super::vehicle_space::VehicleSpace;
use super::walkway::{PERSON_RADIUS_M, WalkNodeId, WalkPoint, Walkway};
use crate::geom::{Footpath, Id};

const SAMPLE_SPACING_M: f64 = 1.0;
/// A path that ends this near to the middle of a pavement joins it.
const JOINING_M: f64 = 2.6;
const MAX_JOINING_GRADE: f64 = 0.4;
/// A path narrows to this at its ends and on its way to a pavement, since a wall may stand just beyond it.
const END_HALF_WIDTH_M: f32 = 0.3;
/// Paths that join a pavement within this distance of each other, or of its end, share a node.
const SAME_NODE_M: f64 = 0.5;

/// `node_count` is the number of nodes so far, and grows by those that are added.
pub(super) fn add_footpaths(
    space: &VehicleSpace,
    pavements: &mut Vec<Walkway>,
    footpaths: &[Footpath],
    node_count: &mut usize,
) {
    if footpaths.is_empty() {
        return;
    }
    let mut paths: Vec<Walkway> = footpaths.par_iter().flat_map_iter(|path| clear_runs(space, path)).collect();
    let mut new_node = || WalkNodeId::from_index(std::mem::replace(node_count, *node_count + 1));
    let (index, mut nodes) = (PavementIndex::new(pavements), FxHashMap::<I64Vec2, WalkNodeId>::default());
    let (mut joins, mut links) = (BTreeMap::<usize, Vec<(f32, usize)>>::new(), Vec::new());
    for path in &mut paths {
        for (end, point) in [path.points[0], path.points[path.points.len() - 1]].into_iter().enumerate() {
            let node = nodes.entry((point.position.truncate() * 100.0).round().as_i64vec2()).or_insert_with(|| {
                let node = new_node();
                if let Some((WalkwayPlace { walkway, index }, foot)) = way_onto_pavement(space, &index, point) {
                    joins.entry(walkway.index()).or_default().push((index, links.len()));
                    links.push(Walkway::new(vec![point, foot], [Some(node), None]));
                }
                node
            });
            path.ends[end] = Some(*node);
        }
    }
    for (at, mut joins) in joins {
        joins.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, link) in joins.into_iter().rev() {
            let (node, beyond) = cut(&mut pavements[at], links[link].points[1], &mut new_node);
            links[link].ends[1] = Some(node);
            pavements.extend(beyond);
        }
    }
    for link in &mut links {
        link.points.iter_mut().for_each(|point| point.half_width_m = point.half_width_m.min(END_HALF_WIDTH_M));
    }
    pavements.extend(paths.into_iter().chain(links).filter(|walkway| walkway.ends[0] != walkway.ends[1]));
}

/// The parts of a path that no vehicle can reach. Their ends have no nodes yet.
fn clear_runs(space: &VehicleSpace, path: &Footpath) -> Vec<Walkway> {
    let fit = |position: DVec3| {
        let half_width_m = (path.width_m / 2.0 - f64::from(PERSON_RADIUS_M))
            .min(space.clearance_m(position, None) - VEHICLE_MARGIN_M - SAMPLE_SPACING_M / 4.0);
        (half_width_m > PERSON_RADIUS_M.into()).then_some(WalkPoint { position, half_width_m: half_width_m as f32 })
    };
    let samples = path.points.array_windows().flat_map(|&[from, to]| {
        let steps = (from.distance(to) / SAMPLE_SPACING_M).ceil();
        (0..steps as u32).map(move |step| from.lerp(to, f64::from(step) / steps))
    });
    let points: Vec<_> = samples.chain(path.points.last().copied()).map(fit).collect();
    let taper = |mut run: Walkway| {
        let tips = [run.points[0].position, run.points[run.points.len() - 1].position];
        for point in &mut run.points {
            let to_tip_m = point.position.distance(tips[0]).min(point.position.distance(tips[1])) as f32;
            point.half_width_m = point.half_width_m.min(END_HALF_WIDTH_M + to_tip_m);
        }
        Walkway { people_per_m: path.people_per_m, ..run }
    };
    unbroken_runs(&points, [None; 2]).map(taper).collect()
}

/// The place on a pavement that a path's end leads onto, with the point there.
fn way_onto_pavement(space: &VehicleSpace, index: &PavementIndex, end: WalkPoint) -> Option<(WalkwayPlace, WalkPoint)> {
    let place = index.nearest(end.position, JOINING_M)?;
    let middle = end.lerp(index.point(place), 0.5);
    let is_clear = space.clearance_m(middle.position, None) > (middle.half_width_m + PERSON_RADIUS_M).into();
    let step = index.point(place).position - end.position;
    let is_gentle = step.z.abs() < KERB_HEIGHT_M + 0.01 + MAX_JOINING_GRADE * step.truncate().length();
    (is_clear && is_gentle && !space.is_on_deck(index.point(place).position)).then_some((place, index.point(place)))
}

/// Ends a pavement at a point on it. Returns the node there, and the part beyond it if there is any.
fn cut(
    pavement: &mut Walkway,
    point: WalkPoint,
    new_node: &mut impl FnMut() -> WalkNodeId,
) -> (WalkNodeId, Option<Walkway>) {
    let last = pavement.points.len() - 1;
    let distance_m = |&at: &usize| pavement.segment(at).distance_m(point.position.truncate());
    let segment = (0..last).min_by(|a, b| distance_m(a).total_cmp(&distance_m(b))).unwrap_or(0);
    let is_apart = |other: &&WalkPoint| other.position.distance(point.position) > 1e-2;
    if let Some(end) = (0..2).rfind(|end| pavement.points[end * last].position.distance(point.position) < SAME_NODE_M) {
        return (*pavement.ends[end].get_or_insert_with(new_node), None);
    }
    let ((before, after), node) = (pavement.points.split_at(segment + 1), new_node());
    let beyond = Walkway::new(
        [&point].into_iter().chain(after.iter().filter(is_apart)).copied().collect(),
        [Some(node), pavement.ends[1]],
    );
    *pavement =
        Walkway::new(before.iter().filter(is_apart).chain([&point]).copied().collect(), [pavement.ends[0], Some(node)]);
    (node, Some(beyond))
}
