//! Where the ways of an extract lie: projected, and cut wherever the file or the crop ends.

use glam::{DVec2, IVec2};

use super::coordinates::{FixedLonLat, LonLatBounds};
use super::elements::{MapElements, OsmWay};
use crate::formats::{LonLat, Projection};

/// The projection stretches lengths by 0.3% here, and a node beyond it is most likely misplaced.
pub(super) const MAX_DISTANCE_KM: f64 = 500.0;
const KM_PER_DEGREE: f64 = 111.2;
/// A line that the crop leaves less of than this, past its last node, ends at that node.
const MIN_CROPPED_LENGTH_M: f64 = 2.0;

/// An unbroken stretch of a way.
pub(super) struct WaySpan {
    /// Two or more, each with its id.
    pub nodes: Vec<(i64, FixedLonLat)>,
    /// Whether the way goes on before the first node, and after the last.
    pub cut: [bool; 2],
}

pub(super) struct WayGeometry<'a> {
    elements: &'a MapElements,
    /// For each of `MapElements::way_nodes`.
    places: Vec<Option<FixedLonLat>>,
    /// The median of the drivable nodes, which stray ones cannot drag away.
    pub centre: LonLat,
    pub projection: Projection,
    /// The drivable ways that were cut for straying far from the origin.
    pub far_way_ids: Vec<i64>,
}

impl<'a> WayGeometry<'a> {
    /// `None` if no road has a node within the file and the crop.
    pub(super) fn new(elements: &'a MapElements, origin: Option<LonLat>) -> Option<Self> {
        let mut places = elements.way_node_coordinates();
        let roads = || elements.ways.iter().filter(|way| way.drivable.is_some());
        let on_roads = || roads().flat_map(|way| &places[way.nodes.clone()]).flatten();
        let within = on_roads().filter(|&&place| elements.crop.is_none_or(|crop| crop.contains(place)));
        let centre = median(within).or_else(|| median(on_roads()))?.degrees();

        let origin = origin.unwrap_or(centre);
        let scale = DVec2::new(origin.lat_deg.to_radians().cos(), 1.0) * KM_PER_DEGREE;
        let is_far = |place: &FixedLonLat| {
            let LonLat { lon_deg, lat_deg } = place.degrees();
            let east_deg = (lon_deg - origin.lon_deg).abs();
            let apart_km = DVec2::new(east_deg.min(360.0 - east_deg), lat_deg - origin.lat_deg) * scale;
            apart_km.length_squared() > MAX_DISTANCE_KM * MAX_DISTANCE_KM
        };
        let far_way_ids = roads().filter(|way| places[way.nodes.clone()].iter().flatten().any(is_far));
        let far_way_ids = far_way_ids.map(|way| way.id).collect();
        places.iter_mut().for_each(|place| *place = place.filter(|place| !is_far(place)));
        Some(Self { elements, places, centre, projection: Projection::about(origin), far_way_ids })
    }

    pub(super) fn project(&self, place: FixedLonLat) -> DVec2 {
        self.projection.project(place.degrees())
    }

    pub(super) fn places(&self, way: &OsmWay) -> &[Option<FixedLonLat>] {
        &self.places[way.nodes.clone()]
    }

    /// The stretches of a way that are in the file and within the crop, without repeated nodes.
    pub(super) fn spans(&self, way: &OsmWay) -> Vec<WaySpan> {
        let ids = self.elements.way_nodes[way.nodes.clone()].iter();
        let mut nodes: Vec<_> = ids.zip(self.places(way)).map(|(&id, &place)| Some((id, place?))).collect();
        nodes.dedup();
        if let Some(crop) = &self.elements.crop {
            nodes = self.cropped(&nodes, crop);
        }
        let last = nodes.iter().filter(|node| node.is_none()).count();
        let stretches = nodes.split(Option::is_none).enumerate().filter(|(_, stretch)| stretch.len() >= 2);
        let span = |(index, stretch): (usize, &[_])| WaySpan {
            nodes: stretch.iter().flatten().copied().collect(),
            cut: [index > 0, index < last],
        };
        stretches.map(span).collect()
    }

    /// Leaves a gap for each node outside the crop, and adds one wherever the line crosses its edge.
    fn cropped(&self, nodes: &[Option<(i64, FixedLonLat)>], crop: &LonLatBounds) -> Vec<Option<(i64, FixedLonLat)>> {
        let mut kept = Vec::with_capacity(nodes.len());
        for (index, node) in nodes.iter().enumerate() {
            kept.push(node.filter(|&(_, place)| crop.contains(place)));
            let (&Some((_, from)), Some(&Some((_, to)))) = (node, nodes.get(index + 1)) else { continue };
            let outside = [from, to].map(|end| !crop.contains(end));
            let Some(shares) = crop.clip(from, to).filter(|_| outside.contains(&true)) else { continue };
            let ends = shares.map(|share| from.lerp(to, share));
            if self.project(ends[0]).distance(self.project(ends[1])) >= MIN_CROPPED_LENGTH_M {
                let crossings = ends.into_iter().zip(outside).filter(|&(_, outside)| outside);
                kept.extend(crossings.map(|(place, _)| Some((place.node_id(), place))));
            }
        }
        kept
    }
}

fn median<'a>(places: impl Iterator<Item = &'a FixedLonLat>) -> Option<FixedLonLat> {
    let mut distinct: Vec<[i32; 2]> = places.map(|place| place.0.to_array()).collect();
    distinct.sort_unstable();
    distinct.dedup();
    let middle = distinct.len() / 2;
    let lon = distinct.get(middle)?[0];
    let lat = distinct.select_nth_unstable_by_key(middle, |place| place[1]).1[1];
    Some(FixedLonLat(IVec2::new(lon, lat)))
}
