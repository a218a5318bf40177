//! Paints the textures of plant models: sprays of leaves and needles, bark and stone.
//!
//! A spray is a leafy twig that grows from the middle of the texture's bottom edge. A mass is a round clump of leaves
//! that looks right from any side.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use glam::{IVec2, Vec2, Vec4, vec2};

use super::texture::PlantTexture;
use crate::geom::bilinear;
use crate::scenery::RngExt;

/// The side of every card texture, in texels.
pub(super) const CARD_TEXELS: usize = 256;
/// The brightness of a twig, which is negative because twigs are bark.
const TWIG_BRIGHTNESS: f32 = -0.55;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CardTexture {
    Leaves,
    LeafMass,
    FineLeaves,
    FineMass,
    Needles,
    Bough,
    Frond,
    Reeds,
    Twigs,
    Bark,
    BirchBark,
    Ribs,
    Stone,
}

impl CardTexture {
    pub(super) const ALL: [Self; 13] = {
        use CardTexture::*;
        [Leaves, LeafMass, FineLeaves, FineMass, Needles, Bough, Frond, Reeds, Twigs, Bark, BirchBark, Ribs, Stone]
    };

    pub(super) fn paint(self) -> PlantTexture {
        let mut painter = FoliagePainter {
            texture: PlantTexture::blank(CARD_TEXELS),
            rng: Rng::with_seed(self as u64),
            lean: Vec2::ZERO,
        };
        let (root, up) = (vec2(0.5, 0.01), Vec2::Y * 0.8);
        match self {
            Self::Leaves => {
                painter.branch(root, up, 2, &|painter, at, direction| painter.leaves(at, direction, 0.078, 0.34))
            }
            Self::FineLeaves => {
                painter.branch(root, up, 3, &|painter, at, direction| painter.leaves(at, direction, 0.04, 0.3))
            }
            Self::Needles => {
                painter.branch(root, up, 2, &|painter, at, direction| painter.needles(at, direction, 0.07, 34))
            }
            Self::Twigs => painter.branch(root, up, 3, &|_, _, _| {}),
            Self::LeafMass => painter.leaf_mass(0.045, 38),
            Self::FineMass => painter.leaf_mass(0.03, 60),
            Self::Bough => painter.bough(),
            Self::Frond => painter.frond(),
            Self::Reeds => painter.reeds(),
            Self::Bark => {
                return bumpy_texture(-1.0, 5.0, |uv| {
                    0.25 + 1.5 * (tiling_noise(uv, [10, 2]) - 0.5).abs().sqrt() * 0.75
                });
            }
            Self::BirchBark => {
                return bumpy_texture(-1.0, 0.6, |uv| (6.0 - 8.5 * tiling_noise(uv, [3, 12])).clamp(0.12, 0.95));
            }
            Self::Ribs => {
                return bumpy_texture(1.0, 9.0, |uv| {
                    0.3 + 0.4 * (uv.x * PI * 14.0).sin().abs() + 0.25 * tiling_noise(uv, [8, 4])
                });
            }
            Self::Stone => return bumpy_texture(1.0, 11.0, |uv| 0.15 + tiling_noise(uv, [4, 5]) * 1.1),
        }
        painter.texture
    }
}

struct FoliagePainter {
    texture: PlantTexture,
    rng: Rng,
    /// A tilt that is added to the normals of everything painted next.
    lean: Vec2,
}

impl FoliagePainter {
    /// Paints a stroke whose two sides fold away from its middle. `half_width` is a function of the fraction of the way
    /// along the stroke.
    fn stroke(&mut self, from: Vec2, to: Vec2, tone: f32, half_width: impl Fn(f32) -> f32) {
        let inside = |point: Vec2| point.clamp(Vec2::splat(0.012), Vec2::splat(0.988)) * CARD_TEXELS as f32;
        let (from, to, tilt) =
            (inside(from), inside(to), (self.rng.in_unit_ball().truncate() * 0.75 + self.lean).clamp_length_max(0.8));
        let (direction, length) = (to - from).normalize_and_length();
        let margin = half_width(0.0).max(half_width(0.4)) * CARD_TEXELS as f32 + 1.0;
        let [min, max] = [from.min(to) - margin, from.max(to) + margin]
            .map(|corner| corner.as_ivec2().clamp(IVec2::ONE, IVec2::splat(CARD_TEXELS as i32 - 2)));
        for (x, y) in (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| (x, y))) {
            let offset = IVec2::new(x, y).as_vec2() + 0.5 - from;
            let (along, across) = (offset.dot(direction) / length, direction.perp_dot(offset));
            if across.abs() > margin || !(0.0..=1.0).contains(&along) {
                continue;
            }
            let alpha = (half_width(along) * CARD_TEXELS as f32 - across.abs() + 0.5).min(1.0);
            let texel = &mut self.texture.texels[y as usize * CARD_TEXELS + x as usize];
            if alpha > texel.w.min(0.4) {
                let tilt = tilt + direction.perp() * 0.18f32.copysign(across);
                *texel = Vec4::new(tilt.x, tilt.y, tone * (0.85 + 0.15 * along), alpha.max(texel.w));
            }
        }
    }

    fn leaf(&mut self, stalk: Vec2, reach: Vec2, breadth: f32, tone: f32) {
        let half_width = reach.length() * breadth;
        self.stroke(stalk, stalk + reach, tone, |along| half_width * 2.6 * along.sqrt() * (1.0 - along));
    }

    /// Paints a twig and `forks` generations of side shoots. `dress` paints the foliage of each shoot.
    fn branch(&mut self, from: Vec2, reach: Vec2, forks: u32, dress: &dyn Fn(&mut Self, Vec2, Vec2)) {
        let half_width = 0.0016 + 0.007 * reach.length();
        self.stroke(from, from + reach, TWIG_BRIGHTNESS, |along| half_width * (1.0 - 0.6 * along));
        let shoots = if forks == 0 { 0 } else { (reach.length() * 10.5) as u32 };
        for shoot in 0..shoots {
            let along = 0.14 + 0.72 * (shoot as f32 + self.rng.f32() * 0.7) / shoots as f32;
            let turn = Vec2::from_angle(self.rng.between_f32(0.6, 1.0) * if shoot % 2 == 0 { 1.0 } else { -1.0 });
            let length = self.rng.between_f32(0.5, 0.66) * (1.0 - 0.55 * along);
            self.branch(from + reach * along, turn.rotate(reach) * length, forks - 1, dress);
        }
        let bare = if from.y < 0.05 { 0.6 } else { 0.25 };
        dress(self, from + reach * bare, reach * (1.0 - bare));
    }

    fn leaves(&mut self, from: Vec2, reach: Vec2, length: f32, breadth: f32) {
        let count = 2 + (reach.length() / length * 2.3) as u32;
        // A twig's leaves share a brightness and a tilt, so the twig stays distinct when single leaves are too small to
        // see.
        let twig_tone = self.rng.between_f32(0.55, 1.15).min(1.0);
        self.lean = self.rng.in_unit_ball().truncate() * 0.7;
        for leaf in 0..count {
            let along = (leaf + 1) as f32 / count as f32;
            let side = if leaf + 1 == count { 0.0 } else { 1.0 - 2.0 * (leaf % 2) as f32 };
            let direction = Vec2::from_angle(side * 0.9 + self.rng.between_f32(-0.45, 0.45)).rotate(reach.normalize());
            let (size, tone) = (self.rng.between_f32(0.75, 1.2), twig_tone * self.rng.between_f32(0.7, 1.0));
            self.leaf(from + reach * along, direction * length * size, breadth, tone);
        }
    }

    fn needles(&mut self, from: Vec2, reach: Vec2, length: f32, count: u32) {
        let tone = self.rng.between_f32(0.6, 0.9);
        for _ in 0..count {
            let along = self.rng.f32();
            let direction = Vec2::from_angle(self.rng.between_f32(-1.1, 1.1)).rotate(reach.normalize());
            let (stalk, tone) = (from + reach * along, tone * self.rng.between_f32(0.7, 0.9) + 0.2 * along);
            self.stroke(stalk, stalk + direction * length, tone, |along| 0.003 - 0.0014 * along);
        }
    }

    /// Paints a ragged disc of leafy tufts. Each tuft is rounded and darker toward its rim.
    fn leaf_mass(&mut self, leaf_length: f32, leaves_per_tuft: u32) {
        const TUFTS: u32 = 17;
        for tuft in (0..TUFTS).rev() {
            let out = 0.37 * ((tuft as f32 + 0.5) / TUFTS as f32).sqrt() * self.rng.between_f32(0.8, 1.08);
            let centre = 0.5 + Vec2::from_angle(tuft as f32 * super::GOLDEN_ANGLE_RAD) * out;
            let (tone, radius) = (self.rng.between_f32(0.6, 1.0), self.rng.between_f32(0.065, 0.11));
            for _ in 0..leaves_per_tuft {
                let (offset, direction) =
                    (self.rng.in_unit_ball().truncate(), Vec2::from_angle(self.rng.between_f32(0.0, TAU)));
                let tone = tone * self.rng.between_f32(0.75, 1.0) * (1.1 - 0.45 * offset.length_squared()).min(1.0);
                self.lean = offset * 0.9;
                self.leaf(centre + offset * radius, direction * leaf_length, 0.33, tone);
            }
        }
    }

    /// Paints a spruce's bough: a herringbone of shoots that are paler at their tips.
    fn bough(&mut self) {
        const SHOOTS: u32 = 34;
        self.stroke(vec2(0.5, 0.0), vec2(0.5, 0.9), TWIG_BRIGHTNESS, |along| 0.011 - 0.008 * along);
        for shoot in 0..SHOOTS {
            let along = 0.06 + 0.82 * shoot as f32 / SHOOTS as f32;
            let length = (along * 3.2 + 0.3).min(1.0).min(1.7 * (1.02 - along)) * self.rng.between_f32(0.36, 0.56);
            let reach = vec2(if shoot % 2 == 0 { 0.8 } else { -0.8 }, self.rng.between_f32(0.4, 0.65)) * length;
            let from = vec2(0.5, along);
            for fork in 0..(length * 12.0) as u32 {
                let turn = Vec2::from_angle(if fork % 2 == 0 { 0.65 } else { -0.65 });
                let stalk = from + reach * self.rng.between_f32(0.15, 0.8);
                self.needles(stalk, turn.rotate(reach) * 0.27, 0.021, 30);
            }
            self.needles(from, reach, 0.024, (length * 260.0) as u32);
        }
        self.needles(vec2(0.5, 0.5), Vec2::Y * 0.46, 0.024, 120);
    }

    /// Paints the frond of a palm or a fern.
    fn frond(&mut self) {
        const PAIRS: u32 = 30;
        for (pair, side) in (0..PAIRS).flat_map(|pair| [(pair, 1.0), (pair, -1.0)]) {
            let along = 0.12 + 0.78 * (pair as f32 + self.rng.f32() * 0.4) / PAIRS as f32;
            let spread = (0.25 + along * 2.6).min(1.0).min(2.3 * (0.96 - along)) * self.rng.between_f32(0.42, 0.48);
            let (from, tone) = (vec2(0.5, along), self.rng.between_f32(0.68, 1.0));
            self.stroke(from, from + vec2(side * spread, 0.09), tone, |along| 0.0115 * (1.0 - along.powi(3)));
        }
        self.stroke(vec2(0.5, 0.0), vec2(0.5, 0.97), 1.0, |along| 0.014 - 0.011 * along);
    }

    fn reeds(&mut self) {
        for stem in 0..34 {
            let foot = vec2(self.rng.between_f32(0.2, 0.8), 0.0);
            let reach = vec2((foot.x - 0.5) * 0.4 + self.rng.between_f32(-0.09, 0.09), self.rng.between_f32(0.5, 0.88));
            let tone = self.rng.between_f32(0.6, 1.0);
            self.stroke(foot, foot + reach, tone, |along| 0.005 - 0.003 * along);
            for _ in 0..3 {
                let (stalk, lean) = (foot + reach * self.rng.between_f32(0.2, 0.8), self.rng.between_f32(-0.12, 0.12));
                self.leaf(stalk, vec2(lean, 0.17), 0.035, tone);
            }
            if stem % 3 == 0 {
                self.leaf(foot + reach * 0.98, reach * 0.13, 0.13, -0.9);
            }
        }
    }
}

/// Paints an opaque, tiling texture from a height function. Higher texels are brighter. `kind` is 1 for leaf and -1 for
/// bark.
fn bumpy_texture(kind: f32, steepness: f32, height: impl Fn(Vec2) -> f32) -> PlantTexture {
    let uv = |index: usize| vec2((index % CARD_TEXELS) as f32, (index / CARD_TEXELS) as f32) / CARD_TEXELS as f32;
    let heights: Vec<f32> = (0..CARD_TEXELS * CARD_TEXELS).map(|index| height(uv(index)).min(1.0)).collect();
    let texel = |index: usize| {
        let [right, above] = [1, CARD_TEXELS].map(|step| heights[(index + step) % heights.len()]);
        let tilt = ((heights[index] - vec2(right, above)) * steepness).clamp_length_max(0.9);
        Vec4::new(tilt.x, tilt.y, kind * heights[index], 1.0)
    };
    PlantTexture { side: CARD_TEXELS, texels: (0..CARD_TEXELS * CARD_TEXELS).map(texel).collect() }
}

/// Tiling fractal value noise from 0 to 1. `cells` is the number of cells across and up in the broadest octave.
fn tiling_noise(uv: Vec2, cells: [i32; 2]) -> f32 {
    let octave = |doublings: i32| {
        let cells = IVec2::from(cells) << doublings;
        let at = uv * cells.as_vec2();
        let (cell, share) = (at.as_ivec2(), at - at.as_ivec2().as_vec2());
        let corners = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| {
            let corner = IVec2::select((cell + step).cmpeq(cells), IVec2::ZERO, cell + step);
            Rng::with_seed((corner.x + corner.y * 1024 + (doublings << 20)) as u64).f32()
        });
        bilinear(corners, share.smoothstep(Vec2::ZERO, Vec2::ONE))
    };
    0.42 * octave(0) + 0.28 * octave(1) + 0.18 * octave(2) + 0.12 * octave(4)
}
