//! Where there is carriageway, so that no pavement, parapet, pier or pole is built on another road.

use std::ops::Range;

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::{Piece, links};
use crate::geom::TileKey;
use crate::roads::Network;
use crate::roads::road::SAME_LEVEL_M;

const CELL_M: f64 = 12.0;
/// Nothing that belongs to a tile reaches farther beyond it than this.
const OVERHANG_M: f64 = 70.0;

struct Patch {
    outline: Vec<DVec2>,
    height_m: f64,
}

#[derive(Default)]
pub(super) struct Cover {
    patches: Vec<Patch>,
    cells: FxHashMap<I64Vec2, Vec<u32>>,
}

impl Cover {
    /// Of those pieces that anything in a tile could meet.
    pub(super) fn new<'a>(network: &Network, key: TileKey, pieces: impl Iterator<Item = &'a Piece>) -> Self {
        let mut cover = Self::default();
        for piece in pieces {
            match piece {
                Piece::Run(run) => {
                    let link = &network.links[run.link];
                    let points = run.points.clone().skip(1).map(|at| (at, link.centre.points()[at]));
                    for (at, point) in points.filter(|(_, point)| key.distance_m(point.xy()) < OVERHANG_M) {
                        let corners = [(at - 1, -1.0), (at, -1.0), (at, 1.0), (at - 1, 1.0)];
                        cover.add(corners.map(|(at, side)| links::edge(link, at, side).position).iter(), point.z);
                    }
                }
                Piece::Junction(id) => {
                    let junction = &network.junctions[*id];
                    if key.distance_m(junction.centre.xy()) < 2.0 * OVERHANG_M {
                        cover.add(junction.kerbs.iter().flatten(), junction.centre.z);
                    }
                }
            }
        }
        cover
    }

    /// Whether a carriageway lies at this point, on about its level.
    pub(super) fn is_road(&self, point: DVec3) -> bool {
        self.has_road(point.xy(), point.z - SAME_LEVEL_M..point.z + SAME_LEVEL_M)
    }

    /// Whether one lies on a lower level.
    pub(super) fn is_over_road(&self, point: DVec3) -> bool {
        self.has_road(point.xy(), f64::MIN..point.z - SAME_LEVEL_M)
    }

    fn has_road(&self, point: DVec2, heights_m: Range<f64>) -> bool {
        let mut nearby =
            self.cells.get(&cell_of(point)).into_iter().flatten().map(|&patch| &self.patches[patch as usize]);
        nearby.any(|patch| heights_m.contains(&patch.height_m) && encloses(&patch.outline, point))
    }

    fn add<'a>(&mut self, outline: impl Iterator<Item = &'a DVec3>, height_m: f64) {
        let outline: Vec<DVec2> = outline.map(|point| point.xy()).collect();
        let min = cell_of(outline.iter().copied().fold(DVec2::MAX, DVec2::min));
        let max = cell_of(outline.iter().copied().fold(DVec2::MIN, DVec2::max));
        for cell in (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| I64Vec2::new(x, y))) {
            self.cells.entry(cell).or_default().push(self.patches.len() as u32);
        }
        self.patches.push(Patch { outline, height_m });
    }
}

fn cell_of(point: DVec2) -> I64Vec2 {
    (point / CELL_M).floor().as_i64vec2()
}

/// By the parity of the edges that a ray eastward crosses.
fn encloses(outline: &[DVec2], point: DVec2) -> bool {
    let crosses = |(a, b): &(&DVec2, &DVec2)| {
        (a.y > point.y) != (b.y > point.y) && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)
    };
    outline.iter().zip(outline.iter().cycle().skip(1)).filter(crosses).count() % 2 == 1
}
