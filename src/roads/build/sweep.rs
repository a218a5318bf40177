//! The ground that a vehicle covers as its rear axle follows a connector.

use std::ops::Range;

use glam::{DVec2, Vec2};

use crate::roads::network::{Connector, Network, Size};

/// How far a rear axle may stray from its path. Tests hold the traffic to it.
pub(crate) const TRACKING_MARGIN_M: f32 = 0.2;
/// Pure pursuit turns a little early, so on a bend the heading is off by about this length times the curvature.
const HEADING_LAG_M: f32 = 0.5;
pub(super) const STEP_M: f32 = 0.75;
/// A track runs this many steps along the lanes before and after its connector.
pub(super) const RUN_UP: usize = 24;

/// Poses of a rear axle, relative to the junction's centre.
pub(super) struct Track {
    pub poses: Vec<(Vec2, Vec2)>,
    pub length_m: f32,
}

impl Track {
    pub(super) fn new(network: &Network, connector: &Connector, origin: DVec2) -> Self {
        let (from, to) = (&network.lanes[connector.from].path, &network.lanes[connector.to].path);
        let length_m = connector.path.length_m;
        let pose = |step: usize| {
            let point = match Self::along_m(step) {
                along_m if along_m < 0.0 => network.paths.at(from, from.length_m + along_m),
                along_m if along_m < length_m => network.paths.at(&connector.path, along_m),
                along_m => network.paths.at(to, along_m - length_m),
            };
            ((point.position - origin).as_vec2(), point.direction.normalize_or(Vec2::X))
        };
        Self { poses: (0..=2 * RUN_UP + (length_m / STEP_M).ceil() as usize).map(pose).collect(), length_m }
    }

    /// From the connector's start.
    pub(super) fn along_m(step: usize) -> f32 {
        (step as f32 - RUN_UP as f32) * STEP_M
    }

    /// The steps that cover this stretch.
    pub(super) fn steps(&self, from_m: f32, to_m: f32) -> Range<usize> {
        let step = |along_m: f32| along_m / STEP_M + RUN_UP as f32;
        step(from_m) as usize..(step(to_m).ceil() as usize + 1).min(self.poses.len())
    }

    pub(super) fn footprints(&self, size: Size) -> Vec<Footprint> {
        let envelope = size.envelope();
        let footprint = |step: usize| {
            let (axle, axis) = self.poses[step];
            let (before, after) = (step.saturating_sub(3), (step + 3).min(self.poses.len() - 1));
            let curvature = self.poses[before].1.distance(self.poses[after].1) / (6.0 * STEP_M);
            Footprint {
                centre: axle + axis * (envelope.front_m - envelope.rear_m) / 2.0,
                axis,
                // Half a step more at each end covers the poses in between.
                half_length_m: (envelope.front_m + envelope.rear_m + STEP_M) / 2.0,
                half_width_m: envelope.half_width_m + TRACKING_MARGIN_M + curvature * HEADING_LAG_M * envelope.front_m,
            }
        };
        (0..self.poses.len()).map(footprint).collect()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Footprint {
    centre: Vec2,
    axis: Vec2,
    half_length_m: f32,
    half_width_m: f32,
}

impl Footprint {
    /// A lower bound on the distance between the two, by separating axes; negative if they overlap.
    #[inline]
    fn gap_m(&self, other: &Self) -> f32 {
        let between = other.centre - self.centre;
        let (cos, sin) = (self.axis.dot(other.axis).abs(), self.axis.perp_dot(other.axis).abs());
        let along_axes = |a: &Self, b: &Self| {
            let ahead = between.dot(a.axis).abs() - a.half_length_m - b.half_length_m * cos - b.half_width_m * sin;
            let beside = between.perp_dot(a.axis).abs() - a.half_width_m - b.half_length_m * sin - b.half_width_m * cos;
            if ahead > beside { ahead } else { beside }
        };
        along_axes(self, other).max(along_axes(other, self))
    }

    /// The first and last of `steps` at which `others` overlap this one.
    pub(super) fn overlaps(&self, others: &[Self], steps: Range<usize>) -> Option<(usize, usize)> {
        // On the tightest bend a nose moves under twice as far as its axle, so a gap rules out the next few steps.
        let skip = |step: usize| {
            Some(self.gap_m(&others[step])).filter(|&gap| gap >= 0.0).map(|gap| 1 + (gap * (0.5 / STEP_M)) as usize)
        };
        let mut first = steps.start;
        while first < steps.end {
            let Some(ahead) = skip(first) else {
                let mut last = steps.end - 1;
                while let Some(back) = skip(last) {
                    last = last.saturating_sub(back).max(first);
                }
                return Some((first, last));
            };
            first += ahead;
        }
        None
    }
}
