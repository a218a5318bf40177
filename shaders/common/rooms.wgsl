// Interior mapping: the room behind a window is a box that the view ray is traced into, with curtains or a blind in
// front.
// Uses: globals, hash, shops

// The width of a bay, the height of a floor and the depth of a room.
const ROOM_SIZE_M = vec3f(3.0, 3.1, 3.8);
const CURTAIN_ALBEDO = vec3f(0.36, 0.33, 0.28);

// Traces a ray into a room. Returns the albedo that it hits (rgb) and how strongly the ceiling lamp lights that point
// (a). `entry` is in fractions of the room's size, and the axes of `direction` are along the wall, up and inward.
fn trace_room(entry: vec2f, direction: vec3f, random: vec4f) -> vec4f {
    let room_direction = direction / ROOM_SIZE_M;
    let start = vec3f(entry, 0.0);
    let wall_distances = abs(step(vec3f(0.0), room_direction) - start) / max(abs(room_direction), vec3f(1e-4));
    let hit_distance = min(wall_distances.x, min(wall_distances.y, wall_distances.z));
    let hit = start + room_direction * hit_distance;
    var colour = mix(vec3f(0.8, 0.72, 0.58), vec3f(0.66, 0.72, 0.74), random.w)
        * select(0.72, 1.0, hit_distance == wall_distances.z);
    if hit_distance == wall_distances.y {
        colour = select(vec3f(0.34, 0.22, 0.13), vec3f(0.9), room_direction.y > 0.0);
    } else {
        // Furniture of several heights stands along the walls.
        let furniture = fract(floor((hit.x + hit.z) * 3.5 + random.y * 9.0) * 0.618 + random.w);
        colour *= mix(
            vec3f(1.0), vec3f(0.42, 0.3, 0.24) * (0.4 + furniture), step(hit.y, 0.12 + 0.6 * furniture * furniture),
        );
    }
    let from_lamp = hit - vec3f(0.3 + 0.4 * random.y, 0.85, 0.5);
    return vec4f(colour, 1.0 / (0.45 + 2.6 * dot(from_lamp, from_lamp)));
}

// What is seen through a window pane: a share of the light that falls on the wall, and the light of the room's own
// lamp.
struct Interior {
    albedo: vec3f,
    emission: vec3f,
}

fn mix_interiors(a: Interior, b: Interior, share_of_b: f32) -> Interior {
    return Interior(mix(a.albedo, b.albedo, share_of_b), mix(a.emission, b.emission, share_of_b));
}

// A point of a pane.
struct PanePoint {
    // The position in bays along the wall and floors up it, and a pixel's size in the same units.
    uv: vec2f,
    filter_width: vec2f,
    // The unit view ray, along the wall, up and inward.
    direction: vec3f,
    trim: u32,
}

fn room_random(point: PanePoint, bays_per_room: u32) -> vec4f {
    let bits = hash_u32(u32(point.uv.x + 510.0) / bays_per_room + u32(point.uv.y + 1.0) * 1024u + point.trim * 262144u);
    return vec4f((vec4u(bits) >> vec4u(8u, 16u, 24u, 0u)) & vec4u(255u)) / 255.0;
}

// The share of the rooms that are lit. They light up one by one at dusk, and most go dark in the small hours.
fn lit_share(in_the_evening: f32) -> f32 {
    // The sun's direction serves as the clock: it is lowest at midnight, and in the east after midnight.
    let asleep = smoothstep(0.4, 0.6, -frame.sun_direction.z + saturate(frame.sun_direction.x) * 0.3);
    return frame.night * in_the_evening * (1.0 - 0.7 * asleep);
}

fn room_lamp(random: vec4f, share: f32, least_radiance: f32) -> vec3f {
    let bulb = select(mix(vec3f(1.0, 0.44, 0.13), vec3f(1.0, 0.72, 0.38), random.y), vec3f(0.72, 0.85, 0.95), random.y > 0.88);
    return bulb * (least_radiance + 2.6 * random.z * random.z) * smoothstep(0.0, 0.01, share - random.x);
}

// Where many rooms share a pixel, their mean radiance is used.
fn filtered_interior(own: Interior, point: PanePoint, share: f32) -> Interior {
    let mean = Interior(vec3f(0.035), vec3f(0.8, 0.47, 0.2) * share);
    return mix_interiors(own, mean, smoothstep(0.7, 2.0, max(point.filter_width.x, point.filter_width.y)));
}

// How much of a room's inside can be made out, from 0 to 1.
fn interior_detail(point: PanePoint) -> f32 {
    return saturate(1.5 - 9.0 * max(point.filter_width.x, point.filter_width.y));
}

// A modelled shop's trim names its interior. A shaded wall has another shop in every three bays.
fn shop_interior(point: PanePoint, is_modelled: bool) -> Interior {
    let random = room_random(point, select(3u, 9u, is_modelled));
    let share = lit_share(0.85);
    // A shop's lights are on by day too, and must then hold their own against the sky.
    let light = room_lamp(random, share, 1.3) * 0.9 + vec3f(1.0, 0.9, 0.75) * (luminance(daylight.sky.rgb) * 0.46);
    let detail = 2.0 * interior_detail(point) - 1.0;
    var shop = vec3f(0.24, 0.2, 0.16);
    if QUALITY > LOW && detail > 0.0 {
        let start = vec3f(vec2f(fract(point.uv.x / 3.0) * 3.0, fract(point.uv.y)) * ROOM_SIZE_M.xy, 0.0);
        let kind = (select(u32(point.uv.x / 3.0), 0u, is_modelled) + (point.trim >> 2u)) % SHOP_KINDS;
        shop = mix(shop, trace_shop(kind, start, point.direction, random), detail);
    }
    return filtered_interior(Interior(vec3f(0.0), shop * light), point, share);
}

fn room_interior(point: PanePoint) -> Interior {
    let random = room_random(point, 1u);
    let share = lit_share(0.42);
    let lamp = room_lamp(random, share, 0.7);
    if QUALITY == LOW {
        return filtered_interior(Interior(vec3f(0.008 + 0.05 * random.w * random.w), lamp * 0.45), point, share);
    }
    let room_uv = fract(point.uv);
    let width = point.filter_width;
    let room = mix(vec4f(0.62, 0.56, 0.48, 1.0), trace_room(room_uv, point.direction, random), interior_detail(point));
    let curtain = saturate((abs(room_uv.x - 0.5) - 0.06 - 0.3 * fract(random.z * 7.0)) / width.x + 0.5);
    let blind = saturate((room_uv.y - 0.45 - fract(random.w * 5.0)) / width.y + 0.5);
    let pleats = sin(room_uv.x * 190.0 + 2.0 * sin(room_uv.x * 47.0)) * saturate(1.0 - width.x * 110.0);
    let slats = sin(room_uv.y * 330.0) * saturate(1.0 - width.y * 190.0);
    let dye = mix(vec3f(1.0), 0.35 + fract(random.yzw * 13.0) * vec3f(0.9, 0.6, 0.6), step(0.6, fract(random.x * 11.0)) * (1.0 - blind));
    let cloth = CURTAIN_ALBEDO * dye * (1.0 + 0.25 * mix(pleats, slats, blind));
    let behind = mix_interiors(
        Interior(room.rgb * 0.035, room.rgb * lamp * room.a),
        Interior(cloth * (0.4 + 0.4 * random.y), cloth * lamp * 1.1),
        max(curtain, blind),
    );
    // Most windows that passers-by could look into have a net, over the whole pane or its lower half.
    let privacy = fract(random.y * 9.0) / select(0.3, 0.7, point.uv.y < 1.0);
    let net = (0.62 + 0.22 * pleats) * saturate((select(0.56, 1.0, privacy < 0.6) - room_uv.y) / width.y + 0.5) * step(privacy, 1.0);
    let near = mix_interiors(behind, Interior(vec3f(0.36, 0.36, 0.35), lamp * 0.45), net);
    return filtered_interior(near, point, share);
}
