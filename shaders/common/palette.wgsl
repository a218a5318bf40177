// The colours of the terrain, as linear albedos. Grass and boulders take their colours from here too, so that they
// match.
// Uses: globals

// The tree line and the snow line on the scale of `altitude`. The biomes in src/terrain have the same values.
const TREE_ALTITUDE = 0.3;
const SNOW_ALTITUDE = 0.6;

fn treeless_weight(altitude: f32) -> f32 {
    return ramp(TREE_ALTITUDE - 0.08, TREE_ALTITUDE + 0.06, altitude);
}

fn cold_weight(warmth: f32) -> f32 {
    return ramp(0.42, 0.3, warmth);
}

fn grass_colour(arid: f32, warmth: f32, altitude: f32, damp: f32) -> vec3f {
    let meadow =
        mix(vec3f(0.082, 0.104, 0.036), vec3f(0.048, 0.085, 0.027), saturate(damp * 0.9 + (warmth - 0.5) * 1.2));
    let steppe = vec3f(0.155, 0.125, 0.056);
    let highland = mix(vec3f(0.098, 0.102, 0.042), vec3f(0.098, 0.088, 0.046), cold_weight(warmth));
    let lowland = mix(mix(meadow, highland, cold_weight(warmth) * 0.5), steppe, ramp(0.0, 0.62, arid - damp * 0.12));
    return mix(lowland, mix(highland, meadow, damp * 0.45), treeless_weight(altitude) * (1.0 - 0.6 * arid));
}

fn rock_colour(arid: f32) -> vec3f {
    return mix(vec3f(0.142, 0.132, 0.115), vec3f(0.2, 0.11, 0.058), ramp(0.25, 0.9, arid));
}

fn sand_colour(desert: f32) -> vec3f {
    return mix(vec3f(0.29, 0.24, 0.155), vec3f(0.27, 0.16, 0.072), desert);
}

// The albedo of a forest seen from above, including the shade between its trees.
fn canopy_colour(arid: f32, warmth: f32, altitude: f32) -> vec3f {
    let conifers = max(ramp(0.47, 0.36, warmth), ramp(0.02, 0.2, altitude));
    return mix(
        mix(vec3f(0.027, 0.051, 0.013), vec3f(0.015, 0.032, 0.014), conifers),
        vec3f(0.05, 0.06, 0.022),
        ramp(0.1, 0.6, arid),
    );
}
