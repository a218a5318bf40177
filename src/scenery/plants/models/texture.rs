//! A square texture of leaves, bark or a whole plant, and its mip levels, which preserve alpha coverage.

use glam::{Vec2, Vec4, Vec4Swizzles};

/// The shaders discard a texel whose alpha is below this value.
pub(super) const ALPHA_CUTOFF: f32 = 0.5;

/// A square texture, stored row by row from the bottom. A texel holds no colour, so that every plant can have its own
/// tint:
///
/// | x, y | z | w |
/// |---|---|---|
/// | The normal's tilt rightward and upward | Brightness: positive for leaf, negative for bark | Alpha |
#[derive(Clone)]
pub(super) struct PlantTexture {
    pub side: usize,
    pub texels: Vec<Vec4>,
}

impl PlantTexture {
    pub(super) fn blank(side: usize) -> Self {
        Self { side, texels: vec![Vec4::ZERO; side * side] }
    }

    /// The texel nearest to a texture coordinate. The texture repeats.
    pub(super) fn at(&self, uv: Vec2) -> Vec4 {
        let texel = (uv * self.side as f32).as_ivec2() & (self.side as i32 - 1);
        self.texels[texel.y as usize * self.side + texel.x as usize]
    }

    /// The fraction of the texels that pass the alpha test.
    pub(super) fn coverage(&self) -> f32 {
        self.texels.iter().filter(|texel| texel.w >= ALPHA_CUTOFF).count() as f32 / self.texels.len() as f32
    }

    /// This texture and its mip levels down to one texel. Every level keeps the same coverage, or crowns would thin
    /// with distance.
    pub(super) fn with_mips(self) -> Vec<Self> {
        let (coverage, mut mips) = (self.coverage(), vec![self]);
        while let Some(last) = mips.last().filter(|last| last.side > 1) {
            mips.push(last.halved());
        }
        for level in (1..mips.len()).rev() {
            let (finer, coarser) = mips.split_at_mut(level);
            finer[level - 1].fill_gaps_from(&coarser[0]);
            coarser[0].restore_coverage(coverage);
        }
        mips
    }

    fn halved(&self) -> Self {
        let side = self.side / 2;
        let merge = |corner: usize| {
            let four = [0, 1, self.side, self.side + 1].map(|step| self.texels[corner + step]);
            let alpha: f32 = four.iter().map(|texel| texel.w).sum();
            if alpha == 0.0 {
                return Vec4::ZERO;
            }
            let mean = four.iter().map(|&texel| texel * texel.w).sum::<Vec4>() / alpha;
            // The signs of leaf and bark must not cancel to black, so the commoner kind gets the mean brightness of
            // both.
            let brightness = four.iter().map(|texel| texel.z.abs() * texel.w).sum::<f32>() / alpha;
            mean.with_z(brightness.copysign(mean.z)).with_w(alpha / 4.0)
        };
        let mut texels = Vec::with_capacity(side * side);
        (0..side).for_each(|y| texels.extend((0..side).map(|x| merge(2 * (y * self.side + x)))));
        Self { side, texels }
    }

    /// Fills the empty texels from the next mip level. Filtering reads empty texels too, and would give each leaf a
    /// dark rim.
    fn fill_gaps_from(&mut self, coarser: &Self) {
        for (y, row) in self.texels.chunks_mut(self.side).enumerate() {
            for (x, texel) in row.iter_mut().enumerate().filter(|(_, texel)| texel.w == 0.0) {
                *texel = coarser.texels[y / 2 * coarser.side + x / 2].with_w(0.0);
            }
        }
    }

    /// Scales alpha up until the fraction `coverage` of the texels passes the alpha test.
    fn restore_coverage(&mut self, coverage: f32) {
        let mut alphas: Vec<f32> = self.texels.iter().map(|texel| texel.w).collect();
        let last_kept = ((coverage * alphas.len() as f32).round() as usize).clamp(1, alphas.len()) - 1;
        let least = *alphas.select_nth_unstable_by(last_kept, |a, b| b.total_cmp(a)).1;
        // Alpha is never scaled down, so that a solid texture stays solid.
        let gain = (1.02 * ALPHA_CUTOFF / least.max(0.05)).max(1.0);
        self.texels.iter_mut().for_each(|texel| texel.w = (texel.w * gain).min(1.0));
    }
}

/// Encodes mip levels as `Rgba8Unorm`. The signed channels are mapped so that zero becomes a half.
pub(super) fn encode_rgba8(mips: &[PlantTexture]) -> Vec<[u8; 4]> {
    let encode = |texel: &Vec4| {
        let bytes = (texel.xyz() * 0.5 + 0.5).extend(texel.w) * 255.0 + 0.5;
        bytes.to_array().map(|part| part as u8)
    };
    let mut bytes = Vec::with_capacity(mips.iter().map(|mip| mip.texels.len()).sum());
    mips.iter().for_each(|mip| bytes.extend(mip.texels.iter().map(encode)));
    bytes
}
