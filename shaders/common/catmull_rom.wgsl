// The Catmull-Rom filter, which resamples an image with less blur than a bilinear one.
// Uses: globals

// The filter's 16 texels take five bilinear taps: the middle two of each row or column share one, and the corners
// weigh too little to matter.
fn sample_catmull_rom(image: texture_2d<f32>, uv: vec2f) -> vec3f {
    let size = vec2f(textureDimensions(image));
    let first = floor(uv * size - 0.5) + 0.5;
    let t = uv * size - first;
    let before = -0.5 * t * (1.0 - t) * (1.0 - t);
    let after = -0.5 * t * t * (1.0 - t);
    let inner = 1.0 - before - after;
    let middle = (first + t * (0.5 + t * (2.0 - 1.5 * t)) / inner) / size;
    let outer = (first.xyxy + vec4f(-1.0, -1.0, 2.0, 2.0)) / size.xyxy;
    let weights = vec4f(before.x * inner.y, after.x * inner.y, inner.x * before.y, inner.x * after.y);
    let centre = textureSampleLevel(image, clamp_sampler, middle, 0.0).rgb;
    let west = textureSampleLevel(image, clamp_sampler, vec2f(outer.x, middle.y), 0.0).rgb;
    let east = textureSampleLevel(image, clamp_sampler, vec2f(outer.z, middle.y), 0.0).rgb;
    let north = textureSampleLevel(image, clamp_sampler, vec2f(middle.x, outer.y), 0.0).rgb;
    let south = textureSampleLevel(image, clamp_sampler, vec2f(middle.x, outer.w), 0.0).rgb;
    let sum = centre * inner.x * inner.y + mat4x3f(west, east, north, south) * weights;
    // The negative lobes would draw a halo beside a hard edge.
    return clamp(
        sum / (inner.x * inner.y + dot(weights, vec4f(1.0))),
        min(centre, min(min(west, east), min(north, south))),
        max(centre, max(max(west, east), max(north, south))),
    );
}
