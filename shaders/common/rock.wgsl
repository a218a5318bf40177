// The material of bare rock, with triplanar mapping.
// Uses: footprint, palette

// Samples the rock pattern along all three axes. Returns its slope (xyz) and its height (w).
fn triplanar_rock(pixel: PixelFootprint, weights: vec3f, tiles: vec3f) -> vec4f {
    let position = pixel.position * tiles;
    let mip_level = pixel.mip_level + log2(tiles.x);
    let x = sample_pattern_level(ROCK_PATTERNS, position.yz, mip_level).rgb * weights.x;
    let y = sample_pattern_level(ROCK_PATTERNS, position.xz + 0.37, mip_level).rgb * weights.y;
    let z = sample_pattern_level(ROCK_PATTERNS, position.xy + 0.71, mip_level).rgb * weights.z;
    return vec4f(y.g + z.g, x.g + z.b, x.b + y.b, x.r + y.r + z.r);
}

// The slope (xyz) and the height (w) of rock at three scales: buttresses, crags and stones. Each scale fades out before
// its tiling could show, and `warp` makes neighbouring tiles differ.
fn triplanar_crags(pixel: PixelFootprint, normal: vec3f, warp: vec2f) -> vec4f {
    let squared = normal * normal;
    let weights = squared * squared / dot(squared, squared);
    let distance_m = length(pixel.position);
    if QUALITY == LOW {
        return triplanar_rock(fine_coords(pixel, warp * 30.0), weights, vec3f(2.0));
    }
    var sum = triplanar_rock(broad_coords(pixel, warp * 60.0), weights, vec3f(97.0, 97.0, 67.0))
        * (0.3 + 0.6 * ramp(100.0, 1500.0, distance_m));
    let fine = fine_coords(pixel, warp.yx * 14.0);
    if distance_m < 3500.0 {
        sum += triplanar_rock(fine, weights, vec3f(2.0)) * 0.8 * ramp(3500.0, 900.0, distance_m);
    }
    if distance_m < 420.0 {
        sum += triplanar_rock(fine, weights, vec3f(17.0, 17.0, 23.0)) * 0.7 * ramp(420.0, 60.0, distance_m);
    }
    return sum;
}

fn rock_surface(pixel: PixelFootprint, crag: vec4f, normal: vec3f, tint: vec2f, arid: f32) -> GroundSurface {
    // The rock has strata of paler and darker stone, which dip and rise with the broad patterns.
    let strata_coords = broad_coords(pixel, vec2f(0.0));
    let strata_uv = vec2f(strata_coords.position.z * 75.0 + tint.x * 0.09, tint.y * 0.03);
    let strata = sample_pattern_level(GROUND_PATTERNS, strata_uv, strata_coords.mip_level + log2(75.0));
    let slope = crag.xyz - normal * dot(crag.xyz, normal);
    let tone = 0.95 + crag.w * 1.3 + tint.x * 0.7 + (strata.a + strata.g * 0.6) * (0.6 + arid * 0.7);
    let stain = vec3f(1.0) + vec3f(0.35, 0.05, -0.4) * (tint.y + strata.r * 0.5);
    let albedo = rock_colour(arid) * stain * max(tone, 0.25) * (1.0 - 0.45 * ramp(0.12, 0.5, length(slope)));
    return GroundSurface(albedo, normalize(normal - slope * 2.2));
}
