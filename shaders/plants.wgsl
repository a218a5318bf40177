// The models of near plants and rocks.
// Uses: plant

const MOSS = vec3f(0.055, 0.08, 0.022);
const LICHEN = vec3f(0.3, 0.3, 0.22);

struct ModelVertex {
    @location(4) position: vec3f,
    @location(5) uv: vec2f,
    @location(6) normal: vec4f,
    @location(7) face: vec4f,
    // Card, light, flutter and level.
    @location(8) traits: vec4u,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // With how far it has faded in, and its light.
    @location(2) uv: vec4f,
    // With how mossy a stone is, or how deep a spray of leaves is in metres.
    @location(3) @interpolate(flat) albedo: vec4f,
    // Card and species.
    @location(4) @interpolate(flat) ids: vec2u,
    // With the shares of the sun and of the sky that the wood lets through.
    @location(5) glow: vec4f,
    @location(6) clearness: vec4f,
}

fn posed(plant: Plant, stand: Standing, vertex: ModelVertex) -> vec3f {
    var offset = vec3f(turned(vertex.position.xy, stand.turn), vertex.position.z) * stand.scale.xxy;
    let luck = dice(plant.form.y + plant.form.z * 256u);
    let bend = vertex.position.z * vertex.position.z * stand.scale.y;
    // No two crowns have the same outline. Impostors have neither this nor the wind, so both end with the models.
    let own = kinds[plant.form.x].leafy * saturate(2.5 - 2.5 * stand.distance_m / stand.ends_m.y);
    let strength = gust(plant.foot.xy);
    let sway = strength * (0.008 + 0.005 * sin(nursery.wind_rad * 97.0 + luck.x * TAU));
    let tremble = sin(nursery.wind_rad * vec3f(331.0, 397.0, 463.0) + dot(vertex.position, vec3f(31.0, 43.0, 23.0)));
    offset += own * (vec3f(DOWNWIND * sway * bend, 0.0)
        + tremble * (f32(vertex.traits.z) / 255.0 * strength * min(0.012 * stand.scale.y, 0.06)));
    return stand.foot + offset;
}

@vertex
fn vertex(plant: Plant, vertex: ModelVertex) -> Fragment {
    let stand = standing(plant);
    var presence = leaving(stand.distance_m, stand.ends_m.x);
    if vertex.traits.w == 1u {
        presence = arriving(stand.distance_m, stand.ends_m.x) * leaving(stand.distance_m, stand.ends_m.y);
    }
    if presence == 0.0 {
        return Fragment();
    }
    let position = posed(plant, stand, vertex);
    if any(vertex.face.xyz != vec3f(0.0)) {
        // Edge on, a card would be a streak.
        let face = vec3f(turned(vertex.face.xy, stand.turn), vertex.face.z);
        presence *= smoothstep(0.08, 0.26, abs(dot(face, normalize(position))));
    }
    let veil = veil_at(position);
    let open = under_canopy(plant, vertex.position.z, stand.distance_m);
    return Fragment(
        frame.clip_from_near * vec4f(position, 1.0),
        position,
        vec3f(turned(vertex.normal.xy, stand.turn), vertex.normal.z),
        vec4f(vertex.uv, presence, f32(vertex.traits.y) / 255.0),
        vec4f(plant_albedo(plant), mix(stand.scale.x * 0.07, (1.0 - plant.tint.x) * (0.25 + plant.tint.z), kinds[plant.form.x].stony)),
        vec2u(vertex.traits.x, plant.form.x),
        vec4f(veil.glow, open.x),
        vec4f(veil.clearness, open.y),
    );
}

// The ways in which u and v grow along a surface.
fn tangents(position: vec3f, uv: vec2f) -> mat2x3f {
    let across = dpdx(uv);
    let down = dpdy(uv);
    let side = sign(across.x * down.y - across.y * down.x);
    let along_u = dpdx(position) * down.y - dpdy(position) * across.y;
    let along_v = dpdy(position) * across.x - dpdx(position) * down.x;
    let lengths = side * inverseSqrt(vec2f(dot(along_u, along_u), dot(along_v, along_v)) + 1e-24);
    return mat2x3f(along_u * lengths.x, along_v * lengths.y);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let texel = textureSampleBias(cards, card_sampler, in.uv.xy, in.ids.x, -0.6 * nursery.multisampled);
    let covered = coverage(texel.a, in.uv.z, in.clip.xy);
    let frame_of_card = tangents(in.position, in.uv.xy);
    let footprint = vec4f(dpdx(in.uv.xy), dpdy(in.uv.xy));
    if covered < LEAST_COVERAGE {
        discard;
    }
    let kind = kinds[in.ids.y];
    var surface = texel.xyz * 2.0 - 1.0;
    var albedo = select(kind.bark, in.albedo.rgb, surface.z > 0.0);
    if QUALITY > LOW && kind.stony > 0.0 {
        let grain = textureSampleGrad(cards, card_sampler, in.uv.yx * 5.0, in.ids.x, footprint.yx * 5.0, footprint.wz * 5.0).xyz * 2.0 - 1.0;
        let damp = in.albedo.w;
        albedo = mix(albedo, LICHEN, smoothstep(0.8, 0.86, grain.z * 0.55 + surface.z * 0.45) * min(damp * 2.0, 0.6));
        albedo = mix(albedo, MOSS, smoothstep(0.0, 0.2, damp * in.normal.z + 0.3 - surface.z * 0.7 - grain.z * 0.3) * 0.8);
        surface = vec3f(surface.xy + grain.yx * 0.6, surface.z * (0.5 + 0.7 * grain.z));
    }
    let normal = normalize(normalize(in.normal) + frame_of_card * surface.xy * 1.2);
    let leafy = kind.leafy * f32(surface.z > 0.0);
    // Each leaf looks for the sun from a place of its own near its card, or shadows would show the cards' shapes.
    let astray = (frame_of_card * surface.xy * 2.0 + frame.sun * (0.3 + 1.3 * surface.z)) * leafy * in.albedo.w;
    let sun_share = sunshine(in.position + astray, mix(normalize(in.normal), frame.sun * 2.0, leafy));
    let radiance = plant_radiance(albedo, in.position, normal, abs(surface.z) * in.uv.w, leafy, vec2f(sun_share * in.glow.w, in.clearness.w));
    return vec4f(to_screen(radiance * in.clearness.rgb + in.glow.rgb, in.clip.xy).rgb, covered);
}

struct Caster {
    @builtin(position) clip: vec4f,
    // With how far it has faded in.
    @location(0) uv: vec3f,
    @location(1) @interpolate(flat) card: u32,
}

@vertex
fn cast_shadow(plant: Plant, vertex: ModelVertex) -> Caster {
    let stand = standing(plant);
    let presence = select(leaving(stand.distance_m, stand.ends_m.x), arriving(stand.distance_m, stand.ends_m.x), vertex.traits.w == 1u);
    if presence == 0.0 {
        return Caster();
    }
    return Caster(cascade_from_near * vec4f(posed(plant, stand, vertex), 1.0), vec3f(vertex.uv, presence), vertex.traits.x);
}

@fragment
fn cut_shadow(in: Caster) {
    if textureSample(cards, card_sampler, in.uv.xy, in.card).a < 0.5 || in.uv.z <= pixel_noise(in.clip.xy) {
        discard;
    }
}
