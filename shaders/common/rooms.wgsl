// What shows through a window: a room with depth, found by following the ray into a box, behind curtains or a blind.
// Uses: hash, light

// The trim's bit for a ground floor of shops, as in src/scenery/facade.rs.
const SHOPS = 2u;
// A bay, a floor, and how deep a room is.
const ROOM_M = vec3f(3.0, 3.1, 3.8);
const CLOTH = vec3f(0.36, 0.33, 0.28);

// The colour of what a ray meets, and how near that is to the lamp on the ceiling. It enters at `entry`, in shares of the
// room, and `heading` is along the wall, up and inward.
fn inside_room(entry: vec2f, heading: vec3f, dice: vec4f) -> vec4f {
    let run = heading / ROOM_M;
    let start = vec3f(entry, 0.0);
    let walls = abs(step(vec3f(0.0), run) - start) / max(abs(run), vec3f(1e-4));
    let reach = min(walls.x, min(walls.y, walls.z));
    let hit = start + run * reach;
    var colour = mix(vec3f(0.8, 0.72, 0.58), vec3f(0.66, 0.72, 0.74), dice.w) * select(0.72, 1.0, reach == walls.z);
    if reach == walls.y {
        colour = select(vec3f(0.34, 0.22, 0.13), vec3f(0.9), run.y > 0.0);
    } else {
        // Furniture of several heights stands along the walls.
        let piece = fract(floor((hit.x + hit.z) * 3.5 + dice.y * 9.0) * 0.618 + dice.w);
        colour *= mix(vec3f(1.0), vec3f(0.42, 0.3, 0.24) * (0.4 + piece), step(hit.y, 0.12 + 0.6 * piece * piece));
    }
    let from_lamp = hit - vec3f(0.3 + 0.4 * dice.y, 0.85, 0.5);
    return vec4f(colour, 1.0 / (0.45 + 2.6 * dot(from_lamp, from_lamp)));
}

// The light that comes out through a pane. `at` is bays along and floors up, `blur` a pixel's size in those, and
// `outside` the irradiance on the wall. Rooms light one by one as dusk falls, and most go dark in the small hours.
fn window_light(trim: u32, at: vec2f, blur: vec2f, position: vec3f, normal: vec3f, outside: vec3f) -> vec3f {
    let is_shop = at.y < 1.0 && (trim & SHOPS) != 0u;
    let bits = scrambled(u32(at.x + 512.0) + u32(at.y + 1.0) * 1024u + trim * 262144u);
    let dice = vec4f((vec4u(bits) >> vec4u(8u, 16u, 24u, 0u)) & vec4u(255u)) / 255.0;
    // The sun is lowest at midnight, and in the east after it.
    let asleep = smoothstep(0.3, 0.56, -frame.true_sun.z + saturate(frame.true_sun.x) * 0.3);
    let lit_share = frame.night * select(0.42, 0.85, is_shop) * (1.0 - 0.6 * asleep);
    let bulb = select(mix(vec3f(1.0, 0.44, 0.13), vec3f(1.0, 0.72, 0.38), dice.y), vec3f(0.72, 0.85, 0.95), dice.y > 0.88);
    let lamp = bulb * (0.7 + 2.6 * dice.z * dice.z + 0.6 * f32(is_shop)) * smoothstep(0.0, 0.01, lit_share - dice.x);

    // Where many rooms share a pixel, their mean.
    let merged = smoothstep(0.7, 2.0, max(blur.x, blur.y));
    let mean = vec3f(0.8, 0.47, 0.2) * lit_share + outside * 0.035;
    if QUALITY == LOW {
        return mix(lamp * 0.45 + outside * (0.008 + 0.05 * dice.w * dice.w), mean, merged);
    }

    let within = fract(at);
    let sharp = saturate(1.5 - 9.0 * max(blur.x, blur.y));
    var room = vec4f(0.62, 0.56, 0.48, 1.0);
    if sharp > 0.0 {
        let heading = vec3f(dot(position.xy, vec2f(-normal.y, normal.x)), position.z, -dot(position, normal));
        room = mix(room, inside_room(within, normalize(heading), dice), sharp);
    }
    let curtain = saturate((abs(within.x - 0.5) - 0.06 - 0.3 * fract(dice.z * 7.0)) / blur.x + 0.5);
    let blind = saturate((within.y - 0.45 - fract(dice.w * 5.0)) / blur.y + 0.5);
    let folds = 1.0 + 0.2 * sin(within.x * 190.0) * saturate(1.0 - blur.x * 50.0) * (1.0 - blind);
    let drawn = max(curtain, blind) * f32(!is_shop);
    let seen = mix(room.rgb * (lamp * room.a + outside * 0.022), CLOTH * folds * (lamp * 1.1 + outside * (0.25 + 0.3 * dice.y)), drawn);
    return mix(seen, mean, merged);
}
