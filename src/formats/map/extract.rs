//! What the readers keep of a map: 16 bytes of each node, each way's node ids, and the meaning of the tags.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::limits::{MEMBERS, NODES, RELATIONS, ROADS, WAY_NODES, WAYS};
use super::place::{Bounds, Place};
use super::tags::Tags;
use super::tags::feature::{Feature, feature};
use super::tags::node::{Posted, posted};
use super::tags::road::{Drivable, drivable, restriction_is_only};
use super::warnings::Warnings;

/// Nodes this far outside a crop are kept, so that lines can be cut on it and areas closed beyond it.
const CROP_MARGIN_DEG: f64 = 0.05;
/// Stands in a way for a node of which nothing is known.
pub(super) const MISSING_NODE: i64 = i64::MIN;

pub(super) struct Node {
    pub id: i64,
    pub place: Place,
}

pub(super) struct Way {
    pub id: i64,
    /// Into `Extract::way_nodes`.
    pub nodes: Range<usize>,
    pub drivable: Option<Box<Drivable>>,
    pub feature: Option<Box<Feature>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Member {
    Outer(i64),
    Inner(i64),
    From(i64),
    ViaNode(i64),
    ViaWay(i64),
    To(i64),
}

impl Member {
    pub(super) fn new(kind: &str, role: &str, id: i64) -> Option<Self> {
        match (kind, role) {
            ("way", "outer" | "") => Some(Self::Outer(id)),
            ("way", "inner") => Some(Self::Inner(id)),
            ("way", "from") => Some(Self::From(id)),
            ("node", "via") => Some(Self::ViaNode(id)),
            ("way", "via") => Some(Self::ViaWay(id)),
            ("way", "to") => Some(Self::To(id)),
            _ => None,
        }
    }
}

pub(super) struct Relation<Meaning> {
    pub id: i64,
    pub meaning: Meaning,
    pub members: Vec<Member>,
}

#[derive(Default)]
pub(super) struct Extract {
    pub crop: Option<Bounds>,
    /// The boxes that the file says it was cut to.
    pub declared_bounds: Vec<Bounds>,
    /// The box round the nodes that were left out for lying far outside the crop.
    pub cropped_away: Option<Bounds>,
    /// The file promises its nodes first and in order, so that ways outside the crop can be told at once.
    pub is_sorted: bool,
    pub nodes: Vec<Node>,
    pub signs: FxHashMap<i64, Posted>,
    pub ways: Vec<Way>,
    pub way_nodes: Vec<i64>,
    /// One without a feature has its tags on its outer way, as was usual until 2017.
    pub multipolygons: Vec<Relation<Option<Feature>>>,
    /// Each with whether it names the only way on.
    pub restrictions: Vec<Relation<bool>>,
    pub warnings: Warnings,
    roads: usize,
    members: usize,
}

impl Extract {
    pub(super) fn cropped_to(crop: Option<Bounds>) -> Self {
        Self { crop, ..Self::default() }
    }

    /// A node without an id is known by its place. Returns its id.
    pub(super) fn add_node(&mut self, id: Option<i64>, lon_deg: f64, lat_deg: f64) -> Result<i64, String> {
        let place = Place::new(lon_deg, lat_deg).ok_or_else(|| not_degrees(id, lon_deg, lat_deg))?;
        let id = id.unwrap_or_else(|| place.id());
        if self.crop.is_none_or(|crop| crop.grown(CROP_MARGIN_DEG).contains(place)) {
            NODES.push(&mut self.nodes, Node { id, place })?;
        } else {
            self.cropped_away =
                self.cropped_away.into_iter().chain(Bounds::round([place].into_iter())).reduce(Bounds::union);
        }
        Ok(id)
    }

    pub(super) fn tag_node(&mut self, id: i64, pairs: &[(&str, &str)]) {
        if let Some(posted) = posted(Tags { pairs, noun: "node", number: id }) {
            self.signs.insert(id, posted);
        }
    }

    /// Even a way without tags is kept, since a multipolygon may turn out to need it.
    pub(super) fn add_way(&mut self, id: i64, tags: Tags, mut nodes: impl Iterator<Item = i64>) -> Result<(), String> {
        let start = self.way_nodes.len();
        nodes.try_for_each(|node| WAY_NODES.push(&mut self.way_nodes, node))?;
        let is_kept = |id: &i64| self.nodes.binary_search_by_key(id, |node| node.id).is_ok();
        if self.is_sorted && self.crop.is_some() && !self.way_nodes[start..].iter().any(is_kept) {
            self.way_nodes.truncate(start);
            return Ok(());
        }
        let drivable = drivable(tags, &mut self.warnings).map(Box::new);
        let feature = feature(tags, &mut self.warnings).map(Box::new);
        self.roads += usize::from(drivable.is_some());
        ROADS.check(self.roads)?;
        WAYS.push(&mut self.ways, Way { id, nodes: start..self.way_nodes.len(), drivable, feature })
    }

    pub(super) fn add_relation(&mut self, tags: Tags, members: impl Iterator<Item = Member>) -> Result<(), String> {
        let id = tags.number;
        match tags.get("type") {
            Some("multipolygon") => self.add_multipolygon(id, tags, members.collect()),
            Some("restriction" | "restriction:motorcar") => match restriction_is_only(tags, &mut self.warnings) {
                Some(only) => {
                    let members = self.counted(members.collect())?;
                    RELATIONS.push(&mut self.restrictions, Relation { id, meaning: only, members })
                }
                None => Ok(()),
            },
            _ => Ok(()),
        }
    }

    pub(super) fn add_multipolygon(&mut self, id: i64, tags: Tags, members: Vec<Member>) -> Result<(), String> {
        let meaning = feature(tags, &mut self.warnings).filter(|feature| !feature.is_line());
        let members = self.counted(members)?;
        RELATIONS.push(&mut self.multipolygons, Relation { id, meaning, members })
    }

    fn counted(&mut self, members: Vec<Member>) -> Result<Vec<Member>, String> {
        self.members += members.len();
        MEMBERS.check(self.members).map(|()| members)
    }

    /// Makes the map independent of the file's order. Merged extracts repeat elements, and Overpass repeats them bare.
    pub(super) fn sort(&mut self) {
        self.nodes.sort_unstable_by_key(|node| node.id);
        self.ways.sort_by_key(|way| (way.id, way.drivable.is_none(), way.feature.is_none()));
        self.ways.dedup_by_key(|way| way.id);
        self.multipolygons.sort_by_key(|relation| (relation.id, relation.meaning.is_none()));
        self.multipolygons.dedup_by_key(|relation| relation.id);
        self.restrictions.sort_by_key(|relation| relation.id);
        self.restrictions.dedup_by_key(|relation| relation.id);
    }

    /// The place of every entry of `way_nodes`. The nodes must be sorted.
    pub(super) fn locate(&self) -> Vec<Option<Place>> {
        let place = |last: &mut usize, &id: &i64| {
            // Nodes that were drawn in one go have consecutive ids, which saves most of the searches.
            let mut beside = [*last + 1, last.wrapping_sub(1)].into_iter();
            let found = beside.find(|&index| self.nodes.get(index).is_some_and(|node| node.id == id));
            *last = found.or_else(|| self.nodes.binary_search_by_key(&id, |node| node.id).ok())?;
            Some(self.nodes[*last].place)
        };
        self.way_nodes.par_iter().map_with(0, place).collect()
    }
}

#[cold]
fn not_degrees(id: Option<i64>, lon_deg: f64, lat_deg: f64) -> String {
    let subject = id.map_or("a point".into(), |id| format!("node {id}"));
    let remedy = match Place::new(lat_deg, lon_deg) {
        Some(_) => "longitude and latitude seem to be swapped",
        None if lon_deg.is_finite() && lat_deg.is_finite() => {
            "the map seems to be projected; save it in WGS 84 (EPSG:4326)"
        }
        None => "they must be finite",
    };
    format!("{subject} is at lon {lon_deg}, lat {lat_deg}, which are not degrees: {remedy}")
}

/// Overpass sends what it has and then a remark, when a query runs out of time or memory.
pub(super) fn check_remark(remark: &str) -> Result<(), String> {
    match remark.contains("error") {
        true => Err(format!("Overpass did not finish this map, and says: {}", remark.trim().escape_debug())),
        false => Ok(()),
    }
}
