// The vertex shader of a fullscreen pass: one triangle that covers the target.
// Uses: globals

struct FullscreenVaryings {
    @builtin(position) clip: vec4f,
    // The position on the target, from 0 to 1 rightward and downward.
    @location(0) uv: vec2f,
    // The view ray through the pixel, scaled so that it advances one metre along the camera's axis.
    @location(1) ray: vec3f,
}

// The value that marks, in the lighting pass's depth buffer, the pixels that one lighting shader draws. A float holds
// it exactly.
fn lighting_shader_depth(shader: u32) -> f32 {
    return f32(shader) / 8.0;
}

// The triangle's own index selects a lighting shader's pixels.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> FullscreenVaryings {
    let ndc = vec2f(f32(index % 3u == 1u), f32(index % 3u == 2u)) * 4.0 - 1.0;
    let ray = (frame.ray_from_ndc * vec4f(ndc, 1.0, 0.0)).xyz;
    return FullscreenVaryings(vec4f(ndc, lighting_shader_depth(index / 3u), 1.0), ndc * vec2f(0.5, -0.5) + 0.5, ray);
}
