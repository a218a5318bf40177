//! The profiler's timeline of a frozen frame, which shows what the main thread, each worker and the GPU did in it.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use egui::{Align2, Color32, FontId, Rect, Sense, Ui, pos2, vec2};

use crate::app::timeline::FrozenTimeline;
use crate::app::ui::request::UserRequest;
use crate::app::ui::{theme, widgets};
use crate::timing::{TraceSpan, TraceTrack, milliseconds};

const ROW_HEIGHT_POINTS: f32 = 17.0;
const LABEL_WIDTH_POINTS: f32 = 62.0;

/// Shows the timeline, and returns whether the user closed it.
pub(super) fn show(ui: &mut Ui, frozen: &mut FrozenTimeline, requests: &mut Vec<UserRequest>) -> bool {
    let frame = frozen.frames[frozen.shown_frame];
    let is_closed = widgets::title_bar(ui, &format!("A frame of {:.2} ms", milliseconds(frame.duration)));
    show_frame_picker(ui, frozen);

    // The timeline ends when the GPU has finished the frame too. Every frame starts with passes of the same name, so
    // the return of that name marks the next frame.
    let passes: Vec<&TraceSpan> =
        frozen.spans.iter().filter(|span| span.track == TraceTrack::Gpu && span.start >= frame.start).collect();
    let is_next_frame = |[last, next]: &[&TraceSpan; 2]| next.name == passes[0].name && last.name != next.name;
    let last_pass = passes.array_windows().find(|pair| is_next_frame(pair)).map(|[last, _]| last).or(passes.last());
    let end = last_pass.map_or(frame.start, |pass| pass.start + pass.duration).max(frame.start + frame.duration);
    let span_ms = milliseconds(end - frame.start).max(0.01);
    let visible: Vec<&TraceSpan> =
        frozen.spans.iter().filter(|span| span.start < end && span.start + span.duration > frame.start).collect();

    // The main thread has a row for the frame, and under it a row for each depth of nested scopes.
    let row_of = |span: &TraceSpan| {
        (
            span.track,
            if span.track != TraceTrack::Main || span.name == "frame" { 0 } else { 1 + span.name.matches('/').count() },
        )
    };
    let workers = frozen.spans.iter().filter(|span| span.track != TraceTrack::Main);
    let rows: BTreeSet<(TraceTrack, usize)> = visible.iter().copied().chain(workers).map(row_of).collect();
    ui.spacing_mut().item_spacing.y = 2.0;
    for row @ (track, depth) in rows {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT_POINTS), Sense::hover());
        let track_rect = Rect::from_min_max(rect.min + vec2(LABEL_WIDTH_POINTS, 0.0), rect.max);
        ui.painter().text(
            rect.left_center(),
            Align2::LEFT_CENTER,
            if depth == 0 { track.to_string() } else { String::new() },
            FontId::proportional(11.5),
            theme::MUTED,
        );
        ui.painter().rect_filled(track_rect, 2, ui.visuals().extreme_bg_color);
        let mut hovered = None;
        for span in visible.iter().filter(|span| row_of(span) == row) {
            let x = |time: std::time::Instant| {
                track_rect
                    .lerp_inside(vec2(
                        (milliseconds(time.saturating_duration_since(frame.start)) / span_ms).min(1.0) as f32,
                        0.0,
                    ))
                    .x
            };
            let bar = Rect::from_x_y_ranges(
                x(span.start)..=(x(span.start + span.duration) - 1.0).max(x(span.start) + 1.0),
                track_rect.y_range(),
            );
            let colour = theme::series_colour(rustc_hash::FxBuildHasher.hash_one(span.name) as usize);
            ui.painter().rect_filled(bar, 2, if span.name == "frame" { theme::MUTED } else { colour });
            let name = span.name.rsplit('/').next().unwrap_or_default();
            ui.painter_at(bar.shrink2(vec2(3.0, 0.0))).text(
                bar.left_center() + vec2(4.0, 0.0),
                Align2::LEFT_CENTER,
                name,
                FontId::proportional(11.0),
                Color32::BLACK,
            );
            hovered =
                hovered.or(response.hover_pos().filter(|&at| bar.expand2(vec2(1.0, 0.0)).contains(at)).map(|_| span));
        }
        if let Some(span) = hovered {
            response.on_hover_text_at_pointer(format!("{}: {:.3} ms", span.name, milliseconds(span.duration)));
        }
    }
    ui.add_space(3.0);
    ui.horizontal(|ui| {
        let save = ui.button("Save trace").on_hover_text("Save all these frames for Perfetto or chrome://tracing");
        requests.extend(save.clicked().then_some(UserRequest::SaveTrace));
        ui.weak(format!("{span_ms:.1} ms across"))
            .on_hover_text("The GPU's passes are placed from when their frame was submitted");
    });
    is_closed
}

/// Shows a bar for each frozen frame. A click on a bar chooses the frame whose timeline is shown.
fn show_frame_picker(ui: &mut Ui, frozen: &mut FrozenTimeline) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 34.0), Sense::click_and_drag());
    let longest_s = frozen.frames.iter().map(|frame| frame.duration.as_secs_f32()).fold(1e-6, f32::max);
    let width = rect.width() / frozen.frames.len() as f32;
    for (index, frame) in frozen.frames.iter().enumerate() {
        let (left, top) = (
            rect.left() + index as f32 * width,
            rect.bottom() - 1.0 - (rect.height() - 1.0) * frame.duration.as_secs_f32() / longest_s,
        );
        let colour = if index == frozen.shown_frame { theme::ACCENT } else { theme::MUTED.gamma_multiply(0.6) };
        ui.painter().rect_filled(
            Rect::from_min_max(pos2(left, top), pos2(left + (width - 0.5).max(1.0), rect.bottom())),
            0,
            colour,
        );
    }
    if let Some(pointer) = response.interact_pointer_pos() {
        frozen.shown_frame = (((pointer.x - rect.left()) / width) as usize).min(frozen.frames.len() - 1);
    }
    response.on_hover_text("The main thread's time in each recent frame. Click a frame to see its timeline");
}
