//! The ground that vehicles can cover: every carriageway and parking bay, and what their bodies sweep as they turn in
//! junctions and tight bends.

use std::ops::Range;
use std::sync::OnceLock;

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::path_sweep::{OVERHANG_M, PathSweep, REACH_M};
use crate::geom::{Aabb, GridIndex, IdRange, IdVec, Segment, Support};
use crate::roads::network::{Connector, ConnectorId, Lane, LinkId, LinkSide};
use crate::roads::{EnvelopeSize, HEADROOM_M, Network, Side};

const CELL_M: f64 = 32.0;
const SEGMENTS_PER_RUN: usize = 3;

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
        let from_sweeps = self
            .sweeps_near(point)
            .map(|(_, sweep)| sweep)
            .chain(bends)
            .filter_map(|it| it.distance_m(point.truncate()));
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
