//! Tests that the regions of an endless world are repeatable, lie soundly on the ground, and connect at their borders.

use std::sync::Arc;

use glam::{DVec2, I64Vec2, IVec2};

use super::build::{BuiltRegion, RegionBuilder};
use crate::formats::Scene;
use crate::geom::Support;
use crate::roads::network::EdgeId;
use crate::roads::search::{AStar, NetworkRoute};
use crate::roads::{MAX_STREET_SPEED_M_S, NetworkSummary, RoadClass, VehicleClass};
use crate::terrain::{Ground, SampledTerrain};
use crate::worldgen::{PlaceRank, Region, StreetPattern};

/// Loads the endless scene, with keys changed as by `--set`.
pub(crate) fn endless(settings: &[&str]) -> Scene {
    Scene::load(None, &settings.iter().map(|setting| setting.parse().unwrap()).collect::<Vec<_>>()).unwrap()
}

/// Builds three blocks of nine regions: a city by mountains, a motorway with left-hand traffic, and land 10,000 km out.
fn sample_blocks() -> impl Iterator<Item = (RegionBuilder, Vec<BuiltRegion>)> {
    [("420", "right", IVec2::new(1, 0)), ("1", "left", IVec2::new(0, 1)), ("2", "right", IVec2::new(1730, -1727))]
        .into_iter()
        .map(|(seed, side, middle)| {
            let builder =
                RegionBuilder::of(&endless(&[&format!("terrain.seed={seed}"), &format!("traffic.drive_on={side}")]));
            let built = builder.build_all(Region(middle).with_neighbours(1)).unwrap();
            (builder, built)
        })
}

#[test]
fn a_region_is_the_same_whatever_was_planned_before_it() {
    let regions = [[0, 0], [2, 0], [-1731, 1726]].map(|indices| Region(indices.into()));
    let describe = |builder: &RegionBuilder, region| {
        let plan = builder.country.plan(region);
        (plan.roads, format!("{:?}", plan.places))
    };
    let builder = RegionBuilder::of(&endless(&[]));
    let in_turn = regions.map(|region| describe(&builder, region));
    assert!(in_turn.iter().all(|(roads, _)| !roads.is_empty()));
    let builder = RegionBuilder::of(&endless(&[]));
    builder.build_all([[1, 0], [3, 1]].map(|indices| Region(indices.into()))).unwrap();
    assert!(regions.into_iter().zip(in_turn).rev().all(|(region, before)| describe(&builder, region) == before));
}

/// Lists the faults in how a region's roads and buildings lie on the ground that the regions in `round` shape.
/// The length of road that was checked is added to `metres`, which is indexed by [`Support`].
fn ground_faults(
    builder: &RegionBuilder,
    round: &[BuiltRegion],
    built: &BuiltRegion,
    metres: &mut [f64; 3],
) -> Vec<String> {
    let ground = Ground::for_regions(
        builder.country.field.clone(),
        round.iter().map(|built| Arc::new(built.earthworks())).collect(),
    );
    let natural = Ground::for_regions(builder.country.field.clone(), Vec::new());
    let water = SampledTerrain::from_ground(&natural, built.region.centre(), Region::HALF_M + 16.0, 8.0);
    let mut faults = built.record.warnings.clone();
    faults.extend(
        (NetworkSummary::of(&built.network).max_grade > 0.12).then(|| format!("too steep in {}", built.region)),
    );
    for (_, link) in built.network.real_links() {
        let step_m = link.centre.length_m() / link.support.len() as f64;
        for (index, point) in link.centre.points().iter().enumerate().step_by(4) {
            let (at, span) = (point.truncate(), (20.0 / step_m) as usize);
            let (above_m, is_wet) = (point.z - ground.height(at, 0.0), water.is_wet(at, 0.0));
            let mut near = link.support[index.saturating_sub(span)..link.support.len().min(index + span + 1)].iter();
            metres[link.support[index] as usize] += 4.0 * step_m;
            let fault = match link.support[index] {
                // A tunnel may be above the land near its portal, where the land is cut back.
                Support::Tunnel if above_m > 0.2 && near.all(|&other| other == Support::Tunnel) => {
                    "a tunnel in the air"
                }
                Support::Tunnel => continue,
                _ if above_m < 0.0 => "under ground",
                Support::Deck if is_wet && point.z < water.height_m(at) + 0.5 => "a bridge under water",
                Support::Ground if is_wet => "in water",
                Support::Ground if point.z - ground.standing_height(at) > 1.2 => "in the air",
                _ => continue,
            };
            faults.push(format!("{fault} at {point:.1}, where the land was at {:.1}", water.height_m(at)));
        }
        let least_radius_m = if link.class == RoadClass::Motorway { 437.0 } else { 21.0 };
        let is_too_tight = link.speed_limit_m_s > MAX_STREET_SPEED_M_S
            && link.centre.resampled(10.0).peak_curvature() * least_radius_m > 1.0;
        faults.extend(
            is_too_tight.then(|| format!("a tight bend on a {:?} after {:.0}", link.class, link.centre.first())),
        );
    }
    let is_in_the_way = |at: &DVec2| ground.distance_to_road(*at, 2.0).is_some() || water.is_wet(*at, 0.0);
    faults.extend(
        built
            .scenery([&ground; 2])
            .footprints()
            .flatten()
            .filter(is_in_the_way)
            .map(|at| format!("a building at {at:.0}")),
    );
    faults
}

/// Lists the faults in how the middle region of nine connects to the other eight.
fn connection_faults(builder: &RegionBuilder, built: &[BuiltRegion]) -> Vec<String> {
    let (network, middle) = (builder.join(built), &built[4]);
    let is_loose = |&way: &EdgeId| network.is_stub(way) && !network.is_unused_stub(way);
    let loose = network.regions[4].edges.iter().filter(is_loose);
    let mut faults: Vec<String> = loose.map(|way| format!("a loose end at {:.0}", network.edges[way].start)).collect();
    let (mut router, spot) = (AStar::new(&network), |centre: DVec2| network.nearest_link_position(centre).unwrap());
    let land =
        SampledTerrain::from_height_field(&builder.country.field, middle.region.centre(), 1.5 * Region::SIDE_M, 64.0);
    for place in &middle.plan.places {
        let others = || built.iter().flat_map(|other| &other.plan.places).filter(|other| other.centre != place.centre);
        let mut leads = |[from, to]: [DVec2; 2]| {
            NetworkRoute::fastest(&network, &mut router, spot(from), spot(to), VehicleClass::Car).is_some()
        };
        if !others().any(|other| leads([place.centre, other.centre]) && leads([other.centre, place.centre])) {
            let cell = |at: DVec2| (at / 64.0).round().as_i64vec2();
            let is_dry = |next: &I64Vec2| {
                land.depth_m(next.as_dvec2() * 64.0) < 0.0
                    && middle.region.distance_m(next.as_dvec2() * 64.0) < Region::SIDE_M
            };
            let steps = |&at: &I64Vec2| {
                [I64Vec2::X, I64Vec2::Y, I64Vec2::NEG_X, I64Vec2::NEG_Y]
                    .map(|step| at + step)
                    .into_iter()
                    .filter(is_dry)
            };
            let mut on_foot = pathfinding::prelude::bfs_reach(cell(place.centre), steps);
            faults.extend(
                on_foot
                    .any(|at| others().any(|other| cell(other.centre) == at))
                    .then(|| format!("{} at {:.0} is cut off", place.name, place.centre)),
            );
        }
    }
    faults
}

#[test]
fn roads_are_soundly_built_meet_at_every_border_and_connect_every_settlement() {
    let (mut metres, mut places, mut interchanges) = ([0.0; 3], Vec::new(), 0);
    for (builder, built) in sample_blocks() {
        assert_eq!(connection_faults(&builder, &built), [""; 0]);
        for one in &built {
            assert_eq!(ground_faults(&builder, &built, one, &mut metres), [""; 0]);
            places.extend(one.plan.places.iter().map(|place| (place.pattern, place.rank)));
            interchanges += one.plan.interchanges.len();
        }
    }
    assert!(metres.iter().all(|&metres| metres > 1000.0) && interchanges > 0, "{metres:?} {interchanges}");
    assert!(
        [StreetPattern::Grid, StreetPattern::Radial, StreetPattern::Organic]
            .iter()
            .all(|pattern| places.iter().any(|place| place.0 == *pattern))
    );
    assert!(
        [PlaceRank::Hamlet, PlaceRank::Village, PlaceRank::Town, PlaceRank::City]
            .iter()
            .all(|rank| places.iter().any(|place| place.1 == *rank))
    );
}

#[test]
fn roads_and_buildings_beside_awkward_water_are_soundly_built() {
    let cases = [
        ("a roundabout across a river", 1, [-40880.0, 4290.0]),
        ("a lake that reaches one carriageway", 420, [18528.0, -32725.0]),
        ("houses above a spring", 420, [10660.0, 25732.0]),
    ];
    for (case, seed, at) in cases {
        let builder = RegionBuilder::of(&endless(&[&format!("terrain.seed={seed}")]));
        let built = builder.build_all([Region::containing(at.into())]).unwrap();
        assert_eq!(ground_faults(&builder, &built, &built[0], &mut [0.0; 3]), [""; 0], "{case}");
    }
}

#[test]
#[ignore = "takes minutes"]
fn roads_of_scattered_regions_are_soundly_built_and_connected() {
    let (mut random, mut faults, mut metres, mut served) =
        (fastrand::Rng::with_seed(1), Vec::new(), [0.0; 3], Vec::new());
    for seed in [420, 1, 2] {
        let builder = RegionBuilder::of(&endless(&[&format!("terrain.seed={seed}")]));
        for reach in [12, 12, 12, 200, 2500].into_iter().cycle().take(17) {
            let built = builder
                .build_all(Region(IVec2::new(random.i32(-reach..reach), random.i32(-reach..reach))).with_neighbours(1))
                .unwrap();
            let found = [connection_faults(&builder, &built), ground_faults(&builder, &built, &built[4], &mut metres)];
            faults.extend(found.concat().into_iter().map(|fault| format!("seed {seed}: {fault}")));
            served.extend(
                built
                    .iter()
                    .filter(|one| one.plan.land_share > 0.5)
                    .map(|one| NetworkSummary::of(&one.network).road_km > 1.0),
            );
        }
    }
    let with_roads = served.iter().filter(|&&has_roads| has_roads).count();
    println!(
        "{with_roads} of {} regions of land have roads; ground, deck and tunnel checked: {metres:.0?} m",
        served.len()
    );
    assert!(faults.is_empty() && with_roads * 5 >= served.len() * 4, "{faults:#?}");
}
