// Interior mapping for vehicles: the view ray is traced from the glass to the seats, the driver and the far windows.
// Uses: hash, vehicle_instance

// What is seen through a vehicle's glass: an albedo, and the share of the view that leaves by another window.
struct CabinView {
    albedo: vec3f,
    see_through: f32,
}

struct CabinHit {
    distance: f32,
    albedo: vec3f,
}

fn nearer_ellipsoid(hit: CabinHit, start: vec3f, ray: vec3f, centre: vec3f, radii: vec3f, albedo: vec3f) -> CabinHit {
    let offset = (start - centre) / radii;
    let direction = ray / radii;
    let approach = -dot(offset, direction);
    let discriminant = approach * approach - dot(direction, direction) * (dot(offset, offset) - 1.0);
    let distance = (approach - sqrt(max(discriminant, 0.0))) / dot(direction, direction);
    if discriminant <= 0.0 || approach <= 0.0 || distance >= hit.distance {
        return hit;
    }
    // The light comes in from above and from the window that is looked through.
    let normal = offset + direction * distance;
    return CabinHit(distance, albedo * (0.4 + 0.25 * normal.z - 0.35 * dot(normal, ray)));
}

// `start` and the unit vector `ray` are in the model's coordinates.
fn trace_cabin(model: VehicleModel, start: vec3f, ray: vec3f, is_driven: bool, seed: u32) -> CabinView {
    const SEAT_ALBEDO = vec3f(0.035, 0.035, 0.038);
    let low = vec3f(model.cabin.x, 0.14 - model.body.y, model.cabin.z);
    let high = vec3f(model.cabin.y, model.body.y - 0.14, model.cabin.w);
    let to_walls = (select(low, high, ray > vec3f(0.0)) - start) / select(ray, vec3f(1e-5), ray == vec3f(0.0));
    let exit = start + ray * min(to_walls.x, to_walls.y);
    let head = vec3f(
        model.axle_and_driver.z, model.axle_and_driver.w * vehicle_uniforms.driver_side, min(low.z + 0.22, high.z - 0.1),
    );
    let is_pillar = abs(exit.x - head.x + 0.2) < 0.06 || min(exit.x - low.x, high.x - exit.x) + high.y - abs(exit.y) < 0.16;
    var hit = CabinHit(1e3, vec3f(0.0));
    for (var side = -1.0; side < 2.0; side += 2.0) {
        let seat = vec3f(head.x - 0.17, head.y * side, head.z);
        hit = nearer_ellipsoid(hit, start, ray, seat - vec3f(0.0, 0.0, 0.02), vec3f(0.06, 0.125, 0.095), SEAT_ALBEDO);
        hit = nearer_ellipsoid(hit, start, ray, seat - vec3f(-0.04, 0.0, 0.5), vec3f(0.12, 0.27, 0.4), SEAT_ALBEDO);
    }
    // A bus has a row of seats every metre, and any other vehicle one more row at most.
    let row_x = head.x - 1.0 - clamp(round(head.x - 1.0 - (start + ray * 0.6).x), 0.0, max(floor(head.x - 1.0 - low.x), 0.0));
    let row = vec3f(row_x, abs(head.y) * sign(start.y), head.z - 0.2);
    hit = nearer_ellipsoid(hit, start, ray, row, vec3f(0.08, 0.24, 0.26), SEAT_ALBEDO);
    if is_driven {
        let random = unpack4x8unorm(strong_hash_u32(seed));
        let skin = mix(vec3f(0.5, 0.3, 0.21), vec3f(0.1, 0.05, 0.03), random.x * random.x);
        let hair = mix(vec3f(0.012, 0.008, 0.006), vec3f(0.2, 0.13, 0.06), random.y * random.y * random.y);
        let top = mix(vec3f(0.03, 0.04, 0.07), vec3f(0.4, 0.36 * random.w + 0.05, 0.36 * random.w + 0.05), random.z * random.z);
        hit = nearer_ellipsoid(hit, start, ray, head, vec3f(0.09, 0.072, 0.11), skin);
        hit = nearer_ellipsoid(hit, start, ray, head + vec3f(-0.022, 0.0, 0.032), vec3f(0.094, 0.08, 0.092), hair);
        hit = nearer_ellipsoid(hit, start, ray, head - vec3f(0.0, 0.0, 0.5), vec3f(0.12, 0.18, 0.38), top);
        hit = nearer_ellipsoid(hit, start, ray, head - vec3f(0.0, 0.0, 0.22), vec3f(0.09, 0.235, 0.085), top);
        for (var side = -1.0; side < 2.0; side += 2.0) {
            hit = nearer_ellipsoid(hit, start, ray, head + vec3f(0.04, side * 0.21, -0.32), vec3f(0.07, 0.052, 0.15), top);
            hit = nearer_ellipsoid(hit, start, ray, head + vec3f(0.26, side * 0.19, -0.35), vec3f(0.24, 0.042, 0.05), top);
            hit = nearer_ellipsoid(hit, start, ray, head + vec3f(0.52, side * 0.17, -0.29), vec3f(0.06, 0.035, 0.05), skin);
            hit = nearer_ellipsoid(hit, start, ray, head + vec3f(0.074, side * 0.03, 0.008), vec3f(0.012, 0.015, 0.008), hair);
        }
        hit = nearer_ellipsoid(hit, start, ray, head + vec3f(0.52, 0.0, -0.3), vec3f(0.05, 0.18, 0.17), SEAT_ALBEDO * 0.5);
    }
    let is_open = hit.distance > 1e2 && exit.z > low.z && exit.z < high.z && !is_pillar;
    return CabinView(select(hit.albedo, vec3f(0.008), hit.distance > 1e2), f32(is_open));
}
