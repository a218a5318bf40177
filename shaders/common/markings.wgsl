// Road paint, box-filtered over the pixel. See src/roads/mesh/markings.rs for how it is packed.

const EDGE_LINES = 0x10000u;
const KEEPS_LEFT = 0x20000u;
const GIVE_WAY_LINE = 1u;
const LINE_HALF_WIDTH_M = 0.065;
// Lane lines are solid this far before a stop line.
const SOLID_APPROACH_M = 14.0;

// The share of a pixel `blur` wide that lies within `half_width` of zero.
fn band(at: f32, half_width: f32, blur: f32) -> f32 {
    return (clamp(at + blur * 0.5, -half_width, half_width) - clamp(at - blur * 0.5, -half_width, half_width)) / blur;
}

// The same for bands that fill a share of every period.
fn dashes(at: f32, period: f32, share: f32, blur: f32) -> f32 {
    let ends = (fract(at / period) + vec2f(-0.5, 0.5) * blur / period);
    let painted = floor(ends) * share + min(fract(ends), vec2f(share));
    return (painted.y - painted.x) * period / blur;
}

// A shaft along +y from the origin, with a head at its end.
fn arrow_limb(at: vec2f, length_m: f32, head_m: vec2f, blur: vec2f) -> f32 {
    let head = max(head_m.x * (1.0 - (at.y - length_m) / head_m.y), 0.0);
    let half_width = select(0.09, head, at.y > length_m);
    let whole_m = length_m + head_m.y;
    return band(at.x, half_width, blur.x) * band(at.y - whole_m * 0.5, whole_m * 0.5, blur.y);
}

// `at` is to the right of and ahead of its tail; the bits are left, straight and right.
fn arrow(at: vec2f, bits: u32, blur: vec2f) -> f32 {
    var paint = band(at.x, 0.09, blur.x) * band(at.y - 0.9, 0.9, blur.y) * f32(bits != 0u);
    paint = max(paint, arrow_limb(at, 3.3, vec2f(0.36, 1.5), blur) * f32((bits & 2u) != 0u));
    // Turns are drawn stretched along the road, as they are painted, to read from a driver's seat.
    let turn = vec2f(at.y * 0.4 - 0.62 - abs(at.x) * 0.35, abs(at.x));
    let side = select(1u, 4u, at.x > 0.0);
    return max(paint, arrow_limb(turn, 0.5, vec2f(0.32, 0.5), vec2f(blur.y * 0.4 + blur.x * 0.35, blur.x)) * f32((bits & side) != 0u));
}

// `at` is metres from the left edge and from the start; `size` is the carriageway's width and length.
fn lane_paint(at: vec2f, size: vec2f, markings: vec3u, blur: vec2f) -> f32 {
    let counts = vec2f(f32(markings.x & 0xFFu), f32((markings.x >> 8u) & 0xFFu));
    let lane_m = size.x / (counts.x + counts.y);
    let keeps_left = (markings.x & KEEPS_LEFT) != 0u;
    let from_forward_kerb_m = select(size.x - at.x, at.x, keeps_left);
    let forward = from_forward_kerb_m < counts.x * lane_m;

    // From here on, everything is as this side's traffic sees it.
    let end = select(markings.z, markings.y, forward);
    let lanes = select(counts.y, counts.x, forward);
    let from_kerb_m = select(size.x - from_forward_kerb_m, from_forward_kerb_m, forward);
    let setbacks_m = vec2f((markings.yz >> vec2u(2u)) & vec2u(63u)) * 0.5;
    let to_lines_m = vec2f(size.y - at.y, at.y) - setbacks_m;
    let to_line_m = select(to_lines_m.y, to_lines_m.x, forward);
    let halts = (markings.yz & vec2u(3u)) != vec2u(0u);
    let halting = select(halts.y, halts.x, forward);

    // Dashes are stretched to fit the link a whole number of times.
    let period_m = size.y / max(round(size.y / 8.0), 1.0);
    let dashed = dashes(at.y - period_m * 0.3, period_m, 0.4, blur.y);
    let divider = clamp(round(from_kerb_m / lane_m), 1.0, lanes - 1.0);
    var paint = band(from_kerb_m - divider * lane_m, LINE_HALF_WIDTH_M, blur.x) * f32(lanes > 1.0)
        * select(dashed, f32(to_line_m > 0.0), halting && to_line_m < SOLID_APPROACH_M);

    let off_centre_m = lanes * lane_m - from_kerb_m;
    if counts.x * counts.y > 1.0 {
        paint += band(off_centre_m - 0.14, LINE_HALF_WIDTH_M, blur.x) + band(off_centre_m + 0.14, LINE_HALF_WIDTH_M, blur.x);
    } else if counts.x * counts.y > 0.0 {
        let solid = any(halts & (to_lines_m < vec2f(SOLID_APPROACH_M)));
        paint += band(off_centre_m, LINE_HALF_WIDTH_M, blur.x) * select(dashed, 1.0, solid);
    }
    if (markings.x & EDGE_LINES) != 0u {
        paint += band(min(at.x, size.x - at.x) - 0.24, LINE_HALF_WIDTH_M, blur.x);
    }
    if halting {
        let broken = select(1.0, dashes(from_kerb_m - 0.2, lane_m / 4.0, 0.6, blur.x), (end & 3u) == GIVE_WAY_LINE);
        paint += band(to_line_m - 0.22, 0.2, blur.y) * broken;
    }

    let lane = floor(from_kerb_m / lane_m);
    let bits = select(0u, (end >> (8u + 3u * u32(lane))) & 7u, lane < 8.0);
    let kerbward_m = (lane + 0.5) * lane_m - from_kerb_m;
    paint += arrow(vec2f(select(kerbward_m, -kerbward_m, keeps_left), 10.0 - to_line_m), bits, blur);
    return saturate(paint);
}
