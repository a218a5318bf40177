// The small parts of a vehicle that are drawn on its panels: the characters of plates and signs, and the insides of lamps.
// Uses: globals, hash

// Whether a character covers a cell of its grid. A glyph has three bits for each of five rows, from the top left.
fn is_inked(character: u32, cell: vec2f) -> bool {
    // Ten digits, and then the letters A, E, H, L, P, T, C, I and Y.
    var glyphs = array(
        0x7B6Fu, 0x2C97u, 0x73E7u, 0x72CFu, 0x5BC9u, 0x79CFu, 0x79EFu, 0x7252u, 0x7BEFu, 0x7BCFu,
        0x2BEDu, 0x79A7u, 0x5BEDu, 0x4927u, 0x7BE4u, 0x7492u, 0x7927u, 0x7497u, 0x5A92u,
    );
    let column = u32(max(cell.x, 0.0)) % 4u;
    let is_inside = all(cell >= vec2f(0.0)) && cell.y < 5.0 && column < 3u;
    return is_inside && ((glyphs[character] >> (14u - u32(cell.y) * 3u - column)) & 1u) != 0u;
}

// The share of a number plate's colour that its characters leave. `uv` runs from 0 to 1, rightward and upward.
fn plate_shade(uv: vec2f, seed: u32, filter_width: f32) -> vec3f {
    if uv.x < 0.08 {
        return vec3f(0.02, 0.1, 0.5);
    }
    let cell = vec2f((uv.x - 0.11) * 37.0, (0.86 - uv.y) * 7.0);
    let place = u32(max(cell.x, 0.0)) / 4u;
    let random = hash_u32(seed + place * 0x01000193u) >> 8u;
    let ink = f32(place < 8u && place != 2u && is_inked(select(random % 10u, 10u + random % 7u, place < 2u || place > 5u), cell));
    return vec3f(1.0 - 0.96 * mix(ink, 0.3, saturate(filter_width * 37.0 - 1.0)));
}

// The brightness of a bus's dot matrix, which shows a number and CITY. `at` is metres from the middle, and the share up.
fn destination_shade(at: vec2f, seed: u32, filter_width_m: f32) -> f32 {
    const DOTS_PER_M = 26.0;
    let cell = vec2f(at.x * DOTS_PER_M + 13.5, (0.92 - at.y) * 6.0);
    let place = u32(max(cell.x, 0.0)) / 4u;
    var text = array(1u + seed % 5u, (seed >> 8u) % 10u, 0u, 16u, 17u, 15u, 18u);
    let lit = f32(place < 7u && place != 2u && is_inked(text[min(place, 6u)], cell));
    let dotted = mix(1.5 * step(length(fract(cell) - 0.5), 0.45), 1.0, saturate(filter_width_m * DOTS_PER_M * 3.0));
    return mix(lit * dotted, 0.3, saturate(filter_width_m * DOTS_PER_M - 1.0));
}

// The reflectance (x) and the share of the lamp's light (y) at a point of a headlamp: three projectors in a faceted
// reflector, under a dark hood and over a running light. They lie behind the cover, and so are seen shifted by `recess`.
// The mean stands in for them as they get smaller than a pixel.
fn headlamp_shade(uv: vec2f, recess: vec2f, filter_width: f32) -> vec2f {
    let within = uv + recess;
    let from_lens = abs(vec2f((fract(within.x * 3.0) - 0.5) * 0.8, within.y - 0.52));
    let squared = from_lens * from_lens;
    let radius = sqrt(length(squared));
    let lens = ramp(0.26, 0.22, radius);
    // The reflector is concave, so its lower half mirrors the sky and its upper half the road.
    let facets = 0.7 + 0.3 * sin(within.x * 110.0) * saturate(1.0 - filter_width * 25.0);
    let reflector = facets * mix(0.03, 0.3, ramp(0.85, 0.3, within.y));
    let glass = mix(0.1, 0.42, saturate(0.5 + 2.0 * (within.y - 0.52)));
    let running_light = ramp(0.17, 0.13, uv.y);
    let albedo = mix(mix(reflector, glass, lens) * (1.0 - 0.85 * ramp(0.05, 0.01, abs(radius - 0.26))), 0.6, running_light);
    let detailed = vec2f(albedo, max(2.2 * running_light, lens * (2.6 - 7.0 * radius)));
    return mix(detailed, vec2f(0.25, 0.8), saturate(filter_width * 5.0 - 0.5));
}

// The brightness of a ribbed lens, whose rim is a light guide.
fn lens_shade(uv: vec2f, filter_width: f32) -> f32 {
    let to_rim = min(min(uv.x, 1.0 - uv.x) * 2.5, min(uv.y, 1.0 - uv.y));
    let ribs = 0.5 + 0.25 * sin(uv.x * 75.0) * saturate(1.0 - filter_width * 20.0);
    return mix(mix(1.3, ribs * 0.6, smoothstep(0.17, 0.24, to_rim)), 0.85, saturate(filter_width * 5.0 - 0.5));
}
