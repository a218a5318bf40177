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
    safe_speed_m_s: f32,
}

impl PathSample {
    /// The sample rounded to a quarter of a millimetre, which hides rounding errors that differ from place to place.
    fn rounded(&self) -> [i32; 4] {
        [self.offset.x, self.offset.y, self.z, self.safe_speed_m_s].map(|value| (value * 4096.0 + 0.5) as i32)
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
    sample: u32,
    last: u32,
    segments_per_m: f32,
}

impl SegmentCursor {
    /// The cursor after the samples in `from` have moved to start at `to`. `None` if the cursor is not in that range.
    pub(in crate::roads) fn with_samples_moved(self, from: &Range<u32>, to: u32) -> Option<Self> {
        let [sample, last] = [self.sample, self.last].map(|at| at.wrapping_sub(from.start).wrapping_add(to));
        from.contains(&self.sample).then_some(Self { sample, last, ..self })
    }

    #[inline(always)]
    pub(crate) fn next(self) -> Option<Self> {
        (self.sample < self.last).then_some(Self { sample: self.sample + 1, ..self })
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
            safe_speed_m_s: limit_m_s * TOP_SPEED_FACTOR,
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
            let speed = samples[index].safe_speed_m_s.min(bend_speed).min(next_speed);
            samples[index].safe_speed_m_s = speed;
            next_speed = (speed * speed + 2.0 * BEND_BRAKING_M_S2 * step_m as f32).sqrt();
        }
        let (last_segment, segments_per_m) = (segments as u32 - 1, (1.0 / step_m) as f32);
        Self { samples, path: Path { origin, first: 0, last_segment, segments_per_m, length_m: length_m as f32 } }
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
            safe_speed_m_s: pair[0].safe_speed_m_s + (pair[1].safe_speed_m_s - pair[0].safe_speed_m_s) * within,
        }
    }

    /// The segment at `along_m`, the point where that segment starts, and the distance of that point along the path.
    #[inline(always)]
    pub(crate) fn cursor(&self, path: &Path, along_m: f32) -> (SegmentCursor, DVec2, f32) {
        let segment = ((along_m * path.segments_per_m) as i32).clamp(0, path.last_segment as i32) as u32;
        let cursor = SegmentCursor {
            sample: path.first + segment,
            last: path.first + path.last_segment,
            segments_per_m: path.segments_per_m,
        };
        (
            cursor,
            path.origin + self.samples[cursor.sample as usize].offset.as_dvec2(),
            segment as f32 / path.segments_per_m,
        )
    }

    #[inline(always)]
    pub(crate) fn segment(&self, cursor: SegmentCursor) -> PathSegment {
        let pair = &self.samples[cursor.sample as usize..][..2];
        // The pursuit point gets there within a few ticks, and is the first to read it.
        prefetch_index::prefetch_index(&self.samples, cursor.sample as usize + 3);
        PathSegment {
            direction: (pair[1].offset - pair[0].offset) * cursor.segments_per_m,
            length_m: 1.0 / cursor.segments_per_m,
            safe_speed_m_s: pair[0].safe_speed_m_s,
            safe_speed_gradient_per_s: (pair[1].safe_speed_m_s - pair[0].safe_speed_m_s) * cursor.segments_per_m,
        }
    }

    /// The height of the point `to_end_m` short of a segment's end, or `None` for a cursor that is unset.
    #[cfg(any(test, feature = "viewer"))]
    #[inline]
    pub(crate) fn z_before_end(&self, cursor: SegmentCursor, to_end_m: f32) -> Option<f32> {
        let pair = self.samples.get(cursor.sample as usize..)?.get(..2).filter(|_| cursor.segments_per_m > 0.0)?;
        Some(pair[1].z + (pair[0].z - pair[1].z) * (to_end_m * cursor.segments_per_m).clamp(0.0, 1.0))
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
