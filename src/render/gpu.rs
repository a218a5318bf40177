//! Opening the GPU, and hearing of its failures without a panic.

use std::sync::{Arc, OnceLock};

#[derive(Debug, thiserror::Error)]
pub(crate) enum GpuError {
    #[error(
        "no GPU was found: install your card's Vulkan or OpenGL driver, or a software one \
         (on Debian: apt install mesa-vulkan-drivers)"
    )]
    NoAdapter,
    #[error("no GPU that can be used has `{wanted}` in its name; there is {}", found.join(", "))]
    NoSuchAdapter { wanted: String, found: Vec<String> },
    #[error("{adapter} could not be opened: {cause}")]
    NoDevice { adapter: String, cause: String },
    #[error("a picture of {width}x{height} cannot be drawn: on this GPU each side must be from 1 to {limit} pixels")]
    BadSize { width: u32, height: u32, limit: u32 },
    #[error("the GPU failed: {0}")]
    Failed(String),
}

/// What is left out goes by `WGPU_BACKEND` and `WGPU_POWER_PREF`, and else is the fastest.
#[derive(Clone, Default)]
pub(crate) struct GpuChoice {
    pub backends: Option<wgpu::Backends>,
    /// Part of its name, in any case.
    pub adapter: Option<String>,
    /// Optional features to do without, as if the adapter lacked them.
    pub withheld: wgpu::Features,
}

impl GpuChoice {
    pub(crate) fn instance(&self, usual: wgpu::InstanceDescriptor) -> wgpu::Instance {
        wgpu::Instance::new(wgpu::InstanceDescriptor { backends: self.backends.unwrap_or(usual.backends), ..usual })
    }

    /// For drawing offscreen.
    pub(crate) fn headless(&self) -> Result<Gpu, GpuError> {
        Gpu::new(&self.instance(wgpu::InstanceDescriptor::new_without_display_handle_from_env()), None, self)
    }

    fn find(&self, instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<wgpu::Adapter, GpuError> {
        let Some(wanted) = &self.adapter else {
            let options = wgpu::RequestAdapterOptions {
                power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
                compatible_surface: surface,
                ..Default::default()
            };
            let adapter = pollster::block_on(instance.request_adapter(&options));
            return adapter.inspect_err(|error| log::debug!("{error}")).map_err(|_| GpuError::NoAdapter);
        };
        let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        adapters.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
        let found: Vec<String> = adapters.iter().map(name).collect();
        match found.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase())) {
            Some(index) => Ok(adapters.swap_remove(index)),
            None if found.is_empty() => Err(GpuError::NoAdapter),
            None => Err(GpuError::NoSuchAdapter { wanted: wanted.clone(), found }),
        }
    }
}

fn name(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    format!("{} ({:?})", info.name, info.backend)
}

/// Cheap to clone.
#[derive(Clone)]
pub(crate) struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    first_failure: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Timing by pass is done without if the adapter lacks these. Nothing else optional is used.
    const OPTIONAL_FEATURES: wgpu::Features = wgpu::Features::TIMESTAMP_QUERY;

    #[cfg(test)]
    pub(crate) fn headless() -> Result<Self, GpuError> {
        GpuChoice::default().headless()
    }

    pub(crate) fn new(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface>,
        choice: &GpuChoice,
    ) -> Result<Self, GpuError> {
        let adapter = choice.find(instance, surface)?;
        log::debug!("drawing on {}", name(&adapter));
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("switchback"),
            required_features: adapter.features() & (Self::OPTIONAL_FEATURES - choice.withheld),
            // The default limits cap textures below the size of a large screen.
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| GpuError::NoDevice { adapter: adapter.get_info().name, cause: error.to_string() })?;

        // An error tends to repeat every frame, and those after the first are mostly its echoes.
        let first_failure = Arc::<OnceLock<String>>::default();
        let (on_error, on_loss) = (Arc::clone(&first_failure), Arc::clone(&first_failure));
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, cause| drop(on_loss.set(format!("the device was lost: {cause}"))));
        Ok(Self { adapter, device, queue, first_failure })
    }

    /// The adapter's name and backend.
    pub(crate) fn name(&self) -> String {
        name(&self.adapter)
    }

    /// Whether it rasterises on the CPU.
    pub(crate) fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// The first error or loss of the device, if there has been one.
    pub(crate) fn check(&self) -> Result<(), GpuError> {
        self.first_failure.get().map_or(Ok(()), |cause| Err(GpuError::Failed(cause.clone())))
    }

    /// Loses the device, as a sleeping laptop can.
    pub(crate) fn lose(&self) {
        self.device.destroy();
        // The loss is heard of by polling, and is kept for `check`.
        let _ = self.wait();
    }

    /// Blocks until all that was submitted is done: for commands without a window.
    pub(crate) fn wait(&self) -> Result<(), GpuError> {
        let outcome = self.device.poll(wgpu::PollType::wait_indefinitely());
        self.check()?;
        outcome.map(drop).map_err(|error| GpuError::Failed(error.to_string()))
    }
}
