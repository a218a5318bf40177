// One person in this frame, as src/render/passes/people.rs writes it.

struct PersonInstance {
    // The point under the person (xyz), and its opacity (w).
    @location(3) position: vec4f,
    // The unit heading (xy), and the offset to where the person was in the previous frame (zw).
    @location(4) motion: vec4f,
    // The share of a stride that has been made, now (x) and in the previous frame (y), the speed (z), and the
    // share of the cycle of idle movements that has passed (w).
    @location(5) gait: vec4f,
    @location(6) seed: u32,
}
