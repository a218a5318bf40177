//! The ground that vehicles can cover: every carriageway and parking bay, and what their bodies sweep as they turn in
//! junctions and tight bends.

use std::ops::Range;
use std::sync::OnceLock;

use glam::{DVec2, DVec3, Vec2};
use rayon::prelude::*;

use crate::geom::{Aabb, GridIndex, IdRange, IdVec, Segment, Support};
use crate::roads::envelope::{HEADING_LAG_M, TRACKING_MARGIN_M};
use crate::roads::network::{Connector, ConnectorId, Lane, LinkId, LinkSide, Path};
use crate::roads::{EnvelopeSize, HEADROOM_M, Network, Side};

/// Clearances are exact up to this distance, which is more than half of the widest pavement.
const REACH_M: f64 = 2.4;
const CELL_M: f64 = 32.0;
const SEGMENTS_PER_RUN: usize = 3;
/// A vehicle that pulls over or changes lanes overhangs its carriageway by up to this much.
const OVERHANG_M: f64 = 0.38;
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

impl SweptPose {
    fn distance_squared_m2(&self, point: Vec2, size: EnvelopeSize) -> f32 {
        let (envelope, offset) = (size.envelope(), point - self.axle);
        let (ahead_m, beside_m) = (offset.dot(self.heading), offset.perp_dot(self.heading).abs());
        let level_m = ahead_m.clamp(-envelope.rear_m, envelope.front_m);
        let half_width_m = envelope.half_width_m + TRACKING_MARGIN_M + self.lag_rad * level_m.abs();
        Vec2::new(ahead_m - level_m, (beside_m - half_width_m).max(0.0)).length_squared()
    }
}

/// The poses of the vehicles that take one connector, or one stretch of a lane.
pub(super) struct PathSweep {
    origin: DVec3,
    /// The largest size that may take the path, or `None` if it is closed.
    pub largest: Option<EnvelopeSize>,
    bounds: Aabb,
    poses: Vec<SweptPose>,
}

impl PathSweep {
    fn of_connector(network: &Network, connector: &Connector) -> Self {
        let (origin, path) = (network.junctions[connector.junction].centre, &connector.path);
        Self::new(network, (path, 0.0..path.length_m), origin, connector.access.largest_size())
    }

    /// The stretches of a lane on which a vehicle's nose swings far out.
    fn of_bends<'a>(network: &'a Network, lane: &'a Lane) -> impl Iterator<Item = Self> + 'a {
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
        Self { origin, largest, bounds: bounds.expanded(f64::from(2.0 * envelope.half_width_m) + REACH_M), poses }
    }

    /// The squared distance from a point to each pose's body, with the position of that pose's axle along the path.
    pub(super) fn squared_distances_m2(
        &self,
        point: DVec2,
        size: EnvelopeSize,
    ) -> impl DoubleEndedIterator<Item = (f32, f32)> {
        let local = (point - self.origin.truncate()).as_vec2();
        self.poses.iter().map(move |pose| (pose.distance_squared_m2(local, size), pose.along_m))
    }

    fn is_near(&self, point: DVec3) -> bool {
        self.bounds.contains(point.truncate()) && (self.origin.z - point.z).abs() < HEADROOM_M.into()
    }
}

/// A few segments of a link's centre line, with a circle outside which their carriageway is out of reach.
#[derive(Clone)]
struct BoundedSegments {
    link: LinkId,
    segments: Range<usize>,
    middle: DVec2,
    radius_m: f64,
}

/// A connector's sweep, which is worked out only once a point may be within its reach. Parking spaces alone need few.
struct LazySweep {
    /// The ends of the path, which are the foci of an ellipse round everything within reach.
    foci: [DVec2; 2],
    major_axis_m: f64,
    sweep: OnceLock<PathSweep>,
}

impl LazySweep {
    fn new(network: &Network, connector: &Connector) -> Self {
        let (path, envelope) = (&connector.path, connector.access.largest_size().map(EnvelopeSize::envelope));
        let reach_m = envelope.map(|it| f64::from(it.front_m.hypot(2.0 * it.half_width_m)) + REACH_M);
        Self {
            foci: [0.0, path.length_m].map(|along_m| network.paths.at(path, along_m).position),
            major_axis_m: reach_m.map_or(0.0, |reach_m| f64::from(path.length_m) + 2.0 * reach_m),
            sweep: OnceLock::new(),
        }
    }

    fn bounds(&self) -> Aabb {
        Aabb::around(self.foci[0].midpoint(self.foci[1]), self.major_axis_m / 2.0)
    }

    fn may_reach(&self, point: DVec2) -> bool {
        self.foci[0].distance(point) + self.foci[1].distance(point) < self.major_axis_m
    }
}

pub(super) struct VehicleSpace<'a> {
    network: &'a Network,
    sweeps: IdVec<ConnectorId, LazySweep>,
    /// The connectors of each junction, filed by the ground that they may reach.
    sweep_grid: GridIndex<Vec<(Aabb, IdRange<ConnectorId>)>>,
    bends: Vec<(LinkId, PathSweep)>,
    bend_grid: GridIndex<Vec<u32>>,
    run_grid: GridIndex<Vec<BoundedSegments>>,
}

impl<'a> VehicleSpace<'a> {
    pub(super) fn new(network: &'a Network) -> Self {
        let (sweeps, mut sweep_grid) =
            (network.connectors.map(|it| LazySweep::new(network, it)), GridIndex::new(CELL_M));
        for connectors in network.junctions.iter().map(|junction| junction.connectors) {
            if let Some(bounds) = connectors.iter().map(|id| sweeps[id].bounds()).reduce(Aabb::union) {
                sweep_grid.insert_in_box(bounds, (bounds, connectors));
            }
        }
        let mut run_grid = GridIndex::new(CELL_M);
        for (id, link) in network.links.enumerated() {
            let (points, along_m) = (link.centre.points(), link.centre.distances_m());
            for first in (0..points.len() - 1).step_by(SEGMENTS_PER_RUN) {
                let segments = first..(first + SEGMENTS_PER_RUN).min(points.len() - 1);
                let half_width_m = segments.clone().map(|at| link.half_width_m(at)).fold(0.0, f64::max);
                let reach_m =
                    half_width_m + REACH_M + if link.has_parking() { LinkSide::BAY_DEPTH_M } else { OVERHANG_M };
                let middle = points[first].midpoint(points[segments.end]).truncate();
                let radius_m = (along_m[segments.end] - along_m[first]) / 2.0 + reach_m;
                run_grid.insert_in_box(
                    Aabb::around(middle, radius_m),
                    BoundedSegments { link: id, segments, middle, radius_m },
                );
            }
        }
        let bends_of =
            |lane: &'a Lane| PathSweep::of_bends(network, lane).map(|sweep| (network.edges[lane.edge].link, sweep));
        let (bends, mut bend_grid): (Vec<_>, _) =
            (network.lanes.par_iter().flat_map_iter(bends_of).collect(), GridIndex::new(CELL_M));
        for (index, (_, sweep)) in bends.iter().enumerate() {
            bend_grid.insert_in_box(sweep.bounds, index as u32);
        }
        Self { network, sweeps, sweep_grid, bends, bend_grid, run_grid }
    }

    /// The distance from a point to the nearest ground that a vehicle can cover, other than the link `ignored`.
    pub(super) fn clearance_m(&self, point: DVec3, ignored: Option<LinkId>) -> f64 {
        let bends = self.bend_grid.items_at(point.truncate()).iter().map(|&index| &self.bends[index as usize]);
        let bends = bends.filter(|(link, sweep)| Some(*link) != ignored && sweep.is_near(point)).map(|bend| &bend.1);
        let from_sweeps = self.sweeps_near(point).map(|(_, sweep)| sweep).chain(bends).filter_map(|sweep| {
            sweep.squared_distances_m2(point.truncate(), sweep.largest?).map(|it| it.0).reduce(f32::min).map(f32::sqrt)
        });
        from_sweeps.map(f64::from).fold(self.clearance_from_links_m(point, ignored), f64::min)
    }

    /// The distance from a point to the nearest carriageway of a link other than `ignored`. A carriageway ends square
    /// at its junctions.
    pub(super) fn clearance_from_links_m(&self, point: DVec3, ignored: Option<LinkId>) -> f64 {
        let distances_m = self.segments_near(point).filter(|it| Some(it.0) != ignored).filter_map(|(id, at)| {
            let link = &self.network.links[id];
            let [from, to] = [at, at + 1].map(|at| link.centre.points()[at]);
            let segment = Segment::new(from.truncate(), to.truncate());
            let (share, nearest) = segment.nearest(point.truncate());
            if (from.lerp(to, share).z - point.z).abs() > HEADROOM_M.into() {
                return None;
            }
            let offset = point.truncate() - nearest;
            let side = link.side(if segment.vector().perp_dot(offset) > 0.0 { Side::Left } else { Side::Right });
            let along_m = link.centre.distances_m();
            let has_bay =
                side.parking_m.as_ref().is_some_and(|bay_m| bay_m.start < along_m[at + 1] && along_m[at] < bay_m.end);
            let half_width_m = link.half_width_m(at) + if has_bay { LinkSide::BAY_DEPTH_M } else { OVERHANG_M };
            if share > 0.0 && share < 1.0 {
                return Some(offset.length() - half_width_m);
            }
            let along = segment.direction();
            Some(DVec2::new(offset.dot(along), (offset.perp_dot(along).abs() - half_width_m).max(0.0)).length())
        });
        distances_m.fold(REACH_M, f64::min)
    }

    /// The segments that may come within reach of a point, each as its link and the index of its first point.
    fn segments_near(&self, point: DVec3) -> impl Iterator<Item = (LinkId, usize)> {
        let runs = self.run_grid.items_at(point.truncate()).iter();
        let near = runs.filter(move |run| run.middle.distance_squared(point.truncate()) < run.radius_m * run.radius_m);
        near.flat_map(|run| run.segments.clone().map(|at| (run.link, at)))
    }

    /// Whether a point of a pavement is on a bridge, whose parapet leaves no way off it.
    pub(super) fn is_on_deck(&self, point: DVec3) -> bool {
        self.segments_near(point).any(|(id, at)| {
            let link = &self.network.links[id];
            link.segment_support(at) == Support::Deck
                && (link.centre.points()[at].z - point.z).abs() < HEADROOM_M.into()
        })
    }

    /// The sweeps that may come within reach of a point.
    pub(super) fn sweeps_near(&self, point: DVec3) -> impl Iterator<Item = (ConnectorId, &PathSweep)> {
        let filed = self.sweep_grid.items_at(point.truncate()).iter();
        let filed = filed
            .filter(move |(bounds, _)| bounds.contains(point.truncate()))
            .flat_map(|(_, connectors)| connectors.iter());
        let nearby = filed.filter(move |&id| self.sweeps[id].may_reach(point.truncate())).map(|id| {
            (
                id,
                self.sweeps[id]
                    .sweep
                    .get_or_init(|| PathSweep::of_connector(self.network, &self.network.connectors[id])),
            )
        });
        nearby.filter(move |(_, sweep)| sweep.is_near(point))
    }
}
