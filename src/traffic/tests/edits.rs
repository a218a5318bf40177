//! Roads edited under running traffic.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use glam::DVec2;

use super::judge::Judge;
use super::mapped_towns::untidy_town;
use super::{grid_roads, scene_of};
use crate::formats::Scene;
use crate::geom::Polyline;
use crate::roads::edits::{EditTarget, round_to_centimetres};
use crate::roads::network::LinkId;
use crate::roads::search::{AStar, NetworkRoute};
use crate::roads::{Edits, JunctionControl, Network, NetworkSummary, Road, RoadShape, VehicleClass, changed_areas};
use crate::traffic::query::view::vehicle_view;
use crate::traffic::{PreparedNetwork, Traffic, TripId};
use crate::world::build::BoundedBuilder;
use crate::world::build::RegionBuilder;
use crate::worldgen::{Country, Region};

fn spline(places: &[[f64; 2]]) -> Road {
    Road::new(RoadShape::Drawn {
        points: places.iter().map(|&place| DVec2::from(place).extend(0.0)).collect(),
        closed: false,
    })
}

/// Traffic that is judged across every edit, which may retire only vehicles on, or admitted to, a road that it touched.
struct EditedTraffic {
    scene: Scene,
    traffic: Traffic,
    judge: Judge,
    survivors: u64,
}

impl EditedTraffic {
    fn new(scene: Scene, network: Network) -> Self {
        let mut run = Self {
            traffic: Traffic::new(network.into(), &scene.traffic, 1).unwrap(),
            scene,
            judge: Judge::default(),
            survivors: 0,
        };
        run.judge.watch(&mut run.traffic, 30.0);
        run
    }

    fn move_onto(&mut self, after: Network, then_s: f32) {
        let (before, after) = (Arc::clone(self.traffic.network()), Arc::new(after));
        let changed = changed_areas(&after, &before);
        let is_by_a_change = |link: LinkId| {
            let bounds = before.links[link].centre.aabb();
            changed.iter().any(|area| area.intersects(bounds))
        };
        // A one-way road can leave others far off with no way out, and those are closed.
        let is_closed = |class: VehicleClass, place: DVec2| {
            let lanes = after.lanes.iter().map(|lane| (lane.access, &lane.path));
            let mut paths = lanes.chain(after.connectors.iter().map(|turn| (turn.access, &turn.path)));
            paths.any(|(access, path)| {
                !access.allows(class) && Polyline::new(after.paths.points(path).collect()).nearest(place).1 < 40.0
            })
        };
        let traffic = &self.traffic;
        let links_of = |id| {
            traffic.state.occupancy.occupants_of(id).map(|(_, place)| before.edges[before.lanes[place.lane].edge].link)
        };
        let vehicles: Vec<_> = traffic
            .state
            .vehicles
            .on_road()
            .map(|id| (vehicle_view(&before, &traffic.state, id), links_of(id).any(is_by_a_change)))
            .collect();

        let prepared =
            PreparedNetwork::new(&before, Arc::clone(&after), &Default::default(), &self.scene.traffic).unwrap();
        self.traffic.command(crate::traffic::TrafficCommand::SwapNetwork(prepared.into()));
        let places: BTreeMap<TripId, DVec2> =
            self.traffic.vehicles().map(|view| (view.id, view.pose.centre.truncate())).collect();
        for (view, may_go) in vehicles {
            if let Some(&place) = places.get(&view.id) {
                assert_eq!(place, view.pose.centre.truncate());
                self.survivors += 1;
            } else {
                assert!(
                    may_go || is_closed(view.kind.built_in_type().class, view.pose.centre.truncate()),
                    "{view:?} was retired"
                );
                self.judge.excuse(view.id);
            }
        }
        self.judge.watch(&mut self.traffic, then_s);
        assert!(self.judge.faults.is_empty(), "{:#?}", self.judge.faults);
    }
}

/// Makes one of the edits that the editor offers, chosen at random, near a place.
fn edit_at_random(edits: &mut Edits, site: &BoundedBuilder, network: &Network, place: DVec2, random: &mut Rng) {
    let mut near = |from: DVec2, reach_m: f64| {
        round_to_centimetres((from + DVec2::new(random.f64() - 0.5, random.f64() - 0.5) * 2.0 * reach_m).extend(0.0))
    };
    let (fresh, nudge) = ([place.extend(0.0), near(place, 200.0), near(place, 350.0)], near(DVec2::ZERO, 40.0));
    let picked = edits.pick_road([&site.given; 2], (place, 80.0), |road| Some(road.clone()));
    let Some((target, road)) = picked.filter(|_| edits.roads.len() > 9 || random.u8(..5) > 0) else {
        edits.add_drawn_road(Road::new(RoadShape::Drawn {
            points: fresh[..random.usize(2..=3)].to_vec(),
            closed: false,
        }));
        return;
    };
    let mut drawn = road.to_editable_spline(|_| 0.0);
    let RoadShape::Drawn { points, .. } = &mut drawn.shape else { unreachable!() };
    let point = random.usize(..points.len());
    match random.u8(..11) {
        0 | 1 => points[point] += nudge,
        2 => points[point].z = f64::from(random.u8(..3)) * 4.0,
        3 => points.insert(point.max(1), points[point.max(1) - 1].midpoint(points[point.max(1)]) + nudge / 4.0),
        4 if points.len() > 3 => drop(points.remove(point)),
        4 | 5 if matches!(target, EditTarget::Drawn(_)) => return edits.remove(target),
        4..=6 => return edits.set_lanes(target, [random.u8(1..=2), random.u8(0..=2)]),
        7 => return edits.set_speed_limit(target, f32::from(random.u8(20..=90)) / 3.6),
        8 => return edits.reverse(target),
        9 => {
            let junction = random.choice(network.junctions.iter()).unwrap().centre.truncate();
            return edits.set_control(
                junction,
                random.choice([
                    JunctionControl::Signals,
                    JunctionControl::Stop,
                    JunctionControl::Priority,
                    JunctionControl::Auto,
                ]),
            );
        }
        _ => {
            let link = &network.links[network.nearest_link_position(place).unwrap().link];
            return edits.set_closed(&link.centre, !link.closed);
        }
    }
    edits.reshape(target, drawn);
}

/// Everything in a network that sweeping its junctions decides, as text that can be compared.
fn swept(network: &Network) -> String {
    let lanes = network.lanes.iter().map(|lane| format!("{} {}", lane.stop_line_m, lane.clear_line_m));
    let turns = network.connectors.iter().map(|turn| format!("{:?}", turn.access));
    lanes.chain(turns).chain(network.junctions.iter().map(|junction| format!("{junction:?}"))).collect()
}

/// Makes `count` random edits, and every so often undoes several at once, so that the roads stay drivable.
/// `SWITCHBACK_EDIT_SEED` gives other edits.
fn survives_random_edits(scene: Scene, middle: DVec2, reach_m: f64, count: u32) {
    let seed = std::env::var("SWITCHBACK_EDIT_SEED").map_or(0, |seed| seed.parse().unwrap());
    let (site, mut random) = (BoundedBuilder::of(&scene), Rng::with_seed(seed + u64::from(count)));
    let mut history = vec![Arc::clone(&scene.edits)];
    let network = site.network(&scene.traffic).unwrap();
    let mut run = EditedTraffic::new(scene, network);
    let mut sweeps = crate::roads::SweepCache::default();
    for edit in 0..count {
        if history.len() > 12 || history.len() > 1 && random.u8(..8) == 0 {
            history.truncate(random.usize(1..history.len()));
        } else {
            let (mut edits, place) = (
                Edits::clone(&history[history.len() - 1]),
                middle + DVec2::new(random.f64() - 0.5, random.f64() - 0.5) * 2.0 * reach_m,
            );
            edit_at_random(&mut edits, &site, run.traffic.network(), place, &mut random);
            history.push(edits.into());
        }
        let (edited, settings) = (site.edited(Arc::clone(&history[history.len() - 1])), &run.scene.traffic);
        let (network, record) = edited.build_network(settings, &sweeps).unwrap();
        sweeps = record.sweep_cache;
        if edit % 10 == 0 {
            assert!(swept(&network) == swept(&edited.network(settings).unwrap()), "an old sweep was misused");
        }
        run.move_onto(network, 0.2 * f32::from(random.u8(1..=20)));
    }
    let stats = run.traffic.stats();
    assert!(
        stats.demand.retired > 0 && stats.demand.retired * 4 < run.survivors && stats.demand.arrived > 50,
        "{stats:?}"
    );
    assert!(stats.vehicle_updates as f64 * 0.05 > 0.8 * f64::from(run.scene.traffic.vehicles) * run.traffic.time_s());
    run.judge.verdict(&run.traffic).unwrap();
}

// This test and the next two make a thousand edits in all.
#[test]
fn random_edits_to_drawn_roads_cause_no_overlap_or_jump() {
    survives_random_edits(scene_of(&grid_roads(4, 2), &["traffic.vehicles=120"]), DVec2::splat(300.0), 330.0, 500);
}

#[test]
fn random_edits_to_a_map_cause_no_overlap_or_jump() {
    let mut scene = scene_of("country = false", &["traffic.vehicles=40"]);
    scene.mapped_roads = untidy_town(3).into();
    survives_random_edits(scene, DVec2::splat(250.0), 250.0, 350);
}

#[test]
fn random_edits_to_a_generated_town_on_uneven_land_cause_no_overlap_or_jump() {
    survives_random_edits(scene_of("[town]", &["terrain.height=500"]), DVec2::ZERO, 650.0, 150);
}

#[test]
fn a_road_drawn_across_a_busy_one_retires_only_vehicles_too_near_to_stop_and_is_taken_as_a_short_cut() {
    let long_way = "[[road]]\npoints = [[-1000, 0], [1000, 0], [1300, 200], [1000, 400], [-1000, 400]]";
    let flow = "[[traffic.flow]]\nfrom = [-900, 0]\nto = [-900, 400]\nper_hour = 700";
    let scene = scene_of(&format!("traffic.vehicles = 0\n{flow}\n{long_way}"), &[]);
    let (site, mut edits) = (BoundedBuilder::of(&scene), Edits::clone(&scene.edits));
    let mut run = EditedTraffic::new(scene.clone(), site.network(&scene.traffic).unwrap());
    run.judge.watch(&mut run.traffic, 200.0);
    let before = run.traffic.stats();
    edits.add_drawn_road(spline(&[[-300.0, -400.0], [-300.0, 800.0]]));
    run.move_onto(site.edited(edits.into()).network(&scene.traffic).unwrap(), 5.0);
    assert!(
        before.vehicles > 30 && before.demand.arrived == 0 && run.traffic.stats().demand.retired <= 3,
        "{:?}",
        run.traffic.stats()
    );
    let short_of_it = run.traffic.vehicles().filter(|view| view.pose.centre.x < -450.0 && view.pose.centre.y < 100.0);
    let routes: Vec<_> = short_of_it.map(|view| run.traffic.inspect(view.id).unwrap().route).collect();
    assert!(routes.len() > 2 && routes.iter().flatten().all(|point| point.x < -280.0));
}

#[test]
fn a_road_drawn_across_regions_is_driven_from_one_to_the_other_and_a_planned_one_keeps_its_gate() {
    let scene = scene_of("traffic.vehicles = 1200", &["terrain.height=500"]);
    let planner = RegionBuilder::of(&scene);
    let plans = planner.build_all([[0, 0], [1, 0]].map(|indices| Region(indices.into()))).unwrap();
    let network = |edits: &Edits| {
        let planner = planner.edited(edits.clone().into());
        planner.join(&plans.iter().map(|built| planner.rebuild(built).unwrap()).collect::<Vec<_>>())
    };
    let (mut edits, mut run) = (Edits::default(), EditedTraffic::new(scene.clone(), network(&Edits::default())));
    let open_ends = |network: &Network| network.edges.iter().filter(|way| way.is_exit).count();
    let (ends, junctions) = (open_ends(run.traffic.network()), NetworkSummary::of(run.traffic.network()).junctions);

    // The new road runs from the city's middle to a street of the next region's first place.
    let street = plans[1].network.nearest_link_position(plans[1].plan.places[0].centre).unwrap();
    let end = plans[1].network.links[street.link].centre.point_at(street.along_m).truncate();
    edits.add_drawn_road(Road {
        name: Some("New".into()),
        ..spline(&[[35.0, 410.0], [1500.0, 900.0], [2600.0, 1300.0], end.into()])
    });
    run.move_onto(network(&edits), 10.0);
    let now = Arc::clone(run.traffic.network());
    assert!(
        NetworkSummary::of(&now).junctions > junctions + 5
            && NetworkSummary::of(&now).max_grade < 0.12
            && open_ends(&now) == ends
    );
    let [from, to] = [[1500.0, 900.0], [2600.0, 1300.0]].map(|place| now.nearest_link_position(place.into()).unwrap());
    assert!([[from, to], [to, from]].into_iter().all(|[from, to]| {
        NetworkRoute::fastest(&now, &mut AStar::new(&now), from, to, VehicleClass::Car).unwrap().length_m < 1250.0
    }));

    let at_border = |road: &&Road| {
        !road.is_stub
            && road.lanes_backward > 0
            && [road.centre_line().first(), road.centre_line().last()]
                .iter()
                .any(|end| (end.x - Region::HALF_M).abs() < 0.1)
    };
    let line = plans[0].plan.roads.iter().find(at_border).unwrap().centre_line();
    let middle = line.point_at(line.length_m() / 2.0).truncate();
    let (target, road) = edits.pick_road([&plans[0].plan.roads; 2], (middle, 1.0), Country::editable_part).unwrap();
    edits.reshape(target, road.to_editable_spline(|at| planner.country.field.height(at, 0.0)));
    run.move_onto(network(&edits), 60.0);
    let after = run.traffic.network();
    assert_eq!((open_ends(after), NetworkSummary::of(after).junctions), (ends, NetworkSummary::of(&now).junctions));
}
