// The light that falls on a surface: from the sun or the moon, the sky, the ground and lamps.
// Uses: lamp_map, shadow

fn ambient(normal: vec3f) -> vec3f {
    return mix(daylight.bounce.rgb, daylight.sky.rgb, normal.z * 0.42 + 0.58) + daylight.sky_lean.rgb * dot(normal.xy, frame.sun_bearing);
}

// On a matt surface, without the lamps.
fn irradiance(normal: vec3f, sun_share: f32) -> vec3f {
    return sunlight() * (saturate(dot(normal, frame.sun)) * sun_share) + ambient(normal);
}

// What street lamps and headlights add to `irradiance`.
fn lamplight(position: vec3f, normal: vec3f) -> vec3f {
    if frame.night == 0.0 {
        return vec3f(0.0);
    }
    let uv = lamp_map_from_near(position.xy) * vec2f(0.5, -0.5) + 0.5;
    let pool = textureSampleLevel(lamp_map, clamped, uv, 0.0);
    let total = pool.r + pool.g + pool.b + 1e-5;
    var source = vec4f(0.0, 0.0, 0.6, 7.0);
    if QUALITY > LOW {
        source = textureSampleLevel(lamp_sources, clamped, uv, 0.0) / total;
    }
    // Light reaches up to about the height of its lamp, and not down through a bridge.
    let above_m = position.z - pool.a * LAMP_MAP_METRES / total;
    let within = saturate(above_m / 3.0 + 1.7) * saturate(1.45 - 1.15 * above_m / (source.w + 0.1));
    // Some comes back from the lit ground, whichever way a surface faces.
    let facing = saturate(dot(normal, source.xyz)) + select(0.12, 0.25, QUALITY == LOW);
    return pool.rgb * (within * facing);
}
