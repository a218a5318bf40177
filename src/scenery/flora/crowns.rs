//! Trees and bushes whose crowns are lobes of foliage. The lobes are spread through the crown's outline first, and
//! boughs then grow to them, as thick as the number that they carry calls for.

use fastrand::Rng;
use glam::{Quat, Vec2, Vec3, vec3};

use super::cards::Card;
use super::model::Model;
use super::{GOLDEN_ANGLE_RAD, Jitter};

const TRUNK_JOINTS: usize = 8;
/// The trunk goes this far down, for slopes and for coarse land.
const ROOT_DEPTH: f32 = 0.12;

/// How a species grows. Lengths are shares of its height.
#[derive(Clone, Copy)]
pub(super) struct Habit {
    pub spray: Card,
    /// Stands for a whole lobe in the plain model.
    pub mass: Card,
    pub bark: Card,
    pub trunk_radius: f32,
    /// Where boughs begin, and where the trunk ends.
    pub fork: f32,
    pub leader: f32,
    /// The height of the crown's underside.
    pub skirt: f32,
    pub radius: f32,
    /// Narrower toward the top if positive, and toward the bottom if negative.
    pub taper: f32,
    pub lobes: usize,
    pub lobe_radius: f32,
    /// A lobe's height over its width.
    pub plumpness: f32,
    pub sprays_in_a_lobe: usize,
    /// Sprays reach up if it is positive, and hang if it is negative.
    pub lift: f32,
}

struct Joint {
    position: Vec3,
    parent: usize,
    /// The lobes that it carries.
    load: f32,
}

impl Habit {
    pub(super) fn grow(&self, rng: &mut Rng) -> [Model; 2] {
        let (mut models, lobes) = (<[Model; 2]>::default(), self.spread_lobes(rng));
        self.clothe(&self.skeleton(&lobes, rng), &mut models);
        lobes.iter().for_each(|&lobe| self.leaf_out(lobe, &mut models, rng));
        models
    }

    fn middle(&self) -> Vec3 {
        Vec3::Z * (1.0 + self.skirt) / 2.0
    }

    /// Nearest the trunk first.
    fn spread_lobes(&self, rng: &mut Rng) -> Vec<Vec3> {
        let radius = self.radius - self.lobe_radius;
        let half_height = (1.0 - self.skirt) / 2.0 - self.lobe_radius * self.plumpness * 0.8;
        // Boughs of unequal vigour, or every crown would be an egg.
        let boughs: [Vec3; 5] = std::array::from_fn(|_| rng.ball().normalize_or(Vec3::X));
        let lobe = |index: usize| {
            let up = 1.0 - 1.9 * (index as f32 + 0.3) / self.lobes as f32;
            let out = Vec2::from_angle(index as f32 * GOLDEN_ANGLE_RAD + rng.within(-0.5, 0.5));
            // One in five fills the inside.
            let out = out * (1.0 - up * up).sqrt();
            let vigour = boughs.iter().map(|bough| bough.dot(out.extend(up)).max(0.0).powi(4)).fold(0.0, f32::max);
            let depth = if index % 5 == 4 { 0.45 } else { rng.within(0.62, 1.02) + 0.45 * vigour };
            let out = out * (1.0 - self.taper * up) * radius * depth;
            self.middle() + out.extend(up * half_height + rng.within(-0.3, 0.3) * self.lobe_radius * self.plumpness)
        };
        let mut lobes: Vec<Vec3> = (0..self.lobes).map(lobe).collect();
        lobes.sort_by(|a, b| a.distance(Vec3::Z * self.fork).total_cmp(&b.distance(Vec3::Z * self.fork)));
        lobes
    }

    /// The trunk's joints from the root up, and then an elbow and a tip for each lobe.
    fn skeleton(&self, lobes: &[Vec3], rng: &mut Rng) -> Vec<Joint> {
        let (mut joints, mut wander) = (Vec::new(), Vec2::ZERO);
        for index in 0..TRUNK_JOINTS {
            let height = match index {
                0 => -ROOT_DEPTH,
                1 => 0.0,
                2 => self.fork.min(0.1) * 0.45,
                _ => self.fork + (self.leader - self.fork) * (index - 3) as f32 / (TRUNK_JOINTS - 4) as f32,
            };
            wander += rng.ball().truncate() * if index > 2 { 0.022 } else { 0.0 };
            joints.push(Joint { position: wander.extend(height), parent: index.saturating_sub(1), load: 0.0 });
        }
        for &lobe in lobes {
            // Boughs would rather climb than run level.
            let effort = |joint: &Joint| {
                let run = lobe - joint.position;
                run.length() + 1.5 * (0.55 * run.truncate().length() - run.z).max(0.0)
            };
            let parent = (3..joints.len()).min_by(|&a, &b| effort(&joints[a]).total_cmp(&effort(&joints[b])));
            let parent = parent.unwrap_or_default();
            let run = lobe - joints[parent].position;
            let elbow = joints[parent].position + run * vec3(0.58, 0.58, 0.42) + rng.ball() * run.length() * 0.14;
            joints.push(Joint { position: elbow, parent, load: 0.0 });
            joints.push(Joint { position: lobe, parent: joints.len() - 1, load: 1.0 });
        }
        for index in (1..joints.len()).rev() {
            let Joint { parent, load, .. } = joints[index];
            joints[parent].load += load;
        }
        joints
    }

    fn clothe(&self, joints: &[Joint], [full, plain]: &mut [Model; 2]) {
        let ring =
            |joint: &Joint| (joint.position, self.trunk_radius * (joint.load.max(0.3) / self.lobes as f32).powf(0.56));
        let mut trunk: Vec<_> = joints[..TRUNK_JOINTS].iter().map(ring).collect();
        trunk.iter_mut().zip([1.7, 1.5, 1.12]).for_each(|(ring, flare)| ring.1 *= flare);
        full.tube(&trunk, 8, self.bark);
        plain.tube(&[0, 2, 3, 5, 7].map(|index| trunk[index]), 4, self.bark);
        for [elbow, tip] in joints[TRUNK_JOINTS..].as_chunks().0 {
            let path = [(joints[elbow.parent].position, ring(elbow).1 * 1.15), ring(elbow), ring(tip)];
            full.tube(&path, if elbow.load > 2.0 { 5 } else { 3 }, self.bark);
            if elbow.load > 5.0 {
                plain.tube(&path, 3, self.bark);
            }
        }
    }

    fn leaf_out(&self, lobe: Vec3, [full, plain]: &mut [Model; 2], rng: &mut Rng) {
        let size = vec3(1.0, 1.0, self.plumpness) * self.lobe_radius * rng.within(0.68, 1.22);
        let crown = vec3(self.radius, self.radius, (1.0 - self.skirt) / 2.0);
        let normal_at = |point: Vec3| {
            ((point - self.middle()) / crown).normalize_or_zero() * 0.8 + (point - lobe) / size * 0.8 + Vec3::Z * 0.2
        };
        let (outward, tone) = (((lobe - self.middle()) / crown).normalize_or(Vec3::Z), rng.within(0.7, 1.0));
        for spray in 0..self.sprays_in_a_lobe {
            let up = 1.0 - 2.0 * (spray as f32 + 0.5) / self.sprays_in_a_lobe as f32;
            let round = Vec2::from_angle(spray as f32 * GOLDEN_ANGLE_RAD + tone * 99.0) * (1.0 - up * up).sqrt();
            let out = (round.extend(up) + outward * 0.35).normalize();
            // Sprays lie partly across the lobe's skin: straight out, those that point at the eye would not show.
            let way = (out * 0.7 + rng.ball().normalize_or(out) * 0.6 + Vec3::Z * self.lift).normalize();
            let across = way.cross(out + rng.ball() * 0.6).normalize_or(Vec3::X);
            let stalk = lobe + (out * 0.52 - way * 0.62) * size;
            let tone = tone * rng.within(0.85, 1.0) * (0.85 + 0.3 * out.z).min(1.0);
            full.card([stalk, way * size * 1.45, across * size * 0.72], self.spray, tone, normal_at);
        }
        let turn = Quat::from_scaled_axis(rng.ball() * 3.0);
        for [way, across] in [[Vec3::X, Vec3::Y], [Vec3::Y, Vec3::Z], [Vec3::Z, Vec3::X]] {
            let [way, across] = [way, across].map(|axis| turn * axis * size * 1.28);
            plain.card([lobe - way + outward * size * 0.15, way * 2.0, across], self.mass, tone * 0.9, normal_at);
        }
    }
}
