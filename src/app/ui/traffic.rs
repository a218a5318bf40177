//! The traffic panel: how it is doing, and how fast it runs.

use egui::Ui;

use super::theme;
use crate::app::session::Session;
use crate::app::toggles::Toggle;

const TIME_RATES: [f64; 4] = [0.25, 1.0, 4.0, 16.0];
const STANDING_M_S: f32 = 0.3;

pub(super) fn show(ui: &mut Ui, session: &mut Session) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        if ui.selectable_label(session.toggles.is_on(Toggle::Pause), "Pause").on_hover_text("P").clicked() {
            session.toggles.flip(Toggle::Pause);
        }
        ui.separator();
        for rate in TIME_RATES {
            ui.selectable_value(&mut session.time_rate, rate, format!("{rate}×"))
                .on_hover_text("Simulated seconds a second");
        }
    });

    let (vehicles, seconds) = (session.vehicles(), session.world.time_s() as u64);
    let speeds_m_s = || vehicles.iter().map(|vehicle| vehicle.speed_m_s.abs());
    let mean_km_h = 3.6 * speeds_m_s().sum::<f32>() / vehicles.len().max(1) as f32;
    let standing = speeds_m_s().filter(|&speed| speed < STANDING_M_S).count();
    let wanted = session.world.scene().traffic.vehicles.into();
    let facts = [
        (
            "Simulated time",
            format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60),
            "Hours, minutes and seconds",
        ),
        (
            "Vehicles",
            format!("{} of {}", theme::grouped(vehicles.len() as u64), theme::grouped(wanted)),
            "On the road, of those asked for",
        ),
        ("Standing", theme::grouped(standing as u64), "At a signal, giving way or queuing"),
        ("Mean speed", format!("{mean_km_h:.0} km/h"), "Of all vehicles, now"),
    ];
    ui.spacing_mut().item_spacing.y = 1.0;
    for (name, value, tooltip) in facts {
        theme::fact(ui, name, value, tooltip);
    }
}
