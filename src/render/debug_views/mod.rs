//! The lines and dots of the debug views, with one file for each view. The debug line pass draws them.
//!
//! To add a view, give it a variant and its texts in [`DebugView`], an entry in `DebugView::ALL`, a file here that draws
//! it with a [`LineBuilder`], and an arm in [`draw_enabled`]. In `src/app/toggles.rs`, add it to `Toggle::DEBUG_VIEWS`
//! and give it a key in `Toggle::info`.

mod chunks;
mod claims;
mod congestion;
mod hash_grid;
mod line_builder;
mod pursuit;
mod road_graph;
mod waits;

pub(crate) use line_builder::{DebugLine, LineBuilder};

use super::debug_view::DebugView;
use super::frame::Frame;
use super::resources::ResidentChunks;

/// Adds the lines of every debug view that is switched on in the frame.
pub(crate) fn draw_enabled(lines: &mut LineBuilder, frame: &Frame, resident_chunks: &ResidentChunks) {
    for view in DebugView::ALL.into_iter().filter(|view| frame.debug.contains(*view)) {
        match (view, frame.traffic) {
            (DebugView::Chunks, _) => chunks::draw(lines, frame, resident_chunks),
            (DebugView::Pursuit, _) => pursuit::draw(lines, frame),
            (DebugView::Grid, _) => hash_grid::draw(lines, frame),
            (DebugView::Graph, Some(traffic)) => road_graph::draw(lines, traffic.network()),
            (DebugView::Congestion, Some(traffic)) => congestion::draw(lines, traffic),
            (DebugView::Claims, Some(traffic)) => claims::draw(lines, traffic),
            (DebugView::Waits, Some(traffic)) => waits::draw(lines, &frame.camera, traffic),
            // `terrain.wgsl` draws these three views, so the wireframe needs no optional feature of the GPU.
            (DebugView::Biomes | DebugView::Levels | DebugView::Wireframe, _) | (_, None) => {}
        }
    }
}
