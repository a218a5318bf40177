//! Lays a line on the ground as footpaths, leaving out wherever it runs into a road or a building or is too steep.

use glam::{DVec2, DVec3};

use crate::geom::{Footpath, Segment};
use crate::terrain::Ground;

/// A path lies this far above the land, so that the land's mesh does not show through it.
const THICKNESS_M: f64 = 0.12;
/// A path ends under a pavement, no nearer to the kerb than this.
const KERB_CLEARANCE_M: f64 = 1.1;
/// People keep this far from the edge of a path, so the edge itself may run along a wall.
const WALL_CLEARANCE_M: f64 = 0.25;
const PROBE_SPACING_M: f64 = 0.8;
/// The height of the land is taken at every so many probes.
const PROBES_PER_HEIGHT: u32 = 5;
/// This is the grade of a flight of steps.
const MAX_GRADE: f64 = 0.55;
const MIN_WIDTH_M: f64 = 1.5;

pub(super) struct FootpathBuilder<'a> {
    pub ground: &'a Ground,
    pub is_built_on: &'a dyn Fn(DVec2) -> bool,
}

impl FootpathBuilder<'_> {
    pub(super) fn is_by_road(&self, place: DVec2, within_m: f64) -> bool {
        self.ground.distance_to_road(place, within_m).is_some()
    }

    fn is_walled_in(&self, place: DVec2, along: DVec2, width_m: f64) -> bool {
        let aside = along.perp() * (width_m / 2.0 + WALL_CLEARANCE_M);
        [place, place + aside, place - aside].into_iter().any(self.is_built_on)
    }

    /// A path between buildings is made narrower, if that lets all of it through.
    pub(super) fn trace(&self, line: &[DVec2], width_m: f64, people_per_m: f32) -> Vec<Footpath> {
        let probes: Vec<(DVec2, DVec2, bool)> =
            line.array_windows().flat_map(|&[from, to]| probes_along(Segment::new(from, to))).collect();
        let fits = |&width_m: &f64| probes.iter().all(|&(place, along, _)| !self.is_walled_in(place, along, width_m));
        let fitted_m = [width_m, width_m.midpoint(MIN_WIDTH_M), MIN_WIDTH_M].into_iter().find(fits);
        let width_m = fitted_m.unwrap_or(MIN_WIDTH_M);
        let is_blocked = |&(place, along, _): &(DVec2, DVec2, bool)| {
            self.is_by_road(place, KERB_CLEARANCE_M) || fitted_m.is_none() && self.is_walled_in(place, along, width_m)
        };
        let mut paths = Vec::new();
        for run in probes.split(is_blocked) {
            let kept = run.iter().enumerate().filter(|&(rank, probe)| probe.2 || rank == 0 || rank + 1 == run.len());
            let mut places: Vec<DVec2> = kept.map(|(_, probe)| probe.0).collect();
            places.dedup();
            let points: Vec<DVec3> =
                places.into_iter().map(|place| place.extend(self.ground.height(place, 0.0) + THICKNESS_M)).collect();
            let gentle = points.chunk_by(|a, b| (a.z - b.z).abs() < MAX_GRADE * a.truncate().distance(b.truncate()));
            paths.extend(gentle.filter(|part| part.len() > 1).map(|part| Footpath {
                points: part.to_vec(),
                width_m,
                people_per_m,
            }));
        }
        paths
    }
}

/// Places from one end of a segment to the other, each with the segment's direction and whether it gets a height.
fn probes_along(segment: Segment) -> impl Iterator<Item = (DVec2, DVec2, bool)> {
    let steps = (segment.length_m() / PROBE_SPACING_M).ceil() as u32;
    (0..=steps).map(move |step| {
        let place =
            if step == steps { segment.to } else { segment.from.lerp(segment.to, f64::from(step) / f64::from(steps)) };
        (place, segment.direction(), step == steps || step.is_multiple_of(PROBES_PER_HEIGHT))
    })
}
