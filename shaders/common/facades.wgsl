// The windows of mapped and of distant buildings, drawn on plain walls. Each shape is filtered over the pixel, so that
// from afar a façade fades to its mean colour and never shimmers.
// The trim's bits are those of src/scenery/charted/design.rs.
// Uses: materials, rooms

const SHUTTERS = 1u;
const WINDOW_FRAME = vec3f(0.62, 0.61, 0.58);
const PANE = vec3f(0.006, 0.009, 0.012);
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
    var pane = PANE;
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
    }
    return Facade(mix(albedo, pane, saturate(glass)), saturate(glass));
}
