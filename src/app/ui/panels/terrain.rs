//! The terrain panel, which regenerates the world whenever one of its settings changes.

use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{DragValue, Grid, Slider, SliderClamping, Ui};

use crate::app::session::Session;
use crate::app::ui::layout::GAP;
use crate::app::ui::status_messages::StatusMessages;
use crate::app::ui::widgets::grid_row;
use crate::terrain::TerrainSettings;

pub(super) struct TerrainPanel {
    /// The settings with which the scene was opened.
    original: TerrainSettings,
    /// The settings that the panel shows. The world may still be rebuilding with them.
    edited: TerrainSettings,
}

impl TerrainPanel {
    pub(super) fn new(session: &Session) -> Self {
        let original = session.world.scene().terrain.clone();
        Self { edited: original.clone(), original }
    }

    /// Discards the edited settings in favour of the settings that the world has now.
    pub(super) fn revert(&mut self, session: &Session) {
        self.edited = session.world.scene().terrain.clone();
    }

    pub(super) fn show(&mut self, ui: &mut Ui, session: &mut Session, messages: &mut StatusMessages) {
        let before = self.edited.clone();
        show_settings(ui, &mut self.edited, &self.original);
        if self.edited != before {
            session.world.set_terrain(self.edited.clone());
            messages.start_progress("Regenerating the land");
        }
    }
}

/// Shows a widget for each of `settings`, within its valid range, and a button that restores `original`.
fn show_settings(ui: &mut Ui, settings: &mut TerrainSettings, original: &TerrainSettings) {
    ui.spacing_mut().slider_width = 104.0;
    ui.spacing_mut().interact_size.x = 72.0;
    Grid::new("terrain").num_columns(2).show(ui, |ui| {
        grid_row(ui, "Seed", "Chooses the land, the town and the traffic", |ui| {
            // egui's drag value works in f64, which would round a large seed even if the user never touched it.
            let mut seed = settings.seed;
            if ui.add(DragValue::new(&mut seed).speed(0.1)).changed() {
                settings.seed = seed;
            }
            if ui.button("Random").clicked() {
                settings.seed = fastrand::u64(..100_000);
            }
        });
        grid_row(ui, "Height", "The scale of all heights; 0 is a flat plain", |ui| {
            ui.add(slider(&mut settings.height_m, TerrainSettings::HEIGHT_M).suffix(" m").max_decimals(0))
        });
        grid_row(ui, "Frequency", "Cycles a metre in the first octave: higher makes smaller hills", |ui| {
            ui.add(
                slider(&mut settings.frequency, TerrainSettings::FREQUENCY)
                    .logarithmic(true)
                    .suffix(" /m")
                    .max_decimals(5),
            )
        });
        grid_row(ui, "Octaves", "Layers of noise, each twice as fine as the last", |ui| {
            ui.add(slider(&mut settings.octaves, TerrainSettings::OCTAVES))
        });
        grid_row(ui, "Persistence", "The ratio of each octave's amplitude to the previous octave's", |ui| {
            ui.add(slider(&mut settings.persistence, TerrainSettings::PERSISTENCE))
        });
        grid_row(ui, "Gradient power", "How strongly slope damps an octave: higher gives smoother flanks", |ui| {
            let power = slider(&mut settings.gradient_power, TerrainSettings::GRADIENT_POWER);
            ui.add(power.logarithmic(true).smallest_positive(0.1).max_decimals(1))
        });
        grid_row(ui, "Smoothing", "How much of an octave's slope damping passes to finer octaves", |ui| {
            ui.add(slider(&mut settings.gradient_smoothing, TerrainSettings::GRADIENT_SMOOTHING))
        });
        grid_row(ui, "Relief", "Without relief, mountains cover all the land", |ui| {
            ui.checkbox(&mut settings.relief, "Plains, hills and ranges")
        });
        grid_row(ui, "Erosion", "How deeply water has cut the relief, and how much rock has fallen as scree", |ui| {
            ui.add_enabled(settings.relief, slider(&mut settings.erosion, TerrainSettings::EROSION).max_decimals(2))
        });
        let mut has_levels = settings.lod_levels != Some(1);
        grid_row(ui, "Detail", "Without levels of detail the land is a plain square of chunks", |ui| {
            if ui.checkbox(&mut has_levels, "Coarser with distance").changed() {
                settings.lod_levels = (!has_levels).then_some(1);
            }
        });
        if has_levels {
            grid_row(ui, "View distance", "How far the land reaches", |ui| {
                let distance = slider(&mut settings.view_distance_m, TerrainSettings::VIEW_DISTANCE_M);
                ui.add(distance.logarithmic(true).suffix(" m").max_decimals(0))
            });
        } else {
            grid_row(ui, "Render distance", "Chunks in each direction from the camera's chunk", |ui| {
                ui.add(slider(&mut settings.render_distance, TerrainSettings::RENDER_DISTANCE))
            });
        }
    });
    ui.add_space(GAP / 2.0);
    if ui.add_enabled(settings != original, egui::Button::new("Back to the scene's settings")).clicked() {
        *settings = original.clone();
    }
}

/// A slider that changes its value only on the user's input, so that opening the panel regenerates nothing.
fn slider<T: Numeric>(value: &mut T, range: RangeInclusive<T>) -> Slider<'_> {
    Slider::new(value, range).clamping(SliderClamping::Edits).update_while_editing(false)
}
