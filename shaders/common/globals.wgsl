// What every shader knows about the frame, and how its colours reach the screen. Mirrors src/render/globals.rs.
// "Near" space has the world's axes, with the camera at the origin.

struct Globals {
    clip_from_near: mat4x4f,
    ray_from_screen: mat4x4f,
    // The centre of each shadow map, in their axes, and its radius.
    cascades: array<vec4f, 5>,
    // Toward the sun, or the moon at night.
    sun: vec3f,
    // The land may end beyond this distance.
    reach_m: f32,
    // The camera's position wrapped at 256 m, for fine patterns.
    fine_eye: vec3f,
    eye_height_m: f32,
    // Wrapped at 65,536 m, for broad ones; and the same, moved by the wind.
    broad_eye: vec2f,
    cloud_eye: vec2f,
    screen_size: vec2f,
    // From 0 to 1 in each period of a blinker.
    blink: f32,
    wireframe: f32,
    snow_line_m: f32,
    // Mip levels to go finer by, where there is no anisotropic filter.
    sharpening: f32,
    // How far the world is dulled, for the marks of debug views to stand out.
    dimming: f32,
    // 1 where the land is real, and its woods come with its chunks.
    surveyed: f32,
    // The world's origin, where the town is.
    home: vec2f,
    // From 0 where grass is green all year to 1 in a desert.
    aridity: f32,
    // Simulated seconds, wrapped at 4,096, for waves and wind.
    time_s: f32,
    // Toward the sun, even when it has set.
    true_sun: vec3f,
    // How brightly lamps show: exactly 0 by day, and 1 at night.
    night: f32,
    // What the street lamps are measured from.
    lamp_anchor: vec3f,
    cloud_cover: f32,
    // Level, and toward the true sun.
    sun_bearing: vec2f,
    // The camera's height, as the sky's table has it.
    table_height_m: f32,
    stars_from_near: mat4x4f,
    // To the axes of the shadow maps: across, up, and toward `sun`.
    key_from_near: mat4x4f,
}

// The colours of the hour, from atmosphere.wgsl. The key light is the sun, or the moon at night.
struct Daylight {
    key: vec4f,
    // On a surface that faces up, what is added to one that faces the sun's bearing, and on one that faces down.
    sky: vec4f,
    sky_lean: vec4f,
    bounce: vec4f,
    // The glow of thick haze: from the key light, from all round, and what is added toward the sun's bearing.
    haze_key: vec4f,
    haze_fill: vec4f,
    haze_lean: vec4f,
    // What falls on the clouds.
    cloud_key: vec4f,
    cloud_fill: vec4f,
    cirrus_key: vec4f,
    // The key light as the camera sees it.
    disc: vec4f,
}

@group(0) @binding(0) var<uniform> frame: Globals;
// Grass, soil, grain, billows.
@group(0) @binding(1) var ground_patterns: texture_2d<f32>;
// Rock's height and its two slopes, and a forest's crowns.
@group(0) @binding(2) var rock_patterns: texture_2d<f32>;
@group(0) @binding(3) var tiling: sampler;
@group(0) @binding(4) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(5) var shadow_sampler: sampler_comparison;
// The only binding of a shadow pass.
@group(0) @binding(6) var<uniform> cascade_from_near: mat4x4f;
@group(0) @binding(7) var<uniform> daylight: Daylight;
@group(0) @binding(8) var clamped: sampler;
@group(0) @binding(9) var sky_table: texture_2d<f32>;
@group(0) @binding(10) var cloud_map: texture_2d<f32>;
@group(0) @binding(11) var lamp_map: texture_2d<f32>;
@group(0) @binding(12) var lamp_sources: texture_2d<f32>;
@group(0) @binding(13) var shaft_map: texture_2d<f32>;

const BROAD_PERIOD_M = 65536.0;
const FINE_PERIOD_M = 256.0;

// Turns a pattern and repeats it length(by) times in a period. Whole numbers keep it seamless where positions wrap.
fn turned(at: vec2f, by: vec2f) -> vec2f {
    return vec2f(at.x * by.x - at.y * by.y, at.x * by.y + at.y * by.x);
}

// The six vertices of two triangles that make a unit square, read from the bits of two numbers.
fn quad_corner(index: u32) -> vec2f {
    return vec2f(f32((0x16u >> index) & 1u), f32((0x34u >> index) & 1u));
}

// The four ground patterns, about zero.
fn ground_pattern(uv: vec2f) -> vec4f {
    return textureSampleBias(ground_patterns, tiling, uv, -frame.sharpening) - 0.5;
}

// From 0 to 1, well spread among neighbouring pixels (Jimenez's interleaved gradient noise).
fn pixel_noise(pixel: vec2f) -> f32 {
    return fract(52.9829189 * fract(dot(pixel, vec2f(0.06711056, 0.00583715))));
}

fn brightness_of(colour: vec3f) -> f32 {
    return dot(colour, vec3f(0.2126, 0.7152, 0.0722));
}

// Near enough to the sRGB curve for colours that were picked by eye, and with no power function.
fn linear_from_srgb(colour: vec3f) -> vec3f {
    return colour * (colour * (colour * 0.305306 + 0.682171) + 0.012523);
}

// What the target must be given to show an sRGB colour.
fn for_target(srgb: vec3f) -> vec3f {
    if ENCODE_SRGB {
        return srgb;
    }
    return linear_from_srgb(srgb);
}

// Tone mapping, before samples are averaged so that bright edges stay smooth. The curve is Hejl and Burgess-Dawson's,
// which has the display's gamma in it; dither hides the steps of eight bits in the sky.
fn to_screen(radiance: vec3f, pixel: vec2f) -> vec4f {
    // As in film, each colour exposes the others a little: greens lose their neon, and bright lights run to white. In
    // the dark the eye loses colour too, and what is left is blue.
    let grey = brightness_of(radiance);
    let seen = mix(mix(radiance, vec3f(grey), 0.07), grey * vec3f(0.8, 1.0, 1.4), frame.night * 0.55 / (1.0 + grey * 45.0));
    let x = max(seen * 0.66 - 0.001 * (1.0 - frame.night), vec3f(0.0));
    let srgb = x * (6.2 * x + 0.5) / (x * (6.2 * x + 1.7) + 0.06);
    // Its shoulder is long: this gives back the whites, and some contrast.
    var graded = saturate(mix(srgb, srgb * srgb * (3.0 - 2.0 * srgb), 0.18) * 1.03);
    graded = mix(graded, dot(graded, vec3f(0.3, 0.55, 0.15)) * vec3f(0.3, 0.34, 0.42), frame.dimming);
    return vec4f(for_target(graded + (pixel_noise(pixel) - 0.5) / 255.0), 1.0);
}

// The land, and all on it, dissolves into the sky before its edge can show.
fn dissolved(position: vec3f) -> f32 {
    return smoothstep(0.72, 0.99, length(position.xy) / frame.reach_m);
}
