//! A render target without a window, whose pixels can be read back.

use super::context::{Gpu, GpuError};
use super::texture::descriptor_2d;

/// The render target of screenshots and tests.
pub(crate) struct Offscreen {
    texture: wgpu::Texture,
    pub view: wgpu::TextureView,
}

impl Offscreen {
    /// The default format. It is not an sRGB format, so the shaders encode sRGB themselves, which is what egui prefers.
    pub(crate) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    pub(crate) fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self, GpuError> {
        Self::with_format(gpu, size, Self::FORMAT)
    }

    /// Creates a target for a renderer that was made for a window. `format` must be RGBA or BGRA, with one byte a
    /// channel.
    pub(crate) fn with_format(
        gpu: &Gpu,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
    ) -> Result<Self, GpuError> {
        let limit = gpu.device.limits().max_texture_dimension_2d;
        if ![width, height].iter().all(|side| (1..=limit).contains(side)) {
            return Err(GpuError::BadSize { width, height, limit });
        }
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let descriptor = descriptor_2d("offscreen", [width, height], format, usage);
        let texture = gpu.device.create_texture(&descriptor);
        gpu.check_for_failure()?;
        Ok(Self { view: texture.create_view(&Default::default()), texture })
    }

    /// Reads the image back as RGBA bytes, row by row from the top. Blocks until the GPU is done.
    pub(crate) fn read(&self, gpu: &Gpu) -> Result<Vec<u8>, GpuError> {
        let row_bytes = self.texture.width() * 4;
        let padded_row_bytes = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("read-back"),
            size: u64::from(padded_row_bytes) * u64::from(self.texture.height()),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        gpu.check_for_failure()?;
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded_row_bytes), ..Default::default() };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(self.texture.as_image_copy(), destination, self.texture.size());
        gpu.queue.submit([encoder.finish()]);
        // The callback ignores a failure to map, because `get_mapped_range` reports it.
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        gpu.wait_until_idle()?;
        let padded = buffer.get_mapped_range(..).map_err(|error| GpuError::Failed(error.to_string()))?;
        let mut pixels: Vec<u8> =
            padded.chunks(padded_row_bytes as usize).flat_map(|row| &row[..row_bytes as usize]).copied().collect();
        if self.texture.format().remove_srgb_suffix() == wgpu::TextureFormat::Bgra8Unorm {
            pixels.chunks_exact_mut(4).for_each(|pixel| pixel.swap(0, 2));
        }
        Ok(pixels)
    }
}
