// Ambient occlusion: see src/render/occlusion.rs. A texel of a sheet is the bits of a depth, with its lowest eight given
// over to how much darker the picture is to be there.
// Uses: light, screen

@group(1) @binding(0) var depth_buffer: texture_depth_multisampled_2d;
@group(1) @binding(1) var sheet: texture_2d<u32>;

// As in src/render/camera.rs.
const NEAR_PLANE_M = 0.2;
const OCCLUSION_TAPS = 12.0;
// Things shut out the sky from this far off, and from farther in a distant view, where a street is a crease.
const OCCLUSION_REACH_M = 4.5;
const OCCLUSION_REACH_SHARE = 0.025;
// Of the screen's height, which keeps the taps within the texture cache.
const WIDEST_OCCLUSION = 0.11;
const FARTHEST_OCCLUSION_M = 2500.0;
// The sine of the least height that counts, so that the facets of a smooth surface do not show.
const LEAST_RISE = 0.12;

fn packed(depth: f32, darkness: f32) -> u32 {
    return (bitcast<u32>(depth) & 0xFFFFFF00u) | u32(saturate(darkness) * 255.0 + 0.5);
}

// Depth and darkness.
fn texel_of_sheet(texel: vec2i) -> vec2f {
    let bits = textureLoad(sheet, clamp(texel, vec2i(0), vec2i(textureDimensions(sheet)) - 1), 0).r;
    return vec2f(bitcast<f32>(bits & 0xFFFFFF00u), f32(bits & 0xFFu) / 255.0);
}

fn position_at(texel: vec2i) -> vec3f {
    let screen = (vec2f(texel) * 2.0 + 0.5) / frame.screen_size * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
    return (frame.ray_from_screen * vec4f(screen, 1.0, 0.0)).xyz * (NEAR_PLANE_M / max(texel_of_sheet(texel).x, 1e-7));
}

// Along the surface, on whichever side it does not end.
fn tangent_at(texel: vec2i, position: vec3f, step: vec2i) -> vec3f {
    let ahead = position_at(texel + step) - position;
    let behind = position - position_at(texel - step);
    return select(behind, ahead, dot(ahead, ahead) < dot(behind, behind));
}

// Near 1 for two depths of one surface.
fn likeness(depth: f32, other: f32) -> f32 {
    let apart = (other - depth) / depth * 30.0;
    return 1.0 / (1.0 + apart * apart * apart * apart);
}

@fragment
fn paint_depth(in: Covered) -> @location(0) u32 {
    return packed(textureLoad(depth_buffer, vec2i(in.clip.xy) * 2, 0), 0.0);
}

@fragment
fn paint_darkness(in: Covered) -> @location(0) u32 {
    let texel = vec2i(in.clip.xy);
    let depth = texel_of_sheet(texel).x;
    if depth < NEAR_PLANE_M / FARTHEST_OCCLUSION_M {
        return packed(depth, 0.0);
    }
    let position = position_at(texel);
    let normal = normalize(cross(tangent_at(texel, position, vec2i(0, 1)), tangent_at(texel, position, vec2i(1, 0))));
    let ahead_m = NEAR_PLANE_M / depth;
    let screen_m = 2.0 * ahead_m * length(frame.ray_from_screen[1].xyz);
    let reach_m = min(OCCLUSION_REACH_M + OCCLUSION_REACH_SHARE * ahead_m, WIDEST_OCCLUSION * screen_m);
    let reach_texels = reach_m / screen_m * frame.screen_size.y / 2.0;

    // Each of sixteen neighbouring texels has another spiral of taps, and the next stage averages them.
    let rank = f32((texel.x & 3) + (texel.y & 3) * 4);
    var heading = vec2f(cos(rank * 2.7489), sin(rank * 2.7489));
    var hidden = 0.0;
    for (var tap = (rank + 0.5) / 16.0; tap < OCCLUSION_TAPS; tap += 1.0) {
        let share = tap / OCCLUSION_TAPS;
        let offset = position_at(texel + vec2i(round(heading * (1.5 + share * sqrt(share) * reach_texels)))) - position;
        let offset_m = length(offset) + 1e-4;
        hidden += saturate(dot(offset, normal) / offset_m - LEAST_RISE) * saturate(2.0 - offset_m / reach_m);
        // By the golden angle.
        heading = turned(heading, vec2f(-0.73737, 0.67549));
    }
    let occlusion = min(hidden * 2.6 / OCCLUSION_TAPS, 0.85) * (1.0 - smoothstep(0.3, 1.0, ahead_m / FARTHEST_OCCLUSION_M));

    // Only the sky's light is shut out. Some of the rest is let fall too, as it stands in for shadows too fine for the maps.
    let from_sky = brightness_of(ambient(normal));
    let all = brightness_of(irradiance(normal, sunshine(position * 0.998, normal)) + lamplight(position, normal));
    return packed(depth, occlusion * mix(0.25, 1.0, from_sky / all));
}

@fragment
fn paint_smoothed(in: Covered) -> @location(0) u32 {
    let texel = vec2i(in.clip.xy);
    let depth = texel_of_sheet(texel).x;
    if depth < NEAR_PLANE_M / FARTHEST_OCCLUSION_M {
        return packed(depth, 0.0);
    }
    var sum = vec2f(0.0);
    for (var index = 0; index < 16; index++) {
        let other = texel_of_sheet(texel + vec2i(index & 3, index >> 2u) - 1);
        sum += vec2f(other.y, 1.0) * likeness(depth, other.x);
    }
    return packed(depth, sum.x / sum.y);
}

// Runs wherever something solid was drawn.
@fragment
fn hidden_fragment(in: Covered) -> @location(0) vec4f {
    let depth = max(textureLoad(depth_buffer, vec2i(in.clip.xy), 0), 1e-7);
    // Smoothing moved the sheet by half a texel.
    let at = in.clip.xy / 2.0 - 0.75;
    var sum = vec2f(0.0, 1e-3);
    for (var index = 0; index < 4; index++) {
        let corner = floor(at) + vec2f(f32(index & 1), f32(index >> 1u));
        let nearness = 1.0 - abs(at - corner);
        let other = texel_of_sheet(vec2i(corner));
        sum += vec2f(other.y, 1.0) * (nearness.x * nearness.y * likeness(depth, other.x));
    }
    // The picture is tone mapped already, and in its shadows that is near a square root.
    return vec4f(vec3f(0.0), 1.0 - for_target(vec3f(sqrt(1.0 - sum.x / sum.y))).x);
}
