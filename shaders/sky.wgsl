// The sky: the air's own light, the sun, the moon and the stars behind it, and the clouds in front.
// Uses: cloud_picture, hash, screen, weather

// Twice as wide as they really are, as they seem to be.
const DISC_RADIUS_RAD = 0.0095;
// Along each side of a cube round the camera. A cell holds at most one star.
const STAR_CELLS = 150.0;

fn star_dice(cell: vec3f) -> vec4f {
    let bits = well_scrambled(dot(vec3u(cell + 512.0), vec3u(1u, 1024u, 1048576u)));
    return vec4f((vec4u(bits) >> vec4u(0u, 6u, 12u, 18u)) & vec4u(63u, 63u, 63u, 16383u)) / vec4f(63.0, 63.0, 63.0, 16383.0);
}

fn stars(ray: vec3f, pixel_rad: f32) -> vec3f {
    let toward = (frame.stars_from_near * vec4f(ray, 0.0)).xyz;
    let extent = max(abs(toward.x), max(abs(toward.y), abs(toward.z)));
    let on_face = step(vec3f(extent), abs(toward));
    let cell = floor(toward / extent * (STAR_CELLS / 2.0) + on_face * 0.5);
    let dice = star_dice(cell);
    let star = normalize(cell + (0.25 + 0.5 * dice.xyz) * (1.0 - on_face));
    let off_pixels = distance(star, toward) / pixel_rad;
    // They crowd toward the plane of the galaxy, and there are many faint ones for each that is bright.
    let off_plane = dot(toward, vec3f(0.62, 0.64, 0.45));
    let crowding = 0.1 + 0.25 / (1.0 + 40.0 * off_plane * off_plane);
    let brightness = max(0.014 * pow(dice.w / crowding + 0.002, -0.75) - 0.014, 0.0);
    // Each is a pixel wide, so it is dimmer where pixels are large.
    return mix(vec3f(1.1, 0.95, 0.8), vec3f(0.8, 0.95, 1.25), dice.x) * brightness * exp(-1.6 * off_pixels * off_pixels) * min(sqrt(1e-3 / pixel_rad), 1.0);
}

// The sun or the moon, with the glare round it.
fn disc(ray: vec3f, pixel_rad: f32) -> vec3f {
    let offset = (frame.key_from_near * vec4f(ray, 0.0)).xy / DISC_RADIUS_RAD;
    let radii = distance(ray, frame.sun) / DISC_RADIUS_RAD;
    let inside = saturate((1.0 - radii) * DISC_RADIUS_RAD / pixel_rad + 0.5);
    var face = 40.0;
    var glare = 5.0;
    if frame.true_sun.z < 0.0 && frame.sun.z > 0.0 {
        let seas = sin(offset.x * 3.1 + 1.7 * sin(offset.y * 4.3)) * sin(offset.y * 2.7 + 0.6 + 1.3 * sin(offset.x * 5.1));
        face = 9.0 - 5.5 * smoothstep(0.0, 0.7, seas);
        glare = 0.6;
    }
    return daylight.disc.rgb * mix(glare * (1.0 / (1.0 + 0.6 * radii * radii) + 0.1 / (1.0 + 0.012 * radii * radii)), face, inside);
}

// A thin sheet of ice, so high that the sun still reaches it after it has set. Its light, and its opacity.
fn cirrus(ray: vec3f) -> vec4f {
    let below_m = CIRRUS_HEIGHT_M - frame.eye_height_m;
    // The sheet curves down with the Earth.
    let rise = ray.z + sqrt(ray.z * ray.z + 0.012);
    let uv = (frame.cloud_eye + ray.xy * (2.0 * below_m / rise)) / BROAD_PERIOD_M;
    let broad = textureSampleLevel(cloud_map, tiling, turned(uv, vec2f(1.0, -1.0)), 0.0).g;
    let fine = textureSampleLevel(cloud_map, tiling, turned(uv, vec2f(3.0, -4.0)), 0.0).g;
    let bank = textureSampleLevel(cloud_map, tiling, uv, 0.0).g;
    let thickness = exp(broad * 0.6 + fine * 0.25 * smoothstep(0.1, 0.5, rise) + bank * 0.5 - 1.35);
    let shown = smoothstep(0.0, 0.3, frame.cloud_cover) * smoothstep(0.0, 0.16, ray.z) * saturate(below_m / 2000.0);
    let lit = daylight.cirrus_key.rgb * (0.45 + 0.2 * forward_phase(dot(ray, frame.sun), 0.7)) + daylight.cloud_fill.rgb * 1.1;
    return vec4f(lit, 1.0) * (0.36 * shown * thickness * thickness / (1.0 + thickness * thickness));
}

@fragment
fn fragment(in: Covered) -> @location(0) vec4f {
    let ray = normalize(in.ray);
    let pixel_rad = length(frame.ray_from_screen[1].xyz) * 2.0 / frame.screen_size.y;
    var clear = clear_sky(ray);
    if QUALITY > LOW {
        clear = sky_behind(haze_toward(ray, min(frame.reach_m, SHAFT_REACH_M)), ray);
    }
    let rise = ray.z + horizon_dip();
    var beyond = disc(ray, pixel_rad);
    if frame.night >= 1.0 {
        beyond += stars(ray, pixel_rad) * smoothstep(0.07, 0.22, -frame.true_sun.z) * smoothstep(0.0, 0.25, rise);
    }
    var cloud = clouds_at(in.uv);
    if QUALITY > LOW {
        cloud += cirrus(ray) * (1.0 - cloud.a);
    }
    let behind = 1.0 - cloud.a;
    return to_screen((clear + beyond * (behind * smoothstep(-0.002, 0.004, rise))) * behind + cloud.rgb, in.clip.xy);
}
