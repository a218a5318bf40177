//! Models of trees and bushes whose crowns are made of round lobes of foliage. The lobes are spread through the crown
//! first. Boughs then grow to the lobes, each as thick as the number of lobes that it carries calls for.

use fastrand::Rng;
use glam::{Quat, Vec2, Vec3, vec3};

use super::GOLDEN_ANGLE_RAD;
use super::card_textures::CardTexture;
use super::model::PlantModel;
use crate::scenery::RngExt;

const TRUNK_JOINTS: usize = 8;
/// The trunk reaches this fraction of the plant's height below the ground, so that it does not float on slopes.
const ROOT_DEPTH: f32 = 0.12;

/// The shape of a species' trunk and crown. Lengths are fractions of the plant's height.
#[derive(Clone, Copy)]
pub(super) struct CrownShape {
    /// The texture of one leafy twig in the full model.
    pub spray: CardTexture,
    /// The texture that stands for a whole lobe in the simplified model.
    pub mass: CardTexture,
    pub bark: CardTexture,
    pub trunk_radius: f32,
    /// The height at which the lowest bough leaves the trunk.
    pub first_bough: f32,
    /// The height at which the trunk ends.
    pub trunk_top: f32,
    /// The height of the crown's underside.
    pub crown_base: f32,
    pub radius: f32,
    /// A positive taper narrows the crown toward the top, and a negative taper narrows it toward the bottom.
    pub taper: f32,
    pub lobes: usize,
    pub lobe_radius: f32,
    /// A lobe's height over its width.
    pub lobe_aspect: f32,
    pub sprays_per_lobe: usize,
    /// How far the leafy twigs point upward. They hang down if the value is negative.
    pub spray_lift: f32,
}

struct BranchJoint {
    position: Vec3,
    parent: usize,
    /// The number of lobes that the joint carries.
    load: f32,
}

impl CrownShape {
    pub(super) fn generate(&self, rng: &mut Rng) -> [PlantModel; 2] {
        let (mut models, lobes) = (<[PlantModel; 2]>::default(), self.spread_lobes(rng));
        self.add_wood(&self.skeleton(&lobes, rng), &mut models);
        lobes.iter().for_each(|&lobe| self.add_foliage(lobe, &mut models, rng));
        models
    }

    fn crown_centre(&self) -> Vec3 {
        Vec3::Z * (1.0 + self.crown_base) / 2.0
    }

    /// The centres of the lobes, starting with the lobe nearest to the trunk.
    fn spread_lobes(&self, rng: &mut Rng) -> Vec<Vec3> {
        let radius = self.radius - self.lobe_radius;
        let half_height = (1.0 - self.crown_base) / 2.0 - self.lobe_radius * self.lobe_aspect * 0.8;
        // The crown bulges in a few random directions, or every crown would be shaped like an egg.
        let boughs: [Vec3; 5] = std::array::from_fn(|_| rng.in_unit_ball().normalize_or(Vec3::X));
        let lobe = |index: usize| {
            let up = 1.0 - 1.9 * (index as f32 + 0.3) / self.lobes as f32;
            let out = Vec2::from_angle(index as f32 * GOLDEN_ANGLE_RAD + rng.between_f32(-0.5, 0.5));
            let out = out * (1.0 - up * up).sqrt();
            let vigour = boughs.iter().map(|bough| bough.dot(out.extend(up)).max(0.0).powi(4)).fold(0.0, f32::max);
            // One lobe in five fills the inside of the crown.
            let depth = if index % 5 == 4 { 0.45 } else { rng.between_f32(0.62, 1.02) + 0.45 * vigour };
            let out = out * (1.0 - self.taper * up) * radius * depth;
            self.crown_centre()
                + out.extend(up * half_height + rng.between_f32(-0.3, 0.3) * self.lobe_radius * self.lobe_aspect)
        };
        let mut lobes: Vec<Vec3> = (0..self.lobes).map(lobe).collect();
        lobes.sort_by(|a, b| a.distance(Vec3::Z * self.first_bough).total_cmp(&b.distance(Vec3::Z * self.first_bough)));
        lobes
    }

    /// The joints of the trunk from the root up, and then an elbow joint and a tip joint for each lobe.
    fn skeleton(&self, lobes: &[Vec3], rng: &mut Rng) -> Vec<BranchJoint> {
        let (mut joints, mut wander) = (Vec::new(), Vec2::ZERO);
        for index in 0..TRUNK_JOINTS {
            let height = match index {
                0 => -ROOT_DEPTH,
                1 => 0.0,
                2 => self.first_bough.min(0.1) * 0.45,
                _ => {
                    self.first_bough
                        + (self.trunk_top - self.first_bough) * (index - 3) as f32 / (TRUNK_JOINTS - 4) as f32
                }
            };
            wander += rng.in_unit_ball().truncate() * if index > 2 { 0.022 } else { 0.0 };
            joints.push(BranchJoint { position: wander.extend(height), parent: index.saturating_sub(1), load: 0.0 });
        }
        for &lobe in lobes {
            // A level bough costs more than a climbing bough.
            let cost = |joint: &BranchJoint| {
                let run = lobe - joint.position;
                run.length() + 1.5 * (0.55 * run.truncate().length() - run.z).max(0.0)
            };
            let parent = (3..joints.len()).min_by(|&a, &b| cost(&joints[a]).total_cmp(&cost(&joints[b])));
            let parent = parent.unwrap_or_default();
            let run = lobe - joints[parent].position;
            let elbow =
                joints[parent].position + run * vec3(0.58, 0.58, 0.42) + rng.in_unit_ball() * run.length() * 0.14;
            joints.push(BranchJoint { position: elbow, parent, load: 0.0 });
            joints.push(BranchJoint { position: lobe, parent: joints.len() - 1, load: 1.0 });
        }
        for index in (1..joints.len()).rev() {
            let BranchJoint { parent, load, .. } = joints[index];
            joints[parent].load += load;
        }
        joints
    }

    fn add_wood(&self, joints: &[BranchJoint], [full, simplified]: &mut [PlantModel; 2]) {
        let ring = |joint: &BranchJoint| {
            (joint.position, self.trunk_radius * (joint.load.max(0.3) / self.lobes as f32).powf(0.56))
        };
        let mut trunk: Vec<_> = joints[..TRUNK_JOINTS].iter().map(ring).collect();
        trunk.iter_mut().zip([1.7, 1.5, 1.12]).for_each(|(ring, flare)| ring.1 *= flare);
        full.add_tube(&trunk, 8, self.bark);
        simplified.add_tube(&[0, 2, 3, 5, 7].map(|index| trunk[index]), 4, self.bark);
        for [elbow, tip] in joints[TRUNK_JOINTS..].as_chunks().0 {
            let path = [(joints[elbow.parent].position, ring(elbow).1 * 1.15), ring(elbow), ring(tip)];
            full.add_tube(&path, if elbow.load > 2.0 { 5 } else { 3 }, self.bark);
            if elbow.load > 5.0 {
                simplified.add_tube(&path, 3, self.bark);
            }
        }
    }

    fn add_foliage(&self, lobe: Vec3, [full, simplified]: &mut [PlantModel; 2], rng: &mut Rng) {
        let size = vec3(1.0, 1.0, self.lobe_aspect) * self.lobe_radius * rng.between_f32(0.68, 1.22);
        let crown = vec3(self.radius, self.radius, (1.0 - self.crown_base) / 2.0);
        let normal_at = |point: Vec3| {
            ((point - self.crown_centre()) / crown).normalize_or_zero() * 0.8
                + (point - lobe) / size * 0.8
                + Vec3::Z * 0.2
        };
        let (outward, tone) = (((lobe - self.crown_centre()) / crown).normalize_or(Vec3::Z), rng.between_f32(0.7, 1.0));
        for spray in 0..self.sprays_per_lobe {
            let up = 1.0 - 2.0 * (spray as f32 + 0.5) / self.sprays_per_lobe as f32;
            let round = Vec2::from_angle(spray as f32 * GOLDEN_ANGLE_RAD + tone * 99.0) * (1.0 - up * up).sqrt();
            let out = (round.extend(up) + outward * 0.35).normalize();
            // Twigs lie partly along the lobe's surface, because a card that pointed straight at the camera would be
            // invisible.
            let direction =
                (out * 0.7 + rng.in_unit_ball().normalize_or(out) * 0.6 + Vec3::Z * self.spray_lift).normalize();
            let across = direction.cross(out + rng.in_unit_ball() * 0.6).normalize_or(Vec3::X);
            let stalk = lobe + (out * 0.52 - direction * 0.62) * size;
            let tone = tone * rng.between_f32(0.85, 1.0) * (0.85 + 0.3 * out.z).min(1.0);
            full.add_card([stalk, direction * size * 1.45, across * size * 0.72], self.spray, tone, normal_at);
        }
        let turn = Quat::from_scaled_axis(rng.in_unit_ball() * 3.0);
        for [direction, across] in [[Vec3::X, Vec3::Y], [Vec3::Y, Vec3::Z], [Vec3::Z, Vec3::X]] {
            let [direction, across] = [direction, across].map(|axis| turn * axis * size * 1.28);
            simplified.add_card(
                [lobe - direction + outward * size * 0.15, direction * 2.0, across],
                self.mass,
                tone * 0.9,
                normal_at,
            );
        }
    }
}
