// Chunks of land. A vertex's place follows from its index: see src/terrain/mesh.rs.
// Uses: ground, water

const SIDE = 65u;
// As in src/render/terrain.rs.
const SKIRT_QUADS = 3.0;

// As in src/terrain/landcover.rs and bore.rs.
const COVER_SIDE = 129.0;
const TREE_LINE = 0.66;
const BORE_HEIGHT_M = 4.78;

// Mirrors src/render/cover.rs.
struct Bores {
    count: vec4u,
    ends: array<array<vec4f, 2>, 63>,
}

// Wood, water, paving or sand, and garden or park.
@group(1) @binding(0) var cover_picture: texture_2d<f32>;
@group(1) @binding(1) var<uniform> bores: Bores;

struct Vertex {
    @builtin(vertex_index) index: u32,
    // Its own, then its parent's.
    @location(0) heights: vec2u,
    @location(1) normals: vec4f,
    // The chunk's corner, and the spacing of its vertices.
    @location(2) placement: vec4f,
    // The slope and offset of the morph, the height of a step, and the camera's altitude.
    @location(3) scaling: vec4f,
    // Triangles join every this many vertices.
    @location(4) stride: f32,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // In the triangles drawn, and then in vertices.
    @location(2) grid: vec4f,
    // From the chunk's corner.
    @location(3) local: vec3f,
}

fn unpack(vertex: Vertex) -> Fragment {
    var grid = vec2f(f32(vertex.index % SIDE), f32(vertex.index / SIDE));
    var drop_m = 0.0;
    if vertex.index >= SIDE * SIDE {
        let edge = vertex.index / SIDE - SIDE;
        let along_edge = vec2f(grid.x, f32((edge & 1u) * (SIDE - 1u)));
        grid = select(along_edge, along_edge.yx, edge >= 2u);
        drop_m = SKIRT_QUADS * vertex.placement.w;
    }
    let plan = vertex.placement.xy + grid * vertex.placement.w;
    let morph = saturate(length(vec3f(plan, vertex.scaling.w)) * vertex.scaling.x + vertex.scaling.y);
    let steps = mix(f32(vertex.heights.x), f32(vertex.heights.y), morph);
    let tilts = vertex.normals * abs(vertex.normals);
    let tilt = mix(tilts.xy, tilts.zw, morph);
    let position = vec3f(plan, vertex.placement.z + steps * vertex.scaling.z - drop_m);
    let normal = vec3f(tilt, sqrt(saturate(1.0 - dot(tilt, tilt))));
    return Fragment(vec4f(position, 1.0), position, normal, vec4f(grid / vertex.stride, grid), position - vertex.placement.xyz);
}

@vertex
fn vertex(vertex: Vertex) -> Fragment {
    var out = unpack(vertex);
    out.clip = frame.clip_from_near * out.clip;
    return out;
}

@vertex
fn cast_shadow(vertex: Vertex) -> @builtin(position) vec4f {
    return cascade_from_near * unpack(vertex).clip;
}

// How much of this pixel the edges of the triangles cover.
fn wire(grid: vec2f) -> f32 {
    let lines = vec3f(grid, grid.x - grid.y);
    let per_pixel = max(fwidth(lines), vec3f(1e-5));
    // Lines too close to tell apart fade, before they make moiré.
    let cover = saturate(1.0 - abs(fract(lines + 0.5) - 0.5) / per_pixel) * (1.0 - smoothstep(vec3f(0.15), vec3f(0.45), per_pixel));
    return max(cover.x, max(cover.y, cover.z * 0.6));
}

fn is_in_a_tunnel(local: vec3f) -> bool {
    for (var index = 0u; index < bores.count.x; index++) {
        let start = bores.ends[index][0];
        let run = bores.ends[index][1].xyz - start.xyz;
        let share = dot(local.xy - start.xy, run.xy) / dot(run.xy, run.xy);
        let offset = local - start.xyz - run * share;
        if share == saturate(share) && length(offset.xy) < start.w && offset.z > 0.0 && offset.z < BORE_HEIGHT_M {
            return true;
        }
    }
    return false;
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let normal = normalize(in.normal);
    let cover = textureSampleLevel(cover_picture, tiling, (clamp(in.grid.zw * 2.0, vec2f(0.0), vec2f(COVER_SIDE - 1.0)) + 0.5) / COVER_SIDE, 0.0);
    let across = dpdx(in.position.xy);
    let down = dpdy(in.position.xy);
    // Magnified, the picture's edges are sharpened to a pixel.
    let wet = saturate((cover.g - 0.5) / clamp(2.0 * length(fwidth(in.grid.zw)), 0.03, 1.0) + 0.5);
    let surface = ground_surface(in.position, normal, cover, frame.snow_line_m * TREE_LINE, frame.snow_line_m);
    let sun_share = sunshine(in.position, normal);
    var radiance = surface.albedo * irradiance(surface.normal, sun_share);
    if wet > 0.0 {
        radiance = mix(radiance, water(in.position, across, down, sun_share), wet);
    }
    if frame.wireframe > 0.0 {
        // Every fourth line lasts longer, and keeps the shape of distant land.
        radiance = mix(radiance * 0.25, vec3f(0.35, 0.95, 1.2), max(wire(in.grid.xy) * 0.45, wire(in.grid.xy / 4.0) * 0.6));
    }
    if is_in_a_tunnel(in.local) {
        discard;
    }
    return to_screen(through_haze(radiance, in.position), in.clip.xy);
}
