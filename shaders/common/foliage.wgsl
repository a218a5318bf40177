// Bind group 1 and the helpers that plants, rocks and grass share: positions, the wind, and random numbers.
// src/render/resources/foliage_bind_group.rs fills the bindings.
//
// Shadow passes use this file too, so nothing in it reads the frame's globals.
// Uses: hash

const TAU = 6.2831853;
// Plants have absolute positions in fixed point, which wrap round. src/scenery has the same scale.
const FIXED_STEPS_PER_M = 1024.0;
const DOWNWIND = vec2f(0.85, 0.53);

struct FoliageUniforms {
    // The camera's absolute position in fixed point.
    camera_fixed: vec3i,
    // The camera's height above the ground.
    camera_altitude_m: f32,
    // The distances at which the full model and the simple model end, as multiples of the plant's height.
    model_end_heights: vec2f,
    // The quality's factor on the draw distance of every plant and of the grass.
    distance_scale: f32,
    // The blades of grass in a square metre close to the camera.
    blades_per_m2: f32,
    // The factor on the distances at which grass thins out and straightens.
    grass_detail: f32,
    // The phase of the wind, which wraps at TAU. Only whole multiples of the phase move smoothly across the wrap.
    wind_phase_rad: f32,
}

// The properties of one species. Lengths are fractions of a plant's height.
struct SpeciesUniforms {
    // The half height of the impostor's image from each of its four viewing angles.
    impostor_half_heights: vec4f,
    bark_albedo: vec3f,
    impostor_half_width: f32,
    // The height that the impostor's images are centred on.
    centre_height: f32,
    is_leafy: f32,
    is_rock: f32,
}

@group(1) @binding(0) var<uniform> foliage: FoliageUniforms;
@group(1) @binding(1) var<uniform> species_table: array<SpeciesUniforms, 21>;
// The textures of the models' leaf cards, bark and stone.
@group(1) @binding(2) var card_textures: texture_2d_array<f32>;
@group(1) @binding(3) var card_sampler: sampler;
// The baked images of the impostors, with four layers for each species.
@group(1) @binding(4) var impostor_textures: texture_2d_array<f32>;
@group(1) @binding(5) var impostor_sampler: sampler;

fn world_from_fixed(fixed_position: vec3i) -> vec3f {
    return vec3f(fixed_position - foliage.camera_fixed) / FIXED_STEPS_PER_M;
}

// The phase of a wave that has `crests` crests in 1,024 m along each axis. Unsigned arithmetic wraps, and so keeps it
// exact far from the origin.
fn wave_phase_rad(fixed_position: vec2i, crests: vec2i) -> f32 {
    return f32(dot(bitcast<vec2u>(fixed_position), bitcast<vec2u>(crests)) & 0xFFFFFu) * (TAU / 1048576.0);
}

// The strength of the wind at a position, from 0 to 1, in gusts that roll downwind.
fn gust_strength(fixed_position: vec2i) -> f32 {
    let broad = sin(wave_phase_rad(fixed_position, vec2i(23, 11)) - foliage.wind_phase_rad * 41.0);
    return 0.5 + 0.25 * broad
        + 0.25 * sin(wave_phase_rad(fixed_position, vec2i(71, 83)) - foliage.wind_phase_rad * 113.0 + broad * 1.7);
}

fn hash_seed(seed: u32) -> u32 {
    return hash_u32(seed ^ (seed >> 16u));
}

// Four random numbers from 0 to 1.
fn random4(seed: u32) -> vec4f {
    return unpack4x8unorm(hash_seed(seed));
}
