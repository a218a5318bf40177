// People on foot: one instanced figure, which each person's seed dresses and its stride poses.
// Uses: doorway, figure, person_instance

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    // The position in the standing figure, which the folds of the clothes are fixed to.
    @location(1) at_rest: vec3f,
    // The albedo (rgb) and the person's opacity (a).
    @location(2) @interpolate(flat) albedo: vec4f,
    // What `figure_identity` gives.
    @location(3) @interpolate(flat) identity: vec4u,
    // The point's clip coordinates x, y and w in the previous frame.
    @location(4) previous_clip: vec3f,
    // The point's depth behind a doorway (x), and how far the view of it clears the gap's two sides and its top (yzw).
    @location(5) indoors: vec4f,
}

// A sine with a period of 8 to 16 s that is a person's own. A whole number of periods fills the idle cycle.
fn slow_wave(person: PersonInstance, index: u32) -> f32 {
    let own = trait_of(person.seed, index);
    return sin(6.2832 * (person.gait.w * floor(16.0 + 16.0 * own) + 37.0 * own));
}

// A vertex at a share of a stride, relative to the point under the person. `tags` are its accessory and its side.
fn pose(vertex: MeshVertex, tags: vec2i, person: PersonInstance, phase: f32) -> PosedPoint {
    let limb = limb_of(vertex);
    let z = vertex.position.z;
    let vigour = min(person.gait.z / 1.3, 1.1);
    // A leg is furthest forward at an angle of 0, bears the weight for half a turn, and then swings through.
    let angle = 6.2832 * phase + select(0.0, 3.1416, tags.y < 0);
    let reach = cos(angle) * vigour;
    var point = PosedPoint(fitted(vertex, tags, person.seed), vertex.normal.xyz);
    // A person who stands shifts its weight from one leg to the other now and then. The left leg is positive.
    let weight = clamp(5.0 * slow_wave(person, 18u), -1.0, 1.0);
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
        // A hand in a pocket is drawn back into its sleeve.
        point.position.z = max(point.position.z, select(0.0, 0.87, is_in_pocket && !holds_phone));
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
    let turn = vec2f(cos(twist), sin(twist));
    let stature = select(1.03, 0.95, is_slight(person.seed)) + 0.1 * (trait_of(person.seed, 13u) - 0.5);
    let girth = select(stature * (0.95 + 0.2 * pow(trait_of(person.seed, 14u), 2.0)), 1.0, limb == LIMB_HEAD);
    let shoulders = 1.0 - select(0.0, 0.08, is_slight(person.seed)) * smoothstep(1.0, 1.3, z);
    // The body leans into its walk, and sways over the leg that bears it. The hip rises on that side.
    let bearing = mix(weight, sin(6.2832 * phase), saturate(vigour * 2.0));
    let stoop = 0.035 * vigour + 0.14 * pow(trait_of(person.seed, 22u), 4.0);
    let sway = vec2f(stoop * max(z - HIP.y, 0.0), bearing * (0.04 - 0.018 * vigour) * min(z / HIP.y, 1.0 - 0.5 * (z - HIP.y)));
    let tilt_m = bearing * vertex.position.y * (0.07 * smoothstep(0.4, 0.9, z) - 0.11 * smoothstep(1.0, 1.4, z));
    let plan = rotate_2d(point.position.xy * vec2f(girth, girth * shoulders), turn) + sway;
    let height = (point.position.z + tilt_m - 0.045 * stride * stride) * stature;
    let shown = f32(has_accessory(person.seed, u32(tags.x)));
    return PosedPoint(
        vec3f(rotate_2d(plan, person.motion.xy), max(height, 0.0)) * shown,
        vec3f(rotate_2d(rotate_2d(point.normal.xy, turn), person.motion.xy), point.normal.z),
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
        vec4f(palette_colour(person.seed, vertex.surface.a), person.position.w),
        figure_identity(vertex, tags, person.seed),
        previous_clip.xyw,
        vec4f(depth_m, on_plane.y - gap.opening.z, gap.opening.w - on_plane.y, DOORWAY_HEIGHT_M - on_plane.z),
    );
}

@vertex
fn shadow_vertex(vertex: MeshVertex, @location(9) tags: vec2i, person: PersonInstance) -> @builtin(position) vec4f {
    let size = smoothstep(0.15, 0.7, person.position.w);
    return cascade_from_world * vec4f(person.position.xyz + pose(vertex, tags, person, person.gait.x).position * size, 1.0);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4u {
    let figure = figure_surface(in.at_rest, in.normal, in.albedo.rgb, in.identity);
    if figure.is_cut || in.albedo.a <= temporal_noise(in.clip.xy) * 0.999 || (in.indoors.x > 0.0 && any(in.indoors.yzw < vec3f(0.0))) {
        discard;
    }
    let daylight = daylight_indoors(in.indoors.x);
    var surface = matt_surface(MODEL_MOVING, figure.albedo * daylight, figure.normal);
    surface.emission = figure.albedo * indoor_lamplight() * ((1.0 - daylight) * (0.45 + 0.3 * in.normal.z));
    return with_motion(pack_solid(surface), in.clip.xy, in.previous_clip);
}
