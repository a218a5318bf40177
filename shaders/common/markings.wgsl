// Road markings, box-filtered over the pixel. The road mesher in src/roads packs the marking bits.

const EDGE_LINES_BIT = 0x10000u;
const KEEPS_LEFT_BIT = 0x20000u;
const SINGLE_TRACK_BIT = 0x40000u;
const PAVEMENTS_BIT = 0x80000u;
const BUS_LANES_SHIFT = 24u;
const GIVE_WAY_LINE = 1u;
const LINE_HALF_WIDTH_M = 0.065;
// Lane lines are solid this far before a stop line.
const SOLID_APPROACH_M = 14.0;
// The word BUS is painted in a bus lane about this often.
const BUS_WORD_SPACING_M = 60.0;

// The fraction of a pixel, `filter_width` wide, that lies within `half_width` of zero.
fn band_coverage(position: f32, half_width: f32, filter_width: f32) -> f32 {
    return (clamp(position + filter_width * 0.5, -half_width, half_width)
        - clamp(position - filter_width * 0.5, -half_width, half_width))
        / filter_width;
}

// The fraction of a pixel that is covered by dashes which fill `duty_cycle` of every period.
fn dash_coverage(position: f32, period: f32, duty_cycle: f32, filter_width: f32) -> f32 {
    let ends = (fract(position / period) + vec2f(-0.5, 0.5) * filter_width / period);
    let painted = floor(ends) * duty_cycle + min(fract(ends), vec2f(duty_cycle));
    return (painted.y - painted.x) * period / filter_width;
}

// The coverage of an arrow whose shaft runs along +y from the origin, with a triangular head at its end.
fn straight_arrow_coverage(position: vec2f, length_m: f32, head_m: vec2f, filter_width: vec2f) -> f32 {
    let head = max(head_m.x * (1.0 - (position.y - length_m) / head_m.y), 0.0);
    let half_width = select(0.09, head, position.y > length_m);
    let whole_m = length_m + head_m.y;
    return band_coverage(position.x, half_width, filter_width.x)
        * band_coverage(position.y - whole_m * 0.5, whole_m * 0.5, filter_width.y);
}

// The coverage of a lane's turn arrow. `position` is in metres to the right of its tail and ahead of it. From the
// lowest, the three `bits` allow a left turn, going straight and a right turn.
fn turn_arrow_coverage(position: vec2f, bits: u32, filter_width: vec2f) -> f32 {
    var paint = band_coverage(position.x, 0.09, filter_width.x) * band_coverage(position.y - 0.9, 0.9, filter_width.y)
        * f32(bits != 0u);
    paint = max(paint, straight_arrow_coverage(position, 3.3, vec2f(0.36, 1.5), filter_width) * f32((bits & 2u) != 0u));
    // The turning branches are stretched along the road, as real ones are, so that a driver can read them.
    let turn = vec2f(position.y * 0.4 - 0.62 - abs(position.x) * 0.35, abs(position.x));
    let side = select(1u, 4u, position.x > 0.0);
    return max(
        paint,
        straight_arrow_coverage(
            turn, 0.5, vec2f(0.32, 0.5), vec2f(filter_width.y * 0.4 + filter_width.x * 0.35, filter_width.x),
        ) * f32((bits & side) != 0u),
    );
}

// The coverage of the word BUS, stretched along the road. `position` is in metres to the right of its middle and ahead.
fn bus_word_coverage(position: vec2f, filter_width: vec2f) -> f32 {
    // A letter's strokes run from -1 to 1 across it, and from -2 to 2 along it.
    const UNIT_M = vec2f(0.24, 0.62);
    const PITCH_M = 0.8;
    const HALF_STROKE = 0.27;
    let letter = clamp(round(position.x / PITCH_M), -1.0, 1.0);
    let at = vec2f(position.x - letter * PITCH_M, position.y) / UNIT_M;
    var to_stroke: f32;
    if letter < 0.0 {
        let in_bowl = vec2f(max(at.x, 0.0), abs(at.y) - 1.0);
        let to_stem = max(abs(at.x + 1.0), abs(at.y) - 2.0);
        to_stroke = min(to_stem, max(abs(length(in_bowl) - 1.0), -1.0 - at.x));
    } else if letter == 0.0 {
        to_stroke = max(abs(length(vec2f(at.x, min(at.y + 1.0, 0.0))) - 1.0), at.y - 2.0);
    } else {
        let in_bowl = select(at, -at, at.y < 0.0) - vec2f(0.0, 1.0);
        let to_ends = min(distance(in_bowl, vec2f(1.0, 0.0)), distance(in_bowl, vec2f(0.0, -1.0)));
        to_stroke = select(abs(length(in_bowl) - 1.0), to_ends, in_bowl.x > 0.0 && in_bowl.y < 0.0);
    }
    return band_coverage(to_stroke, HALF_STROKE, max(filter_width.x / UNIT_M.x, filter_width.y / UNIT_M.y));
}

// The coverage of all the white paint on a carriageway (x), and of its bus lanes (y). `position` is in metres from its
// left edge and from its start, and `size` is its width and its length.
fn lane_marking_coverage(position: vec2f, size: vec2f, markings: vec3u, filter_width: vec2f) -> vec2f {
    let lane_counts = vec2f(f32(markings.x & 0xFFu), f32((markings.x >> 8u) & 0xFFu));
    let lane_width_m = size.x / (lane_counts.x + lane_counts.y);
    let keeps_left = (markings.x & KEEPS_LEFT_BIT) != 0u;
    let from_forward_kerb_m = select(size.x - position.x, position.x, keeps_left);
    let forward = from_forward_kerb_m < lane_counts.x * lane_width_m;

    // The rest of the function works in the direction of the traffic on this side of the road.
    let end_bits = select(markings.z, markings.y, forward);
    let lanes = select(lane_counts.y, lane_counts.x, forward);
    let from_kerb_m = select(size.x - from_forward_kerb_m, from_forward_kerb_m, forward);
    let setbacks_m = vec2f((markings.yz >> vec2u(2u)) & vec2u(63u)) * 0.5;
    let to_lines_m = vec2f(size.y - position.y, position.y) - setbacks_m;
    let to_line_m = select(to_lines_m.y, to_lines_m.x, forward);
    let has_stop_line = (markings.yz & vec2u(3u)) != vec2u(0u);
    let ends_at_stop_line = select(has_stop_line.y, has_stop_line.x, forward);

    // Dashes are stretched to fit the link a whole number of times.
    let period_m = size.y / max(round(size.y / 8.0), 1.0);
    let dashed = dash_coverage(position.y - period_m * 0.3, period_m, 0.4, filter_width.y);
    let divider = clamp(round(from_kerb_m / lane_width_m), 1.0, lanes - 1.0);
    let bus_bits = markings.x >> (BUS_LANES_SHIFT + select(4u, 0u, forward));
    // The lanes for general traffic lie between these two dividers.
    let general = vec2f(f32(bus_bits & 3u), lanes - f32((bus_bits >> 2u) & 3u));
    let borders_bus_lane = any(general == vec2f(divider));
    let is_solid = borders_bus_lane || (ends_at_stop_line && to_line_m < SOLID_APPROACH_M);
    let half_width_m = select(LINE_HALF_WIDTH_M, 2.0 * LINE_HALF_WIDTH_M, borders_bus_lane);
    var paint = band_coverage(from_kerb_m - divider * lane_width_m, half_width_m, filter_width.x) * f32(lanes > 1.0)
        * select(dashed, f32(to_line_m > 0.0 || !ends_at_stop_line), is_solid);

    let off_centre_m = lanes * lane_width_m - from_kerb_m;
    if lane_counts.x * lane_counts.y > 1.0 {
        paint += band_coverage(off_centre_m - 0.14, LINE_HALF_WIDTH_M, filter_width.x)
            + band_coverage(off_centre_m + 0.14, LINE_HALF_WIDTH_M, filter_width.x);
    } else if lane_counts.x * lane_counts.y > 0.0 && (markings.x & SINGLE_TRACK_BIT) == 0u {
        let solid = any(has_stop_line & (to_lines_m < vec2f(SOLID_APPROACH_M))) || (markings.x >> BUS_LANES_SHIFT) != 0u;
        paint += band_coverage(off_centre_m, LINE_HALF_WIDTH_M, filter_width.x) * select(dashed, 1.0, solid);
    }
    if (markings.x & EDGE_LINES_BIT) != 0u {
        paint += band_coverage(min(position.x, size.x - position.x) - 0.24, LINE_HALF_WIDTH_M, filter_width.x);
    }
    if ends_at_stop_line {
        let give_way_dashes = select(
            1.0,
            dash_coverage(from_kerb_m - 0.2, lane_width_m / 4.0, 0.6, filter_width.x),
            (end_bits & 3u) == GIVE_WAY_LINE,
        );
        paint += band_coverage(to_line_m - 0.22, 0.2, filter_width.y) * give_way_dashes;
    }

    let lane = floor(from_kerb_m / lane_width_m);
    let bits = select(0u, (end_bits >> (8u + 3u * u32(lane))) & 7u, lane < 8.0);
    let kerbward_m = (lane + 0.5) * lane_width_m - from_kerb_m;
    let rightward_m = select(kerbward_m, -kerbward_m, keeps_left);
    paint += turn_arrow_coverage(vec2f(rightward_m, 10.0 - to_line_m), bits, filter_width);

    let is_bus_lane = lane < general.x || lane >= general.y;
    if is_bus_lane && size.y > 2.0 * SOLID_APPROACH_M {
        let spacing_m = size.y / ceil(size.y / BUS_WORD_SPACING_M);
        let ahead_m = (fract(position.y / spacing_m) - 0.5) * spacing_m * select(-1.0, 1.0, forward);
        paint += bus_word_coverage(vec2f(rightward_m, ahead_m), filter_width) * f32(to_line_m > 12.0);
    }
    return vec2f(saturate(paint), f32(is_bus_lane));
}
