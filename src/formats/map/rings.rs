//! Joins the pieces of a boundary into lines and rings, and rings into outlines with holes.

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::coordinates::FixedLonLat;
use crate::geom::{encloses, ring_edges, signed_area_m2};
use crate::scenery::mapped::Outline;

/// A clipped boundary is closed with straight lines only if they come to less than this share of what is known of it.
/// Both banks of a river pass; one bank alone, which does not say where the water is, does not.
const MAX_GUESSED_FRACTION: f64 = 0.6;
/// Closing takes quadratic time, and a boundary in more pieces than this is beyond guessing.
const MAX_OPEN_PIECES: usize = 200;
const MIN_RING_AREA_M2: f64 = 0.1;

/// Joins pieces, of two places or more, that share an end. Unless `reversible`, each keeps its direction.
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
        // Grows at its end, and then, turned round, at its start.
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

/// Rings from closed lines as they are, and from open ones by linking each end to the nearest.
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

/// Turns each ring the right way, and gives each hole to the smallest outer ring round it.
pub(super) fn assemble_outlines(outer: Vec<Vec<DVec2>>, inner: Vec<Vec<DVec2>>) -> Vec<Outline> {
    let turned = |sign: f64| {
        move |mut ring: Vec<DVec2>| {
            let area_m2 = signed_area_m2(&ring);
            if area_m2 * sign < 0.0 {
                ring.reverse();
            }
            (area_m2.abs() >= MIN_RING_AREA_M2).then_some(ring)
        }
    };
    let mut outlines: Vec<Outline> =
        outer.into_iter().filter_map(turned(1.0)).map(|outer| Outline { outer, holes: Vec::new() }).collect();
    if outlines.len() > 1 {
        outlines.sort_by_cached_key(|outline| signed_area_m2(&outline.outer) as u64);
    }
    for hole in inner.into_iter().filter_map(turned(-1.0)) {
        // Two of three, since a hole may touch the ring round it.
        let samples = [0, 1, 2].map(|third| hole[third * hole.len() / 3]);
        let holds =
            |outline: &&mut Outline| samples.iter().filter(|&&point| encloses(&outline.outer, point)).count() >= 2;
        if let Some(outline) = outlines.iter_mut().find(holds) {
            outline.holes.push(hole);
        }
    }
    outlines
}
