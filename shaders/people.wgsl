// People on foot: one instanced figure, which each person's seed dresses and its stride poses.
// Uses: doorway, hash, materials

// The limbs, palette entries and accessories have the numbers of src/render/person_model.rs.
const LIMB_LEG = 1u;
const LIMB_ARM = 2u;
const LIMB_HEAD = 3u;
const ACCESSORY_LONG_HAIR = 1u;
const ACCESSORY_SKIRT = 2u;
const ACCESSORY_COAT = 3u;
const ACCESSORY_RUCKSACK = 4u;
const ACCESSORY_HANDBAG = 5u;
const ACCESSORY_CAP = 6u;
const ACCESSORY_PHONE = 7u;
const ACCESSORY_SCARF = 8u;

// The x and the height of each joint in the standing figure.
const ANKLE = vec2f(-0.01, 0.08);
const KNEE = vec2f(0.005, 0.49);
const HIP = vec2f(0.0, 0.9);
const ELBOW = vec2f(-0.018, 1.1);
const SHOULDER = vec2f(-0.01, 1.39);
const NECK = vec2f(-0.01, 1.5);

struct PersonInstance {
    // The point under the person (xyz), and its opacity (w).
    @location(3) position: vec4f,
    // The unit heading (xy), and the offset to where the person was in the previous frame (zw).
    @location(4) motion: vec4f,
    // The share of a stride that has been made, now (x) and in the previous frame (y), the speed (z), and the
    // share of the cycle of idle movements that has passed (w).
    @location(5) gait: vec4f,
    @location(6) seed: u32,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    // The position in the standing figure, which the folds of the clothes are fixed to.
    @location(1) at_rest: vec3f,
    // The albedo (rgb) and the person's opacity (a).
    @location(2) @interpolate(flat) albedo: vec4f,
    // The palette entry, and the person's seed.
    @location(3) @interpolate(flat) identity: vec2u,
    // The point's clip coordinates x, y and w in the previous frame.
    @location(4) previous_clip: vec3f,
    // The point's depth behind a doorway (x), and how far the view of it clears the gap's two sides and its top (yzw).
    @location(5) indoors: vec4f,
}

struct PosedPoint {
    position: vec3f,
    normal: vec3f,
}

// One of a person's independent random numbers, from 0 to 1.
fn trait_of(seed: u32, index: u32) -> f32 {
    return f32(strong_hash_u32(seed * 32u + index) >> 8u) / 16777216.0;
}

// A sine with a period of 8 to 16 s that is a person's own. A whole number of periods fills the idle cycle.
fn slow_wave(person: PersonInstance, index: u32) -> f32 {
    let own = trait_of(person.seed, index);
    return sin(6.2832 * (person.gait.w * floor(16.0 + 16.0 * own) + 37.0 * own));
}

fn is_slight(seed: u32) -> bool {
    return trait_of(seed, 0u) < 0.5;
}

fn has_accessory(seed: u32, accessory: u32) -> bool {
    let clothes = trait_of(seed, 1u);
    let luggage = trait_of(seed, 2u);
    switch accessory {
        case ACCESSORY_LONG_HAIR: { return trait_of(seed, 3u) < select(0.06, 0.75, is_slight(seed)); }
        case ACCESSORY_SKIRT: { return is_slight(seed) && clothes < 0.3; }
        case ACCESSORY_COAT: { return clothes > 0.75; }
        case ACCESSORY_RUCKSACK: { return luggage < 0.2; }
        case ACCESSORY_HANDBAG: { return luggage > 0.75; }
        case ACCESSORY_CAP: { return trait_of(seed, 15u) < 0.14; }
        case ACCESSORY_PHONE: { return trait_of(seed, 16u) < 0.22; }
        case ACCESSORY_SCARF: { return clothes > 0.6 && trait_of(seed, 17u) < 0.45; }
        default: { return true; }
    }
}

fn colour_of_hex(hex: u32) -> vec3f {
    return linear_from_srgb(unpack4x8unorm(hex).zyx);
}

fn palette_colour(seed: u32, entry: u32) -> vec3f {
    var tops = array(
        0x22262Eu, 0x1C2B48u, 0x4A5240u, 0xD8D6D0u, 0x8A2C2Au, 0x5E6670u, 0xB09A74u, 0x3A6288u, 0x18181Au, 0xC08A30u,
        0x6A4634u, 0x9CB0C4u, 0x2E5A50u, 0xB8788Au, 0x30343Au, 0xE4E0D4u,
    );
    var trousers = array(0x27364Eu, 0x1A1B1Eu, 0x3C5270u, 0x45474Cu, 0x9C8C6Cu, 0x1E2638u, 0x5A7090u, 0x4A3C30u);
    var hair = array(0x16120Fu, 0x2C1E14u, 0x4A3120u, 0x1C1612u, 0xA8874Eu, 0x74482Au, 0x9A9894u, 0x35261Au);
    let darkness = trait_of(seed, 4u);
    let skin = mix(colour_of_hex(0xE0B498u), colour_of_hex(0x5A3A28u), smoothstep(0.2, 1.0, darkness));
    let top = colour_of_hex(tops[u32(trait_of(seed, 5u) * 16.0)]);
    let legs = colour_of_hex(trousers[u32(trait_of(seed, 6u) * 8.0)]);
    let accent = colour_of_hex(tops[u32(trait_of(seed, 7u) * 16.0)]);
    let has_short_sleeves = trait_of(seed, 8u) < 0.3 && !has_accessory(seed, ACCESSORY_COAT);
    switch entry {
        case 1u: { return colour_of_hex(hair[select(u32(trait_of(seed, 9u) * 8.0), 0u, darkness > 0.65)]); }
        case 2u: { return top; }
        case 3u: { return select(top, skin, has_short_sleeves); }
        case 4u: { return legs; }
        case 5u: { return select(legs, skin, has_accessory(seed, ACCESSORY_SKIRT)); }
        case 6u: { return select(vec3f(0.02, 0.016, 0.014), vec3f(0.6), trait_of(seed, 10u) < 0.3); }
        case 7u: { return accent * 0.7; }
        case 8u: { return select(accent, top, has_short_sleeves); }
        default: { return skin; }
    }
}

// Swings what hangs below a joint forward by an angle. The bend fades in across the joint, so the limb stays whole.
fn bend(point: PosedPoint, rest_z: f32, joint: vec2f, angle: f32) -> PosedPoint {
    let turned = angle * (1.0 - smoothstep(joint.y - 0.06, joint.y + 0.05, rest_z));
    let rotation = vec2f(cos(turned), sin(turned));
    let position = joint + rotate_2d(point.position.xz - joint, rotation);
    let normal = rotate_2d(point.normal.xz, rotation);
    return PosedPoint(vec3f(position.x, point.position.y, position.y), vec3f(normal.x, point.normal.y, normal.y));
}

// A vertex at a share of a stride, relative to the point under the person. `tags` are its accessory and its side.
fn pose(vertex: MeshVertex, tags: vec2i, person: PersonInstance, phase: f32) -> PosedPoint {
    let limb = u32(round(vertex.normal.w * 127.0));
    let z = vertex.position.z;
    let vigour = min(person.gait.z / 1.3, 1.1);
    // A leg is furthest forward at an angle of 0, bears the weight for half a turn, and then swings through.
    let angle = 6.2832 * phase + select(0.0, 3.1416, tags.y < 0);
    let reach = cos(angle) * vigour;
    var point = PosedPoint(vertex.position, vertex.normal.xyz);
    // A person who stands shifts its weight from one leg to the other now and then. The left leg is positive.
    let weight = clamp(5.0 * slow_wave(person, 18u), -1.0, 1.0);
    // Whatever a coat or a skirt covers is drawn in, so that it never swings out through the cloth.
    let is_covered = vertex.surface.a == 4u && tags.x == 0 && z > 0.7
        && (has_accessory(person.seed, ACCESSORY_COAT) || has_accessory(person.seed, ACCESSORY_SKIRT));
    point.position *= select(vec3f(1.0), vec3f(0.5, 0.8, 1.0), is_covered);
    let is_loose = u32(tags.x) == ACCESSORY_SKIRT || u32(tags.x) == ACCESSORY_COAT;
    if limb == LIMB_LEG {
        let swing = saturate((cos(angle - 4.4) + 0.35) / 1.35);
        let knee = vigour * (0.1 + 0.95 * swing * swing);
        // The foot lands on its heel, lies flat, and pushes off from its toes.
        let push_off = smoothstep(0.55, 1.0, cos(angle - 3.5));
        point = bend(point, z, ANKLE, -0.16 * reach - 0.45 * push_off * vigour);
        // A person who stands rests its weight on one leg.
        let rest = (1.0 - saturate(vigour * 2.0)) * saturate(-f32(tags.y) * weight);
        point = bend(point, z, KNEE, -knee - 0.3 * rest);
        point = bend(point, z, HIP, 0.36 * reach + 0.38 * knee + 0.22 * rest);
        point.position.y += f32(tags.y) * 0.07 * rest * saturate(1.0 - z / HIP.y);
    } else if limb == LIMB_ARM {
        let is_laden = tags.y < 0 && has_accessory(person.seed, ACCESSORY_HANDBAG);
        let swing = -reach * select(0.2 + 0.2 * trait_of(person.seed, 11u), 0.07, is_laden);
        let holds_phone = tags.y > 0 && has_accessory(person.seed, ACCESSORY_PHONE);
        let is_in_pocket = !is_laden && trait_of(person.seed, 19u) < 0.25;
        let elbow = select(select(0.28 + max(swing, 0.0), 0.06, is_laden), 0.75, is_in_pocket);
        point = bend(point, z, ELBOW, select(elbow, 1.8, holds_phone));
        point = bend(point, z, SHOULDER, select(select(swing - 0.06, -0.3, is_in_pocket), 0.1, holds_phone));
        point.position.y -= f32(tags.y) * select(0.085 * f32(is_in_pocket), 0.13, holds_phone) * saturate((ELBOW.y - z) * 3.5);
    } else if is_loose {
        point.position.x += (HIP.y - min(z, HIP.y)) * (0.36 * reach * clamp(vertex.position.y * 12.0, -1.0, 1.0) + 0.14 * vigour);
    }
    if limb == LIMB_HEAD && has_accessory(person.seed, ACCESSORY_PHONE) {
        point = bend(point, 0.0, NECK, -0.4);
    }
    // The shoulders turn against the hips, and the head looks about.
    let stride = cos(6.2832 * phase) * vigour;
    let glance = 0.45 * clamp(2.5 * slow_wave(person, 12u), -1.0, 1.0) + 0.2 * slow_wave(person, 21u);
    let twist = select(stride * (0.2 * smoothstep(0.9, 1.4, z) - 0.08 * smoothstep(0.3, 0.9, z)) + 0.25 * glance * smoothstep(0.9, 1.4, z), glance, limb == LIMB_HEAD);
    let rotation = rotate_2d(person.motion.xy, vec2f(cos(twist), sin(twist)));
    let stature = select(1.03, 0.95, is_slight(person.seed)) + 0.1 * (trait_of(person.seed, 13u) - 0.5);
    let girth = select(stature * (0.95 + 0.2 * pow(trait_of(person.seed, 14u), 2.0)), 1.0, limb == LIMB_HEAD);
    let shoulders = 1.0 - select(0.0, 0.08, is_slight(person.seed)) * smoothstep(1.0, 1.3, z);
    // The body leans into its walk, and sways over the leg that bears it. The hip rises on that side.
    let bearing = mix(weight, sin(6.2832 * phase), saturate(vigour * 2.0));
    let stoop = 0.035 * vigour + 0.14 * pow(trait_of(person.seed, 22u), 4.0);
    let sway = vec2f(stoop * max(z - HIP.y, 0.0), bearing * (0.04 - 0.018 * vigour) * min(z / HIP.y, 1.0 - 0.5 * (z - HIP.y)));
    let tilt_m = bearing * vertex.position.y * (0.07 * smoothstep(0.4, 0.9, z) - 0.11 * smoothstep(1.0, 1.4, z));
    let plan = (point.position.xy + sway) * vec2f(girth, girth * shoulders);
    let height = (point.position.z + tilt_m - 0.045 * stride * stride) * stature;
    let shown = f32(has_accessory(person.seed, u32(tags.x)));
    return PosedPoint(
        vec3f(rotate_2d(plan, rotation), max(height, 0.0)) * shown,
        vec3f(rotate_2d(point.normal.xy, rotation), point.normal.z),
    );
}

@vertex
fn vertex(vertex: MeshVertex, @location(9) tags: vec2i, person: PersonInstance, gap: DoorwayGap) -> Varyings {
    let now = pose(vertex, tags, person, person.gait.x);
    let before = pose(vertex, tags, person, person.gait.y).position + vec3f(person.motion.zw, 0.0);
    let previous_clip = frame.previous_clip_from_world * vec4f(person.position.xyz + before, 1.0);

    // What lies behind a doorway is pulled along the line of sight to just before it, and keeps its order in depth.
    let position = person.position.xyz + now.position;
    let depth_m = in_doorway(gap, position).x;
    let pull = max(depth_m + 0.04 - 0.025 * saturate(depth_m), 0.0) / max(dot(position.xy, gap.opening.xy), 0.1);
    let pulled = position * (1.0 - select(0.0, min(pull, 0.9), depth_m > -0.04 && any(gap.opening.xy != vec2f(0.0))));
    let on_plane = in_doorway(gap, pulled);
    return Varyings(
        frame.clip_from_world * vec4f(pulled, 1.0),
        now.normal,
        vertex.position,
        vec4f(vertex_albedo(vertex) * palette_colour(person.seed, vertex.surface.a), person.position.w),
        vec2u(vertex.surface.a, person.seed),
        previous_clip.xyw,
        vec4f(depth_m, on_plane.y - gap.opening.z, gap.opening.w - on_plane.y, DOORWAY_HEIGHT_M - on_plane.z),
    );
}

@vertex
fn shadow_vertex(vertex: MeshVertex, @location(9) tags: vec2i, person: PersonInstance) -> @builtin(position) vec4f {
    let size = smoothstep(0.15, 0.7, person.position.w);
    return cascade_from_world * vec4f(person.position.xyz + pose(vertex, tags, person, person.gait.x).position * size, 1.0);
}

// The brightness of the stripes, seams and hems at a point of a garment.
fn tailoring(entry: u32, seed: u32, at: vec3f, filter_width_m: f32) -> f32 {
    let is_top = entry == 2u || entry == 3u;
    let style = trait_of(seed, 20u);
    let stripes = smoothstep(-0.4, 0.4, sin(at.z * 75.0)) + select(0.0, smoothstep(-0.4, 0.4, sin((at.x + at.y) * 75.0)), style < 0.08);
    let pattern = select(1.0, mix(0.55 + 0.6 * stripes, 0.9, saturate(filter_width_m * 40.0)), is_top && style < 0.2);
    let seam_m = select(abs(abs(at.y) - 0.165), min(abs(at.z - 0.95), abs(abs(at.y) - 0.172) + saturate(1.25 - at.z)), is_top);
    let seam = saturate(1.0 - seam_m / max(0.012, filter_width_m)) * saturate(0.012 / filter_width_m);
    // Little light gets between the legs, or between an arm and the body.
    let hidden = select(saturate(1.0 - abs(at.y) / 0.06) * step(at.z, 0.85), saturate(1.0 - abs(abs(at.y) - 0.172) / 0.035) * step(at.z, 1.33), is_top);
    return pattern * (1.0 - 0.35 * seam) * (1.0 - 0.4 * hidden);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4u {
    let entry = in.identity.x;
    // Hair lies in long strands, and cloth in shorter folds.
    let stretch = select(vec2f(0.45, 0.27), vec2f(1.6, 0.15), entry == 1u);
    let folds = sample_ground_patterns(vec2f(in.at_rest.x + in.at_rest.y, in.at_rest.z) * stretch) * f32(entry != 0u);
    let filter_width_m = max(length(fwidth(in.at_rest)), 1e-4);
    if in.albedo.a <= temporal_noise(in.clip.xy) * 0.999 || (in.indoors.x > 0.0 && any(in.indoors.yzw < vec3f(0.0))) {
        discard;
    }
    var albedo = in.albedo.rgb * (1.0 + folds.a * 0.7);
    if entry >= 2u && entry <= 5u {
        albedo *= tailoring(entry, in.identity.y, in.at_rest, filter_width_m);
    }
    let daylight = daylight_indoors(in.indoors.x);
    var surface = matt_surface(MODEL_MOVING, albedo * daylight, normalize(normalize(in.normal) + folds.rgb * 1.1));
    surface.emission = albedo * indoor_lamplight() * ((1.0 - daylight) * (0.45 + 0.3 * in.normal.z));
    return with_motion(pack_solid(surface), in.clip.xy, in.previous_clip);
}
