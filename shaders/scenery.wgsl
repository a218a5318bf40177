// The built scenery: buildings, hedges, bridges, tunnels and signs.
// Uses: facades, materials

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) albedo: vec3f,
    // The material (x), and the window trim bits of a wall (y).
    @location(3) @interpolate(flat) material: vec2u,
    // The position on a facade, in window bays along it and floors up it.
    @location(4) facade_uv: vec2f,
}

@vertex
fn vertex(vertex: MeshVertex, @location(8) origin: vec3f, @location(9) facade_uv: vec2i) -> Varyings {
    let position = origin + vertex.position;
    let clip = frame.clip_from_world * vec4f(position, 1.0);
    let material = vec2u(vertex.surface.a, u32(round(vertex.normal.w * 127.0)));
    return Varyings(clip, position, vertex.normal.xyz, vertex_albedo(vertex), material, vec2f(facade_uv) / 64.0);
}

@vertex
fn shadow_vertex(@location(0) position: vec3f, @location(8) origin: vec3f) -> @builtin(position) vec4f {
    return cascade_from_world * vec4f(origin + position, 1.0);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let normal = normalize(in.normal);
    let material = in.material.x;
    let filter_width = max(fwidth(vec3f(in.facade_uv, in.position.z)), vec3f(1e-3));
    // One planar projection serves walls, roofs and hedges alike, because the pattern is too faint for stretching to
    // show.
    let fine = in.position + frame.camera_fine;
    let planar_uv =
        select(fine.xy, vec2f(select(fine.x, fine.y, abs(normal.x) > abs(normal.y)), fine.z), abs(normal.z) < 0.6);
    let pattern = sample_ground_patterns(planar_uv * (20.0 / FINE_PERIOD_M));
    // Rain stains walls in vertical streaks, and flat roofs in patches.
    var stains = vec4f(0.0);
    if QUALITY > LOW {
        stains = sample_ground_patterns(planar_uv * select(vec2f(5.0), vec2f(17.0, 2.0), abs(normal.z) < 0.6)
            / FINE_PERIOD_M);
    }

    let sun_visibility = sun_visibility_at(in.position, normal);
    var radiance: vec3f;
    if material == MATERIAL_LAMPLIT || material == MATERIAL_HEAD_LAMP {
        radiance = in.albedo * select(1.25 + pattern.a * 0.35, 9.0, material == MATERIAL_HEAD_LAMP);
    } else if material == MATERIAL_FOLIAGE {
        // Clumps of leaves face every way, and some light passes through them.
        let leaf_normal = normalize(normal + pattern.grb * vec3f(2.6, 2.6, 1.0));
        let wrapped_diffuse = saturate(dot(leaf_normal, frame.light_direction) * 0.6 + 0.4);
        radiance = in.albedo * (0.62 + pattern.g * 1.1 + pattern.a * 0.4)
            * (sunlight() * wrapped_diffuse * mix(sun_visibility, 1.0, 0.1)
                + ambient(leaf_normal) * (1.25 + 0.1 * normal.z) + lamplight(in.position, leaf_normal));
    } else {
        var surface = FacadeSurface(
            in.albedo * (0.95 + pattern.a * 0.16 + pattern.r * 0.14 + stains.a * 0.3 + stains.g * 0.16),
            f32(material == MATERIAL_GLASS || material == MATERIAL_METAL),
        );
        if material == MATERIAL_ROOFING {
            let tile_course =
                filtered_pulse_train((in.position.z + frame.camera_fine.z) * 6.0, 0.0, 0.25, filter_width.z * 6.0)
                * step(normal.z, 0.99);
            surface.albedo *= 0.82 + pattern.g * 0.4 + pattern.a * 0.3 - tile_course * 0.2;
        } else if material >= MATERIAL_WINDOWS {
            surface = shade_facade(surface.albedo, material, in.material.y, in.facade_uv, filter_width.xy);
        }
        let light = irradiance(normal, sun_visibility) + lamplight(in.position, normal);
        radiance = surface.albedo * light;
        if surface.glass > 0.0 {
            let has_room = material >= MATERIAL_WINDOWS || (material == MATERIAL_GLASS && in.facade_uv.x >= 1.0);
            var behind = radiance;
            if has_room {
                behind = radiance * 0.55
                    + window_radiance(in.material.y, in.facade_uv, filter_width.xy, in.position, normal, light);
            }
            var pane_normal = normal;
            if QUALITY > LOW && has_room {
                // Each pane is tilted a little at random, so that it reflects its own piece of the sky.
                let pane = floor(in.facade_uv);
                let tilt = vec3f(pixel_noise(pane * 7.0), pixel_noise(pane * 13.0), pixel_noise(pane.yx * 11.0)) - 0.5;
                pane_normal = normalize(normal + tilt * 0.04 * saturate(1.0 - max(filter_width.x, filter_width.y)));
            }
            radiance = mix(
                radiance,
                clear_coat(
                    behind, in.position, pane_normal, sun_visibility, select(0.17, 0.04, material == MATERIAL_METAL),
                ),
                surface.glass,
            );
        }
    }
    return tone_map(through_haze(radiance, in.position), in.clip.xy);
}
