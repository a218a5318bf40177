// Paints the shaft map.
// Uses: screen, shadow

const STEPS_A_PICTURE = f32(QUALITY + 1);

fn lit_in_the_air(position: vec3f) -> f32 {
    let cascade = NEAR_CASCADES + LAND_CASCADES - 1;
    let at = in_cascade((frame.key_from_near * vec4f(position, 0.0)).xyz, cascade, LAND_HEADROOM_M);
    let over_land = shadow_tap(at.xy * vec2f(0.5, -0.5) + 0.5, cascade, at.z * 0.5 + 0.5);
    return mix(1.0, over_land, cascade_weight(at)) * lit_under_clouds(position);
}

@fragment
fn fragment(in: Covered) -> @location(0) vec4f {
    let place = in.uv * SHAFT_PICTURES_ACROSS;
    let picture = dot(floor(place), vec2f(1.0, SHAFT_PICTURES_ACROSS));
    let ray = normalize((frame.ray_from_screen * vec4f(fract(place) * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 1.0, 0.0)).xyz);
    // The haze in shade, and all of it, each weighted by how much of its glow gets to the camera.
    var haze = vec2f(0.0, 1e-9);
    var nearer_share = 0.0;
    for (var step = 0.5 / STEPS_A_PICTURE; step < picture + 1.0; step += 1.0 / STEPS_A_PICTURE) {
        let position = ray * shaft_reach_m(step);
        let density = exp(-max(frame.eye_height_m + position.z, 0.0) / (1.5 * DUST_HEIGHT_M) - shaft_reach_m(step) / 40e3);
        haze += vec2f(1.0 - lit_in_the_air(position), 1.0) * (step * density);
        if step < max(picture, 1.0) {
            nearer_share = haze.x / haze.y;
        }
    }
    return vec4f(nearer_share, haze.x / haze.y, 0.0, 0.0);
}
