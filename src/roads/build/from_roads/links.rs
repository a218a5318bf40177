//! Lays a link's lanes along its centre line, and widens them on bends.

use glam::{DVec2, DVec3};

use crate::geom::{Id, IdRange, Polyline, Support};
use crate::roads::envelope::HEADING_LAG_M;
use crate::roads::lane_graph::{EdgeSpec, LaneGraph, LaneSpec};
use crate::roads::network::{EdgeId, JunctionId, Link, LinkId, SampledPath};
use crate::roads::{AccessMask, EnvelopeSize, Road, Side};

/// The furthest that a sampled bend may stray from the true curve.
const CHORD_ERROR_M: f64 = 0.012;
const SAMPLE_SPACING_RANGE_M: std::ops::RangeInclusive<f64> = 1.0..=6.0;
/// The gap left between two vehicles side by side, which includes the tracking margins of both.
const PASSING_GAP_M: f64 = 0.55;
/// A bend that would need wider lanes than this is closed to heavy vehicles.
const MAX_LANE_WIDTH_M: f64 = 5.1;
/// The same limit for a map's main roads.
const MAX_MAIN_LANE_WIDTH_M: f64 = 7.9;
/// A lane's width changes by at most this many metres for each metre of its length.
const WIDENING_RATE: f64 = 0.03;
/// The wider lanes of a map's main road taper faster, or the legs of its hairpins would overlap.
const MAIN_WIDENING_RATE: f64 = 0.2;
/// A bend's widening extends this far before and after the bend, which is the length of a bus's nose.
const WIDENING_REACH_M: f64 = 8.0;

/// The extra lane width for a bus that keeps to the outermost lane of a bend, for its wider body and its lag in steering.
const OUTER_LANE_WIDENING_M: f64 = 0.6;
/// A link shorter than this cannot hold a car with its gap.
const NO_WAITING_LINK_M: f64 = 6.0;

/// The lane width at which two vehicles of one size can pass on a bend, where the nose swings wide of the rear axle.
fn width_needed_m(size: EnvelopeSize, curvature: f64) -> f64 {
    let envelope = size.envelope();
    let (front_m, half_width_m) = (f64::from(envelope.front_m), f64::from(envelope.half_width_m));
    let outer_m = 1.0 / curvature.max(1e-6) + half_width_m;
    let lagging_m = 2.0 * f64::from(HEADING_LAG_M) * curvature * front_m;
    2.0 * half_width_m + PASSING_GAP_M + lagging_m + outer_m.hypot(front_m) - outer_m
}

/// The lane width at which two oncoming vehicles can pass when their noses meet at the point `meeting`. On a reverse
/// curve each can be on the inside of a bend, so that both noses swing toward the centre line at once.
/// `curvatures` lie `step_m` apart, and are positive where the forward lane is the inner one.
fn width_for_two_noses_m(size: EnvelopeSize, curvatures: &[f64], step_m: f64, meeting: usize) -> f64 {
    let (front_m, straight_m) = (f64::from(size.envelope().front_m), width_needed_m(size, 0.0));
    let swing_m = |direction: isize| {
        // A bend moves a nose sideways in proportion to how far behind the nose it lies.
        let steps = 1..=(front_m / step_m).round().max(1.0) as isize;
        let curvature_at = |behind: isize| curvatures.get(meeting.checked_add_signed(-direction * behind)?);
        let moment: f64 = steps.clone().filter_map(|behind| Some(curvature_at(behind)? * behind as f64)).sum();
        width_needed_m(size, (direction as f64 * moment / steps.sum::<isize>() as f64).max(0.0)) - straight_m
    };
    straight_m + swing_m(1) + swing_m(-1)
}

/// Estimates how much each lane of a road is widened on a bend of this curvature.
pub(super) fn widening_m(road: &Road, curvature: f64) -> f64 {
    let widest_m = width_needed_m(EnvelopeSize::Heavy, curvature).min(max_lane_width_m(road));
    if curvature < 0.01 { 0.0 } else { (widest_m - road.lane_width_m).max(0.0) }
}

fn max_lane_width_m(road: &Road) -> f64 {
    if road.is_mapped_main_road() { MAX_MAIN_LANE_WIDTH_M } else { MAX_LANE_WIDTH_M }
}

/// The lane width at each point of a link's centre line, and the largest envelope that can drive the link.
fn lane_widths(centre: &Polyline, road: &Road, drive_on: Side) -> (Vec<f32>, Option<EnvelopeSize>) {
    let count = centre.points().len();
    let max_width_m = max_lane_width_m(road);
    let lanes_from_centre = f64::from(road.lanes_forward + road.lanes_backward - 1) / 2.0;
    // Curvature is averaged over three points, which evens out the sampling.
    let bend = |index: usize| (index.saturating_sub(1)..=index + 1).map(|at| centre.curvature(at)).sum::<f64>() / 3.0;
    let step_m = centre.length_m() / (count - 1) as f64;
    let needs_m = |size: EnvelopeSize, curvatures: &[f64]| {
        let mut needs_m: Vec<f64> = curvatures.iter().map(|&curvature| width_needed_m(size, curvature)).collect();
        if road.lanes_backward > 0
            && size == EnvelopeSize::Heavy
            && needs_m.iter().any(|&need_m| 2.0 * need_m - width_needed_m(size, 0.0) > road.lane_width_m)
        {
            let signed: Vec<f64> =
                (0..count).map(|index| curvatures[index].copysign(bend(index) * drive_on.sign())).collect();
            for (index, need_m) in needs_m.iter_mut().enumerate() {
                *need_m = need_m.max(width_for_two_noses_m(size, &signed, step_m, index));
            }
        }
        needs_m
    };
    // Widening moves the innermost lane inward and so tightens it, which calls for more widening. A few rounds settle that.
    let inner_at =
        |index: usize, width_m: f64| 1.0 / (1.0 / bend(index).abs().max(1e-9) - lanes_from_centre * width_m).max(0.1);
    let rounds = if road.is_mapped_main_road() { 3 } else { 0 };
    let inner = |index: usize| {
        (0..rounds).fold(inner_at(index, road.lane_width_m), |curvature, _| {
            inner_at(
                index,
                width_needed_m(EnvelopeSize::Heavy, curvature)
                    .clamp(road.lane_width_m, max_width_m.max(road.lane_width_m)),
            )
        })
    };
    let mut curvatures: Vec<f64> = (0..count).map(inner).collect();
    let mut peak = curvatures.iter().copied().fold(0.0, f64::max);
    let alone = road.lanes_forward + road.lanes_backward == 1;
    let mut needed_m = needs_m(EnvelopeSize::Heavy, &curvatures);
    let size = if alone || needed_m.iter().all(|&width_m| width_m <= max_width_m) {
        EnvelopeSize::Heavy
    } else {
        EnvelopeSize::Light
    };
    if size == EnvelopeSize::Light {
        curvatures = (0..count).map(|index| inner_at(index, road.lane_width_m)).collect();
        peak = curvatures.iter().copied().fold(0.0, f64::max);
        needed_m = needs_m(size, &curvatures);
    }
    // Nobody waits on so short a link, so the claims at its junctions keep vehicles apart, however narrow its lanes are.
    let largest = if centre.length_m() < NO_WAITING_LINK_M { EnvelopeSize::Heavy } else { size };
    let rate = if road.is_mapped_main_road() { MAIN_WIDENING_RATE } else { WIDENING_RATE };
    let mut widths = vec![road.lane_width_m; count];
    let reach = (WIDENING_REACH_M / step_m).ceil() as usize;
    if !alone {
        for (index, needed_m) in needed_m.iter().map(|width_m| width_m.min(max_width_m)).enumerate() {
            widths[index.saturating_sub(reach)..count.min(index + reach + 1)]
                .iter_mut()
                .for_each(|width| *width = width.max(needed_m));
        }
    }
    for (index, from) in
        (1..count).map(|index| (index, index - 1)).chain((1..count).rev().map(|index| (index - 1, index)))
    {
        widths[index] = widths[index].max(widths[from] - rate * step_m);
    }
    (
        widths.into_iter().map(|width| width as f32).collect(),
        EnvelopeSize::largest_for_curvature(peak).min(Some(largest)),
    )
}

/// On a one-way link whose tight bends all turn one way, a bus can take the outermost lane, where its nose swings away
/// from the other lanes. Returns that lane's side of the road, and widens the lanes by what the bus then needs.
fn open_outer_lane(centre: &Polyline, road: &Road, widths_m: &mut [f32]) -> Option<Side> {
    let lanes_from_centre = f64::from(road.lanes_forward - 1) / 2.0;
    let tightest =
        (0..widths_m.len()).map(|index| centre.curvature(index)).max_by(|a, b| a.abs().total_cmp(&b.abs()))?;
    let fits = |index: usize| {
        let (toward_tightest, width_m) =
            (centre.curvature(index) * tightest.signum(), f64::from(widths_m[index]) + OUTER_LANE_WIDENING_M);
        // On a bend the other way, the bus is in the innermost lane.
        let curvature = 1.0
            / (1.0 / toward_tightest.abs().max(1e-9) + lanes_from_centre * width_m * toward_tightest.signum()).max(0.1);
        EnvelopeSize::largest_for_curvature(curvature) == Some(EnvelopeSize::Heavy)
            && (toward_tightest > 0.0 || width_needed_m(EnvelopeSize::Heavy, curvature) <= width_m)
    };
    if !road.is_mapped_main_road() || road.lanes_backward > 0 || !(0..widths_m.len()).all(fits) {
        return None;
    }
    widths_m.iter_mut().for_each(|width_m| *width_m += OUTER_LANE_WIDENING_M as f32);
    Some(if tightest > 0.0 { Side::Right } else { Side::Left })
}

/// A link and its sampled lanes. It is made apart from the lane graph, so that links can be shaped in parallel.
pub(super) struct Carriageway<'a> {
    road: &'a Road,
    centre: Polyline,
    lane_width_m: Vec<f32>,
    support: Vec<Support>,
    largest: Option<EnvelopeSize>,
    /// The index of a lane that heavy vehicles may use although they are larger than `largest`.
    lane_for_heavy: Option<usize>,
    /// The forward lanes and the backward lanes, each listed from the kerb inward.
    lanes: [Vec<SampledPath>; 2],
}

impl<'a> Carriageway<'a> {
    /// Shapes a link along the line `plan`. `height` gives the surface's height and support at a fraction of that line.
    pub(super) fn new(road: &'a Road, plan: &Polyline, drive_on: Side, height: impl Fn(f64) -> (f64, Support)) -> Self {
        let curvature = plan.peak_curvature();
        let spacing_m = (8.0 * CHORD_ERROR_M / curvature.max(1e-9))
            .sqrt()
            .clamp(*SAMPLE_SPACING_RANGE_M.start(), *SAMPLE_SPACING_RANGE_M.end());
        let even = plan.even_points(spacing_m);
        let segments = (even.len() - 1) as f64;
        let (points, support): (Vec<DVec3>, Vec<Support>) = even
            .enumerate()
            .map(|(index, point)| {
                let (z, support) = height(index as f64 / segments);
                (point.with_z(z), support)
            })
            .unzip();
        // A straight, level lane is sampled only at its two ends, which keeps large grids in the CPU cache.
        let plain = curvature < 1e-7 && points.iter().all(|point| (point.z - points[0].z).abs() < 1e-4);
        let centre = Polyline::new(points);
        let (mut lane_width_m, largest) = lane_widths(&centre, road, drive_on);
        let outer_side =
            (largest == Some(EnvelopeSize::Light)).then(|| open_outer_lane(&centre, road, &mut lane_width_m)).flatten();
        let lane_for_heavy =
            outer_side.map(|side| if side == drive_on { 0 } else { usize::from(road.lanes_forward) - 1 });
        let lefts: Vec<DVec3> = lane_width_m
            .iter()
            .enumerate()
            .map(|(rank, &width_m)| (centre.tangent(rank).perp() * f64::from(width_m)).extend(0.0))
            .collect();
        let half_lanes = f64::from(road.lanes_forward + road.lanes_backward) / 2.0;
        let lane = |index: u8, forward: bool| {
            let lanes_left = drive_on.sign() * if forward { 1.0 } else { -1.0 } * (half_lanes - f64::from(index) - 0.5);
            let mut points: Vec<DVec3> =
                centre.points().iter().zip(&lefts).map(|(&point, &left)| point + left * lanes_left).collect();
            if !forward {
                points.reverse();
            }
            SampledPath::new(
                &Polyline::new(points),
                if plain { f64::MAX } else { spacing_m },
                road.speed_limit_m_s,
                f32::MAX,
            )
        };
        let lanes = [(road.lanes_forward, true), (road.lanes_backward, false)]
            .map(|(count, forward)| (0..count).map(|index| lane(index, forward)).collect());
        Self { road, centre, lane_width_m, support, largest, lane_for_heavy, lanes }
    }

    /// The place of the link's tightest bend, if the link is public and no vehicle can drive that bend.
    pub(super) fn too_tight_at(&self) -> Option<DVec2> {
        let bend = |&index: &usize| self.centre.curvature(index).abs().to_bits();
        let undrivable = self.largest.is_none() && !self.road.private;
        let tightest = undrivable.then(|| (0..self.centre.points().len()).max_by_key(bend))??;
        Some(self.centre.points()[tightest].truncate())
    }

    /// Adds the link with its edges and lanes. `untrimmed_length_m` is the road's length between the middles of its two junctions.
    pub(super) fn add_to(self, graph: &mut LaneGraph, span_m: f64, junctions: [JunctionId; 2], at_map_edge: [bool; 2]) {
        let forward = self.add_edge(graph, 1, at_map_edge);
        let backward = (self.road.lanes_backward > 0).then(|| self.add_edge(graph, 0, at_map_edge));
        graph.links.push(Link {
            centre: self.centre,
            untrimmed_length_m: span_m,
            lane_width_m: self.lane_width_m,
            support: self.support,
            junctions,
            forward,
            backward,
            lanes_forward: self.road.lanes_forward,
            lanes_backward: self.road.lanes_backward,
            class: self.road.class,
            speed_limit_m_s: self.road.speed_limit_m_s,
            roundabout: self.road.roundabout,
            private: self.road.private,
            closed: false,
            name: self.road.name.clone(),
            traffic_weight: self.road.traffic_weight,
            is_stub: self.road.is_stub,
        });
    }

    /// Adds the edge that runs toward one end of the link, with its lanes.
    fn add_edge(&self, graph: &mut LaneGraph, end: usize, at_map_edge: [bool; 2]) -> EdgeId {
        let first_lane = graph.lanes.len();
        for (index, sampled) in self.lanes[1 - end].iter().enumerate() {
            let largest = if self.lane_for_heavy == Some(index) { Some(EnvelopeSize::Heavy) } else { self.largest };
            graph.lanes.push(LaneSpec {
                shape: graph.paths.add(sampled),
                width_m: self.road.lane_width_m as f32,
                speed_limit_m_s: self.road.speed_limit_m_s,
                access: if self.road.private { AccessMask::NONE } else { AccessMask::fitting(largest) },
            });
        }
        graph.edges.push(EdgeSpec {
            link: LinkId::from_index(graph.links.len()),
            lanes: IdRange::new(first_lane..graph.lanes.len()),
            is_entry: at_map_edge[1 - end],
            is_exit: at_map_edge[end],
        })
    }
}
