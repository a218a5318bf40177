//! Buildings, land cover, waterways and coasts, from ways and multipolygons.

use glam::DVec2;
use rustc_hash::FxHashSet;

use super::atlas::Atlas;
use super::extract::{Extract, Member, Relation, Way};
use super::place::{Bounds, Place};
use super::rings;
use super::tags::feature::Feature;
use crate::scenery::mapped::{MapFeatures, MappedArea, MappedBuilding, Waterway};

/// The areas come largest first, so that a pond is painted over the park round it.
pub(super) fn features(extract: &Extract, atlas: &Atlas) -> MapFeatures {
    let mut collector = Collector { extract, atlas, features: MapFeatures::default() };
    let mut absorbed = FxHashSet::default();
    for relation in &extract.multipolygons {
        absorbed.extend(collector.add_multipolygon(relation));
    }
    let mut coast = Vec::new();
    for way in extract.ways.iter().filter(|way| !absorbed.contains(&way.id)) {
        let lines = || atlas.runs(way).into_iter().map(|run| run.nodes.iter().map(|node| node.1).collect::<Vec<_>>());
        match &way.feature {
            None => {}
            Some(Feature::Coastline) => coast.extend(lines()),
            &Some(Feature::Waterway { width_m }) => {
                let waterways: Vec<_> =
                    lines().map(|line| Waterway { points: collector.project(&line), width_m }).collect();
                collector
                    .features
                    .waterways
                    .extend(waterways.into_iter().filter(|waterway| waterway.points.len() >= 2));
            }
            Some(feature) => collector.add_polygon(feature, &[way], &[]),
        }
    }
    let coastlines = rings::join(coast, false).iter().map(|line| collector.project(line)).collect();
    let mut features = MapFeatures { coastlines, ..collector.features };
    features.areas.sort_by_cached_key(|area| std::cmp::Reverse(rings::signed_area_m2(&area.outline.outer) as u64));
    features
}

struct Collector<'a> {
    extract: &'a Extract,
    atlas: &'a Atlas<'a>,
    features: MapFeatures,
}

impl Collector<'_> {
    fn project(&self, line: &[Place]) -> Vec<DVec2> {
        let mut points: Vec<DVec2> = line.iter().map(|&place| self.atlas.project(place)).collect();
        points.dedup();
        points
    }

    /// Returns the member ways whose own tags only repeat the relation's.
    fn add_multipolygon(&mut self, relation: &Relation<Option<Feature>>) -> Vec<i64> {
        let all = &self.extract.ways;
        let ways = |role: fn(&Member) -> Option<i64>| -> Vec<&Way> {
            let find = |id| all.binary_search_by_key(&id, |way| way.id).ok().map(|index| &all[index]);
            relation.members.iter().filter_map(role).filter_map(find).collect()
        };
        let outer = ways(|member| if let Member::Outer(id) = *member { Some(id) } else { None });
        let inner = ways(|member| if let Member::Inner(id) = *member { Some(id) } else { None });
        let shared = outer.first().and_then(|way| way.feature.as_ref());
        let shared = shared
            .filter(|&feature| !feature.is_line() && outer.iter().all(|way| way.feature.as_ref() == Some(feature)));
        let Some(feature) = relation.meaning.as_ref().or(shared) else { return Vec::new() };
        self.add_polygon(feature, &outer, &inner);

        let is_building =
            |way: &&&Way| matches!((feature, &way.feature), (Feature::Building(_), Some(Feature::Building(_))));
        let repeats = |way: &&&Way| matches!(feature, Feature::Area(_)) && way.feature.as_ref() == Some(feature);
        outer.iter().filter(is_building).chain(outer.iter().chain(&inner).filter(repeats)).map(|way| way.id).collect()
    }

    fn add_polygon(&mut self, feature: &Feature, outer: &[&Way], inner: &[&Way]) {
        if let Some(crop) = self.extract.crop {
            let places = outer.iter().flat_map(|way| self.atlas.places(way)).flatten().copied();
            if !Bounds::round(places).is_some_and(|bounds| bounds.overlaps(&crop)) {
                return;
            }
        }
        // What is left of a clipped building still stands within its walls.
        let is_building = matches!(feature, Feature::Building(_));
        let [outer, inner] = [outer, inner].map(|ways| {
            let stretches = ways.iter().flat_map(|way| self.atlas.places(way).split(Option::is_none));
            let pieces =
                stretches.filter(|places| places.len() >= 2).map(|places| places.iter().flatten().copied().collect());
            rings::close(
                rings::join(pieces.collect(), true).iter().map(|line| self.project(line)).collect(),
                is_building,
            )
        });
        let outlines = rings::outlines(outer, inner);
        match feature {
            Feature::Building(building) if !outlines.is_empty() => {
                self.features.buildings.push(MappedBuilding { outlines, ..building.clone() });
            }
            &Feature::Area(cover) => {
                self.features.areas.extend(outlines.into_iter().map(|outline| MappedArea { outline, cover }));
            }
            _ => {}
        }
    }
}
