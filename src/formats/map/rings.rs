//! Joins the pieces of a boundary into lines and rings, and rings into outlines with holes.

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::coordinates::FixedLonLat;
use crate::geom::{encloses, ring_edges, signed_area_m2};
use crate::scenery::mapped::MappedPolygon;

/// The greatest length of straight lines that may be added to close a clipped boundary, as a fraction of its known
/// length. A river with both banks passes. A single bank, which does not say where the water is, fails.
const MAX_GUESSED_FRACTION: f64 = 0.6;
/// The greatest number of open pieces that are linked into rings, since linking takes quadratic time.
const MAX_OPEN_PIECES: usize = 200;
const MIN_RING_AREA_M2: f64 = 0.1;

/// Joins the pieces that share an end point into longer lines. A piece has two points or more, and keeps its direction
/// unless `reversible`.
pub(super) fn join_pieces(mut pieces: Vec<Vec<FixedLonLat>>, reversible: bool) -> Vec<Vec<FixedLonLat>> {
    let is_closed = |line: &[FixedLonLat]| line.first() == line.last();
    if pieces.len() < 2 {
        return pieces;
    }
    let mut by_end: FxHashMap<FixedLonLat, Vec<usize>> = FxHashMap::default();
    for (index, piece) in pieces.iter().enumerate().filter(|(_, piece)| !is_closed(piece)) {
        [piece[0], piece[piece.len() - 1]].into_iter().for_each(|end| by_end.entry(end).or_default().push(index));
    }
    let mut lines = Vec::new();
    for index in 0..pieces.len() {
        let mut line = std::mem::take(&mut pieces[index]);
        // The line grows first at its end, and is then reversed to grow at its start.
        for backward in [false, true] {
            while let Some(&end) = line.last().filter(|_| !is_closed(&line)) {
                let fits = |piece: &[FixedLonLat]| match backward {
                    _ if reversible => !piece.is_empty(),
                    true => piece.last() == Some(&end),
                    false => piece.first() == Some(&end),
                };
                let Some(&next) = by_end[&end].iter().find(|&&next| fits(&pieces[next])) else { break };
                let mut piece = std::mem::take(&mut pieces[next]);
                if piece[0] != end {
                    piece.reverse();
                }
                line.extend(&piece[1..]);
            }
            line.reverse();
        }
        lines.extend((!line.is_empty()).then_some(line));
    }
    lines
}

/// Makes rings from lines. A closed line is a ring already. Open lines are linked, each end to the nearest other end,
/// and the ring is dropped if too much of it was guessed, unless `always_close`.
pub(super) fn close_rings(lines: Vec<Vec<DVec2>>, always_close: bool) -> Vec<Vec<DVec2>> {
    let (mut rings, mut open): (Vec<_>, Vec<_>) = lines.into_iter().partition(|line| line.first() == line.last());
    rings.iter_mut().for_each(|ring| ring.truncate(ring.len() - 1));
    if open.len() > MAX_OPEN_PIECES {
        open.clear();
    }
    while let Some(mut ring) = open.pop() {
        let mut guessed_m = 0.0;
        loop {
            let end = ring[ring.len() - 1];
            let ends = open.iter().enumerate().flat_map(|(index, line)| {
                [(line[0], false), (line[line.len() - 1], true)].map(|(other, last)| (end.distance(other), index, last))
            });
            let closing_m = end.distance(ring[0]);
            let nearest = ends.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|&(gap_m, ..)| gap_m < closing_m);
            guessed_m += nearest.map_or(closing_m, |(gap_m, ..)| gap_m);
            let Some((_, index, reversed)) = nearest else { break };
            let mut line = open.swap_remove(index);
            if reversed {
                line.reverse();
            }
            ring.append(&mut line);
        }
        let perimeter_m: f64 = ring_edges(&ring).map(|edge| edge.length_m()).sum();
        if always_close || guessed_m < MAX_GUESSED_FRACTION * (perimeter_m - guessed_m) {
            rings.push(ring);
        }
    }
    rings
}

/// Makes outer rings counter-clockwise and holes clockwise, and gives each hole to the smallest outer ring that
/// encloses it.
pub(super) fn assemble_outlines(outer: Vec<Vec<DVec2>>, inner: Vec<Vec<DVec2>>) -> Vec<MappedPolygon> {
    let turned = |sign: f64| {
        move |mut ring: Vec<DVec2>| {
            let area_m2 = signed_area_m2(&ring);
            if area_m2 * sign < 0.0 {
                ring.reverse();
            }
            (area_m2.abs() >= MIN_RING_AREA_M2).then_some(ring)
        }
    };
    let mut outlines: Vec<MappedPolygon> =
        outer.into_iter().filter_map(turned(1.0)).map(|outer| MappedPolygon { outer, holes: Vec::new() }).collect();
    if outlines.len() > 1 {
        outlines.sort_by_cached_key(|outline| signed_area_m2(&outline.outer) as u64);
    }
    for hole in inner.into_iter().filter_map(turned(-1.0)) {
        // Two of three sample points must be inside, because a hole may touch its outer ring.
        let samples = [0, 1, 2].map(|third| hole[third * hole.len() / 3]);
        let holds = |outline: &&mut MappedPolygon| {
            samples.iter().filter(|&&point| encloses(&outline.outer, point)).count() >= 2
        };
        if let Some(outline) = outlines.iter_mut().find(holds) {
            outline.holes.push(hole);
        }
    }
    outlines
}
