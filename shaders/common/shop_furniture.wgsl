// The pieces of furniture that stand in a shop. Each is built round the middle of its square of floor, with y up and z
// away from the window.
// Uses: ray_shapes

// The patterns that a solid's paint can name.
const PATTERN_GOODS = 1.0;
const PATTERN_GARMENTS = 2.0;
const PATTERN_FRUIT = 3.0;
const PATTERN_LAMP = 4.0;

const TIMBER = vec4f(0.26, 0.15, 0.07, 0.0);
const DARK_METAL = vec4f(0.025, 0.025, 0.025, 0.0);
const WHITE_PAINT = vec4f(0.7, 0.68, 0.64, 0.0);

fn goods_colour(random: vec4f, theme: vec3f) -> vec3f {
    return mix(theme, random.xyz * random.xyz, 0.45) * (0.25 + 1.1 * random.w);
}

// A low table with a few boxes and jars on it.
fn nearer_display(known: RayHit, ray: Ray, random: vec4f, theme: vec3f) -> RayHit {
    let top_m = 0.55 + 0.2 * random.x;
    var hit = nearer_box(known, ray, vec3f(0.0, top_m / 2.0, 0.0), vec3f(0.62, top_m / 2.0, 0.3), select(TIMBER, WHITE_PAINT, theme.r > theme.b));
    var own = random;
    for (var x = -0.45; x < 0.5; x += 0.3) {
        own = fract(own.yzwx * 7.3 + 0.31);
        let half_size = vec3f(0.06, 0.07, 0.03) + own.xyz * vec3f(0.06, 0.13, 0.08);
        hit = nearer_box(hit, ray, vec3f(x, top_m + half_size.y, 0.3 * own.w - 0.15), half_size, vec4f(goods_colour(own, theme), 0.0));
    }
    return hit;
}

// A dress form on a stand, in a coat or in a top and trousers.
fn nearer_mannequin(known: RayHit, ray: Ray, random: vec4f, theme: vec3f) -> RayHit {
    let top = vec4f(goods_colour(random, theme), 0.0);
    let lower = vec4f(goods_colour(random.zwxy, theme) * 0.4, 0.0);
    var hit = nearer_cylinder(known, ray, vec2f(0.0), 0.3, vec2f(0.0, 0.2), WHITE_PAINT);
    hit = nearer_slice(hit, ray, vec3f(0.0, 1.5, 0.0), vec3f(0.19, 0.42, 0.12), vec2f(1.2, 1.6), top);
    hit = nearer_ellipsoid(hit, ray, vec3f(0.0, 1.59, 0.0), vec3f(0.215, 0.075, 0.115), top);
    hit = nearer_slice(hit, ray, vec3f(0.0, 0.7, 0.0), vec3f(0.22, 0.78, 0.15), vec2f(0.7 + 0.35 * step(0.5, random.y), 1.3), top);
    hit = nearer_cylinder(hit, ray, vec2f(0.0), 0.04, vec2f(1.6, 1.76), WHITE_PAINT);
    hit = nearer_ellipsoid(hit, ray, vec3f(0.0, 1.82, -0.01), vec3f(0.07, 0.11, 0.085), WHITE_PAINT);
    for (var side = -1.0; side < 2.0; side += 2.0) {
        hit = nearer_slice(hit, ray, vec3f(0.08 * side, 0.95, 0.05 * side * random.z), vec3f(0.085, 0.86, 0.09), vec2f(0.2, 1.1), lower);
        hit = nearer_slice(hit, ray, vec3f(0.2 * side, 1.35, 0.0), vec3f(0.05, 0.42, 0.055), vec2f(1.0, 1.6), top);
    }
    return hit;
}

fn nearer_clothes_rail(known: RayHit, ray: Ray) -> RayHit {
    var hit = nearer_box(known, ray, vec3f(0.0, 1.05, 0.0), vec3f(0.58, 0.42, 0.21), vec4f(vec3f(1.0), PATTERN_GARMENTS));
    hit = nearer_box(hit, ray, vec3f(0.0, 1.54, 0.0), vec3f(0.66, 0.012, 0.012), DARK_METAL);
    hit = nearer_box(hit, ray, vec3f(-0.66, 0.77, 0.0), vec3f(0.012, 0.77, 0.012), DARK_METAL);
    return nearer_box(hit, ray, vec3f(0.66, 0.77, 0.0), vec3f(0.012, 0.77, 0.012), DARK_METAL);
}

// A round table between two chairs, under a pendant lamp.
fn nearer_cafe_table(known: RayHit, ray: Ray, random: vec4f, theme: vec3f) -> RayHit {
    var hit = nearer_cylinder(known, ray, vec2f(0.0), 0.32, vec2f(0.72, 0.75), select(TIMBER * 1.4, WHITE_PAINT, theme.g > theme.r));
    hit = nearer_cylinder(hit, ray, vec2f(0.0), 0.025, vec2f(0.0, 0.72), DARK_METAL);
    hit = nearer_slice(hit, ray, vec3f(0.2 * random.x - 0.1, 0.79, 0.1), vec3f(0.035, 0.11, 0.035), vec2f(0.75, 1.0), vec4f(goods_colour(random, theme), 0.0));
    for (var side = -1.0; side < 2.0; side += 2.0) {
        let z = 0.2 * (select(random.y, random.z, side > 0.0) - 0.5);
        hit = nearer_cylinder(hit, ray, vec2f(0.52 * side, z), 0.19, vec2f(0.42, 0.47), vec4f(theme * 0.5, 0.0));
        hit = nearer_cylinder(hit, ray, vec2f(0.52 * side, z), 0.02, vec2f(0.0, 0.42), DARK_METAL);
        hit = nearer_ellipsoid(hit, ray, vec3f(0.7 * side, 0.68, z), vec3f(0.025, 0.22, 0.2), vec4f(theme * 0.5, 0.0));
    }
    hit = nearer_slice(hit, ray, vec3f(0.0, 1.95, 0.0), vec3f(0.16, 0.17, 0.16), vec2f(1.95, 2.2), DARK_METAL);
    hit = nearer_ellipsoid(hit, ray, vec3f(0.0, 1.95, 0.0), vec3f(0.13, 0.05, 0.13), vec4f(4.0, 2.6, 1.3, PATTERN_LAMP));
    return nearer_box(hit, ray, vec3f(0.0, 2.6, 0.0), vec3f(0.005, 0.5, 0.005), DARK_METAL);
}

// Three steps of crates, each with its goods heaped above the rim.
fn nearer_crates(known: RayHit, ray: Ray) -> RayHit {
    var hit = known;
    for (var step = 0.0; step < 3.0; step += 1.0) {
        let top = vec3f(0.0, 0.6 + 0.24 * step, 0.27 * (step - 1.0));
        hit = nearer_box(hit, ray, top * vec3f(1.0, 0.5, 1.0), vec3f(0.68, top.y / 2.0, 0.135), TIMBER * 1.3);
        hit = nearer_box(hit, ray, top, vec3f(0.65, 0.11, 0.115), vec4f(vec3f(1.0), PATTERN_FRUIT));
    }
    return hit;
}

// A vase on a plinth.
fn nearer_exhibit(known: RayHit, ray: Ray, random: vec4f, theme: vec3f) -> RayHit {
    let top_m = 0.6 + 0.45 * random.x;
    let glaze = vec4f(goods_colour(random, theme), 0.0);
    let size = 0.09 + 0.07 * random.y;
    var hit = nearer_box(known, ray, vec3f(0.0, top_m / 2.0, 0.0), vec3f(0.2 + 0.25 * random.z, top_m / 2.0, 0.2), WHITE_PAINT);
    hit = nearer_ellipsoid(hit, ray, vec3f(0.0, top_m + size, 0.0), vec3f(1.0, 1.25, 1.0) * size, glaze);
    return nearer_cylinder(hit, ray, vec2f(0.0), 0.35 * size, top_m + vec2f(0.0, 2.4 + random.w) * size, glaze);
}
