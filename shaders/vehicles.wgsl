// The bodies of vehicles, instanced: they pitch and roll on wheels that turn and steer, with glossy paint, lamps,
// plates and a cabin behind the glass.
// Uses: cabin, materials, vehicle_details, vehicle_instance

// Half the width of a number plate. src/render/vehicle_models has the same value.
const PLATE_HALF_WIDTH_M = 0.26;
// The parts that a patch is measured in. src/render/vehicle_models has the same value.
const PATTERN_UNITS = 1024.0;
// The height of the point that a body pitches and rolls about.
const ROLL_CENTRE_M = 0.4;
// The bit of the vehicle that the camera sits in. src/render/resources/vehicle_instances.rs has the same value.
const SEEN_FROM_INSIDE = 128u;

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
    @location(5) in_model: vec3f,
    @location(6) ray_in_model: vec3f,
    // The material, the model, whether the vehicle has a driver, and its random bits.
    @location(7) @interpolate(flat) identity: vec4u,
    // The shares of the way forward along a patch, and up it.
    @location(8) on_patch: vec2f,
}

fn world_from_model(vehicle: PosedVehicle) -> mat3x3f {
    let level = vehicle.heading;
    let forward = normalize(vec3f(level, vehicle.grade));
    let up = normalize(cross(forward, vec3f(-level.y, level.x, vehicle.bank)));
    return mat3x3f(forward, cross(up, forward), up);
}

fn emission_and_reflectance(material: u32, vehicle: PosedVehicle) -> vec4f {
    let lamps = vehicle.lamps;
    let blinker_light = vec3f(14.0, 3.0, 0.02) * blinker_flash(lamps.w);
    let running = f32(has_lamps_at_night(vehicle.lamp_bits));
    let brightness = lamp_brightness(vehicle.lamp_bits);
    switch material {
        case MATERIAL_PAINT, MATERIAL_METAL: { return vec4f(0.0, 0.0, 0.0, 0.06); }
        case MATERIAL_GLASS: { return vec4f(0.0, 0.0, 0.0, 0.09); }
        case MATERIAL_HEAD_LAMP: { return vec4f(vec3f(0.9, 0.88, 0.8) * (0.6 * running + 9.0 * brightness), 0.2); }
        case MATERIAL_BRAKE_LAMP: { return vec4f(vec3f(4.5, 0.015, 0.005) * max(lamps.x, 0.22 * brightness), 0.04); }
        case MATERIAL_LEFT_BLINKER: { return vec4f(blinker_light * lamps.y, 0.04); }
        case MATERIAL_RIGHT_BLINKER: { return vec4f(blinker_light * lamps.z, 0.04); }
        case MATERIAL_SIGN: { return vec4f(0.9, 0.45, 0.03, 0.04); }
        default: { return vec4f(0.0); }
    }
}

@vertex
fn vertex(vertex: MeshVertex, @location(9) pattern: vec2i, instance: VehicleInstance) -> Varyings {
    if (instance.state.y & SEEN_FROM_INSIDE) != 0u {
        return Varyings();
    }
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
        vertex.position,
        position * rotation,
        vec4u(vertex.surface.a, instance.state.x, u32(vehicle.is_driven), instance.state.z ^ pack_unorm_4x8(vehicle.paint) << 8u),
        vec2f(pattern) / PATTERN_UNITS,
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

// The cabin, the lettering and the insides of lamps are drawn only on the parts of a near vehicle that `is_detailed`.
fn gbuffer_texel(in: Varyings, is_detailed: bool) -> vec4u {
    let plate_u = 0.5 + 0.5 * in.in_model.y * sign(in.in_model.x) / PLATE_HALF_WIDTH_M;
    let plate_filter_width = fwidth(plate_u);
    let patch_width = length(fwidth(in.on_patch));
    let dirt = sample_ground_patterns(vec2f(in.in_model.x + in.in_model.y, in.in_model.z * 2.0) * 0.21);
    // A vehicle fades by dithering, which needs no sorting and never shows the inside of the mesh.
    if in.albedo.a <= temporal_noise(in.clip.xy) * 0.999 {
        discard;
    }
    var normal = normalize(in.normal);
    let model = vehicle_uniforms.models[in.identity.y];
    // The lowest panels see little sky, and carry the road's dust.
    let height = smoothstep(0.05, 0.7, in.in_model.z + dirt.a * 0.7);
    var albedo = mix(in.albedo.rgb * 0.5 + vec3f(0.006, 0.005, 0.004), in.albedo.rgb, height);
    var emission = in.emission.rgb;
    if in.identity.x == MATERIAL_GLASS && QUALITY > LOW {
        var cabin = CabinView(vec3f(0.018), 0.3);
        if is_detailed {
            cabin = trace_cabin(model, in.in_model, normalize(in.ray_in_model), in.identity.z != 0u, in.identity.w);
        }
        albedo = cabin.albedo * 0.75;
        emission = (daylight.sky.rgb + daylight.ground_bounce.rgb) * vec3f(0.045, 0.05, 0.042) * cabin.see_through;
        // Only a bus has a cabin this long, and it is lit at night.
        let is_lit = model.cabin.y - model.cabin.x > 6.0;
        emission += (cabin.albedo + 0.02 + 0.03 * cabin.see_through) * vec3f(1.0, 0.92, 0.75) * (1.2 * frame.night * f32(is_lit));
    } else if is_detailed && in.identity.x == MATERIAL_PLATE {
        albedo = in.albedo.rgb * plate_shade(vec2f(plate_u, in.on_patch.y), in.identity.w, plate_filter_width);
    } else if is_detailed && in.identity.x == MATERIAL_HEAD_LAMP {
        let ray = normalize(in.ray_in_model);
        let shade = headlamp_shade(in.on_patch, vec2f(-0.07 * ray.y * sign(in.in_model.y), 0.2 * ray.z), patch_width);
        albedo *= shade.x;
        emission *= mix(shade.y, 1.0, 0.4 * frame.night);
    } else if is_detailed && in.identity.x >= MATERIAL_BRAKE_LAMP && in.identity.x <= MATERIAL_RIGHT_BLINKER {
        let shade = lens_shade(in.on_patch, patch_width);
        albedo *= shade;
        emission *= shade;
    } else if is_detailed && in.identity.x == MATERIAL_SIGN {
        albedo = vec3f(0.01);
        emission *= destination_shade(vec2f(in.in_model.y, in.on_patch.y), in.identity.w, plate_filter_width * 2.0 * PLATE_HALF_WIDTH_M);
    } else if !is_detailed && in.identity.x == MATERIAL_PAINT {
        // A crease runs along each side under the windows, and the doors are hollowed below it.
        let above_m = in.in_model.z - model.cabin.z + 0.21 + 0.015 * in.in_model.x;
        let crease = select(-0.2 * smoothstep(-0.2, 0.0, above_m), 0.26 * ramp(0.12, 0.0, above_m), above_m > 0.0);
        let sill = 0.22 * ramp(0.1, 0.0, abs(in.in_model.z - 0.4));
        let is_on_side = smoothstep(0.8, 0.92, abs(in.in_model.y) / model.body.y);
        normal = normalize(normal + vec3f(0.0, 0.0, (crease + sill) * is_on_side));
        // Metallic flakes send less light back at a glancing angle.
        albedo *= 0.62 + 0.38 * saturate(-dot(normalize(in.position), normal));
    }
    let gloss = f32(in.emission.w > 0.0);
    let reflectance = coat_reflectance(in.position, normal, in.emission.w) * gloss;
    let surface = SolidSurface(MODEL_MOVING, albedo * (1.0 - reflectance), normal, gloss * select(1.0, 0.25, in.identity.x == MATERIAL_GLASS), emission, reflectance);
    return with_motion(pack_solid(surface), in.clip.xy, in.previous_clip);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4u {
    return gbuffer_texel(in, false);
}

@fragment
fn detail_fragment(in: Varyings) -> @location(0) vec4u {
    return gbuffer_texel(in, true);
}
