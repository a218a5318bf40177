// The windows of mapped buildings, drawn on plain walls. Each shape is filtered over the pixel, so that from afar a
// façade fades to its mean colour and never shimmers. The trim's bits are those of src/scenery/charted/design.rs.
// Uses: materials

const SHUTTERS = 1u;
const SHOPS = 2u;
const WINDOW_FRAME = vec3f(0.62, 0.61, 0.58);
const PANE = vec3f(0.014, 0.019, 0.024);
const BALCONY_FRONT = 0.3;

struct Facade {
    albedo: vec3f,
    // The share of it that is glass.
    glass: f32,
}

// How much of a pixel at `at` lies between `low` and `high`, in a pattern that repeats at every whole number.
fn repeated(at: f32, low: f32, high: f32, blur: f32) -> f32 {
    let ends = fract(at) + vec2f(-0.5, 0.5) * blur;
    let covered = floor(ends) * (high - low) + clamp(fract(ends), vec2f(low), vec2f(high));
    return (covered.y - covered.x) / blur;
}

// A box in the middle of each bay, in shares of a bay and a floor.
fn opening(at: vec2f, half_width: f32, low: f32, high: f32, blur: vec2f) -> f32 {
    return repeated(at.x, 0.5 - half_width, 0.5 + half_width, blur.x) * repeated(at.y, low, high, blur.y);
}

fn joinery(trim: u32) -> vec3f {
    let colours = array(vec3f(0.03, 0.085, 0.055), vec3f(0.1, 0.05, 0.025), vec3f(0.17, 0.24, 0.27), vec3f(0.16, 0.21, 0.14));
    return colours[(trim >> 2u) & 3u];
}

// `at` is bays along and floors up, and `blur` a pixel's size in those.
fn facade(wall: vec3f, material: u32, trim: u32, at: vec2f, blur: vec2f) -> Facade {
    if at.y < 0.0 {
        return Facade(wall * 0.62, 0.0);
    }
    let sharp = saturate(1.5 - 2.5 * max(blur.x, blur.y));
    let room = mix(0.5, fract(pixel_noise(floor(at) * vec2f(13.0, 7.0) + f32(trim)) * 7.3), sharp);
    // Some rooms have a blind drawn, and the head of every window is in shade.
    var pane = PANE * (0.6 + 1.6 * room) + vec3f(0.13, 0.12, 0.1) * smoothstep(0.78, 0.95, room);
    var albedo = wall * (0.8 + 0.2 * smoothstep(0.0, 1.2, at.y));
    var glass: f32;
    if at.y < 1.0 && (trim & SHOPS) != 0u {
        let shop = joinery(trim + 4u * u32(at.x / 3.0));
        albedo = mix(albedo * 0.85, shop, repeated(at.y, 0.76, 0.94, blur.y));
        albedo = mix(albedo, shop * 0.5, opening(at, 0.43, 0.04, 0.76, blur));
        glass = opening(at, 0.4, 0.1, 0.73, blur);
    } else if material == RIBBONS {
        glass = opening(at, 0.475, 0.38, 0.84, blur);
        pane += vec3f(0.004, 0.016, 0.026);
    } else if material == BALCONIES && at.y > 1.0 {
        albedo *= 1.04 - 0.42 * repeated(at.y, BALCONY_FRONT, 0.96, blur.y);
        glass = opening(at, 0.36, BALCONY_FRONT, 0.84, blur);
    } else {
        let half_width = 0.165 + 0.035 * f32((trim >> 4u) & 1u);
        let sill = 0.3 - 0.08 * f32((trim >> 5u) & 1u);
        albedo *= 1.0 + (0.16 * repeated(at.y, 0.0, 0.05, blur.y) - 0.22 * repeated(at.y, 0.96, 1.0, blur.y)) * f32(trim >> 6u);
        if (trim & SHUTTERS) != 0u {
            albedo = mix(albedo, joinery(trim), opening(at, half_width * 2.05, sill, 0.8, blur));
        }
        albedo *= 1.0 - 0.35 * opening(at, half_width + 0.04, sill - 0.075, sill, blur);
        albedo = mix(albedo, WINDOW_FRAME, opening(at, half_width + 0.03, sill - 0.045, 0.835, blur));
        glass = opening(at, half_width, sill, 0.8, blur);
        glass -= opening(at, 0.011, sill, 0.8, blur) + opening(at, half_width, 0.65, 0.668, blur);
        pane *= 1.0 - 0.6 * smoothstep(0.66, 0.8, fract(at.y)) * sharp;
    }
    return Facade(mix(albedo, pane, saturate(glass)), saturate(glass));
}

// What shines from a pane at night. Rooms light one by one as dusk falls, and most go dark in the small hours.
fn window_light(trim: u32, at: vec2f, blur: vec2f) -> vec3f {
    let is_shop = at.y < 1.0 && (trim & SHOPS) != 0u;
    var bits = (u32(at.x + 512.0) + u32(at.y + 1.0) * 1024u + trim * 262144u) * 0x9E3779B1u;
    bits = (bits ^ (bits >> 15u)) * 0x85EBCA77u;
    let dice = vec3f((vec3u(bits ^ (bits >> 13u)) >> vec3u(8u, 16u, 24u)) & vec3u(255u)) / 255.0;
    // The sun is lowest at midnight, and in the east after it.
    let asleep = smoothstep(0.3, 0.56, -frame.true_sun.z + saturate(frame.true_sun.x) * 0.3);
    let lit_share = frame.night * select(0.42, 0.85, is_shop) * (1.0 - 0.6 * asleep);
    let bulb = select(mix(vec3f(1.0, 0.44, 0.13), vec3f(1.0, 0.72, 0.38), dice.y), vec3f(0.72, 0.85, 0.95), dice.y > 0.88);
    // Brightest under the lamp on the ceiling, and dimmer where a curtain is drawn.
    let within = fract(at) - vec2f(0.35 + 0.3 * dice.y, 0.8);
    let curtain = smoothstep(0.0, 0.02 + blur.x, abs(fract(at.x) - 0.5) - 0.04 - 0.3 * fract(dice.z * 7.0)) * f32(!is_shop);
    let room = bulb * ((0.22 + 1.3 * dice.z * dice.z + 0.4 * f32(is_shop)) * (1.0 - 0.55 * curtain) / (0.7 + 5.0 * dot(within, within)));
    // Where many rooms share a pixel, their mean.
    let merged = smoothstep(0.7, 2.0, max(blur.x, blur.y));
    return mix(room * smoothstep(0.0, 0.01, lit_share - dice.x), vec3f(0.6, 0.37, 0.17) * lit_share, merged);
}
