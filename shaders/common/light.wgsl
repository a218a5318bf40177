// Sun, shadows and light from the sky.
// Uses: air

const SKYLIGHT = vec3f(0.62, 0.71, 0.88);
const BOUNCE = vec3f(0.50, 0.45, 0.35);
// As in src/render/shadows.rs.
const SHADOW_HEADROOM_M = 400.0;
const LAND_CASCADE = 3;

// A position in a cascade: xy from -1 to 1 across its map, and z its depth.
fn in_cascade(position: vec3f, cascade: i32) -> vec3f {
    let sphere = frame.cascades[cascade];
    let across = normalize(vec3f(-frame.sun.y, frame.sun.x, 0.0));
    let seen = (position - sphere.xyz) * mat3x3f(across, cross(frame.sun, across), frame.sun);
    return vec3f(seen.xy / sphere.w, 0.5 + seen.z / (2.0 * (sphere.w + SHADOW_HEADROOM_M)));
}

// 0 at a cascade's centre and 1 at its faces.
fn outwardness(at: vec3f) -> f32 {
    return max(max(abs(at.x), abs(at.y)), abs(at.z * 2.0 - 1.0));
}

fn shadow_tap(uv: vec2f, cascade: i32, depth: f32) -> f32 {
    return textureSampleCompareLevel(shadow_maps, shadow_sampler, uv, cascade, depth);
}

// The surface is lifted by a number of texels, so that it does not shadow itself.
fn lit_in_cascade(position: vec3f, normal: vec3f, cascade: i32, lift_texels: f32) -> f32 {
    let texel = 1.0 / f32(textureDimensions(shadow_maps).x);
    let at = in_cascade(position + normal * (lift_texels * 2.0 * frame.cascades[cascade].w * texel), cascade);
    let uv = at.xy * vec2f(0.5, -0.5) + 0.5;
    var lit: f32;
    if QUALITY > LOW {
        let step = vec2f(0.75, 0.35) * texel;
        let cross_step = vec2f(-step.y, step.x);
        lit = 0.25 * (shadow_tap(uv + step, cascade, at.z) + shadow_tap(uv - step, cascade, at.z)
            + shadow_tap(uv + cross_step, cascade, at.z) + shadow_tap(uv - cross_step, cascade, at.z));
    } else {
        lit = shadow_tap(uv, cascade, at.z);
    }
    return mix(lit, 1.0, smoothstep(0.9, 1.0, outwardness(at)));
}

// The share of the sun that reaches a point.
fn sunshine(position: vec3f, normal: vec3f) -> f32 {
    if QUALITY == LOW {
        return lit_in_cascade(position, normal, 0, 1.2);
    }
    // Each is left before the rim where its shadows fade.
    let cascade = select(
        select(2, 1, outwardness(in_cascade(position, 1)) < 0.9),
        0,
        outwardness(in_cascade(position, 0)) < 0.9,
    );
    let overhead = position.xy + frame.sun.xy * (CLOUD_HEIGHT_M - frame.eye_height_m - position.z) / frame.sun.z;
    let billow = textureSampleLevel(ground_patterns, tiling, cloud_uv(overhead), 1.0).a;
    let cloud = smoothstep(CLOUD_THRESHOLD + 0.04, CLOUD_THRESHOLD + 0.13, billow);
    // Clouds shade only the distance, so that the street in view is never dull.
    let under_cloud = 1.0 - 0.75 * cloud * smoothstep(900.0, 2200.0, length(position.xy));
    return lit_in_cascade(position, normal, cascade, 1.3) * lit_in_cascade(position, normal, LAND_CASCADE, 1.8) * under_cloud;
}

fn ambient(normal: vec3f) -> vec3f {
    return mix(BOUNCE, SKYLIGHT, normal.z * 0.4 + 0.6);
}

// The light that falls on a matt surface.
fn irradiance(normal: vec3f, sun_share: f32) -> vec3f {
    return SUNLIGHT * (saturate(dot(normal, frame.sun)) * sun_share) + ambient(normal);
}

// What street lamps and headlights add to `irradiance`.
fn lamplight(position: vec3f, normal: vec3f) -> vec3f {
    return vec3f(0.0);
}

// The sky as water mirrors it. Safe inside a branch.
fn mirrored_sky(ray: vec3f) -> vec3f {
    return clear_sky(ray);
}
