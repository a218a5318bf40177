// Works out how much of the key light and of the sky reaches each pixel, and sorts the pixels by lighting shader.
// The filters take few samples, at places that change in every frame, and anti-aliasing averages them.
// Uses: fullscreen, gbuffer, shadow

// The shadow maps again, as plain depths.
@group(1) @binding(0) var shadow_depths: texture_2d_array<f32>;
// The ambient occlusion (r) and the scaled depth (g) at half resolution.
@group(3) @binding(0) var occlusion_image: texture_2d<f32>;

// The radius of a penumbra for each metre between the caster and the receiver. The sun's disc alone gives two thirds of
// this, and the bright sky round it the rest.
const PENUMBRA_PER_M = 0.007;
const PENUMBRA_RANGE_TEXELS = vec2f(0.8, 6.0);
const CONTACT_STEPS = select(4.0, 8.0, QUALITY == HIGH);
const MAX_CONTACT_DISTANCE_M = 120.0;

// A point that receives shadows, in light space.
struct Receiver {
    position: vec3f,
    normal: vec3f,
}

struct MaskTexel {
    @location(0) visibility: vec4f,
    @builtin(frag_depth) shader: f32,
}

// The finest of `count` nested cascades that holds a position, or -1. Near a cascade's edge, `noise` may pick the next.
fn pick_cascade(position_in_light: vec3f, first: i32, count: i32, caster_margin_m: f32, noise: f32) -> i32 {
    var picked = -1;
    for (var cascade = first + count - 1; cascade >= first; cascade--) {
        picked = select(
            picked, cascade, cascade_weight(cascade_position(position_in_light, cascade, caster_margin_m)) > noise,
        );
    }
    return picked;
}

fn shadow_map_texels() -> f32 {
    return f32(textureDimensions(shadow_depths).x);
}

// The texture coordinates (xy) and the depth (z) of a position in a cascade. The offset prevents shadow acne.
fn shadow_coords(position_in_light: vec3f, offset_texels: vec3f, cascade: i32, caster_margin_m: f32) -> vec3f {
    let texel_m = 2.0 * frame.cascade_spheres[cascade].w / shadow_map_texels();
    return cascade_position(position_in_light + offset_texels * texel_m, cascade, caster_margin_m)
        * vec3f(0.5, -0.5, 0.5) + 0.5;
}

// A point on the receiver's plane, `offset` texels from `centre`. It is never farther from the light than the centre,
// because a shading normal may not be the plane's.
fn along_receiver(centre: vec3f, depth_per_texel: vec2f, offset: vec2f) -> vec3f {
    return centre + vec3f(offset / shadow_map_texels(), max(dot(offset, depth_per_texel), 0.0));
}

// How far the caster at a point lies in front of it (x), and 1 if there is a caster (y).
fn caster_gap(point: vec3f, cascade: i32) -> vec2f {
    let texel = vec2i(clamp(point.xy, vec2f(0.0), vec2f(0.9999)) * shadow_map_texels());
    let gap = textureLoad(shadow_depths, texel, cascade, 0).r - point.z;
    return select(vec2f(0.0), vec2f(gap, 1.0), gap > 0.0);
}

// Percentage-closer soft shadows: the farther the caster, the wider the filter.
fn object_visibility(receiver: Receiver, noise: f32) -> f32 {
    if QUALITY == LOW {
        let point = shadow_coords(receiver.position, receiver.normal * 1.2, 0, OBJECT_CASTER_MARGIN_M);
        return mix(
            1.0, shadow_tap(point, 0), cascade_weight(cascade_position(receiver.position, 0, OBJECT_CASTER_MARGIN_M)),
        );
    }
    let picked = pick_cascade(receiver.position, 0, OBJECT_CASCADES, OBJECT_CASTER_MARGIN_M, noise);
    if picked < 0 {
        return 1.0;
    }
    let radius_m = frame.cascade_spheres[picked].w;
    let texel_depth = radius_m / shadow_map_texels() / (radius_m + OBJECT_CASTER_MARGIN_M);
    let centre = shadow_coords(receiver.position, receiver.normal * 1.4, picked, OBJECT_CASTER_MARGIN_M);
    let slope = receiver.normal.xy * vec2f(-texel_depth, texel_depth) / max(receiver.normal.z, 0.12);
    let first = vec2f(cos(noise * 6.2832), sin(noise * 6.2832));
    let second = rotate_2d(first, vec2f(-0.5, 0.866));
    let third = -first - second;
    // A wide cascade has no caster far enough away to need the widest filter.
    let search_texels = clamp(150.0 / radius_m, 1.0, PENUMBRA_RANGE_TEXELS.y);
    let gaps = caster_gap(along_receiver(centre, slope, first * search_texels), picked)
        + caster_gap(along_receiver(centre, slope, second * search_texels), picked)
        + caster_gap(along_receiver(centre, slope, third * search_texels), picked);
    let gap_texels = gaps.x / max(gaps.y, 1.0) / texel_depth;
    let penumbra = clamp(gap_texels * PENUMBRA_PER_M, PENUMBRA_RANGE_TEXELS.x, search_texels * 1.2);
    return (shadow_tap(along_receiver(centre, slope, first * (penumbra * 0.45)), picked)
        + shadow_tap(along_receiver(centre, slope, second * (penumbra * 0.75)), picked)
        + shadow_tap(along_receiver(centre, slope, third * penumbra), picked)) / 3.0;
}

fn terrain_visibility(receiver: Receiver, noise: f32) -> f32 {
    let picked = pick_cascade(receiver.position, OBJECT_CASCADES, TERRAIN_CASCADES, TERRAIN_CASTER_MARGIN_M, noise);
    if picked < 0 {
        return 1.0;
    }
    let spread = 0.7 * vec2f(cos(noise * 6.2832), sin(noise * 6.2832));
    let offset_texels = receiver.normal * 1.6 + vec3f(spread, 1.5);
    return shadow_tap(shadow_coords(receiver.position, offset_texels, picked, TERRAIN_CASTER_MARGIN_M), picked);
}

// Marches a short way toward the light through the depth buffer, for the shadows that are finer than a shadow map's
// texels: under kerbs, sills and tyres, and between blades of grass.
fn contact_visibility(pixel: GBufferPixel, normal: vec3f, noise: f32) -> f32 {
    let distance_m = NEAR_PLANE_M / pixel.depth;
    let length_m = min(0.14 + 0.012 * distance_m, 0.25 * distance_m);
    // The start is lifted by more than a pixel, so that a flat surface never hides its own ray.
    let lifted = pixel.position + normal * (distance_m * (1.5 * pixel_angle_rad() + 3e-4));
    let start = project_to_screen(vec4f(lifted, 1.0));
    let path = project_to_screen(vec4f(lifted + frame.light_direction * length_m, 1.0)) - start;
    var shadow = 0.0;
    for (var step = 0.0; step < CONTACT_STEPS; step += 1.0) {
        let along = (step + noise) / CONTACT_STEPS;
        let point = start + path * along;
        let behind_m = NEAR_PLANE_M / point.z - NEAR_PLANE_M / max(depth_at(point.xy), 1e-8);
        shadow = max(shadow, select(0.0, saturate(3.0 - 3.0 * along), behind_m > 0.0 && behind_m < 0.7 * length_m));
    }
    return 1.0 - shadow * saturate(2.0 - 2.0 * distance_m / MAX_CONTACT_DISTANCE_M);
}

// Upsamples the ambient occlusion with a bilateral filter.
fn ambient_occlusion(pixel: vec2f, depth: f32) -> f32 {
    // The blur has shifted the occlusion by half a texel.
    let half_res = pixel / 2.0 - 0.75;
    let last = vec2i(textureDimensions(occlusion_image)) - 1;
    var sum = vec2f(0.0, 1e-3);
    for (var index = 0; index < 4; index++) {
        let corner = floor(half_res) + vec2f(f32(index & 1), f32(index >> 1u));
        let bilinear = 1.0 - abs(half_res - corner);
        let other = textureLoad(occlusion_image, clamp(vec2i(corner), vec2i(0), last), 0);
        sum += vec2f(other.r, 1.0) * (bilinear.x * bilinear.y * depth_similarity(depth, other.g / F16_DEPTH_SCALE));
    }
    return sum.x / sum.y;
}

@fragment
fn fragment(in: FullscreenVaryings) -> MaskTexel {
    let pixel = read_gbuffer(in.clip.xy, in.ray);
    let model = model_of(pixel.texel);
    if model == MODEL_SKY {
        return MaskTexel();
    }
    var position = pixel.position;
    var normal = normal_of(pixel.texel);
    if model == MODEL_PLANT {
        let plant = unpack_plant(pixel.texel);
        position += plant.shadow_offset;
        normal = mix(normal, frame.light_direction * 2.0, plant.leafy);
    }
    let receiver =
        Receiver(
            (frame.light_from_world * vec4f(position, 0.0)).xyz, (frame.light_from_world * vec4f(normal, 0.0)).xyz,
        );
    let noise = temporal_noise(in.clip.xy);
    // A wall that faces away from the light shades itself, so it needs no shadow map.
    let faces_away = (model == MODEL_SOLID || model == MODEL_MOVING) && receiver.normal.z <= 0.0;
    var visibility = vec2f(0.0, 1.0);
    if !faces_away {
        visibility.x = object_visibility(receiver, noise);
    }
    if QUALITY > LOW && visibility.x > 0.0 {
        visibility.x *= terrain_visibility(receiver, noise) * cloud_visibility(position);
        if visibility.x > 0.0 && model != MODEL_PLANT && pixel.depth > NEAR_PLANE_M / MAX_CONTACT_DISTANCE_M {
            // Grass lets light through, and a meadow must be as bright as the bare terrain beyond it.
            let strength = select(1.0, 0.4, model == MODEL_GRASS || model == MODEL_TERRAIN);
            visibility.x *= mix(1.0, contact_visibility(pixel, normal, noise), strength);
        }
    }
    if QUALITY == HIGH {
        // Occlusion also removes a quarter of the direct light, to stand in for the bounces that a corner loses.
        visibility *= 1.0 - vec2f(0.25, 1.0) * ambient_occlusion(in.clip.xy, pixel.depth);
    }
    let is_mirror = QUALITY > LOW && model >= MODEL_SOLID && unpack_solid(pixel.texel).reflectance > MIN_TRACED_REFLECTANCE && length(position) < TRACED_REFLECTIONS_M;
    return MaskTexel(vec4f(visibility, 0.0, 0.0), lighting_shader_depth(select(min(model, MODEL_SOLID), SHADER_MIRROR, is_mirror)));
}
