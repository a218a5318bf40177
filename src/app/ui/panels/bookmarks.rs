//! The bookmarks panel, which keeps camera views in the scene and flies through them.

use egui::{Button, Ui};

use crate::app::fly::{CameraPlacement, FlyCamera};
use crate::app::session::Session;
use crate::app::ui::widgets;

pub(super) fn show(ui: &mut Ui, session: &mut Session) {
    let mut bookmarks = session.world.scene().view.bookmarks.clone();
    ui.horizontal(|ui| {
        if ui.button("Add this view").clicked() {
            bookmarks.push(session.placement().to_numbers());
        }
        let fly = ui.add_enabled(bookmarks.len() > 1, Button::new("Fly through"));
        if fly.on_hover_text("Fly through all the bookmarks in order. Any flying key stops the flight").clicked() {
            session.set_follow_camera(None);
            session.camera.start_tour(session.bookmark_views());
        }
    });
    let mut removed = None;
    for (index, &numbers) in bookmarks.iter().enumerate() {
        let placement = CameraPlacement::from(numbers);
        ui.horizontal(|ui| {
            removed = removed.or(ui.button("×").on_hover_text("Remove this bookmark").clicked().then_some(index));
            if ui
                .add(Button::new(format!("{}.  {placement}", index + 1)).truncate())
                .on_hover_text("Go to this view")
                .clicked()
            {
                session.set_follow_camera(None);
                session.camera.jump_to(FlyCamera::new(placement, session.world.ground()).view);
            }
        });
    }
    removed.into_iter().for_each(|index| _ = bookmarks.remove(index));
    widgets::hint(
        ui,
        "Bookmarks are saved with the scene, and the screenshot and profile commands can fly through them too.",
    );
    if bookmarks != session.world.scene().view.bookmarks {
        session.world.simulation_mut().set_bookmarks(bookmarks);
    }
}
