//! Opens the GPU, and records its failures so that they never cause a panic.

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
    #[error("wgpu cannot draw with this OpenGL driver ({0}): install your card's Vulkan driver, and use that")]
    UnusableOpenGl(String),
    #[error("a picture of {width}x{height} cannot be drawn: on this GPU each side must be from 1 to {limit} pixels")]
    BadSize { width: u32, height: u32, limit: u32 },
    #[error("the GPU failed: {0}")]
    Failed(String),
}

/// The user's choice of GPU. Where the user has not chosen, `WGPU_BACKEND` and `WGPU_POWER_PREF` decide, and without
/// those the fastest GPU is taken.
#[derive(Clone, Default)]
pub(crate) struct GpuChoice {
    pub backends: Option<wgpu::Backends>,
    /// Text that the adapter's name must contain, in upper or lower case.
    pub adapter: Option<String>,
    /// The optional features that are not requested, as if the adapter lacked them.
    #[cfg(feature = "fault-injection")]
    pub disabled_features: wgpu::Features,
}

impl GpuChoice {
    /// Creates a wgpu instance from `defaults`, limited to the chosen backends.
    pub(crate) fn instance(&self, defaults: wgpu::InstanceDescriptor) -> wgpu::Instance {
        wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: self.backends.unwrap_or(defaults.backends),
            // The renderer writes its own indirect draws, and checking them would add a compute pass to every render
            // pass.
            flags: (defaults.flags - wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL).with_env(),
            ..defaults
        })
    }

    /// Opens the chosen GPU without a window, for drawing offscreen.
    pub(crate) fn headless(&self) -> Result<Gpu, GpuError> {
        Gpu::new(&self.instance(wgpu::InstanceDescriptor::new_without_display_handle_from_env()), None, self)
    }

    fn find_adapter(
        &self,
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface>,
    ) -> Result<wgpu::Adapter, GpuError> {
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
        let found: Vec<String> = adapters.iter().map(adapter_name).collect();
        match found.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase())) {
            Some(index) => Ok(adapters.swap_remove(index)),
            None if found.is_empty() => Err(GpuError::NoAdapter),
            None => Err(GpuError::NoSuchAdapter { wanted: wanted.clone(), found }),
        }
    }
}

fn adapter_name(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    format!("{} ({:?})", info.name, info.backend)
}

/// Whether wgpu 30 would leave every texture unbound. If OpenGL has compute shaders, it counts on GLSL to bind them,
/// which GLSL does only from 4.2. NVIDIA's driver gives it such a context.
fn binds_no_resources(adapter: &wgpu::Adapter) -> bool {
    let info = adapter.get_info();
    info.backend == wgpu::Backend::Gl
        && ["3.", "4.0", "4.1"].iter().any(|version| info.driver_info.starts_with(version))
        && adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
}

/// An open GPU: its adapter, its device and its queue. A clone is cheap, and refers to the same device.
#[derive(Clone)]
pub(crate) struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Whether one call can issue many draws from a buffer, each with instances of its own.
    pub has_multi_draw: bool,
    first_failure: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Without timestamps, passes are not timed. Without a first instance in indirect draws, each draw is a call.
    const OPTIONAL_FEATURES: wgpu::Features =
        wgpu::Features::TIMESTAMP_QUERY.union(wgpu::Features::INDIRECT_FIRST_INSTANCE);

    #[cfg(test)]
    pub(crate) fn headless() -> Result<Self, GpuError> {
        GpuChoice::default().headless()
    }

    pub(crate) fn new(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface>,
        choice: &GpuChoice,
    ) -> Result<Self, GpuError> {
        let adapter = choice.find_adapter(instance, surface)?;
        log::debug!("drawing on {}", adapter_name(&adapter));
        if binds_no_resources(&adapter) {
            return Err(GpuError::UnusableOpenGl(adapter.get_info().driver_info));
        }
        let features = adapter.features() & Self::OPTIONAL_FEATURES;
        #[cfg(feature = "fault-injection")]
        let features = features - choice.disabled_features;
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("switchback"),
            required_features: features,
            // The default limits cap textures below the size of a large screen.
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| GpuError::NoDevice { adapter: adapter.get_info().name, cause: error.to_string() })?;

        // Only the first failure is kept, because an error tends to repeat every frame and to cause further errors.
        let first_failure = Arc::<OnceLock<String>>::default();
        let (on_error, on_loss) = (Arc::clone(&first_failure), Arc::clone(&first_failure));
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, cause| drop(on_loss.set(format!("the device was lost: {cause}"))));
        let has_multi_draw = features.contains(wgpu::Features::INDIRECT_FIRST_INSTANCE)
            && adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::INDIRECT_EXECUTION);
        Ok(Self { adapter, device, queue, has_multi_draw, first_failure })
    }

    /// The adapter's name and backend.
    pub(crate) fn name(&self) -> String {
        adapter_name(&self.adapter)
    }

    /// Whether the adapter is a software rasteriser, which runs on the CPU.
    pub(crate) fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Whether only one thread at a time can use the device, as on OpenGL. A thread that waits too long panics.
    pub(crate) fn has_single_context(&self) -> bool {
        self.adapter.get_info().backend == wgpu::Backend::Gl
    }

    pub(crate) fn record_failure(&self, error: &wgpu::Error) {
        drop(self.first_failure.set(error.to_string()));
    }

    /// Returns the first error or device loss, if there has been one.
    pub(crate) fn check_for_failure(&self) -> Result<(), GpuError> {
        self.first_failure.get().map_or(Ok(()), |cause| Err(GpuError::Failed(cause.clone())))
    }

    /// Destroys the device, to simulate the device loss that a sleeping laptop can cause.
    #[cfg(any(test, feature = "fault-injection"))]
    pub(crate) fn simulate_device_loss(&self) {
        self.device.destroy();
        // Polling delivers the device-lost callback, which records the loss as the GPU's failure.
        let _ = self.wait_until_idle();
    }

    /// Blocks until the GPU has finished all submitted work. The window's frame loop must not call it.
    pub(crate) fn wait_until_idle(&self) -> Result<(), GpuError> {
        self.wait_for(None)
    }

    /// Blocks until the GPU has finished a submission, or else the latest one.
    pub(crate) fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<(), GpuError> {
        let outcome = self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        self.check_for_failure()?;
        outcome.map(drop).map_err(|error| GpuError::Failed(error.to_string()))
    }
}
