// Open water: waves that mirror the sky, over a bed that fades with depth into the colour of the deep.
// Uses: ground, light

// The share of each colour that a metre of depth takes, there and back, and what is scattered up in its place.
const SEA_MURK = vec3f(0.62, 0.17, 0.14);
const FRESH_MURK = vec3f(0.95, 0.55, 0.7);
const SEA_DEEP = vec3f(0.002, 0.018, 0.042);
const FRESH_DEEP = vec3f(0.006, 0.024, 0.028);
const FOAM = vec3f(0.55);
// The period of `frame.time_s`. Everything here repeats a whole number of times in it.
const WAVE_PERIOD_S = 4096.0;

// The slope of one train of waves, which crosses so many of its tiles in a period.
fn waves(place: Footprint, by: vec2f, tiles: vec2f) -> vec2f {
    let at = turned(place.at.xy, by) + fract(tiles * (frame.time_s / WAVE_PERIOD_S));
    // Crests are longer than they are far apart.
    let stretch = vec2f(2.0, 1.0);
    let slope = textureSampleGrad(lump_patterns, tiling, at * stretch, turned(place.across.xy, by) * stretch, turned(place.down.xy, by) * stretch).ba - 0.5;
    return unturned(slope * stretch, by);
}

// Lines of surf that follow the depth toward the shore, and the lace that they leave on it.
fn surf(site: Site, grain: Grain, pixel_m: f32) -> f32 {
    let phase = fract(sqrt(max(site.depth_m, 0.0)) * 2.6 + frame.time_s * (512.0 / WAVE_PERIOD_S) + grain.field.a * 1.7 + grain.tufts.a * 0.2);
    let breaker = mix(ramp(0.0, 0.04, phase) * ramp(0.6, 0.03, phase), 0.3, ramp(2.0, 12.0, pixel_m));
    let amount = max(breaker * ramp(2.2, 0.5, site.depth_m + grain.field.g * 2.0), ramp(0.16, 0.0, site.depth_m) * 0.75);
    return ramp(0.3, 0.95, amount * (1.0 + grain.tufts.g * 1.8 + grain.blades.g * 1.6)) * site.coastal;
}

fn water(place: Footprint, site: Site, grain: Grain, bed: vec3f, sun_share: f32) -> vec3f {
    let distance_m = length(place.at);
    let fine = finely(place, grain.field.aa * 6.0);
    var tilt = waves(fine, vec2f(7.0, 3.0), vec2f(90.0, 20.0)) * 0.2 * ramp(1500.0, 200.0, distance_m)
        + waves(broadly(place, grain.region.aa * 120.0), vec2f(190.0, 110.0), vec2f(45.0, -7.0)) * (0.03 + 0.15 * site.coastal) * ramp(12000.0, 1500.0, distance_m);
    if QUALITY > LOW {
        tilt += waves(fine, vec2f(31.0, -17.0), vec2f(170.0, 60.0)) * 0.16 * ramp(300.0, 40.0, distance_m);
    }
    let gusts = saturate(0.55 + grain.region.a * 1.3 + grain.field.a * 0.6);
    let normal = normalize(vec3f(-tilt * (0.35 + gusts * (0.6 + 0.5 * site.coastal)), 1.0));

    // Waves too small to see still scatter the light, and those that lean toward the eye mirror higher sky.
    let choppy = (0.25 + gusts * (0.4 + 0.5 * site.coastal)) * ramp(-0.5, 2.0, sqrt(pixel_m(place)));
    let ray = place.at / distance_m;
    let bounced = reflect(ray, normal);
    let mirrored = normalize(vec3f(bounced.xy, abs(bounced.z) + 0.02 + choppy * 0.14));
    let grazing = 1.0 - saturate(choppy * 0.16 - dot(ray, normal));
    let fresnel = 0.02 + 0.9 * grazing * grazing * grazing * grazing * grazing;
    let halfway = normalize(frame.sun - ray);
    let spread = 0.0012 + 0.022 * choppy * choppy;
    let off_sun = 1.0 - dot(halfway, normal) * dot(halfway, normal) + spread;
    let sun_grazing = 1.0 - saturate(dot(halfway, frame.sun));
    let glitter = spread / (off_sun * off_sun) * (0.02 + 0.5 * pow(sun_grazing, 5.0)) * 0.25 / (0.2 + abs(ray.z));

    let salt = max(site.coastal, site.arid * 0.6);
    let clearness = exp(mix(FRESH_MURK, SEA_MURK, salt) * -max(site.depth_m, 0.0));
    let foam = surf(site, grain, pixel_m(place));
    let albedo = mix(mix(mix(FRESH_DEEP, SEA_DEEP, salt), bed, clearness), FOAM, foam);
    let body = albedo * (irradiance(normal, mix(sun_share, 1.0, 0.25)) + lamplight(place.at, normal));
    return mix(body, mirrored_sky(mirrored), fresnel * (1.0 - foam)) + sunlight() * (min(glitter, 6.0) * sun_share);
}
