//! The choice between running a tick's independent jobs on the calling thread and sharing them out.

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::Yield;
use rayon::iter::{ParallelBridge, ParallelIterator};

/// The result of a tick is the same with either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TickThreads {
    One,
    /// All the threads of the current rayon pool.
    All,
}

impl TickThreads {
    #[inline]
    pub(super) fn for_each<T: Send>(self, jobs: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync + Send) {
        match self {
            Self::One => jobs.for_each(work),
            Self::All => jobs.par_bridge().for_each(work),
        }
    }
}

/// Runs `work` on one of rayon's threads while the others keep looking for jobs. They would otherwise fall asleep during
/// each phase that cannot be shared, and waking them takes as long as a small phase.
pub(super) fn with_threads_awake(work: impl FnOnce() + Send) {
    /// Lets the other threads go even if `work` panics.
    struct SetOnDrop<'a>(&'a AtomicBool);
    impl Drop for SetOnDrop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }
    let is_done = &AtomicBool::new(false);
    rayon::scope(|scope| {
        let (owner, _guard) = (rayon::current_thread_index(), SetOnDrop(is_done));
        for _ in 1..rayon::current_num_threads() {
            scope.spawn(move |_| {
                while rayon::current_thread_index() != owner && !is_done.load(Ordering::Relaxed) {
                    if rayon::yield_now() != Some(Yield::Executed) {
                        std::thread::yield_now();
                    }
                }
            });
        }
        work();
    });
}
