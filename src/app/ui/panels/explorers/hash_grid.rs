//! The hash grid view's card: the chosen sample's 27 cells, the search's cost beside brute force's, and its playback.

use egui::{Align2, Color32, FontId, Rect, Sense, Slider, Stroke, StrokeKind, Ui, pos2, vec2};
use glam::{DVec3, Vec3Swizzles};

use super::legend::{colour_of, show_legend};
use crate::app::explorers::HashGridExplorer;
use crate::app::session::Session;
use crate::app::ui::layout::GAP;
use crate::app::ui::theme;
use crate::app::ui::viewport::Viewport;
use crate::app::ui::widgets::{self, format_count};
use crate::geom::SpatialHash;
use crate::render::{HashGridMarks, MarkColour};
use crate::roads::{SearchCounts, TimedSearch};
use crate::timing::milliseconds;

const MAX_CELL_M: f64 = 320.0;
const DIAGRAM_CELL_POINTS: f32 = 21.0;

pub(in crate::app::ui::panels) fn show(ui: &mut Ui, viewport: &Viewport, session: &mut Session) {
    let (explorer, ground) = (&mut session.hash_grid, session.world.ground());
    // The choice stays while the pointer is on the card, where its figures are read.
    if viewport.pointer.is_some() || ui.ctx().pointer_hover_pos().is_none() || viewport.is_mouse_captured {
        explorer.pointed = viewport.pointer.and_then(|pointer| viewport.ground_at(pointer, ground));
    }
    ui.spacing_mut().item_spacing.y = 3.0;
    widgets::hint(
        ui,
        "To find junctions, roads are sampled every 4 m and filed in cubic cells. A sample is tested only against its own cell and the 26 round it.",
    );
    let Some(search) = explorer.search() else { return widgets::hint(ui, "Searching.") };
    if let Some(marks) = explorer.marks() {
        let (sample, radius_m) = (marks.sample, search.grid.radius_m);
        let (tested, close) = search
            .neighbours(sample)
            .fold((0, 0), |(all, close), it| (all + 1, close + u32::from(it.distance(sample) <= radius_m)));
        let text = format!("This sample: {tested} tests, not {}", format_count(search.counts.samples - 1));
        viewport.draw_tag(marks.in_world(sample, ground), text, Color32::WHITE);
        label_cell_size(viewport, &marks, marks.in_world(sample, ground).z, session.camera.view.position);
        show_neighbourhood(ui, search, sample);
        let (tested, close) = (
            format!("The 27 cells, and the {tested} samples tested"),
            format!("{close} are within {radius_m:.1} m, and may be a crossing"),
        );
        let searched = marks.searched.map(|_| (HashGridMarks::SEARCHED, "Cells that have been searched"));
        let entries = [
            (MarkColour::WHITE, "Samples. Point at one to choose it"),
            (HashGridMarks::OCCUPIED, "Cells that hold samples. Others cost nothing"),
            (HashGridMarks::NEIGHBOURHOOD, &tested),
            (HashGridMarks::CLOSE, &close),
            (HashGridMarks::JUNCTION, "Junctions found"),
        ];
        show_legend(ui, entries.into_iter().chain(searched));
    } else {
        widgets::hint(ui, "There is no road near the middle of the view.");
    }
    show_costs(ui, search);
    let (radius_m, built_with_m) = (search.grid.radius_m.ceil().max(1.0), search.grid.cell_m);
    ui.horizontal(|ui| {
        ui.weak("Cell size");
        ui.spacing_mut().slider_width = 120.0;
        let mut cell_m = explorer.cell_m.unwrap_or(built_with_m);
        let slider = Slider::new(&mut cell_m, radius_m..=MAX_CELL_M).logarithmic(true).max_decimals(0).suffix(" m");
        let tooltip = "Small cells mean fewer tests but more look-ups. None may be narrower than the search radius";
        if ui.add(slider).on_hover_text(tooltip).changed() {
            explorer.cell_m = Some(cell_m);
        }
        if explorer.cell_m.is_some() && ui.button("Reset").clicked() {
            explorer.cell_m = None;
        }
    });
    show_playback(ui, explorer);
    if !session.world.scene().mapped_roads.is_empty() {
        widgets::hint(ui, "A map names its own junctions, so only drawn roads need this search.");
    }
}

/// Writes the cell size on the side of the sample's own cell that is furthest from the camera.
fn label_cell_size(viewport: &Viewport, marks: &HashGridMarks, z: f64, eye: DVec3) {
    let corners = marks.tile(marks.search.hash.cell_of(marks.sample).xy(), z);
    let middles = (0..4).map(|side| corners[side].midpoint(corners[(side + 1) % 4]));
    let furthest = middles.max_by(|a, b| a.distance(eye).total_cmp(&b.distance(eye))).unwrap_or_default();
    let is_clear =
        |it: egui::Pos2| viewport.project(marks.sample.with_z(z)).is_none_or(|tag| (tag.y - it.y).abs() > 22.0);
    if viewport.project(furthest).is_some_and(is_clear) {
        viewport.draw_tag(
            furthest,
            format!("{:.0} m cell", marks.search.hash.cell_m()),
            colour_of(HashGridMarks::NEIGHBOURHOOD),
        );
    }
}

/// Draws the 27 cells as three layers of nine, with north up and the number of samples in each.
fn show_neighbourhood(ui: &mut Ui, search: &TimedSearch, sample: DVec3) {
    let (rect, _) =
        ui.allocate_exact_size(vec2(ui.available_width(), 3.0 * DIAGRAM_CELL_POINTS + 16.0), Sense::hover());
    let (own, amber, painter) = (search.hash.cell_of(sample), colour_of(HashGridMarks::NEIGHBOURHOOD), ui.painter());
    let centre_of =
        |layer: i32| pos2(rect.center().x + layer as f32 * rect.width() / 3.0, rect.top() + 1.5 * DIAGRAM_CELL_POINTS);
    for cell in SpatialHash::neighbourhood(own) {
        let (offset, count) = (cell - own, search.hash.count_in(cell));
        let centre = centre_of(offset.z) + vec2(1.3 * offset.x as f32, -offset.y as f32) * DIAGRAM_CELL_POINTS;
        let square = Rect::from_center_size(centre, vec2(1.3 * DIAGRAM_CELL_POINTS - 2.0, DIAGRAM_CELL_POINTS - 2.0));
        painter.rect_filled(square, 0, if count > 0 { amber } else { amber.gamma_multiply(0.14) });
        if count > 0 {
            painter.text(centre, Align2::CENTER_CENTER, count, FontId::proportional(11.5), Color32::BLACK);
        }
        if cell == own {
            painter.rect_stroke(square, 0, Stroke::new(2.0, Color32::WHITE), StrokeKind::Middle);
        }
    }
    for (layer, name) in [(-1, "9 cells below"), (0, "9 at its level"), (1, "9 above")] {
        painter.text(
            pos2(centre_of(layer).x, rect.bottom()),
            Align2::CENTER_BOTTOM,
            name,
            FontId::proportional(11.0),
            theme::MUTED,
        );
    }
}

fn show_costs(ui: &mut Ui, search: &TimedSearch) {
    let SearchCounts { samples, cells, tests, brute_force_tests, .. } = search.counts;
    widgets::section_heading(ui, &format!("{} samples in {} cells", format_count(samples), format_count(cells)));
    let about = if search.is_brute_force_estimated { "≈" } else { "" };
    let time = |time| match milliseconds(time) {
        time_ms if time_ms < 1e3 => format!("{time_ms:.1} ms"),
        time_ms => format!("{:.1} s", time_ms / 1e3),
    };
    let rows = [
        ("", "grid hash".into(), "brute force".into()),
        ("look-ups", format_count(27 * cells), "0".into()),
        ("tests", format_count(tests), format_count(brute_force_tests)),
        ("time", time(search.time), format!("{about}{}", time(search.brute_force_time))),
    ];
    let lines = rows.map(|(name, hash, brute): (&str, String, String)| format!("{name:<9}{hash:>14}{brute:>19}"));
    ui.monospace(lines.join("\n"))
        .on_hover_text("Both were timed just now. A time marked ≈ is scaled up from 12,000 samples");
}

fn show_playback(ui: &mut Ui, explorer: &mut HashGridExplorer) {
    let Some(playback) = &mut explorer.playback else {
        let play = ui.add_enabled(explorer.marks().is_some(), egui::Button::new("Play the search"));
        if play.on_hover_text("Search the cells round the chosen sample, one sample at a time").clicked() {
            explorer.start_playback();
        }
        return;
    };
    let mut is_closed = false;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        if ui.button(if playback.is_playing { "Pause" } else { "Play" }).clicked() {
            playback.is_playing ^= true;
            playback.position %= playback.last_position().max(1.0);
        }
        if ui.button("Step").clicked() {
            (playback.position, playback.is_playing) = (playback.position.floor() + 1.0, false);
        }
        is_closed = ui.button("Stop").clicked();
        ui.spacing_mut().slider_width = ui.available_width() - GAP;
        let last = playback.last_position();
        playback.is_playing &= !ui.add(Slider::new(&mut playback.position, 0.0..=last).show_value(false)).dragged();
    });
    let step = playback.step();
    let [tests, brute] = [step.tests, step.brute_force_tests].map(format_count);
    let (cell, cells, junctions) = (step.cell_index + 1, playback.cell_count(), step.junctions);
    widgets::hint(
        ui,
        &format!(
            "Cell {cell} of {cells}. Junctions found: {junctions}\n{tests} tests so far, where brute force needs {brute}"
        ),
    );
    explorer.playback.take_if(|_| is_closed);
}
