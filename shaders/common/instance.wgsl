// A vehicle as it is uploaded once a tick, and as it is in this frame. Mirrors src/render/vehicles.rs.
// Uses: globals

const STEPS_A_METRE = 512.0;

struct Fleet {
    anchor: vec3f,
    tick_alpha: f32,
    bodies: array<vec4f, 4>,
}

@group(1) @binding(0) var<uniform> fleet: Fleet;

struct Instance {
    @location(3) centre: vec3f,
    @location(4) back: vec4i,
    @location(5) headings: vec4f,
    @location(6) paint: vec4f,
    @location(7) state: vec4u,
}

struct Vehicle {
    centre: vec3f,
    wheel_angle: f32,
    heading: vec2f,
    // What the left front wheel turns about.
    pivot: vec2f,
    half_size: vec2f,
    grade: f32,
    // And opacity.
    paint: vec4f,
    // Brakes, left blinker, right blinker, and the blinker's phase.
    lamps: vec4f,
}

fn between_ticks(instance: Instance) -> Vehicle {
    let back = vec4f(instance.back) / STEPS_A_METRE;
    let body = fleet.bodies[instance.state.x];
    let lamps = (vec3u(instance.state.y) >> vec3u(0u, 1u, 2u)) & vec3u(1u);
    return Vehicle(
        fleet.anchor + instance.centre + back.xyz * (1.0 - fleet.tick_alpha),
        f32(instance.state.w) / 128.0 - 1.0,
        normalize(mix(instance.headings.xy, instance.headings.zw, fleet.tick_alpha)),
        body.zw,
        body.xy,
        back.w,
        instance.paint,
        vec4f(vec3f(lamps), f32(instance.state.z) / 255.0),
    );
}
