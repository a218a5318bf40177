// Distant plants: each is a quad that faces the eye or the sun, and blends the two pictures taken from nearest there.
// Uses: plant

// As in src/scenery/flora/portrait.rs.
const VIEWS = 4u;
const OVERHEAD = 3.0;

struct Billboard {
    position: vec3f,
    // From -1 to 1 across the picture, which is mirrored for half of the plants.
    at: vec2f,
    right: vec3f,
    up: vec3f,
    // From 0 when level to OVERHEAD.
    view: f32,
}

fn middle_of(plant: Plant, stand: Standing) -> vec3f {
    return stand.foot + vec3f(0.0, 0.0, kinds[plant.form.x].middle * stand.scale.y);
}

fn billboard(plant: Plant, stand: Standing, corner: u32, toward: vec3f) -> Billboard {
    let kind = kinds[plant.form.x];
    let level = normalize(toward.xy + vec2f(1e-6, 0.0));
    // From below it stands upright.
    let rise = saturate(toward.z);
    let up = vec3f(-level * rise, sqrt(1.0 - rise * rise));
    let right = vec3f(-level.y, level.x, 0.0) * (f32(plant.form.y & 1u) * 2.0 - 1.0);
    let view = min(asin(rise) * (OVERHEAD * 4.0 / TAU), OVERHEAD - 0.001);
    let half_height = mix(kind.half_heights[u32(view)], kind.half_heights[u32(view) + 1u], fract(view));
    let at = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
    let half_size = vec2f(kind.half_width * stand.scale.x, half_height * mix(stand.scale.y, stand.scale.x, rise * rise));
    return Billboard(middle_of(plant, stand) + right * at.x * half_size.x + up * at.y * half_size.y, at, right, up, view);
}

struct Fragment {
    @builtin(position) clip: vec4f,
    // With the share of the sun, on low.
    @location(0) position: vec4f,
    // In the picture; and the shares of the sun and of the sky that the wood lets through.
    @location(1) at: vec4f,
    // With the view.
    @location(2) @interpolate(flat) albedo: vec4f,
    // With how far it has faded in, and how far its crown bulges from the quad.
    @location(3) @interpolate(flat) glow: vec4f,
    @location(4) @interpolate(flat) clearness: vec4f,
    // Its level axis, and the turn from that to the plant's own.
    @location(5) @interpolate(flat) right: vec4f,
    @location(6) @interpolate(flat) up: vec3f,
    @location(7) @interpolate(flat) species: u32,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32, plant: Plant) -> Fragment {
    let stand = standing(plant);
    let presence = arriving(stand.distance_m, stand.ends_m.y);
    if presence * stand.scale.y == 0.0 {
        return Fragment();
    }
    let kind = kinds[plant.form.x];
    let middle = middle_of(plant, stand);
    let quad = billboard(plant, stand, corner, -normalize(middle));
    let bulge_m = kind.half_width * stand.scale.x * 0.7;
    let veil = veil_at(middle);
    // From above, only the top of a tree shows.
    let up = mix(quad.at.y * 0.5 + 0.5, 0.75, quad.view / OVERHEAD);
    var sun_share = 1.0;
    if QUALITY == LOW {
        sun_share = sunshine(middle + frame.sun * bulge_m, frame.sun);
    }
    return Fragment(
        // Drawn as near as the front of its crown, so that a slope does not cut it off.
        frame.clip_from_near * vec4f(quad.position * (1.0 - min(bulge_m / stand.distance_m, 0.5)), 1.0),
        vec4f(quad.position, sun_share),
        vec4f(quad.at, under_canopy(plant, up, stand.distance_m)),
        vec4f(plant_albedo(plant), quad.view),
        vec4f(veil.glow, presence),
        vec4f(veil.clearness, bulge_m),
        vec4f(quad.right.xy, stand.turn),
        quad.up,
        plant.form.x,
    );
}

fn portrait(at: vec2f, layer: u32) -> vec4f {
    return textureSample(portraits, portrait_sampler, at * 0.5 + 0.5, layer) * vec4f(2.0, 2.0, 2.0, 1.0) - vec4f(1.0, 1.0, 1.0, 0.0);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let view = in.albedo.w;
    let first = in.species * VIEWS;
    var texel: vec4f;
    if QUALITY == LOW {
        texel = portrait(in.at.xy, first + u32(view + 0.5));
    } else {
        // The picture from overhead keeps the plant's own turn, or trees would spin as the camera passed over them.
        var own_from_quad = mat2x2f(1.0, 0.0, 0.0, 1.0);
        if view > OVERHEAD - 1.0 {
            let back = in.right.zw * vec2f(1.0, -1.0);
            own_from_quad = mat2x2f(turned(in.right.xy, back), turned(normalize(in.up.xy), back));
        }
        let lower = portrait(in.at.xy, first + u32(view));
        let upper = portrait(own_from_quad * in.at.xy, first + u32(view) + 1u);
        let share = smoothstep(0.25, 0.75, fract(view));
        texel = mix(lower, vec4f(upper.xy * own_from_quad, upper.zw), share);
        // Leaf and bark must not cancel to black.
        texel.z = mix(abs(lower.z), abs(upper.z), share) * sign(texel.z);
    }
    let covered = coverage(texel.w, in.glow.w, in.clip.xy);
    if covered < LEAST_COVERAGE {
        discard;
    }
    let kind = kinds[in.species];
    let toward = -normalize(in.position.xyz);
    let outward = sqrt(saturate(1.0 - dot(texel.xy, texel.xy)));
    let normal = normalize(vec3f(in.right.xy, 0.0) * texel.x + in.up * texel.y + toward * outward * 0.8);
    let position = in.position.xyz + toward * (outward * in.clearness.w * (1.0 - 0.6 * dot(in.at.xy, in.at.xy)));
    var sun_share = in.position.w;
    if QUALITY > LOW {
        sun_share = sunshine(position, frame.sun * 2.0);
    }
    let is_leaf = texel.z > 0.0;
    let albedo = select(kind.bark, in.albedo.rgb, is_leaf);
    let radiance = plant_radiance(albedo, position, normal, abs(texel.z), kind.leafy * f32(is_leaf), vec2f(sun_share, 1.0) * in.at.zw);
    return vec4f(to_screen(radiance * in.clearness.rgb + in.glow.rgb, in.clip.xy).rgb, covered);
}

struct Caster {
    @builtin(position) clip: vec4f,
    @location(0) at: vec2f,
    @location(1) @interpolate(flat) layer: u32,
}

@vertex
fn cast_shadow(@builtin(vertex_index) corner: u32, plant: Plant) -> Caster {
    let sunward = normalize(transpose(cascade_from_near)[2].xyz);
    let quad = billboard(plant, standing(plant), corner, sunward);
    return Caster(cascade_from_near * vec4f(quad.position, 1.0), quad.at, plant.form.x * VIEWS + u32(quad.view + 0.5));
}

@fragment
fn cut_shadow(in: Caster) {
    if portrait(in.at, in.layer).w < 0.5 {
        discard;
    }
}
