// Computes the atmosphere's look-up tables (LUTs). Light is scattered by air (Rayleigh) and dust (Mie) and absorbed by
// ozone round a spherical Earth. Multiple scattering is summed as in Hillaire's sky model (2020).
//
// Above the atmosphere, the sun gives a radiance of 1 to a white surface that faces it. The sky LUT and the daylight
// colours are multiplied by the exposure.
// Uses: fullscreen, weather

@group(1) @binding(0) var multiscattering_lut: texture_2d<f32>;
// The exposed radiance of the sky along each of the rays that light the ground.
@group(3) @binding(0) var sky_samples: texture_2d<f32>;

const ATMOSPHERE_TOP_M = 70e3;
const OZONE_ABSORPTION = vec3f(2.1e-6, 1.75e-6, 0.09e-6);
const OZONE_HEIGHTS_M = vec2f(16e3, 33e3);
// Fine smoke absorbs blue from a low sun, which leaves the sun orange.
const SMOKE_ABSORPTION = vec3f(0.0, 3.0e-6, 6.5e-6);
const SMOKE_SCALE_HEIGHT_M = 3000.0;
const GROUND_ALBEDO = vec3f(0.1, 0.12, 0.1);
// The moonlight is far brighter than real moonlight, and is as blue as the night seems to the eye.
const MOONLIGHT = vec3f(0.56, 0.74, 1.05) * 4e-5;
// The glow of the night sky as a fraction of the moonlight. It keeps the terrain visible while the moon is low.
const NIGHT_GLOW = 0.035;
// The sine of the sun's elevation below which the moon is the key light. src/render/ephemeris.rs has the same value.
const MOON_TAKEOVER_SINE = -0.07;
// The whole scene is lit by the light at this height, wherever the camera is.
const LIGHTING_HEIGHT_M = 700.0;
// The irradiance of sunlit level ground at noon, after exposure.
const NOON_EXPOSED_IRRADIANCE = 2.75;
// The eye does not adapt fully to the dark, so the image's brightness follows this power of the light.
const ADAPTATION_EXPONENT = 0.22;
// The gains of the sky and the haze. A photograph shows the sky brighter against the ground than a light meter does.
const SKY_GAIN = 1.9;
const HAZE_GAIN = 1.15;
// In the sky LUT the ground is never nearer than this, so that it is as hazy as the edge of the terrain.
const MIN_GROUND_DISTANCE_M = 40e3;
// src/render/passes/atmosphere.rs has the same value.
const SKY_SAMPLES = 32.0;

// Chapman's function in Schüler's approximation: the thickness of an exponential layer along a ray to space, in metres
// of sea-level density. The thickness is vast for a ray that meets the ground, which gives the Earth its shadow.
fn chapman_thickness_m(height_m: f32, sin_elevation: f32, scale_m: f32) -> f32 {
    let radius = (EARTH_RADIUS_M + height_m) / scale_m;
    let level = sqrt(1.5708 * radius);
    let outward = level / ((level - 1.0) * abs(sin_elevation) + 1.0) * exp(-height_m / scale_m);
    let lowest = radius * sqrt(1.0 - sin_elevation * sin_elevation);
    let both_ways = 2.0 * level * exp(min(EARTH_RADIUS_M / scale_m - lowest, 20.0));
    return scale_m * select(both_ways - outward, outward, sin_elevation >= 0.0);
}

// The distances at which a ray enters and leaves the sphere at height `sphere_m`. Neither is negative, and they are
// equal if the ray misses.
fn sphere_intersections_m(height_m: f32, sin_elevation: f32, sphere_m: f32) -> vec2f {
    let nearest_m = -(EARTH_RADIUS_M + height_m) * sin_elevation;
    let half_m =
        sqrt(max(nearest_m * nearest_m + (sphere_m - height_m) * (2.0 * EARTH_RADIUS_M + sphere_m + height_m), 0.0));
    return max(vec2f(nearest_m - half_m, nearest_m + half_m), vec2f(0.0));
}

// The fraction of a light at the given elevation that gets through the atmosphere to a height.
fn transmittance_to_space(height_m: f32, sin_elevation: f32) -> vec3f {
    let ozone_m = sphere_intersections_m(height_m, sin_elevation, OZONE_HEIGHTS_M.y)
        - sphere_intersections_m(height_m, sin_elevation, OZONE_HEIGHTS_M.x);
    return exp(-RAYLEIGH_SCATTERING * chapman_thickness_m(height_m, sin_elevation, RAYLEIGH_SCALE_HEIGHT_M)
        - SMOKE_ABSORPTION * chapman_thickness_m(height_m, sin_elevation, SMOKE_SCALE_HEIGHT_M)
        - MIE_SCATTERING * chapman_thickness_m(height_m, sin_elevation, MIE_SCALE_HEIGHT_M)
        - OZONE_ABSORPTION * (ozone_m.y - ozone_m.x));
}

// A ray through the atmosphere, from a height to the ground or to space.
struct AirPath {
    height_m: f32,
    ray: vec3f,
    length_m: f32,
    hits_ground: bool,
}

fn air_path(height_m: f32, ray: vec3f) -> AirPath {
    let ground_m = sphere_intersections_m(height_m, ray.z, 0.0);
    let hits_ground = ground_m.y > ground_m.x;
    return AirPath(
        height_m,
        ray,
        select(sphere_intersections_m(height_m, ray.z, ATMOSPHERE_TOP_M).y, ground_m.x, hits_ground),
        hits_ground,
    );
}

// The air in one step of the march along a path.
struct AirSample {
    height_m: f32,
    up: vec3f,
    // The fractions of the incoming light that air and dust scatter in this step, and the fraction that crosses the
    // step.
    rayleigh: vec3f,
    mie: vec3f,
    transmittance: vec3f,
}

// Samples step `index` of `steps` along a path. The steps lengthen with distance.
fn sample_air(path: AirPath, index: f32, steps: f32) -> AirSample {
    let fractions = (index + vec3f(0.0, 0.5, 1.0)) / steps;
    let along_m = fractions * fractions * path.length_m;
    let position = path.ray * along_m.y + vec3f(0.0, 0.0, EARTH_RADIUS_M + path.height_m);
    let height_m = max(length(position) - EARTH_RADIUS_M, 0.0);
    let rayleigh = RAYLEIGH_SCATTERING * exp(-height_m / RAYLEIGH_SCALE_HEIGHT_M);
    let mie = MIE_SCATTERING * exp(-height_m / MIE_SCALE_HEIGHT_M);
    let ozone = OZONE_ABSORPTION * saturate(1.0 - abs(height_m - 25e3) / 17e3);
    let transmittance = exp((rayleigh + mie + ozone) * (along_m.x - along_m.z));
    let through_m = (1.0 - transmittance) / (rayleigh + mie + ozone);
    return AirSample(height_m, normalize(position), rayleigh * through_m, mie * through_m, transmittance);
}

// Direction `index` of `count` directions that are spread evenly over a sphere, from the top down.
fn fibonacci_sphere_ray(index: f32, count: f32) -> vec3f {
    let sin_elevation = 1.0 - (2.0 * index + 1.0) / count;
    return vec3f(
        vec2f(cos(index * 2.39996), sin(index * 2.39996)) * sqrt(1.0 - sin_elevation * sin_elevation), sin_elevation,
    );
}

// Computes the multiple-scattering LUT: the mean radiance round a point, from all orders of scattering. The LUT holds
// the logarithm, because the radiance falls a millionfold at dusk.
@fragment
fn multiscattering_fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    const RAYS = 48.0;
    const STEPS = 14.0;
    let sin_elevation = (in.uv.x * 2.0 - 1.0) * abs(in.uv.x * 2.0 - 1.0);
    let sun = vec3f(sqrt(1.0 - sin_elevation * sin_elevation), 0.0, sin_elevation);
    var single_scattering = vec3f(0.0);
    var rescattered_fraction = vec3f(0.0);
    for (var ray = 0.0; ray < RAYS; ray += 1.0) {
        let path = air_path(in.uv.y * in.uv.y * ATMOSPHERE_TOP_M, fibonacci_sphere_ray(ray, RAYS));
        var transmittance = vec3f(1.0 / RAYS);
        for (var index = 0.0; index < STEPS; index += 1.0) {
            let air_sample = sample_air(path, index, STEPS);
            single_scattering += transmittance * (air_sample.rayleigh + air_sample.mie)
                * transmittance_to_space(air_sample.height_m, dot(air_sample.up, sun)) * 0.25;
            rescattered_fraction += transmittance * (air_sample.rayleigh + air_sample.mie);
            transmittance *= air_sample.transmittance;
        }
        single_scattering += transmittance * GROUND_ALBEDO * transmittance_to_space(0.0, sin_elevation)
            * saturate(sin_elevation) * f32(path.hits_ground);
    }
    return vec4f(log2(single_scattering / (1.0 - rescattered_fraction) + 1e-12), 0.0);
}

fn multiscattering(height_m: f32, sin_elevation: f32) -> vec3f {
    let uv = vec2f(0.5 + 0.5 * sign(sin_elevation) * sqrt(abs(sin_elevation)), sqrt(height_m / ATMOSPHERE_TOP_M));
    return exp2(textureSampleLevel(multiscattering_lut, clamp_sampler, uv, 0.0).rgb);
}

// The mean radiance round a point from scattered sunlight, scattered moonlight and the glow of the night sky.
fn indirect_light(height_m: f32, sin_elevation: f32) -> vec3f {
    // The physical model makes late twilight brown, where the eye sees the blue hour, so twilight is tinted blue.
    let from_sun = multiscattering(height_m, sin_elevation);
    let bluer = mix(
        from_sun, luminance(from_sun) * vec3f(0.55, 1.0, 2.3), 0.8 * (1.0 - smoothstep(-0.11, -0.02, sin_elevation)),
    );
    return bluer + MOONLIGHT * (multiscattering(height_m, -sin_elevation) + NIGHT_GLOW);
}

fn radiance_along(path: AirPath, steps: f32) -> vec3f {
    let cos_theta = dot(path.ray, frame.sun_direction);
    var radiance = vec3f(0.0);
    var transmittance = vec3f(1.0);
    for (var index = 0.0; index < steps; index += 1.0) {
        let air_sample = sample_air(path, index, steps);
        let sin_elevation = dot(air_sample.up, frame.sun_direction);
        let rayleigh = air_sample.rayleigh * rayleigh_phase(cos_theta);
        let direct = transmittance_to_space(air_sample.height_m, sin_elevation)
            * (rayleigh + air_sample.mie * mie_phase(cos_theta))
            + MOONLIGHT * transmittance_to_space(air_sample.height_m, -sin_elevation)
                * (rayleigh + air_sample.mie * mie_phase(-cos_theta));
        // Dust scatters more indirect light here than it should, which keeps a far horizon from turning brown.
        radiance += transmittance
            * (direct * 0.25
                + (air_sample.rayleigh + 1.9 * air_sample.mie) * indirect_light(air_sample.height_m, sin_elevation));
        transmittance *= air_sample.transmittance;
    }
    return radiance + transmittance * GROUND_ALBEDO * ground_irradiance() * (f32(path.hits_ground) * 0.4);
}

fn ground_irradiance() -> vec3f {
    let sin_elevation = frame.sun_direction.z;
    return transmittance_to_space(LIGHTING_HEIGHT_M, abs(sin_elevation)) * abs(sin_elevation)
        * select(MOONLIGHT, vec3f(1.0), sin_elevation > 0.0)
        + indirect_light(LIGHTING_HEIGHT_M, sin_elevation) * 2.0;
}

// The exposure. It depends only on the hour, so it does not change as the camera turns.
fn exposure() -> f32 {
    // A low sun still shines fully on walls and slopes, so some direct light counts too.
    let light =
        luminance(ground_irradiance() + 0.12 * transmittance_to_space(LIGHTING_HEIGHT_M, frame.sun_direction.z));
    // Twilight is underexposed, because it has no shadows to tell the eye that it is dim.
    let twilight =
        (1.0 - smoothstep(0.0, 0.2, frame.sun_direction.z)) * smoothstep(-0.14, -0.03, frame.sun_direction.z);
    return NOON_EXPOSED_IRRADIANCE * pow(light, ADAPTATION_EXPONENT - 1.0) * (1.0 - 0.42 * twilight);
}

// The factor that dims the sky, the clouds and the haze while the sun is low, like a photographer's graduated filter.
// Without it, a sunset that is exposed for the ground would be white.
fn graduated_filter() -> f32 {
    let sin_elevation = frame.sun_direction.z;
    return mix(0.42, 1.0, smoothstep(0.05, 0.72, sin_elevation));
}

// The light under an unbroken layer of cloud.
fn overcast_light() -> vec3f {
    return vec3f(0.94, 1.0, 1.1) * luminance(ground_irradiance()) * 0.5;
}

// Computes the sky LUT. The mapping from texel to ray is the inverse of the look-up in `clear_sky`.
@fragment
fn sky_lut_fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    let root = (in.uv.y - 0.25) / select(0.25, 0.73, in.uv.y > 0.25);
    let height_m = max(frame.sky_lut_height_m, 30.0);
    let sin_elevation = clamp(root * abs(root) - horizon_dip_sine(), -height_m / MIN_GROUND_DISTANCE_M, 1.0);
    let cos_azimuth = 1.0 - 2.0 * in.uv.x * in.uv.x;
    let azimuth = rotate_2d(frame.sun_azimuth, vec2f(cos_azimuth, sqrt(1.0 - cos_azimuth * cos_azimuth)));
    let path = air_path(height_m, vec3f(azimuth * sqrt(1.0 - sin_elevation * sin_elevation), sin_elevation));
    let gain = mix(HAZE_GAIN, SKY_GAIN, smoothstep(-0.05, 0.2, root * abs(root)));
    let clear = radiance_along(path, select(28.0, 12.0, QUALITY == LOW)) * gain;
    return vec4f(mix(clear, overcast_light() * 0.55, overcast_at_camera()) * exposure() * graduated_filter(), 1.0);
}

// How overcast the sky is for the camera, which falls to 0 as the camera climbs above the clouds.
fn overcast_at_camera() -> f32 {
    return overcast() * (1.0 - smoothstep(CLOUD_BASE_M, CLOUD_TOP_M, frame.sky_lut_height_m));
}

// The key light at a height: the sun, or the moon once the sun has left the clouds. Both are dark at the changeover.
fn key_light(height_m: f32) -> vec3f {
    let sin_elevation = frame.sun_direction.z;
    let light = transmittance_to_space(height_m, frame.light_direction.z);
    // Moonlight is not reddened by the air, since the eye sees no warmth in it. A low moon is dimmed, or walls that
    // face it would dazzle.
    let moon = MOONLIGHT
        * (light.g * smoothstep(0.0, 0.08, MOON_TAKEOVER_SINE - sin_elevation)
            * mix(0.3, 0.85, smoothstep(0.1, 0.55, -sin_elevation)));
    return select(moon, light, sin_elevation > MOON_TAKEOVER_SINE);
}

// Computes one texel for each ray of the upper hemisphere. Marching them all in one shader would stall the whole GPU.
@fragment
fn sky_samples_fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    let local = fibonacci_sphere_ray(floor(in.clip.x), 2.0 * SKY_SAMPLES);
    let ray = vec3f(rotate_2d(local.xy, frame.sun_azimuth), local.z);
    return vec4f(radiance_along(air_path(LIGHTING_HEIGHT_M, ray), 10.0) * exposure(), 1.0);
}

// Computes the daylight colours. Each texel is one member of `Daylight` in globals.wgsl, in order.
@fragment
fn daylight_fragment(in: FullscreenVaryings) -> @location(0) vec4u {
    let sample_weight = SKY_GAIN / SKY_SAMPLES / exposure();
    var from_above = vec3f(0.0);
    var directional = vec3f(0.0);
    for (var index = 0.0; index < SKY_SAMPLES; index += 1.0) {
        let local = fibonacci_sphere_ray(index, 2.0 * SKY_SAMPLES);
        let radiance = textureLoad(sky_samples, vec2i(i32(index), 0), 0).rgb * sample_weight;
        from_above += radiance * (0.5 + local.z);
        directional += radiance * local.x;
    }
    let key = key_light(LIGHTING_HEIGHT_M);
    let clear_fraction = 1.0 - overcast();
    // Clouds and the surrounding terrain reflect sunlight, so shade is less blue than the sky.
    let sky = mix(
        overcast_light(),
        from_above * 0.85 + vec3f(luminance(from_above)) * 0.2
            + key * (0.025 + 0.08 * saturate(frame.light_direction.z)),
        clear_fraction,
    ) + MOONLIGHT * (NIGHT_GLOW * 4.5);
    // Scattered sunlight also falls on a cloud, so clouds at sunset are salmon and not crimson.
    let on_cumulus = mix(key_light((CLOUD_BASE_M + CLOUD_TOP_M) / 2.0), key_light(CIRRUS_HEIGHT_M), 0.13);
    let clear_at_camera = 1.0 - overcast_at_camera();
    var colours = array(
        key * mix(0.04, 1.0, clear_fraction),
        sky,
        min(directional, sky * 0.36) * clear_fraction,
        (key * saturate(frame.light_direction.z) * clear_fraction + sky) * vec3f(0.17, 0.16, 0.12) + sky * 0.12,
        key_light(1200.0) * (0.25 * HAZE_GAIN * clear_at_camera),
        mix(
            overcast_light() * 0.55,
            indirect_light(1200.0, frame.sun_direction.z) * HAZE_GAIN / sqrt(graduated_filter()),
            clear_at_camera,
        ),
        min(directional * 0.3, indirect_light(1200.0, frame.sun_direction.z) * 0.5) * clear_at_camera,
        on_cumulus,
        from_above,
        key_light(CIRRUS_HEIGHT_M),
        key_light(max(frame.sky_lut_height_m, 30.0)),
    );
    // The first four colours light surfaces. The rest belong to the sky, which the graduated filter dims.
    let colour = colours[u32(in.clip.x)] * exposure() * select(1.0, graduated_filter(), in.clip.x > 4.0);
    return bitcast<vec4u>(vec4f(colour, 0.0));
}
