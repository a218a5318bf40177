//! The hash grid view's card: the chosen sample's 27 cells, the search's cost beside brute force's, and its playback.

use egui::{Align2, Color32, FontId, Mesh, Rect, Sense, Shape, Slider, Stroke, Ui, Vec2, pos2, vec2};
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
const MAP_CELL_POINTS: f32 = 41.0;
const COUNT_CELL_POINTS: f32 = 23.0;
const LABEL_POLE_POINTS: f64 = 46.0;
const LABEL_PLACES_PER_EDGE: usize = 24;
/// The cell's label is at least this far below the sample on the screen.
const LABEL_CLEARANCE_POINTS: f32 = 36.0;

pub(in crate::app::ui::panels) fn choose_and_label_sample(viewport: &Viewport, session: &mut Session) {
    let (explorer, ground) = (&mut session.hash_grid, session.world.ground());
    // The choice stays while the pointer is on the card, where its figures are read.
    if viewport.pointer.is_some() || viewport.painter.ctx().pointer_hover_pos().is_none() || viewport.is_mouse_captured
    {
        explorer.pointed = viewport.pointer.and_then(|pointer| viewport.ground_at(pointer, ground));
    }
    let Some(marks @ HashGridMarks { search, sample, .. }) = explorer.marks() else { return };
    let (tested, all) = (search.neighbours(sample).count(), format_count(search.counts.samples - 1));
    let at = marks.in_world(sample, ground);
    label_own_cell(viewport, marks.tile(search.hash.cell_of(sample).xy(), at.z), at, search.hash.cell_m());
    // The label stands on a pole, clear of the marks round the sample.
    let pole_top = at + DVec3::Z * LABEL_POLE_POINTS * viewport.metres_per_point(at);
    viewport.draw_outlined_line([at, pole_top], 1.5, Color32::WHITE);
    viewport.draw_tag(pole_top, format!("This sample: {tested} tests, not {all}"), Color32::WHITE);
}

/// Names the cell on its outline, at a place that is in view and clear of the sample. From a low camera the outline
/// alone is just a few slanting lines.
fn label_own_cell(viewport: &Viewport, corners: [DVec3; 4], sample: DVec3, cell_m: f64) {
    let (view, Some(sample)) = (viewport.painter.clip_rect(), viewport.project(sample)) else { return };
    let clear = Rect::from_min_max(view.lerp_inside([0.42, 0.3]), view.lerp_inside([0.8, 0.88]));
    let outline = (0..4 * LABEL_PLACES_PER_EDGE).map(|index| {
        let (edge, step) = (index / LABEL_PLACES_PER_EDGE, index % LABEL_PLACES_PER_EDGE);
        corners[edge].lerp(corners[(edge + 1) % 4], step as f64 / LABEL_PLACES_PER_EDGE as f64)
    });
    let in_view = outline.filter_map(|place| Some((place, viewport.project(place).filter(|&it| clear.contains(it))?)));
    let clear_of_sample = in_view.filter(|(_, on_screen)| on_screen.y > sample.y + LABEL_CLEARANCE_POINTS);
    if let Some((place, _)) = clear_of_sample.max_by(|a, b| a.1.y.total_cmp(&b.1.y)) {
        viewport.draw_tag(place, format!("Edge of its {cell_m:.0} m cell"), colour_of(HashGridMarks::NEIGHBOURHOOD));
    }
}

pub(in crate::app::ui::panels) fn show(ui: &mut Ui, session: &mut Session) {
    let explorer = &mut session.hash_grid;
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
        show_neighbourhood(ui, search, sample);
        let (tested, close) = (
            format!("The 27 cells, with a line to each of {tested} samples tested"),
            format!("{close} are near: within {radius_m:.1} m, so roads may touch"),
        );
        let searched = marks.searched.map(|_| (HashGridMarks::SEARCHED, "Cells that have been searched"));
        let entries = [
            (MarkColour::WHITE, "Samples. Point at one to choose it"),
            (HashGridMarks::OCCUPIED, "Cells that hold samples. Others cost nothing"),
            (HashGridMarks::NEIGHBOURHOOD, &tested),
            (HashGridMarks::CLOSE, &close),
            (HashGridMarks::JUNCTION, "Junctions: near samples whose roads meet"),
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

/// Draws the 27 cells from above with north up: the sample's own layer as a map, and the layers above and below it
/// as counts.
fn show_neighbourhood(ui: &mut Ui, search: &TimedSearch, sample: DVec3) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 3.0 * MAP_CELL_POINTS + 15.0), Sense::hover());
    let (own, cell_m, painter) = (search.hash.cell_of(sample), search.hash.cell_m(), ui.painter());
    let [amber, green] = [HashGridMarks::NEIGHBOURHOOD, HashGridMarks::CLOSE].map(colour_of);
    let centre_of =
        |layer: i32| pos2(rect.center().x + layer as f32 * 0.36 * rect.width(), rect.top() + 1.5 * MAP_CELL_POINTS);
    for cell in SpatialHash::neighbourhood(own) {
        let (offset, count) = (cell - own, search.hash.count_in(cell));
        let side = if offset.z == 0 { MAP_CELL_POINTS } else { COUNT_CELL_POINTS };
        let centre = centre_of(offset.z) + vec2(offset.x as f32, -offset.y as f32) * side;
        let strength = if cell == own { 0.42 } else { 0.2 };
        painter.rect_filled(Rect::from_center_size(centre, Vec2::splat(side - 2.0)), 0, amber.gamma_multiply(strength));
        if offset.z != 0 {
            let colour = if count > 0 { theme::TEXT } else { theme::MUTED };
            painter.text(centre, Align2::CENTER_CENTER, count, FontId::proportional(11.0), colour);
        }
    }
    let on_map = |point: DVec3| {
        let cells = (point.truncate() / cell_m - own.xy().as_dvec2() - 0.5).as_vec2();
        centre_of(0) + vec2(cells.x, -cells.y) * MAP_CELL_POINTS
    };
    // Squares in one mesh cost far less than circles, and wide cells hold thousands of samples.
    let mut dots = Mesh::default();
    for other in search.neighbours(sample) {
        let colour = if other.distance(sample) <= search.grid.radius_m { green } else { amber };
        let colour = colour.gamma_multiply(if search.hash.cell_of(other).z == own.z { 1.0 } else { 0.5 });
        dots.add_colored_rect(Rect::from_center_size(on_map(other), Vec2::splat(2.4)), colour);
    }
    painter.add(Shape::mesh(dots));
    painter.circle_stroke(
        on_map(sample),
        (search.grid.radius_m / cell_m) as f32 * MAP_CELL_POINTS,
        Stroke::new(1.0, green),
    );
    painter.circle_filled(on_map(sample), 3.0, Color32::WHITE);
    for (layer, name) in
        [(-1, "9 below".into()), (0, format!("9 cells of {cell_m:.0} m, north up")), (1, "9 above".into())]
    {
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
        time_ms if time_ms < 1.0 => format!("{:.0} µs", time_ms * 1e3),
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
