//! The light panel: the hour, the weather and the quality preset.

use egui::{Grid, Slider, SliderClamping, Ui};

use crate::app::preferences::Preferences;
use crate::app::session::Session;
use crate::app::ui::status_messages::StatusMessages;
use crate::app::ui::widgets::grid_row;
use crate::formats::LightSettings;
use crate::render::Quality;

/// The length of a day that applies when the user first sets the sun moving.
const DEFAULT_DAY_LENGTH_S: f64 = 600.0;

pub(super) fn show(ui: &mut Ui, session: &mut Session, preferences: &mut Preferences, messages: &mut StatusMessages) {
    ui.spacing_mut().slider_width = 128.0;
    ui.spacing_mut().interact_size.x = 64.0;
    Grid::new("light").num_columns(2).show(ui, |ui| {
        grid_row(ui, "Quality", "The current preset is drawn until the new one is ready", |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for quality in Quality::ALL {
                if ui.selectable_label(session.quality_wanted() == quality, format!("{quality:?}")).clicked() {
                    session.set_quality(quality);
                    preferences.quality = Some(quality);
                }
            }
        });
        let light = &mut session.light;
        grid_row(ui, "Hour", "The sun rises at 5:19 and sets at 18:41", |ui| {
            let slider = Slider::new(&mut light.hour, LightSettings::HOUR_RANGE).clamping(SliderClamping::Edits);
            ui.add(slider.smart_aim(false).custom_formatter(|hour, _| format_hour(hour)).custom_parser(parse_hour));
        });
        grid_row(ui, "Clouds", "From a clear sky to an overcast one", |ui| {
            ui.add(
                Slider::new(&mut light.clouds, LightSettings::CLOUDS_RANGE)
                    .clamping(SliderClamping::Edits)
                    .max_decimals(2),
            );
        });
        grid_row(ui, "Sun", "The sun moves with simulated time, so a pause stops it too", |ui| {
            let mut moves = light.day_length_s.is_some();
            if ui.checkbox(&mut moves, "Moves").changed() {
                light.day_length_s = moves.then_some(DEFAULT_DAY_LENGTH_S);
            }
        });
        if let Some(day_s) = &mut light.day_length_s {
            grid_row(ui, "Day length", "Simulated seconds from noon to noon", |ui| {
                let slider = Slider::new(day_s, LightSettings::DAY_LENGTH_RANGE_S).clamping(SliderClamping::Edits);
                ui.add(slider.logarithmic(true).suffix(" s").max_decimals(0));
            });
        }
    });
    if session.quality_wanted() != session.quality {
        messages.start_progress("Changing the quality");
    }
}

fn format_hour(hour: f64) -> String {
    let minutes = (hour * 60.0).round() as u32;
    format!("{}:{:02}", minutes / 60, minutes % 60)
}

/// Parses an hour of the day that is written as either `18:30` or `18.5`.
fn parse_hour(text: &str) -> Option<f64> {
    let (hours, minutes) = text.split_once(':').unwrap_or((text, "0"));
    Some(hours.trim().parse::<f64>().ok()? + minutes.trim().parse::<f64>().ok()? / 60.0).filter(|hour| hour.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_hour_is_parsed_from_clock_time_or_from_a_decimal() {
        assert_eq!(format_hour(18.999), "19:00");
        assert_eq!(["6:45", " 6.75", "dusk", "nan"].map(parse_hour), [Some(6.75), Some(6.75), None, None]);
    }
}
