// The lamps of traffic signals: a disc or a figure, with a halo while the lamp is lit.
// Uses: gbuffer

const RADIUS_M = 0.125;
// The radius of the halo, as a multiple of the lamp's radius.
const HALO_RADII = 3.0;
// A lit lamp never has a smaller angular radius than this, as a bright light seems larger to the eye.
const MIN_LIT_RADIUS_RAD = 0.0016;
// The radiance of a lit lamp's strongest channel. A brighter lamp would lose its hue in tone mapping.
const LIT_RADIANCE = 2.2;

struct SignalLampInstance {
    @location(0) centre: vec3f,
    @location(1) facing: vec2f,
    // The lamp's sRGB colour (rgb), and 1 if it is lit (a).
    @location(2) colour: vec4f,
    // 0 for a disc, 1 for a standing figure and 2 for a walking one.
    @location(3) symbol: u32,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    // The offset from the lamp's centre, in lamp radii.
    @location(0) local: vec2f,
    @location(1) @interpolate(flat) colour: vec4f,
    @location(2) @interpolate(flat) symbol: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, lamp: SignalLampInstance) -> Varyings {
    let local = (quad_corner(index) * 2.0 - 1.0) * HALO_RADII;
    let radius_m = max(RADIUS_M, length(lamp.centre) * MIN_LIT_RADIUS_RAD * lamp.colour.a * select(1.0, 0.4, lamp.symbol != 0u));
    let position = lamp.centre + vec3f(vec2f(-lamp.facing.y, lamp.facing.x) * local.x, local.y) * radius_m;
    return Varyings(frame.clip_from_world * vec4f(position, 1.0), local, lamp.colour, lamp.symbol);
}

fn distance_to_stroke(point: vec2f, start: vec2f, end: vec2f) -> f32 {
    let along = end - start;
    return distance(point, start + along * saturate(dot(point - start, along) / dot(along, along)));
}

// The distance from a point to the outline of a figure, in lamp radii. It is negative inside.
fn distance_to_figure(local: vec2f, is_walking: bool) -> f32 {
    let point = vec2f(abs(local.x), local.y);
    let stride = select(0.13, 0.45, is_walking);
    let leg = distance_to_stroke(point, vec2f(0.06, -0.1), vec2f(stride, -0.88));
    let arm = distance_to_stroke(point, vec2f(0.1, 0.42), vec2f(0.2 + stride * 0.5, -0.1));
    return min(min(leg, arm) - 0.11, min(distance(point, vec2f(0.0, 0.78)), distance_to_stroke(point, vec2f(0.0, 0.38), vec2f(0.0))) - 0.18);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let radii = length(in.local);
    let outside = select(distance_to_figure(in.local, in.symbol == 2u), radii - 1.0, in.symbol == 0u);
    let disc = saturate(0.5 - outside / fwidth(radii));
    let fade = saturate(1.0 - radii / HALO_RADII);
    let halo = fade * fade * select(0.35, 0.75, in.symbol == 0u) * in.colour.a;
    let light = linear_from_srgb(in.colour.rgb * in.colour.rgb) * LIT_RADIANCE;
    let glass = mix(light * 0.008 + 0.008, light + 0.25 * saturate(1.0 - radii), in.colour.a);
    return vec4f(mix(light * (halo * halo * 0.6), glass, disc), max(disc, halo)) * f32(!is_hidden(in.clip));
}
