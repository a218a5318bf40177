//! A raster of heights in the coordinates of its own file, and its resampling to longitude and latitude.

use glam::{DVec2, IVec2};

use super::coordinate_system::CoordinateSystem;
use super::limits::{MAX_SAMPLES, too_many_samples};
use crate::geom::Aabb;
use crate::terrain::{GeoRaster, HeightRaster};

/// The projection is evaluated at every this many samples, and interpolated between them.
const LATTICE_SAMPLES: i32 = 16;
/// The points along each side of a box by which its outline is followed into another system.
const OUTLINE_POINTS: i32 = 9;

pub(super) struct Sheet {
    pub system: CoordinateSystem,
    /// The position of the south-western sample, and the step to the next, in the system's units.
    pub first: DVec2,
    pub step: DVec2,
    pub raster: HeightRaster,
}

impl Sheet {
    /// Whether a longitude and latitude lies on the raster, or within one cell of its edge.
    pub(super) fn covers(&self, degrees: DVec2) -> bool {
        let at = (self.system.project(degrees) - self.first) / self.step;
        at.cmpge(DVec2::NEG_ONE).all() && at.cmple(self.raster.size.as_dvec2()).all()
    }

    /// The heights on a grid of WGS 84 degrees, as fine as the sheet's own.
    pub(super) fn into_degrees(self) -> Result<GeoRaster, String> {
        if self.system.code().is_none() {
            return Ok(GeoRaster { first_deg: self.first, step_deg: self.step, raster: self.raster });
        }
        let extent = Aabb::new(self.first, self.first + self.step * (self.raster.size - 1).as_dvec2());
        let Aabb { min: first_deg, max: last_deg } = converted_box(extent, |point| self.system.unproject(point));
        let cells_at = |degrees: DVec2| (self.system.project(degrees) - self.first) / self.step;
        let (middle_deg, probe_deg) = (first_deg.midpoint(last_deg), 1e-4);
        let cells_per_probe = |axis: DVec2| cells_at(middle_deg + axis * probe_deg).distance(cells_at(middle_deg));
        let step_deg = probe_deg / DVec2::new(cells_per_probe(DVec2::X), cells_per_probe(DVec2::Y));
        let size = ((last_deg - first_deg) / step_deg).ceil() + 1.0;
        if !size.cmpge(DVec2::ONE).all() {
            return Err("its coordinates lie outside its own coordinate system".into());
        }
        if size.element_product() > MAX_SAMPLES as f64 {
            return Err(too_many_samples());
        }
        let (size, lattice_size) = (size.as_ivec2(), size.as_ivec2() / LATTICE_SAMPLES + 2);
        let lattice: Vec<DVec2> = HeightRaster::cells(lattice_size)
            .map(|node| cells_at(first_deg + (node * LATTICE_SAMPLES).as_dvec2() * step_deg))
            .collect();
        let height_m = |cell: IVec2| {
            let (node, part) =
                (cell / LATTICE_SAMPLES, (cell % LATTICE_SAMPLES).as_dvec2() / f64::from(LATTICE_SAMPLES));
            let [south, north] = [node.y, node.y + 1]
                .map(|row| (row * lattice_size.x + node.x) as usize)
                .map(|at| lattice[at].lerp(lattice[at + 1], part.x));
            self.bilinear_m(south.lerp(north, part.y))
        };
        Ok(GeoRaster {
            first_deg,
            step_deg,
            raster: HeightRaster { size, heights_m: HeightRaster::cells(size).map(height_m).collect() },
        })
    }

    /// The height between samples. It is void beyond the raster, or beside a void.
    fn bilinear_m(&self, at: DVec2) -> f32 {
        if !(at.cmpge(DVec2::ZERO).all() && at.cmple((self.raster.size - 1).as_dvec2()).all()) {
            return f32::NAN;
        }
        let (cell, part) = (at.as_ivec2(), at.fract().as_vec2());
        let between = |from: f32, to: f32, share: f32| from + (to - from) * share;
        let [south, north] = [cell, cell + IVec2::Y]
            .map(|west| between(self.raster.get(west), self.raster.get(west + IVec2::X), part.x));
        between(south, north, part.y)
    }
}

/// The box round what `convert` makes of a box. Points that it cannot convert are left out.
pub(super) fn converted_box(area: Aabb, convert: impl Fn(DVec2) -> DVec2) -> Aabb {
    let points = HeightRaster::cells(IVec2::splat(OUTLINE_POINTS))
        .map(|cell| convert(area.min + area.size() * cell.as_dvec2() / f64::from(OUTLINE_POINTS - 1)));
    Aabb::from_points(points.filter(|point| point.is_finite()))
}
