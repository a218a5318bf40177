// Reads the shaft map, which light_shafts.wgsl renders. The map is an atlas of slices of the view, each of which covers
// a longer distance than the last. A texel holds the fraction of the haze on its ray that lies in shadow, out to its
// own slice's distance (r) and out to the next slice's (g).
// Uses: globals

const SHAFT_SLICES_PER_SIDE = 4.0;
const SHAFT_SLICES = SHAFT_SLICES_PER_SIDE * SHAFT_SLICES_PER_SIDE;
const SHAFT_RANGE_M = 30e3;

// The distance that a slice covers. It grows with the square of the slice's index.
fn shaft_slice_distance_m(slice: f32) -> f32 {
    return SHAFT_RANGE_M * slice * slice / (SHAFT_SLICES * SHAFT_SLICES);
}

// The fraction of the haze along a ray, out to a distance, that lies in the shadow of the terrain or of a cloud.
fn shadowed_haze_fraction(ray: vec3f, distance_m: f32) -> f32 {
    if QUALITY == LOW {
        return 0.0;
    }
    let clip = frame.clip_from_world * vec4f(ray, 0.0);
    let margin = 0.5 * SHAFT_SLICES_PER_SIDE / vec2f(textureDimensions(shaft_map));
    let uv = clamp(clip.xy / max(clip.w, 1e-3) * vec2f(0.5, -0.5) + 0.5, margin, 1.0 - margin);
    let slice = min(sqrt(distance_m / SHAFT_RANGE_M), 0.9999) * SHAFT_SLICES;
    let corner = floor(vec2f(slice % SHAFT_SLICES_PER_SIDE, slice / SHAFT_SLICES_PER_SIDE));
    let fractions = textureSampleLevel(shaft_map, clamp_sampler, (corner + uv) / SHAFT_SLICES_PER_SIDE, 0.0);
    return mix(fractions.r, fractions.g, fract(slice));
}
