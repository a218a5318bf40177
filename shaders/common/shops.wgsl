// The inside of a shop: a box that the view ray is traced into, with two rows of furniture in it. Positions are metres
// along the window, up, and inward.
// Uses: hash, shop_furniture

// The kinds of interior. src/scenery has the same numbers.
const SHOP_SHELVES = 0u;
const SHOP_CLOTHES = 1u;
const SHOP_TABLES = 2u;
const SHOP_PRODUCE = 3u;
const SHOP_KINDS = 5u;

// A shop is open to the next bays, so only every third one has a side wall.
const SHOP_SIZE_M = vec3f(9.0, 3.1, 5.5);
// The middles of the two rows. Each piece has a square of floor to itself, and keeps within this depth of its row.
const ROW_DEPTHS_M = vec2f(0.75, 2.9);
const SQUARE_M = 1.8;
const HALF_ROW_M = 0.42;
// A ray that runs nearly along a row is tested against this many of its squares.
const SQUARES_TESTED = 3;

// Four random numbers for the cell of a grid that a point lies in.
fn cell_random(place: vec2f, theme: vec3f) -> vec4f {
    return unpack4x8unorm(strong_hash_u32(u32(place.x + 64.0) * 131u + u32(place.y + 8.0) * 7919u + u32(theme.x * 255.0)));
}

// The colour of shelves of goods. Several of each article stand side by side, and the shelf above shades them.
fn shelved_goods(at: vec2f, theme: vec3f) -> vec3f {
    let shelves = at * vec2f(2.2, 2.7);
    let article = cell_random(shelves, theme);
    let within = fract(shelves * vec2f(3.0 + floor(article.y * 4.0), 1.0));
    let height = 0.42 + 0.4 * article.x;
    let label = select(goods_colour(article, theme), vec3f(0.6), abs(within.y - 0.6 * height) < 0.07 * article.z);
    let item = label * (1.1 - 2.4 * (within.x - 0.5) * (within.x - 0.5));
    let seen = select(vec3f(0.13, 0.11, 0.09) * (1.15 - within.y), item, within.y < height && within.x > 0.12);
    return select(seen, vec3f(0.6, 0.58, 0.54), within.y < 0.08 || fract(at.x / 0.909) < 0.025);
}

fn pattern_colour(paint: vec4f, at: vec3f, theme: vec3f) -> vec3f {
    if paint.a == PATTERN_GOODS {
        return shelved_goods(vec2f(at.x + at.z, at.y), theme);
    }
    if paint.a == PATTERN_GARMENTS {
        let garment = cell_random(vec2f(at.x * 12.0, 3.0), theme);
        let fold = 0.35 + 0.9 * sin(3.1416 * fract(at.x * 12.0 + at.z * 4.0));
        return goods_colour(garment, theme) * fold * select(1.0, 0.15, at.y < 0.63 + 0.25 * garment.x);
    }
    if paint.a == PATTERN_FRUIT {
        let crate_random = cell_random(vec2f(at.x * 2.222, floor(at.z * 3.7 + 0.7)), theme);
        let rows = (at.y + at.z) * 15.0;
        let off_middle = fract(vec2f(at.x * 13.0 + 0.5 * floor(rows), rows)) - vec2f(0.5, 0.58);
        let ripe = mix(vec3f(0.5, 0.05, 0.02), vec3f(0.7, 0.42, 0.04), crate_random.x);
        let fruit = select(ripe, vec3f(0.13, 0.27, 0.04), crate_random.y > 0.7) * saturate(1.15 - 3.4 * dot(off_middle, off_middle));
        return select(fruit, TIMBER.rgb, fract(at.x * 2.222) < 0.07);
    }
    return paint.rgb;
}

// `ray` is relative to the middle of a square.
fn nearer_furniture(hit: RayHit, ray: Ray, kind: u32, is_in_window: bool, random: vec4f, theme: vec3f) -> RayHit {
    if kind == SHOP_TABLES {
        return nearer_cafe_table(hit, ray, random, theme);
    } else if kind == SHOP_PRODUCE {
        return nearer_crates(hit, ray);
    } else if kind == SHOP_CLOTHES && is_in_window {
        return nearer_mannequin(hit, ray, random, theme);
    } else if kind == SHOP_CLOTHES {
        return nearer_clothes_rail(hit, ray);
    } else if kind != SHOP_SHELVES {
        return nearer_exhibit(hit, ray, random, theme);
    } else if is_in_window {
        return nearer_display(hit, ray, random, theme);
    }
    return nearer_box(hit, ray, vec3f(0.0, 0.75, 0.0), vec3f(0.62, 0.75, 0.3), vec4f(vec3f(1.0), PATTERN_GOODS));
}

// The square in the middle of the window's row is left free, as the way in from the door.
fn is_furnished(square: f32, row: i32) -> bool {
    return square != 2.0 || row > 0;
}

fn shop_wall_colour(kind: u32, at: vec2f, theme: vec3f) -> vec3f {
    let paint = mix(vec3f(0.7, 0.66, 0.58), theme, select(0.2, 0.55, kind == SHOP_TABLES));
    let has_shelves = kind == SHOP_SHELVES || kind == SHOP_PRODUCE || (kind == SHOP_TABLES && fract(at.x / 5.454) < 0.5 && at.y > 1.11);
    if has_shelves && at.y < 2.25 {
        return shelved_goods(at, theme);
    }
    if kind == SHOP_CLOTHES && abs(at.y - 1.45) < 0.45 && fract(at.x / 2.6) < 0.6 {
        return pattern_colour(vec4f(PATTERN_GARMENTS), vec3f(at - vec2f(0.0, 0.4), 0.0), theme);
    }
    let random = cell_random(vec2f(at.x / 1.3, 5.0), theme);
    let in_picture = vec2f((fract(at.x / 1.3) - 0.5) * 1.3, at.y - 1.65);
    let beyond_m = abs(in_picture) - 0.22 - 0.22 * random.xy;
    let outside_m = select(max(beyond_m.x, beyond_m.y), 1.0, kind == SHOP_CLOTHES);
    // A picture is a landscape in two colours, in a pale mount and a dark frame.
    let is_sky = in_picture.y > 0.08 * sin(at.x * 7.0) + 0.03 * sin(at.x * 23.0);
    let picture = select(goods_colour(random, theme), goods_colour(random.zxyw, theme) + 0.25, is_sky);
    let framed = select(select(picture, vec3f(0.75), outside_m > -0.08), vec3f(0.02), outside_m > -0.02);
    let panelling = TIMBER.rgb * (0.8 + 0.3 * step(0.1, fract(at.x * 8.0)));
    let wall = select(paint, panelling, at.y < select(0.1, 1.0, kind == SHOP_TABLES)) * (0.7 + 0.3 * saturate(outside_m * 25.0));
    return select(framed, wall, outside_m > 0.0);
}

fn shop_floor_colour(kind: u32, at: vec2f, theme: vec3f) -> vec3f {
    let has_boards = kind == SHOP_TABLES || kind == SHOP_CLOTHES;
    let units = at * select(vec2f(2.0), vec2f(7.0, 0.8), has_boards);
    let unit = cell_random(vec2f(units.x, units.y + f32(has_boards) * 0.37 * floor(units.x)), theme);
    let joints = select(1.0, 0.7, any(fract(units) < vec2f(0.04, 0.02)));
    let row = i32(at.y > 1.8);
    let from_furniture_m = length(vec2f((fract(at.x / SQUARE_M) - 0.5) * SQUARE_M * 0.7, at.y - ROW_DEPTHS_M[row]));
    let shadow = select(1.0, 0.35 + 0.65 * smoothstep(0.2, 0.7, from_furniture_m), is_furnished(floor(at.x / SQUARE_M), row));
    return select(vec3f(0.4, 0.38, 0.34), TIMBER.rgb * 1.4, has_boards) * ((0.85 + 0.3 * unit.x) * joints * shadow);
}

// The colour that a ray from the window meets, in the shop's own light.
fn trace_shop(kind: u32, start: vec3f, direction: vec3f, random: vec4f) -> vec3f {
    let theme = 0.08 + 0.5 * mix(random.yzw * random.yzw, vec3f(0.45, 0.35, 0.25), 0.3);
    let ray = make_ray(start, direction);
    let to_walls = (step(vec3f(0.0), ray.direction) * SHOP_SIZE_M - start) / ray.direction;
    let to_wall = min(to_walls.x, min(to_walls.y, to_walls.z));
    var hit = RayHit(to_wall, vec3f(0.0), vec4f(0.0));
    for (var row = 0; row < 2 && hit.distance == to_wall; row++) {
        let span = min((ROW_DEPTHS_M[row] + vec2f(-HALF_ROW_M, HALF_ROW_M)) / ray.direction.z, vec2f(to_wall));
        let squares = floor((start.x + ray.direction.x * span) / SQUARE_M);
        let count = select(0, min(i32(abs(squares.y - squares.x)) + 1, SQUARES_TESTED), span.x < to_wall);
        for (var rank = 0; rank < count && hit.distance == to_wall; rank++) {
            let square = squares.x + f32(rank) * sign(ray.direction.x);
            if is_furnished(square, row) {
                let local = Ray(start - vec3f((square + 0.5) * SQUARE_M, 0.0, ROW_DEPTHS_M[row]), ray.direction);
                hit = nearer_furniture(hit, local, kind, row == 0, cell_random(vec2f(square, f32(row)), theme), theme);
            }
        }
    }
    let at = start + ray.direction * hit.distance;
    let dimming = 1.15 / (1.0 + 0.16 * at.z);
    if hit.distance < to_wall {
        // The light comes from the ceiling and from the window, and less of it reaches the floor.
        let light = (0.62 + 0.42 * hit.normal.y - 0.3 * hit.normal.z + 0.08 * hit.normal.x) * saturate(0.45 + at.y * 0.7);
        return pattern_colour(hit.paint, at, theme) * select(light * dimming * 1.2, 1.0, hit.paint.a == PATTERN_LAMP);
    }
    // The corners of the room are darker. One of the three distances is zero, and its factor is divided out.
    let corners = 0.55 + 0.45 * smoothstep(vec3f(0.0), vec3f(0.8), min(at + vec3f(0.0, 0.0, 1.0), SHOP_SIZE_M - at));
    let light = corners.x * corners.y * corners.z / 0.55 * dimming;
    if to_wall != to_walls.y {
        // Spotlights throw scallops of light down the walls.
        let along_m = at.x + at.z;
        let beam = smoothstep(0.0, 0.5, (2.85 - at.y) * 0.9 - 4.0 * pow(abs(fract(along_m / 1.3) - 0.5), 2.0)) * at.y / 2.4;
        return shop_wall_colour(kind, vec2f(along_m, at.y), theme) * light * (0.6 + 0.6 * beam);
    }
    let is_lamp = length(fract(at.xz / 1.3) - 0.5) < 0.06 && kind != SHOP_TABLES;
    return select(shop_floor_colour(kind, at.xz, theme), select(vec3f(0.42), vec3f(7.0), is_lamp), direction.y > 0.0) * light;
}
