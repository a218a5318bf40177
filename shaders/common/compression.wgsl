// The compressed range in which anti-aliasing averages and stores radiance. In a linear range, one bright sample would
// outweigh all the others, and give an edge a jagged outline.

// With this factor, averaging compressed samples is close to averaging tone-mapped ones.
const COMPRESSION = 2.5;

fn brightest_channel(colour: vec3f) -> f32 {
    return max(colour.r, max(colour.g, colour.b));
}

fn compress(radiance: vec3f) -> vec3f {
    let bounded = clamp(radiance, vec3f(0.0), vec3f(1e4));
    return bounded / (1.0 + COMPRESSION * brightest_channel(bounded));
}

fn expand(colour: vec3f) -> vec3f {
    return colour / max(1.0 - COMPRESSION * brightest_channel(colour), 4e-3);
}
