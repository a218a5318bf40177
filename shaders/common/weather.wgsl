// The heights of the cloud layers, the cloud cover at a position, and the cloudy sky that reflections see.
// Uses: aerial_perspective

// The heights of the cloud layers above the sea. src/render/passes/cloud_composite.rs has the same base height.
const CLOUD_BASE_M = 2400.0;
const CLOUD_TOP_M = 4100.0;
const CIRRUS_HEIGHT_M = 9000.0;

// How overcast the sky is, from 0 while there are wide gaps between the clouds to 1 when there are no gaps.
fn overcast() -> f32 {
    return smoothstep(0.6, 1.0, frame.cloud_cover);
}

// The thickness of the cumulus at a horizontal offset from the camera: negative in a gap, and about 1 under the tallest
// cloud.
fn cloudiness(offset: vec2f) -> f32 {
    let map_value =
        textureSampleLevel(cloud_map, repeat_sampler, (frame.camera_in_clouds + offset) / BROAD_PERIOD_M, 0.0).r;
    // The map's values are about normally distributed. This polynomial approximates the inverse of that distribution,
    // so that the clouds cover the requested fraction of the sky.
    let excess = 1.0 - 2.0 * frame.cloud_cover;
    return (map_value - excess * (1.0 + 2.0 * pow(abs(excess), 6.0)) * 1.15) * mix(0.55, 0.26, frame.cloud_cover);
}

// The radiance of the sky in a reflection, with the clouds as a flat layer. It uses no derivatives, so it can be called
// inside a branch.
fn reflected_sky(ray: vec3f) -> vec3f {
    let clear = clear_sky(ray);
    if QUALITY == LOW {
        return clear;
    }
    let below_m = CLOUD_BASE_M + 300.0 - frame.camera_height_m;
    let cloud = cloudiness(ray.xy * below_m / max(ray.z, 0.03));
    let lit =
        daylight.cloud_key.rgb * mix(0.6, 0.14, saturate(cloud * 1.5 + overcast())) + daylight.cloud_fill.rgb * 0.7;
    return mix(clear, lit, smoothstep(0.0, 0.5, cloud) * smoothstep(0.03, 0.2, ray.z) * saturate(below_m / 1000.0));
}
