//! Carries out edits to a bounded world while its traffic runs: first the network, and then all that is drawn.

use std::sync::Arc;

use anyhow::Result;
use glam::DVec2;

use super::build::Site;
use super::pool::{Pool, Task};
use super::townscape::Townscape;
use crate::roads::{Edits, Network};
use crate::traffic::{Traffic, TrafficSettings, VacantRoads};

/// With boxes round what differs from the one before.
pub(super) type Redrawn = (Townscape, Vec<[DVec2; 2]>);

pub(super) struct Roadworks {
    /// With the edits that the traffic is on.
    pub site: Site,
    /// Only the latest are kept, so that quick edits cannot pile up work.
    wanted: Option<Arc<Edits>>,
    stage: Stage,
}

enum Stage {
    Idle,
    Building(Task<Result<(Site, VacantRoads)>>),
    Drawing(Task<Redrawn>),
}

impl Roadworks {
    pub(super) fn new(site: Site) -> Self {
        Self { site, wanted: None, stage: Stage::Idle }
    }

    pub(super) fn edit(&mut self, edits: Arc<Edits>) {
        self.wanted = Some(edits);
    }

    pub(super) fn is_busy(&self) -> bool {
        self.wanted.is_some() || !matches!(self.stage, Stage::Idle)
    }

    /// Call between ticks. Never waits. A failure is that of an edit, which then changes nothing.
    pub(super) fn update(
        &mut self,
        pool: &Pool,
        traffic: &mut Traffic,
        settings: &TrafficSettings,
    ) -> Result<Option<Redrawn>> {
        match &self.stage {
            Stage::Idle => {
                let Some(edits) = self.wanted.take() else { return Ok(None) };
                let (site, before, settings) =
                    (self.site.edited(edits), Arc::clone(traffic.network()), settings.clone());
                self.stage = Stage::Building(pool.spawn("building edited roads", move |_| {
                    let roads = VacantRoads::new(&before, site.network_after(&before, &settings)?.into(), &settings)?;
                    Ok((site, roads))
                }));
            }
            Stage::Building(task) => {
                let Some(outcome) = task.poll() else { return Ok(None) };
                self.stage = Stage::Idle;
                let (site, roads) = outcome??;
                let before: Arc<Network> = Arc::clone(traffic.network());
                let old_roads = traffic.move_onto(roads);
                let after = Arc::clone(traffic.network());
                self.site = site.clone();
                self.stage = Stage::Drawing(pool.spawn("drawing edited roads", move |_| {
                    let changed = site.differences(&before, &after);
                    (site.townscape(after), changed)
                }));
                pool.discard(old_roads);
            }
            Stage::Drawing(task) => {
                let Some(outcome) = task.poll() else { return Ok(None) };
                self.stage = Stage::Idle;
                return Ok(Some(outcome?));
            }
        }
        Ok(None)
    }
}
