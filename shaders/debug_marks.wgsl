// The marks of the debug views: filled tiles, and anti-aliased lines with round ends. Dots have a dark outline, so they
// show on any ground. They are drawn after tone mapping, at the target's resolution, and so keep their exact colours.
// Uses: gbuffer

// Line widths are given for a screen of this height, and grow with a taller screen.
const REFERENCE_HEIGHT_PX = 720.0;
const OUTLINE_PX = 1.5;
// A mark is tested for depth at this share of its distance, so that the road that it lies on does not hide it.
const DEPTH_SHARE = 0.96;
// Lines are clipped at this distance in front of the camera.
const NEAR_CLIP_M = 0.25;

struct DebugLine {
    // The line's start (xyz) and its width in pixels (w).
    @location(0) start: vec4f,
    @location(1) end: vec3f,
    @location(2) colour: vec4f,
    // The distance by which the mark is tested nearer than it is (x), and its opacity where it is hidden (y).
    @location(3) occlusion: vec2f,
}

struct DebugQuad {
    @location(0) corner: vec3f,
    @location(1) first_side: vec3f,
    @location(2) second_side: vec3f,
    @location(3) colour: vec4f,
    @location(4) occlusion: vec2f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    // The offset from the line's start in pixels, along the line and across it.
    @location(0) local_px: vec2f,
    // The line's length and its radius, in pixels.
    @location(1) @interpolate(flat) size: vec2f,
    @location(2) @interpolate(flat) colour: vec4f,
    @location(3) @interpolate(flat) hidden_opacity: f32,
}

fn project(position: vec3f) -> vec4f {
    return without_jitter(frame.clip_from_world * vec4f(position, 1.0));
}

// Projects one end of a line to pixels from the centre of the screen (xy) and a depth (z). An end behind the camera is
// first moved along the line until it is in front.
fn project_end(end: vec4f, other: vec4f, depth_bias_m: f32) -> vec3f {
    var clip = end;
    if end.w < NEAR_CLIP_M {
        clip = mix(end, other, (NEAR_CLIP_M - end.w) / (other.w - end.w));
    }
    let depth = clip.z / max(clip.w * DEPTH_SHARE - depth_bias_m, NEAR_CLIP_M);
    return vec3f(clip.xy / clip.w * frame.target_size * 0.5, depth);
}

// Marks are relative to the camera that they were made for, and `offset` is that camera's position.
@vertex
fn vertex(@builtin(vertex_index) index: u32, line: DebugLine, @location(5) offset: vec3f) -> Varyings {
    let start_clip = project(line.start.xyz + offset);
    let end_clip = project(line.end + offset);
    if max(start_clip.w, end_clip.w) <= NEAR_CLIP_M {
        return Varyings();
    }
    let start = project_end(start_clip, end_clip, line.occlusion.x);
    let end = project_end(end_clip, start_clip, line.occlusion.x);
    let delta_px = end.xy - start.xy;
    let size = vec2f(length(delta_px), line.start.w * 0.5 * max(frame.target_size.y / REFERENCE_HEIGHT_PX, 1.0));
    let along = select(vec2f(1.0, 0.0), delta_px / size.x, size.x > 1e-3);
    let corner = quad_corner(index);
    let local_px = vec2f(corner.x * size.x, 0.0) + (corner * 2.0 - 1.0) * (size.y + OUTLINE_PX);
    let ndc = (start.xy + rotate_2d(local_px, along)) * 2.0 / frame.target_size;
    return Varyings(vec4f(ndc, mix(start.z, end.z, corner.x), 1.0), local_px, size, line.colour, line.occlusion.y);
}

@vertex
fn quad_vertex(@builtin(vertex_index) index: u32, quad: DebugQuad, @location(5) offset: vec3f) -> Varyings {
    let corner = quad_corner(index);
    let position = offset + quad.corner + quad.first_side * corner.x + quad.second_side * corner.y;
    // Every pixel of a quad is shaded as the middle of a wide line.
    let size = vec2f(1.0, 100.0);
    return Varyings(project(position * DEPTH_SHARE), vec2f(0.0), size, quad.colour, quad.occlusion.y);
}

// The share of a fragment that geometry hides. The test is filtered, or an edge would flicker with the jitter.
fn hidden_share(fragment: vec4f) -> f32 {
    let pixel = fragment.xy * frame.render_size / frame.target_size - frame.jitter_px;
    if QUALITY == LOW {
        return f32(depth_at(pixel) > fragment.z);
    }
    let corners = pixel.xyxy + vec4f(-0.5, -0.5, 0.5, 0.5);
    let depths = vec4f(depth_at(corners.xy), depth_at(corners.zy), depth_at(corners.xw), depth_at(corners.zw));
    let hidden = vec4f(depths > fragment.zzzz);
    let rows = mix(hidden.xz, hidden.yw, fract(corners.x));
    return mix(rows.x, rows.y, fract(corners.y));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let outside_px = length(in.local_px - vec2f(clamp(in.local_px.x, 0.0, in.size.x), 0.0)) - in.size.y;
    let core = saturate(0.5 - outside_px);
    // Only dots are outlined, because in a chain of lines each outline would darken the line before it.
    let outline = saturate(OUTLINE_PX - outside_px) * select(0.0, 0.6, in.size.x < 1e-3 && in.size.y > 2.0);
    let opacity = in.colour.a * mix(1.0, in.hidden_opacity, hidden_share(in.clip));
    return vec4f(encode_for_target(in.colour.rgb) * core, max(core, outline)) * opacity;
}
