// The inside of a shop: a box that the view ray is traced into, with two upright planes of furniture in it. Positions are
// metres along the window, up, and inward.
// Uses: hash

// The kinds of interior. src/scenery has the same numbers.
const SHOP_SHELVES = 0u;
const SHOP_CLOTHES = 1u;
const SHOP_TABLES = 2u;
const SHOP_PRODUCE = 3u;
const SHOP_KINDS = 5u;
// A shop is open to the next bays, so only every third one has a side wall.
const SHOP_SIZE_M = vec3f(9.0, 3.1, 5.5);
const FURNITURE_DEPTHS_M = vec2f(0.6, 2.6);
const TIMBER = vec3f(0.2, 0.11, 0.05);

// Four random numbers for the cell of a grid that a point lies in.
fn cell_random(place: vec2f, theme: vec3f) -> vec4f {
    return unpack4x8unorm(strong_hash_u32(u32(place.x + 64.0) * 131u + u32(place.y + 8.0) * 7919u + u32(theme.x * 255.0)));
}

fn goods_colour(random: vec4f, theme: vec3f) -> vec3f {
    return mix(theme, random.xyz * random.xyz, 0.3) * (0.3 + 0.9 * random.w);
}

// The colour of the goods that stand in a row (rgb), and whether there are any at a point (a). Each unit of `place` is
// one item's width along the row, and one shelf up.
fn goods_at(place: vec2f, theme: vec3f) -> vec4f {
    let random = cell_random(place, theme);
    let within = fract(place);
    return vec4f(goods_colour(random, theme), f32(abs(within.x - 0.5) < 0.28 + 0.2 * random.y && within.y < 0.3 + 0.5 * random.x));
}

// A dressed figure that is `height_m` tall, or nothing. `at` is measured from between its feet.
fn figure_at(at: vec2f, height_m: f32, random: vec4f, theme: vec3f) -> vec4f {
    let below_top_m = height_m - at.y;
    if distance(vec2f(at.x * 1.25, below_top_m), vec2f(0.0, 0.115)) < 0.115 {
        return vec4f(select(vec3f(0.5, 0.33, 0.24), vec3f(0.05, 0.03, 0.02), below_top_m < 0.07), 1.0);
    }
    let half_width_m = min(0.21 - 0.05 * sin(below_top_m * 4.5 - 1.2), 0.04 + (below_top_m - 0.22) * 1.6);
    let colour = goods_colour(select(random, random.zwxy * 0.4, below_top_m > 0.85), theme) * (1.0 - 2.0 * abs(at.x));
    return vec4f(colour, f32(abs(at.x) < half_width_m && (below_top_m < 1.0 || abs(abs(at.x) - 0.085) < 0.07)));
}

// The furniture at a point of one of the two planes (rgb), and whether there is any (a).
fn furniture_at(kind: u32, at: vec2f, is_in_window: bool, theme: vec3f) -> vec4f {
    let x = (fract(at.x / 1.5) - 0.5) * 1.5;
    let random = cell_random(vec2f(at.x / 1.5, f32(is_in_window)), theme);
    switch kind {
        case SHOP_SHELVES: {
            if at.y < 0.75 {
                return vec4f(mix(vec3f(0.4, 0.37, 0.32), theme, 0.3), f32(abs(x) < 0.6));
            }
            return goods_at(vec2f(at.x * 3.3, (at.y - 0.75) * 2.0), theme) * vec4f(1.0, 1.0, 1.0, f32(at.y < 1.25 && abs(x) < 0.55));
        }
        case SHOP_CLOTHES: {
            if is_in_window {
                return figure_at(vec2f(x, at.y), 2.0, random, theme) * f32(random.x < 0.75);
            }
            let garment = cell_random(vec2f(at.x * 11.0, 3.0), theme);
            return vec4f(goods_colour(garment, theme), f32(abs(x) < 0.55 && at.y < 1.5 && at.y > 0.5 + 0.3 * garment.x));
        }
        case SHOP_TABLES: {
            if abs(x) < 0.16 - (at.y - 2.0) * 0.6 && at.y > 2.0 {
                return vec4f(2.6, 1.7, 0.8, 1.0);
            }
            let is_table = (abs(at.y - 0.76) < 0.025 && abs(x) < 0.33) || (at.y < 0.76 && abs(x) < 0.03);
            let is_chair = (abs(abs(x) - 0.69) < 0.025 && at.y < 0.98) || (abs(at.y - 0.48) < 0.025 && abs(abs(x) - 0.52) < 0.18);
            if is_table || is_chair || (abs(x) < 0.008 && at.y > 2.2) {
                return vec4f(TIMBER * 0.6, 1.0);
            }
            return figure_at(vec2f(abs(x) - 0.5, at.y), 1.36, random, theme) * f32(select(random.x, random.y, x > 0.0) < 0.4 && at.y > 0.5);
        }
        case SHOP_PRODUCE: {
            // Round goods lie in rows of crates.
            let in_crates = vec2f(at.x * 2.0, (at.y - 0.55) * 3.6);
            let kind_of_food = cell_random(in_crates, theme);
            let roundness = 1.2 - 1.5 * length(fract(vec2f(at.x * 12.0 + 0.5 * floor(at.y * 14.0), at.y * 14.0)) - 0.5);
            let food = mix(mix(vec3f(0.55, 0.1, 0.03), vec3f(0.6, 0.38, 0.08), kind_of_food.x), vec3f(0.12, 0.25, 0.04), step(0.72, kind_of_food.y));
            let is_crate = at.y < 0.55 || fract(in_crates.y) < 0.35 || fract(in_crates.x) < 0.07;
            return vec4f(select(food * roundness, TIMBER * 1.6, is_crate), f32(at.y < select(1.1, 1.38, is_in_window) && fract(at.x / 3.0) < 0.83));
        }
        default: {
            if at.y < 0.95 {
                return vec4f(vec3f(0.62), f32(abs(x) < select(0.6, 0.2, is_in_window) && random.x < 0.6));
            }
            return vec4f(goods_colour(random, theme), f32(abs(x) < 0.06 + 0.07 * sin((at.y - 0.95) * 9.0) && at.y < 1.35 && random.x < 0.6));
        }
    }
}

fn shop_wall_colour(kind: u32, at: vec2f, theme: vec3f) -> vec3f {
    let paint = select(mix(vec3f(0.66, 0.62, 0.54), theme, 0.25), theme * 0.6, kind == SHOP_TABLES);
    if kind == SHOP_SHELVES || (kind == SHOP_PRODUCE && at.y > 1.2) {
        let shelves = at * vec2f(4.5, 2.4);
        let goods = goods_at(shelves, theme);
        let is_bare = at.y > 2.1 || fract(at.x / 1.5) < 0.08 || fract(shelves.y) > 0.9;
        return select(mix(paint * 0.3, goods.rgb, goods.a), paint, is_bare);
    }
    let random = cell_random(vec2f(at.x / 1.3, 5.0), theme);
    let beyond_m = abs(vec2f((fract(at.x / 1.3) - 0.5) * 1.3, at.y - 1.7)) - 0.22 - 0.25 * random.xy;
    let picture = goods_colour(random, theme) * (1.0 + 0.5 * sin(at.y * 9.0 + 3.0 * sin(at.x * 5.0)));
    let outside_m = max(beyond_m.x, beyond_m.y);
    return select(select(picture, vec3f(0.02), outside_m > -0.03), select(paint, TIMBER, kind == SHOP_TABLES && at.y < 1.0), outside_m > 0.0);
}

// The colour that a ray from the window meets, in the shop's own light.
fn trace_shop(kind: u32, start: vec3f, direction: vec3f, random: vec4f) -> vec3f {
    let theme = 0.1 + 0.45 * mix(random.yzw * random.yzw, vec3f(0.45, 0.35, 0.25), 0.4);
    let distances = abs(step(vec3f(0.0), direction) * SHOP_SIZE_M - start) / max(abs(direction), vec3f(1e-4));
    let distance = min(distances.x, min(distances.y, distances.z));
    let hit = start + direction * distance;
    for (var plane = 0; plane < 2 && FURNITURE_DEPTHS_M[plane] < hit.z; plane++) {
        let at = start.xy + direction.xy * (FURNITURE_DEPTHS_M[plane] / direction.z);
        let furniture = furniture_at(kind, at, plane == 0, theme);
        if furniture.a > 0.5 {
            return furniture.rgb * select(0.75, 1.2, plane == 0);
        }
    }
    let dimming = 1.0 / (1.0 + 0.22 * hit.z);
    if distance == distances.y {
        let is_lamp = all(abs(fract(hit.xz / 1.8) - 0.5) < vec2f(0.1)) && kind != SHOP_TABLES;
        let tile = 0.8 + 0.2 * f32((i32(floor(hit.x * 2.0)) + i32(floor(hit.z * 2.0))) & 1);
        return select(vec3f(0.36, 0.3, 0.24) * tile, select(vec3f(0.5), vec3f(4.0), is_lamp), direction.y > 0.0) * dimming;
    }
    return shop_wall_colour(kind, vec2f(hit.x + hit.z, hit.y), theme) * dimming;
}
