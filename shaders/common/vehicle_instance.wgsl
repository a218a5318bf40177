// Unpacks a vehicle's instance, which is uploaded once a tick, and interpolates its pose for this frame.
// src/render/resources/vehicle_instances.rs documents the packing and the uniforms.
// Uses: globals, vehicle_lamps

const FIXED_POINT_SCALE = 512.0;
const MAX_TILT = 0.04;

// The dimensions of one model. src/render/vehicle_models/builder.rs documents them.
struct VehicleModel {
    body: vec4f,
    axle_and_driver: vec4f,
    lamps: vec4f,
    cabin: vec4f,
}

struct VehicleUniforms {
    instance_origin: vec3f,
    tick_alpha: f32,
    models: array<VehicleModel, 8>,
    previous_tick_alpha: f32,
    driver_side: f32,
}

@group(1) @binding(0) var<uniform> vehicle_uniforms: VehicleUniforms;

struct VehicleInstance {
    @location(3) centre: vec3f,
    @location(4) previous_offset_and_grade: vec4i,
    @location(5) headings: vec4f,
    @location(6) paint: vec4f,
    @location(7) state: vec4u,
    @location(8) suspension: vec4f,
}

// A vehicle as it is in this frame.
struct PosedVehicle {
    centre: vec3f,
    wheel_angle: f32,
    heading: vec2f,
    // The body's rise over run toward its nose (x) and toward its left (y), relative to the road.
    tilt: vec2f,
    wheel_spin: f32,
    lamp_bits: u32,
    half_size: vec2f,
    grade: f32,
    // The ground's rise over run toward the vehicle's left.
    bank: f32,
    // The sRGB colour of the paint (rgb) and the vehicle's opacity (a).
    paint: vec4f,
    // Whether the brake lamps (x), the left blinker (y) and the right blinker (z) are on, and the blinker's phase (w).
    lamps: vec4f,
}

fn interpolate_vehicle(instance: VehicleInstance) -> PosedVehicle {
    return vehicle_at(instance, vehicle_uniforms.tick_alpha);
}

// The vehicle at a fraction of the way from its previous tick to its latest.
fn vehicle_at(instance: VehicleInstance, tick_alpha: f32) -> PosedVehicle {
    let previous_offset_and_grade = vec4f(instance.previous_offset_and_grade) / FIXED_POINT_SCALE;
    let model = vehicle_uniforms.models[instance.state.x];
    let unrolled_m = -dot(previous_offset_and_grade.xy, instance.headings.zw) * (1.0 - tick_alpha);
    return PosedVehicle(
        vehicle_uniforms.instance_origin + instance.centre
            + previous_offset_and_grade.xyz * (1.0 - tick_alpha),
        f32(instance.state.w) / 128.0 - 1.0,
        normalize(mix(instance.headings.xy, instance.headings.zw, tick_alpha)),
        instance.suspension.xy * MAX_TILT,
        instance.suspension.z * 3.1416 - unrolled_m / model.axle_and_driver.y,
        instance.state.y,
        model.body.xy,
        previous_offset_and_grade.w,
        instance.suspension.w * abs(instance.suspension.w),
        instance.paint,
        vec4f(signal_lamps(instance.state.y), f32(instance.state.z) / 255.0),
    );
}
