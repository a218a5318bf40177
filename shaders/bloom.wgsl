// Bloom: the light that a lens scatters round whatever is brighter than white. The bright parts are halved in size
// several times, and the levels are then summed, each enlarged smoothly.
// Uses: compression, fullscreen

@group(1) @binding(0) var level_0: texture_2d<f32>;
@group(1) @binding(1) var level_1: texture_2d<f32>;
@group(1) @binding(2) var level_2: texture_2d<f32>;
@group(1) @binding(3) var level_3: texture_2d<f32>;
@group(3) @binding(0) var source: texture_2d<f32>;

// Radiance well below this hardly blooms, so a dark crown against the sky keeps its contrast.
const KNEE = 2.5;
const MAX_RADIANCE = 40.0;

fn bright_part(uv: vec2f) -> vec3f {
    let radiance = min(expand(textureSampleLevel(source, clamp_sampler, uv, 0.0).rgb), vec3f(MAX_RADIANCE));
    let peak = brightest_channel(radiance) / mix(KNEE, 0.4 * KNEE, frame.night);
    return radiance * (peak * peak / (1.0 + peak * peak));
}

// Reduces the image to a quarter of each side.
@fragment
fn bright_fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    let corners = in.uv.xyxy + vec4f(-1.0, -1.0, 1.0, 1.0) / vec2f(textureDimensions(source)).xyxy;
    let sum = bright_part(corners.xy) + bright_part(corners.zy) + bright_part(corners.xw) + bright_part(corners.zw);
    return vec4f(sum / 4.0, 1.0);
}

@fragment
fn halve_fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    return sample_blurred(source, in.uv, 0.9);
}

@fragment
fn sum_fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    return 0.25
        * (sample_blurred(level_0, in.uv, 0.5) + sample_blurred(level_1, in.uv, 0.5)
            + sample_blurred(level_2, in.uv, 0.5) + sample_blurred(level_3, in.uv, 0.5));
}
