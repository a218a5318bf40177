// Buildings, trees, bridges and signs.

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) albedo: vec3f,
    @location(3) @interpolate(flat) material: u32,
}

@vertex
fn vertex(vertex: MeshVertex, @location(8) origin: vec3f) -> Fragment {
    let position = origin + vertex.position;
    let clip = frame.clip_from_near * vec4f(position, 1.0);
    return Fragment(clip, position, vertex.normal.xyz, albedo_of(vertex), vertex.surface.a);
}

@vertex
fn cast_shadow(@location(0) position: vec3f, @location(8) origin: vec3f) -> @builtin(position) vec4f {
    return cascade_from_near * vec4f(origin + position, 1.0);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let normal = normalize(in.normal);
    let leafy = in.material == FOLIAGE;
    // One slanted projection serves walls, roofs and crowns alike: the pattern is too faint for stretching to show.
    let fine = in.position + frame.fine_eye;
    let flat = select(fine.xy, vec2f(select(fine.x, fine.y, abs(normal.x) > abs(normal.y)), fine.z), abs(normal.z) < 0.6);
    let pattern = ground_pattern(flat * (20.0 / FINE_PERIOD_M));

    let sun_share = sunshine(in.position, normal);
    var radiance: vec3f;
    if leafy {
        // Clumps of leaves face every way, and some light comes through them.
        let leaves = normalize(normal + pattern.grb * vec3f(2.6, 2.6, 1.0));
        let through = saturate(dot(leaves, frame.sun) * 0.6 + 0.4);
        radiance = in.albedo * (0.62 + pattern.g * 1.1 + pattern.a * 0.4)
            * (SUNLIGHT * through * mix(sun_share, 1.0, 0.1) + ambient(leaves) * (1.25 + 0.1 * normal.z));
    } else {
        radiance = in.albedo * (1.0 + pattern.a * 0.14 + pattern.r * 0.1) * irradiance(normal, sun_share);
        if in.material == GLASS || in.material == METAL {
            radiance = glossy(radiance, in.position, normal, sun_share, select(0.04, 0.16, in.material == GLASS));
        }
    }
    return to_screen(through_haze(radiance, in.position), in.clip.xy);
}
