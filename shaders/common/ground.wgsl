// The land's material: grass, forest, soil, rock and snow, by slope and height.
// Uses: globals

const LUSH_GRASS = vec3f(0.050, 0.092, 0.022);
const DRY_GRASS = vec3f(0.125, 0.138, 0.042);
const ALPINE_GRASS = vec3f(0.088, 0.096, 0.040);
const FOREST = vec3f(0.021, 0.042, 0.013);
const SOIL = vec3f(0.105, 0.088, 0.062);
const DARK_ROCK = vec3f(0.028, 0.029, 0.030);
const PALE_ROCK = vec3f(0.142, 0.146, 0.138);
const WARM_ROCK = vec3f(0.18, 0.158, 0.118);
const SNOW = vec3f(0.56, 0.59, 0.65);
const SCRUB = vec3f(0.105, 0.102, 0.054);
const DESERT = vec3f(0.205, 0.142, 0.088);
const LAWN = vec3f(0.055, 0.098, 0.026);
const YARD = vec3f(0.15, 0.135, 0.112);
const SAND = vec3f(0.3, 0.255, 0.17);
// Nothing is farmed this near the origin.
const TOWN_RADIUS_M = 700.0;

struct Surface {
    albedo: vec3f,
    normal: vec3f,
}

// A position, with its change from this pixel to the next across and down. Patterns are looked up inside branches,
// where the GPU cannot find these for itself.
struct Footprint {
    at: vec3f,
    across: vec3f,
    down: vec3f,
}

fn rock_plane(at: vec2f, across: vec2f, down: vec2f) -> vec3f {
    return textureSampleGrad(rock_patterns, tiling, at, across, down).rgb - 0.5;
}

// Rock projected along all three axes: its slope in xyz, and its height in w.
fn triplanar_rock(place: Footprint, weights: vec3f, tile_m: vec3f) -> vec4f {
    let sharpness = exp2(-frame.sharpening);
    let p = Footprint(place.at / tile_m, place.across * sharpness / tile_m, place.down * sharpness / tile_m);
    let x = rock_plane(p.at.yz, p.across.yz, p.down.yz) * weights.x;
    let y = rock_plane(p.at.xz + 0.37, p.across.xz, p.down.xz) * weights.y;
    let z = rock_plane(p.at.xy + 0.71, p.across.xy, p.down.xy) * weights.z;
    return vec4f(y.g + z.g, x.g + z.b, x.b + y.b, x.r + y.r + z.r);
}

// Gullies that run down the slope, then crags, then stones, each fading before its tiles could show.
fn crags(place: Footprint, normal: vec3f, warp: vec2f) -> vec4f {
    let squared = normal * normal;
    let weights = squared * squared / dot(squared, squared);
    // Bent by broader patterns, one tile never looks like the next.
    let broad = place.at + vec3f(frame.broad_eye, frame.eye_height_m) + warp.xyx * 40.0;
    var sum = triplanar_rock(Footprint(broad, place.across, place.down), weights, vec3f(1.0, 1.0, 1.7) * BROAD_PERIOD_M / 83.0);
    if QUALITY > LOW {
        let distance_m = length(place.at);
        let fine = Footprint(place.at + frame.fine_eye + warp.yxx * 8.0, place.across, place.down);
        let stones = triplanar_rock(fine, weights, vec3f(FINE_PERIOD_M / 15.0)) * (1.0 - smoothstep(60.0, 420.0, distance_m));
        let blocks = triplanar_rock(fine, weights, vec3f(FINE_PERIOD_M / 2.0)) * (1.0 - smoothstep(900.0, 3500.0, distance_m));
        sum = sum * (0.45 + 0.55 * smoothstep(100.0, 1500.0, distance_m)) + blocks * 0.85 + stones * 0.7;
    }
    return sum;
}

fn rock(crag: vec4f, normal: vec3f, tint: vec2f) -> Surface {
    let slope = crag.xyz - normal * dot(crag.xyz, normal);
    let tone = saturate(0.42 + crag.w * 1.3 + tint.x * 0.8);
    let in_crack = smoothstep(0.12, 0.5, length(slope));
    let albedo = mix(DARK_ROCK, mix(PALE_ROCK, WARM_ROCK, saturate(0.45 + tint.y * 2.0)), tone) * (1.0 - 0.55 * in_crack);
    return Surface(albedo, normalize(normal - slope * 2.6));
}

fn cell_hash(cell: vec2f, salt: u32) -> vec3f {
    // Wrapped, like the turn that makes the cells, at a multiple of 32.
    let id = vec2u(vec2i(cell) & vec2i(31));
    var bits = (id.x + id.y * 32u + salt * 1024u + 1u) * 0x9E3779B1u;
    bits = (bits ^ (bits >> 15u)) * 0x85EBCA77u;
    return vec3f((vec3u(bits ^ (bits >> 13u)) >> vec3u(8u, 16u, 24u)) & vec3u(255u)) / 255.0;
}

// A patchwork of fields, as a factor on the colour of grass. `blur` is a pixel's size in cells.
fn farmland(at: vec2f, blur: f32) -> vec3f {
    // Rows slide past one another, and each cell is cut into strips.
    let slid = vec2f(at.x + cell_hash(vec2f(0.0, floor(at.y)), 9u).x, at.y);
    let plan = cell_hash(floor(slid), 0u);
    let across = select(fract(slid), fract(slid).yx, plan.x > 0.5) * vec2f(1.0 + floor(plan.y * 3.5), 1.0);
    let crop = cell_hash(floor(slid), 1u + u32(across.x));
    var colour = mix(vec3f(0.66, 0.8, 0.75), vec3f(1.3, 1.2, 1.0), crop.x);
    if crop.y > 0.76 {
        colour = mix(vec3f(1.45, 0.95, 1.7), vec3f(2.5, 1.55, 1.9), crop.z);
    }
    let furrows = sin(across.x * 90.0) * 0.05 * saturate(1.0 - blur * 120.0);
    let from_edge = 0.5 - abs(fract(across) - 0.5);
    let border = saturate((0.0045 - min(from_edge.x, from_edge.y)) / blur + 0.5) * saturate(0.012 / blur);
    // Far off, single fields would only sparkle.
    return mix(mix(colour * (1.0 + furrows), vec3f(0.62, 0.62, 0.7), border), vec3f(1.15, 1.06, 1.05), saturate(blur * 2.5 - 0.2));
}

// The heights at which trees give out and snow begins, before noise moves them. `cover` is what a map lays on it.
fn ground_surface(position: vec3f, normal: vec3f, cover: vec4f, tree_line_m: f32, snow_line_m: f32) -> Surface {
    let across = dpdx(position);
    let down = dpdy(position);
    let broad = (frame.broad_eye + position.xy) / BROAD_PERIOD_M;
    let fine = (frame.fine_eye.xy + position.xy) / FINE_PERIOD_M;
    // Tiles of about 5 km, 310 m, 29 m and 2.9 m, each turned its own way.
    let region = ground_pattern(turned(broad, vec2f(12.0, 5.0)));
    let field = ground_pattern(turned(broad, vec2f(97.0, -187.0)));
    let tufts = ground_pattern(turned(fine, vec2f(8.0, 4.0)));
    var blades = vec4f(0.0);
    var crowns = field.r;
    if QUALITY > LOW {
        blades = ground_pattern(turned(fine, vec2f(-37.0, 79.0)));
        crowns = textureSample(rock_patterns, tiling, turned(broad, vec2f(113.0, 71.0))).a - 0.5;
    }
    let height_m = frame.eye_height_m + position.z;
    let ragged = region.a * 0.55 + field.a * 0.45;
    // 0 on the level, 0.13 at 30 degrees and 0.29 at 45.
    let steepness = 1.0 - normal.z;

    let dryness = saturate(0.42 + region.a * 1.1 + field.a * 0.8 + tufts.a * 0.45 + blades.a * 0.3);
    let above_trees = smoothstep(-0.25, 0.15, height_m / tree_line_m - 1.0 + ragged * 0.7);
    var albedo = mix(mix(LUSH_GRASS, DRY_GRASS, dryness), ALPINE_GRASS, above_trees * 0.8);
    let parched = frame.aridity * (1.0 + field.a * 0.7 + tufts.a * 0.5);
    albedo = mix(albedo, mix(SCRUB, DESERT, smoothstep(0.4, 0.95, parched)), smoothstep(0.0, 0.65, parched));
    albedo = mix(albedo, SCRUB * 0.5, smoothstep(0.1, 0.2, tufts.g + field.g * 0.5) * frame.aridity * 0.6);
    // Real mountainsides have heath and bushes in patches, thicker where it is dry.
    let bushes = smoothstep(0.0, 0.16, crowns * 0.7 + field.g * 0.9 + tufts.a * 0.3 + frame.aridity * 0.2) * smoothstep(0.01, 0.06, steepness);
    albedo = mix(albedo, FOREST * 1.9, bushes * frame.surveyed * (1.0 - cover.a) * (0.6 - 0.3 * above_trees) * (1.15 - frame.aridity));
    if QUALITY > LOW {
        let cells = turned(broad, vec2f(256.0, 96.0));
        let farmed = saturate(1.0 - 2.0 * (cover.r + cover.a + cover.b + frame.aridity * 0.6)) * (1.0 - smoothstep(0.004, 0.016, steepness)) * (1.0 - above_trees)
            * smoothstep(TOWN_RADIUS_M, TOWN_RADIUS_M + 60.0, distance(position.xy, frame.home));
        albedo *= mix(vec3f(1.0), farmland(cells + region.a * 0.12, length(fwidth(cells)) * 0.7), farmed * 0.85);
    }
    albedo = mix(albedo, LAWN, smoothstep(0.55, 0.9, cover.a) * (0.7 - 0.3 * frame.aridity));
    // Steep pasture is rougher and darker than meadow.
    albedo *= 1.0 - smoothstep(0.02, 0.2, steepness) * (0.24 - field.g * 0.7 - tufts.a * 0.5);
    albedo *= 1.0 + field.r * 0.3 + tufts.r * 0.55 + blades.r * 1.3;

    let bare = smoothstep(0.22, 0.33, steepness + field.g * 0.14 + tufts.g * 0.1 + blades.g * 0.06 + above_trees * 0.05);
    albedo = mix(albedo, SOIL * (1.0 + field.r * 0.6 + tufts.g * 0.8 + blades.g * 1.2), bare * 0.55);

    // Woods are only a colour, which could not pass for trees close up: there they thin to darker grass.
    let wooded = smoothstep(0.04, 0.08, min(steepness, 0.06) * 2.8 - 0.06 - region.a * 0.7 + field.a * 0.14 + crowns * 0.16
        - above_trees * 0.45) * smoothstep(0.002, 0.008, steepness) * (1.0 - max(frame.surveyed, frame.aridity));
    let afar = smoothstep(220.0, 750.0, length(position));
    albedo = mix(albedo, FOREST * (1.0 + crowns * 2.4 * afar + field.a * 1.2), wooded * (0.2 + 0.76 * afar));

    // Mapped woods have trees of their own, with shade and litter under them.
    let canopy = smoothstep(0.25, 0.75, cover.r + crowns * 0.3);
    albedo = mix(albedo, FOREST * (1.25 + crowns * 2.4 * afar + field.a * 1.2 + tufts.r + blades.r), canopy * (0.72 + 0.26 * afar));
    let paved = max(smoothstep(0.2, 0.3, cover.b) * (1.0 - smoothstep(0.12, 0.3, steepness)), smoothstep(0.02, 0.3, cover.g) * 0.6);
    let hard = mix(YARD, SAND, smoothstep(0.6, 0.9, cover.b)) * (1.0 + field.a * 0.6 + field.g * 0.5 + tufts.a * 0.35 + tufts.r * 0.25 + blades.b * 0.6);
    albedo = mix(albedo, hard, paved);

    var surface = Surface(albedo, normal);
    let above_snow = height_m / snow_line_m - 1.0 + ragged * 0.55;
    let exposure = steepness + ragged * 0.22 + smoothstep(-0.4, 0.0, above_snow) * 0.2 - 0.33 - canopy * 0.2;
    if exposure > -0.2 {
        let warp = vec2f(region.a, region.g * 0.5 + field.a * 0.3);
        let crag = crags(Footprint(position, across, down), normal, warp);
        let stone = rock(crag, normal, warp);
        // Rock breaks through the turf at its high points first.
        let rocky = smoothstep(0.0, 0.025, exposure + clamp(crag.w * 0.4 + tufts.g * 0.05, -0.19, 0.19));
        let bumpy = max(rocky, smoothstep(-0.2, 0.0, exposure) * 0.35);
        surface = Surface(mix(albedo, stone.albedo, rocky), normalize(mix(normal, stone.normal, bumpy)));
    }
    // Snow lies on the ledges of the rock and slides off its faces, and lingers where the sun is weak.
    let settled = min(above_snow * 0.9, 0.33) - max(0.86 - mix(surface.normal.z, normal.z, 0.45), 0.0) + (0.5 - dot(normal, frame.sun)) * 0.07;
    let snowy = smoothstep(0.0, 0.05, settled);
    return Surface(
        mix(surface.albedo, SNOW * (1.0 + tufts.a * 0.1 + blades.b * 0.12), snowy),
        normalize(mix(surface.normal, normal, snowy * 0.7)),
    );
}
