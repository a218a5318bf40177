//! Worker threads fed by crossbeam channels.
//!
//! Every job has a [`Task`], through which its result comes back. Dropping the task cancels the job, so a result that
//! nobody wants any more can never arrive. Nothing here blocks the caller, except [`Task::wait`].

use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Instant;
use std::{io, thread};

use crossbeam_channel::{Receiver, Sender, TryRecvError, bounded, select_biased, unbounded};

use crate::timing::{Span, Track};

/// The times of so many finished jobs are kept until someone asks for them.
const SPANS_KEPT: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a worker failed while {job}: {cause}")]
pub(crate) struct JobError {
    job: &'static str,
    cause: String,
}

/// What a job and its task share. A long job should look at it between steps.
#[derive(Debug, Default)]
pub(crate) struct Ticket {
    cancelled: AtomicBool,
    /// The bits of an f32 that is not negative, which sort as it does.
    distance_bits: AtomicU32,
}

impl Ticket {
    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }
}

struct Job {
    name: &'static str,
    ticket: Arc<Ticket>,
    run: Box<dyn FnOnce(&Ticket) + Send>,
}

struct Queue {
    sender: Sender<Job>,
    receiver: Receiver<Job>,
}

impl Queue {
    fn new() -> Self {
        let (sender, receiver) = unbounded();
        Self { sender, receiver }
    }

    fn push(&self, job: Job) {
        // Sending fails only when there is no receiver, and this holds one.
        let _ = self.sender.send(job);
    }
}

pub(crate) struct Pool {
    urgent: Queue,
    by_distance: Queue,
    spans: Receiver<Span>,
    /// The first that was excused, until it is taken.
    failure: Cell<Option<anyhow::Error>>,
    /// So many of the next jobs by distance are to panic.
    spoiled: Cell<u32>,
}

impl Pool {
    /// Starts at least one thread.
    pub(crate) fn new(workers: usize) -> io::Result<Self> {
        let (done, spans) = bounded(SPANS_KEPT);
        let pool = Self {
            urgent: Queue::new(),
            by_distance: Queue::new(),
            spans,
            failure: Cell::new(None),
            spoiled: Cell::new(0),
        };
        for track in (0..workers.max(1) as u16).map(Track::Worker) {
            let (queues, done) = ([pool.urgent.receiver.clone(), pool.by_distance.receiver.clone()], done.clone());
            thread::Builder::new().name(track.to_string()).spawn(move || work(track, &queues, &done))?;
        }
        Ok(pool)
    }

    /// Runs a job before any that is queued by distance. `name` completes "a worker failed while ...".
    pub(crate) fn spawn<T: Send + 'static>(
        &self,
        name: &'static str,
        job: impl FnOnce(&Ticket) -> T + Send + 'static,
    ) -> Task<T> {
        Task::queued_on(&self.urgent, name, job)
    }

    /// Queues a job behind the others, until [`Self::sort_nearest_first`] moves it.
    pub(crate) fn spawn_by_distance<T: Send + 'static>(
        &self,
        name: &'static str,
        distance_m: f64,
        job: impl FnOnce(&Ticket) -> T + Send + 'static,
    ) -> Task<T> {
        let is_spoiled = self.spoiled.replace(self.spoiled.get().saturating_sub(1)) > 0;
        let task = Task::queued_on(&self.by_distance, name, move |ticket| {
            assert!(!is_spoiled, "an injected fault");
            job(ticket)
        });
        task.set_distance(distance_m);
        task
    }

    /// For a result that the world can do without. A failure is logged, and kept for [`Self::take_failure`].
    pub(crate) fn excuse<T>(&self, outcome: Result<T, impl Into<anyhow::Error>>) -> Option<T> {
        let keep = |error: anyhow::Error| {
            log::error!("{error:#}");
            self.failure.set(self.failure.take().or(Some(error)));
        };
        outcome.map_err(Into::into).map_err(keep).ok()
    }

    pub(crate) fn take_failure(&self) -> Option<anyhow::Error> {
        self.failure.take()
    }

    /// Makes the next jobs by distance panic, to show that the world outlives them.
    pub(crate) fn spoil(&self, jobs: u32) {
        self.spoiled.set(jobs);
    }

    /// Has a worker free something large.
    pub(crate) fn discard(&self, value: impl Send + 'static) {
        // A cancelled job is dropped by the worker that finds it.
        drop(self.spawn("freeing memory", move |_| drop(value)));
    }

    /// Takes back the jobs that have not started, and queues again those that are still wanted.
    pub(crate) fn sort_nearest_first(&self) {
        let mut jobs: Vec<Job> =
            self.by_distance.receiver.try_iter().filter(|job| !job.ticket.is_cancelled()).collect();
        jobs.sort_by_cached_key(|job| job.ticket.distance_bits.load(Relaxed));
        jobs.into_iter().for_each(|job| self.by_distance.push(job));
    }

    /// The jobs that have ended since the last call.
    pub(crate) fn take_spans(&self) -> impl Iterator<Item = Span> {
        self.spans.try_iter()
    }

    /// Jobs that have not started.
    pub(crate) fn queued(&self) -> usize {
        self.urgent.receiver.len() + self.by_distance.receiver.len()
    }
}

impl Drop for Pool {
    /// Workers are not joined: each ends by itself after the job in hand, so quitting never waits for one.
    fn drop(&mut self) {
        self.urgent.receiver.try_iter().chain(self.by_distance.receiver.try_iter()).for_each(drop);
    }
}

fn work(track: Track, [urgent, by_distance]: &[Receiver<Job>; 2], done: &Sender<Span>) {
    while let Ok(job) = select_biased! { recv(urgent) -> job => job, recv(by_distance) -> job => job } {
        if !job.ticket.is_cancelled() {
            let start = Instant::now();
            (job.run)(&job.ticket);
            // If there is no room, nobody is watching.
            let _ = done.try_send(Span { track, name: job.name, start, duration: start.elapsed() });
        }
    }
}

/// A job's result, to come.
#[must_use = "dropping a task cancels its job"]
pub(crate) struct Task<T> {
    name: &'static str,
    ticket: Arc<Ticket>,
    result: Receiver<thread::Result<T>>,
}

impl<T: Send + 'static> Task<T> {
    fn queued_on(queue: &Queue, name: &'static str, job: impl FnOnce(&Ticket) -> T + Send + 'static) -> Self {
        let (sender, result) = bounded(1);
        let ticket = Arc::<Ticket>::default();
        let run = Box::new(move |ticket: &Ticket| {
            // With the task gone there is nobody to tell.
            let _ = sender.send(catch_unwind(AssertUnwindSafe(|| job(ticket))));
        });
        queue.push(Job { name, ticket: Arc::clone(&ticket), run });
        Self { name, ticket, result }
    }

    pub(crate) fn set_distance(&self, distance_m: f64) {
        self.ticket.distance_bits.store((distance_m.max(0.0) as f32).to_bits(), Relaxed);
    }

    /// `None` while the job is queued or running. After any other answer the task is spent.
    pub(crate) fn poll(&self) -> Option<Result<T, JobError>> {
        match self.result.try_recv() {
            Err(TryRecvError::Empty) => None,
            outcome => Some(self.explain(outcome.ok())),
        }
    }

    /// Blocks: for commands without a window.
    pub(crate) fn wait(self) -> Result<T, JobError> {
        self.explain(self.result.recv().ok())
    }

    fn explain(&self, outcome: Option<thread::Result<T>>) -> Result<T, JobError> {
        let error = |cause: &str| JobError { job: self.name, cause: cause.into() };
        outcome.ok_or_else(|| error("the workers were shut down"))?.map_err(|panic| error(panic_message(&*panic)))
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.ticket.cancelled.store(true, Relaxed);
    }
}

fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("it panicked")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A pool whose one worker is held until the sender is dropped.
    fn held_pool() -> (Pool, Task<()>, Sender<()>) {
        let pool = Pool::new(1).unwrap();
        let (release, gate) = bounded(0);
        let holder = pool.spawn("waiting", move |_| while gate.recv().is_ok() {});
        release.send(()).unwrap();
        (pool, holder, release)
    }

    #[test]
    fn urgent_jobs_run_first_then_the_nearest_and_cancelled_ones_never() {
        let (pool, _holder, release) = held_pool();
        let (log, order) = unbounded();
        let job = |label: &'static str| {
            let log = log.clone();
            move |_: &Ticket| log.send(label).unwrap()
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
        let (pool, _holder, _release) = held_pool();
        let queued = pool.spawn("queueing", |_| ());
        drop(pool);
        assert!(queued.wait().is_err());
    }
}
