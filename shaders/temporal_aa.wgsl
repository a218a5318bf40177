// Temporal anti-aliasing, which also upscales. Each frame samples the scene at another point of each pixel, and its
// samples are added to the history, which follows the camera and the vehicles.
// Uses: catmull_rom, compression, fullscreen, gbuffer, history

@group(1) @binding(0) var lit_image: texture_2d<f32>;

// A sample's weight is exp(-FILTER_SHARPNESS d²), at d pixels of the history from the centre of a pixel.
const FILTER_SHARPNESS = 4.2;
// Resampling blurs, so in fast motion the history keeps only this share of its greatest weight.
const MOVING_HISTORY_SHARE = 0.4;
// What a vehicle uncovers starts with no history, if the vehicle moves this fast against its background.
const MIN_DRIVING_SPEED_PX = 0.5;

// The nine samples round a pixel of the history.
struct Neighbourhood {
    // The weighted sum of the colours (rgb), and the sum of the weights (a).
    weighted: vec4f,
    low: vec3f,
    high: vec3f,
    // The signed depth of the sample that is nearest to the camera, and its texel. An edge moves with what is in front.
    nearest_depth: f32,
    nearest_texel: vec2i,
}

fn add_sample(sum: ptr<function, Neighbourhood>, texel: vec2i, weight: f32) {
    let inside = clamp(texel, vec2i(0), vec2i(frame.render_size) - 1);
    let sample = textureLoad(lit_image, inside, 0);
    let colour = compress(sample.rgb);
    let is_nearer = abs(sample.a) > abs((*sum).nearest_depth);
    *sum = Neighbourhood(
        (*sum).weighted + vec4f(colour, 1.0) * weight,
        min((*sum).low, colour),
        max((*sum).high, colour),
        select((*sum).nearest_depth, sample.a, is_nearer),
        select((*sum).nearest_texel, inside, is_nearer),
    );
}

fn filter_weights(offset: f32, magnification: f32) -> vec3f {
    let offsets = offset + vec3f(-1.0, 0.0, 1.0);
    // The faint tent fills in where upscaling leaves no sample near.
    return exp(offsets * offsets * (-FILTER_SHARPNESS * magnification * magnification))
        + 0.03 * saturate(1.0 - abs(offsets));
}

fn gather_neighbourhood(uv: vec2f) -> Neighbourhood {
    let centre = uv * frame.render_size - frame.jitter_px;
    let texel = vec2i(floor(centre));
    let offset = floor(centre) + 0.5 - centre;
    let magnification = f32(textureDimensions(history).y) / frame.render_size.y;
    let across = filter_weights(offset.x, magnification);
    let down = filter_weights(offset.y, magnification);
    var sum = Neighbourhood(vec4f(0.0), vec3f(1e4), vec3f(0.0), 0.0, texel);
    add_sample(&sum, texel + vec2i(-1, -1), across.x * down.x);
    add_sample(&sum, texel + vec2i(0, -1), across.y * down.x);
    add_sample(&sum, texel + vec2i(1, -1), across.z * down.x);
    add_sample(&sum, texel + vec2i(-1, 0), across.x * down.y);
    add_sample(&sum, texel, across.y * down.y);
    add_sample(&sum, texel + vec2i(1, 0), across.z * down.y);
    add_sample(&sum, texel + vec2i(-1, 1), across.x * down.z);
    add_sample(&sum, texel + vec2i(0, 1), across.y * down.z);
    add_sample(&sum, texel + vec2i(1, 1), across.z * down.z);
    return sum;
}

fn accumulate(now: Neighbourhood, before: vec3f, weight_before: f32) -> vec4f {
    let sum = now.weighted + select(vec4f(0.0), vec4f(before, 1.0) * weight_before, weight_before > 0.0);
    return vec4f(sum.rgb / sum.a, sum.a);
}

// Adds a sample to a still picture, whose history is exact.
@fragment
fn still_fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    let before = textureLoad(history, vec2i(in.clip.xy), 0);
    return accumulate(gather_neighbourhood(in.uv), before.rgb, min(abs(before.a), frame.max_history_weight));
}

@fragment
fn fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    let now = gather_neighbourhood(in.uv);
    let jitter_ndc = frame.jitter_px / frame.render_size * vec2f(2.0, -2.0);
    let ray = in.ray - (frame.ray_from_ndc * vec4f(jitter_ndc, 0.0, 0.0)).xyz;
    let size = vec2f(textureDimensions(history));
    let uv_if_still = previous_uv(vec4f(ray * NEAR_PLANE_M, abs(now.nearest_depth) / F16_DEPTH_SCALE));
    var uv = uv_if_still;
    if now.nearest_depth < 0.0 {
        uv = in.uv + unpack2x16snorm(textureLoad(gbuffer, now.nearest_texel, 0).w);
    }
    let speed_px = length((uv - in.uv) * size);

    // A colour that no sample near by has is of something that has gone, and would trail behind it. At rest the bounds
    // are wider, or a detail that is thinner than a pixel would flicker as the samples hit and miss it.
    let margin = (now.high - now.low) * 0.25 * saturate(1.0 - speed_px * 2.0);
    let before = clamp(sample_catmull_rom(history, uv), max(now.low - margin, vec3f(0.0)), now.high + margin);
    let signed_weight = textureLoad(history, vec2i(clamp(uv * size, vec2f(0.0), size - 0.5)), 0).a;
    let is_uncovered = signed_weight < 0.0 && now.nearest_depth >= 0.0;
    let max_weight = frame.max_history_weight * mix(1.0, MOVING_HISTORY_SHARE, saturate(speed_px / 2.0));
    let is_valid = all(uv == saturate(uv)) && !is_uncovered;
    let after = accumulate(now, before, select(0.0, min(abs(signed_weight), max_weight), is_valid));
    let is_driving = length((uv - uv_if_still) * size) > MIN_DRIVING_SPEED_PX;
    return vec4f(after.rgb, select(after.a, -after.a, is_driving));
}
