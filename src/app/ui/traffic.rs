//! The traffic panel: how it is doing, how fast it runs, and how its drivers behave.

use egui::Ui;

use super::{plot, theme};
use crate::app::session::Session;
use crate::app::toggles::Toggle;
use crate::app::trends::Trend;
use crate::traffic::{Command, Driving, STANDING_M_S, TrafficSettings};

const TIME_RATES: [f64; 5] = [0.25, 1.0, 4.0, 16.0, 64.0];
const PLOTTED_S: std::ops::RangeInclusive<f64> = 60.0..=600.0;
/// In the order of [`Driving::DIALS`]: a name, a unit and a tooltip.
const DIALS: [[&str; 3]; Driving::DIALS.len()] = [
    [
        "Look ahead",
        " s",
        "How far ahead the pursuit point is, in time. Farther cuts corners, and nearer steers sharply",
    ],
    ["At least", " m", "The same at a crawl"],
    ["Time gap", " s", "What the typical car keeps to the one ahead"],
    ["Politeness", "", "The weight that a driver gives to what a lane change costs others"],
    ["Worth a change", " m/s²", "The gain in acceleration that makes a driver change lanes"],
    ["Pull to the kerb", " m/s²", "What brings a driver back after overtaking"],
];

pub(super) fn show(ui: &mut Ui, session: &mut Session) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        if ui.selectable_label(session.toggles.is_on(Toggle::Pause), "Pause").on_hover_text("P").clicked() {
            session.toggles.flip(Toggle::Pause);
        }
        if ui.selectable_label(false, "Step").on_hover_text("One tick, and pause (T)").clicked() {
            session.single_step();
        }
        ui.spacing_mut().button_padding.x = 5.0;
        for rate in TIME_RATES {
            ui.selectable_value(&mut session.time_rate, rate, format!("{rate}×"))
                .on_hover_text("Simulated seconds a second");
        }
    });

    ui.horizontal(|ui| {
        ui.weak("Vehicles");
        ui.spacing_mut().slider_width = 160.0;
        let mut wanted = session.world.scene().traffic.vehicles;
        let slider = egui::Slider::new(&mut wanted, 0..=TrafficSettings::MOST_VEHICLES).logarithmic(true);
        if ui
            .add(slider.update_while_editing(false))
            .on_hover_text("Held in motion as trips end, as far as they fit")
            .changed()
        {
            session.world.command(Command::SetVehicles(wanted));
        }
    });

    let traffic = session.world.traffic();
    let (stats, seconds) = (traffic.stats(), traffic.time_s() as u64);
    let mean_km_h = 3.6 * traffic.speeds_m_s().sum::<f32>() / stats.vehicles.max(1) as f32;
    let standing = traffic.speeds_m_s().filter(|&speed| speed < STANDING_M_S).count();
    let facts = [
        (
            "Time",
            format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60),
            "Simulated hours, minutes and seconds",
        ),
        ("On the road", theme::grouped(stats.vehicles.into()), "Vehicles, now"),
        ("Standing", theme::grouped(standing as u64), "At a signal, giving way or queuing"),
        ("Mean speed", format!("{mean_km_h:.0} km/h"), "Of all vehicles, now"),
        ("Trips finished", theme::grouped(stats.trips_finished), "Since the start"),
        ("Lane changes", theme::grouped(stats.lane_changes), "Since the start"),
        ("Recoveries", theme::grouped(stats.recoveries), "Times that a stuck vehicle found another way"),
        ("Removed", theme::grouped(stats.removed), "Vehicles taken off before they arrived"),
    ];
    theme::two_columns_of_facts(ui, facts);
}

pub(super) fn trends(ui: &mut Ui, session: &Session) {
    let samples = &session.trends.samples;
    let span_s = samples
        .back()
        .zip(samples.front())
        .map_or(0.0, |(last, first)| last.time_s - first.time_s)
        .clamp(*PLOTTED_S.start(), *PLOTTED_S.end());
    let mut trace = |words, value: fn(&Trend) -> f64, colour| {
        plot::trace(
            ui,
            words,
            samples.iter().map(|sample| [sample.time_s, value(sample)]).collect(),
            span_s,
            [0.0, 10.0],
            colour,
        );
    };
    trace(
        ["Speed", "km/h", "The mean of all vehicles, over up to ten minutes"],
        |sample| sample.speed_km_h,
        theme::ROUTE,
    );
    trace(
        ["Flow", "an hour", "Vehicles past the average point of a lane"],
        |sample| sample.flow_per_hour,
        theme::ACCENT,
    );
    trace(["Trips", "a minute", "Finished in the minute before"], |sample| sample.trips_per_minute, theme::GOOD);
}

pub(super) fn driving(ui: &mut Ui, session: &mut Session) {
    let before = session.world.scene().traffic.driving();
    let mut driving = before;
    for ((value, (_, range)), [name, unit, tooltip]) in driving.0.iter_mut().zip(Driving::DIALS).zip(DIALS) {
        let dial = egui::DragValue::new(value)
            .speed((range.end() - range.start()) / 200.0)
            .range(range)
            .fixed_decimals(2)
            .suffix(unit);
        theme::setting(ui, name, dial.update_while_editing(false), tooltip);
    }
    if ui.button("Reset").on_hover_text("To the defaults").clicked() {
        driving = TrafficSettings::default().driving();
    }
    if driving != before {
        session.world.command(Command::Tune(driving));
    }
}
