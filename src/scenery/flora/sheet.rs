//! A square picture of leaves, bark or a whole plant, and its mip levels.

use glam::{Vec2, Vec4, Vec4Swizzles};

/// Shaders cut a picture out where its cover falls below this.
pub(super) const CUT: f32 = 0.5;

/// Row by row from the bottom. A texel holds no colour, so that every plant can have its own:
///
/// | x, y | z | w |
/// |---|---|---|
/// | The normal's tilt rightward and upward | Brightness: of leaf if positive, of bark if negative | Cover |
#[derive(Clone)]
pub(super) struct Sheet {
    pub side: usize,
    pub texels: Vec<Vec4>,
}

impl Sheet {
    pub(super) fn blank(side: usize) -> Self {
        Self { side, texels: vec![Vec4::ZERO; side * side] }
    }

    /// The nearest texel. The picture repeats.
    pub(super) fn at(&self, uv: Vec2) -> Vec4 {
        let texel = (uv * self.side as f32).as_ivec2() & (self.side as i32 - 1);
        self.texels[texel.y as usize * self.side + texel.x as usize]
    }

    /// The share of it that survives the cut.
    pub(super) fn coverage(&self) -> f32 {
        self.texels.iter().filter(|texel| texel.w >= CUT).count() as f32 / self.texels.len() as f32
    }

    /// Itself and its halvings down to one texel. All have its coverage, or crowns would thin with distance.
    pub(super) fn with_mips(self) -> Vec<Self> {
        let (coverage, mut mips) = (self.coverage(), vec![self]);
        while let Some(last) = mips.last().filter(|last| last.side > 1) {
            mips.push(last.halved());
        }
        for level in (1..mips.len()).rev() {
            let (finer, coarser) = mips.split_at_mut(level);
            finer[level - 1].fill_gaps_from(&coarser[0]);
            coarser[0].restore(coverage);
        }
        mips
    }

    fn halved(&self) -> Self {
        let side = self.side / 2;
        let merge = |corner: usize| {
            let four = [0, 1, self.side, self.side + 1].map(|step| self.texels[corner + step]);
            let cover: f32 = four.iter().map(|texel| texel.w).sum();
            if cover == 0.0 {
                return Vec4::ZERO;
            }
            let mean = four.iter().map(|&texel| texel * texel.w).sum::<Vec4>() / cover;
            // Leaf and bark must not cancel to black: the commoner takes the brightness of both.
            let brightness = four.iter().map(|texel| texel.z.abs() * texel.w).sum::<f32>() / cover;
            mean.with_z(brightness.copysign(mean.z)).with_w(cover / 4.0)
        };
        let mut texels = Vec::with_capacity(side * side);
        (0..side).for_each(|y| texels.extend((0..side).map(|x| merge(2 * (y * self.side + x)))));
        Self { side, texels }
    }

    /// Filtering reads empty texels too, which would give every leaf a dark rim.
    fn fill_gaps_from(&mut self, coarser: &Self) {
        for (y, row) in self.texels.chunks_mut(self.side).enumerate() {
            for (x, texel) in row.iter_mut().enumerate().filter(|(_, texel)| texel.w == 0.0) {
                *texel = coarser.texels[y / 2 * coarser.side + x / 2].with_w(0.0);
            }
        }
    }

    fn restore(&mut self, coverage: f32) {
        let mut covers: Vec<f32> = self.texels.iter().map(|texel| texel.w).collect();
        let last_kept = ((coverage * covers.len() as f32).round() as usize).clamp(1, covers.len()) - 1;
        let least = *covers.select_nth_unstable_by(last_kept, |a, b| b.total_cmp(a)).1;
        // Never thinned: what is solid must stay so.
        let gain = (1.02 * CUT / least.max(0.05)).max(1.0);
        self.texels.iter_mut().for_each(|texel| texel.w = (texel.w * gain).min(1.0));
    }
}

/// As `Rgba8Unorm`, with the signed parts about a half.
pub(super) fn encoded(mips: &[Sheet]) -> Vec<[u8; 4]> {
    let encode = |texel: &Vec4| {
        let bytes = (texel.xyz() * 0.5 + 0.5).extend(texel.w) * 255.0 + 0.5;
        bytes.to_array().map(|part| part as u8)
    };
    let mut bytes = Vec::with_capacity(mips.iter().map(|mip| mip.texels.len()).sum());
    mips.iter().for_each(|mip| bytes.extend(mip.texels.iter().map(encode)));
    bytes
}
