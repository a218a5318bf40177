// Interior mapping for vehicles: the view ray is traced from the glass to the seats, the driver and the far windows.
// Uses: hash, ray_shapes, vehicle_instance

// What is seen through a vehicle's glass: an albedo, and the share of the view that leaves by another window.
struct CabinView {
    albedo: vec3f,
    see_through: f32,
}

const SEAT = vec4f(0.02, 0.022, 0.026, 0.0);

// A cushion across the vehicle, which is round from the side and square from the front.
fn nearer_cushion(hit: RayHit, ray: Ray, centre: vec3f, half_size: vec3f) -> RayHit {
    return nearer_slice(hit, ray, centre, half_size * vec3f(1.0, 1.7, 1.0), centre.y + vec2f(-half_size.y, half_size.y), SEAT);
}

fn occupant_skin(random: vec4f) -> vec4f {
    return mix(vec4f(0.46, 0.28, 0.2, 0.0), vec4f(0.11, 0.055, 0.032, 0.0), random.x * random.x);
}

fn occupant_top(random: vec4f) -> vec4f {
    return vec4f(mix(vec3f(0.025, 0.03, 0.05), 0.06 + 0.3 * random.wyx, random.z * random.z), 0.0);
}

// A seated person's head and shoulders, with hair and a face.
fn nearer_occupant(known: RayHit, ray: Ray, head: vec3f, random: vec4f) -> RayHit {
    let skin = occupant_skin(random);
    let top = occupant_top(random);
    let hair = mix(vec4f(0.012, 0.008, 0.006, 0.0), vec4f(0.2, 0.13, 0.06, 0.0), random.y * random.y * random.y);
    var hit = nearer_ellipsoid(known, ray, head, vec3f(0.09, 0.07, 0.11), skin);
    let on_face = ray.start + ray.direction * hit.distance - head;
    let eyes = length(vec2f(abs(on_face.y) - 0.03, (on_face.z - 0.012) * 1.8));
    let mouth = length(vec2f(on_face.y * 0.6, (on_face.z + 0.052) * 2.5));
    if hit.distance < known.distance && on_face.x > 0.0 {
        hit.paint *= mix(0.2, 1.0, smoothstep(0.008, 0.024, eyes)) * mix(0.55, 1.0, smoothstep(0.008, 0.018, mouth));
    }
    let long_m = 0.05 * step(0.6, random.w);
    hit = nearer_ellipsoid(hit, ray, head + vec3f(-0.022, 0.0, 0.032 - long_m), vec3f(0.094, 0.078, 0.09 + long_m), hair);
    hit = nearer_ellipsoid(hit, ray, head + vec3f(0.086, 0.0, -0.015), vec3f(0.018, 0.013, 0.024), skin);
    hit = nearer_ellipsoid(hit, ray, head - vec3f(0.012, 0.0, 0.11), vec3f(0.05, 0.048, 0.09), skin * 0.7);
    hit = nearer_ellipsoid(hit, ray, head - vec3f(0.0, 0.0, 0.5), vec3f(0.13, 0.19, 0.37), top);
    return nearer_ellipsoid(hit, ray, head - vec3f(0.01, 0.0, 0.235), vec3f(0.09, 0.225, 0.085), top);
}

// `start` and the unit vector `direction` are in the model's coordinates.
fn trace_cabin(model: VehicleModel, start: vec3f, direction: vec3f, is_driven: bool, seed: u32) -> CabinView {
    let ray = make_ray(start, direction);
    let low = vec3f(model.cabin.x, 0.14 - model.body.y, model.cabin.z);
    let high = vec3f(model.cabin.y, model.body.y - 0.14, model.cabin.w);
    let to_walls = (select(low, high, ray.direction > vec3f(0.0)) - start) / ray.direction;
    let exit = start + direction * min(to_walls.x, to_walls.y);
    let head = vec3f(
        model.axle_and_driver.z, model.axle_and_driver.w * vehicle_uniforms.driver_side, min(low.z + 0.22, high.z - 0.1),
    );
    let is_pillar = abs(exit.x - head.x + 0.2) < 0.06 || min(exit.x - low.x, high.x - exit.x) + high.y - abs(exit.y) < 0.16;
    var hit = RayHit(1e3, vec3f(0.0), vec4f(0.0));
    for (var side = -1.0; side < 2.0; side += 2.0) {
        let seat = vec3f(head.x - 0.17, head.y * side, head.z);
        hit = nearer_cushion(hit, ray, seat + vec3f(0.0, 0.0, 0.01), vec3f(0.045, 0.115, 0.08));
        hit = nearer_box(hit, ray, seat + vec3f(0.0, sign(start.y - seat.y) * 0.06, -0.1), vec3f(0.006, 0.006, 0.06), vec4f(0.2));
        hit = nearer_cushion(hit, ray, seat - vec3f(-0.02, 0.0, 0.5), vec3f(0.1, 0.23, 0.38));
    }
    // A bus has a row of seats every metre, and any other vehicle one more row at most.
    let row_x = head.x - 1.0 - clamp(round(head.x - 1.0 - (start + direction * 0.6).x), 0.0, max(floor(head.x - 1.0 - low.x), 0.0));
    let row = vec3f(row_x, abs(head.y) * sign(start.y), head.z - 0.2);
    hit = nearer_cushion(hit, ray, row - vec3f(0.0, 0.0, 0.1), vec3f(0.08, 0.33, 0.3));
    let seat_random = unpack4x8unorm(strong_hash_u32(seed + u32(row_x + 9.0) * 2u + u32(start.y > 0.0)));
    // The seat behind a bus's driver is screened off.
    if is_driven && high.x - low.x > 6.0 && row_x < head.x - 1.5 && fract(seat_random.x * 16.0) < 0.4 {
        hit = nearer_occupant(hit, ray, vec3f(row_x + 0.2, row.y, head.z + 0.12), seat_random);
    }
    // One vehicle in four has a passenger in front, unless it is a bus.
    let has_passenger = (seed & 0x300u) == 0u && high.x - low.x < 6.0;
    for (var rank = 0u; is_driven && rank <= u32(has_passenger); rank++) {
        let random = unpack4x8unorm(strong_hash_u32(seed + rank));
        let top = occupant_top(random);
        hit = nearer_occupant(hit, ray, head * vec3f(1.0, 1.0 - 2.0 * f32(rank), 1.0), random);
        for (var side = -1.0; side < 2.0 && rank == 0u; side += 2.0) {
            hit = nearer_ellipsoid(hit, ray, head + vec3f(0.04, side * 0.2, -0.33), vec3f(0.07, 0.052, 0.15), top);
            hit = nearer_ellipsoid(hit, ray, head + vec3f(0.26, side * 0.18, -0.35), vec3f(0.24, 0.042, 0.05), top);
            hit = nearer_ellipsoid(hit, ray, head + vec3f(0.5, side * 0.16, -0.28), vec3f(0.055, 0.03, 0.045), occupant_skin(random));
        }
    }
    hit = nearer_ellipsoid(hit, ray, head + vec3f(0.52, 0.0, -0.33), vec3f(0.04, 0.18, 0.17), SEAT * 0.6);
    hit = nearer_cushion(hit, ray, vec3f(head.x + 0.95, 0.0, low.z - 0.1), vec3f(0.33, high.y, 0.08));
    hit = nearer_box(hit, ray, vec3f(head.x + 0.5, 0.0, high.z - 0.06), vec3f(0.015, 0.11, 0.028), SEAT * 0.5);
    let is_open = hit.distance > 1e2 && exit.z > low.z && exit.z < high.z && !is_pillar;
    // The light comes in through the windscreen and through the window that is looked through.
    let light = 0.5 + 0.2 * hit.normal.z + 0.2 * hit.normal.x - 0.4 * dot(hit.normal, direction);
    return CabinView(select(hit.paint.rgb * light, vec3f(0.008), hit.distance > 1e2), f32(is_open));
}
