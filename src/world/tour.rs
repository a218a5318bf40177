//! Traffic in an endless world with no window. Regions are built as the focus needs them, while the traffic waits.

use anyhow::Result;
use glam::DVec2;

use super::regions::{Built, Planner, middle_for};
use crate::formats::Scene;
use crate::roads::Network;
use crate::traffic::{Traffic, TrafficSettings, VacantRoads};
use crate::worldgen::Region;

pub(crate) struct Tour {
    planner: Planner,
    middle: Region,
    /// The nine round it, in order.
    built: Vec<Built>,
    pub swaps: u32,
}

impl Tour {
    pub(crate) fn new(scene: &Scene, focus: DVec2) -> Result<Self> {
        let (planner, middle) = (Planner::of(scene), Region::containing(focus));
        Ok(Self { built: planner.build_all(middle.with_neighbours(1))?, planner, middle, swaps: 0 })
    }

    pub(crate) fn network(&self) -> Network {
        self.planner.join(&self.built)
    }

    /// Call between ticks.
    pub(crate) fn keep_round(&mut self, focus: DVec2, traffic: &mut Traffic) -> Result<()> {
        traffic.set_focus(focus);
        let middle = middle_for(focus, self.middle);
        if std::mem::replace(&mut self.middle, middle) == middle {
            return Ok(());
        }
        self.built.retain(|built| middle.with_neighbours(1).any(|region| region == built.region));
        let missing = middle.with_neighbours(1).filter(|&region| self.built.iter().all(|built| built.region != region));
        let added = self.planner.build_all(missing)?;
        self.built.extend(added);
        self.built.sort_by_key(|built| built.region);
        traffic.move_onto(VacantRoads::new(traffic.network(), self.network().into(), &TrafficSettings::default())?);
        self.swaps += 1;
        Ok(())
    }
}
