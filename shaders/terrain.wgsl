// Chunks of land. A vertex's place follows from its index, and all else is read from the atlas: see src/terrain/mesh.rs.
// Uses: ground, water

// As in src/terrain/chunk.rs, indices.rs, mesh.rs and bore.rs.
const SIDE = 65u;
const HEM = 8192u;
const WIDEST_THREAD = 1.25;
const BORE_HEIGHT_M = 4.78;
// As in src/render/terrain/mod.rs.
const SKIRT_QUADS = 3.0;
const NO_SLOT = 65535u;
// Under deeper water the bed is plain.
const OPAQUE_DEPTH_M = 3.0;

// Mirrors src/render/terrain/store.rs.
struct Land {
    altitude_m: f32,
    sea_level_m: f32,
    shows_biomes: f32,
    shows_levels: f32,
}

@group(1) @binding(0) var heights: texture_2d<f32>;
@group(1) @binding(1) var shapes: texture_2d<f32>;
@group(1) @binding(2) var growth: texture_2d<f32>;
@group(1) @binding(3) var climates: texture_2d<f32>;
@group(1) @binding(4) var covers: texture_2d<f32>;
@group(1) @binding(5) var bores: texture_2d<f32>;
@group(1) @binding(8) var<uniform> land: Land;

struct Vertex {
    @builtin(vertex_index) index: u32,
    // The chunk's corner, and the spacing of its vertices.
    @location(0) placement: vec4f,
    // The slope, offset and least value of the morph, and the stride.
    @location(1) morphing: vec4f,
    // Its own, then its quarter of its parent's.
    @location(2) slots: vec4u,
    @location(3) covers: vec4u,
    // Their slot and their number.
    @location(4) bores: vec4u,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // In vertices from the chunk's corner, and how far it has morphed.
    @location(1) grid: vec3f,
    @location(2) climate: vec4f,
    @location(3) @interpolate(flat, either) slots: vec4u,
    @location(4) @interpolate(flat, either) covers: vec4u,
    @location(5) @interpolate(flat, either) bores: vec4u,
    // The spacing of its vertices, and the stride.
    @location(6) @interpolate(flat, either) steps: vec2f,
}

struct Placed {
    position: vec3f,
    grid: vec2u,
    morph: f32,
}

fn place_vertex(vertex: Vertex) -> Placed {
    let index = vertex.index % HEM;
    let grid = vec2u(index % SIDE, index / SIDE);
    let plan = vertex.placement.xy + vec2f(grid) * vertex.placement.w;
    let morph = clamp(length(vec3f(plan, land.altitude_m)) * vertex.morphing.x + vertex.morphing.y, vertex.morphing.z, 1.0);
    var height_m = textureLoad(heights, vertex.slots.xy + grid, 0).r;
    if morph > 0.0 {
        // It lies on a vertex of the parent, or half way along an edge.
        let ends_m = textureLoad(heights, vertex.slots.zw + grid / 2u, 0).r + textureLoad(heights, vertex.slots.zw + (grid + 1u) / 2u, 0).r;
        height_m = mix(height_m, ends_m / 2.0, morph);
    }
    let drop_m = f32(vertex.index / HEM) * SKIRT_QUADS * vertex.placement.w;
    return Placed(vec3f(plan, vertex.placement.z + height_m - drop_m), grid, morph);
}

fn read(atlas: texture_2d<f32>, slot: vec2u, texel: vec2f) -> vec4f {
    return textureSampleLevel(atlas, tiling, (vec2f(slot) + texel + 0.5) / vec2f(textureDimensions(atlas)), 0.0);
}

fn read_morphed(atlas: texture_2d<f32>, slots: vec4u, texel: vec2f, morph: f32) -> vec4f {
    var own = vec4f(0.0);
    var parent = vec4f(0.0);
    if slots.x != NO_SLOT {
        own = read(atlas, slots.xy, texel);
    }
    if morph > 0.0 && slots.z != NO_SLOT {
        parent = read(atlas, slots.zw, texel / 2.0);
    }
    return mix(own, parent, morph);
}

@vertex
fn vertex(vertex: Vertex) -> Fragment {
    let placed = place_vertex(vertex);
    var climate = vec4f(0.0);
    if QUALITY == LOW {
        climate = read_morphed(climates, vertex.slots, vec2f(placed.grid), placed.morph);
    }
    let clip = frame.clip_from_near * vec4f(placed.position, 1.0);
    let steps = vec2f(vertex.placement.w, vertex.morphing.w);
    return Fragment(clip, placed.position, vec3f(vec2f(placed.grid), placed.morph), climate, vertex.slots, vertex.covers, vertex.bores, steps);
}

@vertex
fn cast_shadow(vertex: Vertex) -> @builtin(position) vec4f {
    return cascade_from_near * vec4f(place_vertex(vertex).position, 1.0);
}

// How much of this pixel the edges of the triangles cover.
fn wire(grid: vec2f) -> f32 {
    let lines = vec3f(grid, grid.x - grid.y);
    let per_pixel = max(fwidth(lines), vec3f(1e-5));
    // Lines too close to tell apart fade, before they make moiré.
    let cover = saturate(1.0 - abs(fract(lines + 0.5) - 0.5) / per_pixel) * (1.0 - smoothstep(vec3f(0.15), vec3f(0.45), per_pixel));
    return max(cover.x, max(cover.y, cover.z * 0.6));
}

// `local` is from the chunk's corner at height zero.
fn is_in_a_tunnel(local: vec3f, slot: vec4u) -> bool {
    for (var index = 0u; index < slot.z; index++) {
        let start = textureLoad(bores, slot.xy + vec2u(2u * index, 0u), 0);
        let run = textureLoad(bores, slot.xy + vec2u(2u * index + 1u, 0u), 0).xyz - start.xyz;
        let share = dot(local.xy - start.xy, run.xy) / dot(run.xy, run.xy);
        let offset = local - start.xyz - run * share;
        if share == saturate(share) && length(offset.xy) < start.w && offset.z > 0.0 && offset.z < BORE_HEIGHT_M {
            return true;
        }
    }
    return false;
}

// The share of a pixel that a river too narrow for the grid covers. All three are in quads.
fn thread_cover(aside: f32, half_width: f32, pixel: f32) -> f32 {
    let ends = clamp(aside + vec2f(-0.5, 0.5) * pixel, vec2f(-half_width), vec2f(half_width));
    return (ends.y - ends.x) / pixel;
}

fn level_ink(level: f32) -> vec3f {
    return 0.2 + 0.19 * cos(level * 1.9 + vec3f(0.0, 2.1, 4.2));
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let place = Footprint(in.position, dpdx(in.position), dpdy(in.position));
    // With multisampling, a pixel's middle may lie outside the chunk.
    let grid = clamp(in.grid.xy, vec2f(0.0), vec2f(f32(SIDE - 1u)));
    let morph = saturate(in.grid.z);
    let pixel_quads = sqrt(length(place.across.xy) * length(place.down.xy)) / in.steps.x + 1e-3;
    var shape = read(shapes, in.slots.xy, grid);
    var grown = read(growth, in.slots.xy, grid);
    var thread = thread_cover(shape.a, grown.a * WIDEST_THREAD, pixel_quads);
    if morph > 0.0 {
        let parent_shape = read(shapes, in.slots.zw, grid / 2.0);
        let parent_grown = read(growth, in.slots.zw, grid / 2.0);
        thread = mix(thread, thread_cover(parent_shape.a, parent_grown.a * WIDEST_THREAD, pixel_quads / 2.0), morph);
        shape = mix(shape, parent_shape, morph);
        grown = mix(grown, parent_grown, morph);
    }
    var climate = in.climate;
    if QUALITY > LOW {
        climate = read_morphed(climates, in.slots, grid, morph);
    }
    let cover = read_morphed(covers, in.covers, grid * 2.0, morph);
    let normal = vec3f(shape.xy, sqrt(saturate(1.0 - dot(shape.xy, shape.xy))));
    let height_m = frame.eye_height_m + in.position.z;
    let coastal = ramp(6.0, 3.0, height_m - land.sea_level_m) * ramp(-2.5, -1.0, height_m - land.sea_level_m + min(shape.b, 0.0));
    var site = Site(normal, shape.b, grown.r, grown.g, grown.b, climate.r, climate.g, climate.b, climate.a, coastal, cover);

    // Magnified, the edges of water are sharpened to a pixel.
    let mapped = saturate((cover.g - 0.5) / clamp(2.8 * pixel_quads, 0.03, 1.0) + 0.5);
    let wet = max(max(saturate(shape.b / (fwidth(shape.b) + 0.04)), mapped), thread);
    let grain = grain_at(place);
    let biomes = biomes_at(site, grain);
    let sun_share = sunshine(in.position, normal);
    var bed = mix(rock_colour(0.3), sand_colour(0.0), coastal) * (0.58 + grain.field.g * 0.5 + grain.region.g * 0.4);
    var radiance = vec3f(0.0);
    if shape.b < OPAQUE_DEPTH_M && mapped < 1.0 {
        var surface = ground_surface(place, site, grain, biomes);
        surface.albedo = mix(surface.albedo, biome_ink(site, biomes), land.shows_biomes);
        radiance = surface.albedo * (irradiance(surface.normal, sun_share) + lamplight(in.position, surface.normal));
        bed = mix(surface.albedo, bed, ramp(0.0, OPAQUE_DEPTH_M, shape.b));
    }
    if wet > 0.0 {
        // Waves scour the foot of a beach.
        site.depth_m = max(shape.b * (1.0 + 7.0 * coastal / (2.0 + abs(shape.b))), max(mapped * 5.0, thread * 2.5));
        radiance = mix(radiance, water(place, site, grain, bed, sun_share), wet);
    }
    if land.shows_levels > 0.0 {
        let level = log2(in.steps.x);
        radiance = mix(level_ink(level), level_ink(level + 1.0), morph) * irradiance(normal, 1.0);
    }
    if frame.wireframe > 0.0 {
        // Every fourth line lasts longer, and keeps the shape of distant land.
        let lines = in.grid.xy / in.steps.y;
        radiance = mix(radiance * 0.25, vec3f(0.35, 0.95, 1.2), max(wire(lines) * 0.45, wire(lines / 4.0) * 0.6));
    }
    if is_in_a_tunnel(vec3f(in.grid.xy * in.steps.x, height_m), in.bores) {
        discard;
    }
    return to_screen(through_haze(radiance, in.position), in.clip.xy);
}
