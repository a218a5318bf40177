//! The panels: cards that the toolbar and the function keys open. `columns` places them, and each other file fills one.

mod bookmarks;
mod columns;
mod explorers;
mod help;
mod incidents;
mod light;
mod map;
mod profiler;
mod settings;
mod terrain;
mod traffic;

pub(super) use self::columns::Panels;
pub(super) use self::incidents::draw_closure_signs;
