// Stretches the low-resolution main view over the target. Low quality filters bilinearly, which is all that a software
// rasteriser can afford. The others use a Catmull-Rom filter, which keeps edges sharper.
// Uses: fullscreen

@group(1) @binding(0) var source: texture_2d<f32>;

fn tap(texel: vec2f) -> vec3f {
    return textureSampleLevel(source, clamp_sampler, texel / frame.screen_size, 0.0).rgb;
}

// The filter's 16 texels take five bilinear taps: the middle two of each row or column share one, and the corners
// weigh too little to matter.
fn catmull_rom(texel: vec2f) -> vec3f {
    let first = floor(texel - 0.5) + 0.5;
    let t = texel - first;
    let before = -0.5 * t * (1.0 - t) * (1.0 - t);
    let after = -0.5 * t * t * (1.0 - t);
    let inner = 1.0 - before - after;
    let middle = first + t * (0.5 + t * (2.0 - 1.5 * t)) / inner;
    let weights = vec4f(before.x * inner.y, after.x * inner.y, inner.x * before.y, inner.x * after.y);
    let centre = tap(middle);
    let west = tap(vec2f(first.x - 1.0, middle.y));
    let east = tap(vec2f(first.x + 2.0, middle.y));
    let north = tap(vec2f(middle.x, first.y - 1.0));
    let south = tap(vec2f(middle.x, first.y + 2.0));
    let sum = centre * inner.x * inner.y + mat4x3f(west, east, north, south) * weights;
    // The negative lobes would draw a halo beside a hard edge.
    return clamp(
        sum / (inner.x * inner.y + dot(weights, vec4f(1.0))),
        min(centre, min(min(west, east), min(north, south))),
        max(centre, max(max(west, east), max(north, south))),
    );
}

@fragment
fn fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    if QUALITY == LOW {
        return vec4f(tap(in.uv * frame.screen_size), 1.0);
    }
    return vec4f(catmull_rom(in.uv * frame.screen_size), 1.0);
}
