//! Builds the edits to a bounded scene on workers while its traffic runs: first the network, and then the geometry.

use std::sync::Arc;

use anyhow::Result;

use crate::roads::{Edits, Network};
use crate::traffic::{PreparedNetwork, TrafficSettings};
use crate::world::build::{BoundedBuilder, BuildRecord};
use crate::world::geometry::GeometryUpdate;
use crate::world::pool::{Pool, Task};

/// The roads of a bounded scene, with the edit that is being built.
pub(super) struct BoundedRoads {
    /// The builder of the network that the traffic is on.
    pub builder: BoundedBuilder,
    /// The record of that network's build.
    pub record: Arc<BuildRecord>,
    /// The edits to build next. Only the latest are kept, so that quick edits cannot pile up work.
    next_edits: Option<Arc<Edits>>,
    stage: EditStage,
}

enum EditStage {
    Idle,
    BuildingNetwork(Task<Result<EditedNetwork>>),
    BuildingGeometry(Task<GeometryUpdate>),
}

struct EditedNetwork {
    builder: BoundedBuilder,
    network: Arc<Network>,
    record: Arc<BuildRecord>,
    prepared: PreparedNetwork,
}

/// A finished step of an edit.
pub(super) enum EditStep {
    /// The edited network is ready, and the traffic must move onto it now.
    Network(Box<PreparedNetwork>),
    /// The ground and the scenery round the edited network are ready.
    Geometry(Box<GeometryUpdate>),
}

impl BoundedRoads {
    pub(super) fn new(builder: BoundedBuilder, record: Arc<BuildRecord>) -> Self {
        Self { builder, record, next_edits: None, stage: EditStage::Idle }
    }

    pub(super) fn set_edits(&mut self, edits: Arc<Edits>) {
        self.next_edits = Some(edits);
    }

    /// Whether an edit is waiting or is being built.
    pub(super) fn is_editing(&self) -> bool {
        self.next_edits.is_some() || !matches!(self.stage, EditStage::Idle)
    }

    /// Starts or collects the next step of an edit, and never waits. `current` is the network that the traffic is on.
    ///
    /// An edit whose network cannot be built gives an error, and changes nothing.
    pub(super) fn poll(
        &mut self,
        pool: &Pool,
        current: &Arc<Network>,
        settings: &TrafficSettings,
    ) -> Result<Option<EditStep>> {
        match &self.stage {
            EditStage::Idle => {
                let Some(edits) = self.next_edits.take() else { return Ok(None) };
                let (builder, before, settings) = (self.builder.edited(edits), Arc::clone(current), settings.clone());
                let earlier = Arc::clone(&self.record);
                self.stage = EditStage::BuildingNetwork(pool.spawn("building edited roads", move |_| {
                    let (network, record) = builder.build_network(&settings, &earlier.sweep_cache)?;
                    let (network, record) = (Arc::new(network), Arc::new(record));
                    let frontage = builder.frontage(&network, &record, &settings);
                    let prepared = PreparedNetwork::new(&before, Arc::clone(&network), &frontage, &settings)?;
                    Ok(EditedNetwork { builder, network, record, prepared })
                }));
                Ok(None)
            }
            EditStage::BuildingNetwork(task) => {
                let Some(outcome) = task.poll() else { return Ok(None) };
                self.stage = EditStage::Idle;
                let (EditedNetwork { builder, network, record, prepared }, before) = (outcome??, Arc::clone(current));
                self.builder = builder.clone();
                pool.discard(std::mem::replace(&mut self.record, Arc::clone(&record)));
                self.stage = EditStage::BuildingGeometry(pool.spawn("drawing edited roads", move |_| {
                    let changed_areas = builder.changed_areas(&before, &network);
                    GeometryUpdate { geometry: builder.build_geometry(network, &record).into(), changed_areas }
                }));
                Ok(Some(EditStep::Network(Box::new(prepared))))
            }
            EditStage::BuildingGeometry(task) => {
                let Some(outcome) = task.poll() else { return Ok(None) };
                self.stage = EditStage::Idle;
                Ok(Some(EditStep::Geometry(Box::new(outcome?))))
            }
        }
    }
}
