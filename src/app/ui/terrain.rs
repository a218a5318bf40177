//! The terrain panel, where a change regenerates the land.

use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{DragValue, Grid, Slider, SliderClamping, Ui};

use super::theme::{self, row};
use crate::terrain::TerrainSettings;

/// Edits the settings within their valid ranges. `original` is the scene's own.
pub(super) fn show(ui: &mut Ui, settings: &mut TerrainSettings, original: &TerrainSettings) {
    ui.spacing_mut().slider_width = 104.0;
    ui.spacing_mut().interact_size.x = 72.0;
    Grid::new("terrain").num_columns(2).show(ui, |ui| {
        row(ui, "Seed", "Chooses the land, the town and the traffic", |ui| {
            // A drag value works in f64, which would round a large seed that nobody had touched.
            let mut seed = settings.seed;
            if ui.add(DragValue::new(&mut seed).speed(0.1)).changed() {
                settings.seed = seed;
            }
            if ui.button("Random").clicked() {
                settings.seed = fastrand::u64(..100_000);
            }
        });
        row(ui, "Height", "The scale of all heights; 0 is a flat plain", |ui| {
            ui.add(slider(&mut settings.height_m, TerrainSettings::HEIGHT_M).suffix(" m").max_decimals(0))
        });
        row(ui, "Frequency", "Cycles a metre in the first octave: higher makes smaller hills", |ui| {
            ui.add(
                slider(&mut settings.frequency, TerrainSettings::FREQUENCY)
                    .logarithmic(true)
                    .suffix(" /m")
                    .max_decimals(5),
            )
        });
        row(ui, "Octaves", "Layers of noise, each twice as fine as the last", |ui| {
            ui.add(slider(&mut settings.octaves, TerrainSettings::OCTAVES))
        });
        row(ui, "Persistence", "Each octave's amplitude over that of the one before", |ui| {
            ui.add(slider(&mut settings.persistence, TerrainSettings::PERSISTENCE))
        });
        row(ui, "Gradient power", "How strongly slope damps an octave: higher gives smoother flanks", |ui| {
            let power = slider(&mut settings.gradient_power, TerrainSettings::GRADIENT_POWER);
            ui.add(power.logarithmic(true).smallest_positive(0.1).max_decimals(1))
        });
        row(ui, "Smoothing", "How much of that damping is handed on to the finer octaves", |ui| {
            ui.add(slider(&mut settings.gradient_smoothing, TerrainSettings::GRADIENT_SMOOTHING))
        });
        row(ui, "Relief", "Without it there is mountain everywhere", |ui| {
            ui.checkbox(&mut settings.relief, "Plains, hills and ranges")
        });
        row(ui, "Erosion", "How deeply water has cut the relief, and how much rock has fallen as scree", |ui| {
            ui.add_enabled(settings.relief, slider(&mut settings.erosion, TerrainSettings::EROSION).max_decimals(2))
        });
        let mut has_levels = settings.lod_levels != Some(1);
        row(ui, "Detail", "Without levels of detail the land is a plain square of chunks", |ui| {
            if ui.checkbox(&mut has_levels, "Coarser with distance").changed() {
                settings.lod_levels = (!has_levels).then_some(1);
            }
        });
        if has_levels {
            row(ui, "View distance", "How far the land reaches", |ui| {
                let distance = slider(&mut settings.view_distance_m, TerrainSettings::VIEW_DISTANCE_M);
                ui.add(distance.logarithmic(true).suffix(" m").max_decimals(0))
            });
        } else {
            row(ui, "Render distance", "Chunks each way from the camera's", |ui| {
                ui.add(slider(&mut settings.render_distance, TerrainSettings::RENDER_DISTANCE))
            });
        }
    });
    ui.add_space(theme::GAP / 2.0);
    if ui.add_enabled(settings != original, egui::Button::new("Back to the scene's settings")).clicked() {
        *settings = original.clone();
    }
}

/// One that changes its value only when the user does, so that opening the panel regenerates nothing.
fn slider<T: Numeric>(value: &mut T, range: RangeInclusive<T>) -> Slider<'_> {
    Slider::new(value, range).clamping(SliderClamping::Edits).update_while_editing(false)
}
