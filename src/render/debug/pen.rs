//! What debug views draw with: round-ended strokes of a width in pixels, between points of the world.

use bytemuck::{Pod, Zeroable};
use glam::{BVec3, DVec3, Vec3};

use crate::render::Camera;
use crate::render::frustum::Frustum;
use crate::roads::Network;
use crate::roads::network::Path;

/// sRGB and opacity.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ink([u8; 4]);

impl Ink {
    pub(super) const WHITE: Self = Self([255, 255, 255, 255]);
    pub(super) const BLUE: Self = Self([60, 200, 255, 255]);
    pub(super) const GREEN: Self = Self([90, 240, 130, 255]);
    pub(super) const AMBER: Self = Self([255, 196, 40, 255]);
    pub(super) const RED: Self = Self([255, 64, 64, 255]);
    pub(super) const PINK: Self = Self([255, 70, 200, 255]);
    pub(super) const VIOLET: Self = Self([170, 130, 255, 255]);

    /// The share is held between 0 and 1.
    pub(super) fn toward(self, other: Self, share: f32) -> Self {
        let mix = |from: f32, to: f32| (from + (to - from) * share.clamp(0.0, 1.0)) as u8;
        Self(std::array::from_fn(|part| mix(self.0[part].into(), other.0[part].into())))
    }

    pub(super) fn faded(self, opacity: f32) -> Self {
        let [red, green, blue, alpha] = self.0;
        Self([red, green, blue, (f32::from(alpha) * opacity) as u8])
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Stroke {
    from: Vec3,
    width_px: f32,
    to: Vec3,
    ink: [u8; 4],
}

impl Stroke {
    pub(super) const ATTRIBUTES: [wgpu::VertexAttribute; 3] =
        wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x3, 2 => Unorm8x4];
}

pub(super) struct Pen<'a> {
    camera: Camera,
    frustum: Frustum,
    strokes: &'a mut Vec<Stroke>,
}

impl<'a> Pen<'a> {
    /// Strokes thin with distance beyond this, or a far town would be one blot.
    const FULL_WIDTH_WITHIN_M: f32 = 150.0;
    const THINNEST: f32 = 0.45;

    pub(super) fn new(camera: Camera, frustum: Frustum, strokes: &'a mut Vec<Stroke>) -> Self {
        Self { camera, frustum, strokes }
    }

    /// Widths are for a screen 720 pixels high, and grow with it.
    pub(super) fn line(&mut self, from: DVec3, to: DVec3, width_px: f32, ink: Ink) {
        let (from, to) = (self.camera.near(from), self.camera.near(to));
        if self.frustum.touches_box(from.min(to), from.max(to)) {
            let thinning = (Self::FULL_WIDTH_WITHIN_M / from.length().min(to.length())).clamp(Self::THINNEST, 1.0);
            self.strokes.push(Stroke { from, width_px: width_px * thinning, to, ink: ink.0 });
        }
    }

    pub(super) fn polyline(&mut self, points: impl IntoIterator<Item = DVec3>, width_px: f32, ink: Ink) {
        points.into_iter().reduce(|from, to| {
            self.line(from, to, width_px, ink);
            to
        });
    }

    /// A lane or a connector, with fewer points the farther it is.
    pub(super) fn path(&mut self, network: &Network, path: &Path, width_px: f32, ink: Ink) {
        let at = |along_m: f32| network.paths.at(path, along_m).position_3d();
        let distance_m = self.distance_m(at(path.length_m / 2.0)) as f32 - path.length_m / 2.0;
        let spacing_m = (distance_m * 0.015).max(path.length_m / 400.0).max(1.0);
        let steps = (path.length_m / spacing_m).ceil().max(1.0);
        self.polyline((0..=steps as u32).map(|step| at(path.length_m * step as f32 / steps)), width_px, ink);
    }

    /// Whether any of a box is in view.
    pub(super) fn sees(&self, min: DVec3, max: DVec3) -> bool {
        self.frustum.touches_box(self.camera.near(min), self.camera.near(max))
    }

    /// From the camera.
    pub(super) fn distance_m(&self, point: DVec3) -> f64 {
        self.camera.position.distance(point)
    }

    pub(super) fn dot(&mut self, at: DVec3, diameter_px: f32, ink: Ink) {
        self.line(at, at, diameter_px, ink);
    }

    pub(super) fn cuboid(&mut self, min: DVec3, max: DVec3, width_px: f32, ink: Ink) {
        let corner = |bits: u8| DVec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), max, min);
        for (bits, axis) in
            (0..8).flat_map(|bits| [1, 2, 4].map(|axis| (bits, axis))).filter(|(bits, axis)| bits & axis == 0)
        {
            self.line(corner(bits), corner(bits | axis), width_px, ink);
        }
    }
}
