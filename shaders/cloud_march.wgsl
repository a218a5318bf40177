// Marches each view ray through the layer of cumulus, and renders the clouds' radiance, opacity and distance.
// Uses: fullscreen, gbuffer, weather

@group(1) @binding(0) var billow_noise: texture_3d<f32>;
@group(1) @binding(1) var noise_sampler: sampler;
// An image that is 1 where a pixel sees as far as the cumulus layer.
@group(3) @binding(0) var open_view: texture_2d<f32>;

// Both noise periods divide the period at which positions wrap, so the wrap cannot be seen.
const BILLOWS_PERIOD_M = BROAD_PERIOD_M / 27.0;
const WISPS_PERIOD_M = BROAD_PERIOD_M / 109.0;
// The extinction coefficient of the densest cloud, per metre.
const CLOUD_EXTINCTION = 0.022;
const MAX_DISTANCE_M = 64e3;
// A step's length is a fixed fraction of the distance from a point that is this far behind the camera.
const STEP_ORIGIN_M = 2000.0;
const STEP_FRACTION = array(0.026, 0.012, 0.0075)[QUALITY];
const MAX_STEPS = array(36.0, 72.0, 120.0)[QUALITY];
// The screen pixels along each side of a texel. src/render/passes/cloud_march.rs has the same values.
const DOWNSCALE = select(3, 2, QUALITY == HIGH);

struct CloudTexel {
    // The premultiplied radiance (rgb) and the opacity (a).
    @location(0) radiance: vec4f,
    // The mean distance of the visible cloud in kilometres, multiplied by the opacity.
    @location(1) distance: vec4f,
}

// A position's height within the cumulus layer, from 0 at its base to 1 at its top.
fn height_in_layer(position: vec3f) -> f32 {
    return (frame.camera_height_m + position.z - CLOUD_BASE_M) / (CLOUD_TOP_M - CLOUD_BASE_M);
}

// The smooth shape of a cloud, a dome with a flat base, before noise erodes it. The value is positive inside the cloud.
fn base_shape(position: vec3f) -> f32 {
    let height = height_in_layer(position);
    return min(cloudiness(position.xy), 1.15) + 0.24 - height * (0.6 + 0.8 * height)
        - 0.6 * saturate(1.0 - height * 12.0);
}

fn sample_billows(position: vec3f, period_m: f32) -> f32 {
    let noise_position = position + vec3f(frame.camera_in_clouds, frame.camera_height_m);
    return textureSampleLevel(billow_noise, noise_sampler, noise_position / period_m, 0.0).r;
}

// Erodes a cloud's shape with the billow noise, less at the base than at the top.
fn erode_shape(shape: f32, position: vec3f) -> f32 {
    return shape
        - max(sample_billows(position, BILLOWS_PERIOD_M) - 0.24, 0.0)
            * mix(0.7, 1.15, saturate(height_in_layer(position) * 4.0));
}

// The optical depth of the cloud toward the key light, from near samples of the billows and a far sample of the smooth
// shape.
fn optical_depth_to_light(position: vec3f) -> f32 {
    let near = position + frame.light_direction * 90.0;
    var depth_m = saturate(erode_shape(base_shape(near), near) * 6.0) * 170.0;
    if QUALITY > LOW {
        let middle = position + frame.light_direction * 300.0;
        depth_m += saturate(erode_shape(base_shape(middle), middle) * 5.0) * 280.0;
    }
    depth_m +=
        saturate(base_shape(position + frame.light_direction * select(750.0, 500.0, QUALITY == LOW)) * 3.0 - 0.75)
        * select(600.0, 850.0, QUALITY == LOW);
    return depth_m * CLOUD_EXTINCTION;
}

// The distances at which a ray enters (x) and leaves (y) the cumulus layer. If it misses, y is not greater than x.
fn layer_span_m(ray: vec3f) -> vec2f {
    let ends_m = (vec2f(CLOUD_BASE_M, CLOUD_TOP_M) - frame.camera_height_m) / select(ray.z, 1e-5, abs(ray.z) < 1e-5);
    return vec2f(max(min(ends_m.x, ends_m.y), 0.0), min(max(ends_m.x, ends_m.y), MAX_DISTANCE_M));
}

@fragment
fn open_view_fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    let corner = in.uv * frame.render_size - f32(DOWNSCALE - 1) / 2.0;
    var farthest = 1.0;
    for (var index = 0; index < DOWNSCALE * DOWNSCALE; index++) {
        farthest = min(farthest, depth_at(corner + vec2f(f32(index % DOWNSCALE), f32(index / DOWNSCALE))));
    }
    return vec4f(f32(farthest * layer_span_m(normalize(in.ray)).x < length(in.ray) * NEAR_PLANE_M));
}

@fragment
fn fragment(in: FullscreenVaryings) -> CloudTexel {
    let ray = normalize(in.ray);
    let start_m = layer_span_m(ray).x;
    // The clouds are read through the same blur, so a texel is needed wherever a neighbour is open.
    let end_m = select(0.0, layer_span_m(ray).y, sample_blurred(open_view, in.uv, 0.5).r > 0.0);
    if end_m <= start_m || frame.cloud_cover == 0.0 {
        return CloudTexel();
    }
    let span = log((end_m + STEP_ORIGIN_M) / (start_m + STEP_ORIGIN_M));
    let growth = exp(max(STEP_FRACTION, span / MAX_STEPS));
    // Each texel of a 2 by 2 block starts at a different quarter of a step, and the image is blurred when it is read.
    let texel = vec2u(in.clip.xy) & vec2u(1u);
    let jitter = select((f32((texel.x ^ texel.y) * 2u + texel.y) + 0.5) / 4.0, 0.5, QUALITY == LOW);
    var march_m = (start_m + STEP_ORIGIN_M) * mix(1.0, growth, jitter);

    // Single scattering makes the silver lining. Multiple scattering, below, reaches deeper and goes in every
    // direction.
    let cos_theta = dot(ray, frame.light_direction);
    let silver_lining = 0.3 + 0.22 * schlick_phase(cos_theta, 0.8);
    var lit = vec2f(0.0);
    var transmittance = 1.0;
    var weighted_distance_m = 0.0;
    for (; march_m < end_m + STEP_ORIGIN_M && transmittance > 0.015; march_m *= growth) {
        let distance_m = march_m - STEP_ORIGIN_M;
        let position = ray * distance_m;
        let shape = base_shape(position);
        if shape <= 0.0 {
            continue;
        }
        var eroded = erode_shape(shape, position);
        if eroded <= 0.0 {
            continue;
        }
        // The depth of this point in a crease between the smallest billows.
        var crease = 0.25;
        if QUALITY > LOW {
            crease = max(sample_billows(position, WISPS_PERIOD_M) - 0.25, 0.0);
        }
        eroded -= crease * 0.42;
        // A cloud has hard edges near the middle of its dome, and only thin wisps at its outskirts.
        let density = saturate(eroded * mix(0.5, 14.0, pow(smoothstep(0.05, 0.55, shape), 2.0)));
        let absorbed = transmittance * (1.0 - exp(-density * CLOUD_EXTINCTION * march_m * (growth - 1.0)));
        let depth = optical_depth_to_light(position) + crease * 2.5;
        let from_key = silver_lining * exp(-depth * 0.6) + 0.68 / (1.0 + depth * (0.26 + depth * 0.022));
        let from_sky =
            mix(0.42, 1.0, saturate(height_in_layer(position) * 2.0)) * (1.2 - 0.45 * saturate(shape) - 0.7 * crease);
        lit += absorbed * vec2f(from_key, from_sky);
        weighted_distance_m += absorbed * distance_m;
        transmittance -= absorbed;
    }
    let absorbed = 1.0 - transmittance;
    if absorbed < 1e-3 {
        return CloudTexel();
    }
    let distance_m = weighted_distance_m / absorbed;
    let radiance = (daylight.cloud_key.rgb * lit.x + daylight.cloud_fill.rgb * lit.y) / absorbed;
    let haze = haze_along(ray, distance_m);
    var hazed = mix(
        radiance * haze.transmittance + haze.inscatter,
        sky_behind_haze(haze, ray),
        smoothstep(0.0, 1.4 * MAX_DISTANCE_M, distance_m),
    );
    // Under an overcast no blue sky lights the clouds or the air below them, so their colour is desaturated.
    hazed = mix(hazed, vec3f(dot(hazed, vec3f(0.25, 0.6, 0.15))), 0.7 * smoothstep(0.55, 1.0, frame.cloud_cover));
    let opacity = saturate(absorbed / 0.985) * (1.0 - smoothstep(0.6 * MAX_DISTANCE_M, MAX_DISTANCE_M, distance_m));
    return CloudTexel(vec4f(hazed, 1.0) * opacity, vec4f(distance_m * 1e-3 * opacity));
}
