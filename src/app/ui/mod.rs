//! The egui interface that is drawn over the 3D view: a toolbar, key hints, panels, tools, messages and dialogs.
//!
//! `interface` lays out one frame. A panel is a card at the edge of the view. A tool has a card too, and also takes
//! clicks in the view, through `viewport`. Work that only the window can do is handed to it as a `UserRequest`.

mod dialogs;
mod driving_hud;
mod interface;
mod key_hints;
mod layout;
mod loading_screen;
mod panels;
mod picking;
mod plot;
mod request;
mod retained_ui;
mod status_messages;
mod street_label;
mod theme;
mod toolbar;
mod tools;
mod viewport;
mod widgets;

pub(super) use self::interface::Interface;
pub(super) use self::loading_screen::LoadingScreen;
pub(super) use self::request::{Answer, Question, UserRequest};
pub(super) use self::status_messages::StatusMessages;
