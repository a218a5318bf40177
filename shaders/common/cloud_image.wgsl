// Reads the image of the clouds that cloud_march.wgsl renders.
// Uses: globals

@group(1) @binding(0) var cloud_radiance: texture_2d<f32>;
@group(1) @binding(1) var cloud_distance: texture_2d<f32>;

// The clouds' premultiplied radiance (rgb) and their opacity (a).
fn sample_clouds(uv: vec2f) -> vec4f {
    if QUALITY == LOW {
        return textureSampleLevel(cloud_radiance, clamp_sampler, uv, 0.0);
    }
    // The blur evens out the jittered steps of the ray march.
    return sample_blurred(cloud_radiance, uv, 0.5);
}
