// The soft dark patch where a vehicle shuts the sky out from the road. Without it, one in shade seems to float.
// Uses: instance

// It fades over this distance each side of the body's outline.
const SOFTNESS_M = 0.45;
const DARKNESS = 0.72;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) at: vec2f,
    // Half length, half width and opacity.
    @location(1) @interpolate(flat) size: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, instance: Instance) -> Fragment {
    let vehicle = between_ticks(instance);
    let at = (quad_corner(index) * 2.0 - 1.0) * (vehicle.half_size + SOFTNESS_M);
    let position = vehicle.centre + vec3f(turned(at, vehicle.heading), at.x * vehicle.grade + 0.04);
    // Pulled toward the camera a little more than the road is.
    let clip = frame.clip_from_near * vec4f(position * (1.0 - 4e-4), 1.0);
    return Fragment(clip, at, vec3f(vehicle.half_size, vehicle.paint.a * (1.0 - dissolved(vehicle.centre))));
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let outside_m = length(max(abs(in.at) - in.size.xy + SOFTNESS_M, vec2f(0.0)));
    return vec4f(0.0, 0.0, 0.0, (1.0 - smoothstep(0.0, 2.0 * SOFTNESS_M, outside_m)) * DARKNESS * in.size.z);
}
