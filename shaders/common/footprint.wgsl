// Patterns looked up inside branches, where the GPU cannot tell for itself how large a pixel is.
// Uses: globals

// The slopes of rough soil, and those of waves.
@group(1) @binding(6) var lump_patterns: texture_2d<f32>;
// Stones or crowns: height, its two slopes, and a tone for each.
@group(1) @binding(7) var stone_patterns: texture_2d<f32>;

// A position, with its change from this pixel to the next across and down.
struct Footprint {
    at: vec3f,
    across: vec3f,
    down: vec3f,
}

struct Surface {
    albedo: vec3f,
    normal: vec3f,
}

fn pixel_m(place: Footprint) -> f32 {
    return sqrt(max(dot(place.across, place.across), dot(place.down, place.down)));
}

// In periods of the fine patterns, or of the broad ones, and moved by some metres.
fn finely(place: Footprint, moved_m: vec2f) -> Footprint {
    let scale = exp2(-frame.sharpening) / FINE_PERIOD_M;
    return Footprint((place.at + frame.fine_eye + vec3f(moved_m, 0.0)) / FINE_PERIOD_M, place.across * scale, place.down * scale);
}

fn broadly(place: Footprint, moved_m: vec2f) -> Footprint {
    let scale = exp2(-frame.sharpening) / BROAD_PERIOD_M;
    return Footprint((place.at + vec3f(frame.broad_eye + moved_m, frame.eye_height_m)) / BROAD_PERIOD_M, place.across * scale, place.down * scale);
}

// About zero, and turned as by `turned`.
fn pattern_at(patterns: texture_2d<f32>, place: Footprint, by: vec2f) -> vec4f {
    return textureSampleGrad(patterns, tiling, turned(place.at.xy, by), turned(place.across.xy, by), turned(place.down.xy, by)) - 0.5;
}

// A slope read from a turned pattern, in the world's axes.
fn unturned(slope: vec2f, by: vec2f) -> vec2f {
    return turned(slope, normalize(by) * vec2f(1.0, -1.0));
}

// The height, the slope east and north, and the tone.
fn stones_at(place: Footprint, by: vec2f) -> vec4f {
    let stones = pattern_at(stone_patterns, place, by);
    return vec4f(stones.r, unturned(stones.gb, by), stones.a);
}

fn lumps_at(place: Footprint, by: vec2f) -> vec2f {
    return unturned(pattern_at(lump_patterns, place, by).rg, by);
}
