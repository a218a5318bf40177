//! Lets the benchmarks time each step of drawing a road across a town while its traffic runs.

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;

use crate::formats::Scene;
use crate::roads::{Edits, Road, RoadShape, SweepCache};
use crate::traffic::PreparedNetwork;
use crate::world::Simulation;
use crate::world::build::{BoundedBuilder, BuildRecord};

/// The traffic runs for a minute before the first edit.
const WARM_UP_TICKS: u32 = 1200;

/// A map with running traffic, ready to be edited.
pub struct EditBench {
    simulation: Simulation,
    builder: BoundedBuilder,
    record: BuildRecord,
}

/// An edited network that the traffic has not moved onto yet.
pub struct PreparedEdit {
    builder: BoundedBuilder,
    record: BuildRecord,
    network: PreparedNetwork,
}

impl EditBench {
    pub fn open(map: &Path) -> anyhow::Result<Self> {
        let scene = Scene::load(Some(map), &[])?;
        let builder = BoundedBuilder::of(&scene);
        let (_, record) = builder.build_network(&scene.traffic, &SweepCache::default())?;
        let mut bench = Self { simulation: Simulation::headless(scene)?, builder, record };
        (0..WARM_UP_TICKS).for_each(|_| bench.simulation.step());
        // The window builds the geometry before any edit, and so fills the builder's cache of the map's land.
        bench.build_geometry();
        Ok(bench)
    }

    /// Builds the whole network from roads that have already been read, and reuses nothing.
    pub fn build_network(&self) -> anyhow::Result<impl Sized> {
        Ok(self.builder.build_network(&self.simulation.scene().traffic, &SweepCache::default())?)
    }

    /// Does a worker's share of an edit that draws 600 m of road through the middle, 20 m farther east for each `index`.
    pub fn prepare_edit(&self, index: u32) -> anyhow::Result<PreparedEdit> {
        let mut edits = Edits::default();
        let points = [-300.0, 300.0].map(|y| DVec3::new(f64::from(index) * 20.0, y, 0.0)).into();
        edits.add_drawn_road(Road::new(RoadShape::Drawn { points, closed: false }));
        let (builder, settings) = (self.builder.edited(edits.into()), &self.simulation.scene().traffic);
        let (network, record) = builder.build_network(settings, &self.record.sweep_cache)?;
        let frontage = builder.frontage(&network, &record, settings);
        let network = PreparedNetwork::new(self.simulation.traffic().network(), network.into(), &frontage, settings)?;
        Ok(PreparedEdit { builder, record, network })
    }

    /// Does the main thread's share of an edit, and the next tick. Returns the old data, which a worker would free.
    pub fn swap_in(&mut self, PreparedEdit { builder, record, network }: PreparedEdit) -> impl Sized + use<> {
        let old_network = self.simulation.swap_network(network);
        self.simulation.step();
        self.builder = builder;
        (old_network, std::mem::replace(&mut self.record, record))
    }

    /// Builds the ground and the scenery, which a worker does after the traffic has moved onto the edited network.
    pub fn build_geometry(&self) -> impl Sized {
        self.builder.build_geometry(Arc::clone(self.simulation.traffic().network()), &self.record)
    }
}
