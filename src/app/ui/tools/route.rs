//! The route tool, which replays an A* or Dijkstra search between two clicked roads slowly enough to watch.

use std::sync::Arc;
use std::time::Duration;

use egui::{Color32, Context, CursorIcon, Key, Slider, Stroke, Ui};
use glam::DVec3;

use crate::app::session::Session;
use crate::app::ui::layout::GAP;
use crate::app::ui::viewport::Viewport;
use crate::app::ui::{theme, widgets};
use crate::roads::network::EdgeId;
use crate::roads::search::{NetworkRoute, replay};
use crate::roads::{Network, VehicleClass};
use crate::world::pool::Task;

/// The time that the replay of a search takes.
const REPLAY_DURATION_S: f32 = 4.0;
/// A click picks the nearest road within this distance.
const ROAD_PICK_RADIUS_M: f64 = 150.0;
/// The most recently expanded nodes, up to this share of all expanded nodes, are highlighted as the frontier.
const FRONTIER_SHARE: f32 = 0.08;
/// The distance between the points of the lines that draw the expanded nodes.
const POINT_SPACING_M: f64 = 25.0;

/// The name and the tooltip of each search algorithm.
const ALGORITHMS: [(&str, &str); 2] = [
    ("A*", "The traffic's own search, with a landmark heuristic"),
    ("Dijkstra", "The same search without a heuristic"),
];

/// A finished search. It holds polylines instead of ids, so it stays valid when the network is rebuilt.
struct RouteSearch {
    /// For each of [`ALGORITHMS`]: the expanded nodes in order, each as a polyline, and the time that the search took.
    expansions: [(Vec<Vec<DVec3>>, Duration); 2],
    route: Option<NetworkRoute>,
    route_line: Vec<DVec3>,
    /// The number of nodes in the whole routing graph.
    node_count: usize,
}

impl RouteSearch {
    fn between(network: &Network, ends: [DVec3; 2]) -> Option<Self> {
        let [from, to] = ends.map(|end| network.nearest_position_open_to(VehicleClass::Car, end.truncate()));
        let (route, replays) = replay(network, from?, to?);
        let line = |&way: &EdgeId| {
            let link = &network.links[network.edges[way].link];
            let [first, last] = link.junctions.map(|junction| network.junctions[junction].centre);
            [first].into_iter().chain(link.centre.even_points(POINT_SPACING_M)).chain([last]).collect()
        };
        let expansions = replays.map(|replay| (replay.expanded.iter().map(line).collect(), replay.time));
        Some(Self {
            expansions,
            route_line: route.iter().flat_map(|route| route.points(network)).collect(),
            route,
            node_count: network.edges.len(),
        })
    }
}

#[derive(Default)]
pub(super) struct RouteTool {
    /// The end points that the user has clicked so far: first the start, then the destination.
    ends: Vec<DVec3>,
    search_job: Option<Task<Option<RouteSearch>>>,
    search: Option<RouteSearch>,
    /// The index in [`ALGORITHMS`] of the search that is shown.
    algorithm: usize,
    /// The share of the search that has been replayed, from 0 to 1.
    progress: f32,
    is_playing: bool,
}

impl RouteTool {
    /// Handles this frame's input, advances the replay and draws it over the 3D view.
    pub(super) fn update(&mut self, context: &Context, viewport: &Viewport, session: &Session) {
        let network = session.world.traffic().network();
        let spot = viewport
            .pick_ground(session.world.ground())
            .and_then(|pick| network.link_position_within(pick.position, ROAD_PICK_RADIUS_M));
        let pointed = spot.map(|spot| network.links[spot.link].centre.point_at(spot.along_m));
        if context.input(|input| input.key_pressed(Key::Escape))
            || viewport.is_clicked && pointed.is_some() && self.ends.len() == 2
        {
            *self = Self { algorithm: self.algorithm, ..Self::default() };
        }
        if let Some(point) = pointed {
            context.set_cursor_icon(CursorIcon::Crosshair);
            viewport.draw_dot(point, 4.0, Color32::WHITE);
            self.ends.extend(viewport.is_clicked.then_some(point));
        }
        if let (&[from, to], true) = (&self.ends[..], viewport.is_clicked && pointed.is_some()) {
            let network = Arc::clone(network);
            self.search_job = Some(
                session
                    .world
                    .pool()
                    .spawn("searching for a route", move |_| RouteSearch::between(&network, [from, to])),
            );
        }
        if let Some(outcome) = self.search_job.as_ref().and_then(Task::poll) {
            (self.search, self.search_job, self.is_playing) =
                (outcome.inspect_err(|error| log::error!("{error}")).ok().flatten(), None, true);
        }
        if self.is_playing {
            self.progress = (self.progress + context.input(|input| input.unstable_dt) / REPLAY_DURATION_S).min(1.0);
            self.is_playing = self.progress < 1.0;
        }
        self.draw(viewport);
    }

    fn draw(&self, viewport: &Viewport) {
        if let Some(RouteSearch { expansions, route_line, .. }) = &self.search {
            let (expanded, _) = &expansions[self.algorithm];
            let shown = (self.progress * expanded.len() as f32).ceil() as usize;
            let frontier =
                if self.progress < 1.0 { (FRONTIER_SHARE * expanded.len() as f32).ceil() as usize } else { 0 };
            for (rank, line) in expanded[..shown].iter().enumerate() {
                let stroke = if rank + frontier >= shown {
                    Stroke::new(4.0, Color32::WHITE)
                } else {
                    Stroke::new(3.0, theme::BLUE)
                };
                viewport.draw_line(line.iter().copied(), stroke);
            }
            viewport.draw_outlined_line(
                route_line.iter().copied().filter(|_| self.progress == 1.0),
                4.0,
                theme::ACCENT,
            );
        }
        self.ends.iter().zip([theme::GREEN, theme::RED]).for_each(|(&end, colour)| viewport.draw_dot(end, 7.0, colour));
    }

    pub(super) fn show_card(&mut self, ui: &mut Ui) {
        let Some(RouteSearch { expansions, route, node_count, .. }) = &self.search else {
            return widgets::hint(
                ui,
                ["Click a road to start from.", "Click a road to arrive at.", "Searching."][self.ends.len()],
            );
        };
        ui.horizontal(|ui| {
            for (algorithm, (name, tooltip)) in ALGORITHMS.into_iter().enumerate() {
                if ui
                    .selectable_value(&mut self.algorithm, algorithm, name)
                    .on_hover_text(format!("{tooltip}. Click to play it"))
                    .clicked()
                {
                    (self.progress, self.is_playing) = (0.0, true);
                }
            }
            ui.spacing_mut().slider_width = ui.available_width() - GAP;
            let slider = ui.add(Slider::new(&mut self.progress, 0.0..=1.0).show_value(false));
            self.is_playing &= !slider.on_hover_text("Drag through the search").dragged();
        });
        let (expanded, time) = &expansions[self.algorithm];
        let [shown, node_count] =
            [(self.progress * expanded.len() as f32).ceil() as u64, *node_count as u64].map(widgets::format_count);
        let format_route = |route: &NetworkRoute| {
            format!("{:.2} km in {} min {} s", route.length_m / 1e3, route.time_s as u32 / 60, route.time_s as u32 % 60)
        };
        ui.scope(|ui| {
            widgets::value_row(
                ui,
                "Nodes expanded",
                format!("{shown} of {node_count}"),
                "A node is one direction of a road between two junctions",
            );
            widgets::value_row(
                ui,
                "Search took",
                format!("{:.1} µs", time.as_secs_f64() * 1e6),
                "The fastest of five runs of the search, which uses a binary heap",
            );
            widgets::value_row(
                ui,
                "Route",
                route.as_ref().map_or("no route".into(), format_route),
                "The fastest route for a car on empty, open roads",
            );
        });
        widgets::hint(ui, "Click a road to start another search.");
    }
}
