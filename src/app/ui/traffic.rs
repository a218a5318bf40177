//! The traffic panel: how it is doing, and how fast it runs.

use egui::Ui;

use super::theme;
use crate::app::session::Session;
use crate::app::toggles::Toggle;
use crate::traffic::{Command, TrafficSettings};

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

    ui.horizontal(|ui| {
        ui.weak("Vehicles");
        ui.spacing_mut().slider_width = 160.0;
        let mut wanted = session.world.vehicles_wanted();
        let slider = egui::Slider::new(&mut wanted, 0..=TrafficSettings::MOST_VEHICLES).logarithmic(true);
        if ui
            .add(slider.update_while_editing(false))
            .on_hover_text("Held in motion as trips end, as far as they fit")
            .changed()
        {
            session.world.command(Command::SetVehicles(wanted));
        }
    });

    let (vehicles, seconds) =
        (session.world.traffic().stats().vehicles as usize, session.world.traffic().time_s() as u64);
    let speeds_m_s = || session.world.traffic().speeds_m_s();
    let mean_km_h = 3.6 * speeds_m_s().sum::<f32>() / vehicles.max(1) as f32;
    let standing = speeds_m_s().filter(|&speed| speed < STANDING_M_S).count();
    let stats = session.world.traffic().stats();
    let facts = [
        (
            "Time",
            format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60),
            "Simulated hours, minutes and seconds",
        ),
        ("On the road", theme::grouped(vehicles as u64), "Vehicles, now"),
        ("Standing", theme::grouped(standing as u64), "At a signal, giving way or queuing"),
        ("Mean speed", format!("{mean_km_h:.0} km/h"), "Of all vehicles, now"),
        ("Trips finished", theme::grouped(stats.trips_finished), "Since the start"),
        ("Lane changes", theme::grouped(stats.lane_changes), "Since the start"),
        ("Recoveries", theme::grouped(stats.recoveries), "Times that a stuck vehicle found another way"),
        ("Removed", theme::grouped(stats.removed), "Vehicles taken off before they arrived"),
    ];
    ui.columns_const(|columns: &mut [Ui; 2]| {
        for (index, (name, value, tooltip)) in facts.into_iter().enumerate() {
            theme::fact(&mut columns[index / 4], name, value, tooltip);
        }
    });
}
