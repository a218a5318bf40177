//! Finds where a map's ways lie: looks up their nodes, chooses the projection, and cuts them where the data or the crop
//! ends.

use glam::{DVec2, IVec2};

use super::coordinates::{FixedLonLat, LonLatBounds};
use super::elements::{MapElements, OsmWay};
use crate::formats::{LonLat, Projection};

/// The greatest distance of a node from the origin. The projection stretches lengths by 0.3% there, and a farther node
/// is probably misplaced.
pub(super) const MAX_DISTANCE_KM: f64 = 500.0;
const KM_PER_DEGREE: f64 = 111.2;
/// The shortest part of a segment that a crop keeps. If less lies inside the crop, the line ends at its last node
/// inside.
const MIN_CROPPED_LENGTH_M: f64 = 2.0;

/// An unbroken part of a way, whose nodes are all in the file and inside the crop.
pub(super) struct WaySpan {
    /// The id and the coordinates of each node. There are at least two nodes.
    pub nodes: Vec<(i64, FixedLonLat)>,
    /// Whether the way was cut before the span's first node, and whether it was cut after the last.
    pub cut: [bool; 2],
}

/// The coordinates of the nodes of every way, and the projection that converts them to metres.
pub(super) struct WayGeometry<'a> {
    elements: &'a MapElements,
    /// The coordinates of each entry of `MapElements::way_nodes`, or `None` for a node that is missing or too far away.
    coordinates: Vec<Option<FixedLonLat>>,
    /// The centre of the map. It is the median of the roads' nodes, so that a few misplaced nodes cannot move it.
    pub centre: LonLat,
    pub projection: Projection,
    /// The ids of the drivable ways that have a node farther than `MAX_DISTANCE_KM` from the origin, in rising order.
    pub far_way_ids: Vec<i64>,
}

impl<'a> WayGeometry<'a> {
    /// Projects about `origin`, or about the map's centre without one. Returns `None` if no road has a node with
    /// coordinates.
    pub(super) fn new(elements: &'a MapElements, origin: Option<LonLat>) -> Option<Self> {
        let mut lon_lats = elements.way_node_coordinates();
        let roads = || elements.ways.iter().filter(|way| way.drivable.is_some());
        let on_roads = || roads().flat_map(|way| &lon_lats[way.nodes.clone()]).flatten();
        let within = on_roads().filter(|&&lon_lat| elements.crop.is_none_or(|crop| crop.contains(lon_lat)));
        let centre = median(within).or_else(|| median(on_roads()))?.degrees();

        let origin = origin.unwrap_or(centre);
        let scale = DVec2::new(origin.lat_deg.to_radians().cos(), 1.0) * KM_PER_DEGREE;
        let is_far = |lon_lat: &FixedLonLat| {
            let LonLat { lon_deg, lat_deg } = lon_lat.degrees();
            let east_deg = (lon_deg - origin.lon_deg).abs();
            let apart_km = DVec2::new(east_deg.min(360.0 - east_deg), lat_deg - origin.lat_deg) * scale;
            apart_km.length_squared() > MAX_DISTANCE_KM * MAX_DISTANCE_KM
        };
        let far_way_ids = roads().filter(|way| lon_lats[way.nodes.clone()].iter().flatten().any(is_far));
        let far_way_ids = far_way_ids.map(|way| way.id).collect();
        lon_lats.iter_mut().for_each(|lon_lat| *lon_lat = lon_lat.filter(|lon_lat| !is_far(lon_lat)));
        Some(Self { elements, coordinates: lon_lats, centre, projection: Projection::centred_on(origin), far_way_ids })
    }

    pub(super) fn project(&self, lon_lat: FixedLonLat) -> DVec2 {
        self.projection.project(lon_lat.degrees())
    }

    /// The coordinates of a way's nodes, with `None` for a node that is missing or too far away.
    pub(super) fn node_coordinates(&self, way: &OsmWay) -> &[Option<FixedLonLat>] {
        &self.coordinates[way.nodes.clone()]
    }

    /// The parts of a way that are in the file and inside the crop. A node that is listed twice in a row counts once.
    pub(super) fn spans(&self, way: &OsmWay) -> Vec<WaySpan> {
        let ids = self.elements.way_nodes[way.nodes.clone()].iter();
        let mut nodes: Vec<_> =
            ids.zip(self.node_coordinates(way)).map(|(&id, &lon_lat)| Some((id, lon_lat?))).collect();
        nodes.dedup();
        if let Some(crop) = &self.elements.crop {
            nodes = self.cropped(&nodes, crop);
        }
        let last = nodes.iter().filter(|node| node.is_none()).count();
        let spans = nodes.split(Option::is_none).enumerate().filter(|(_, span_nodes)| span_nodes.len() >= 2);
        let span = |(index, span_nodes): (usize, &[Option<_>])| WaySpan {
            nodes: span_nodes.iter().flatten().copied().collect(),
            cut: [index > 0, index < last],
        };
        spans.map(span).collect()
    }

    /// Replaces each node outside the crop with `None`, and adds a node wherever the line crosses the crop's edge.
    fn cropped(&self, nodes: &[Option<(i64, FixedLonLat)>], crop: &LonLatBounds) -> Vec<Option<(i64, FixedLonLat)>> {
        let mut kept = Vec::with_capacity(nodes.len());
        for (index, node) in nodes.iter().enumerate() {
            kept.push(node.filter(|&(_, lon_lat)| crop.contains(lon_lat)));
            let (&Some((_, from)), Some(&Some((_, to)))) = (node, nodes.get(index + 1)) else { continue };
            let outside = [from, to].map(|end| !crop.contains(end));
            let Some(fractions) = crop.clip(from, to).filter(|_| outside.contains(&true)) else { continue };
            let ends = fractions.map(|fraction| from.lerp(to, fraction));
            if self.project(ends[0]).distance(self.project(ends[1])) >= MIN_CROPPED_LENGTH_M {
                let crossings = ends.into_iter().zip(outside).filter(|&(_, outside)| outside);
                kept.extend(crossings.map(|(lon_lat, _)| Some((lon_lat.node_id(), lon_lat))));
            }
        }
        kept
    }
}

/// The median longitude and the median latitude of the distinct coordinates.
fn median<'a>(lon_lats: impl Iterator<Item = &'a FixedLonLat>) -> Option<FixedLonLat> {
    let mut distinct: Vec<[i32; 2]> = lon_lats.map(|lon_lat| lon_lat.0.to_array()).collect();
    distinct.sort_unstable();
    distinct.dedup();
    let middle = distinct.len() / 2;
    let lon = distinct.get(middle)?[0];
    let lat = distinct.select_nth_unstable_by_key(middle, |lon_lat| lon_lat[1]).1[1];
    Some(FixedLonLat(IVec2::new(lon, lat)))
}
