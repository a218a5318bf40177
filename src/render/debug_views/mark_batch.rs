//! The GPU buffers of marks that were made together, for one position of the camera.

use glam::Vec3;

use super::mark_builder::{DebugLine, DebugQuad, MarkBuilder};
use crate::render::camera::Camera;
use crate::render::frustum::Frustum;
use crate::render::gpu::{Gpu, InstanceBuffer, QUAD_VERTICES};

pub(crate) struct MarkBatch {
    pub quads: InstanceBuffer<DebugQuad>,
    pub lines: InstanceBuffer<DebugLine>,
    /// For each vertex of a mark, the position of the batch's camera relative to the frame's. It is empty while hidden.
    pub offset: InstanceBuffer<Vec3>,
    pub(super) camera: Camera,
}

impl MarkBatch {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self {
            quads: InstanceBuffer::new(gpu, "debug quads"),
            lines: InstanceBuffer::new(gpu, "debug lines"),
            offset: InstanceBuffer::new(gpu, "debug offset"),
            camera: Camera::default(),
        }
    }

    pub(super) fn rebuild(&mut self, gpu: &Gpu, camera: Camera, frustum: Frustum, draw: impl FnOnce(&mut MarkBuilder)) {
        self.camera = camera;
        self.quads.items.clear();
        self.lines.items.clear();
        draw(&mut MarkBuilder::new(camera, frustum, &mut self.quads.items, &mut self.lines.items));
        self.quads.upload(gpu);
        self.lines.upload(gpu);
    }

    /// Shows the marks to `camera` until they are hidden.
    pub(super) fn show(&mut self, gpu: &Gpu, camera: Camera) {
        if !(self.quads.items.is_empty() && self.lines.items.is_empty()) {
            self.offset.items.resize(QUAD_VERTICES as usize, camera.relative(self.camera.position));
            self.offset.upload(gpu);
        }
    }

    pub(super) fn hide(&mut self) {
        self.offset.items.clear();
    }

    pub(super) fn is_shown(&self) -> bool {
        !self.offset.items.is_empty()
    }
}
