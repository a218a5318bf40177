// Renders the shaft map by marching each view ray through the shadows of the terrain and the clouds.
// common/shaft_map.wgsl describes the map.
// Uses: fullscreen, shadow

const STEPS_PER_SLICE = f32(QUALITY + 1);

// The fraction of the key light that reaches a point in the air, from the widest terrain cascade and the clouds.
fn visibility_in_air(position: vec3f) -> f32 {
    let cascade = OBJECT_CASCADES + TERRAIN_CASCADES - 1;
    let in_cascade =
        cascade_position((frame.light_from_world * vec4f(position, 0.0)).xyz, cascade, TERRAIN_CASTER_MARGIN_M);
    let terrain_visibility = shadow_tap(in_cascade * vec3f(0.5, -0.5, 0.5) + 0.5, cascade);
    return mix(1.0, terrain_visibility, cascade_weight(in_cascade)) * cloud_visibility(position);
}

@fragment
fn fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    let atlas_position = in.uv * SHAFT_SLICES_PER_SIDE;
    let slice = dot(floor(atlas_position), vec2f(1.0, SHAFT_SLICES_PER_SIDE));
    let ray = normalize((frame.ray_from_ndc
        * vec4f(fract(atlas_position) * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 1.0, 0.0)).xyz);
    // The sums of the shadowed haze (x) and of all haze (y), weighted by how much of their light reaches the camera.
    var haze = vec2f(0.0, 1e-9);
    var nearer_fraction = 0.0;
    for (var step = 0.5 / STEPS_PER_SLICE; step < slice + 1.0; step += 1.0 / STEPS_PER_SLICE) {
        let position = ray * shaft_slice_distance_m(step);
        let density = exp(-max(frame.camera_height_m + position.z, 0.0) / (1.5 * MIE_SCALE_HEIGHT_M)
            - shaft_slice_distance_m(step) / 40e3);
        haze += vec2f(1.0 - visibility_in_air(position), 1.0) * (step * density);
        if step < max(slice, 1.0) {
            nearer_fraction = haze.x / haze.y;
        }
    }
    return vec4f(nearer_fraction, haze.x / haze.y, 0.0, 0.0);
}
