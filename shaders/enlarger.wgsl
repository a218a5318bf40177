// Stretches a picture over its target: see src/render/enlarger.rs.
// Uses: screen

@group(1) @binding(0) var picture: texture_2d<f32>;

@fragment
fn fragment(in: Covered) -> @location(0) vec4f {
    return textureSampleLevel(picture, clamped, in.uv, 0.0);
}
