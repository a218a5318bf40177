//! A texture atlas with slots of one size, so that any number of small images can be drawn from one bind group.

use super::context::Gpu;
use super::texture::descriptor_2d;

/// A slot in an atlas, named by the coordinates of its first texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct AtlasSlot(pub [u16; 2]);

/// `N` textures with the same layout of slots: a slot holds one image in each texture. The atlas grows by whole rows of
/// slots, and never shrinks.
pub(crate) struct TextureAtlas<const N: usize> {
    label: &'static str,
    slot_size: [u32; 2],
    columns: u32,
    rows: u32,
    textures: [wgpu::Texture; N],
    free_slots: Vec<AtlasSlot>,
    /// Whether the textures have been replaced by larger ones since `take_has_grown` was last called.
    has_grown: bool,
}

impl<const N: usize> TextureAtlas<N> {
    /// The greatest width of the textures, in texels.
    const MAX_WIDTH: u32 = 4200;

    pub(crate) fn new(gpu: &Gpu, label: &'static str, slot_size: [u32; 2], formats: [wgpu::TextureFormat; N]) -> Self {
        let columns = Self::MAX_WIDTH.min(gpu.device.limits().max_texture_dimension_2d) / slot_size[0];
        let textures = formats.map(|format| create_texture(gpu, label, [1, 1], format));
        Self { label, slot_size, columns, rows: 0, textures, free_slots: Vec::new(), has_grown: false }
    }

    /// Whether the atlas has grown since the last call, which makes its earlier views stale.
    pub(crate) fn take_has_grown(&mut self) -> bool {
        std::mem::take(&mut self.has_grown)
    }

    pub(crate) fn views(&self) -> [wgpu::TextureView; N] {
        self.textures.each_ref().map(|texture| texture.create_view(&Default::default()))
    }

    /// Copies one image into each texture, and returns their slot. Returns `None` if the atlas is full and is as large
    /// as the GPU allows.
    pub(crate) fn insert(&mut self, gpu: &Gpu, images: [&[u8]; N]) -> Option<AtlasSlot> {
        if self.free_slots.is_empty() {
            self.reserve(gpu, (self.rows * self.columns) as usize * 3 / 2 + 1);
        }
        let (slot, [width, height]) = (self.free_slots.pop()?, self.slot_size);
        for (texture, bytes) in self.textures.iter().zip(images) {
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

    pub(crate) fn release(&mut self, slot: Option<AtlasSlot>) {
        self.free_slots.extend(slot);
    }

    /// Grows the atlas to hold `slots` slots in all, or as many as the GPU allows.
    pub(crate) fn reserve(&mut self, gpu: &Gpu, slots: usize) {
        let [width, height] = self.slot_size;
        let rows = (slots as u32).div_ceil(self.columns).min(gpu.device.limits().max_texture_dimension_2d / height);
        if rows <= self.rows {
            return;
        }
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        for old in &mut self.textures {
            let new = create_texture(gpu, self.label, [self.columns * width, rows * height], old.format());
            encoder.copy_texture_to_texture(old.as_image_copy(), new.as_image_copy(), old.size());
            *old = new;
        }
        gpu.queue.submit([encoder.finish()]);
        let slot =
            |index: u32| AtlasSlot([(index % self.columns * width) as u16, (index / self.columns * height) as u16]);
        self.free_slots.extend((self.rows * self.columns..rows * self.columns).rev().map(slot));
        (self.rows, self.has_grown) = (rows, true);
    }
}

fn create_texture(gpu: &Gpu, label: &str, size: [u32; 2], format: wgpu::TextureFormat) -> wgpu::Texture {
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::COPY_SRC;
    gpu.device.create_texture(&descriptor_2d(label, size, format, usage))
}
