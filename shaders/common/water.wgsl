// Open water: waves that reflect the sky and the shore, over a bed that fades with depth into the colour of deep water.
// Uses: ground, light, reflections

// The extinction of each channel per metre of depth, counting the way down and back up.
const SEA_EXTINCTION = vec3f(0.62, 0.17, 0.14);
const FRESH_EXTINCTION = vec3f(0.95, 0.55, 0.7);
// The albedo of water that is too deep for its bed to show.
const SEA_DEEP_ALBEDO = vec3f(0.002, 0.018, 0.042);
const FRESH_DEEP_ALBEDO = vec3f(0.006, 0.024, 0.028);
const FOAM_ALBEDO = vec3f(0.55);
// The period at which `frame.time_s` wraps. Every motion of the water repeats a whole number of times in it.
const WAVE_PERIOD_S = 4096.0;

// The slope of one train of waves, which travels `tiles` tiles of its pattern in WAVE_PERIOD_S.
fn wave_slope(pixel: PixelFootprint, rotation: vec2f, tiles: vec2f) -> vec2f {
    let position = rotate_2d(pixel.position.xy, rotation) + fract(tiles * (frame.time_s / WAVE_PERIOD_S));
    // The pattern is stretched, because crests are longer than the gaps between them.
    let stretch = vec2f(2.0, 1.0);
    let slope =
        sample_pattern_level(BUMP_PATTERNS, position * stretch, pixel.mip_level + log2(length(rotation)) + 1.0).ba;
    return unrotate_2d(slope * stretch, rotation);
}

// The coverage of foam: lines of surf that follow the depth contours toward the shore, and the foam that they leave
// there.
fn foam_coverage(site: GroundSite, noise: GroundNoise, pixel_m: f32) -> f32 {
    let phase = fract(sqrt(max(site.depth_m, 0.0)) * 2.6 + frame.time_s * (512.0 / WAVE_PERIOD_S) + noise.field.a * 1.7
        + noise.tufts.a * 0.2);
    let breaker = mix(ramp(0.0, 0.04, phase) * ramp(0.6, 0.03, phase), 0.3, ramp(2.0, 12.0, pixel_m));
    let amount =
        max(breaker * ramp(2.2, 0.5, site.depth_m + noise.field.g * 2.0), ramp(0.16, 0.0, site.depth_m) * 0.75);
    return ramp(0.3, 0.95, amount * (1.0 + noise.tufts.g * 1.8 + noise.blades.g * 1.6)) * site.coastal;
}

fn water_radiance(
    pixel: PixelFootprint,
    site: GroundSite,
    noise: GroundNoise,
    bed: vec3f,
    visibility: vec2f,
    dither: f32,
) -> vec3f {
    let distance_m = length(pixel.position);
    let fine = fine_coords(pixel, noise.field.aa * 6.0);
    var tilt = wave_slope(fine, vec2f(7.0, 3.0), vec2f(90.0, 20.0)) * 0.2 * ramp(1500.0, 200.0, distance_m)
        + wave_slope(broad_coords(pixel, noise.region.aa * 120.0), vec2f(190.0, 110.0), vec2f(45.0, -7.0))
            * (0.03 + 0.15 * site.coastal) * ramp(12000.0, 1500.0, distance_m);
    if QUALITY > LOW {
        tilt += wave_slope(fine, vec2f(31.0, -17.0), vec2f(170.0, 60.0)) * 0.16 * ramp(300.0, 40.0, distance_m);
    }
    let gusts = saturate(0.55 + noise.region.a * 1.3 + noise.field.a * 0.6);
    let normal = normalize(vec3f(-tilt * (0.35 + gusts * (0.6 + 0.5 * site.coastal)), 1.0));

    // Waves smaller than a pixel act as roughness, and those that lean toward the camera reflect a higher part of the
    // sky.
    let roughness = (0.25 + gusts * (0.4 + 0.5 * site.coastal)) * ramp(-0.5, 2.0, sqrt(pixel.size_m));
    let ray = pixel.position / distance_m;
    let reflected = reflect(ray, normal);
    let sky_ray = normalize(vec3f(reflected.xy, abs(reflected.z) + 0.02 + roughness * 0.14));
    let grazing = 1.0 - saturate(roughness * 0.16 - dot(ray, normal));
    let fresnel = 0.02 + 0.9 * fifth_power(grazing);
    let halfway = normalize(frame.light_direction - ray);
    let spread = 0.0012 + 0.022 * roughness * roughness;
    let off_sun = 1.0 - dot(halfway, normal) * dot(halfway, normal) + spread;
    let sun_grazing = 1.0 - saturate(dot(halfway, frame.light_direction));
    let glitter = spread / (off_sun * off_sun) * (0.02 + 0.5 * fifth_power(sun_grazing)) * 0.25 / (0.2 + abs(ray.z));

    let salinity = max(site.coastal, site.arid * 0.6);
    let transmittance = exp(mix(FRESH_EXTINCTION, SEA_EXTINCTION, salinity) * -max(site.depth_m, 0.0));
    let foam = foam_coverage(site, noise, pixel.size_m);
    let albedo = mix(mix(mix(FRESH_DEEP_ALBEDO, SEA_DEEP_ALBEDO, salinity), bed, transmittance), FOAM_ALBEDO, foam);
    let light =
        irradiance(normal, vec2f(mix(visibility.x, 1.0, 0.25), visibility.y)) + lamplight(pixel.position, normal);
    // The shore is mirrored by calmer water than the sky, or it would break up into noise. Roughness smears it upward.
    let calm = reflect(ray, normalize(normal * vec3f(0.3, 0.3, 1.0)));
    let smear = roughness * 0.05 * fract(dither * 7.0);
    let shore = trace_reflection(pixel.position, vec3f(calm.xy, abs(calm.z) + smear), dither);
    let mirrored = mix(reflected_sky(sky_ray), shore.rgb, shore.a * (1.0 - 0.3 * saturate(roughness)));
    return mix(albedo * light, mirrored, fresnel * (1.0 - foam)) + sunlight() * (min(glitter, 6.0) * visibility.x);
}
