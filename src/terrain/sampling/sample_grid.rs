//! A square of evenly spaced sample points.

use std::ops::Range;

use glam::DVec2;

use crate::geom::Aabb;

/// A square of sample points. Values for the samples are stored row by row, from the south-west.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SampleGrid {
    /// The position of the south-western sample.
    pub first: DVec2,
    pub spacing_m: f64,
    /// The number of samples along each side.
    pub side: usize,
}

impl SampleGrid {
    pub(crate) fn len(&self) -> usize {
        self.side * self.side
    }

    pub(crate) fn point(&self, column: usize, row: usize) -> DVec2 {
        self.first + DVec2::new(column as f64, row as f64) * self.spacing_m
    }

    pub(crate) fn last(&self) -> DVec2 {
        self.point(self.side - 1, self.side - 1)
    }

    /// The box from the first sample to the last.
    pub(crate) fn aabb(&self) -> Aabb {
        Aabb::new(self.first, self.last())
    }

    pub(crate) fn points(&self) -> impl Iterator<Item = DVec2> {
        (0..self.side).flat_map(move |row| (0..self.side).map(move |column| self.point(column, row)))
    }

    /// The index and position of every sample in `area`, and perhaps of a few samples just outside it.
    #[inline(always)]
    pub(crate) fn samples_within(&self, area: Aabb) -> impl Iterator<Item = (usize, DVec2)> + Clone {
        let (columns, rows) = self.columns_and_rows_within(area);
        rows.flat_map(move |row| columns.clone().map(move |column| (row * self.side + column, self.point(column, row))))
    }

    /// The columns and rows of the samples that [`Self::samples_within`] yields.
    pub(crate) fn columns_and_rows_within(&self, Aabb { min, max }: Aabb) -> (Range<usize>, Range<usize>) {
        if self.side == 1 {
            let count = usize::from(self.first.cmpge(min).all() && self.first.cmple(max).all());
            return (0..count, 0..count);
        }
        let index = |p: DVec2| ((p - self.first) / self.spacing_m).ceil().min(DVec2::splat(self.side as f64));
        let (from, to) = (index(min), index(max + self.spacing_m * 0.5));
        // Casts saturate, so a coordinate before the first sample becomes index zero.
        (from.x as usize..to.x as usize, from.y as usize..to.y as usize)
    }
}
