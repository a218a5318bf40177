// Turns the HDR image into the colours of the target, and enlarges it if it is smaller.
// Uses: catmull_rom, compression, fullscreen

@group(1) @binding(0) var bloom: texture_2d<f32>;
// The lit image at low quality, and otherwise the history, which is compressed.
@group(3) @binding(0) var image: texture_2d<f32>;

const BLOOM_STRENGTH = 0.16;
const SHARPENING = 0.45;

// The curve is Hejl and Burgess-Dawson's, which includes the display's gamma, and dither hides 8-bit banding in the
// sky.
fn tone_map(sharp: vec3f, in: FullscreenVaryings) -> vec4f {
    var radiance = sharp;
    if QUALITY > LOW {
        radiance += textureSampleLevel(bloom, clamp_sampler, in.uv, 0.0).rgb * BLOOM_STRENGTH;
    }
    // As in film, each channel exposes the others a little, so greens are less garish and bright lights tend to white.
    // In the dark the eye loses colour, and what it still sees is shifted toward blue.
    let grey = luminance(radiance);
    let perceived =
        mix(mix(radiance, vec3f(grey), 0.07), grey * vec3f(0.8, 1.0, 1.4), frame.night * 0.55 / (1.0 + grey * 45.0));
    let x = max(perceived * 0.66 - 0.001 * (1.0 - frame.night), vec3f(0.0));
    let srgb = x * (6.2 * x + 0.5) / (x * (6.2 * x + 1.7) + 0.06);
    // The curve has a long shoulder, so this grade restores pure white and some contrast.
    var graded = saturate(mix(srgb, srgb * srgb * (3.0 - 2.0 * srgb), 0.18) * 1.03);
    graded = mix(graded, dot(graded, vec3f(0.3, 0.55, 0.15)) * vec3f(0.3, 0.34, 0.42), frame.debug_dimming);
    return vec4f(encode_for_target(graded + (pixel_noise(in.clip.xy) - 0.5) / 255.0), 1.0);
}

fn load_clamped(texel: vec2i) -> vec3f {
    return textureLoad(image, clamp(texel, vec2i(0), vec2i(textureDimensions(image)) - 1), 0).rgb;
}

// Restores the contrast that anti-aliasing takes from the finest detail. The bounds prevent halos.
fn sharpened(texel: vec2i) -> vec3f {
    let centre = load_clamped(texel);
    let west = load_clamped(texel - vec2i(1, 0));
    let east = load_clamped(texel + vec2i(1, 0));
    let north = load_clamped(texel - vec2i(0, 1));
    let south = load_clamped(texel + vec2i(0, 1));
    return clamp(
        centre + (centre - 0.25 * (west + east + north + south)) * SHARPENING,
        min(centre, min(min(west, east), min(north, south))) * 0.93,
        max(centre, max(max(west, east), max(north, south))),
    );
}

@fragment
fn fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    if QUALITY == LOW {
        return tone_map(textureLoad(image, vec2i(in.clip.xy), 0).rgb, in);
    }
    return tone_map(expand(sharpened(vec2i(in.clip.xy))), in);
}

// Low quality filters bilinearly, which is all that a software rasteriser can afford.
@fragment
fn enlarging_fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    if QUALITY == LOW {
        return tone_map(textureSampleLevel(image, clamp_sampler, in.uv, 0.0).rgb, in);
    }
    return tone_map(expand(sample_catmull_rom(image, in.uv)), in);
}
