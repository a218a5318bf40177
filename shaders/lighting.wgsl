// Lights the G-buffer's plants and solid surfaces, once for each pixel.
// Uses: clear_coat, fullscreen

// The share of the key light that a surface sends to the camera at full highlight, on top of its diffuse reflection.
fn highlight(surface: SolidSurface, ray: vec3f) -> vec3f {
    let off_sun = 1.0 - dot(reflect(ray, surface.normal), frame.light_direction);
    if surface.model == MODEL_ROAD {
        // The sheen of a worn road is strongest toward a low sun.
        let grazing = 1.0 - saturate(-dot(ray, surface.normal));
        let facing = saturate(dot(surface.normal, frame.light_direction));
        return vec3f(
            (0.024 + 0.4 * fifth_power(grazing)) * sqrt(facing) / (1.0 + 60.0 * off_sun * off_sun + 6.0 * off_sun),
        );
    }
    if surface.model == MODEL_GRASS {
        let sunward = saturate(dot(ray, frame.light_direction));
        return surface.albedo * vec3f(0.5, 0.5, 0.15) * (sunward * sunward);
    }
    return vec3f(2.5e-5 / ((off_sun + 0.003) * (off_sun + 0.003)));
}

fn light_solid(in: FullscreenVaryings, traces_reflection: bool) -> vec4f {
    let pixel = read_gbuffer(in.clip.xy, in.ray);
    let surface = unpack_solid(pixel.texel);
    let visibility = visibility_at(in.clip.xy);
    let ray = normalize(in.ray);
    var light = irradiance(surface.normal, visibility);
    if surface.model == MODEL_HEDGE {
        // Clumps of leaves face every way, and some light passes through them.
        let wrapped_diffuse = saturate(dot(surface.normal, frame.light_direction) * 0.6 + 0.4);
        light =
            sunlight() * wrapped_diffuse * mix(visibility.x, 1.0, 0.1) + ambient(surface.normal) * (1.3 * visibility.y);
    }
    var radiance = surface.albedo * (light + lamplight(pixel.position, surface.normal)) + surface.emission
        + sunlight() * highlight(surface, ray) * (surface.highlight * visibility.x);
    if surface.reflectance > 0.0 {
        radiance += surface.reflectance * coat_reflection(pixel.position, surface.normal, visibility.y, traces_reflection, in.clip.xy);
    }
    return lit_pixel(through_haze(radiance, pixel.position), pixel);
}

@fragment
fn solid_fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    return light_solid(in, false);
}

@fragment
fn mirror_fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    return light_solid(in, true);
}

@fragment
fn plant_fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    let pixel = read_gbuffer(in.clip.xy, in.ray);
    let plant = unpack_plant(pixel.texel);
    let visibility = visibility_at(in.clip.xy) * plant.canopy;
    let ray = normalize(in.ray);
    let facing = dot(plant.normal, frame.light_direction);
    // Leaves face every way, so light wraps round a crown. Backlit leaves glow yellow.
    let diffuse = saturate(mix(facing, facing * 0.8 + 0.2, plant.leafy));
    let sunward = saturate(dot(ray, frame.light_direction) * 0.6 + 0.4);
    let translucency = vec3f(0.75, 0.72, 0.2) * plant.leafy * sunward * sunward * sunward;
    // Some sunlight is scattered from leaf to leaf into the shade.
    let scattered = vec3f(0.07, 0.075, 0.025) * plant.leafy * saturate(frame.light_direction.z * 2.0);
    // The wax on leaves reflects the sun and the sky without colouring them.
    let halfway = saturate(dot(plant.normal, normalize(frame.light_direction - ray)));
    let sheen = plant.leafy * (0.006 * diffuse + 0.03 * fifth_power(halfway * halfway) * halfway * halfway);
    let sun = (plant.albedo * (diffuse + translucency) + sheen)
        * (visibility.x * plant.tone * (0.85 + 0.5 * plant.tone * plant.leafy))
        + plant.albedo * scattered * sqrt(plant.tone);
    // A leaf that is seen from below lets through some light from the sky behind it.
    let sky = ambient(plant.normal) + ambient(-plant.normal) * vec3f(0.3, 0.3, 0.1) * plant.leafy;
    let fill = (sky * visibility.y + lamplight(pixel.position, plant.normal)) * mix(plant.tone, sqrt(plant.tone), 0.4);
    let radiance = sunlight() * sun + (plant.albedo + 0.008 * plant.leafy) * fill;
    return lit_pixel(through_haze(radiance, pixel.position), pixel);
}
