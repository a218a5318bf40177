//! One vehicle: its route and its pursuit arc over the view, and on its card why it does what it does.

use std::collections::VecDeque;

use egui::{Color32, RichText, Ui};
use glam::{DVec2, DVec3};

use super::tag_vehicle;
use crate::app::ride::{Ride, Seat};
use crate::app::session::Session;
use crate::app::ui::incidents::BREAKDOWN_S;
use crate::app::ui::lens::Lens;
use crate::app::ui::{plot, theme};
use crate::geom::Polyline;
use crate::traffic::{Command, Inspection, TripId, VehicleView};

const PLOTTED_S: f64 = 30.0;
const ARC_POINTS: u32 = 16;

pub(in crate::app::ui) struct VehicleWatch {
    trip: TripId,
    latest: Option<Inspection>,
    /// Simulated seconds, km/h and degrees to the left.
    samples: VecDeque<[f64; 3]>,
    /// Whether the next click is where to send it.
    pub is_sending: bool,
}

/// The circle that leaves the rear axle along the heading and passes through the pursuit point.
fn pursuit_arc(view: &VehicleView) -> impl Iterator<Item = DVec3> {
    let (from, chord) = (view.rear_axle, view.pursuit_point - view.rear_axle);
    let off_rad = (view.pose.heading.as_dvec2() * f64::from(view.speed_m_s).signum()).angle_to(chord.truncate());
    (0..=ARC_POINTS).map(move |step| {
        let share = f64::from(step) / f64::from(ARC_POINTS);
        let scale = if off_rad.abs() > 1e-4 { (share * off_rad).sin() / off_rad.sin() } else { share };
        from + (chord.truncate().rotate(DVec2::from_angle((share - 1.0) * off_rad)) * scale).extend(chord.z * share)
    })
}

impl VehicleWatch {
    pub(super) fn new(trip: TripId) -> Self {
        Self { trip, latest: None, samples: VecDeque::new(), is_sending: false }
    }

    /// False once its trip is over.
    pub(super) fn follow(&mut self, lens: &Lens, session: &Session) -> bool {
        let (traffic, time_s) = (session.world.traffic(), session.world.traffic().time_s());
        self.latest = traffic.inspect(self.trip);
        let Some(Inspection { view, reason, route, .. }) = &self.latest else { return false };
        self.samples.retain(|sample| (time_s - PLOTTED_S..time_s).contains(&sample[0]));
        self.samples.push_back([time_s, f64::from(view.speed_m_s) * 3.6, f64::from(view.wheel_angle_rad).to_degrees()]);

        // From beyond its nose, so that the line does not cover it.
        let clear_m = f64::from(view.kind.body().length_m);
        lens.line(
            route.iter().copied().skip_while(|point| point.distance(view.rear_axle) < clear_m),
            3.0,
            theme::ROUTE,
        );
        route.last().into_iter().for_each(|&goal| lens.dot(goal, 6.0, theme::ROUTE));
        let shift = view.between_ticks(session.blend()).0 - view.pose.centre;
        lens.line(pursuit_arc(view).map(|point| point + shift), 2.0, theme::ACCENT);
        lens.dot(view.pursuit_point + shift, 4.0, theme::ACCENT);
        if session.ride.is_none() {
            tag_vehicle(lens, session, view, theme::ACCENT);
        }
        if let Some(other) = reason.other().and_then(|other| traffic.vehicle(other)) {
            tag_vehicle(lens, session, &other, theme::BAD);
        }
        true
    }

    pub(super) fn send(&mut self, session: &mut Session, place: DVec2) -> String {
        self.is_sending = false;
        session
            .world
            .traffic_mut()
            .send(self.trip, place)
            .map_or_else(|error| error.to_string(), |()| "It is on its way".into())
    }

    pub(super) fn card(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(Inspection { view, reason, desired_speed_m_s, acceleration_m_s2, way, route, route_time_s }) =
            &self.latest
        else {
            return;
        };
        theme::section(ui, &format!("{} {}", view.kind.name(), view.id.0));
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            for (seat, name, tooltip) in [
                (Seat::Chase, "Chase", "Follow from behind, until you fly off"),
                (Seat::Driver, "Driver", "See what it sees, until you fly off"),
            ] {
                let is_on = session.ride.is_some_and(|ride| ride.seat == seat);
                if ui.add(egui::Button::new(name).selected(is_on)).on_hover_text(tooltip).clicked() {
                    session.set_ride((!is_on).then(|| Ride::new(view.id, seat)));
                }
            }
            self.is_sending ^= ui
                .add(egui::Button::new("Send to…").selected(self.is_sending))
                .on_hover_text("Then click a road")
                .clicked();
            if ui.button("Break down").on_hover_text("It coasts to a stop, for two minutes").clicked() {
                session.world.command(Command::BreakDown { trip: view.id, duration_s: BREAKDOWN_S });
            }
        });
        // Two lines always, so that the card holds still as the reason changes.
        ui.allocate_ui(egui::vec2(ui.available_width(), 38.0), |ui| {
            ui.set_min_height(38.0);
            ui.label(RichText::new(reason.to_string()).size(15.0).color(Color32::WHITE))
                .on_hover_text("A vehicle that it names is tagged in red");
        });

        let network = session.world.network();
        let link = network.ways.get(crate::geom::Id::index(*way)).map(|way| &network.links[way.link]);
        let to_go =
            format!("{:.1} km, {:.0} min", Polyline::new(route.clone()).length_m() / 1e3, (route_time_s / 60.0).ceil());
        ui.scope(|ui| {
            theme::fact(
                ui,
                "On",
                link.and_then(|link| link.name.as_deref()).unwrap_or("a road with no name"),
                "The road that it is on, or is turning into",
            );
            theme::fact(ui, "To go", to_go, "Along the blue line, at the times that traffic now takes");
            theme::fact(
                ui,
                "Would like",
                format!("{:.0} km/h", desired_speed_m_s * 3.6),
                "This driver's speed on an empty, straight road",
            );
            theme::fact(ui, "Acceleration", format!("{acceleration_m_s2:+.1} m/s²"), "In the latest tick");
        });
        let series = |column: usize| self.samples.iter().map(|sample| [sample[0], sample[column]]).collect();
        plot::trace(ui, ["Speed", "km/h", "Over the last 30 s"], series(1), PLOTTED_S, [0.0, 30.0], theme::ROUTE);
        plot::trace(
            ui,
            ["Steering", "°", "Of the front wheels, positive to the left. It steers along the amber arc"],
            series(2),
            PLOTTED_S,
            [-10.0, 10.0],
            theme::ACCENT,
        );
    }
}
