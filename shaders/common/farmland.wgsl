// The pattern of fields on farmland. The land is divided into estates, which are Voronoi cells about a kilometre
// across, and the fields of each estate lie at their own angle.
// Uses: globals, hash

// The rotation and the scale of the grid of estates, as `rotate_2d` takes them.
const ESTATE_GRID = vec2f(64.0, 32.0);
const FIELDS_PER_ESTATE = 4.4;

fn cell_hash(cell: vec2f, salt: u32) -> vec3f {
    // Cell indices wrap at 32, which divides both parts of ESTATE_GRID, so the estates stay seamless where positions
    // wrap.
    let id = vec2u(vec2i(cell) & vec2i(31));
    let bits = hash_u32(id.x + id.y * 32u + salt * 1024u + 1u);
    return vec3f((vec3u(bits) >> vec3u(8u, 16u, 24u)) & vec3u(255u)) / 255.0;
}

// The factor by which fields tint the grass. `broad` is in the coordinates of the broad patterns. As `farmed` falls
// from 1 to 0, the fields return to grass one by one.
fn farmland_tint(broad: vec2f, pixel_m: f32, farmed: f32) -> vec3f {
    let grid_position = rotate_2d(broad, ESTATE_GRID);
    var nearest = vec2f(9.0);
    var offset = vec2f(0.0);
    var estate = vec3f(0.0);
    for (var corner = 0u; corner < 4u; corner++) {
        let cell = floor(grid_position) + vec2f(f32(corner & 1u), f32(corner >> 1u));
        let random = cell_hash(cell, 0u);
        let from_middle = grid_position - cell - (random.xy - 0.5) * 0.5;
        let distance = length(from_middle);
        nearest.y = min(nearest.y, max(nearest.x, distance));
        if distance < nearest.x {
            nearest.x = distance;
            offset = from_middle;
            estate = random;
        }
    }
    let filter_width = pixel_m * 0.7 * length(ESTATE_GRID) * FIELDS_PER_ESTATE / BROAD_PERIOD_M;
    let local = rotate_2d(offset, normalize(vec2f(estate.z - 0.5, estate.x - 0.499))) * FIELDS_PER_ESTATE;
    let salt = u32(estate.y * 255.0) * 8u + u32(estate.z * 255.0) * 2048u;
    // Each row of fields is shifted at random, and each field is cut into strips.
    let field_position = vec2f(local.x + cell_hash(vec2f(0.0, floor(local.y)), salt + 7u).x, local.y);
    let field_random = cell_hash(floor(field_position), salt);
    let strips = 1.0 + floor(field_random.y * field_random.y * 3.5);
    let across = select(fract(field_position), fract(field_position).yx, field_random.x > 0.5) * vec2f(strips, 1.0);
    let crop_random = cell_hash(floor(field_position), salt + 1u + u32(across.x));
    var colour = mix(vec3f(0.66, 0.82, 0.75), vec3f(1.25, 1.18, 1.0), crop_random.x);
    if crop_random.y > 0.76 {
        colour = mix(vec3f(1.3, 0.8, 1.6), vec3f(2.4, 1.55, 2.0), crop_random.z);
    }
    let furrows = sin(across.x * 150.0) * 0.06 * saturate(1.0 - filter_width * 200.0);
    let from_edge = (0.5 - abs(fract(across) - 0.5)) / vec2f(strips, 1.0);
    let from_hedge = min(min(from_edge.x, from_edge.y), (nearest.y - nearest.x) * FIELDS_PER_ESTATE * 0.4);
    let hedge = saturate((0.005 - from_hedge) / filter_width + 0.5) * saturate(0.014 / filter_width);
    let field = mix(
        vec3f(1.0),
        mix(colour * (1.0 + furrows), vec3f(0.55, 0.6, 0.6), hedge),
        saturate((farmed * 1.2 - field_random.z) * 5.0),
    );
    // Distant fields would only alias, so they fade to their mean tint.
    return mix(field, mix(vec3f(1.0), vec3f(1.14, 1.04, 1.1), farmed), saturate(filter_width * 2.0 - 0.3));
}
