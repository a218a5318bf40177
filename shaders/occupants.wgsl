// The people in vehicles: the walkers' figure, seated and dressed by the vehicle's seed and its seat.
// Uses: figure, vehicle_body

// A vertex's colour is the position of its person's eyes. src/render/person_model.rs has the same scale and origin.
const SEAT_STEPS = vec3f(25.0, 100.0, 100.0);
const SEAT_ORIGIN = vec3f(-5.0, -1.25, 0.0);
// The eyes of the figure once it leans back by the angle of a backrest.
const RECLINE_RAD = 0.2;
const RECLINED_EYES = vec3f(-0.11, 0.0, 1.6);
// The shadow maps and the ambient occlusion miss how little of the sky a cabin lets in.
const CABIN_DAYLIGHT = 0.8;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) at_rest: vec3f,
    // The albedo (rgb) and the vehicle's opacity (a).
    @location(2) @interpolate(flat) albedo: vec4f,
    // What `figure_identity` gives.
    @location(3) @interpolate(flat) identity: vec4u,
    @location(4) previous_clip: vec3f,
    @location(5) @interpolate(flat) cabin_light: vec3f,
}

// A vertex relative to its person's eyes. A driver holds the wheel, and a passenger looks about or at its lap.
fn seated(vertex: MeshVertex, tags: vec2i, seed: u32, is_driver: bool) -> PosedPoint {
    let z = vertex.position.z;
    var point = PosedPoint(fitted(vertex, tags, seed), vertex.normal.xyz);
    if limb_of(vertex) == LIMB_ARM {
        point = bend(point, z, ELBOW, select(1.0, 0.75, is_driver));
        point = bend(point, z, SHOULDER, select(0.0, 0.7, is_driver));
        point.position.y -= f32(tags.y) * select(0.12, 0.05, is_driver) * saturate((SHOULDER.y - z) * 1.6);
    } else if limb_of(vertex) == LIMB_HEAD {
        let is_reading = !is_driver && has_accessory(seed, ACCESSORY_PHONE);
        let glance = sin(6.2832 * (frame.time_s / 16.0 + trait_of(seed, 12u)));
        let turn = select(1.4 * (trait_of(seed, 21u) - 0.5) + 0.2 * glance, 0.3 * fifth_power(glance), is_driver);
        let rotation = vec2f(cos(turn), sin(turn));
        point = PosedPoint(
            vec3f(rotate_2d(point.position.xy, rotation), point.position.z),
            vec3f(rotate_2d(point.normal.xy, rotation), point.normal.z),
        );
        point = bend(point, 0.0, NECK, -RECLINE_RAD - 0.4 * f32(is_reading));
    }
    point = bend(point, 0.0, HIP, RECLINE_RAD);
    let is_small = f32(is_slight(seed));
    return PosedPoint((point.position - RECLINED_EYES) * (1.0 - 0.05 * is_small) - vec3f(0.0, 0.0, 0.03 * is_small), point.normal);
}

@vertex
fn vertex(vertex: MeshVertex, @location(9) tags: vec2i, instance: VehicleInstance) -> Varyings {
    let model = vehicle_uniforms.models[instance.state.x];
    let seat = SEAT_ORIGIN + vec3f(vertex.surface.rgb) / SEAT_STEPS;
    let is_driver = distance(seat.xy, model.axle_and_driver.zw) < 0.1;
    let seed = strong_hash_u32(vehicle_seed(instance) ^ (vertex.surface.r << 24u) ^ (vertex.surface.g << 16u)) >> 5u;
    // A bus, which alone has a lit cabin, is from a quarter to three quarters full, and one car in four has a passenger.
    let taken_share = 0.25 + 0.5 * model.cabin.y * f32(instance.state.z) / 255.0;
    let is_there = (instance.state.y & LAMPS_DRIVEN) != 0u && (is_driver || trait_of(seed, 18u) < taken_share);
    if !is_there || is_seen_from_inside(instance) || !has_accessory(seed, u32(tags.x)) {
        return Varyings();
    }
    let point = seated(vertex, tags, seed, is_driver);
    let vehicle = interpolate_vehicle(instance);
    let rotation = world_from_model(vehicle);
    let in_model = tilted(vehicle, vec4f(seat * vec3f(1.0, vehicle_uniforms.driver_side, 1.0) + point.position, 1.0));
    return Varyings(
        frame.clip_from_world * vec4f(vehicle.centre + rotation * in_model, 1.0),
        rotation * point.normal,
        vertex.position,
        vec4f(palette_colour(seed, vertex.surface.a), vehicle.paint.a),
        figure_identity(vertex, tags, seed),
        previous_clip_of(instance, in_model),
        cabin_light(instance),
    );
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4u {
    let figure = figure_surface(in.at_rest, in.normal, in.albedo.rgb, in.identity);
    if figure.is_cut || in.albedo.a <= temporal_noise(in.clip.xy) * 0.999 {
        discard;
    }
    var surface = matt_surface(MODEL_MOVING, figure.albedo * CABIN_DAYLIGHT, figure.normal);
    surface.emission = figure.albedo * in.cabin_light * (0.8 + 0.4 * figure.normal.z);
    return with_motion(pack_solid(surface), in.clip.xy, in.previous_clip);
}
