//! The pool of worker threads, fed by crossbeam channels.
//!
//! Every job has a [`Task`], through which its result comes back. Dropping the task cancels the job, so a result that
//! nobody wants any more can never arrive. Nothing here blocks the caller, except [`Task::wait`].

use std::any::Any;
use std::cell::{Cell, OnceCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Instant;
use std::{io, thread};

use crossbeam_channel::{Receiver, Sender, TryRecvError, bounded, select_biased, unbounded};

use crate::timing::{TraceSpan, TraceTrack};

/// The most timings of finished jobs that are kept for [`Pool::take_spans`].
const SPANS_KEPT: usize = 4096;

/// A job panicked, or the pool shut down before the job ran.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a worker failed while {job}: {cause}")]
pub(crate) struct JobError {
    job: &'static str,
    cause: String,
}

/// The cancellation flag and the priority that a job shares with its task. A long job should check it between steps.
#[derive(Debug, Default)]
pub(crate) struct JobControl {
    cancelled: AtomicBool,
    has_started: AtomicBool,
    /// The job's distance in metres, as the bits of a non-negative f32. Such bits sort in the same order as the number.
    distance_bits: AtomicU32,
}

impl JobControl {
    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }
}

struct Job {
    name: &'static str,
    control: Arc<JobControl>,
    run: Box<dyn FnOnce(&JobControl) + Send>,
}

struct JobQueue {
    sender: Sender<Job>,
    receiver: Receiver<Job>,
}

impl JobQueue {
    fn new() -> Self {
        let (sender, receiver) = unbounded();
        Self { sender, receiver }
    }

    fn push(&self, job: Job) {
        // Sending fails only when there is no receiver, and the queue holds a receiver.
        let _ = self.sender.send(job);
    }
}

/// Worker threads with two queues: urgent jobs, and jobs that run in order of their distance from the camera.
pub(crate) struct Pool {
    workers: usize,
    urgent: JobQueue,
    by_distance: JobQueue,
    spans: Receiver<TraceSpan>,
    /// The rayon threads of [`Self::limit_parallelism`]. They start on first use, and are `None` if they cannot start.
    rayon_threads: OnceCell<Option<Arc<rayon::ThreadPool>>>,
    /// The first failure that was logged since [`Self::take_failure`] was last called.
    failure: Cell<Option<anyhow::Error>>,
    /// The number of coming jobs by distance that are to panic.
    #[cfg(any(test, feature = "fault-injection"))]
    injected_panics: Cell<u32>,
}

impl Pool {
    /// Starts `workers` threads, or one thread if `workers` is zero.
    pub(crate) fn new(workers: usize) -> io::Result<Self> {
        let (done, spans) = bounded(SPANS_KEPT);
        let pool = Self {
            workers: workers.max(1),
            urgent: JobQueue::new(),
            by_distance: JobQueue::new(),
            spans,
            failure: Cell::new(None),
            rayon_threads: OnceCell::new(),
            #[cfg(any(test, feature = "fault-injection"))]
            injected_panics: Cell::new(0),
        };
        for track in (0..pool.workers as u16).map(TraceTrack::Worker) {
            let (queues, done) = ([pool.urgent.receiver.clone(), pool.by_distance.receiver.clone()], done.clone());
            thread::Builder::new().name(track.to_string()).spawn(move || run_worker(track, &queues, &done))?;
        }
        Ok(pool)
    }

    /// Runs a job before any job that is queued by distance. `name` completes "a worker failed while ...".
    pub(crate) fn spawn<T: Send + 'static>(
        &self,
        name: &'static str,
        job: impl FnOnce(&JobControl) -> T + Send + 'static,
    ) -> Task<T> {
        Task::queued_on(&self.urgent, name, job)
    }

    /// Adds a job to the back of the queue by distance. [`Self::sort_nearest_first`] moves the job to its proper place.
    pub(crate) fn spawn_by_distance<T: Send + 'static>(
        &self,
        name: &'static str,
        distance_m: f64,
        job: impl FnOnce(&JobControl) -> T + Send + 'static,
    ) -> Task<T> {
        #[cfg(any(test, feature = "fault-injection"))]
        let must_panic = self.injected_panics.replace(self.injected_panics.get().saturating_sub(1)) > 0;
        let task = Task::queued_on(&self.by_distance, name, move |control| {
            #[cfg(any(test, feature = "fault-injection"))]
            assert!(!must_panic, "an injected fault");
            job(control)
        });
        task.set_distance(distance_m);
        task
    }

    /// Wraps a job that uses rayon, so that all such jobs together use no more threads than the pool has workers.
    pub(crate) fn limit_parallelism<T: Send, F: FnOnce() -> T + Send>(
        &self,
        job: F,
    ) -> impl FnOnce() -> T + Send + use<T, F> {
        let start =
            || self.log_failure(rayon::ThreadPoolBuilder::new().num_threads(self.workers).build().map(Arc::new));
        let threads = self.rayon_threads.get_or_init(start).clone();
        move || match threads {
            Some(threads) => threads.install(job),
            None => job(),
        }
    }

    /// Unwraps a result that the world can do without. A failure is logged, and is kept for [`Self::take_failure`].
    pub(crate) fn log_failure<T>(&self, outcome: Result<T, impl Into<anyhow::Error>>) -> Option<T> {
        let keep = |error: anyhow::Error| {
            log::error!("{error:#}");
            self.failure.set(self.failure.take().or(Some(error)));
        };
        outcome.map_err(Into::into).map_err(keep).ok()
    }

    /// Takes the first failure that has been logged since the last call.
    pub(crate) fn take_failure(&self) -> Option<anyhow::Error> {
        self.failure.take()
    }

    /// Makes the next jobs by distance panic, so that a test can show that the world survives them.
    #[cfg(any(test, feature = "fault-injection"))]
    pub(crate) fn inject_panics(&self, jobs: u32) {
        self.injected_panics.set(jobs);
    }

    /// Has a worker drop a large value, so that the main thread does not spend time freeing it.
    pub(crate) fn discard(&self, value: impl Send + 'static) {
        // Dropping the task cancels the job, and the worker that finds the cancelled job drops the value with it.
        drop(self.spawn("freeing memory", move |_| drop(value)));
    }

    /// Sorts the queue by distance, nearest first, and removes the cancelled jobs from it.
    pub(crate) fn sort_nearest_first(&self) {
        let mut jobs: Vec<Job> =
            self.by_distance.receiver.try_iter().filter(|job| !job.control.is_cancelled()).collect();
        jobs.sort_by_cached_key(|job| job.control.distance_bits.load(Relaxed));
        jobs.into_iter().for_each(|job| self.by_distance.push(job));
    }

    /// Takes the timings of the jobs that have ended since the last call.
    pub(crate) fn take_spans(&self) -> impl Iterator<Item = TraceSpan> {
        self.spans.try_iter()
    }

    /// The number of jobs that have not started.
    pub(crate) fn queued(&self) -> usize {
        self.urgent.receiver.len() + self.by_distance.receiver.len()
    }
}

impl Drop for Pool {
    /// Workers are not joined: each ends by itself after its current job, so quitting never waits for a worker.
    fn drop(&mut self) {
        self.urgent.receiver.try_iter().chain(self.by_distance.receiver.try_iter()).for_each(drop);
    }
}

fn run_worker(track: TraceTrack, [urgent, by_distance]: &[Receiver<Job>; 2], done: &Sender<TraceSpan>) {
    while let Ok(job) = select_biased! { recv(urgent) -> job => job, recv(by_distance) -> job => job } {
        if !job.control.is_cancelled() {
            job.control.has_started.store(true, Relaxed);
            let start = Instant::now();
            (job.run)(&job.control);
            // A full channel means that nobody collects the timings, so this timing can be lost.
            let _ = done.try_send(TraceSpan { track, name: job.name, start, duration: start.elapsed() });
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum JobStage {
    Queued,
    Running,
    /// The result is ready to be taken.
    Finished,
}

/// The handle through which a job's result arrives.
#[must_use = "dropping a task cancels its job"]
pub(crate) struct Task<T> {
    name: &'static str,
    control: Arc<JobControl>,
    result: Receiver<thread::Result<T>>,
}

impl<T: Send + 'static> Task<T> {
    fn queued_on(queue: &JobQueue, name: &'static str, job: impl FnOnce(&JobControl) -> T + Send + 'static) -> Self {
        let (sender, result) = bounded(1);
        let control = Arc::<JobControl>::default();
        let run = Box::new(move |control: &JobControl| {
            // Sending fails only if the task has been dropped, and then nobody wants the result.
            let _ = sender.send(catch_unwind(AssertUnwindSafe(|| job(control))));
        });
        queue.push(Job { name, control: Arc::clone(&control), run });
        Self { name, control, result }
    }

    /// Changes the job's priority, which takes effect at the next [`Pool::sort_nearest_first`].
    pub(crate) fn set_distance(&self, distance_m: f64) {
        self.control.distance_bits.store((distance_m.max(0.0) as f32).to_bits(), Relaxed);
    }

    pub(crate) fn stage(&self) -> JobStage {
        match (self.result.is_empty(), self.control.has_started.load(Relaxed)) {
            (false, _) => JobStage::Finished,
            (true, true) => JobStage::Running,
            (true, false) => JobStage::Queued,
        }
    }

    /// Takes the result, or returns `None` while the job is queued or running. The result can be taken only once.
    pub(crate) fn poll(&self) -> Option<Result<T, JobError>> {
        match self.result.try_recv() {
            Err(TryRecvError::Empty) => None,
            outcome => Some(self.to_result(outcome.ok())),
        }
    }

    /// Blocks until the job has ended, and takes its result. A window that is open must not call this.
    pub(crate) fn wait(&self) -> Result<T, JobError> {
        self.to_result(self.result.recv().ok())
    }

    fn to_result(&self, outcome: Option<thread::Result<T>>) -> Result<T, JobError> {
        let error = |cause: &str| JobError { job: self.name, cause: cause.into() };
        outcome.ok_or_else(|| error("the workers were shut down"))?.map_err(|panic| error(panic_message(&*panic)))
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.control.cancelled.store(true, Relaxed);
    }
}

fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("it panicked")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Makes a pool whose only worker is blocked until the returned sender is dropped.
    fn blocked_pool() -> (Pool, Task<()>, Sender<()>) {
        let pool = Pool::new(1).unwrap();
        let (release, gate) = bounded(0);
        let holder = pool.spawn("waiting", move |_| while gate.recv().is_ok() {});
        release.send(()).unwrap();
        (pool, holder, release)
    }

    #[test]
    fn urgent_jobs_run_first_then_the_nearest_and_cancelled_jobs_never() {
        let (pool, _holder, release) = blocked_pool();
        let (log, order) = unbounded();
        let job = |label: &'static str| {
            let log = log.clone();
            move |_: &JobControl| log.send(label).unwrap()
        };
        let [far, cancelled, approached, near] =
            [("far", 900.0), ("cancelled", 1.0), ("approached", 5e3), ("near", 30.0)]
                .map(|(label, distance_m)| pool.spawn_by_distance("logging", distance_m, job(label)));
        approached.set_distance(100.0);
        pool.sort_nearest_first();
        drop(cancelled);
        let _urgent = pool.spawn("logging", job("urgent"));
        assert!(near.poll().is_none());
        drop(release);
        far.wait().unwrap();
        assert_eq!(order.try_iter().collect::<Vec<_>>(), ["urgent", "near", "approached", "far"]);
    }

    #[test]
    fn a_panic_is_reported_and_the_worker_lives_on() {
        let pool = Pool::new(1).unwrap();
        let error = pool.spawn::<()>("dividing", |_| panic!("by zero")).wait().unwrap_err();
        assert_eq!(error.to_string(), "a worker failed while dividing: by zero");
        assert_eq!(pool.spawn("adding", |_| 2 + 2).wait(), Ok(4));
    }

    #[test]
    fn shutting_down_waits_for_no_job_and_leaves_no_task_hanging() {
        let (pool, _holder, _release) = blocked_pool();
        let queued = pool.spawn("queueing", |_| ());
        drop(pool);
        assert!(queued.wait().is_err());
    }
}
