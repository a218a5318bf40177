//! Buildings, land cover, waterways and coasts, from ways and multipolygons.

use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::atlas::Atlas;
use super::extract::{Extract, Member, Relation, Way};
use super::place::{Bounds, Place};
use super::rings;
use super::tags::feature::Feature;
use crate::geom::signed_area_m2;
use crate::scenery::mapped::{MapFeatures, MappedArea, MappedBuilding, Outline, Waterway};

/// The areas come largest first, so that a pond is painted over the park round it.
pub(super) fn features(extract: &Extract, atlas: &Atlas) -> MapFeatures {
    let multipolygons: Vec<_> =
        extract.multipolygons.iter().filter_map(|relation| Multipolygon::of(relation, extract)).collect();
    let repeats: FxHashSet<i64> = multipolygons.iter().flat_map(Multipolygon::repeating_ways).collect();
    let tagged = extract
        .ways
        .iter()
        .filter(|way| !repeats.contains(&way.id))
        .filter_map(|way| Some((way.feature.as_deref()?, way)));
    let (lines, rings): (Vec<_>, Vec<_>) = tagged.partition(|(feature, _)| feature.is_line());

    let outlined =
        |feature, outer: &[&Way], inner: &[&Way]| (feature, outlines(feature, [outer, inner], extract.crop, atlas));
    let of_relations =
        multipolygons.par_iter().map(|polygon| outlined(polygon.feature, &polygon.outer, &polygon.inner));
    let of_ways = rings.par_iter().map(|&(feature, way)| outlined(feature, &[way], &[]));
    let mut features = MapFeatures::default();
    for (feature, outlines) in of_relations.chain(of_ways).collect::<Vec<_>>() {
        match feature {
            Feature::Building(building) if !outlines.is_empty() => {
                features.buildings.push(MappedBuilding { outlines, ..building.clone() });
            }
            &Feature::Area(cover) => {
                features.areas.extend(outlines.into_iter().map(|outline| MappedArea { outline, cover }))
            }
            _ => {}
        }
    }
    features.areas.sort_by_cached_key(|area| std::cmp::Reverse(signed_area_m2(&area.outline.outer) as u64));

    let mut coast = Vec::new();
    for (feature, way) in lines {
        let runs = atlas.runs(way).into_iter().map(|run| run.nodes.iter().map(|node| node.1).collect::<Vec<_>>());
        if let &Feature::Waterway { width_m } = feature {
            features.waterways.extend(runs.map(|line| Waterway { points: project(&line, atlas), width_m }));
        } else {
            coast.extend(runs);
        }
    }
    features.coastlines = rings::join(coast, false).iter().map(|line| project(line, atlas)).collect();
    // Two nodes may lie at one place.
    features.waterways.retain(|waterway| waterway.points.len() >= 2);
    features.coastlines.retain(|line| line.len() >= 2);
    features
}

struct Multipolygon<'a> {
    feature: &'a Feature,
    outer: Vec<&'a Way>,
    inner: Vec<&'a Way>,
}

impl<'a> Multipolygon<'a> {
    /// `None` if it is nothing that is drawn.
    fn of(relation: &'a Relation<Option<Feature>>, extract: &'a Extract) -> Option<Self> {
        let find = |id| extract.ways.binary_search_by_key(&id, |way| way.id).ok().map(|index| &extract.ways[index]);
        let (mut outer, mut inner) = (Vec::new(), Vec::new());
        for &member in &relation.members {
            match member {
                Member::Outer(id) => outer.extend(find(id)),
                Member::Inner(id) => inner.extend(find(id)),
                _ => {}
            }
        }
        let is_shared =
            |&feature: &&Feature| !feature.is_line() && outer.iter().all(|way| way.feature.as_deref() == Some(feature));
        let feature = relation.meaning.as_ref().or(outer.first()?.feature.as_deref().filter(is_shared))?;
        Some(Self { feature, outer, inner })
    }

    /// The members whose own tags only say again what the whole is.
    fn repeating_ways(&self) -> impl Iterator<Item = i64> {
        let is_building = matches!(self.feature, Feature::Building(_));
        let repeats = move |way: &&&Way| match way.feature.as_deref() {
            Some(Feature::Building(_)) => is_building,
            feature => feature == Some(self.feature),
        };
        // A building may well stand in another's courtyard.
        let inner = self.inner.iter().filter(move |_| !is_building);
        self.outer.iter().chain(inner).filter(repeats).map(|way| way.id)
    }
}

fn project(line: &[Place], atlas: &Atlas) -> Vec<DVec2> {
    let mut points: Vec<DVec2> = line.iter().map(|&place| atlas.project(place)).collect();
    points.dedup();
    points
}

/// From the outer ways and the inner ones. What reaches into the crop is kept whole.
fn outlines(feature: &Feature, ways: [&[&Way]; 2], crop: Option<Bounds>, atlas: &Atlas) -> Vec<Outline> {
    let extent = || Bounds::round(ways[0].iter().flat_map(|way| atlas.places(way)).flatten().copied());
    if crop.is_some_and(|crop| !extent().is_some_and(|extent| extent.overlaps(&crop))) {
        return Vec::new();
    }
    // What is left of a clipped building still stands within its walls.
    let is_building = matches!(feature, Feature::Building(_));
    let [outer, inner] = ways.map(|ways| {
        let stretches = ways.iter().flat_map(|way| atlas.places(way).split(Option::is_none));
        let pieces =
            stretches.filter(|places| places.len() >= 2).map(|places| places.iter().flatten().copied().collect());
        rings::close(rings::join(pieces.collect(), true).iter().map(|line| project(line, atlas)).collect(), is_building)
    });
    rings::outlines(outer, inner)
}
