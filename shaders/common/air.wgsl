// The clear sky, and the haze between the camera and what it sees. atmosphere.wgsl makes the tables read here.
// Uses: shaft_map

// Of the light that crosses a metre at sea level, and the heights over which each thins by a factor of e.
const AIR_SCATTERING = vec3f(5.8e-6, 13.56e-6, 33.1e-6);
const AIR_HEIGHT_M = 8000.0;
const DUST_SCATTERING = 13e-6;
const DUST_HEIGHT_M = 1500.0;
const EARTH_RADIUS_M = 6360e3;

// What the sun, or the moon, gives a surface that faces it.
fn sunlight() -> vec3f {
    return daylight.key.rgb;
}

// Phase functions, with a mean of 1: Rayleigh's, and Schlick's likeness of Henyey and Greenstein's.
fn air_phase(cosine: f32) -> f32 {
    return 0.75 + 0.75 * cosine * cosine;
}

fn forward_phase(cosine: f32, forwardness: f32) -> f32 {
    let lean = 1.0 - forwardness * cosine;
    return (1.0 - forwardness * forwardness) / (lean * lean);
}

fn dust_phase(cosine: f32) -> f32 {
    return forward_phase(cosine, 0.78);
}

// The sine of the angle from level down to the horizon.
fn horizon_dip() -> f32 {
    return sqrt(frame.table_height_m * (2.0 / EARTH_RADIUS_M));
}

// Texels crowd toward the sun's bearing and toward the horizon, and three quarters of them are above it.
fn clear_sky(ray: vec3f) -> vec3f {
    let sunward = dot(ray.xy, frame.sun_bearing) * inverseSqrt(dot(ray.xy, ray.xy) + 1e-9);
    let rise = ray.z + horizon_dip();
    let uv = vec2f(sqrt(saturate(0.5 - 0.5 * sunward)), 0.25 + sqrt(abs(rise)) * select(-0.25, 0.73, rise > 0.0));
    return textureSampleLevel(sky_table, clamped, uv, 0.0).rgb;
}

// The mean, between two heights, of a density that is 1 at sea level. Simpson's rule, which needs one exponential.
fn mean_density(from_m: f32, to_m: f32, scale_height_m: f32) -> f32 {
    let roots = exp(max(vec2f(from_m, to_m), vec2f(0.0)) * (-0.5 / scale_height_m));
    return (dot(roots, roots) + 4.0 * roots.x * roots.y) / 6.0;
}

// What the haze adds on the way to a point, and the share of the point's own light that gets through.
struct Haze {
    glow: vec3f,
    clearness: vec3f,
    // What shadows have taken from the glow.
    shaded: vec3f,
}

fn haze_toward(ray: vec3f, distance_m: f32) -> Haze {
    let height_m = frame.eye_height_m + ray.z * distance_m;
    let air = AIR_SCATTERING * mean_density(frame.eye_height_m, height_m, AIR_HEIGHT_M);
    let dust = DUST_SCATTERING * mean_density(frame.eye_height_m, height_m, DUST_HEIGHT_M);
    let clearness = exp((air + dust) * -distance_m);
    let cosine = dot(ray, frame.sun);
    let phase = mix(vec3f(air_phase(cosine)), vec3f(dust_phase(cosine)), dust / (air + dust));
    let from_key = daylight.haze_key.rgb * phase * (1.0 - clearness);
    let from_sky = (daylight.haze_fill.rgb + daylight.haze_lean.rgb * dot(ray.xy, frame.sun_bearing)) * (1.0 - clearness);
    let shaded = from_key * (0.78 * shaded_share_of_haze(ray, distance_m));
    return Haze(from_key + from_sky - shaded, clearness, shaded);
}

// The clear sky, behind haze that is partly in shadow.
fn sky_behind(haze: Haze, ray: vec3f) -> vec3f {
    let clear = clear_sky(ray);
    return clear * clear / (clear + haze.shaded + 1e-9);
}

fn through_haze(radiance: vec3f, position: vec3f) -> vec3f {
    let distance_m = length(position);
    let ray = position / distance_m;
    let haze = haze_toward(ray, distance_m);
    let hazed = radiance * haze.clearness + haze.glow;
    let edge = dissolved(position);
    if edge > 0.0 {
        return mix(hazed, sky_behind(haze, ray), edge);
    }
    return hazed;
}
