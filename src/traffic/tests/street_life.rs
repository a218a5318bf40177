//! People on foot and parked vehicles, among the traffic.

use std::path::Path;
use std::sync::Arc;

use glam::DVec2;
use rustc_hash::FxHashSet;

use super::judge::{Judge, SAMPLE_S};
use super::{assert_all, fixture, read, scene, written};
use crate::formats::Scene;
use crate::geom::{Aabb, GridIndex, TileKey, encloses};
use crate::traffic::query::reason::DrivingReason;
use crate::traffic::{Traffic, TrafficCommand, VehicleKind};
use crate::world::Simulation;
use crate::world::build::StaticWorld;

/// Watches a scene with its buildings, round the origin.
fn watch_street_life(scene: Scene, duration_s: f32) -> Result<(), String> {
    let world = StaticWorld::around(&scene, DVec2::ZERO, 1).unwrap();
    let geometry = world.build_geometry().unwrap();
    let mut simulation = Simulation::new(Arc::new(scene), world).unwrap();
    simulation.set_focus(DVec2::ZERO);
    let (mut judge, mut tiles) = (Judge::default(), FxHashSet::default());
    let (mut buildings, mut indoors) = (GridIndex::<Vec<_>>::new(32.0), Vec::new());
    for sample in 0..(duration_s / SAMPLE_S) as u32 {
        (0..4).for_each(|_| simulation.step());
        let sight_m = if simulation.scene().is_endless() { crate::traffic::SIGHT_M } else { f64::INFINITY };
        judge.see_within(simulation.traffic(), DVec2::ZERO, sight_m);
        for at in simulation.traffic().people(|_| sample % 3 == 0).map(|person| person.position) {
            let home = TileKey::containing(0, at.truncate());
            for building in
                home.with_neighbours(1).filter(|&key| tiles.insert(key)).flat_map(|key| geometry.building_solids(key))
            {
                buildings.insert_in_box(Aabb::from_points(building.0[0].iter().copied()), Arc::new(building));
            }
            let is_inside = buildings.items_at(at.truncate()).iter().any(
                |building: &Arc<(Vec<Vec<DVec2>>, std::ops::Range<f64>)>| {
                    building.1.contains(&(at.z + 1.0))
                        && building.0.iter().filter(|ring| encloses(ring, at.truncate())).count() == 1
                },
            );
            indoors.extend(is_inside.then_some(at));
        }
    }
    let (traffic, street) = (simulation.traffic(), &judge.street);
    let (mean_m_s, touching) = (
        street.walking_speeds.0 / street.walking_speeds.1 as f64,
        street.touching_samples as f64 / street.person_samples as f64,
    );
    let summary = format!(
        "{:?} at {mean_m_s:.2} m/s, touching in {:.3}% of samples; {} pulled out, {} parked and {} went on of {} that arrived, and {} faded at rest; longest standstill {:.0} s; indoors {} times, first at {:.1?}",
        traffic.pedestrian_counts(),
        100.0 * touching,
        street.departures,
        street.arrivals,
        street.chained,
        traffic.stats().demand.arrived,
        street.fades_at_rest,
        traffic.stats().longest_standstill_s,
        indoors.len(),
        indoors.first(),
    );
    println!("{summary}");
    judge.verdict(traffic)?;
    let is_sound = indoors.is_empty()
        && (1.2..1.4).contains(&mean_m_s)
        && touching < 0.005
        && traffic.pedestrian_counts().arrived > 0;
    is_sound.then_some(()).ok_or(summary)
}

/// `SWITCHBACK_STREET_SECONDS` makes the runs longer, and `SWITCHBACK_STREET_SCENES` names other scenes or maps.
#[test]
fn nobody_is_hit_or_stuck_or_indoors_and_no_parked_vehicle_is_touched() {
    let duration_s = std::env::var("SWITCHBACK_STREET_SECONDS").map_or(240.0, |text| text.parse().unwrap());
    let names = std::env::var("SWITCHBACK_STREET_SCENES").unwrap_or("town town,traffic.drive_on=left default".into());
    assert_all(names.split(' ').map(|entry| {
        let (name, settings) =
            entry.split_once(',').map_or((entry, vec![]), |(name, rest)| (name, rest.split(',').collect()));
        let scene = if name == "default" { Scene::load(None, &[]).unwrap() } else { read(Path::new(name), &settings) };
        (entry.to_owned(), watch_street_life(scene, duration_s))
    }));
}

#[test]
fn crowds_and_traffic_both_get_through_every_kind_of_junction() {
    let cases =
        ["signals", "priority", "stop"].into_iter().flat_map(|control| ["left", "right"].map(|side| (control, side)));
    assert_all(cases.map(|(control, side)| {
        let text = format!(
            "traffic = {{ vehicles = 60, control = {control:?}, drive_on = {side:?} }}\n{}",
            super::grid_roads(3, 1)
        );
        let (mut alone, mut traffic, mut judge) =
            (written(&text, &[]), written(&text, &["traffic.pedestrians=400"]), Judge::default());
        (0..9600).for_each(|_| alone.step());
        judge.watch(&mut traffic, 480.0);
        let (people, share) = (traffic.pedestrian_counts(), traffic.stats().distance_m / alone.stats().distance_m);
        println!("{control} {side}: {people:?}, and the vehicles keep {share:.2} of their speed");
        assert!(people.arrived > 800 && people.walking > 380 && (0.5..1.0).contains(&share), "{people:?} {share}");
        (format!("{control} {side}"), judge.verdict(&traffic))
    }));
}

#[test]
fn people_walk_on_through_an_edit_elsewhere_and_a_run_repeats_exactly() {
    let scene = read(Path::new("town"), &[]);
    let [mut traffic, mut again] = [(); 2].map(|()| super::start(&scene));
    (0..400).for_each(|_| [&mut traffic, &mut again].into_iter().for_each(Traffic::step));
    assert_eq!(traffic.state_hash(), again.state_hash());
    let mut edits = crate::roads::Edits::default();
    let far_road = crate::roads::Road::new(crate::roads::RoadShape::Drawn {
        points: vec![glam::DVec3::X * 2000.0, glam::DVec3::X * 2300.0],
        closed: false,
    });
    edits.roads.push(crate::roads::edits::DrawnRoad { road: far_road, scene_index: None });
    let builder = crate::world::build::BoundedBuilder::of(&scene).edited(edits.into());
    let (network, record) = builder.build_network(&scene.traffic, &Default::default()).unwrap();
    let frontage = builder.frontage(&network, &record, &scene.traffic);
    let prepared =
        crate::traffic::PreparedNetwork::new(traffic.network(), network.into(), &frontage, &scene.traffic).unwrap();
    traffic.command(TrafficCommand::SwapNetwork(prepared.into()));
    let poses = |traffic: &Traffic| {
        let parked = traffic.parked(DVec2::ZERO, 1e4).map(|view| view.pose.centre);
        let mut poses: Vec<_> = traffic
            .people(|_| true)
            .map(|it| it.position)
            .chain(parked)
            .map(|at| (at * 100.0).as_i64vec3().to_array())
            .collect();
        poses.sort_unstable();
        poses
    };
    assert!(poses(&traffic).len() > 1000 && poses(&traffic) == poses(&again));
}

#[test]
fn the_inspector_says_that_a_driver_gives_way_to_people() {
    let mut traffic =
        written(&format!("traffic = {{ vehicles = 40, pedestrians = 300 }}\n{}", super::grid_roads(3, 1)), &[]);
    let is_giving_way = |traffic: &Traffic| {
        traffic.vehicles().filter_map(|view| traffic.inspect(view.id)).any(|it| it.reason == DrivingReason::Pedestrians)
    };
    assert!((0..120).any(|_| {
        (0..20).for_each(|_| traffic.step());
        is_giving_way(&traffic)
    }));
}

#[test]
fn people_are_out_by_default_only_among_buildings_and_random_vehicles_and_fewer_at_night() {
    let walking = |traffic: Traffic| traffic.pedestrian_counts().walking;
    let town = |settings| walking(scene("assets/scenes/town.toml", settings));
    let (noon, night) = (town(&["light.hour=12"]), town(&["light.hour=3"]));
    assert!(noon > 300 && night > 0 && night * 10 < noon, "{noon} and {night}");
    assert_eq!(
        [town(&["traffic.vehicles=0"]), town(&["traffic.pedestrians=0"]), walking(fixture("signals", &[]))],
        [0; 3]
    );
    assert_eq!(town(&["traffic.vehicles=0", "traffic.pedestrians=123"]), 123);
}

#[test]
fn the_number_of_people_follows_the_hour_as_it_changes() {
    let mut traffic = scene("assets/scenes/town.toml", &["light.hour=3", "traffic.vehicles=1"]);
    let at_night = traffic.pedestrian_counts().walking;
    traffic.command(TrafficCommand::SetTimeOfDay(crate::traffic::TimeOfDay { hour: 12.0, day_length_s: None }));
    let mut by_itself =
        scene("assets/scenes/town.toml", &["light.hour=3", "light.day_length=140", "traffic.vehicles=1"]);
    for traffic in [&mut traffic, &mut by_itself] {
        (0..1200).for_each(|_| traffic.step());
        assert!(traffic.pedestrian_counts().walking > 10 * at_night);
    }
}

#[test]
fn cars_and_vans_start_and_end_in_parking_spaces_and_none_is_lost() {
    let mut traffic = scene("assets/scenes/town.toml", &["traffic.mix={car = 4, van = 1}", "traffic.pedestrians=0"]);
    let parked = |traffic: &Traffic| traffic.parked(DVec2::ZERO, 1e4).count() as u32;
    let (before, mut judge) = (parked(&traffic), Judge::default());
    judge.watch(&mut traffic, 600.0);
    judge.verdict(&traffic).unwrap();
    let (arrived, street) = (traffic.stats().demand.arrived as u32, &judge.street);
    println!("{arrived} arrived, {} parked, {} pulled out", street.arrivals, street.departures);
    // A trip that finds no space hands its vehicle to the next one.
    assert!(
        arrived > 500 && (street.arrivals + street.chained) * 100 > arrived * 99 && street.chained * 100 < arrived * 3
    );
    assert!((street.departures + street.chained) * 100 > arrived * 98);
    assert_eq!(parked(&traffic) + street.departures, before + street.arrivals);
}

#[test]
fn a_vehicle_that_turns_round_touches_no_person_and_no_parked_vehicle() {
    assert_all(["false", "true"].into_iter().map(|parking| {
        let roads = super::grid_roads(3, 1).replace("lanes = 1", &format!("lanes = 1\nparking = {parking}"));
        let events = "[[traffic.event]]\ntime = 10\nbreak_down = [100, 198]\n[[traffic.event]]\ntime = 10\nbreak_down = [106, 202]\n";
        let mut traffic = written(&format!("[traffic]\nvehicles = 50\npedestrians = 300\n{events}{roads}"), &[]);
        let (mut judge, mut has_turned) = (Judge::default(), false);
        for _ in 0..280 {
            judge.watch(&mut traffic, 1.0);
            let moving = traffic.vehicles().filter(|view| view.speed_m_s.abs() > 0.5);
has_turned |= moving.filter_map(|it| traffic.inspect(it.id)).any(|it| it.reason == DrivingReason::TurningRound);
        }
        assert!(has_turned, "parking = {parking}");
        (format!("parking = {parking}"), judge.verdict(&traffic))
    }));
}

#[test]
fn a_few_parking_spaces_do_not_draw_the_whole_fleet() {
    let arrived = |parking: bool| {
        let side_street = format!("[[road]]\npoints = [[100, 0], [100, -150]]\nparking = {parking}");
        let mut traffic = written(&format!("traffic.vehicles = 60\n{}\n{side_street}", super::grid_roads(3, 1)), &[]);
        assert_eq!(traffic.parked(DVec2::ZERO, 1e4).count() > 0, parking);
        let mut judge = Judge::default();
        judge.watch(&mut traffic, 600.0);
        judge.verdict(&traffic).unwrap();
        traffic.stats().demand.arrived as f64
    };
    let share = arrived(true) / arrived(false);
    assert!(share > 0.85, "{share}");
}

#[test]
fn only_the_slow_roads_that_ask_for_parking_have_it() {
    let has_parked = |keys: [&str; 2]| {
        let roads = format!(
            "[[road]]\npoints = [[-400, 0], [0, 0]]\n{}\n[[road]]\npoints = [[0, 0], [300, 0]]\n{}",
            keys[0], keys[1]
        );
        let traffic = written(&format!("traffic.vehicles = 1\n{roads}"), &[]);
        let sides: Vec<bool> = traffic.parked(DVec2::ZERO, 1e4).map(|view| view.pose.centre.x > 0.0).collect();
        [false, true].map(|side| sides.contains(&side))
    };
    assert_eq!(has_parked(["parking = true", ""]), [true, false]);
    assert_eq!(has_parked(["", "parking = true"]), [false, true]);
    assert_eq!(has_parked(["parking = true\nspeed = 100", ""]), [false, false]);
}

#[test]
fn a_short_street_has_residents_on_one_side_and_no_bus_turns_round_through_them() {
    let text = "[[road]]\npoints = [[0, 0], [85, 0]]\nparking = true\n[[road]]\npoints = [[0, -200], [0, 200]]\n\
                [[road]]\npoints = [[85, -200], [85, 200]]\n\
                [[road]]\npoints = [[-200, 0], [0, 0]]\n[[road]]\npoints = [[85, 0], [285, 0]]\n\
                [[traffic.flow]]\nfrom = [-180, 0]\nto = [260, 0]\nper_hour = 120\nkind = 'bus'";
    let mut traffic = written(text, &["traffic.vehicles=0"]);
    let (network, spaces) = (traffic.network.clone(), &traffic.state.parking.spaces);
    let rows = Vec::from_iter(network.edges.ids().map(|edge| spaces.rows_of(edge)));
    assert_eq!(rows.iter().filter(|it| !it.residents.is_empty()).count(), 1);
    // Only the residents' vehicles are left to keep a bus from turning.
    rows.iter().flat_map(|it| it.at_kerb.iter()).for_each(|space| traffic.state.parking.set(space, None));
    let mut judge = Judge::default();
    while !traffic.vehicles().any(|bus| (15.0..30.0).contains(&bus.pose.centre.x)) {
        judge.watch(&mut traffic, SAMPLE_S);
    }
    for place in [[85.0, -100.0], [85.0, 100.0], [185.0, 0.0]] {
        let link = network.link_position_within(place.into(), 10.0).unwrap().link;
        traffic.command(crate::traffic::TrafficCommand::Close(link));
    }
    judge.watch(&mut traffic, 200.0);
    assert!(!judge.faults.contains_key("touches a parked vehicle"), "{:?}", judge.faults);
}

#[test]
fn a_vehicle_with_nowhere_to_park_goes_on_with_the_next_trip_and_never_fades() {
    let mut traffic = written(&format!("traffic.vehicles = 60\n{}", super::grid_roads(3, 1)), &[]);
    let mut judge = Judge::default();
    judge.watch(&mut traffic, 600.0);
    judge.verdict(&traffic).unwrap();
    let (arrived, street) = (traffic.stats().demand.arrived as u32, &judge.street);
    assert!(
        arrived > 200 && street.chained * 100 > arrived * 98 && street.fades_at_rest * 50 < arrived,
        "{arrived} {} {}",
        street.chained,
        street.fades_at_rest
    );
}

#[test]
fn cars_use_driveways_and_buses_call_at_stops_where_people_get_on_and_off() {
    assert_all(["right", "left"].into_iter().map(|side| {
        let mut traffic = scene("assets/scenes/town.toml", &[&format!("traffic.drive_on={side}")]);
        let (mut judge, mut seen, mut alighted) = (Judge::default(), FxHashSet::default(), FxHashSet::default());
        for _ in 0..1500 {
            judge.watch(&mut traffic, 0.4);
            for view in traffic
                .vehicles()
                .filter(|view| view.speed_m_s.abs() < 2.0 && (view.speed_m_s != 0.0 || view.kind == VehicleKind::Bus))
            {
                let reason = crate::traffic::query::reason::driving_reason(
                    traffic.network(),
                    &traffic.state,
                    view.slot.unwrap(),
                );
                seen.insert((format!("{reason:?}"), view.id));
                let beside = traffic
                    .people(|at| reason == DrivingReason::AtStop && at.distance(view.pose.centre.truncate()) < 6.0);
                alighted.extend(
                    beside.filter(|person| person.opacity < 1.0 && person.walked_m < 3.0).map(|person| person.id),
                );
            }
        }
        let counts =
            ["EnteringDriveway", "LeavingDriveway", "AtStop"].map(|name| seen.iter().filter(|it| it.0 == name).count());
        let boarded = traffic.pedestrian_counts().boarded;
        println!("{side}: {counts:?}; {boarded} got on and {} got off", alighted.len());
        assert!(counts.iter().all(|&count| count >= 5) && boarded > 20 && alighted.len() > 20);
        (side.to_owned(), judge.verdict(&traffic))
    }));
}

/// A map of one street of 555 m along the equator, with a zebra in its middle and a row of houses close to its north side.
fn mapped_street(tags: &str) -> Traffic {
    mapped_street_with("zebra", tags)
}

pub(super) fn mapped_street_with(crossing: &str, tags: &str) -> Traffic {
    let node =
        |id: i64, lon: f64, lat: f64, tags: &str| format!("<node id='{id}' lon='{lon}' lat='{lat}'>{tags}</node>");
    let crossing = format!("<tag k='highway' v='crossing'/><tag k='crossing' v='{crossing}'/>");
    let nodes = [
        node(1, 0.0, 0.0, ""),
        node(2, 0.0025, 0.0, &crossing),
        node(3, 0.005, 0.0, ""),
        node(4, 0.001, 6e-5, ""),
        node(5, 0.004, 6e-5, ""),
        node(6, 0.004, 2e-4, ""),
        node(7, 0.001, 2e-4, ""),
    ]
    .concat();
    let refs = |ids: &[i64]| ids.iter().map(|id| format!("<nd ref='{id}'/>")).collect::<String>();
    let ways = format!(
        "<way id='1'>{}<tag k='highway' v='residential'/>{tags}</way><way id='2'>{}<tag k='building' v='yes'/></way>",
        refs(&[1, 2, 3]),
        refs(&[4, 5, 6, 7, 4])
    );
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("street.osm");
    std::fs::write(&path, format!("<osm>{nodes}{ways}</osm>")).unwrap();
    super::start(&read(&path, &["traffic.vehicles=12", "traffic.pedestrians=60", "traffic.drive_on=right"]))
}

#[test]
fn a_mapped_street_has_parking_where_there_is_room_and_drivers_yield_at_its_zebra() {
    let mut traffic = mapped_street("");
    let parked: Vec<DVec2> = traffic.parked(DVec2::ZERO, 1e4).map(|view| view.pose.centre.truncate()).collect();
    let (north, south): (Vec<&DVec2>, Vec<_>) = parked.iter().partition(|at| at.y > 0.0);
    // The houses reach to within 111 m of the street's ends.
    assert!(south.len() > 15 && north.len() > 3 && north.iter().all(|at| at.x.abs() > 170.0), "{parked:?}");
    let (mut judge, mut has_yielded) = (Judge::default(), false);
    for _ in 0..400 {
        judge.watch(&mut traffic, 1.0);
        has_yielded |= traffic
            .vehicles()
            .filter_map(|view| traffic.inspect(view.id))
            .any(|it| it.reason == DrivingReason::Pedestrians);
    }
    judge.verdict(&traffic).unwrap();
    assert!(has_yielded);
    assert_eq!(mapped_street("<tag k='parking:both' v='no'/>").parked(DVec2::ZERO, 1e4).count(), 0);
}

#[test]
fn cars_use_a_mapped_car_park_beside_the_street_and_keep_off_the_footway_through_a_deep_one() {
    let (mut nodes, mut ways, mut count) = (String::new(), String::new(), 0);
    let mut way = |points: &[[f64; 2]], is_closed: bool, tags: &str| {
        let first = count + 1;
        for [x, y] in points.iter().map(|point| point.map(|metres| metres / 111_000.0)) {
            count += 1;
            nodes += &format!("<node id='{count}' lon='{x}' lat='{y}'/>");
        }
        let refs: String =
            (first..=count).chain(is_closed.then_some(first)).map(|id| format!("<nd ref='{id}'/>")).collect();
        ways += &format!("<way id='{first}'>{refs}{tags}</way>");
    };
    let car_park = "<tag k='amenity' v='parking'/>";
    way(&[[-280.0, 0.0], [280.0, 0.0]], false, "<tag k='highway' v='residential'/><tag k='parking:both' v='no'/>");
    way(&[[-150.0, 6.5], [-50.0, 6.5], [-50.0, 12.0], [-150.0, 12.0]], true, car_park);
    // The deep one is mapped twice, as car parks sometimes are.
    for shift_m in [0.0, 1.0] {
        way(
            &[[40.0, -50.0], [120.0, -50.0], [120.0, -7.0], [40.0, -7.0]].map(|[x, y]| [x + shift_m, y]),
            true,
            car_park,
        );
    }
    way(&[[70.0, -4.5], [90.0, -60.0]], false, "<tag k='highway' v='footway'/>");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("car_parks.osm");
    std::fs::write(&path, format!("<osm>{nodes}{ways}</osm>")).unwrap();
    assert_all(["left", "right"].into_iter().map(|side| {
        let keys = ["traffic.vehicles=10", "traffic.pedestrians=60", &format!("traffic.drive_on={side}")];
        let (mut traffic, mut judge) = (super::start(&read(&path, &keys)), Judge::default());
        let parked: Vec<_> = traffic.parked(DVec2::ZERO, 1e4).collect();
        let deep = parked.iter().filter(|view| view.pose.centre.y < 0.0).count();
        assert!(deep > 50 && parked.len() > deep + 10, "{deep} of {}", parked.len());
        assert!(parked.iter().enumerate().all(|(rank, a)| parked[..rank].iter().all(|b| !super::judge::overlap(a, b))));
        judge.watch(&mut traffic, 900.0);
        let (arrivals, departures) = (judge.street.arrivals, judge.street.departures);
        assert!(arrivals > 0 && departures > 0, "{arrivals} and {departures}");
        (side.to_owned(), judge.verdict(&traffic))
    }));
}

#[test]
fn people_keep_to_the_one_side_of_a_mapped_street_that_has_a_pavement() {
    let traffic = mapped_street("<tag k='sidewalk' v='left'/>");
    let along: Vec<_> = traffic.people(|at| at.x.abs() > 15.0 && at.x.abs() < 240.0).collect();
    assert!(along.len() > 30 && along.iter().all(|person| person.position.y > 0.0), "{along:?}");
}

#[test]
fn a_bus_that_passes_a_breakdown_at_its_stop_calls_beyond_it() {
    for stop_m in [290, 300, 310, 325] {
        let mut traffic = written(
            &format!(
                "traffic.vehicles = 0\ntraffic.event = [{{ time = 0, break_down = [300, -2] }}]\n\
                 traffic.line = [{{ name = 'a', stops = [[{stop_m}, -2], [700, -2]], headway = 100, end = 350 }}]\n\
                 [[road]]\npoints = [[0, 0], [800, 0]]"
            ),
            &[],
        );
        let (mut judge, mut called) = (Judge::default(), FxHashSet::default());
        for _ in 0..600 {
            judge.watch(&mut traffic, 1.0);
            let beyond = traffic.vehicles().filter(|view| (310.0..400.0).contains(&view.pose.centre.x));
            called
                .extend(beyond.filter(|view| traffic.state.routes.is_at_stop(view.slot.unwrap())).map(|view| view.id));
        }
        judge.verdict(&traffic).unwrap();
        assert_eq!((traffic.stats().breakdowns, traffic.stats().demand.arrived), (1, 3), "{stop_m}");
        assert!(stop_m < 300 || called.len() == 3, "{stop_m}: {called:?}");
    }
}

#[test]
#[cfg(feature = "viewer")]
fn everyone_is_drawn_coming_and_going_through_an_open_door_and_no_vehicle_fades() {
    use rustc_hash::FxHashMap;

    use crate::traffic::{PersonView, VisibleStreetLife};

    let (mut traffic, mut judge) = (scene("assets/scenes/town.toml", &[]), Judge::default());
    let (mut life, mut before) = (VisibleStreetLife::default(), FxHashMap::default());
    let (mut of_buildings, mut of_buses) = (0, 0);
    for sample in 0..3000 {
        judge.watch(&mut traffic, SAMPLE_S);
        life.gather(&traffic, DVec2::ZERO);
        let seen = life.people.iter().filter(|it| it.opacity > 0.0);
        let now: FxHashMap<u64, PersonView> = seen.clone().map(|it| (it.id, *it)).collect();
        assert_eq!(now.len(), seen.count());
        for (one, other) in [(&now, &before), (&before, &now)].into_iter().filter(|_| sample > 0) {
            for person in one.values().filter(|it| it.position.length() < 400.0) {
                if let Some(then) = other.get(&person.id) {
                    assert!(then.position.distance(person.position) < 0.8, "{then:?} {person:?}");
                    continue;
                }
                let doorway = person.doorway.unwrap_or_else(|| panic!("{person:?}"));
                let depth_m = (person.position - doorway.sill).truncate().as_vec2().dot(doorway.inward);
                assert!(depth_m > 0.6, "{person:?}");
                *(if doorway.is_of_bus { &mut of_buses } else { &mut of_buildings }) += 1;
            }
        }
        for doorway in now.values().filter_map(|it| it.doorway) {
            assert!(life.doorways.iter().any(|open| open.sill.distance(doorway.sill) < 0.05), "{doorway:?}");
        }
        before = now;
    }
    assert!(of_buildings > 1000 && of_buses > 20, "{of_buildings} {of_buses}");
    assert_eq!(judge.street.fades_at_rest, 0);
}

#[test]
fn no_space_is_offered_that_lacks_two_free_ones_behind_it() {
    let mut traffic = written("traffic.vehicles = 0\n[[road]]\npoints = [[0, 0], [200, 0]]\nparking = true", &[]);
    let (edges, parking) = (traffic.network.edges.ids(), &mut traffic.state.parking);
    for edge in edges {
        let row = parking.spaces.rows_of(edge).at_kerb;
        let (_, vehicle, _) = parking.in_row(row).next().unwrap();
        for free in 0..5 {
            row.iter().enumerate().for_each(|(rank, space)| parking.set(space, (rank >= free).then_some(vehicle)));
            assert_eq!(parking.space_to_enter(edge, 0.0, VehicleKind::Van).is_some(), free >= 3, "{free} in {row:?}");
        }
    }
}

#[test]
fn a_fleet_that_has_shrunk_goes_back_to_its_mix() {
    let mut traffic = scene(
        "assets/scenes/town.toml",
        &["traffic.mix={car = 9, lorry = 1}", "traffic.vehicles=500", "traffic.pedestrians=0"],
    );
    traffic.command(TrafficCommand::SetVehicles(100));
    (0..24_000).for_each(|_| traffic.step());
    let lorries = traffic.vehicles().filter(|view| view.kind == VehicleKind::Lorry).count();
    assert!((95..=100).contains(&traffic.stats().vehicles) && (3..=18).contains(&lorries), "{lorries}");
}
