//! A square window onto an endless raster of four channels, with bicubic interpolation between the nodes.

use glam::{DVec2, I64Vec2, Vec4};

use super::sample_grid::SampleGrid;

/// The cells along each side of the tiles that the erosion and drainage rasters are computed in.
pub(crate) const TILE_CELLS: i64 = 64;

/// The square of raster nodes that a window holds. Node (0, 0) is at the world's origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RasterSpan {
    pub first: I64Vec2,
    pub side: usize,
    pub cell_m: f64,
}

/// The values of a span's nodes, stored row by row from the south-west.
#[derive(Debug)]
pub(crate) struct RasterWindow {
    pub span: RasterSpan,
    pub nodes: Vec<Vec4>,
}

#[derive(Clone, Copy)]
pub(crate) enum Spline {
    /// A Catmull-Rom spline passes through the nodes, and so keeps crests sharp.
    CatmullRom,
    /// A B-spline has continuous curvature, so the lighting shows no trace of the cells.
    BSpline,
}

impl RasterSpan {
    /// The span of all the nodes that interpolation on a grid reads.
    pub(crate) fn around(grid: &SampleGrid, cell_m: f64) -> Self {
        let [first, last] = [grid.first, grid.last()].map(|corner| (corner / cell_m).floor().as_i64vec2());
        Self { first: first - 1, side: (last - first).max_element() as usize + 4, cell_m }
    }

    pub(crate) fn grid(&self) -> SampleGrid {
        SampleGrid { first: self.first.as_dvec2() * self.cell_m, spacing_m: self.cell_m, side: self.side }
    }

    pub(crate) fn last(&self) -> I64Vec2 {
        self.first + (self.side as i64 - 1)
    }

    pub(crate) fn node(&self, index: usize) -> I64Vec2 {
        self.first + I64Vec2::new((index % self.side) as i64, (index / self.side) as i64)
    }

    pub(crate) fn index(&self, node: I64Vec2) -> usize {
        let offset = node - self.first;
        offset.y as usize * self.side + offset.x as usize
    }
}

impl Spline {
    fn weights(self, t: f32) -> [f32; 4] {
        let [outer, inner]: [fn(f32) -> f32; 2] = match self {
            Self::CatmullRom => [|t| (t - 1.0) * t * t / 2.0, |t| ((3.0 * t - 5.0) * t * t + 2.0) / 2.0],
            Self::BSpline => [|t| t * t * t / 6.0, |t| (4.0 + t * t * (3.0 * t - 6.0)) / 6.0],
        };
        [outer(1.0 - t), inner(t), inner(1.0 - t), outer(t)]
    }
}

impl RasterWindow {
    /// Interpolates each of the four channels at every sample of a grid. A point gets the same bits from every window
    /// and grid that holds it.
    #[inline(always)]
    pub(crate) fn planes(&self, grid: &SampleGrid, spline: Spline) -> [Vec<f32>; 4] {
        let [columns, rows] = [0, 1].map(|axis| {
            let along = (0..grid.side).map(|step| grid.first[axis] + step as f64 * grid.spacing_m);
            along.map(|at_m| self.taps(axis, at_m, spline)).collect::<Vec<_>>()
        });
        let mut across = [(); 4].map(|()| vec![0.0; self.span.side * grid.side]);
        for (row, nodes) in self.nodes.chunks_exact(self.span.side).enumerate() {
            for (column, &(first, weights)) in columns.iter().enumerate() {
                let value = weighted_sum(&nodes[first..first + 4], weights);
                (0..4).for_each(|channel| across[channel][row * grid.side + column] = value[channel]);
            }
        }
        let mut planes = [(); 4].map(|()| vec![0.0; grid.len()]);
        for (plane, across) in planes.iter_mut().zip(&across) {
            for (out, &(first, [w0, w1, w2, w3])) in plane.chunks_exact_mut(grid.side).zip(&rows) {
                let line = |step: usize| &across[(first + step) * grid.side..][..out.len()];
                let [a, b, c, d] = [line(0), line(1), line(2), line(3)];
                for at in 0..out.len() {
                    out[at] = (a[at] * w0 + b[at] * w1) + (c[at] * w2 + d[at] * w3);
                }
            }
        }
        planes
    }

    pub(crate) fn at(&self, point: DVec2, spline: Spline) -> Vec4 {
        let [(column, across), (row, up)] = [0, 1].map(|axis| self.taps(axis, point[axis], spline));
        let line = |step: usize| weighted_sum(&self.nodes[(row + step) * self.span.side + column..][..4], across);
        weighted_sum(&[0, 1, 2, 3].map(line), up)
    }

    /// The index of the first of the four nodes around a coordinate, and the weights of the four.
    fn taps(&self, axis: usize, at_m: f64, spline: Spline) -> (usize, [f32; 4]) {
        let cells = at_m / self.span.cell_m;
        ((cells.floor() as i64 - 1 - self.span.first[axis]) as usize, spline.weights((cells - cells.floor()) as f32))
    }
}

#[inline(always)]
fn weighted_sum(four: &[Vec4], weights: [f32; 4]) -> Vec4 {
    (four[0] * weights[0] + four[1] * weights[1]) + (four[2] * weights[2] + four[3] * weights[3])
}
