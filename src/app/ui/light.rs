//! The light panel: the hour, the weather and the quality preset.

use egui::{Grid, Slider, SliderClamping, Ui};

use super::theme::row;
use crate::app::session::Session;
use crate::formats::LightSettings;
use crate::render::Quality;

/// When the sun is first set moving.
const USUAL_DAY_S: f64 = 600.0;

pub(super) fn show(ui: &mut Ui, session: &mut Session) {
    ui.spacing_mut().slider_width = 128.0;
    ui.spacing_mut().interact_size.x = 64.0;
    Grid::new("light").num_columns(2).show(ui, |ui| {
        row(ui, "Quality", "The view carries on while the new preset is made ready", |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for quality in Quality::ALL {
                if ui.selectable_label(session.quality_wanted() == quality, format!("{quality:?}")).clicked() {
                    session.set_quality(quality);
                }
            }
        });
        let light = &mut session.light;
        row(ui, "Hour", "The sun rises at 5:19 and sets at 18:41", |ui| {
            let slider = Slider::new(&mut light.hour, LightSettings::HOUR).clamping(SliderClamping::Edits);
            ui.add(slider.smart_aim(false).custom_formatter(|hour, _| clock_face(hour)).custom_parser(read_clock));
        });
        row(ui, "Clouds", "From a clear sky to an overcast one", |ui| {
            ui.add(
                Slider::new(&mut light.clouds, LightSettings::CLOUDS).clamping(SliderClamping::Edits).max_decimals(2),
            );
        });
        row(ui, "Sun", "With simulated time, so a pause holds it too", |ui| {
            let mut moves = light.day_length_s.is_some();
            if ui.checkbox(&mut moves, "Moves").changed() {
                light.day_length_s = moves.then_some(USUAL_DAY_S);
            }
        });
        if let Some(day_s) = &mut light.day_length_s {
            row(ui, "Day length", "Simulated seconds from noon to noon", |ui| {
                let slider = Slider::new(day_s, LightSettings::DAY_LENGTH_S).clamping(SliderClamping::Edits);
                ui.add(slider.logarithmic(true).suffix(" s").max_decimals(0));
            });
        }
    });
}

fn clock_face(hour: f64) -> String {
    let minutes = (hour * 60.0).round() as u32;
    format!("{}:{:02}", minutes / 60, minutes % 60)
}

/// Either `18:30` or `18.5`.
fn read_clock(text: &str) -> Option<f64> {
    let (hours, minutes) = text.split_once(':').unwrap_or((text, "0"));
    Some(hours.trim().parse::<f64>().ok()? + minutes.trim().parse::<f64>().ok()? / 60.0).filter(|hour| hour.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_hour_is_typed_as_it_is_shown_or_as_a_number() {
        assert_eq!(clock_face(18.999), "19:00");
        assert_eq!(["6:45", " 6.75", "dusk", "nan"].map(read_clock), [Some(6.75), Some(6.75), None, None]);
    }
}
