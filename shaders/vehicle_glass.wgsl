// The windows of near vehicles, blended over the lit cabin and over whatever is seen through it.
// Uses: clear_coat, materials, vehicle_body

// The share of the light that passes a pane. Only the panes that face the camera are drawn, so this stands for two.
const TRANSMITTANCE = 0.68;
const NORMAL_REFLECTANCE = 0.07;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat) opacity: f32,
}

@vertex
fn vertex(vertex: MeshVertex, instance: VehicleInstance) -> Varyings {
    if is_seen_from_inside(instance) {
        return Varyings();
    }
    let vehicle = interpolate_vehicle(instance);
    let rotation = world_from_model(vehicle);
    let position = vehicle.centre + rotation * tilted(vehicle, vec4f(vertex.position, 1.0));
    let normal = rotation * tilted(vehicle, vec4f(vertex.normal.xyz, 0.0));
    return Varyings(frame.clip_from_world * vec4f(position, 1.0), position, normal, vehicle.paint.a);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) faces_camera: bool) -> @location(0) vec4f {
    if !faces_camera || is_hidden(in.clip) {
        discard;
    }
    let normal = normalize(in.normal);
    let reflectance = coat_reflectance(in.position, normal, NORMAL_REFLECTANCE);
    let is_traced = length(in.position) < TRACED_REFLECTIONS_M;
    let mirrored = coat_reflection(in.position, normal, 0.9, is_traced, in.clip.xy) * reflectance;
    let coverage = 1.0 - TRANSMITTANCE * (1.0 - reflectance);
    return vec4f(through_haze(mirrored / coverage, in.position), 1.0) * (coverage * in.opacity);
}
