//! The drawing interface of the debug views: tiles, lines and dots at world points, with widths in pixels.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use crate::geom::Aabb;
use crate::render::camera::Camera;
use crate::render::frustum::Frustum;
use crate::roads::Network;
use crate::roads::network::Path;

/// The sRGB colour and the opacity of a mark.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MarkColour([u8; 4]);

impl MarkColour {
    pub(crate) const WHITE: Self = Self([255, 255, 255, 255]);
    pub(crate) const BLUE: Self = Self([60, 200, 255, 255]);
    pub(crate) const GREEN: Self = Self([90, 240, 130, 255]);
    pub(crate) const AMBER: Self = Self([255, 196, 40, 255]);
    pub(crate) const RED: Self = Self([255, 64, 64, 255]);
    pub(crate) const PINK: Self = Self([255, 70, 200, 255]);
    pub(crate) const VIOLET: Self = Self([170, 130, 255, 255]);

    pub(crate) fn rgba(self) -> [u8; 4] {
        self.0
    }

    /// Interpolates toward another colour. `t` is clamped between 0 and 1.
    pub(crate) fn lerp(self, other: Self, t: f32) -> Self {
        let mix = |from: f32, to: f32| (from + (to - from) * t.clamp(0.0, 1.0)) as u8;
        Self(std::array::from_fn(|channel| mix(self.0[channel].into(), other.0[channel].into())))
    }

    /// The same colour with its opacity multiplied by `opacity`.
    pub(crate) fn with_opacity(self, opacity: f32) -> Self {
        let [red, green, blue, alpha] = self.0;
        Self([red, green, blue, (f32::from(alpha) * opacity) as u8])
    }
}

/// How a mark is drawn where the scene is in front of it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Occlusion {
    /// The mark is tested as if it were this much nearer, so that the road that it lies on does not hide it.
    depth_bias_m: f32,
    hidden_opacity: f32,
}

impl Occlusion {
    pub(crate) const FAINT: Self = Self { depth_bias_m: 1.0, hidden_opacity: 0.3 };
    pub(crate) const HIDDEN: Self = Self::hidden_beyond(1.0);

    /// Only what is more than `depth_bias_m` in front of the mark hides it.
    pub(crate) const fn hidden_beyond(depth_bias_m: f32) -> Self {
        Self { depth_bias_m, hidden_opacity: 0.0 }
    }

    pub(crate) const fn showing_through(self, hidden_opacity: f32) -> Self {
        Self { hidden_opacity, ..self }
    }
}

/// A filled parallelogram, as an instance for `debug_marks.wgsl`. Its corner is camera-relative.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct DebugQuad {
    corner: Vec3,
    sides: [Vec3; 2],
    colour: [u8; 4],
    occlusion: Occlusion,
}

/// A line with round ends, as an instance for `debug_marks.wgsl`. Its ends are camera-relative. A dot is a line of no
/// length.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct DebugLine {
    from: Vec3,
    width_px: f32,
    to: Vec3,
    colour: [u8; 4],
    occlusion: Occlusion,
}

/// Collects the marks of the debug views, and culls those outside the view.
pub(crate) struct MarkBuilder<'a> {
    /// The occlusion of the marks that are added next.
    pub occlusion: Occlusion,
    camera: Camera,
    frustum: Frustum,
    quads: &'a mut Vec<DebugQuad>,
    lines: &'a mut Vec<DebugLine>,
}

impl<'a> MarkBuilder<'a> {
    /// Lines become thinner beyond this distance, so that those of a distant town do not merge into one blot.
    const FULL_WIDTH_WITHIN_M: f32 = 150.0;
    const MIN_WIDTH_SCALE: f32 = 0.45;

    pub(crate) fn new(
        camera: Camera,
        frustum: Frustum,
        quads: &'a mut Vec<DebugQuad>,
        lines: &'a mut Vec<DebugLine>,
    ) -> Self {
        Self { occlusion: Occlusion::FAINT, camera, frustum, quads, lines }
    }

    /// Fills a parallelogram, whose corners are given in order round it.
    pub(crate) fn quad(&mut self, [first, second, _, last]: [DVec3; 4], colour: MarkColour) {
        let sides = [second, last].map(|corner| (corner - first).as_vec3());
        self.quads.push(DebugQuad {
            corner: self.camera.relative(first),
            sides,
            colour: colour.0,
            occlusion: self.occlusion,
        });
    }

    pub(crate) fn outline(&mut self, corners: [DVec3; 4], width_px: f32, colour: MarkColour) {
        self.polyline(corners.into_iter().chain([corners[0]]), width_px, colour);
    }

    /// Adds a line. Its width is given for a screen 720 pixels high, and grows with a taller screen.
    pub(crate) fn line(&mut self, from: DVec3, to: DVec3, width_px: f32, colour: MarkColour) {
        let (from, to) = (self.camera.relative(from), self.camera.relative(to));
        if self.frustum.intersects_box(Aabb::from_points([from, to])) {
            let width_scale =
                (Self::FULL_WIDTH_WITHIN_M / from.length().min(to.length())).clamp(Self::MIN_WIDTH_SCALE, 1.0);
            self.lines.push(DebugLine {
                from,
                width_px: width_px * width_scale,
                to,
                colour: colour.0,
                occlusion: self.occlusion,
            });
        }
    }

    pub(crate) fn polyline(&mut self, points: impl IntoIterator<Item = DVec3>, width_px: f32, colour: MarkColour) {
        points.into_iter().reduce(|from, to| {
            self.line(from, to, width_px, colour);
            to
        });
    }

    /// Adds the path of a lane or a connector, with fewer points the farther away it is.
    pub(crate) fn path(&mut self, network: &Network, path: &Path, width_px: f32, colour: MarkColour) {
        let at = |along_m: f32| network.paths.at(path, along_m).position_3d();
        let (middle, reach_m) = (at(path.length_m / 2.0), f64::from(path.length_m) / 2.0);
        if !self.is_box_visible(Aabb::new(middle - reach_m, middle + reach_m)) {
            return;
        }
        let distance_m = (self.distance_m(middle) - reach_m) as f32;
        let spacing_m = (distance_m * 0.015).max(path.length_m / 400.0).max(1.0);
        let steps = (path.length_m / spacing_m).ceil().max(1.0);
        self.polyline((0..=steps as u32).map(|step| at(path.length_m * step as f32 / steps)), width_px, colour);
    }

    /// Whether any part of a box is in view.
    pub(crate) fn is_box_visible(&self, bounds: Aabb<DVec3>) -> bool {
        self.frustum.intersects_box(self.camera.relative_box(bounds))
    }

    /// The distance from the camera to a point.
    pub(crate) fn distance_m(&self, point: DVec3) -> f64 {
        self.camera.position.distance(point)
    }

    pub(crate) fn dot(&mut self, at: DVec3, diameter_px: f32, colour: MarkColour) {
        self.line(at, at, diameter_px, colour);
    }
}
