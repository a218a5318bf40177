//! The tiling, mip-mapped textures that every material is made from, generated at start-up.
//!
//! They hold patterns, one to a channel, and no colour: the shaders colour them, and mix several scales and turns of
//! each so that no tile shows.

use glam::{IVec2, Vec2};
use wgpu::util::DeviceExt;

use super::targets::flat_texture;
use super::{Gpu, Quality};

const SIDE: usize = 512;
/// Every pattern is scaled to a mean of one half and this standard deviation.
const CONTRAST: f32 = 0.16;

/// `SIDE` x `SIDE` values, row by row.
type Pattern = Vec<f32>;

/// Ground: grass, soil, grain and billows. Rock: height, its slopes along u and v, and cobbles.
pub(super) fn generate(gpu: &Gpu) -> [wgpu::TextureView; 2] {
    let random = &mut fastrand::Rng::with_seed(7);
    let grass = octaves(random, 16..=256, 1.1, |value| value);
    let soil = blend(&octaves(random, 8..=128, 0.85, |value| value), &domes(random, 56), 0.5);
    let grain = (0..SIDE * SIDE).map(|_| random.f32() + random.f32()).collect();
    let billows = octaves(random, 4..=128, 0.56, |value| value);
    let crags = blend(&octaves(random, 4..=128, 0.55, |value| -value.abs()), &slabs(random), 0.55);
    let cobbles = domes(random, 64);
    let [along_u, along_v] = slopes(&crags);
    [upload(gpu, "ground", [grass, soil, grain, billows]), upload(gpu, "rock", [crags, along_u, along_v, cobbles])]
}

/// For the land alone. Lumps: the slopes of rough soil, and those of waves. Stones, which serve as the crowns of a
/// forest too: height, its slopes, and a tone for each.
pub(super) fn generate_reliefs(gpu: &Gpu) -> [wgpu::TextureView; 2] {
    let random = &mut fastrand::Rng::with_seed(8);
    let [soil_u, soil_v] = slopes(&octaves(random, 8..=128, 0.52, |value| value));
    let [wave_u, wave_v] = slopes(&octaves(random, 8..=64, 0.42, |value| -(value * value + 0.03).sqrt()));
    let (stones, tones) = stones(random, 48);
    let [along_u, along_v] = slopes(&stones);
    [upload(gpu, "lumps", [soil_u, soil_v, wave_u, wave_v]), upload(gpu, "stones", [stones, along_u, along_v, tones])]
}

fn slopes(heights: &Pattern) -> [Pattern; 2] {
    [IVec2::X, IVec2::Y].map(|step| pattern(|texel| heights[index(texel + step)] - heights[index(texel - step)]))
}

/// Domes of many sizes that overlap, and the tone of whichever is on top.
fn stones(random: &mut fastrand::Rng, across: usize) -> (Pattern, Pattern) {
    let (mut heights, mut tones) = (vec![0.0; SIDE * SIDE], vec![0.35; SIDE * SIDE]);
    let usual = (SIDE / across) as f32;
    for _ in 0..across * across * 2 {
        let centre = IVec2::new(random.i32(0..SIDE as i32), random.i32(0..SIDE as i32));
        let (radius, tone) = (usual * (0.3 + 0.6 * random.f32().powi(3)), random.f32());
        let (turn, squash) = (Vec2::from_angle(random.f32() * 7.0), Vec2::new(1.0, 1.0 + 0.4 * random.f32()));
        let reach = radius as i32 + 1;
        for step in (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| IVec2::new(x, y))) {
            let (at, off) = (index(centre + step), turn.rotate(step.as_vec2()) * squash / radius);
            let height = radius.sqrt() * (1.0 - off.length_squared());
            if height > heights[at] {
                (heights[at], tones[at]) = (height, tone);
            }
        }
    }
    (heights, tones)
}

/// Never on a software rasteriser: Mesa's filter can take minutes over one frame of ground seen edge on.
pub(super) fn is_anisotropic(gpu: &Gpu, quality: Quality) -> bool {
    quality > Quality::Low && !gpu.is_software()
}

pub(super) fn sampler(gpu: &Gpu, quality: Quality) -> wgpu::Sampler {
    let high = quality > Quality::Low;
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("tiling"),
        address_mode_u: wgpu::AddressMode::Repeat,
        address_mode_v: wgpu::AddressMode::Repeat,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: if high { wgpu::MipmapFilterMode::Linear } else { wgpu::MipmapFilterMode::Nearest },
        anisotropy_clamp: if is_anisotropic(gpu, quality) { 8 } else { 1 },
        ..Default::default()
    })
}

fn index(texel: IVec2) -> usize {
    let wrapped = texel & (SIDE as i32 - 1);
    wrapped.y as usize * SIDE + wrapped.x as usize
}

fn pattern(value: impl Fn(IVec2) -> f32) -> Pattern {
    (0..SIDE * SIDE).map(|i| value(IVec2::new((i % SIDE) as i32, (i / SIDE) as i32))).collect()
}

/// A random vector for each cell of a grid that wraps round.
struct Cells {
    across: usize,
    vectors: Vec<Vec2>,
}

impl Cells {
    fn new(across: usize, mut vector: impl FnMut() -> Vec2) -> Self {
        // A border of copies spares every look-up a division.
        let inner: Vec<Vec2> = (0..across * across).map(|_| vector()).collect();
        let wrapped = || (0..across + 2).map(|i| (i + across - 1) % across);
        Self {
            across,
            vectors: wrapped().flat_map(|y| wrapped().map(move |x| y * across + x)).map(|i| inner[i]).collect(),
        }
    }

    /// The same for the texel's cell and the eight round it.
    fn around(&self, texel: IVec2) -> impl Iterator<Item = (Vec2, Vec2)> {
        (0..9).map(move |i| self.beside(texel, IVec2::new(i % 3 - 1, i / 3 - 1)))
    }

    /// The vector of a cell next to the texel's, and the texel's offset from that cell's corner.
    fn beside(&self, texel: IVec2, step: IVec2) -> (Vec2, Vec2) {
        let at = (texel.as_vec2() + 0.5) * (self.across as f32 / SIDE as f32);
        let cell = at.as_ivec2() + step;
        (self.vectors[(cell.y + 1) as usize * (self.across + 2) + (cell.x + 1) as usize], at - cell.as_vec2())
    }
}

/// Gradient noise that tiles, summed over doubling numbers of cells.
fn octaves(
    random: &mut fastrand::Rng,
    cells: std::ops::RangeInclusive<usize>,
    persistence: f32,
    shape: impl Fn(f32) -> f32,
) -> Pattern {
    let mut sum = vec![0.0; SIDE * SIDE];
    let (mut across, mut amplitude) = (*cells.start(), 1.0);
    while cells.contains(&across) {
        let gradients = Cells::new(across, || Vec2::from_angle(random.f32() * std::f32::consts::TAU));
        // Shifted, or every octave would be zero at the same corners.
        let shift = IVec2::new(random.i32(0..SIDE as i32), random.i32(0..SIDE as i32));
        let octave = pattern(|texel| {
            let texel = (texel + shift) & (SIDE as i32 - 1);
            let corners = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| gradients.beside(texel, step));
            let [sw, se, nw, ne] = corners.map(|(gradient, offset)| gradient.dot(offset));
            let t = corners[0].1;
            let fade = t * t * (3.0 - 2.0 * t);
            let (south, north) = (sw + (se - sw) * fade.x, nw + (ne - nw) * fade.x);
            shape(south + (north - south) * fade.y)
        });
        sum.iter_mut().zip(octave).for_each(|(sum, value)| *sum += value * amplitude);
        (across, amplitude) = (across * 2, amplitude * persistence);
    }
    sum
}

/// Rounded lumps packed together: pebbles, or trees from above.
fn domes(random: &mut fastrand::Rng, across: usize) -> Pattern {
    let centres = Cells::new(across, || Vec2::new(random.f32(), random.f32()));
    pattern(|texel| -centres.around(texel).map(|(centre, offset)| centre.distance_squared(offset)).fold(0.6, f32::min))
}

/// Broken rock, in three sizes: slabs, each tilted its own way, with cracks between.
fn slabs(random: &mut fastrand::Rng) -> Pattern {
    const CRACK_CELLS: f32 = 0.12;
    let sizes = [(6, 1.0), (17, 0.55), (43, 0.3)]
        .map(|(across, depth)| (Cells::new(across, || Vec2::new(random.f32(), random.f32())), depth));
    // Without it every crack would be straight.
    let wander: Vec<f32> = standardised(&octaves(random, 16..=64, 0.55, |value| value)).collect();
    let layer = |cells: &Cells, texel: IVec2| {
        let (mut nearest, mut next, mut slope) = (f32::MAX, f32::MAX, 0.0);
        for (point, corner_offset) in cells.around(texel) {
            let offset = corner_offset - point;
            let squared = offset.length_squared();
            next = next.min(squared.max(nearest));
            if squared < nearest {
                (nearest, slope) = (squared, offset.dot((point * 37.0).fract() - 0.5));
            }
        }
        slope * 1.6 + ((next.sqrt() - nearest.sqrt()) / CRACK_CELLS).min(1.0) * 0.16 - nearest * 0.3
    };
    pattern(|texel| {
        let shift = Vec2::new(wander[index(texel)], wander[index(texel + SIDE as i32 / 2)]) * 2.5;
        sizes.iter().map(|(cells, depth)| layer(cells, (texel + shift.as_ivec2()) & (SIDE as i32 - 1)) * depth).sum()
    })
}

fn blend(a: &Pattern, b: &Pattern, share_of_b: f32) -> Pattern {
    standardised(a).zip(standardised(b)).map(|(a, b)| a + (b - a) * share_of_b).collect()
}

fn standardised(pattern: &Pattern) -> impl Iterator<Item = f32> {
    let mean = pattern.iter().sum::<f32>() / pattern.len() as f32;
    let deviation = (pattern.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / pattern.len() as f32).sqrt();
    pattern.iter().map(move |value| (value - mean) / deviation)
}

fn upload(gpu: &Gpu, label: &str, channels: [Pattern; 4]) -> wgpu::TextureView {
    let mut texels = vec![[0u8; 4]; SIDE * SIDE];
    for (channel, pattern) in channels.iter().enumerate() {
        for (texel, value) in texels.iter_mut().zip(standardised(pattern)) {
            texel[channel] = ((0.5 + value * CONTRAST) * 255.0 + 0.5) as u8;
        }
    }
    let mut side = SIDE;
    while side > 1 {
        let first = texels.len() - side * side;
        for corner in (0..side).step_by(2).flat_map(|y| (0..side).step_by(2).map(move |x| first + y * side + x)) {
            let four = [0, 1, side, side + 1].map(|step| texels[corner + step]);
            texels.push(std::array::from_fn(|c| ((four.iter().map(|t| u16::from(t[c])).sum::<u16>() + 2) / 4) as u8));
        }
        side /= 2;
    }
    let flat =
        flat_texture(label, [SIDE as u32; 2], wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::TEXTURE_BINDING);
    let descriptor = wgpu::TextureDescriptor { mip_level_count: SIDE.ilog2() + 1, ..flat };
    let texture =
        gpu.device.create_texture_with_data(&gpu.queue, &descriptor, Default::default(), texels.as_flattened());
    texture.create_view(&Default::default())
}
