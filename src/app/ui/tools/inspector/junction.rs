//! The junction inspector. It draws a junction's paths and their conflicts, and its card lists delays and signal
//! phases.

use std::collections::BTreeMap;

use egui::{Color32, Grid, Ui};
use glam::DVec3;

use super::signal_timing::{self, compass_direction};
use crate::app::session::Session;
use crate::app::ui::picking::junction_with_centre;
use crate::app::ui::viewport::{PICK_RADIUS_POINTS, Viewport};
use crate::app::ui::{theme, widgets};
use crate::roads::EnvelopeSize;
use crate::roads::Network;
use crate::roads::network::{ApproachControl, ConnectorId, Junction, JunctionId};
use crate::traffic::{STANDING_M_S, SignalAspect, TripId};

pub(in crate::app::ui::tools) struct JunctionInspector {
    /// The junction's centre, which unlike its id stays valid when the network is rebuilt.
    centre: DVec3,
    /// The delay measured on each arm since the junction was selected.
    delays: Vec<ArmDelay>,
    /// The simulated time at which the delays were last measured.
    measured_at_s: Option<f64>,
    /// The number of paths that conflict with the path under the pointer.
    hovered_conflicts: Option<usize>,
}

#[derive(Clone, Default)]
struct ArmDelay {
    /// The time that each vehicle now on the arm has lost, compared with driving at the speed limit.
    lost_so_far_s: BTreeMap<TripId, f64>,
    /// The number of vehicles that have left the arm.
    passed: u32,
    /// The total time that was lost on the arm by the vehicles that have left it.
    lost_s: f64,
}

/// Whether two paths from different lanes cross or merge.
fn paths_conflict(network: &Network, junction: &Junction, a: ConnectorId, b: ConnectorId) -> bool {
    let meets = |a, b| junction.conflict((a, EnvelopeSize::Light), (b, EnvelopeSize::Light)).is_some();
    network.connectors[a].from != network.connectors[b].from && (meets(a, b) || meets(b, a))
}

fn signal_colour(aspect: SignalAspect) -> Color32 {
    match aspect {
        SignalAspect::Green => theme::GREEN,
        SignalAspect::Amber => theme::ACCENT,
        SignalAspect::Red => theme::RED,
    }
}

impl JunctionInspector {
    pub(super) fn new(centre: DVec3) -> Self {
        Self { centre, delays: Vec::new(), measured_at_s: None, hovered_conflicts: None }
    }

    pub(super) fn centre(&self) -> DVec3 {
        self.centre
    }

    fn find_junction(&self, network: &Network) -> Option<JunctionId> {
        junction_with_centre(network, self.centre.truncate()).map(|(id, _)| id)
    }

    /// Measures the delays and draws the junction's paths. Returns false if the junction no longer exists.
    pub(super) fn update(&mut self, viewport: &Viewport, session: &Session) -> bool {
        let (network, traffic) = (session.world.network(), session.world.traffic());
        let Some(id) = self.find_junction(network) else { return false };
        let junction = &network.junctions[id];
        self.measure_delays(session, junction);

        let open = || junction.connectors.iter().filter(|&id| network.connectors[id].access.is_open());
        let points = |id: ConnectorId| network.paths.points(&network.connectors[id].path);
        let distances = open().filter_map(|id| Some((id, viewport.pointer_distance_to_line(points(id))?)));
        let hovered = distances
            .filter(|&(_, distance)| distance < PICK_RADIUS_POINTS.into())
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(id, _)| id);
        self.hovered_conflicts =
            hovered.map(|own| open().filter(|&other| paths_conflict(network, junction, own, other)).count());
        for (other, connector) in open().map(|id| (id, &network.connectors[id])) {
            let colour = match (hovered, connector.approach) {
                (Some(own), _) if own == other => Color32::WHITE,
                (Some(own), _) if paths_conflict(network, junction, own, other) => theme::RED,
                (Some(_), _) => continue,
                (None, ApproachControl::Signal) => signal_colour(traffic.aspect(id, connector.signal_group)),
                (None, ApproachControl::Free) => theme::GREEN,
                (None, ApproachControl::GiveWay | ApproachControl::Stop) => theme::ACCENT,
            };
            viewport.draw_outlined_line(
                points(other),
                if traffic.claims(id).any(|claim| claim.connector == other) { 4.0 } else { 1.5 },
                colour,
            );
        }
        for arm in junction.arms.iter().filter(|arm| arm.incoming.is_some()) {
            if let Some(at) = viewport.project(arm.mouth + (arm.outward * 9.0).extend(0.0)) {
                viewport.painter.circle_filled(at, 11.0, theme::WIDGET_FILL);
                viewport.painter.text(
                    at,
                    egui::Align2::CENTER_CENTER,
                    compass_direction(arm),
                    egui::FontId::proportional(11.5),
                    theme::TEXT,
                );
            }
        }
        true
    }

    /// Adds the time that each arm's vehicles have lost since the last call, and counts the vehicles that have left.
    fn measure_delays(&mut self, session: &Session, junction: &Junction) {
        let (network, traffic) = (session.world.network(), session.world.traffic());
        let elapsed_s =
            (traffic.time_s() - self.measured_at_s.replace(traffic.time_s()).unwrap_or(traffic.time_s())).max(0.0);
        self.delays.resize_with(junction.arms.len(), ArmDelay::default);
        for (delay, arm) in self.delays.iter_mut().zip(&junction.arms) {
            let mut before = std::mem::take(&mut delay.lost_so_far_s);
            for (trip, speed_m_s, _) in arm.incoming.into_iter().flat_map(|way| traffic.trips_on_edge(way)) {
                let lost_s = elapsed_s * f64::from(1.0 - speed_m_s / network.links[arm.link].speed_limit_m_s).max(0.0);
                delay.lost_so_far_s.insert(trip, before.remove(&trip).unwrap_or_default() + lost_s);
            }
            (delay.passed, delay.lost_s) =
                (delay.passed + before.len() as u32, delay.lost_s + before.values().sum::<f64>());
        }
    }

    pub(super) fn show_card(&self, ui: &mut Ui, session: &mut Session) {
        let (network, traffic) = (session.world.network(), session.world.traffic());
        let Some(id) = self.find_junction(network) else { return };
        let junction = &network.junctions[id];
        let open: Vec<ConnectorId> =
            junction.connectors.iter().filter(|&id| network.connectors[id].access.is_open()).collect();
        let pairs = open
            .iter()
            .flat_map(|&a| open.iter().filter(move |&&b| a < b && paths_conflict(network, junction, a, b)))
            .count();
        widgets::section_heading(ui, junction.kind.name());
        ui.scope(|ui| {
            widgets::value_row(
                ui,
                "Paths",
                open.len().to_string(),
                "Lane-to-lane paths. A green path has priority or a green light, and a thick path is claimed",
            );
            widgets::value_row(
                ui,
                "Conflicts",
                format!("{pairs} pairs"),
                "Paths on which two cars could touch, and so must take turns",
            );
            widgets::value_row(
                ui,
                "Claims now",
                traffic.claims(id).count().to_string(),
                "Vehicles that have been admitted and are not yet clear",
            );
        });
        let hint = self.hovered_conflicts.map_or("Point at a path to see what it conflicts with.".into(), |count| {
            format!("The white path conflicts with the {count} red ones.")
        });
        widgets::hint(ui, &hint);
        self.show_delays(ui, session, junction);
        signal_timing::show(ui, session, id);
    }

    fn show_delays(&self, ui: &mut Ui, session: &Session, junction: &Junction) {
        let (network, traffic) = (session.world.network(), session.world.traffic());
        widgets::section_heading(ui, "Delays");
        Grid::new("delays").min_col_width(46.0).spacing([8.0, 1.0]).show(ui, |ui| {
            let headings = [
                ("From", "The arm on which vehicles arrive"),
                ("Queue", "Vehicles standing on the arm now"),
                ("Longest", "The longest wait of a vehicle now in the queue"),
                ("Passed", "Vehicles that have left the arm since the junction was clicked"),
                ("Delay", "The mean time that the passed vehicles lost, compared with the speed limit"),
            ];
            headings.into_iter().for_each(|(name, tooltip)| drop(ui.weak(name).on_hover_text(tooltip)));
            ui.end_row();
            for ((arm, way), delay) in
                junction.arms.iter().zip(&self.delays).filter_map(|(arm, delay)| Some(((arm, arm.incoming?), delay)))
            {
                let waits_s: Vec<f32> = traffic
                    .trips_on_edge(way)
                    .filter(|&(_, speed_m_s, _)| speed_m_s < STANDING_M_S)
                    .map(|(.., stood_s)| stood_s)
                    .collect();
                let name = network.links[arm.link].display_name().unwrap_or("A road with no name");
                ui.label(compass_direction(arm)).on_hover_text(format!("{name}, edge {}", network.edge_name(way)));
                ui.label(waits_s.len().to_string());
                ui.label(format!("{:.0} s", waits_s.into_iter().fold(0.0, f32::max)));
                ui.label(delay.passed.to_string());
                ui.label(if delay.passed > 0 {
                    format!("{:.0} s", delay.lost_s / f64::from(delay.passed))
                } else {
                    "–".into()
                });
                ui.end_row();
            }
        });
    }
}
