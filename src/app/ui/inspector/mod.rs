//! The inspector: click a vehicle or a junction, and it explains itself.

mod junction;
mod vehicle;

use egui::{Color32, Context, CursorIcon, Key, Ui};
use glam::DVec3;

use self::junction::JunctionWatch;
use self::vehicle::VehicleWatch;
use super::lens::{Lens, REACH_POINTS, junction_at};
use super::theme;
use crate::app::session::Session;
use crate::traffic::VehicleView;

#[derive(Default)]
pub(super) enum Inspector {
    #[default]
    Nothing,
    Vehicle(Box<VehicleWatch>),
    Junction(JunctionWatch),
}

/// Its number, over its roof.
fn tag_vehicle(lens: &Lens, session: &Session, vehicle: &VehicleView, colour: Color32) {
    let roof = middle(session, vehicle) + DVec3::Z * f64::from(vehicle.kind.body().height_m) / 2.0;
    lens.tag(roof, vehicle.id.0.to_string(), colour);
}

fn middle(session: &Session, vehicle: &VehicleView) -> DVec3 {
    vehicle.between_ticks(session.blend()).0 + DVec3::Z * f64::from(vehicle.kind.body().height_m) / 2.0
}

fn vehicle_under_pointer(lens: &Lens, session: &Session) -> Option<VehicleView> {
    lens.pointer?;
    let ridden = session.ride.map(|ride| ride.trip);
    let near = session.vehicles().iter().filter(|vehicle| Some(vehicle.id) != ridden).filter_map(|vehicle| {
        let centre = middle(session, vehicle);
        let apart = lens.points_from_pointer(centre)?;
        let size = || 0.5 * vehicle.kind.body().length_m / lens.metres_per_point(centre) as f32;
        (apart < 200.0 && apart < size().max(REACH_POINTS)).then_some((apart, vehicle))
    });
    near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, &vehicle)| vehicle)
}

impl Inspector {
    /// Call once a frame while it is the tool, before its card. Returns what to tell the user, if anything.
    pub(super) fn work(&mut self, context: &Context, lens: &Lens, session: &mut Session) -> Option<String> {
        if context.input(|input| input.key_pressed(Key::Escape)) {
            *self = Self::Nothing;
            session.set_ride(None);
        }
        let is_there = match self {
            Self::Nothing => true,
            Self::Vehicle(watch) => watch.follow(lens, session),
            Self::Junction(watch) => watch.follow(lens, session),
        };
        if !is_there {
            return matches!(std::mem::take(self), Self::Vehicle(_)).then(|| "Its trip is over".into());
        }
        let (network, near) = (session.world.network(), lens.pointed_at(session.world.ground()));
        if let Self::Vehicle(watch) = self
            && watch.is_sending
        {
            let (place, _) = near?;
            context.set_cursor_icon(CursorIcon::Crosshair);
            return lens.is_pressed.then(|| watch.send(session, place));
        }
        let found = if let Some(vehicle) = vehicle_under_pointer(lens, session) {
            tag_vehicle(lens, session, &vehicle, Color32::WHITE);
            Self::Vehicle(VehicleWatch::new(vehicle.id).into())
        } else {
            let (id, radius_m) = junction_at(network, near?)?;
            if matches!(self, Self::Junction(watch) if watch.centre == network.junctions[id].centre) {
                return None;
            }
            lens.ring(network.junctions[id].centre, radius_m, Color32::WHITE);
            Self::Junction(JunctionWatch::new(network.junctions[id].centre))
        };
        context.set_cursor_icon(CursorIcon::PointingHand);
        if lens.is_pressed {
            *self = found;
            session.set_ride(None);
        }
        None
    }

    pub(super) fn card(&mut self, ui: &mut Ui, session: &mut Session) {
        match self {
            Self::Nothing => {
                theme::hint(ui, "Click a vehicle or a junction. Pausing with P makes a vehicle easier to catch.")
            }
            Self::Vehicle(watch) => watch.card(ui, session),
            Self::Junction(watch) => watch.card(ui, session),
        }
    }
}
