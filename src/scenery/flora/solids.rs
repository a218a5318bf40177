//! What has no leaves: rocks, cacti and fallen trunks.

use fastrand::Rng;
use glam::{Vec2, Vec3, vec2, vec3};

use super::cards::Card;
use super::model::{Knot, Model};
use super::{GOLDEN_ANGLE_RAD, Jitter};

/// A ball with facets split off it, a third buried. `quads` is along each edge of a cube, for each model.
pub(super) fn rock(size: Vec3, quads: [usize; 2], rng: &mut Rng) -> [Model; 2] {
    const FACETS: usize = 22;
    // The higher, the less worn the edges are.
    const SHARPNESS: i32 = 24;
    let facets: Vec<Vec3> = (0..FACETS).map(|_| rng.ball().normalize_or(Vec3::Z) / rng.within(0.62, 0.95)).collect();
    let surface = |way: Vec3| {
        let way = way.normalize();
        let nearness: f32 = facets.iter().map(|facet| facet.dot(way).max(0.0).powi(SHARPNESS)).sum();
        way * (0.3 + nearness).powf(-1.0 / SHARPNESS as f32) * size + Vec3::Z * size.z * 0.3
    };
    quads.map(|quads| {
        let mut model = Model::default();
        let sides = [Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y].map(|out| (out, Vec3::Z));
        for (out, up) in sides.into_iter().chain([(Vec3::Z, Vec3::Y), (Vec3::NEG_Z, Vec3::Y)]) {
            let knot = |index: usize| {
                let uv = vec2((index % (quads + 1)) as f32, (index / (quads + 1)) as f32) / quads as f32;
                let way = out + up.cross(out) * (2.0 * uv.x - 1.0) + up * (2.0 * uv.y - 1.0);
                let (across, along) = way.normalize().any_orthonormal_pair();
                let [across, along] =
                    [across, along].map(|step| surface(way + step * 0.05) - surface(way - step * 0.05));
                Knot { position: surface(way), normal: across.cross(along), uv }
            };
            let knots: Vec<Knot> = (0..(quads + 1).pow(2)).map(knot).collect();
            model.lattice(&knots, quads + 1, Card::Stone, Vec3::ZERO, 1.0);
        }
        model
    })
}

pub(super) fn cactus(rng: &mut Rng) -> [Model; 2] {
    let domed = |mut path: Vec<(Vec3, f32)>, top: Vec3, radius: f32| {
        let dome = [(1.2, 1.0), (0.35, 0.72), (0.0, 0.02)];
        path.extend(dome.map(|(below, width)| (top - Vec3::Z * below * radius, radius * width)));
        path
    };
    let mut limbs = vec![domed(vec![(Vec3::Z * -0.15, 0.045), (Vec3::Z * 0.45, 0.058)], Vec3::Z, 0.047)];
    for arm in 0..3 {
        let out = Vec2::from_angle(arm as f32 * GOLDEN_ANGLE_RAD + 1.2);
        let (armpit, reach) = (0.3 + 0.1 * arm as f32, rng.within(0.16, 0.22));
        let elbow = [(0.0, 0.0, 0.026), (0.55, 0.005, 0.034), (0.88, 0.05, 0.038), (1.0, 0.13, 0.039)];
        let path = elbow.map(|(share, rise, radius)| ((out * reach * share).extend(armpit + rise), radius));
        limbs.push(domed(path.into(), (out * reach).extend(armpit + rng.within(0.27, 0.42)), 0.036));
    }
    [10, 5].map(|sides| {
        let mut model = Model::default();
        limbs.iter().for_each(|limb| model.tube(limb, sides, Card::Ribs));
        model
    })
}

/// Its height is that of the stubs of its boughs.
pub(super) fn log(rng: &mut Rng) -> [Model; 2] {
    let trunk = [(-2.3, 0.01), (-2.25, 0.36), (-1.7, 0.27), (0.0, 0.24), (2.0, 0.19), (2.3, 0.01)]
        .map(|(along, radius)| (vec3(along, 0.03 * along * along, 0.1), radius));
    let mut trunk = trunk.to_vec();
    // The bark's scale follows the first ring.
    trunk[0].1 = 0.2;
    trunk.insert(1, (trunk[0].0.lerp(trunk[1].0, 0.5), 0.01));
    let stubs = [-0.6, 0.3, 0.9, 1.5].map(|along| {
        let (root, reach) = (vec3(along, 0.0, 0.1), vec3(0.3, rng.within(-0.7, 0.7), rng.within(0.5, 0.9)));
        [(root, 0.08), (root + reach * 0.6 + rng.ball() * 0.1, 0.05), (root + reach, 0.015)]
    });
    [8, 4].map(|sides| {
        let mut model = Model::default();
        model.tube(&trunk, sides, Card::Bark);
        stubs.iter().for_each(|stub| model.tube(stub, 3, Card::Bark));
        model
    })
}
