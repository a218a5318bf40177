//! Paints a card again from the mesh of an earlier frame while nobody is using it. Laying a card out costs a tenth of a
//! frame's CPU time, which the profiler would otherwise add to what it measures.

use std::sync::Arc;

use egui::epaint::{ClippedPrimitive, Primitive};
use egui::{Event, InputState, Mesh, Rect, Shape, Ui};

pub(super) struct RetainedUi {
    /// A card that nobody is using is laid out again at this interval.
    refresh_interval_s: f64,
    kept: Option<RetainedMeshes>,
}

struct RetainedMeshes {
    meshes: Vec<(Rect, Arc<Mesh>)>,
    rect: Rect,
    time_s: f64,
    surroundings: Surroundings,
}

/// What a mesh depends on besides its content: its place, the window, the scale and how full the font atlas is.
type Surroundings = (egui::Pos2, Rect, f32, f32);

impl RetainedUi {
    pub(super) fn new(refresh_interval_s: f64) -> Self {
        Self { refresh_interval_s, kept: None }
    }

    /// `add_contents` is not called in every frame, so it must do nothing but show its card and answer input.
    pub(super) fn show(&mut self, ui: &mut Ui, add_contents: impl FnOnce(&mut Ui)) {
        let (context, layer) = (ui.ctx().clone(), ui.layer_id());
        let atlas_fill = context.fonts(|fonts| fonts.font_atlas_fill_ratio());
        let surroundings = (ui.cursor().min, context.content_rect(), context.pixels_per_point(), atlas_fill);
        let is_in_use = context.input(has_input)
            || context.memory(|memory| memory.focused().is_some())
            || context.pointer_hover_pos().is_some_and(|at| context.layer_id_at(at) == Some(layer));
        let is_settled = !is_in_use && ui.is_visible() && !ui.is_sizing_pass() && ui.opacity() == 1.0;
        let time_s = context.input(|input| input.time);
        self.kept.take_if(|it| {
            !is_settled || it.surroundings != surroundings || time_s - it.time_s > self.refresh_interval_s
        });
        if let Some(retained) = &self.kept {
            ui.advance_cursor_after_rect(retained.rect);
            for (clip_rect, mesh) in &retained.meshes {
                ui.painter().with_clip_rect(*clip_rect).add(Shape::Mesh(Arc::clone(mesh)));
            }
            return;
        }
        let first = context.graphics(|layers| layers.get(layer).map_or(0, |list| list.next_idx().0));
        let rect = ui.scope(add_contents).response.rect;
        if is_settled {
            let shapes = context.graphics(|layers| {
                layers.get(layer).into_iter().flat_map(|list| list.all_entries().skip(first).cloned()).collect()
            });
            let mesh_of = |ClippedPrimitive { clip_rect, primitive }| match primitive {
                Primitive::Mesh(mesh) => Some((clip_rect, Arc::new(mesh))),
                _ => None,
            };
            let meshes = context.tessellate(shapes, context.pixels_per_point()).into_iter().filter_map(mesh_of);
            self.kept = Some(RetainedMeshes { meshes: meshes.collect(), rect, time_s, surroundings });
        }
    }
}

/// Whether anything has happened that a card may have to answer. A touch needs the card's widgets to be there already.
fn has_input(input: &InputState) -> bool {
    let is_flying = |event: &Event| {
        matches!(
            event,
            Event::PointerMoved(_) | Event::MouseMoved(_) | Event::Text(_) | Event::Key { repeat: true, .. }
        )
    };
    input.has_touch_screen() || input.pointer.primary_down() || !input.events.iter().all(is_flying)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_idle_card_keeps_its_picture_and_is_laid_out_only_now_and_then() {
        let (context, mut retained) = (egui::Context::default(), RetainedUi::new(0.125));
        let mut frame = |time_s: f64, events: Vec<Event>| {
            let mut is_laid_out = false;
            let mut output =
                context.run_ui(egui::RawInput { time: Some(time_s), events, ..Default::default() }, |ui| {
                    retained.show(ui, |ui| is_laid_out = ui.button("Clear").rect.is_positive());
                });
            output.textures_delta.clear();
            let vertices =
                |it: ClippedPrimitive| if let Primitive::Mesh(mesh) = it.primitive { mesh.vertices } else { vec![] };
            (is_laid_out, Vec::from_iter(context.tessellate(output.shapes, 1.0).into_iter().flat_map(vertices)))
        };
        frame(0.0, vec![]);
        let (_, picture) = frame(1.0, vec![]);
        assert!(!picture.is_empty() && frame(1.05, vec![]) == (false, picture));
        assert!(frame(1.2, vec![]).0 && frame(1.21, vec![Event::Copy]).0);
    }
}
