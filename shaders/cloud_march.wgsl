// Marches each ray through the layer of cumulus: see src/render/clouds.rs.
// Uses: screen, weather

@group(1) @binding(0) var billows: texture_3d<f32>;
@group(1) @binding(1) var repeating: sampler;

// Both divide the period at which positions wrap.
const BILLOWS_PERIOD_M = BROAD_PERIOD_M / 27.0;
const WISPS_PERIOD_M = BROAD_PERIOD_M / 109.0;
// Of the light that crosses a metre of the thickest cloud.
const CLOUD_EXTINCTION = 0.022;
const FARTHEST_M = 64e3;
// Steps grow in proportion to the distance from this far behind the camera.
const STEP_ORIGIN_M = 2000.0;
const STEP_SHARE = array(0.026, 0.012, 0.0075)[QUALITY];
const MOST_STEPS = array(36.0, 72.0, 120.0)[QUALITY];

struct Painted {
    // And opacity.
    @location(0) radiance: vec4f,
    // To the front of the cloud, in kilometres, times that opacity.
    @location(1) distance: vec4f,
}

fn share_of_layer(position: vec3f) -> f32 {
    return (frame.eye_height_m + position.z - CLOUD_BASE_M) / (CLOUD_TOP_M - CLOUD_BASE_M);
}

// Positive inside a smooth dome with a flat base, which the billows are carved from.
fn dome(position: vec3f) -> f32 {
    let up = share_of_layer(position);
    return min(cloudiness(position.xy), 1.15) + 0.24 - up * (0.6 + 0.8 * up) - 0.6 * saturate(1.0 - up * 12.0);
}

fn billow(position: vec3f, period_m: f32) -> f32 {
    let at = position + vec3f(frame.cloud_eye, frame.eye_height_m);
    return textureSampleLevel(billows, repeating, at / period_m, 0.0).r;
}

// The base is carved less than the top.
fn carved(inside: f32, position: vec3f) -> f32 {
    return inside - max(billow(position, BILLOWS_PERIOD_M) - 0.24, 0.0) * mix(0.7, 1.15, saturate(share_of_layer(position) * 4.0));
}

// How much cloud lies toward the sun: the nearest billow, and then the bulk.
fn shading_depth(position: vec3f) -> f32 {
    let near = position + frame.sun * 90.0;
    var depth_m = saturate(carved(dome(near), near) * 6.0) * 170.0;
    if QUALITY > LOW {
        let middle = position + frame.sun * 300.0;
        depth_m += saturate(carved(dome(middle), middle) * 5.0) * 280.0;
    }
    depth_m += saturate(dome(position + frame.sun * select(750.0, 500.0, QUALITY == LOW)) * 3.0 - 0.75) * select(600.0, 850.0, QUALITY == LOW);
    return depth_m * CLOUD_EXTINCTION;
}

@fragment
fn fragment(in: Covered) -> Painted {
    let ray = normalize(in.ray);
    let climb = select(ray.z, 1e-5, abs(ray.z) < 1e-5);
    let crossings_m = (vec2f(CLOUD_BASE_M, CLOUD_TOP_M) - frame.eye_height_m) / climb;
    let start_m = max(min(crossings_m.x, crossings_m.y), 0.0);
    let end_m = min(max(crossings_m.x, crossings_m.y), FARTHEST_M);
    if end_m <= start_m || frame.cloud_cover == 0.0 {
        return Painted();
    }
    let span = log((end_m + STEP_ORIGIN_M) / (start_m + STEP_ORIGIN_M));
    let growth = exp(max(STEP_SHARE, span / MOST_STEPS));
    // Each of four neighbouring texels starts at another quarter of a step, and the picture is read blurred.
    let texel = vec2u(in.clip.xy) & vec2u(1u);
    let stagger = select((f32((texel.x ^ texel.y) * 2u + texel.y) + 0.5) / 4.0, 0.5, QUALITY == LOW);
    var reach_m = (start_m + STEP_ORIGIN_M) * mix(1.0, growth, stagger);

    // Light that is scattered once makes a silver lining; that scattered often goes deep, and every way.
    let cosine = dot(ray, frame.sun);
    let lining = 0.3 + 0.22 * forward_phase(cosine, 0.8);
    var lit = vec2f(0.0);
    var clearness = 1.0;
    var weighted_m = 0.0;
    for (; reach_m < end_m + STEP_ORIGIN_M && clearness > 0.015; reach_m *= growth) {
        let distance_m = reach_m - STEP_ORIGIN_M;
        let position = ray * distance_m;
        let inside = dome(position);
        if inside <= 0.0 {
            continue;
        }
        var body = carved(inside, position);
        if body <= 0.0 {
            continue;
        }
        // How deep in a crease between the smallest lumps it is.
        var crease = 0.25;
        if QUALITY > LOW {
            crease = max(billow(position, WISPS_PERIOD_M) - 0.25, 0.0);
        }
        body -= crease * 0.42;
        // The heart of a dome has hard edges, and its outskirts are only rags.
        let density = saturate(body * mix(0.5, 14.0, pow(smoothstep(0.05, 0.55, inside), 2.0)));
        let stopped = clearness * (1.0 - exp(-density * CLOUD_EXTINCTION * reach_m * (growth - 1.0)));
        let depth = shading_depth(position) + crease * 2.5;
        let from_key = lining * exp(-depth * 0.6) + 0.68 / (1.0 + depth * (0.26 + depth * 0.022));
        let from_sky = mix(0.42, 1.0, saturate(share_of_layer(position) * 2.0)) * (1.2 - 0.45 * saturate(inside) - 0.7 * crease);
        lit += stopped * vec2f(from_key, from_sky);
        weighted_m += stopped * distance_m;
        clearness -= stopped;
    }
    let stopped = 1.0 - clearness;
    if stopped < 1e-3 {
        return Painted();
    }
    let distance_m = weighted_m / stopped;
    let radiance = (daylight.cloud_key.rgb * lit.x + daylight.cloud_fill.rgb * lit.y) / stopped;
    let haze = haze_toward(ray, distance_m);
    var hazed = mix(radiance * haze.clearness + haze.glow, sky_behind(haze, ray), smoothstep(0.0, 1.4 * FARTHEST_M, distance_m));
    // Under an overcast neither the clouds nor the air below them see any blue sky.
    hazed = mix(hazed, vec3f(dot(hazed, vec3f(0.25, 0.6, 0.15))), 0.7 * smoothstep(0.55, 1.0, frame.cloud_cover));
    let opacity = saturate(stopped / 0.985) * (1.0 - smoothstep(0.6 * FARTHEST_M, FARTHEST_M, distance_m));
    return Painted(vec4f(hazed, 1.0) * opacity, vec4f(distance_m * 1e-3 * opacity));
}
