//! The eroded land as a stack of endless rasters, each twice as fine as the last, made in cached tiles.
//!
//! A tile is simulated with a margin, from coarser layers alone, and neighbours are blended where they overlap. So the
//! result is seamless, and the same whichever tiles were made first or have been forgotten since.

use std::convert::Infallible;
use std::sync::Arc;

use glam::{DVec2, I64Vec2, Vec2, Vec4};
use quick_cache::sync::Cache;

use super::drainage::{self, Drainage};
use super::landforms::{Landforms, MOST_BEND_M};
use super::waters::Waters;
use super::weathering::{Grain, Slab};
use super::{TILE_CELLS, ranges};
use crate::geom::cells_between;
use crate::terrain::TerrainSettings;
use crate::terrain::blocks::Blocks;
use crate::terrain::climate::Climate;
use crate::terrain::grid::Grid;
use crate::terrain::lattice::{Lattice, Layer};
use crate::terrain::octaves::{Fold, Octaves};
use crate::terrain::ramp::ramp;
use crate::terrain::window::{Curve, Span, Window};

const RANGES_CELL_M: f64 = 512.0;
pub(super) const FINEST_CELL_M: f64 = 8.0;
/// The layers on which dry country wears into steps.
const TERRACED_CELLS_M: [f64; 2] = [64.0, 32.0];
/// About 40 MB and 20 MB. The edge of the view in flight needs under half of them.
const TILES_KEPT: usize = 448;
const DRAINAGES_KEPT: usize = 96;

/// Whether a tile that is missing is made, which takes milliseconds, or ends the question with `None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Patience {
    Waits,
    Resident,
}

#[derive(Debug)]
pub(super) struct Layers {
    pub landforms: Landforms,
    climate: Climate,
    seed: u64,
    erosion: f32,
    /// By the size of their cells in metres, and their place.
    tiles: Cache<(u32, I64Vec2), Arc<Window>>,
    drainages: Cache<I64Vec2, Arc<Drainage>>,
}

impl Layers {
    pub(super) fn new(settings: &TerrainSettings, has_sea: bool) -> Self {
        Self {
            landforms: Landforms::new(settings.seed, settings.height_m, has_sea),
            climate: Climate::new(settings.seed, has_sea),
            seed: settings.seed,
            erosion: settings.erosion as f32,
            tiles: Cache::new(TILES_KEPT),
            drainages: Cache::new(DRAINAGES_KEPT),
        }
    }

    pub(super) fn window(&self, span: Span, patience: Patience) -> Option<Window> {
        let (_, blend) = overlap(span.cell_m);
        let [first, last] =
            [span.first - blend, span.last() + blend].map(|node| node.div_euclid(I64Vec2::splat(TILE_CELLS)));
        let mut nodes = vec![Vec4::ZERO; span.side * span.side];
        for place in cells_between(first, last) {
            let tile = fetch(&self.tiles, (span.cell_m as u32, place), patience, || self.tile(span.cell_m, place))?;
            let (from, to) = (span.first.max(tile.span.first), span.last().min(tile.span.last()));
            let count = (to.x - from.x + 1) as usize;
            for start in (from.y..=to.y).map(|y| from.with_y(y)) {
                let shares = &tile.nodes[tile.span.index(start)..][..count];
                nodes[span.index(start)..][..count].iter_mut().zip(shares).for_each(|(sum, share)| *sum += share);
            }
        }
        Some(Window { span, nodes })
    }

    pub(super) fn sea(&self) -> Waters {
        Waters { sea_level_m: self.landforms.sea_level_m() as f32, first: I64Vec2::ZERO, columns: 0, tiles: Vec::new() }
    }

    pub(super) fn waters(&self, grid: &Grid, patience: Patience) -> Option<Waters> {
        let [first, last] = Waters::tiles_round(grid);
        let tiles = cells_between(first, last).map(|place| self.drainage(place, patience)).collect::<Option<_>>()?;
        Some(Waters { first, columns: (last.x - first.x + 1) as usize, tiles, ..self.sea() })
    }

    pub(super) fn drainage(&self, place: I64Vec2, patience: Patience) -> Option<Arc<Drainage>> {
        fetch(&self.drainages, place, patience, || {
            let meanders = Lattice::set(self.seed, Layer::Meanders, [430.0, 430.0, 140.0, 140.0]);
            let span = Drainage::span(place);
            Drainage::new(&self.made(span), self.sea().sea_level_m, &self.climate.aridities(&span.grid()), &meanders)
        })
    }

    pub(super) fn made(&self, span: Span) -> Window {
        self.window(span, Patience::Waits).unwrap_or_else(|| unreachable!("a missing tile is made"))
    }

    /// Its nodes are already weighted by its share of them.
    fn tile(&self, cell_m: f64, place: I64Vec2) -> Window {
        let (margin, blend) = overlap(cell_m);
        let padded = |by: i64| Span { first: place * TILE_CELLS - by, side: (TILE_CELLS + 2 * by) as usize, cell_m };
        let (worked, kept) = (padded(margin), padded(blend));
        let nodes = match cell_m {
            RANGES_CELL_M => {
                let heights_m = ranges::heights(&self.landforms, worked, self.erosion);
                heights_m.into_iter().map(|height_m| Vec4::X * height_m).collect()
            }
            drainage::CELL_M => self.valleys(worked),
            _ => self.refined(worked),
        };
        let share = |at: i64| ramp(-0.5, 2.0 * blend as f32 - 0.5, at.min(kept.side as i64 - 1 - at) as f32);
        let weighted =
            |node: I64Vec2| nodes[worked.index(node)] * (share(node.x - kept.first.x) * share(node.y - kept.first.y));
        Window { span: kept, nodes: cells_between(kept.first, kept.last()).map(weighted).collect() }
    }

    /// The layer that rivers and lakes are found on.
    fn valleys(&self, span: Span) -> Vec<Vec4> {
        let grid = span.grid();
        let ranges =
            self.made(Span::round(&widened(&grid, (MOST_BEND_M / span.cell_m).ceil() as usize), RANGES_CELL_M));
        let heights_m = grid.points().map(|point| ranges.at(self.landforms.bent(point), Curve::Through).x).collect();
        let mut slab = Slab { span, heights_m, damp: vec![0.0; grid.len()], scree: vec![0.0; grid.len()] };
        let (sea, scale) = (self.sea(), self.landforms.scale as f32);
        let shelter = sea.hold(&grid, &mut slab.heights_m);
        slab.weather(&self.grain(span), &shelter, self.erosion);
        slab.silt_up(sea.sea_level_m, scale);
        for (height_m, point) in slab.heights_m.iter_mut().zip(grid.points()) {
            // A hollow that reached the sea would only be a round bay.
            let inland = ramp(15.0, 130.0, (*height_m - sea.sea_level_m) / scale);
            *height_m -= self.landforms.hollow_m(point) as f32 * inland;
        }
        slab.nodes(&shelter)
    }

    /// The layer above is read through a bend, so that no gully or crest keeps to the grid for long.
    fn refined(&self, span: Span) -> Vec<Vec4> {
        const BEND_CELLS: f64 = 1.05;
        let grid = span.grid();
        let grain = self.grain(span);
        let coarser = self.made(Span::round(&widened(&grid, BEND_CELLS.ceil() as usize), 2.0 * span.cell_m));
        let bent = |(point, bend): (DVec2, &Vec2)| {
            coarser.at(point + bend.as_dvec2() * BEND_CELLS * span.cell_m, Curve::Through)
        };
        let nodes: Vec<Vec4> = grid.points().zip(&grain.bends).map(bent).collect();
        let [heights_m, damp, scree] = [0, 1, 2].map(|channel| nodes.iter().map(|node| node[channel]).collect());
        let mut slab = Slab { span, heights_m, damp, scree };
        let waters = self.waters(&grid, Patience::Waits).unwrap_or_else(|| self.sea());
        let shelter = waters.hold(&grid, &mut slab.heights_m);
        if TERRACED_CELLS_M.contains(&span.cell_m) {
            slab.terrace(&self.climate.aridities(&grid), &shelter, self.erosion);
        }
        slab.weather(&grain, &shelter, self.erosion);
        slab.nodes(&shelter)
    }

    fn grain(&self, span: Span) -> Grain {
        let lattices = Lattice::set(
            self.seed ^ span.cell_m as u64,
            Layer::Grain,
            [2.7, 9.3, 7.7, 7.7].map(|cells| cells * span.cell_m),
        );
        let blocks = Blocks::new(&span.grid());
        let [bumps, hardness, east, north] =
            lattices.map(|lattice| Octaves::of([lattice], [1.0], Fold::None).plane(&blocks));
        let bends = east.into_iter().zip(north).map(|bend| Vec2::from(bend).clamp(Vec2::NEG_ONE, Vec2::ONE)).collect();
        Grain { bumps, hardness, bends }
    }
}

fn widened(grid: &Grid, by: usize) -> Grid {
    Grid { first: grid.first - by as f64 * grid.spacing_m, side: grid.side + 2 * by, ..*grid }
}

/// In cells: how far round itself a tile is simulated, and how far it is blended with its neighbours.
fn overlap(cell_m: f64) -> (i64, i64) {
    match cell_m {
        RANGES_CELL_M => (28, 12),
        drainage::CELL_M => (20, 8),
        _ => (12, 4),
    }
}

/// A thread that needs what another is making waits for it. Tiles need only coarser ones, so no two wait for each other.
fn fetch<K: Clone + Eq + std::hash::Hash, V>(
    cache: &Cache<K, Arc<V>>,
    key: K,
    patience: Patience,
    make: impl FnOnce() -> V,
) -> Option<Arc<V>> {
    match patience {
        Patience::Waits => cache.get_or_insert_with(&key, || Ok::<_, Infallible>(Arc::new(make()))).ok(),
        Patience::Resident => cache.get(&key),
    }
}
