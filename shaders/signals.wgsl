// The lamps of traffic signals: a disc, with a halo while the lamp is lit.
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
}

struct Varyings {
    @builtin(position) clip: vec4f,
    // The offset from the lamp's centre, in lamp radii.
    @location(0) local: vec2f,
    @location(1) @interpolate(flat) colour: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, lamp: SignalLampInstance) -> Varyings {
    let local = (quad_corner(index) * 2.0 - 1.0) * HALO_RADII;
    let radius_m = max(RADIUS_M, length(lamp.centre) * MIN_LIT_RADIUS_RAD * lamp.colour.a);
    let position = lamp.centre + vec3f(vec2f(-lamp.facing.y, lamp.facing.x) * local.x, local.y) * radius_m;
    return Varyings(frame.clip_from_world * vec4f(position, 1.0), local, lamp.colour);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let radii = length(in.local);
    let disc = saturate((1.0 - radii) / fwidth(radii) + 0.5);
    let fade = saturate(1.0 - radii / HALO_RADII);
    let halo = fade * fade * 0.75 * in.colour.a;
    let light = linear_from_srgb(in.colour.rgb * in.colour.rgb) * LIT_RADIANCE;
    let glass = mix(light * 0.008 + 0.008, light + 0.25 * saturate(1.0 - radii), in.colour.a);
    return vec4f(mix(light * (halo * halo * 0.6), glass, disc), max(disc, halo)) * f32(!is_hidden(in.clip));
}
