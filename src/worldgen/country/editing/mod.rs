//! The user's edits to the endless country: changes to planned roads, and drawn roads.

mod changes;
mod drawn_roads;

pub(super) use changes::{apply_edits, split_off_gate_stubs};
