// Lays the clouds over whatever land is farther than they are.
// Uses: cloud_picture, screen

struct Veil {
    @location(0) colour: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn fragment(in: Covered) -> Veil {
    let cloud = clouds_at(in.uv);
    if cloud.a < 0.004 {
        discard;
    }
    let distance_m = blurred(cloud_distance, in.uv).r * 1e3 / cloud.a;
    let clip = frame.clip_from_near * vec4f(normalize(in.ray) * max(distance_m, 1.0), 1.0);
    return Veil(to_screen(cloud.rgb / cloud.a, in.clip.xy) * cloud.a, clip.z / clip.w);
}
