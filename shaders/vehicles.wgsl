// Instanced vehicles, with steering wheels, paint and lamps.
// Uses: instance, materials

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // And the height above the road.
    @location(1) normal: vec4f,
    // And opacity.
    @location(2) @interpolate(flat) albedo: vec4f,
    // And the share of light that is mirrored head on.
    @location(3) @interpolate(flat) glow: vec4f,
}

fn near_from_model(vehicle: Vehicle) -> mat3x3f {
    let level = vehicle.heading;
    let forward = normalize(vec3f(level, vehicle.grade));
    let left = vec3f(-level.y, level.x, 0.0);
    return mat3x3f(forward, left, cross(forward, left));
}

fn glow_of(material: u32, lamps: vec4f) -> vec4f {
    let flash = vec3f(14.0, 3.0, 0.02) * step(fract(frame.blink + lamps.w), 0.55);
    switch material {
        case PAINT, METAL: { return vec4f(0.0, 0.0, 0.0, 0.05); }
        case GLASS: { return vec4f(0.0, 0.0, 0.0, 0.13); }
        case HEAD_LAMP: { return vec4f(vec3f(0.9, 0.88, 0.8) * (1.0 + 9.0 * frame.night), 0.1); }
        case BRAKE_LAMP: { return vec4f(vec3f(4.5, 0.015, 0.005) * max(lamps.x, 0.22 * frame.night), 0.04); }
        case LEFT_BLINKER: { return vec4f(flash * lamps.y, 0.04); }
        case RIGHT_BLINKER: { return vec4f(flash * lamps.z, 0.04); }
        default: { return vec4f(0.0); }
    }
}

@vertex
fn vertex(vertex: MeshVertex, instance: Instance) -> Fragment {
    let vehicle = between_ticks(instance);
    let angle = vehicle.wheel_angle * vertex.normal.w;
    let steer = vec2f(cos(angle), sin(angle));
    let pivot = vehicle.pivot * vec2f(1.0, sign(vertex.position.y));
    let rotation = near_from_model(vehicle);
    let position = vehicle.centre + rotation * vec3f(pivot + turned(vertex.position.xy - pivot, steer), vertex.position.z);
    let normal = rotation * vec3f(turned(vertex.normal.xy, steer), vertex.normal.z);
    let paint = select(vec3f(1.0), linear_from_srgb(vehicle.paint.rgb), vertex.surface.a == PAINT);
    return Fragment(
        frame.clip_from_near * vec4f(position, 1.0),
        position,
        vec4f(normal, vertex.position.z),
        vec4f(albedo_of(vertex) * paint, vehicle.paint.a),
        glow_of(vertex.surface.a, vehicle.lamps),
    );
}

@vertex
fn cast_shadow(vertex: MeshVertex, instance: Instance) -> @builtin(position) vec4f {
    let vehicle = between_ticks(instance);
    // A shadow map cannot be half dark, so the shadow of a fading vehicle shrinks away instead.
    let size = smoothstep(0.15, 0.7, vehicle.paint.a);
    return cascade_from_near * vec4f(vehicle.centre + near_from_model(vehicle) * vertex.position * size, 1.0);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    // Fading by dropping pixels needs no sorting, and never shows the inside.
    if in.albedo.a <= pixel_noise(in.clip.xy) * 0.999 {
        discard;
    }
    let normal = normalize(in.normal.xyz);
    let sun_share = sunshine(in.position, normal);
    let off_the_road = 0.55 + 0.45 * smoothstep(0.05, 0.7, in.normal.w);
    var radiance = in.albedo.rgb * (irradiance(normal, sun_share) + lamplight(in.position, normal)) * off_the_road;
    if in.glow.w > 0.0 {
        radiance = glossy(radiance, in.position, normal, sun_share, in.glow.w);
    }
    return to_screen(through_haze(radiance + in.glow.rgb, in.position), in.clip.xy);
}
