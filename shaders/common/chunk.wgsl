// What the terrain's geometry and its shading share. src/render/resources/chunks.rs fills the bindings.

// The vertices along each side of a chunk. src/terrain has the same value.
const CHUNK_SIDE = 65u;
const CHUNK_QUADS = f32(CHUNK_SIDE - 1u);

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

@group(1) @binding(0) var<uniform> terrain: TerrainUniforms;
