//! The car alone: its performance, and what carries it and stops it.

use std::path::Path;

use fastrand::Rng;
use glam::DVec2;

use super::drivers::WaypointPath;
use super::{BRAKE, Drive, THROTTLE, pedals};
use crate::formats::Scene;
use crate::geom::{TileKey, encloses};
use crate::traffic::user_car::autopilot::pedals_for;
use crate::traffic::{CarPlacement, DriveCommand, DriveControls};

/// An empty straight road, wide enough to turn on.
fn test_track(step_s: f64) -> Drive {
    let road = "[[road]]\npoints = [[-100, 0], [9000, 0]]\nlanes = 4";
    Drive::written(&format!("traffic = {{ vehicles = 0, step = {step_s} }}\ndriver.at = [0, -1]\n{road}"))
}

fn assert_near(name: &str, measured: f64, published: f64) {
    println!("{name}: {measured:.1}, against {published}");
    assert!((measured / published - 1.0).abs() < 0.15, "{name} is {measured}, against {published}");
}

/// docs/driving.md gives the sources of the figures.
#[test]
fn the_car_performs_as_a_family_hatchback_does_at_any_step() {
    for step_s in [0.01, 0.05, 0.1] {
        let mut drive = test_track(step_s);
        let is_below = |drive: &Drive, speed_km_h: f32| drive.car().speed_m_s < speed_km_h / 3.6;
        assert_near("0 to 100 km/h, s", drive.until(30.0, |it| is_below(it, 100.0).then_some(THROTTLE)), 9.7);
        let start = drive.car().pose.centre;
        drive.until(30.0, |it| (!is_below(it, 0.01)).then_some(BRAKE));
        assert_near("100 km/h to rest, m", drive.car().pose.centre.distance(start), 33.6);

        let mut outer_wheel = Vec::new();
        drive.hold(1.0, pedals(0.0, 1.0, 1.0));
        drive.until(60.0, |it| {
            let chassis = it.chassis();
            outer_wheel.push(chassis.rear_axle() + chassis.heading.rotate(glam::vec2(2.65, -0.88)).as_dvec2());
            let controls = DriveControls { steer: 1.0, ..pedals_for(chassis, 1.5 - chassis.speed_m_s()) };
            (outer_wheel.len() as f64 * step_s < 20.0).then_some(controls)
        });
        assert_near("turning circle, m", crate::geom::Aabb::from_points(outer_wheel).size().x, 10.9);
    }
    let mut drive = test_track(0.05);
    drive.hold(120.0, THROTTLE);
    assert_near("top speed, km/h", f64::from(drive.car().speed_m_s) * 3.6, 204.0);
}

#[test]
fn the_brake_holds_the_car_and_only_reverse_gear_backs_it() {
    let mut drive = test_track(0.05);
    let start = drive.car().pose.centre.truncate();
    assert!(start.distance(DVec2::new(0.0, -1.0)) < 1.0 && drive.car().pose.heading.x > 0.999, "{start}");
    drive.hold(5.0, BRAKE);
    drive.hold(5.0, DriveControls::default());
    assert_eq!(drive.car().pose.centre.truncate(), start);
    drive.hold(5.0, DriveControls { reverse: true, ..THROTTLE });
    assert!((-8.0..-6.0).contains(&drive.car().speed_m_s) && drive.car().pose.centre.x < -20.0);
}

/// An empty map, whose road to the north crosses another at the origin by a bridge or a tunnel.
fn crossing_by(structure: &str, start: [i32; 2]) -> Drive {
    let places = [(0, -400), (0, -120), (0, 120), (0, 400), (-400, 0), (400, 0)].into_iter().zip(1..);
    let node = |((x, y), id): ((i32, i32), u32)| {
        format!("<node id='{id}' lon='{}' lat='{}'/>", f64::from(x) / 111e3, f64::from(y) / 111e3)
    };
    let way = |(from, tags): (u32, &str)| {
        format!(
            "<way id='{from}'><nd ref='{from}'/><nd ref='{}'/><tag k='highway' v='tertiary'/>{tags}</way>",
            from + 1
        )
    };
    let tags =
        format!("<tag k='{structure}' v='yes'/><tag k='layer' v='{}'/>", if structure == "bridge" { 1 } else { -1 });
    let elements: String = places.map(node).chain([(1, ""), (2, &*tags), (3, ""), (5, "")].map(way)).collect();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("map.osm"), format!("<osm version='0.6'>{elements}</osm>")).unwrap();
    let text = format!(
        "terrain.height = 0\nmap.file = 'map.osm'\ntraffic = {{ vehicles = 0, drive_on = 'right' }}\ndriver.at = {start:?}"
    );
    Drive::of(Scene::from_text(&folder.path().join("scene.toml"), &text).unwrap())
}

#[test]
fn the_car_keeps_its_level_on_and_under_a_bridge_and_in_and_over_a_tunnel() {
    for structure in ["bridge", "tunnel"] {
        let [along_z, across_z] = [[2, -250], [-250, -2]].map(|start| {
            let (mut drive, mut course, mut crossing_z) =
                (crossing_by(structure, start), WaypointPath::default(), f64::NAN);
            drive.until(60.0, |drive| {
                course.wander(drive, &mut Rng::with_seed(0));
                let (steer, centre) = (course.steer(drive, 0.0), drive.car().pose.centre);
                assert!((centre.z - course.points[1].position.z).abs() < 0.25, "{centre} {:?}", course.points[1]);
                crossing_z = if centre.truncate().length() < 5.0 { centre.z } else { crossing_z };
                let controls = DriveControls { steer, ..pedals_for(drive.chassis(), course.pace_m_s2(drive, 1.0)) };
                (drive.traffic().drive_totals().distance_m < 500.0).then_some(controls)
            });
            assert_eq!(drive.contacts().contacts, 0, "{structure}");
            crossing_z
        });
        assert!((along_z - across_z) * if structure == "bridge" { 1.0 } else { -1.0 } > 4.5, "{along_z} {across_z}");
    }
}

#[test]
fn a_parapet_and_a_tunnel_wall_keep_the_car_on_the_road() {
    for (structure, steer) in ["bridge", "tunnel"].into_iter().flat_map(|it| [(it, 1.0), (it, -1.0)]) {
        let mut drive = crossing_by(structure, [2, -80]);
        drive.hold(5.0, THROTTLE);
        let level_z = drive.car().pose.centre.z;
        drive.hold(3.0, pedals(1.0, 0.0, steer));
        let centre = drive.car().pose.centre;
        assert!(centre.x.abs() < 6.0 && (centre.z - level_z).abs() < 2.0, "{structure} {centre}");
        assert!(drive.contacts().contacts > 0 && drive.contacts().vehicle_contacts == 0);
    }
}

#[test]
fn buildings_and_trees_stop_the_car_and_a_reset_puts_it_back_in_a_lane() {
    let scene = Scene::load(Some(Path::new("town")), &["traffic.vehicles=0".parse().unwrap()]).unwrap();
    let (mut drive, mut random) = (Drive::of(scene), Rng::with_seed(1));
    drive.command(DriveCommand::Start(DVec2::ZERO));
    let keys = TileKey::containing(0, DVec2::ZERO).with_neighbours(4);
    let buildings = Vec::from_iter(keys.flat_map(|key| drive.geometry.building_solids(key)));
    for _ in 0..12 {
        drive.hold(2.0 + 3.0 * random.f64(), THROTTLE);
        drive.hold(0.8, pedals(1.0, 0.0, if random.bool() { 1.0 } else { -1.0 }));
        for _ in 0..160 {
            drive.step(THROTTLE);
            let centre = drive.car().pose.centre.truncate();
            assert!(buildings.iter().all(|(plan, _)| !encloses(&plan[0], centre)), "{centre}");
        }
        drive.command(DriveCommand::Reset);
        drive.hold(1.0, DriveControls::default());
        assert!(drive.traffic().network().is_on_carriageway(drive.car().pose.centre) && drive.car().speed_m_s == 0.0);
    }
    assert!(drive.contacts().contacts >= 10, "{:?}", drive.contacts());
}

#[test]
fn a_car_that_is_placed_on_a_vehicle_takes_its_place() {
    let mut drive = Drive::written("traffic.vehicles = 6\n[[road]]\npoints = [[0, 0], [900, 0]]");
    let other = drive.traffic().vehicle(drive.traffic().nearest_car(DVec2::X * 450.0).unwrap().0).unwrap();
    drive.command(DriveCommand::Place(CarPlacement {
        centre: other.pose.centre,
        heading_deg: 0.0,
        grade: 0.0,
        speed_m_s: 7.0,
    }));
    assert!(drive.traffic().vehicle(other.id).is_none() && drive.traffic().vehicles().count() == 5);
    assert_eq!((drive.car().pose.centre, drive.car().speed_m_s), (other.pose.centre, 7.0));
}
