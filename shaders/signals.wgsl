// The lamps of traffic signals: a disc, and a halo when lit.
// Uses: globals

const RADIUS_M = 0.125;
// In radii.
const HALO = 3.0;
// A lit lamp is never smaller than this share of its distance, as a bright light seems to the eye.
const LEAST_ANGLE = 0.0016;

struct Lamp {
    @location(0) centre: vec3f,
    @location(1) facing: vec2f,
    // And whether it is lit.
    @location(2) colour: vec4f,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    // In radii from the centre.
    @location(0) at: vec2f,
    @location(1) @interpolate(flat) colour: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, lamp: Lamp) -> Fragment {
    let at = (quad_corner(index) * 2.0 - 1.0) * HALO;
    let radius_m = max(RADIUS_M, length(lamp.centre) * LEAST_ANGLE * lamp.colour.a);
    let position = lamp.centre + vec3f(vec2f(-lamp.facing.y, lamp.facing.x) * at.x, at.y) * radius_m;
    return Fragment(frame.clip_from_near * vec4f(position, 1.0), at, lamp.colour);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let radii = length(in.at);
    let disc = saturate((1.0 - radii) / fwidth(radii) + 0.5);
    let fade = saturate(1.0 - radii / HALO);
    let halo = fade * fade * 0.75 * in.colour.a;
    let glass = mix(in.colour.rgb * 0.13 + 0.05, in.colour.rgb + 0.3 * saturate(1.0 - radii), in.colour.a);
    return vec4f(mix(for_target(in.colour.rgb) * halo, for_target(glass), disc), max(disc, halo));
}
