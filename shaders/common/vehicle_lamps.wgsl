// Reads the bits that say which of a vehicle's lamps are lit. `lamp_bits` in src/render/vehicle_models packs them.
// Uses: globals

const LAMPS_DRIVEN = 8u;
const LAMPS_SWITCHED_ON = 16u;
const LAMPS_SWITCHED_OFF = 32u;

// Whether the brake lamps (x), the left blinker (y) and the right blinker (z) are on.
fn signal_lamps(bits: u32) -> vec3f {
    return vec3f((vec3u(bits) >> vec3u(0u, 1u, 2u)) & vec3u(1u));
}

// Whether the head and tail lamps are lit when it is dark.
fn has_lamps_at_night(bits: u32) -> bool {
    return (bits & (LAMPS_DRIVEN | LAMPS_SWITCHED_OFF)) == LAMPS_DRIVEN;
}

// The brightness of the head and tail lamps at this hour, from 0 to 1.
fn lamp_brightness(bits: u32) -> f32 {
    return max(frame.night, f32((bits & LAMPS_SWITCHED_ON) != 0u)) * f32(has_lamps_at_night(bits));
}

// 1 while a blinker with its own `phase` flashes, and 0 between its flashes.
fn blinker_flash(phase: f32) -> f32 {
    return step(fract(frame.blinker_phase + phase), 0.55);
}
