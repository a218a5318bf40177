// Interior mapping: the room behind a window is a box that the view ray is traced into, with curtains or a blind in
// front.
// Uses: globals, hash, shops

// The trim bit for a ground floor of shops. src/scenery has the same bit.
const TRIM_SHOPS = 2u;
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

fn is_shop_window(trim: u32, uv: vec2f) -> bool {
    return uv.y < 1.0 && (trim & TRIM_SHOPS) != 0u;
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

// `uv` is in bays along the wall and floors up it, and `filter_width` is a pixel's size in the same units. Rooms light
// up one by one at dusk, and most go dark in the small hours.
fn window_interior(trim: u32, is_modelled: bool, uv: vec2f, filter_width: vec2f, position: vec3f, normal: vec3f) -> Interior {
    let is_shop = is_shop_window(trim, uv);
    // A modelled shop's trim names its interior. A shaded wall has another shop in every three bays.
    let shop_number = select(u32(uv.x / 3.0), 0u, is_modelled);
    let bits = hash_u32(u32(uv.x + 510.0) / select(1u, select(3u, 9u, is_modelled), is_shop) + u32(uv.y + 1.0) * 1024u + trim * 262144u);
    let random = vec4f((vec4u(bits) >> vec4u(8u, 16u, 24u, 0u)) & vec4u(255u)) / 255.0;
    // The sun's direction serves as the clock: it is lowest at midnight, and in the east after midnight.
    let asleep = smoothstep(0.3, 0.56, -frame.sun_direction.z + saturate(frame.sun_direction.x) * 0.3);
    let lit_fraction = frame.night * select(0.42, 0.85, is_shop) * (1.0 - 0.6 * asleep);
    let bulb =
        select(mix(vec3f(1.0, 0.44, 0.13), vec3f(1.0, 0.72, 0.38), random.y), vec3f(0.72, 0.85, 0.95), random.y > 0.88);
    let lamp =
        bulb * (0.7 + 2.6 * random.z * random.z + 0.6 * f32(is_shop)) * smoothstep(0.0, 0.01, lit_fraction - random.x);

    // Where many rooms share a pixel, their mean radiance is used.
    let mean_weight = smoothstep(0.7, 2.0, max(filter_width.x, filter_width.y));
    let mean = Interior(vec3f(0.035), vec3f(0.8, 0.47, 0.2) * lit_fraction);
    if QUALITY == LOW {
        return mix_interiors(Interior(vec3f(0.008 + 0.05 * random.w * random.w), lamp * 0.45), mean, mean_weight);
    }

    let room_uv = fract(uv);
    let detail = saturate(1.5 - 9.0 * max(filter_width.x, filter_width.y));
    var room = vec4f(0.62, 0.56, 0.48, 1.0);
    let direction = normalize(vec3f(dot(position.xy, vec2f(-normal.y, normal.x)), position.z, -dot(position, normal)));
    if is_shop {
        // A shop's lights are on by day too, and must then hold their own against the sky.
        let light = lamp * 0.9 + vec3f(1.0, 0.9, 0.75) * (luminance(daylight.sky.rgb) * 0.42);
        var shop = vec3f(0.24, 0.2, 0.16);
        if detail > 0.5 {
            let start = vec3f(vec2f(fract(uv.x / 3.0) * 3.0, room_uv.y) * ROOM_SIZE_M.xy, 0.0);
            shop = mix(shop, trace_shop((shop_number + (trim >> 2u)) % SHOP_KINDS, start, direction, random), 2.0 * detail - 1.0);
        }
        return mix_interiors(Interior(vec3f(0.0), shop * light), mean, mean_weight);
    }
    if detail > 0.0 {
        room = mix(room, trace_room(room_uv, direction, random), detail);
    }
    let curtain = saturate((abs(room_uv.x - 0.5) - 0.06 - 0.3 * fract(random.z * 7.0)) / filter_width.x + 0.5);
    let blind = saturate((room_uv.y - 0.45 - fract(random.w * 5.0)) / filter_width.y + 0.5);
    let folds = 1.0 + 0.2 * sin(room_uv.x * 190.0) * saturate(1.0 - filter_width.x * 50.0) * (1.0 - blind);
    let curtain_coverage = max(curtain, blind);
    let cloth = CURTAIN_ALBEDO * folds;
    let near = mix_interiors(
        Interior(room.rgb * 0.022, room.rgb * lamp * room.a),
        Interior(cloth * (0.25 + 0.3 * random.y), cloth * lamp * 1.1),
        curtain_coverage,
    );
    return mix_interiors(near, mean, mean_weight);
}
