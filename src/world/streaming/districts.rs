//! Keeps the regions of an endless world alive round the camera, and the traffic on the nine nearest.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use glam::DVec2;
use rayon::prelude::*;

use crate::roads::{Edits, Network};
use crate::terrain::{Ground, Works};
use crate::traffic::{Traffic, TrafficSettings, VacantRoads};
use crate::world::pool::{Pool, Task};
use crate::world::regions::{Planner, middle_for};
use crate::world::townscape::{District, Townscape, reach};
use crate::worldgen::Region;

/// A region is kept this much farther out than it is wanted.
const LINGER_M: f64 = 1000.0;
/// A region is planned before the chunks that are farther than this share of its distance.
const URGENCY: f64 = 0.3;
/// Until the first view is whole, or the camera has moved this far, the land comes before any more regions.
const OPENING_M: f64 = 300.0;
const LAST_M: f64 = 1e6;

type Resident = (Arc<District>, Arc<Works>);
/// Boxes round what has changed.
type Changed = Vec<[DVec2; 2]>;

pub(crate) struct Districts {
    planner: Arc<Planner>,
    /// A network is built on these, so that it takes no more cores than the workers have.
    threads: Arc<rayon::ThreadPool>,
    resident: BTreeMap<Region, Resident>,
    /// Those of them that have been edited since they were built.
    stale: BTreeSet<Region>,
    /// Those that could not be built. They are tried again after an edit, or when the camera comes back.
    failed: BTreeSet<Region>,
    jobs: BTreeMap<Region, Task<Result<(Resident, Changed)>>>,
    middle: Region,
    /// Those that the traffic is on, or is about to be, with their editions.
    driven: Vec<(Region, u64)>,
    joining: Option<Task<Result<VacantRoads>>>,
    /// Where the camera began, until the opening is over.
    opening: Option<DVec2>,
}

/// `old` is what stood there before an edit.
fn settle(planner: &Planner, region: Region, old: Option<&District>) -> Result<(Resident, Changed)> {
    let Some(old) = old else { return Ok((planner.settle(planner.build(region)?)?, vec![reach(region)])) };
    let built = planner.build_planned(region, Arc::clone(&old.plan), &old.network)?;
    let changed = built.network.differences(&old.network);
    Ok((planner.settle(built)?, changed))
}

fn editions(districts: &[Arc<District>]) -> Vec<(Region, u64)> {
    districts.iter().filter_map(|district| Some((district.region?, district.network.edition))).collect()
}

fn join(planner: &Planner, districts: &[Arc<District>]) -> Network {
    Network::joined(
        planner.country.drive_on,
        districts.iter().filter_map(|district| Some((district.region?.0, &*district.network))),
    )
}

impl Districts {
    /// Blocks until it has the region at `eye`, and those up to `span` away. Returns their network too.
    pub(crate) fn new(planner: Planner, workers: usize, eye: DVec2, span: i32) -> Result<(Self, Network)> {
        let (middle, threads) =
            (Region::containing(eye), Arc::new(rayon::ThreadPoolBuilder::new().num_threads(workers.max(1)).build()?));
        let mut districts = Self {
            planner: Arc::new(planner),
            threads,
            resident: BTreeMap::new(),
            stale: BTreeSet::new(),
            failed: BTreeSet::new(),
            jobs: BTreeMap::new(),
            middle,
            driven: Vec::new(),
            joining: None,
            opening: Some(eye),
        };
        districts.settle_now(middle.with_neighbours(span).collect())?;
        districts.driven = editions(&districts.drivable());
        let network = join(&districts.planner, &districts.drivable());
        Ok((districts, network))
    }

    pub(crate) fn townscape(&self) -> Townscape {
        let (districts, works) = self.resident.values().cloned().unzip();
        Townscape::of_regions(Arc::new(Ground::worked(self.planner.country.field.clone(), works)), districts)
    }

    /// The regions that it touches are built again, and the old ones stay until then.
    pub(crate) fn edit(&mut self, edits: Arc<Edits>) {
        let (old, new) = (Arc::clone(&self.planner), Arc::new(self.planner.edited(edits)));
        self.failed.clear();
        self.jobs.retain(|&region, _| old.edition(region) == new.edition(region));
        let is_stale = |(region, (district, _)): (&Region, &Resident)| {
            (district.network.edition != new.edition(*region)).then_some(*region)
        };
        (self.stale, self.planner) = (self.resident.iter().filter_map(is_stale).collect(), Arc::clone(&new));
    }

    /// Whether the traffic has yet to get the latest edit.
    pub(crate) fn is_editing(&self) -> bool {
        !self.stale.is_empty() || self.joining.is_some() && self.driven.iter().any(|&(_, edition)| edition != 0)
    }

    /// Call once a frame. Never waits.
    pub(crate) fn update(
        &mut self,
        pool: &Pool,
        eye: DVec2,
        reach_m: f64,
        is_view_whole: impl FnOnce() -> bool,
    ) -> Changed {
        self.opening.take_if(|start| is_view_whole() || start.distance(eye) > OPENING_M);
        let (missing, mut changed) = self.replan(eye, reach_m);
        let mut jobs = std::mem::take(&mut self.jobs);
        for region in missing {
            let old = self.resident.get(&region).map(|(district, _)| Arc::clone(district));
            let distance_m = match (&old, self.opening) {
                (Some(_), _) => 0.0,
                (None, opening) => region.distance_m(eye) * URGENCY + opening.map_or(0.0, |_| LAST_M),
            };
            let job = jobs.remove(&region).unwrap_or_else(|| {
                let (planner, threads) = (Arc::clone(&self.planner), Arc::clone(&self.threads));
                pool.spawn_by_distance("planning a region", distance_m, move |_| {
                    threads.install(|| settle(&planner, region, old.as_deref()))
                })
            });
            job.set_distance(distance_m);
            match job.poll().map(|settled| pool.excuse(pool.excuse(settled)?)) {
                Some(Some(settled)) => changed.extend(self.admit(region, settled)),
                Some(None) => {
                    self.stale.remove(&region);
                    self.failed.insert(region);
                }
                None => drop(self.jobs.insert(region, job)),
            }
        }
        changed
    }

    /// The same, but it blocks until all are there: for commands without a window.
    pub(crate) fn finish(&mut self, eye: DVec2, reach_m: f64) -> Result<Changed> {
        (self.opening, self.jobs) = (None, BTreeMap::new());
        let (missing, dropped) = self.replan(eye, reach_m);
        Ok([self.settle_now(missing)?, dropped].concat())
    }

    /// Call between ticks. The traffic moves on once a worker has joined its next network, for which it may wait.
    pub(crate) fn carry(&mut self, pool: &Pool, traffic: &mut Traffic, is_patient: bool) {
        let drivable = self.drivable();
        if self.joining.is_none() && self.resident.contains_key(&self.middle) && editions(&drivable) != self.driven {
            self.driven = editions(&drivable);
            let (planner, before) = (Arc::clone(&self.planner), Arc::clone(traffic.network()));
            let vacant = move |_: &_| {
                Ok(VacantRoads::new(&before, join(&planner, &drivable).into(), &TrafficSettings::default())?)
            };
            self.joining = Some(pool.spawn("joining regions", vacant));
        }
        let joined =
            if is_patient { self.joining.take().map(Task::wait) } else { self.joining.as_ref().and_then(Task::poll) };
        if let Some(roads) = joined {
            self.joining = None;
            if let Some(roads) = pool.excuse(roads).and_then(|roads| pool.excuse(roads)) {
                pool.discard(traffic.move_onto(roads));
            }
        }
    }

    /// Every road within this distance is there.
    pub(crate) fn whole_within_m(&self, eye: DVec2) -> f64 {
        let missing = Region::containing(eye).with_neighbours(4).filter(|region| !self.resident.contains_key(region));
        missing.map(|region| region.distance_m(eye)).fold(f64::MAX, f64::min)
    }

    fn drivable(&self) -> Vec<Arc<District>> {
        self.middle.with_neighbours(1).filter_map(|region| Some(Arc::clone(&self.resident.get(&region)?.0))).collect()
    }

    /// Returns the regions that are missing or stale, and what it has dropped.
    fn replan(&mut self, eye: DVec2, reach_m: f64) -> (Vec<Region>, Changed) {
        self.middle = middle_for(eye, self.middle);
        let middle = self.middle;
        let is_within = |region: &Region, reach_m: f64| {
            region.distance_m(eye) < reach_m || (region.0 - middle.0).abs().max_element() <= 1
        };
        let dropped = self
            .resident
            .extract_if(.., |region, _| !is_within(region, reach_m + LINGER_M))
            .map(|(region, _)| reach(region))
            .collect();
        self.stale.retain(|region| self.resident.contains_key(region));
        self.failed.retain(|region| is_within(region, reach_m + LINGER_M));
        let is_absent = |region: &Region| !self.resident.contains_key(region) && !self.failed.contains(region);
        let round = middle.with_neighbours((reach_m / Region::SIDE_M) as i32 + 2);
        let missing = round.filter(|region| is_within(region, reach_m) && is_absent(region));
        (missing.chain(self.stale.iter().copied()).collect(), dropped)
    }

    fn admit(&mut self, region: Region, (resident, changed): (Resident, Changed)) -> Changed {
        self.stale.remove(&region);
        self.resident.insert(region, resident);
        changed
    }

    /// On all cores.
    fn settle_now(&mut self, regions: Vec<Region>) -> Result<Changed> {
        let (planner, resident) = (&*self.planner, &self.resident);
        let one =
            |region| Ok((region, settle(planner, region, resident.get(&region).map(|(district, _)| &**district))?));
        let settled: Vec<_> = regions.into_par_iter().map(one).collect::<Result<_>>()?;
        Ok(settled.into_iter().flat_map(|(region, settled)| self.admit(region, settled)).collect())
    }
}
