//! Lets the benchmarks step a scene's traffic one tick at a time.

use std::path::Path;

use crate::formats::Scene;
use crate::traffic::Traffic;
use crate::world;

/// The bytes that a tick must read for each vehicle, even if no vehicle makes a decision.
pub const BYTES_PER_VEHICLE_TICK: usize = Traffic::BYTES_PER_VEHICLE_TICK;

/// A simulation of a scene file with a chosen number of vehicles.
pub struct TrafficBench(world::Simulation);

impl TrafficBench {
    pub fn new(scene: &Path, vehicles: u32) -> anyhow::Result<Self> {
        let mut scene = Scene::load(Some(scene), &[])?;
        scene.traffic.vehicles = vehicles;
        Ok(Self(world::Simulation::headless(scene)?))
    }

    pub fn step(&mut self) {
        self.0.step();
    }

    /// The number of vehicles on the road.
    pub fn vehicles(&self) -> u32 {
        self.0.traffic().stats().vehicles
    }
}
