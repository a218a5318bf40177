//! A digital elevation model (DEM): rasters of measured heights, laid over the generated land and blended into it
//! beyond their edges.

use glam::{DVec2, IVec2};

use super::blend_mask::{BlendFalloff, BlendMask};
use super::height_raster::{HeightRaster, MipPyramid};
use crate::terrain::sampling::smoothstep;

/// The spacing of the lookup grid of longitudes and latitudes. Interpolating in it is wrong by about a decimetre.
const LOOKUP_CELL_M: f64 = 2500.0;
const LOOKUP_CELLS_EACH_WAY: i32 = 80;
/// The blend into generated land, which is long enough for a range at the DEM's edge to come down as a hillside.
const FALLOFF_INTO_GENERATED_LAND: BlendFalloff = BlendFalloff { finest_cell_m: 400.0, margin_m: 0.0, blend_m: 6000.0 };
/// A finer raster blends into the coarser raster beneath it over this many of the coarser raster's cells.
const COARSER_BLEND_CELLS: f64 = 2.0;

/// A DEM has sea if more than this share of a raster's heights are exactly zero.
const MIN_SEA_SHARE: f64 = 0.01;
/// A smaller area below zero that touches the sea is taken for noise in the measurements, and not for land.
const MIN_POLDER_M2: f64 = 250_000.0;

/// Heights on a grid of longitude and latitude.
#[derive(Clone, Debug)]
pub(crate) struct GeoRaster {
    /// The longitude and latitude of the south-western sample.
    pub first_deg: DVec2,
    pub step_deg: DVec2,
    pub raster: HeightRaster,
}

#[derive(Debug)]
struct DemLayer {
    first_deg: DVec2,
    step_deg: DVec2,
    cell_m: DVec2,
    heights: MipPyramid,
    /// The share of the generated land that shows through this layer, by position in metres from the layer's first
    /// sample.
    generated_mask: BlendMask,
    /// The share of a coarser layer that shows through this layer, and the length of that blend in metres.
    coarser_mask: Option<(BlendMask, f64)>,
}

impl DemLayer {
    /// The position of a longitude and latitude in the layer's raster, in cells.
    fn cells_from_degrees(&self, degrees: DVec2) -> DVec2 {
        (degrees - self.first_deg) / self.step_deg
    }

    fn generated_share(&self, degrees: DVec2) -> f64 {
        self.generated_mask.weight_at(self.cells_from_degrees(degrees) * self.cell_m)
    }
}

/// The measured heights under a map, from any number of rasters of any resolution.
#[derive(Debug)]
pub(crate) struct Dem {
    /// The longitude and latitude at each node of a coarse grid around the world's origin.
    degrees_lookup: Vec<DVec2>,
    /// The rasters, from the coarsest to the finest.
    layers: Vec<DemLayer>,
    /// The height by which the generated land is raised, to meet the DEM's edge.
    datum_m: f64,
    pub(in crate::terrain) has_sea: bool,
}

impl Dem {
    /// Stacks rasters so that the finest wins where they overlap. `degrees_at` gives the longitude and latitude of a
    /// world position.
    pub(crate) fn new(mut rasters: Vec<GeoRaster>, degrees_at: impl Fn(DVec2) -> DVec2) -> Self {
        let side = IVec2::splat(2 * LOOKUP_CELLS_EACH_WAY + 1);
        let degrees_lookup =
            HeightRaster::cells(side).map(|cell| degrees_at((cell - LOOKUP_CELLS_EACH_WAY).as_dvec2() * LOOKUP_CELL_M));
        let deg_per_m = degrees_at(DVec2::ONE) - degrees_at(DVec2::ZERO);
        let mut dem =
            Self { degrees_lookup: degrees_lookup.collect(), layers: Vec::new(), datum_m: 0.0, has_sea: false };
        rasters.sort_by(|a, b| b.step_deg.y.total_cmp(&a.step_deg.y));
        for GeoRaster { first_deg, step_deg, mut raster } in rasters {
            let cell_m = step_deg / deg_per_m;
            let known = known_points(&raster, cell_m);
            let Some(generated_mask) = BlendMask::around(&known, FALLOFF_INTO_GENERATED_LAND) else { continue };
            let coarser_mask = dem.layers.last().and_then(|coarser| {
                let blend_m = COARSER_BLEND_CELLS * coarser.cell_m.max_element();
                let falloff = BlendFalloff { finest_cell_m: cell_m.max_element(), margin_m: 0.0, blend_m };
                Some((BlendMask::around(&known, falloff)?, blend_m))
            });
            let zeros = raster.heights_m.iter().filter(|&&height| height == 0.0).count();
            if zeros as f64 > MIN_SEA_SHARE * raster.heights_m.len() as f64 {
                dem.has_sea = true;
                raster.level_hollows_by_the_sea((MIN_POLDER_M2 / cell_m.element_product()) as usize);
            }
            if dem.layers.is_empty() {
                dem.datum_m = edge_valley_height_m(&raster);
            }
            dem.layers.push(DemLayer {
                first_deg,
                step_deg,
                cell_m,
                heights: MipPyramid::new(raster),
                generated_mask,
                coarser_mask,
            });
        }
        dem
    }

    /// The DEM's part of the height at a point, and the share of the generated land's height that must be added to it.
    pub(in crate::terrain) fn height_and_share(&self, point: DVec2, spacing_m: f64) -> (f64, f64) {
        let (degrees, mut height_m, mut share) = (self.degrees_at(point), 0.0, 1.0);
        for (index, layer) in self.layers.iter().enumerate().rev() {
            let (at, mut beneath) = (layer.cells_from_degrees(degrees), layer.generated_share(degrees));
            if let Some((edge, blend_m)) = &layer.coarser_mask {
                // Heights extrapolated beyond this raster's edge must not hide what a coarser raster has measured.
                let outside_m = (layer.heights.offset_outside(at) * layer.cell_m).length();
                let beyond = edge.weight_at(at * layer.cell_m).max(smoothstep(0.0, *blend_m, outside_m));
                let unmeasured = self.layers[..index].iter().map(|coarser| coarser.generated_share(degrees));
                beneath = beneath.max(beyond * (1.0 - unmeasured.product::<f64>()));
            }
            if beneath < 1.0 {
                // Interpolation overshoots at the foot of a cliff, and would put the shore under the sea.
                let lowest_m = if self.has_sea { layer.heights.lowest_near_m(at).min(0.0) } else { f64::MIN };
                height_m +=
                    share * (1.0 - beneath) * layer.heights.height_m(at, spacing_m / layer.cell_m.y).max(lowest_m);
                share *= beneath;
            }
            if share == 0.0 {
                return (height_m, 0.0);
            }
        }
        (height_m + share * self.datum_m, share)
    }

    /// Whether land that was measured at about zero is the sea. Land that lies lower is dry.
    pub(in crate::terrain) fn may_be_sea(&self, point: DVec2, spacing_m: f64) -> bool {
        self.has_sea && self.height_and_share(point, spacing_m).0 >= 0.0
    }

    /// The approximate height of the late-summer snow line at the map's latitude.
    pub(in crate::terrain) fn snow_line_m(&self) -> f64 {
        (5900.0 - 63.0 * self.degrees_at(DVec2::ZERO).y.abs()).clamp(700.0, 5000.0)
    }

    fn degrees_at(&self, point: DVec2) -> DVec2 {
        let last = 2 * LOOKUP_CELLS_EACH_WAY as usize;
        let at = point / LOOKUP_CELL_M + f64::from(LOOKUP_CELLS_EACH_WAY);
        let at = at.clamp(DVec2::splat(-(last as f64)), DVec2::splat(2.0 * last as f64));
        let cell = at.floor().clamp(DVec2::ZERO, DVec2::splat(last as f64 - 1.0));
        let (first, part) = (cell.y as usize * (last + 1) + cell.x as usize, at - cell);
        let [south, north] =
            [first, first + last + 1].map(|at| self.degrees_lookup[at].lerp(self.degrees_lookup[at + 1], part.x));
        south.lerp(north, part.y)
    }
}

/// The positions of a subset of the known samples, in metres from the first sample, which is enough to show their
/// extent.
fn known_points(raster: &HeightRaster, cell_m: DVec2) -> Vec<DVec2> {
    let stride = (raster.size.max_element() / 300).max(1);
    let cells = HeightRaster::cells(raster.size / stride + 1).map(|cell| (cell * stride).min(raster.size - 1));
    cells.filter(|&cell| !raster.get(cell).is_nan()).map(|cell| cell.as_dvec2() * cell_m).collect()
}

/// The lower quartile of the first and last known heights of the rows: the height of the valleys at the raster's edge.
fn edge_valley_height_m(raster: &HeightRaster) -> f64 {
    let ends = raster.heights_m.chunks(raster.size.x as usize).flat_map(|row| {
        let mut known = row.iter().copied().filter(|height| !height.is_nan());
        [known.next(), known.next_back()]
    });
    let mut heights: Vec<f32> = ends.flatten().collect();
    heights.sort_by(f32::total_cmp);
    heights.get(heights.len() / 4).map_or(0.0, |&height| f64::from(height.max(0.0)))
}

#[cfg(test)]
impl Dem {
    /// A DEM that samples a function of world position over a square around the origin.
    pub(crate) fn from_fn(height_m: impl Fn(DVec2) -> f64, cell_m: f64, cells_each_way: i32) -> Self {
        Self::new(vec![tests::geo_raster(height_m, cell_m, cells_each_way)], |point| point * tests::DEG_PER_M)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::terrain::height_field::HeightField;
    use crate::terrain::settings::TerrainSettings;

    pub(super) const DEG_PER_M: f64 = 1e-5;

    pub(super) fn geo_raster(height_m: impl Fn(DVec2) -> f64, cell_m: f64, cells_each_way: i32) -> GeoRaster {
        let size = IVec2::splat(2 * cells_each_way + 1);
        let heights_m =
            HeightRaster::cells(size).map(|cell| height_m((cell - cells_each_way).as_dvec2() * cell_m) as f32);
        let step_deg = DVec2::splat(cell_m * DEG_PER_M);
        let raster = HeightRaster { size, heights_m: heights_m.collect() };
        GeoRaster { first_deg: step_deg * -f64::from(cells_each_way), step_deg, raster }
    }

    #[test]
    fn dem_heights_hold_to_the_edge_and_join_generated_land_without_a_cliff() {
        let incline = |at: DVec2| 1500.0 + at.y * 0.1;
        let generated = HeightField::new(&TerrainSettings { height_m: 40.0, ..TerrainSettings::default() });
        let field = generated.clone().with_dem(Some(Arc::new(Dem::from_fn(incline, 90.0, 50))));
        for at in [DVec2::ZERO, DVec2::new(4490.0, 3000.0), DVec2::new(-1234.5, -4400.0)] {
            assert!((field.height(at, 1.0) - incline(at)).abs() < 0.01, "at {at}");
        }
        let north: Vec<f64> = (0..3000).map(|i| field.height(DVec2::Y * 5.0 * f64::from(i), 1.0)).collect();
        assert!(north.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 5.0 * 0.5));
        // The generated land is raised by 1,275 m, which is the lower quartile of the heights on the incline's edge.
        let far = DVec2::new(300.0, 15_000.0);
        assert!((field.height(far, 1.0) - generated.without_sea().height(far, 1.0) - 1275.0).abs() < 10.0);
    }

    #[test]
    fn a_fine_raster_wins_over_a_coarse_one_in_either_order() {
        let rasters = [geo_raster(|_| 110.0, 2.0, 100), geo_raster(|_| 100.0, 90.0, 30)];
        for order in [[0, 1], [1, 0]] {
            let dem = Dem::new(order.map(|index| rasters[index].clone()).into(), |point| point * DEG_PER_M);
            let [inside, outside] = [150.0, 600.0].map(|east_m| dem.height_and_share(DVec2::X * east_m, 1.0).0);
            assert!((inside - 110.0).abs() < 1e-6 && (outside - 100.0).abs() < 1e-6, "{inside} {outside}");
        }
    }

    #[test]
    fn a_raster_twenty_thousand_times_finer_than_the_one_beneath_blends_into_it() {
        let rasters = vec![geo_raster(|_| 110.0, 0.125, 100), geo_raster(|_| 100.0, 2500.0, 10)];
        let dem = Dem::new(rasters, |point| point * DEG_PER_M);
        let heights_m = [5.0, 2500.0, 6000.0].map(|east_m| dem.height_and_share(DVec2::X * east_m, 1.0).0);
        assert_eq!(heights_m.map(f64::round), [110.0, 105.0, 100.0]);
    }
}
