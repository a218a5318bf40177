//! The route tool: two clicks, and A* spreads from one to the other at a pace that can be followed.

use std::sync::Arc;
use std::time::Duration;

use egui::{Color32, Context, CursorIcon, Key, Slider, Stroke, Ui};
use glam::DVec3;

use super::lens::Lens;
use super::theme;
use crate::app::session::Session;
use crate::roads::Network;
use crate::roads::network::WayId;
use crate::roads::search::Route;
use crate::world::pool::Task;

const PLAYING_S: f32 = 4.0;
/// A click this far from a road still means that road.
const ROAD_WITHIN_M: f64 = 150.0;
/// The latest of those expanded are drawn as the front.
const FRONT_SHARE: f32 = 0.08;
const POINT_SPACING_M: f64 = 25.0;

const METHODS: [(&str, &str); 2] =
    [("A*", "Guided by landmarks, as the traffic is"), ("Dijkstra", "The same search with no guide")];

/// As lines, so that it outlasts the network that it was made on.
struct Search {
    /// For each method: what it expanded, and how long it took.
    workings: [(Vec<Vec<DVec3>>, Duration); 2],
    route: Option<Route>,
    line: Vec<DVec3>,
    ways: usize,
}

impl Search {
    fn between(network: &Network, ends: [DVec3; 2]) -> Option<Self> {
        let [from, to] = ends.map(|end| network.nearest_spot(end.truncate()));
        let (route, replays) = network.replay(from?, to?);
        let line = |&way: &WayId| {
            let link = &network.links[network.ways[way].link];
            let [first, last] = link.junctions.map(|junction| network.junctions[junction].centre);
            [first].into_iter().chain(link.centre.even_points(POINT_SPACING_M)).chain([last]).collect()
        };
        let workings = replays.map(|replay| (replay.expanded.iter().map(line).collect(), replay.time));
        Some(Self {
            workings,
            line: route.iter().flat_map(|route| network.route_points(route)).collect(),
            route,
            ways: network.ways.len(),
        })
    }
}

#[derive(Default)]
pub(super) struct RouteTool {
    ends: Vec<DVec3>,
    searching: Option<Task<Option<Search>>>,
    search: Option<Search>,
    /// An index into [`METHODS`].
    method: usize,
    /// From 0 to 1.
    progress: f32,
    is_playing: bool,
}

impl RouteTool {
    /// Call once a frame while it is the tool, before its card.
    pub(super) fn work(&mut self, context: &Context, lens: &Lens, session: &Session) {
        let network = session.world.traffic().network();
        let spot =
            lens.pointed_at(session.world.ground()).and_then(|(place, _)| network.spot_within(place, ROAD_WITHIN_M));
        let pointed = spot.map(|spot| network.links[spot.link].centre.point_at(spot.along_m));
        if context.input(|input| input.key_pressed(Key::Escape))
            || lens.is_pressed && pointed.is_some() && self.ends.len() == 2
        {
            *self = Self { method: self.method, ..Self::default() };
        }
        if let Some(point) = pointed {
            context.set_cursor_icon(CursorIcon::Crosshair);
            lens.dot(point, 4.0, Color32::WHITE);
            self.ends.extend(lens.is_pressed.then_some(point));
        }
        if let (&[from, to], true) = (&self.ends[..], lens.is_pressed && pointed.is_some()) {
            let network = Arc::clone(network);
            self.searching = Some(
                session.world.pool().spawn("searching for a route", move |_| Search::between(&network, [from, to])),
            );
        }
        if let Some(outcome) = self.searching.as_ref().and_then(Task::poll) {
            (self.search, self.searching, self.is_playing) =
                (outcome.inspect_err(|error| log::error!("{error}")).ok().flatten(), None, true);
        }
        if self.is_playing {
            self.progress = (self.progress + context.input(|input| input.unstable_dt) / PLAYING_S).min(1.0);
            self.is_playing = self.progress < 1.0;
        }
        self.paint(lens);
    }

    fn paint(&self, lens: &Lens) {
        if let Some(Search { workings, line: route, .. }) = &self.search {
            let (expanded, _) = &workings[self.method];
            let shown = (self.progress * expanded.len() as f32).ceil() as usize;
            let front = if self.progress < 1.0 { (FRONT_SHARE * expanded.len() as f32).ceil() as usize } else { 0 };
            for (rank, line) in expanded[..shown].iter().enumerate() {
                let stroke = if rank + front >= shown {
                    Stroke::new(4.0, Color32::WHITE)
                } else {
                    Stroke::new(3.0, theme::ROUTE)
                };
                lens.thread(line.iter().copied(), stroke);
            }
            lens.line(route.iter().copied().filter(|_| self.progress == 1.0), 4.0, theme::ACCENT);
        }
        self.ends.iter().zip([theme::GOOD, theme::BAD]).for_each(|(&end, colour)| lens.dot(end, 7.0, colour));
    }

    pub(super) fn card(&mut self, ui: &mut Ui) {
        let Some(Search { workings, route, ways, .. }) = &self.search else {
            return theme::hint(
                ui,
                ["Click a road to start from.", "Click a road to arrive at.", "Searching."][self.ends.len()],
            );
        };
        ui.horizontal(|ui| {
            for (method, (name, tooltip)) in METHODS.into_iter().enumerate() {
                if ui
                    .selectable_value(&mut self.method, method, name)
                    .on_hover_text(format!("{tooltip}. Click to play it"))
                    .clicked()
                {
                    (self.progress, self.is_playing) = (0.0, true);
                }
            }
            ui.spacing_mut().slider_width = ui.available_width() - theme::GAP;
            let slider = ui.add(Slider::new(&mut self.progress, 0.0..=1.0).show_value(false));
            self.is_playing &= !slider.on_hover_text("Drag through the search").dragged();
        });
        let (expanded, time) = &workings[self.method];
        let [shown, ways] = [(self.progress * expanded.len() as f32).ceil() as u64, *ways as u64].map(theme::grouped);
        let figures = |route: &Route| {
            format!("{:.2} km in {} min {} s", route.length_m / 1e3, route.time_s as u32 / 60, route.time_s as u32 % 60)
        };
        ui.scope(|ui| {
            theme::fact(
                ui,
                "Nodes expanded",
                format!("{shown} of {ways}"),
                "A node is one direction of a road between two junctions",
            );
            theme::fact(
                ui,
                "Search took",
                format!("{:.1} µs", time.as_secs_f64() * 1e6),
                "On a binary heap: the best of five runs",
            );
            theme::fact(
                ui,
                "Route",
                route.as_ref().map_or("none leads there".into(), figures),
                "The fastest for a car on empty, open roads",
            );
        });
        theme::hint(ui, "Click again for another.");
    }
}
