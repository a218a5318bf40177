// Samples the terrain's patterns with explicit gradients, because the GPU cannot compute derivatives inside a branch.
// Uses: globals

// The slopes of rough soil (rg) and of waves (ba).
@group(1) @binding(6) var bump_patterns: texture_2d<f32>;
// Stones, which also serve as the crowns of trees: their height (r), its two slopes (gb), and a tone for each stone
// (a).
@group(1) @binding(7) var stone_patterns: texture_2d<f32>;

// A pixel's position, with the derivatives of the position along the screen's x and y.
struct PixelFootprint {
    position: vec3f,
    ddx: vec3f,
    ddy: vec3f,
}

struct GroundSurface {
    albedo: vec3f,
    normal: vec3f,
}

fn pixel_size_m(pixel: PixelFootprint) -> f32 {
    return sqrt(max(dot(pixel.ddx, pixel.ddx), dot(pixel.ddy, pixel.ddy)));
}

// Converts a footprint to the coordinates of the fine patterns, in which a period is 1, and offsets it by some metres.
fn fine_coords(pixel: PixelFootprint, offset_m: vec2f) -> PixelFootprint {
    let scale = exp2(-frame.mip_sharpening) / FINE_PERIOD_M;
    return PixelFootprint(
        (pixel.position + frame.camera_fine + vec3f(offset_m, 0.0)) / FINE_PERIOD_M,
        pixel.ddx * scale,
        pixel.ddy * scale,
    );
}

// Converts a footprint to the coordinates of the broad patterns, in which a period is 1, and offsets it by some metres.
fn broad_coords(pixel: PixelFootprint, offset_m: vec2f) -> PixelFootprint {
    let scale = exp2(-frame.mip_sharpening) / BROAD_PERIOD_M;
    return PixelFootprint(
        (pixel.position + vec3f(frame.camera_broad + offset_m, frame.camera_height_m)) / BROAD_PERIOD_M,
        pixel.ddx * scale,
        pixel.ddy * scale,
    );
}

// Samples four patterns, centred on zero. `rotation` turns and scales their coordinates, as in `rotate_2d`.
fn sample_pattern(patterns: texture_2d<f32>, pixel: PixelFootprint, rotation: vec2f) -> vec4f {
    return textureSampleGrad(
        patterns,
        repeat_sampler,
        rotate_2d(pixel.position.xy, rotation),
        rotate_2d(pixel.ddx.xy, rotation),
        rotate_2d(pixel.ddy.xy, rotation),
    ) - 0.5;
}

// Rotates a slope that was sampled from a rotated pattern back to the world's axes.
fn unrotate_2d(slope: vec2f, rotation: vec2f) -> vec2f {
    return rotate_2d(slope, normalize(rotation) * vec2f(1.0, -1.0));
}

// Samples the stones: their height (x), their slope to the east and the north (yz), and their tone (w).
fn sample_stones(pixel: PixelFootprint, rotation: vec2f) -> vec4f {
    let stones = sample_pattern(stone_patterns, pixel, rotation);
    return vec4f(stones.r, unrotate_2d(stones.gb, rotation), stones.a);
}

fn sample_bumps(pixel: PixelFootprint, rotation: vec2f) -> vec2f {
    return unrotate_2d(sample_pattern(bump_patterns, pixel, rotation).rg, rotation);
}
