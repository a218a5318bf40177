// Road surfaces: asphalt with its markings, kerbs, pavements, retaining walls and grass banks.
// Uses: asphalt, globals, markings, masonry, surface

// The finishes that a road surface can have. The road mesher in src/roads has the same numbers.
const FINISH_LANES = 0u;
const FINISH_ASPHALT = 1u;
const FINISH_CROSSING = 2u;
const FINISH_PAINT = 3u;
const FINISH_BAY = 4u;
const FINISH_KERB = 5u;
const FINISH_PAVEMENT = 6u;
const FINISH_SETTS = 7u;
const FINISH_TYRE_TRACK = 8u;
const FINISH_YELLOW_PAINT = 9u;
const FINISH_BRICKS = 10u;
const FINISH_BANK = 11u;
const FINISH_WALL = 12u;
// The flag that is added to the finish of a surface inside a tunnel.
const FINISH_IN_TUNNEL = 64u;

const ASPHALT_ALBEDO = vec3f(0.062, 0.061, 0.060);
const BUS_LANE_TINT = vec3f(1.55, 0.9, 0.8);
const PAINT_ALBEDO = vec3f(0.62, 0.62, 0.59);
const YELLOW_PAINT_ALBEDO = vec3f(0.52, 0.37, 0.05);
const BRICK_ALBEDO = vec3f(0.115, 0.075, 0.06);
const KERBSTONE_ALBEDO = vec3f(0.29, 0.28, 0.265);
const PAVING_ALBEDO = vec3f(0.175, 0.165, 0.15);
const GRASS_BANK_ALBEDO = vec3f(0.082, 0.108, 0.036);
const MASONRY_ALBEDO = vec3f(0.25, 0.22, 0.175);
const TUNNEL_IRRADIANCE = vec3f(1.55, 1.2, 0.75);

// The distance between the lamps of a tunnel. The tunnel mesher in src/roads has the same value.
const TUNNEL_LAMP_SPACING_M = 12.0;
const KERBSTONE_WIDTH_M = 0.2;
const SLAB_SIZE_M = vec2f(0.5, 0.75);
const CORNER_SETT_SIZE_M = vec2f(0.25, 0.25);
const SETT_SIZE_M = vec2f(0.2, 0.13);
// The length of a parking space. src/roads/streetside has the same value.
const SPACE_LENGTH_M = 6.5;
// Roads are pulled toward the camera by this fraction of their distance, so that they win the depth test against the
// terrain.
const DEPTH_PULL = 2e-4;

struct RoadVertex {
    @location(0) position: vec3f,
    // The normal (xyz) and the finish (w).
    @location(1) normal: vec4i,
    // The position across and along the strip of road (xy), and the strip's width and length (zw), in metres.
    @location(2) strip: vec4f,
    @location(3) markings: vec3u,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) strip: vec4f,
    // The packed markings (xyz) and the finish (w).
    @location(3) @interpolate(flat) markings: vec4u,
    // A seed that is the same over a whole strip. Its interpolated length could round either way.
    @location(4) @interpolate(flat) strip_seed: f32,
}

@vertex
fn vertex(vertex: RoadVertex, @location(8) origin: vec3f) -> Varyings {
    let position = origin + vertex.position;
    // Where a map lays one road over another at the same height, the surface with markings is pulled in front.
    let finish = u32(vertex.normal.w) % FINISH_IN_TUNNEL;
    let marked = finish == FINISH_LANES || finish == FINISH_CROSSING || finish == FINISH_PAINT || finish == FINISH_YELLOW_PAINT;
    let pull = DEPTH_PULL * select(select(1.0, 1.25, finish == FINISH_TYRE_TRACK), select(1.5, 1.75, finish == FINISH_PAINT), marked);
    let clip = frame.clip_from_world * vec4f(position * (1.0 - pull), 1.0);
    let markings = vec4u(vertex.markings, u32(vertex.normal.w));
    return Varyings(clip, position, vec3f(vertex.normal.xyz), vertex.strip, markings, floor(vertex.strip.w));
}

// The wear of the two tyre tracks in each lane. The tracks fade out toward a junction, where vehicles spread out.
fn tyre_wear(strip: vec4f, markings: u32, filter_width_m: f32) -> f32 {
    let lanes = select(f32((markings & 0xFFu) + ((markings >> 8u) & 0xFFu)), 1.0, (markings & SINGLE_TRACK_BIT) != 0u);
    let off_track = abs(fract(strip.x / strip.z * lanes * 2.0) - 0.5) * 2.0;
    let away_from_ends = saturate(min(strip.y, strip.w - strip.y) / 12.0);
    return (0.5 - smoothstep(0.0, 1.0, off_track)) * away_from_ends * saturate(1.0 - filter_width_m);
}

// The brightness of stones that are laid in rows along a strip, with each row shifted against the last.
fn stonework(position_m: vec2f, size_m: vec2f, joint_m: f32, variety: f32, filter_width: vec2f) -> f32 {
    let stones = running_bond((position_m / size_m).yx, (joint_m / size_m).yx, (filter_width / size_m).yx);
    return (1.0 + stones.y * variety) * (1.0 - stones.x * 0.6);
}

// `slabs` is the tone of the paving behind the kerbstones.
fn paving_albedo(position_m: vec2f, slabs: vec3f, filter_width: vec2f) -> vec3f {
    let kerbstones = stonework(position_m + vec2f(0.5, 0.0), vec2f(1.0), 0.014, 0.2, filter_width);
    // Dirt gathers along the back of the kerb.
    let dirt = 0.2 * saturate(1.0 - abs(position_m.x - KERBSTONE_WIDTH_M) * 3.0);
    return mix(
        PAVING_ALBEDO * (slabs - dirt), KERBSTONE_ALBEDO * kerbstones, band_coverage(position_m.x, KERBSTONE_WIDTH_M, filter_width.x),
    );
}

// The darkening from a street's ironwork and dirt: manhole covers, gully gratings, gutters, and the oil down each lane.
fn street_darkening(strip: vec4f, markings: u32, seed: f32, filter_width: vec2f) -> f32 {
    const COVER_SPACING_M = 43.0;
    let lanes = f32((markings & 0xFFu) + ((markings >> 8u) & 0xFFu));
    let width = max(filter_width.x, filter_width.y);
    let along_m = (fract(strip.y / COVER_SPACING_M + seed * 0.37) - 0.5) * COVER_SPACING_M;
    let to_cover_m = length(vec2f(strip.x - strip.z * 0.5 - 1.1, along_m));
    let tread = dash_coverage(strip.x + along_m, 0.09, 0.5, width) * 0.3;
    let cover = saturate((0.33 - to_cover_m) / width + 0.5) * (0.2 + tread) + band_coverage(to_cover_m - 0.36, 0.025, width) * 0.5;
    let to_edge_m = min(strip.x, strip.z - strip.x);
    let grating = band_coverage(to_edge_m - 0.2, 0.16, filter_width.x) * band_coverage(abs(along_m) - 11.0, 0.25, filter_width.y);
    let oil = saturate(1.0 - abs(fract(strip.x / strip.z * lanes) - 0.5) * 7.0) * saturate(1.0 - min(strip.y, strip.w - strip.y) / 25.0);
    let gutter = saturate(1.0 - to_edge_m / 0.55) * 0.3;
    return gutter + cover + grating * (0.4 + 0.5 * dash_coverage(along_m, 0.07, 0.5, filter_width.y)) + oil * 0.22;
}

// The albedo of a wall of coursed stone. `position_m` is measured down the wall and along it.
fn masonry_albedo(position_m: vec2f, filter_width: vec2f) -> vec3f {
    let stones = vec2f(position_m.x / 0.42, position_m.y / 0.9 + pixel_noise(vec2f(floor(position_m.x / 0.42) * 5.0)));
    let joints = max(
        dash_coverage(stones.x, 1.0, 0.08, filter_width.x / 0.42),
        dash_coverage(stones.y, 1.0, 0.04, filter_width.y / 0.9),
    );
    let shade = (fract(pixel_noise(floor(stones) * vec2f(7.0, 3.0)) * 5.3) - 0.5)
        * saturate(1.0 - 1.5 * max(filter_width.x, filter_width.y));
    return MASONRY_ALBEDO * (1.0 + shade * 0.5) * (1.0 - joints * 0.55);
}

// The paving of a pavement, as a factor on its albedo. A street has flags, small squares or coloured blocks, by its seed.
// Some flags have been replaced or have cracked, and moss grows in the joints where `moss` is high.
fn slab_tone(place_m: vec2f, seed: f32, moss: f32, filter_width: vec2f) -> vec3f {
    let style = select(random_in_cell(vec2f(seed, 5.0)).x, 0.7, seed < 0.0);
    let is_blocks = style > 0.8;
    let size_m = select(select(select(SLAB_SIZE_M, vec2f(0.4), style > 0.55), vec2f(0.11, 0.22), is_blocks), CORNER_SETT_SIZE_M, seed < 0.0);
    let units = (place_m / size_m).yx;
    let width = (filter_width / size_m).yx;
    let bond = running_bond(units, (select(0.014, 0.008, is_blocks) / size_m).yx, width);
    let in_row = vec2f(units.x + 0.5 * floor(units.y), units.y);
    let random = random_in_cell(wrapped_cell(in_row, vec2f(256.0)));
    let sharpness = saturate(1.0 - max(width.x, width.y));
    let local = fract(in_row) - 0.5;
    let off_crack = dot(local, normalize(random.yz - 0.5 + 1e-3)) + 0.2 * (random.y - 0.5) + 0.04 * abs(sin(local.x * 9.0 + local.y * 7.0));
    let crack = band_coverage(off_crack, 0.007, max(width.x, width.y)) * step(random.x, 0.09) * f32(style < 0.55);
    // Feet polish the middle of each stone, and dirt stays round its edges.
    let rim = smoothstep(0.3, 0.5, max(abs(local.x), abs(local.y)));
    let own = 0.36 * bond.y + (0.3 * step(0.95, random.x) - 0.1 * (rim - 0.4)) * sharpness;
    let tint = select(vec3f(1.0), vec3f(0.95, 0.8, 0.72), is_blocks) + vec3f(0.09, 0.02, -0.09) * ((random.z - 0.5) * sharpness * select(0.8, 2.0, is_blocks));
    return mix(tint * (1.0 + own) * (1.0 - 0.6 * crack), mix(vec3f(0.36), vec3f(0.24, 0.29, 0.15), moss), bond.x);
}

// The share of a pixel that the dark spots of gum on a pavement cover.
fn spot_coverage(place_m: vec2f, footprint_m: f32) -> f32 {
    let random = random_in_cell(wrapped_cell(place_m * 2.0, vec2f(128.0)));
    let from_spot_m = length(fract(place_m * 2.0) - 0.1 - 0.8 * random.xy) / 2.0;
    return saturate(0.5 + (0.08 * random.z - 0.055 - from_spot_m) / footprint_m) * saturate(1.5 - footprint_m * 40.0) * step(0.8, random.z);
}

fn gbuffer_texel(in: Varyings) -> vec4u {
    let finish = in.markings.w % FINISH_IN_TUNNEL;
    let filter_width =
        max(sqrt(dpdx(in.strip.xy) * dpdx(in.strip.xy) + dpdy(in.strip.xy) * dpdy(in.strip.xy)) * 1.2, vec2f(2e-3));
    let fine = (frame.camera_fine.xy + in.position.xy) / FINE_PERIOD_M;
    let stains = sample_ground_patterns(rotate_2d(fine, vec2f(5.0, 2.0)));
    let footprint_m = max(length(fwidth(in.position.xy)), 2e-3);
    var grit = vec4f(0.0);
    var streaks = vec4f(0.0);
    if QUALITY > LOW {
        grit = sample_ground_patterns(rotate_2d(fine, vec2f(41.0, -23.0)));
        // Traffic draws its marks out along the road, and only such marks still show at a grazing angle.
        streaks = sample_ground_patterns(in.strip.xy * vec2f(0.085, 0.0065) + in.strip_seed * 0.173);
    }
    let cracks = stains.a + 0.12 * stains.g + 0.012 * grit.g;
    let crack_width = max(fwidth(cracks), 1e-4);
    // The share of places that have a dead leaf, which gather along the kerbs of a street.
    var litter = 0.0;
    let drifts = smoothstep(-0.04, 0.2, stains.a * 0.6 + stains.r * 0.6 + grit.a * 0.5) * (1.0 - frame.aridity);

    var albedo = ASPHALT_ALBEDO * (1.0 + stains.a * 0.45 + stains.r * 0.16 + grit.a * 0.3 + grit.b * 1.1);
    // A distant road shows mostly its dusty shoulders and its sheen, so it is paler than the fields.
    albedo *= 1.0 + 1.3 * smoothstep(250.0, 2500.0, length(in.position));
    var paint = 0.0;
    if (finish == FINISH_ASPHALT || finish == FINISH_TYRE_TRACK) && QUALITY > LOW {
        // Turning traffic wears a junction most, so it has patches, and cracks that are sealed with tar.
        albedo *= open_repair_tone(fine * FINE_PERIOD_M, footprint_m) * crack_tone(cracks, stains.a - 0.04, crack_width);
    }
    if finish == FINISH_LANES {
        albedo *= 1.0 - (0.26 + 0.6 * streaks.a) * tyre_wear(in.strip, in.markings.x, filter_width.x);
        if QUALITY > LOW {
            let lanes = f32((in.markings.x & 0xFFu) + ((in.markings.x >> 8u) & 0xFFu));
            albedo *= (1.0 + streaks.a * 0.55 + streaks.g * 0.3) * repair_tone(in.strip.xy, 1024.0, in.strip_seed, filter_width)
                * lane_joint_tone(in.strip, lanes, in.strip_seed, stains.g * 0.16 + grit.a * 0.05, filter_width)
                * crack_tone(cracks - 0.03, streaks.a - 0.02, crack_width);
            if (in.markings.x & PAVEMENTS_BIT) != 0u {
                litter = drifts * saturate(1.0 - min(in.strip.x, in.strip.z - in.strip.x) / 0.45);
                albedo *= 1.0 - saturate(street_darkening(in.strip, in.markings.x, in.strip_seed, filter_width));
            }
        }
        let coverage = lane_marking_coverage(in.strip.xy, in.strip.zw, in.markings.xyz, filter_width);
        paint = coverage.x;
        albedo *= mix(vec3f(1.0), BUS_LANE_TINT, coverage.y);
    } else if finish == FINISH_CROSSING {
        let period_m = in.strip.z / round(in.strip.z);
        paint = dash_coverage(in.strip.x - period_m * 0.25, period_m, 0.5, filter_width.x);
    } else if finish == FINISH_PAINT {
        paint = 1.0;
    } else if finish == FINISH_YELLOW_PAINT {
        albedo = mix(albedo, YELLOW_PAINT_ALBEDO, saturate(0.62 + grit.g * 1.2 + stains.g * 1.6));
    } else if finish == FINISH_BRICKS {
        let bricks = stonework(rotate_2d(fine * FINE_PERIOD_M, vec2f(0.75, 0.75)), vec2f(0.125, 0.25), 0.012, 0.7, vec2f(footprint_m * 0.6));
        albedo = BRICK_ALBEDO * bricks * (1.0 + stains.a * 0.7 + stains.r * 0.3 + grit.b * 0.4);
    } else if finish == FINISH_BAY {
        // Oil drips in the middle of each space.
        let in_space_m = vec2f(in.strip.x - 1.25, (fract(in.strip.y / SPACE_LENGTH_M) - 0.65) * SPACE_LENGTH_M * 0.6);
        let oil = saturate(1.0 - length(in_space_m) * 1.3 + stains.g * 2.0);
        albedo *= 1.55 * stonework(in.strip.xy, SETT_SIZE_M, 0.014, 0.6, filter_width) * (1.0 - 0.45 * oil);
        litter = drifts * (0.015 + saturate(1.0 - (in.strip.z - in.strip.x) / 0.6));
        paint = dash_coverage(in.strip.y + 0.05, SPACE_LENGTH_M, 0.1 / SPACE_LENGTH_M, filter_width.y) * 0.7;
    } else if finish == FINISH_KERB {
        albedo = KERBSTONE_ALBEDO * (0.62 + grit.b * 0.3 + stains.a * 0.3);
    } else if finish == FINISH_TYRE_TRACK {
        // A track fades out at its edges and its ends, where it meets the plain asphalt.
        let across = 1.0 - abs(in.strip.x / in.strip.z * 2.0 - 1.0);
        let from_ends = saturate(min(in.strip.y, in.strip.w - in.strip.y) / 5.0);
        albedo *= 1.0 - smoothstep(0.0, 0.7, across) * from_ends * (0.14 + stains.r * 0.2 + grit.g * 0.16);
    } else if finish == FINISH_PAVEMENT || finish == FINISH_SETTS {
        let is_setts = finish == FINISH_SETTS;
        let place_m = select(in.strip.xy - vec2f(KERBSTONE_WIDTH_M, 0.0), fine * FINE_PERIOD_M, is_setts);
        // The back of a pavement is trodden least.
        let untrodden = saturate(in.strip.x - 1.45) * f32(!is_setts);
        let slabs = slab_tone(place_m, select(in.strip_seed, -1.0, is_setts), saturate(drifts + untrodden), select(filter_width, vec2f(footprint_m * 0.6), is_setts))
            * (1.0 - untrodden * (0.3 + stains.r));
        litter = drifts * (0.012 + 0.5 * untrodden * untrodden);
        albedo = paving_albedo(in.strip.xy, slabs, filter_width) * (1.0 + stains.a * 0.75 + stains.r * 0.3 + grit.a * 0.3 + grit.b * 0.45);
        albedo *= 1.0 - 0.5 * spot_coverage(fine * FINE_PERIOD_M, footprint_m) - 0.2 * smoothstep(0.12, 0.17, stains.g + grit.g * 0.35);
    } else if finish == FINISH_WALL {
        albedo = masonry_albedo(in.strip.xy, filter_width) * (1.0 + stains.a * 0.5);
    } else if finish == FINISH_BANK {
        albedo = mix(GRASS_BANK_ALBEDO, vec3f(0.22, 0.17, 0.11), frame.aridity)
            * (1.0 + stains.a * 0.8 + stains.r * 0.6 + grit.r * 1.3);
    }
    // Paint wears off the tops of the stones first, so its worn parts are speckled.
    let paint_left = saturate(0.88 + grit.b * 0.35 + stains.g * 0.3 - 0.5 * smoothstep(0.1, 0.3, stains.a + grit.b * 1.1));
    albedo = mix(albedo, PAINT_ALBEDO, paint * paint_left);
    if QUALITY > LOW && litter > 0.0 {
        let leaves = fallen_leaves(fine * FINE_PERIOD_M, litter, footprint_m);
        albedo = mix(albedo, leaves.rgb, leaves.a);
    }

    var surface = matt_surface(MODEL_ROAD, albedo, in.normal);
    if in.markings.w >= FINISH_IN_TUNNEL {
        surface.albedo = vec3f(0.0);
        surface.emission =
            albedo * TUNNEL_IRRADIANCE * (1.0 + 0.22 * cos(in.strip.y * (6.2832 / TUNNEL_LAMP_SPACING_M)));
    } else if finish < FINISH_BANK {
        surface.highlight = 0.5 + grit.b * 0.75 - stains.a * 0.25;
    }
    return pack_solid(surface);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4u {
    return gbuffer_texel(in);
}

@fragment
fn fading_fragment(in: Varyings) -> @location(0) vec4u {
    let texel = gbuffer_texel(in);
    if road_opacity(in.position) <= temporal_noise(in.clip.xy) {
        discard;
    }
    return texel;
}
