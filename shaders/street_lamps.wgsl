// Street lamps: the pool of light under each, and its glare. Mirrors src/render/street_lamps.rs.
// Uses: lamps

// As in src/roads/mesh/furniture.rs.
const LANTERN_HEIGHT_M = 7.65;
// Along the street, and across it.
const POOL_RADII_M = vec2f(27.0, 21.0);
// Straight below the lantern.
const POOL_BRIGHTNESS = 3.6;
const SODIUM = vec3f(1.0, 0.52, 0.17);
const WARM_WHITE = vec3f(1.0, 0.72, 0.42);

struct Lamp {
    @location(0) lantern: vec3f,
    @location(1) facing: vec2f,
    @location(2) character: f32,
}

fn colour_of(lamp: Lamp) -> vec3f {
    return mix(SODIUM, WARM_WHITE, lamp.character);
}

struct Splat {
    @builtin(position) clip: vec4f,
    @location(0) place: vec2f,
    @location(1) @interpolate(flat) lantern: vec3f,
    @location(2) @interpolate(flat) facing: vec2f,
    @location(3) @interpolate(flat) colour: vec3f,
}

@vertex
fn pool_vertex(@builtin(vertex_index) index: u32, lamp: Lamp) -> Splat {
    let lantern = frame.lamp_anchor + lamp.lantern;
    let strength = within_lamp_map(lantern.xy);
    if strength == 0.0 {
        return Splat();
    }
    let place = lamp_map_from_near(lantern.xy + (quad_corner(index) * 2.0 - 1.0) * POOL_RADII_M.x);
    return Splat(vec4f(place, 0.0, 1.0), place, lantern, lamp.facing, colour_of(lamp) * (POOL_BRIGHTNESS * strength));
}

// A lantern throws its light along the street, and more to the front than behind.
@fragment
fn pool_fragment(in: Splat) -> Pool {
    let offset = near_from_lamp_map(in.place) - in.lantern.xy;
    let local = turned(offset, in.facing * vec2f(1.0, -1.0)).yx;
    let window = saturate(1.0 - dot(local / POOL_RADII_M, local / POOL_RADII_M));
    let spread = (local - vec2f(0.0, 1.2)) / vec2f(10.5, select(7.0, 9.5, local.y > 1.2));
    let light = in.colour * window * window / (1.0 + dot(spread, spread));
    return pool_of(light, in.lantern.z - LANTERN_HEIGHT_M, normalize(vec3f(-offset, LANTERN_HEIGHT_M * 0.85)), LANTERN_HEIGHT_M);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, lamp: Lamp) -> Glare {
    let lantern = frame.lamp_anchor + lamp.lantern;
    let distance_m = length(lantern);
    // Its hood hides some of it from above, and unsteady air makes it twinkle from afar.
    let hooded = mix(1.0, 0.3, smoothstep(-0.05, 0.5, -lantern.z / distance_m));
    let phase = fract(lamp.character * 97.0 + dot(lamp.facing, vec2f(31.0, 57.0)));
    let twinkle = 1.0 + 0.3 * smoothstep(600.0, 3000.0, distance_m) * sin(6.2832 * (phase + frame.time_s * floor(5.0 + phase * 9.0) / 8.0));
    return glare(index, lantern, 1.7, colour_of(lamp) * (3.0 * hooded * twinkle));
}
