// The code that street lamps and vehicles' lights share: adding light into the lamp map, and drawing a lamp's glare.
// Uses: aerial_perspective, gbuffer, lamp_map

// One lamp's contribution to a texel of the lamp map. Every value but the colour is multiplied by the lamp's
// brightness, so that dividing a texel's sums by its total brightness gives weighted means.
struct LampMapTexel {
    // The irradiance on a surface that faces the lamp (rgb), and the height of the ground that the lamp lights (a).
    @location(0) light: vec4f,
    // The direction toward the lamp (xyz), and the height above the ground that its light reaches (w).
    @location(1) source: vec4f,
}

fn lamp_map_texel(light: vec3f, ground_m: f32, to_lamp: vec3f, reach_up_m: f32) -> LampMapTexel {
    let lit = light * frame.night;
    let weight = lit.r + lit.g + lit.b;
    return LampMapTexel(vec4f(lit, weight * ground_m / LAMP_MAP_HEIGHT_UNIT_M), vec4f(to_lamp, reach_up_m) * weight);
}

// The factor that fades a lamp out before it reaches the edge of the lamp map, so that the edge stays black.
fn lamp_map_edge_fade(centre: vec2f) -> f32 {
    return 1.0 - smoothstep(0.6, 0.92, length(centre) / LAMP_MAP_RANGE_M);
}

// A glare is never drawn with a smaller radius than this, or it would flicker as it crossed pixels.
const MIN_GLARE_RADIUS_PX = 2.4;

struct GlareVaryings {
    @builtin(position) clip: vec4f,
    // The position in the glare's quad, from -1 to 1.
    @location(0) local: vec2f,
    // The light at the glare's centre (rgb), and the weight of its tight core (w), which a glare of a few pixels lacks.
    @location(1) @interpolate(flat) light: vec4f,
}

// One corner of a glare's quad, which faces the camera. The quad stands a little nearer than the lamp, clear of its
// housing.
fn glare_corner(corner: u32, lamp: vec3f, radius_m: f32, light: vec3f) -> GlareVaryings {
    let distance_m = length(lamp);
    let ray = lamp / distance_m;
    let pixel_m = distance_m * pixel_angle_rad();
    let drawn_radius_m = max(radius_m, MIN_GLARE_RADIUS_PX * pixel_m);
    // A glare that is enlarged to the minimum size dims, but by less than its area grows, as the eye picks out far
    // lights.
    let visible_light = light * haze_along(ray, distance_m).transmittance * frame.night
        * sqrt(radius_m / drawn_radius_m) * (1.0 - far_fade(lamp)) * road_opacity(lamp);
    if visible_light.r + visible_light.g + visible_light.b < 0.01 {
        return GlareVaryings();
    }
    let local = quad_corner(corner) * 2.0 - 1.0;
    let quad_offset = normalize(frame.ray_from_ndc[0].xyz) * local.x + normalize(frame.ray_from_ndc[1].xyz) * local.y;
    let depth_scale = 1.0 - min((radius_m * 0.8 + drawn_radius_m * 1.5) / distance_m, 0.5);
    let core = smoothstep(MIN_GLARE_RADIUS_PX, 14.0, drawn_radius_m / pixel_m);
    return GlareVaryings(
        frame.clip_from_world * vec4f((lamp + quad_offset * drawn_radius_m) * depth_scale, 1.0),
        local,
        vec4f(visible_light, core),
    );
}

// A glare is added to the lit image. Its profile is given as the eye sees it, which is about the root of the radiance.
@fragment
fn glare_fragment(in: GlareVaryings) -> @location(0) vec4f {
    let squared = dot(in.local, in.local);
    let falloff = saturate(1.0 - squared);
    let light = in.light.rgb * falloff * falloff / mix(0.6 + 7.0 * squared, 0.1 + 42.0 * squared, in.light.w);
    return vec4f(min(light * (0.3 + 0.3 * light), vec3f(12.0)) * f32(!is_hidden(in.clip)), 0.0);
}
