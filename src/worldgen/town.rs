//! One town around the origin: a grid of streets within a boulevard, crescents beyond it, and a ring road.
//!
//! The town is laid out on a lattice of blocks and then bent by a smooth warp. Streets are splines through lattice
//! points, so they meet exactly. The warp is gentle enough to keep junctions apart and crossings nearly square.

use std::f64::consts::TAU;

use fastrand::Rng;
use glam::{DVec2, IVec2, dvec2};
use serde::{Deserialize, Serialize};

use super::street_names::street_name;
use crate::roads::{Road, RoadClass, RoadShape, RoadSide, Side};
use crate::scenery::{Park, RngExt};

const BLOCK_M: f64 = 114.0;
/// The boulevard's lattice line, counted from the centre. Line 0 is an avenue, 1 a side street and 2 a through street.
const BOULEVARD_LINE: i32 = 3;
const CRESCENT_LINE: i32 = 4;
const RING_LINE: i32 = 5;
const RING_RADIUS_BLOCKS: f64 = 5.4;
/// The angle on either side of an avenue at which the through streets meet the ring road.
const THROUGH_STREET_BEARING_RAD: f64 = 0.53;
const ROUNDABOUT_RADIUS_M: f64 = 20.0;
const ROUNDABOUT_POINTS: u8 = 12;
/// The most segments of side street that are left out, which makes T junctions and blocks of different sizes.
const MAX_GAPS: usize = 7;
const INNER_PARKS: usize = 2;

/// The `[town]` section of a scene.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TownSettings {
    /// The town's own seed. `None` uses the land's seed.
    pub seed: Option<u64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Town {
    pub roads: Vec<Road>,
    pub parks: Vec<Park>,
}

impl Town {
    /// Every road lies within this distance of the origin.
    pub(crate) const RADIUS_M: f64 = 700.0;

    pub(crate) fn generate(settings: &TownSettings, land_seed: u64, drive_on: Side) -> Self {
        let seed = settings.seed.unwrap_or(land_seed);
        let layout = TownLayout::new(&mut Rng::with_seed(seed));
        let mut roads = vec![layout.ring_road(), layout.boulevard()];
        for axis in [IVec2::X, IVec2::Y] {
            let line = |offset: i32, reach: i32| (-reach..=reach).map(move |along| axis * along + axis.perp() * offset);
            roads.extend(layout.street(line(0, RING_LINE), TownRoadType::AVENUE));
            for side in [-1, 1] {
                roads.extend(layout.street(line(side, CRESCENT_LINE), TownRoadType::SIDE_STREET));
                roads.extend(layout.street(line(2 * side, RING_LINE), TownRoadType::THROUGH_STREET));
                roads.extend(layout.street(line(CRESCENT_LINE * side, 2), TownRoadType::SIDE_STREET));
            }
        }
        for (number, road) in roads.iter_mut().enumerate() {
            road.name = Some(street_name(seed, number, road.class));
        }
        roads.extend(layout.roundabouts.iter().map(|&node| layout.roundabout(node, drive_on)));
        Self { roads, parks: layout.parks() }
    }
}

#[derive(Clone, Copy)]
struct TownRoadType {
    class: RoadClass,
    lanes: u8,
    speed_km_h: f32,
}

impl TownRoadType {
    const RING_ROAD: Self = Self { class: RoadClass::Primary, lanes: 2, speed_km_h: 70.0 };
    const AVENUE: Self = Self { class: RoadClass::Secondary, lanes: 2, speed_km_h: 50.0 };
    const BOULEVARD: Self = Self { class: RoadClass::Secondary, lanes: 1, speed_km_h: 50.0 };
    const THROUGH_STREET: Self = Self { class: RoadClass::Tertiary, lanes: 1, speed_km_h: 40.0 };
    const SIDE_STREET: Self = Self { class: RoadClass::Residential, lanes: 1, speed_km_h: 30.0 };
    const ROUNDABOUT: Self = Self { class: RoadClass::Tertiary, lanes: 1, speed_km_h: 30.0 };

    fn road(self, points: impl IntoIterator<Item = DVec2>, closed: bool) -> Road {
        let points = points.into_iter().map(|point| point.extend(0.0)).collect();
        Road {
            lanes_forward: self.lanes,
            lanes_backward: self.lanes,
            class: self.class,
            speed_limit_m_s: self.speed_km_h / 3.6,
            sides: RoadSide::both(self.lanes == 1),
            has_tight_corners: true,
            is_bus_route: self.class == RoadClass::Secondary,
            ..Road::new(RoadShape::Drawn { points, closed })
        }
    }
}

/// Everything about a town that its seed decides.
struct TownLayout {
    rotation: DVec2,
    stretch: f64,
    /// Each axis is displaced by a wave along the other axis: its amplitude in blocks, its radians per block, and its
    /// phase.
    waves: [[f64; 3]; 2],
    gaps: Vec<[IVec2; 2]>,
    roundabouts: [IVec2; 2],
}

impl TownLayout {
    fn new(rng: &mut Rng) -> Self {
        let rotation = DVec2::from_angle(rng.between(0.0, TAU));
        let stretch = rng.between(0.98, 1.02);
        let waves = [(); 2].map(|()| [rng.between(0.12, 0.16), rng.between(0.85, 1.0), rng.between(0.0, TAU)]);

        let mut segments = Vec::new();
        for (axis, side) in [(IVec2::X, -1), (IVec2::X, 1), (IVec2::Y, -1), (IVec2::Y, 1)] {
            let node = |along: i32| axis * along + axis.perp() * side;
            segments.extend((-CRESCENT_LINE..CRESCENT_LINE).map(|along| [node(along), node(along + 1)]));
        }
        rng.shuffle(&mut segments);
        let mut gaps: Vec<[IVec2; 2]> = Vec::new();
        for segment in segments {
            // Allowing at most one gap at each lattice point leaves no dead end and no sharp corner.
            if gaps.len() < MAX_GAPS && !gaps.iter().flatten().any(|node| segment.contains(node)) {
                gaps.push(segment);
            }
        }
        let corner = IVec2::new(2, if rng.bool() { 2 } else { -2 });
        Self { rotation, stretch, waves, gaps, roundabouts: [corner, -corner] }
    }

    /// Converts a position in blocks on the unwarped lattice to world metres.
    fn warp(&self, blocks: DVec2) -> DVec2 {
        let wave = |[amplitude, frequency, phase]: [f64; 3], at: f64| amplitude * (frequency * at + phase).sin();
        let bent = blocks + dvec2(wave(self.waves[0], blocks.y), wave(self.waves[1], blocks.x));
        self.rotation.rotate(bent * dvec2(self.stretch, 1.0 / self.stretch) * BLOCK_M)
    }

    /// The world position of a lattice point. The outer lines bow, so that the square grid gives way to the round ring
    /// road.
    fn node_position(&self, node: IVec2) -> DVec2 {
        let outward =
            if node.x.abs() >= node.y.abs() { IVec2::X * node.x.signum() } else { IVec2::Y * node.y.signum() };
        let across = f64::from(outward.perp_dot(node));
        let blocks = match outward.dot(node) {
            RING_LINE => DVec2::from_angle(across / 2.0 * THROUGH_STREET_BEARING_RAD) * RING_RADIUS_BLOCKS,
            CRESCENT_LINE => dvec2(4.25 - 0.07 * across * across, across * 1.18),
            BOULEVARD_LINE => dvec2(3.2 - 0.045 * across * across, across * 1.04),
            _ => return self.warp(node.as_dvec2()),
        };
        self.warp(outward.as_dvec2().rotate(blocks))
    }

    fn ring_road(&self) -> Road {
        let side = |outward: IVec2| {
            let corner = outward.as_dvec2().rotate(DVec2::ONE.normalize()) * RING_RADIUS_BLOCKS;
            self.side_points(outward, RING_LINE).chain([self.warp(corner)])
        };
        TownRoadType::RING_ROAD.road(IVec2::AXES.into_iter().chain(IVec2::AXES.map(|axis| -axis)).flat_map(side), true)
    }

    fn boulevard(&self) -> Road {
        let side = |outward: IVec2| {
            self.side_points(outward, BOULEVARD_LINE).chain([self.warp(outward.as_dvec2().rotate(DVec2::splat(2.71)))])
        };
        TownRoadType::BOULEVARD.road(IVec2::AXES.into_iter().chain(IVec2::AXES.map(|axis| -axis)).flat_map(side), true)
    }

    /// The positions of the lattice points on one side of a closed line, in anticlockwise order.
    fn side_points(&self, outward: IVec2, line: i32) -> impl Iterator<Item = DVec2> {
        (-2..=2).map(move |across| self.node_position(outward * line + outward.perp() * across))
    }

    /// A street through lattice points, split into pieces at gaps and roundabouts.
    fn street(&self, nodes: impl Iterator<Item = IVec2>, road_type: TownRoadType) -> Vec<Road> {
        let nodes: Vec<IVec2> = nodes.collect();
        let end = |node: IVec2, towards: IVec2| {
            let kerb_m = if self.roundabouts.contains(&node) { ROUNDABOUT_RADIUS_M } else { 0.0 };
            self.node_position(node).move_towards(self.node_position(towards), kerb_m)
        };
        let mut pieces: Vec<Vec<DVec2>> = Vec::new();
        for &[from, to] in nodes.array_windows().filter(|segment| !self.gaps.contains(segment)) {
            match pieces.last_mut() {
                Some(piece) if piece.last() == Some(&end(from, to)) => piece.push(end(to, from)),
                _ => pieces.push(vec![end(from, to), end(to, from)]),
            }
        }
        pieces.into_iter().map(|points| road_type.road(points, false)).collect()
    }

    fn roundabout(&self, node: IVec2, drive_on: Side) -> Road {
        let step_rad = -drive_on.sign() * TAU / f64::from(ROUNDABOUT_POINTS);
        let point =
            |index| self.node_position(node) + DVec2::from_angle(f64::from(index) * step_rad) * ROUNDABOUT_RADIUS_M;
        Road {
            lanes_backward: 0,
            roundabout: true,
            ..TownRoadType::ROUNDABOUT.road((0..ROUNDABOUT_POINTS).map(point), true)
        }
    }

    /// The town's parks: the first few double blocks, the land beyond the boulevard's corners, and the roundabouts'
    /// islands.
    fn parks(&self) -> Vec<Park> {
        let inner = self.gaps.iter().take(INNER_PARKS).map(|&[from, to]| Park {
            centre: self.node_position(from).midpoint(self.node_position(to)),
            radius_m: 0.62 * BLOCK_M,
        });
        let corners = [dvec2(1.0, 1.0), dvec2(-1.0, 1.0), dvec2(-1.0, -1.0), dvec2(1.0, -1.0)];
        let islands =
            self.roundabouts.map(|node| Park { centre: self.node_position(node), radius_m: ROUNDABOUT_RADIUS_M * 0.6 });
        inner
            .chain(corners.map(|corner| Park { centre: self.warp(corner * 3.4), radius_m: 0.6 * BLOCK_M }))
            .chain(islands)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::roads::network::JunctionKind;
    use crate::roads::{JunctionControl, NetworkBuilder, NetworkSummary};

    #[test]
    fn every_seed_gives_a_town_that_is_easy_to_drive() {
        for seed in 0..16 {
            let drive_on = if seed % 2 == 0 { Side::Right } else { Side::Left };
            let town = Town::generate(&TownSettings::default(), seed, drive_on);
            let built = NetworkBuilder::new(drive_on, JunctionControl::Auto, &|_| 0.0).build(&town.roads).unwrap();
            let (network, summary) = (&built.network, NetworkSummary::of(&built.network));
            assert_eq!(built.warnings, [""; 0], "seed {seed}");
            assert!(summary.lane_km >= 30.0 && summary.connected_share == 1.0, "seed {seed}: {summary:?}");
            assert!(summary.roundabouts == 2 && summary.signals >= 5, "seed {seed}: {summary:?}");

            for link in network.links.iter().filter(|link| !link.roundabout) {
                let [from, to] = link.junctions.map(|junction| network.junctions[junction].centre);
                assert!(from.distance(to) >= 70.0, "seed {seed}: junctions {} m apart", from.distance(to));
                assert!(link.centre.peak_curvature() <= 1.0 / 40.0, "seed {seed}: a tight bend after {from}");
                assert!(link.centre.points().iter().all(|point| point.length() < Town::RADIUS_M), "seed {seed}");
            }
            for junction in network.junctions.iter().filter(|junction| junction.kind != JunctionKind::Roundabout) {
                assert!(junction.arms.len() >= 3, "seed {seed}: a {:?} at {}", junction.kind, junction.centre);
                for (arm, next) in junction.arms.iter().zip(junction.arms.iter().cycle().skip(1)) {
                    let angle_deg = arm.outward.angle_to(next.outward).abs().to_degrees();
                    assert!(angle_deg >= 60.0, "seed {seed}: {angle_deg} degrees at {}", junction.centre);
                }
            }
        }
    }

    #[test]
    fn a_town_seed_overrides_the_terrain_seed() {
        let roads = |seed, land_seed| Town::generate(&TownSettings { seed }, land_seed, Side::Right).roads;
        assert_eq!(roads(Some(5), 1), roads(None, 5));
        assert_ne!(roads(None, 1), roads(None, 5));
    }
}
