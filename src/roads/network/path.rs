//! Paths: the lines that rear axles follow, sampled evenly by arc length so that finding a point takes one
//! multiplication.

use std::hash::Hasher;
use std::ops::Range;

use glam::{DVec2, DVec3, Vec2};
use rustc_hash::{FxHashMap, FxHasher};

use crate::geom::Polyline;

/// The greatest sideways acceleration on a bend, which is what passengers find comfortable in town.
pub(crate) const BEND_ACCELERATION_M_S2: f64 = 2.6;
/// The deceleration with which a driver slows for a bend or a lower speed limit.
pub(crate) const BEND_BRAKING_M_S2: f32 = 1.8;
/// The fastest drivers go at this multiple of the speed limit.
pub(crate) const TOP_SPEED_FACTOR: f32 = 1.15;
/// Curvature is measured over this distance either side of a sample, which evens out the sampling.
const CURVATURE_WINDOW_M: f64 = 2.0;
/// Samples are driven as one segment if they lie this near to it, and their safe speeds this near to its own.
const RUN_ERROR_M: f32 = 0.01;
const RUN_ERROR_M_S: f32 = 0.05;
/// The unit in which a sample stores its safe speed.
const SPEED_UNIT_M_S: f32 = 1.0 / 512.0;

/// How fast drivers take a bend.
#[derive(Clone, Copy)]
pub(crate) enum Cornering {
    Comfortable,
    /// As fast as design manuals for urban streets allow, which is more at a low speed: 0.4 g up to 20 km/h. A SUMO
    /// scenario's demand was fitted to drivers who are bolder still.
    Brisk,
}

impl Cornering {
    fn speed_m_s(self, curvature_per_m: f64) -> f64 {
        const SLOW_M_S: f64 = 5.5;
        const SLOW_ACCELERATION_M_S2: f64 = 3.9;
        /// The fall in the sideways acceleration for each m/s above the slow speed.
        const FALL_PER_S: f64 = 0.37;
        let comfortable_m_s = (BEND_ACCELERATION_M_S2 / curvature_per_m).sqrt();
        match self {
            Self::Comfortable => comfortable_m_s,
            Self::Brisk => {
                let (half_m_s, at_rest_m_s2) =
                    (FALL_PER_S / curvature_per_m / 2.0, SLOW_ACCELERATION_M_S2 + FALL_PER_S * SLOW_M_S);
                let falling_m_s = (half_m_s * half_m_s + at_rest_m_s2 / curvature_per_m).sqrt() - half_m_s;
                falling_m_s.min((SLOW_ACCELERATION_M_S2 / curvature_per_m).sqrt()).max(comfortable_m_s)
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct PathSample {
    offset: Vec2,
    z: f32,
    /// The highest speed at this sample from which this bend and all later bends of the path can be taken.
    safe_speed_units: u16,
    /// The number of samples from here on that lie in a straight run. A path's tightest bend sets its spacing, so a
    /// vehicle would otherwise step from sample to sample along the straight parts too.
    run: u16,
}

impl PathSample {
    #[inline(always)]
    fn safe_speed_m_s(&self) -> f32 {
        f32::from(self.safe_speed_units) * SPEED_UNIT_M_S
    }

    /// The sample rounded to a quarter of a millimetre, which hides rounding errors that differ from place to place.
    fn rounded(&self) -> [i32; 4] {
        [self.offset.x, self.offset.y, self.z, self.safe_speed_m_s()].map(|value| (value * 4096.0 + 0.5) as i32)
    }
}

/// A handle on the samples of one path in [`Paths`], with the path's origin and length.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Path {
    origin: DVec2,
    first: u32,
    last_segment: u32,
    segments_per_m: f32,
    pub length_m: f32,
}

impl Path {
    pub(in crate::roads) fn with_samples_moved(self, by: u32) -> Self {
        Self { first: self.first + by, ..self }
    }
}

/// A point on a path, with the path's direction and safe speed there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PathPoint {
    pub position: DVec2,
    /// The direction of travel, which has unit length to within the sampling error.
    pub direction: Vec2,
    pub z: f32,
    pub safe_speed_m_s: f32,
}

impl PathPoint {
    pub(crate) fn position_3d(&self) -> DVec3 {
        self.position.extend(self.z.into())
    }
}

/// A handle on one segment of a path, from which the next segment is reached without a search.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SegmentCursor {
    /// The samples at which the segment starts and ends, and that at which the path ends.
    start: u32,
    end: u32,
    path_end: u32,
    segments_per_m: f32,
}

impl SegmentCursor {
    /// The cursor after the samples in `from` have moved to start at `to`. `None` if the cursor is not in that range.
    pub(in crate::roads) fn with_samples_moved(self, from: &Range<u32>, to: u32) -> Option<Self> {
        let [start, end, path_end] =
            [self.start, self.end, self.path_end].map(|at| at.wrapping_sub(from.start).wrapping_add(to));
        from.contains(&self.start).then_some(Self { start, end, path_end, ..self })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PathSegment {
    pub direction: Vec2,
    pub length_m: f32,
    /// The safe speed at the segment's start.
    pub safe_speed_m_s: f32,
    /// The change in the safe speed for each metre along the segment, in (m/s)/m.
    pub safe_speed_gradient_per_s: f32,
}

/// The samples of all the paths in a network. Paths of the same shape share samples, which keeps a generated town in
/// the CPU cache.
#[derive(Debug, Default)]
pub(crate) struct Paths {
    samples: Vec<PathSample>,
    /// The index of the first sample of each shape, keyed by the shape's hash.
    shapes: FxHashMap<u64, u32>,
}

/// A path that owns its samples, so that it can be made on any thread and added to [`Paths`] later.
pub(crate) struct SampledPath {
    samples: Vec<PathSample>,
    path: Path,
}

impl SampledPath {
    /// Samples a line and works out its safe speeds. `exit_speed_m_s` is the highest speed that whatever follows the
    /// path allows.
    pub(crate) fn new(
        line: &Polyline,
        spacing_m: f64,
        [limit_m_s, exit_speed_m_s]: [f32; 2],
        cornering: Cornering,
    ) -> Self {
        let origin = line.first().truncate();
        let sample = |point: DVec3| PathSample {
            offset: (point.truncate() - origin).as_vec2(),
            z: point.z as f32,
            safe_speed_units: 0,
            run: 1,
        };
        let mut samples: Vec<PathSample> = line.even_points(spacing_m).map(sample).collect();
        let segments = samples.len() - 1;
        let length_m = line.length_m().max(1e-3);
        let step_m = length_m / segments as f64;
        let window = ((CURVATURE_WINDOW_M / step_m).round() as usize).max(1).min(segments / 2);
        let mut next_speed = exit_speed_m_s;
        for index in (0..=segments).rev() {
            let middle = index.clamp(window, segments - window);
            let [a, b, c] = [middle - window, middle, middle + window].map(|at| samples[at].offset.as_dvec2());
            let curvature = (a + c - 2.0 * b).length() / (window.max(1) as f64 * step_m).powi(2);
            let bend_speed = cornering.speed_m_s(curvature.max(1e-9)) as f32;
            let speed = (limit_m_s * TOP_SPEED_FACTOR).min(bend_speed).min(next_speed);
            samples[index].safe_speed_units = (speed / SPEED_UNIT_M_S) as u16;
            next_speed = (speed * speed + 2.0 * BEND_BRAKING_M_S2 * step_m as f32).sqrt();
        }
        find_straight_runs(&mut samples);
        let (last_segment, segments_per_m) = (segments as u32 - 1, (1.0 / step_m) as f32);
        Self { samples, path: Path { origin, first: 0, last_segment, segments_per_m, length_m: length_m as f32 } }
    }
}

/// Sets each sample's run. A kink of size `d` lies at most `d n / 4` from the chord of a run of `n` samples.
fn find_straight_runs(samples: &mut [PathSample]) {
    let (mut kinks_m, mut kinks_m_s) = (0.0, 0.0);
    for index in (0..samples.len().saturating_sub(2)).rev() {
        let [a, b, c] = [0, 1, 2].map(|step| samples[index + step]);
        kinks_m += (a.offset + c.offset - 2.0 * b.offset).length();
        kinks_m_s += (a.safe_speed_m_s() + c.safe_speed_m_s() - 2.0 * b.safe_speed_m_s()).abs();
        let run = b.run.saturating_add(1);
        if (kinks_m / RUN_ERROR_M).max(kinks_m_s / RUN_ERROR_M_S) * f32::from(run) <= 4.0 {
            samples[index].run = run;
        } else {
            (kinks_m, kinks_m_s) = (0.0, 0.0);
        }
    }
}

impl Paths {
    /// Copies in all the samples of `other`, and returns their new range. [`Path::with_samples_moved`] updates the
    /// handles.
    pub(in crate::roads) fn append(&mut self, other: &Self) -> Range<u32> {
        self.samples.extend_from_slice(&other.samples);
        (self.samples.len() - other.samples.len()) as u32..self.samples.len() as u32
    }

    /// Frees the index by which [`Self::add`] shares samples, once no more paths will be added.
    pub(super) fn finished(self) -> Self {
        Self { shapes: FxHashMap::default(), ..self }
    }

    /// Stores a sampled path and returns its handle. An earlier path's samples are shared if it has the same shape.
    pub(crate) fn add(&mut self, sampled: &SampledPath) -> Path {
        let (shape, mut hasher) = (sampled.samples.iter().map(PathSample::rounded), FxHasher::default());
        shape.clone().for_each(|sample| hasher.write_u128(bytemuck::cast(sample)));
        let end = self.samples.len() as u32;
        let mut first = *self.shapes.entry(hasher.finish()).or_insert(end);
        if !self.samples[first as usize..].iter().take(shape.len()).map(PathSample::rounded).eq(shape) {
            first = end;
            self.samples.extend_from_slice(&sampled.samples);
        }
        Path { first, ..sampled.path }
    }

    /// The point at a distance along a path. Beyond either end, the path runs straight on.
    #[inline(always)]
    pub(crate) fn at(&self, path: &Path, along_m: f32) -> PathPoint {
        let scaled = along_m * path.segments_per_m;
        let segment = (scaled as i32).clamp(0, path.last_segment as i32);
        let fraction = scaled - segment as f32;
        let index = (path.first + segment as u32) as usize;
        let pair = &self.samples[index..index + 2];
        let span = pair[1].offset - pair[0].offset;
        let within = fraction.clamp(0.0, 1.0);
        PathPoint {
            position: path.origin + (pair[0].offset + span * fraction).as_dvec2(),
            direction: span * path.segments_per_m,
            z: pair[0].z + (pair[1].z - pair[0].z) * within,
            safe_speed_m_s: pair[0].safe_speed_m_s() + (pair[1].safe_speed_m_s() - pair[0].safe_speed_m_s()) * within,
        }
    }

    /// The segment at `along_m`, the point where that segment starts, and the distance of that point along the path.
    #[inline(always)]
    pub(crate) fn cursor(&self, path: &Path, along_m: f32) -> (SegmentCursor, DVec2, f32) {
        let segment = ((along_m * path.segments_per_m) as i32).clamp(0, path.last_segment as i32) as u32;
        let (start, path_end) = (path.first + segment, path.first + path.last_segment + 1);
        let sample = &self.samples[start as usize];
        let end = start + u32::from(sample.run);
        (
            SegmentCursor { start, end, path_end, segments_per_m: path.segments_per_m },
            path.origin + sample.offset.as_dvec2(),
            segment as f32 / path.segments_per_m,
        )
    }

    /// The segment after a cursor's, unless the path ends there.
    #[inline(always)]
    pub(crate) fn next_segment(&self, cursor: SegmentCursor) -> Option<SegmentCursor> {
        let start = Some(cursor.end).filter(|&start| start < cursor.path_end)?;
        Some(SegmentCursor { start, end: start + u32::from(self.samples[start as usize].run), ..cursor })
    }

    /// Asks the processor for the samples that [`Self::next_segment`] and the segment after a cursor's begin with.
    #[inline(always)]
    pub(crate) fn prefetch_next_segment(&self, cursor: SegmentCursor) {
        prefetch_index::prefetch_index(&self.samples, cursor.end as usize);
        prefetch_index::prefetch_index(&self.samples, cursor.end as usize + 3);
    }

    #[inline(always)]
    pub(crate) fn segment(&self, cursor: SegmentCursor) -> PathSegment {
        let [from, to] = [cursor.start, cursor.end].map(|index| &self.samples[index as usize]);
        // The pursuit point gets there within a few ticks, and is the first to read it.
        prefetch_index::prefetch_index(&self.samples, cursor.end as usize + usize::from(to.run) + 1);
        let samples = (cursor.end - cursor.start) as f32;
        let share_per_m = cursor.segments_per_m / samples;
        PathSegment {
            direction: (to.offset - from.offset) * share_per_m,
            length_m: samples / cursor.segments_per_m,
            safe_speed_m_s: from.safe_speed_m_s(),
            safe_speed_gradient_per_s: (to.safe_speed_m_s() - from.safe_speed_m_s()) * share_per_m,
        }
    }

    /// The height of the point `to_end_m` short of a segment's end, or `None` for a cursor that is unset.
    #[cfg(any(test, feature = "viewer"))]
    #[inline]
    pub(crate) fn z_before_end(&self, cursor: SegmentCursor, to_end_m: f32) -> Option<f32> {
        let last = (cursor.end - cursor.start).checked_sub(1)?;
        let scaled = to_end_m * cursor.segments_per_m;
        let back = (scaled as u32).min(last);
        let pair = self.samples.get((cursor.end - back - 1) as usize..)?.get(..2)?;
        Some(pair[1].z + (pair[0].z - pair[1].z) * (scaled - back as f32).clamp(0.0, 1.0))
    }

    /// Improves a guess at the distance along the path of the point nearest to `position`, by one projection.
    #[inline(always)]
    pub(crate) fn refine_along_m(&self, path: &Path, guess_m: f32, position: DVec2) -> f32 {
        let point = self.at(path, guess_m);
        guess_m + (position - point.position).as_vec2().dot(point.direction)
    }

    /// Finds the distance along the path of the point nearest to `position`, from a guess that may be several metres
    /// out.
    pub(crate) fn locate(&self, path: &Path, guess_m: f32, position: DVec2) -> f32 {
        const EXACT_M: f32 = 0.01;
        let first_m = self.refine_along_m(path, guess_m, position);
        let refinements = if (first_m - guess_m).abs() < EXACT_M { 0 } else { 2 };
        (0..refinements).fold(first_m, |guess_m, _| self.refine_along_m(path, guess_m, position))
    }

    /// The points at two distances along a path, with the ends of all the segments between them.
    pub(crate) fn points_between(&self, path: &Path, from_m: f32, to_m: f32) -> impl Iterator<Item = DVec3> {
        let ends = (from_m * path.segments_per_m) as u32 + 1..(to_m * path.segments_per_m).ceil() as u32;
        let between_m = ends.map(|end| end as f32 / path.segments_per_m);
        [from_m].into_iter().chain(between_m).chain([to_m]).map(move |along_m| self.at(path, along_m).position_3d())
    }

    pub(super) fn size_bytes(&self) -> usize {
        size_of_val(&self.samples[..])
    }

    pub(crate) fn points(&self, path: &Path) -> impl Iterator<Item = DVec3> {
        let origin = path.origin;
        let samples = &self.samples[path.first as usize..(path.first + path.last_segment + 2) as usize];
        samples.iter().map(move |sample| (origin + sample.offset.as_dvec2()).extend(sample.z.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn segments_span_the_straight_parts_of_a_path_and_keep_to_its_samples() {
        let bend = (0..=30).map(|step| DVec2::from_angle(f64::from(step) * 0.05) * 20.0);
        let points = [DVec2::new(20.0, -150.0)].into_iter().chain(bend).chain([DVec2::new(-150.0, 30.0)]);
        let line = Polyline::new(points.map(|point| point.extend((point.y / 20.0).sin())).collect());
        let mut paths = Paths::default();
        let path = paths.add(&SampledPath::new(&line, 1.0, [14.0; 2], Cornering::Comfortable));
        let (first, mut start, mut start_m) = paths.cursor(&path, 0.0);
        let cursors: Vec<_> = std::iter::successors(Some(first), |&cursor| paths.next_segment(cursor)).collect();
        for &cursor in &cursors {
            let segment = paths.segment(cursor);
            for along_m in (0..10).map(|tenth| segment.length_m * tenth as f32 / 10.0) {
                let exact = paths.at(&path, start_m + along_m);
                let speed_m_s = segment.safe_speed_m_s + segment.safe_speed_gradient_per_s * along_m;
                assert!(exact.position.distance(start + (segment.direction * along_m).as_dvec2()) < 0.011);
                assert!((exact.safe_speed_m_s - speed_m_s).abs() < 0.051);
                assert!((exact.z - paths.z_before_end(cursor, segment.length_m - along_m).unwrap()).abs() < 1e-3);
            }
            (start, start_m) = (start + (segment.direction * segment.length_m).as_dvec2(), start_m + segment.length_m);
        }
        assert!((start_m - path.length_m).abs() < 1e-3 && cursors.len() < 70, "{}", cursors.len());
    }

    #[test]
    fn paths_share_samples_only_if_they_have_the_same_shape() {
        let mut paths = Paths::default();
        let mut add = |start: DVec3, aside_m: f64| {
            let points = [DVec3::ZERO, DVec3::new(50.0, aside_m, 0.0), DVec3::X * 100.0].map(|point| start + point);
            paths.add(&SampledPath::new(&Polyline::new(points.to_vec()), 4.0, [14.0; 2], Cornering::Comfortable))
        };
        let far = DVec3::new(7000.3, -90.1, 0.0);
        let [first, moved, bent, raised] = [add(DVec3::ZERO, 0.0), add(far, 0.0), add(far, 0.01), add(DVec3::Z, 0.0)];
        assert!(moved.first == first.first && bent.first != first.first && raised.first != first.first);
        assert!(paths.at(&moved, 30.0).position.distance(far.truncate() + DVec2::X * 30.0) < 1e-3);
    }
}
