// The cockpit round the driver's eye: a painted bonnet, matt trim, and instruments that are lit from behind.
// Uses: materials, vehicle_lamps

// The radiance of the instruments' markings by day and at night, and that of a lit tell-tale.
const MARKING_RADIANCE = vec2f(0.75, 0.55);
const TELL_TALE_RADIANCE = 1.5;
// The light that the instruments and the lit road throw into the cabin at night.
const NIGHT_FILL = vec3f(0.1, 0.105, 0.125);
// The share of the sunlight that bounces about the cabin.
const SUN_BOUNCE = 0.1;
const LEATHER_SHEEN = 0.07;

// src/render/passes/cockpit.rs documents the fields.
struct CockpitPart {
    @location(3) rotation: vec4f,
    @location(4) previous_rotation: vec4f,
    @location(5) origin: vec3f,
    @location(6) previous_origin: vec3f,
    @location(7) paint: vec4f,
    @location(8) lamps: vec4u,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // The point's clip coordinates x, y and w in the previous frame.
    @location(2) previous_clip: vec3f,
    @location(3) @interpolate(flat) albedo: vec3f,
    @location(4) @interpolate(flat) emission: vec3f,
    @location(5) @interpolate(flat) material: u32,
}

fn rotate_by_quaternion(quaternion: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(quaternion.xyz, cross(quaternion.xyz, vector) + quaternion.w * vector);
}

// The radiance of a surface that is lit from behind, as a multiple of its colour.
fn backlight(material: u32, part: CockpitPart) -> f32 {
    let blinkers = signal_lamps(part.lamps.x).yz * blinker_flash(f32(part.lamps.y) / 255.0);
    switch material {
        case MATERIAL_SIGN: { return mix(MARKING_RADIANCE.x, MARKING_RADIANCE.y, frame.night); }
        case MATERIAL_LEFT_BLINKER: { return TELL_TALE_RADIANCE * blinkers.x; }
        case MATERIAL_RIGHT_BLINKER: { return TELL_TALE_RADIANCE * blinkers.y; }
        case MATERIAL_HEAD_LAMP: { return TELL_TALE_RADIANCE * step(0.1, lamp_brightness(part.lamps.x)); }
        // The one red tell-tale is that of reverse.
        case MATERIAL_BRAKE_LAMP: { return TELL_TALE_RADIANCE * part.paint.a; }
        default: { return 0.0; }
    }
}

@vertex
fn vertex(vertex: MeshVertex, part: CockpitPart) -> Varyings {
    let position = part.origin + rotate_by_quaternion(part.rotation, vertex.position);
    let previous = part.previous_origin + rotate_by_quaternion(part.previous_rotation, vertex.position);
    let material = vertex.surface.a;
    let colour = vertex_albedo(vertex) * select(vec3f(1.0), linear_from_srgb(part.paint.rgb), material == MATERIAL_PAINT);
    return Varyings(
        frame.clip_from_world * vec4f(position, 1.0),
        position,
        rotate_by_quaternion(part.rotation, vertex.normal.xyz),
        (frame.previous_clip_from_world * vec4f(previous, 1.0)).xyw,
        select(colour, vec3f(0.025), material > MATERIAL_METAL),
        colour * backlight(material, part),
        material,
    );
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4u {
    let normal = normalize(in.normal) * select(-1.0, 1.0, is_front);
    var surface = matt_surface(MODEL_MOVING, in.albedo, normal);
    if in.material == MATERIAL_PAINT {
        // The bonnet is seen at a glancing angle, where a full reflection would hide its colour.
        surface.reflectance = 0.45 * coat_reflectance(in.position, normal, 0.06);
        surface.albedo *= 1.0 - surface.reflectance;
        surface.highlight = 1.0;
    } else {
        // The vehicle's own shadow covers the cabin, windows and all, so the light that they let in is added here.
        let facing = 0.55 + 0.45 * normal.z;
        let bounce = daylight.key.rgb * (SUN_BOUNCE * saturate(frame.light_direction.z * 3.0));
        surface.emission = in.emission + in.albedo * (bounce + NIGHT_FILL * frame.night) * (0.4 + facing);
        // Leather catches the light of the windows at a glancing angle.
        let glancing = 1.0 - saturate(-dot(normalize(in.position), normal));
        let sheen = glancing * glancing * saturate(normal.z + 0.35) * f32(in.material == MATERIAL_METAL);
        surface.emission += (daylight.sky.rgb + bounce + NIGHT_FILL * frame.night) * (LEATHER_SHEEN * sheen);
    }
    return with_motion(pack_solid(surface), in.clip.xy, in.previous_clip);
}
