// The sky: the light of the atmosphere, the sun, the moon and the stars behind it, and the clouds in front.
// Uses: cloud_image, hash, fullscreen, weather

// The angular radius of the sun and the moon. It is twice the real radius, which is how large they seem to the eye.
const DISC_RADIUS_RAD = 0.0095;
// The number of cells along each side of a cube round the camera. A cell holds at most one star.
const STAR_CELLS_PER_SIDE = 150.0;

fn star_random(cell: vec3f) -> vec4f {
    let bits = strong_hash_u32(dot(vec3u(cell + 512.0), vec3u(1u, 1024u, 1048576u)));
    return vec4f((vec4u(bits) >> vec4u(0u, 6u, 12u, 18u)) & vec4u(63u, 63u, 63u, 16383u))
        / vec4f(63.0, 63.0, 63.0, 16383.0);
}

fn stars(ray: vec3f, pixel_rad: f32) -> vec3f {
    let star_ray = (frame.stars_from_world * vec4f(ray, 0.0)).xyz;
    let extent = max(abs(star_ray.x), max(abs(star_ray.y), abs(star_ray.z)));
    let on_face = step(vec3f(extent), abs(star_ray));
    let cell = floor(star_ray / extent * (STAR_CELLS_PER_SIDE / 2.0) + on_face * 0.5);
    let random = star_random(cell);
    let star = normalize(cell + (0.25 + 0.5 * random.xyz) * (1.0 - on_face));
    let off_pixels = distance(star, star_ray) / pixel_rad;
    // Stars crowd toward the plane of the galaxy, and there are many faint stars for each bright one.
    let off_plane = dot(star_ray, vec3f(0.62, 0.64, 0.45));
    let star_density = 0.1 + 0.25 / (1.0 + 40.0 * off_plane * off_plane);
    let brightness = max(0.014 * pow(random.w / star_density + 0.002, -0.75) - 0.014, 0.0);
    // A star is always one pixel wide, so it is dimmed where pixels are large.
    return mix(vec3f(1.1, 0.95, 0.8), vec3f(0.8, 0.95, 1.25), random.x) * brightness
        * exp(-1.6 * off_pixels * off_pixels) * min(sqrt(1e-3 / pixel_rad), 1.0);
}

// The radiance of the sun's or the moon's disc, with the glare round it.
fn sun_or_moon(ray: vec3f, pixel_rad: f32) -> vec3f {
    let offset = (frame.light_from_world * vec4f(ray, 0.0)).xy / DISC_RADIUS_RAD;
    let radii = distance(ray, frame.light_direction) / DISC_RADIUS_RAD;
    let inside = saturate((1.0 - radii) * DISC_RADIUS_RAD / pixel_rad + 0.5);
    var face = 40.0;
    var glare = 5.0;
    if frame.sun_direction.z < 0.0 && frame.light_direction.z > 0.0 {
        let maria =
            sin(offset.x * 3.1 + 1.7 * sin(offset.y * 4.3)) * sin(offset.y * 2.7 + 0.6 + 1.3 * sin(offset.x * 5.1));
        face = 9.0 - 5.5 * smoothstep(0.0, 0.7, maria);
        glare = 0.6;
    }
    return daylight.key_at_camera.rgb
        * mix(glare * (1.0 / (1.0 + 0.6 * radii * radii) + 0.1 / (1.0 + 0.012 * radii * radii)), face, inside);
}

// The premultiplied radiance (rgb) and the opacity (a) of the cirrus: a thin sheet of ice, so high that it is still lit
// after sunset.
fn cirrus(ray: vec3f) -> vec4f {
    let below_m = CIRRUS_HEIGHT_M - frame.camera_height_m;
    // The cirrus sheet follows the curve of the Earth.
    let rise = ray.z + sqrt(ray.z * ray.z + 0.012);
    let uv = (frame.camera_in_clouds + ray.xy * (2.0 * below_m / rise)) / BROAD_PERIOD_M;
    let broad = textureSampleLevel(cloud_map, repeat_sampler, rotate_2d(uv, vec2f(1.0, -1.0)), 0.0).g;
    let fine = textureSampleLevel(cloud_map, repeat_sampler, rotate_2d(uv, vec2f(3.0, -4.0)), 0.0).g;
    let cloud_bank = textureSampleLevel(cloud_map, repeat_sampler, uv, 0.0).g;
    let thickness = exp(broad * 0.6 + fine * 0.25 * smoothstep(0.1, 0.5, rise) + cloud_bank * 0.5 - 1.35);
    let visibility =
        smoothstep(0.0, 0.3, frame.cloud_cover) * smoothstep(0.0, 0.16, ray.z) * saturate(below_m / 2000.0);
    let lit = daylight.cirrus_key.rgb * (0.45 + 0.2 * schlick_phase(dot(ray, frame.light_direction), 0.7))
        + daylight.cloud_fill.rgb * 1.1;
    return vec4f(lit, 1.0) * (0.36 * visibility * thickness * thickness / (1.0 + thickness * thickness));
}

@fragment
fn fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    let ray = normalize(in.ray);
    let pixel_rad = pixel_angle_rad();
    var clear = clear_sky(ray);
    if QUALITY > LOW {
        clear = sky_behind_haze(haze_along(ray, min(frame.view_distance_m, SHAFT_RANGE_M)), ray);
    }
    let rise = ray.z + horizon_dip_sine();
    var celestial = sun_or_moon(ray, pixel_rad);
    if frame.night >= 1.0 {
        celestial +=
            stars(ray, pixel_rad) * smoothstep(0.07, 0.22, -frame.sun_direction.z) * smoothstep(0.0, 0.25, rise);
    }
    var cloud = sample_clouds(in.uv);
    if QUALITY > LOW {
        cloud += cirrus(ray) * (1.0 - cloud.a);
    }
    let cloud_transmittance = 1.0 - cloud.a;
    let behind_clouds = clear + celestial * (cloud_transmittance * smoothstep(-0.002, 0.004, rise));
    return vec4f(behind_clouds * cloud_transmittance + cloud.rgb, 0.0);
}
