// Reads the image of the clouds that cloud_march.wgsl renders.
// Uses: globals

@group(1) @binding(0) var cloud_radiance: texture_2d<f32>;
@group(1) @binding(1) var cloud_distance: texture_2d<f32>;

// Samples with a blur of two texels each way, which evens out the jittered steps of the ray march.
fn sample_blurred(image: texture_2d<f32>, uv: vec2f) -> vec4f {
    let half_texel = 0.5 / vec2f(textureDimensions(image));
    let anti_diagonal = vec2f(half_texel.x, -half_texel.y);
    return 0.25
        * (textureSampleLevel(image, clamp_sampler, uv + half_texel, 0.0)
            + textureSampleLevel(image, clamp_sampler, uv - half_texel, 0.0)
            + textureSampleLevel(image, clamp_sampler, uv + anti_diagonal, 0.0)
            + textureSampleLevel(image, clamp_sampler, uv - anti_diagonal, 0.0));
}

// The clouds' premultiplied radiance (rgb) and their opacity (a).
fn sample_clouds(uv: vec2f) -> vec4f {
    if QUALITY == LOW {
        return textureSampleLevel(cloud_radiance, clamp_sampler, uv, 0.0);
    }
    return sample_blurred(cloud_radiance, uv);
}
