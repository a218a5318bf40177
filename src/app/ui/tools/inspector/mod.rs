//! The inspector tool, which explains the vehicle or the junction that the user clicks.

mod junction;
mod signal_timing;
mod time_space;
mod vehicle;

use egui::{Color32, Context, CursorIcon, Key, Ui};

use self::junction::JunctionInspector;
use self::time_space::TimeSpaceDiagram;
pub(in crate::app::ui) use self::vehicle::BREAKDOWN_DURATION_S;
use self::vehicle::{VehicleInspector, draw_vehicle_tag};
use crate::app::session::Session;
use crate::app::toggles::Toggle;
use crate::app::ui::picking::{junction_at, vehicle_under_pointer};
use crate::app::ui::request::UserRequest;
use crate::app::ui::status_messages::StatusMessages;
use crate::app::ui::viewport::Viewport;
use crate::app::ui::widgets;
use crate::traffic::TripId;

#[derive(Default)]
pub(super) enum Inspector {
    #[default]
    NothingSelected,
    Vehicle(Box<VehicleInspector>),
    Junction(JunctionInspector),
    Route(TimeSpaceDiagram),
}

impl Inspector {
    pub(super) fn vehicle(&self) -> Option<TripId> {
        if let Self::Vehicle(vehicle) = self { Some(vehicle.trip()) } else { None }
    }

    /// Handles this frame's input and draws over the 3D view.
    pub(super) fn update(
        &mut self,
        context: &Context,
        viewport: &Viewport,
        session: &mut Session,
        messages: &mut StatusMessages,
    ) {
        if context.input(|input| input.key_pressed(Key::Escape)) {
            *self = Self::NothingSelected;
            session.stop_riding();
        }
        let still_exists = match self {
            Self::NothingSelected => true,
            Self::Vehicle(vehicle) => vehicle.update(viewport, session),
            Self::Junction(junction) => junction.update(viewport, session),
            Self::Route(diagram) => diagram.update(context, viewport, session),
        };
        if !still_exists {
            let was_vehicle = matches!(std::mem::take(self), Self::Vehicle(_));
            if was_vehicle && session.driver.is_at_wheel() {
                // A driver, who has most likely just taken this car over, needs the view and the mouse that the inspector would take.
                session.toggles.flip(Toggle::Inspect);
            } else if was_vehicle {
                messages.announce("The vehicle's trip is over");
            }
        } else if let Self::Vehicle(vehicle) = self
            && vehicle.is_choosing_destination()
        {
            vehicle.choose_destination(context, viewport, session, messages);
        } else if let Some(hovered) = self.highlight_under_pointer(viewport, session) {
            context.set_cursor_icon(CursorIcon::PointingHand);
            if viewport.is_clicked {
                *self = hovered;
                session.stop_riding();
            }
        }
    }

    pub(super) fn show_card(&mut self, ui: &mut Ui, session: &mut Session, requests: &mut Vec<UserRequest>) {
        match self {
            Self::NothingSelected => {
                widgets::hint(ui, "Click a vehicle or a junction. Pausing with P makes a vehicle easier to catch.")
            }
            Self::Vehicle(vehicle) => {
                if let Some(diagram) = vehicle.show_card(ui, session, requests) {
                    *self = Self::Route(diagram);
                }
            }
            Self::Route(_) => widgets::hint(
                ui,
                "Each line is a vehicle on the blue route, and is flat while it stands. Red bars are red lights. Esc closes the diagram.",
            ),
            Self::Junction(junction) => junction.show_card(ui, session),
        }
    }

    /// Highlights the vehicle or the unselected junction under the pointer, and returns the state that selects it.
    fn highlight_under_pointer(&self, viewport: &Viewport, session: &Session) -> Option<Self> {
        if let Some(vehicle) = vehicle_under_pointer(viewport, session) {
            draw_vehicle_tag(viewport, session, &vehicle, Color32::WHITE);
            return Some(Self::Vehicle(VehicleInspector::new(vehicle.id).into()));
        }
        let network = session.world.network();
        let (id, radius_m) = junction_at(network, viewport.pick_ground(session.world.ground())?)?;
        let centre = network.junctions[id].centre;
        if matches!(self, Self::Junction(selected) if selected.centre() == centre) {
            return None;
        }
        viewport.draw_ring(centre, radius_m, Color32::WHITE);
        Some(Self::Junction(JunctionInspector::new(centre)))
    }
}
