//! Keeps a view's marks from frame to frame, since making many of them takes longer than the rest of a frame's drawing.
//! They are made again when what they show has changed, or the camera has moved on.

use std::sync::{Arc, Weak};

use glam::{Mat4, Vec3};

use super::mark_batch::MarkBatch;
use super::mark_builder::MarkBuilder;
use crate::render::camera::{Camera, VERTICAL_FOV_RAD};
use crate::render::frustum::Frustum;
use crate::render::gpu::Gpu;

/// The marks hold while the camera has moved and turned by less than this.
const MAX_MOVE_M: f64 = 20.0;
const MAX_TURN_RAD: f64 = 5.0_f64.to_radians();
/// They are culled for a view that is wider by this angle on each side, from so far back. That view holds every such
/// camera's view.
const WIDENING_RAD: f32 = 13.0_f32.to_radians();
const PULL_BACK_M: f64 = 45.0;

#[derive(Clone, Copy)]
pub(super) struct MarkContext<'a> {
    pub gpu: &'a Gpu,
    pub camera: Camera,
    pub aspect: f32,
}

/// Marks that show a shared `Source`, in a state that a `Version` identifies.
pub(super) struct RetainedMarks<Source: ?Sized, Version> {
    pub batch: MarkBatch,
    aspect: f32,
    made_for: Option<(Weak<Source>, Version)>,
}

impl<Source: ?Sized, Version: PartialEq> RetainedMarks<Source, Version> {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self { batch: MarkBatch::new(gpu), aspect: 0.0, made_for: None }
    }

    /// Shows the marks of `subject`, or hides them if there is none. `draw` is called only if they are out of date.
    pub(super) fn update<'a, Subject: Copy>(
        &mut self,
        MarkContext { gpu, camera, aspect }: MarkContext,
        subject: Option<Subject>,
        identify: impl FnOnce(Subject) -> (&'a Arc<Source>, Version),
        draw: impl FnOnce(&mut MarkBuilder, Subject),
    ) where
        Source: 'a,
    {
        self.batch.hide();
        let Some(subject) = subject else { return };
        let (source, version) = identify(subject);
        let is_same = |(old, old_version): &(Weak<Source>, Version)| {
            std::ptr::addr_eq(old.as_ptr(), Arc::as_ptr(source)) && *old_version == version
        };
        if !(self.made_for.as_ref().is_some_and(is_same) && self.aspect == aspect && is_near(self.batch.camera, camera))
        {
            (self.aspect, self.made_for) = (aspect, Some((Arc::downgrade(source), version)));
            self.batch.rebuild(gpu, camera, wide_frustum(camera, aspect), |marks| draw(marks, subject));
        }
        self.batch.show(gpu, camera);
    }
}

fn is_near(old: Camera, new: Camera) -> bool {
    let turn_rad = (old.yaw_rad - new.yaw_rad).abs() + (old.pitch_rad - new.pitch_rad).abs();
    old.position.distance(new.position) < MAX_MOVE_M && turn_rad < MAX_TURN_RAD
}

fn wide_frustum(camera: Camera, aspect: f32) -> Frustum {
    let scale = |half_tan: f32| half_tan / (half_tan.atan() + WIDENING_RAD).min(1.5).tan();
    let half_tan = (VERTICAL_FOV_RAD / 2.0).tan();
    let widen = Mat4::from_scale(Vec3::new(scale(half_tan * aspect), scale(half_tan), 1.0));
    let pull_back = Mat4::from_translation((camera.forward() * PULL_BACK_M).as_vec3());
    Frustum::new(widen * camera.clip_from_world(aspect) * pull_back)
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, Vec2};

    use super::*;
    use crate::geom::Aabb;

    #[test]
    fn the_wide_frustum_holds_the_view_of_every_camera_that_is_near() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut signed = || 2.0 * random.f64() - 1.0;
        let mut tested = 0;
        for _ in 0..20_000 {
            let old = Camera { position: DVec3::ZERO, yaw_rad: 3.0 * signed(), pitch_rad: 1.4 * signed() };
            let new = Camera {
                position: DVec3::new(signed(), signed(), signed()) * MAX_MOVE_M,
                yaw_rad: old.yaw_rad + MAX_TURN_RAD * signed(),
                pitch_rad: old.pitch_rad + MAX_TURN_RAD * signed(),
            };
            let (aspect, corner) = (2.0 + 1.5 * signed() as f32, Vec2::new(signed() as f32, signed() as f32).signum());
            let seen = new.position + new.turned_toward(corner, aspect).forward() * 10_f64.powf(2.0 + 2.0 * signed());
            if is_near(old, new) {
                assert!(wide_frustum(old, aspect).intersects_box(Aabb::from_points([old.relative(seen)])), "{new:?}");
                tested += 1;
            }
        }
        assert!(tested > 4000);
    }
}
