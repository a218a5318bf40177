// The shaft map: see src/render/shafts.rs. A texel holds the shaded share of the haze on its ray, as far as its picture
// reaches and as far as the next does.
// Uses: globals

const SHAFT_PICTURES_ACROSS = 4.0;
const SHAFT_PICTURES = SHAFT_PICTURES_ACROSS * SHAFT_PICTURES_ACROSS;
const SHAFT_REACH_M = 30e3;

// Each picture reaches a longer step farther than the last.
fn shaft_reach_m(picture: f32) -> f32 {
    return SHAFT_REACH_M * picture * picture / (SHAFT_PICTURES * SHAFT_PICTURES);
}

fn shaded_share_of_haze(ray: vec3f, distance_m: f32) -> f32 {
    if QUALITY == LOW {
        return 0.0;
    }
    let clip = frame.clip_from_near * vec4f(ray, 0.0);
    let margin = 0.5 * SHAFT_PICTURES_ACROSS / vec2f(textureDimensions(shaft_map));
    let uv = clamp(clip.xy / max(clip.w, 1e-3) * vec2f(0.5, -0.5) + 0.5, margin, 1.0 - margin);
    let picture = min(sqrt(distance_m / SHAFT_REACH_M), 0.9999) * SHAFT_PICTURES;
    let corner = floor(vec2f(picture % SHAFT_PICTURES_ACROSS, picture / SHAFT_PICTURES_ACROSS));
    let shares = textureSampleLevel(shaft_map, clamped, (corner + uv) / SHAFT_PICTURES_ACROSS, 0.0);
    return mix(shares.r, shares.g, fract(picture));
}
