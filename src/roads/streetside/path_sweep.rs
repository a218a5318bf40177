//! The ground that the bodies of vehicles sweep along one connector, or round one bend of a lane.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec2, Vec4};

use crate::geom::Aabb;
use crate::roads::envelope::{HEADING_LAG_M, TRACKING_MARGIN_M};
use crate::roads::network::{Connector, Lane, Path};
use crate::roads::{EnvelopeSize, HEADROOM_M, Network};

/// Clearances are exact up to this distance, which is more than half of the widest pavement.
pub(super) const REACH_M: f64 = 2.4;
/// A vehicle that pulls over or changes lanes overhangs its carriageway by up to this much.
pub(super) const OVERHANG_M: f64 = 0.38;
/// A sweep has a pose whenever its heading has turned by this angle, and at least once in this distance.
const POSE_TURN_RAD: f32 = 0.05;
pub(super) const MAX_POSE_SPACING_M: f32 = 3.0;
const SAMPLE_SPACING_M: f32 = 0.5;
/// A lane is searched for bends in stretches of at most this length.
const BEND_STRETCH_M: f32 = 10.0;

struct SweptPose {
    /// The rear axle, relative to the sweep's origin.
    axle: Vec2,
    heading: Vec2,
    /// The largest error of the heading, which grows with the curvature.
    lag_rad: f32,
    along_m: f32,
}

/// Four successive poses, with each quantity in one SIMD vector. Laying a town's walkways measures millions of them.
struct SimdSweptPoses {
    axle: [Vec4; 2],
    heading: [Vec4; 2],
    lag_rad: Vec4,
    along_m: Vec4,
}

impl SimdSweptPoses {
    /// The last of fewer than four poses is repeated.
    fn new(poses: &[SweptPose]) -> Self {
        let gather = |quantity: fn(&SweptPose) -> f32| {
            Vec4::from_array(std::array::from_fn(|index| quantity(&poses[index.min(poses.len() - 1)])))
        };
        Self {
            axle: [gather(|pose| pose.axle.x), gather(|pose| pose.axle.y)],
            heading: [gather(|pose| pose.heading.x), gather(|pose| pose.heading.y)],
            lag_rad: gather(|pose| pose.lag_rad),
            along_m: gather(|pose| pose.along_m),
        }
    }

    fn squared_distances_m2(&self, point: Vec2, size: EnvelopeSize) -> Vec4 {
        let (envelope, [cosine, sine]) = (size.envelope(), self.heading);
        let (east_m, north_m) = (point.x - self.axle[0], point.y - self.axle[1]);
        let (ahead_m, beside_m) = (east_m * cosine + north_m * sine, (east_m * sine - north_m * cosine).abs());
        let level_m = ahead_m.clamp(Vec4::splat(-envelope.rear_m), Vec4::splat(envelope.front_m));
        let half_width_m = envelope.half_width_m + TRACKING_MARGIN_M + self.lag_rad * level_m.abs();
        let (beyond_end_m, beyond_side_m) = (ahead_m - level_m, (beside_m - half_width_m).max(Vec4::ZERO));
        beyond_end_m * beyond_end_m + beyond_side_m * beyond_side_m
    }
}

/// The poses of the vehicles that take one connector, or one stretch of a lane.
pub(super) struct PathSweep {
    origin: DVec3,
    /// The largest size that may take the path, or `None` if it is closed.
    pub largest: Option<EnvelopeSize>,
    pub bounds: Aabb,
    poses: Vec<SimdSweptPoses>,
}

impl PathSweep {
    pub(super) fn of_connector(network: &Network, connector: &Connector) -> Self {
        let (origin, path) = (network.junctions[connector.junction].centre, &connector.path);
        Self::new(network, (path, 0.0..path.length_m), origin, connector.access.largest_size())
    }

    /// The stretches of a lane on which a vehicle's nose swings far out.
    pub(super) fn of_bends<'a>(network: &'a Network, lane: &'a Lane) -> impl Iterator<Item = Self> + 'a {
        let count = (lane.path.length_m / BEND_STRETCH_M).ceil();
        (0..count as u32).filter_map(move |rank| {
            let (largest, length_m) = (lane.access.largest_size()?, lane.path.length_m / count);
            let start_m = rank as f32 * length_m;
            let [first, middle, last] = [0.0, 0.5, 1.0].map(|it| network.paths.at(&lane.path, start_m + it * length_m));
            let turned_rad = first.direction.distance(middle.direction).max(middle.direction.distance(last.direction));
            let swing_m = largest.envelope().front_m.powi(2) * turned_rad / length_m;
            let stretch = (&lane.path, start_m..start_m + length_m);
            (swing_m > OVERHANG_M as f32).then(|| Self::new(network, stretch, middle.position_3d(), Some(largest)))
        })
    }

    fn new(
        network: &Network,
        (path, range_m): (&Path, Range<f32>),
        origin: DVec3,
        largest: Option<EnvelopeSize>,
    ) -> Self {
        let steps = ((range_m.end - range_m.start) / SAMPLE_SPACING_M).ceil().max(1.0);
        let mut poses: Vec<SweptPose> = Vec::new();
        for step in 0..=steps as u32 {
            let along_m = range_m.start + (range_m.end - range_m.start) * step as f32 / steps;
            let point = network.paths.at(path, along_m);
            let (axle, heading) =
                ((point.position - origin.truncate()).as_vec2(), point.direction.normalize_or(Vec2::X));
            let mut lag_rad = 0.0;
            if let Some(last) = poses.last_mut() {
                let (turned_rad, driven_m) = (last.heading.distance(heading), along_m - last.along_m);
                if turned_rad < POSE_TURN_RAD && driven_m < MAX_POSE_SPACING_M - SAMPLE_SPACING_M && step < steps as u32
                {
                    continue;
                }
                lag_rad = HEADING_LAG_M * turned_rad / driven_m.max(SAMPLE_SPACING_M);
                last.lag_rad = last.lag_rad.max(lag_rad);
            }
            poses.push(SweptPose { axle, heading, lag_rad, along_m });
        }
        let envelope = largest.unwrap_or(EnvelopeSize::Light).envelope();
        let ends =
            poses.iter().flat_map(|pose| [envelope.front_m, -envelope.rear_m].map(|m| pose.axle + pose.heading * m));
        let bounds = Aabb::from_points(ends.map(|end| origin.truncate() + end.as_dvec2()));
        let poses = poses.chunks(4).map(SimdSweptPoses::new).collect();
        Self { origin, largest, bounds: bounds.expanded(f64::from(2.0 * envelope.half_width_m) + REACH_M), poses }
    }

    /// The distance from a point to the nearest body of the largest size, or `None` if the path is closed.
    pub(super) fn distance_m(&self, point: DVec2) -> Option<f32> {
        let (local, size) = ((point - self.origin.truncate()).as_vec2(), self.largest?);
        let nearest_m2 = self.poses.iter().map(|block| block.squared_distances_m2(local, size)).reduce(Vec4::min)?;
        Some(nearest_m2.min_element().sqrt())
    }

    /// The position along the path of the last axle whose body comes within a distance of a point.
    pub(super) fn last_within_m(&self, point: DVec2, reach_m: f32, size: EnvelopeSize) -> Option<f32> {
        let local = (point - self.origin.truncate()).as_vec2();
        self.poses.iter().rev().find_map(|block| {
            let is_within = block.squared_distances_m2(local, size).cmplt(Vec4::splat(reach_m * reach_m));
            is_within.any().then(|| Vec4::select(is_within, block.along_m, Vec4::MIN).max_element())
        })
    }

    pub(super) fn is_near(&self, point: DVec3) -> bool {
        self.bounds.contains(point.truncate()) && (self.origin.z - point.z).abs() < HEADROOM_M.into()
    }
}
