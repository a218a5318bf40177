// The clear sky, and the haze between the camera and a surface. atmosphere.wgsl computes the tables that are read here.
// Uses: shaft_map

// The scattering coefficients of air (Rayleigh) and of dust (Mie) per metre at sea level, and the heights over which
// the density of each falls by a factor of e.
const RAYLEIGH_SCATTERING = vec3f(5.8e-6, 13.56e-6, 33.1e-6);
const RAYLEIGH_SCALE_HEIGHT_M = 8000.0;
const MIE_SCATTERING = 13e-6;
const MIE_SCALE_HEIGHT_M = 1500.0;
const EARTH_RADIUS_M = 6360e3;

// The irradiance from the key light on a surface that faces it, before any shadows.
fn sunlight() -> vec3f {
    return daylight.key.rgb;
}

// Rayleigh's phase function. Like the other phase functions here, it is scaled to a mean of 1.
fn rayleigh_phase(cos_theta: f32) -> f32 {
    return 0.75 + 0.75 * cos_theta * cos_theta;
}

// Schlick's approximation of the Henyey-Greenstein phase function.
fn schlick_phase(cos_theta: f32, anisotropy: f32) -> f32 {
    let denominator = 1.0 - anisotropy * cos_theta;
    return (1.0 - anisotropy * anisotropy) / (denominator * denominator);
}

fn mie_phase(cos_theta: f32) -> f32 {
    return schlick_phase(cos_theta, 0.78);
}

// The sine of the angle by which the horizon lies below the horizontal.
fn horizon_dip_sine() -> f32 {
    return sqrt(frame.sky_lut_height_m * (2.0 / EARTH_RADIUS_M));
}

// The radiance of the cloudless sky along a ray, from the sky LUT. The LUT's texels are densest toward the sun's
// azimuth and near the horizon, and three quarters of them are above the horizon.
fn clear_sky(ray: vec3f) -> vec3f {
    let cos_azimuth = dot(ray.xy, frame.sun_azimuth) * inverseSqrt(dot(ray.xy, ray.xy) + 1e-9);
    let above_horizon = ray.z + horizon_dip_sine();
    let uv = vec2f(
        sqrt(saturate(0.5 - 0.5 * cos_azimuth)),
        0.25 + sqrt(abs(above_horizon)) * select(-0.25, 0.73, above_horizon > 0.0),
    );
    return textureSampleLevel(sky_lut, clamp_sampler, uv, 0.0).rgb;
}

// The mean density between two heights of an exponential layer whose density is 1 at sea level. Simpson's rule needs
// only the square roots of the densities at the two ends.
fn mean_density(from_m: f32, to_m: f32, scale_height_m: f32) -> f32 {
    let roots = exp(max(vec2f(from_m, to_m), vec2f(0.0)) * (-0.5 / scale_height_m));
    return (dot(roots, roots) + 4.0 * roots.x * roots.y) / 6.0;
}

// The effect of the haze between the camera and a point.
struct Haze {
    // The radiance that the haze scatters toward the camera.
    inscatter: vec3f,
    // The fraction of the point's own radiance that reaches the camera.
    transmittance: vec3f,
    // The radiance that shadows have already removed from `inscatter`.
    shadowed_inscatter: vec3f,
}

fn haze_along(ray: vec3f, distance_m: f32) -> Haze {
    let height_m = frame.camera_height_m + ray.z * distance_m;
    let rayleigh = RAYLEIGH_SCATTERING * mean_density(frame.camera_height_m, height_m, RAYLEIGH_SCALE_HEIGHT_M);
    let mie = MIE_SCATTERING * mean_density(frame.camera_height_m, height_m, MIE_SCALE_HEIGHT_M);
    let transmittance = exp((rayleigh + mie) * -distance_m);
    let cos_theta = dot(ray, frame.light_direction);
    let phase = mix(vec3f(rayleigh_phase(cos_theta)), vec3f(mie_phase(cos_theta)), mie / (rayleigh + mie));
    let from_key = daylight.haze_key.rgb * phase * (1.0 - transmittance);
    let from_sky = (daylight.haze_fill.rgb + daylight.haze_directional.rgb * dot(ray.xy, frame.sun_azimuth))
        * (1.0 - transmittance);
    let shadowed_inscatter = from_key * (0.78 * shadowed_haze_fraction(ray, distance_m));
    return Haze(from_key + from_sky - shadowed_inscatter, transmittance, shadowed_inscatter);
}

// The radiance of the clear sky, darkened where the haze in front of it lies in shadow.
fn sky_behind_haze(haze: Haze, ray: vec3f) -> vec3f {
    let clear = clear_sky(ray);
    return clear * clear / (clear + haze.shadowed_inscatter + 1e-9);
}

// Applies aerial perspective: the radiance that reaches the camera from a surface at `position`.
fn through_haze(radiance: vec3f, position: vec3f) -> vec3f {
    let distance_m = length(position);
    let ray = position / distance_m;
    let haze = haze_along(ray, distance_m);
    let hazed = radiance * haze.transmittance + haze.inscatter;
    let fade = far_fade(position);
    if fade > 0.0 {
        return mix(hazed, sky_behind_haze(haze, ray), fade);
    }
    return hazed;
}
