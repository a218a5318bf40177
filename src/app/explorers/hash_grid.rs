//! The hash grid view's state: the search at the chosen cell size, the chosen sample, and the search's playback.

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec3};

use crate::render::{Camera, HashGridMarks};
use crate::roads::TimedSearch;
use crate::world::World;
use crate::world::pool::Task;

/// A sample is chosen within this distance of the place that is looked at, or of the pointer.
const LOOKED_AT_RADIUS_M: f64 = 1500.0;
const POINTED_RADIUS_M: f64 = 60.0;
const PREFERRED_JUNCTION_M: f64 = 35.0;
/// A camera that looks toward the horizon takes its sample no further ahead than this, plus a few times its height.
const MAX_AHEAD_M: f64 = 16.0;
const MAX_AHEAD_HEIGHTS: f64 = 2.2;
/// The sample stays while the camera turns by fewer radians than this, and moves by less than this share of the sample's
/// distance or by less than the least distance.
const STEADY_SHARE: f64 = 0.1;
const MIN_STEADY_M: f64 = 3.0;
/// The playback covers the cells within this many cells of the chosen sample, in this time.
const PLAYBACK_RADIUS_CELLS: f64 = 3.5;
const PLAYBACK_DURATION_S: f64 = 25.0;

/// The search of the cells round one place, sample by sample.
pub(in crate::app) struct Playback {
    /// The cells in the order in which they are searched, row by row.
    cells: Vec<IVec3>,
    steps: Vec<PlaybackStep>,
    /// The index of the step that is shown, with the fraction of it that has been played.
    pub position: f64,
    pub is_playing: bool,
}

/// The search of one sample, with the totals up to and including it.
#[derive(Clone, Copy)]
pub(in crate::app) struct PlaybackStep {
    sample: DVec3,
    pub cell_index: usize,
    pub tests: u64,
    pub brute_force_tests: u64,
    pub junctions: usize,
}

impl Playback {
    fn around(search: &TimedSearch, place: DVec2) -> Self {
        let radius_m = PLAYBACK_RADIUS_CELLS * search.hash.cell_m();
        let mut cells: Vec<IVec3> = search.cells_near(place, radius_m).map(|occupied| occupied.cell).collect();
        cells.sort_unstable_by_key(|cell| (cell.y, cell.x, cell.z));
        let junction_cells: Vec<IVec3> =
            search.junctions_near(place, 2.0 * radius_m).map(|it| search.hash.cell_of(it)).collect();
        let (mut steps, mut tests, mut brute_force_tests, mut junctions) = (Vec::new(), 0, 0, 0);
        for (cell_index, &cell) in cells.iter().enumerate() {
            junctions += junction_cells.iter().filter(|&&other| other == cell).count();
            // Each pair is tested once, so a sample is not tested against those that have had their turn.
            let unsearched =
                crate::geom::SpatialHash::neighbourhood(cell).filter(|it| !cells[..cell_index].contains(it));
            let untested: usize = unsearched.map(|other| search.hash.count_in(other)).sum();
            for (rank, (sample, _)) in search.hash.points_in(cell).enumerate() {
                tests += (untested - rank - 1) as u64;
                brute_force_tests += search.counts.samples - steps.len() as u64 - 1;
                steps.push(PlaybackStep { sample, cell_index, tests, brute_force_tests, junctions });
            }
        }
        Self { cells, steps, position: 0.0, is_playing: true }
    }

    pub(in crate::app) fn last_position(&self) -> f64 {
        (self.steps.len() - 1) as f64
    }

    pub(in crate::app) fn cell_count(&self) -> usize {
        self.cells.len()
    }

    pub(in crate::app) fn step(&self) -> PlaybackStep {
        self.steps[self.position.clamp(0.0, self.last_position()) as usize]
    }

    fn advance(&mut self, frame_s: f64) {
        if self.is_playing {
            self.position =
                (self.position + self.last_position() * frame_s / PLAYBACK_DURATION_S).min(self.last_position());
            self.is_playing = self.position < self.last_position();
        }
    }
}

#[derive(Default)]
pub(in crate::app) struct HashGridExplorer {
    /// The cell size that the user has chosen, in place of the one that the roads were built with.
    pub cell_m: Option<f64>,
    /// The place on the ground that the user points at.
    pub pointed: Option<DVec2>,
    pub playback: Option<Playback>,
    search: Option<TimedSearch>,
    search_job: Option<Task<TimedSearch>>,
    /// The samples and the cell size of the latest search that was started.
    requested: Option<(Arc<[DVec3]>, f64)>,
    chosen: Option<DVec3>,
    /// The camera and the pointer that the sample was chosen for.
    chosen_for: Option<(Camera, Option<DVec2>)>,
}

impl HashGridExplorer {
    /// Has a worker search again if the roads or the cell size have changed, and chooses the sample to show.
    pub(in crate::app) fn update(&mut self, world: &World, camera: Camera, frame_s: f64) {
        self.request_search(world);
        if let Some(outcome) = self.search_job.as_ref().and_then(Task::poll) {
            self.receive(world, outcome.map_err(Into::into));
        }
        self.playback.iter_mut().for_each(|playback| playback.advance(frame_s));
        let Some(search) = &self.search else { return };
        if self
            .chosen_for
            .is_none_or(|(old, pointed)| pointed != self.pointed || has_moved_on(old, camera, self.chosen))
        {
            self.chosen_for = Some((camera, self.pointed));
            let pointed = self.pointed.and_then(|place| search.sample_near(place, POINTED_RADIUS_M));
            self.chosen = pointed.or_else(|| sample_looked_at(search, world, camera));
        }
    }

    /// Blocks until the search is up to date, so that a picture is the same every time.
    pub(in crate::app) fn finish(&mut self, world: &World) {
        self.request_search(world);
        if let Some(outcome) = self.search_job.as_ref().map(Task::wait) {
            self.receive(world, outcome.map_err(Into::into));
        }
    }

    pub(in crate::app) fn search(&self) -> Option<&TimedSearch> {
        self.search.as_ref()
    }

    pub(in crate::app) fn start_playback(&mut self) {
        self.playback = self.marks().map(|marks| Playback::around(marks.search, marks.sample.truncate()));
    }

    pub(in crate::app) fn marks(&self) -> Option<HashGridMarks<'_>> {
        let (sample, searched) = match &self.playback {
            Some(playback) => (playback.step().sample, Some(&playback.cells[..=playback.step().cell_index])),
            None => (self.chosen?, None),
        };
        Some(HashGridMarks { search: self.search.as_ref()?, sample, searched })
    }

    /// One search runs at a time, so that a dragged slider cannot pile up work.
    fn request_search(&mut self, world: &World) {
        let grid = world.simulation().detection_grid();
        let cell_m = self.cell_m.unwrap_or(grid.cell_m);
        let is_requested =
            |(samples, size_m): &(Arc<[DVec3]>, f64)| Arc::ptr_eq(samples, &grid.samples) && *size_m == cell_m;
        if self.search_job.is_none() && !self.requested.as_ref().is_some_and(is_requested) {
            self.requested = Some((Arc::clone(&grid.samples), cell_m));
            let grid = grid.clone();
            self.search_job = Some(world.pool().spawn("timing the hash grid", move |_| TimedSearch::run(grid, cell_m)));
        }
    }

    fn receive(&mut self, world: &World, outcome: anyhow::Result<TimedSearch>) {
        world.pool().discard(std::mem::replace(&mut self.search, world.pool().log_failure(outcome)));
        (self.search_job, self.chosen, self.chosen_for, self.playback) = (None, None, None, None);
    }
}

/// Whether the view has changed enough to choose another sample. One that changed in every frame could not be read.
fn has_moved_on(old: Camera, new: Camera, sample: Option<DVec3>) -> bool {
    let distance_m = sample.map_or(0.0, |sample| sample.truncate().distance(old.position.truncate()));
    old.position.distance(new.position) > (STEADY_SHARE * distance_m).max(MIN_STEADY_M)
        || old.forward().distance(new.forward()) > STEADY_SHARE
}

fn sample_looked_at(search: &TimedSearch, world: &World, camera: Camera) -> Option<DVec3> {
    let eye = camera.position.truncate();
    let furthest_m = MAX_AHEAD_M + MAX_AHEAD_HEIGHTS * (camera.position.z - world.ground().cached_height(eye));
    let place = eye + (camera.focus_point(world.ground()) - eye).clamp_length_max(furthest_m);
    // A sample at a junction shows what the search is for.
    let by_distance = |a: &DVec2, b: &DVec2| a.distance(place).total_cmp(&b.distance(place));
    let place =
        search.junctions_near(place, PREFERRED_JUNCTION_M).map(DVec3::truncate).min_by(by_distance).unwrap_or(place);
    // A road is usually near, and the wide search is the slower.
    search.sample_near(place, POINTED_RADIUS_M).or_else(|| search.sample_near(place, LOOKED_AT_RADIUS_M))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::roads::DetectionGrid;

    #[test]
    fn a_playback_of_every_cell_adds_up_to_the_whole_search() {
        let road = |direction: DVec3| (-20..20).map(move |step| direction * (4.0 * f64::from(step) + 2.0));
        let samples = road(DVec3::X).chain(road(DVec3::Y)).collect();
        let grid = DetectionGrid { samples, junctions: [DVec3::ZERO].into(), radius_m: 5.0, ..Default::default() };
        let search = TimedSearch::run(grid, 40.0);
        let mut playback = Playback::around(&search, DVec2::ZERO);
        assert_eq!(playback.step().junctions, 0);
        playback.advance(PLAYBACK_DURATION_S + 1.0);
        let (last, counts) = (playback.step(), search.counts);
        assert_eq!((last.tests, last.brute_force_tests, last.junctions), (counts.tests, counts.brute_force_tests, 1));
    }
}
