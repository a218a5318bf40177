// The strokes of the debug views: round-ended, anti-aliased, and edged with dark so that they read on any ground.

// Widths are given for a screen of this height.
const REFERENCE_HEIGHT_PX = 720.0;
const EDGE_PX = 1.5;
// Strokes are cut here, in front of the camera.
const NEAREST_M = 0.25;

struct Stroke {
    // And the width in pixels.
    @location(0) start: vec4f,
    @location(1) end: vec3f,
    @location(2) ink: vec4f,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    // Pixels along and across, from the start.
    @location(0) at: vec2f,
    // Length and radius, in pixels.
    @location(1) @interpolate(flat) size: vec2f,
    @location(2) @interpolate(flat) ink: vec4f,
}

// Pixels from the middle of the screen. An end behind the camera is moved along the stroke to the front.
fn on_screen(end: vec4f, other: vec4f) -> vec2f {
    var clip = end;
    if end.w < NEAREST_M {
        clip = mix(end, other, (NEAREST_M - end.w) / (other.w - end.w));
    }
    return clip.xy / clip.w * frame.screen_size * 0.5;
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, stroke: Stroke) -> Fragment {
    let start_clip = frame.clip_from_near * vec4f(stroke.start.xyz, 1.0);
    let end_clip = frame.clip_from_near * vec4f(stroke.end, 1.0);
    if max(start_clip.w, end_clip.w) <= NEAREST_M {
        return Fragment();
    }
    let start = on_screen(start_clip, end_clip);
    let run = on_screen(end_clip, start_clip) - start;
    let size = vec2f(length(run), stroke.start.w * 0.5 * max(frame.screen_size.y / REFERENCE_HEIGHT_PX, 1.0));
    let along = select(vec2f(1.0, 0.0), run / size.x, size.x > 1e-3);
    // The bits of these two numbers are the corners of two triangles.
    let corner = vec2f(f32((0x16u >> index) & 1u), f32((0x34u >> index) & 1u));
    let at = vec2f(corner.x * size.x, 0.0) + (corner * 2.0 - 1.0) * (size.y + EDGE_PX);
    return Fragment(vec4f((start + turned(at, along)) * 2.0 / frame.screen_size, 0.5, 1.0), at, size, stroke.ink);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let outside_px = length(in.at - vec2f(clamp(in.at.x, 0.0, in.size.x), 0.0)) - in.size.y;
    let core = saturate(0.5 - outside_px);
    // Only dots are edged boldly: on a chain of lines, each edge would darken the line before.
    let edge = saturate(EDGE_PX - outside_px) * select(0.0, 0.6, in.size.x < 1e-3 && in.size.y > 2.0);
    return vec4f(for_target(in.ink.rgb) * core, max(core, edge)) * in.ink.a;
}
