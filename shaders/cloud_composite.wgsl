// Blends the clouds over whatever geometry is farther away than they are. The depth test does the comparison.
// Uses: cloud_image, fullscreen

struct CloudFragment {
    @location(0) colour: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn fragment(in: FullscreenVaryings) -> CloudFragment {
    let cloud = sample_clouds(in.uv);
    if cloud.a < 0.004 {
        discard;
    }
    let distance_m = sample_blurred(cloud_distance, in.uv).r * 1e3 / cloud.a;
    let clip = frame.clip_from_world * vec4f(normalize(in.ray) * max(distance_m, 1.0), 1.0);
    return CloudFragment(tone_map(cloud.rgb / cloud.a, in.clip.xy) * cloud.a, clip.z / clip.w);
}
