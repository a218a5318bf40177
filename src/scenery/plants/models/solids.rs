//! Models of things with no leaves: rocks, cacti and fallen trunks.

use fastrand::Rng;
use glam::{Vec2, Vec3, vec2, vec3};

use super::GOLDEN_ANGLE_RAD;
use super::card_textures::CardTexture;
use super::model::{PlantModel, SurfacePoint};
use crate::scenery::RngExt;

/// Models a rock as a ball with facets cut off it, a third of it buried. The mesh is a subdivided cube, and `quads` is
/// the number of quads along each edge in the full and in the simplified model.
pub(super) fn rock(size: Vec3, quads: [usize; 2], rng: &mut Rng) -> [PlantModel; 2] {
    const FACETS: usize = 22;
    // A higher exponent gives the rock sharper edges.
    const SHARPNESS: i32 = 24;
    let facets: Vec<Vec3> =
        (0..FACETS).map(|_| rng.in_unit_ball().normalize_or(Vec3::Z) / rng.between_f32(0.62, 0.95)).collect();
    let surface = |direction: Vec3| {
        let direction = direction.normalize();
        let nearness: f32 = facets.iter().map(|facet| facet.dot(direction).max(0.0).powi(SHARPNESS)).sum();
        direction * (0.3 + nearness).powf(-1.0 / SHARPNESS as f32) * size + Vec3::Z * size.z * 0.3
    };
    quads.map(|quads| {
        let mut model = PlantModel::default();
        let sides = [Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y].map(|out| (out, Vec3::Z));
        for (out, up) in sides.into_iter().chain([(Vec3::Z, Vec3::Y), (Vec3::NEG_Z, Vec3::Y)]) {
            let point = |index: usize| {
                let uv = vec2((index % (quads + 1)) as f32, (index / (quads + 1)) as f32) / quads as f32;
                let direction = out + up.cross(out) * (2.0 * uv.x - 1.0) + up * (2.0 * uv.y - 1.0);
                let (across, along) = direction.normalize().any_orthonormal_pair();
                let [across, along] =
                    [across, along].map(|step| surface(direction + step * 0.05) - surface(direction - step * 0.05));
                SurfacePoint { position: surface(direction), normal: across.cross(along), uv }
            };
            let points: Vec<SurfacePoint> = (0..(quads + 1).pow(2)).map(point).collect();
            model.add_quad_grid(&points, quads + 1, CardTexture::Stone, Vec3::ZERO, 1.0);
        }
        model
    })
}

pub(super) fn cactus(rng: &mut Rng) -> [PlantModel; 2] {
    let domed = |mut path: Vec<(Vec3, f32)>, top: Vec3, radius: f32| {
        let dome = [(1.2, 1.0), (0.35, 0.72), (0.0, 0.02)];
        path.extend(dome.map(|(below, width)| (top - Vec3::Z * below * radius, radius * width)));
        path
    };
    let mut limbs = vec![domed(vec![(Vec3::Z * -0.15, 0.045), (Vec3::Z * 0.45, 0.058)], Vec3::Z, 0.047)];
    for arm in 0..3 {
        let out = Vec2::from_angle(arm as f32 * GOLDEN_ANGLE_RAD + 1.2);
        let (armpit, reach) = (0.3 + 0.1 * arm as f32, rng.between_f32(0.16, 0.22));
        let elbow = [(0.0, 0.0, 0.026), (0.55, 0.005, 0.034), (0.88, 0.05, 0.038), (1.0, 0.13, 0.039)];
        let path = elbow.map(|(share, rise, radius)| ((out * reach * share).extend(armpit + rise), radius));
        limbs.push(domed(path.into(), (out * reach).extend(armpit + rng.between_f32(0.27, 0.42)), 0.036));
    }
    [10, 5].map(|sides| {
        let mut model = PlantModel::default();
        limbs.iter().for_each(|limb| model.add_tube(limb, sides, CardTexture::Ribs));
        model
    })
}

/// Models a fallen trunk. The model's unit height is the height of the stubs of its boughs.
pub(super) fn log(rng: &mut Rng) -> [PlantModel; 2] {
    let trunk = [(-2.3, 0.01), (-2.25, 0.36), (-1.7, 0.27), (0.0, 0.24), (2.0, 0.19), (2.3, 0.01)]
        .map(|(along, radius)| (vec3(along, 0.03 * along * along, 0.1), radius));
    let mut trunk = trunk.to_vec();
    // The first ring is widened because its radius sets the scale of the bark's texture.
    trunk[0].1 = 0.2;
    trunk.insert(1, (trunk[0].0.lerp(trunk[1].0, 0.5), 0.01));
    let stubs = [-0.6, 0.3, 0.9, 1.5].map(|along| {
        let (root, reach) = (vec3(along, 0.0, 0.1), vec3(0.3, rng.between_f32(-0.7, 0.7), rng.between_f32(0.5, 0.9)));
        [(root, 0.08), (root + reach * 0.6 + rng.in_unit_ball() * 0.1, 0.05), (root + reach, 0.015)]
    });
    [8, 4].map(|sides| {
        let mut model = PlantModel::default();
        model.add_tube(&trunk, sides, CardTexture::Bark);
        stubs.iter().for_each(|stub| model.add_tube(stub, 3, CardTexture::Bark));
        model
    })
}
