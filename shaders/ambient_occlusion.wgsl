// Screen-space ambient occlusion, in three half-resolution stages. A texel of the first two holds the bits of a depth,
// with the lowest eight replaced by the occlusion.
// Uses: fullscreen, gbuffer

@group(1) @binding(0) var previous_stage: texture_2d<u32>;

const OCCLUSION_TAPS = 6.0;
// Geometry occludes within this radius, which grows with the distance from the camera so that a distant street is
// shaded as a whole.
const OCCLUSION_RADIUS_M = 4.5;
const OCCLUSION_RADIUS_PER_M = 0.025;
// The greatest sampling radius as a fraction of the screen's height, which keeps the taps within the texture cache.
const MAX_RADIUS_SCREENS = 0.11;
const MAX_DISTANCE_M = 2500.0;
// The sine of the lowest elevation at which an occluder counts, so that the facets of a smooth surface do not show.
const MIN_ELEVATION_SINE = 0.12;

fn pack_texel(depth: f32, occlusion: f32) -> u32 {
    return (bitcast<u32>(depth) & 0xFFFFFF00u) | u32(saturate(occlusion) * 255.0 + 0.5);
}

// Loads the depth (x) and the occlusion (y) of a texel of the previous stage.
fn load_previous_stage(texel: vec2i) -> vec2f {
    let bits = textureLoad(previous_stage, clamp(texel, vec2i(0), vec2i(textureDimensions(previous_stage)) - 1), 0).r;
    return vec2f(bitcast<f32>(bits & 0xFFFFFF00u), f32(bits & 0xFFu) / 255.0);
}

// Reconstructs the world position of a half-resolution texel from its depth.
fn position_at(texel: vec2i) -> vec3f {
    let ndc = (vec2f(texel) * 2.0 + 0.5) / frame.render_size * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
    return (frame.ray_from_ndc * vec4f(ndc, 1.0, 0.0)).xyz * (NEAR_PLANE_M / max(load_previous_stage(texel).x, 1e-7));
}

// The surface's tangent along `step`, taken toward the nearer neighbour so that it does not cross a silhouette.
fn tangent_at(texel: vec2i, position: vec3f, step: vec2i) -> vec3f {
    let ahead = position_at(texel + step) - position;
    let behind = position - position_at(texel - step);
    return select(behind, ahead, dot(ahead, ahead) < dot(behind, behind));
}

@fragment
fn downsample_fragment(in: FullscreenVaryings) -> @location(0) u32 {
    return pack_texel(depth_at(floor(in.clip.xy) * 2.0), 0.0);
}

@fragment
fn occlusion_fragment(in: FullscreenVaryings) -> @location(0) u32 {
    let texel = vec2i(in.clip.xy);
    let depth = load_previous_stage(texel).x;
    if depth < NEAR_PLANE_M / MAX_DISTANCE_M {
        return pack_texel(depth, 0.0);
    }
    let position = position_at(texel);
    let normal = normalize(cross(tangent_at(texel, position, vec2i(0, 1)), tangent_at(texel, position, vec2i(1, 0))));
    let view_depth_m = NEAR_PLANE_M / depth;
    let screen_height_m = 2.0 * view_depth_m * length(frame.ray_from_ndc[1].xyz);
    let radius_m =
        min(OCCLUSION_RADIUS_M + OCCLUSION_RADIUS_PER_M * view_depth_m, MAX_RADIUS_SCREENS * screen_height_m);
    let radius_texels = radius_m / screen_height_m * frame.render_size.y / 2.0;

    // Each texel of a 4 by 4 block has its own spiral of taps, which the blur stage averages. The spirals turn in every
    // frame.
    let pattern_index = f32((texel.x & 3) + (texel.y & 3) * 4);
    let turn_rad = pattern_index * 2.7489 + frame.noise_offset * 6.2832;
    var direction = vec2f(cos(turn_rad), sin(turn_rad));
    var occluded = 0.0;
    for (var tap = (pattern_index + 0.5) / 16.0; tap < OCCLUSION_TAPS; tap += 1.0) {
        let fraction = tap / OCCLUSION_TAPS;
        let offset =
            position_at(texel + vec2i(round(direction * (1.5 + fraction * sqrt(fraction) * radius_texels)))) - position;
        let offset_m = length(offset) + 1e-4;
        occluded += saturate(dot(offset, normal) / offset_m - MIN_ELEVATION_SINE) * saturate(2.0 - offset_m / radius_m);
        // Each tap is turned from the last by the golden angle.
        direction = rotate_2d(direction, vec2f(-0.73737, 0.67549));
    }
    let occlusion =
        min(occluded * 2.6 / OCCLUSION_TAPS, 0.85) * (1.0 - smoothstep(0.3, 1.0, view_depth_m / MAX_DISTANCE_M));
    return pack_texel(depth, occlusion);
}

// Returns the occlusion (r) and the scaled depth (g).
@fragment
fn blur_fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    let texel = vec2i(in.clip.xy);
    let depth = max(load_previous_stage(texel).x, 1e-8);
    var sum = vec2f(0.0, 1e-3);
    for (var index = 0; index < 16 && depth > NEAR_PLANE_M / MAX_DISTANCE_M; index++) {
        let other = load_previous_stage(texel + vec2i(index & 3, index >> 2u) - 1);
        sum += vec2f(other.y, 1.0) * depth_similarity(depth, other.x);
    }
    return vec4f(sum.x / sum.y, depth * F16_DEPTH_SCALE, 0.0, 0.0);
}
