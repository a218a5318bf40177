//! The chunk view's card: a map of the chunks by their stage in streaming, their counts, and the switch that freezes them.

use egui::emath::GuiRounding;
use egui::{Align2, Color32, FontId, Mesh, Rect, Sense, Shape, Stroke, Ui, Vec2, vec2};
use glam::DVec2;

use super::legend::{colour_of, show_legend};
use crate::app::session::Session;
use crate::app::toggles::Toggle;
use crate::app::ui::viewport::Viewport;
use crate::app::ui::{theme, widgets};
use crate::render::{Camera, MarkColour, stage_colour};
use crate::terrain::ChunkKey;
use crate::world::streaming::{ChunkStage, ChunkStatus};

const MAP_HEIGHT_POINTS: f32 = 200.0;
/// The map reaches this many view distances from its centre, up to a distance at which the finer chunks still show.
const MAP_REACH_SHARE: f64 = 1.45;
const MAX_MAP_REACH_M: f64 = 1300.0;
/// A resident chunk that is narrower than this on the map is left out, since its parent already covers it.
const MIN_TILE_POINTS: f32 = 4.0;
const MIN_RING_POINTS: f32 = 15.0;

fn meaning(stage: ChunkStage) -> &'static str {
    match stage {
        ChunkStage::Queued => "queued for a worker, nearest first",
        ChunkStage::Building => "building on a worker",
        ChunkStage::Uploading => "uploading, at most 16 a frame",
        ChunkStage::Resident => "resident on the GPU: a green chessboard",
        ChunkStage::Cached => "cached: out of range, kept for a return",
        ChunkStage::Dropped => "dropped: unbuilt, or the oldest of a full cache",
    }
}

/// Names the chunk in the middle of the view, so that the squares on the ground can be matched with those on the map.
pub(in crate::app::ui::panels) fn label_chunk(viewport: &Viewport, session: &Session) {
    let (land, ray) =
        (session.world.chunks(), viewport.ray_through(viewport.painter.clip_rect().lerp_inside([0.55, 0.8])));
    // The land is taken to be level, because a true ray cast would cost a tenth of the frame.
    let distance_m = land.viewpoint().altitude_m / -ray.forward().z;
    let place = (ray.position + ray.forward() * distance_m).truncate();
    let keys = land.visible_chunks().iter().map(|chunk| chunk.key);
    let holding = keys.filter(|key| distance_m > 0.0 && key.aabb().contains(place));
    if let Some(key) = holding.min_by_key(|key| key.level) {
        let text = format!("Resident chunk, {:.0} m wide", key.size_m());
        viewport.draw_tag(
            place.extend(land.ground().cached_height(place)),
            text,
            colour_of(stage_colour(ChunkStage::Resident)),
        );
    }
}

pub(in crate::app::ui::panels) fn show(ui: &mut Ui, session: &mut Session) {
    ui.spacing_mut().item_spacing.y = 3.0;
    let land = session.world.chunks();
    let rule = match land.visible_chunks().iter().any(|chunk| chunk.key.level > 0) {
        true => format!(
            "Land is a quadtree. A chunk of width w replaces that quarter of its parent while its edge is within {} w of the camera. When you fly, chunks go through these stages, from the top down.",
            land.lod().range_in_chunk_sizes()
        ),
        false => "Land is a square of chunks round the camera. As you fly, rows load ahead and unload behind, through these stages in turn.".into(),
    };
    widgets::hint(ui, &rule);
    let mut counts = [0; ChunkStage::ALL.len()];
    let mut statuses: Vec<ChunkStatus> = session.world.chunks().statuses().collect();
    statuses.iter().for_each(|status| counts[status.stage as usize] += 1);
    show_map(ui, session, &mut statuses);
    let lines =
        ChunkStage::ALL.map(|stage| (stage_colour(stage), format!("{} {}", counts[stage as usize], meaning(stage))));
    show_legend(ui, lines.iter().map(|(colour, text)| (*colour, text.as_str())));
    let info = Toggle::Freeze.info();
    let checkbox =
        ui.checkbox(&mut session.toggles.is_on(Toggle::Freeze), format!("{} ({})", info.label, info.key_name));
    if checkbox.on_hover_text(info.tooltip).clicked() {
        session.toggles.flip(Toggle::Freeze);
    }
}

/// Finer chunks are lighter, so that the levels of detail show as rings.
fn resident_strength(level: impl Into<f32>) -> f32 {
    (0.6 - 0.09 * level.into()).max(0.15)
}

/// Draws the chunks from above with north up, round the place that they are streamed for.
fn show_map(ui: &mut Ui, session: &Session, statuses: &mut Vec<ChunkStatus>) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), MAP_HEIGHT_POINTS), Sense::hover());
    let (land, painter) = (session.world.chunks(), ui.painter_at(rect));
    let reach_m = (MAP_REACH_SHARE * land.lod().reach_m()).min(MAX_MAP_REACH_M);
    let points_per_m = f64::from(rect.height()) / 2.0 / reach_m;
    let place = |position: DVec2| {
        let offset = ((position - land.viewpoint().position) * points_per_m).as_vec2();
        rect.center() + vec2(offset.x, -offset.y)
    };
    let tile = |status: &ChunkStatus| Rect::from_two_pos(place(status.key.aabb().min), place(status.key.aabb().max));
    let coarsest_level = statuses.iter().map(|status| status.key.level).max().unwrap_or_default();
    statuses.retain(|it| {
        (it.stage != ChunkStage::Resident || tile(it).width() >= MIN_TILE_POINTS) && tile(it).intersects(rect)
    });
    statuses.sort_unstable_by_key(|status| std::cmp::Reverse(status.key.level));
    let (mut mesh, background) = (Mesh::default(), ui.visuals().extreme_bg_color);
    mesh.add_colored_rect(rect, background);
    for status in statuses {
        let strength = if status.stage == ChunkStage::Resident { resident_strength(status.key.level) } else { 0.9 };
        // A gap of part of a pixel would be drawn along some edges and not others.
        let whole = tile(status).round_to_pixels(ui.pixels_per_point());
        mesh.add_colored_rect(whole, background);
        mesh.add_colored_rect(
            Rect::from_min_max(whole.min, whole.max - Vec2::ONE),
            background.lerp_to_gamma(colour_of(stage_colour(status.stage)), strength),
        );
    }
    painter.add(Shape::mesh(mesh));
    // The rings are the ranges of the two coarsest levels that fit, where they meet the ground.
    let range_m = |level: i8| land.lod().range_in_chunk_sizes() * ChunkKey::size_m_at_level(level);
    for level in (0..coarsest_level).rev().filter(|&level| range_m(level) < reach_m).take(2) {
        let radius =
            ((range_m(level).powi(2) - land.viewpoint().altitude_m.powi(2)).max(0.0).sqrt() * points_per_m) as f32;
        if radius > MIN_RING_POINTS {
            painter.circle_stroke(rect.center(), radius, Stroke::new(1.0, theme::TEXT));
            let text = format!("w = {:.0} m within {:.0} m", ChunkKey::size_m_at_level(level), range_m(level));
            let galley = painter.layout_no_wrap(text, FontId::proportional(11.0), theme::TEXT);
            let label = Align2::CENTER_BOTTOM.anchor_size(rect.center() - vec2(0.0, radius), galley.size());
            painter.rect_filled(label.expand2(vec2(3.0, 0.0)), 3, background.gamma_multiply(0.8));
            painter.galley(label.min, galley, theme::TEXT);
        }
    }
    let frozen = session.frozen_camera().map(|camera| (camera, colour_of(MarkColour::PINK)));
    for (Camera { position, yaw_rad, .. }, colour) in frozen.into_iter().chain([(session.camera.view, Color32::WHITE)])
    {
        let (eye, side) = (place(position.truncate()), |turn_rad: f32| Vec2::angled(turn_rad - yaw_rad as f32) * 26.0);
        painter.line(vec![eye + side(-0.75), eye, eye + side(0.75)], Stroke::new(2.0, colour));
        painter.circle(eye, 4.0, colour, Stroke::new(1.0, Color32::BLACK));
    }
    let scale = format!("{:.1} km across", f64::from(rect.width()) / points_per_m / 1e3);
    painter.text(
        rect.right_bottom() - vec2(4.0, 2.0),
        Align2::RIGHT_BOTTOM,
        scale,
        FontId::proportional(11.0),
        theme::TEXT,
    );
}
