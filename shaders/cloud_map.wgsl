// Renders the cloud map: where cumulus forms (r) and where cirrus forms (g). The map tiles every 65 km, which is
// farther than cumulus can be seen.
// Uses: hash, fullscreen

// Two random numbers from 0 to 1 for a cell of a grid that wraps round.
fn cell_random(cell: vec2f, cells: vec2f) -> vec2f {
    let id = vec2u(cell - cells * floor((cell + 0.5) / cells));
    let bits = strong_hash_u32(id.x + id.y * 1024u + u32(cells.x) * 1048576u);
    return vec2f((vec2u(bits) >> vec2u(0u, 16u)) & vec2u(0xFFFFu)) / 65535.0;
}

// Tiling gradient noise with a standard deviation of about 1. `cells` is the number of cells along u and along v.
fn gradient_noise(uv: vec2f, cells: vec2f) -> f32 {
    let grid_position = (uv + vec2f(0.137, 0.291)) * cells;
    var sum = 0.0;
    for (var index = 0u; index < 4u; index++) {
        let corner = floor(grid_position) + vec2f(f32(index & 1u), f32(index >> 1u));
        let weights = smoothstep(vec2f(0.0), vec2f(1.0), 1.0 - abs(grid_position - corner));
        sum += dot(cell_random(corner, cells) - 0.5, grid_position - corner) * weights.x * weights.y;
    }
    return sum * 9.0;
}

fn cumulus_noise(uv: vec2f) -> f32 {
    // Each octave has its cells across the map and its weight. The octaves make fair and cloudy regions, groups of
    // clouds, single clouds, and the towers on those clouds.
    var octaves = array(vec2f(5.0, 0.3), vec2f(11.0, 0.5), vec2f(21.0, 0.68), vec2f(47.0, 0.4), vec2f(107.0, 0.17));
    var sum = 0.0;
    for (var index = 0; index < 5; index++) {
        sum += gradient_noise(uv, vec2f(octaves[index].x)) * octaves[index].y;
    }
    return sum;
}

// The noise of the cirrus: streaks along the wind, bent by a domain warp.
fn cirrus_noise(uv: vec2f) -> f32 {
    let warped = uv + vec2f(gradient_noise(uv, vec2f(4.0)), gradient_noise(uv, vec2f(3.0))) * 0.022
        + gradient_noise(uv, vec2f(12.0)) * 0.004;
    var octaves = array(
        vec3f(3.0, 7.0, 0.6),
        vec3f(5.0, 17.0, 0.5),
        vec3f(9.0, 41.0, 0.38),
        vec3f(19.0, 89.0, 0.27),
        vec3f(97.0, 131.0, 0.16),
    );
    var sum = 0.0;
    for (var index = 0; index < 5; index++) {
        sum += gradient_noise(warped, octaves[index].xy) * octaves[index].z;
    }
    return sum;
}

@fragment
fn fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    return vec4f(cumulus_noise(in.uv), cirrus_noise(in.uv), 0.0, 0.0);
}
