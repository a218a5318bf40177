// Blades of grass and flowers, grown from their index on each square metre. They are lit at their vertices.
// Uses: flora, light, palette

// As in src/render/scenery/grass.rs.
const THICK_M = 4.5;
const REACH_M = 64.0;
const THINNING = 1.55;
const BENT_M = 12.0;
const BLADE_VERTICES = 5u;

const TUFTS = 32u;
const HALF_WIDTH_M = 0.0055;
const STRAW = vec3f(0.24, 0.19, 0.085);
const PETALS = array(vec3f(0.62, 0.62, 0.56), vec3f(0.62, 0.42, 0.015), vec3f(0.17, 0.11, 0.45), vec3f(0.5, 0.03, 0.02));

struct Turf {
    @location(0) corner: vec3i,
    @location(1) rises: vec4i,
    @location(2) thickness: vec4f,
    // Aridity, warmth, damp and altitude.
    @location(3) soil: vec4f,
    // The blades' length, the share in flower, the flowers' kind, and the woods' shade.
    @location(4) growth: vec4f,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    // Outside so thin a triangle, colours would run wild.
    @location(0) @interpolate(perspective, centroid) radiance: vec3f,
    // Of a flower's head: its petals' radiance, and from -1 to 1 across it.
    @location(1) @interpolate(flat) petals: vec3f,
    @location(2) at: vec2f,
}

fn between_corners(corners: vec4f, at: vec2f) -> f32 {
    let sides = mix(corners.xz, corners.yw, at.x);
    return mix(sides.x, sides.y, at.y);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, turf: Turf) -> Fragment {
    let corner = index % BLADE_VERTICES;
    let seed = stirred(stirred(bitcast<u32>(turf.corner.x)) + bitcast<u32>(turf.corner.y));
    // A flower is two blades: one is its stem, and the five vertices of the next are its head.
    let pair = index / BLADE_VERTICES / 2u;
    let bloom = dice(seed + pair + 4096u);
    let is_flower = pair % 3u == 1u && bloom.x < turf.growth.y * 0.12;
    let is_head = is_flower && (index / BLADE_VERTICES) % 2u == 1u;
    let blade = index / BLADE_VERTICES - u32(is_head);

    // However few of the tufts are drawn, this sequence spreads them evenly.
    let tuft = dice(seed + blade % TUFTS + 1024u);
    let luck = dice(seed + blade);
    let out = vec2f(cos(luck.x * TAU), sin(luck.x * TAU));
    let heart = fract(f32(blade % TUFTS) * vec2f(0.7548777, 0.5698403) + dice(seed - 1u).xy + tuft.xy * 0.12);
    let thickness = between_corners(turf.thickness, heart);
    let at = heart + out * luck.y * (0.04 + 0.11 * thickness);
    let rises = vec4f(turf.rises) / STEPS_A_METRE;
    let root = near_from_place(turf.corner) + vec3f(at, between_corners(rises, at) - 0.02);

    let range_m = length(root) / nursery.reach_share;
    let farness = max(range_m / THICK_M, 1.0);
    let grown = nursery.blades * pow(farness, -THINNING);
    let size = saturate((1.0 - f32(blade + u32(is_flower)) / grown) * 5.0) * (1.0 - smoothstep(REACH_M * 0.55, REACH_M, range_m));
    if size == 0.0 || tuft.z >= thickness * 1.01 {
        return Fragment();
    }

    let is_seeding = !is_flower && luck.z > 0.93;
    let stature = select((0.55 + 0.6 * tuft.w) * (0.5 + 0.65 * luck.z), 0.95 + 0.4 * luck.w, is_flower || is_seeding);
    let length_m = (turf.growth.x * stature + 0.02) * (0.4 + 0.6 * size) * min(size * 4.0, 1.0);
    let wind = gust(turf.corner.xy + vec2i(at * STEPS_A_METRE));
    let nodding = sin(nursery.wind_rad * 229.0 + tuft.x * TAU + luck.w * 2.0);
    let droop = select(0.15 + 1.3 * luck.w * luck.w, 0.15, is_flower || is_seeding);
    let lean = out * droop + DOWNWIND * wind * (0.3 + 0.1 * nodding);
    let tip = vec3f(lean, 1.0) * inverseSqrt(1.0 + dot(lean, lean)) * length_m;
    let toward = -normalize(root + tip * 0.5);
    let facing = normalize(vec3f(-toward.y, toward.x, 0.0) + vec3f(1e-4, 0.0, 0.0));

    // It is straight by the distance at which it becomes one triangle.
    let bent = 1.0 - smoothstep(BENT_M * 0.6, BENT_M, range_m);
    let along = array(0.0, 0.58, 1.0)[corner / 2u];
    let side = select(f32(corner & 1u) * 2.0 - 1.0, 0.0, corner == 4u);
    let flat = vec3f(-out.y, out.x, 0.0);
    let across = normalize(flat * sign(dot(flat, facing)) + facing * (farness - 0.7));
    var half_width_m = HALF_WIDTH_M * (0.7 + 0.6 * luck.y) * pow(farness, 0.8) * size * mix(1.0 - along, 0.9, bent);
    half_width_m *= select(1.0, 0.4, is_flower || is_seeding);
    let arch = vec3f(-tip.xy * 0.95, length(tip.xy) * 0.7) * (along * (1.0 - along) * bent);
    var position = root + tip * along + arch + across * side * half_width_m;

    let ground = turf_colour(turf.soil.x, turf.soil.y, turf.soil.w, turf.soil.z);
    let withered = select(smoothstep(0.8, 1.0, luck.y * 0.5 + tuft.y * 0.5 + turf.soil.x * 0.5) * 0.6, 0.7 * along, is_seeding);
    var albedo = mix(ground * mix(vec3f(0.8, 0.98, 0.9), vec3f(1.2, 1.15, 0.9), tuft.y), STRAW, withered * saturate(turf.growth.x * 5.0));
    // Patches of lusher and of paler grass, a few metres across.
    let place = turf.corner.xy + vec2i(heart * STEPS_A_METRE);
    let drift = sin(wave_rad(place, vec2i(53, -97))) + sin(wave_rad(place, vec2i(-131, -41)));
    let paleness = sin(wave_rad(place, vec2i(191, 67)) + drift * 1.9) * 0.5 + drift * 0.25;
    albedo *= 1.0 + paleness * vec3f(0.24, 0.13, 0.1) + wind * 0.14 - 0.07;
    // Roots lie in the shade of the rest. Far off, the blades take the ground's colour, so that they end unseen.
    let depth = thickness * saturate(turf.growth.x * 4.0) * (1.0 - along * min(stature * 1.15, 1.0));
    albedo *= (1.3 - 1.1 * depth) * (0.7 + 0.45 * dice(seed + blade + 8192u).x);
    albedo = mix(albedo, ground, smoothstep(0.2, 0.9, range_m / REACH_M)) * (1.0 - 0.25 * turf.growth.w);
    var petals = vec3f(0.0);
    var on_head = vec2f(0.0);
    if is_head {
        let turn_rad = array(-0.1, 0.1, -0.3, 0.3, 0.5)[corner] * TAU;
        let away = normalize(cross(normalize(toward + vec3f(lean, 0.8)), facing));
        let radius_m = (0.011 + 0.011 * bloom.y) * pow(farness, 0.5) * size;
        on_head = vec2f(sin(turn_rad), -cos(turn_rad));
        position = root + tip + (facing * on_head.x + away * on_head.y) * radius_m;
        albedo = ground * 0.8;
        petals = PETALS[u32(saturate(turf.growth.z * 1.1 - 0.2 + bloom.z * 0.3) * 3.99)];
    }

    // Mostly the ground's normal, so that a meadow is lit like the land beyond it.
    let rise = vec2f(rises.y + rises.w - rises.z, rises.z + rises.w - rises.y) * 0.5;
    let normal = normalize(vec3f(out * 0.8 * inverseSqrt(farness) - rise, 1.0));
    let sun_share = sunshine(position, normal);
    let sunward = saturate(-dot(toward, frame.sun));
    let through = sunlight() * vec3f(0.5, 0.5, 0.15) * (sunward * sunward * along * sun_share * saturate(1.0 - range_m / REACH_M));
    let light = irradiance(normal, sun_share) + through + lamplight(position, normal);
    let radiance = through_haze((albedo + 0.006 * along) * light, position);
    return Fragment(frame.clip_from_near * vec4f(position, 1.0), radiance, petals * light, on_head);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    var radiance = in.radiance;
    let blur = length(fwidth(in.at));
    if in.petals.r > 0.0 {
        // The gaps between petals are painted green: cutting them out would cost all grass its early depth test.
        let radius = length(in.at);
        let rim = 0.4 + 0.55 * abs(cos(atan2(in.at.x, in.at.y + 1e-6) * 2.5));
        let heart = saturate((0.22 - radius) / blur + 0.5) * saturate(1.0 - blur);
        let flower = mix(in.petals * (0.7 + 0.3 * saturate(radius)), in.petals.r * vec3f(0.7, 0.36, 0.01), heart);
        radiance = mix(radiance, flower, saturate((rim - radius) / blur + 0.5));
    }
    return to_screen(radiance, in.clip.xy);
}
