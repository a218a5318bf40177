// What all that grows has in common: where it stands, the wind, and random numbers. Mirrors
// src/render/scenery/nursery.rs. Shadow passes use it too, so nothing here reads the frame's globals.
// Uses: hash

const TAU = 6.2831853;
// As in src/scenery/plant.rs.
const STEPS_A_METRE = 1024.0;
const DOWNWIND = vec2f(0.85, 0.53);

struct Nursery {
    eye: vec3i,
    altitude_m: f32,
    // Where the full and the plain model end, in a plant's own heights.
    model_heights: vec2f,
    reach_share: f32,
    // In a square metre, close by.
    blades: f32,
    // Only whole multiples of it move smoothly where it wraps.
    wind_rad: f32,
    multisampled: f32,
}

// Lengths are shares of a plant's height.
struct Kind {
    half_heights: vec4f,
    bark: vec3f,
    half_width: f32,
    middle: f32,
    leafy: f32,
    stony: f32,
}

@group(1) @binding(0) var<uniform> nursery: Nursery;
@group(1) @binding(1) var<uniform> kinds: array<Kind, 20>;
@group(1) @binding(2) var cards: texture_2d_array<f32>;
@group(1) @binding(3) var card_sampler: sampler;
@group(1) @binding(4) var portraits: texture_2d_array<f32>;
@group(1) @binding(5) var portrait_sampler: sampler;

fn near_from_place(place: vec3i) -> vec3f {
    return vec3f(place - nursery.eye) / STEPS_A_METRE;
}

// The phase of a wave that has `crests` in 1,024 m each way, which is as exact far from the origin as at it.
fn wave_rad(place: vec2i, crests: vec2i) -> f32 {
    return f32(dot(place, crests) & 0xFFFFF) * (TAU / 1048576.0);
}

// From 0 to 1: gusts that roll downwind.
fn gust(place: vec2i) -> f32 {
    let broad = sin(wave_rad(place, vec2i(23, 11)) - nursery.wind_rad * 41.0);
    return 0.5 + 0.25 * broad + 0.25 * sin(wave_rad(place, vec2i(71, 83)) - nursery.wind_rad * 113.0 + broad * 1.7);
}

fn stirred(seed: u32) -> u32 {
    return scrambled(seed ^ (seed >> 16u));
}

// Four numbers from 0 to 1.
fn dice(seed: u32) -> vec4f {
    return unpack4x8unorm(stirred(seed));
}
