//! The ground that vehicles can cover: every carriageway and parking bay, and what their bodies sweep as they turn in
//! junctions and tight bends.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec2};
use rayon::prelude::*;

use crate::geom::{Aabb, GridIndex, Id, IdVec, Segment, Support};
use crate::roads::envelope::{HEADING_LAG_M, TRACKING_MARGIN_M};
use crate::roads::network::{Connector, ConnectorId, Lane, LinkId, LinkSide, Path};
use crate::roads::{EnvelopeSize, HEADROOM_M, Network, Side};

/// Clearances are exact up to this distance, which is more than half of the widest pavement.
const REACH_M: f64 = 2.4;
const CELL_M: f64 = 16.0;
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
    fn distance_m(&self, point: Vec2, size: EnvelopeSize) -> f32 {
        let (envelope, offset) = (size.envelope(), point - self.axle);
        let (ahead_m, beside_m) = (offset.dot(self.heading), offset.perp_dot(self.heading).abs());
        let level_m = ahead_m.clamp(-envelope.rear_m, envelope.front_m);
        let half_width_m = envelope.half_width_m + TRACKING_MARGIN_M + self.lag_rad * level_m.abs();
        Vec2::new(ahead_m - level_m, (beside_m - half_width_m).max(0.0)).length()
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

    /// The distance from a point to each pose's body, with the position of that pose's axle along the path.
    pub(super) fn distances_m(&self, point: DVec2, size: EnvelopeSize) -> impl Iterator<Item = (f32, f32)> {
        let local = (point - self.origin.truncate()).as_vec2();
        self.poses.iter().map(move |pose| (pose.distance_m(local, size), pose.along_m))
    }

    fn is_near(&self, point: DVec3) -> bool {
        self.bounds.contains(point.truncate()) && (self.origin.z - point.z).abs() < HEADROOM_M.into()
    }
}

/// A segment of a link's centre line, with a circle outside which its carriageway is out of reach.
#[derive(Clone, Copy)]
struct BoundedSegment {
    link: LinkId,
    first_point: u32,
    middle: DVec2,
    radius_m: f64,
}

pub(super) struct VehicleSpace<'a> {
    network: &'a Network,
    sweeps: IdVec<ConnectorId, PathSweep>,
    sweep_grid: GridIndex<Vec<ConnectorId>>,
    bends: Vec<(LinkId, PathSweep)>,
    bend_grid: GridIndex<Vec<u32>>,
    segment_grid: GridIndex<Vec<BoundedSegment>>,
}

impl<'a> VehicleSpace<'a> {
    pub(super) fn new(network: &'a Network) -> Self {
        let sweep_connectors = || {
            let sweeps: Vec<_> = network.connectors.par_iter().map(|it| PathSweep::of_connector(network, it)).collect();
            let mut grid = GridIndex::new(CELL_M);
            for (index, sweep) in sweeps.iter().enumerate().filter(|(_, sweep)| sweep.largest.is_some()) {
                grid.insert_in_box(sweep.bounds, ConnectorId::from_index(index));
            }
            (sweeps.into_iter().collect(), grid)
        };
        let file_segments = || {
            let mut grid = GridIndex::new(CELL_M);
            for (id, link) in network.links.enumerated() {
                for (at, [from, to]) in link.centre.points().array_windows().enumerate() {
                    let (segment, reach_m) = (
                        Segment::new(from.truncate(), to.truncate()),
                        link.half_width_m(at) + link.widening_m() + OVERHANG_M + REACH_M,
                    );
                    let (middle, radius_m) = (segment.midpoint(), segment.length_m() / 2.0 + reach_m);
                    grid.insert_in_box(
                        segment.aabb().expanded(reach_m),
                        BoundedSegment { link: id, first_point: at as u32, middle, radius_m },
                    );
                }
            }
            grid
        };
        let ((sweeps, sweep_grid), segment_grid) = rayon::join(sweep_connectors, file_segments);
        let bends_of =
            |lane: &'a Lane| PathSweep::of_bends(network, lane).map(|sweep| (network.edges[lane.edge].link, sweep));
        let (bends, mut bend_grid): (Vec<_>, _) =
            (network.lanes.par_iter().flat_map_iter(bends_of).collect(), GridIndex::new(CELL_M));
        for (index, (_, sweep)) in bends.iter().enumerate() {
            bend_grid.insert_in_box(sweep.bounds, index as u32);
        }
        Self { network, sweeps, sweep_grid, bends, bend_grid, segment_grid }
    }

    /// The distance from a point to the nearest ground that a vehicle can cover, other than the link `ignored`.
    pub(super) fn clearance_m(&self, point: DVec3, ignored: Option<LinkId>) -> f64 {
        let bends = self.bend_grid.items_at(point.truncate()).iter().map(|&index| &self.bends[index as usize]);
        let bends = bends.filter(|(link, sweep)| Some(*link) != ignored && sweep.is_near(point)).map(|bend| &bend.1);
        let from_sweeps = self.sweeps_near(point).map(|(_, sweep)| sweep).chain(bends).filter_map(|sweep| {
            sweep.distances_m(point.truncate(), sweep.largest?).map(|(distance_m, _)| distance_m).reduce(f32::min)
        });
        from_sweeps.map(f64::from).fold(self.clearance_from_links_m(point, ignored), f64::min)
    }

    /// The distance from a point to the nearest carriageway of a link other than `ignored`. A carriageway ends square
    /// at its junctions.
    pub(super) fn clearance_from_links_m(&self, point: DVec3, ignored: Option<LinkId>) -> f64 {
        let distances_m = self.segments_near(point).filter(|it| Some(it.link) != ignored).filter_map(|filed| {
            let (link, at) = (&self.network.links[filed.link], filed.first_point as usize);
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

    fn segments_near(&self, point: DVec3) -> impl Iterator<Item = &BoundedSegment> {
        let segments = self.segment_grid.items_at(point.truncate()).iter();
        segments.filter(move |it| it.middle.distance_squared(point.truncate()) < it.radius_m * it.radius_m)
    }

    /// Whether a point of a pavement is on a bridge, whose parapet leaves no way off it.
    pub(super) fn is_on_deck(&self, point: DVec3) -> bool {
        self.segments_near(point).any(|filed| {
            let (link, at) = (&self.network.links[filed.link], filed.first_point as usize);
            link.segment_support(at) == Support::Deck
                && (link.centre.points()[at].z - point.z).abs() < HEADROOM_M.into()
        })
    }

    /// The sweeps that may come within reach of a point.
    pub(super) fn sweeps_near(&self, point: DVec3) -> impl Iterator<Item = (ConnectorId, &PathSweep)> {
        let nearby = self.sweep_grid.items_at(point.truncate()).iter().map(|&id| (id, &self.sweeps[id]));
        nearby.filter(move |(_, sweep)| sweep.is_near(point))
    }
}
