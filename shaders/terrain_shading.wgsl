// Evaluates the terrain's material and lights it, once for each pixel however small the triangles are.
// Uses: chunk, fullscreen, gbuffer, ground, water

// The greatest half width of a river that is too narrow for the grid, in quads. src/terrain has the same value.
const MAX_NARROW_RIVER_QUADS = 1.25;
// The atlas position of a texture that a chunk does not have. src/render/passes/terrain.rs has the same value.
const NO_SLOT = 65535u;
// src/render/resources/chunks.rs has the same value.
const CHUNK_TABLE_WIDTH = 256u;
// Under water deeper than this, the bed is a plain colour and the ground's material is not evaluated.
const OPAQUE_DEPTH_M = 3.0;

// The normal's x and y (rg), the water's depth in metres (b), and the signed offset from a narrow river in quads (a).
@group(1) @binding(1) var normal_and_water_atlas: texture_2d<f32>;
// The weights of woods (r), damp (g) and scree (b), and the half width of a narrow river (a).
@group(1) @binding(2) var vegetation_atlas: texture_2d<f32>;
// The aridity (r), the warmth (g), the altitude (b), and how far the land is cleared (a).
@group(1) @binding(3) var climate_atlas: texture_2d<f32>;
@group(1) @binding(4) var cover_atlas: texture_2d<f32>;
// A texel for each drawn chunk, with its atlas positions: of its surface and its parent's, then of their land cover.
@group(1) @binding(5) var chunk_table: texture_2d<u32>;

fn unpack_slots(words: vec2u) -> vec4u {
    return (words.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xFFFFu);
}

fn sample_slot(atlas: texture_2d<f32>, slot: vec2u, texel: vec2f) -> vec4f {
    return textureSampleLevel(atlas, clamp_sampler, (vec2f(slot) + texel + 0.5) / vec2f(textureDimensions(atlas)), 0.0);
}

// Samples a chunk's slot and its parent's, and blends them by the morph factor. A missing slot counts as zero.
fn sample_morphed(atlas: texture_2d<f32>, slots: vec4u, texel: vec2f, morph: f32) -> vec4f {
    var own = vec4f(0.0);
    var parent = vec4f(0.0);
    if slots.x != NO_SLOT {
        own = sample_slot(atlas, slots.xy, texel);
    }
    if morph > 0.0 && slots.z != NO_SLOT {
        parent = sample_slot(atlas, slots.zw, texel / 2.0);
    }
    return mix(own, parent, morph);
}

// The fraction of this pixel that the edges of the triangles cover.
fn wireframe_coverage(grid: vec2f, derivatives: mat2x2f) -> f32 {
    let lines = vec3f(grid, grid.x - grid.y);
    let per_pixel = abs(vec3f(derivatives[0], derivatives[0].x - derivatives[0].y))
        + abs(vec3f(derivatives[1], derivatives[1].x - derivatives[1].y)) + 1e-5;
    // Lines that are too close to tell apart fade out, before they can make moiré.
    let cover = saturate(1.0 - abs(fract(lines + 0.5) - 0.5) / per_pixel)
        * (1.0 - smoothstep(vec3f(0.15), vec3f(0.45), per_pixel));
    return max(cover.x, max(cover.y, cover.z * 0.6));
}

// The fraction of a pixel that is covered by a river too narrow for the grid. All three arguments are in quads.
fn narrow_river_coverage(offset: f32, half_width: f32, filter_width: f32) -> f32 {
    let ends = clamp(offset + vec2f(-0.5, 0.5) * filter_width, vec2f(-half_width), vec2f(half_width));
    return (ends.y - ends.x) / filter_width;
}

// Tints the land as a chessboard of resident chunks, each with a border. Unlike lines, a tint lies on the ground.
fn with_chunk_tint(radiance: vec3f, light: vec3f, grid: vec2f, derivatives: mat2x2f, is_odd: bool) -> vec3f {
    let to_edge_px = min(grid, CHUNK_QUADS - grid) / (abs(derivatives[0]) + abs(derivatives[1]) + 1e-5);
    let border = saturate(1.3 - min(to_edge_px.x, to_edge_px.y));
    let tint = select(vec3f(0.07, 0.42, 0.14), vec3f(0.012, 0.09, 0.035), is_odd);
    return mix(radiance, mix(tint, vec3f(0.1, 0.85, 0.22), border) * light, 0.6 + 0.3 * border);
}

fn level_debug_colour(level: f32) -> vec3f {
    return 0.2 + 0.19 * cos(level * 1.9 + vec3f(0.0, 2.1, 4.2));
}

// How far the position moves over a plane when the view ray changes by `ray_step`.
fn step_over_plane(pixel: GBufferPixel, normal: vec3f, ray: vec3f, ray_step: vec3f) -> vec3f {
    return (ray_step - ray * (dot(ray_step, normal) / min(dot(ray, normal), -2e-3))) * (NEAR_PLANE_M / pixel.depth);
}

fn with_debug_views(lit: vec3f, point: TerrainPoint, normal: vec3f, derivatives: mat2x2f) -> vec3f {
    let grid = point.uv * CHUNK_QUADS;
    var radiance = lit;
    if terrain.shows_levels > 0.0 {
        let level = log2(point.spacing_m);
        radiance = mix(level_debug_colour(level), level_debug_colour(level + 1.0), point.morph)
            * irradiance(normal, vec2f(1.0));
    }
    if terrain.shows_chunks > 0.0 {
        radiance =
            with_chunk_tint(radiance, irradiance(normal, vec2f(0.7, 1.0)), grid, derivatives, point.parity == 1u);
    }
    if frame.shows_wireframe > 0.0 {
        // Every fourth line stays visible farther off, so that distant terrain keeps its shape.
        let scales = vec2f(1.0, 0.25) / f32(point.stride);
        let lines = max(
            wireframe_coverage(grid * scales.x, derivatives * scales.x) * 0.45,
            wireframe_coverage(grid * scales.y, derivatives * scales.y) * 0.6,
        );
        radiance = mix(radiance * 0.25, vec3f(0.35, 0.95, 1.2), lines);
    }
    return radiance;
}

@fragment
fn fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    let stored = read_gbuffer(in.clip.xy, in.ray);
    let point = unpack_terrain(stored.texel);
    let slots = textureLoad(
        chunk_table, vec2i(vec2u(point.chunk & (CHUNK_TABLE_WIDTH - 1u), point.chunk / CHUNK_TABLE_WIDTH)), 0,
    );
    let surface_slots = unpack_slots(slots.xy);
    let ddx = step_over_plane(stored, point.normal, in.ray, frame.ray_from_ndc[0].xyz * (2.0 / frame.render_size.x));
    let ddy = step_over_plane(stored, point.normal, in.ray, frame.ray_from_ndc[1].xyz * (2.0 / frame.render_size.y));
    let squared_sides = vec2f(dot(ddx, ddx), dot(ddy, ddy));
    let pixel =
        PixelFootprint(stored.position, pattern_mip_level(squared_sides), sqrt(max(squared_sides.x, squared_sides.y)));
    let grid = point.uv * CHUNK_QUADS;
    let morph = point.morph;
    let pixel_quads = sqrt(length(ddx.xy) * length(ddy.xy)) / point.spacing_m + 1e-3;
    var normal_and_water = sample_slot(normal_and_water_atlas, surface_slots.xy, grid);
    var vegetation = sample_slot(vegetation_atlas, surface_slots.xy, grid);
    var narrow_river = narrow_river_coverage(normal_and_water.a, vegetation.a * MAX_NARROW_RIVER_QUADS, pixel_quads);
    if morph > 0.0 {
        let parent_normal_and_water = sample_slot(normal_and_water_atlas, surface_slots.zw, grid / 2.0);
        let parent_vegetation = sample_slot(vegetation_atlas, surface_slots.zw, grid / 2.0);
        narrow_river = mix(
            narrow_river,
            narrow_river_coverage(
                parent_normal_and_water.a, parent_vegetation.a * MAX_NARROW_RIVER_QUADS, pixel_quads / 2.0,
            ),
            morph,
        );
        normal_and_water = mix(normal_and_water, parent_normal_and_water, morph);
        vegetation = mix(vegetation, parent_vegetation, morph);
    }
    let climate = sample_morphed(climate_atlas, surface_slots, grid, morph);
    let cover = sample_morphed(cover_atlas, unpack_slots(slots.zw), grid * 2.0, morph) * road_opacity(pixel.position);
    let normal = vec3f(normal_and_water.xy, sqrt(saturate(1.0 - dot(normal_and_water.xy, normal_and_water.xy))));
    let height_m = frame.camera_height_m + pixel.position.z;
    let coastal = ramp(6.0, 3.0, height_m - terrain.sea_level_m)
        * ramp(-2.5, -1.0, height_m - terrain.sea_level_m + min(normal_and_water.b, 0.0));
    var site = GroundSite(
        normal,
        normal_and_water.b,
        vegetation.r,
        vegetation.g,
        vegetation.b,
        climate.r,
        climate.g,
        climate.b,
        climate.a,
        coastal,
        cover,
    );

    // Where the textures are magnified, the edges of water are sharpened to the width of a pixel.
    let mapped_water = saturate((cover.g - 0.5) / clamp(2.8 * pixel_quads, 0.03, 1.0) + 0.5);
    let shallows_m = 0.04 + 0.02 * sqrt(min(squared_sides.x, squared_sides.y));
    let water_coverage =
        max(max(saturate(normal_and_water.b / shallows_m), mapped_water), narrow_river);
    let noise = sample_ground_noise(pixel);
    let biomes = biome_weights(site, noise);
    let visibility = visibility_at(in.clip.xy);
    var bed = mix(rock_colour(0.3), sand_colour(0.0), coastal) * (0.58 + noise.field.g * 0.5 + noise.region.g * 0.4);
    var radiance = vec3f(0.0);
    if normal_and_water.b < OPAQUE_DEPTH_M && mapped_water < 1.0 {
        var surface = ground_surface(pixel, site, noise, biomes);
        surface.albedo = mix(surface.albedo, biome_debug_colour(site, biomes), terrain.shows_biomes);
        radiance =
            surface.albedo * (irradiance(surface.normal, visibility) + lamplight(pixel.position, surface.normal));
        bed = mix(surface.albedo, bed, ramp(0.0, OPAQUE_DEPTH_M, normal_and_water.b));
    }
    if water_coverage > 0.0 {
        // The sea deepens quickly just off a beach, as if waves had scoured it.
        site.depth_m = max(
            normal_and_water.b * (1.0 + 7.0 * coastal / (2.0 + abs(normal_and_water.b))),
            max(mapped_water * 5.0, narrow_river * 2.5),
        );
        radiance = mix(
            radiance, water_radiance(pixel, site, noise, bed, visibility, temporal_noise(in.clip.xy)), water_coverage,
        );
    }
    radiance = with_debug_views(radiance, point, normal, mat2x2f(ddx.xy, ddy.xy) * (1.0 / point.spacing_m));
    return lit_pixel(through_haze(radiance, pixel.position), stored);
}
