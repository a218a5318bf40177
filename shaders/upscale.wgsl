// Stretches the low-resolution main view over the target, with bilinear filtering.
// Uses: fullscreen

@group(1) @binding(0) var source: texture_2d<f32>;

@fragment
fn fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    return textureSampleLevel(source, clamp_sampler, in.uv, 0.0);
}
