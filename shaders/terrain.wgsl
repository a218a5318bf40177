// The chunks of the terrain. A vertex's position in its chunk follows from its index, and its height is read from an
// atlas. A fragment only records which point of which chunk it shows, and terrain_shading.wgsl does the rest.
// Uses: chunk, globals, surface

// The number that is added to a vertex's index to name the skirt vertex below it. src/terrain has the same value.
const SKIRT_INDEX_OFFSET = 8192u;
// The height above a tunnel's road within which the terrain is cut away. src/terrain has the same value.
const TUNNEL_HEIGHT_M = 4.78;
// The depth of a chunk's skirt in quad widths. src/terrain has the same value.
const SKIRT_QUADS = 3.0;

@group(1) @binding(1) var height_atlas: texture_2d<f32>;
@group(1) @binding(2) var tunnel_atlas: texture_2d<f32>;

struct ChunkVertex {
    @builtin(vertex_index) index: u32,
    // The chunk's south-west corner (xyz) and the spacing of its vertices (w).
    @location(0) placement: vec4f,
    // The slope (x), the offset (y) and the minimum (z) of the morph factor, and the vertex stride (w).
    @location(1) morphing: vec4f,
    // The atlas positions of the chunk's own slot (xy), and of the quarter of its parent's slot that it covers (zw).
    @location(2) surface_slots: vec4u,
    // The chunk's index in the chunk table (x), and its colour on a chessboard (y).
    @location(3) ids: vec2u,
    // The atlas position of the chunk's tunnel segments (xy), and their number (z).
    @location(4) tunnels: vec4u,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // The offset from the chunk's corner in quads (xy), and the morph factor (z).
    @location(1) grid: vec3f,
    // The chunk's index in the chunk table (x), its colour on a chessboard (y), and the vertex stride (z).
    @location(2) @interpolate(flat, either) ids: vec3u,
    @location(3) @interpolate(flat, either) spacing_m: f32,
    @location(4) @interpolate(flat, either) tunnels: vec4u,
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
        length(vec3f(horizontal - terrain.viewpoint, terrain.camera_altitude_m)) * vertex.morphing.x
            + vertex.morphing.y,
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

@vertex
fn vertex(vertex: ChunkVertex) -> Varyings {
    let placed = place_vertex(vertex);
    return Varyings(
        frame.clip_from_world * vec4f(placed.position, 1.0),
        placed.position,
        vec3f(vec2f(placed.grid), placed.morph),
        vec3u(vertex.ids, u32(vertex.morphing.w)),
        vertex.placement.w,
        vertex.tunnels,
    );
}

@vertex
fn shadow_vertex(vertex: ChunkVertex) -> @builtin(position) vec4f {
    return cascade_from_world * vec4f(place_vertex(vertex).position, 1.0);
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

fn gbuffer_texel(in: Varyings) -> vec4u {
    let normal = cross(dpdy(in.position), dpdx(in.position));
    let upward = normal * select(1.0, -1.0, dot(normal, in.position) > 0.0);
    return pack_terrain(
        TerrainPoint(in.ids.x, in.ids.z, in.ids.y, upward, in.grid.xy / CHUNK_QUADS, in.grid.z, in.spacing_m),
    );
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4u {
    return gbuffer_texel(in);
}

@fragment
fn tunnel_fragment(in: Varyings) -> @location(0) vec4u {
    let texel = gbuffer_texel(in);
    if is_in_a_tunnel(vec3f(in.grid.xy * in.spacing_m, frame.camera_height_m + in.position.z), in.tunnels) {
        discard;
    }
    return texel;
}
