//! Keeps the regions of an endless world alive round the camera, and the traffic on the nine nearest.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use glam::DVec2;
use rayon::prelude::*;

use crate::roads::Network;
use crate::terrain::{Ground, Works};
use crate::traffic::{Traffic, VacantRoads};
use crate::world::pool::{Pool, Task};
use crate::world::regions::{Planner, middle_for};
use crate::world::townscape::{District, Townscape};
use crate::worldgen::Region;

/// A region is kept this much farther out than it is wanted.
const LINGER_M: f64 = 1000.0;
/// A region is planned before the chunks that are farther than this share of its distance.
const URGENCY: f64 = 0.3;
/// Until the first view is whole, or the camera has moved this far, the land comes before any more regions.
const OPENING_M: f64 = 300.0;
const LAST_M: f64 = 1e6;

#[derive(Clone)]
struct Resident {
    district: Arc<District>,
    works: Arc<Works>,
}

pub(crate) struct Districts {
    planner: Arc<Planner>,
    /// A network is built on these, so that it takes no more cores than the workers have.
    threads: Arc<rayon::ThreadPool>,
    resident: BTreeMap<Region, Resident>,
    jobs: BTreeMap<Region, Task<Result<Resident>>>,
    middle: Region,
    /// Those that the traffic is on, or is about to be.
    driven: Vec<Region>,
    joining: Option<Task<Result<VacantRoads>>>,
    /// Where the camera began, until the opening is over.
    opening: Option<DVec2>,
}

fn settle(planner: &Planner, region: Region) -> Result<Resident> {
    let built = planner.build(region)?;
    let works = Arc::new(built.works());
    let scenery = built.scenery(&Ground::worked(planner.country.field.clone(), vec![Arc::clone(&works)]));
    Ok(Resident {
        district: Arc::new(District::new(Some(region), Arc::new(built.network), scenery, built.plan.places)),
        works,
    })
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
            jobs: BTreeMap::new(),
            middle,
            driven: middle.with_neighbours(span).collect(),
            joining: None,
            opening: Some(eye),
        };
        districts.settle_now(districts.driven.clone())?;
        let network = join(&districts.planner, &districts.drivable());
        Ok((districts, network))
    }

    pub(crate) fn townscape(&self) -> Townscape {
        let (districts, works) =
            self.resident.values().cloned().map(|resident| (resident.district, resident.works)).unzip();
        Townscape::of_regions(Arc::new(Ground::worked(self.planner.country.field.clone(), works)), districts)
    }

    /// Call once a frame. Never waits. Returns the regions that have come or gone.
    pub(crate) fn update(
        &mut self,
        pool: &Pool,
        eye: DVec2,
        reach_m: f64,
        is_view_whole: impl FnOnce() -> bool,
    ) -> Result<Vec<Region>> {
        self.opening.take_if(|start| is_view_whole() || start.distance(eye) > OPENING_M);
        let (missing, mut changed) = self.replan(eye, reach_m);
        let mut jobs = std::mem::take(&mut self.jobs);
        for region in missing {
            let distance_m = region.distance_m(eye) * URGENCY + if self.opening.is_some() { LAST_M } else { 0.0 };
            let job = jobs.remove(&region).unwrap_or_else(|| {
                let (planner, threads) = (Arc::clone(&self.planner), Arc::clone(&self.threads));
                pool.spawn_by_distance("planning a region", distance_m, move |_| {
                    threads.install(|| settle(&planner, region))
                })
            });
            job.set_distance(distance_m);
            match job.poll() {
                Some(resident) => {
                    self.resident.insert(region, resident??);
                    changed.push(region);
                }
                None => drop(self.jobs.insert(region, job)),
            }
        }
        Ok(changed)
    }

    /// The same, but it blocks until all are there: for commands without a window.
    pub(crate) fn finish(&mut self, eye: DVec2, reach_m: f64) -> Result<Vec<Region>> {
        (self.opening, self.jobs) = (None, BTreeMap::new());
        let (missing, dropped) = self.replan(eye, reach_m);
        self.settle_now(missing.clone())?;
        Ok([missing, dropped].concat())
    }

    /// Call between ticks. The traffic moves on once a worker has joined its next network.
    pub(crate) fn carry(&mut self, pool: &Pool, traffic: &mut Traffic) -> Result<()> {
        if let Some(roads) = self.joining.as_ref().and_then(Task::poll) {
            self.joining = None;
            pool.discard(traffic.move_onto(roads??));
        }
        let drivable = self.drivable();
        let regions = || drivable.iter().filter_map(|district| district.region);
        if self.joining.is_none()
            && self.resident.contains_key(&self.middle)
            && !regions().eq(self.driven.iter().copied())
        {
            self.driven = regions().collect();
            let planner = Arc::clone(&self.planner);
            self.joining =
                Some(pool.spawn("joining regions", move |_| Ok(VacantRoads::new(join(&planner, &drivable))?)));
        }
        Ok(())
    }

    /// Every road within this distance is there.
    pub(crate) fn whole_within_m(&self, eye: DVec2) -> f64 {
        let missing = Region::containing(eye).with_neighbours(4).filter(|region| !self.resident.contains_key(region));
        missing.map(|region| region.distance_m(eye)).fold(f64::MAX, f64::min)
    }

    fn drivable(&self) -> Vec<Arc<District>> {
        self.middle
            .with_neighbours(1)
            .filter_map(|region| Some(Arc::clone(&self.resident.get(&region)?.district)))
            .collect()
    }

    /// Returns the regions that are missing, and those that it has dropped.
    fn replan(&mut self, eye: DVec2, reach_m: f64) -> (Vec<Region>, Vec<Region>) {
        self.middle = middle_for(eye, self.middle);
        let middle = self.middle;
        let is_within = |region: &Region, reach_m: f64| {
            region.distance_m(eye) < reach_m || (region.0 - middle.0).abs().max_element() <= 1
        };
        let dropped = self
            .resident
            .extract_if(.., |region, _| !is_within(region, reach_m + LINGER_M))
            .map(|(region, _)| region)
            .collect();
        let round = middle.with_neighbours((reach_m / Region::SIDE_M) as i32 + 2);
        (round.filter(|region| is_within(region, reach_m) && !self.resident.contains_key(region)).collect(), dropped)
    }

    /// On all cores.
    fn settle_now(&mut self, regions: Vec<Region>) -> Result<()> {
        let planner = &*self.planner;
        let settled: Result<Vec<_>> =
            regions.into_par_iter().map(|region| Ok((region, settle(planner, region)?))).collect();
        self.resident.extend(settled?);
        Ok(())
    }
}
