// The details that are painted on a figure: its face, and the seams, collars, pockets and creases of its clothes.
// Positions are those of the standing figure, with +x forward.
// Uses: person_traits

struct FigurePoint {
    at: vec3f,
    // A pixel's size.
    width_m: f32,
    seed: u32,
}

struct FigureDetail {
    albedo: vec3f,
    // The upward tilt of the normal by a crease.
    crease: f32,
}

fn bell(x: f32) -> f32 {
    return exp(-x * x);
}

// The share of a pixel that lies where `beyond_m` is negative.
fn inside(beyond_m: f32, point: FigurePoint) -> f32 {
    return saturate(0.5 - beyond_m / point.width_m);
}

// The share of a pixel that a line covers, from the distance to the line's middle.
fn stroke(off_m: f32, half_width_m: f32, point: FigurePoint) -> f32 {
    return inside(off_m - half_width_m, point) - inside(off_m + half_width_m, point);
}

// The share of a pixel that an ellipse covers. One that is smaller than the pixel grows faint instead of shrinking.
fn ellipse(offset_m: vec2f, radii_m: vec2f, point: FigurePoint) -> f32 {
    let blurred_m = max(radii_m, vec2f(point.width_m * 0.6));
    let coverage = inside((length(offset_m / blurred_m) - 1.0) * min(blurred_m.x, blurred_m.y), point);
    return coverage * radii_m.x * radii_m.y / (blurred_m.x * blurred_m.y);
}

fn face_albedo(skin: vec3f, point: FigurePoint) -> vec3f {
    let seed = point.seed;
    let at = vec2f(abs(point.at.y), point.at.z);
    let hair = palette_colour(seed, PALETTE_HAIR);
    let slight = f32(is_slight(seed));
    var face = skin * mix(vec3f(1.0), vec3f(1.04, 0.84, 0.82), bell(length(at - vec2f(0.042, 1.578)) / 0.022));
    let has_beard = slight == 0.0 && trait_of(seed, 23u) < 0.3;
    let jaw = ramp(0.004, -0.004, at.y - 1.562 - 9.0 * at.x * at.x * smoothstep(0.03, 0.06, at.x));
    face = mix(face, hair, jaw * select(0.16 * (1.0 - slight), 0.8, has_beard));
    let eye = at - vec2f(0.031, 1.613);
    face *= 1.0 - 0.38 * bell(length((eye - vec2f(0.0, 0.002)) / vec2f(0.019, 0.012)));
    let open = ellipse(eye, vec2f(0.0125, 0.0048), point);
    face = mix(face, vec3f(0.015), ellipse(eye - vec2f(0.0, 0.0016), vec2f(0.0145, 0.0056), point) * 0.85);
    face = mix(face, vec3f(0.17, 0.16, 0.15) + 0.35 * skin, open);
    face = mix(face, vec3f(0.022, 0.016, 0.012), min(ellipse(eye - vec2f(0.0, 0.001), vec2f(0.0058), point), open));
    let brow = vec2f(eye.x, at.y - 1.633 + 9.0 * eye.x * eye.x);
    face = mix(face, hair, 0.85 * ellipse(brow, vec2f(0.02, 0.0036 - 0.001 * slight), point));
    face *= 1.0 - 0.55 * ellipse(at - vec2f(0.009, 1.5665), vec2f(0.006, 0.0028), point);
    let mouth = vec2f(at.x, at.y - 1.546 - 4.0 * at.x * at.x);
    face = mix(face, skin * vec3f(0.85, 0.5 - 0.12 * slight, 0.5), ellipse(mouth, vec2f(0.022, 0.0065 + 0.0015 * slight), point));
    face *= 1.0 - 0.65 * ellipse(mouth, vec2f(0.024, 0.0012), point);
    let glasses = trait_of(seed, 24u);
    if glasses < 0.25 {
        let lens = ellipse(eye, vec2f(0.021, 0.014), point);
        let rim = max(ellipse(eye, vec2f(0.024, 0.017), point), stroke(eye.y - 0.007, 0.002, point));
        face = mix(face, vec3f(0.012), rim * (1.0 - lens * select(0.9, 0.1, glasses < 0.08)));
    }
    // The hairline runs from the forehead down to the nape.
    let hairline_m = 1.672 - 0.075 * ramp(0.062, 0.02, point.at.x) - 0.07 * ramp(-0.01, -0.05, point.at.x);
    return mix(mix(skin, face, smoothstep(0.0, 0.03, point.at.x)), hair, smoothstep(-0.005, 0.005, at.y - hairline_m));
}

// The brightness of locks of hair, which fall away from a parting.
fn hair_shade(point: FigurePoint) -> f32 {
    let from_crown = point.at - vec3f(0.0, 0.05 * (trait_of(point.seed, 27u) - 0.5), 1.74);
    let round = atan2(from_crown.y, from_crown.x) + 0.06 * sin(point.at.z * 60.0 + from_crown.y * 30.0);
    let locks = 0.22 * sin(round * 17.0 + 2.0 * sin(round * 7.0)) * saturate(1.5 - point.width_m * 80.0);
    let strands = 0.2 * sin(round * 71.0 + 3.0 * sin(round * 23.0)) * saturate(1.5 - point.width_m * 300.0);
    let parting = stroke(from_crown.y, 0.002, point) * step(0.0, from_crown.x);
    return (0.85 + locks + strands) * (1.0 - 0.5 * parting) * (0.7 + 0.3 * smoothstep(1.45, 1.68, point.at.z));
}

// A jacket that is open over a shirt, a garment with a zip, or a plain one with a round neck.
fn top_albedo(cloth: vec3f, point: FigurePoint) -> vec3f {
    let seed = point.seed;
    let at = vec2f(abs(point.at.y), point.at.z);
    let front = step(0.02, point.at.x);
    let is_coat = has_accessory(seed, ACCESSORY_COAT);
    let cut = select(trait_of(seed, 25u), 1.0, has_short_sleeves(seed));
    let hem_m = select(0.92, 0.66, is_coat);
    var albedo = cloth * (1.0 - 0.3 * stroke(at.y - hem_m - 0.03, 0.003, point));
    if cut < 0.75 || is_coat {
        let is_open = cut < 0.4;
        let gap_m = max(0.045 * f32(is_open), (at.y - 1.3) * 0.3);
        let pocket = stroke(at.y - 1.02 - 0.5 * (at.x - 0.1), 0.004, point) * inside(abs(at.x - 0.11) - 0.035, point);
        let lapel = stroke(at.x - gap_m - min(0.25 * (at.y - 1.16), 0.04), 0.003, point) * step(1.16, at.y);
        albedo *= 1.0 - 0.55 * front * max(max(pocket, lapel), stroke(at.x, 0.004, point));
        let shirt = mix(palette_colour(seed, PALETTE_BAG) * 1.4, vec3f(0.5), step(0.5, trait_of(seed, 26u)));
        let under_edge = 0.45 + 0.55 * saturate((gap_m - at.x) / 0.025);
        albedo = mix(albedo, shirt * under_edge, front * inside(at.x - gap_m, point) * step(0.93, at.y));
        albedo *= 1.0 - 0.45 * (1.0 - front) * stroke(at.y - 1.445, 0.005, point);
    }
    if has_accessory(seed, ACCESSORY_RUCKSACK) {
        let strap = stroke(at.x - 0.1 - 0.6 * pow(max(1.38 - at.y, 0.0), 1.6), 0.019, point) * step(1.1, at.y);
        albedo = mix(albedo, palette_colour(seed, PALETTE_BAG) * 0.6, strap);
    }
    let neckline_m = 1.478 - 0.035 * front * saturate(1.0 - at.x * at.x / 0.0036);
    return mix(albedo, palette_colour(seed, PALETTE_SKIN) * 0.94, inside(neckline_m - at.y, point));
}

// The share of the light that gets under a chin or a hem. The shadow maps are too coarse to show that.
fn self_shade(entry: u32, is_on_trunk: bool, is_on_leg: bool, point: FigurePoint) -> f32 {
    if is_on_trunk && entry == PALETTE_SKIN {
        return 1.0 - 0.45 * smoothstep(1.455, 1.505, point.at.z) * saturate(0.8 + point.at.x * 10.0);
    }
    let has_skirt = has_accessory(point.seed, ACCESSORY_SKIRT);
    let hem_m = select(select(0.92, 0.66, has_accessory(point.seed, ACCESSORY_COAT)), 0.54, has_skirt);
    let is_under_hem = is_on_leg || (entry == PALETTE_TROUSERS && !has_skirt);
    return 1.0 - 0.5 * f32(is_under_hem) * smoothstep(hem_m - select(0.14, 0.05, hem_m > 0.9), hem_m, point.at.z);
}

fn garment_detail(cloth: vec3f, entry: u32, is_on_arm: bool, accessory: u32, point: FigurePoint) -> FigureDetail {
    let at = point.at;
    let seed = point.seed;
    if entry == PALETTE_SHOE {
        let sole = select(cloth * 0.5, vec3f(0.4), trait_of(seed, 10u) < 0.5);
        return FigureDetail(mix(cloth, sole, inside(at.z - 0.022, point)), 0.0);
    }
    if is_bare(seed, entry) {
        return FigureDetail(palette_colour(seed, PALETTE_SKIN), 0.0);
    }
    // Cloth gathers in creases at the joints, the waist and the ankles.
    let aside_m = abs(at.y);
    let is_top = entry <= PALETTE_FOREARM;
    let gathered = select(max(bell((at.z - 0.48) / 0.08), max(bell((at.z - 0.1) / 0.09), bell((at.z - 0.82) / 0.06))), bell((at.z - select(1.02, 1.09, is_on_arm)) / 0.1), is_top);
    let wave = sin(at.z * 105.0 + 2.4 * sin(at.x * 27.0 + f32(seed & 7u)) + 1.8 * sin(at.y * 31.0 + at.z * 19.0));
    let patchy = saturate(0.4 + sin(at.x * 19.0 - at.z * 11.0) * sin(at.y * 23.0 + at.z * 7.0 + f32(seed & 3u)));
    let crease = wave * patchy * (0.12 + 0.88 * gathered) * saturate(1.3 - point.width_m * 50.0);
    var albedo = cloth * (1.0 + 0.14 * crease);
    if is_top {
        let style = trait_of(seed, 20u);
        let stripes = smoothstep(-0.4, 0.4, sin(at.z * 110.0)) + select(0.0, smoothstep(-0.4, 0.4, sin((at.x + at.y) * 110.0)), style < 0.08);
        albedo *= select(1.0, mix(0.6 + 0.5 * stripes, 0.9, saturate(point.width_m * 50.0)), style < 0.16);
        if is_on_arm {
            albedo *= 1.0 - 0.35 * stroke(at.z - 0.91, 0.004, point);
        } else {
            albedo = top_albedo(albedo, point);
        }
        // Little light gets between an arm and the body.
        albedo *= 1.0 - 0.45 * saturate(1.0 - abs(aside_m - 0.168) / 0.03) * ramp(1.36, 1.28, at.z);
    } else if accessory == ACCESSORY_SKIRT {
        albedo = cloth * (1.0 + 0.3 * sin(14.0 * atan2(at.y, at.x)) * saturate((0.92 - at.z) * 4.0));
    } else {
        // Trousers are worn paler on the thighs, have seams and back pockets, and are dark between the legs.
        let pocket = stroke(max(abs(aside_m - 0.085) - 0.05, abs(at.z - 0.86) - 0.05), 0.003, point) * step(at.x, -0.03);
        albedo *= (1.0 + 0.35 * bell((aside_m - 0.09) / 0.04) * bell((at.z - 0.64) / 0.2)) * (1.0 - 0.4 * max(pocket, stroke(at.x, 0.003, point)));
        albedo *= 1.0 - 0.45 * saturate(1.0 - aside_m / 0.05) * step(at.z, 0.85);
    }
    return FigureDetail(albedo, 0.4 * crease);
}
