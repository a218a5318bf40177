//! The choice between running a tick's independent jobs on the calling thread and sharing them out.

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
