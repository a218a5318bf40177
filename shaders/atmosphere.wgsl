// Paints the air's tables: see src/render/atmosphere.rs. Light is scattered by air and dust and absorbed by ozone round
// a spherical Earth, and repeated scattering is summed as in Hillaire's sky model (2020).
//
// The sun gives 1 above the air to a white surface that faces it. What is painted has been multiplied by the exposure.
// Uses: screen, weather

@group(1) @binding(0) var rescattering: texture_2d<f32>;

const TOP_M = 70e3;
const OZONE_ABSORPTION = vec3f(2.1e-6, 1.75e-6, 0.09e-6);
const OZONE_HEIGHTS_M = vec2f(16e3, 33e3);
// Fine smoke and dust take blue from a low sun, and leave it orange.
const SMOKE_ABSORPTION = vec3f(0.0, 3.0e-6, 6.5e-6);
const SMOKE_HEIGHT_M = 3000.0;
const GROUND_ALBEDO = vec3f(0.1, 0.12, 0.1);
// Far brighter than the real one, and as blue as the night seems to the eye.
const MOONLIGHT = vec3f(0.56, 0.74, 1.05) * 4e-5;
// Of the moonlight: the glow that keeps the land in sight while the moon is low.
const NIGHT_GLOW = 0.035;
// As in src/render/heavens.rs.
const MOONRISE = -0.07;
// The land is lit as it is at this height, wherever the camera is.
const LAND_HEIGHT_M = 700.0;
// What sunlit level ground is given at noon.
const NOON_EXPOSED = 2.75;
// The eye does not wholly adapt: the picture's brightness follows this power of the light.
const ADAPTATION = 0.22;
// A photograph shows the sky brighter against the land than a meter does.
const SKY_GAIN = 1.9;
const HAZE_GAIN = 1.15;
// Below the horizon the ground is never nearer than this, so that it is as hazy as the land's edge.
const NEAREST_GROUND_M = 40e3;

// Chapman's function, in Schüler's form: the thickness of an exponential layer toward a light, in metres at sea level.
// It is vast for a ray that meets the ground, which gives the Earth its shadow.
fn thickness_m(height_m: f32, sine: f32, scale_m: f32) -> f32 {
    let radius = (EARTH_RADIUS_M + height_m) / scale_m;
    let level = sqrt(1.5708 * radius);
    let outward = level / ((level - 1.0) * abs(sine) + 1.0) * exp(-height_m / scale_m);
    let lowest = radius * sqrt(1.0 - sine * sine);
    let both_ways = 2.0 * level * exp(min(EARTH_RADIUS_M / scale_m - lowest, 20.0));
    return scale_m * select(both_ways - outward, outward, sine >= 0.0);
}

// Where a ray enters and leaves the sphere at a height, neither behind its start. They are equal if it misses.
fn crossings_m(height_m: f32, sine: f32, sphere_m: f32) -> vec2f {
    let nearest_m = -(EARTH_RADIUS_M + height_m) * sine;
    let half_m = sqrt(max(nearest_m * nearest_m + (sphere_m - height_m) * (2.0 * EARTH_RADIUS_M + sphere_m + height_m), 0.0));
    return max(vec2f(nearest_m - half_m, nearest_m + half_m), vec2f(0.0));
}

// The share of a light's rays that reach a height.
fn reaching(height_m: f32, sine: f32) -> vec3f {
    let ozone_m = crossings_m(height_m, sine, OZONE_HEIGHTS_M.y) - crossings_m(height_m, sine, OZONE_HEIGHTS_M.x);
    return exp(-AIR_SCATTERING * thickness_m(height_m, sine, AIR_HEIGHT_M)
        - SMOKE_ABSORPTION * thickness_m(height_m, sine, SMOKE_HEIGHT_M)
        - DUST_SCATTERING * thickness_m(height_m, sine, DUST_HEIGHT_M) - OZONE_ABSORPTION * (ozone_m.y - ozone_m.x));
}

struct Path {
    height_m: f32,
    ray: vec3f,
    length_m: f32,
    is_grounded: bool,
}

fn path_from(height_m: f32, ray: vec3f) -> Path {
    let ground_m = crossings_m(height_m, ray.z, 0.0);
    let is_grounded = ground_m.y > ground_m.x;
    return Path(height_m, ray, select(crossings_m(height_m, ray.z, TOP_M).y, ground_m.x, is_grounded), is_grounded);
}

// One step along a path.
struct Parcel {
    height_m: f32,
    up: vec3f,
    // The shares of the light that it scatters toward the path's start, and the share that crosses it.
    air: vec3f,
    dust: vec3f,
    clearness: vec3f,
}

// Steps lengthen along the path.
fn parcel(path: Path, index: f32, steps: f32) -> Parcel {
    let shares = (index + vec3f(0.0, 0.5, 1.0)) / steps;
    let along_m = shares * shares * path.length_m;
    let place = path.ray * along_m.y + vec3f(0.0, 0.0, EARTH_RADIUS_M + path.height_m);
    let height_m = max(length(place) - EARTH_RADIUS_M, 0.0);
    let air = AIR_SCATTERING * exp(-height_m / AIR_HEIGHT_M);
    let dust = DUST_SCATTERING * exp(-height_m / DUST_HEIGHT_M);
    let ozone = OZONE_ABSORPTION * saturate(1.0 - abs(height_m - 25e3) / 17e3);
    let clearness = exp((air + dust + ozone) * (along_m.x - along_m.z));
    let through_m = (1.0 - clearness) / (air + dust + ozone);
    return Parcel(height_m, normalize(place), air * through_m, dust * through_m, clearness);
}

// Evenly spread over a sphere, from the top down.
fn spread_ray(index: f32, count: f32) -> vec3f {
    let sine = 1.0 - (2.0 * index + 1.0) / count;
    return vec3f(vec2f(cos(index * 2.39996), sin(index * 2.39996)) * sqrt(1.0 - sine * sine), sine);
}

// The mean radiance round a point, from all scattering. Its logarithm, since it falls a millionfold at dusk.
@fragment
fn paint_rescattering(in: Covered) -> @location(0) vec4f {
    const RAYS = 48.0;
    const STEPS = 14.0;
    let sine = (in.uv.x * 2.0 - 1.0) * abs(in.uv.x * 2.0 - 1.0);
    let sun = vec3f(sqrt(1.0 - sine * sine), 0.0, sine);
    var once = vec3f(0.0);
    var returned = vec3f(0.0);
    for (var ray = 0.0; ray < RAYS; ray += 1.0) {
        let path = path_from(in.uv.y * in.uv.y * TOP_M, spread_ray(ray, RAYS));
        var clearness = vec3f(1.0 / RAYS);
        for (var index = 0.0; index < STEPS; index += 1.0) {
            let here = parcel(path, index, STEPS);
            once += clearness * (here.air + here.dust) * reaching(here.height_m, dot(here.up, sun)) * 0.25;
            returned += clearness * (here.air + here.dust);
            clearness *= here.clearness;
        }
        once += clearness * GROUND_ALBEDO * reaching(0.0, sine) * saturate(sine) * f32(path.is_grounded);
    }
    return vec4f(log2(once / (1.0 - returned) + 1e-12), 0.0);
}

fn rescattered(height_m: f32, sine: f32) -> vec3f {
    let uv = vec2f(0.5 + 0.5 * sign(sine) * sqrt(abs(sine)), sqrt(height_m / TOP_M));
    return exp2(textureSampleLevel(rescattering, clamped, uv, 0.0).rgb);
}

// From the sun, the moon and the night sky together.
fn diffused(height_m: f32, sine: f32) -> vec3f {
    // The model leaves late twilight brown, where the eye sees the blue hour.
    let from_sun = rescattered(height_m, sine);
    let bluer = mix(from_sun, brightness_of(from_sun) * vec3f(0.55, 1.0, 2.3), 0.8 * (1.0 - smoothstep(-0.11, -0.02, sine)));
    return bluer + MOONLIGHT * (rescattered(height_m, -sine) + NIGHT_GLOW);
}

fn radiance_along(path: Path, steps: f32) -> vec3f {
    let cosine = dot(path.ray, frame.true_sun);
    var radiance = vec3f(0.0);
    var clearness = vec3f(1.0);
    for (var index = 0.0; index < steps; index += 1.0) {
        let here = parcel(path, index, steps);
        let sine = dot(here.up, frame.true_sun);
        let air = here.air * air_phase(cosine);
        let direct = reaching(here.height_m, sine) * (air + here.dust * dust_phase(cosine))
            + MOONLIGHT * reaching(here.height_m, -sine) * (air + here.dust * dust_phase(-cosine));
        // Dust is given more than its share, which keeps a far horizon from turning brown.
        radiance += clearness * (direct * 0.25 + (here.air + 1.9 * here.dust) * diffused(here.height_m, sine));
        clearness *= here.clearness;
    }
    return radiance + clearness * GROUND_ALBEDO * on_level_ground() * (f32(path.is_grounded) * 0.4);
}

fn on_level_ground() -> vec3f {
    let sine = frame.true_sun.z;
    return reaching(LAND_HEIGHT_M, abs(sine)) * abs(sine) * select(MOONLIGHT, vec3f(1.0), sine > 0.0) + diffused(LAND_HEIGHT_M, sine) * 2.0;
}

// A function of the hour alone, so that it never pumps as the camera turns.
fn exposure() -> f32 {
    // A low sun is still full on walls and slopes.
    let light = brightness_of(on_level_ground() + 0.12 * reaching(LAND_HEIGHT_M, frame.true_sun.z));
    // Twilight has no shadows to say that it is dim, so it is exposed for less.
    let twilight = (1.0 - smoothstep(0.0, 0.2, frame.true_sun.z)) * smoothstep(-0.14, -0.03, frame.true_sun.z);
    return NOON_EXPOSED * pow(light, ADAPTATION - 1.0) * (1.0 - 0.42 * twilight);
}

// The sky, its clouds and the haze are held back while the sun is low, as by a photographer's graded filter. Exposed for
// the land, a sunset would be white.
fn sky_filter() -> f32 {
    let sine = frame.true_sun.z;
    return mix(0.42, 1.0, smoothstep(0.05, 0.72, sine));
}

// The light under a closed layer of cloud.
fn gloom() -> vec3f {
    return vec3f(0.94, 1.0, 1.1) * brightness_of(on_level_ground()) * 0.5;
}

// The inverse of the look-up in `clear_sky`.
@fragment
fn paint_sky(in: Covered) -> @location(0) vec4f {
    let root = (in.uv.y - 0.25) / select(0.25, 0.73, in.uv.y > 0.25);
    let height_m = max(frame.table_height_m, 30.0);
    let sine = clamp(root * abs(root) - horizon_dip(), -height_m / NEAREST_GROUND_M, 1.0);
    let sunward = 1.0 - 2.0 * in.uv.x * in.uv.x;
    let bearing = turned(frame.sun_bearing, vec2f(sunward, sqrt(1.0 - sunward * sunward)));
    let path = path_from(height_m, vec3f(bearing * sqrt(1.0 - sine * sine), sine));
    let gain = mix(HAZE_GAIN, SKY_GAIN, smoothstep(-0.05, 0.2, root * abs(root)));
    let clear = radiance_along(path, select(28.0, 12.0, QUALITY == LOW)) * gain;
    return vec4f(mix(clear, gloom() * 0.55, overcast_here()) * exposure() * sky_filter(), 1.0);
}

// How far the camera is under a closed layer.
fn overcast_here() -> f32 {
    return overcast() * (1.0 - smoothstep(CLOUD_BASE_M, CLOUD_TOP_M, frame.table_height_m));
}

// The sun, or the moon once the sun has left the clouds. Each has faded out when they change places.
fn key_light(height_m: f32) -> vec3f {
    let sine = frame.true_sun.z;
    let light = reaching(height_m, frame.sun.z);
    // The eye sees no warmth in the light of a low moon, and would be dazzled by the walls that face it.
    let moon = MOONLIGHT * (light.g * smoothstep(0.0, 0.08, MOONRISE - sine) * mix(0.3, 0.85, smoothstep(0.1, 0.55, -sine)));
    return select(moon, light, sine > MOONRISE);
}

// Each texel is one member of `Daylight`.
@fragment
fn paint_daylight(in: Covered) -> @location(0) vec4u {
    const RAYS = 32.0;
    var from_above = vec3f(0.0);
    var lean = vec3f(0.0);
    for (var index = 0.0; index < RAYS; index += 1.0) {
        let local = spread_ray(index, 2.0 * RAYS);
        let ray = vec3f(turned(local.xy, frame.sun_bearing), local.z);
        let radiance = radiance_along(path_from(LAND_HEIGHT_M, ray), 10.0) * (SKY_GAIN / RAYS);
        from_above += radiance * (0.5 + local.z);
        lean += radiance * local.x;
    }
    let key = key_light(LAND_HEIGHT_M);
    let open = 1.0 - overcast();
    // Clouds and the land round about give back sunlight, so that shade is not as blue as the sky.
    let sky = mix(gloom(), from_above * 0.85 + vec3f(brightness_of(from_above)) * 0.2 + key * (0.025 + 0.08 * saturate(frame.sun.z)), open)
        + MOONLIGHT * (NIGHT_GLOW * 4.5);
    // Sunlight that the air has turned aside falls on a cloud too, so a sunset's are salmon and not crimson.
    let on_cumulus = mix(key_light((CLOUD_BASE_M + CLOUD_TOP_M) / 2.0), key_light(CIRRUS_HEIGHT_M), 0.13);
    let hazy = 1.0 - overcast_here();
    var colours = array(
        key * mix(0.04, 1.0, open),
        sky,
        min(lean, sky * 0.36) * open,
        (key * saturate(frame.sun.z) * open + sky) * vec3f(0.17, 0.16, 0.12) + sky * 0.12,
        key_light(1200.0) * (0.25 * HAZE_GAIN * hazy),
        mix(gloom() * 0.55, diffused(1200.0, frame.true_sun.z) * HAZE_GAIN / sqrt(sky_filter()), hazy),
        min(lean * 0.3, diffused(1200.0, frame.true_sun.z) * 0.5) * hazy,
        on_cumulus,
        from_above,
        key_light(CIRRUS_HEIGHT_M),
        key_light(max(frame.table_height_m, 30.0)),
    );
    return bitcast<vec4u>(vec4f(colours[u32(in.clip.x)] * exposure() * select(1.0, sky_filter(), in.clip.x > 4.0), 0.0));
}
