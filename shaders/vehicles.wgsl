// The bodies of vehicles, instanced, with front wheels that steer, glossy paint and lamps.
// Uses: vehicle_instance, materials

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // The normal (xyz) and the height above the road (w).
    @location(1) normal: vec4f,
    // The albedo (rgb) and the vehicle's opacity (a).
    @location(2) @interpolate(flat) albedo: vec4f,
    // The emitted radiance (rgb) and the reflectance at normal incidence (w).
    @location(3) @interpolate(flat) emission: vec4f,
    // The point's clip coordinates x, y and w in the previous frame.
    @location(4) previous_clip: vec3f,
}

fn world_from_model(vehicle: PosedVehicle) -> mat3x3f {
    let level = vehicle.heading;
    let forward = normalize(vec3f(level, vehicle.grade));
    let left = vec3f(-level.y, level.x, 0.0);
    return mat3x3f(forward, left, cross(forward, left));
}

fn emission_and_reflectance(material: u32, lamps: vec4f) -> vec4f {
    let blinker_light = vec3f(14.0, 3.0, 0.02) * step(fract(frame.blinker_phase + lamps.w), 0.55);
    switch material {
        case MATERIAL_PAINT, MATERIAL_METAL: { return vec4f(0.0, 0.0, 0.0, 0.05); }
        case MATERIAL_GLASS: { return vec4f(0.0, 0.0, 0.0, 0.13); }
        case MATERIAL_HEAD_LAMP: { return vec4f(vec3f(0.9, 0.88, 0.8) * (1.0 + 9.0 * frame.night), 0.1); }
        case MATERIAL_BRAKE_LAMP: { return vec4f(vec3f(4.5, 0.015, 0.005) * max(lamps.x, 0.22 * frame.night), 0.04); }
        case MATERIAL_LEFT_BLINKER: { return vec4f(blinker_light * lamps.y, 0.04); }
        case MATERIAL_RIGHT_BLINKER: { return vec4f(blinker_light * lamps.z, 0.04); }
        default: { return vec4f(0.0); }
    }
}

@vertex
fn vertex(vertex: MeshVertex, instance: VehicleInstance) -> Varyings {
    let vehicle = interpolate_vehicle(instance);
    let angle = vehicle.wheel_angle * vertex.normal.w;
    let steer = vec2f(cos(angle), sin(angle));
    let pivot = vehicle.pivot * vec2f(1.0, sign(vertex.position.y));
    let rotation = world_from_model(vehicle);
    let in_model = vec3f(pivot + rotate_2d(vertex.position.xy - pivot, steer), vertex.position.z);
    let position = vehicle.centre + rotation * in_model;
    let before = vehicle_at(instance, vehicle_uniforms.previous_tick_alpha);
    let previous_clip =
        frame.previous_clip_from_world * vec4f(before.centre + world_from_model(before) * in_model, 1.0);
    let normal = rotation * vec3f(rotate_2d(vertex.normal.xy, steer), vertex.normal.z);
    let paint = select(vec3f(1.0), linear_from_srgb(vehicle.paint.rgb), vertex.surface.a == MATERIAL_PAINT);
    return Varyings(
        frame.clip_from_world * vec4f(position, 1.0),
        position,
        vec4f(normal, vertex.position.z),
        vec4f(vertex_albedo(vertex) * paint, vehicle.paint.a),
        emission_and_reflectance(vertex.surface.a, vehicle.lamps),
        previous_clip.xyw,
    );
}

@vertex
fn shadow_vertex(vertex: MeshVertex, instance: VehicleInstance) -> @builtin(position) vec4f {
    let vehicle = interpolate_vehicle(instance);
    // A shadow map cannot hold a half-dark shadow, so the shadow of a fading vehicle shrinks instead.
    let size = smoothstep(0.15, 0.7, vehicle.paint.a);
    return cascade_from_world * vec4f(vehicle.centre + world_from_model(vehicle) * vertex.position * size, 1.0);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4u {
    // A vehicle fades by dithering, which needs no sorting and never shows the inside of the mesh.
    if in.albedo.a <= temporal_noise(in.clip.xy) * 0.999 {
        discard;
    }
    let normal = normalize(in.normal.xyz);
    let ground_occlusion = 0.55 + 0.45 * smoothstep(0.05, 0.7, in.normal.w);
    let gloss = f32(in.emission.w > 0.0);
    let reflectance = coat_reflectance(in.position, normal, in.emission.w) * gloss;
    let albedo = in.albedo.rgb * (ground_occlusion * (1.0 - reflectance));
    let texel = pack_solid(SolidSurface(MODEL_VEHICLE, albedo, normal, gloss, in.emission.rgb, reflectance));
    let previous_uv = in.previous_clip.xy / max(in.previous_clip.z, 1e-3) * vec2f(0.5, -0.5) + 0.5;
    let motion = previous_uv - (in.clip.xy + frame.jitter_px) / frame.render_size;
    return vec4u(texel.xyz, pack2x16snorm(motion));
}
