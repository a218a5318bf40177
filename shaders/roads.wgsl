// Road surfaces. The finishes are those of src/roads/mesh/tile.rs.
// Uses: light, markings

const LANES = 0u;
const CROSSING = 2u;
const PAINT = 3u;
const KERB = 4u;
const PAVEMENT = 5u;
const WALL = 7u;
const INDOORS = 64u;

const ASPHALT = vec3f(0.062, 0.061, 0.060);
const ROAD_PAINT = vec3f(0.62, 0.62, 0.59);
const KERBSTONE = vec3f(0.29, 0.28, 0.265);
const PAVING = vec3f(0.175, 0.165, 0.15);
const BANK = vec3f(0.082, 0.108, 0.036);
const MASONRY = vec3f(0.25, 0.22, 0.175);
const LAMPLIGHT = vec3f(1.55, 1.2, 0.75);

// As in src/roads/mesh/tunnels.rs.
const LAMP_SPACING_M = 12.0;
const KERBSTONE_M = 0.2;
const SLAB_M = 1.0;
// Roads are drawn nearer by this share of their distance, which wins over the land where depth is coarse.
const PULL = 2e-4;

struct Vertex {
    @location(0) position: vec3f,
    // And the finish.
    @location(1) normal: vec4i,
    // Metres across and along its strip, then the strip's width and length.
    @location(2) strip: vec4f,
    @location(3) markings: vec3u,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) strip: vec4f,
    // And the finish.
    @location(3) @interpolate(flat) markings: vec4u,
}

@vertex
fn vertex(vertex: Vertex, @location(8) origin: vec3f) -> Fragment {
    let position = origin + vertex.position;
    // Where a map lays one road over another on the same level, the one with markings wins.
    let finish = u32(vertex.normal.w) % INDOORS;
    let marked = finish == LANES || finish == CROSSING || finish == PAINT;
    let clip = frame.clip_from_near * vec4f(position * (1.0 - PULL * select(1.0, 1.5, marked)), 1.0);
    return Fragment(clip, position, vec3f(vertex.normal.xyz), vertex.strip, vec4u(vertex.markings, u32(vertex.normal.w)));
}

// Tyres polish two tracks in each lane. They fade out toward a junction, where they spread.
fn tyre_wear(strip: vec4f, markings: u32, blur_m: f32) -> f32 {
    let lanes = f32((markings & 0xFFu) + ((markings >> 8u) & 0xFFu));
    let off_track = abs(fract(strip.x / strip.z * lanes * 2.0) - 0.5) * 2.0;
    let away_from_ends = saturate(min(strip.y, strip.w - strip.y) / 12.0);
    return (0.5 - smoothstep(0.0, 1.0, off_track)) * away_from_ends * saturate(1.0 - blur_m);
}

fn paving(at: vec2f, blur: vec2f) -> vec3f {
    let slabs = vec2f(at.x - KERBSTONE_M, at.y) / SLAB_M;
    let joints = max(dashes(slabs.x, 1.0, 0.025, blur.x / SLAB_M), dashes(slabs.y, 1.0, 0.025, blur.y / SLAB_M));
    let shade = (pixel_noise(floor(slabs) * vec2f(7.0, 3.0)) - 0.5) * saturate(1.0 - max(blur.x, blur.y));
    return mix(PAVING * (1.0 + shade * 0.16), KERBSTONE, band(at.x, KERBSTONE_M, blur.x)) * (1.0 - joints * 0.5);
}

// Courses of stone. `at` is metres down and along.
fn masonry(at: vec2f, blur: vec2f) -> vec3f {
    let stones = vec2f(at.x / 0.42, at.y / 0.9 + pixel_noise(vec2f(floor(at.x / 0.42) * 5.0)));
    let joints = max(dashes(stones.x, 1.0, 0.08, blur.x / 0.42), dashes(stones.y, 1.0, 0.04, blur.y / 0.9));
    let shade = (fract(pixel_noise(floor(stones) * vec2f(7.0, 3.0)) * 5.3) - 0.5) * saturate(1.0 - 1.5 * max(blur.x, blur.y));
    return MASONRY * (1.0 + shade * 0.5) * (1.0 - joints * 0.55);
}

// Here and there a lane has been dug up and made good: darker asphalt, sealed round with tar.
fn repairs(strip: vec4f, blur: vec2f) -> f32 {
    const PLOT_M = vec2f(3.5, 19.0);
    let plot = floor(strip.xy / PLOT_M) + floor(strip.w);
    let dice = fract(vec3f(5.3, 17.9, 41.7) * pixel_noise(plot * vec2f(31.0, 17.0)));
    let beyond_m = abs(fract(strip.xy / PLOT_M) - 0.5) * PLOT_M - vec2f(0.5, 0.8) - dice.yz * vec2f(0.9, 6.0);
    let inside = saturate(0.5 - beyond_m / blur);
    let within_seal = saturate(0.5 - (beyond_m + 0.06) / blur);
    return (inside.x * inside.y * 0.42 - within_seal.x * within_seal.y * (0.2 + 0.3 * dice.y)) * step(dice.x, 0.16);
}

// Worn stone shines toward a low sun.
fn sheen(position: vec3f, normal: vec3f) -> f32 {
    let ray = normalize(position);
    let grazing = 1.0 - saturate(-dot(ray, normal));
    let off_sun = 1.0 - dot(reflect(ray, normal), frame.sun);
    return (0.012 + 0.2 * pow(grazing, 5.0)) * sqrt(saturate(dot(normal, frame.sun))) / (1.0 + 60.0 * off_sun * off_sun + 6.0 * off_sun);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let finish = in.markings.w % INDOORS;
    let blur = max(sqrt(dpdx(in.strip.xy) * dpdx(in.strip.xy) + dpdy(in.strip.xy) * dpdy(in.strip.xy)) * 1.2, vec2f(2e-3));
    let fine = (frame.fine_eye.xy + in.position.xy) / FINE_PERIOD_M;
    let stains = ground_pattern(turned(fine, vec2f(5.0, 2.0)));
    var grit = vec4f(0.0);
    if QUALITY > LOW {
        grit = ground_pattern(turned(fine, vec2f(41.0, -23.0)));
    }

    var albedo = ASPHALT * (1.0 + stains.a * 0.45 + stains.r * 0.16 + grit.b * 0.9);
    // From afar a road is mostly its dusty shoulders and its shine, and is paler than the fields.
    albedo *= 1.0 + 1.3 * smoothstep(250.0, 2500.0, length(in.position));
    var paint = 0.0;
    if finish == LANES {
        albedo *= 1.0 - 0.2 * tyre_wear(in.strip, in.markings.x, blur.x);
        if QUALITY > LOW {
            albedo *= 1.0 - repairs(in.strip, blur);
        }
        paint = lane_paint(in.strip.xy, in.strip.zw, in.markings.xyz, blur);
    } else if finish == CROSSING {
        let period_m = in.strip.z / round(in.strip.z);
        paint = dashes(in.strip.x - period_m * 0.25, period_m, 0.5, blur.x);
    } else if finish == PAINT {
        paint = 1.0;
    } else if finish == KERB {
        albedo = KERBSTONE * (0.8 + grit.b * 0.3);
    } else if finish == PAVEMENT {
        albedo = paving(in.strip.xy, blur) * (1.0 + stains.a * 0.25 + grit.b * 0.3);
    } else if finish == WALL {
        albedo = masonry(in.strip.xy, blur) * (1.0 + stains.a * 0.5);
    } else if finish > PAVEMENT {
        albedo = mix(BANK, vec3f(0.22, 0.17, 0.11), frame.aridity) * (1.0 + stains.a * 0.8 + stains.r * 0.6 + grit.r * 1.3);
    }
    let worn = saturate(0.92 + grit.g * 0.5 + stains.g * 0.4);
    albedo = mix(albedo, ROAD_PAINT, paint * worn);

    let normal = normalize(in.normal);
    var radiance = albedo * LAMPLIGHT * (1.0 + 0.22 * cos(in.strip.y * (6.2832 / LAMP_SPACING_M)));
    if in.markings.w < INDOORS {
        let sun_share = sunshine(in.position, normal);
        radiance = albedo * (irradiance(normal, sun_share) + lamplight(in.position, normal));
        if QUALITY > LOW && finish <= PAVEMENT {
            radiance += sunlight() * (sheen(in.position, normal) * sun_share * (1.0 + grit.b * 1.5 - stains.a * 0.5));
        }
    }
    return to_screen(through_haze(radiance, in.position), in.clip.xy);
}
