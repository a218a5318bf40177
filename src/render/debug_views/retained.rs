//! Keeps the lines of a view of the whole network from frame to frame, since making them takes longer than the rest of
//! a frame's drawing. They are made again when the traffic ticks or the camera has moved on.

use std::sync::{Arc, Weak};

use glam::{Mat4, Vec3};

use super::mark_builder::{DebugLine, MarkBuilder};
use crate::render::camera::{Camera, VERTICAL_FOV_RAD};
use crate::render::frustum::Frustum;
use crate::roads::Network;

/// The lines hold while the camera has moved and turned by less than this.
const MAX_MOVE_M: f64 = 20.0;
const MAX_TURN_RAD: f64 = 5.0_f64.to_radians();
/// They are culled for a view that is wider by this angle on each side, from so far back. That view holds every such
/// camera's view.
const WIDENING_RAD: f32 = 13.0_f32.to_radians();
const PULL_BACK_M: f64 = 45.0;

#[derive(Default)]
pub(crate) struct RetainedLines {
    lines: Vec<DebugLine>,
    camera: Camera,
    aspect: f32,
    network: Weak<Network>,
    time_s: Option<f64>,
}

impl RetainedLines {
    /// Adds the lines to `marks`, after calling `draw` if they are out of date. A view of the traffic gives its time.
    pub(super) fn add_to(
        &mut self,
        marks: &mut MarkBuilder,
        (camera, aspect): (Camera, f32),
        (network, time_s): (&Arc<Network>, Option<f64>),
        draw: impl FnOnce(&mut MarkBuilder),
    ) {
        let is_current = self.network.as_ptr() == Arc::as_ptr(network)
            && (self.aspect, self.time_s) == (aspect, time_s)
            && is_near(self.camera, camera);
        if !is_current {
            (self.camera, self.aspect, self.network, self.time_s) = (camera, aspect, Arc::downgrade(network), time_s);
            self.lines.clear();
            draw(&mut MarkBuilder::new(camera, wide_frustum(camera, aspect), &mut Vec::new(), &mut self.lines));
        }
        marks.add_lines(&self.lines, self.camera.position);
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
