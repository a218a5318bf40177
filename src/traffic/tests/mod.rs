//! The traffic's behaviour, on scenes as users write them.

mod edits;
mod endless;
mod fleet;
mod incidents;
mod inspection;
mod judge;
mod junctions;
mod mapped_towns;
mod plot;
mod random_networks;
mod real_maps;
mod soundness;
mod validation;

use std::path::Path;
use std::sync::Arc;

use super::driver::Driver;
use super::trips::Departure;
use super::vehicle::Goal;
use super::{Traffic, VehicleKind};
use crate::formats::{Override, Scene};
use crate::geom::Id;
use crate::roads::network::LaneId;
use crate::world::build::Site;

fn read(path: &Path, settings: &[&str]) -> Scene {
    let overrides: Vec<Override> = settings.iter().map(|setting| setting.parse().unwrap()).collect();
    Scene::load(Some(path), &overrides).unwrap()
}

fn start(scene: &Scene) -> Traffic {
    Traffic::new(Arc::new(Site::of(scene).network(&scene.traffic).unwrap()), &scene.traffic, scene.seed()).unwrap()
}

/// A scene in the project, by its path from the top.
fn scene(path: &str, settings: &[&str]) -> Traffic {
    start(&read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(path), settings))
}

fn fixture(name: &str, settings: &[&str]) -> Traffic {
    scene(&format!("tests/fixtures/junctions/{name}.toml"), settings)
}

fn written(text: &str, settings: &[&str]) -> Traffic {
    start(&scene_of(text, settings))
}

/// On flat land.
fn scene_of(text: &str, settings: &[&str]) -> Scene {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    std::fs::write(&path, format!("terrain.height = 0\n{text}")).unwrap();
    read(&path, settings)
}

/// `size` x `size` crossings, 200 m apart.
fn grid_roads(size: u32, lanes: u32) -> String {
    let far = 200 * (size - 1);
    let road = |points: [[u32; 2]; 2]| format!("[[road]]\npoints = {points:?}\nlanes = {lanes}\n");
    (0..=far).step_by(200).flat_map(|at| [road([[0, at], [far, at]]), road([[at, 0], [at, far]])]).collect()
}

/// Stands a car behind all others in the first lane, to go round it `laps` times and then drive off its end.
fn place_car(traffic: &mut Traffic, driver: Driver, position_m: f32, laps: usize) {
    let (network, lane) = (traffic.network.clone(), LaneId::from_index(0));
    let way = network.lanes[lane].way;
    traffic.found = vec![way; laps];
    let departure = Departure { kind: VehicleKind::Car, driver, lane, position_m, speed_m_s: 0.0, from_kerb: false };
    traffic.join(&network, departure, None, Goal { way, kerb_m: None });
}

/// Fails with every run that did, each by its name.
fn assert_all(verdicts: impl Iterator<Item = (String, Result<(), String>)>) {
    let failures: Vec<String> =
        verdicts.filter_map(|(name, verdict)| Some(format!("{name}: {}", verdict.err()?))).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
