// Paints the map of rising air, and of cirrus. It tiles at 65 km, which is farther than cumulus is seen.
// Uses: hash, screen

// Two numbers from 0 to 1 for a cell of a grid that wraps round.
fn cell_dice(cell: vec2f, cells: vec2f) -> vec2f {
    let id = vec2u(cell - cells * floor((cell + 0.5) / cells));
    let bits = well_scrambled(id.x + id.y * 1024u + u32(cells.x) * 1048576u);
    return vec2f((vec2u(bits) >> vec2u(0u, 16u)) & vec2u(0xFFFFu)) / 65535.0;
}

// Gradient noise, with a standard deviation of about 1. `cells` are across and up the map.
fn swell(uv: vec2f, cells: vec2f) -> f32 {
    let at = (uv + vec2f(0.137, 0.291)) * cells;
    var sum = 0.0;
    for (var index = 0u; index < 4u; index++) {
        let corner = floor(at) + vec2f(f32(index & 1u), f32(index >> 1u));
        let weights = smoothstep(vec2f(0.0), vec2f(1.0), 1.0 - abs(at - corner));
        sum += dot(cell_dice(corner, cells) - 0.5, at - corner) * weights.x * weights.y;
    }
    return sum * 9.0;
}

fn lift(uv: vec2f) -> f32 {
    // Fair and cloudy regions, groups, single clouds and their turrets: cells across the map, and weight.
    var octaves = array(vec2f(5.0, 0.3), vec2f(11.0, 0.5), vec2f(21.0, 0.68), vec2f(47.0, 0.4), vec2f(107.0, 0.17));
    var sum = 0.0;
    for (var index = 0; index < 5; index++) {
        sum += swell(uv, vec2f(octaves[index].x)) * octaves[index].y;
    }
    return sum;
}

// Streaks along the wind, which eddies bend.
fn fibres(uv: vec2f) -> f32 {
    let bent = uv + vec2f(swell(uv, vec2f(4.0)), swell(uv, vec2f(3.0))) * 0.022 + swell(uv, vec2f(12.0)) * 0.004;
    var octaves = array(vec3f(3.0, 7.0, 0.6), vec3f(5.0, 17.0, 0.5), vec3f(9.0, 41.0, 0.38), vec3f(19.0, 89.0, 0.27), vec3f(97.0, 131.0, 0.16));
    var sum = 0.0;
    for (var index = 0; index < 5; index++) {
        sum += swell(bent, octaves[index].xy) * octaves[index].z;
    }
    return sum;
}

@fragment
fn fragment(in: Covered) -> @location(0) vec4f {
    return vec4f(lift(in.uv), fibres(in.uv), 0.0, 0.0);
}
