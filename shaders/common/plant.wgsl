// The code that a plant's model and its impostor share: the plant's size, colour and shade, and the distances at
// which each level of detail shows. Rocks are drawn as plants too.
// Uses: foliage, globals, palette, surface

// A forest has all its trees within this distance, and thins out beyond it. src/scenery has the same value.
const FULL_FOREST_M = 1000.0;
// A plant's height is clamped to this range before it scales the distances of the plant's levels of detail.
// src/render/passes/plant_models.rs has the same value for this range and for LOD_OVERLAP.
const LOD_HEIGHT_RANGE_M = vec2f(6.5, 20.0);
// Two levels of detail cross-fade over this fraction of their distance.
const LOD_OVERLAP = 0.08;
// A plant shrinks to nothing over this last fraction of its draw distance.
const SHRINK_FRACTION = 0.2;
// The approximate distance at which the shadow maps of plants end, at each quality.
const SHADOW_RANGE_M = array(150.0, 550.0, 1300.0);

struct PlantInstance {
    // The position of the plant's base in fixed point.
    @location(0) base: vec3i,
    // The plant's height in centimetres (x) and its draw distance in metres (y).
    @location(1) height_and_range: vec2u,
    // The plant's species (x), its rotation in 256ths of a turn (y), its width in 128ths (z), and 1 if it is in a
    // forest (w).
    @location(2) traits: vec4u,
    @location(3) tint: vec4f,
}

// A plant as it is placed for this frame's camera.
struct PlacedPlant {
    base: vec3f,
    // The metres in one unit of the model, horizontally (x) and vertically (y).
    scale: vec2f,
    rotation: vec2f,
    distance_m: f32,
    // The distances at which the plant's full model (x) and its simple model (y) end.
    lod_ends_m: vec2f,
}

fn place_plant(plant: PlantInstance) -> PlacedPlant {
    let base = world_from_fixed(plant.base);
    let height_m = f32(plant.height_and_range.x) / 100.0;
    // The streamer chooses tiles as if all lay at least as far below the camera as the ground under it. Plants shrink
    // by the same measure, so no tile is dropped while its plants still show.
    let range_m = length(vec3f(base.xy, max(abs(base.z), foliage.camera_altitude_m))) / foliage.distance_scale;
    let size = smoothstep(0.0, SHRINK_FRACTION, 1.0 - range_m / f32(plant.height_and_range.y));
    // The number of trees in a forest falls with the power 4/3 of distance, so crowns widen to keep the same total
    // area.
    let widening = pow(max(range_m / FULL_FOREST_M, 1.0), f32(plant.traits.w) * 0.667);
    let scale = vec2f(f32(plant.traits.z) / 128.0 * widening, 0.7 + 0.3 * widening) * height_m * size;
    let rotation_rad = f32(plant.traits.y) * (TAU / 256.0);
    let lod_ends_m = foliage.model_end_heights * clamp(height_m, LOD_HEIGHT_RANGE_M.x, LOD_HEIGHT_RANGE_M.y);
    return PlacedPlant(base, scale, vec2f(cos(rotation_rad), sin(rotation_rad)), length(base), lod_ends_m);
}

// The weight of a level of detail that begins at `start_m`. The level is complete before the nearer level starts to
// fade, so a crown is never see-through.
fn lod_fade_in(distance_m: f32, start_m: f32) -> f32 {
    return saturate((distance_m / start_m - 1.0) / LOD_OVERLAP + 1.0);
}

// The weight of a level of detail that ends at `end_m`.
fn lod_fade_out(distance_m: f32, end_m: f32) -> f32 {
    return saturate((1.0 - distance_m / end_m) / LOD_OVERLAP + 1.0);
}

// The albedo of a plant's leaves, or of a rock's stone.
fn plant_albedo(plant: PlantInstance) -> vec3f {
    if species_table[plant.traits.x].is_rock > 0.0 {
        return rock_colour(plant.tint.x) * (1.2 + 0.6 * random4(plant.traits.y).x);
    }
    return plant.tint.rgb * plant.tint.rgb;
}

// The fractions of the sun (x) and of the sky (y) that a forest's canopy lets through to a height on a tree. The sun is
// dimmed only beyond the shadow maps, which shade it within their range.
fn canopy_visibility(plant: PlantInstance, height_fraction: f32, distance_m: f32) -> vec2f {
    let depth = f32(plant.traits.w) * saturate(1.0 - height_fraction);
    let unshadowed = smoothstep(0.5, 1.0, distance_m / SHADOW_RANGE_M[QUALITY]);
    return 1.0 - depth * vec2f(1.15 * unshadowed, 0.25);
}

// Whether a fragment is drawn. Two levels of detail cross-fade by dithering, which anti-aliasing averages.
fn is_covered(alpha: f32, lod_weight: f32, pixel: vec2f) -> bool {
    return alpha >= 0.5 && lod_weight > temporal_noise(pixel);
}
