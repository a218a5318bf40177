// Blends the clouds over whatever geometry is farther away than they are.
// Uses: cloud_image, fullscreen, gbuffer

@fragment
fn fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    let depth = depth_at(in.clip.xy);
    if depth == 0.0 {
        return vec4f(0.0);
    }
    let cloud = sample_clouds(in.uv);
    let cloud_distance_m = sample_blurred(cloud_distance, in.uv, 0.5).r * 1e3 / max(cloud.a, 1e-3);
    return cloud * f32(cloud_distance_m < length(in.ray) * NEAR_PLANE_M / depth);
}
