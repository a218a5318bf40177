//! Plants whose foliage springs straight from a stem: spruces, palms, ferns and reeds.

use fastrand::Rng;
use glam::{Vec2, Vec3, vec2, vec3};

use super::cards::Card;
use super::model::{Knot, Model};
use super::{GOLDEN_ANGLE_RAD, Jitter};

/// A card that is bent along its length and folded like a roof, so that it shows from the side and from above.
struct Frond {
    stalk: Vec3,
    out: Vec2,
    length: f32,
    half_width: f32,
    /// Its angle above level, at the stalk and at the tip.
    pitch_rad: [f32; 2],
    /// How far its edges hang, in half widths.
    fold: f32,
    tone: f32,
}

impl Frond {
    fn add_to(&self, model: &mut Model, card: Card, joints: usize) {
        let (across, out) = (self.out.perp().extend(0.0), self.out.extend(0.0));
        let (mut spine, mut knots) = (self.stalk, Vec::new());
        for joint in 0..=joints {
            let along = joint as f32 / joints as f32;
            knots.extend([-1.0f32, 0.0, 1.0].map(|side| Knot {
                position: spine + (across * side - Vec3::Z * side.abs() * self.fold) * self.half_width,
                normal: out * (0.35 + 0.5 * along) + across * side * 0.4 + Vec3::Z * 0.6,
                uv: vec2(0.5 + side / 2.0, along),
            }));
            let [first, last] = self.pitch_rad;
            let pitch = Vec2::from_angle(first + (last - first) * (along + 0.5 / joints as f32));
            spine += (out * pitch.x + Vec3::Z * pitch.y) * self.length / joints as f32;
        }
        // Folded, it is never wholly edge on.
        model.lattice(&knots, 3, card, Vec3::ZERO, self.tone);
    }
}

/// `radius` is the lowest boughs' length, and `skirt` their height.
pub(super) fn spruce(radius: f32, skirt: f32, rng: &mut Rng) -> [Model; 2] {
    [(150, 2, 0.36, 7), (58, 1, 0.56, 3)].map(|(boughs, joints, breadth, sides)| {
        let mut model = Model::default();
        let trunk = [(-0.1, 0.021), (0.03, 0.014), (0.5, 0.008), (0.97, 0.001)];
        model.tube(&trunk.map(|(height, radius)| (Vec3::Z * height, radius)), sides, Card::Bark);
        for bough in 0..boughs {
            // They crowd toward the top, where they are short.
            let up = ((bough as f32 + 0.5) / boughs as f32).powf(0.85);
            let length = (0.03 + radius * (1.0 - up).powf(0.9) * (0.75 + 2.0 * up).min(1.0)) * rng.within(0.72, 1.2);
            let droop = -0.62 + 0.85 * up * up + rng.within(-0.12, 0.12);
            let frond = Frond {
                stalk: Vec3::Z * (skirt + (0.97 - skirt) * up),
                out: Vec2::from_angle(bough as f32 * GOLDEN_ANGLE_RAD + rng.within(-0.4, 0.4)),
                length,
                half_width: (length + 0.012) * breadth * 0.8,
                pitch_rad: [droop - 0.15, droop + 0.55],
                fold: rng.within(0.6, 1.1),
                tone: rng.within(0.78, 1.0),
            };
            frond.add_to(&mut model, Card::Bough, joints);
        }
        for across in [Vec3::X, Vec3::Y] {
            model.card([Vec3::Z * 0.89, Vec3::Z * 0.12, across * 0.02], Card::Bough, 1.0, |_| Vec3::Z);
        }
        model
    })
}

pub(super) fn palm(rng: &mut Rng) -> [Model; 2] {
    let ring = |joint: usize| {
        let up = joint as f32 / 6.0;
        let radius = [0.032, 0.021, 0.018, 0.017, 0.016, 0.017, 0.026][joint];
        (vec3(0.045 * up * up, 0.02 * (up * 3.0).sin(), 0.9 * up - 0.1), radius)
    };
    let mut models = rosette(ring(6).0, 34, 0.36, [-0.55, 1.35], 0.14, rng);
    models[0].tube(&[0, 1, 2, 3, 4, 5, 6].map(ring), 8, Card::Bark);
    models[1].tube(&[0, 2, 4, 6].map(ring), 4, Card::Bark);
    models
}

pub(super) fn fern(rng: &mut Rng) -> [Model; 2] {
    rosette(Vec3::Z * -0.05, 10, 1.5, [0.85, 1.45], 0.17, rng)
}

/// Arching fronds round a point, which set out at angles from the first pitch to the second.
fn rosette(heart: Vec3, count: usize, length: f32, pitch_rad: [f32; 2], breadth: f32, rng: &mut Rng) -> [Model; 2] {
    let mut models = <[Model; 2]>::default();
    for index in 0..count {
        let youth = index as f32 / count as f32;
        let pitch = pitch_rad[0] + (pitch_rad[1] - pitch_rad[0]) * youth;
        let frond = Frond {
            stalk: heart,
            out: Vec2::from_angle(index as f32 * GOLDEN_ANGLE_RAD),
            length: length * rng.within(0.8, 1.1),
            half_width: length * breadth,
            pitch_rad: [pitch, pitch - rng.within(0.9, 1.5)],
            fold: rng.within(0.2, 0.6),
            tone: 0.75 + 0.25 * youth,
        };
        frond.add_to(&mut models[0], Card::Frond, 4);
        frond.add_to(&mut models[1], Card::Frond, 2);
    }
    models
}

pub(super) fn reeds(rng: &mut Rng) -> [Model; 2] {
    let mut models = <[Model; 2]>::default();
    for index in 0..12 {
        let out = Vec2::from_angle(index as f32 * GOLDEN_ANGLE_RAD);
        let stalk = (out * 0.2 * (index as f32).sqrt()).extend(-0.1);
        let reach = (out * rng.within(0.05, 0.3)).extend(rng.within(0.85, 1.15));
        let (across, tone) = (Vec2::from_angle(rng.within(-0.8, 0.8)).rotate(out.perp()), rng.within(0.8, 1.0));
        for model in &mut models {
            model.card([stalk, reach, across.extend(0.0) * 0.5], Card::Reeds, tone, |point| point * 0.6 + Vec3::Z);
        }
    }
    models
}
