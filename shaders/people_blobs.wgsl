// The soft dark patch round a person's feet, where the body hides the sky from the ground.
// Uses: gbuffer, person_instance

const RADIUS_M = 0.42;
const MAX_OPACITY = 0.6;

struct Varyings {
    @builtin(position) clip: vec4f,
    // The position in the patch, from -1 to 1 (xy), and the person's opacity (z).
    @location(0) local: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, person: PersonInstance) -> Varyings {
    let local = quad_corner(index) * 2.0 - 1.0;
    // The patch stretches as the feet part.
    let stretch = 1.0 + 0.35 * min(person.gait.z, 1.4) * abs(cos(6.2832 * person.gait.x));
    let position = person.position.xyz + vec3f(rotate_2d(local * vec2f(stretch, 0.9) * RADIUS_M, person.motion.xy), 0.025);
    // The patch is pulled toward the camera a little more than the road is, so that it wins the depth test.
    return Varyings(frame.clip_from_world * vec4f(position * (1.0 - 4e-4), 1.0), vec3f(local, person.position.w));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let nearness = saturate(1.0 - dot(in.local.xy, in.local.xy));
    return vec4f(0.0, 0.0, 0.0, nearness * nearness * MAX_OPACITY * in.local.z * f32(!is_hidden(in.clip)));
}
