//! Swept envelopes: the ground that a vehicle covers as its rear axle follows a path, and overlap tests between sweeps.

use std::ops::Range;

use fearless_simd::prelude::*;
use glam::{DVec2, Vec2};

use crate::roads::EnvelopeSize;
use crate::roads::envelope::{HEADING_LAG_M, TRACKING_MARGIN_M};
use crate::roads::network::{Connector, NetworkTables, PathPoint};

/// The distance between the poses of a sweep.
pub(super) const STEP_M: f32 = 0.75;
/// A connector's track extends this many steps along the lanes before and after the connector.
const RUN_UP_STEPS: usize = 24;
pub(super) const RUN_UP_M: f32 = RUN_UP_STEPS as f32 * STEP_M;
/// Curvature is measured over this many steps either side of a pose.
const CURVATURE_WINDOW_STEPS: usize = 3;
/// Each column is padded by the length of the widest SIMD vector, so that a whole vector can be read from any step.
const SIMD_PADDING: usize = 16;

/// The poses of a rear axle along a path, [`STEP_M`] apart and relative to some origin, stored in columns for SIMD.
#[derive(Clone)]
pub(super) struct AxlePoses {
    /// Five columns, one after another: x, y, the heading's x, the heading's y, and curvature.
    columns: Vec<f32>,
    pub steps: usize,
}

impl AxlePoses {
    pub(super) fn new(steps: usize, origin: DVec2, mut point: impl FnMut(usize) -> PathPoint) -> Self {
        let stride = steps + SIMD_PADDING;
        let mut columns = vec![0.0; 5 * stride];
        columns[steps..stride].fill(1e6);
        columns[2 * stride + steps..3 * stride].fill(1.0);
        for step in 0..steps {
            let point = point(step);
            let (axle, axis) = ((point.position - origin).as_vec2(), point.direction.normalize_or(Vec2::X));
            for (column, value) in [axle.x, axle.y, axis.x, axis.y].into_iter().enumerate() {
                columns[column * stride + step] = value;
            }
        }
        let mut poses = Self { columns, steps };
        for step in 0..steps {
            let (before, after) =
                (step.saturating_sub(CURVATURE_WINDOW_STEPS), (step + CURVATURE_WINDOW_STEPS).min(steps - 1));
            let turned = poses.vector_at(2, before).distance(poses.vector_at(2, after));
            poses.columns[4 * stride + step] = turned / (2.0 * CURVATURE_WINDOW_STEPS as f32 * STEP_M);
        }
        poses
    }

    #[inline(always)]
    fn column(&self, column: usize, step: usize) -> &[f32] {
        &self.columns[column * (self.steps + SIMD_PADDING) + step..]
    }

    #[inline(always)]
    fn vector_at(&self, column: usize, step: usize) -> Vec2 {
        Vec2::new(self.column(column, step)[0], self.column(column + 1, step)[0])
    }

    pub(super) fn axle(&self, step: usize) -> Vec2 {
        self.vector_at(0, step)
    }

    #[inline(always)]
    pub(super) fn footprint(&self, step: usize, size: EnvelopeSize) -> OrientedBox {
        let (outline, axis) = (PaddedEnvelope::of(size), self.vector_at(2, step));
        OrientedBox {
            centre: self.axle(step) + axis * outline.centre_ahead_m,
            axis,
            half_length_m: outline.half_length_m,
            half_width_m: outline.half_width_m + self.column(4, step)[0] * outline.lag_m2,
        }
    }
}

/// The boxes of as many consecutive poses as fit in one SIMD vector.
struct SimdBoxes<S: Simd> {
    centre: [S::f32s; 2],
    axis: [S::f32s; 2],
    half_length_m: f32,
    half_width_m: S::f32s,
}

impl<S: Simd> SimdBoxes<S> {
    #[inline(always)]
    fn load(simd: S, poses: &AxlePoses, size: EnvelopeSize, first_step: usize) -> Self {
        let outline = PaddedEnvelope::of(size);
        let column = |column: usize| &poses.column(column, first_step)[..S::f32s::LEN];
        let (east, north) = (S::f32s::from_slice(simd, column(0)), S::f32s::from_slice(simd, column(1)));
        let axis = [S::f32s::from_slice(simd, column(2)), S::f32s::from_slice(simd, column(3))];
        Self {
            centre: [east + axis[0] * outline.centre_ahead_m, north + axis[1] * outline.centre_ahead_m],
            axis,
            half_length_m: outline.half_length_m,
            half_width_m: S::f32s::from_slice(simd, column(4)) * outline.lag_m2 + outline.half_width_m,
        }
    }

    /// A lower bound on each box's distance from `other` by the separating axis test, negative where they overlap.
    #[inline(always)]
    fn gaps_m(&self, other: &OrientedBox) -> S::f32s {
        let ([axis_x, axis_y], half_length, half_width) = (self.axis, self.half_length_m, self.half_width_m);
        let (x, y) = (self.centre[0] - other.centre.x, self.centre[1] - other.centre.y);
        let cos = (axis_x * other.axis.x + axis_y * other.axis.y).abs();
        let sin = (axis_x * other.axis.y - axis_y * other.axis.x).abs();
        let (their_length, their_width) = (other.half_length_m, other.half_width_m);
        let ahead = (x * axis_x + y * axis_y).abs() - half_length - cos * their_length - sin * their_width;
        let beside = (x * axis_y - y * axis_x).abs() - half_width - sin * their_length - cos * their_width;
        let (along, across) = (x * other.axis.x + y * other.axis.y, x * other.axis.y - y * other.axis.x);
        let ahead_of_other = along.abs() - their_length - cos * half_length - sin * half_width;
        let beside_other = across.abs() - their_width - sin * half_length - cos * half_width;
        ahead.max(beside).max(ahead_of_other.max(beside_other))
    }
}

/// The envelope of one vehicle size, moved through a range of poses.
pub(super) struct Sweep<'a> {
    poses: &'a AxlePoses,
    pub size: EnvelopeSize,
    steps: Range<usize>,
    /// The box at each of `steps`.
    boxes: Vec<OrientedBox>,
}

/// The extremes of the pairs of steps at which two sweeps overlap. Each array has the first sweep's value first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct SweepOverlap {
    pub first_steps: [i32; 2],
    pub last_steps: [i32; 2],
    /// The most steps by which each sweep is further along than the other while they overlap.
    pub leads: [i32; 2],
}

impl SweepOverlap {
    const NONE: Self = Self { first_steps: [i32::MAX / 2; 2], last_steps: [-1; 2], leads: [i32::MIN / 2; 2] };

    /// The steps of each sweep at which there is an overlap.
    pub(super) fn steps(&self) -> [Range<usize>; 2] {
        [0, 1].map(|sweep| self.first_steps[sweep] as usize..self.last_steps[sweep] as usize + 1)
    }

    /// Takes in that the first sweep's step `own` overlaps the second's steps `first` and `last`.
    #[inline(always)]
    fn add(&mut self, own: i32, [first, last]: [i32; 2]) {
        self.first_steps = [self.first_steps[0].min(own), self.first_steps[1].min(first)];
        self.last_steps = [self.last_steps[0].max(own), self.last_steps[1].max(last)];
        self.leads = [self.leads[0].max(own - first), self.leads[1].max(last - own)];
    }

    /// The first step from `own` on that would change an extreme if it overlapped the steps `first` and `last`.
    #[inline(always)]
    fn next_that_matters(&self, own: i32, [first, last]: [i32; 2]) -> i32 {
        let is_within = self.first_steps[1] <= first && last <= self.last_steps[1] && last - own <= self.leads[1];
        if is_within { own.max(1 + self.last_steps[0].min(first + self.leads[0])) } else { own }
    }
}

impl<'a> Sweep<'a> {
    pub(super) fn new(poses: &'a AxlePoses, size: EnvelopeSize, steps: Range<usize>) -> Self {
        Self { poses, size, boxes: steps.clone().map(|step| poses.footprint(step, size)).collect(), steps }
    }

    /// How much sooner than its box the body may reach the ground that the box covers at a step. Pure pursuit begins a
    /// turn early, which swings a long nose out further than the box allows for.
    #[inline(always)]
    pub(super) fn early_swing_m(&self, step: usize) -> f32 {
        const TURNING_PER_M: f32 = 1.0 / 40.0;
        let is_turning = self.poses.column(4, step)[0] > TURNING_PER_M;
        if self.size == EnvelopeSize::Heavy && is_turning { STEP_M } else { 0.0 }
    }

    /// Where this sweep and another overlap, if they do.
    #[inline(always)]
    pub(super) fn contact<S: Simd>(&self, simd: S, other: &Self) -> Option<SweepOverlap> {
        self.contact_within(simd, other, [self.steps.clone(), other.steps.clone()])
    }

    /// Finds where this sweep and another overlap, looking only at the given steps of each.
    #[inline(always)]
    pub(super) fn contact_within<S: Simd>(
        &self,
        simd: S,
        other: &Self,
        steps: [Range<usize>; 2],
    ) -> Option<SweepOverlap> {
        let mut contact = SweepOverlap::NONE;
        self.scan(simd, other, steps, |own, [first, last], touching| {
            contact.add(own, [first + touching.trailing_zeros() as i32, first + touching.ilog2() as i32]);
            contact.next_that_matters(own + 1, [first, last])
        });
        (contact != SweepOverlap::NONE).then_some(contact)
    }

    /// Every pair of steps at which this sweep and another overlap, in order.
    #[inline(always)]
    pub(super) fn overlapping_steps<S: Simd>(&self, simd: S, other: &Self) -> Vec<[usize; 2]> {
        let mut pairs = Vec::new();
        self.scan(simd, other, [self.steps.clone(), other.steps.clone()], |own, [first, last], touching| {
            let theirs = (first..=last).filter(|step| touching >> (step - first) & 1 == 1);
            pairs.extend(theirs.map(|step| [own as usize, step as usize]));
            own + 1
        });
        pairs.sort_unstable();
        pairs
    }

    /// Moves this sweep past one vector of the other's boxes at a time. At an overlap, `visit` gets this sweep's step,
    /// the vector's first and last steps, and a bit for each box touched. It returns the step to go on from.
    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        simd: S,
        other: &Self,
        [own_steps, their_steps]: [Range<usize>; 2],
        mut visit: impl FnMut(i32, [i32; 2], u64) -> i32,
    ) {
        // Even on the tightest bend, a nose moves less than twice as far as its axle, so a gap rules out the next steps.
        const MOST_PER_STEP_M: f32 = 2.0 * STEP_M;
        let (lanes, offset) = (S::f32s::LEN, self.steps.start as i32);
        let boxes = &self.boxes[..own_steps.end.saturating_sub(self.steps.start).min(self.boxes.len())];
        let their_end = their_steps.end.min(other.steps.end);
        for start in (their_steps.start.max(other.steps.start)..their_end).step_by(lanes) {
            let theirs = SimdBoxes::load(simd, other.poses, other.size, start);
            let (count, mut own) = (lanes.min(their_end - start), offset.max(own_steps.start as i32));
            while let Some(own_box) = boxes.get((own - offset) as usize) {
                let gaps_m = theirs.gaps_m(own_box);
                let touching = gaps_m.simd_lt(0.0).to_bitmask() & ((1 << count) - 1);
                own = if touching != 0 {
                    visit(own, [start as i32, (start + count - 1) as i32], touching)
                } else if gaps_m.simd_lt(2.0 * MOST_PER_STEP_M).to_bitmask() != 0 {
                    own + 1
                } else {
                    own + 1 + (gaps_m.reduce_min().min(1e3) * (1.0 / MOST_PER_STEP_M)) as i32
                };
            }
        }
    }
}

/// The axle poses along a connector and along a stretch of the lanes before and after it.
pub(super) struct ConnectorTrack {
    pub poses: AxlePoses,
    pub length_m: f32,
}

impl ConnectorTrack {
    pub(super) fn new(network: &NetworkTables, connector: &Connector, origin: DVec2) -> Self {
        let (from, to) = (&network.lanes[connector.from].path, &network.lanes[connector.to].path);
        let length_m = connector.path.length_m;
        let point = |step: usize| match Self::along_m(step) {
            along_m if along_m < 0.0 => network.paths.at(from, from.length_m + along_m),
            along_m if along_m < length_m => network.paths.at(&connector.path, along_m),
            along_m => network.paths.at(to, along_m - length_m),
        };
        Self {
            poses: AxlePoses::new(2 * RUN_UP_STEPS + (length_m / STEP_M).ceil() as usize + 1, origin, point),
            length_m,
        }
    }

    /// The track for a heavy vehicle, if it differs. Beyond the ends of a lane that has wide sweeps, the vehicle is on
    /// another turn, and its box is wider by as much as the clearance check has allowed for that.
    pub(super) fn widened(&self, network: &NetworkTables, connector: &Connector) -> Option<Self> {
        const SWING_M: f32 = 1.2 * STEP_M;
        let (from, to) = (&network.lanes[connector.from], &network.lanes[connector.to]);
        let mut poses = (from.has_wide_sweeps || to.has_wide_sweeps).then(|| self.poses.clone())?;
        for step in 0..poses.steps {
            let along_m = Self::along_m(step);
            if from.has_wide_sweeps && along_m < STEP_M - from.path.length_m
                || to.has_wide_sweeps && along_m > self.length_m + to.path.length_m - STEP_M
            {
                // A box's width grows with the curvature.
                poses.columns[4 * (poses.steps + SIMD_PADDING) + step] +=
                    SWING_M / PaddedEnvelope::of(EnvelopeSize::Heavy).lag_m2;
            }
        }
        Some(Self { poses, length_m: self.length_m })
    }

    /// The distance of a step from the connector's start, which is negative on the lane before the connector.
    #[inline(always)]
    pub(super) fn along_m(step: usize) -> f32 {
        step as f32 * STEP_M - RUN_UP_M
    }

    /// The sweep of a size over the steps that cover the stretch from `from_m` to `to_m` along the connector.
    pub(super) fn sweep(&self, size: EnvelopeSize, from_m: f32, to_m: f32) -> Sweep<'_> {
        let step = |along_m: f32| along_m / STEP_M + RUN_UP_STEPS as f32;
        let steps = step(from_m) as usize..(step(to_m).ceil() as usize + 1).min(self.poses.steps);
        Sweep::new(&self.poses, size, steps)
    }
}

/// A vehicle size's envelope, with the safety margins added.
struct PaddedEnvelope {
    centre_ahead_m: f32,
    half_length_m: f32,
    half_width_m: f32,
    /// The extra half width for each unit of curvature, which allows for the heading error of pure pursuit on a bend.
    lag_m2: f32,
}

impl PaddedEnvelope {
    #[inline(always)]
    fn of(size: EnvelopeSize) -> Self {
        let envelope = size.envelope();
        Self {
            centre_ahead_m: (envelope.front_m - envelope.rear_m) / 2.0,
            // Half a step of extra length at each end covers the poses between steps.
            half_length_m: (envelope.front_m + envelope.rear_m + STEP_M) / 2.0,
            half_width_m: envelope.half_width_m + TRACKING_MARGIN_M,
            lag_m2: HEADING_LAG_M * envelope.front_m,
        }
    }
}

/// A rectangle on the map whose length lies along the unit vector `axis`.
#[derive(Clone, Copy)]
pub(super) struct OrientedBox {
    pub centre: Vec2,
    pub axis: Vec2,
    pub half_length_m: f32,
    pub half_width_m: f32,
}

impl OrientedBox {
    /// The box of a vehicle whose rear axle is at `point`, with the tracking margin but no allowance for bends.
    pub(super) fn at(point: &PathPoint, origin: DVec2, size: EnvelopeSize) -> Self {
        let (outline, axis) = (PaddedEnvelope::of(size), point.direction.normalize_or(Vec2::X));
        let centre = (point.position - origin).as_vec2() + axis * outline.centre_ahead_m;
        Self { centre, axis, half_length_m: outline.half_length_m, half_width_m: outline.half_width_m }
    }

    pub(super) fn grown(self, by_m: f32) -> Self {
        Self { half_length_m: self.half_length_m + by_m, half_width_m: self.half_width_m + by_m, ..self }
    }

    /// Whether two boxes overlap, by the separating axis test.
    #[inline]
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let between = other.centre - self.centre;
        let (cos, sin) = (self.axis.dot(other.axis).abs(), self.axis.perp_dot(other.axis).abs());
        let along_axes = |a: &Self, b: &Self| {
            between.dot(a.axis).abs() < a.half_length_m + b.half_length_m * cos + b.half_width_m * sin
                && between.perp_dot(a.axis).abs() < a.half_width_m + b.half_length_m * sin + b.half_width_m * cos
        };
        along_axes(self, other) && along_axes(other, self)
    }

    /// The box widened on one side only: the left if `by_m` is positive, and otherwise the right.
    pub(super) fn widened(self, by_m: f32) -> Self {
        Self {
            centre: self.centre + self.axis.perp() * by_m / 2.0,
            half_width_m: self.half_width_m + by_m.abs() / 2.0,
            ..self
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_simd_sweep_finds_the_same_overlaps_as_testing_every_pair_of_poses() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut found_any = 0;
        for _ in 0..2000 {
            let [own, other] = [(); 2].map(|()| {
                let (mut position, mut angle) = (DVec2::new(random.f64(), random.f64()) * 25.0, random.f32() * 6.3);
                let curvature = (random.f32() - 0.5) / 4.0;
                AxlePoses::new(random.usize(5..60), DVec2::ZERO, |_| {
                    angle += curvature * STEP_M;
                    position += (Vec2::from_angle(angle) * STEP_M).as_dvec2();
                    PathPoint { position, direction: Vec2::from_angle(angle), z: 0.0, safe_speed_m_s: 0.0 }
                })
            });
            let own = Sweep::new(&own, EnvelopeSize::Heavy, 1..own.steps);
            let other = Sweep::new(&other, EnvelopeSize::Light, 2..other.steps - 1);
            let (mut expected, mut pairs) = (None, Vec::new());
            for (step, body) in own.steps.clone().zip(&own.boxes) {
                for (at, _) in other.steps.clone().zip(&other.boxes).filter(|(_, theirs)| body.overlaps(theirs)) {
                    expected.get_or_insert(SweepOverlap::NONE).add(step as i32, [at as i32; 2]);
                    pairs.push([step, at]);
                }
            }
            let found = fearless_simd::dispatch!(fearless_simd::Level::new(), simd => own.contact(simd, &other));
            found_any += usize::from(found.is_some());
            assert_eq!(found, expected);
            let level = fearless_simd::Level::new();
            assert_eq!(fearless_simd::dispatch!(level, simd => own.overlapping_steps(simd, &other)), pairs);
        }
        assert!(found_any > 400);
    }
}
