// Bind group 2, through which the passes after the geometry pass read the G-buffer, the depth and the shadow mask.
// src/render/resources/main_targets.rs fills the bindings.
// Uses: globals, surface

@group(2) @binding(0) var gbuffer: texture_2d<u32>;
// The depth is bound as a plain texture, because OpenGL cannot load from a depth texture.
@group(2) @binding(1) var scene_depth: texture_2d<f32>;
// The fractions of the key light (r) and of the sky's light (g) that reach each pixel.
@group(2) @binding(2) var shadow_mask: texture_2d<f32>;

// The distance of the camera's near plane. src/render/camera.rs has the same value.
const NEAR_PLANE_M = 0.2;
// The factor on a depth that brings it into the range of a half float.
const F16_DEPTH_SCALE = 4096.0;

// The reversed depth at a pixel of the main view, which is 0 on the sky.
fn depth_at(pixel: vec2f) -> f32 {
    return textureLoad(scene_depth, vec2i(clamp(pixel, vec2f(0.0), frame.render_size - 0.5)), 0).r;
}

// Projects a position to a pixel of the main view (xy) and a reversed depth (z). With w = 0 it projects a direction.
fn project_to_screen(position: vec4f) -> vec3f {
    let clip = frame.clip_from_world * position;
    return vec3f((clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * frame.render_size, clip.z / clip.w);
}

// Whether opaque geometry is nearer than a fragment of the main view.
fn is_hidden(fragment: vec4f) -> bool {
    return depth_at(fragment.xy) > fragment.z;
}

// What the G-buffer holds for one pixel.
struct GBufferPixel {
    texel: vec4u,
    depth: f32,
    position: vec3f,
}

// `ray` is the view ray through the pixel, as a fullscreen pass has it.
fn read_gbuffer(pixel: vec2f, ray: vec3f) -> GBufferPixel {
    let depth = textureLoad(scene_depth, vec2i(pixel), 0).r;
    return GBufferPixel(textureLoad(gbuffer, vec2i(pixel), 0), depth, ray * (NEAR_PLANE_M / max(depth, 1e-8)));
}

fn visibility_at(pixel: vec2f) -> vec2f {
    return textureLoad(shadow_mask, vec2i(pixel), 0).rg;
}

// A pixel of the lit image. Its alpha holds the depth, negated on a vehicle, which saves the anti-aliasing pass nine
// reads of the depth buffer.
fn lit_pixel(radiance: vec3f, pixel: GBufferPixel) -> vec4f {
    return vec4f(
        radiance, pixel.depth * select(F16_DEPTH_SCALE, -F16_DEPTH_SCALE, model_of(pixel.texel) == MODEL_MOVING),
    );
}
