// The chunks of the terrain, with their water. A vertex's position in its chunk follows from its index, and everything
// else is read from the atlases of src/render/resources/chunks.rs.
// Uses: ground, water

// The vertices along each side of a chunk. src/terrain has the same values for the first four constants of this file.
const CHUNK_SIDE = 65u;
// The number that is added to a vertex's index to name the skirt vertex below it.
const SKIRT_INDEX_OFFSET = 8192u;
// The greatest half width of a river that is too narrow for the grid, in quads.
const MAX_NARROW_RIVER_QUADS = 1.25;
// The height above a tunnel's road within which the terrain is cut away.
const TUNNEL_HEIGHT_M = 4.78;
// The depth of a chunk's skirt in quad widths. src/render/passes/terrain.rs has the same value, and the same NO_SLOT.
const SKIRT_QUADS = 3.0;
const NO_SLOT = 65535u;
// Under water deeper than this, the bed is a plain colour and the ground's material is not evaluated.
const OPAQUE_DEPTH_M = 3.0;

struct TerrainUniforms {
    // The camera's height above the ground, by which levels of detail are chosen.
    camera_altitude_m: f32,
    sea_level_m: f32,
    // This flag is 1 if the biome debug view is on, and 0 otherwise.
    shows_biomes: f32,
    // This flag is 1 if the level-of-detail debug view is on, and 0 otherwise.
    shows_levels: f32,
    // The camera-relative place that levels of detail are chosen for. It is zero unless streaming is frozen.
    viewpoint: vec2f,
    // This flag is 1 if the chunk debug view is on, and 0 otherwise.
    shows_chunks: f32,
    padding: f32,
}

@group(1) @binding(0) var height_atlas: texture_2d<f32>;
// The normal's x and y (rg), the water's depth in metres (b), and the signed offset from a narrow river in quads (a).
@group(1) @binding(1) var normal_and_water_atlas: texture_2d<f32>;
// The weights of woods (r), damp (g) and scree (b), and the half width of a narrow river (a).
@group(1) @binding(2) var vegetation_atlas: texture_2d<f32>;
// The aridity (r), the warmth (g), the altitude (b), and how far the land is cleared (a).
@group(1) @binding(3) var climate_atlas: texture_2d<f32>;
@group(1) @binding(4) var cover_atlas: texture_2d<f32>;
@group(1) @binding(5) var tunnel_atlas: texture_2d<f32>;
@group(1) @binding(8) var<uniform> terrain: TerrainUniforms;

struct ChunkVertex {
    @builtin(vertex_index) index: u32,
    // The chunk's south-west corner (xyz) and the spacing of its vertices (w).
    @location(0) placement: vec4f,
    // The slope (x), the offset (y) and the minimum (z) of the morph factor, and the vertex stride (w).
    @location(1) morphing: vec4f,
    // The atlas positions of the chunk's own slot (xy), and of the quarter of its parent's slot that it covers (zw).
    @location(2) surface_slots: vec4u,
    @location(3) cover_slots: vec4u,
    // The atlas position of the chunk's tunnel segments (xy), their number (z), and its colour on a chessboard (w).
    @location(4) tunnels: vec4u,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // The offset from the chunk's corner in quads (xy), and the morph factor (z).
    @location(1) grid: vec3f,
    @location(2) climate: vec4f,
    @location(3) @interpolate(flat, either) surface_slots: vec4u,
    @location(4) @interpolate(flat, either) cover_slots: vec4u,
    @location(5) @interpolate(flat, either) tunnels: vec4u,
    // The spacing of the chunk's vertices (x) and the vertex stride (y).
    @location(6) @interpolate(flat, either) spacing_and_stride: vec2f,
}

struct PlacedVertex {
    position: vec3f,
    grid: vec2u,
    morph: f32,
}

fn place_vertex(vertex: ChunkVertex) -> PlacedVertex {
    let index = vertex.index % SKIRT_INDEX_OFFSET;
    let grid = vec2u(index % CHUNK_SIDE, index / CHUNK_SIDE);
    let horizontal = vertex.placement.xy + vec2f(grid) * vertex.placement.w;
    let morph = clamp(
        length(vec3f(horizontal - terrain.viewpoint, terrain.camera_altitude_m)) * vertex.morphing.x + vertex.morphing.y,
        vertex.morphing.z,
        1.0,
    );
    var height_m = textureLoad(height_atlas, vec2i(vertex.surface_slots.xy + grid), 0).r;
    if morph > 0.0 {
        // The vertex lies either on a vertex of the parent or half way along one of the parent's edges.
        let edge_ends_m = textureLoad(height_atlas, vec2i(vertex.surface_slots.zw + grid / 2u), 0).r
            + textureLoad(height_atlas, vec2i(vertex.surface_slots.zw + (grid + 1u) / 2u), 0).r;
        height_m = mix(height_m, edge_ends_m / 2.0, morph);
    }
    let drop_m = f32(vertex.index / SKIRT_INDEX_OFFSET) * SKIRT_QUADS * vertex.placement.w;
    return PlacedVertex(vec3f(horizontal, vertex.placement.z + height_m - drop_m), grid, morph);
}

fn sample_slot(atlas: texture_2d<f32>, slot: vec2u, texel: vec2f) -> vec4f {
    // An anisotropic sampler would reach into the next slot.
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

@vertex
fn vertex(vertex: ChunkVertex) -> Varyings {
    let placed = place_vertex(vertex);
    var climate = vec4f(0.0);
    if QUALITY == LOW {
        climate = sample_morphed(climate_atlas, vertex.surface_slots, vec2f(placed.grid), placed.morph);
    }
    let clip = frame.clip_from_world * vec4f(placed.position, 1.0);
    let spacing_and_stride = vec2f(vertex.placement.w, vertex.morphing.w);
    return Varyings(
        clip,
        placed.position,
        vec3f(vec2f(placed.grid), placed.morph),
        climate,
        vertex.surface_slots,
        vertex.cover_slots,
        vertex.tunnels,
        spacing_and_stride,
    );
}

@vertex
fn shadow_vertex(vertex: ChunkVertex) -> @builtin(position) vec4f {
    return cascade_from_world * vec4f(place_vertex(vertex).position, 1.0);
}

// The fraction of this pixel that the edges of the triangles cover.
fn wireframe_coverage(grid: vec2f) -> f32 {
    let lines = vec3f(grid, grid.x - grid.y);
    let per_pixel = max(fwidth(lines), vec3f(1e-5));
    // Lines that are too close to tell apart fade out, before they can make moiré.
    let cover = saturate(1.0 - abs(fract(lines + 0.5) - 0.5) / per_pixel)
        * (1.0 - smoothstep(vec3f(0.15), vec3f(0.45), per_pixel));
    return max(cover.x, max(cover.y, cover.z * 0.6));
}

// Whether a point lies inside one of the chunk's tunnel segments. `local` is relative to the chunk's corner at height
// zero.
fn is_in_a_tunnel(local: vec3f, slot: vec4u) -> bool {
    for (var index = 0u; index < slot.z; index++) {
        let start = textureLoad(tunnel_atlas, vec2i(slot.xy + vec2u(2u * index, 0u)), 0);
        let axis = textureLoad(tunnel_atlas, vec2i(slot.xy + vec2u(2u * index + 1u, 0u)), 0).xyz - start.xyz;
        let fraction = dot(local.xy - start.xy, axis.xy) / dot(axis.xy, axis.xy);
        let offset = local - start.xyz - axis * fraction;
        if fraction == saturate(fraction) && length(offset.xy) < start.w && offset.z > 0.0
            && offset.z < TUNNEL_HEIGHT_M {
            return true;
        }
    }
    return false;
}

// The fraction of a pixel that is covered by a river too narrow for the grid. All three arguments are in quads.
fn narrow_river_coverage(offset: f32, half_width: f32, filter_width: f32) -> f32 {
    let ends = clamp(offset + vec2f(-0.5, 0.5) * filter_width, vec2f(-half_width), vec2f(half_width));
    return (ends.y - ends.x) / filter_width;
}

// Tints the land as a chessboard of resident chunks, each with a border. Unlike lines, a tint lies on the ground.
fn with_chunk_tint(radiance: vec3f, light: vec3f, grid: vec2f, is_odd: bool) -> vec3f {
    let to_edge_px = min(grid, f32(CHUNK_SIDE - 1u) - grid) / max(fwidth(grid), vec2f(1e-5));
    let border = saturate(1.3 - min(to_edge_px.x, to_edge_px.y));
    let tint = select(vec3f(0.07, 0.42, 0.14), vec3f(0.012, 0.09, 0.035), is_odd);
    return mix(radiance, mix(tint, vec3f(0.1, 0.85, 0.22), border) * light, 0.6 + 0.3 * border);
}

fn level_debug_colour(level: f32) -> vec3f {
    return 0.2 + 0.19 * cos(level * 1.9 + vec3f(0.0, 2.1, 4.2));
}

fn shade(in: Varyings) -> vec4f {
    let pixel = PixelFootprint(in.position, dpdx(in.position), dpdy(in.position));
    // With MSAA a pixel's centre may lie outside the chunk, so the grid position is clamped.
    let grid = clamp(in.grid.xy, vec2f(0.0), vec2f(f32(CHUNK_SIDE - 1u)));
    let morph = saturate(in.grid.z);
    let pixel_quads = sqrt(length(pixel.ddx.xy) * length(pixel.ddy.xy)) / in.spacing_and_stride.x + 1e-3;
    var normal_and_water = sample_slot(normal_and_water_atlas, in.surface_slots.xy, grid);
    var vegetation = sample_slot(vegetation_atlas, in.surface_slots.xy, grid);
    var narrow_river = narrow_river_coverage(normal_and_water.a, vegetation.a * MAX_NARROW_RIVER_QUADS, pixel_quads);
    if morph > 0.0 {
        let parent_normal_and_water = sample_slot(normal_and_water_atlas, in.surface_slots.zw, grid / 2.0);
        let parent_vegetation = sample_slot(vegetation_atlas, in.surface_slots.zw, grid / 2.0);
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
    var climate = in.climate;
    if QUALITY > LOW {
        climate = sample_morphed(climate_atlas, in.surface_slots, grid, morph);
    }
    let cover = sample_morphed(cover_atlas, in.cover_slots, grid * 2.0, morph);
    let normal = vec3f(normal_and_water.xy, sqrt(saturate(1.0 - dot(normal_and_water.xy, normal_and_water.xy))));
    let height_m = frame.camera_height_m + in.position.z;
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
    let water_coverage =
        max(max(saturate(normal_and_water.b / (fwidth(normal_and_water.b) + 0.04)), mapped_water), narrow_river);
    let noise = sample_ground_noise(pixel);
    let biomes = biome_weights(site, noise);
    let sun_visibility = sun_visibility_at(in.position, normal);
    var bed = mix(rock_colour(0.3), sand_colour(0.0), coastal) * (0.58 + noise.field.g * 0.5 + noise.region.g * 0.4);
    var radiance = vec3f(0.0);
    if normal_and_water.b < OPAQUE_DEPTH_M && mapped_water < 1.0 {
        var surface = ground_surface(pixel, site, noise, biomes);
        surface.albedo = mix(surface.albedo, biome_debug_colour(site, biomes), terrain.shows_biomes);
        radiance =
            surface.albedo * (irradiance(surface.normal, sun_visibility) + lamplight(in.position, surface.normal));
        bed = mix(surface.albedo, bed, ramp(0.0, OPAQUE_DEPTH_M, normal_and_water.b));
    }
    if water_coverage > 0.0 {
        // The sea deepens quickly just off a beach, as if waves had scoured it.
        site.depth_m = max(
            normal_and_water.b * (1.0 + 7.0 * coastal / (2.0 + abs(normal_and_water.b))),
            max(mapped_water * 5.0, narrow_river * 2.5),
        );
        radiance = mix(radiance, water_radiance(pixel, site, noise, bed, sun_visibility), water_coverage);
    }
    if terrain.shows_levels > 0.0 {
        let level = log2(in.spacing_and_stride.x);
        radiance = mix(level_debug_colour(level), level_debug_colour(level + 1.0), morph) * irradiance(normal, 1.0);
    }
    if terrain.shows_chunks > 0.0 {
        radiance = with_chunk_tint(radiance, irradiance(normal, 0.7), grid, in.tunnels.w == 1u);
    }
    if frame.shows_wireframe > 0.0 {
        // Every fourth line stays visible farther off, so that distant terrain keeps its shape.
        let lines = in.grid.xy / in.spacing_and_stride.y;
        radiance = mix(
            radiance * 0.25,
            vec3f(0.35, 0.95, 1.2),
            max(wireframe_coverage(lines) * 0.45, wireframe_coverage(lines / 4.0) * 0.6),
        );
    }
    return tone_map(through_haze(radiance, in.position), in.clip.xy);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return shade(in);
}

@fragment
fn tunnel_fragment(in: Varyings) -> @location(0) vec4f {
    let colour = shade(in);
    if is_in_a_tunnel(vec3f(in.grid.xy * in.spacing_and_stride.x, frame.camera_height_m + in.position.z), in.tunnels) {
        discard;
    }
    return colour;
}
