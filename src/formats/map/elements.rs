//! The nodes, ways and relations of a map, as every reader collects them.
//!
//! Tags are interpreted as each element arrives, and their text is not kept. A node takes only 16 bytes.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::coordinates::{FixedLonLat, LonLatBounds};
use super::limits::{MEMBER_LIMIT, NODE_LIMIT, RELATION_LIMIT, ROAD_LIMIT, WAY_LIMIT, WAY_NODE_LIMIT};
use super::tags::OsmTags;
use super::tags::access::parse_barrier;
use super::tags::feature::{FeatureKind, parse_feature};
use super::tags::node::{PedestrianNode, TaggedSign, parse_pedestrian_node, parse_sign};
use super::tags::restriction::{RestrictionRule, parse_restriction};
use super::tags::road::{DrivableWay, parse_drivable};
use super::warnings::WarningCounts;
use crate::roads::AccessMask;

/// The margin round a crop within which nodes are kept, so that lines can be cut at its edge and areas closed beyond
/// it.
const CROP_MARGIN_DEG: f64 = 0.05;
/// The id in a way's list for a node that has neither an id nor coordinates in the file.
pub(super) const MISSING_NODE: i64 = i64::MIN;

pub(super) struct OsmNode {
    pub id: i64,
    pub lon_lat: FixedLonLat,
}

/// An OpenStreetMap way: a line of nodes, which may be a road, a piece of scenery or part of a multipolygon.
pub(super) struct OsmWay {
    pub id: i64,
    /// The number that rises with each edit of the way, or 0 if the file gives none.
    version: u32,
    /// The way's range of `MapElements::way_nodes`.
    pub nodes: Range<usize>,
    /// The road that the way's tags describe, if they describe one.
    pub drivable: Option<Box<DrivableWay>>,
    /// The scenery that the way's tags describe, if they describe any.
    pub feature: Option<Box<FeatureKind>>,
}

/// A member of a multipolygon or of a turn restriction: its role, and the id of its way or node.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RelationMember {
    Outer(i64),
    Inner(i64),
    From(i64),
    ViaNode(i64),
    ViaWay(i64),
    To(i64),
}

impl RelationMember {
    /// Returns `None` for a combination of element type and role that the importer does not use.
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

/// An OpenStreetMap relation, with what its tags mean.
pub(super) struct OsmRelation<Meaning> {
    pub id: i64,
    pub meaning: Meaning,
    pub members: Vec<RelationMember>,
}

/// Everything that is kept of a map file.
#[derive(Default)]
pub(super) struct MapElements {
    /// The box that the scene's `map.bounds` crops the map to.
    pub crop: Option<LonLatBounds>,
    /// The bounding boxes that the file declares for itself.
    pub declared_bounds: Vec<LonLatBounds>,
    /// The bounding box of the nodes that were discarded for lying far outside the crop.
    pub discarded_bounds: Option<LonLatBounds>,
    /// Whether the file promises sorted nodes before any way, which lets a way outside the crop be discarded at once.
    pub is_sorted: bool,
    pub nodes: Vec<OsmNode>,
    /// The signs and traffic signals, by the id of their node.
    pub signs: FxHashMap<i64, TaggedSign>,
    /// The classes that may pass each barrier, by the id of its node.
    pub barriers: FxHashMap<i64, AccessMask>,
    /// The crossings and bus stops, each with the id of its node.
    pub pedestrian_nodes: Vec<(i64, PedestrianNode)>,
    pub ways: Vec<OsmWay>,
    /// The node ids of all the ways, one way after another.
    pub way_nodes: Vec<i64>,
    /// The multipolygons. A multipolygon whose meaning is `None` may have its tags on its outer way, as was usual until
    /// 2017.
    pub multipolygons: Vec<OsmRelation<Option<FeatureKind>>>,
    pub restrictions: Vec<OsmRelation<RestrictionRule>>,
    pub warnings: WarningCounts,
    road_count: usize,
    member_count: usize,
}

impl MapElements {
    pub(super) fn cropped_to(crop: Option<LonLatBounds>) -> Self {
        Self { crop, ..Self::default() }
    }

    /// Adds a node and returns its id. A node without an id is given one made from its coordinates.
    pub(super) fn add_node(&mut self, id: Option<i64>, lon_deg: f64, lat_deg: f64) -> Result<i64, String> {
        let lon_lat =
            FixedLonLat::new(lon_deg, lat_deg).ok_or_else(|| explain_invalid_coordinates(id, lon_deg, lat_deg))?;
        let id = id.unwrap_or_else(|| lon_lat.node_id());
        if self.crop.is_none_or(|crop| crop.expanded(CROP_MARGIN_DEG).contains(lon_lat)) {
            NODE_LIMIT.push(&mut self.nodes, OsmNode { id, lon_lat })?;
        } else {
            self.discarded_bounds = self
                .discarded_bounds
                .into_iter()
                .chain(LonLatBounds::enclosing([lon_lat].into_iter()))
                .reduce(LonLatBounds::union);
        }
        Ok(id)
    }

    /// Records the sign, signal, barrier, crossing or bus stop that a node's tags describe, if there is one.
    pub(super) fn tag_node(&mut self, id: i64, pairs: &[(&str, &str)]) {
        let tags = OsmTags { pairs, noun: "node", number: id };
        self.signs.extend(parse_sign(tags).map(|sign| (id, sign)));
        self.pedestrian_nodes.extend(parse_pedestrian_node(tags).map(|kind| (id, kind)));
        self.barriers.extend(parse_barrier(tags, &mut self.warnings).map(|passing| (id, passing)));
    }

    /// Gives a version to the way `id`, which must be the latest that was added.
    pub(super) fn set_way_version(&mut self, id: i64, version: u32) {
        self.ways.last_mut().filter(|way| way.id == id).into_iter().for_each(|way| way.version = version);
    }

    /// Adds a way. A way without tags is kept too, because a multipolygon may refer to it later.
    pub(super) fn add_way(
        &mut self,
        id: i64,
        tags: OsmTags,
        mut nodes: impl Iterator<Item = i64>,
    ) -> Result<(), String> {
        let start = self.way_nodes.len();
        nodes.try_for_each(|node| WAY_NODE_LIMIT.push(&mut self.way_nodes, node))?;
        let is_kept = |id: &i64| self.nodes.binary_search_by_key(id, |node| node.id).is_ok();
        if self.is_sorted && self.crop.is_some() && !self.way_nodes[start..].iter().any(is_kept) {
            self.way_nodes.truncate(start);
            return Ok(());
        }
        let drivable = parse_drivable(tags, &mut self.warnings).map(Box::new);
        let feature = parse_feature(tags, &mut self.warnings).map(Box::new);
        self.road_count += usize::from(drivable.is_some());
        ROAD_LIMIT.check(self.road_count)?;
        WAY_LIMIT.push(&mut self.ways, OsmWay { id, version: 0, nodes: start..self.way_nodes.len(), drivable, feature })
    }

    /// Adds a relation if it is a multipolygon or a turn restriction that applies to some class.
    pub(super) fn add_relation(
        &mut self,
        tags: OsmTags,
        members: impl Iterator<Item = RelationMember>,
    ) -> Result<(), String> {
        let id = tags.number;
        match tags.get("type") {
            Some("multipolygon") => self.add_multipolygon(id, tags, members.collect()),
            Some(kind) if kind.starts_with("restriction") => match parse_restriction(tags, &mut self.warnings) {
                Some(meaning) => {
                    let members = self.count_members(members.collect())?;
                    RELATION_LIMIT.push(&mut self.restrictions, OsmRelation { id, meaning, members })
                }
                None => Ok(()),
            },
            _ => Ok(()),
        }
    }

    pub(super) fn add_multipolygon(
        &mut self,
        id: i64,
        tags: OsmTags,
        members: Vec<RelationMember>,
    ) -> Result<(), String> {
        let meaning = parse_feature(tags, &mut self.warnings).filter(|feature| !feature.is_line());
        let members = self.count_members(members)?;
        RELATION_LIMIT.push(&mut self.multipolygons, OsmRelation { id, meaning, members })
    }

    /// Counts a relation's members against the limit, and hands them back.
    fn count_members(&mut self, members: Vec<RelationMember>) -> Result<Vec<RelationMember>, String> {
        self.member_count += members.len();
        MEMBER_LIMIT.check(self.member_count).map(|()| members)
    }

    /// Sorts the elements by id, so that the file's order does not matter. Of a repeated way or relation, the newest
    /// copy with tags is kept: merged files repeat elements, and Overpass repeats them without tags.
    pub(super) fn sort_and_dedup(&mut self) {
        self.nodes.sort_unstable_by_key(|node| node.id);
        self.pedestrian_nodes.sort_unstable();
        self.pedestrian_nodes.dedup();
        self.ways
            .sort_by_key(|way| (way.id, std::cmp::Reverse(way.version), way.drivable.is_none(), way.feature.is_none()));
        self.ways.dedup_by_key(|way| way.id);
        self.multipolygons.sort_by_key(|relation| (relation.id, relation.meaning.is_none()));
        self.multipolygons.dedup_by_key(|relation| relation.id);
        self.restrictions.sort_by_key(|relation| relation.id);
        self.restrictions.dedup_by_key(|relation| relation.id);
    }

    /// The coordinates of each entry of `way_nodes`, or `None` where the node is missing. The nodes must be sorted
    /// first.
    pub(super) fn way_node_coordinates(&self) -> Vec<Option<FixedLonLat>> {
        let lon_lat = |last: &mut usize, &id: &i64| {
            // Nodes that were drawn together have consecutive ids, so trying the neighbours saves most binary searches.
            let mut beside = [*last + 1, last.wrapping_sub(1)].into_iter();
            let found = beside.find(|&index| self.nodes.get(index).is_some_and(|node| node.id == id));
            *last = found.or_else(|| self.nodes.binary_search_by_key(&id, |node| node.id).ok())?;
            Some(self.nodes[*last].lon_lat)
        };
        self.way_nodes.par_iter().map_with(0, lon_lat).collect()
    }
}

#[cold]
fn explain_invalid_coordinates(id: Option<i64>, lon_deg: f64, lat_deg: f64) -> String {
    let subject = id.map_or("a point".into(), |id| format!("node {id}"));
    let remedy = match FixedLonLat::new(lat_deg, lon_deg) {
        Some(_) => "longitude and latitude seem to be swapped",
        None if lon_deg.is_finite() && lat_deg.is_finite() => {
            "the map seems to be projected; save it in WGS 84 (EPSG:4326)"
        }
        None => "they must be finite",
    };
    format!("{subject} is at lon {lon_deg}, lat {lat_deg}, which are not degrees: {remedy}")
}
