//! The hash grid view: the cells that hold road samples, and one sample with the 27 cells and the samples that it is
//! tested against.
//!
//! A cell is drawn as a tile at its roads' height, because whole cubes cannot be told apart. The heights of drawn roads
//! are measured from the ground, so their marks are raised by the height of the terrain.

use glam::{DVec2, DVec3, IVec2, IVec3, Vec3Swizzles};

use super::mark_builder::{MarkBuilder, MarkColour, Occlusion};
use crate::geom::Aabb;
use crate::roads::TimedSearch;
use crate::terrain::Ground;

/// Tiles reach this far round the chosen sample, plus so many times the camera's distance, but only so many cells.
const TILES_WITHIN_M: f64 = 200.0;
const TILES_PER_DISTANCE: f64 = 2.0;
const MAX_TILES_RADIUS_CELLS: f64 = 22.0;
/// Within this distance of the camera, a cell shows its samples.
const SAMPLES_WITHIN_M: f64 = 420.0;
/// Beyond this distance of the camera, a tile shows faintly through what is in front of it.
const SEE_THROUGH_BEYOND_CELLS: f64 = 7.0;
/// Marks lie this far above the road, clear of its kerbs.
const LIFT_M: f64 = 0.25;
/// The view draws at most this many lines to tested samples, evenly chosen from all of them.
const MAX_TESTS_DRAWN: usize = 160;
const CIRCLE_SIDES: u32 = 32;

/// What the hash grid view shows in one frame.
#[derive(Clone, Copy)]
pub(crate) struct HashGridMarks<'a> {
    pub search: &'a TimedSearch,
    /// The sample whose tests are shown.
    pub sample: DVec3,
    /// While the search is played, the cells that it has finished. Only their junctions have been found.
    pub searched: Option<&'a [IVec3]>,
}

impl HashGridMarks<'_> {
    pub(crate) const OCCUPIED: MarkColour = MarkColour::BLUE;
    pub(crate) const NEIGHBOURHOOD: MarkColour = MarkColour::AMBER;
    pub(crate) const CLOSE: MarkColour = MarkColour::GREEN;
    pub(crate) const SEARCHED: MarkColour = MarkColour::VIOLET;
    pub(crate) const JUNCTION: MarkColour = MarkColour::RED;

    /// The place at which a sample or a junction is drawn.
    pub(crate) fn in_world(&self, point: DVec3, ground: &Ground) -> DVec3 {
        let ground_m = if self.search.grid.heights_are_absolute { 0.0 } else { ground.cached_height(point.truncate()) };
        point + DVec3::Z * (ground_m + LIFT_M)
    }

    /// All that the marks of the cells depend on, besides the samples.
    pub(super) fn cells_version(&self) -> (f64, IVec3, Option<usize>) {
        (self.search.hash.cell_m(), self.search.hash.cell_of(self.sample), self.searched.map(<[IVec3]>::len))
    }

    /// The corners of the tile of a column of cells, at a height.
    pub(crate) fn tile(&self, column: IVec2, z: f64) -> [DVec3; 4] {
        let cell_m = self.search.hash.cell_m();
        Aabb::square(column.as_dvec2() * cell_m, cell_m).corners().map(|it| it.extend(z))
    }
}

/// Draws the occupied cells and the junctions round the chosen sample.
pub(super) fn draw_cells(marks: &mut MarkBuilder, view: &HashGridMarks, ground: &Ground) {
    let (hash, at) = (&view.search.hash, view.in_world(view.sample, ground));
    let radius_m =
        (TILES_WITHIN_M + TILES_PER_DISTANCE * marks.distance_m(at)).min(MAX_TILES_RADIUS_CELLS * hash.cell_m());
    draw_occupied_cells(marks, view, ground, radius_m);
    marks.occlusion = Occlusion::HIDDEN;
    let is_found = |junction: &DVec3| view.searched.is_none_or(|cells| cells.contains(&hash.cell_of(*junction)));
    for junction in view.search.junctions_near(at.truncate(), radius_m).filter(is_found) {
        marks.dot(view.in_world(junction, ground), 13.0, HashGridMarks::JUNCTION);
    }
}

fn draw_occupied_cells(marks: &mut MarkBuilder, view: &HashGridMarks, ground: &Ground, radius_m: f64) {
    let (hash, centre) = (&view.search.hash, view.sample.truncate());
    let own_cell = hash.cell_of(view.sample);
    for occupied in view.search.cells_near(centre, radius_m).filter(|it| (it.cell - own_cell).abs().max_element() > 1) {
        let middle = view.in_world(occupied.centroid, ground);
        if !marks.is_box_visible(Aabb::new(middle - hash.cell_m(), middle + hash.cell_m())) {
            continue;
        }
        let opacity = (3.0 - 3.0 * occupied.centroid.truncate().distance(centre) / radius_m).min(1.0) as f32;
        let is_searched = view.searched.is_some_and(|cells| cells.contains(&occupied.cell));
        let colour = if is_searched { HashGridMarks::SEARCHED } else { HashGridMarks::OCCUPIED };
        let (tile, distance_m) = (view.tile(occupied.cell.xy(), middle.z), marks.distance_m(middle));
        marks.occlusion =
            if distance_m < SEE_THROUGH_BEYOND_CELLS * hash.cell_m() { Occlusion::HIDDEN } else { Occlusion::FAINT };
        marks.quad(tile, colour.with_opacity(0.24 * opacity));
        marks.occlusion = Occlusion::HIDDEN;
        marks.outline(tile, 1.2, colour.with_opacity(opacity));
        if distance_m < SAMPLES_WITHIN_M {
            let samples = hash.points_in(occupied.cell).map(|(sample, _)| view.in_world(sample, ground));
            samples.for_each(|sample| marks.dot(sample, 5.0, MarkColour::WHITE.with_opacity(opacity)));
        }
    }
}

/// Draws the nine columns of the 27 cells, the tests as lines from the sample, and the search radius.
pub(super) fn draw_tests(marks: &mut MarkBuilder, view: &HashGridMarks, ground: &Ground) {
    let (search, at) = (view.search, view.in_world(view.sample, ground));
    let own_column = search.hash.cell_of(view.sample).xy();
    // Through buildings, the tiles of nine cells would fill the view from the street.
    marks.occlusion = Occlusion::hidden_beyond(3.0);
    for offset in (0..9).map(|index| IVec2::new(index % 3, index / 3) - 1) {
        let (tile, is_own) = (view.tile(own_column + offset, at.z), offset == IVec2::ZERO);
        marks.quad(tile, HashGridMarks::NEIGHBOURHOOD.with_opacity(if is_own { 0.34 } else { 0.1 }));
        marks.outline(tile, if is_own { 4.0 } else { 1.6 }, HashGridMarks::NEIGHBOURHOOD);
    }
    let (close, far): (Vec<DVec3>, Vec<DVec3>) =
        search.neighbours(view.sample).partition(|other| other.distance(view.sample) <= search.grid.radius_m);
    marks.occlusion = Occlusion::HIDDEN;
    for &other in far.iter().step_by(far.len().div_ceil(MAX_TESTS_DRAWN).max(1)) {
        marks.line(at, view.in_world(other, ground), 1.0, MarkColour::WHITE.with_opacity(0.3));
    }
    far.iter().for_each(|&other| marks.dot(view.in_world(other, ground), 7.0, HashGridMarks::NEIGHBOURHOOD));
    marks.occlusion = Occlusion::FAINT;
    let on_circle = |side: u32| DVec2::from_angle(std::f64::consts::TAU * f64::from(side) / f64::from(CIRCLE_SIDES));
    let circle = (0..=CIRCLE_SIDES).map(|side| at + (on_circle(side) * search.grid.radius_m).extend(0.0));
    marks.polyline(circle, 2.5, HashGridMarks::CLOSE);
    close.iter().for_each(|&other| marks.dot(view.in_world(other, ground), 10.0, HashGridMarks::CLOSE));
    marks.dot(at, 15.0, MarkColour::WHITE);
}
