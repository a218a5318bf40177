// The wear of asphalt: its patches, joints and cracks, and the dirt and leaves along its kerbs. Each function gives a
// factor on the albedo, unless it says otherwise.
// Uses: globals, markings

// Three random numbers from 0 to 1 for a cell of a grid.
fn random_in_cell(cell: vec2f) -> vec3f {
    return fract(vec3f(5.3, 17.9, 41.7) * pixel_noise(cell * vec2f(31.0, 17.0)));
}

// Random patches of repair, each with a seam of tar round it. Some are newer than the road, and some have bleached.
// The pattern repeats after `period_m`.
fn repair_tone(place_m: vec2f, period_m: f32, seed: f32, filter_width: vec2f) -> f32 {
    const REPAIR_CELL_M = vec2f(4.0, 16.0);
    let random = random_in_cell(wrapped_cell(place_m / REPAIR_CELL_M, period_m / REPAIR_CELL_M) + seed);
    let beyond_m = abs(fract(place_m / REPAIR_CELL_M) - 0.5) * REPAIR_CELL_M - vec2f(0.3, 0.8) - random.yz * vec2f(1.1, 6.0);
    let inside = saturate(0.5 - beyond_m / filter_width);
    let within_seam = saturate(0.5 - (beyond_m + 0.05) / filter_width);
    return 1.0 - (inside.x * inside.y * 0.5 - within_seam.x * within_seam.y * (0.2 + 0.6 * fract(random.y * 7.0))) * step(random.x, 0.2);
}

// Cracks along the contours of a pattern, in the places where another is high. `width` is the first one's filter width.
fn crack_tone(contour: f32, age: f32, width: f32) -> f32 {
    return 1.0 - 0.6 * band_coverage(contour, 0.0014, width) * smoothstep(0.0, 0.08, age);
}

// Each lane is laid by itself and renewed in lengths, so the lengths differ in age and meet at joints of tar.
// `wobble_m` bends the joints, and the trenches that have been dug across the road.
fn lane_joint_tone(strip: vec4f, lanes: f32, seed: f32, wobble_m: f32, filter_width: vec2f) -> f32 {
    const RENEWED_M = 57.0;
    const TRENCH_SPACING_M = 31.0;
    let lane_m = strip.z / lanes;
    // A joint lies a little to one side of the painted line.
    let across = (strip.x + 0.3 + wobble_m) / lane_m;
    let lane = min(floor(across), lanes - 1.0);
    let along = strip.y / RENEWED_M + lane * 0.37 + seed * 0.11;
    let random = random_in_cell(vec2f(lane, floor(along)) + seed);
    let from_ends = saturate(min(strip.y, strip.w - strip.y) / 6.0);
    let is_between_lanes = f32(round(across) > 0.0 && round(across) < lanes);
    let joints = band_coverage((across - round(across)) * lane_m, 0.01 + 0.025 * random.y, filter_width.x) * is_between_lanes * step(0.25, random.z)
        + band_coverage((along - round(along)) * RENEWED_M + wobble_m, 0.025, filter_width.y);
    let dug = random_in_cell(vec2f(floor(strip.y / TRENCH_SPACING_M), 3.0) + seed);
    let from_trench_m = (fract(strip.y / TRENCH_SPACING_M) - 0.2 - 0.6 * dug.y) * TRENCH_SPACING_M + wobble_m * 0.4 + strip.x * (dug.z - 0.5) * 0.3;
    let trench = band_coverage(from_trench_m, 0.3 + 0.2 * dug.z, filter_width.y) * step(dug.x, 0.4)
        * saturate(0.5 + (abs(strip.x - strip.z * step(0.5, dug.y)) - strip.z * 0.4) / filter_width.x);
    return (1.0 + (random.x - 0.55) * 0.4 * from_ends) * (1.0 - 0.55 * saturate(joints)) * (1.0 + trench * select(-0.34, 0.3, dug.x < 0.12));
}

// The patches of a surface that has no lanes, at a place in the fine coordinates. The rotation keeps their period.
fn open_repair_tone(fine_m: vec2f, footprint_m: f32) -> f32 {
    return repair_tone(rotate_2d(fine_m, vec2f(1.0, 0.5)), FINE_PERIOD_M / 2.0, 0.0, vec2f(footprint_m));
}

// The albedo (rgb) and the coverage (a) of dead leaves, where `density` is the share of places that have one.
fn fallen_leaves(place_m: vec2f, density: f32, footprint_m: f32) -> vec4f {
    const PER_M = 8.0;
    let random = random_in_cell(wrapped_cell(place_m * PER_M, vec2f(256.0)));
    let local = rotate_2d(fract(place_m * PER_M) - 0.35 - 0.3 * random.yz, normalize(random.zy - 0.5 + 1e-3));
    let leaf = saturate(0.5 + (0.17 - 1.6 * local.x * local.x - abs(local.y)) / (footprint_m * PER_M)) * step(fract(random.x * 9.0), density);
    let colour = mix(vec3f(0.075, 0.042, 0.018), vec3f(0.21, 0.145, 0.035), random.y * random.y);
    let blur = smoothstep(0.03, 0.08, footprint_m);
    return vec4f(mix(colour, vec3f(0.11, 0.07, 0.025), blur), mix(leaf, 0.15 * density, blur));
}
