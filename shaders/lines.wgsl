// The strokes of the debug views: round-ended, anti-aliased, and edged with dark so that they read on any ground.
// Uses: globals

// Widths are given for a screen of this height.
const REFERENCE_HEIGHT_PX = 720.0;
const EDGE_PX = 1.5;
const HIDDEN_OPACITY = 0.3;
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

// Pixels from the middle of the screen, and depth. An end behind the camera is moved along the stroke to the front.
fn on_screen(end: vec4f, other: vec4f) -> vec3f {
    var clip = end;
    if end.w < NEAREST_M {
        clip = mix(end, other, (NEAREST_M - end.w) / (other.w - end.w));
    }
    // Drawn nearer than it is, so that the road that it lies on does not hide half its width.
    let depth = clip.z / max(clip.w * 0.96 - 1.0, NEAREST_M);
    return vec3f(clip.xy / clip.w * frame.screen_size * 0.5, depth);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, stroke: Stroke) -> Fragment {
    let start_clip = frame.clip_from_near * vec4f(stroke.start.xyz, 1.0);
    let end_clip = frame.clip_from_near * vec4f(stroke.end, 1.0);
    if max(start_clip.w, end_clip.w) <= NEAREST_M {
        return Fragment();
    }
    let start = on_screen(start_clip, end_clip);
    let end = on_screen(end_clip, start_clip);
    let run = end.xy - start.xy;
    let size = vec2f(length(run), stroke.start.w * 0.5 * max(frame.screen_size.y / REFERENCE_HEIGHT_PX, 1.0));
    let along = select(vec2f(1.0, 0.0), run / size.x, size.x > 1e-3);
    let corner = quad_corner(index);
    let at = vec2f(corner.x * size.x, 0.0) + (corner * 2.0 - 1.0) * (size.y + EDGE_PX);
    let screen = (start.xy + turned(at, along)) * 2.0 / frame.screen_size;
    return Fragment(vec4f(screen, mix(start.z, end.z, corner.x), 1.0), at, size, stroke.ink);
}

fn inked(in: Fragment) -> vec4f {
    let outside_px = length(in.at - vec2f(clamp(in.at.x, 0.0, in.size.x), 0.0)) - in.size.y;
    let core = saturate(0.5 - outside_px);
    // Only dots are edged boldly: on a chain of lines, each edge would darken the line before.
    let edge = saturate(EDGE_PX - outside_px) * select(0.0, 0.6, in.size.x < 1e-3 && in.size.y > 2.0);
    return vec4f(for_target(in.ink.rgb) * core, max(core, edge)) * in.ink.a;
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    return inked(in);
}

@fragment
fn hidden_fragment(in: Fragment) -> @location(0) vec4f {
    return inked(in) * HIDDEN_OPACITY;
}
