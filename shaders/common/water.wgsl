// Open water: ripples that drift with the wind, mirroring the sky over the colour of the deep.
// Uses: light

const DEEP = vec3f(0.004, 0.028, 0.054);
const SHALLOWS = vec3f(0.018, 0.05, 0.046);

// `across` and `down` are how the position changes from pixel to pixel, since this is called inside a branch.
fn water(position: vec3f, across: vec2f, down: vec2f, sun_share: f32) -> vec3f {
    let drift = (frame.cloud_eye - frame.broad_eye) / (16.0 * FINE_PERIOD_M);
    let fine = (frame.fine_eye.xy + position.xy) / FINE_PERIOD_M;
    let broad = (frame.broad_eye + position.xy) / BROAD_PERIOD_M;
    let ripples = wave(fine + drift, vec2f(11.0, 6.0), across / FINE_PERIOD_M, down / FINE_PERIOD_M);
    let swell = wave(fine - drift, vec2f(2.0, -1.0), across / FINE_PERIOD_M, down / FINE_PERIOD_M);
    let gusts = wave(broad, vec2f(31.0, 17.0), across / BROAD_PERIOD_M, down / BROAD_PERIOD_M);
    // They die away before their tiles can show.
    let calm = 1.0 - smoothstep(300.0, 2200.0, length(position));
    let normal = normalize(vec3f((ripples.ga * 0.42 + swell.ga * 0.3) * (1.0 + gusts.a * 1.6) * calm, 1.0));

    let ray = normalize(position);
    var mirrored = reflect(ray, normal);
    // Far off, only the faces of the waves that lean toward the eye are seen, and they mirror higher sky.
    mirrored = normalize(vec3f(mirrored.xy, abs(mirrored.z) + 0.13 + gusts.a * 0.12));
    let grazing = 1.0 - saturate(-dot(ray, normal));
    let grazing_2 = grazing * grazing;
    let fresnel = 0.025 + 0.42 * grazing_2 * grazing_2 * grazing;
    let off_sun = 1.0 - dot(mirrored, frame.sun);
    let glitter = 4e-5 / ((off_sun + 0.008) * (off_sun + 0.008));
    // Where little rain washes mud in, it is bluer.
    let body = mix(DEEP, SHALLOWS, saturate(0.7 - frame.aridity * 1.2 + gusts.a * 0.5 + swell.a * 0.5 * calm)) * irradiance(normal, mix(sun_share, 1.0, 0.4));
    return mix(body, clear_sky(mirrored), fresnel) + sunlight() * (glitter * sun_share);
}

fn wave(at: vec2f, by: vec2f, across: vec2f, down: vec2f) -> vec4f {
    let sharpness = exp2(-frame.sharpening);
    return textureSampleGrad(ground_patterns, tiling, turned(at, by), turned(across, by) * sharpness, turned(down, by) * sharpness) - 0.5;
}
