//! The marks of the debug views, with one file for each view, and those of the driver's route. The debug mark pass draws
//! them.
//!
//! To add a view, give it a variant and its texts in [`DebugView`], an entry in `DebugView::ALL`, a file here that
//! draws it with a `MarkBuilder`, and a call in `dispatch.rs`. In `src/app/toggles.rs`, add it to `Toggle::DEBUG_VIEWS`
//! and give it a key in `Toggle::info`.
//!
//! `terrain_shading.wgsl` draws the biomes, the levels and the wireframe, so the wireframe needs no optional feature of
//! the GPU.

mod chunks;
mod claims;
mod congestion;
pub(super) mod dispatch;
mod hash_grid;
mod mark_batch;
mod mark_builder;
mod pursuit;
mod retained;
mod road_graph;
mod route;
mod waits;

pub(crate) use chunks::stage_colour;
pub(crate) use hash_grid::HashGridMarks;
pub(crate) use mark_builder::{DebugLine, DebugQuad, MarkColour};
pub(crate) use pursuit::PursuitMarks;
pub(crate) use route::RouteMarks;
