//! Joins the nine regions round the focus of an endless scene into the network that the traffic moves onto next.

use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use crate::roads::{DetectionGrid, Network};
use crate::traffic::{PreparedNetwork, TrafficSettings};
use crate::world::build::{BuiltRegion, RegionBuilder};
use crate::world::pool::{Pool, Task};
use crate::world::streaming::RegionStreamer;
use crate::worldgen::{Region, RegionSet};

/// The regions of an endless scene, with the network that is being joined from them.
pub(super) struct EndlessRoads {
    pub regions: RegionStreamer,
    /// The regions of the network that the traffic is on or is about to be on, each with the hash of its edits.
    joined: Vec<(Region, u64)>,
    joining: Option<Task<Result<JoinedNetwork>>>,
    /// The merged detection grids of the regions that the traffic is on.
    pub detection: DetectionGrid,
    /// The warnings of those of the joined regions that have been edited.
    pub warnings: Vec<String>,
}

/// The traffic's next network, with the merged detection grids of its regions.
type JoinedNetwork = (PreparedNetwork, DetectionGrid);

impl EndlessRoads {
    /// Starts with the regions that the traffic's first network was joined from.
    pub(super) fn new(builder: RegionBuilder, built: Vec<BuiltRegion>) -> Self {
        let (joined, detection) = (built.iter().map(version).collect(), merged_detection(&built));
        let warnings = warnings_of_edited(&built);
        Self { regions: RegionStreamer::new(builder, built), joined, joining: None, detection, warnings }
    }

    /// Whether the latest edit has yet to reach the traffic.
    pub(super) fn is_editing(&self) -> bool {
        self.regions.is_rebuilding() || self.joining.is_some() && self.joined.iter().any(|&(_, edits)| edits != 0)
    }

    /// Has a worker join the next network when the regions have changed, and returns that network once it is ready.
    pub(super) fn poll_next_network(
        &mut self,
        pool: &Pool,
        current: &Arc<Network>,
        settings: &TrafficSettings,
    ) -> Option<PreparedNetwork> {
        if self.joining.is_none() {
            self.joining = self.join_job(current, settings).map(|job| pool.spawn("joining regions", move |_| job()));
        }
        let outcome = self.joining.as_ref()?.poll()?;
        self.joining = None;
        pool.log_failure(outcome.map_err(anyhow::Error::from).flatten()).map(|joined| self.accept(joined))
    }

    /// Blocks until the next network is ready, or returns `None` if the regions have not changed.
    pub(super) fn wait_for_next_network(
        &mut self,
        current: &Arc<Network>,
        settings: &TrafficSettings,
    ) -> Result<Option<PreparedNetwork>> {
        let joined = match self.joining.take() {
            Some(task) => Some(task.wait()??),
            None => self.join_job(current, settings).map(|job| job()).transpose()?,
        };
        Ok(joined.map(|joined| self.accept(joined)))
    }

    /// Blocks until a network is joined from the regions that a replay names, unless the traffic is on them already.
    pub(super) fn join_recorded(
        &mut self,
        wanted: RegionSet,
        current: &Arc<Network>,
        settings: &TrafficSettings,
    ) -> Result<Option<PreparedNetwork>> {
        if wanted.iter().map(|region| region.0).eq(current.regions.iter().map(|ranges| ranges.region)) {
            return Ok(None);
        }
        let (builder, resident) = (self.regions.builder(), |region| (region, self.regions.resident(region)));
        let regions = Vec::from_iter(wanted.iter().map(resident)).into_par_iter();
        let regions = regions.map(|(region, built)| built.cloned().map_or_else(|| builder.build(region), Ok));
        let regions = regions.collect::<Result<_, _>>()?;
        self.joining = None;
        let joined = self.start_joining(regions, current, settings)()?;
        Ok(Some(self.accept(joined)))
    }

    fn accept(&mut self, (network, detection): JoinedNetwork) -> PreparedNetwork {
        self.detection = detection;
        network
    }

    /// Makes the job that joins the regions that the traffic should run on, unless they are joined already.
    fn join_job(
        &mut self,
        current: &Arc<Network>,
        settings: &TrafficSettings,
    ) -> Option<impl FnOnce() -> Result<JoinedNetwork> + Send + use<>> {
        let regions = self.regions.traffic_regions()?;
        if regions.iter().copied().map(version).eq(self.joined.iter().copied()) {
            return None;
        }
        Some(self.start_joining(regions.into_iter().cloned().collect(), current, settings))
    }

    fn start_joining(
        &mut self,
        regions: Vec<BuiltRegion>,
        current: &Arc<Network>,
        settings: &TrafficSettings,
    ) -> impl FnOnce() -> Result<JoinedNetwork> + Send + use<> {
        (self.joined, self.warnings) = (regions.iter().map(version).collect(), warnings_of_edited(&regions));
        let (builder, before, settings) = (Arc::clone(self.regions.builder()), Arc::clone(current), settings.clone());
        move || {
            let frontage = builder.frontage(&regions, &settings)?;
            let network = PreparedNetwork::new(&before, builder.join(&regions).into(), &frontage, &settings)?;
            Ok((network, merged_detection(&regions)))
        }
    }
}

/// Identifies a built region: two regions with equal versions have the same network.
fn version(built: &BuiltRegion) -> (Region, u64) {
    (built.region, built.edits_hash)
}

fn merged_detection(regions: &[BuiltRegion]) -> DetectionGrid {
    DetectionGrid::merged(regions.iter().map(|built| &built.record.detection))
}

fn warnings_of_edited(regions: &[BuiltRegion]) -> Vec<String> {
    regions.iter().filter(|built| built.edits_hash != 0).flat_map(|built| built.record.warnings.clone()).collect()
}
