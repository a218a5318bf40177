//! The vehicle inspector. It draws a vehicle's route and pursuit arc, and its card explains the driver's decision.

use std::collections::VecDeque;

use egui::{Color32, Context, CursorIcon, RichText, Ui};
use glam::DVec3;

use super::time_space::TimeSpaceDiagram;
use crate::app::driving::DriverAction;
use crate::app::ride::{FollowCamera, FollowMode};
use crate::app::session::Session;
use crate::app::ui::picking::body_centre;
use crate::app::ui::request::UserRequest;
use crate::app::ui::status_messages::StatusMessages;
use crate::app::ui::viewport::Viewport;
use crate::app::ui::{plot, theme, widgets};
use crate::geom::Polyline;
use crate::traffic::{TrafficCommand, TripId, VehicleInspection, VehicleKind, VehicleView};

/// The time for which a vehicle that the user breaks down stays broken down.
pub(in crate::app::ui) const BREAKDOWN_DURATION_S: f32 = 120.0;
/// The span of simulated time that the speed and steering plots show.
const PLOT_SPAN_S: f64 = 30.0;

pub(in crate::app::ui::tools) struct VehicleInspector {
    trip: TripId,
    inspection: Option<VehicleInspection>,
    /// The plots' samples: the simulated time in seconds, the speed in km/h, and the steering angle in degrees to the
    /// left.
    samples: VecDeque<[f64; 3]>,
    /// Whether the next click on the ground gives the vehicle a new destination.
    is_choosing_destination: bool,
}

/// Draws a tag with the vehicle's number over its roof.
pub(super) fn draw_vehicle_tag(viewport: &Viewport, session: &Session, vehicle: &VehicleView, colour: Color32) {
    let roof = body_centre(session, vehicle) + DVec3::Z * f64::from(vehicle.kind.body().height_m) / 2.0;
    viewport.draw_tag(roof, vehicle.id.0.to_string(), colour);
}

impl VehicleInspector {
    pub(super) fn new(trip: TripId) -> Self {
        Self { trip, inspection: None, samples: VecDeque::new(), is_choosing_destination: false }
    }

    pub(super) fn trip(&self) -> TripId {
        self.trip
    }

    /// Samples the vehicle and draws its route and pursuit arc. Returns false once the vehicle's trip is over.
    pub(super) fn update(&mut self, viewport: &Viewport, session: &Session) -> bool {
        let (traffic, time_s) = (session.world.traffic(), session.world.traffic().time_s());
        self.inspection = traffic.inspect(self.trip);
        let Some(VehicleInspection { view, reason, route, .. }) = &self.inspection else { return false };
        self.samples.retain(|sample| (time_s - PLOT_SPAN_S..time_s).contains(&sample[0]));
        self.samples.push_back([time_s, f64::from(view.speed_m_s) * 3.6, f64::from(view.wheel_angle_rad).to_degrees()]);

        // The route's line starts ahead of the vehicle, so that it does not cover the vehicle.
        let clear_m = f64::from(view.kind.body().length_m);
        viewport.draw_outlined_line(
            route.iter().copied().skip_while(|point| point.distance(view.rear_axle) < clear_m),
            3.0,
            theme::BLUE,
        );
        route.last().into_iter().for_each(|&goal| viewport.draw_dot(goal, 6.0, theme::BLUE));
        let shift = view.between_ticks(session.tick_alpha()).0 - view.pose.centre;
        viewport.draw_outlined_line(view.steering_arc().map(|point| point + shift), 2.0, theme::ACCENT);
        viewport.draw_dot(view.pursuit_point + shift, 4.0, theme::ACCENT);
        if session.follow_camera.is_none() {
            draw_vehicle_tag(viewport, session, view, theme::ACCENT);
        }
        if let Some(other) = reason.other_vehicle().and_then(|other| traffic.vehicle(other)) {
            draw_vehicle_tag(viewport, session, &other, theme::RED);
        }
        true
    }

    pub(super) fn is_choosing_destination(&self) -> bool {
        self.is_choosing_destination
    }

    /// Sends the vehicle to the position that the user clicks, and tells the user whether it can get there.
    pub(super) fn choose_destination(
        &mut self,
        context: &Context,
        viewport: &Viewport,
        session: &mut Session,
        messages: &mut StatusMessages,
    ) {
        let Some(pick) = viewport.pick_ground(session.world.ground()) else { return };
        context.set_cursor_icon(CursorIcon::Crosshair);
        if viewport.is_clicked {
            self.is_choosing_destination = false;
            match session.world.simulation_mut().send(self.trip, pick.position) {
                Ok(()) => messages.announce("The vehicle is on its way"),
                Err(error) => messages.announce(error.to_string()),
            }
        }
    }

    /// Returns a diagram along the vehicle's route, if the user has asked for one.
    pub(super) fn show_card(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        requests: &mut Vec<UserRequest>,
    ) -> Option<TimeSpaceDiagram> {
        let Some(VehicleInspection {
            view,
            reason,
            desired_speed_m_s,
            acceleration_m_s2,
            edge: way,
            route,
            route_time_s,
            trip,
            edges,
        }) = &self.inspection
        else {
            return None;
        };
        widgets::section_heading(ui, &format!("{} {}", view.kind.name(), session.world.traffic().name_of(trip)));
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            for (seat, name, tooltip) in [
                (FollowMode::Chase, "Chase", "Follow from behind, until you fly off"),
                (FollowMode::Cockpit, "Cockpit", "Ride in the driver's seat, until you fly off"),
            ] {
                let is_on = session.follow_camera.is_some_and(|ride| (ride.trip, ride.mode) == (view.id, seat));
                if ui.add(egui::Button::new(name).selected(is_on)).on_hover_text(tooltip).clicked() {
                    session.set_follow_camera((!is_on).then(|| FollowCamera::new(view.id, seat)));
                }
            }
            self.is_choosing_destination ^= ui
                .add(egui::Button::new("Send to…").selected(self.is_choosing_destination))
                .on_hover_text("Then click a road")
                .clicked();
            if ui
                .button("Break down")
                .on_hover_text("The vehicle coasts to a stop, and stays for two minutes")
                .clicked()
            {
                session
                    .world
                    .simulation_mut()
                    .command(TrafficCommand::BreakDown { trip: view.id, duration_s: BREAKDOWN_DURATION_S });
            }
        });
        // The reason always gets the height of two lines, so that the card does not jump when the reason changes.
        ui.allocate_ui(egui::vec2(ui.available_width(), 38.0), |ui| {
            ui.set_min_height(38.0);
            ui.label(RichText::new(reason.to_string()).size(15.0).color(Color32::WHITE))
                .on_hover_text("Any other vehicle named here is tagged in red");
        });

        let network = session.world.network();
        let link = network.edges.get(crate::geom::Id::index(*way)).map(|way| &network.links[way.link]);
        let given = link.and_then(|link| link.given_as(*way));
        let to_go =
            format!("{:.1} km, {:.0} min", Polyline::new(route.clone()).length_m() / 1e3, (route_time_s / 60.0).ceil());
        ui.scope(|ui| {
            widgets::value_row(
                ui,
                "On",
                link.and_then(|link| link.display_name()).unwrap_or("a road with no name"),
                "The road that the vehicle is on, or is turning into",
            );
            if let Some(given) = given {
                widgets::value_row(ui, "Edge", &given.id, "The edge's id in the SUMO network");
                widgets::value_row(
                    ui,
                    "Type",
                    session.world.traffic().type_name_of(trip),
                    "The id of the vehicle's type",
                );
            }
            widgets::value_row(ui, "To go", to_go, "The rest of the blue route, at current travel times");
            widgets::value_row(
                ui,
                "Desired speed",
                format!("{:.0} km/h", desired_speed_m_s * 3.6),
                "This driver's speed on an empty, straight road",
            );
            widgets::value_row(
                ui,
                "Acceleration",
                format!("{acceleration_m_s2:+.1} m/s²"),
                "The vehicle's acceleration in the latest tick",
            );
        });
        let tooltip = "Plots all the traffic along the rest of this route, with its red lights";
        let can_take = view.kind == VehicleKind::Car && session.world.traffic().user_car().is_none();
        let diagram = ui.horizontal(|ui| {
            let drive = ui.add_enabled(can_take, egui::Button::new("Drive")).on_hover_text("Take this car's wheel (X)");
            if drive.on_disabled_hover_text("Only a car can be driven, and only one at a time").clicked() {
                requests.push(UserRequest::Drive(DriverAction::TakeOrHandBack));
            }
            ui.button("Time-space diagram").on_hover_text(tooltip).clicked()
        });
        let diagram = diagram.inner.then(|| TimeSpaceDiagram::along(session.world.traffic().network(), edges));
        let series = |column: usize| self.samples.iter().map(|sample| [sample[0], sample[column]]).collect();
        plot::time_series(
            ui,
            ["Speed", "km/h", "Over the last 30 s"],
            series(1),
            PLOT_SPAN_S,
            [0.0, 30.0],
            theme::BLUE,
        );
        plot::time_series(
            ui,
            ["Steering", "°", "The front wheels' angle, positive to the left. They follow the amber arc"],
            series(2),
            PLOT_SPAN_S,
            [-10.0, 10.0],
            theme::ACCENT,
        );
        diagram
    }
}
