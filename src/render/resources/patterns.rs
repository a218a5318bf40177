//! The tiling, mipmapped noise textures that all materials are made from. They are generated at start-up.
//!
//! Each channel holds one pattern, and no colour. The shaders colour the patterns, and mix several scales and rotations
//! of each so that the tiling does not show.

use glam::{IVec2, Vec2};
use wgpu::util::DeviceExt;

use crate::render::gpu::{Gpu, texture};

/// The texels along each side of a pattern texture.
const PATTERN_SIDE: usize = 512;
/// Every pattern is scaled to a mean of one half and this standard deviation.
const STANDARD_DEVIATION: f32 = 0.16;

/// One channel of a texture: `PATTERN_SIDE` by `PATTERN_SIDE` values, row by row.
type NoisePattern = Vec<f32>;

/// Generates the array of pattern textures. `shaders/common/globals.wgsl` lists its layers.
pub(super) fn generate(gpu: &Gpu) -> wgpu::TextureView {
    let layers = [ground_and_rock(), bumps_and_stones()];
    let texels: Vec<[u8; 4]> = layers.as_flattened().iter().flat_map(pack_with_mip_levels).collect();
    let (format, usage) = (wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::TEXTURE_BINDING);
    let mut descriptor = texture::descriptor_2d("patterns", [PATTERN_SIDE as u32; 2], format, usage);
    descriptor.mip_level_count = PATTERN_SIDE.ilog2() + 1;
    descriptor.size.depth_or_array_layers = layers.as_flattened().len() as u32;
    let order = wgpu::util::TextureDataOrder::LayerMajor;
    let texture = gpu.device.create_texture_with_data(&gpu.queue, &descriptor, order, texels.as_flattened());
    texture.create_view(&Default::default())
}

fn ground_and_rock() -> [[NoisePattern; 4]; 2] {
    let random = &mut fastrand::Rng::with_seed(7);
    let grass = fractal_noise(random, 16..=256, 1.1, |value| value);
    let soil = blend(&fractal_noise(random, 8..=128, 0.85, |value| value), &packed_domes(random, 56), 0.5);
    let grain = (0..PATTERN_SIDE * PATTERN_SIDE).map(|_| random.f32() + random.f32()).collect();
    let billows = fractal_noise(random, 4..=128, 0.56, |value| value);
    let crags = blend(&fractal_noise(random, 4..=128, 0.55, |value| -value.abs()), &cracked_slabs(random), 0.55);
    let cobbles = packed_domes(random, 64);
    let [along_u, along_v] = slopes(&crags);
    [[grass, soil, grain, billows], [crags, along_u, along_v, cobbles]]
}

fn bumps_and_stones() -> [[NoisePattern; 4]; 2] {
    let random = &mut fastrand::Rng::with_seed(8);
    let [soil_u, soil_v] = slopes(&fractal_noise(random, 8..=128, 0.52, |value| value));
    let [wave_u, wave_v] = slopes(&fractal_noise(random, 8..=64, 0.42, |value| -(value * value + 0.03).sqrt()));
    let (stones, tones) = scattered_stones(random, 48);
    let [along_u, along_v] = slopes(&stones);
    [[soil_u, soil_v, wave_u, wave_v], [stones, along_u, along_v, tones]]
}

/// The central differences of a pattern along u and along v.
fn slopes(heights: &NoisePattern) -> [NoisePattern; 2] {
    [IVec2::X, IVec2::Y]
        .map(|step| pattern_from_fn(|texel| heights[texel_index(texel + step)] - heights[texel_index(texel - step)]))
}

/// Scatters overlapping domes of many sizes. Returns their heights, and the random tone of the topmost dome at each
/// texel.
fn scattered_stones(random: &mut fastrand::Rng, cells_per_side: usize) -> (NoisePattern, NoisePattern) {
    let (mut heights, mut tones) = (vec![0.0; PATTERN_SIDE * PATTERN_SIDE], vec![0.35; PATTERN_SIDE * PATTERN_SIDE]);
    let mean_spacing = (PATTERN_SIDE / cells_per_side) as f32;
    for _ in 0..cells_per_side * cells_per_side * 2 {
        let centre = IVec2::new(random.i32(0..PATTERN_SIDE as i32), random.i32(0..PATTERN_SIDE as i32));
        let (radius, tone) = (mean_spacing * (0.3 + 0.6 * random.f32().powi(3)), random.f32());
        let (rotation, squash) = (Vec2::from_angle(random.f32() * 7.0), Vec2::new(1.0, 1.0 + 0.4 * random.f32()));
        let extent = radius as i32 + 1;
        for step in (-extent..=extent).flat_map(|y| (-extent..=extent).map(move |x| IVec2::new(x, y))) {
            let (at, offset) = (texel_index(centre + step), rotation.rotate(step.as_vec2()) * squash / radius);
            let height = radius.sqrt() * (1.0 - offset.length_squared());
            if height > heights[at] {
                (heights[at], tones[at]) = (height, tone);
            }
        }
    }
    (heights, tones)
}

/// The index of a texel in a pattern. Coordinates wrap round.
fn texel_index(texel: IVec2) -> usize {
    let wrapped = texel & (PATTERN_SIDE as i32 - 1);
    wrapped.y as usize * PATTERN_SIDE + wrapped.x as usize
}

fn pattern_from_fn(value: impl Fn(IVec2) -> f32) -> NoisePattern {
    (0..PATTERN_SIDE * PATTERN_SIDE)
        .map(|i| value(IVec2::new((i % PATTERN_SIDE) as i32, (i / PATTERN_SIDE) as i32)))
        .collect()
}

/// A random vector for each cell of a grid that wraps round.
struct RandomGrid {
    cells_per_side: usize,
    vectors: Vec<Vec2>,
}

impl RandomGrid {
    fn new(cells_per_side: usize, mut vector: impl FnMut() -> Vec2) -> Self {
        // A border of wrapped copies saves every look-up a division.
        let inner: Vec<Vec2> = (0..cells_per_side * cells_per_side).map(|_| vector()).collect();
        let wrapped = || (0..cells_per_side + 2).map(|i| (i + cells_per_side - 1) % cells_per_side);
        Self {
            cells_per_side,
            vectors: wrapped().flat_map(|y| wrapped().map(move |x| y * cells_per_side + x)).map(|i| inner[i]).collect(),
        }
    }

    /// The results of [`Self::neighbour`] for the texel's cell and the eight cells round it.
    fn neighbourhood(&self, texel: IVec2) -> impl Iterator<Item = (Vec2, Vec2)> {
        (0..9).map(move |i| self.neighbour(texel, IVec2::new(i % 3 - 1, i / 3 - 1)))
    }

    /// The vector of the cell that is `step` cells from the texel's cell, and the texel's offset from that cell's
    /// corner.
    fn neighbour(&self, texel: IVec2, step: IVec2) -> (Vec2, Vec2) {
        let at = (texel.as_vec2() + 0.5) * (self.cells_per_side as f32 / PATTERN_SIDE as f32);
        let cell = at.as_ivec2() + step;
        (self.vectors[(cell.y + 1) as usize * (self.cells_per_side + 2) + (cell.x + 1) as usize], at - cell.as_vec2())
    }
}

/// Tiling gradient noise, summed over octaves whose number of cells along a side doubles through the range `cells`.
/// Each octave passes through `shape`.
fn fractal_noise(
    random: &mut fastrand::Rng,
    cells: std::ops::RangeInclusive<usize>,
    persistence: f32,
    shape: impl Fn(f32) -> f32,
) -> NoisePattern {
    let mut sum = vec![0.0; PATTERN_SIDE * PATTERN_SIDE];
    let (mut cells_per_side, mut amplitude) = (*cells.start(), 1.0);
    while cells.contains(&cells_per_side) {
        let gradients = RandomGrid::new(cells_per_side, || Vec2::from_angle(random.f32() * std::f32::consts::TAU));
        // Each octave is shifted, or all octaves would be zero at the same grid corners.
        let shift = IVec2::new(random.i32(0..PATTERN_SIDE as i32), random.i32(0..PATTERN_SIDE as i32));
        let octave = pattern_from_fn(|texel| {
            let texel = (texel + shift) & (PATTERN_SIDE as i32 - 1);
            let corners = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| gradients.neighbour(texel, step));
            let [sw, se, nw, ne] = corners.map(|(gradient, offset)| gradient.dot(offset));
            let t = corners[0].1;
            let fade = t * t * (3.0 - 2.0 * t);
            let (south, north) = (sw + (se - sw) * fade.x, nw + (ne - nw) * fade.x);
            shape(south + (north - south) * fade.y)
        });
        sum.iter_mut().zip(octave).for_each(|(sum, value)| *sum += value * amplitude);
        (cells_per_side, amplitude) = (cells_per_side * 2, amplitude * persistence);
    }
    sum
}

/// Worley noise in the shape of rounded lumps that are packed together, like pebbles.
fn packed_domes(random: &mut fastrand::Rng, cells_per_side: usize) -> NoisePattern {
    let centres = RandomGrid::new(cells_per_side, || Vec2::new(random.f32(), random.f32()));
    pattern_from_fn(|texel| {
        -centres.neighbourhood(texel).map(|(centre, offset)| centre.distance_squared(offset)).fold(0.6, f32::min)
    })
}

/// Broken rock in three sizes: Voronoi cells, each tilted its own way, with cracks between them.
fn cracked_slabs(random: &mut fastrand::Rng) -> NoisePattern {
    const CRACK_CELLS: f32 = 0.12;
    let sizes = [(6, 1.0), (17, 0.55), (43, 0.3)].map(|(cells_per_side, depth)| {
        (RandomGrid::new(cells_per_side, || Vec2::new(random.f32(), random.f32())), depth)
    });
    // Without this domain warp, every crack would be straight.
    let warp: Vec<f32> = standardised(&fractal_noise(random, 16..=64, 0.55, |value| value)).collect();
    let layer = |cells: &RandomGrid, texel: IVec2| {
        let (mut nearest, mut second_nearest, mut slope) = (f32::MAX, f32::MAX, 0.0);
        for (point, corner_offset) in cells.neighbourhood(texel) {
            let offset = corner_offset - point;
            let squared = offset.length_squared();
            second_nearest = second_nearest.min(squared.max(nearest));
            if squared < nearest {
                (nearest, slope) = (squared, offset.dot((point * 37.0).fract() - 0.5));
            }
        }
        slope * 1.6 + ((second_nearest.sqrt() - nearest.sqrt()) / CRACK_CELLS).min(1.0) * 0.16 - nearest * 0.3
    };
    pattern_from_fn(|texel| {
        let shift = Vec2::new(warp[texel_index(texel)], warp[texel_index(texel + PATTERN_SIDE as i32 / 2)]) * 2.5;
        sizes
            .iter()
            .map(|(cells, depth)| layer(cells, (texel + shift.as_ivec2()) & (PATTERN_SIDE as i32 - 1)) * depth)
            .sum()
    })
}

fn blend(a: &NoisePattern, b: &NoisePattern, share_of_b: f32) -> NoisePattern {
    standardised(a).zip(standardised(b)).map(|(a, b)| a + (b - a) * share_of_b).collect()
}

/// A pattern's values, shifted and scaled to a mean of 0 and a standard deviation of 1.
fn standardised(pattern: &NoisePattern) -> impl Iterator<Item = f32> {
    let mean = pattern.iter().sum::<f32>() / pattern.len() as f32;
    let deviation = (pattern.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / pattern.len() as f32).sqrt();
    pattern.iter().map(move |value| (value - mean) / deviation)
}

/// Packs four patterns into RGBA texels, followed by those of each box-filtered mip level.
fn pack_with_mip_levels(channels: &[NoisePattern; 4]) -> Vec<[u8; 4]> {
    let mut texels = vec![[0u8; 4]; PATTERN_SIDE * PATTERN_SIDE];
    for (channel, pattern) in channels.iter().enumerate() {
        for (texel, value) in texels.iter_mut().zip(standardised(pattern)) {
            texel[channel] = ((0.5 + value * STANDARD_DEVIATION) * 255.0 + 0.5) as u8;
        }
    }
    let mut side = PATTERN_SIDE;
    while side > 1 {
        let first = texels.len() - side * side;
        for corner in (0..side).step_by(2).flat_map(|y| (0..side).step_by(2).map(move |x| first + y * side + x)) {
            let four = [0, 1, side, side + 1].map(|step| texels[corner + step]);
            texels.push(std::array::from_fn(|c| ((four.iter().map(|t| u16::from(t[c])).sum::<u16>() + 2) / 4) as u8));
        }
        side /= 2;
    }
    texels
}
