// What paint and glass mirror.
// Uses: light, reflections

// The surroundings that a clear coat mirrors: the sky, and a dim ground.
fn mirrored_surroundings(reflected: vec3f) -> vec3f {
    // A wavy skyline stands for roofs and trees, and gives the reflection an edge that slides over the surface.
    var skyline = 0.07;
    if QUALITY > LOW {
        skyline += 0.05 * sin(reflected.x * 9.0 + 2.0 * sin(reflected.y * 13.0));
    }
    return mix(
        daylight.ground_bounce.rgb * 0.6, reflected_sky(reflected), smoothstep(-0.06, 0.06, reflected.z - skyline),
    );
}

// The radiance that a coat mirrors toward the camera. `sky_share` is the fraction of the sky that reaches it.
fn coat_reflection(position: vec3f, normal: vec3f, sky_share: f32, is_traced: bool, pixel: vec2f) -> vec3f {
    let reflected = reflect(normalize(position), normal);
    let mirrored = mirrored_surroundings(reflected) * sky_share;
    if !is_traced {
        return mirrored;
    }
    let traced = trace_reflection(position + normal * 0.05, reflected, temporal_noise(pixel));
    return mix(mirrored, traced.rgb, traced.a * (1.0 - smoothstep(0.7, 1.0, length(position) / TRACED_REFLECTIONS_M)));
}
