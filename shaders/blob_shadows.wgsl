// The soft dark patch under a vehicle or a person, which hides the sky from the ground. Without the patch, whatever
// stands in the shade seems to float.
// Uses: gbuffer, person_instance, vehicle_instance

// The patch fades over this distance on each side of the body's outline.
const PENUMBRA_M = 0.45;
const MAX_OPACITY = 0.72;
// The radius of the patch round a person's feet.
const PERSON_PATCH_M = 0.42;
const MAX_PERSON_OPACITY = 0.6;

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
    let rise_m = dot(local_m, vec2f(vehicle.grade, vehicle.bank));
    let position = vehicle.centre + vec3f(rotate_2d(local_m, vehicle.heading), rise_m + 0.04);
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

struct PersonVaryings {
    @builtin(position) clip: vec4f,
    // The position in the patch, from -1 to 1 (xy), and the person's opacity (z).
    @location(0) local: vec3f,
}

@vertex
fn person_vertex(@builtin(vertex_index) index: u32, person: PersonInstance) -> PersonVaryings {
    let local = quad_corner(index) * 2.0 - 1.0;
    // The patch stretches as the feet part.
    let stretch = 1.0 + 0.35 * min(person.gait.z, 1.4) * abs(cos(6.2832 * person.gait.x));
    let position = person.position.xyz + vec3f(rotate_2d(local * vec2f(stretch, 0.9) * PERSON_PATCH_M, person.motion.xy), 0.025);
    // The patch is pulled toward the camera a little more than the road is, so that it wins the depth test.
    return PersonVaryings(frame.clip_from_world * vec4f(position * (1.0 - 4e-4), 1.0), vec3f(local, person.position.w));
}

@fragment
fn person_fragment(in: PersonVaryings) -> @location(0) vec4f {
    let nearness = saturate(1.0 - dot(in.local.xy, in.local.xy));
    return vec4f(0.0, 0.0, 0.0, nearness * nearness * MAX_PERSON_OPACITY * in.local.z * f32(!is_hidden(in.clip)));
}
