// Where the clouds are.
// Uses: air

// As in src/render/sky.rs.
const CLOUD_BASE_M = 2400.0;
const CLOUD_TOP_M = 4100.0;
const CIRRUS_HEIGHT_M = 9000.0;

// From 0 while there are wide gaps between the clouds to 1 when there are none.
fn overcast() -> f32 {
    return smoothstep(0.6, 1.0, frame.cloud_cover);
}

// Positive under a cloud, and about 1 under the tallest. `offset` is from the camera.
fn cloudiness(offset: vec2f) -> f32 {
    let lift = textureSampleLevel(cloud_map, tiling, (frame.cloud_eye + offset) / BROAD_PERIOD_M, 0.0).r;
    // The map is spread about as a normal distribution is, and this is near the inverse of that.
    let excess = 1.0 - 2.0 * frame.cloud_cover;
    return (lift - excess * (1.0 + 2.0 * pow(abs(excess), 6.0)) * 1.15) * mix(0.55, 0.26, frame.cloud_cover);
}

// The sky as water mirrors it, with its clouds flat. Safe inside a branch.
fn mirrored_sky(ray: vec3f) -> vec3f {
    let clear = clear_sky(ray);
    if QUALITY == LOW {
        return clear;
    }
    let below_m = CLOUD_BASE_M + 300.0 - frame.eye_height_m;
    let cloud = cloudiness(ray.xy * below_m / max(ray.z, 0.03));
    let lit = daylight.cloud_key.rgb * mix(0.6, 0.14, saturate(cloud * 1.5 + overcast())) + daylight.cloud_fill.rgb * 0.7;
    return mix(clear, lit, smoothstep(0.0, 0.5, cloud) * smoothstep(0.03, 0.2, ray.z) * saturate(below_m / 1000.0));
}
