//! One junction: its paths and their conflicts over the view, and on its card its phases and delays.

use std::collections::BTreeMap;

use egui::{Color32, Grid, RichText, Ui};
use glam::DVec3;

use crate::app::session::Session;
use crate::app::ui::lens::{Lens, REACH_POINTS, junction_at};
use crate::app::ui::theme;
use crate::roads::Network;
use crate::roads::network::{Approach, Arm, ConnectorId, Junction, JunctionId, SignalGroup, Size};
use crate::traffic::{Aspect, STANDING_M_S, TripId};

pub(in crate::app::ui) struct JunctionWatch {
    /// Which, unlike its id, outlasts a change of network.
    pub centre: DVec3,
    /// For each arm, since it was clicked.
    delays: Vec<Delay>,
    time_s: Option<f64>,
    /// How many paths cross the one under the mouse.
    crossings: Option<usize>,
}

#[derive(Clone, Default)]
struct Delay {
    /// What each vehicle now on the arm has lost against the limit.
    losing_s: BTreeMap<TripId, f64>,
    passed: u32,
    lost_s: f64,
}

/// Whether two paths from different lanes cross or merge.
fn conflict(network: &Network, junction: &Junction, a: ConnectorId, b: ConnectorId) -> bool {
    let meets = |a, b| junction.conflict((a, Size::Light), (b, Size::Light)).is_some();
    network.connectors[a].from != network.connectors[b].from && (meets(a, b) || meets(b, a))
}

fn compass(arm: &Arm) -> &'static str {
    ["E", "NE", "N", "NW", "W", "SW", "S", "SE"]
        [(arm.outward.to_angle().to_degrees() / 45.0).round().rem_euclid(8.0) as usize]
}

fn lamp(aspect: Aspect) -> Color32 {
    match aspect {
        Aspect::Green => theme::GOOD,
        Aspect::Amber => theme::ACCENT,
        Aspect::Red => theme::BAD,
    }
}

impl JunctionWatch {
    pub(super) fn new(centre: DVec3) -> Self {
        Self { centre, delays: Vec::new(), time_s: None, crossings: None }
    }

    fn find(&self, network: &Network) -> Option<JunctionId> {
        junction_at(network, (self.centre.truncate(), 1.0)).map(|(id, _)| id)
    }

    /// False if the junction has gone.
    pub(super) fn follow(&mut self, lens: &Lens, session: &Session) -> bool {
        let (network, traffic) = (session.world.network(), session.world.traffic());
        let Some(id) = self.find(network) else { return false };
        let junction = &network.junctions[id];
        self.measure(session, junction);

        let open = || junction.connectors.iter().filter(|&id| network.connectors[id].largest.is_some());
        let points = |id: ConnectorId| network.paths.points(&network.connectors[id].path);
        let apart = open().filter_map(|id| Some((id, lens.points_from_line(points(id))?)));
        let hovered = apart
            .filter(|&(_, apart)| apart < REACH_POINTS.into())
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(id, _)| id);
        self.crossings = hovered.map(|own| open().filter(|&other| conflict(network, junction, own, other)).count());
        for (other, connector) in open().map(|id| (id, &network.connectors[id])) {
            let colour = match (hovered, connector.approach) {
                (Some(own), _) if own == other => Color32::WHITE,
                (Some(own), _) if conflict(network, junction, own, other) => theme::BAD,
                (Some(_), _) => continue,
                (None, Approach::Signal) => lamp(traffic.aspect(id, connector.group)),
                (None, Approach::Free) => theme::GOOD,
                (None, Approach::GiveWay | Approach::Stop) => theme::ACCENT,
            };
            lens.line(
                points(other),
                if traffic.claims(id).any(|claim| claim.connector == other) { 4.0 } else { 1.5 },
                colour,
            );
        }
        for arm in junction.arms.iter().filter(|arm| arm.incoming.is_some()) {
            if let Some(at) = lens.on_screen(arm.mouth + (arm.outward * 9.0).extend(0.0)) {
                lens.painter.circle_filled(at, 11.0, theme::WELL);
                lens.painter.text(
                    at,
                    egui::Align2::CENTER_CENTER,
                    compass(arm),
                    egui::FontId::proportional(11.5),
                    theme::TEXT,
                );
            }
        }
        true
    }

    fn measure(&mut self, session: &Session, junction: &Junction) {
        let (network, traffic) = (session.world.network(), session.world.traffic());
        let step_s = (traffic.time_s() - self.time_s.replace(traffic.time_s()).unwrap_or(traffic.time_s())).max(0.0);
        self.delays.resize_with(junction.arms.len(), Delay::default);
        for (delay, arm) in self.delays.iter_mut().zip(&junction.arms) {
            let mut before = std::mem::take(&mut delay.losing_s);
            for (trip, speed_m_s, _) in arm.incoming.into_iter().flat_map(|way| traffic.on_way(way)) {
                let lost_s = step_s * f64::from(1.0 - speed_m_s / network.links[arm.link].speed_limit_m_s).max(0.0);
                delay.losing_s.insert(trip, before.remove(&trip).unwrap_or_default() + lost_s);
            }
            (delay.passed, delay.lost_s) =
                (delay.passed + before.len() as u32, delay.lost_s + before.values().sum::<f64>());
        }
    }

    pub(super) fn card(&self, ui: &mut Ui, session: &Session) {
        let (network, traffic) = (session.world.network(), session.world.traffic());
        let Some(id) = self.find(network) else { return };
        let junction = &network.junctions[id];
        let open: Vec<ConnectorId> =
            junction.connectors.iter().filter(|&id| network.connectors[id].largest.is_some()).collect();
        let pairs = open
            .iter()
            .flat_map(|&a| open.iter().filter(move |&&b| a < b && conflict(network, junction, a, b)))
            .count();
        theme::section(ui, junction.kind.name());
        ui.scope(|ui| {
            theme::fact(
                ui,
                "Paths",
                open.len().to_string(),
                "From a lane to a lane. Green has priority or a green light, and a thick one is claimed",
            );
            theme::fact(
                ui,
                "Conflicts",
                format!("{pairs} pairs"),
                "Paths on which two cars could touch, and so must take turns",
            );
            theme::fact(
                ui,
                "Claims now",
                traffic.claims(id).count().to_string(),
                "Vehicles that have been admitted and are not yet clear",
            );
        });
        let hint = self.crossings.map_or("Point at a path to see what it conflicts with.".into(), |count| {
            format!("The white path conflicts with the {count} red ones.")
        });
        theme::hint(ui, &hint);

        theme::section(ui, "Delays");
        Grid::new("delays").min_col_width(46.0).spacing([8.0, 1.0]).show(ui, |ui| {
            let headings = [
                ("From", "The arm"),
                ("Queue", "Vehicles standing on it now"),
                ("Longest", "The longest that one of those has stood"),
                ("Passed", "Vehicles that have left it since the junction was clicked"),
                ("Delay", "The mean time that those lost on it against its limit"),
            ];
            headings.into_iter().for_each(|(name, tooltip)| drop(ui.weak(name).on_hover_text(tooltip)));
            ui.end_row();
            for ((arm, way), delay) in
                junction.arms.iter().zip(&self.delays).filter_map(|(arm, delay)| Some(((arm, arm.incoming?), delay)))
            {
                let waits_s: Vec<f32> = traffic
                    .on_way(way)
                    .filter(|&(_, speed_m_s, _)| speed_m_s < STANDING_M_S)
                    .map(|(.., stood_s)| stood_s)
                    .collect();
                ui.label(compass(arm))
                    .on_hover_text(network.links[arm.link].name.as_deref().unwrap_or("A road with no name"));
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

        if !junction.phases.is_empty() {
            theme::section(ui, "Phases");
        }
        let (current, elapsed_s) = traffic.phase(id);
        ui.spacing_mut().item_spacing.y = 1.0;
        for (index, phase) in junction.phases.iter().enumerate() {
            let arms = (0..junction.arms.len()).filter(|&arm| phase.green & SignalGroup::new(arm, false).bit() != 0);
            let names: Vec<&str> = arms.clone().map(|arm| compass(&junction.arms[arm])).collect();
            let text = format!(
                "{}{}",
                names.join(" and "),
                if phase.protects { " alone, if its turns find no gap" } else { "" }
            );
            let is_green = arms.clone().all(|arm| traffic.aspect(id, SignalGroup::new(arm, false)) == Aspect::Green);
            ui.label(match index == current {
                true if is_green => RichText::new(format!("{text}: green for {elapsed_s:.0} s")).color(theme::GOOD),
                true => RichText::new(format!("{text}: next")).color(theme::ACCENT),
                false => RichText::new(text).color(theme::MUTED),
            });
        }
    }
}
