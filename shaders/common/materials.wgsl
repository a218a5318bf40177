// The vertices and the materials of buildings and vehicles. The numbers are those of `Material` in src/geom, where 0 is
// matt.
// Uses: globals, surface

const MATERIAL_PAINT = 1u;
const MATERIAL_GLASS = 2u;
const MATERIAL_METAL = 3u;
const MATERIAL_HEAD_LAMP = 4u;
const MATERIAL_BRAKE_LAMP = 5u;
const MATERIAL_LEFT_BLINKER = 6u;
const MATERIAL_RIGHT_BLINKER = 7u;
const MATERIAL_FOLIAGE = 8u;
const MATERIAL_WINDOWS = 9u;
const MATERIAL_BALCONIES = 10u;
const MATERIAL_RIBBON_WINDOWS = 11u;
const MATERIAL_ROOFING = 12u;
const MATERIAL_LAMPLIT = 13u;
const MATERIAL_BRICK = 14u;
const MATERIAL_PAVING = 15u;
const MATERIAL_BOARDS = 16u;
const MATERIAL_SIGN = 17u;
const MATERIAL_PLATE = 18u;
const MATERIAL_WINDOW = 19u;
const MATERIAL_BRICK_WINDOWS = 20u;
const MATERIAL_LOUVRES = 21u;
const MATERIAL_SHOP_WINDOW = 22u;
const MATERIAL_SHOP_FRONT = 23u;
const MATERIAL_ASPHALT = 24u;

struct MeshVertex {
    @location(0) position: vec3f,
    // The normal (xyz). On a vehicle, w is 0.5 on a rear wheel, 1 on a front one, and -1 on a part that only the
    // driver's side has. On a wall, w is the window trim bits divided by 127.
    @location(1) normal: vec4f,
    // The sRGB colour (rgb) and the material (a).
    @location(2) surface: vec4u,
}

fn vertex_albedo(vertex: MeshVertex) -> vec3f {
    return linear_from_srgb(vec3f(vertex.surface.rgb) / 255.0) * 0.72;
}

// The share of its surroundings that a clear coat mirrors toward the camera.
fn coat_reflectance(position: vec3f, normal: vec3f, normal_reflectance: f32) -> f32 {
    return mix(normal_reflectance, 0.6, fifth_power(1.0 - saturate(-dot(normalize(position), normal))));
}

// Adds to the G-buffer texel of a moving thing the offset to where it was in the previous frame.
fn with_motion(texel: vec4u, pixel: vec2f, previous_clip: vec3f) -> vec4u {
    let previous_uv = previous_clip.xy / max(previous_clip.z, 1e-3) * vec2f(0.5, -0.5) + 0.5;
    return vec4u(texel.xyz, pack_snorm_2x16(previous_uv - (pixel + frame.jitter_px) / frame.render_size));
}
