// The weathered materials of the built scenery: render, brick, tiles, paving, boards, metal and hedges.
// Uses: asphalt, hash, masonry, materials

// A point of a surface, with the patterns that weather it. One planar projection serves walls, roofs and hedges alike,
// because the patterns are too faint for stretching to show.
struct WeatheredPoint {
    fine: vec3f,
    normal: vec3f,
    uv: vec2f,
    filter_width: vec2f,
    pattern: vec4f,
    stains: vec4f,
    // The texture that shows from a few metres: the grit of render and stone, or the grain of a board.
    grain: vec4f,
}

fn weathered_point(position: vec3f, normal: vec3f, material: u32) -> WeatheredPoint {
    let fine = position + frame.camera_fine;
    // The face's own normal chooses the projection, so that it never changes within a triangle.
    let face = abs(cross(dpdx(position), dpdy(position)));
    let is_wall = face.z < 0.6 * length(face);
    let uv = select(fine.xy, vec2f(select(fine.x, fine.y, face.x > 1.07 * face.y), fine.z), is_wall);
    // Rain stains walls in vertical streaks, and flat roofs in patches.
    var stains = vec4f(0.0);
    var grain = vec4f(0.0);
    if QUALITY > LOW {
        grain = sample_ground_patterns(uv * select(vec2f(96.0), vec2f(256.0, 12.0), material == MATERIAL_BOARDS) / FINE_PERIOD_M);
        stains = sample_ground_patterns(uv * select(vec2f(5.0), vec2f(17.0, 2.0), is_wall) / FINE_PERIOD_M);
    }
    return WeatheredPoint(fine, normal, uv, max(fwidth(uv), vec2f(1e-4)), sample_ground_patterns(uv * (20.0 / FINE_PERIOD_M)), stains, grain);
}

fn weathered_albedo(albedo: vec3f, at: WeatheredPoint) -> vec3f {
    let stained = albedo * (0.9 + at.pattern.a * 0.3 + at.pattern.r * 0.14 + at.pattern.b * 0.12 + at.stains.a * 0.32 + at.stains.g * 0.2 + at.grain.b * 0.22 + at.grain.r * 0.16 + at.grain.a * 0.12);
    // Soot and algae gather in patches, and take the colour out of what they cover.
    let grime = smoothstep(0.04, 0.24, at.stains.r * 0.55 + at.pattern.a * 0.7 - at.stains.a * 0.25);
    return mix(stained, luminance(stained) * vec3f(0.66, 0.64, 0.56), 0.32 * grime);
}

const BRICKS_PER_M = vec2f(4.5, 13.0);
const BRICK_JOINTS = vec2f(0.05, 0.15);

// `bond` is the share of the pixel that is joint, and the brick's own shade.
fn brick_albedo(albedo: vec3f, bond: vec2f) -> vec3f {
    return mix(albedo * (0.9 + 0.6 * bond.y), vec3f(0.27, 0.255, 0.23), bond.x * 0.8);
}

// The tilt (xyz) and the brightness (w) of the uppermost leaf at a point of a hedge. Three layers of leaves, each on a
// grid of its own, lie over a dark inside. As the leaves get smaller than a pixel, the pattern fades to that of their
// `sprigs`, which is noise round zero.
fn hedge_leaves(position_m: vec2f, filter_width_m: vec2f, sprigs: vec4f) -> vec4f {
    const LEAVES_PER_M = 20.0;
    // A face that is seen aslant keeps its leaves, since they stick out of it.
    let strength = saturate(1.5 - sqrt(filter_width_m.x * filter_width_m.y) * LEAVES_PER_M * 1.6);
    var leaf = vec4f(0.0, 0.0, 0.0, 0.22);
    for (var layer = 0u; layer < 3u && strength > 0.0; layer++) {
        let grid = rotate_2d(position_m, vec2f(cos(f32(layer) * 1.1), sin(f32(layer) * 1.1))) * LEAVES_PER_M;
        let cell = bitcast<vec2u>(vec2i(floor(grid)));
        let random = unpack4x8unorm(strong_hash_u32(cell.x * 7919u + cell.y * 104729u + layer)) - 0.5;
        let local = rotate_2d(fract(grid) - 0.5 - random.xy * 0.15, normalize(random.zw + 1e-3));
        if abs(local.y) < 0.31 - 1.35 * local.x * local.x {
            leaf = vec4f(random.wxy * 1.5, (0.75 + 0.35 * f32(layer)) * (1.0 + random.z * 0.6 + local.x * 0.5));
        }
    }
    return mix(vec4f(sprigs.gbr * 2.5, clamp(0.92 + sprigs.g * 2.6 + sprigs.r * 1.8, 0.25, 1.7)), leaf, strength);
}

// The surface of any material that has no room behind it.
fn solid_surface(colour: vec3f, material: u32, position: vec3f, at: WeatheredPoint) -> SolidSurface {
    let normal = at.normal;
    let along_eaves = normalize(vec2f(-normal.y, normal.x) + 1e-6);
    // The materials that are laid in courses share one evaluation of the bond.
    var place = at.uv;
    var width = at.filter_width;
    var per_m = BRICKS_PER_M;
    var joints = BRICK_JOINTS;
    switch material {
        case MATERIAL_ROOFING: {
            place = vec2f(dot(at.fine.xy, along_eaves), at.fine.z);
            width = max(width.x, width.y) * vec2f(1.0, select(length(normal.xy) / max(normal.z, 0.6), 1.0, normal.z < 0.6));
            per_m = vec2f(4.0, 3.0 / max(length(normal.xy), 0.2));
            joints = vec2f(0.1, 0.2);
        }
        case MATERIAL_PAVING: {
            per_m = vec2f(4.0, 6.0);
            joints = vec2f(0.04, 0.06);
        }
        case MATERIAL_BOARDS: {
            per_m = vec2f(7.0, 0.0);
            joints = vec2f(0.09, 0.0);
        }
        case MATERIAL_LOUVRES: {
            per_m = vec2f(0.0, 16.0);
            joints = vec2f(0.0, 0.35);
        }
        default: {}
    }
    let units = place * per_m;
    let bond = running_bond(units, joints, max(width * per_m, vec2f(1e-3)));
    var surface = matt_surface(MODEL_SOLID, weathered_albedo(colour, at), normal);
    switch material {
        case MATERIAL_LAMPLIT, MATERIAL_HEAD_LAMP: {
            surface.albedo = vec3f(0.0);
            surface.emission = colour * select(1.25 + at.pattern.a * 0.35, 9.0, material == MATERIAL_HEAD_LAMP);
        }
        case MATERIAL_SIGN: {
            surface.albedo = colour;
            surface.emission = colour * (2.2 * frame.night);
        }
        case MATERIAL_METAL: {
            // Galvanised and painted steel is too rough to show an image, so its reflection only lightens it.
            surface.albedo = mix(surface.albedo, vec3f(0.8), 0.35 * coat_reflectance(position, normal, 0.04));
            surface.highlight = 1.0;
        }
        case MATERIAL_ROOFING: {
            // The courses are level, and each tile is a shallow roll whose lower edge stands on the course below.
            let laid = bond * step(normal.z, 0.99);
            let roll = sin(6.2832 * (units.x + 0.5 * floor(units.y))) * saturate(1.0 - 10.0 * width.x) * step(normal.z, 0.99);
            let moss = smoothstep(0.04, 0.22, at.stains.r + at.pattern.r * 0.4 + 0.05 * normal.y);
            surface.normal = normal + vec3f(along_eaves * (0.3 * roll), 0.0);
            surface.albedo *= (1.02 + at.pattern.g * 0.3 + at.stains.a * 0.5 + 0.4 * laid.y) * (1.0 - 0.5 * laid.x);
            surface.albedo = mix(surface.albedo, vec3f(0.075, 0.075, 0.05), 0.45 * moss);
        }
        case MATERIAL_BRICK: {
            surface.albedo = brick_albedo(surface.albedo, bond);
        }
        case MATERIAL_PAVING: {
            surface.albedo *= mix(vec3f(0.95 + 0.38 * bond.y + at.pattern.a * 0.4), mix(vec3f(0.45), vec3f(0.3, 0.36, 0.2), ramp(-0.05, 0.1, at.stains.r)), bond.x);
        }
        case MATERIAL_ASPHALT: {
            let oil = smoothstep(0.14, 0.3, at.pattern.a + at.pattern.r * 0.3);
            surface.albedo *= (1.0 + at.grain.b * 0.9) * (1.0 - 0.22 * oil)
                * open_repair_tone(at.uv, max(width.x, width.y));
        }
        case MATERIAL_BOARDS: {
            // Timber goes grey as it weathers, each board in its own time.
            let bleached = saturate(0.25 + bond.y * 0.6 + at.grain.a * 1.2 + at.stains.a);
            surface.albedo = mix(surface.albedo, vec3f(luminance(surface.albedo) * 1.5 + 0.01), 0.45 * bleached)
                * ((1.0 + 0.5 * bond.y + at.grain.r * 0.9 + at.grain.g * 0.5) * (1.0 - 0.75 * bond.x));
        }
        case MATERIAL_LOUVRES: {
            surface.albedo *= 1.0 - 0.7 * bond.x;
        }
        case MATERIAL_FOLIAGE: {
            let leaf = hedge_leaves(at.uv, width, at.grain);
            let albedo = colour * (0.72 + at.pattern.g * 0.7 + at.pattern.a * 0.4) * mix(vec3f(1.0), vec3f(1.12, 1.0, 0.8), leaf.y) * leaf.w;
            surface = matt_surface(MODEL_HEDGE, albedo, normal + at.pattern.grb * vec3f(1.4, 1.4, 0.6) + leaf.xyz);
        }
        default: {}
    }
    return surface;
}
