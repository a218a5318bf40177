//! Compiles all of a renderer's pipelines at once, on every core.

use std::ops::Deref;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::context::Gpu;

/// A render pipeline, which can be used once its [`PipelineCompiler`] has run.
pub(crate) struct Pipeline(Arc<OnceLock<wgpu::RenderPipeline>>);

/// How far the compiling has come. Any thread may read it.
#[derive(Default)]
pub(crate) struct CompileProgress {
    compiled: AtomicUsize,
    total: AtomicUsize,
    is_cancelled: AtomicBool,
    has_ended: AtomicBool,
}

type CompileJob = Box<dyn FnOnce(&wgpu::Device) + Send>;

#[derive(Default)]
pub(super) struct PipelineCompiler {
    jobs: Mutex<Vec<CompileJob>>,
}

impl Deref for Pipeline {
    type Target = wgpu::RenderPipeline;

    fn deref(&self) -> &wgpu::RenderPipeline {
        self.0.get().expect("a renderer compiles its pipelines before it draws")
    }
}

impl CompileProgress {
    /// Skips the pipelines that have not been started, which leaves the renderer unable to draw.
    pub(crate) fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.has_ended.load(Ordering::Relaxed)
    }

    /// The number of pipelines that are compiled, and the number of all. Both are zero until compiling starts.
    pub(crate) fn counts(&self) -> [usize; 2] {
        [&self.compiled, &self.total].map(|count| count.load(Ordering::Relaxed))
    }
}

impl PipelineCompiler {
    pub(super) fn add(&self, create: impl FnOnce(&wgpu::Device) -> wgpu::RenderPipeline + Send + 'static) -> Pipeline {
        let slot = Arc::<OnceLock<_>>::default();
        let pipeline = Pipeline(Arc::clone(&slot));
        self.lock_jobs().push(Box::new(move |device| drop(slot.set(create(device)))));
        pipeline
    }

    /// Compiles every pipeline that has been added. An invalid shader gives an error and leaves the device usable.
    pub(super) fn run(&self, gpu: &Gpu, progress: &CompileProgress) -> Result<(), wgpu::Error> {
        progress.total.store(self.lock_jobs().len(), Ordering::Relaxed);
        let compile = || {
            // An error scope catches only the errors of its own thread.
            // The platform's own compiler reports its errors as internal ones.
            let scopes =
                [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal].map(|it| gpu.device.push_error_scope(it));
            let jobs = std::iter::from_fn(|| self.lock_jobs().pop());
            for job in jobs.take_while(|_| !progress.is_cancelled.load(Ordering::Relaxed)) {
                job(&gpu.device);
                progress.compiled.fetch_add(1, Ordering::Relaxed);
            }
            scopes
                .into_iter()
                .rev()
                .map(|scope| pollster::block_on(scope.pop()))
                .fold(None, Option::or)
                .map_or(Ok(()), Err)
        };
        let cores =
            std::thread::available_parallelism().ok().filter(|_| !gpu.has_single_context()).map_or(1, usize::from);
        let outcome = std::thread::scope(|scope| {
            let helpers: Vec<_> = (1..cores).map(|_| scope.spawn(compile)).collect();
            let own = compile();
            let outcomes = helpers.into_iter().map(|it| it.join().unwrap_or_else(|it| std::panic::resume_unwind(it)));
            outcomes.fold(own, Result::and)
        });
        progress.has_ended.store(true, Ordering::Relaxed);
        outcome
    }

    fn lock_jobs(&self) -> std::sync::MutexGuard<'_, Vec<CompileJob>> {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
