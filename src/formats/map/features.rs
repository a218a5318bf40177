//! Builds a map's scenery from its ways and multipolygons: buildings, land cover, waterways, coastlines, and what
//! people on foot use.

use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::building_parts::replace_outlines_with_parts;
use super::coordinates::{FixedLonLat, LonLatBounds};
use super::elements::{MapElements, OsmRelation, OsmWay, RelationMember};
use super::nested_buildings::hide_nested_buildings;
use super::tags::feature::FeatureKind;
use super::tags::node::PedestrianNode;
use super::way_geometry::{MAX_DISTANCE_KM, WayGeometry};
use super::{footways, rings};
use crate::geom::{capsule, signed_area_m2};
use crate::scenery::mapped::{MapFeatures, MappedArea, MappedBuilding, MappedCover, MappedPolygon, Waterway};

/// Builds all the scenery. The areas are sorted largest first, so that a pond is painted over the park round it.
pub(super) fn build_features(elements: &MapElements, geometry: &WayGeometry) -> MapFeatures {
    let multipolygons: Vec<_> =
        elements.multipolygons.iter().filter_map(|relation| Multipolygon::resolve(relation, elements)).collect();
    let repeats: FxHashSet<i64> = multipolygons.iter().flat_map(Multipolygon::redundant_ways).collect();
    let tagged = elements
        .ways
        .iter()
        .filter(|way| !repeats.contains(&way.id))
        .filter_map(|way| Some((way.feature.as_deref()?, way)));
    let (lines, rings): (Vec<_>, Vec<_>) = tagged.partition(|(feature, _)| feature.is_line());

    let outlined = |feature, outer: &[&OsmWay], inner: &[&OsmWay]| {
        (feature, build_outlines(feature, [outer, inner], elements.crop, geometry))
    };
    let of_relations =
        multipolygons.par_iter().map(|polygon| outlined(polygon.feature, &polygon.outer, &polygon.inner));
    let of_ways = rings.par_iter().map(|&(feature, way)| outlined(feature, &[way], &[]));
    let mut features = MapFeatures::default();
    for (feature, outlines) in of_relations.chain(of_ways).collect::<Vec<_>>() {
        match feature {
            FeatureKind::Building(building) if !outlines.is_empty() => {
                features.buildings.push(MappedBuilding { outlines, ..building.clone() });
            }
            &FeatureKind::LandCover(cover) => {
                features.areas.extend(outlines.into_iter().map(|outline| MappedArea { outline, cover }))
            }
            _ => {}
        }
    }
    replace_outlines_with_parts(&mut features.buildings);
    hide_nested_buildings(&mut features.buildings);
    features.areas.sort_by_cached_key(|area| std::cmp::Reverse(signed_area_m2(&area.outline.outer) as u64));

    let (mut coast, mut footways) = (Vec::new(), Vec::new());
    for (feature, way) in lines {
        let spans =
            geometry.spans(way).into_iter().map(|span| span.nodes.iter().map(|node| node.1).collect::<Vec<_>>());
        if let &FeatureKind::Waterway { width_m } = feature {
            features.waterways.extend(spans.map(|line| Waterway { points: project(&line, geometry), width_m }));
        } else if let &FeatureKind::HarbourWall { width_m } = feature {
            features.areas.extend(spans.flat_map(|line| harbour_wall_areas(project(&line, geometry), width_m)));
        } else if let &FeatureKind::Footway { width_m } = feature {
            footways.extend(spans.map(|line| (line, width_m)));
        } else {
            coast.extend(spans);
        }
    }
    features.footways = footways::cut_where_they_meet(&footways, geometry);
    for &(id, kind) in &elements.pedestrian_nodes {
        let index = elements.nodes.binary_search_by_key(&id, |node| node.id).ok();
        let place = index.map(|index| geometry.project(elements.nodes[index].lon_lat));
        match (place.filter(|place| place.length() < MAX_DISTANCE_KM * 1e3), kind) {
            (Some(place), PedestrianNode::MarkedCrossing(marking)) => features.crossings.push((place, marking)),
            (Some(place), PedestrianNode::BusStop) => features.bus_stops.push(place),
            (None, _) => {}
        }
    }
    features.coastlines = rings::join_pieces(coast, false).iter().map(|line| project(line, geometry)).collect();
    // A line whose nodes all have the same coordinates has been reduced to a single point.
    features.waterways.retain(|waterway| waterway.points.len() >= 2);
    features.coastlines.retain(|line| line.len() >= 2);
    features
}

/// A closed line is the wall's outline, and any other is its centre line.
fn harbour_wall_areas(mut line: Vec<DVec2>, width_m: f32) -> Vec<MappedArea> {
    let rings = if line.len() > 3 && line.first() == line.last() {
        line.pop();
        if signed_area_m2(&line) < 0.0 {
            line.reverse();
        }
        vec![line]
    } else {
        line.array_windows().map(|&[from, to]| capsule(from, to, f64::from(width_m) / 2.0).to_vec()).collect()
    };
    let area =
        |outer| MappedArea { outline: MappedPolygon { outer, holes: Vec::new() }, cover: MappedCover::HarbourWall };
    rings.into_iter().map(area).collect()
}

/// A multipolygon relation whose member ways have been looked up.
struct Multipolygon<'a> {
    feature: &'a FeatureKind,
    outer: Vec<&'a OsmWay>,
    inner: Vec<&'a OsmWay>,
}

impl<'a> Multipolygon<'a> {
    /// Looks up a relation's ways. Returns `None` if neither the relation's tags nor its outer ways' tags describe an
    /// area that is drawn.
    fn resolve(relation: &'a OsmRelation<Option<FeatureKind>>, elements: &'a MapElements) -> Option<Self> {
        let find = |id| elements.ways.binary_search_by_key(&id, |way| way.id).ok().map(|index| &elements.ways[index]);
        let (mut outer, mut inner) = (Vec::new(), Vec::new());
        for &member in &relation.members {
            match member {
                RelationMember::Outer(id) => outer.extend(find(id)),
                RelationMember::Inner(id) => inner.extend(find(id)),
                _ => {}
            }
        }
        let is_shared = |&feature: &&FeatureKind| {
            !feature.is_line() && outer.iter().all(|way| way.feature.as_deref() == Some(feature))
        };
        let feature = relation.meaning.as_ref().or(outer.first()?.feature.as_deref().filter(is_shared))?;
        Some(Self { feature, outer, inner })
    }

    /// The ids of the member ways whose tags repeat the multipolygon's meaning, and which must not be drawn a second
    /// time.
    fn redundant_ways(&self) -> impl Iterator<Item = i64> {
        let is_building = matches!(self.feature, FeatureKind::Building(_));
        let repeats = move |way: &&&OsmWay| match way.feature.as_deref() {
            Some(FeatureKind::Building(own)) => {
                matches!(self.feature, FeatureKind::Building(it) if it.role == own.role)
            }
            feature => feature == Some(self.feature),
        };
        // An inner way that is tagged as a building is a separate building in the courtyard.
        let inner = self.inner.iter().filter(move |_| !is_building);
        self.outer.iter().chain(inner).filter(repeats).map(|way| way.id)
    }
}

fn project(line: &[FixedLonLat], geometry: &WayGeometry) -> Vec<DVec2> {
    let mut points: Vec<DVec2> = line.iter().map(|&lon_lat| geometry.project(lon_lat)).collect();
    points.dedup();
    points
}

/// Builds a feature's outlines from its outer ways and its inner ways. A feature that reaches into the crop is kept
/// whole.
fn build_outlines(
    feature: &FeatureKind,
    ways: [&[&OsmWay]; 2],
    crop: Option<LonLatBounds>,
    geometry: &WayGeometry,
) -> Vec<MappedPolygon> {
    let extent =
        || LonLatBounds::enclosing(ways[0].iter().flat_map(|way| geometry.node_coordinates(way)).flatten().copied());
    if crop.is_some_and(|crop| !extent().is_some_and(|extent| extent.overlaps(&crop))) {
        return Vec::new();
    }
    // A building with missing nodes is always closed, because the remaining outline still lies within its true walls.
    let is_building = matches!(feature, FeatureKind::Building(_));
    let [outer, inner] = ways.map(|ways| {
        let stretches = ways.iter().flat_map(|way| geometry.node_coordinates(way).split(Option::is_none));
        let pieces = stretches
            .filter(|lon_lats| lon_lats.len() >= 2)
            .map(|lon_lats| lon_lats.iter().flatten().copied().collect());
        rings::close_rings(
            rings::join_pieces(pieces.collect(), true).iter().map(|line| project(line, geometry)).collect(),
            is_building,
        )
    });
    rings::assemble_outlines(outer, inner)
}
