// Rays against simple solids, for the interiors that are traced behind glass. Each function returns the nearer of a hit
// that is known and its own.

struct Ray {
    start: vec3f,
    // No part of the direction may be zero.
    direction: vec3f,
}

struct RayHit {
    distance: f32,
    normal: vec3f,
    // The albedo (rgb), and a number that the caller may use for a pattern (a).
    paint: vec4f,
}

fn make_ray(start: vec3f, direction: vec3f) -> Ray {
    return Ray(start, select(direction, vec3f(1e-5), abs(direction) < vec3f(1e-5)));
}

fn nearer_box(hit: RayHit, ray: Ray, centre: vec3f, half_size: vec3f, paint: vec4f) -> RayHit {
    let to_middle = (centre - ray.start) / ray.direction;
    let reach = half_size / abs(ray.direction);
    let entries = to_middle - reach;
    let exits = to_middle + reach;
    let entry = max(entries.x, max(entries.y, entries.z));
    if entry < 0.0 || entry > min(min(exits.x, exits.y), min(exits.z, hit.distance)) {
        return hit;
    }
    return RayHit(entry, -sign(ray.direction) * step(vec3f(entry), entries), paint);
}

// An ellipsoid of which only the part between two values of y is kept. With a large radius in y, that is a cylinder.
fn nearer_slice(hit: RayHit, ray: Ray, centre: vec3f, radii: vec3f, y_range: vec2f, paint: vec4f) -> RayHit {
    let offset = (ray.start - centre) / radii;
    let direction = ray.direction / radii;
    let scale = 1.0 / dot(direction, direction);
    let middle = -dot(offset, direction) * scale;
    let closest = offset + direction * middle;
    let half_chord = sqrt(max((1.0 - dot(closest, closest)) * scale, 0.0));
    let planes = (y_range - ray.start.y) / ray.direction.y;
    let entry = max(middle - half_chord, min(planes.x, planes.y));
    if middle < 0.0 || entry >= min(min(middle + half_chord, max(planes.x, planes.y)), hit.distance) {
        return hit;
    }
    let curved = normalize((offset + direction * entry) / radii);
    return RayHit(entry, select(curved, vec3f(0.0, -sign(ray.direction.y), 0.0), entry > middle - half_chord), paint);
}

fn nearer_ellipsoid(hit: RayHit, ray: Ray, centre: vec3f, radii: vec3f, paint: vec4f) -> RayHit {
    return nearer_slice(hit, ray, centre, radii, vec2f(-1e3, 1e3), paint);
}

// A cylinder along y, whose middle has the given x and z.
fn nearer_cylinder(hit: RayHit, ray: Ray, middle: vec2f, radius: f32, y_range: vec2f, paint: vec4f) -> RayHit {
    return nearer_slice(hit, ray, vec3f(middle.x, y_range.x, middle.y), vec3f(radius, 50.0, radius), y_range, paint);
}
