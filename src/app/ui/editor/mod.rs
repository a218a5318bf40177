//! The road editor. A drag shows only as a line over the view, and becomes an edit when it is let go.

mod card;
mod drawing;
mod handles;

use std::sync::{Arc, Weak};

use egui::{Color32, Context, Key};
use glam::{DVec2, DVec3};

use self::handles::Drag;
use super::lens::{Lens, junction_at};
use super::theme;
use crate::app::session::Session;
use crate::roads::edits::{Target, tidy};
use crate::roads::{Edits, LONGEST_ROAD_KM, Road, Shape};
use crate::terrain::Ground;

/// A road's line is drawn through at most this many points, each of which costs a look at the ground.
const LINE_POINTS: f64 = 120.0;
/// Points of a road are at least this far apart.
const APART_M: f64 = 1.0;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Draw,
    Select,
}

struct Chosen {
    target: Target,
    /// As a spline, with any drag that is under way.
    road: Road,
    /// Where it was clicked, which is the stretch that closes.
    place: DVec2,
    point: Option<usize>,
}

enum Selection {
    Nothing,
    Road(Box<Chosen>),
    Junction(DVec2),
}

pub(super) struct Editor {
    mode: Mode,
    /// The road being laid. Its lanes and limit stay for the next.
    draft: Road,
    selection: Selection,
    drag: Option<Drag>,
    /// The road under the mouse, with the place that it was looked for at.
    hovered: Option<(DVec2, Option<(Target, Road)>)>,
    /// What the selection refers to. An undo or a reload leaves it meaningless.
    edits: Weak<Edits>,
    /// For the user, once.
    pub notice: Option<String>,
}

impl Default for Editor {
    fn default() -> Self {
        let draft = Road::new(Shape::Drawn { points: Vec::new(), closed: false });
        Self {
            mode: Mode::Draw,
            draft,
            selection: Selection::Nothing,
            drag: None,
            hovered: None,
            edits: Weak::new(),
            notice: None,
        }
    }
}

/// Of a drawn road.
fn spline(road: &mut Road) -> (&mut Vec<DVec3>, &mut bool) {
    match &mut road.shape {
        Shape::Drawn { points, closed } => (points, closed),
        _ => unreachable!("the editor holds only splines"),
    }
}

/// From a height above the ground to a true one.
fn raised(point: DVec3, ground: &Ground) -> DVec3 {
    point + DVec3::Z * ground.glimpse(point.truncate())
}

fn trace(lens: &Lens, road: &Road, ground: &Ground, width: f32, colour: Color32) {
    let line = road.centre_line();
    let points = line.even_points((line.length_m() / LINE_POINTS).max(2.0));
    let is_planned = matches!(road.shape, Shape::Planned { .. });
    lens.line(points.map(|point| if is_planned { point } else { raised(point, ground) }), width, colour);
}

/// Onto a junction, or else the middle or the end of a road, if the mouse reaches one. Tells whether it did.
fn snapped(session: &Session, near @ (place, reach_m): (DVec2, f64), but: Option<&Road>) -> (DVec3, bool) {
    let (network, own) = (session.world.network(), but.map(Road::centre_line));
    let is_own = |at: DVec2| own.as_ref().is_some_and(|line| line.nearest(at).1 < APART_M);
    let on_road = || {
        let spot = network.spot_within(place, reach_m)?;
        Some(network.links[spot.link].centre.point_at(spot.along_m)).filter(|point| !is_own(point.truncate()))
    };
    let found = junction_at(network, near).map(|(id, _)| network.junctions[id].centre).or_else(on_road);
    // On a bridge it takes the bridge's height, and so meets it.
    let lift_m = |point: DVec3| {
        Some(point.z - session.world.ground().glimpse(point.truncate())).filter(|&lift_m| lift_m > 2.0).unwrap_or(0.0)
    };
    (tidy(found.map_or(place.extend(0.0), |point| point.with_z(lift_m(point)))), found.is_some())
}

impl Editor {
    /// Call once a frame while it is the tool, before its card.
    pub(super) fn work(&mut self, context: &Context, lens: &Lens, session: &mut Session) {
        if self.edits.as_ptr() != Arc::as_ptr(&session.world.scene().edits) {
            (self.selection, self.drag, self.hovered) = (Selection::Nothing, None, None);
            self.edits = Arc::downgrade(&session.world.scene().edits);
        }
        let is_typing = context.memory(|memory| memory.focused().is_some());
        let is_pressed = |key: Key| !is_typing && context.input(|input| input.key_pressed(key));
        if is_pressed(Key::Escape) {
            self.put_down();
        }
        match self.mode {
            Mode::Draw => self.draw(lens, session, is_pressed),
            Mode::Select => {
                if is_pressed(Key::Delete) || is_pressed(Key::Backspace) {
                    self.delete(session);
                }
                if !self.work_handles(context, lens, session) {
                    self.select(lens, session);
                }
            }
        }
    }

    fn put_down(&mut self) {
        (self.selection, self.drag) = (Selection::Nothing, None);
        spline(&mut self.draft).0.clear();
    }

    fn select(&mut self, lens: &Lens, session: &Session) {
        let (network, ground) = (session.world.network(), session.world.ground());
        if let Selection::Junction(place) = self.selection
            && let Some((id, radius_m)) = junction_at(network, (place, APART_M))
        {
            lens.ring(network.junctions[id].centre, radius_m, theme::ACCENT);
        }
        let near = lens.pointed_at(ground);
        let found = near.and_then(|near @ (place, _)| {
            if let Some((id, radius_m)) = junction_at(network, near) {
                let centre = network.junctions[id].centre;
                if !matches!(self.selection, Selection::Junction(place) if place == centre.truncate()) {
                    lens.ring(centre, radius_m, Color32::WHITE);
                }
                return Some(Selection::Junction(centre.truncate()));
            }
            self.hovered.take_if(|(at, _)| *at != place);
            let (target, road) =
                self.hovered.get_or_insert_with(|| (place, session.world.pick_road(near))).1.as_ref()?;
            trace(lens, road, ground, 2.5, Color32::WHITE);
            let chosen =
                || Chosen { target: *target, road: road.as_drawn(|at| ground.glimpse(at)), place, point: None };
            lens.is_pressed.then(|| Selection::Road(chosen().into()))
        });
        if lens.is_pressed {
            self.selection = found.unwrap_or(Selection::Nothing);
        }
    }

    /// One step of the history, after which the selection still holds.
    fn edit<T>(&mut self, session: &mut Session, change: impl FnOnce(&mut Edits) -> T) -> T {
        let outcome = session.undo.edit(&mut session.world, change);
        (self.edits, self.hovered) = (Arc::downgrade(&session.world.scene().edits), None);
        outcome
    }

    /// Whether a scene could hold the road. If not, it says why.
    fn is_sound(&mut self, road: &mut Road) -> bool {
        let (points, closed) = spline(road);
        let is_apart = |a: &DVec3, b: &DVec3| a.truncate().distance(b.truncate()) >= 0.02;
        let is_distinct = points.array_windows().all(|[a, b]| is_apart(a, b))
            && (!*closed || is_apart(&points[0], &points[points.len() - 1]));
        self.notice = match points.len() < 2 + usize::from(*closed) {
            true => Some("A road needs two points, and a loop three".into()),
            false if !is_distinct => Some("Two points in a row cannot be at one place".into()),
            false => (road.centre_line().length_m() > LONGEST_ROAD_KM * 1e3)
                .then(|| format!("A road may be {LONGEST_ROAD_KM} km long at most")),
        };
        self.notice.is_none()
    }

    /// Makes an edit of the selected road's points as they now are.
    fn commit_shape(&mut self, session: &mut Session) {
        let Selection::Road(mut chosen) = std::mem::replace(&mut self.selection, Selection::Nothing) else { return };
        if self.is_sound(&mut chosen.road) {
            chosen.target = self.edit(session, |edits| edits.reshape(chosen.target, chosen.road.clone()));
            self.selection = Selection::Road(chosen);
        }
    }

    /// The selected point, or else the selected road.
    fn delete(&mut self, session: &mut Session) {
        let Selection::Road(chosen) = &mut self.selection else { return };
        let (target, (points, closed)) = (chosen.target, spline(&mut chosen.road));
        self.drag = None;
        match chosen.point.take().filter(|_| points.len() > 2 + usize::from(*closed)) {
            Some(point) => {
                points.remove(point);
                self.commit_shape(session);
            }
            None => {
                self.edit(session, |edits| edits.remove(target));
                self.selection = Selection::Nothing;
            }
        }
    }
}
