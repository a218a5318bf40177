// Bind group 3 of the passes that read the previous frame's anti-aliased image.
// Uses: globals

// The compressed radiance (rgb), and the weight of the samples behind it (a), which is negated on a moving vehicle.
@group(3) @binding(0) var history: texture_2d<f32>;

// Where a still point was in the previous frame's image, from 0 to 1. `position` is in homogeneous coordinates, so that
// it can lie on the sky. A point that was behind the camera gets a result outside the image.
fn previous_uv(position: vec4f) -> vec2f {
    let clip = frame.previous_clip_from_world * position;
    return select(vec2f(-1.0), clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5, clip.w > 0.0);
}
