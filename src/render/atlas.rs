//! Textures cut into slots of one size, so that any number of small pictures are drawn from one bind group.

use super::Gpu;
use super::targets::flat_texture;

/// The texel at its south-west corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Slot(pub [u16; 2]);

/// Every slot has a picture in each of its textures. It grows by rows, and never shrinks.
pub(super) struct Atlas<const N: usize> {
    label: &'static str,
    slot_size: [u32; 2],
    columns: u32,
    rows: u32,
    textures: [wgpu::Texture; N],
    free: Vec<Slot>,
    /// Its views are out of date.
    pub has_grown: bool,
}

impl<const N: usize> Atlas<N> {
    const WIDEST: u32 = 4200;

    pub(super) fn new(gpu: &Gpu, label: &'static str, slot_size: [u32; 2], formats: [wgpu::TextureFormat; N]) -> Self {
        let columns = Self::WIDEST.min(gpu.device.limits().max_texture_dimension_2d) / slot_size[0];
        let textures = formats.map(|format| texture(gpu, label, [1, 1], format));
        Self { label, slot_size, columns, rows: 0, textures, free: Vec::new(), has_grown: false }
    }

    pub(super) fn views(&self) -> [wgpu::TextureView; N] {
        self.textures.each_ref().map(|texture| texture.create_view(&Default::default()))
    }

    /// `None` when the GPU's largest texture is full.
    pub(super) fn store(&mut self, gpu: &Gpu, pictures: [&[u8]; N]) -> Option<Slot> {
        if self.free.is_empty() {
            self.reserve(gpu, (self.rows * self.columns) as usize * 3 / 2 + 1);
        }
        let (slot, [width, height]) = (self.free.pop()?, self.slot_size);
        for (texture, bytes) in self.textures.iter().zip(pictures) {
            let origin = wgpu::Origin3d { x: slot.0[0].into(), y: slot.0[1].into(), z: 0 };
            gpu.queue.write_texture(
                wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
                bytes,
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(bytes.len() as u32 / height), ..Default::default() },
                wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            );
        }
        Some(slot)
    }

    pub(super) fn release(&mut self, slot: Option<Slot>) {
        self.free.extend(slot);
    }

    /// Makes room for so many slots in all, as far as the GPU allows.
    pub(super) fn reserve(&mut self, gpu: &Gpu, slots: usize) {
        let [width, height] = self.slot_size;
        let rows = (slots as u32).div_ceil(self.columns).min(gpu.device.limits().max_texture_dimension_2d / height);
        if rows <= self.rows {
            return;
        }
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        for old in &mut self.textures {
            let new = texture(gpu, self.label, [self.columns * width, rows * height], old.format());
            encoder.copy_texture_to_texture(old.as_image_copy(), new.as_image_copy(), old.size());
            *old = new;
        }
        gpu.queue.submit([encoder.finish()]);
        let slot = |at: u32| Slot([(at % self.columns * width) as u16, (at / self.columns * height) as u16]);
        self.free.extend((self.rows * self.columns..rows * self.columns).rev().map(slot));
        (self.rows, self.has_grown) = (rows, true);
    }
}

fn texture(gpu: &Gpu, label: &str, size: [u32; 2], format: wgpu::TextureFormat) -> wgpu::Texture {
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::COPY_SRC;
    gpu.device.create_texture(&flat_texture(label, size, format, usage))
}
