//! A time-space diagram: the distance along one route against time, for every vehicle on that route.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};

use egui::{Align2, Context};
use egui_plot::{Line, Plot};

use crate::app::session::Session;
use crate::app::ui::theme;
use crate::app::ui::viewport::Viewport;
use crate::roads::Network;
use crate::roads::network::{ApproachControl, ConnectorId, EdgeId};
use crate::traffic::{SignalAspect, TripId};

/// The diagram shows this much simulated time, sampled this often.
const SPAN_S: f64 = 240.0;
const SAMPLE_S: f64 = 0.5;
/// Only the start of a longer route is shown, since the lines would be too steep to read.
const MAX_LENGTH_M: f64 = 3000.0;

struct RouteSection {
    edge: EdgeId,
    /// The distance along the route at which the edge starts.
    start_m: f64,
    /// The turn into the next edge, if it has a signal.
    signal: Option<ConnectorId>,
    /// The periods for which that signal has not been green.
    reds_s: VecDeque<[f64; 2]>,
}

pub(in crate::app::ui::tools) struct TimeSpaceDiagram {
    /// The network that the ids belong to.
    network: Weak<Network>,
    sections: Vec<RouteSection>,
    length_m: f64,
    /// Each trip's samples of the time and of its distance along the route.
    trajectories: BTreeMap<TripId, VecDeque<[f64; 2]>>,
    sampled_at_s: f64,
}

impl TimeSpaceDiagram {
    pub(super) fn along(network: &Arc<Network>, edges: &[EdgeId]) -> Self {
        let (mut sections, mut length_m) = (Vec::new(), 0.0);
        for (rank, &edge) in edges.iter().enumerate() {
            // A vehicle's place on a route that passes an edge twice would be ambiguous.
            if length_m > MAX_LENGTH_M || edges[..rank].contains(&edge) {
                break;
            }
            let mut turns = network.edges[edge].lanes.iter().flat_map(|lane| network.lanes[lane].connectors.iter());
            let turn = turns.find(|&id| Some(&network.lanes[network.connectors[id].to].edge) == edges.get(rank + 1));
            let signal = turn.filter(|&id| network.connectors[id].approach == ApproachControl::Signal);
            sections.push(RouteSection { edge, start_m: length_m, signal, reds_s: VecDeque::new() });
            length_m +=
                f64::from(network.edges[edge].length_m + turn.map_or(0.0, |id| network.connectors[id].path.length_m));
        }
        Self {
            network: Arc::downgrade(network),
            sections,
            length_m,
            trajectories: BTreeMap::new(),
            sampled_at_s: f64::MIN,
        }
    }

    /// Samples the traffic, and draws the route and the diagram. Returns false if it is closed or the roads have
    /// changed.
    pub(super) fn update(&mut self, context: &Context, viewport: &Viewport, session: &Session) -> bool {
        let network = session.world.network();
        if self.network.as_ptr() != Arc::as_ptr(session.world.traffic().network()) {
            return false;
        }
        self.sample(session);
        let lanes = self.sections.iter().filter_map(|section| network.edges[section.edge].lanes.get(0));
        viewport.draw_outlined_line(
            lanes.flat_map(|lane| network.paths.points(&network.lanes[lane].path)),
            3.0,
            theme::BLUE,
        );
        let mut is_open = true;
        let window = egui::Window::new("Time-space diagram").open(&mut is_open).collapsible(false);
        let window = window.anchor(Align2::CENTER_BOTTOM, [0.0, -48.0]).default_size([560.0, 280.0]);
        window.show(context, |ui| self.show_plot(ui, network));
        is_open
    }

    fn sample(&mut self, session: &Session) {
        let (network, traffic) = (session.world.network(), session.world.traffic());
        let (before_s, now_s) = (self.sampled_at_s, traffic.clock_s());
        if now_s < before_s + SAMPLE_S {
            return;
        }
        for section in &mut self.sections {
            for (trip, nose_m) in traffic.noses_on_edge(section.edge) {
                self.trajectories.entry(trip).or_default().push_back([now_s, section.start_m + f64::from(nose_m)]);
            }
            let signal = section.signal.map(|id| &network.connectors[id]);
            if signal.is_some_and(|it| traffic.aspect(it.junction, it.signal_group) != SignalAspect::Green) {
                let running = section.reds_s.pop_back_if(|[_, end_s]| *end_s == before_s);
                section.reds_s.push_back([running.map_or(now_s, |[start_s, _]| start_s), now_s]);
            }
            section.reds_s.retain(|[_, end_s]| *end_s > now_s - SPAN_S);
        }
        self.trajectories.retain(|_, samples| {
            while samples.pop_front_if(|[time_s, _]| *time_s < now_s - SPAN_S).is_some() {}
            !samples.is_empty()
        });
        self.sampled_at_s = now_s;
    }

    fn show_plot(&self, ui: &mut egui::Ui, network: &Network) {
        let first_s = self.trajectories.values().map(|samples| samples[0][0]).fold(self.sampled_at_s, f64::min);
        let plot = Plot::new("time-space").x_axis_label("Time, s").y_axis_label("Distance, m");
        plot.allow_drag(false).allow_scroll(false).allow_zoom(false).allow_boxed_zoom(false).show_grid(false).show(
            ui,
            |plot| {
                plot.set_plot_bounds_x(first_s..=first_s + SPAN_S);
                plot.set_plot_bounds_y(0.0..=self.length_m);
                for samples in self.trajectories.values() {
                    let points: Vec<[f64; 2]> = samples.iter().copied().collect();
                    plot.line(Line::new("", points).color(theme::BLUE).width(1.0).allow_hover(false));
                }
                for section in &self.sections {
                    let line_m = section.start_m + f64::from(network.edges[section.edge].length_m);
                    for red_s in &section.reds_s {
                        let points = red_s.map(|time_s| [time_s, line_m]).to_vec();
                        plot.line(Line::new("", points).color(theme::RED).width(3.0).allow_hover(false));
                    }
                }
            },
        );
    }
}
