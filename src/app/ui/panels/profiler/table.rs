//! The profiler's tables: percentiles by scope or by pass, and memory by owner.

use std::sync::Arc;

use egui::{Color32, FontId, Galley, Rect, Sense, Ui, pos2, vec2};

use crate::app::ui::layout::GAP;
use crate::app::ui::theme;

const ROW_HEIGHT_POINTS: f32 = 14.0;

struct Row {
    name: Arc<Galley>,
    cells: Arc<Galley>,
    swatch: Option<Color32>,
    /// The length of the bar behind the row, as a share of the table's width.
    bar_share: f32,
    /// The rows that show while this one is pointed at.
    details: Table,
}

/// A table whose text is laid out once, so that showing it again costs little.
#[derive(Default)]
pub(super) struct Table(Vec<Row>);

impl Table {
    pub(super) fn add_heading(&mut self, ui: &Ui, name: &str, cells: String, colour: Color32) {
        self.0.push(Row::new(ui, name, cells, colour));
    }

    pub(super) fn add_part(
        &mut self,
        ui: &Ui,
        name: &str,
        cells: String,
        (swatch, bar_share): (Color32, f32),
        details: Self,
    ) {
        self.0.push(Row { swatch: Some(swatch), bar_share, details, ..Row::new(ui, name, cells, theme::TEXT) });
    }

    pub(super) fn show(&self, ui: &mut Ui) {
        let size = vec2(ui.available_width() - GAP / 2.0, ROW_HEIGHT_POINTS * self.0.len() as f32);
        let (rect, response) = ui.allocate_exact_size(size, Sense::hover());
        let painter = ui.painter();
        for (index, row) in self.0.iter().enumerate() {
            let (top, indent) =
                (rect.top() + index as f32 * ROW_HEIGHT_POINTS, if row.swatch.is_some() { 10.0 } else { 0.0 });
            if let Some(swatch) = row.swatch {
                let bar = |width: f32| {
                    Rect::from_min_size(pos2(rect.left(), top + 1.0), vec2(width, ROW_HEIGHT_POINTS - 2.0))
                };
                painter.rect_filled(bar(rect.width() * row.bar_share.min(1.0)), 0, swatch.gamma_multiply(0.22));
                painter.rect_filled(bar(5.0), 0, swatch);
            }
            painter.galley(pos2(rect.left() + indent, top), Arc::clone(&row.name), theme::TEXT);
            painter.galley(pos2(rect.right() - row.cells.size().x, top + 1.0), Arc::clone(&row.cells), theme::TEXT);
        }
        let pointed =
            response.hover_pos().and_then(|at| self.0.get(((at.y - rect.top()) / ROW_HEIGHT_POINTS) as usize));
        if let Some(row) = pointed.filter(|row| !row.details.0.is_empty()) {
            response.on_hover_ui_at_pointer(|ui| {
                ui.set_width(rect.width());
                row.details.show(ui);
            });
        }
    }
}

impl Row {
    fn new(ui: &Ui, name: &str, cells: String, colour: Color32) -> Self {
        Self {
            name: ui.painter().layout_no_wrap(name.to_owned(), FontId::proportional(12.0), colour),
            cells: ui.painter().layout_no_wrap(cells, FontId::monospace(11.0), colour),
            swatch: None,
            bar_share: 0.0,
            details: Table::default(),
        }
    }
}
