// Places the points of a vehicle's model in the world, for the body and for whatever is fixed to it.
// Uses: packing, vehicle_instance

// The height of the point that a body pitches and rolls about.
const ROLL_CENTRE_M = 0.4;
// The bit of the vehicle that the camera sits in. src/render/resources/vehicle_instances.rs has the same value.
const SEEN_FROM_INSIDE = 128u;

fn world_from_model(vehicle: PosedVehicle) -> mat3x3f {
    let level = vehicle.heading;
    let forward = normalize(vec3f(level, vehicle.grade));
    let up = normalize(cross(forward, vec3f(-level.y, level.x, vehicle.bank)));
    return mat3x3f(forward, cross(up, forward), up);
}

fn is_seen_from_inside(instance: VehicleInstance) -> bool {
    return (instance.state.y & SEEN_FROM_INSIDE) != 0u;
}

// Random bits that a vehicle keeps for as long as it is drawn.
fn vehicle_seed(instance: VehicleInstance) -> u32 {
    return instance.state.z ^ (pack_unorm_4x8(instance.paint) << 8u);
}

// Pitches and rolls a position (w = 1) or a direction (w = 0) with the body. The angles are small enough for a shear to
// stand in for the rotation.
fn tilted(vehicle: PosedVehicle, in_model: vec4f) -> vec3f {
    return in_model.xyz + vec3f(-vehicle.tilt * (in_model.z - ROLL_CENTRE_M * in_model.w), dot(vehicle.tilt, in_model.xy));
}

// The clip coordinates x, y and w that a point of the model had in the previous frame.
fn previous_clip_of(instance: VehicleInstance, in_model: vec3f) -> vec3f {
    let before = vehicle_at(instance, vehicle_uniforms.previous_tick_alpha);
    return (frame.previous_clip_from_world * vec4f(before.centre + world_from_model(before) * in_model, 1.0)).xyw;
}

// The irradiance from the lamps inside a cabin.
fn cabin_light(instance: VehicleInstance) -> vec3f {
    let is_on = (instance.state.y & LAMPS_DRIVEN) != 0u;
    return vec3f(1.0, 0.94, 0.8) * (0.8 * frame.night * vehicle_uniforms.models[instance.state.x].cabin.y * f32(is_on));
}
