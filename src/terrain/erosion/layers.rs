//! The eroded land as a stack of endless rasters, each twice as fine as the last, computed in cached tiles.
//!
//! A tile is simulated with a margin, from coarser layers alone, and neighbouring tiles are blended where they overlap.
//! So the result is seamless, and does not depend on which tiles were computed first or have been evicted since.

use std::convert::Infallible;
use std::sync::Arc;

use glam::{DVec2, I64Vec2, Vec2, Vec4};
use quick_cache::sync::Cache;

use super::landforms::{Landforms, MAX_GRID_WARP_M};
use super::mountain_ranges::erode_ranges;
use super::weathering::{ErosionNoise, ErosionTile};
use crate::geom::cells_between;
use crate::terrain::climate::ClimateField;
use crate::terrain::hydrology::{DRAINAGE_CELL_M, DrainageTile, WaterBodies};
use crate::terrain::noise::{NoiseStream, OctaveShape, OctaveSum, PerlinLattice, SampleBlocks};
use crate::terrain::sampling::{RasterSpan, RasterWindow, SampleGrid, Spline, TILE_CELLS, smoothstep_f32};
use crate::terrain::settings::TerrainSettings;

const RANGES_CELL_M: f64 = 512.0;
pub(super) const FINEST_LAYER_CELL_M: f64 = 8.0;
/// The cell sizes of the layers on which dry country wears into terraces.
const TERRACED_CELL_SIZES_M: [f64; 2] = [64.0, 32.0];
/// The erosion tiles that are cached, which take about 40 MB. Flight needs under half of them at a time.
const TILE_CACHE_CAPACITY: usize = 448;
/// The drainage tiles that are cached, which take about 20 MB. Flight needs under half of them at a time.
const DRAINAGE_CACHE_CAPACITY: usize = 96;

/// What a query does when it needs a tile that is not cached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FetchMode {
    /// The query computes the tile, or waits for the thread that is computing it. That takes milliseconds.
    Blocking,
    /// The query returns `None` at once, so the main thread never stalls.
    CachedOnly,
}

#[derive(Debug)]
pub(crate) struct ErosionLayers {
    pub landforms: Landforms,
    climate: ClimateField,
    seed: u64,
    erosion: f32,
    /// The erosion tiles, keyed by their cell size in metres and their tile coordinates.
    tiles: Cache<(u32, I64Vec2), Arc<RasterWindow>>,
    drainages: Cache<I64Vec2, Arc<DrainageTile>>,
}

impl ErosionLayers {
    pub(crate) fn new(settings: &TerrainSettings, has_sea: bool) -> Self {
        Self {
            landforms: Landforms::new(settings.seed, settings.height_m, has_sea),
            climate: ClimateField::new(settings.seed, has_sea),
            seed: settings.seed,
            erosion: settings.erosion as f32,
            tiles: Cache::new(TILE_CACHE_CAPACITY),
            drainages: Cache::new(DRAINAGE_CACHE_CAPACITY),
        }
    }

    /// The nodes of one layer, summed from the overlapping tiles. Each node holds height, damp, scree and roughness.
    pub(super) fn window(&self, span: RasterSpan, fetch_mode: FetchMode) -> Option<RasterWindow> {
        let (_, blend) = margin_and_blend_cells(span.cell_m);
        let [first, last] =
            [span.first - blend, span.last() + blend].map(|node| node.div_euclid(I64Vec2::splat(TILE_CELLS)));
        let mut nodes = vec![Vec4::ZERO; span.side * span.side];
        for coords in cells_between(first, last) {
            let tile = fetch(&self.tiles, (span.cell_m as u32, coords), fetch_mode, || {
                self.compute_tile(span.cell_m, coords)
            })?;
            let (from, to) = (span.first.max(tile.span.first), span.last().min(tile.span.last()));
            let count = (to.x - from.x + 1) as usize;
            for start in (from.y..=to.y).map(|y| from.with_y(y)) {
                let shares = &tile.nodes[tile.span.index(start)..][..count];
                nodes[span.index(start)..][..count].iter_mut().zip(shares).for_each(|(sum, share)| *sum += share);
            }
        }
        Some(RasterWindow { span, nodes })
    }

    pub(super) fn sea_only(&self) -> WaterBodies {
        WaterBodies {
            sea_level_m: self.landforms.sea_level_m() as f32,
            first: I64Vec2::ZERO,
            columns: 0,
            tiles: Vec::new(),
        }
    }

    pub(super) fn water_bodies(&self, grid: &SampleGrid, fetch_mode: FetchMode) -> Option<WaterBodies> {
        let [first, last] = WaterBodies::tile_range(grid);
        let tiles =
            cells_between(first, last).map(|coords| self.drainage(coords, fetch_mode)).collect::<Option<_>>()?;
        Some(WaterBodies { first, columns: (last.x - first.x + 1) as usize, tiles, ..self.sea_only() })
    }

    pub(crate) fn drainage(&self, coords: I64Vec2, fetch_mode: FetchMode) -> Option<Arc<DrainageTile>> {
        fetch(&self.drainages, coords, fetch_mode, || {
            let meanders =
                PerlinLattice::for_cell_sizes(self.seed, NoiseStream::Meanders, [430.0, 430.0, 140.0, 140.0]);
            let span = DrainageTile::span(coords);
            DrainageTile::new(
                &self.blocking_window(span),
                self.sea_only().sea_level_m,
                &self.climate.aridities(&span.grid()),
                &meanders,
            )
        })
    }

    pub(super) fn blocking_window(&self, span: RasterSpan) -> RasterWindow {
        self.window(span, FetchMode::Blocking).unwrap_or_else(|| unreachable!("a missing tile is made"))
    }

    /// Simulates one tile. Its nodes are multiplied by the tile's blend weights, so overlapping tiles can simply be
    /// summed.
    fn compute_tile(&self, cell_m: f64, coords: I64Vec2) -> RasterWindow {
        let (margin, blend) = margin_and_blend_cells(cell_m);
        let padded =
            |by: i64| RasterSpan { first: coords * TILE_CELLS - by, side: (TILE_CELLS + 2 * by) as usize, cell_m };
        let (simulated, kept) = (padded(margin), padded(blend));
        let nodes = match cell_m {
            RANGES_CELL_M => {
                let heights_m = erode_ranges(&self.landforms, simulated, self.erosion);
                heights_m.into_iter().map(|height_m| Vec4::X * height_m).collect()
            }
            DRAINAGE_CELL_M => self.drainage_layer_nodes(simulated),
            _ => self.refined_layer_nodes(simulated),
        };
        let share = |at: i64| smoothstep_f32(-0.5, 2.0 * blend as f32 - 0.5, at.min(kept.side as i64 - 1 - at) as f32);
        let weighted = |node: I64Vec2| {
            nodes[simulated.index(node)] * (share(node.x - kept.first.x) * share(node.y - kept.first.y))
        };
        RasterWindow { span: kept, nodes: cells_between(kept.first, kept.last()).map(weighted).collect() }
    }

    /// Simulates a tile of the 256 m layer, on which rivers and lakes are found.
    fn drainage_layer_nodes(&self, span: RasterSpan) -> Vec<Vec4> {
        let grid = span.grid();
        let ranges = self.blocking_window(RasterSpan::around(
            &widened(&grid, (MAX_GRID_WARP_M / span.cell_m).ceil() as usize),
            RANGES_CELL_M,
        ));
        let heights_m = grid
            .points()
            .map(|point| ranges.at(self.landforms.warp_to_erosion_grid(point), Spline::CatmullRom).x)
            .collect();
        let mut tile = ErosionTile { span, heights_m, damp: vec![0.0; grid.len()], scree: vec![0.0; grid.len()] };
        let (sea, scale) = (self.sea_only(), self.landforms.scale as f32);
        let protection = sea.carve_valleys(&grid, &mut tile.heights_m);
        tile.erode(&self.erosion_noise(span), &protection, self.erosion);
        tile.fill_shallow_hollows(sea.sea_level_m, scale);
        for (height_m, point) in tile.heights_m.iter_mut().zip(grid.points()) {
            // Glacial hollows fade out toward the coast, where a hollow would only make a round bay.
            let inland = smoothstep_f32(15.0, 130.0, (*height_m - sea.sea_level_m) / scale);
            *height_m -= self.landforms.glacial_hollow_m(point) as f32 * inland;
        }
        tile.to_nodes(&protection)
    }

    /// Simulates a tile of a fine layer. The next coarser layer is read through a warp, so that no gully or crest
    /// follows the grid for long.
    fn refined_layer_nodes(&self, span: RasterSpan) -> Vec<Vec4> {
        const WARP_CELLS: f64 = 1.05;
        let grid = span.grid();
        let noise = self.erosion_noise(span);
        let coarser =
            self.blocking_window(RasterSpan::around(&widened(&grid, WARP_CELLS.ceil() as usize), 2.0 * span.cell_m));
        let warped = |(point, warp): (DVec2, &Vec2)| {
            coarser.at(point + warp.as_dvec2() * WARP_CELLS * span.cell_m, Spline::CatmullRom)
        };
        let nodes: Vec<Vec4> = grid.points().zip(&noise.warps).map(warped).collect();
        let [heights_m, damp, scree] = [0, 1, 2].map(|channel| nodes.iter().map(|node| node[channel]).collect());
        let mut tile = ErosionTile { span, heights_m, damp, scree };
        let waters = self.water_bodies(&grid, FetchMode::Blocking).unwrap_or_else(|| self.sea_only());
        let protection = waters.carve_valleys(&grid, &mut tile.heights_m);
        if TERRACED_CELL_SIZES_M.contains(&span.cell_m) {
            tile.terrace(&self.climate.aridities(&grid), &protection, self.erosion);
        }
        tile.erode(&noise, &protection, self.erosion);
        tile.to_nodes(&protection)
    }

    fn erosion_noise(&self, span: RasterSpan) -> ErosionNoise {
        let lattices = PerlinLattice::for_cell_sizes(
            self.seed ^ span.cell_m as u64,
            NoiseStream::Erosion,
            [2.7, 9.3, 7.7, 7.7].map(|cells| cells * span.cell_m),
        );
        let blocks = SampleBlocks::new(&span.grid());
        let [bumps, hardness, east, north] =
            lattices.map(|lattice| OctaveSum::new([lattice], [1.0], OctaveShape::Plain).plane(&blocks));
        let warps = east.into_iter().zip(north).map(|warp| Vec2::from(warp).clamp(Vec2::NEG_ONE, Vec2::ONE)).collect();
        ErosionNoise { bumps, hardness, warps }
    }
}

fn widened(grid: &SampleGrid, by: usize) -> SampleGrid {
    SampleGrid { first: grid.first - by as f64 * grid.spacing_m, side: grid.side + 2 * by, ..*grid }
}

/// The margin that is simulated around a layer's tiles, and the width over which neighbouring tiles are blended.
fn margin_and_blend_cells(cell_m: f64) -> (i64, i64) {
    match cell_m {
        RANGES_CELL_M => (28, 12),
        DRAINAGE_CELL_M => (20, 8),
        _ => (12, 4),
    }
}

/// Gets a tile from a cache, or computes it if `fetch_mode` allows. A thread that needs a tile which another thread is
/// computing waits for it. Tiles depend only on coarser tiles, so threads cannot deadlock.
fn fetch<K: Clone + Eq + std::hash::Hash, V>(
    cache: &Cache<K, Arc<V>>,
    key: K,
    fetch_mode: FetchMode,
    make: impl FnOnce() -> V,
) -> Option<Arc<V>> {
    match fetch_mode {
        FetchMode::Blocking => cache.get_or_insert_with(&key, || Ok::<_, Infallible>(Arc::new(make()))).ok(),
        FetchMode::CachedOnly => cache.get(&key),
    }
}
