// The clear sky, the haze between the camera and what it sees, and where the clouds are.
// Uses: globals

const SUNLIGHT = vec3f(2.5, 2.25, 1.85);
const SUN_GLOW = vec3f(2.0, 2.2, 2.0);
const ZENITH = vec3f(0.07, 0.225, 0.66);
const HORIZON = vec3f(0.66, 0.86, 1.2);
// Of the light that crosses a metre of air at height zero. Blue is scattered most.
const EXTINCTION = vec3f(1.7e-5, 2.3e-5, 3.2e-5);
const HAZE_SCALE_HEIGHT_M = 2600.0;
const CLOUD_HEIGHT_M = 3200.0;

// What the sun, or the moon, gives a surface that faces it.
fn sunlight() -> vec3f {
    return SUNLIGHT;
}

fn clear_sky(ray: vec3f) -> vec3f {
    let low = 1.0 - saturate(ray.z);
    let low_2 = low * low;
    let low_4 = low_2 * low_2;
    let sunward = dot(ray, frame.sun) * 0.5 + 0.5;
    let glow = sunward * sunward * 0.035 / (1.06 - sunward);
    return mix(ZENITH, HORIZON, 0.42 * low_4 + 0.58 * low_4 * low_4 * low_4) + SUN_GLOW * glow * (0.25 + 0.6 * low_4);
}

fn through_haze(radiance: vec3f, position: vec3f) -> vec3f {
    let distance_m = length(position);
    let ray = position / distance_m;
    let middle_m = max(frame.eye_height_m + position.z * 0.5, 0.0);
    let air_m = distance_m * exp(-middle_m / HAZE_SCALE_HEIGHT_M);
    let hazed = mix(clear_sky(vec3f(ray.xy, ray.z * 0.25)), radiance, exp(-EXTINCTION * air_m));
    // The land dissolves into the sky before its edge can show.
    let edge = smoothstep(0.78, 1.0, length(position.xy) / frame.reach_m);
    if edge > 0.0 {
        return mix(hazed, clear_sky(ray), edge);
    }
    return hazed;
}

// Where a point at the clouds' height falls in their pattern.
fn cloud_uv(offset: vec2f) -> vec2f {
    return turned((frame.cloud_eye + offset) / BROAD_PERIOD_M, vec2f(3.0, 1.0));
}

// The value of the billows at which cloud begins.
const CLOUD_THRESHOLD = 0.57;
