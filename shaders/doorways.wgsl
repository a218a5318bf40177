// Open doors, with the hall or the floor of the bus behind them traced as a box.
// Uses: doorway, surface

// The far end (x), the side walls (y) and the ceiling (z) of what lies behind a door, and the same for a bus.
const HALL_M = vec3f(4.0, 0.75, 2.6);
const BUS_M = vec3f(2.3, 0.7, 2.2);

struct Varyings {
    @builtin(position) clip: vec4f,
    // The point and the direction of the view through it, in the doorway's own coordinates.
    @location(0) local: vec3f,
    @location(1) ray: vec3f,
    // The outward normal (xy), and 1 for a bus (z).
    @location(2) @interpolate(flat) door: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, gap: DoorwayGap) -> Varyings {
    let corner = quad_corner(index);
    let local = vec3f(0.0, mix(gap.opening.w, gap.opening.z, corner.x), corner.y * DOORWAY_HEIGHT_M);
    let position = gap.sill.xyz + vec3f(rotate_2d(local.xy, gap.opening.xy), local.z);
    let ray = local - in_doorway(gap, vec3f(0.0));
    return Varyings(frame.clip_from_world * vec4f(position, 1.0), local, ray, vec3f(-gap.opening.xy, gap.sill.w));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4u {
    let size_m = mix(HALL_M, BUS_M, in.door.z);
    let bounds = select(vec3f(0.0, -size_m.y, 0.0), size_m, in.ray > vec3f(0.0));
    let steps = abs((bounds - in.local) / in.ray);
    let nearest = min(steps.x, min(steps.y, steps.z));
    let hit = in.local + in.ray * nearest;
    let is_floor = nearest == steps.z && in.ray.z < 0.0;

    let tiles = f32((i32(floor(hit.x * 3.0)) + i32(floor(hit.y * 3.0))) & 1);
    let hall = select(select(vec3f(0.42, 0.37, 0.29), vec3f(0.16, 0.11, 0.07), hit.z < 0.9), vec3f(0.2, 0.17, 0.14) * (0.7 + 0.5 * tiles), is_floor);
    // The step of a bus has a yellow edge.
    let bus = select(vec3f(0.14, 0.16, 0.2), select(vec3f(0.08), vec3f(0.6, 0.45, 0.03), hit.x < 0.08), is_floor);
    let albedo = mix(hall, bus, in.door.z) * select(1.0, 0.7, nearest == steps.x);

    var surface = matt_surface(MODEL_SOLID, albedo * daylight_indoors(hit.x) * 0.7, vec3f(in.door.xy, 0.0));
    let to_lamp_m = distance(hit, size_m * vec3f(0.45, 0.0, 0.9));
    surface.emission = albedo * indoor_lamplight() / (0.6 + 0.35 * to_lamp_m * to_lamp_m);
    return pack_solid(surface);
}
