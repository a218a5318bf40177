// The windows of mapped and of distant buildings, drawn on plain walls. Each shape is box-filtered over the pixel, so
// that a distant facade fades to its mean colour and never shimmers.
//
// The trim bits, which choose a facade's style, are set in src/scenery.
// Uses: masonry, materials, rooms

// The trim bit for shutters beside the windows.
const TRIM_SHUTTERS = 1u;
// The trim bit that leaves the windows out, where a door stands.
const TRIM_BLANK = 2u;
// The trim of a dark frame with one mullion.
const TRIM_DARK_FRAMES = 0x68u;
const WINDOW_FRAME_ALBEDO = vec3f(0.62, 0.61, 0.58);
const SILL_ALBEDO = vec3f(0.42, 0.41, 0.38);
const PANE_ALBEDO = vec3f(0.006, 0.009, 0.012);
// The height of a balcony's front, as a fraction of a floor.
const BALCONY_FRONT_HEIGHT = 0.3;

// The opening of a modelled window: its half width in bays, and its bottom and top in floors. src/scenery has the same.
const MODELLED_OPENING = vec3f(13.0, 19.0, 52.0) / 64.0;

struct FacadeSurface {
    albedo: vec3f,
    // The fraction of the pixel that is glass.
    glass: f32,
    // The offset of the normal, along the wall and up it.
    tilt: vec2f,
    // The fraction of the pixel that the wall's own relief hides from the sun.
    shadow: f32,
}

// A point of a wall. Everything is in bays along the wall and floors up it.
struct FacadePoint {
    uv: vec2f,
    // A pixel's size.
    filter_width: vec2f,
    // The offset to where the view meets the plane that the windows are set back to.
    recess: vec2f,
    // The offset from a point of that plane to where its sunlight passes the wall's face.
    to_sun: vec2f,
}

fn flat_facade(albedo: vec3f, glass: f32) -> FacadeSurface {
    return FacadeSurface(albedo, glass, vec2f(0.0), 0.0);
}

fn mix_facades(a: FacadeSurface, b: FacadeSurface, share: f32) -> FacadeSurface {
    return FacadeSurface(mix(a.albedo, b.albedo, share), mix(a.glass, b.glass, share), mix(a.tilt, b.tilt, share), mix(a.shadow, b.shadow, share));
}

// The fraction of a pixel that a rectangle in the middle of each bay covers. Sizes are fractions of a bay and a floor.
fn window_coverage(uv: vec2f, half_width: f32, low: f32, high: f32, filter_width: vec2f) -> f32 {
    return filtered_pulse_train(uv.x, 0.5 - half_width, 0.5 + half_width, filter_width.x)
        * filtered_pulse_train(uv.y, low, high, filter_width.y);
}

fn woodwork_colour(trim: u32) -> vec3f {
    let colours =
        array(vec3f(0.03, 0.085, 0.055), vec3f(0.1, 0.05, 0.025), vec3f(0.17, 0.24, 0.27), vec3f(0.16, 0.21, 0.14));
    return colours[(trim >> 2u) & 3u];
}

// Most frames are white, and the others are dark or of the woodwork's colour.
fn frame_colour(trim: u32) -> vec3f {
    return select(WINDOW_FRAME_ALBEDO, select(vec3f(0.04, 0.042, 0.045), woodwork_colour(trim), (trim & 16u) != 0u), (trim & 96u) == 96u);
}

// What is seen within an opening: its reveals, and behind them a frame and its glass. `opening` is the half width, the
// bottom and the top. `bars` is the share of the pixel that the glazing bars take, at the recessed point.
fn shade_opening(at: FacadePoint, opening: vec3f, reveal_albedo: vec3f, frame_albedo: vec3f, bars: f32) -> FacadeSurface {
    const FRAME_WIDTH = 0.021;
    let width = at.filter_width;
    let local = fract(at.uv) + at.recess;
    // Each part is 1 where the view has passed the reveals on that axis, and the sunlight has too.
    let middle = vec2f(0.5, (opening.y + opening.z) / 2.0);
    let half_size = vec2f(opening.x, (opening.z - opening.y) / 2.0);
    let passed = saturate((half_size - abs(local - middle)) / width + 0.5);
    let lit = saturate((half_size - abs(local + at.to_sun - middle)) / (width + 0.004) + 0.5);
    let within_frame = saturate((half_size - FRAME_WIDTH - abs(local - middle)) / width + 0.5);
    // Where a pixel is as large as the details, the mean of the glass stands in for them.
    let blur = smoothstep(0.08, 0.3, max(width.x, width.y));
    let glass = mix(within_frame.x * within_frame.y * (1.0 - bars), 0.72, blur);
    let sky = 1.0 - 0.4 * smoothstep(opening.z - 0.12, opening.z, local.y);
    let window = FacadeSurface(mix(frame_albedo * sky, PANE_ALBEDO, glass), glass, vec2f(0.0), 1.0 - lit.x * lit.y);
    let overshoot = (abs(local - middle) - half_size) / max(abs(at.recess), vec2f(1e-4));
    let tilt = -sign(at.recess) * select(vec2f(0.0, 1.6), vec2f(1.6, 0.0), overshoot.x > overshoot.y);
    let reveal = FacadeSurface(reveal_albedo * (0.6 + 0.3 * saturate(max(overshoot.x, overshoot.y))), 0.0, tilt, f32(dot(tilt, at.to_sun) < 0.0));
    return mix_facades(reveal, window, mix(passed.x * passed.y, 1.0, blur));
}

// A building has casements with a mullion, a transom or both, or else sashes of small panes.
fn shade_window(at: FacadePoint, trim: u32, opening: vec3f, reveal_albedo: vec3f) -> FacadeSurface {
    let style = (trim >> 2u) & 3u;
    let inner = at.uv + at.recess;
    let mullion = filtered_pulse_train(inner.x, 0.488, 0.512, at.filter_width.x) * f32(style == 0u || style == 2u);
    let rail = mix(opening.y, opening.z, select(0.72, 0.5, style == 3u));
    let transom = filtered_pulse_train(inner.y, rail - 0.009, rail + 0.009, at.filter_width.y) * f32(style != 2u);
    let panes = vec2f(1.5 / opening.x, 4.0 / (opening.z - opening.y));
    let in_panes = (fract(at.uv) + at.recess - vec2f(0.5 - opening.x, opening.y)) * panes + 0.035;
    let open = filtered_pulse_train(in_panes.x, 0.07, 1.0, at.filter_width.x * panes.x) * filtered_pulse_train(in_panes.y, 0.07, 1.0, at.filter_width.y * panes.y);
    return shade_opening(at, opening, reveal_albedo, frame_colour(trim), max(max(mullion, transom), (1.0 - open) * f32(style == 3u)));
}

// The brightness of a shutter's slats, at a height in metres.
fn louvre_shade(up_m: f32, filter_width_m: f32) -> f32 {
    return 1.0 - 0.65 * filtered_pulse_train(up_m * 16.0, 0.0, 0.35, filter_width_m * 16.0);
}

// A level band that stands out from the wall between two heights, with its shadow. `across` is its share of the pixel.
fn with_ledge(wall: FacadeSurface, at: FacadePoint, across: f32, low: f32, high: f32, albedo: vec3f) -> FacadeSurface {
    // A band stands out by half as much as a window is set back.
    let y = at.uv.y - 0.5 * at.recess.y;
    let face = filtered_pulse_train(y, low, high, at.filter_width.y);
    let rise = clamp(0.5 * at.recess.y, -0.04, 0.04);
    let side = filtered_pulse_train(at.uv.y - select(high + rise, low, rise > 0.0), 0.0, abs(rise), at.filter_width.y);
    let drop = clamp(0.5 * at.to_sun.y, 0.01, 0.12);
    var under = wall;
    under.shadow = max(wall.shadow, across * filtered_pulse_train(at.uv.y - low + drop, 0.0, drop, at.filter_width.y));
    under.albedo *= 1.0 - 0.3 * across * filtered_pulse_train(at.uv.y - low + 0.02, 0.0, 0.02, at.filter_width.y);
    let edge = FacadeSurface(albedo * select(1.0, 0.55, rise > 0.0), 0.0, vec2f(0.0, -1.6 * sign(rise)), f32(rise > 0.0));
    return mix_facades(mix_facades(under, edge, across * side), flat_facade(albedo, 0.0), across * face);
}

// A ground floor of shops: a fascia under a cornice, and in each bay a window over a panel.
fn shade_shop_front(wall: vec3f, trim: u32, at: FacadePoint) -> FacadeSurface {
    if at.uv.y < 0.0 {
        return flat_facade(wall * 0.62, 0.0);
    }
    let paint = woodwork_colour(trim + 4u * u32(at.uv.x / 3.0));
    let width = at.filter_width;
    let joints = filtered_pulse_train(at.uv.y * 7.0, 0.0, 0.07, width.y * 7.0);
    var albedo = mix(wall * (0.85 - 0.3 * joints), paint, filtered_pulse_train(at.uv.y, 0.76, 0.94, width.y));
    albedo = mix(albedo, paint * 0.8, window_coverage(at.uv, 0.43, 0.0, 0.76, width));
    albedo = mix(albedo, paint * 0.45, window_coverage(at.uv, 0.38, 0.035, 0.1, width));
    let inner = at.uv + at.recess;
    let mullion = filtered_pulse_train(inner.x, 0.494, 0.506, width.x) * f32((u32(at.uv.x / 3.0) + (trim >> 4u)) % 2u);
    let bars = max(mullion, filtered_pulse_train(inner.y, 0.635, 0.648, width.y) * f32((trim >> 5u) & 1u));
    let window = shade_opening(at, vec3f(0.41, 0.13, 0.745), paint * 1.4, paint * 0.6, bars);
    let front = mix_facades(flat_facade(albedo, 0.0), window, window_coverage(at.uv, 0.41, 0.13, 0.745, width));
    return with_ledge(front, at, 1.0, 0.935, 0.965, paint * 1.5);
}

// Draws the windows on a wall.
fn shade_facade(wall: vec3f, material: u32, trim: u32, at: FacadePoint) -> FacadeSurface {
    let uv = at.uv;
    let width = at.filter_width;
    if uv.y < 0.0 {
        return flat_facade(wall * 0.62, 0.0);
    }
    
    var albedo = wall * (0.8 + 0.2 * smoothstep(0.0, 1.2, uv.y));
    // Ribbons and the doors of balconies are wide openings, with a plain wall round them.
    let is_ribbon = material == MATERIAL_RIBBON_WINDOWS;
    let has_balconies = material == MATERIAL_BALCONIES && uv.y > 1.0;
    let is_plain = is_ribbon || has_balconies;
    albedo *= 1.0 - 0.4 * filtered_pulse_train(uv.y, BALCONY_FRONT_HEIGHT, 0.96, width.y) * f32(has_balconies);
    let wide = select(vec3f(0.36, BALCONY_FRONT_HEIGHT, 0.84), vec3f(0.485, 0.38, 0.82), is_ribbon);
    let opening = select(vec3f(0.185 + 0.035 * f32((trim >> 4u) & 1u), 0.28 - 0.07 * f32((trim >> 5u) & 1u), 0.82), wide, is_plain);
    let is_brick = material == MATERIAL_BRICK_WINDOWS;
    let is_ornate = (trim >> 6u) != 0u && !is_brick && !is_plain;
    // The plinth is dark, and an ornate building has a banded ground floor.
    albedo *= 1.0 - 0.35 * saturate((0.14 - uv.y) / width.y + 0.5);
    albedo *= 1.0 - 0.35 * filtered_pulse_train(uv.y * 7.0, 0.0, 0.08, width.y * 7.0) * f32(is_ornate && uv.y < 1.0);
    let bare = flat_facade(albedo, 0.0);
    // Rain runs off the ends of the sill, and leaves dirt below them.
    let streaks = window_coverage(uv, opening.x + 0.03, 0.0, opening.y, width) - 0.7 * window_coverage(uv, opening.x - 0.02, 0.0, opening.y, width);
    albedo *= 1.0 - 0.3 * streaks * saturate(fract(uv.y) / opening.y) * pixel_noise(floor(uv) * 13.0);
    let surround = select(window_coverage(uv, opening.x + 0.045, opening.y, 0.865, width), window_coverage(uv, opening.x + 0.04, 0.82, 0.89, width), is_brick);
    albedo = mix(albedo, mix(wall, WINDOW_FRAME_ALBEDO, 0.6), surround * f32(is_ornate || is_brick || ((trim & 8u) != 0u && !is_plain)));
    if (trim & TRIM_SHUTTERS) != 0u && !is_plain {
        let slats = window_coverage(uv, opening.x * 1.9 - 0.02, opening.y + 0.025, 0.795, width) - window_coverage(uv, opening.x + 0.022, opening.y + 0.025, 0.795, width);
        let shutter = woodwork_colour(trim) * mix(1.25, 1.25 * louvre_shade(uv.y * 3.1, width.y * 3.1), slats);
        albedo = mix(albedo, shutter, window_coverage(uv, opening.x * 1.9, opening.y, 0.82, width));
    }
    let window = shade_window(at, select(trim, TRIM_DARK_FRAMES, is_ribbon), opening, select(wall, SILL_ALBEDO * 1.2, is_brick));
    var surface = mix_facades(flat_facade(albedo, 0.0), window, window_coverage(uv, opening.x, opening.y, opening.z, width));
    let sill = filtered_pulse_train(uv.x - 0.5 * at.recess.x, max(0.465 - opening.x, 0.0), min(0.535 + opening.x, 1.0), width.x);
    surface = mix_facades(with_ledge(surface, at, sill, opening.y - 0.028, opening.y, SILL_ALBEDO), bare, f32((trim & TRIM_BLANK) != 0u));
    if is_ornate {
        surface = with_ledge(surface, at, f32(uv.y > 0.5), 0.02, 0.07, mix(wall, WINDOW_FRAME_ALBEDO, 0.5));
    }
    return surface;
}
