//! Cuts a map's footways where they meet, so that each piece runs from one fork or end to the next.

use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;

use super::coordinates::FixedLonLat;
use super::way_geometry::WayGeometry;
use crate::scenery::mapped::MappedFootway;

/// Each line comes with its width in metres.
pub(super) fn cut_where_they_meet(lines: &[(Vec<FixedLonLat>, f32)], geometry: &WayGeometry) -> Vec<MappedFootway> {
    let mut uses = FxHashMap::<IVec2, u32>::default();
    lines.iter().flat_map(|(line, _)| line).for_each(|node| *uses.entry(node.0).or_default() += 1);
    let mut pieces = Vec::new();
    for (line, width_m) in lines {
        let mut first = 0;
        for last in 1..line.len() {
            // A ring is cut halfway round too, since a piece must not end where it starts.
            let halves_ring = line.first() == line.last() && last == line.len() / 2;
            if last + 1 == line.len() || uses[&line[last].0] > 1 || halves_ring {
                let mut points: Vec<DVec2> = line[first..=last].iter().map(|&node| geometry.project(node)).collect();
                points.dedup();
                let is_loose = [first, last].map(|end| uses[&line[end].0] == 1 && (end == 0 || end + 1 == line.len()));
                pieces.extend((points.len() > 1).then_some(MappedFootway { points, width_m: *width_m, is_loose }));
                first = last;
            }
        }
    }
    pieces
}
