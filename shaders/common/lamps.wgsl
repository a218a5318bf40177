// What street lamps and headlights share: painting the lamp map, and the glare round a lamp.
// Uses: air, lamp_map

// One lamp's part in a texel of the lamp map. All but the colour is weighted by it, so that sums give means.
struct Pool {
    // On a surface that faces the lamp; and the height of the ground that it lights.
    @location(0) light: vec4f,
    // Toward the lamp, and how far above the ground its light reaches.
    @location(1) source: vec4f,
}

fn pool_of(light: vec3f, ground_m: f32, toward: vec3f, reach_up_m: f32) -> Pool {
    let lit = light * frame.night;
    let weight = lit.r + lit.g + lit.b;
    return Pool(vec4f(lit, weight * ground_m / LAMP_MAP_METRES), vec4f(toward, reach_up_m) * weight);
}

// Light fades out before the map's edge, and leaves that black.
fn within_lamp_map(centre: vec2f) -> f32 {
    return 1.0 - smoothstep(0.6, 0.92, length(centre) / LAMP_MAP_REACH_M);
}

// Lamps are never drawn smaller than this radius, or they would flicker between the pixels.
const LEAST_GLARE_PIXELS = 2.4;

struct Glare {
    @builtin(position) clip: vec4f,
    // From -1 to 1 across it.
    @location(0) at: vec2f,
    // At its middle; and how much of it is a tight core, which a small one has not the pixels for.
    @location(1) @interpolate(flat) light: vec4f,
}

// One corner of a square that faces the camera. It stands a little nearer than the lamp, clear of the housing.
fn glare(corner: u32, lamp: vec3f, radius_m: f32, light: vec3f) -> Glare {
    let distance_m = length(lamp);
    let ray = lamp / distance_m;
    let pixel_m = distance_m * length(frame.ray_from_screen[1].xyz) * 2.0 / frame.screen_size.y;
    let drawn_m = max(radius_m, LEAST_GLARE_PIXELS * pixel_m);
    // Enlarged, it dims, though more slowly than it should: the eye picks out a far light.
    let seen = light * haze_toward(ray, distance_m).clearness * frame.night * sqrt(radius_m / drawn_m) * (1.0 - dissolved(lamp));
    if seen.r + seen.g + seen.b < 0.01 {
        return Glare();
    }
    let at = quad_corner(corner) * 2.0 - 1.0;
    let aside = normalize(frame.ray_from_screen[0].xyz) * at.x + normalize(frame.ray_from_screen[1].xyz) * at.y;
    let nearer = 1.0 - min((radius_m * 0.8 + drawn_m * 1.5) / distance_m, 0.5);
    let core = smoothstep(LEAST_GLARE_PIXELS, 14.0, drawn_m / pixel_m);
    return Glare(frame.clip_from_near * vec4f((lamp + aside * drawn_m) * nearer, 1.0), at, vec4f(seen, core));
}

// Laid over the picture as a screen is, so that many together tend to their colour and never clip.
@fragment
fn fragment(in: Glare) -> @location(0) vec4f {
    let squared = dot(in.at, in.at);
    let window = saturate(1.0 - squared);
    let light = in.light.rgb * window * window / mix(0.6 + 7.0 * squared, 0.1 + 42.0 * squared, in.light.w);
    let shown = (1.0 - exp(-light)) * (1.0 - 0.7 * frame.dimming);
    return vec4f(for_target(shown), (shown.r + shown.g + shown.b) / 3.0);
}
