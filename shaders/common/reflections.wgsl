// Screen-space reflections. A ray is marched through the depth buffer, and takes its colour from the previous frame.
// Uses: compression, gbuffer, history

const REFLECTION_STEPS = select(12.0, 20.0, QUALITY == HIGH);
const REFLECTION_REFINEMENTS = 3;

// The radiance that a ray meets on the screen (rgb), and the confidence in it (a). `noise` is from 0 to 1.
fn trace_reflection(position: vec3f, ray: vec3f, noise: f32) -> vec4f {
    let is_receding = (frame.clip_from_world * vec4f(ray, 0.0)).w > 0.05;
    if QUALITY == LOW || frame.max_history_weight == 0.0 || !is_receding {
        return vec4f(0.0);
    }
    // On the screen the ray ends at its vanishing point, and its reversed depth is linear on the way there.
    let start = project_to_screen(vec4f(position, 1.0));
    let whole = project_to_screen(vec4f(ray, 0.0)) - start;
    // A ray that leaves the screen at a side reads on up that edge, which shows less than a gap in the reflection
    // would.
    let path = whole * min(1.0, start.y / max(-whole.y, 1e-3));
    var before = 0.0;
    var after = -1.0;
    for (var step = noise; step < REFLECTION_STEPS + 1.0 && after < 0.0; step += 1.0) {
        let along = min((step + 0.1) / REFLECTION_STEPS, 1.0);
        let point = start + path * along;
        let depth = depth_at(point.xy);
        // Geometry that is well in front of the last step only hides the ray.
        if depth > point.z * 1.01 + 1e-9 && depth < (start.z + path.z * before) * 1.25 {
            after = along;
        } else {
            before = along;
        }
    }
    if after < 0.0 {
        return vec4f(0.0);
    }
    for (var refinement = 0; refinement < REFLECTION_REFINEMENTS; refinement++) {
        let middle = (before + after) / 2.0;
        let point = start + path * middle;
        if depth_at(point.xy) > point.z {
            after = middle;
        } else {
            before = middle;
        }
    }
    let hit = clamp(start.xy + path.xy * after, vec2f(0.0), frame.render_size);
    let ndc = hit / frame.render_size * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
    let uv = previous_uv(vec4f((frame.ray_from_ndc * vec4f(ndc, 1.0, 0.0)).xyz * NEAR_PLANE_M, depth_at(hit)));
    let confidence = saturate(uv.y * 8.0);
    return vec4f(expand(textureSampleLevel(history, clamp_sampler, uv, 0.0).rgb), confidence);
}
