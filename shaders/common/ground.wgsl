// The terrain's material: grass, sand, forest floor, scree, rock and snow, mixed by the biome weights that src/terrain
// computes for each vertex.
// Uses: farmland, footprint, masonry, palette, rock

const SOIL_ALBEDO = vec3f(0.1, 0.078, 0.05);
const LEAF_LITTER_ALBEDO = vec3f(0.05, 0.045, 0.022);
const SNOW_ALBEDO = vec3f(0.62, 0.65, 0.7);
const LAWN_ALBEDO = vec3f(0.055, 0.098, 0.026);
const BURNT_GRASS_TINT = vec3f(1.3, 1.17, 1.15);
const CLOVER_TINT = vec3f(0.66, 0.82, 0.8);
const YARD_ALBEDO = vec3f(0.15, 0.135, 0.112);

// The properties of the ground at one pixel, read from the chunk's textures. Most weights run from 0 to 1.
struct GroundSite {
    normal: vec3f,
    // The depth of the water, which is negative on dry land.
    depth_m: f32,
    woods: f32,
    damp: f32,
    scree: f32,
    arid: f32,
    warmth: f32,
    // The height adjusted for the climate, on the scale of TREE_ALTITUDE and SNOW_ALTITUDE.
    altitude: f32,
    // How far a settlement has cleared the land.
    cleared: f32,
    // The kind of the nearest water: 1 by the sea, and 0 by fresh water.
    coastal: f32,
    // The land cover: wood (r), water (g), paving or sand (b), and garden or park (a).
    cover: vec4f,
}

// The ground patterns at four scales, with tiles of about 5 km, 310 m, 29 m and 2.9 m. Each scale has its own rotation,
// and is warped by the scale before it.
struct GroundNoise {
    region: vec4f,
    field: vec4f,
    tufts: vec4f,
    blades: vec4f,
}

// The weight of each biome at a pixel, with edges that noise has made ragged.
struct BiomeWeights {
    desert: f32,
    highland: f32,
    beach: f32,
    forest: f32,
}

fn sample_ground_noise(pixel: PixelFootprint) -> GroundNoise {
    var noise: GroundNoise;
    noise.region = sample_pattern(GROUND_PATTERNS, broad_coords(pixel, vec2f(0.0)), vec2f(12.0, 5.0));
    noise.field =
        sample_pattern(GROUND_PATTERNS, broad_coords(pixel, noise.region.aa * vec2f(90.0, -70.0)), vec2f(97.0, -187.0));
    noise.tufts = sample_pattern(GROUND_PATTERNS, fine_coords(pixel, noise.field.aa * 9.0), vec2f(8.0, 4.0));
    if QUALITY > LOW && length(pixel.position) < 250.0 {
        noise.blades = sample_pattern(GROUND_PATTERNS, fine_coords(pixel, noise.tufts.aa * 0.5), vec2f(-37.0, 79.0))
            * ramp(250.0, 120.0, length(pixel.position));
    }
    return noise;
}

fn rise_over_run(normal: vec3f) -> f32 {
    return length(normal.xy) / max(normal.z, 0.05);
}

fn biome_weights(site: GroundSite, noise: GroundNoise) -> BiomeWeights {
    let slope = rise_over_run(site.normal);
    let edge_noise = noise.field.a * 0.6 + noise.tufts.a * 0.5 + noise.blades.a * 0.25;
    // Grass grows to the edge of fresh water, except for an occasional bar of shingle.
    let bars = mix(0.1 + 1.1 * ramp(0.02, 0.25, noise.field.g + noise.tufts.a * 0.25), 1.0, site.coastal);
    let shore_m = clamp(slope * 40.0, 0.9, 2.6) * bars;
    let beach =
        ramp(-1.1, -0.9, site.depth_m / shore_m + edge_noise * 0.5 + noise.tufts.g * 0.25) * ramp(0.5, 0.3, slope);
    let desert = ramp(0.55, 0.9, site.arid + edge_noise * 0.45);
    let forest = ramp(0.25, 0.6, max(site.woods, site.cover.r) * (1.0 + noise.field.g * 1.1 + noise.tufts.a * 0.5));
    return BiomeWeights(desert, treeless_weight(site.altitude + edge_noise * 0.1), beach, forest);
}

fn biome_debug_colour(site: GroundSite, biomes: BiomeWeights) -> vec3f {
    let highland = mix(vec3f(0.5), vec3f(0.22, 0.1, 0.36), cold_weight(site.warmth));
    let green = mix(vec3f(0.15, 0.3, 0.05), vec3f(0.005, 0.06, 0.015), biomes.forest);
    return mix(
        mix(mix(green, highland, biomes.highland), vec3f(0.5, 0.16, 0.02), biomes.desert),
        vec3f(0.6, 0.52, 0.04),
        biomes.beach,
    );
}

fn grass_albedo(pixel: PixelFootprint, site: GroundSite, noise: GroundNoise, biomes: BiomeWeights) -> vec3f {
    let slope = rise_over_run(site.normal);
    let patchy = noise.region.a * 0.8 + noise.field.a * 0.8 + noise.tufts.a * 0.5 + noise.blades.a * 0.3;
    var albedo = grass_colour(
        site.arid + patchy * (0.3 + site.arid * 0.4) + 0.05, site.warmth, site.altitude + patchy * 0.08, site.damp,
    );
    // Heath, scrub and lichen lie in patches wherever the land is not grazed.
    let ungrazed = saturate(slope * 1.6 + biomes.highland * 0.7 + site.arid) * (1.0 - site.cover.a);
    let heath = ramp(
        -0.1,
        0.26,
        noise.field.g * 0.5 + noise.tufts.g * 0.4 + noise.tufts.r * 0.5 + noise.region.g * 0.6 + noise.blades.g * 0.3
            + site.damp * 0.15 - 0.06,
    );
    albedo *= mix(
        vec3f(1.0),
        mix(vec3f(0.52, 0.6, 0.62), vec3f(0.66, 0.56, 0.62), biomes.highland * cold_weight(site.warmth)),
        heath * ungrazed,
    );
    let lichen = ramp(
        0.0,
        0.4,
        noise.tufts.r * 0.8 + noise.tufts.g * 0.3 - noise.field.g * 0.5 - noise.region.g * 0.5 + noise.blades.g * 0.6
            - site.damp * 0.2,
    );
    albedo = mix(albedo, vec3f(0.15, 0.155, 0.12), lichen * biomes.highland * (0.2 + 0.35 * cold_weight(site.warmth)));

    let farmed = saturate(1.0 - 2.0 * (site.cover.r + site.cover.a + site.cover.b)) * ramp(0.55, 0.2, site.arid)
        * ramp(0.17, 0.07, slope) * ramp(0.15, 0.02, site.altitude) * ramp(0.34, 0.43, site.warmth)
        * ramp(0.4, 0.1, site.woods) * ramp(-3.0, -6.0, site.depth_m) * ramp(0.75, 0.35, site.cleared);
    if farmed > 0.0 {
        let broad = broad_coords(pixel, vec2f(noise.region.a * 26.0)).position.xy;
        albedo *= mix(
            vec3f(1.0), farmland_tint(broad, pixel.size_m, saturate(0.85 + noise.region.a * 1.5)), farmed * 0.9,
        );
    }
    albedo = mix(albedo, LAWN_ALBEDO, ramp(0.55, 0.9, site.cover.a) * (0.7 - 0.3 * site.arid));
    // Mown grass burns in some patches, and gives way to clover and moss in others.
    let mown = ramp(0.2, 0.5, max(site.cover.a, site.cleared));
    let thirst = noise.tufts.a + noise.field.g * 0.5 + noise.tufts.g * 0.35 + noise.blades.a * 0.45;
    albedo *= mix(vec3f(1.0), BURNT_GRASS_TINT, mown * ramp(0.04, 0.36, thirst)) * mix(vec3f(1.0), CLOVER_TINT, mown * ramp(-0.06, -0.24, thirst));
    albedo *= 1.0 + noise.field.r * 0.3 + noise.tufts.r * 0.5 + noise.blades.r * 1.2;
    let bare =
        ramp(0.8, 1.15, slope + site.arid * 0.85 + noise.field.g * 0.5 + noise.tufts.g * 0.6 + noise.blades.g * 0.5);
    let soil = mix(SOIL_ALBEDO, sand_colour(1.0) * 0.6, site.arid)
        * (1.0 + noise.field.r * 0.5 + noise.tufts.g * 0.6 + noise.blades.b);
    return mix(albedo, soil, bare * 0.6 * (1.0 - site.cover.a));
}

// The slope of the ripples that the wind leaves in sand.
fn sand_ripple_slope(pixel: PixelFootprint, noise: GroundNoise) -> vec2f {
    const WAVE_VECTOR = vec2f(811.0, 347.0);
    let phase = 6.283 * fract(dot(fine_coords(pixel, vec2f(0.0)).position.xy, WAVE_VECTOR)) + noise.tufts.a * 22.0
        + noise.blades.a * 4.0 + noise.field.a * 60.0;
    let strength = ramp(0.12, 0.02, pixel.size_m) * saturate(0.6 + noise.tufts.g * 1.5 + noise.field.g * 2.0);
    return normalize(WAVE_VECTOR) * (sin(phase) + 0.3 * sin(2.0 * phase)) * 0.2 * strength;
}

// The albedo and the normal of the ground: grass, overlaid in turn by sand, scree, forest, paving, rock and snow.
fn ground_surface(pixel: PixelFootprint, site: GroundSite, noise: GroundNoise, biomes: BiomeWeights) -> GroundSurface {
    let normal = site.normal;
    let slope = rise_over_run(normal);
    let distance_m = length(pixel.position);
    let edge_noise = noise.region.a * 0.55 + noise.field.a * 0.45;
    var albedo = grass_albedo(pixel, site, noise, biomes);

    // The tilt adds bumps that are too fine for the chunk's own normals.
    var tilt = vec2f(0.0);
    if QUALITY > LOW {
        tilt = sample_bumps(broad_coords(pixel, vec2f(0.0)), vec2f(61.0, 43.0)) * min(slope, 0.7)
            * ramp(300.0, 3000.0, distance_m)
            + sample_bumps(fine_coords(pixel, noise.field.aa * 12.0), vec2f(5.0, -3.0))
                * (0.12 + min(slope, 0.6) * 0.9);
        if distance_m < 120.0 {
            tilt += sample_bumps(fine_coords(pixel, noise.tufts.aa * 0.4), vec2f(71.0, 53.0)) * 0.75
                * ramp(120.0, 30.0, distance_m);
        }
    }

    // Sand gathers on level ground, and wind strips slopes down to gravel.
    let gravelly = ramp(
        0.1, 0.45, slope * 0.5 + site.damp * 0.25 + (1.0 - site.arid) * 1.3 + edge_noise * 0.7 + noise.field.g * 0.25,
    );
    let sandy = max(max(biomes.desert, biomes.beach), ramp(0.6, 0.9, site.cover.b));
    if sandy > 0.0 {
        let shingle = biomes.beach * max(1.0 - site.coastal, cold_weight(site.warmth) * 0.7);
        let stony = max(gravelly * biomes.desert * (1.0 - biomes.beach), shingle);
        let gravel = mix(rock_colour(site.arid * 0.8), sand_colour(biomes.desert), 0.22) * (1.0 - 0.3 * shingle)
            * (1.0 + noise.field.g * 0.7 + noise.tufts.g * 0.6 + noise.blades.g);
        // Wind sorts the grains, which leaves the lee of a dune darker.
        let lee = clamp(dot(normal.xy, vec2f(2.0, 0.85)), -0.3, 0.6) * biomes.desert;
        let sand = sand_colour(biomes.desert * (1.0 - 0.6 * biomes.beach))
            * (1.0 - lee * 0.45 + edge_noise * 0.4 + noise.tufts.a * 0.12 + noise.blades.b * 0.35);
        albedo = mix(albedo, mix(sand, gravel, stony), sandy * (1.0 - 0.6 * site.cover.a));
        tilt = mix(tilt, tilt * 0.2 + sand_ripple_slope(pixel, noise), sandy * (1.0 - stony));
    }

    let scree_weight = ramp(
        0.3,
        0.6,
        site.scree * (0.55 + 0.6 * max(biomes.highland, site.arid)) + ramp(0.42, SNOW_ALTITUDE, site.altitude) * 0.5
            + noise.field.g * 0.35 + noise.tufts.g * 0.3 + noise.blades.g * 0.2,
    ) * (1.0 - biomes.forest);
    if scree_weight > 0.0 {
        var stones = sample_stones(fine_coords(pixel, noise.field.aa * 7.0), vec2f(4.0, 3.0)) * 0.6;
        if QUALITY > LOW {
            stones += sample_stones(fine_coords(pixel, noise.tufts.aa * 0.7), vec2f(-23.0, 19.0))
                * ramp(200.0, 40.0, distance_m);
        }
        albedo = mix(
            albedo,
            rock_colour(site.arid * 0.8)
                * (1.2 + stones.w * 0.9 + stones.x * 1.1 + noise.field.a * 0.6 + noise.region.g * 0.4),
            scree_weight,
        );
        tilt = mix(tilt, stones.yz * 1.6, scree_weight);
    }

    // Near the camera the forest floor is leaf litter. Farther off, the ground takes on the look of the trees' crowns.
    if biomes.forest > 0.0 {
        let crowns = sample_stones(broad_coords(pixel, noise.region.aa * 50.0), vec2f(113.0, 71.0));
        let canopy_weight = ramp(120.0, select(900.0, 450.0, QUALITY == LOW), distance_m);
        let stand_tint =
            vec3f(1.0) + vec3f(1.5, 1.0, 0.3) * (noise.field.a * 0.8 + noise.region.g * 0.6 + crowns.w * 0.6);
        let canopy = canopy_colour(site.arid, site.warmth, site.altitude) * stand_tint * (1.0 + crowns.x * 1.7);
        let litter = mix(
            albedo * 0.7,
            LEAF_LITTER_ALBEDO * (1.0 + noise.blades.g * 1.8 + noise.tufts.r),
            ramp(-0.2, 0.1, noise.tufts.a + noise.blades.a * 0.5),
        );
        albedo = mix(albedo, mix(litter, canopy, canopy_weight), biomes.forest);
        tilt = mix(tilt, crowns.yz * 2.6, biomes.forest * canopy_weight);
    }

    let paved = max(
        ramp(0.2, 0.3, site.cover.b) * ramp(0.9, 0.6, site.cover.b) * ramp(1.0, 0.5, slope),
        ramp(0.02, 0.3, site.cover.g) * 0.6,
    );
    // A paved yard is laid in slabs, which a shore is not.
    let in_slabs = rotate_2d(pixel.position.xy + frame.camera_fine.xy, vec2f(1.0, 0.5));
    let slabs = running_bond(in_slabs, vec2f(0.016), vec2f(pixel.size_m)) * step(0.2, site.cover.b);
    albedo = mix(
        albedo,
        YARD_ALBEDO * ((1.0 + 0.22 * slabs.y) * (1.0 - 0.55 * slabs.x))
            * (1.0 + noise.field.a * 0.6 + noise.field.g * 0.5 + noise.tufts.a * 0.35 + noise.tufts.r * 0.25
                + noise.blades.b * 0.6),
        paved,
    );

    var surface = GroundSurface(albedo, normalize(normal - vec3f(tilt * (1.0 - 0.85 * paved), 0.0)));
    let rock_exposure = min(slope, 2.0) + 0.3 * ramp(TREE_ALTITUDE, SNOW_ALTITUDE, site.altitude) + biomes.desert * 0.25
        + edge_noise * 0.4 - 1.03 - biomes.forest * 0.3;
    if rock_exposure > -0.35 {
        let warp = vec2f(noise.region.a, noise.region.g * 0.5 + noise.field.a * 0.3);
        let crag = triplanar_crags(pixel, normal, warp);
        let stone = rock_surface(pixel, crag, normal, warp, site.arid);
        // Rock breaks through the grass at its high points first.
        let rocky = ramp(
            -0.06,
            0.1,
            rock_exposure
                + clamp(crag.w * 0.5 + noise.tufts.g * 0.25 + noise.tufts.r * 0.2 + noise.blades.g * 0.3, -0.29, 0.34),
        );
        surface = GroundSurface(
            mix(albedo, stone.albedo, rocky),
            normalize(mix(surface.normal, stone.normal, max(rocky, ramp(-0.35, 0.0, rock_exposure) * 0.3))),
        );
    }

    // Snow slides off the faces of the rock, and lingers in gullies and on the north side.
    let above_snow = (site.altitude - SNOW_ALTITUDE) * 2.0 + edge_noise * 0.3 + noise.tufts.a * 0.05 + site.damp * 0.16
        + normal.y * 0.12;
    let snowy = ramp(
        0.0,
        0.035,
        min(above_snow, 0.13 + site.damp * 0.1) - max(0.82 - mix(surface.normal.z, normal.z, 0.5), 0.0) * 1.1,
    );
    // The waves leave the shore dark.
    let wet_darkening = 1.0 - 0.42 * ramp(-0.45, -0.15, site.depth_m + noise.tufts.a * 0.25);
    return GroundSurface(
        mix(surface.albedo * wet_darkening, SNOW_ALBEDO * (1.0 + noise.tufts.a * 0.1 + noise.blades.b * 0.12), snowy),
        normalize(mix(surface.normal, normal, snowy * 0.7)),
    );
}
