// The built scenery: buildings, hedges, bridges, tunnels and signs.
// Uses: facades, hash, materials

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

fn has_shaded_windows(material: u32) -> bool {
    return (material >= MATERIAL_WINDOWS && material <= MATERIAL_RIBBON_WINDOWS) || material == MATERIAL_WINDOW || material == MATERIAL_BRICK_WINDOWS;
}

fn facade_point(in: Varyings, normal: vec3f, filter_width: vec2f) -> FacadePoint {
    // A window lies 17 cm behind its wall, and a bay and a floor both measure about 3.1 m.
    const DEPTH = 0.17 / 3.1;
    let along = vec2f(-normal.y, normal.x);
    let view = vec2f(dot(in.position.xy, along), in.position.z) / max(-dot(in.position, normal), 1e-3);
    let sun = vec2f(dot(frame.light_direction.xy, along), frame.light_direction.z) / max(dot(frame.light_direction, normal), 0.05);
    let is_sunlit = dot(frame.light_direction, normal) > 0.0;
    return FacadePoint(in.facade_uv, filter_width, clamp(view * DEPTH, vec2f(-0.3), vec2f(0.3)), sun * (DEPTH * f32(is_sunlit)));
}

// A surface of which some or all is glass or polished metal.
fn glazed_surface(in: Varyings, facade: FacadeSurface, normal: vec3f, filter_width: vec2f) -> SolidSurface {
    let material = in.material.x;
    let has_room = has_shaded_windows(material) || (material == MATERIAL_GLASS && in.facade_uv.x >= 1.0);
    var behind = Interior(facade.albedo, vec3f(0.0));
    var pane_normal = normal;
    if has_room {
        behind = window_interior(in.material.y, material == MATERIAL_GLASS, in.facade_uv, filter_width, in.position, normal);
        behind.albedo = (behind.albedo + facade.albedo * 0.4) * (1.0 - 0.6 * facade.shadow);
    }
    if QUALITY > LOW && has_room {
        // Each pane is tilted a little at random, so that it reflects its own piece of the sky.
        let pane = floor(in.facade_uv);
        let tilt = vec3f(pixel_noise(pane * 7.0), pixel_noise(pane * 13.0), pixel_noise(pane.yx * 11.0)) - 0.5;
        pane_normal += tilt * 0.04 * saturate(1.0 - max(filter_width.x, filter_width.y));
    }
    let reflectance = coat_reflectance(in.position, normal, select(select(0.17, 0.06, is_shop_window(in.material.y, in.facade_uv)), 0.04, material == MATERIAL_METAL));
    let albedo = mix(facade.albedo, behind.albedo * (1.0 - reflectance), facade.glass);
    let emission = behind.emission * ((1.0 - reflectance) * facade.glass);
    return SolidSurface(MODEL_SOLID, albedo, pane_normal, facade.glass, emission, reflectance * facade.glass);
}

// The tilt (xyz) and the brightness (w) of the uppermost leaf at a point of a hedge. Three layers of leaves, each on a
// grid of its own, lie over a dark inside. The pattern fades to its mean as the leaves get smaller than a pixel.
fn hedge_leaves(position_m: vec2f, filter_width_m: f32) -> vec4f {
    const LEAVES_PER_M = 14.0;
    let strength = saturate(1.6 - filter_width_m * LEAVES_PER_M * 2.0);
    var leaf = vec4f(0.0, 0.0, 0.0, 0.22);
    for (var layer = 0u; layer < 3u && strength > 0.0; layer++) {
        let grid = rotate_2d(position_m, vec2f(cos(f32(layer) * 1.1), sin(f32(layer) * 1.1))) * LEAVES_PER_M;
        let cell = bitcast<vec2u>(vec2i(floor(grid)));
        let random = unpack4x8unorm(strong_hash_u32(cell.x * 7919u + cell.y * 104729u + layer)) - 0.5;
        let local = rotate_2d(fract(grid) - 0.5 - random.xy * 0.15, normalize(random.zw + 1e-3));
        if abs(local.y) < 0.31 - 1.35 * local.x * local.x {
            leaf = vec4f(random.wxy * 1.5, (0.75 + 0.35 * f32(layer)) * (1.0 + random.z * 0.6 + local.x * 0.5));
        }
    }
    return mix(vec4f(0.0, 0.0, 0.0, 0.92), leaf, strength);
}

fn gbuffer_texel(in: Varyings) -> vec4u {
    let normal = normalize(in.normal);
    let material = in.material.x;
    let filter_width = max(fwidth(vec3f(in.facade_uv, in.position.z)), vec3f(1e-3));
    // One planar projection serves walls, roofs and hedges alike, because the pattern is too faint for stretching to
    // show.
    let fine = in.position + frame.camera_fine;
    let planar_uv =
        select(fine.xy, vec2f(select(fine.x, fine.y, abs(normal.x) > abs(normal.y)), fine.z), abs(normal.z) < 0.6);
    let pattern = sample_ground_patterns(planar_uv * (20.0 / FINE_PERIOD_M));
    let planar_width = max(fwidth(planar_uv), vec2f(1e-4));
    // Rain stains walls in vertical streaks, and flat roofs in patches.
    var stains = vec4f(0.0);
    if QUALITY > LOW {
        stains = sample_ground_patterns(planar_uv * select(vec2f(5.0), vec2f(17.0, 2.0), abs(normal.z) < 0.6)
            / FINE_PERIOD_M);
    }

    var surface = matt_surface(MODEL_SOLID, vec3f(0.0), normal);
    if material == MATERIAL_LAMPLIT || material == MATERIAL_HEAD_LAMP {
        surface.emission = in.albedo * select(1.25 + pattern.a * 0.35, 9.0, material == MATERIAL_HEAD_LAMP);
    } else if material == MATERIAL_SIGN {
        surface.albedo = in.albedo;
        surface.emission = in.albedo * (2.2 * frame.night);
    } else if material == MATERIAL_FOLIAGE {
        let leaf = hedge_leaves(planar_uv, max(planar_width.x, planar_width.y));
        let albedo = in.albedo * (0.72 + pattern.g * 0.7 + pattern.a * 0.4) * mix(vec3f(1.0), vec3f(1.12, 1.0, 0.8), leaf.y) * leaf.w;
        surface = matt_surface(MODEL_HEDGE, albedo, normal + pattern.grb * vec3f(1.4, 1.4, 0.6) + leaf.xyz);
    } else {
        var facade = flat_facade(
            in.albedo * (0.9 + pattern.a * 0.3 + pattern.r * 0.14 + pattern.b * 0.12 + stains.a * 0.6 + stains.g * 0.3),
            f32(material == MATERIAL_GLASS || material == MATERIAL_METAL),
        );
        // Soot and algae gather in patches, and take the colour out of what they cover.
        let grime = smoothstep(0.04, 0.24, stains.r * 0.9 + pattern.a * 0.5 - stains.a * 0.5) * (1.0 - facade.glass);
        facade.albedo = mix(facade.albedo, luminance(facade.albedo) * vec3f(0.66, 0.64, 0.56), 0.42 * grime);
        if material == MATERIAL_ROOFING {
            // The courses are level, and each tile is a shallow roll whose lower edge stands on the course below.
            let along_eaves = normalize(vec2f(-normal.y, normal.x) + 1e-6);
            let per_m = vec2f(4.0, 3.0 / max(length(normal.xy), 0.2));
            let tiles = vec2f(dot(fine.xy, along_eaves), fine.z) * per_m;
            let widths = vec2f(max(planar_width.x, planar_width.y), filter_width.z) * per_m;
            let laid = running_bond(tiles, vec2f(0.1, 0.2), widths) * step(normal.z, 0.99);
            let roll = sin(6.2832 * (tiles.x + 0.5 * floor(tiles.y))) * saturate(1.0 - 2.5 * widths.x) * step(normal.z, 0.99);
            surface.normal = normalize(normal + vec3f(along_eaves * (0.3 * roll), 0.0));
            facade.albedo *= (1.02 + pattern.g * 0.3 + stains.a * 0.5 + 0.4 * laid.y) * (1.0 - 0.5 * laid.x);
            let moss = smoothstep(0.04, 0.22, stains.r + pattern.r * 0.4 + 0.05 * normal.y);
            facade.albedo = mix(facade.albedo, vec3f(0.075, 0.075, 0.05), 0.45 * moss);
        } else if material == MATERIAL_BRICK || material == MATERIAL_BRICK_WINDOWS {
            let per_m = vec2f(4.5, 13.0);
            let bricks = running_bond(planar_uv * per_m, vec2f(0.05, 0.15), planar_width * per_m);
            facade.albedo = mix(facade.albedo * (0.9 + 0.6 * bricks.y), vec3f(0.27, 0.255, 0.23), bricks.x * 0.8);
        } else if material == MATERIAL_PAVING {
            let per_m = vec2f(4.0, 6.0);
            let stones = running_bond(planar_uv * per_m, vec2f(0.04, 0.06), planar_width * per_m);
            facade.albedo *= (0.95 + 0.3 * stones.y) * (1.0 - 0.5 * stones.x);
        } else if material == MATERIAL_BOARDS {
            let boards = running_bond(vec2f(planar_uv.x * 7.0, 0.5), vec2f(0.09, 0.0), vec2f(planar_width.x * 7.0, 1e-3));
            facade.albedo *= (1.0 + 0.4 * boards.y) * (1.0 - 0.7 * boards.x);
        } else if material == MATERIAL_LOUVRES {
            facade.albedo *= louvre_shade(fine.z, filter_width.z);
        }
        if has_shaded_windows(material) {
            let at = facade_point(in, normal, filter_width.xy);
            if material == MATERIAL_WINDOW {
                facade = shade_window(at, in.material.y, MODELLED_OPENING, SILL_ALBEDO * 1.25);
            } else {
                facade = shade_facade(facade.albedo, material, in.material.y, at);
            }
            // A point in the shadow of the wall's own relief is turned edge on to the sun, and so keeps its skylight.
            let tilted = normalize(normal + vec3f(vec2f(-normal.y, normal.x) * facade.tilt.x, facade.tilt.y));
            surface.normal = tilted - frame.light_direction * (0.97 * facade.shadow * saturate(dot(tilted, frame.light_direction)));
        }
        surface.albedo = facade.albedo;
        if facade.glass > 0.0 {
            surface = glazed_surface(in, facade, normalize(mix(surface.normal, normal, saturate(facade.glass * 2.0))), filter_width.xy);
        }
    }
    return pack_solid(surface);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4u {
    return gbuffer_texel(in);
}

@fragment
fn fading_fragment(in: Varyings) -> @location(0) vec4u {
    let texel = gbuffer_texel(in);
    if road_opacity(in.position) <= temporal_noise(in.clip.xy) {
        discard;
    }
    return texel;
}
