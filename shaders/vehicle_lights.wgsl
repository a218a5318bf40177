// A vehicle's lights at night: its beams in the lamp map, and the glare of its head and tail lights in the main view.
// Uses: vehicle_instance, lamps

// The length of a headlight beam. src/render/resources/vehicle_instances.rs uses it as its culling margin at night.
const BEAM_LENGTH_M = 45.0;
const BEAM_HALF_WIDTH_M = 9.0;
// The lamps lie on the rounded corners, about this far from the ends of the body.
const LAMP_SETBACK_M = 0.14;
const TAIL_GLOW_M = 5.0;
const HEADLIGHT_COLOUR = vec3f(1.0, 0.95, 0.84);
const TAIL_LIGHT_COLOUR = vec3f(1.0, 0.035, 0.015);

struct LampMapVaryings {
    @builtin(position) clip: vec4f,
    @location(0) map_position: vec2f,
    // The vehicle's centre (xyz) and the road's grade (w).
    @location(1) @interpolate(flat) centre: vec4f,
    @location(2) @interpolate(flat) heading: vec2f,
    // The vehicle's half length (x), and the strengths of its headlights (y) and of its tail lights (z).
    @location(3) @interpolate(flat) lamps: vec3f,
}

@vertex
fn lamp_map_vertex(@builtin(vertex_index) index: u32, instance: VehicleInstance) -> LampMapVaryings {
    let vehicle = interpolate_vehicle(instance);
    if !has_lamps_at_night(vehicle.lamp_bits) {
        return LampMapVaryings();
    }
    // The beams have faded out by the distance at which a car is no longer drawn into the lamp map.
    let strength = vehicle.paint.a * (1.0 - smoothstep(330.0, 470.0, length(vehicle.centre)));
    let half_m = vec2f(vehicle.half_size.x + (BEAM_LENGTH_M + TAIL_GLOW_M) / 2.0, BEAM_HALF_WIDTH_M);
    let middle = vehicle.centre.xy + vehicle.heading * (BEAM_LENGTH_M - TAIL_GLOW_M) / 2.0;
    let extent_m = abs(vehicle.heading) * half_m.x + abs(vehicle.heading.yx) * half_m.y;
    let map_position = lamp_map_from_world(middle + (quad_corner(index) * 2.0 - 1.0) * extent_m);
    let lamps = vec3f(vehicle.half_size.x, strength, strength * (0.3 + vehicle.lamps.x));
    return LampMapVaryings(
        vec4f(map_position, 0.0, 1.0), map_position, vec4f(vehicle.centre, vehicle.grade), vehicle.heading, lamps,
    );
}

@fragment
fn lamp_map_fragment(in: LampMapVaryings) -> LampMapTexel {
    let local = rotate_2d(world_from_lamp_map(in.map_position) - in.centre.xy, in.heading * vec2f(1.0, -1.0));
    let ground_m = in.centre.z + in.centre.w * local.x;
    if local.x < 0.0 {
        let behind_m = -local.x - in.lamps.x;
        let falloff = saturate(1.0 - length(vec2f(behind_m, local.y * 1.8)) / TAIL_GLOW_M);
        let light = TAIL_LIGHT_COLOUR * (3.4 * in.lamps.z * falloff * falloff * smoothstep(0.0, 0.8, behind_m));
        return lamp_map_texel(light, ground_m, vec3f(in.heading * 0.7, 0.6), 1.3);
    }
    // Dipped beams meet the road a little way ahead of the vehicle, and then widen and fade.
    let ahead_m = max(local.x - in.lamps.x, 0.0);
    let lateral = local.y / (1.3 + ahead_m * 0.21);
    let across = saturate(1.0 - lateral * lateral);
    let along =
        smoothstep(0.1, 3.5, ahead_m) * saturate(1.0 - ahead_m / BEAM_LENGTH_M) / (1.0 + ahead_m * ahead_m / 260.0);
    let light =
        HEADLIGHT_COLOUR * (7.5 * in.lamps.y * along * across * across * saturate(BEAM_HALF_WIDTH_M - abs(local.y)));
    return lamp_map_texel(light, ground_m, vec3f(in.heading * -0.4, 0.5), 1.1 + ahead_m * 0.05);
}

// Each vehicle has 24 vertices: a quad for each of its two headlamps, and then for each of its two tail lamps.
@vertex
fn glare_vertex(@builtin(vertex_index) index: u32, instance: VehicleInstance) -> GlareVaryings {
    let vehicle = interpolate_vehicle(instance);
    let is_head = index < 12u;
    let offsets = vehicle_uniforms.models[instance.state.x].lamps;
    let offset = select(offsets.zw, offsets.xy, is_head);
    let end = select(-1.0, 1.0, is_head);
    let local = vec2f(end * (vehicle.half_size.x - LAMP_SETBACK_M), select(-offset.x, offset.x, index % 12u < 6u));
    let lamp = vehicle.centre + vec3f(rotate_2d(local, vehicle.heading), offset.y + dot(local, vec2f(vehicle.grade, vehicle.bank)));
    let facing = -end * dot(normalize(lamp), vec3f(vehicle.heading, vehicle.grade));
    // From near by, the lens itself shows the light, and a glare that is seen from the side would float beside it.
    let aside = ramp(18.0, 6.0, length(lamp));
    let visibility = smoothstep(mix(-0.1, 0.55, aside), mix(0.5, 0.95, aside), facing) * vehicle.paint.a * f32(has_lamps_at_night(vehicle.lamp_bits));
    if is_head {
        let dazzle = pow(saturate(facing), 14.0);
        return glare_corner(
            index % 6u, lamp, 0.55 + 0.45 * dazzle, HEADLIGHT_COLOUR * (visibility * (1.2 + 1.6 * dazzle)),
        );
    }
    return glare_corner(
        index % 6u,
        lamp,
        0.45 + 0.2 * vehicle.lamps.x,
        TAIL_LIGHT_COLOUR * (visibility * (1.3 + 1.8 * vehicle.lamps.x)),
    );
}
