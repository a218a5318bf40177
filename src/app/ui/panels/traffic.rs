//! The traffic panel: the rate of simulated time, the vehicle count, statistics, incidents, plots and driving settings.

use egui::Ui;

use super::incidents;
use crate::app::session::Session;
use crate::app::toggles::Toggle;
use crate::app::trends::TrafficSample;
use crate::app::ui::status_messages::StatusMessages;
use crate::app::ui::viewport::Viewport;
use crate::app::ui::{plot, theme, widgets};
use crate::traffic::{DrivingParameters, STANDING_M_S, TrafficCommand, TrafficSettings};

/// The rates of simulated time that the user can choose, in simulated seconds for each real second.
const TIME_RATES: [f64; 5] = [0.25, 1.0, 4.0, 16.0, 64.0];
/// The shortest and the longest span of simulated time that the plots show.
const PLOT_SPAN_RANGE_S: std::ops::RangeInclusive<f64> = 60.0..=600.0;
/// The name, unit and tooltip of each driving setting, in the order of [`DrivingParameters::KEYS_AND_RANGES`].
const DRIVING_LABELS: [[&str; 3]; DrivingParameters::KEYS_AND_RANGES.len()] = [
    [
        "Look ahead",
        " s",
        "How far ahead the pursuit point is, in time. Farther cuts corners, and nearer steers sharply",
    ],
    ["At least", " m", "The shortest look-ahead distance, which applies at low speed"],
    ["Time gap", " s", "The time headway that a typical car keeps to the vehicle ahead"],
    ["Politeness", "", "The weight that a driver gives to what a lane change costs others"],
    ["Worth a change", " m/s²", "The gain in acceleration that makes a driver change lanes"],
    ["Pull to the kerb", " m/s²", "The bias that brings a driver back to the kerbside lane after overtaking"],
];

pub(super) fn show(ui: &mut Ui, viewport: &Viewport, session: &mut Session, messages: &mut StatusMessages) {
    show_time_controls(ui, session);
    show_vehicle_count(ui, session);
    show_statistics(ui, session);
    if let Some(notice) = incidents::show(ui, viewport, session) {
        messages.announce(notice);
    }
    egui::CollapsingHeader::new("Plots").default_open(true).show_unindented(ui, |ui| show_plots(ui, session));
    egui::CollapsingHeader::new("Driving").show_unindented(ui, |ui| show_driving_settings(ui, session));
}

fn show_time_controls(ui: &mut Ui, session: &mut Session) {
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
}

fn show_vehicle_count(ui: &mut Ui, session: &mut Session) {
    ui.horizontal(|ui| {
        ui.weak("Vehicles");
        ui.spacing_mut().slider_width = 160.0;
        let mut wanted = session.world.scene().traffic.vehicles;
        let slider = egui::Slider::new(&mut wanted, 0..=TrafficSettings::MAX_VEHICLES).logarithmic(true);
        if ui
            .add(slider.update_while_editing(false))
            .on_hover_text("The number of vehicles to keep on the road, if they fit")
            .changed()
        {
            session.world.simulation_mut().command(TrafficCommand::SetVehicles(wanted));
        }
    });
}

fn show_statistics(ui: &mut Ui, session: &Session) {
    let traffic = session.world.traffic();
    let (stats, seconds) = (traffic.stats(), traffic.time_s() as u64);
    let mean_km_h = 3.6 * traffic.speeds_m_s().sum::<f32>() / stats.vehicles.max(1) as f32;
    let standing = traffic.speeds_m_s().filter(|&speed| speed < STANDING_M_S).count();
    let rows = [
        (
            "Time",
            format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60),
            "Simulated hours, minutes and seconds",
        ),
        ("On the road", widgets::format_count(stats.vehicles.into()), "Vehicles in the simulation now"),
        ("Standing", widgets::format_count(standing as u64), "Vehicles at a signal, giving way or queuing"),
        ("Mean speed", format!("{mean_km_h:.0} km/h"), "The mean speed of all vehicles now"),
        ("Trips finished", widgets::format_count(stats.demand.arrived), "Since the start"),
        ("Lane changes", widgets::format_count(stats.lane_changes), "Since the start"),
        ("Recoveries", widgets::format_count(stats.recoveries), "Times that a stuck vehicle found another way"),
        (
            "Waiting to enter",
            widgets::format_count(stats.demand.waiting),
            "Trips that were asked for and have found no room yet",
        ),
        (
            "Diverted",
            widgets::format_count(stats.demand.diverted),
            "Trips that ended somewhere other than their destination",
        ),
        ("Removed", widgets::format_count(stats.demand.removed), "Vehicles taken off before they arrived"),
    ];
    let walking = traffic.pedestrian_counts().walking;
    let on_foot = (walking > 0).then(|| ("On foot", widgets::format_count(walking.into()), "Pedestrians now"));
    widgets::value_columns(ui, rows.into_iter().chain(on_foot));
}

fn show_plots(ui: &mut Ui, session: &Session) {
    let samples = &session.trends.samples;
    let span_s = samples
        .back()
        .zip(samples.front())
        .map_or(0.0, |(last, first)| last.time_s - first.time_s)
        .clamp(*PLOT_SPAN_RANGE_S.start(), *PLOT_SPAN_RANGE_S.end());
    let mut show_plot = |labels, value: fn(&TrafficSample) -> f64, colour| {
        plot::time_series(
            ui,
            labels,
            samples.iter().map(|sample| [sample.time_s, value(sample)]).collect(),
            span_s,
            [0.0, 10.0],
            colour,
        );
    };
    show_plot(
        ["Speed", "km/h", "The mean of all vehicles, over up to ten minutes"],
        |sample| sample.speed_km_h,
        theme::BLUE,
    );
    show_plot(
        ["Flow", "an hour", "Vehicles past the average point of a lane"],
        |sample| sample.flow_per_hour,
        theme::ACCENT,
    );
    show_plot(
        ["Trips", "a minute", "Trips finished in the previous minute"],
        |sample| sample.trips_per_minute,
        theme::GREEN,
    );
}

fn show_driving_settings(ui: &mut Ui, session: &mut Session) {
    let before = session.world.scene().traffic.driving_parameters();
    let mut driving = before;
    for ((value, (_, range)), [name, unit, tooltip]) in
        driving.0.iter_mut().zip(DrivingParameters::KEYS_AND_RANGES).zip(DRIVING_LABELS)
    {
        let field = egui::DragValue::new(value)
            .speed((range.end() - range.start()) / 200.0)
            .range(range)
            .fixed_decimals(2)
            .suffix(unit);
        widgets::setting_row(ui, name, field.update_while_editing(false), tooltip);
    }
    if ui.button("Reset").on_hover_text("Restore the default driving settings").clicked() {
        driving = TrafficSettings::default().driving_parameters();
    }
    if driving != before {
        session.world.simulation_mut().command(TrafficCommand::SetDrivingParameters(driving));
    }
}
