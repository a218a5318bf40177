// One triangle that covers its target.
// Uses: globals

struct Covered {
    @builtin(position) clip: vec4f,
    // From 0 to 1, rightward and downward.
    @location(0) uv: vec2f,
    // From the camera, and one metre long in the direction that it faces.
    @location(1) ray: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Covered {
    let screen = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    let ray = (frame.ray_from_screen * vec4f(screen, 1.0, 0.0)).xyz;
    return Covered(vec4f(screen, 0.0, 1.0), screen * vec2f(0.5, -0.5) + 0.5, ray);
}
