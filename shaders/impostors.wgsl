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
    // The position on the quad, before it is pulled toward the camera.
    @location(0) position: vec3f,
    // The position in the image (xy), and the fractions of the sun (z) and of the sky (w) that the canopy lets through.
    @location(1) uv: vec4f,
    // The albedo (rgb) and the fractional index of the baked image (w).
    @location(2) @interpolate(flat) albedo: vec4f,
    // How far the impostor has faded in (x), how far the crown bulges from the quad in metres (y), and the share of its
    // distance at which the quad is drawn (z).
    @location(3) @interpolate(flat) shape: vec3f,
    // The quad's horizontal axis (xy) and the plant's rotation (zw).
    @location(4) @interpolate(flat) right: vec4f,
    @location(5) @interpolate(flat) up: vec3f,
    @location(6) @interpolate(flat) species: u32,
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
    // From above, only the top of a tree shows.
    let up = mix(quad.uv.y * 0.5 + 0.5, 0.75, quad.view / OVERHEAD_VIEW);
    // The quad is drawn as near as the front of the crown, so that a slope does not cut it off.
    let pull = 1.0 - min(bulge_m / placed.distance_m, 0.5);
    return Varyings(
        frame.clip_from_world * vec4f(quad.position * pull, 1.0),
        quad.position,
        vec4f(quad.uv, canopy_visibility(plant, up, placed.distance_m)),
        vec4f(plant_albedo(plant), quad.view),
        vec3f(lod_weight, bulge_m, pull),
        vec4f(quad.right.xy, placed.rotation),
        quad.up,
        plant.traits.x,
    );
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4u {
    let view = in.albedo.w;
    // The two nearest images are blended by dithering, which anti-aliasing averages.
    let is_upper = smoothstep(0.25, 0.75, fract(view)) > select(temporal_noise(in.clip.yx), 0.5, QUALITY == LOW);
    // The overhead image keeps the plant's own rotation, or trees would spin as the camera passed over them.
    var plant_from_quad = mat2x2f(1.0, 0.0, 0.0, 1.0);
    if is_upper && view > OVERHEAD_VIEW - 1.0 {
        let inverse_rotation = in.right.zw * vec2f(1.0, -1.0);
        plant_from_quad =
            mat2x2f(rotate_2d(in.right.xy, inverse_rotation), rotate_2d(normalize(in.up.xy), inverse_rotation));
    }
    let uv = plant_from_quad * in.uv.xy * 0.5 + 0.5;
    let longer_side = max(length(dpdx(in.uv.xy)), length(dpdy(in.uv.xy))) * 0.5;
    let mip_level = log2(longer_side * f32(textureDimensions(impostor_textures).x))
        + select(frame.mip_bias + 0.5, 0.0, QUALITY == LOW);
    let layer = in.species * VIEWS_PER_SPECIES + u32(view) + u32(is_upper);
    // A texel holds the normal (xy), the tone, which is positive on leaves and negative on bark (z), and alpha (w).
    let stored = textureSampleLevel(impostor_textures, impostor_sampler, uv, layer, mip_level);
    if !is_covered(stored.w, in.shape.x, in.clip.xy) {
        discard;
    }
    let texel = vec3f((stored.xy * 2.0 - 1.0) * plant_from_quad, stored.z * 2.0 - 1.0);
    let species = species_table[in.species];
    let to_viewer = -normalize(in.position);
    let outward = sqrt(saturate(1.0 - dot(texel.xy, texel.xy)));
    let normal = vec3f(in.right.xy, 0.0) * texel.x + in.up * texel.y + to_viewer * outward * 0.8;
    let on_crown = in.position + to_viewer * (outward * in.shape.y * (1.0 - 0.6 * dot(in.uv.xy, in.uv.xy)));
    let is_leaf = texel.z > 0.0;
    let albedo = select(species.bark_albedo, in.albedo.rgb, is_leaf);
    let leafy = species.is_leafy * f32(is_leaf);
    return pack_plant(PlantSurface(albedo, normal, abs(texel.z), in.uv.zw, leafy, on_crown - in.position * in.shape.z));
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
    if textureSample(impostor_textures, impostor_sampler, in.uv * 0.5 + 0.5, in.layer).w < 0.5 {
        discard;
    }
}
