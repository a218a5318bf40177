// The land's material: turf, sand, woods, scree, rock and snow, by what src/terrain/habitat.rs says of each place.
// Uses: farmland, footprint, palette, rock

const SOIL = vec3f(0.1, 0.078, 0.05);
const LITTER = vec3f(0.05, 0.045, 0.022);
const SNOW = vec3f(0.62, 0.65, 0.7);
const LAWN = vec3f(0.055, 0.098, 0.026);
const YARD = vec3f(0.15, 0.135, 0.112);

// As in src/terrain/mesh.rs and landcover.rs.
struct Site {
    normal: vec3f,
    depth_m: f32,
    woods: f32,
    damp: f32,
    scree: f32,
    arid: f32,
    warmth: f32,
    altitude: f32,
    cleared: f32,
    // 1 by the sea, and 0 by fresh water.
    coastal: f32,
    // What a map lays on it: wood, water, paving or sand, and garden or park.
    cover: vec4f,
}

// The ground patterns in tiles of about 5 km, 310 m, 29 m and 2.9 m, each turned its own way and bent by the last.
struct Grain {
    region: vec4f,
    field: vec4f,
    tufts: vec4f,
    blades: vec4f,
}

// The shares of each, with ragged edges.
struct Biomes {
    desert: f32,
    highland: f32,
    beach: f32,
    forest: f32,
}

fn grain_at(place: Footprint) -> Grain {
    var grain: Grain;
    grain.region = pattern_at(ground_patterns, broadly(place, vec2f(0.0)), vec2f(12.0, 5.0));
    grain.field = pattern_at(ground_patterns, broadly(place, grain.region.aa * vec2f(90.0, -70.0)), vec2f(97.0, -187.0));
    grain.tufts = pattern_at(ground_patterns, finely(place, grain.field.aa * 9.0), vec2f(8.0, 4.0));
    if QUALITY > LOW && length(place.at) < 250.0 {
        grain.blades = pattern_at(ground_patterns, finely(place, grain.tufts.aa * 0.5), vec2f(-37.0, 79.0)) * ramp(250.0, 120.0, length(place.at));
    }
    return grain;
}

fn rise_over_run(normal: vec3f) -> f32 {
    return length(normal.xy) / max(normal.z, 0.05);
}

fn biomes_at(site: Site, grain: Grain) -> Biomes {
    let slope = rise_over_run(site.normal);
    let ragged = grain.field.a * 0.6 + grain.tufts.a * 0.5 + grain.blades.a * 0.25;
    // Fresh water has grass to its edge, but for a bar of shingle here and there.
    let bars = mix(0.1 + 1.1 * ramp(0.02, 0.25, grain.field.g + grain.tufts.a * 0.25), 1.0, site.coastal);
    let shore_m = clamp(slope * 40.0, 0.9, 2.6) * bars;
    let beach = ramp(-1.1, -0.9, site.depth_m / shore_m + ragged * 0.5 + grain.tufts.g * 0.25) * ramp(0.5, 0.3, slope);
    let desert = ramp(0.55, 0.9, site.arid + ragged * 0.45);
    let forest = ramp(0.25, 0.6, max(site.woods, site.cover.r) * (1.0 + grain.field.g * 1.1 + grain.tufts.a * 0.5));
    return Biomes(desert, treeless_share(site.altitude + ragged * 0.1), beach, forest);
}

fn biome_ink(site: Site, biomes: Biomes) -> vec3f {
    let highland = mix(vec3f(0.5), vec3f(0.22, 0.1, 0.36), cold_share(site.warmth));
    let green = mix(vec3f(0.15, 0.3, 0.05), vec3f(0.005, 0.06, 0.015), biomes.forest);
    return mix(mix(mix(green, highland, biomes.highland), vec3f(0.5, 0.16, 0.02), biomes.desert), vec3f(0.6, 0.52, 0.04), biomes.beach);
}

fn turf(place: Footprint, site: Site, grain: Grain, biomes: Biomes) -> vec3f {
    let slope = rise_over_run(site.normal);
    let patchy = grain.region.a * 0.8 + grain.field.a * 0.8 + grain.tufts.a * 0.5 + grain.blades.a * 0.3;
    var albedo = turf_colour(site.arid + patchy * (0.3 + site.arid * 0.4) + 0.05, site.warmth, site.altitude + patchy * 0.08, site.damp);
    // Heath, scrub and lichen lie in patches wherever the land is not grazed.
    let rough = saturate(slope * 1.6 + biomes.highland * 0.7 + site.arid) * (1.0 - site.cover.a);
    let heath = ramp(-0.1, 0.26, grain.field.g * 0.5 + grain.tufts.g * 0.4 + grain.tufts.r * 0.5 + grain.region.g * 0.6 + grain.blades.g * 0.3 + site.damp * 0.15 - 0.06);
    albedo *= mix(vec3f(1.0), mix(vec3f(0.52, 0.6, 0.62), vec3f(0.66, 0.56, 0.62), biomes.highland * cold_share(site.warmth)), heath * rough);
    let lichen = ramp(0.0, 0.4, grain.tufts.r * 0.8 + grain.tufts.g * 0.3 - grain.field.g * 0.5 - grain.region.g * 0.5 + grain.blades.g * 0.6 - site.damp * 0.2);
    albedo = mix(albedo, vec3f(0.15, 0.155, 0.12), lichen * biomes.highland * (0.2 + 0.35 * cold_share(site.warmth)));

    let worked = saturate(1.0 - 2.0 * (site.cover.r + site.cover.a + site.cover.b)) * ramp(0.55, 0.2, site.arid) * ramp(0.17, 0.07, slope)
        * ramp(0.15, 0.02, site.altitude) * ramp(0.34, 0.43, site.warmth) * ramp(0.4, 0.1, site.woods) * ramp(-3.0, -6.0, site.depth_m)
        * ramp(0.75, 0.35, site.cleared);
    if worked > 0.0 {
        let broad = broadly(place, vec2f(grain.region.a * 26.0)).at.xy;
        albedo *= mix(vec3f(1.0), farmland(broad, pixel_m(place), saturate(0.85 + grain.region.a * 1.5)), worked * 0.9);
    }
    albedo = mix(albedo, LAWN, ramp(0.55, 0.9, site.cover.a) * (0.7 - 0.3 * site.arid));
    albedo *= 1.0 + grain.field.r * 0.3 + grain.tufts.r * 0.5 + grain.blades.r * 1.2;
    let bare = ramp(0.8, 1.15, slope + site.arid * 0.85 + grain.field.g * 0.5 + grain.tufts.g * 0.6 + grain.blades.g * 0.5);
    let soil = mix(SOIL, sand_colour(1.0) * 0.6, site.arid) * (1.0 + grain.field.r * 0.5 + grain.tufts.g * 0.6 + grain.blades.b);
    return mix(albedo, soil, bare * 0.6 * (1.0 - site.cover.a));
}

// The slope of ripples that the wind has left.
fn ripples(place: Footprint, grain: Grain) -> vec2f {
    const ACROSS = vec2f(811.0, 347.0);
    let phase = 6.283 * fract(dot(finely(place, vec2f(0.0)).at.xy, ACROSS)) + grain.tufts.a * 22.0 + grain.blades.a * 4.0 + grain.field.a * 60.0;
    let strength = ramp(0.12, 0.02, pixel_m(place)) * saturate(0.6 + grain.tufts.g * 1.5 + grain.field.g * 2.0);
    return normalize(ACROSS) * (sin(phase) + 0.3 * sin(2.0 * phase)) * 0.2 * strength;
}

fn ground_surface(place: Footprint, site: Site, grain: Grain, biomes: Biomes) -> Surface {
    let normal = site.normal;
    let slope = rise_over_run(normal);
    let distance_m = length(place.at);
    let ragged = grain.region.a * 0.55 + grain.field.a * 0.45;
    var albedo = turf(place, site, grain, biomes);

    // What the chunks' own normals are too coarse to show.
    var tilt = vec2f(0.0);
    if QUALITY > LOW {
        tilt = lumps_at(broadly(place, vec2f(0.0)), vec2f(61.0, 43.0)) * min(slope, 0.7) * ramp(300.0, 3000.0, distance_m)
            + lumps_at(finely(place, grain.field.aa * 12.0), vec2f(5.0, -3.0)) * (0.12 + min(slope, 0.6) * 0.9);
        if distance_m < 120.0 {
            tilt += lumps_at(finely(place, grain.tufts.aa * 0.4), vec2f(71.0, 53.0)) * 0.75 * ramp(120.0, 30.0, distance_m);
        }
    }

    // Sand gathers on level ground, and wind strips slopes down to gravel.
    let gravelly = ramp(0.1, 0.45, slope * 0.5 + site.damp * 0.25 + (1.0 - site.arid) * 1.3 + ragged * 0.7 + grain.field.g * 0.25);
    let sandy = max(max(biomes.desert, biomes.beach), ramp(0.6, 0.9, site.cover.b));
    if sandy > 0.0 {
        let shingle = biomes.beach * max(1.0 - site.coastal, cold_share(site.warmth) * 0.7);
        let stony = max(gravelly * biomes.desert * (1.0 - biomes.beach), shingle);
        let gravel = mix(rock_colour(site.arid * 0.8), sand_colour(biomes.desert), 0.22) * (1.0 - 0.3 * shingle) * (1.0 + grain.field.g * 0.7 + grain.tufts.g * 0.6 + grain.blades.g);
        // Wind sorts the grains, which leaves the lee of a dune darker.
        let lee = clamp(dot(normal.xy, vec2f(2.0, 0.85)), -0.3, 0.6) * biomes.desert;
        let sand = sand_colour(biomes.desert * (1.0 - 0.6 * biomes.beach)) * (1.0 - lee * 0.45 + ragged * 0.4 + grain.tufts.a * 0.12 + grain.blades.b * 0.35);
        albedo = mix(albedo, mix(sand, gravel, stony), sandy * (1.0 - 0.6 * site.cover.a));
        tilt = mix(tilt, tilt * 0.2 + ripples(place, grain), sandy * (1.0 - stony));
    }

    let fallen = ramp(0.3, 0.6, site.scree * (0.55 + 0.6 * max(biomes.highland, site.arid)) + ramp(0.42, SNOW_ALTITUDE, site.altitude) * 0.5
        + grain.field.g * 0.35 + grain.tufts.g * 0.3 + grain.blades.g * 0.2) * (1.0 - biomes.forest);
    if fallen > 0.0 {
        var stones = stones_at(finely(place, grain.field.aa * 7.0), vec2f(4.0, 3.0)) * 0.6;
        if QUALITY > LOW {
            stones += stones_at(finely(place, grain.tufts.aa * 0.7), vec2f(-23.0, 19.0)) * ramp(200.0, 40.0, distance_m);
        }
        albedo = mix(albedo, rock_colour(site.arid * 0.8) * (1.2 + stones.w * 0.9 + stones.x * 1.1 + grain.field.a * 0.6 + grain.region.g * 0.4), fallen);
        tilt = mix(tilt, stones.yz * 1.6, fallen);
    }

    // Near by, trees stand on their litter. Farther off, the ground takes on their crowns.
    if biomes.forest > 0.0 {
        let crowns = stones_at(broadly(place, grain.region.aa * 50.0), vec2f(113.0, 71.0));
        let afar = ramp(120.0, select(900.0, 450.0, QUALITY == LOW), distance_m);
        let stands = vec3f(1.0) + vec3f(1.5, 1.0, 0.3) * (grain.field.a * 0.8 + grain.region.g * 0.6 + crowns.w * 0.6);
        let canopy = canopy_colour(site.arid, site.warmth, site.altitude) * stands * (1.0 + crowns.x * 1.7);
        let litter = mix(albedo * 0.7, LITTER * (1.0 + grain.blades.g * 1.8 + grain.tufts.r), ramp(-0.2, 0.1, grain.tufts.a + grain.blades.a * 0.5));
        albedo = mix(albedo, mix(litter, canopy, afar), biomes.forest);
        tilt = mix(tilt, crowns.yz * 2.6, biomes.forest * afar);
    }

    let paved = max(ramp(0.2, 0.3, site.cover.b) * ramp(0.9, 0.6, site.cover.b) * ramp(1.0, 0.5, slope), ramp(0.02, 0.3, site.cover.g) * 0.6);
    albedo = mix(albedo, YARD * (1.0 + grain.field.a * 0.6 + grain.field.g * 0.5 + grain.tufts.a * 0.35 + grain.tufts.r * 0.25 + grain.blades.b * 0.6), paved);

    var surface = Surface(albedo, normalize(normal - vec3f(tilt * (1.0 - 0.85 * paved), 0.0)));
    let exposure = min(slope, 2.0) + 0.3 * ramp(TREE_ALTITUDE, SNOW_ALTITUDE, site.altitude) + biomes.desert * 0.25 + ragged * 0.4 - 1.03 - biomes.forest * 0.3;
    if exposure > -0.35 {
        let warp = vec2f(grain.region.a, grain.region.g * 0.5 + grain.field.a * 0.3);
        let crag = crags(place, normal, warp);
        let stone = rock(place, crag, normal, warp, site.arid);
        // Rock breaks through the turf at its high points first.
        let rocky = ramp(-0.06, 0.1, exposure + clamp(crag.w * 0.5 + grain.tufts.g * 0.25 + grain.tufts.r * 0.2 + grain.blades.g * 0.3, -0.29, 0.34));
        surface = Surface(mix(albedo, stone.albedo, rocky), normalize(mix(surface.normal, stone.normal, max(rocky, ramp(-0.35, 0.0, exposure) * 0.3))));
    }

    // Snow slides off the faces of the rock, and lingers in gullies and on the north side.
    let above_snow = (site.altitude - SNOW_ALTITUDE) * 2.0 + ragged * 0.3 + grain.tufts.a * 0.05 + site.damp * 0.16 + normal.y * 0.12;
    let snowy = ramp(0.0, 0.035, min(above_snow, 0.13 + site.damp * 0.1) - max(0.82 - mix(surface.normal.z, normal.z, 0.5), 0.0) * 1.1);
    // The waves leave the shore dark.
    let soaked = 1.0 - 0.42 * ramp(-0.45, -0.15, site.depth_m + grain.tufts.a * 0.25);
    return Surface(
        mix(surface.albedo * soaked, SNOW * (1.0 + grain.tufts.a * 0.1 + grain.blades.b * 0.12), snowy),
        normalize(mix(surface.normal, normal, snowy * 0.7)),
    );
}
