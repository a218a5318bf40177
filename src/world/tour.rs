//! TRANSITIONAL: for the traffic's tests, until they drive a `Simulation`.
#![allow(deprecated)]

use anyhow::Result;
use glam::DVec2;

use super::Simulation;
use crate::formats::Scene;
use crate::roads::Network;
use crate::traffic::{Traffic, TrafficSettings, VacantRoads};
use crate::world::build::RegionBuilder;

#[deprecated(note = "use Simulation::headless, update_blocking and network_swaps")]
pub(crate) struct Tour {
    simulation: Simulation,
    pub swaps: u32,
}

impl Tour {
    pub(crate) fn new(scene: &Scene, _: DVec2) -> Result<Self> {
        Ok(Self { simulation: Simulation::headless(scene.clone())?, swaps: 0 })
    }

    pub(crate) fn network(&self) -> Network {
        let builder = RegionBuilder::of(self.simulation.scene());
        let regions = crate::worldgen::Region::containing(DVec2::ZERO).with_neighbours(1);
        builder.join(&builder.build_all(regions).unwrap())
    }

    pub(crate) fn keep_round(&mut self, focus: DVec2, traffic: &mut Traffic) -> Result<()> {
        traffic.set_focus(focus);
        self.simulation.update_blocking(focus, 0.0)?;
        if std::mem::replace(&mut self.swaps, self.simulation.network_swaps()) != self.swaps {
            let network = self.simulation.traffic().network().clone();
            traffic.move_onto(VacantRoads::new(traffic.network(), network, &TrafficSettings::default())?);
        }
        Ok(())
    }
}
