// A vehicle's lamps at night: the beam that it throws into the lamp map, and the glare of its head and tail lights.
// Uses: instance, lamps

// As in src/render/vehicles.rs.
const BEAM_M = 45.0;
const BEAM_HALF_WIDTH_M = 9.0;
const TAIL_GLOW_M = 5.0;
const HEADLIGHT = vec3f(1.0, 0.95, 0.84);
const TAIL_LIGHT = vec3f(1.0, 0.035, 0.015);

// By kind, from src/render/vehicle_models: metres to the side and up, of a head lamp and then of a tail lamp.
fn lamp_places(kind: u32) -> vec4f {
    var places = array(vec4f(0.52, 0.63, 0.6, 0.8), vec4f(0.58, 0.85, 0.84, 1.0), vec4f(0.81, 0.77, 1.08, 1.05), vec4f(0.77, 0.71, 0.74, 0.98));
    return places[kind];
}

struct Splat {
    @builtin(position) clip: vec4f,
    @location(0) place: vec2f,
    // And the grade.
    @location(1) @interpolate(flat) centre: vec4f,
    @location(2) @interpolate(flat) heading: vec2f,
    // Half the length, and the strengths of the head and the tail lights.
    @location(3) @interpolate(flat) lamps: vec3f,
}

@vertex
fn beam_vertex(@builtin(vertex_index) index: u32, instance: Instance) -> Splat {
    let vehicle = between_ticks(instance);
    // Gone by the distance at which a car is left out of this pass.
    let strength = vehicle.paint.a * (1.0 - smoothstep(330.0, 470.0, length(vehicle.centre)));
    let half_m = vec2f(vehicle.half_size.x + (BEAM_M + TAIL_GLOW_M) / 2.0, BEAM_HALF_WIDTH_M);
    let middle = vehicle.centre.xy + vehicle.heading * (BEAM_M - TAIL_GLOW_M) / 2.0;
    let extent_m = abs(vehicle.heading) * half_m.x + abs(vehicle.heading.yx) * half_m.y;
    let place = lamp_map_from_near(middle + (quad_corner(index) * 2.0 - 1.0) * extent_m);
    let lamps = vec3f(vehicle.half_size.x, strength, strength * (0.3 + vehicle.lamps.x));
    return Splat(vec4f(place, 0.0, 1.0), place, vec4f(vehicle.centre, vehicle.grade), vehicle.heading, lamps);
}

@fragment
fn beam_fragment(in: Splat) -> Pool {
    let local = turned(near_from_lamp_map(in.place) - in.centre.xy, in.heading * vec2f(1.0, -1.0));
    let ground_m = in.centre.z + in.centre.w * local.x;
    if local.x < 0.0 {
        let behind_m = -local.x - in.lamps.x;
        let window = saturate(1.0 - length(vec2f(behind_m, local.y * 1.8)) / TAIL_GLOW_M);
        let light = TAIL_LIGHT * (3.4 * in.lamps.z * window * window * smoothstep(0.0, 0.8, behind_m));
        return pool_of(light, ground_m, vec3f(in.heading * 0.7, 0.6), 1.3);
    }
    // Dipped beams: they meet the road a little way ahead, widen, and fade.
    let ahead_m = max(local.x - in.lamps.x, 0.0);
    let aside = local.y / (1.3 + ahead_m * 0.21);
    let across = saturate(1.0 - aside * aside);
    let along = smoothstep(0.1, 3.5, ahead_m) * saturate(1.0 - ahead_m / BEAM_M) / (1.0 + ahead_m * ahead_m / 260.0);
    let light = HEADLIGHT * (7.5 * in.lamps.y * along * across * across * saturate(BEAM_HALF_WIDTH_M - abs(local.y)));
    return pool_of(light, ground_m, vec3f(in.heading * -0.4, 0.5), 1.1 + ahead_m * 0.05);
}

// Six vertices for each of four lamps.
@vertex
fn vertex(@builtin(vertex_index) index: u32, instance: Instance) -> Glare {
    let vehicle = between_ticks(instance);
    let is_head = index < 12u;
    let places = lamp_places(instance.state.x);
    let place = select(places.zw, places.xy, is_head);
    let end = select(-1.0, 1.0, is_head);
    let local = vec2f(end * vehicle.half_size.x, select(-place.x, place.x, index % 12u < 6u));
    let lamp = vehicle.centre + vec3f(turned(local, vehicle.heading), place.y + local.x * vehicle.grade);
    let facing = -end * dot(normalize(lamp), vec3f(vehicle.heading, vehicle.grade));
    let shown = smoothstep(-0.1, 0.5, facing) * vehicle.paint.a;
    if is_head {
        let dazzle = pow(saturate(facing), 14.0);
        return glare(index % 6u, lamp, 0.55 + 0.45 * dazzle, HEADLIGHT * (shown * (1.2 + 1.6 * dazzle)));
    }
    return glare(index % 6u, lamp, 0.45 + 0.2 * vehicle.lamps.x, TAIL_LIGHT * (shown * (1.3 + 1.8 * vehicle.lamps.x)));
}
