//! Models of plants whose foliage grows straight from a stem: spruces, palms, ferns and reeds.

use fastrand::Rng;
use glam::{Vec2, Vec3, vec2, vec3};

use super::GOLDEN_ANGLE_RAD;
use super::card_textures::CardTexture;
use super::model::{PlantModel, SurfacePoint};
use crate::scenery::RngExt;

/// A card that is bent along its length and folded like a roof, so that it is visible from the side and from above.
struct Frond {
    stalk: Vec3,
    /// The horizontal direction in which the frond grows.
    out: Vec2,
    length: f32,
    half_width: f32,
    /// The frond's angle above the horizontal, at its stalk and at its tip.
    pitch_rad: [f32; 2],
    /// How far the frond's edges hang below its spine, in half widths.
    fold: f32,
    tone: f32,
}

impl Frond {
    fn add_to(&self, model: &mut PlantModel, card: CardTexture, joints: usize) {
        let (across, out) = (self.out.perp().extend(0.0), self.out.extend(0.0));
        let (mut spine, mut points) = (self.stalk, Vec::new());
        for joint in 0..=joints {
            let along = joint as f32 / joints as f32;
            points.extend([-1.0f32, 0.0, 1.0].map(|side| SurfacePoint {
                position: spine + (across * side - Vec3::Z * side.abs() * self.fold) * self.half_width,
                normal: out * (0.35 + 0.5 * along) + across * side * 0.4 + Vec3::Z * 0.6,
                uv: vec2(0.5 + side / 2.0, along),
            }));
            let [first, last] = self.pitch_rad;
            let pitch = Vec2::from_angle(first + (last - first) * (along + 0.5 / joints as f32));
            spine += (out * pitch.x + Vec3::Z * pitch.y) * self.length / joints as f32;
        }
        // A folded frond is never wholly edge on, so it gets no geometric normal to fade by.
        model.add_quad_grid(&points, 3, card, Vec3::ZERO, self.tone);
    }
}

/// Models a spruce or a fir. `radius` is the length of the lowest boughs, and `crown_base` is their height.
pub(super) fn spruce(radius: f32, crown_base: f32, rng: &mut Rng) -> [PlantModel; 2] {
    [(150, 2, 0.36, 7), (58, 1, 0.56, 3)].map(|(boughs, joints, breadth, sides)| {
        let mut model = PlantModel::default();
        let trunk = [(-0.1, 0.021), (0.03, 0.014), (0.5, 0.008), (0.97, 0.001)];
        model.add_tube(&trunk.map(|(height, radius)| (Vec3::Z * height, radius)), sides, CardTexture::Bark);
        for bough in 0..boughs {
            // The boughs crowd together toward the top, where they are short.
            let up = ((bough as f32 + 0.5) / boughs as f32).powf(0.85);
            let length =
                (0.03 + radius * (1.0 - up).powf(0.9) * (0.75 + 2.0 * up).min(1.0)) * rng.between_f32(0.72, 1.2);
            let droop = -0.62 + 0.85 * up * up + rng.between_f32(-0.12, 0.12);
            let frond = Frond {
                stalk: Vec3::Z * (crown_base + (0.97 - crown_base) * up),
                out: Vec2::from_angle(bough as f32 * GOLDEN_ANGLE_RAD + rng.between_f32(-0.4, 0.4)),
                length,
                half_width: (length + 0.012) * breadth * 0.8,
                pitch_rad: [droop - 0.15, droop + 0.55],
                fold: rng.between_f32(0.6, 1.1),
                tone: rng.between_f32(0.78, 1.0),
            };
            frond.add_to(&mut model, CardTexture::Bough, joints);
        }
        for across in [Vec3::X, Vec3::Y] {
            model.add_card([Vec3::Z * 0.89, Vec3::Z * 0.12, across * 0.02], CardTexture::Bough, 1.0, |_| Vec3::Z);
        }
        model
    })
}

pub(super) fn palm(rng: &mut Rng) -> [PlantModel; 2] {
    let ring = |joint: usize| {
        let up = joint as f32 / 6.0;
        let radius = [0.032, 0.021, 0.018, 0.017, 0.016, 0.017, 0.026][joint];
        (vec3(0.045 * up * up, 0.02 * (up * 3.0).sin(), 0.9 * up - 0.1), radius)
    };
    let mut models = rosette(ring(6).0, 34, 0.36, [-0.55, 1.35], 0.14, rng);
    models[0].add_tube(&[0, 1, 2, 3, 4, 5, 6].map(ring), 8, CardTexture::Bark);
    models[1].add_tube(&[0, 2, 4, 6].map(ring), 4, CardTexture::Bark);
    models
}

pub(super) fn fern(rng: &mut Rng) -> [PlantModel; 2] {
    rosette(Vec3::Z * -0.05, 10, 1.5, [0.85, 1.45], 0.17, rng)
}

/// Models arching fronds round a point. The oldest frond starts at the first pitch, and the youngest at the second.
fn rosette(
    heart: Vec3,
    count: usize,
    length: f32,
    pitch_rad: [f32; 2],
    breadth: f32,
    rng: &mut Rng,
) -> [PlantModel; 2] {
    let mut models = <[PlantModel; 2]>::default();
    for index in 0..count {
        let youth = index as f32 / count as f32;
        let pitch = pitch_rad[0] + (pitch_rad[1] - pitch_rad[0]) * youth;
        let frond = Frond {
            stalk: heart,
            out: Vec2::from_angle(index as f32 * GOLDEN_ANGLE_RAD),
            length: length * rng.between_f32(0.8, 1.1),
            half_width: length * breadth,
            pitch_rad: [pitch, pitch - rng.between_f32(0.9, 1.5)],
            fold: rng.between_f32(0.2, 0.6),
            tone: 0.75 + 0.25 * youth,
        };
        frond.add_to(&mut models[0], CardTexture::Frond, 4);
        frond.add_to(&mut models[1], CardTexture::Frond, 2);
    }
    models
}

pub(super) fn reeds(rng: &mut Rng) -> [PlantModel; 2] {
    let mut models = <[PlantModel; 2]>::default();
    for index in 0..12 {
        let out = Vec2::from_angle(index as f32 * GOLDEN_ANGLE_RAD);
        let stalk = (out * 0.2 * (index as f32).sqrt()).extend(-0.1);
        let reach = (out * rng.between_f32(0.05, 0.3)).extend(rng.between_f32(0.85, 1.15));
        let (across, tone) =
            (Vec2::from_angle(rng.between_f32(-0.8, 0.8)).rotate(out.perp()), rng.between_f32(0.8, 1.0));
        for model in &mut models {
            model.add_card([stalk, reach, across.extend(0.0) * 0.5], CardTexture::Reeds, tone, |point| {
                point * 0.6 + Vec3::Z
            });
        }
    }
    models
}
