//! The endless world as a whole: its regions, their borders, and traffic that drives across them.

use std::sync::Arc;

use glam::{DVec2, IVec2};

use super::regions::{Built, Planner};
use crate::formats::Scene;
use crate::geom::Support;
use crate::roads::network::{Link, Size};
use crate::roads::search::Router;
use crate::roads::{Network, RoadClass};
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

fn real_links(network: &Network) -> impl Iterator<Item = &Link> {
    network.links.iter().filter(|link| !link.stand_in)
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

#[test]
fn roads_lie_on_dry_ground_but_for_their_bridges_and_tunnels_and_clear_of_buildings() {
    let mut metres = [0.0; 3];
    for (planner, built) in samples() {
        let ground =
            Ground::worked(planner.country.field.clone(), built.iter().map(|built| Arc::new(built.works())).collect());
        let natural = Ground::worked(planner.country.field.clone(), Vec::new());
        for built in &built {
            assert_eq!(built.network.warnings, [""; 0], "in {}", built.region);
            assert!(built.network.summary().max_grade <= 0.12, "in {}", built.region);
            let water = Relief::of_ground(&natural, built.region.centre(), Region::HALF_M + 16.0, 8.0);
            for link in real_links(&built.network) {
                for (index, point) in link.centre.points().iter().enumerate().step_by(5) {
                    let (at, step_m) = (point.truncate(), link.centre.length_m() / link.support.len() as f64);
                    let span = (20.0 / step_m) as usize;
                    let near = &link.support[index.saturating_sub(span)..link.support.len().min(index + span + 1)];
                    let (above_m, is_wet) = (point.z - ground.height(at, 0.0), water.is_wet(at, 0.0));
                    metres[link.support[index] as usize] += 5.0 * step_m;
                    match link.support[index] {
                        // Land is left as it is over a tunnel, but cut back round its mouth.
                        Support::Tunnel => assert!(
                            above_m < -4.0 || near.iter().any(|&other| other != Support::Tunnel),
                            "a tunnel {above_m} m up at {point}"
                        ),
                        Support::Deck => assert!(
                            above_m > 0.0 && (!is_wet || point.z > water.height_m(at) + 0.5),
                            "a sunken bridge at {point}"
                        ),
                        Support::Ground => {
                            assert!(above_m > 0.0 && !is_wet, "buried or drowned at {point}");
                            assert!(point.z - ground.standing_height(at) < 1.2, "in the air at {point}");
                        }
                    }
                }
                let least_radius_m = if link.class == RoadClass::Motorway { 437.0 } else { 21.0 };
                let is_open_road = link.speed_limit_m_s > 15.0;
                assert!(
                    !is_open_road || link.centre.resampled(10.0).peak_curvature() * least_radius_m < 1.0,
                    "a tight bend after {}",
                    link.centre.first()
                );
            }
            for corner in built.scenery(&ground).footprints().flatten() {
                assert!(
                    ground.distance_to_road(corner, 2.0).is_none() && !water.is_wet(corner, 0.0),
                    "a building at {corner}"
                );
            }
        }
    }
    assert!(metres.iter().all(|&metres| metres > 1000.0), "{metres:?}");
}

#[test]
fn roads_meet_at_every_border_and_join_every_place_to_another() {
    let (mut patterns, mut ranks, mut interchanges) = (Vec::new(), Vec::new(), 0);
    for (planner, built) in samples() {
        let network = planner.join(&built);
        let (middle, mut router) = (&built[4], Router::new(&network));
        let stand_ins = network.pieces[4].ways.iter().filter(|&way| network.links[network.ways[way].link].stand_in);
        assert!(
            stand_ins.clone().count() >= 4 && { stand_ins }.all(|way| network.is_superseded(way)),
            "round {}",
            middle.region
        );

        let spot = |centre: DVec2| network.nearest_spot(centre).unwrap();
        for place in &middle.plan.places {
            let mut others =
                built.iter().filter(|other| other.region != middle.region).flat_map(|other| &other.plan.places);
            let mut leads =
                |[from, to]: [DVec2; 2]| network.route(&mut router, spot(from), spot(to), Size::Light).is_some();
            assert!(
                others.any(|other| leads([place.centre, other.centre]) && leads([other.centre, place.centre])),
                "{place:?}"
            );
        }
        for plan in built.iter().map(|built| &built.plan) {
            patterns.extend(plan.places.iter().map(|place| place.pattern));
            ranks.extend(plan.places.iter().map(|place| place.rank));
            interchanges += plan.interchanges.len();
        }
    }
    assert!([Pattern::Grid, Pattern::Radial, Pattern::Organic].iter().all(|pattern| patterns.contains(pattern)));
    assert!(
        [Rank::Hamlet, Rank::Village, Rank::Town, Rank::City].iter().all(|rank| ranks.contains(rank))
            && interchanges > 0
    );
}
