// One plant or rock, and what its model and its impostor must agree on: size, colour, light, and when each shows.
// Uses: flora, light, palette

// As in src/scenery/plant.rs and src/render/scenery/models.rs.
const WHOLE_WOOD_M = 1000.0;
const RANGED_HEIGHTS_M = vec2f(6.5, 20.0);
const OVERLAP = 0.08;
// A plant shrinks away over this share of its reach.
const SHRINKING = 0.2;
// About where the shadow maps of plants end, at each quality.
const SHADOWED_M = array(150.0, 550.0, 1300.0);

struct Plant {
    @location(0) foot: vec3i,
    // Its height in centimetres, and its reach in metres.
    @location(1) sizes: vec2u,
    // Species, turn, girth, and whether it is in a wood.
    @location(2) form: vec4u,
    @location(3) tint: vec4f,
}

struct Standing {
    foot: vec3f,
    // Metres in a unit of its model, across and up.
    scale: vec2f,
    turn: vec2f,
    distance_m: f32,
    // Where its full and its plain model end.
    ends_m: vec2f,
}

fn standing(plant: Plant) -> Standing {
    let foot = near_from_place(plant.foot);
    let height_m = f32(plant.sizes.x) / 100.0;
    // Tiles are chosen as if all lay as far below as the ground under the camera, and none must go while it shows.
    let range_m = length(vec3f(foot.xy, max(abs(foot.z), nursery.altitude_m))) / nursery.reach_share;
    let size = smoothstep(0.0, SHRINKING, 1.0 - range_m / f32(plant.sizes.y));
    // A wood thins by the power 4/3 of distance, so this keeps the area of its crowns the same.
    let widening = pow(max(range_m / WHOLE_WOOD_M, 1.0), f32(plant.form.w) * 0.667);
    let scale = vec2f(f32(plant.form.z) / 128.0 * widening, 0.7 + 0.3 * widening) * height_m * size;
    let turn_rad = f32(plant.form.y) * (TAU / 256.0);
    let ends_m = nursery.model_heights * clamp(height_m, RANGED_HEIGHTS_M.x, RANGED_HEIGHTS_M.y);
    return Standing(foot, scale, vec2f(cos(turn_rad), sin(turn_rad)), length(foot), ends_m);
}

// A level is whole before the last one starts to go, so that a crown is never seen through.
fn arriving(distance_m: f32, start_m: f32) -> f32 {
    return saturate((distance_m / start_m - 1.0) / OVERLAP + 1.0);
}

fn leaving(distance_m: f32, end_m: f32) -> f32 {
    return saturate((1.0 - distance_m / end_m) / OVERLAP + 1.0);
}

// Of its leaves, or of its stone.
fn plant_albedo(plant: Plant) -> vec3f {
    if kinds[plant.form.x].stony > 0.0 {
        return rock_colour(plant.tint.x) * (1.2 + 0.6 * dice(plant.form.y).x);
    }
    return plant.tint.rgb * plant.tint.rgb;
}

// The shares of the sun and of the sky that a wood lets down to a share of a tree's height. Shadow maps see to the sun
// as far as they go.
fn under_canopy(plant: Plant, up: f32, distance_m: f32) -> vec2f {
    let depth = f32(plant.form.w) * saturate(1.0 - up);
    let unshadowed = smoothstep(0.5, 1.0, distance_m / SHADOWED_M[QUALITY]);
    return 1.0 - depth * vec2f(1.15 * unshadowed, 0.25);
}

// Haze hardly changes across a plant, so it is found at the vertices.
struct Veil {
    glow: vec3f,
    clearness: vec3f,
}

fn veil_at(position: vec3f) -> Veil {
    let glow = through_haze(vec3f(0.0), position);
    return Veil(glow, through_haze(vec3f(1.0), position) - glow);
}

// `tone` is a point's brightness with the plant's own shade, and `open` has the shares of the sun and the sky that
// reach it.
fn plant_radiance(albedo: vec3f, position: vec3f, normal: vec3f, tone: f32, leafy: f32, open: vec2f) -> vec3f {
    let ray = normalize(position);
    let facing = dot(normal, frame.sun);
    // Leaves lie every way, so light wraps round a crown, and it glows yellow toward the sun.
    let diffuse = saturate(mix(facing, facing * 0.8 + 0.2, leafy));
    let sunward = saturate(dot(ray, frame.sun) * 0.6 + 0.4);
    let through = vec3f(0.75, 0.72, 0.2) * leafy * sunward * sunward * sunward;
    // Some sun is scattered from leaf to leaf into the shade.
    let scattered = vec3f(0.07, 0.075, 0.025) * leafy * saturate(frame.sun.z * 2.0);
    // Wax mirrors the sun and the sky without colouring them.
    let halfway = saturate(dot(normal, normalize(frame.sun - ray)));
    let sheen = leafy * (0.006 * diffuse + 0.03 * pow(halfway, 12.0));
    let sun = (albedo * (diffuse + through) + sheen) * (saturate(open.x) * tone * (0.85 + 0.5 * tone * leafy)) + albedo * scattered * sqrt(tone);
    // A leaf seen from below has the sky behind it.
    let sky = ambient(normal) + ambient(-normal) * vec3f(0.3, 0.3, 0.1) * leafy;
    let fill = (sky * open.y + lamplight(position, normal)) * mix(tone, sqrt(tone), 0.4);
    return sunlight() * sun + (albedo + 0.008 * leafy) * fill;
}

// The share of a pixel to cover: by its samples where there are several, and else by a dither.
fn coverage(cover: f32, presence: f32, pixel: vec2f) -> f32 {
    let edge = saturate((cover - 0.5) / max(fwidth(cover), 0.01) + 0.5);
    let noise = pixel_noise(pixel);
    if nursery.multisampled > 0.0 {
        return edge * saturate(presence * 1.25 - noise * 0.25);
    }
    return f32(cover >= 0.5 && presence > noise);
}

// Under half of one sample in four.
const LEAST_COVERAGE = 0.12;
