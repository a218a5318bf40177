//! The bookkeeping that all streaming shares: the wanted keys, their jobs, and the eviction of unwanted keys.
//!
//! An update calls [`Streamer::request`], [`Streamer::receive`] and [`Streamer::evict`]. A key has at most one job,
//! and invalidating or evicting the key cancels that job, so a result built from outdated inputs never arrives.

use std::hash::Hash;
use std::ops::ControlFlow;

use anyhow::Result;
use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::world::pool::{JobStage, Pool, Task};

/// The camera can move this far before the wanted keys are chosen again. The finest of them is many times as wide.
const SETTLED_WITHIN_M: f64 = 2.0;

/// Whether [`Streamer::receive`] waits for jobs that have not finished.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ReceiveMode {
    /// Takes only the results that are ready. The window never waits for a worker.
    Poll,
    /// Waits for every result, so that a command without a window draws the same picture every time.
    Block,
}

enum BuildStatus<Output> {
    /// The key has no result for the current inputs, and no job.
    Outdated,
    Building(Task<Result<Output>>),
    Built,
    /// The job failed. It is not tried again until the key is invalidated or evicted.
    Failed,
}

struct StreamEntry<State, Output> {
    state: State,
    status: BuildStatus<Output>,
    /// The number of the latest request that wanted this key.
    last_request: u64,
}

/// Keeps a `State` for each `Key` that is in use, and runs a job that makes an `Output` for each wanted key.
pub(super) struct Streamer<Key, State, Output> {
    /// The name of the jobs in error messages and in the profiler.
    job_name: &'static str,
    entries: FxHashMap<Key, StreamEntry<State, Output>>,
    /// The keys of the latest request with their distances in metres, nearest first.
    wanted: Vec<(f64, Key)>,
    request_count: u64,
    /// The camera's position at the latest request, if every wanted key has been built since.
    settled_at: Option<DVec3>,
}

impl<Output> BuildStatus<Output> {
    fn is_pending(&self) -> bool {
        matches!(self, Self::Outdated | Self::Building(_))
    }
}

impl<Key: Copy + Eq + Hash + Send, State: Default, Output: Send + 'static> Streamer<Key, State, Output> {
    pub(super) fn new(job_name: &'static str) -> Self {
        Self { job_name, entries: FxHashMap::default(), wanted: Vec::new(), request_count: 0, settled_at: None }
    }

    /// Call this after a request for a camera at `eye`, and after receiving its results.
    pub(super) fn settle_if_complete(&mut self, eye: DVec3) {
        let is_complete = self.pending().next().is_none();
        self.settled_at = is_complete.then_some(eye);
    }

    /// Whether the wanted keys are all built and were chosen so near to `eye` that they need not be chosen again.
    pub(super) fn is_settled_near(&self, eye: DVec3) -> bool {
        self.settled_at.is_some_and(|at| at.distance(eye) < SETTLED_WITHIN_M)
    }

    /// Adds a key that was built elsewhere, or replaces its state.
    pub(super) fn insert(&mut self, key: Key, state: State) {
        self.entries.insert(key, StreamEntry { state, status: BuildStatus::Built, last_request: self.request_count });
    }

    /// Sets the wanted keys, each with the distance that is its priority, and queues a job for each outdated key.
    pub(super) fn request<Job: FnOnce() -> Result<Output> + Send + 'static>(
        &mut self,
        pool: &Pool,
        wanted: impl IntoIterator<Item = (f64, Key)>,
        mut make_job: impl FnMut(Key, &mut State) -> Job,
    ) {
        let job_name = self.job_name;
        self.set_wanted(wanted, |distance_m, key, entry| match &entry.status {
            BuildStatus::Outdated => {
                let job = make_job(key, &mut entry.state);
                entry.status = BuildStatus::Building(pool.spawn_by_distance(job_name, distance_m, move |_| job()));
            }
            BuildStatus::Building(task) => task.set_distance(distance_m),
            BuildStatus::Built | BuildStatus::Failed => {}
        });
    }

    /// Hands over the results of the wanted keys, nearest first, until `on_result` breaks.
    ///
    /// The result of a failed job is `None`, and the pool logs and keeps the error.
    pub(super) fn receive(
        &mut self,
        pool: &Pool,
        mode: ReceiveMode,
        mut on_result: impl FnMut(Key, &mut State, Option<Output>) -> ControlFlow<()>,
    ) {
        for &(_, key) in &self.wanted {
            let Some(entry) = self.entries.get_mut(&key) else { continue };
            let BuildStatus::Building(task) = &entry.status else { continue };
            let outcome = if mode == ReceiveMode::Block { Some(task.wait()) } else { task.poll() };
            let Some(outcome) = outcome else { continue };
            let output = pool.log_failure(outcome.map_err(anyhow::Error::from).flatten());
            entry.status = if output.is_some() { BuildStatus::Built } else { BuildStatus::Failed };
            if on_result(key, &mut entry.state, output).is_break() {
                break;
            }
        }
    }

    /// Does the work of [`Self::request`] and [`Self::receive`] at once, on all of rayon's threads and with no pool.
    pub(super) fn build_in_parallel<Job: FnOnce() -> Result<Output> + Send>(
        &mut self,
        wanted: impl IntoIterator<Item = (f64, Key)>,
        mut make_job: impl FnMut(Key, &mut State) -> Job,
        mut on_result: impl FnMut(&mut State, Output),
    ) -> Result<()> {
        let mut jobs = Vec::new();
        self.set_wanted(wanted, |_, key, entry| {
            if entry.status.is_pending() {
                entry.status = BuildStatus::Outdated;
                jobs.push((key, make_job(key, &mut entry.state)));
            }
        });
        let outputs: Vec<_> = jobs.into_par_iter().map(|(key, job)| Ok((key, job()?))).collect::<Result<_>>()?;
        for (key, output) in outputs {
            let Some(entry) = self.entries.get_mut(&key) else { continue };
            entry.status = BuildStatus::Built;
            on_result(&mut entry.state, output);
        }
        Ok(())
    }

    /// Cancels the job of each key that is no longer wanted, and removes the key unless `keep` accepts it.
    pub(super) fn evict(&mut self, mut keep: impl FnMut(Key) -> bool, mut on_evicted: impl FnMut(Key, State)) {
        let evicted = self.entries.extract_if(|&key, entry| {
            let is_wanted = entry.last_request == self.request_count;
            if !is_wanted && entry.status.is_pending() {
                entry.status = BuildStatus::Outdated;
            }
            !is_wanted && !keep(key)
        });
        evicted.for_each(|(key, entry)| on_evicted(key, entry.state));
    }

    /// Cancels the job of each key that `is_outdated` accepts, and has the next request build that key again.
    pub(super) fn invalidate(&mut self, mut is_outdated: impl FnMut(Key, &mut State) -> bool) {
        self.settled_at = None;
        for (&key, entry) in &mut self.entries {
            if is_outdated(key, &mut entry.state) {
                entry.status = BuildStatus::Outdated;
            }
        }
    }

    /// Has the next request try again each key whose job failed.
    pub(super) fn retry_failed(&mut self) {
        let failed = self.entries.values_mut().filter(|entry| matches!(entry.status, BuildStatus::Failed));
        failed.for_each(|entry| entry.status = BuildStatus::Outdated);
    }

    pub(super) fn get(&self, key: Key) -> Option<&State> {
        self.entries.get(&key).map(|entry| &entry.state)
    }

    /// The states of all keys that have not been evicted, in no particular order.
    pub(super) fn states(&self) -> impl Iterator<Item = &State> {
        self.entries.values().map(|entry| &entry.state)
    }

    pub(super) fn states_mut(&mut self) -> impl Iterator<Item = &mut State> {
        self.entries.values_mut().map(|entry| &mut entry.state)
    }

    /// The keys that still wait for a result for the current inputs, in no particular order.
    pub(super) fn pending(&self) -> impl Iterator<Item = (Key, &State)> {
        self.entries.iter().filter(|(_, entry)| entry.status.is_pending()).map(|(&key, entry)| (key, &entry.state))
    }

    /// Every key that has not been evicted, with its state and the stage of its job if it has one.
    pub(super) fn entries(&self) -> impl Iterator<Item = (Key, &State, Option<JobStage>)> {
        self.entries.iter().map(|(&key, entry)| match &entry.status {
            BuildStatus::Building(task) => (key, &entry.state, Some(task.stage())),
            _ => (key, &entry.state, None),
        })
    }

    /// Whether a job for `key` is queued or running, or has a result that has not been received.
    pub(super) fn is_building(&self, key: Key) -> bool {
        self.entries.get(&key).is_some_and(|entry| matches!(entry.status, BuildStatus::Building(_)))
    }

    /// The share of the wanted keys whose jobs have ended, from 0 to 1. It is 0 before the first request.
    pub(super) fn progress(&self) -> f32 {
        if self.request_count == 0 {
            return 0.0;
        }
        let wanted = self.entries.values().filter(|entry| entry.last_request == self.request_count);
        1.0 - wanted.filter(|entry| entry.status.is_pending()).count() as f32 / self.wanted.len().max(1) as f32
    }

    /// Replaces the wanted keys, and visits the entry of each, nearest first. Keys at equal distances keep their order.
    fn set_wanted(
        &mut self,
        wanted: impl IntoIterator<Item = (f64, Key)>,
        mut visit: impl FnMut(f64, Key, &mut StreamEntry<State, Output>),
    ) {
        self.request_count += 1;
        self.wanted.clear();
        self.wanted.extend(wanted);
        self.wanted.sort_by(|a, b| a.0.total_cmp(&b.0));
        for &(distance_m, key) in &self.wanted {
            let new_entry = || StreamEntry { state: State::default(), status: BuildStatus::Outdated, last_request: 0 };
            let entry = self.entries.entry(key).or_insert_with(new_entry);
            entry.last_request = self.request_count;
            visit(distance_m, key, entry);
        }
    }
}

#[cfg(test)]
mod tests {
    use anyhow::ensure;

    use super::*;

    /// The state of each key is the latest result of its job.
    type NumberStreamer = Streamer<u32, Option<u32>, u32>;

    /// Requests each key at a distance equal to the key. Its job multiplies it by `factor`, and fails for key 13.
    fn request(streamer: &mut NumberStreamer, pool: &Pool, keys: &[u32], factor: u32) {
        streamer.request(pool, keys.iter().map(|&key| (f64::from(key), key)), |key, _| {
            move || {
                ensure!(key != 13, "unlucky");
                Ok(key * factor)
            }
        });
    }

    fn receive_all(streamer: &mut NumberStreamer, pool: &Pool) -> Vec<Option<u32>> {
        let mut results = Vec::new();
        streamer.receive(pool, ReceiveMode::Block, |_, state, output| {
            *state = output;
            results.push(output);
            ControlFlow::Continue(())
        });
        results
    }

    #[test]
    fn results_arrive_once_and_nearest_first_and_never_from_before_an_invalidation() {
        let (pool, mut streamer) = (Pool::new(1).unwrap(), NumberStreamer::new("multiplying"));
        request(&mut streamer, &pool, &[3, 1, 2], 10);
        streamer.invalidate(|key, _| key == 2);
        request(&mut streamer, &pool, &[3, 1, 2], 100);
        assert_eq!(streamer.progress(), 0.0);
        assert_eq!(receive_all(&mut streamer, &pool), [10, 200, 30].map(Some));
        request(&mut streamer, &pool, &[3, 1, 2], 1000);
        assert_eq!((receive_all(&mut streamer, &pool), streamer.progress()), (vec![], 1.0));
    }

    #[test]
    fn an_unwanted_key_loses_its_job_and_is_evicted_unless_it_is_kept() {
        let (pool, mut streamer) = (Pool::new(1).unwrap(), NumberStreamer::new("multiplying"));
        request(&mut streamer, &pool, &[1, 2], 10);
        receive_all(&mut streamer, &pool);
        request(&mut streamer, &pool, &[3], 10);
        request(&mut streamer, &pool, &[], 10);
        let mut evicted = Vec::new();
        streamer.evict(|key| key != 1, |key, state| evicted.push((key, state)));
        assert_eq!((evicted, streamer.get(2), streamer.is_building(3)), (vec![(1, Some(10))], Some(&Some(20)), false));
        request(&mut streamer, &pool, &[2, 3], 100);
        assert_eq!(receive_all(&mut streamer, &pool), [Some(300)]);
    }

    #[test]
    fn a_failed_job_is_reported_and_runs_again_only_when_retried() {
        let (pool, mut streamer) = (Pool::new(1).unwrap(), NumberStreamer::new("multiplying"));
        for (is_retried, results) in [(false, vec![None]), (false, vec![]), (true, vec![None])] {
            if is_retried {
                streamer.retry_failed();
            }
            request(&mut streamer, &pool, &[13], 1);
            assert_eq!(receive_all(&mut streamer, &pool), results);
            assert_eq!(pool.take_failure().is_some(), !results.is_empty());
        }
    }
}
