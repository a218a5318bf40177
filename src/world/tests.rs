//! The endless world as a whole: its regions, their borders, and traffic that drives across them.

use std::sync::Arc;

use glam::{DVec2, I64Vec2, IVec2};

use super::regions::{Built, Planner};
use crate::formats::Scene;
use crate::geom::Support;
use crate::roads::network::{Size, WayId};
use crate::roads::search::Router;
use crate::roads::{FASTEST_STREET_M_S, RoadClass};
use crate::terrain::{Ground, Relief};
use crate::worldgen::{Pattern, Rank, Region};

pub(crate) fn endless(settings: &[&str]) -> Scene {
    Scene::load(None, &settings.iter().map(|setting| setting.parse().unwrap()).collect::<Vec<_>>()).unwrap()
}

/// A city by a range, a motorway where traffic keeps left, and a place 10,000 km out.
fn samples() -> impl Iterator<Item = (Planner, Vec<Built>)> {
    [("420", "right", IVec2::new(1, 0)), ("1", "left", IVec2::new(0, 1)), ("2", "right", IVec2::new(1730, -1727))]
        .into_iter()
        .map(|(seed, side, middle)| {
            let planner =
                Planner::of(&endless(&[&format!("terrain.seed={seed}"), &format!("traffic.drive_on={side}")]));
            let built = planner.build_all(Region(middle).with_neighbours(1)).unwrap();
            (planner, built)
        })
}

#[test]
fn a_region_is_the_same_whatever_was_planned_before_it() {
    let regions = [[0, 0], [2, 0], [-1731, 1726]].map(|indices| Region(indices.into()));
    let describe = |planner: &Planner, region| {
        let plan = planner.country.plan(region);
        (plan.roads, format!("{:?}", plan.places))
    };
    let planner = Planner::of(&endless(&[]));
    let in_turn = regions.map(|region| describe(&planner, region));
    assert!(in_turn.iter().all(|(roads, _)| !roads.is_empty()));
    let planner = Planner::of(&endless(&[]));
    planner.build_all([[1, 0], [3, 1]].map(|indices| Region(indices.into()))).unwrap();
    assert!(regions.into_iter().zip(in_turn).rev().all(|(region, before)| describe(&planner, region) == before));
}

/// What is wrong with a region's roads, if anything. Adds up their metres by [`Support`].
fn faults_on_the_ground(planner: &Planner, round: &[Built], built: &Built, metres: &mut [f64; 3]) -> Vec<String> {
    let ground =
        Ground::worked(planner.country.field.clone(), round.iter().map(|built| Arc::new(built.works())).collect());
    let natural = Ground::worked(planner.country.field.clone(), Vec::new());
    let water = Relief::of_ground(&natural, built.region.centre(), Region::HALF_M + 16.0, 8.0);
    let mut faults = built.network.warnings.clone();
    faults.extend((built.network.summary().max_grade > 0.12).then(|| format!("too steep in {}", built.region)));
    for link in built.network.links.iter().filter(|link| !link.stand_in) {
        let step_m = link.centre.length_m() / link.support.len() as f64;
        for (index, point) in link.centre.points().iter().enumerate().step_by(4) {
            let (at, span) = (point.truncate(), (20.0 / step_m) as usize);
            let (above_m, is_wet) = (point.z - ground.height(at, 0.0), water.is_wet(at, 0.0));
            let mut near = link.support[index.saturating_sub(span)..link.support.len().min(index + span + 1)].iter();
            metres[link.support[index] as usize] += 4.0 * step_m;
            let fault = match link.support[index] {
                // The land is cut back round a portal.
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
        let is_too_tight = link.speed_limit_m_s > FASTEST_STREET_M_S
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

/// The same for how the middle one of nine regions is joined to the others.
fn faults_of_joining(planner: &Planner, built: &[Built]) -> Vec<String> {
    let (network, middle) = (planner.join(built), &built[4]);
    let is_loose = |&way: &WayId| network.links[network.ways[way].link].stand_in && !network.is_superseded(way);
    let loose = network.pieces[4].ways.iter().filter(is_loose);
    let mut faults: Vec<String> = loose.map(|way| format!("a loose end at {:.0}", network.ways[way].start)).collect();
    let (mut router, spot) = (Router::new(&network), |centre: DVec2| network.nearest_spot(centre).unwrap());
    let land = Relief::of_field(&planner.country.field, middle.region.centre(), 1.5 * Region::SIDE_M, 64.0);
    for place in &middle.plan.places {
        let others = || built.iter().flat_map(|other| &other.plan.places).filter(|other| other.centre != place.centre);
        let mut leads =
            |[from, to]: [DVec2; 2]| network.route(&mut router, spot(from), spot(to), Size::Light).is_some();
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
fn roads_are_soundly_built_meet_at_every_border_and_join_every_place_to_another() {
    let (mut metres, mut places, mut interchanges) = ([0.0; 3], Vec::new(), 0);
    for (planner, built) in samples() {
        assert_eq!(faults_of_joining(&planner, &built), [""; 0]);
        for one in &built {
            assert_eq!(faults_on_the_ground(&planner, &built, one, &mut metres), [""; 0]);
            places.extend(one.plan.places.iter().map(|place| (place.pattern, place.rank)));
            interchanges += one.plan.interchanges.len();
        }
    }
    assert!(metres.iter().all(|&metres| metres > 1000.0) && interchanges > 0, "{metres:?} {interchanges}");
    assert!(
        [Pattern::Grid, Pattern::Radial, Pattern::Organic]
            .iter()
            .all(|pattern| places.iter().any(|place| place.0 == *pattern))
    );
    assert!(
        [Rank::Hamlet, Rank::Village, Rank::Town, Rank::City]
            .iter()
            .all(|rank| places.iter().any(|place| place.1 == *rank))
    );
}

#[test]
fn so_are_those_by_awkward_water() {
    let cases = [
        ("a roundabout across a river", 1, [-40880.0, 4290.0]),
        ("a lake that reaches one carriageway", 420, [18528.0, -32725.0]),
        ("houses above a spring", 420, [10660.0, 25732.0]),
    ];
    for (case, seed, at) in cases {
        let planner = Planner::of(&endless(&[&format!("terrain.seed={seed}")]));
        let built = planner.build_all([Region::containing(at.into())]).unwrap();
        assert_eq!(faults_on_the_ground(&planner, &built, &built[0], &mut [0.0; 3]), [""; 0], "{case}");
    }
}

#[test]
#[ignore = "takes minutes"]
fn so_are_those_of_scattered_regions() {
    let (mut dice, mut faults, mut metres, mut served) =
        (fastrand::Rng::with_seed(1), Vec::new(), [0.0; 3], Vec::new());
    for seed in [420, 1, 2] {
        let planner = Planner::of(&endless(&[&format!("terrain.seed={seed}")]));
        for reach in [12, 12, 12, 200, 2500].into_iter().cycle().take(17) {
            let built = planner
                .build_all(Region(IVec2::new(dice.i32(-reach..reach), dice.i32(-reach..reach))).with_neighbours(1))
                .unwrap();
            let found =
                [faults_of_joining(&planner, &built), faults_on_the_ground(&planner, &built, &built[4], &mut metres)];
            faults.extend(found.concat().into_iter().map(|fault| format!("seed {seed}: {fault}")));
            served.extend(
                built.iter().filter(|one| one.plan.land_share > 0.5).map(|one| one.network.summary().road_km > 1.0),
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
