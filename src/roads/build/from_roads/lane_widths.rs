//! Widens a link's lanes on bends, and finds the largest vehicles that then fit.

use crate::geom::Polyline;
use crate::roads::envelope::HEADING_LAG_M;
use crate::roads::{EnvelopeSize, Road, Side};

/// The gap left between two vehicles side by side, which includes the tracking margins of both.
const PASSING_GAP_M: f64 = 0.55;
/// A bend that would need wider lanes than this is closed to heavy vehicles.
const MAX_LANE_WIDTH_M: f64 = 5.1;
/// On a map's main roads, a bend is closed to heavy vehicles only if it would need wider lanes than this.
const MAX_MAIN_LANE_WIDTH_M: f64 = 7.9;
/// A lane's width changes by at most this many metres for each metre of its length.
const WIDENING_RATE: f64 = 0.03;
/// The wider lanes of a map's main road taper faster, or the legs of its hairpins would overlap.
const MAIN_WIDENING_RATE: f64 = 0.2;
/// A bend's widening extends this far before and after the bend, which is the length of a bus's nose.
pub(super) const WIDENING_REACH_M: f64 = 8.0;

/// The extra lane width for a bus that keeps to the outermost lane of a bend, for its wider body and its lag in
/// steering.
const OUTER_LANE_WIDENING_M: f64 = 0.6;
/// A link shorter than this cannot hold a car with its gap.
const NO_WAITING_LINK_M: f64 = 6.0;

/// The lane width at which two vehicles of one size can pass on a bend, where the nose swings wide of the rear axle.
fn width_needed_m(size: EnvelopeSize, curvature: f64) -> f64 {
    let envelope = size.envelope();
    let (front_m, half_width_m) = (f64::from(envelope.front_m), f64::from(envelope.half_width_m));
    let outer_m = 1.0 / curvature.max(1e-6) + half_width_m;
    let lagging_m = 2.0 * f64::from(HEADING_LAG_M) * curvature * front_m;
    2.0 * half_width_m + PASSING_GAP_M + lagging_m + (outer_m * outer_m + front_m * front_m).sqrt() - outer_m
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

/// Estimates how much each lane of a road is widened on a lone bend of this curvature. A reverse curve may need more.
pub(super) fn widening_m(road: &Road, curvature: f64) -> f64 {
    let widest_m = width_needed_m(EnvelopeSize::Heavy, curvature).min(max_lane_width_m(road));
    if curvature < 0.01 { 0.0 } else { (widest_m - road.lane_width_m).max(0.0) }
}

fn max_lane_width_m(road: &Road) -> f64 {
    if road.is_mapped_main_road() { MAX_MAIN_LANE_WIDTH_M } else { MAX_LANE_WIDTH_M }
}

/// Widens each narrowing between two bends until it is `span` points long. A fast taper points a bus toward the centre
/// line, so in a shorter one the noses of two would meet.
fn fill_waists(widths_m: &mut [f64], span: usize) {
    let levels_m: Vec<f64> = widths_m.windows(span + 1).map(|window| window[0].min(window[span])).collect();
    for (first, level_m) in levels_m.into_iter().enumerate() {
        widths_m[first..=first + span].iter_mut().for_each(|width_m| *width_m = width_m.max(level_m));
    }
}

/// The curvature of a line that runs `outward_m` outside a bend, or inside it if that is negative.
fn offset_curvature(curvature: f64, outward_m: f64) -> f64 {
    1.0 / (1.0 / curvature.abs().max(1e-9) + outward_m).max(0.1)
}

pub(super) struct LaneWidths {
    /// The width of each lane, at each point of the link's centre line.
    pub widths_m: Vec<f32>,
    /// The largest envelope that can drive every lane.
    pub largest: Option<EnvelopeSize>,
    /// The side of the road whose outermost lane heavy vehicles can drive although they are larger than `largest`.
    pub side_for_heavy: Option<Side>,
}

pub(super) fn lane_widths(centre: &Polyline, road: &Road, drive_on: Side) -> LaneWidths {
    let bends = LinkCurvatures::new(centre, road, drive_on);
    let is_single_lane = road.lanes_forward + road.lanes_backward == 1;
    let mut size = EnvelopeSize::Heavy;
    let mut inner = bends.inner_curvatures(road.is_mapped_main_road());
    let mut needed_m = bends.widths_needed_m(size, &inner);
    // A street that is too narrow for two buses even where it is straight keeps its width.
    let is_narrow = road.lane_width_m < width_needed_m(size, 0.0);
    if !is_single_lane && (is_narrow || needed_m.iter().any(|&width_m| width_m > max_lane_width_m(road))) {
        (size, inner) = (EnvelopeSize::Light, bends.inner_curvatures(false));
        needed_m = bends.widths_needed_m(size, &inner);
    }
    // Nobody waits on so short a link, so the claims at its junctions keep vehicles apart, however narrow its lanes
    // are.
    let by_width = if centre.length_m() < NO_WAITING_LINK_M { EnvelopeSize::Heavy } else { size };
    let largest = EnvelopeSize::largest_for_curvature(inner.iter().copied().fold(0.0, f64::max)).min(Some(by_width));
    let mut widths_m =
        if is_single_lane { vec![road.lane_width_m as f32; inner.len()] } else { bends.taper(&needed_m) };
    let side_for_heavy =
        if largest == Some(EnvelopeSize::Light) { bends.outer_side_for_heavy(&widths_m) } else { None };
    if side_for_heavy.is_some() {
        widths_m.iter_mut().for_each(|width_m| *width_m += OUTER_LANE_WIDENING_M as f32);
    }
    LaneWidths { widths_m, largest, side_for_heavy }
}

/// The curvatures of a link's centre line, at points `step_m` apart.
struct LinkCurvatures<'a> {
    road: &'a Road,
    step_m: f64,
    /// Positive to the left.
    curvatures: Vec<f64>,
    /// Averaged over three points, which evens out the sampling, and positive where the forward lanes are the inner
    /// ones.
    smoothed: Vec<f64>,
}

impl<'a> LinkCurvatures<'a> {
    fn new(centre: &Polyline, road: &'a Road, drive_on: Side) -> Self {
        let count = centre.points().len();
        let mut curvatures: Vec<f64> = (0..=count).map(|index| centre.curvature(index)).collect();
        let mean_at = |index: usize| curvatures[index.saturating_sub(1)..=index + 1].iter().sum::<f64>() / 3.0;
        let smoothed = (0..count).map(|index| mean_at(index) * drive_on.sign()).collect();
        curvatures.truncate(count);
        Self { road, step_m: centre.length_m() / (count - 1) as f64, curvatures, smoothed }
    }

    /// The distance from the centre line to the middle of an outermost lane, for lanes of this width.
    fn to_outermost_m(&self, width_m: f64) -> f64 {
        f64::from(self.road.lanes_forward + self.road.lanes_backward - 1) / 2.0 * width_m
    }

    /// The unsigned curvature of the innermost lane at each point.
    ///
    /// Widening moves that lane inward and so tightens it, which calls for more widening. With `allow_for_widening`, a
    /// few rounds settle that for a heavy vehicle.
    fn inner_curvatures(&self, allow_for_widening: bool) -> Vec<f64> {
        let (plain_m, rounds) = (self.road.lane_width_m, if allow_for_widening { 3 } else { 0 });
        let widest_m = max_lane_width_m(self.road).max(plain_m);
        let settle = |&bend: &f64| {
            let inner_at = |width_m: f64| offset_curvature(bend, -self.to_outermost_m(width_m));
            let widen = |inner: f64, _| inner_at(width_needed_m(EnvelopeSize::Heavy, inner).clamp(plain_m, widest_m));
            (0..rounds).fold(inner_at(plain_m), widen)
        };
        self.smoothed.iter().map(settle).collect()
    }

    /// The lane width that vehicles of one size need at each point, given the curvatures of the innermost lane.
    fn widths_needed_m(&self, size: EnvelopeSize, inner: &[f64]) -> Vec<f64> {
        let mut needed_m: Vec<f64> = inner.iter().map(|&curvature| width_needed_m(size, curvature)).collect();
        let two_noses_may_not_fit = |&need_m: &f64| 2.0 * need_m - width_needed_m(size, 0.0) > self.road.lane_width_m;
        if self.road.lanes_backward > 0 && size == EnvelopeSize::Heavy && needed_m.iter().any(two_noses_may_not_fit) {
            let signed: Vec<f64> =
                inner.iter().zip(&self.smoothed).map(|(inner, &bend)| inner.copysign(bend)).collect();
            for (index, need_m) in needed_m.iter_mut().enumerate() {
                *need_m = need_m.max(width_for_two_noses_m(size, &signed, self.step_m, index));
            }
        }
        needed_m
    }

    /// Extends each widening to before and after its bend, and tapers it off.
    fn taper(&self, needed_m: &[f64]) -> Vec<f32> {
        let (count, reach) = (needed_m.len(), (WIDENING_REACH_M / self.step_m).ceil() as usize);
        let mut widths_m = vec![self.road.lane_width_m; count];
        for (index, need_m) in needed_m.iter().map(|need_m| need_m.min(max_lane_width_m(self.road))).enumerate() {
            for width_m in &mut widths_m[index.saturating_sub(reach)..count.min(index + reach + 1)] {
                *width_m = width_m.max(need_m);
            }
        }
        let rate = if self.road.is_mapped_main_road() { MAIN_WIDENING_RATE } else { WIDENING_RATE };
        // Each lane's widening also moves the lanes outside it, whose kink would swing a bus's nose into the next lane.
        let lanes = self.road.lanes_forward + self.road.lanes_backward;
        let rate = if self.road.is_mapped_main_road() { rate / f64::from(lanes.max(2) - 1) } else { rate };
        let (forward, backward) = ((1..count).map(|to| (to - 1, to)), (1..count).rev().map(|from| (from, from - 1)));
        for (from, to) in forward.chain(backward) {
            widths_m[to] = widths_m[to].max(widths_m[from] - rate * self.step_m);
        }
        if self.road.is_mapped_main_road() {
            fill_waists(&mut widths_m, 2 * reach);
        }
        widths_m.into_iter().map(|width_m| width_m as f32).collect()
    }

    /// On a one-way main road whose tight bends all turn one way, a bus can take the outermost lane, where its nose
    /// swings away from the other lanes. Returns that lane's side, if a bus fits once the lanes are a little wider.
    fn outer_side_for_heavy(&self, widths_m: &[f32]) -> Option<Side> {
        let tightest = self.curvatures.iter().max_by(|a, b| a.abs().total_cmp(&b.abs()))?;
        let fits = |(&bend, &width_m): (&f64, &f32)| {
            let (toward_tightest, width_m) = (bend * tightest.signum(), f64::from(width_m) + OUTER_LANE_WIDENING_M);
            // On a bend the other way, the bus is in the innermost lane.
            let curvature = offset_curvature(bend, self.to_outermost_m(width_m) * toward_tightest.signum());
            EnvelopeSize::largest_for_curvature(curvature) == Some(EnvelopeSize::Heavy)
                && (toward_tightest > 0.0 || width_needed_m(EnvelopeSize::Heavy, curvature) <= width_m)
        };
        let is_one_way_main_road = self.road.is_mapped_main_road() && self.road.lanes_backward == 0;
        (is_one_way_main_road && self.curvatures.iter().zip(widths_m).all(fits)).then_some(if *tightest > 0.0 {
            Side::Right
        } else {
            Side::Left
        })
    }
}
