//! The traffic, a tick at a time.

use std::path::Path;
use std::sync::Arc;

use crate::formats::Scene;
use crate::traffic::Traffic;
use crate::world::build::Site;

/// What a tick must read of each vehicle, even if it reviews none.
pub const BYTES_A_TICK: usize = Traffic::BYTES_A_TICK;

pub struct Simulation(Traffic);

impl Simulation {
    pub fn new(scene: &Path, vehicles: u32) -> anyhow::Result<Self> {
        let mut scene = Scene::load(Some(scene), &[])?;
        scene.traffic.vehicles = vehicles;
        let network = Arc::new(Site::of(&scene).network(&scene.traffic)?);
        Ok(Self(Traffic::new(network, &scene.traffic, scene.seed())?))
    }

    pub fn step(&mut self) {
        self.0.step();
    }

    pub fn vehicles(&self) -> u32 {
        self.0.stats().vehicles
    }
}
