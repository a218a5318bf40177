//! A smooth mask that is 0 near a set of points and 1 far from them. It blends a map's ground into the land around the
//! map.

use glam::{DVec2, IVec2};

use crate::terrain::sampling::smoothstep;

/// The falloff around a map without elevation data. The blend is long enough that a range rises out of the level ground
/// as a hillside, not a cliff.
pub(crate) const FALLOFF_AROUND_ROADS: BlendFalloff =
    BlendFalloff { finest_cell_m: 100.0, margin_m: 150.0, blend_m: 3500.0 };
/// The most cells across the points' extent or across the blend. Cells grow to keep to this, which bounds memory and
/// time.
const MAX_CELLS_ACROSS: f64 = 512.0;
/// The distance over which one cell affects the mask. The spline reads two cells each way, and a point may lie anywhere
/// in its cell.
const SPLINE_REACH_CELLS: f64 = 3.6;

#[derive(Clone, Copy)]
pub(crate) struct BlendFalloff {
    pub finest_cell_m: f64,
    /// The mask is zero to at least this distance from every point.
    pub margin_m: f64,
    /// The distance beyond the margin over which the mask rises to 1.
    pub blend_m: f64,
}

/// A coarse raster of the weight that the surrounding land gets.
#[derive(Debug)]
pub(crate) struct BlendMask {
    first: DVec2,
    cell_m: f64,
    size: IVec2,
    weights: Vec<f32>,
}

impl BlendMask {
    /// Builds the mask around `points`, or returns `None` if there are no points.
    pub(crate) fn around(points: &[DVec2], falloff: BlendFalloff) -> Option<Self> {
        let min = points.iter().copied().reduce(DVec2::min)?;
        let max = points.iter().copied().reduce(DVec2::max)?;
        let cell_m = falloff.finest_cell_m.max((max - min).max_element().max(falloff.blend_m) / MAX_CELLS_ACROSS);
        let level_m = falloff.margin_m + SPLINE_REACH_CELLS * cell_m;
        let border_m = level_m + falloff.blend_m.max(2.0 * cell_m);
        let first = min - border_m;
        let size = ((max + border_m - first) / cell_m).ceil().as_ivec2() + 1;

        let mut nearest = vec![None; size.element_product() as usize];
        for point in points {
            let cell = ((*point - first) / cell_m).round().as_ivec2();
            nearest[(cell.y * size.x + cell.x) as usize] = Some(cell);
        }
        let weights = distance_transform(nearest, size)
            .map(|cells| smoothstep(level_m, border_m, cells * cell_m) as f32)
            .collect();
        Some(Self { first, cell_m, size, weights })
    }

    /// The mask at a point: 0 near the mask's points and 1 far from them. A cubic B-spline keeps the cells from leaving
    /// creases.
    pub(crate) fn weight_at(&self, point: DVec2) -> f64 {
        let cells = (point - self.first) / self.cell_m;
        if !(cells.cmpgt(DVec2::splat(-2.0)).all() && cells.cmplt(self.size.as_dvec2() + 1.0).all()) {
            return 1.0;
        }
        let corner = cells.floor().as_ivec2() - 1;
        let [across, up] = (cells - cells.floor()).to_array().map(spline_weights);
        let mut weights = 0.0;
        for (y, up) in (corner.y..).zip(up) {
            for (x, across) in (corner.x..).zip(across) {
                let cell = IVec2::new(x, y).clamp(IVec2::ZERO, self.size - 1);
                weights += f64::from(self.weights[(cell.y * self.size.x + cell.x) as usize]) * across * up;
            }
        }
        weights
    }
}

fn spline_weights(t: f64) -> [f64; 4] {
    let outer = |t: f64| t * t * t / 6.0;
    let inner = |t: f64| (4.0 + t * t * (3.0 * t - 6.0)) / 6.0;
    [outer(1.0 - t), inner(t), inner(1.0 - t), outer(t)]
}

/// Each cell's distance, in cells, to the nearest marked cell. Two sweeps pass the nearest mark from neighbour to
/// neighbour.
fn distance_transform(mut nearest: Vec<Option<IVec2>>, size: IVec2) -> impl Iterator<Item = f64> {
    const EARLIER: [IVec2; 4] = [IVec2::new(-1, 0), IVec2::new(-1, -1), IVec2::new(0, -1), IVec2::new(1, -1)];
    let count = size.element_product();
    let cell_of = move |index: i32| IVec2::new(index % size.x, index / size.x);
    for (index, direction) in (0..count).map(|i| (i, 1)).chain((0..count).rev().map(|i| (i, -1))) {
        let cell = cell_of(index);
        let neighbour_offsets = EARLIER.iter().map(|step| cell + *step * direction);
        let marks = neighbour_offsets
            .filter(|other| other.cmpge(IVec2::ZERO).all() && other.cmplt(size).all())
            .filter_map(|other| nearest[(other.y * size.x + other.x) as usize]);
        let best = marks.chain(nearest[index as usize]).min_by_key(|mark| mark.distance_squared(cell));
        nearest[index as usize] = best;
    }
    (0..).zip(nearest).map(move |(i, mark)| mark.map_or(f64::INFINITY, |mark| (mark - cell_of(i)).as_dvec2().length()))
}
