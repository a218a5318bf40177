// The shadows of objects, of the terrain and of clouds. src/render/resources/shadow_cascades.rs places the cascades,
// and has the same cascade counts and caster margins.
// Uses: weather

const OBJECT_CASCADES = QUALITY + 1;
const TERRAIN_CASCADES = QUALITY;
const OBJECT_CASTER_MARGIN_M = 400.0;
const TERRAIN_CASTER_MARGIN_M = 30000.0;
// From this fraction of its radius outward, a cascade blends into the next.
const CASCADE_BLEND_START = 0.82;

// Converts a light-space position to a cascade's coordinates, which run from -1 to 1 on every axis.
fn cascade_position(position_in_light: vec3f, cascade: i32, caster_margin_m: f32) -> vec3f {
    let sphere = frame.cascade_spheres[cascade];
    return (position_in_light - sphere.xyz) / vec3f(sphere.ww, sphere.w + caster_margin_m);
}

// A cascade's blend weight at a position in its coordinates: 1 well inside the cascade, and 0 outside.
fn cascade_weight(in_cascade: vec3f) -> f32 {
    return saturate((0.99 - max(max(abs(in_cascade.x), abs(in_cascade.y)), abs(in_cascade.z)))
        / (0.99 - CASCADE_BLEND_START));
}

fn shadow_tap(uv: vec2f, cascade: i32, depth: f32) -> f32 {
    return textureSampleCompareLevel(shadow_maps, shadow_sampler, uv, cascade, depth);
}

// The fraction of the key light that one cascade lets reach a surface. The normal offset prevents shadow acne.
fn cascade_visibility(position_in_light: vec3f, offset_texels: vec3f, cascade: i32, caster_margin_m: f32) -> f32 {
    let texels = f32(textureDimensions(shadow_maps).x);
    let in_cascade = cascade_position(
        position_in_light + offset_texels * (2.0 * frame.cascade_spheres[cascade].w / texels),
        cascade,
        caster_margin_m,
    ) * vec3f(0.5, -0.5, 0.5)
        + 0.5;
    if QUALITY == LOW {
        return shadow_tap(in_cascade.xy, cascade, in_cascade.z);
    }
    // Four bilinear taps make a 3 by 3 tent filter, so that a shadow's edge slides smoothly over the texels.
    let nearest = round(in_cascade.xy * texels);
    let fraction = in_cascade.xy * texels + 0.5 - nearest;
    let weights = vec4f(3.0 - 2.0 * fraction, 1.0 + 2.0 * fraction);
    let uv = (nearest.xyxy - 0.5 + vec4f(2.0 - fraction, fraction) / weights + vec4f(-1.0, -1.0, 1.0, 1.0)) / texels;
    return (weights.y
        * (weights.x * shadow_tap(uv.xy, cascade, in_cascade.z) + weights.z * shadow_tap(uv.zy, cascade, in_cascade.z))
        + weights.w
            * (weights.x * shadow_tap(uv.xw, cascade, in_cascade.z)
                + weights.z * shadow_tap(uv.zw, cascade, in_cascade.z)))
        / 16.0;
}

// The visibility from the finest of `count` nested cascades that holds the position, blended near its edge with the
// next.
fn cascade_set_visibility(
    position_in_light: vec3f,
    offset_texels: vec3f,
    first: i32,
    count: i32,
    caster_margin_m: f32,
) -> f32 {
    var visibility = 0.0;
    var remaining_weight = 1.0;
    for (var cascade = first; cascade < first + count && remaining_weight > 0.0; cascade++) {
        let weight = remaining_weight * cascade_weight(cascade_position(position_in_light, cascade, caster_margin_m));
        if weight > 0.0 {
            visibility +=
                weight * cascade_visibility(position_in_light, offset_texels, cascade, caster_margin_m);
            remaining_weight -= weight;
        }
    }
    return visibility + remaining_weight;
}

// The fraction of the key light that the clouds let reach a position.
fn cloud_visibility(position: vec3f) -> f32 {
    let below_m = CLOUD_BASE_M + 250.0 - frame.camera_height_m - position.z;
    let cloud = smoothstep(
        0.06, 0.36, cloudiness(position.xy + frame.light_direction.xy * below_m / max(frame.light_direction.z, 0.1)),
    );
    // No cloud shades the town at the origin, so that a scene never opens in dull light.
    let away_from_town = smoothstep(500.0, 1400.0, distance(position.xy, frame.world_origin));
    return 1.0
        - 0.82 * cloud * away_from_town * saturate(below_m / 400.0) * smoothstep(0.02, 0.2, frame.light_direction.z);
}

// The fraction of the key light that gets past all shadows to a surface.
fn sun_visibility_at(position: vec3f, normal: vec3f) -> f32 {
    let position_in_light = (frame.light_from_world * vec4f(position, 0.0)).xyz;
    let normal_in_light = (frame.light_from_world * vec4f(normal, 0.0)).xyz;
    if QUALITY == LOW {
        let weight = cascade_weight(cascade_position(position_in_light, 0, OBJECT_CASTER_MARGIN_M));
        return mix(
            1.0, cascade_visibility(position_in_light, normal_in_light * 1.2, 0, OBJECT_CASTER_MARGIN_M), weight,
        );
    }
    return cascade_set_visibility(position_in_light, normal_in_light * 1.4, 0, OBJECT_CASCADES, OBJECT_CASTER_MARGIN_M)
        * cascade_set_visibility(
            position_in_light,
            normal_in_light * 1.6 + vec3f(0.0, 0.0, 1.5),
            OBJECT_CASCADES,
            TERRAIN_CASCADES,
            TERRAIN_CASTER_MARGIN_M,
        )
        * cloud_visibility(position);
}
