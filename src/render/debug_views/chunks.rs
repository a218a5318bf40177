//! The chunk view: each chunk's outline on the terrain, coloured by level of detail, and the boxes that the nearest
//! chunks are culled by.

use super::line_builder::{LineBuilder, LineColour};
use crate::render::frame::Frame;
use crate::render::resources::ResidentChunks;
use crate::terrain::ChunkPart;

const LEVEL_COLOURS: [LineColour; 6] =
    [LineColour::RED, LineColour::AMBER, LineColour::GREEN, LineColour::BLUE, LineColour::VIOLET, LineColour::PINK];
/// An outline is inset by this fraction of the chunk's size, so that the colours of two neighbours both show.
const OUTLINE_INSET: f64 = 0.012;
/// Boxes are drawn for this many of the nearest chunks in view. More boxes would clutter it.
const MAX_BOXES: usize = 12;

pub(super) fn draw(lines: &mut LineBuilder, frame: &Frame, chunks: &ResidentChunks) {
    let boxes = frame
        .land
        .visible_chunks()
        .iter()
        .filter_map(|shown| Some((shown.key, chunks.with_parent(shown.key)?.bounds(ChunkPart::Whole))));
    let in_view: Vec<_> = boxes.filter(|&(_, bounds)| lines.is_box_visible(bounds)).collect();
    for (rank, &(key, bounds)) in in_view.iter().enumerate().rev() {
        let colour = LEVEL_COLOURS[key.level.rem_euclid(LEVEL_COLOURS.len() as i8) as usize];
        let middle = key.origin() + key.size_m() / 2.0;
        let inset = chunks.outline(key).map(|point| point.truncate().lerp(middle, 2.0 * OUTLINE_INSET).extend(point.z));
        lines.polyline(inset, 3.0, colour);
        if rank < MAX_BOXES {
            lines.cuboid(bounds, 1.5, LineColour::WHITE.with_opacity(0.35));
        }
    }
}
