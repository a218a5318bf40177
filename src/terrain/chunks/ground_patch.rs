//! A chunk's square of ground, sampled once for callers that query thousands of points in it, such as plant scattering.

use glam::{DVec2, IVec2};

use super::cover::{COVER_SIDE, CoverTexel, cover_grid, cover_texels};
use super::key::{BORDERED_SIDE, ChunkKey};
use crate::geom::bilinear;
use crate::terrain::biomes::{BiomeInputs, Habitat};
use crate::terrain::earthworks::TunnelBore;
use crate::terrain::ground::Ground;

/// The heights, biomes and cover of one chunk's square, which agree with the mesh of that chunk.
pub(crate) struct GroundPatch {
    key: ChunkKey,
    /// The heights of the chunk's vertices, with a border of one sample.
    heights_m: Vec<f64>,
    depths_m: Vec<f32>,
    /// The two parts of `WaterPlanes::narrow_rivers_m`, as separate planes. `None` if no river is near.
    narrow_rivers_m: Option<[Vec<f32>; 2]>,
    biomes: BiomeInputs,
    cover: Option<Vec<CoverTexel>>,
    /// For each cover texel, whether it is on or beside a road.
    by_road: Vec<bool>,
    bores: Vec<TunnelBore>,
}

impl GroundPatch {
    /// Samples the square of the chunk `key`. [`Self::is_by_road`] will hold to at least `verge_m` from a carriageway.
    pub(crate) fn sample(ground: &Ground, key: ChunkKey, verge_m: f64) -> Self {
        let land = ground.planes(&key.bordered_grid());
        let (biomes, heights_m) = (BiomeInputs::new(ground, &key.bordered_grid(), &land), land.heights_m);
        let texels = cover_grid(key);
        let mut by_road = vec![false; texels.len()];
        // A point is at most half a diagonal from its texel.
        ground.for_samples_by_roads(&texels, verge_m + texels.spacing_m * 0.71, |index, _| by_road[index] = true);
        let bores = ground.bores(texels.aabb().expanded(verge_m));
        let rivers = &land.water.narrow_rivers_m;
        let narrow_rivers_m =
            (!rivers.is_empty()).then(|| [0, 1].map(|part| rivers.iter().map(|river| river[part]).collect()));
        Self {
            key,
            bores,
            narrow_rivers_m,
            cover: cover_texels(ground, key, &heights_m),
            heights_m,
            depths_m: land.water.depths_m,
            biomes,
            by_road,
        }
    }

    /// The height at a point of the patch, and the slope there as rise over run.
    pub(crate) fn height_and_slope(&self, point: DVec2) -> (f64, f64) {
        let (corners, at) = self.surrounding_samples(point);
        let [sw, se, nw, ne] = corners.map(|index| self.heights_m[index]);
        let (south, north) = (sw + (se - sw) * at.x.fract(), nw + (ne - nw) * at.x.fract());
        let rise = DVec2::new((se + ne - sw - nw) / 2.0, north - south);
        (south + (north - south) * at.y.fract(), rise.length() / self.key.spacing_m())
    }

    /// The biomes at a point of the patch. Under a map, [`Self::cover`] gives the map's own woods and water.
    pub(crate) fn habitat(&self, point: DVec2) -> Habitat {
        let (corners, at) = self.surrounding_samples(point);
        let part = at.fract().as_vec2();
        let interpolate = |plane: &[f32]| {
            let [sw, se, nw, ne] = corners.map(|index| plane[index]);
            (sw + (se - sw) * part.x) * (1.0 - part.y) + (nw + (ne - nw) * part.x) * part.y
        };
        let mut habitat =
            self.biomes.habitat(interpolate, interpolate(&self.depths_m), self.height_and_slope(point).1 as f32);
        if let Some([aside_m, half_width_m]) =
            self.narrow_rivers_m.as_ref().map(|planes| planes.each_ref().map(|plane| interpolate(plane)))
        {
            habitat.under_water |=
                half_width_m > 0.0 && aside_m.abs() < half_width_m + 0.1 * self.key.spacing_m() as f32;
        }
        habitat
    }

    /// The depth of the water at a point of the patch, or 0 on dry land. A map's water is taken to be a metre deep.
    pub(crate) fn water_depth_m(&self, point: DVec2) -> f32 {
        let (corners, at) = self.surrounding_samples(point);
        let generated_m = bilinear(corners.map(|index| self.depths_m[index]), at.fract().as_vec2());
        generated_m.max(f32::from(self.cover(point).water) / 255.0)
    }

    pub(crate) fn cover(&self, point: DVec2) -> CoverTexel {
        self.cover.as_ref().map_or(CoverTexel::default(), |cover| cover[self.texel_index(point)])
    }

    pub(crate) fn is_by_road(&self, point: DVec2) -> bool {
        self.by_road[self.texel_index(point)]
    }

    /// Whether a tunnel lies so little below a point that roots would come through its roof.
    pub(crate) fn is_over_tunnel(&self, point: DVec2, height_m: f64) -> bool {
        const ROOT_DEPTH_M: f64 = 4.0;
        const ROOT_SPREAD_M: f64 = 3.0;
        let mut floors = self.bores.iter().filter_map(|bore| bore.floor_m(point, ROOT_SPREAD_M));
        floors.any(|floor_m| height_m < floor_m + TunnelBore::HEIGHT_M + ROOT_DEPTH_M)
    }

    /// The indices of the four samples around a point, and the point's coordinates in the bordered grid.
    fn surrounding_samples(&self, point: DVec2) -> ([usize; 4], DVec2) {
        let at = (point - self.key.origin()) / self.key.spacing_m() + 1.0;
        let first = at.y as usize * BORDERED_SIDE + at.x as usize;
        ([0, 1, BORDERED_SIDE, BORDERED_SIDE + 1].map(|step| first + step), at)
    }

    fn texel_index(&self, point: DVec2) -> usize {
        let at = ((point - self.key.origin()) / self.key.spacing_m() * 2.0).round().as_ivec2();
        at.dot(IVec2::new(1, COVER_SIDE as i32)) as usize
    }
}
