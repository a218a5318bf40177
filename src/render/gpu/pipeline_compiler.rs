//! Compiles all of a renderer's pipelines at once, on every core.

use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::context::Gpu;

/// A render pipeline, which can be used once its [`PipelineCompiler`] has run.
pub(crate) struct Pipeline(Arc<OnceLock<wgpu::RenderPipeline>>);

/// How far the compiling has come. Any thread may read it.
#[derive(Default)]
pub(crate) struct CompileProgress {
    compiled: AtomicUsize,
    total: AtomicUsize,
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
            let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
            for job in std::iter::from_fn(|| self.lock_jobs().pop()) {
                job(&gpu.device);
                progress.compiled.fetch_add(1, Ordering::Relaxed);
            }
            pollster::block_on(scope.pop()).map_or(Ok(()), Err)
        };
        // OpenGL has one context, and a thread that waits too long for it panics.
        let is_serial = gpu.adapter.get_info().backend == wgpu::Backend::Gl;
        let cores = std::thread::available_parallelism().ok().filter(|_| !is_serial).map_or(1, usize::from);
        std::thread::scope(|scope| {
            let helpers: Vec<_> = (1..cores).map(|_| scope.spawn(compile)).collect();
            let own = compile();
            let outcomes = helpers.into_iter().map(|it| it.join().unwrap_or_else(|it| std::panic::resume_unwind(it)));
            outcomes.fold(own, Result::and)
        })
    }

    fn lock_jobs(&self) -> std::sync::MutexGuard<'_, Vec<CompileJob>> {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
