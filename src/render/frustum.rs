//! Culling against the sides of a view.

use glam::{Mat4, Vec3, Vec4};

/// The four side planes, facing in. They alone reject what is behind a camera, and let shadows fall from any distance.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frustum([Vec4; 4]);

impl Frustum {
    pub(super) fn new(clip_from_near: Mat4) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| clip_from_near.row(row));
        Self([w + x, w - x, w + y, w - y].map(|plane| plane / plane.truncate().length()))
    }

    pub(super) fn touches_box(&self, min: Vec3, max: Vec3) -> bool {
        let farthest_in = |plane: &Vec4| Vec3::select(plane.truncate().cmpge(Vec3::ZERO), max, min);
        self.0.iter().all(|plane| plane.dot(farthest_in(plane).extend(1.0)) >= 0.0)
    }

    pub(super) fn touches_sphere(&self, centre: Vec3, radius: f32) -> bool {
        self.0.iter().all(|plane| plane.dot(centre.extend(1.0)) >= -radius)
    }

    /// About the angle by which any of its sides differs from the other's.
    pub(super) fn turn_from_rad(&self, other: &Self) -> f32 {
        self.0.iter().zip(other.0).map(|(own, other)| own.truncate().distance(other.truncate())).fold(0.0, f32::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::Camera;

    #[test]
    fn a_point_is_kept_exactly_when_it_projects_onto_the_screen() {
        let clip_from_near = Camera { yaw_rad: 2.0, pitch_rad: -0.4, ..Camera::default() }.clip_from_near(1.7);
        let frustum = Frustum::new(clip_from_near);
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..2000 {
            let point = (Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5) * 900.0;
            let clip = clip_from_near * point.extend(1.0);
            let on_screen = clip.x.abs() <= clip.w && clip.y.abs() <= clip.w;
            assert_eq!(frustum.touches_box(point, point), on_screen);
            assert_eq!(frustum.touches_sphere(point, 0.0), on_screen);
            assert!(frustum.touches_box(point.min(Vec3::NEG_ONE), point.max(Vec3::ONE)));
        }
    }
}
