// The gap of an open door. Nothing is modelled behind it, so whatever shows through is drawn on its plane.
// Uses: globals

const DOORWAY_HEIGHT_M = 2.08;

struct DoorwayGap {
    // The middle of the sill (xyz), and 1 if the door is that of a bus (w).
    @location(10) sill: vec4f,
    // The unit vector that leads in (xy), and the gap's two sides, as distances to the left of the sill's middle (zw).
    @location(11) opening: vec4f,
}

// A position as its distances in from a doorway (x), to the left of the sill's middle (y) and above it (z).
fn in_doorway(gap: DoorwayGap, position: vec3f) -> vec3f {
    let offset = position - gap.sill.xyz;
    return vec3f(rotate_2d(offset.xy, gap.opening.xy * vec2f(1.0, -1.0)), offset.z);
}

// The share of the daylight that reaches a depth behind a doorway.
fn daylight_indoors(depth_m: f32) -> f32 {
    return exp(-3.0 * max(depth_m, 0.0));
}

// The light of the lamps behind a doorway, as the emission of a white surface.
fn indoor_lamplight() -> vec3f {
    return vec3f(1.0, 0.85, 0.6) * (0.4 + 0.6 * frame.night);
}
