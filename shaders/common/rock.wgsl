// Bare rock, projected along all three axes.
// Uses: footprint, palette

fn rock_plane(at: vec2f, across: vec2f, down: vec2f) -> vec3f {
    return textureSampleGrad(rock_patterns, tiling, at, across, down).rgb - 0.5;
}

// Its slope in xyz, and its height in w.
fn triplanar_rock(place: Footprint, weights: vec3f, tiles: vec3f) -> vec4f {
    let p = Footprint(place.at * tiles, place.across * tiles, place.down * tiles);
    let x = rock_plane(p.at.yz, p.across.yz, p.down.yz) * weights.x;
    let y = rock_plane(p.at.xz + 0.37, p.across.xz, p.down.xz) * weights.y;
    let z = rock_plane(p.at.xy + 0.71, p.across.xy, p.down.xy) * weights.z;
    return vec4f(y.g + z.g, x.g + z.b, x.b + y.b, x.r + y.r + z.r);
}

// Buttresses, then crags, then stones, each fading before its tiles could show. `warp` keeps one tile unlike the next.
fn crags(place: Footprint, normal: vec3f, warp: vec2f) -> vec4f {
    let squared = normal * normal;
    let weights = squared * squared / dot(squared, squared);
    let distance_m = length(place.at);
    if QUALITY == LOW {
        return triplanar_rock(finely(place, warp * 30.0), weights, vec3f(2.0));
    }
    var sum = triplanar_rock(broadly(place, warp * 60.0), weights, vec3f(97.0, 97.0, 67.0)) * (0.3 + 0.6 * ramp(100.0, 1500.0, distance_m));
    let fine = finely(place, warp.yx * 14.0);
    if distance_m < 3500.0 {
        sum += triplanar_rock(fine, weights, vec3f(2.0)) * 0.8 * ramp(3500.0, 900.0, distance_m);
    }
    if distance_m < 420.0 {
        sum += triplanar_rock(fine, weights, vec3f(17.0, 17.0, 23.0)) * 0.7 * ramp(420.0, 60.0, distance_m);
    }
    return sum;
}

fn rock(place: Footprint, crag: vec4f, normal: vec3f, tint: vec2f, arid: f32) -> Surface {
    // Beds of paler and darker stone, which dip and rise with the broad patterns.
    let bed = broadly(place, vec2f(0.0));
    let beds = textureSampleGrad(ground_patterns, tiling, vec2f(bed.at.z * 75.0 + tint.x * 0.09, tint.y * 0.03), vec2f(bed.across.z * 75.0, 0.0), vec2f(bed.down.z * 75.0, 0.0)) - 0.5;
    let slope = crag.xyz - normal * dot(crag.xyz, normal);
    let tone = 0.95 + crag.w * 1.3 + tint.x * 0.7 + (beds.a + beds.g * 0.6) * (0.6 + arid * 0.7);
    let stain = vec3f(1.0) + vec3f(0.35, 0.05, -0.4) * (tint.y + beds.r * 0.5);
    let albedo = rock_colour(arid) * stain * max(tone, 0.25) * (1.0 - 0.45 * ramp(0.12, 0.5, length(slope)));
    return Surface(albedo, normalize(normal - slope * 2.2));
}
