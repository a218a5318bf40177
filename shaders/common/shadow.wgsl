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

// The fraction of the key light that reaches a point, given by its texture coordinates (xy) and its depth (z).
fn shadow_tap(point: vec3f, cascade: i32) -> f32 {
    return textureSampleCompareLevel(shadow_maps, shadow_sampler, point.xy, cascade, point.z);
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
