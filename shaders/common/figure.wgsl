// The figure that walkers and the occupants of vehicles share: its joints, its build and its surface.
// Uses: materials, person_surface

// The limbs have the numbers of src/render/person_model.rs.
const LIMB_TRUNK = 0u;
const LIMB_LEG = 1u;
const LIMB_ARM = 2u;
const LIMB_HEAD = 3u;
// The x and the height of each joint in the standing figure.
const ANKLE = vec2f(-0.01, 0.08);
const KNEE = vec2f(0.005, 0.49);
const HIP = vec2f(0.0, 0.9);
const ELBOW = vec2f(-0.018, 1.1);
const SHOULDER = vec2f(-0.01, 1.39);
const NECK = vec2f(-0.01, 1.5);

struct PosedPoint {
    position: vec3f,
    normal: vec3f,
}

struct FigureSurface {
    albedo: vec3f,
    normal: vec3f,
    // Whether the point lies beyond the end of a lock of hair.
    is_cut: bool,
}

fn limb_of(vertex: MeshVertex) -> u32 {
    return u32(round(vertex.normal.w * 127.0));
}

// The palette entry, the person's seed, the limb and the accessory. `tags` are the vertex's accessory and its side.
fn figure_identity(vertex: MeshVertex, tags: vec2i, seed: u32) -> vec4u {
    return vec4u(vertex.surface.a, seed, limb_of(vertex), u32(tags.x));
}

// Swings what hangs below a joint forward by an angle. The bend fades in across the joint, so the limb stays whole.
fn bend(point: PosedPoint, rest_z: f32, joint: vec2f, angle: f32) -> PosedPoint {
    let turned = angle * (1.0 - smoothstep(joint.y - 0.06, joint.y + 0.05, rest_z));
    let rotation = vec2f(cos(turned), sin(turned));
    let position = joint + rotate_2d(point.position.xz - joint, rotation);
    let normal = rotate_2d(point.normal.xz, rotation);
    return PosedPoint(vec3f(position.x, point.position.y, position.y), vec3f(normal.x, point.normal.y, normal.y));
}

// Gives a vertex of the standing figure a person's build, and fits it to that person's clothes.
fn fitted(vertex: MeshVertex, tags: vec2i, seed: u32) -> vec3f {
    let limb = limb_of(vertex);
    let entry = vertex.surface.a;
    let z = vertex.position.z;
    let slight = f32(is_slight(seed));
    var at = vertex.position;
    if limb == LIMB_HEAD {
        // Heads differ in width and in the taper of the jaw.
        let jaw = 1.0 + (0.16 * trait_of(seed, 28u) - 0.04 - 0.08 * slight) * bell((z - 1.535) / 0.04);
        let scale = vec3f(1.04, (1.02 + 0.09 * trait_of(seed, 29u)) * jaw, 1.06 + 0.04 * slight);
        return (at - vec3f(0.0, 0.0, 1.7)) * scale + vec3f(0.012, 0.0, 1.694);
    }
    if limb == LIMB_TRUNK && entry == PALETTE_TOP {
        // A slight figure has a waist and a bust, and a heavy one a belly.
        at.y *= 1.0 - 0.1 * slight * bell((z - 1.1) / 0.1);
        at.x += saturate(at.x * 12.0) * (0.028 * slight * bell((z - 1.26) / 0.06) + 0.06 * pow(trait_of(seed, 14u), 3.0) * bell((z - 1.06) / 0.13));
    }
    // The limbs are modelled in loose cloth, so bare ones and those in tight trousers are thinner, most of all at the joints.
    let has_skirt = has_accessory(seed, ACCESSORY_SKIRT);
    var thinning_m = 0.0;
    if limb == LIMB_LEG && entry != PALETTE_SHOE {
        let tightness = select(slight * trait_of(seed, 30u), 1.0, has_skirt);
        thinning_m = tightness * (0.023 - 0.016 * bell((z - 0.34) / 0.12)) * ramp(0.8, 0.45, z);
    } else if entry == PALETTE_FOREARM && has_short_sleeves(seed) {
        thinning_m = 0.004 * saturate((z - 0.87) * 6.0);
    }
    at -= vertex.normal.xyz * thinning_m;
    // Whatever a coat or a skirt covers is drawn in, so that it never swings out through the cloth.
    let is_covered = entry == PALETTE_TROUSERS && tags.x == 0 && z > 0.7 && (has_skirt || has_accessory(seed, ACCESSORY_COAT));
    return at * select(vec3f(1.0), vec3f(0.5, 0.8, 1.0), is_covered);
}

// `at_rest` is the position in the standing figure, and `colour` is that of the palette entry.
fn figure_surface(at_rest: vec3f, normal: vec3f, colour: vec3f, identity: vec4u) -> FigureSurface {
    let entry = identity.x;
    // Hair lies in long strands, and cloth in shorter folds.
    let stretch = select(vec2f(0.45, 0.27), vec2f(1.6, 0.15), entry == PALETTE_HAIR);
    let folds = sample_ground_patterns(vec2f(at_rest.x + at_rest.y, at_rest.z) * stretch) * f32(!is_bare(identity.y, entry));
    let filter_width_m = max(length(fwidth(at_rest)), 1e-4);
    // Long hair ends in locks of uneven length.
    let lock = sin(at_rest.y * 170.0 + 2.0 * sin(at_rest.y * 430.0)) * saturate(1.5 - filter_width_m * 150.0);
    let is_cut = identity.w == ACCESSORY_LONG_HAIR && at_rest.z < 1.375 + 0.1 * trait_of(identity.y, 31u) + 0.016 * lock;
    let point = FigurePoint(at_rest, filter_width_m, identity.y);
    var detail = FigureDetail(colour * (1.0 + folds.a * 0.35), 0.0);
    if identity.z == LIMB_HEAD && entry == PALETTE_SKIN {
        detail.albedo = face_albedo(colour, point);
    } else if entry >= PALETTE_TOP && entry <= PALETTE_SHOE {
        detail = garment_detail(detail.albedo, entry, identity.z == LIMB_ARM, identity.w, point);
    } else if entry == PALETTE_HAIR {
        // Hair has a band of sheen where it curves over toward the sky.
        let sheen = 0.035 * bell((normal.z - 0.5) / 0.22);
        detail.albedo = (detail.albedo + sheen * hair_shade(point)) * hair_shade(point);
    }
    let albedo = detail.albedo * self_shade(entry, identity.z == LIMB_TRUNK, identity.z == LIMB_LEG, point);
    return FigureSurface(albedo, normalize(normalize(normal) + folds.rgb * 0.25 + vec3f(0.0, 0.0, detail.crease)), is_cut);
}
