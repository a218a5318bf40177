//! The traffic's behaviour, on scenes as users write them.

mod capacity;
mod cases;
mod demand;
mod edits;
mod endless;
mod incidents;
mod inspection;
mod jams;
pub(super) mod judge;
mod junctions;
mod lane_rules;
mod mapped_towns;
mod missed_turns;
mod motion;
mod plot;
#[cfg(feature = "viewer")]
mod pursuit_preview;
mod random_networks;
mod real_maps;
mod scenarios;
mod signalled_crossings;
mod soundness;
mod street_judge;
mod street_life;
mod sumo_junctions;
mod validation;

use std::path::Path;
use std::sync::Arc;

use super::demand::departure::{Departure, Itinerary, spawn};
use super::driver::Driver;
use super::state::routes::Destination;
use super::{Traffic, VehicleKind};
use crate::formats::{Scene, SceneOverride};
use crate::geom::Id;
use crate::roads::network::LaneId;
use crate::world::build::BoundedBuilder;

fn read(path: &Path, settings: &[&str]) -> Scene {
    let overrides: Vec<SceneOverride> = settings.iter().map(|setting| setting.parse().unwrap()).collect();
    Scene::load(Some(path), &overrides).unwrap()
}

fn start(scene: &Scene) -> Traffic {
    let builder = BoundedBuilder::of(scene);
    let (network, record) = builder.build_network(&scene.traffic, &Default::default()).unwrap();
    let frontage = builder.frontage(&network, &record, &scene.traffic);
    Traffic::with_frontage(Arc::new(network), &frontage, &scene.traffic, scene.seed()).unwrap()
}

/// Starts the traffic of a scene in the project, given by its path from the project's root.
pub(super) fn scene(path: &str, settings: &[&str]) -> Traffic {
    start(&read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(path), settings))
}

fn fixture(name: &str, settings: &[&str]) -> Traffic {
    scene(&format!("tests/fixtures/junctions/{name}.toml"), settings)
}

/// Starts the traffic of a scene that is given as text, on flat land.
fn written(text: &str, settings: &[&str]) -> Traffic {
    start(&scene_of(text, settings))
}

/// Reads a scene from its text, on flat land.
fn scene_of(text: &str, settings: &[&str]) -> Scene {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    std::fs::write(&path, format!("terrain.height = 0\n{text}")).unwrap();
    read(&path, settings)
}

/// The text of the roads of a grid of `size` by `size` crossings, 200 m apart.
fn grid_roads(size: u32, lanes: u32) -> String {
    let far = 200 * (size - 1);
    let road = |points: [[u32; 2]; 2]| format!("[[road]]\npoints = {points:?}\nlanes = {lanes}\n");
    (0..=far).step_by(200).flat_map(|at| [road([[0, at], [far, at]]), road([[at, 0], [at, far]])]).collect()
}

/// Stands a car behind all others in the first lane, to go round it `laps` times and then drive off its end.
fn place_car(traffic: &mut Traffic, driver: Driver, position_m: f32, laps: usize) {
    let lane = LaneId::from_index(0);
    let (edge, type_id) = (traffic.network.lanes[lane].edge, VehicleKind::Car.into());
    let departure = Departure { type_id, driver, lane, position_m, speed_m_s: 0.0, is_parked: false };
    let itinerary = Itinerary { edges: &vec![edge; laps], destination: Destination::off_end_of(edge) };
    let trip = traffic.state.ledger.ask(type_id, super::TripSource::Flow(super::ids::FlowId::from_index(0)), 0);
    spawn(&traffic.network, &mut traffic.state, (trip, departure), None, itinerary);
}

/// Fails if any of the named runs failed, and lists all that did.
fn assert_all(verdicts: impl Iterator<Item = (String, Result<(), String>)>) {
    let failures: Vec<String> =
        verdicts.filter_map(|(name, verdict)| Some(format!("{name}: {}", verdict.err()?))).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
