//! A scene's roads and land with nothing streamed: all of a bounded one, or the regions of an endless one in a box.

use std::sync::Arc;

use glam::{DVec2, IVec2};
use rayon::prelude::*;

use super::build::Site;
use super::regions::{Built, Planner};
use super::townscape::Townscape;
use crate::formats::Scene;
use crate::roads::{Network, NetworkError};
use crate::terrain::Ground;
use crate::worldgen::Region;

pub(crate) struct Tract {
    pub network: Arc<Network>,
    source: Source,
}

enum Source {
    Bounded(Site),
    Endless(Planner, Vec<Built>),
}

impl Tract {
    /// Every region in the box has to be planned, which takes about half a second of a core.
    pub(crate) const LONGEST_SIDE_M: f64 = 70_000.0;

    pub(crate) fn of(scene: &Scene, area: [DVec2; 2]) -> Result<Self, NetworkError> {
        if !scene.is_endless() {
            let site = Site::of(scene);
            return Ok(Self { network: site.network(&scene.traffic)?.into(), source: Source::Bounded(site) });
        }
        let ([first, last], planner) = (area.map(|corner| Region::containing(corner).0), Planner::of(scene));
        let built = planner
            .build_all((first.x..=last.x).flat_map(|x| (first.y..=last.y).map(move |y| Region(IVec2::new(x, y)))))?;
        Ok(Self { network: planner.join(&built).into(), source: Source::Endless(planner, built) })
    }

    pub(crate) fn ground(&self) -> Ground {
        match &self.source {
            Source::Bounded(site) => site.ground(&self.network),
            Source::Endless(planner, built) => {
                Ground::worked(planner.country.field.clone(), built.iter().map(|built| built.works().into()).collect())
            }
        }
    }

    pub(crate) fn into_townscape(self) -> Result<Townscape, NetworkError> {
        match self.source {
            Source::Bounded(site) => Ok(site.townscape(self.network)),
            Source::Endless(planner, built) => {
                let (districts, works) =
                    built.into_par_iter().map(|built| planner.settle(built)).collect::<Result<_, _>>()?;
                Ok(Townscape::of_regions(Ground::worked(planner.country.field, works).into(), districts))
            }
        }
    }
}
