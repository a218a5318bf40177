// Samples the terrain's patterns at an explicit mip level, because neighbouring pixels may show other surfaces.
// Uses: globals

struct PixelFootprint {
    position: vec3f,
    // The mip level of a pattern that repeats once in each unit of `position`.
    mip_level: f32,
    // The length of the pixel's longer side on the ground.
    size_m: f32,
}

struct GroundSurface {
    albedo: vec3f,
    normal: vec3f,
}

// Converts a footprint to the coordinates of the fine patterns, in which a period is 1, and offsets it by some metres.
fn fine_coords(pixel: PixelFootprint, offset_m: vec2f) -> PixelFootprint {
    let position = pixel.position + frame.camera_fine + vec3f(offset_m, 0.0);
    return PixelFootprint(position / FINE_PERIOD_M, pixel.mip_level - log2(FINE_PERIOD_M), pixel.size_m);
}

// Converts a footprint to the coordinates of the broad patterns, in which a period is 1, and offsets it by some metres.
fn broad_coords(pixel: PixelFootprint, offset_m: vec2f) -> PixelFootprint {
    let position = pixel.position + vec3f(frame.camera_broad + offset_m, frame.camera_height_m);
    return PixelFootprint(position / BROAD_PERIOD_M, pixel.mip_level - log2(BROAD_PERIOD_M), pixel.size_m);
}

// Samples four patterns, centred on zero. `rotation` turns and scales their coordinates, as in `rotate_2d`.
fn sample_pattern(layer: i32, pixel: PixelFootprint, rotation: vec2f) -> vec4f {
    return sample_pattern_level(
        layer, rotate_2d(pixel.position.xy, rotation), pixel.mip_level + log2(length(rotation)),
    );
}

// Rotates a slope that was sampled from a rotated pattern back to the world's axes.
fn unrotate_2d(slope: vec2f, rotation: vec2f) -> vec2f {
    return rotate_2d(slope, normalize(rotation) * vec2f(1.0, -1.0));
}

// Samples the stones: their height (x), their slope to the east and the north (yz), and their tone (w).
fn sample_stones(pixel: PixelFootprint, rotation: vec2f) -> vec4f {
    let stones = sample_pattern(STONE_PATTERNS, pixel, rotation);
    return vec4f(stones.r, unrotate_2d(stones.gb, rotation), stones.a);
}

fn sample_bumps(pixel: PixelFootprint, rotation: vec2f) -> vec2f {
    return unrotate_2d(sample_pattern(BUMP_PATTERNS, pixel, rotation).rg, rotation);
}
