//! The marks of the debug views, with one file for each view. The debug mark pass draws them.
//!
//! To add a view, give it a variant and its texts in [`DebugView`], an entry in `DebugView::ALL`, a file here that draws
//! it with a [`MarkBuilder`], and an arm in [`draw_enabled`]. In `src/app/toggles.rs`, add it to `Toggle::DEBUG_VIEWS`
//! and give it a key in `Toggle::info`.

mod chunks;
mod claims;
mod congestion;
mod hash_grid;
mod mark_builder;
mod pursuit;
mod retained;
mod road_graph;
mod waits;

use std::sync::Arc;

pub(crate) use chunks::stage_colour;
pub(crate) use hash_grid::HashGridMarks;
pub(crate) use mark_builder::{DebugLine, DebugQuad, MarkBuilder, MarkColour};
pub(crate) use pursuit::PursuitMarks;

use self::retained::RetainedMarks;
use super::debug_view::DebugView;
use super::frame::Frame;
use super::resources::ResidentChunks;
use crate::roads::Network;
use crate::timing;
use crate::traffic::Traffic;

/// The marks that the views keep between frames. Those of the traffic are kept for one simulated time.
#[derive(Default)]
pub(crate) struct RetainedViews {
    hash_grid: hash_grid::RetainedGrid,
    graph: RetainedMarks<Network, ()>,
    congestion: RetainedMarks<Network, f64>,
    claims: RetainedMarks<Network, f64>,
    waits: RetainedMarks<Network, f64>,
}

/// Adds the marks of every debug view that is switched on in the frame.
pub(crate) fn draw_enabled(
    marks: &mut MarkBuilder,
    retained: &mut RetainedViews,
    frame: &Frame,
    resident_chunks: &ResidentChunks,
    aspect: f32,
) {
    let seen = (frame.camera, aspect);
    for view in DebugView::ALL.into_iter().filter(|view| frame.debug.contains(*view)) {
        let _scope = timing::scope("drawing/debug views");
        marks.occlusion = mark_builder::Occlusion::FAINT;
        match (view, frame.traffic) {
            (DebugView::Chunks, _) => chunks::draw(marks, frame.land, frame.culling_camera(), resident_chunks),
            (DebugView::Pursuit, _) => pursuit::draw(marks, &frame.pursuit, frame.tick_alpha),
            (DebugView::Grid, _) => frame
                .hash_grid
                .iter()
                .for_each(|it| hash_grid::draw(marks, &mut retained.hash_grid, seen, it, frame.land.ground())),
            (DebugView::Graph, Some(traffic)) => retained
                .graph
                .add_to(marks, seen, (traffic.network(), ()), |marks| road_graph::draw(marks, traffic.network())),
            (DebugView::Congestion, Some(traffic)) => {
                retained.congestion.add_to(marks, seen, version(traffic), |marks| congestion::draw(marks, traffic))
            }
            (DebugView::Claims, Some(traffic)) => {
                retained.claims.add_to(marks, seen, version(traffic), |marks| claims::draw(marks, traffic))
            }
            (DebugView::Waits, Some(traffic)) => {
                retained.waits.add_to(marks, seen, version(traffic), |marks| waits::draw(marks, &frame.camera, traffic))
            }
            // `terrain.wgsl` draws these three views, so the wireframe needs no optional feature of the GPU.
            (DebugView::Biomes | DebugView::Levels | DebugView::Wireframe, _) | (_, None) => {}
        }
    }
    if let Some(frozen) = frame.frozen_camera {
        chunks::draw_frozen_frustum(marks, frame.land, frozen, aspect);
    }
}

fn version(traffic: &Traffic) -> (&Arc<Network>, f64) {
    (traffic.network(), traffic.time_s())
}
