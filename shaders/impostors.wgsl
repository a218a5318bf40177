// Distant plants as impostors. An impostor is a quad that faces the camera, or the key light in a shadow map, and
// blends the two baked images whose viewing angles are nearest.
// Uses: plant

// The number of baked images of each species, which look down at 0, 30, 60 and 90 degrees. src/scenery has the same
// number.
const VIEWS_PER_SPECIES = 4u;
const OVERHEAD_VIEW = 3.0;

struct Billboard {
    position: vec3f,
    // The position in the image, from -1 to 1. The image is mirrored for half of the plants.
    uv: vec2f,
    right: vec3f,
    up: vec3f,
    // The fractional index of the baked image, from 0 for a level view to OVERHEAD_VIEW.
    view: f32,
}

fn plant_centre(plant: PlantInstance, placed: PlacedPlant) -> vec3f {
    return placed.base + vec3f(0.0, 0.0, species_table[plant.traits.x].centre_height * placed.scale.y);
}

fn billboard(plant: PlantInstance, placed: PlacedPlant, corner: u32, to_viewer: vec3f) -> Billboard {
    let species = species_table[plant.traits.x];
    let horizontal = normalize(to_viewer.xy + vec2f(1e-6, 0.0));
    // An impostor that is seen from below stays upright.
    let rise = saturate(to_viewer.z);
    let up = vec3f(-horizontal * rise, sqrt(1.0 - rise * rise));
    let right = vec3f(-horizontal.y, horizontal.x, 0.0) * (f32(plant.traits.y & 1u) * 2.0 - 1.0);
    let view = min(asin(rise) * (OVERHEAD_VIEW * 4.0 / TAU), OVERHEAD_VIEW - 0.001);
    let half_height =
        mix(species.impostor_half_heights[u32(view)], species.impostor_half_heights[u32(view) + 1u], fract(view));
    let uv = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
    let half_size = vec2f(
        species.impostor_half_width * placed.scale.x, half_height * mix(placed.scale.y, placed.scale.x, rise * rise),
    );
    return Billboard(
        plant_centre(plant, placed) + right * uv.x * half_size.x + up * uv.y * half_size.y, uv, right, up, view,
    );
}

struct Varyings {
    @builtin(position) clip: vec4f,
    // The position (xyz). At low quality, w is the sun's visibility.
    @location(0) position: vec4f,
    // The position in the image (xy), and the fractions of the sun (z) and of the sky (w) that the canopy lets through.
    @location(1) uv: vec4f,
    // The albedo (rgb) and the fractional index of the baked image (w).
    @location(2) @interpolate(flat) albedo: vec4f,
    // The light that the haze adds (rgb), and how far the impostor has faded in (w).
    @location(3) @interpolate(flat) inscatter: vec4f,
    // The transmittance of the haze (rgb), and how far the crown bulges from the quad in metres (w).
    @location(4) @interpolate(flat) transmittance: vec4f,
    // The quad's horizontal axis (xy) and the plant's rotation (zw).
    @location(5) @interpolate(flat) right: vec4f,
    @location(6) @interpolate(flat) up: vec3f,
    @location(7) @interpolate(flat) species: u32,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32, plant: PlantInstance) -> Varyings {
    let placed = place_plant(plant);
    let lod_weight = lod_fade_in(placed.distance_m, placed.lod_ends_m.y);
    if lod_weight * placed.scale.y == 0.0 {
        return Varyings();
    }
    let species = species_table[plant.traits.x];
    let centre = plant_centre(plant, placed);
    let quad = billboard(plant, placed, corner, -normalize(centre));
    let bulge_m = species.impostor_half_width * placed.scale.x * 0.7;
    let haze = haze_at(centre);
    // From above, only the top of a tree shows.
    let up = mix(quad.uv.y * 0.5 + 0.5, 0.75, quad.view / OVERHEAD_VIEW);
    var sun_visibility = 1.0;
    if QUALITY == LOW {
        sun_visibility = sun_visibility_at(centre + frame.light_direction * bulge_m, frame.light_direction);
    }
    return Varyings(
        // The quad is drawn as near as the front of the crown, so that a slope does not cut it off.
        frame.clip_from_world * vec4f(quad.position * (1.0 - min(bulge_m / placed.distance_m, 0.5)), 1.0),
        vec4f(quad.position, sun_visibility),
        vec4f(quad.uv, canopy_visibility(plant, up, placed.distance_m)),
        vec4f(plant_albedo(plant), quad.view),
        vec4f(haze.inscatter, lod_weight),
        vec4f(haze.transmittance, bulge_m),
        vec4f(quad.right.xy, placed.rotation),
        quad.up,
        plant.traits.x,
    );
}

// Samples a baked image: the normal (xy), the tone, which is positive on leaves and negative on bark (z), and alpha
// (w).
fn sample_impostor(uv: vec2f, layer: u32) -> vec4f {
    return textureSample(impostor_textures, impostor_sampler, uv * 0.5 + 0.5, layer) * vec4f(2.0, 2.0, 2.0, 1.0)
        - vec4f(1.0, 1.0, 1.0, 0.0);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let view = in.albedo.w;
    let first = in.species * VIEWS_PER_SPECIES;
    var texel: vec4f;
    if QUALITY == LOW {
        texel = sample_impostor(in.uv.xy, first + u32(view + 0.5));
    } else {
        // The overhead image keeps the plant's own rotation, or trees would spin as the camera passed over them.
        var plant_from_quad = mat2x2f(1.0, 0.0, 0.0, 1.0);
        if view > OVERHEAD_VIEW - 1.0 {
            let inverse_rotation = in.right.zw * vec2f(1.0, -1.0);
            plant_from_quad =
                mat2x2f(rotate_2d(in.right.xy, inverse_rotation), rotate_2d(normalize(in.up.xy), inverse_rotation));
        }
        let lower = sample_impostor(in.uv.xy, first + u32(view));
        let upper = sample_impostor(plant_from_quad * in.uv.xy, first + u32(view) + 1u);
        let blend = smoothstep(0.25, 0.75, fract(view));
        texel = mix(lower, vec4f(upper.xy * plant_from_quad, upper.zw), blend);
        // The tones of leaf and bark have opposite signs, so their magnitudes are blended, or they would cancel to
        // black.
        texel.z = mix(abs(lower.z), abs(upper.z), blend) * sign(texel.z);
    }
    let covered = alpha_coverage(texel.w, in.inscatter.w, in.clip.xy);
    if covered < MIN_COVERAGE {
        discard;
    }
    let species = species_table[in.species];
    let to_viewer = -normalize(in.position.xyz);
    let outward = sqrt(saturate(1.0 - dot(texel.xy, texel.xy)));
    let normal = normalize(vec3f(in.right.xy, 0.0) * texel.x + in.up * texel.y + to_viewer * outward * 0.8);
    let position = in.position.xyz + to_viewer * (outward * in.transmittance.w * (1.0 - 0.6 * dot(in.uv.xy, in.uv.xy)));
    var sun_visibility = in.position.w;
    if QUALITY > LOW {
        sun_visibility = sun_visibility_at(position, frame.light_direction * 2.0);
    }
    let is_leaf = texel.z > 0.0;
    let albedo = select(species.bark_albedo, in.albedo.rgb, is_leaf);
    let radiance = plant_radiance(
        albedo, position, normal, abs(texel.z), species.is_leafy * f32(is_leaf), vec2f(sun_visibility, 1.0) * in.uv.zw,
    );
    return vec4f(tone_map(radiance * in.transmittance.rgb + in.inscatter.rgb, in.clip.xy).rgb, covered);
}

struct ShadowVaryings {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) layer: u32,
}

@vertex
fn shadow_vertex(@builtin(vertex_index) corner: u32, plant: PlantInstance) -> ShadowVaryings {
    let to_light = normalize(transpose(cascade_from_world)[2].xyz);
    let quad = billboard(plant, place_plant(plant), corner, to_light);
    return ShadowVaryings(
        cascade_from_world * vec4f(quad.position, 1.0),
        quad.uv,
        plant.traits.x * VIEWS_PER_SPECIES + u32(quad.view + 0.5),
    );
}

@fragment
fn shadow_fragment(in: ShadowVaryings) {
    if sample_impostor(in.uv, in.layer).w < 0.5 {
        discard;
    }
}
