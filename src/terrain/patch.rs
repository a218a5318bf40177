//! A square of ground sampled once, for those who ask about thousands of points in it.

use glam::{DVec2, IVec2};

use super::grid::Grid;
use super::landcover::{COVER_SIDE, CoverTexel};
use super::{Bore, CHUNK_QUADS, ChunkKey, Ground};

/// It agrees with the chunk of the same key.
pub(crate) struct Patch {
    key: ChunkKey,
    /// With a border of one sample.
    heights_m: Vec<f64>,
    cover: Option<Vec<CoverTexel>>,
    by_road: Vec<bool>,
    bores: Vec<Bore>,
}

impl Patch {
    /// `verge_m` is how far from a carriageway [`Self::is_by_road`] holds, at least.
    pub(crate) fn sample(ground: &Ground, key: ChunkKey, verge_m: f64) -> Self {
        let heights_m = ground.heights(&key.bordered_grid(CHUNK_QUADS));
        let texels = Grid { first: key.origin(), spacing_m: key.spacing_m() / 2.0, side: COVER_SIDE };
        let mut by_road = vec![false; texels.len()];
        ground.for_samples_by_roads(&texels, verge_m + texels.spacing_m * 0.71, |index, _| by_road[index] = true);
        let bores = ground.bores(texels.first - verge_m, texels.last() + verge_m);
        Self { key, bores, cover: ground.cover_picture(key, &heights_m), heights_m, by_road }
    }

    /// The height at a point within it, and the rise over run there.
    pub(crate) fn height_and_slope(&self, point: DVec2) -> (f64, f64) {
        let at = (point - self.key.origin()) / self.key.spacing_m() + 1.0;
        let first = at.y as usize * (CHUNK_QUADS + 3) + at.x as usize;
        let [sw, se, nw, ne] = [0, 1, CHUNK_QUADS + 3, CHUNK_QUADS + 4].map(|step| self.heights_m[first + step]);
        let (south, north) = (sw + (se - sw) * at.x.fract(), nw + (ne - nw) * at.x.fract());
        let rise = DVec2::new((se + ne - sw - nw) / 2.0, north - south);
        (south + (north - south) * at.y.fract(), rise.length() / self.key.spacing_m())
    }

    pub(crate) fn cover(&self, point: DVec2) -> CoverTexel {
        self.cover.as_ref().map_or(CoverTexel::default(), |cover| cover[self.texel(point)])
    }

    pub(crate) fn is_by_road(&self, point: DVec2) -> bool {
        self.by_road[self.texel(point)]
    }

    /// Whether a tunnel lies so little below a point that roots would come through its roof.
    pub(crate) fn is_over_tunnel(&self, point: DVec2, height_m: f64) -> bool {
        const SOIL_M: f64 = 4.0;
        const BESIDE_M: f64 = 3.0;
        let mut floors = self.bores.iter().filter_map(|bore| bore.floor_m(point, BESIDE_M));
        floors.any(|floor_m| height_m < floor_m + Bore::HEIGHT_M + SOIL_M)
    }

    fn texel(&self, point: DVec2) -> usize {
        let at = ((point - self.key.origin()) / self.key.spacing_m() * 2.0).round().as_ivec2();
        at.dot(IVec2::new(1, COVER_SIDE as i32)) as usize
    }
}
