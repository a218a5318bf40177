// The clouds as cloud_march.wgsl painted them.
// Uses: globals

@group(1) @binding(0) var cloud_radiance: texture_2d<f32>;
@group(1) @binding(1) var cloud_distance: texture_2d<f32>;

// Blurred over two texels each way, which evens out the staggered steps of the march.
fn blurred(picture: texture_2d<f32>, uv: vec2f) -> vec4f {
    let half = 0.5 / vec2f(textureDimensions(picture));
    let across = vec2f(half.x, -half.y);
    return 0.25 * (textureSampleLevel(picture, clamped, uv + half, 0.0) + textureSampleLevel(picture, clamped, uv - half, 0.0)
        + textureSampleLevel(picture, clamped, uv + across, 0.0) + textureSampleLevel(picture, clamped, uv - across, 0.0));
}

// Their light, already multiplied by their opacity, and that opacity.
fn clouds_at(uv: vec2f) -> vec4f {
    if QUALITY == LOW {
        return textureSampleLevel(cloud_radiance, clamped, uv, 0.0);
    }
    return blurred(cloud_radiance, uv);
}
