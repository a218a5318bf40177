// Repeating patterns of bricks, slabs and tiles, box-filtered over the pixel so that they never shimmer.
// Uses: globals

// The fraction of a pixel at `uv` that lies between `low` and `high`, in a pattern that repeats at every whole number.
fn filtered_pulse_train(uv: f32, low: f32, high: f32, filter_width: f32) -> f32 {
    let ends = fract(uv) + vec2f(-0.5, 0.5) * filter_width;
    let covered = floor(ends) * (high - low) + clamp(fract(ends), vec2f(low), vec2f(high));
    return (covered.y - covered.x) / filter_width;
}

// The share of a pixel that the joints cover (x), and the shade of the unit there about zero (y), in a running bond.
fn running_bond(units: vec2f, joint: vec2f, filter_width: vec2f) -> vec2f {
    let along = units.x + 0.5 * floor(units.y);
    let open = filtered_pulse_train(along, joint.x, 1.0, filter_width.x) * filtered_pulse_train(units.y, joint.y, 1.0, filter_width.y);
    let shade = fract(pixel_noise(wrapped_cell(vec2f(along, units.y), vec2f(64.0)) * vec2f(7.0, 3.0)) * 5.3) - 0.5;
    return vec2f(1.0 - open, shade * saturate(1.0 - max(filter_width.x, filter_width.y)));
}
