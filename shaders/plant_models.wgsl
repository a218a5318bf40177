// The 3D models of near plants and rocks.
// Uses: plant

const MOSS_ALBEDO = vec3f(0.055, 0.08, 0.022);
const LICHEN_ALBEDO = vec3f(0.3, 0.3, 0.22);

struct PlantVertex {
    @location(4) position: vec3f,
    @location(5) uv: vec2f,
    @location(6) normal: vec4f,
    // The true normal of a leaf card, by which the card fades when it is seen edge on. It is zero on a solid part.
    @location(7) card_normal: vec4f,
    // The card's texture layer (x), the baked light (y), how much the vertex flutters (z), and the level of detail (w).
    @location(8) attributes: vec4u,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // The texture coordinates (xy), the weight of this level of detail (z) and the baked light (w).
    @location(2) uv: vec4f,
    // The albedo (rgb). On a rock w is its mossiness, and on a plant w is the depth of a spray of leaves in metres.
    @location(3) @interpolate(flat) albedo: vec4f,
    // The card's texture layer (x) and the species (y).
    @location(4) @interpolate(flat) ids: vec2u,
    // The fractions of the sun (x) and of the sky (y) that the canopy lets through.
    @location(5) canopy: vec2f,
}

fn posed_position(plant: PlantInstance, placed: PlacedPlant, vertex: PlantVertex) -> vec3f {
    var offset = vec3f(rotate_2d(vertex.position.xy, placed.rotation), vertex.position.z) * placed.scale.xxy;
    let random = random4(plant.traits.y + plant.traits.z * 256u);
    let bend = vertex.position.z * vertex.position.z * placed.scale.y;
    // Impostors do not move in the wind, so the wind fades out before the models end.
    let wind_weight =
        species_table[plant.traits.x].is_leafy * saturate(2.5 - 2.5 * placed.distance_m / placed.lod_ends_m.y);
    let strength = gust_strength(plant.base.xy);
    let sway = strength * (0.008 + 0.005 * sin(foliage.wind_phase_rad * 97.0 + random.x * TAU));
    let tremble =
        sin(foliage.wind_phase_rad * vec3f(331.0, 397.0, 463.0) + dot(vertex.position, vec3f(31.0, 43.0, 23.0)));
    offset += wind_weight
        * (vec3f(DOWNWIND * sway * bend, 0.0)
            + tremble * (f32(vertex.attributes.z) / 255.0 * strength * min(0.012 * placed.scale.y, 0.06)));
    return placed.base + offset;
}

@vertex
fn vertex(plant: PlantInstance, vertex: PlantVertex) -> Varyings {
    let placed = place_plant(plant);
    var lod_weight = lod_fade_out(placed.distance_m, placed.lod_ends_m.x);
    if vertex.attributes.w == 1u {
        lod_weight =
            lod_fade_in(placed.distance_m, placed.lod_ends_m.x) * lod_fade_out(placed.distance_m, placed.lod_ends_m.y);
    }
    if lod_weight == 0.0 {
        return Varyings();
    }
    let position = posed_position(plant, placed, vertex);
    if any(vertex.card_normal.xyz != vec3f(0.0)) {
        // A card fades as it turns edge on, where it would show as a streak.
        let card_normal = vec3f(rotate_2d(vertex.card_normal.xy, placed.rotation), vertex.card_normal.z);
        lod_weight *= smoothstep(0.08, 0.26, abs(dot(card_normal, normalize(position))));
    }
    return Varyings(
        frame.clip_from_world * vec4f(position, 1.0),
        position,
        vec3f(rotate_2d(vertex.normal.xy, placed.rotation), vertex.normal.z),
        vec4f(vertex.uv, lod_weight, f32(vertex.attributes.y) / 255.0),
        vec4f(
            plant_albedo(plant),
            mix(
                placed.scale.x * 0.07,
                (1.0 - plant.tint.x) * (0.25 + plant.tint.z),
                species_table[plant.traits.x].is_rock,
            ),
        ),
        vec2u(vertex.attributes.x, plant.traits.x),
        canopy_visibility(plant, vertex.position.z, placed.distance_m),
    );
}

// The unit tangents along which u and v increase, from screen-space derivatives.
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
fn fragment(in: Varyings) -> @location(0) vec4u {
    let texel =
        textureSampleBias(card_textures, card_sampler, in.uv.xy, in.ids.x, select(frame.mip_bias, 0.0, QUALITY == LOW));
    let tangent_frame = tangents(in.position, in.uv.xy);
    let footprint = vec4f(dpdx(in.uv.xy), dpdy(in.uv.xy));
    if !is_covered(texel.a, in.uv.z, in.clip.xy) {
        discard;
    }
    let species = species_table[in.ids.y];
    var surface = texel.xyz * 2.0 - 1.0;
    var albedo = select(species.bark_albedo, in.albedo.rgb, surface.z > 0.0);
    if QUALITY > LOW && species.is_rock > 0.0 {
        let grain = textureSampleGrad(
            card_textures, card_sampler, in.uv.yx * 5.0, in.ids.x, footprint.yx * 5.0, footprint.wz * 5.0,
        ).xyz
            * 2.0
            - 1.0;
        let damp = in.albedo.w;
        albedo =
            mix(albedo, LICHEN_ALBEDO, smoothstep(0.8, 0.86, grain.z * 0.55 + surface.z * 0.45) * min(damp * 2.0, 0.6));
        albedo = mix(
            albedo, MOSS_ALBEDO, smoothstep(0.0, 0.2, damp * in.normal.z + 0.3 - surface.z * 0.7 - grain.z * 0.3) * 0.8,
        );
        surface = vec3f(surface.xy + grain.yx * 0.6, surface.z * (0.5 + 0.7 * grain.z));
    }
    let normal = normalize(in.normal) + tangent_frame * surface.xy * 1.2;
    let leafy = species.is_leafy * f32(surface.z > 0.0);
    // Each leaf samples the shadow maps at its own offset from its card, or the shadows would show the cards' shapes.
    let shadow_offset =
        (tangent_frame * surface.xy * 2.0 + frame.light_direction * (0.3 + 1.3 * surface.z)) * leafy * in.albedo.w;
    return pack_plant(PlantSurface(albedo, normal, abs(surface.z) * in.uv.w, in.canopy, leafy, shadow_offset));
}

struct ShadowVaryings {
    @builtin(position) clip: vec4f,
    // The texture coordinates (xy) and the weight of this level of detail (z).
    @location(0) uv: vec3f,
    @location(1) @interpolate(flat) card: u32,
}

@vertex
fn shadow_vertex(plant: PlantInstance, vertex: PlantVertex) -> ShadowVaryings {
    let placed = place_plant(plant);
    let lod_weight = select(
        lod_fade_out(placed.distance_m, placed.lod_ends_m.x),
        lod_fade_in(placed.distance_m, placed.lod_ends_m.x),
        vertex.attributes.w == 1u,
    );
    if lod_weight == 0.0 {
        return ShadowVaryings();
    }
    return ShadowVaryings(
        cascade_from_world * vec4f(posed_position(plant, placed, vertex), 1.0),
        vec3f(vertex.uv, lod_weight),
        vertex.attributes.x,
    );
}

@fragment
fn shadow_fragment(in: ShadowVaryings) {
    if textureSample(card_textures, card_sampler, in.uv.xy, in.card).a < 0.5 || in.uv.z <= pixel_noise(in.clip.xy) {
        discard;
    }
}
