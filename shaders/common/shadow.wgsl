// The shadows of things, of the land and of clouds. The cascades are those of src/render/shadows.rs.
// Uses: weather

const NEAR_CASCADES = QUALITY + 1;
const LAND_CASCADES = QUALITY;
const SHADOW_HEADROOM_M = 400.0;
const LAND_HEADROOM_M = 30000.0;
// From this far toward its edge, a cascade gives way to the next.
const CASCADE_RIM = 0.82;

// A place given in the axes of the shadow maps, in one cascade: xy from -1 to 1 across it, and z from -1 to 1 through it.
fn in_cascade(place: vec3f, cascade: i32, headroom_m: f32) -> vec3f {
    let sphere = frame.cascades[cascade];
    return (place - sphere.xyz) / vec3f(sphere.ww, sphere.w + headroom_m);
}

// 1 well inside a cascade, and 0 outside.
fn cascade_weight(at: vec3f) -> f32 {
    return saturate((0.99 - max(max(abs(at.x), abs(at.y)), abs(at.z))) / (0.99 - CASCADE_RIM));
}

fn shadow_tap(uv: vec2f, cascade: i32, depth: f32) -> f32 {
    return textureSampleCompareLevel(shadow_maps, shadow_sampler, uv, cascade, depth);
}

// The surface is lifted by a number of texels, so that it does not shadow itself.
fn lit_in_cascade(place: vec3f, lift_texels: vec3f, cascade: i32, headroom_m: f32) -> f32 {
    let texels = f32(textureDimensions(shadow_maps).x);
    let at = in_cascade(place + lift_texels * (2.0 * frame.cascades[cascade].w / texels), cascade, headroom_m) * vec3f(0.5, -0.5, 0.5) + 0.5;
    if QUALITY == LOW {
        return shadow_tap(at.xy, cascade, at.z);
    }
    // A tent over three texels each way from four filtered taps, so that an edge slides smoothly over the grid.
    let nearest = round(at.xy * texels);
    let share = at.xy * texels + 0.5 - nearest;
    let weights = vec4f(3.0 - 2.0 * share, 1.0 + 2.0 * share);
    let uv = (nearest.xyxy - 0.5 + vec4f(2.0 - share, share) / weights + vec4f(-1.0, -1.0, 1.0, 1.0)) / texels;
    return (weights.y * (weights.x * shadow_tap(uv.xy, cascade, at.z) + weights.z * shadow_tap(uv.zy, cascade, at.z))
        + weights.w * (weights.x * shadow_tap(uv.xw, cascade, at.z) + weights.z * shadow_tap(uv.zw, cascade, at.z))) / 16.0;
}

// By the finest of some nested cascades that holds the place, blended at its rim with the next.
fn lit_in_cascades(place: vec3f, lift_texels: vec3f, first: i32, count: i32, headroom_m: f32) -> f32 {
    var lit = 0.0;
    var left = 1.0;
    for (var cascade = first; cascade < first + count && left > 0.0; cascade++) {
        let weight = left * cascade_weight(in_cascade(place, cascade, headroom_m));
        if weight > 0.0 {
            lit += weight * lit_in_cascade(place, lift_texels, cascade, headroom_m);
            left -= weight;
        }
    }
    return lit + left;
}

fn lit_under_clouds(position: vec3f) -> f32 {
    let below_m = CLOUD_BASE_M + 250.0 - frame.eye_height_m - position.z;
    let cloud = smoothstep(0.06, 0.36, cloudiness(position.xy + frame.sun.xy * below_m / max(frame.sun.z, 0.1)));
    // The town has the sun whenever there is any, so that a scene never opens dull.
    let away = smoothstep(500.0, 1400.0, distance(position.xy, frame.home));
    return 1.0 - 0.82 * cloud * away * saturate(below_m / 400.0) * smoothstep(0.02, 0.2, frame.sun.z);
}

// The share of the sun, or of the moon, that reaches a point.
fn sunshine(position: vec3f, normal: vec3f) -> f32 {
    let place = (frame.key_from_near * vec4f(position, 0.0)).xyz;
    let lift = (frame.key_from_near * vec4f(normal, 0.0)).xyz;
    if QUALITY == LOW {
        let weight = cascade_weight(in_cascade(place, 0, SHADOW_HEADROOM_M));
        return mix(1.0, lit_in_cascade(place, lift * 1.2, 0, SHADOW_HEADROOM_M), weight);
    }
    return lit_in_cascades(place, lift * 1.4, 0, NEAR_CASCADES, SHADOW_HEADROOM_M)
        * lit_in_cascades(place, lift * 1.6 + vec3f(0.0, 0.0, 1.5), NEAR_CASCADES, LAND_CASCADES, LAND_HEADROOM_M)
        * lit_under_clouds(position);
}
