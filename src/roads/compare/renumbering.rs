//! Maps the ids of one network to the ids of the next, after an edit or a change of regions.
//!
//! A region that is in both networks with the same edits differs only in its ids. Elsewhere, lanes and junctions are
//! matched by shape.

use std::ops::Range;

use glam::DVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::geom::{Aabb, GridIndex, Id, IdRange, IdVec};
use crate::roads::network::{
    ConnectorId, EdgeId, Junction, JunctionId, Lane, LaneId, LinkId, Network, Path, RegionRanges, SegmentCursor,
};

/// Two paths count as the same if they stay this close. A road that is cut elsewhere is sampled afresh, and so moves a
/// little.
const SAME_LINE_M: f32 = 0.04;
const COMPARISON_STEP_M: f32 = 5.0;
const CELL_M: f64 = 4.0;

/// Tables from the ids of an old network to the ids of a new network. An entry is `None` if its item has gone or
/// changed.
pub(crate) struct Renumbering {
    pub links: IdVec<LinkId, Option<LinkId>>,
    pub edges: IdVec<EdgeId, Option<EdgeId>>,
    pub lanes: IdVec<LaneId, Option<LaneId>>,
    pub junctions: IdVec<JunctionId, Option<JunctionId>>,
    pub connectors: IdVec<ConnectorId, Option<ConnectorId>>,
    pub is_edit: bool,
    /// For each old lane that an edit has changed, the new lanes that lie near it.
    replacement_lanes: FxHashMap<LaneId, Vec<LaneId>>,
    /// The ranges of path samples that were copied to the new network, each with its new start.
    moved_samples: Vec<(Range<u32>, u32)>,
}

/// Files ids in a grid by their positions.
fn index_by_place<I: Id>(ids: impl Iterator<Item = I>, place: impl Fn(I) -> DVec2) -> GridIndex<SmallVec<[I; 2]>> {
    let mut grid = GridIndex::new(CELL_M);
    ids.for_each(|id| grid.insert(place(id), id));
    grid
}

/// The network before a change and the network after it.
#[derive(Clone, Copy)]
struct NetworkPair<'a>(&'a Network, &'a Network);

impl NetworkPair<'_> {
    fn same_path(self, old: &Path, new: &Path) -> bool {
        let steps = (old.length_m / COMPARISON_STEP_M).ceil().max(2.0);
        let agree = |step: u32| {
            let along_m = old.length_m * step as f32 / steps;
            self.0.paths.at(old, along_m).position.distance(self.1.paths.at(new, along_m).position) < SAME_LINE_M.into()
        };
        (old.length_m - new.length_m).abs() < SAME_LINE_M && (0..=steps as u32).all(agree)
    }

    /// Whether two lanes have the same shape and role. The stop line may have moved, and the lane may have opened or
    /// closed.
    fn same_lane(self, old: &Lane, new: &Lane) -> bool {
        let kind =
            |lane: &Lane| (lane.index, lane.lanes_in_edge, lane.keep_clear, lane.is_single_track, lane.ring.is_some());
        let same_height = || (self.0.paths.at(&old.path, 0.0).z - self.1.paths.at(&new.path, 0.0).z).abs() < 2.0;
        kind(old) == kind(new) && same_height() && self.same_path(&old.path, &new.path)
    }

    /// Whether two junctions have the same connectors, and so the same conflicts. The control may differ, since the
    /// safety of a claim does not depend on the control.
    fn same_junction(self, old: &Junction, new: &Junction) -> bool {
        let same = |(a, b): (ConnectorId, ConnectorId)| {
            let (a, b) = (&self.0.connectors[a], &self.1.connectors[b]);
            (a.stop_line_m - b.stop_line_m).abs() < SAME_LINE_M && self.same_path(&a.path, &b.path)
        };
        (old.centre.z - new.centre.z).abs() < 2.0
            && old.connectors.len() == new.connectors.len()
            && old.connectors.iter().zip(new.connectors.iter()).all(same)
    }
}

fn map_range<I: Id>(table: &mut IdVec<I, Option<I>>, old: IdRange<I>, new: IdRange<I>) {
    old.iter().zip(new.iter()).for_each(|(old, new)| table[old] = Some(new));
}

fn all_ids<I: Id, T>(items: &IdVec<I, T>) -> IdRange<I> {
    IdRange::new(0..items.len())
}

impl Renumbering {
    pub(crate) fn between(before: &Network, after: &Network) -> Self {
        let mut ids = Self {
            links: before.links.map(|_| None),
            edges: before.edges.map(|_| None),
            lanes: before.lanes.map(|_| None),
            junctions: before.junctions.map(|_| None),
            connectors: before.connectors.map(|_| None),
            is_edit: false,
            replacement_lanes: FxHashMap::default(),
            moved_samples: Vec::new(),
        };
        let pair = NetworkPair(before, after);
        if before.regions.is_empty() {
            ids.match_shapes(
                pair,
                [before, after].map(|it| all_ids(&it.lanes)),
                [before, after].map(|it| all_ids(&it.junctions)),
            );
        }
        for old in &before.regions {
            match after.regions.iter().find(|new| new.region == old.region) {
                Some(new) if new.edition == old.edition => ids.map_region(old, new),
                Some(new) => ids.match_shapes(pair, [old.lanes, new.lanes], [old.junctions, new.junctions]),
                None => {}
            }
        }
        for lane in ids.lanes.iter_mut() {
            lane.take_if(|lane| after.is_unused_stub(after.lanes[*lane].edge));
        }
        for (id, edge) in before.edges.enumerated() {
            let lanes: Option<SmallVec<[LaneId; 8]>> = edge.lanes.iter().map(|lane| ids.lanes[lane]).collect();
            ids.edges[id] = lanes.and_then(|lanes| Some(after.lanes[*lanes.first()?].edge));
            if ids.edges[id].is_none() {
                edge.lanes.iter().for_each(|lane| ids.lanes[lane] = None);
            }
        }
        for (id, link) in
            before.links.enumerated().filter(|(_, link)| link.edges().all(|edge| ids.edges[edge].is_some()))
        {
            ids.links[id] = ids.edges[link.forward].map(|edge| after.edges[edge].link);
        }
        ids
    }

    fn map_region(&mut self, old: &RegionRanges, new: &RegionRanges) {
        map_range(&mut self.lanes, old.lanes, new.lanes);
        map_range(&mut self.junctions, old.junctions, new.junctions);
        map_range(&mut self.connectors, old.connectors, new.connectors);
        self.moved_samples.push((old.samples.clone(), new.samples.start));
    }

    /// Matches the old lanes and junctions in some ranges with the new ones of the same shape. Each pair of ranges is
    /// the old range and the new range.
    fn match_shapes(&mut self, pair: NetworkPair, lanes: [IdRange<LaneId>; 2], junctions: [IdRange<JunctionId>; 2]) {
        let NetworkPair(before, after) = pair;
        self.is_edit = true;
        let around = |place: DVec2| Aabb::around(place, SAME_LINE_M.into());
        let centres = index_by_place(junctions[1].iter(), |id| after.junctions[id].centre.truncate());
        for (id, old) in junctions[0].iter().map(|id| (id, &before.junctions[id])) {
            self.junctions[id] = centres
                .items_near_box(around(old.centre.truncate()))
                .copied()
                .find(|&new| pair.same_junction(old, &after.junctions[new]));
            if let Some(new) = self.junctions[id] {
                map_range(&mut self.connectors, old.connectors, after.junctions[new].connectors);
            }
        }

        let start = |network: &Network, id: LaneId| network.paths.at(&network.lanes[id].path, 0.0).position;
        let (starts, mut is_matched) =
            (index_by_place(lanes[1].iter(), |id| start(after, id)), after.lanes.map(|_| false));
        for kerb_lane in lanes[0].iter().filter(|&id| before.lanes[id].index == 0) {
            let old = before.lanes_of_same_edge(kerb_lane);
            let agrees = |new: &IdRange<LaneId>| {
                old.iter()
                    .zip(new.iter())
                    .all(|(a, b)| !is_matched[b] && pair.same_lane(&before.lanes[a], &after.lanes[b]))
            };
            if let Some(new) = starts
                .items_near_box(around(start(before, kerb_lane)))
                .map(|&id| after.lanes_of_same_edge(id))
                .find(agrees)
            {
                map_range(&mut self.lanes, old, new);
                new.iter().for_each(|lane| is_matched[lane] = true);
            }
        }

        // The margin makes a lane's replacements include the new lanes that run over the junctions at its ends.
        const MARGIN_M: f64 = 30.0;
        let bounds =
            |network: &Network, id: LaneId| network.links[network.edges[network.lanes[id].edge].link].centre.aabb();
        let fresh: Vec<_> = lanes[1].iter().filter(|&id| !is_matched[id]).map(|id| (id, bounds(after, id))).collect();
        for id in lanes[0].iter().filter(|&id| self.lanes[id].is_none()) {
            let area = bounds(before, id).expanded(MARGIN_M);
            let near = fresh.iter().filter(|(_, fresh_area)| fresh_area.intersects(area));
            self.replacement_lanes.insert(id, near.map(|(id, _)| *id).collect());
        }
    }

    /// Finds the new lane that runs through a place on a changed lane in the same direction, and the distance along the
    /// new lane.
    pub(crate) fn relocate(
        &self,
        after: &Network,
        lane: LaneId,
        place: DVec2,
        heading: glam::Vec2,
    ) -> Option<(LaneId, f32)> {
        const MAX_OFFSET_M: f64 = 0.3;
        /// The cosine of 8°, which is the most that the new lane's direction may differ from the heading.
        const MIN_HEADING_COSINE: f32 = 0.99;
        self.replacement_lanes.get(&lane)?.iter().find_map(|&id| {
            let (path, edge) = (&after.lanes[id].path, after.lanes[id].edge);
            let link = &after.links[after.edges[edge].link];
            let fraction = (link.centre.nearest(place).0 / link.centre.length_m()) as f32;
            let along_m = after.paths.locate(
                path,
                path.length_m * if link.forward == edge { fraction } else { 1.0 - fraction },
                place,
            );
            let point = after.paths.at(path, along_m);
            let is_on =
                point.position.distance(place) < MAX_OFFSET_M && point.direction.dot(heading) > MIN_HEADING_COSINE;
            (is_on && (0.0..path.length_m).contains(&along_m)).then_some((id, along_m))
        })
    }

    pub(crate) fn renumber_cursor(&self, cursor: SegmentCursor) -> Option<SegmentCursor> {
        self.moved_samples.iter().find_map(|(old, start)| cursor.with_samples_moved(old, *start))
    }
}
