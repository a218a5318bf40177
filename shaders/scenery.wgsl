// The built scenery: buildings, hedges, bridges, tunnels and signs.
//
// The materials are divided among several fragment shaders, as `SceneryShader` in src/geom says, so that a plain wall
// does not pay for the code of a shop.
// Uses: facades, solid_materials

// Double glazing mirrors more than a shop's single pane does.
const WINDOW_REFLECTANCE = 0.15;
const SHOP_REFLECTANCE = 0.06;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) albedo: vec3f,
    // The material (x), and the window trim bits of a wall (y).
    @location(3) @interpolate(flat) material: vec2u,
    // The position on a facade, in window bays along it and floors up it.
    @location(4) facade_uv: vec2f,
}

@vertex
fn vertex(vertex: MeshVertex, @location(8) origin: vec3f, @location(9) facade_uv: vec2i) -> Varyings {
    let position = origin + vertex.position;
    let clip = frame.clip_from_world * vec4f(position, 1.0);
    let material = vec2u(vertex.surface.a, u32(round(vertex.normal.w * 127.0)));
    return Varyings(clip, position, vertex.normal.xyz, vertex_albedo(vertex), material, vec2f(facade_uv) / 64.0);
}

@vertex
fn shadow_vertex(@location(0) position: vec3f, @location(8) origin: vec3f) -> @builtin(position) vec4f {
    return cascade_from_world * vec4f(origin + position, 1.0);
}

fn facade_point(in: Varyings) -> FacadePoint {
    // A window lies 17 cm behind its wall, and a bay and a floor both measure about 3.1 m.
    const DEPTH = 0.17 / 3.1;
    let normal = normalize(in.normal);
    let filter_width = max(fwidth(in.facade_uv), vec2f(1e-3));
    let along = vec2f(-normal.y, normal.x);
    let view = vec2f(dot(in.position.xy, along), in.position.z) / max(-dot(in.position, normal), 1e-3);
    let sun = vec2f(dot(frame.light_direction.xy, along), frame.light_direction.z) / max(dot(frame.light_direction, normal), 0.05);
    let is_sunlit = dot(frame.light_direction, normal) > 0.0;
    return FacadePoint(in.facade_uv, filter_width, clamp(view * DEPTH, vec2f(-0.3), vec2f(0.3)), sun * (DEPTH * f32(is_sunlit)));
}

fn pane_point(in: Varyings, at: FacadePoint) -> PanePoint {
    let normal = normalize(in.normal);
    let direction = vec3f(dot(in.position.xy, vec2f(-normal.y, normal.x)), in.position.z, -dot(in.position, normal));
    return PanePoint(at.uv, at.filter_width, normalize(direction), in.material.y);
}

// The surface of a facade whose glass shows an interior, and has this reflectance when it is seen square on.
fn glazed_surface(in: Varyings, at: FacadePoint, facade: FacadeSurface, interior: Interior, normal_reflectance: f32) -> SolidSurface {
    let normal = normalize(in.normal);
    // A point in the shadow of the wall's own relief is turned edge on to the sun, and so keeps its skylight.
    let tilted = normalize(normal + vec3f(vec2f(-normal.y, normal.x) * facade.tilt.x, facade.tilt.y));
    let of_wall = tilted - frame.light_direction * (0.97 * facade.shadow * saturate(dot(tilted, frame.light_direction)));
    // Each pane is tilted a little at random, so that it reflects its own piece of the sky.
    let pane = floor(at.uv);
    let tilt = vec3f(pixel_noise(pane * 7.0), pixel_noise(pane * 13.0), pixel_noise(pane.yx * 11.0)) - 0.5;
    let of_pane = normal + tilt * 0.04 * saturate(1.0 - max(at.filter_width.x, at.filter_width.y)) * f32(QUALITY > LOW);
    let reflectance = coat_reflectance(in.position, normal, normal_reflectance);
    let behind = (interior.albedo + facade.albedo * 0.4) * ((1.0 - 0.6 * facade.shadow) * (1.0 - reflectance));
    return SolidSurface(
        MODEL_SOLID,
        mix(facade.albedo, behind, facade.glass),
        mix(of_wall, of_pane, saturate(facade.glass * 2.0)),
        facade.glass,
        interior.emission * ((1.0 - reflectance) * facade.glass),
        reflectance * facade.glass,
    );
}

fn plain_surface(in: Varyings) -> SolidSurface {
    return solid_surface(in.albedo, in.material.x, in.position, weathered_point(in.position, normalize(in.normal), in.material.x));
}

// A modelled window, or plain glass. Glass with no bay of its own, such as a bus shelter's, has no room behind it.
fn glazing_surface(in: Varyings) -> SolidSurface {
    let at = facade_point(in);
    var facade = flat_facade(in.albedo, 1.0);
    var interior = Interior(in.albedo * 0.6, vec3f(0.0));
    if in.material.x == MATERIAL_WINDOW {
        facade = shade_window(at, in.material.y, MODELLED_OPENING, SILL_ALBEDO * 1.25);
    }
    if at.uv.x >= 1.0 {
        interior = room_interior(pane_point(in, at));
    }
    return glazed_surface(in, at, facade, interior, WINDOW_REFLECTANCE);
}

fn facade_surface(in: Varyings) -> SolidSurface {
    let at = facade_point(in);
    let weathered = weathered_point(in.position, normalize(in.normal), in.material.x);
    var wall = weathered_albedo(in.albedo, weathered);
    if in.material.x == MATERIAL_BRICK_WINDOWS {
        wall = brick_albedo(wall, running_bond(weathered.uv * BRICKS_PER_M, BRICK_JOINTS, weathered.filter_width * BRICKS_PER_M));
    }
    let facade = shade_facade(wall, in.material.x, in.material.y, at);
    return glazed_surface(in, at, facade, room_interior(pane_point(in, at)), WINDOW_REFLECTANCE);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4u {
    return pack_solid(plain_surface(in));
}

@fragment
fn glazing_fragment(in: Varyings) -> @location(0) vec4u {
    return pack_solid(glazing_surface(in));
}

@fragment
fn facade_fragment(in: Varyings) -> @location(0) vec4u {
    return pack_solid(facade_surface(in));
}

@fragment
fn shop_fragment(in: Varyings) -> @location(0) vec4u {
    let at = facade_point(in);
    let is_modelled = in.material.x == MATERIAL_SHOP_WINDOW;
    var facade = flat_facade(in.albedo, 1.0);
    if !is_modelled {
        facade = shade_shop_front(in.albedo * 0.9, in.material.y, at);
    }
    return pack_solid(glazed_surface(in, at, facade, shop_interior(pane_point(in, at), is_modelled), SHOP_REFLECTANCE));
}

// A tile that fades out is too far off for its shops and its modelled windows to need their interiors.
@fragment
fn fading_fragment(in: Varyings) -> @location(0) vec4u {
    let material = in.material.x;
    let has_windows = (material >= MATERIAL_WINDOWS && material <= MATERIAL_RIBBON_WINDOWS) || material == MATERIAL_BRICK_WINDOWS;
    let texel = select(pack_solid(plain_surface(in)), pack_solid(facade_surface(in)), has_windows);
    if road_opacity(in.position) <= temporal_noise(in.clip.xy) {
        discard;
    }
    return texel;
}
