// Street lamps at night: the light of each lamp in the lamp map, and its glare in the main view.
// Uses: lamps

// The heights of a street lamp's light and of a lantern on top of a post. src/roads/mesh/lamp_posts.rs has the same.
const LAMP_HEIGHT_M = 7.65;
const POST_TOP_LANTERN_M = 4.0;
// The radii of the ellipse that a lamp lights, along the street and across it.
const LIT_RADII_M = vec2f(27.0, 21.0);
// The irradiance on the ground straight below a lamp.
const PEAK_IRRADIANCE = 3.6;
const SODIUM_COLOUR = vec3f(1.0, 0.52, 0.17);
const WARM_WHITE_COLOUR = vec3f(1.0, 0.72, 0.42);

struct StreetLampInstance {
    @location(0) position: vec3f,
    @location(1) facing: vec2f,
    @location(2) whiteness: f32,
}

fn lamp_colour(lamp: StreetLampInstance) -> vec3f {
    return mix(SODIUM_COLOUR, WARM_WHITE_COLOUR, lamp.whiteness);
}

struct LampMapVaryings {
    @builtin(position) clip: vec4f,
    @location(0) map_position: vec2f,
    @location(1) @interpolate(flat) position: vec3f,
    @location(2) @interpolate(flat) facing: vec2f,
    @location(3) @interpolate(flat) colour: vec3f,
}

@vertex
fn lamp_map_vertex(@builtin(vertex_index) index: u32, lamp: StreetLampInstance) -> LampMapVaryings {
    let position = frame.street_lamp_origin + lamp.position;
    let strength = lamp_map_edge_fade(position.xy);
    if strength == 0.0 {
        return LampMapVaryings();
    }
    let map_position = lamp_map_from_world(position.xy + (quad_corner(index) * 2.0 - 1.0) * LIT_RADII_M.x);
    return LampMapVaryings(
        vec4f(map_position, 0.0, 1.0),
        map_position,
        position,
        lamp.facing,
        lamp_colour(lamp) * (PEAK_IRRADIANCE * strength),
    );
}

// A street lamp throws its light along the street, and more toward the road than behind its post. A lantern
// that faces no way lights a smaller circle.
@fragment
fn lamp_map_fragment(in: LampMapVaryings) -> LampMapTexel {
    let offset = world_from_lamp_map(in.map_position) - in.position.xy;
    let is_post_top = all(in.facing == vec2f(0.0));
    let height_m = select(LAMP_HEIGHT_M, POST_TOP_LANTERN_M, is_post_top);
    let local = select(rotate_2d(offset, in.facing * vec2f(1.0, -1.0)).yx, vec2f(1.6 * length(offset), 1.2), is_post_top);
    let falloff = saturate(1.0 - dot(local / LIT_RADII_M, local / LIT_RADII_M));
    let spread = (local - vec2f(0.0, 1.2)) / vec2f(10.5, select(7.0, 9.5, local.y > 1.2));
    let light = in.colour * falloff * falloff / (1.0 + dot(spread, spread));
    return lamp_map_texel(light, in.position.z - height_m, normalize(vec3f(-offset, height_m * 0.85)), height_m);
}

@vertex
fn glare_vertex(@builtin(vertex_index) index: u32, lamp: StreetLampInstance) -> GlareVaryings {
    let position = frame.street_lamp_origin + lamp.position;
    let distance_m = length(position);
    // The lamp's hood hides part of the glare from above, and turbulent air makes a distant lamp twinkle.
    let hood_factor = mix(1.0, 0.3, smoothstep(-0.05, 0.5, -position.z / distance_m));
    let phase = fract(lamp.whiteness * 97.0 + dot(lamp.facing, vec2f(31.0, 57.0)));
    let twinkle = 1.0
        + 0.3 * smoothstep(600.0, 3000.0, distance_m)
            * sin(6.2832 * (phase + frame.time_s * floor(5.0 + phase * 9.0) / 8.0));
    let radius_m = select(1.7, 0.9, all(lamp.facing == vec2f(0.0)));
    return glare_corner(index, position, radius_m, lamp_colour(lamp) * (3.0 * hood_factor * twinkle));
}
