// Blades of grass and flowers. An instance is one square metre, and each blade is generated from the vertex index.
// Uses: foliage, globals, palette, surface

// The distances at which grass thins out, ends and straightens. src/render/passes/grass.rs has the same five constants,
// and documents each.
const FULL_DENSITY_M = 4.5;
const MAX_DISTANCE_M = 64.0;
const THINNING_EXPONENT = 1.55;
const BENT_WITHIN_M = 12.0;
const BLADE_VERTICES = 5u;

// The tufts in a square metre, among which its blades are divided.
const TUFTS_PER_M2 = 32u;
const BLADE_HALF_WIDTH_M = 0.0055;
const STRAW_ALBEDO = vec3f(0.24, 0.19, 0.085);
const PETAL_ALBEDOS =
    array(vec3f(0.62, 0.62, 0.56), vec3f(0.62, 0.42, 0.015), vec3f(0.17, 0.11, 0.45), vec3f(0.5, 0.03, 0.02));

struct GrassInstance {
    // The position of the square metre's south-west corner in fixed point.
    @location(0) corner: vec3i,
    // The heights of the four corners above the south-west one, in fixed point.
    @location(1) corner_heights: vec4i,
    // The fraction of the tufts that grow, at each corner.
    @location(2) density: vec4f,
    // The aridity (x), the warmth (y), the damp (z) and the altitude (w), which set the grass's colour.
    @location(3) soil: vec4f,
    // The blades' length in metres (x), the amount of flowers (y), the flowers' kind (z), and the shade of woods (w).
    @location(4) growth: vec4f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    // The albedo (rgb), and how much light shines through the blade (a).
    @location(0) albedo: vec4f,
    // The albedo of a flower's petals, which is zero on anything but a flower's head.
    @location(1) @interpolate(flat) petals: vec3f,
    @location(2) @interpolate(flat) normal: vec3f,
    // The position on a flower's head, from -1 to 1.
    @location(3) local: vec2f,
}

fn bilinear(corners: vec4f, local: vec2f) -> f32 {
    let sides = mix(corners.xz, corners.yw, local.x);
    return mix(sides.x, sides.y, local.y);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, square: GrassInstance) -> Varyings {
    let corner = index % BLADE_VERTICES;
    let seed = hash_seed(hash_seed(bitcast<u32>(square.corner.x)) + bitcast<u32>(square.corner.y));
    // A flower takes two blades: the first is its stem, and the five vertices of the second are its head.
    let pair = index / BLADE_VERTICES / 2u;
    let flower_random = random4(seed + pair + 4096u);
    let is_flower = pair % 3u == 1u && flower_random.x < square.growth.y * 0.12;
    let is_head = is_flower && (index / BLADE_VERTICES) % 2u == 1u;
    let blade = index / BLADE_VERTICES - u32(is_head);

    // The tufts follow a low-discrepancy sequence, so they are evenly spread however few of them are drawn.
    let tuft_random = random4(seed + blade % TUFTS_PER_M2 + 1024u);
    let random = random4(seed + blade);
    let outward = vec2f(cos(random.x * TAU), sin(random.x * TAU));
    let tuft_centre =
        fract(f32(blade % TUFTS_PER_M2) * vec2f(0.7548777, 0.5698403) + random4(seed - 1u).xy + tuft_random.xy * 0.12);
    let density = bilinear(square.density, tuft_centre);
    let local = tuft_centre + outward * random.y * (0.04 + 0.11 * density);
    let corner_heights = vec4f(square.corner_heights) / FIXED_STEPS_PER_M;
    let root = world_from_fixed(square.corner) + vec3f(local, bilinear(corner_heights, local) - 0.02);

    let range_m = length(root) / foliage.distance_scale;
    let distance_ratio = max(range_m / (FULL_DENSITY_M * foliage.grass_detail), 1.0);
    let blade_count = foliage.blades_per_m2 * pow(distance_ratio, -THINNING_EXPONENT);
    let size = saturate((1.0 - f32(blade + u32(is_flower)) / blade_count) * 5.0)
        * (1.0 - smoothstep(MAX_DISTANCE_M * 0.55, MAX_DISTANCE_M, range_m));
    if size == 0.0 || tuft_random.z >= density * 1.01 {
        return Varyings();
    }

    let is_seeding = !is_flower && random.z > 0.93;
    let stature =
        select((0.55 + 0.6 * tuft_random.w) * (0.5 + 0.65 * random.z), 0.95 + 0.4 * random.w, is_flower || is_seeding);
    let length_m = (square.growth.x * stature + 0.02) * (0.4 + 0.6 * size) * min(size * 4.0, 1.0);
    let wind = gust_strength(square.corner.xy + vec2i(local * FIXED_STEPS_PER_M));
    let nodding = sin(foliage.wind_phase_rad * 229.0 + tuft_random.x * TAU + random.w * 2.0);
    let droop = select(0.15 + 1.3 * random.w * random.w, 0.15, is_flower || is_seeding);
    let lean = outward * droop + DOWNWIND * wind * (0.3 + 0.1 * nodding);
    let tip = vec3f(lean, 1.0) * inverseSqrt(1.0 + dot(lean, lean)) * length_m;
    let to_camera = -normalize(root + tip * 0.5);
    let facing = normalize(vec3f(-to_camera.y, to_camera.x, 0.0) + vec3f(1e-4, 0.0, 0.0));

    // A blade has straightened by the distance at which it becomes a single triangle.
    let bent = 1.0 - smoothstep(BENT_WITHIN_M * 0.6, BENT_WITHIN_M, range_m / foliage.grass_detail);
    let along = array(0.0, 0.58, 1.0)[corner / 2u];
    let side = select(f32(corner & 1u) * 2.0 - 1.0, 0.0, corner == 4u);
    let blade_side = vec3f(-outward.y, outward.x, 0.0);
    let across = normalize(blade_side * sign(dot(blade_side, facing)) + facing * (distance_ratio - 0.7));
    var half_width_m =
        BLADE_HALF_WIDTH_M * (0.7 + 0.6 * random.y) * pow(distance_ratio, 0.8) * size * mix(1.0 - along, 0.9, bent);
    half_width_m *= select(1.0, 0.4, is_flower || is_seeding);
    let arch = vec3f(-tip.xy * 0.95, length(tip.xy) * 0.7) * (along * (1.0 - along) * bent);
    var position = root + tip * along + arch + across * side * half_width_m;

    let ground = grass_colour(square.soil.x, square.soil.y, square.soil.w, square.soil.z);
    let withered = select(
        smoothstep(0.8, 1.0, random.y * 0.5 + tuft_random.y * 0.5 + square.soil.x * 0.5) * 0.6, 0.7 * along, is_seeding,
    );
    var albedo = mix(
        ground * mix(vec3f(0.8, 0.98, 0.9), vec3f(1.2, 1.15, 0.9), tuft_random.y),
        STRAW_ALBEDO,
        withered * saturate(square.growth.x * 5.0),
    );
    // The colour varies in patches of lusher and of paler grass, a few metres across.
    let fixed_position = square.corner.xy + vec2i(tuft_centre * FIXED_STEPS_PER_M);
    let drift =
        sin(wave_phase_rad(fixed_position, vec2i(53, -97))) + sin(wave_phase_rad(fixed_position, vec2i(-131, -41)));
    let paleness = sin(wave_phase_rad(fixed_position, vec2i(191, 67)) + drift * 1.9) * 0.5 + drift * 0.25;
    albedo *= 1.0 + paleness * vec3f(0.24, 0.13, 0.1) + wind * 0.14 - 0.07;
    // The roots lie in the shade of the other blades. Distant blades take the ground's colour, so the edge of the grass
    // is invisible.
    let depth = density * saturate(square.growth.x * 4.0) * (1.0 - along * min(stature * 1.15, 1.0));
    albedo *= (1.3 - 1.1 * depth) * (0.7 + 0.45 * random4(seed + blade + 8192u).x);
    albedo = mix(albedo, ground, smoothstep(0.2, 0.9, range_m / MAX_DISTANCE_M)) * (1.0 - 0.25 * square.growth.w);
    var petals = vec3f(0.0);
    var on_head = vec2f(0.0);
    if is_head {
        let turn_rad = array(-0.1, 0.1, -0.3, 0.3, 0.5)[corner] * TAU;
        let away = normalize(cross(normalize(to_camera + vec3f(lean, 0.8)), facing));
        let radius_m = (0.011 + 0.011 * flower_random.y) * pow(distance_ratio, 0.5) * size;
        on_head = vec2f(sin(turn_rad), -cos(turn_rad));
        position = root + tip + (facing * on_head.x + away * on_head.y) * radius_m;
        albedo = ground * 0.8;
        petals = PETAL_ALBEDOS[u32(saturate(square.growth.z * 1.1 - 0.2 + flower_random.z * 0.3) * 3.99)];
    }

    // A blade mostly takes the ground's normal, so that a meadow is lit like the terrain beyond it.
    let rise = vec2f(
        corner_heights.y + corner_heights.w - corner_heights.z, corner_heights.z + corner_heights.w - corner_heights.y,
    ) * 0.5;
    let normal = vec3f(outward * 0.8 * inverseSqrt(distance_ratio) - rise, 1.0);
    let translucency = along * saturate(1.0 - range_m / MAX_DISTANCE_M);
    let clip = frame.clip_from_world * vec4f(position, 1.0);
    return Varyings(clip, vec4f(albedo + 0.006 * along, translucency), petals, normal, on_head);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4u {
    var surface = matt_surface(MODEL_GRASS, in.albedo.rgb, in.normal);
    surface.highlight = in.albedo.a;
    let filter_width = length(fwidth(in.local));
    if in.petals.r > 0.0 {
        // The gaps between petals are painted green, because discarding them would cost all grass its early depth test.
        let radius = length(in.local);
        let rim = 0.4 + 0.55 * abs(cos(atan2(in.local.x, in.local.y + 1e-6) * 2.5));
        let heart = saturate((0.22 - radius) / filter_width + 0.5) * saturate(1.0 - filter_width);
        let flower = mix(in.petals * (0.7 + 0.3 * saturate(radius)), in.petals.r * vec3f(0.7, 0.36, 0.01), heart);
        surface.albedo = mix(surface.albedo, flower, saturate((rim - radius) / filter_width + 0.5));
    }
    return pack_solid(surface);
}
