//! Laying a new road, a click for each point.

use egui::{Color32, Key};

use super::{APART_M, Editor, raised, snapped, spline, trace};
use crate::app::session::Session;
use crate::app::ui::lens::{Lens, REACH_POINTS};
use crate::app::ui::theme;

impl Editor {
    pub(super) fn draw(&mut self, lens: &Lens, session: &mut Session, is_pressed: impl Fn(Key) -> bool) {
        let (ground, (points, _)) = (session.world.ground(), spline(&mut self.draft));
        if is_pressed(Key::Backspace) || is_pressed(Key::Delete) {
            points.pop();
        }
        let is_under_pointer = |index: usize| {
            points
                .get(index)
                .and_then(|&point| lens.points_from_pointer(raised(point, ground)))
                .is_some_and(|apart| apart < REACH_POINTS)
        };
        let (closes, ends) = (points.len() > 2 && is_under_pointer(0), is_under_pointer(points.len().wrapping_sub(1)));
        let next = lens.pointed_at(ground).filter(|_| !closes && !ends).map(|near| snapped(session, near, None));
        let next = next
            .filter(|(next, _)| points.last().is_none_or(|last| last.truncate().distance(next.truncate()) > APART_M));

        let mut preview = self.draft.clone();
        let (points, closed) = spline(&mut preview);
        *closed = closes;
        points.extend(next.map(|(next, _)| next));
        let points = points.clone();
        if points.len() > 1 {
            trace(lens, &preview, ground, 3.0, theme::ACCENT);
        }
        points.iter().for_each(|&point| lens.dot(raised(point, ground), 4.5, Color32::WHITE));
        if let Some((next, true)) = next {
            lens.ring(raised(next, ground), 0.0, theme::GOOD);
        }

        if lens.is_pressed && (closes || ends && points.len() > 1)
            || is_pressed(Key::Enter) && !spline(&mut self.draft).0.is_empty()
        {
            self.finish_road(session, lens.is_pressed && closes);
        } else if lens.is_pressed {
            spline(&mut self.draft).0.extend(next.map(|(next, _)| next));
        }
    }

    pub(super) fn finish_road(&mut self, session: &mut Session, is_loop: bool) {
        let mut road = self.draft.clone();
        (*spline(&mut road).1, road.class) = (is_loop, self.draft.usual_class());
        if self.is_sound(&mut road) {
            self.edit(session, |edits| edits.draw(road));
            self.put_down();
        }
    }
}
