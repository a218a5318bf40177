// The bodies of vehicles, instanced: they pitch and roll on wheels that turn and steer, with glossy paint, lamps
// and plates.
// Uses: materials, vehicle_body, vehicle_details

// Half the width of a number plate. src/render/vehicle_models has the same value.
const PLATE_HALF_WIDTH_M = 0.26;
// The parts that a patch is measured in. src/render/vehicle_models has the same value.
const PATTERN_UNITS = 1024.0;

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
    // The material, the model and the vehicle's random bits.
    @location(7) @interpolate(flat) identity: vec3u,
    // The shares of the way forward along a patch, and up it.
    @location(8) on_patch: vec2f,
}

fn emission_and_reflectance(material: u32, vehicle: PosedVehicle, cabin_light: vec3f) -> vec4f {
    let lamps = vehicle.lamps;
    let blinker_light = vec3f(14.0, 3.0, 0.02) * blinker_flash(lamps.w);
    let running = f32(has_lamps_at_night(vehicle.lamp_bits));
    let brightness = lamp_brightness(vehicle.lamp_bits);
    switch material {
        case MATERIAL_PAINT, MATERIAL_METAL: { return vec4f(0.0, 0.0, 0.0, 0.06); }
        case MATERIAL_GLASS: { return vec4f(0.2 * cabin_light, 0.09); }
        case MATERIAL_LAMPLIT: { return vec4f(cabin_light, 0.0); }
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
    let is_on_wrong_side = vertex.normal.w < -0.5 && vertex.position.y * vehicle_uniforms.driver_side < 0.0;
    if is_seen_from_inside(instance) || is_on_wrong_side {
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
        in_model = tilted(vehicle, vec4f(in_model, 1.0));
        normal = tilted(vehicle, vec4f(normal, 0.0));
    }
    let rotation = world_from_model(vehicle);
    let position = vehicle.centre + rotation * in_model;
    let paint = select(vec3f(1.0), linear_from_srgb(vehicle.paint.rgb), vertex.surface.a == MATERIAL_PAINT);
    return Varyings(
        frame.clip_from_world * vec4f(position, 1.0),
        position,
        rotation * normal,
        vec4f(vertex_albedo(vertex) * paint, vehicle.paint.a),
        emission_and_reflectance(vertex.surface.a, vehicle, cabin_light(instance)),
        previous_clip_of(instance, in_model),
        vertex.position,
        position * rotation,
        vec3u(vertex.surface.a, instance.state.x, vehicle_seed(instance)),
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

// The lettering and the insides of lamps are drawn only on the parts of a near vehicle that `is_detailed`.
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
    if in.identity.x == MATERIAL_GLASS {
        // The glass of a distant vehicle is opaque, and shows the mean of its cabin and of the daylight beyond it.
        albedo = vec3f(0.014);
        emission += (daylight.sky.rgb + daylight.ground_bounce.rgb) * vec3f(0.014, 0.015, 0.013);
    } else if in.identity.x == MATERIAL_LAMPLIT {
        // The lamps themselves are the only parts of a cabin that are pure white.
        let is_lamp = all(in.albedo.rgb > vec3f(0.71));
        emission *= albedo * select(0.75 - 0.25 * normal.z, 9.0, is_lamp);
    } else if is_detailed && in.identity.x == MATERIAL_PLATE {
        albedo = in.albedo.rgb * plate_shade(vec2f(plate_u, in.on_patch.y), in.identity.z, plate_filter_width);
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
        emission *= destination_shade(vec2f(in.in_model.y, in.on_patch.y), in.identity.z, plate_filter_width * 2.0 * PLATE_HALF_WIDTH_M);
    } else if !is_detailed && in.identity.x == MATERIAL_PAINT {
        // A crease runs along each side under the windows, and the doors are hollowed below it.
        let above_m = in.in_model.z - model.cabin.x + 0.21 + 0.015 * in.in_model.x;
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
