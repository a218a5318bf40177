// The windows of mapped and of distant buildings, drawn on plain walls. Each shape is box-filtered over the pixel, so
// that a distant facade fades to its mean colour and never shimmers.
//
// The trim bits, which choose a facade's style, are set in src/scenery.
// Uses: masonry, materials, rooms

// The trim bit for shutters beside the windows.
const TRIM_SHUTTERS = 1u;
const WINDOW_FRAME_ALBEDO = vec3f(0.62, 0.61, 0.58);
const SILL_ALBEDO = vec3f(0.42, 0.41, 0.38);
const PANE_ALBEDO = vec3f(0.006, 0.009, 0.012);
// The height of a balcony's front, as a fraction of a floor.
const BALCONY_FRONT_HEIGHT = 0.3;

struct FacadeSurface {
    albedo: vec3f,
    // The fraction of the pixel that is glass.
    glass: f32,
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

// Draws the windows on a wall. `uv` is in bays along the wall and floors up it, and `filter_width` is a pixel's size in
// the same units. `recess` is the offset from `uv` to where the view meets the plane that the windows are set back to.
fn shade_facade(wall: vec3f, material: u32, trim: u32, uv: vec2f, recess: vec2f, filter_width: vec2f) -> FacadeSurface {
    if uv.y < 0.0 {
        return FacadeSurface(wall * 0.62, 0.0);
    }
    var pane = PANE_ALBEDO;
    var albedo = wall * (0.8 + 0.2 * smoothstep(0.0, 1.2, uv.y));
    var glass: f32;
    if uv.y < 1.0 && (trim & TRIM_SHOPS) != 0u {
        let shop = woodwork_colour(trim + 4u * u32(uv.x / 3.0));
        albedo = mix(albedo * 0.85, shop, filtered_pulse_train(uv.y, 0.76, 0.94, filter_width.y));
        albedo = mix(albedo, shop * 0.5, window_coverage(uv, 0.43, 0.04, 0.76, filter_width));
        glass = window_coverage(uv, 0.4, 0.1, 0.73, filter_width);
    } else if material == MATERIAL_RIBBON_WINDOWS {
        glass = window_coverage(uv, 0.475, 0.38, 0.84, filter_width);
        pane += vec3f(0.004, 0.016, 0.026);
    } else if material == MATERIAL_BALCONIES && uv.y > 1.0 {
        albedo *= 1.04 - 0.42 * filtered_pulse_train(uv.y, BALCONY_FRONT_HEIGHT, 0.96, filter_width.y);
        glass = window_coverage(uv, 0.36, BALCONY_FRONT_HEIGHT, 0.84, filter_width);
    } else {
        let half_width = 0.165 + 0.035 * f32((trim >> 4u) & 1u);
        let sill = 0.3 - 0.08 * f32((trim >> 5u) & 1u);
        albedo *= 1.0
            + (0.16 * filtered_pulse_train(uv.y, 0.0, 0.05, filter_width.y)
                - 0.22 * filtered_pulse_train(uv.y, 0.96, 1.0, filter_width.y))
                * f32(trim >> 6u);
        if (trim & TRIM_SHUTTERS) != 0u {
            albedo =
                mix(albedo, woodwork_colour(trim), window_coverage(uv, half_width * 2.05, sill, 0.8, filter_width));
        }
        // Rain runs off the ends of the sill, and leaves dirt below them.
        let streaks = window_coverage(uv, half_width + 0.05, 0.0, sill, filter_width) - 0.7 * window_coverage(uv, half_width, 0.0, sill, filter_width);
        albedo *= 1.0 - 0.2 * streaks * saturate(fract(uv.y) / sill);
        albedo *= 1.0 - 0.4 * window_coverage(uv, half_width + 0.045, sill - 0.09, sill, filter_width);
        albedo = mix(albedo, SILL_ALBEDO, window_coverage(uv, half_width + 0.05, sill - 0.065, sill - 0.03, filter_width));
        let opening = window_coverage(uv, half_width + 0.03, sill - 0.03, 0.835, filter_width);
        let inner = uv + recess;
        let window = opening * window_coverage(inner, half_width + 0.03, sill - 0.03, 0.835, filter_width);
        albedo = mix(albedo, wall * select(0.62, 0.42, recess.y > abs(recess.x)), opening - window);
        albedo = mix(albedo, WINDOW_FRAME_ALBEDO * (1.0 - 0.45 * smoothstep(0.7, 0.835, fract(inner.y))), window);
        glass = window_coverage(inner, half_width, sill, 0.8, filter_width);
        // Some buildings have a mullion in each window, some a transom, and some both.
        let bars = (trim >> 2u) & 3u;
        glass -= window_coverage(inner, 0.011, sill, 0.8, filter_width) * f32(bars != 1u)
            + window_coverage(inner, half_width, 0.65, 0.668, filter_width) * f32(bars != 2u);
        glass *= opening;
    }
    return FacadeSurface(mix(albedo, pane, saturate(glass)), saturate(glass));
}
