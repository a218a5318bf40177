// Bind group 0, which holds the frame's uniforms and shared textures, and small helpers.
// src/render/resources/globals.rs fills the bindings.
//
// World space is camera-relative in all shaders: it has the world's axes, with the camera at the origin. The key light
// is the sun, or the moon at night. The renderer defines QUALITY (LOW, MEDIUM or HIGH) and ENCODE_SRGB.

struct FrameUniforms {
    // The projection, which includes `jitter_px`.
    clip_from_world: mat4x4f,
    // The previous frame's projection of this frame's positions, without jitter.
    previous_clip_from_world: mat4x4f,
    // The transform from (x, y, 1), in normalised device coordinates, to the view ray through that point.
    ray_from_ndc: mat4x4f,
    // Each shadow cascade's centre in light space (xyz) and its radius (w).
    cascade_spheres: array<vec4f, 5>,
    // The unit vector toward the key light.
    light_direction: vec3f,
    // The distance beyond which the terrain may end.
    view_distance_m: f32,
    // The camera's absolute position, wrapped at FINE_PERIOD_M, for fine patterns.
    camera_fine: vec3f,
    // The camera's absolute z.
    camera_height_m: f32,
    // The camera's absolute position, wrapped at BROAD_PERIOD_M, for broad patterns.
    camera_broad: vec2f,
    // The camera's position relative to the drifting clouds, wrapped at BROAD_PERIOD_M.
    camera_in_clouds: vec2f,
    // The size of the main view in pixels.
    render_size: vec2f,
    // The phase of the blinkers, from 0 to 1 in each period.
    blinker_phase: f32,
    // This flag is 1 if the wireframe debug view is on, and 0 otherwise.
    shows_wireframe: f32,
    // The mip levels that are added to every pattern look-up. It varies by frame, which blends neighbouring levels.
    mip_bias: f32,
    // How much the scene is dimmed so that the marks of debug views stand out, from 0 to 1.
    debug_dimming: f32,
    // The camera-relative position of the absolute origin, where a scene's town stands.
    world_origin: vec2f,
    // The dryness of the climate, from 0 where grass is green all year to 1 in a desert.
    aridity: f32,
    // The simulated time, wrapped at 4,096 s, for waves and twinkling.
    time_s: f32,
    // The horizontal unit vector toward the sun, even when the sun has set.
    sun_azimuth: vec2f,
    // The unit vector toward the sun, even when the sun has set.
    sun_direction: vec3f,
    // The brightness of lamps, from exactly 0 by day to 1 at night.
    night: f32,
    // The origin that the street lamps' instances are relative to.
    street_lamp_origin: vec3f,
    // The fraction of the sky that cumulus covers.
    cloud_cover: f32,
    // The camera's height as the sky LUT was computed for it, which changes in small steps.
    sky_lut_height_m: f32,
    // While the edge of the land is shown without fog, half the side of the square that holds it. Otherwise zero.
    bare_land_half_side_m: f32,
    // The camera-relative centre of that square.
    land_centre: vec2f,
    // The offset from the centre of each pixel at which this frame samples the scene.
    jitter_px: vec2f,
    // The size of the finished image in pixels.
    target_size: vec2f,
    // A number from 0 to 1 that is well spread over consecutive frames.
    noise_offset: f32,
    // The greatest weight that earlier samples keep, where one frame adds about 1. It is 0 if there are none.
    max_history_weight: f32,
    // The horizontal distances at which roads and towns start (x) and finish (y) fading out.
    road_fade_m: vec2f,
    // The rotation to axes that turn with the stars.
    stars_from_world: mat4x4f,
    // The rotation to light space, where x and y lie in the plane of the shadow maps and z points toward the key light.
    light_from_world: mat4x4f,
}

// The colours that light the scene at this hour, which atmosphere.wgsl computes. They include the exposure.
struct Daylight {
    // The irradiance from the key light on a surface that faces it.
    key: vec4f,
    // The irradiance from the sky on a surface that faces up.
    sky: vec4f,
    // The irradiance that the sky adds on a surface that faces the sun's azimuth.
    sky_directional: vec4f,
    // The irradiance from the ground on a surface that faces down.
    ground_bounce: vec4f,
    // The radiance that thick haze scatters from the key light.
    haze_key: vec4f,
    // The radiance that thick haze scatters from the whole sky.
    haze_fill: vec4f,
    // The radiance that is added to thick haze toward the sun's azimuth.
    haze_directional: vec4f,
    // The key light that falls on the cumulus.
    cloud_key: vec4f,
    // The light from the sky that falls on the clouds.
    cloud_fill: vec4f,
    // The key light that falls on the cirrus.
    cirrus_key: vec4f,
    // The key light at the camera's height, which colours the disc of the sun or the moon.
    key_at_camera: vec4f,
}

@group(0) @binding(0) var<uniform> frame: FrameUniforms;
@group(0) @binding(1) var patterns: texture_2d_array<f32>;
@group(0) @binding(2) var repeat_sampler: sampler;
@group(0) @binding(3) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(4) var shadow_sampler: sampler_comparison;
@group(0) @binding(5) var<uniform> daylight: Daylight;
@group(0) @binding(6) var clamp_sampler: sampler;
@group(0) @binding(7) var sky_lut: texture_2d<f32>;
@group(0) @binding(8) var cloud_map: texture_2d<f32>;
@group(0) @binding(9) var lamp_map: texture_2d<f32>;
@group(0) @binding(10) var lamp_map_sources: texture_2d<f32>;
@group(0) @binding(11) var shaft_map: texture_2d<f32>;
// The matrix of the cascade that is being drawn. It is the only binding of group 0 in a shadow pass.
@group(0) @binding(12) var<uniform> cascade_from_world: mat4x4f;

// The layers of `patterns`. The first has grass (r), soil (g), grain (b) and broad billows (a).
const GROUND_PATTERNS = 0;
// The height of rock (r), its slopes along u and v (gb), and cobbles (a).
const ROCK_PATTERNS = 1;
// The slopes of rough soil (rg) and of waves (ba).
const BUMP_PATTERNS = 2;
// Stones, which also serve as the crowns of trees: their height (r), its two slopes (gb), and a tone for each (a).
const STONE_PATTERNS = 3;
// The texels along each side of a pattern. src/render/resources/patterns.rs has the same value.
const PATTERN_SIDE = 512.0;

// The periods at which the camera's position wraps, so that pattern coordinates stay precise in f32.
const BROAD_PERIOD_M = 65536.0;
const FINE_PERIOD_M = 256.0;

// Multiplies two vectors as complex numbers, which rotates `point` by the angle of `rotation` and scales it by its
// length. With whole numbers in `rotation`, a tiling pattern stays seamless where positions wrap.
fn rotate_2d(point: vec2f, rotation: vec2f) -> vec2f {
    return vec2f(point.x * rotation.x - point.y * rotation.y, point.x * rotation.y + point.y * rotation.x);
}

// The corner of a unit square for each of the six vertices of two triangles. The two constants hold the x and y bits.
fn quad_corner(index: u32) -> vec2f {
    return vec2f(f32((0x16u >> index) & 1u), f32((0x34u >> index) & 1u));
}

// The mip level of a pattern for a pixel whose two sides have these squared lengths, in periods of the pattern. The
// level is finer than the longer side needs, because the jittered samples of several frames filter along it. That gives
// every adapter the same anisotropic filter.
fn pattern_mip_level(squared_sides: vec2f) -> f32 {
    let longer = max(squared_sides.x, squared_sides.y);
    let squared = select(max(min(squared_sides.x, squared_sides.y), longer / 6.0), longer, QUALITY == LOW);
    return 0.5 * log2(squared * (PATTERN_SIDE * PATTERN_SIDE) + 1e-12) + frame.mip_bias;
}

// Samples the four patterns of a layer, centred on zero.
fn sample_pattern_level(layer: i32, uv: vec2f, mip_level: f32) -> vec4f {
    return textureSampleLevel(patterns, repeat_sampler, uv, layer, mip_level) - 0.5;
}

fn sample_ground_patterns(uv: vec2f) -> vec4f {
    let ddx = dpdx(uv);
    let ddy = dpdy(uv);
    return sample_pattern_level(GROUND_PATTERNS, uv, pattern_mip_level(vec2f(dot(ddx, ddx), dot(ddy, ddy))));
}

// The angle that a pixel in the middle of the main view spans.
fn pixel_angle_rad() -> f32 {
    return length(frame.ray_from_ndc[1].xyz) * 2.0 / frame.render_size.y;
}

// Removes this frame's jitter from a projected position.
fn without_jitter(clip: vec4f) -> vec4f {
    return vec4f(clip.xy + frame.jitter_px / frame.render_size * vec2f(2.0, -2.0) * clip.w, clip.zw);
}

// The weight of a bilateral filter: near 1 for two depths on one surface, and near 0 across a silhouette.
fn depth_similarity(depth: f32, other: f32) -> f32 {
    let difference = (other - depth) / depth * 30.0;
    return 1.0 / (1.0 + difference * difference * difference * difference);
}

// The mean of four bilinear taps, each `radius` texels from `uv` along both axes.
fn sample_blurred(image: texture_2d<f32>, uv: vec2f, radius: f32) -> vec4f {
    let corners = uv.xyxy + vec4f(-1.0, -1.0, 1.0, 1.0) * radius / vec2f(textureDimensions(image)).xyxy;
    return 0.25
        * (textureSampleLevel(image, clamp_sampler, corners.xy, 0.0)
            + textureSampleLevel(image, clamp_sampler, corners.zy, 0.0)
            + textureSampleLevel(image, clamp_sampler, corners.xw, 0.0)
            + textureSampleLevel(image, clamp_sampler, corners.zw, 0.0));
}

// A smoothstep that is 0 at `from_value` and 1 at `to_value`, whichever of the two is greater.
fn ramp(from_value: f32, to_value: f32, value: f32) -> f32 {
    let t = saturate((value - from_value) / (to_value - from_value));
    return t * t * (3.0 - 2.0 * t);
}

fn fifth_power(x: f32) -> f32 {
    return (x * x) * (x * x) * x;
}

// The cell of a unit grid that a point lies in, counted so that it repeats. A pattern that is fixed to the fine
// coordinates must repeat with them, on both sides of zero, or it would change as the camera moves.
fn wrapped_cell(point: vec2f, period: vec2f) -> vec2f {
    return floor(point) - period * floor(floor(point) / period);
}

// Jimenez's interleaved gradient noise: a value from 0 to 1 that is well spread among neighbouring pixels.
fn pixel_noise(pixel: vec2f) -> f32 {
    return fract(52.9829189 * fract(dot(pixel, vec2f(0.06711056, 0.00583715))));
}

// Like `pixel_noise`, but also well spread over consecutive frames, so that anti-aliasing averages it away.
fn temporal_noise(pixel: vec2f) -> f32 {
    return fract(pixel_noise(pixel) + frame.noise_offset);
}

fn luminance(colour: vec3f) -> f32 {
    return dot(colour, vec3f(0.2126, 0.7152, 0.0722));
}

// A cubic approximation of the sRGB curve, which avoids a power function and is close enough for picked colours.
fn linear_from_srgb(colour: vec3f) -> vec3f {
    return colour * (colour * (colour * 0.305306 + 0.682171) + 0.012523);
}

// Converts an sRGB colour to the value that the render target needs in order to show that colour.
fn encode_for_target(srgb: vec3f) -> vec3f {
    if ENCODE_SRGB {
        return srgb;
    }
    return linear_from_srgb(srgb);
}

// The opacity of roads and towns at a position. In an endless world they fade out before the last region that is built.
fn road_opacity(position: vec3f) -> f32 {
    return saturate((frame.road_fade_m.y - length(position.xy)) / (frame.road_fade_m.y - frame.road_fade_m.x));
}

// How far a position has faded into the sky, from 0 to 1. The fade hides the edge of the terrain.
fn far_fade(position: vec3f) -> f32 {
    if frame.bare_land_half_side_m > 0.0 {
        // Trees and roads reach beyond the land, and would float there.
        return f32(any(abs(position.xy - frame.land_centre) > vec2f(frame.bare_land_half_side_m + 1.0)));
    }
    return smoothstep(0.72, 0.99, length(position.xy) / frame.view_distance_m);
}
