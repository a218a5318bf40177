//! A place on a lane or a connector, and the way on from it for a car that has no route.

use glam::{DVec3, Vec2};

use crate::roads::Network;
use crate::roads::network::{ConnectorId, LaneId, Path, PathPoint};

/// A car is on a road if their heights differ by less than this.
const SAME_LEVEL_M: f64 = 2.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum RoadPath {
    Lane(LaneId),
    Connector(ConnectorId),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct RoadPosition {
    pub path: RoadPath,
    pub along_m: f32,
}

/// The way in which a car lies on a path.
#[derive(Clone, Copy, Debug)]
pub(super) struct PathFit {
    pub position: RoadPosition,
    /// The path's unit direction there.
    pub direction: Vec2,
    /// The distance of the car to the left of the path, and beyond the path's nearer end.
    pub left_m: f32,
    pub beyond_m: f32,
}

impl RoadPath {
    pub(super) fn shape(self, network: &Network) -> &Path {
        match self {
            Self::Lane(lane) => &network.lanes[lane].path,
            Self::Connector(via) => &network.connectors[via].path,
        }
    }

    /// The paths that a car may take at this one's end.
    pub(super) fn successors(self, network: &Network) -> impl Iterator<Item = Self> {
        let (connectors, lane) = match self {
            Self::Lane(lane) => (Some(network.lanes[lane].connectors), None),
            Self::Connector(via) => (None, Some(Self::Lane(network.connectors[via].to))),
        };
        connectors.into_iter().flat_map(|range| range.iter()).map(Self::Connector).chain(lane)
    }

    /// The successor that turns least.
    fn straight_on(self, network: &Network) -> Option<Self> {
        let at_end = |path: Self| network.paths.at(path.shape(network), path.shape(network).length_m).direction;
        self.successors(network).max_by(|&a, &b| at_end(a).dot(at_end(self)).total_cmp(&at_end(b).dot(at_end(self))))
    }
}

impl RoadPosition {
    /// The position a distance further on, by the straightest way. The last path runs on past its end.
    pub(super) fn advanced(mut self, network: &Network, distance_m: f32) -> Self {
        self.along_m += distance_m;
        while self.along_m > self.path.shape(network).length_m
            && let Some(next) = self.path.straight_on(network)
        {
            self = Self { path: next, along_m: self.along_m - self.path.shape(network).length_m };
        }
        self
    }

    pub(super) fn point(self, network: &Network) -> PathPoint {
        network.paths.at(self.path.shape(network), self.along_m)
    }

    /// Projects a point onto the path, from this position as a guess. `None` if the path is on another level.
    pub(super) fn fit(self, network: &Network, point: DVec3) -> Option<PathFit> {
        let shape = self.path.shape(network);
        let position = Self { along_m: network.paths.locate(shape, self.along_m, point.truncate()), ..self };
        let on_path = position.point(network);
        let (direction, offset) =
            (on_path.direction.normalize_or(Vec2::X), (point.truncate() - on_path.position).as_vec2());
        let beyond_m =
            (-position.along_m).max(position.along_m - shape.length_m).max(0.0) + offset.dot(direction).abs();
        let fit = PathFit { position, direction, left_m: direction.perp_dot(offset), beyond_m };
        ((point.z - f64::from(on_path.z)).abs() < SAME_LEVEL_M).then_some(fit)
    }
}

impl PathFit {
    /// A measure in metres of how badly a car with some heading fits the path.
    pub(super) fn misfit_m(&self, heading: Vec2) -> f32 {
        const OPPOSED_M: f32 = 16.0;
        self.left_m.abs() + self.beyond_m + OPPOSED_M * heading.angle_to(self.direction).abs() / std::f32::consts::PI
    }
}

/// The fits of a point to the lanes of the links within a distance of it, and to the connectors at their ends.
pub(super) fn paths_near(network: &Network, point: DVec3, within_m: f64) -> Vec<PathFit> {
    // A junction's connectors are found through its arms, which may end this far from a car in its middle.
    const JUNCTION_REACH_M: f64 = 30.0;
    let mut fits = Vec::new();
    for spot in network.link_positions_within(point.truncate(), within_m + JUNCTION_REACH_M) {
        for (edge, share) in network.edges_at(spot).filter(|&(edge, _)| !network.is_unused_stub(edge)) {
            for lane in network.edges[edge].lanes.iter().map(RoadPath::Lane) {
                let along_m = share as f32 * lane.shape(network).length_m;
                let is_near_end = f64::from(lane.shape(network).length_m - along_m) < JUNCTION_REACH_M;
                let connectors = lane.successors(network).filter(|_| is_near_end);
                let middles = connectors.map(|path| RoadPosition { path, along_m: path.shape(network).length_m / 2.0 });
                let guesses = [RoadPosition { path: lane, along_m }].into_iter().chain(middles);
                let near = guesses.filter_map(|guess| guess.fit(network, point));
                fits.extend(near.filter(|fit| f64::from(fit.left_m.abs() + fit.beyond_m) < within_m));
            }
        }
    }
    fits
}
