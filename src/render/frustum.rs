//! Frustum culling of boxes and spheres.

use glam::{Mat4, Vec3, Vec4};

use crate::geom::Aabb;

/// The four side planes of a view, with normals that point inward. The sides alone reject what is behind a camera, and
/// without a near plane a shadow cascade keeps casters at any distance toward the light.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frustum([Vec4; 4]);

impl Frustum {
    pub(crate) fn new(clip_from_world: Mat4) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| clip_from_world.row(row));
        Self([w + x, w - x, w + y, w - y].map(|plane| plane / plane.truncate().length()))
    }

    pub(crate) fn intersects_box(&self, Aabb { min, max }: Aabb<Vec3>) -> bool {
        let innermost_corner = |plane: &Vec4| Vec3::select(plane.truncate().cmpge(Vec3::ZERO), max, min);
        self.0.iter().all(|plane| plane.dot(innermost_corner(plane).extend(1.0)) >= 0.0)
    }

    pub(crate) fn intersects_sphere(&self, centre: Vec3, radius: f32) -> bool {
        self.0.iter().all(|plane| plane.dot(centre.extend(1.0)) >= -radius)
    }

    /// The greatest angle between a side plane of this frustum and the same plane of `other`. It is accurate for small
    /// angles.
    pub(crate) fn angle_to_rad(&self, other: &Self) -> f32 {
        self.0.iter().zip(other.0).map(|(own, other)| own.truncate().distance(other.truncate())).fold(0.0, f32::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::Camera;

    #[test]
    fn a_point_passes_culling_exactly_when_it_projects_onto_the_screen() {
        let camera = Camera { yaw_rad: 2.0, pitch_rad: -0.4, ..Camera::default() };
        let clip_from_world = camera.clip_from_world(1.7);
        let frustum = Frustum::new(clip_from_world);
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..2000 {
            let point = (Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5) * 900.0;
            let clip = clip_from_world * point.extend(1.0);
            let on_screen = clip.x.abs() <= clip.w && clip.y.abs() <= clip.w;
            assert_eq!(frustum.intersects_box(Aabb::new(point, point)), on_screen);
            assert_eq!(frustum.intersects_sphere(point, 0.0), on_screen);
            let bearing_rad = camera.forward().truncate().as_vec2().angle_to(point.truncate()).abs();
            assert!(!on_screen || bearing_rad <= camera.half_angle_from_above_rad(1.7));
            assert!(frustum.intersects_box(Aabb::new(Vec3::NEG_ONE, Vec3::ONE).including(point)));
        }
    }
}
