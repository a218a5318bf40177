// The soft dark patch under a vehicle, where it hides the sky from the road. Without the patch, a vehicle in the shade
// seems to float.
// Uses: gbuffer, vehicle_instance

// The patch fades over this distance on each side of the body's outline.
const PENUMBRA_M = 0.45;
const MAX_OPACITY = 0.72;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) local_m: vec2f,
    // The vehicle's half length (x), its half width (y) and its opacity (z).
    @location(1) @interpolate(flat) size: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, instance: VehicleInstance) -> Varyings {
    let vehicle = interpolate_vehicle(instance);
    let local_m = (quad_corner(index) * 2.0 - 1.0) * (vehicle.half_size + PENUMBRA_M);
    let position = vehicle.centre + vec3f(rotate_2d(local_m, vehicle.heading), local_m.x * vehicle.grade + 0.04);
    // The patch is pulled toward the camera a little more than the road is, so that it wins the depth test.
    let clip = frame.clip_from_world * vec4f(position * (1.0 - 4e-4), 1.0);
    return Varyings(clip, local_m, vec3f(vehicle.half_size, vehicle.paint.a * (1.0 - far_fade(vehicle.centre))));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let outside_m = length(max(abs(in.local_m) - in.size.xy + PENUMBRA_M, vec2f(0.0)));
    let darkness =
        (1.0 - smoothstep(0.0, 2.0 * PENUMBRA_M, outside_m)) * MAX_OPACITY * in.size.z * f32(!is_hidden(in.clip));
    // In dark areas the tone curve is close to a square root.
    return vec4f(0.0, 0.0, 0.0, darkness * (2.0 - darkness) * 0.93);
}
