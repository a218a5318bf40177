// The light that falls on a surface: from the sun or the moon, from the sky, from the ground and from lamps.
// Uses: lamp_map, weather

// The irradiance from the sky and the ground on a surface.
fn ambient(normal: vec3f) -> vec3f {
    return mix(daylight.ground_bounce.rgb, daylight.sky.rgb, normal.z * 0.42 + 0.58)
        + daylight.sky_directional.rgb * dot(normal.xy, frame.sun_azimuth);
}

// The irradiance on a matt surface from the key light, the sky and the ground, but not from lamps.
// `visibility` holds the fractions of the key light (x) and of the sky (y) that reach the surface.
fn irradiance(normal: vec3f, visibility: vec2f) -> vec3f {
    return sunlight() * (saturate(dot(normal, frame.light_direction)) * visibility.x) + ambient(normal) * visibility.y;
}

// The irradiance that street lamps and vehicles' lights add to `irradiance`.
fn lamplight(position: vec3f, normal: vec3f) -> vec3f {
    if frame.night == 0.0 {
        return vec3f(0.0);
    }
    let uv = lamp_map_from_world(position.xy) * vec2f(0.5, -0.5) + 0.5;
    let lamp_light = textureSampleLevel(lamp_map, clamp_sampler, uv, 0.0);
    let total = lamp_light.r + lamp_light.g + lamp_light.b + 1e-5;
    var source = vec4f(0.0, 0.0, 0.6, 7.0);
    if QUALITY > LOW {
        source = textureSampleLevel(lamp_map_sources, clamp_sampler, uv, 0.0) / total;
    }
    // A lamp's light reaches up to about the lamp's height, and does not reach down through a bridge.
    let above_m = position.z - lamp_light.a * LAMP_MAP_HEIGHT_UNIT_M / total;
    let height_falloff = saturate(above_m / 3.0 + 1.7) * saturate(1.45 - 1.15 * above_m / (source.w + 0.1));
    // Some lamplight bounces off the lit ground, so a surface is lit a little whichever way it faces.
    let facing = saturate(dot(normal, source.xyz)) + select(0.12, 0.25, QUALITY == LOW);
    return lamp_light.rgb * (height_falloff * facing);
}
