// Paints the map of rising air, which tiles at 65 km: farther than any cloud is seen.
// Uses: screen

// Two numbers from 0 to 1 for a cell of a grid that wraps round.
fn cell_dice(cell: vec2f, cells: f32) -> vec2f {
    let id = vec2u(cell - cells * floor((cell + 0.5) / cells));
    var bits = (id.x + id.y * 1024u + u32(cells) * 1048576u) * 0x9E3779B1u;
    bits = (bits ^ (bits >> 15u)) * 0x85EBCA77u;
    bits = (bits ^ (bits >> 13u)) * 0xC2B2AE3Du;
    return vec2f((vec2u(bits ^ (bits >> 16u)) >> vec2u(0u, 16u)) & vec2u(0xFFFFu)) / 65535.0;
}

// Gradient noise, with a standard deviation of about 1.
fn swell(uv: vec2f, cells: f32) -> f32 {
    let at = uv * cells + cells * vec2f(0.137, 0.291);
    var sum = 0.0;
    for (var index = 0u; index < 4u; index++) {
        let corner = floor(at) + vec2f(f32(index & 1u), f32(index >> 1u));
        let weights = smoothstep(vec2f(0.0), vec2f(1.0), 1.0 - abs(at - corner));
        sum += dot(cell_dice(corner, cells) - 0.5, at - corner) * weights.x * weights.y;
    }
    return sum * 9.0;
}

@fragment
fn fragment(in: Covered) -> @location(0) vec4f {
    // Fair and cloudy regions, groups, single clouds and their turrets: cells across the map, and weight.
    var octaves = array(vec2f(5.0, 0.28), vec2f(13.0, 0.4), vec2f(29.0, 0.62), vec2f(53.0, 0.5), vec2f(113.0, 0.27));
    var lift = 0.0;
    for (var index = 0; index < 5; index++) {
        lift += swell(in.uv, octaves[index].x) * octaves[index].y;
    }
    return vec4f(lift);
}
