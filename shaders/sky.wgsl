// The sky, with the sun and a layer of cumulus.
// Uses: air

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let screen = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Fragment(vec4f(screen, 0.0, 1.0), (frame.ray_from_screen * vec4f(screen, 1.0, 0.0)).xyz);
}

// Light from the clouds along a ray, and how much of the sky they hide.
fn clouds(ray: vec3f) -> vec4f {
    let above_m = max(CLOUD_HEIGHT_M - frame.eye_height_m, 1500.0);
    // The layer curves down to the horizon, as the real one does round the Earth.
    let uv = cloud_uv(ray.xy * above_m / (max(ray.z, 0.0) * 0.93 + 0.07));
    var ragged = 0.0;
    if QUALITY > LOW {
        ragged = (textureSample(ground_patterns, tiling, turned(uv, vec2f(5.0, 3.0))).a - 0.5) * 0.2;
    }
    let thickness = textureSample(ground_patterns, tiling, uv).a + ragged - CLOUD_THRESHOLD;
    // Where there is less cloud toward the sun and toward the top of the picture, this is a lit flank.
    let sunward = turned(frame.sun.xy * 0.5 - ray.xy, vec2f(3.0, 1.0)) * (260.0 / BROAD_PERIOD_M);
    let beyond = textureSampleBias(ground_patterns, tiling, uv + sunward, 1.5).a - CLOUD_THRESHOLD;
    let lit = saturate(0.85 + (thickness - beyond) * 2.5 - thickness * 2.6);
    let radiance = mix(vec3f(0.55, 0.64, 0.85), vec3f(2.9, 2.8, 2.65), lit * lit);
    let cover = smoothstep(0.0, 0.16, thickness);
    return vec4f(radiance, cover * cover * smoothstep(0.015, 0.2, ray.z));
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let ray = normalize(in.ray);
    let off_sun = 1.0 - dot(ray, frame.sun);
    let sun = SUNLIGHT * (12.0 * (1.0 - smoothstep(5e-5, 9e-5, off_sun)) + 2.5e-4 / (off_sun + 2e-4));
    let cloud = clouds(ray);
    return to_screen(mix(clear_sky(ray) + sun, cloud.rgb, cloud.a), in.clip.xy);
}
