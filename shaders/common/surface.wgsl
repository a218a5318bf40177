// The layout of a G-buffer texel, with the functions that pack and unpack it.
//
// | Word | Every model | Plant | Terrain |
// |---|---|---|---|
// | x | Albedo, and the model in the top byte | | Chunk index, stride and parity |
// | y | Normal, and a highlight in the top byte | | |
// | z | Emission and reflectance | Tone, canopy and leafiness | Position in the chunk |
// | w | A vehicle's or a person's motion | Shadow offset | Morph factor and vertex spacing |
// Uses: packing

// The shading models. The G-buffer is cleared to the sky's.
const MODEL_SKY = 0u;
const MODEL_TERRAIN = 1u;
const MODEL_PLANT = 2u;
const MODEL_SOLID = 3u;
const MODEL_MOVING = 4u;
const MODEL_ROAD = 5u;
const MODEL_HEDGE = 6u;
const MODEL_GRASS = 7u;
const MAX_SHADOW_OFFSET_M = 64.0;
// The lighting shaders have the numbers of the first four models, and this one is for the solids that trace reflections.
const SHADER_MIRROR = 4u;
// Paint and glass mirror what is on the screen within this distance. Further off, a made-up skyline serves.
const TRACED_REFLECTIONS_M = 45.0;
// Paint and glass reflect more than this.
const MIN_TRACED_REFLECTANCE = 0.052;

// A surface of any model from MODEL_SOLID on.
struct SolidSurface {
    model: u32,
    albedo: vec3f,
    normal: vec3f,
    // The strength of the model's own answer to the sun, from 0 to 1: a glint, a road's sheen or the glow of grass.
    highlight: f32,
    emission: vec3f,
    // The share of the surroundings that the surface mirrors toward the camera.
    reflectance: f32,
}

struct PlantSurface {
    albedo: vec3f,
    normal: vec3f,
    // The point's brightness, with the plant's own shade baked in.
    tone: f32,
    // The fractions of the sun (x) and of the sky (y) that a forest's canopy lets through.
    canopy: vec2f,
    leafy: f32,
    // The offset from the flat card that was drawn to the point that it stands for.
    shadow_offset: vec3f,
}

// A point of the terrain, whose material is evaluated later, once for each pixel.
struct TerrainPoint {
    // The chunk's index in the chunk table.
    chunk: u32,
    stride: u32,
    // The chunk's colour on a chessboard, 0 or 1.
    parity: u32,
    // The normal of the triangle.
    normal: vec3f,
    // The position in the chunk, from 0 to 1.
    uv: vec2f,
    morph: f32,
    spacing_m: f32,
}

fn model_of(texel: vec4u) -> u32 {
    return texel.x >> 24u;
}

fn sign_not_zero(value: vec2f) -> vec2f {
    return select(vec2f(-1.0), vec2f(1.0), value >= vec2f(0.0));
}

// Packs a direction of any length into 24 bits, by the octahedral mapping.
fn pack_normal(normal: vec3f) -> u32 {
    let flat = normal.xy / (abs(normal.x) + abs(normal.y) + abs(normal.z) + 1e-30);
    let folded = select(flat, (1.0 - abs(flat.yx)) * sign_not_zero(flat), normal.z < 0.0);
    let bits = vec2u(vec2i(folded * 2047.0 + 2047.5));
    return bits.x | (bits.y << 12u);
}

fn normal_of(texel: vec4u) -> vec3f {
    let folded = vec2f(vec2i(vec2u(texel.y, texel.y >> 12u) & vec2u(4095u))) / 2047.0 - 1.0;
    let z = 1.0 - abs(folded.x) - abs(folded.y);
    return normalize(vec3f(folded - sign_not_zero(folded) * saturate(-z), z));
}

// The square root gives dark colours as many steps as the eye needs.
fn pack_albedo(model: u32, albedo: vec3f) -> u32 {
    return pack_unorm_4x8(vec4f(sqrt(saturate(albedo)), 0.0)) | (model << 24u);
}

fn albedo_of(texel: vec4u) -> vec3f {
    let root = unpack4x8unorm(texel.x).rgb;
    return root * root;
}

fn matt_surface(model: u32, albedo: vec3f, normal: vec3f) -> SolidSurface {
    return SolidSurface(model, albedo, normal, 0.0, vec3f(0.0), 0.0);
}

fn pack_solid(surface: SolidSurface) -> vec4u {
    let emission = max(surface.emission, vec3f(0.0));
    return vec4u(
        pack_albedo(surface.model, surface.albedo),
        pack_normal(surface.normal) | pack_unorm_4x8(vec4f(0.0, 0.0, 0.0, surface.highlight)),
        pack_unorm_4x8(vec4f(min(sqrt(emission / (1.0 + emission)), vec3f(0.99)), surface.reflectance)),
        0u,
    );
}

fn unpack_solid(texel: vec4u) -> SolidSurface {
    let coat = unpack4x8unorm(texel.z);
    let emission = coat.rgb * coat.rgb / (1.0 - coat.rgb * coat.rgb);
    return SolidSurface(
        model_of(texel), albedo_of(texel), normal_of(texel), unpack4x8unorm(texel.y).a, emission, coat.a,
    );
}

fn pack_plant(surface: PlantSurface) -> vec4u {
    let offset_m = length(surface.shadow_offset) + 1e-6;
    return vec4u(
        pack_albedo(MODEL_PLANT, surface.albedo),
        pack_normal(surface.normal),
        pack_unorm_4x8(vec4f(sqrt(max(surface.tone, 0.0) / 2.0), surface.canopy, surface.leafy)),
        pack_unorm_4x8(vec4f(surface.shadow_offset / offset_m * 0.5 + 0.5, sqrt(offset_m / MAX_SHADOW_OFFSET_M))),
    );
}

fn unpack_plant(texel: vec4u) -> PlantSurface {
    let shade = unpack4x8unorm(texel.z);
    let offset = unpack4x8unorm(texel.w);
    let shadow_offset = (offset.xyz * 2.0 - 1.0) * (offset.w * offset.w * MAX_SHADOW_OFFSET_M);
    return PlantSurface(albedo_of(texel), normal_of(texel), 2.0 * shade.x * shade.x, shade.yz, shade.w, shadow_offset);
}

fn pack_terrain(point: TerrainPoint) -> vec4u {
    return vec4u(
        point.chunk | (point.stride << 16u) | (point.parity << 23u) | (MODEL_TERRAIN << 24u),
        pack_normal(point.normal),
        pack_unorm_2x16(point.uv),
        // A float of 24 bits holds any spacing closely enough.
        (bitcast<u32>(point.spacing_m) & 0xFFFFFF00u) | pack_unorm_4x8(vec4f(point.morph, 0.0, 0.0, 0.0)),
    );
}

fn unpack_terrain(texel: vec4u) -> TerrainPoint {
    return TerrainPoint(
        texel.x & 0xFFFFu,
        (texel.x >> 16u) & 0x7Fu,
        (texel.x >> 23u) & 1u,
        normal_of(texel),
        unpack2x16unorm(texel.z),
        unpack4x8unorm(texel.w).x,
        bitcast<f32>(texel.w & 0xFFFFFF00u),
    );
}
