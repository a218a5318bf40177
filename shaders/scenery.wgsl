// Buildings, hedges, bridges, tunnels and signs.
// Uses: facades, materials

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) albedo: vec3f,
    // The material, and the trim of a wall.
    @location(3) @interpolate(flat) material: vec2u,
    @location(4) pattern: vec2f,
}

@vertex
fn vertex(vertex: MeshVertex, @location(8) origin: vec3f, @location(9) pattern: vec2i) -> Fragment {
    let position = origin + vertex.position;
    let clip = frame.clip_from_near * vec4f(position, 1.0);
    let material = vec2u(vertex.surface.a, u32(round(vertex.normal.w * 127.0)));
    return Fragment(clip, position, vertex.normal.xyz, albedo_of(vertex), material, vec2f(pattern) / 64.0);
}

@vertex
fn cast_shadow(@location(0) position: vec3f, @location(8) origin: vec3f) -> @builtin(position) vec4f {
    return cascade_from_near * vec4f(origin + position, 1.0);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let normal = normalize(in.normal);
    let material = in.material.x;
    let blur = max(fwidth(vec3f(in.pattern, in.position.z)), vec3f(1e-3));
    // One slanted projection serves walls, roofs and hedges alike: the pattern is too faint for stretching to show.
    let fine = in.position + frame.fine_eye;
    let flat = select(fine.xy, vec2f(select(fine.x, fine.y, abs(normal.x) > abs(normal.y)), fine.z), abs(normal.z) < 0.6);
    let pattern = ground_pattern(flat * (20.0 / FINE_PERIOD_M));
    // Rain runs down walls in streaks, and lies on flat roofs in pools.
    var stains = vec4f(0.0);
    if QUALITY > LOW {
        stains = ground_pattern(flat * select(vec2f(5.0), vec2f(17.0, 2.0), abs(normal.z) < 0.6) / FINE_PERIOD_M);
    }

    let sun_share = sunshine(in.position, normal);
    var radiance: vec3f;
    if material == LAMPLIT || material == HEAD_LAMP {
        radiance = in.albedo * select(1.25 + pattern.a * 0.35, 9.0, material == HEAD_LAMP);
    } else if material == FOLIAGE {
        // Clumps of leaves face every way, and some light comes through them.
        let leaves = normalize(normal + pattern.grb * vec3f(2.6, 2.6, 1.0));
        let through = saturate(dot(leaves, frame.sun) * 0.6 + 0.4);
        radiance = in.albedo * (0.62 + pattern.g * 1.1 + pattern.a * 0.4)
            * (sunlight() * through * mix(sun_share, 1.0, 0.1) + ambient(leaves) * (1.25 + 0.1 * normal.z) + lamplight(in.position, leaves));
    } else {
        var surface = Facade(in.albedo * (0.95 + pattern.a * 0.16 + pattern.r * 0.14 + stains.a * 0.3 + stains.g * 0.16), f32(material == GLASS || material == METAL));
        if material == ROOFING {
            let course = repeated((in.position.z + frame.fine_eye.z) * 6.0, 0.0, 0.25, blur.z * 6.0) * step(normal.z, 0.99);
            surface.albedo *= 0.82 + pattern.g * 0.4 + pattern.a * 0.3 - course * 0.2;
        } else if material >= WINDOWS {
            surface = facade(surface.albedo, material, in.material.y, in.pattern, blur.xy);
        }
        let light = irradiance(normal, sun_share) + lamplight(in.position, normal);
        radiance = surface.albedo * light;
        if surface.glass > 0.0 {
            let has_room = material >= WINDOWS || (material == GLASS && in.pattern.x >= 1.0);
            var behind = radiance;
            if has_room {
                behind = radiance * 0.55 + window_light(in.material.y, in.pattern, blur.xy, in.position, normal, light);
            }
            var facing = normal;
            if QUALITY > LOW && has_room {
                // No two panes hang quite alike, so each mirrors another piece of sky.
                let pane = floor(in.pattern);
                let tilt = vec3f(pixel_noise(pane * 7.0), pixel_noise(pane * 13.0), pixel_noise(pane.yx * 11.0)) - 0.5;
                facing = normalize(normal + tilt * 0.04 * saturate(1.0 - max(blur.x, blur.y)));
            }
            radiance = mix(radiance, glossy(behind, in.position, facing, sun_share, select(0.17, 0.04, material == METAL)), surface.glass);
        }
    }
    return to_screen(through_haze(radiance, in.position), in.clip.xy);
}
