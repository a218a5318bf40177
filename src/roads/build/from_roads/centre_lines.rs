//! Turns each road into a sampled centre line. Roads that are too long are an error, and degenerate roads are left out
//! with a warning.

use glam::DVec2;
use rustc_hash::FxHashSet;

use crate::geom::{GridIndex, Polyline, catmull_rom};
use crate::roads::build::limits::{MAX_ROAD_LENGTH_KM, MAX_TOTAL_LENGTH_KM, NetworkError};
use crate::roads::road::distinct_points;
use crate::roads::{Road, RoadShape};

/// The spacing of the points at which a drawn road's spline is sampled.
const SPLINE_SPACING_M: f64 = 1.0;
/// The height that each `level` of a mapped road counts as, when junction detection compares it with drawn roads.
const LEVEL_HEIGHT_M: f64 = 6.0;
/// The side of the squares in which road density is limited. Later steps compare every two roads that are near each
/// other, so a square may hold only enough road to pave it four times over.
const DENSITY_CELL_M: f64 = 32.0;
const MAX_ROAD_PER_CELL_M: f64 = 20.0 * DENSITY_CELL_M;

/// The reason why a road is left out of the network.
#[derive(Clone, Copy, PartialEq)]
enum RoadDefect {
    TooFewPoints,
    Duplicate,
    TooDense,
}

impl RoadDefect {
    fn description(self) -> &'static str {
        match self {
            Self::TooFewPoints => "has too few distinct points to be a road",
            Self::Duplicate => "lies exactly on an earlier road",
            Self::TooDense => "heaps too much road on one spot",
        }
    }
}

/// Returns each usable road with its centre line, and adds a warning for each kind of defect among the others.
pub(super) fn sample_centre_lines<'a>(
    roads: &'a [Road],
    warnings: &mut Vec<String>,
) -> Result<Vec<(&'a Road, Polyline)>, NetworkError> {
    let mut lines = Vec::with_capacity(roads.len());
    let (mut seen, mut density) = (FxHashSet::default(), RoadDensity(GridIndex::new(DENSITY_CELL_M)));
    // Each entry is a defect, the index and place of the first road that has it, and the number of other roads that do.
    let mut left_out: Vec<(RoadDefect, usize, DVec2, usize)> = Vec::new();
    for (index, (road, given)) in roads.iter().zip(check_lengths(roads)?).enumerate() {
        let start = given.first().truncate();
        let line = match road.shape {
            RoadShape::Drawn { closed, .. } => sample_spline(&given, closed, &mut seen).map_err(|fault| (fault, start)),
            _ => Ok(given),
        };
        match line.and_then(|line| density.add(&line).map(|()| line).map_err(|place| (RoadDefect::TooDense, place))) {
            Ok(line) => lines.push((road, line)),
            Err((fault, place)) => match left_out.iter_mut().find(|known| known.0 == fault) {
                Some((.., others)) => *others += 1,
                None => left_out.push((fault, index, place, 0)),
            },
        }
    }
    warnings.extend(left_out.into_iter().map(|(fault, index, DVec2 { x, y }, others)| {
        let others = if others > 0 { format!(", with {others} more") } else { String::new() };
        format!("{} {} at {x:.0},{y:.0}, and is left out{others}", road_label(roads, index), fault.description())
    }));
    Ok(lines)
}

fn road_label(roads: &[Road], index: usize) -> String {
    let name = roads[index].name.as_ref().map(|name| format!(" ({name})"));
    format!("road {}{}", index + 1, name.unwrap_or_default())
}

/// Checks the length limits before any spline is sampled, and returns the polyline through each road's own points.
fn check_lengths(roads: &[Road]) -> Result<Vec<Polyline>, NetworkError> {
    let mut total_km = 0.0;
    let checked = |(index, road): (usize, &Road)| {
        let given = Polyline::new(match &road.shape {
            RoadShape::Drawn { points, .. } | RoadShape::Planned { points, .. } => points.clone(),
            RoadShape::Mapped { nodes } => {
                nodes.iter().map(|node| node.position.extend(f64::from(road.level) * LEVEL_HEIGHT_M)).collect()
            }
        });
        // The length includes climbs, since a spline is sampled along its climbs too.
        let length_km = given.points().array_windows().map(|[from, to]| from.distance(*to)).sum::<f64>() / 1000.0;
        total_km += length_km;
        if length_km.is_nan() || length_km > MAX_ROAD_LENGTH_KM {
            return Err(NetworkError::RoadTooLong { road: road_label(roads, index), length_km });
        }
        if total_km > MAX_TOTAL_LENGTH_KM { Err(NetworkError::TooMuchRoad) } else { Ok(given) }
    };
    roads.iter().enumerate().map(checked).collect()
}

/// Samples a drawn road's spline. `seen` holds the points of earlier drawn roads, to find duplicates in either
/// direction.
fn sample_spline(given: &Polyline, closed: bool, seen: &mut FxHashSet<Vec<[u64; 3]>>) -> Result<Polyline, RoadDefect> {
    let points = distinct_points(given.points(), closed);
    let bits: Vec<[u64; 3]> = points.iter().map(|point| point.to_array().map(f64::to_bits)).collect();
    if given.length_m() < 1.0 || closed && points.len() < 3 {
        Err(RoadDefect::TooFewPoints)
    } else if !seen.insert(bits.iter().copied().rev().collect::<Vec<_>>().min(bits)) {
        Err(RoadDefect::Duplicate)
    } else {
        Ok(Polyline::new(catmull_rom(&points, closed, SPLINE_SPACING_M)))
    }
}

/// The metres of road in each square of the map.
struct RoadDensity(GridIndex<f64>);

impl RoadDensity {
    /// Adds a line's length to the squares that it crosses. If a square would overflow, adds nothing and returns that
    /// place.
    fn add(&mut self, line: &Polyline) -> Result<(), DVec2> {
        let steps = (line.length_m() / (DENSITY_CELL_M / 4.0)).ceil();
        let step_m = line.length_m() / steps;
        let middle = |step: u32| line.point_at((f64::from(step) + 0.5) * step_m).truncate();
        let mut add_at = |step: u32, by_m: f64| {
            let total_m = self.0.value_at_mut(middle(step));
            *total_m += by_m;
            *total_m
        };
        let Some(last) = (0..steps as u32).find(|&step| add_at(step, step_m) > MAX_ROAD_PER_CELL_M) else {
            return Ok(());
        };
        for step in 0..=last {
            add_at(step, -step_m);
        }
        Err(middle(last))
    }
}
