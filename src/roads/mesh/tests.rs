//! Tests of the road meshes, by looking at which triangles lie over chosen points.

use glam::{DVec2, DVec3, Vec3Swizzles, dvec3};

use super::tile::RoadFinish;
use super::*;
use crate::roads::network::ApproachControl;
use crate::roads::{JunctionControl, Road, RoadClass, RoadShape, Side};

/// Builds a main road with two lanes each way, and a street that crosses it at `street_height_m`.
pub(super) fn crossroads(control: JunctionControl, street_height_m: f64) -> Network {
    let drawn = |points: &[DVec3]| Road::new(RoadShape::Drawn { points: points.to_vec(), closed: false });
    let main = drawn(&[dvec3(-200.0, -30.0, 0.0), dvec3(0.0, 0.0, 0.0), dvec3(200.0, -20.0, 0.0)]);
    let main = Road { lanes_forward: 2, lanes_backward: 2, class: RoadClass::Primary, ..main };
    let street = drawn(&[dvec3(30.0, -200.0, 0.0), dvec3(0.0, 0.0, street_height_m), dvec3(-50.0, 200.0, 0.0)]);
    Network::build(&[main, street], Side::Right, control, &|_| 0.0).unwrap()
}

/// Meshes every tile of one level round the origin, over level land.
fn tiles(network: &Network, level: u8) -> Vec<RoadTile> {
    let plan = RoadTileIndex::new(network);
    let keys = TileKey::containing(level, DVec2::ZERO).with_neighbours(2);
    keys.map(|key| {
        plan.tile(
            network,
            key,
            key.corner().extend(0.0),
            RoadSurroundings { height_m: &|_| -0.1, is_built_up: &|_| true },
        )
    })
    .collect()
}

/// The finish and the height of every upward-facing triangle over a point.
fn surfaces_over(tiles: &[RoadTile], point: DVec2) -> Vec<(u8, f64)> {
    let mut found = Vec::new();
    for tile in tiles {
        let (surfaces, at) = (&tile.surfaces, (point - tile.origin.xy()).as_vec2());
        for triangle in surfaces.indices.as_chunks::<3>().0 {
            let corners = triangle.map(|index| surfaces.vertices[index as usize]);
            let [a, b, c] = corners.map(|corner| corner.position.xy() - at);
            let fractions = [b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)];
            let area = fractions.iter().sum::<f32>();
            if area > 1e-3 && fractions.iter().all(|&fraction| fraction >= -1e-3) {
                let z =
                    corners.iter().zip(fractions).map(|(corner, fraction)| corner.position.z * fraction).sum::<f32>()
                        / area;
                found.push((corners[0].finish, tile.origin.z + f64::from(z)));
            }
        }
    }
    found
}

#[test]
fn every_lane_and_connector_runs_on_asphalt_and_nothing_else() {
    for network in [crossroads(JunctionControl::Signals, 0.0), crossroads(JunctionControl::Auto, 7.0)] {
        let levels = [0, 1].map(|level| tiles(&network, level));
        let paths = network.lanes.iter().map(|lane| &lane.path).chain(network.connectors.iter().map(|turn| &turn.path));
        for point in paths.flat_map(|path| network.paths.points(path).step_by(3)) {
            for tiles in &levels {
                let mut level = surfaces_over(tiles, point.xy());
                level.retain(|(_, z)| (z - point.z).abs() < 1.0);
                let is_asphalt = |&(finish, z): &(u8, f64)| {
                    (finish <= RoadFinish::Paint as u8
                        || [RoadFinish::TyreTrack as u8, RoadFinish::YellowPaint as u8].contains(&finish))
                        && (z - point.z).abs() < 0.1
                };
                assert!(!level.is_empty() && level.iter().all(is_asphalt), "{level:?} at {point}");
            }
        }
    }
}

#[test]
fn every_lane_into_signals_has_a_head_that_faces_its_traffic() {
    let network = crossroads(JunctionControl::Signals, 0.0);
    let heads: Vec<_> = tiles(&network, 0).into_iter().flat_map(|tile| tile.signals).collect();
    let (heads, for_people): (Vec<_>, Vec<_>) =
        heads.into_iter().partition(|head: &SignalHead| matches!(head.kind, SignalHeadKind::Traffic(_)));
    // Each crossing has a head at both ends, and the two face each other.
    let faces = |a: &SignalHead, b: &SignalHead| {
        (b.position - a.position).xy().normalize_or_zero().dot(a.facing.as_dvec2()) > 0.95
    };
    assert!(for_people.len() == 8 && for_people.iter().all(|a| for_people.iter().any(|b| faces(a, b) && faces(b, a))));
    // There is a head over each of six lanes, and a head on the pole of each of four arms.
    assert_eq!(heads.len(), 10);
    assert!(heads.iter().all(|head| head.facing.as_dvec2().dot(head.position.xy().normalize()) > 0.6));
    assert!(tiles(&crossroads(JunctionControl::Priority, 0.0), 0).iter().all(|tile| tile.signals.is_empty()));
}

#[test]
fn a_road_above_land_that_was_cut_away_stands_on_a_wall_behind_a_barrier() {
    let (network, key) = (crossroads(JunctionControl::Auto, 0.0), TileKey::containing(1, DVec2::new(1.0, -1.0)));
    let wall_span_m = |ground_m: f64| {
        let tile = RoadTileIndex::new(&network).tile(
            &network,
            key,
            DVec3::ZERO,
            RoadSurroundings { height_m: &|_| ground_m, is_built_up: &|_| true },
        );
        let wall = tile.surfaces.vertices.iter().filter(|vertex| vertex.finish == RoadFinish::Wall as u8);
        wall.map(|vertex| [vertex.position.z; 2]).reduce(|[low, high], [z, _]| [low.min(z), high.max(z)])
    };
    assert_eq!(wall_span_m(-0.1), None);
    let [low, high] = wall_span_m(-6.0).unwrap();
    assert!(low < -6.0 && high > 0.8, "{low} to {high}");
}

#[test]
fn an_overpass_stands_on_piers_that_keep_off_the_road_below() {
    let network = crossroads(JunctionControl::Auto, 7.0);
    let tiles = tiles(&network, 1);
    let corners = tiles.iter().flat_map(|tile| {
        tile.structures.vertices.iter().map(|vertex| tile.origin + glam::Vec3::from(vertex.position).as_dvec3())
    });
    let feet: Vec<DVec3> = corners.filter(|corner| corner.z < -1.0).collect();
    assert!(!feet.is_empty());
    assert!(feet.iter().all(|foot| {
        surfaces_over(&tiles, foot.xy()).iter().all(|&(finish, z)| z > 1.0 || finish > RoadFinish::Paint as u8)
    }));
}

#[test]
fn the_kerb_is_dropped_at_both_ends_of_each_crossing_and_nowhere_else() {
    let network = crossroads(JunctionControl::Signals, 0.0);
    let (tiles, junction) = (tiles(&network, 0), network.junctions.iter().find(|it| it.arms.len() == 4).unwrap());
    for corner in crate::roads::streetside::cross_section::JunctionCorner::all(&network, junction) {
        let height_m = |along_m: f64, behind_m: f64| {
            let kerb = corner.point_at(along_m);
            surfaces_over(&tiles, kerb.position.xy() + kerb.outward * behind_m)
                .iter()
                .fold(0.0, |top, it| it.1.max(top))
        };
        let length_m = corner.line.length_m();
        assert!(
            [2.0, length_m - 2.0].into_iter().all(|at_m| height_m(at_m, 0.05) < 0.04 && height_m(at_m, 0.8) > 0.11)
        );
        assert!([0.1, length_m / 2.0].into_iter().all(|at_m| height_m(at_m, 0.05) > 0.11));
    }
}

#[test]
fn a_sign_beside_a_parking_bay_stands_on_the_pavement() {
    for side in Side::BOTH {
        let drawn = |points: [DVec3; 2]| Road::new(RoadShape::Drawn { points: points.into(), closed: false });
        let main = drawn([dvec3(-200.0, 0.0, 0.0), dvec3(200.0, 0.0, 0.0)]);
        let street = Road {
            sides: crate::roads::RoadSide::both(true),
            ..drawn([dvec3(0.0, -200.0, 0.0), dvec3(0.0, 200.0, 0.0)])
        };
        let roads = [Road { class: RoadClass::Primary, ..main }, street];
        let mut network = Network::build(&roads, side, JunctionControl::Priority, &|_| 0.0).unwrap();
        network.lanes.iter_mut().for_each(|lane| lane.stop_line_m = lane.path.length_m - 20.0);
        let tiles = tiles(&network, 0);
        let poles = network
            .junctions
            .iter()
            .flat_map(|junction| &junction.arms)
            .filter(|arm| arm.approach != ApproachControl::Free);
        let poles = Vec::from_iter(poles.map(|arm| super::furniture::approach_pole(&network, arm.incoming.unwrap()).0));
        let is_on_pavement = |foot: &DVec3| surfaces_over(&tiles, foot.xy()).iter().all(|&(_, z)| z > 0.1);
        assert!(poles.len() == 2 && poles.iter().all(is_on_pavement), "{poles:?}");
        let has_pole_at = |tile: &RoadTile, foot: DVec3| {
            let from_foot = |at: [f32; 3]| glam::Vec3::from(at) - tile.to_local(foot);
            let mut offsets = tile.structures.vertices.iter().map(|vertex| from_foot(vertex.position));
            offsets.any(|offset| offset.xy().length() < 0.05 && offset.z > 2.0)
        };
        assert!(poles.iter().all(|&foot| tiles.iter().any(|tile| has_pole_at(tile, foot))), "{poles:?}");
    }
}
