//! The quality presets. `docs/light.md` lists what each preset draws.

use crate::terrain::LodQuality;

/// A graphics quality preset. Shaders see it as the constant `QUALITY`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Quality {
    /// The preset for a software rasteriser: coarser terrain, fewer shadows and no anti-aliasing.
    Low,
    /// The preset for an integrated GPU.
    Medium,
    /// The preset for a discrete GPU.
    High,
}

impl Quality {
    pub(crate) const ALL: [Self; 3] = [Self::Low, Self::Medium, Self::High];

    /// The highest preset that should keep a window responsive, judged by the type of the GPU.
    pub(crate) fn for_window(gpu: &super::gpu::Gpu) -> Self {
        match gpu.adapter.get_info().device_type {
            wgpu::DeviceType::Cpu => Self::Low,
            wgpu::DeviceType::DiscreteGpu => Self::High,
            wgpu::DeviceType::IntegratedGpu | wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => Self::Medium,
        }
    }

    /// The detail at which the terrain and the tiles are streamed for this preset.
    pub(crate) fn detail(self) -> LodQuality {
        match self {
            Self::Low => LodQuality::Coarse,
            Self::Medium => LodQuality::Medium,
            Self::High => LodQuality::Fine,
        }
    }
}
