//! From a map's areas and buildings to what covers the land.

use glam::DVec2;
use rustc_hash::FxHashSet;

use super::plan::{grain, middle};
use crate::geom::{bounds, capsule, signed_area_m2};
use crate::scenery::Street;
use crate::scenery::mapped::{Cover, MapFeatures};
use crate::terrain::{HeightField, Landcover, Water};

/// Gardens reach about this far from a house or a street of them.
const GARDEN_M: f64 = 48.0;
/// The paving round a building is this share of its size, within these bounds: a path round a house, a square in town.
const YARD_SHARE: f64 = 0.55;
const YARD_M: [f64; 2] = [1.0, 16.0];
/// Quays, breakwaters and rocks: no grass grows this near the sea.
const STRAND_M: f64 = 17.0;
/// Generated land that is higher than this has left the level ground.
const FOOTHILL_M: f64 = 3.0;
/// A building this small has only the path.
const COTTAGE_SIDE_M: f64 = 10.0;

/// `sea` is as [`super::sea`] gives it, and `streets` are those that people live on.
pub(crate) fn landcover(
    features: &MapFeatures,
    field: &HeightField,
    sea: &[Vec<DVec2>],
    streets: &[Street],
) -> Landcover {
    let mut cover = Landcover { water: Water::new(field, sea, &features.coastlines), ..Landcover::default() };
    for area in &features.areas {
        let zone = match area.cover {
            Cover::Water => {
                cover.water.add_area(field, area.outline.rings());
                continue;
            }
            Cover::Wood => &mut cover.wood,
            Cover::Park => &mut cover.park,
            Cover::Field => &mut cover.field,
            Cover::Sand => &mut cover.sand,
            Cover::Paved => &mut cover.paved,
        };
        area.outline.rings().for_each(|ring| zone.add_ring(ring));
    }
    // Generated hills know nothing of the map's streams, which must not climb them.
    let has_a_bed = |at: &DVec2| field.is_surveyed() || field.height(*at, 0.0).abs() < FOOTHILL_M;
    for stream in &features.waterways {
        stream.points.split(|at| !has_a_bed(at)).for_each(|reach| cover.water.add_stream(reach, stream.width_m.into()));
    }

    let outlines = features.buildings.iter().flat_map(|building| &building.outlines).map(|outline| &outline.outer);
    let outlines = outlines.filter(|ring| ring.len() > 2);
    outlines.clone().for_each(|ring| cover.yards.add_ring(&yard(ring)));
    for &[from, to] in features.coastlines.iter().filter(|_| !sea.is_empty()).flat_map(|line| line.array_windows()) {
        cover.yards.add_ring(&capsule(from, to, STRAND_M));
    }
    let along_streets = streets.iter().flat_map(|street| street.centre.even_points(GARDEN_M).map(|at| at.truncate()));
    let mut settled = FxHashSet::default();
    for home in outlines.map(|ring| middle(ring)).chain(along_streets) {
        if settled.insert((home / GARDEN_M).floor().as_i64vec2()) {
            cover.settled.add_ring(&capsule(home, home, GARDEN_M));
        }
    }
    cover
}

/// A rectangle square with the longest wall.
fn yard(ring: &[DVec2]) -> [DVec2; 4] {
    let along = grain(ring);
    let margin_m =
        ((signed_area_m2(ring).abs().sqrt() - COTTAGE_SIDE_M) * YARD_SHARE + YARD_M[0]).clamp(YARD_M[0], YARD_M[1]);
    let [min, max] = bounds(ring.iter().map(|&at| DVec2::new(along.dot(at), along.perp_dot(at))));
    let (min, max) = (min - margin_m, max + margin_m);
    [min, min.with_x(max.x), max, min.with_y(max.y)].map(|corner| along.rotate(corner))
}
