// A patchwork of fields: estates about a kilometre across, each ploughed at its own angle.
// Uses: globals, hash

const ESTATES = vec2f(64.0, 32.0);
const FIELDS_AN_ESTATE = 4.4;

fn cell_hash(cell: vec2f, salt: u32) -> vec3f {
    // Wrapped, like the turn that makes the cells, at a multiple of 32.
    let id = vec2u(vec2i(cell) & vec2i(31));
    let bits = scrambled(id.x + id.y * 32u + salt * 1024u + 1u);
    return vec3f((vec3u(bits) >> vec3u(8u, 16u, 24u)) & vec3u(255u)) / 255.0;
}

// A factor on the colour of grass. `broad` is in periods of the broad patterns. Fields are left fallow, one by one,
// as `worked` falls from 1 to 0.
fn farmland(broad: vec2f, pixel_m: f32, worked: f32) -> vec3f {
    let at = turned(broad, ESTATES);
    var nearest = vec2f(9.0);
    var offset = vec2f(0.0);
    var estate = vec3f(0.0);
    for (var corner = 0u; corner < 4u; corner++) {
        let cell = floor(at) + vec2f(f32(corner & 1u), f32(corner >> 1u));
        let luck = cell_hash(cell, 0u);
        let from_middle = at - cell - (luck.xy - 0.5) * 0.5;
        let distance = length(from_middle);
        nearest.y = min(nearest.y, max(nearest.x, distance));
        if distance < nearest.x {
            nearest.x = distance;
            offset = from_middle;
            estate = luck;
        }
    }
    let blur = pixel_m * 0.7 * length(ESTATES) * FIELDS_AN_ESTATE / BROAD_PERIOD_M;
    let local = turned(offset, normalize(vec2f(estate.z - 0.5, estate.x - 0.499))) * FIELDS_AN_ESTATE;
    let salt = u32(estate.y * 255.0) * 8u + u32(estate.z * 255.0) * 2048u;
    // Rows slide past one another, and each cell is cut into strips.
    let slid = vec2f(local.x + cell_hash(vec2f(0.0, floor(local.y)), salt + 7u).x, local.y);
    let plan = cell_hash(floor(slid), salt);
    let strips = 1.0 + floor(plan.y * plan.y * 3.5);
    let across = select(fract(slid), fract(slid).yx, plan.x > 0.5) * vec2f(strips, 1.0);
    let crop = cell_hash(floor(slid), salt + 1u + u32(across.x));
    var colour = mix(vec3f(0.66, 0.82, 0.75), vec3f(1.25, 1.18, 1.0), crop.x);
    if crop.y > 0.76 {
        colour = mix(vec3f(1.3, 0.8, 1.6), vec3f(2.4, 1.55, 2.0), crop.z);
    }
    let furrows = sin(across.x * 150.0) * 0.06 * saturate(1.0 - blur * 200.0);
    let from_edge = (0.5 - abs(fract(across) - 0.5)) / vec2f(strips, 1.0);
    let from_hedge = min(min(from_edge.x, from_edge.y), (nearest.y - nearest.x) * FIELDS_AN_ESTATE * 0.4);
    let hedge = saturate((0.005 - from_hedge) / blur + 0.5) * saturate(0.014 / blur);
    let field = mix(vec3f(1.0), mix(colour * (1.0 + furrows), vec3f(0.55, 0.6, 0.6), hedge), saturate((worked * 1.2 - plan.z) * 5.0));
    // Far off, single fields would only sparkle.
    return mix(field, mix(vec3f(1.0), vec3f(1.14, 1.04, 1.1), worked), saturate(blur * 2.0 - 0.3));
}
