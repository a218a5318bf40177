// The bodies of vehicles, instanced: they pitch and roll on wheels that turn and steer, with glossy paint, lamps,
// plates and a cabin behind the glass.
// Uses: cabin, materials, vehicle_instance

// Half the width of a number plate. src/render/vehicle_models has the same value.
const PLATE_HALF_WIDTH_M = 0.26;
// The height of the point that a body pitches and rolls about.
const ROLL_CENTRE_M = 0.4;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // The albedo (rgb) and the vehicle's opacity (a).
    @location(2) @interpolate(flat) albedo: vec4f,
    // The emitted radiance (rgb) and the reflectance at normal incidence (w).
    @location(3) @interpolate(flat) emission: vec4f,
    // The point's clip coordinates x, y and w in the previous frame.
    @location(4) previous_clip: vec3f,
    // The position in the model (xyz), and the share of the way up a number plate (w).
    @location(5) in_model: vec4f,
    @location(6) ray_in_model: vec3f,
    // The material, the model, whether the vehicle has a driver, and its random bits.
    @location(7) @interpolate(flat) identity: vec4u,
}

fn world_from_model(vehicle: PosedVehicle) -> mat3x3f {
    let level = vehicle.heading;
    let forward = normalize(vec3f(level, vehicle.grade));
    let left = vec3f(-level.y, level.x, 0.0);
    return mat3x3f(forward, left, cross(forward, left));
}

fn emission_and_reflectance(material: u32, vehicle: PosedVehicle) -> vec4f {
    let lamps = vehicle.lamps;
    let blinker_light = vec3f(14.0, 3.0, 0.02) * step(fract(frame.blinker_phase + lamps.w), 0.55);
    let is_on = f32(vehicle.is_driven);
    switch material {
        case MATERIAL_PAINT, MATERIAL_METAL: { return vec4f(0.0, 0.0, 0.0, 0.06); }
        case MATERIAL_GLASS: { return vec4f(0.0, 0.0, 0.0, 0.09); }
        case MATERIAL_HEAD_LAMP: { return vec4f(vec3f(0.9, 0.88, 0.8) * ((0.6 + 9.0 * frame.night) * is_on), 0.2); }
        case MATERIAL_BRAKE_LAMP: { return vec4f(vec3f(4.5, 0.015, 0.005) * max(lamps.x, 0.22 * frame.night * is_on), 0.04); }
        case MATERIAL_LEFT_BLINKER: { return vec4f(blinker_light * lamps.y, 0.04); }
        case MATERIAL_RIGHT_BLINKER: { return vec4f(blinker_light * lamps.z, 0.04); }
        case MATERIAL_SIGN: { return vec4f(0.9, 0.45, 0.03, 0.04); }
        default: { return vec4f(0.0); }
    }
}

@vertex
fn vertex(vertex: MeshVertex, @location(9) pattern: vec2i, instance: VehicleInstance) -> Varyings {
    let vehicle = interpolate_vehicle(instance);
    let model = vehicle_uniforms.models[instance.state.x];
    var in_model = vertex.position;
    var normal = vertex.normal.xyz;
    if vertex.normal.w > 0.25 {
        let is_front = vertex.normal.w > 0.75;
        let hub = vec3f(
            select(model.axle_and_driver.x, model.body.z, is_front), model.body.w * sign(in_model.y), model.axle_and_driver.y,
        );
        let spin = vec2f(cos(vehicle.wheel_spin), -sin(vehicle.wheel_spin));
        let angle = vehicle.wheel_angle * f32(is_front);
        let steer = vec2f(cos(angle), sin(angle));
        let spun = rotate_2d(in_model.xz - hub.xz, spin);
        let spun_normal = rotate_2d(normal.xz, spin);
        in_model = hub + vec3f(rotate_2d(vec2f(spun.x, in_model.y - hub.y), steer), spun.y);
        normal = vec3f(rotate_2d(vec2f(spun_normal.x, normal.y), steer), spun_normal.y);
    } else {
        // The angles are small enough for a shear to stand in for the rotation.
        in_model += vec3f(-vehicle.tilt * (in_model.z - ROLL_CENTRE_M), dot(vehicle.tilt, in_model.xy));
        normal += vec3f(-vehicle.tilt * normal.z, dot(vehicle.tilt, normal.xy));
    }
    let rotation = world_from_model(vehicle);
    let position = vehicle.centre + rotation * in_model;
    let before = vehicle_at(instance, vehicle_uniforms.previous_tick_alpha);
    let previous_clip =
        frame.previous_clip_from_world * vec4f(before.centre + world_from_model(before) * in_model, 1.0);
    let paint = select(vec3f(1.0), linear_from_srgb(vehicle.paint.rgb), vertex.surface.a == MATERIAL_PAINT);
    return Varyings(
        frame.clip_from_world * vec4f(position, 1.0),
        position,
        rotation * normal,
        vec4f(vertex_albedo(vertex) * paint, vehicle.paint.a),
        emission_and_reflectance(vertex.surface.a, vehicle),
        previous_clip.xyw,
        vec4f(vertex.position, f32(pattern.y)),
        position * rotation,
        vec4u(vertex.surface.a, instance.state.x, u32(vehicle.is_driven), instance.state.z ^ pack4x8unorm(vehicle.paint) << 8u),
    );
}

@vertex
fn shadow_vertex(vertex: MeshVertex, instance: VehicleInstance) -> @builtin(position) vec4f {
    let vehicle = interpolate_vehicle(instance);
    // A shadow map cannot hold a half-dark shadow, so the shadow of a fading vehicle shrinks instead. The rest of the
    // shrinking keeps this simpler mesh inside the one that is seen.
    let size = smoothstep(0.15, 0.7, vehicle.paint.a) * 0.97;
    return cascade_from_world * vec4f(vehicle.centre + world_from_model(vehicle) * vertex.position * size, 1.0);
}

// The share of a number plate's colour that its characters leave. `uv` runs from 0 to 1, rightward and upward.
fn plate_shade(uv: vec2f, seed: u32, filter_width: f32) -> vec3f {
    // Each glyph has three bits for each of five rows, from the top left: ten digits, and then six letters.
    var glyphs = array(
        0x7B6Fu, 0x2C97u, 0x73E7u, 0x72CFu, 0x5BC9u, 0x79CFu, 0x79EFu, 0x7252u, 0x7BEFu, 0x7BCFu, 0x2BEDu, 0x79A7u,
        0x5BEDu, 0x4927u, 0x7BE4u, 0x7492u,
    );
    if uv.x < 0.08 {
        return vec3f(0.02, 0.1, 0.5);
    }
    let cell = vec2f((uv.x - 0.11) * 37.0, (0.86 - uv.y) * 7.0);
    let place = u32(max(cell.x, 0.0)) / 4u;
    let random = hash_u32(seed + place * 0x01000193u) >> 8u;
    let glyph = glyphs[select(random % 10u, 10u + random % 6u, place < 2u || place > 5u)];
    let column = u32(max(cell.x, 0.0)) % 4u;
    let is_inside = all(cell >= vec2f(0.0)) && cell.y < 5.0 && column < 3u && place < 8u && place != 2u;
    let ink = f32(is_inside && ((glyph >> (14u - u32(cell.y) * 3u - column)) & 1u) != 0u);
    return vec3f(1.0 - 0.96 * mix(ink, 0.3, saturate(filter_width * 37.0 - 1.0)));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4u {
    let plate_u = 0.5 + 0.5 * in.in_model.y * sign(in.in_model.x) / PLATE_HALF_WIDTH_M;
    let plate_filter_width = fwidth(plate_u);
    // A vehicle fades by dithering, which needs no sorting and never shows the inside of the mesh.
    if in.albedo.a <= temporal_noise(in.clip.xy) * 0.999 {
        discard;
    }
    let normal = normalize(in.normal);
    // The lowest panels see little sky, and carry the road's dust.
    let height = smoothstep(0.05, 0.7, in.in_model.z);
    var albedo = mix(in.albedo.rgb * 0.5 + vec3f(0.006, 0.005, 0.004), in.albedo.rgb, height);
    var emission = in.emission.rgb;
    if in.identity.x == MATERIAL_GLASS && QUALITY > LOW {
        let model = vehicle_uniforms.models[in.identity.y];
        let cabin = trace_cabin(model, in.in_model.xyz, normalize(in.ray_in_model), in.identity.z != 0u, in.identity.w);
        albedo = cabin.albedo * 0.6;
        emission = (daylight.sky.rgb + daylight.ground_bounce.rgb) * vec3f(0.045, 0.05, 0.042) * cabin.see_through;
        // Only a bus has a cabin this long, and it is lit at night.
        let is_lit = model.cabin.y - model.cabin.x > 6.0;
        emission += (cabin.albedo + 0.02 + 0.03 * cabin.see_through) * vec3f(1.0, 0.92, 0.75) * (1.2 * frame.night * f32(is_lit));
    } else if in.identity.x == MATERIAL_PLATE {
        albedo = in.albedo.rgb * plate_shade(vec2f(plate_u, in.in_model.w), in.identity.w, plate_filter_width);
    } else if in.identity.x == MATERIAL_PAINT {
        // Metallic flakes send less light back at a glancing angle.
        albedo *= 0.62 + 0.38 * saturate(-dot(normalize(in.position), normal));
    }
    let gloss = f32(in.emission.w > 0.0);
    let reflectance = coat_reflectance(in.position, normal, in.emission.w) * gloss;
    let surface = SolidSurface(MODEL_MOVING, albedo * (1.0 - reflectance), normal, gloss, emission, reflectance);
    return with_motion(pack_solid(surface), in.clip.xy, in.previous_clip);
}
