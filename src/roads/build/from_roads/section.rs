//! A road section: the stretch of road between two nodes, with the signs and structures that its map puts along it.

use std::ops::Range;

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use crate::geom::Polyline;
use crate::roads::{AccessMask, LaneArrows, NodeSign, Road, RoadShape, RoadStructure};

/// A sign or signal within this distance of a section's end controls the junction at that end.
pub(super) const SIGN_REACH_M: f64 = 40.0;
/// Two places on one road count as the same place if they are closer than this.
pub(super) const SAME_PLACE_M: f64 = 0.5;

/// One end of a section: 0 is its first point and 1 its last. It also stands for driving the section toward that end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SectionEnd {
    pub section: usize,
    pub end: usize,
}

impl SectionEnd {
    pub(super) fn other(self) -> Self {
        Self { end: 1 - self.end, ..self }
    }
}

/// The map's data about the road that leads up to one end of a section: its last node ids and its lane arrows.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MapEndData<'a> {
    /// The map's ids of the node before the end and of the node at the end.
    pub last_node_ids: Option<[i64; 2]>,
    pub arrows: &'a [LaneArrows],
}

/// A sign or signal that stands along a section.
#[derive(Clone, Copy, Debug)]
pub(super) struct SectionSign {
    pub along_m: f64,
    pub sign: NodeSign,
    /// The end of the section toward which the signed traffic drives, if the map says.
    pub toward: Option<usize>,
}

/// The structure that carries a road, and the road's vertical order among the roads that it crosses.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct StructureLevel {
    pub structure: RoadStructure,
    pub level: i8,
}

impl StructureLevel {
    /// Lists the structures along a stretch of a road, in the form of [`RoadSection::structures`].
    pub(super) fn along(road: &Road, stretch_m: Range<f64>) -> Vec<(f64, Self)> {
        let mut structures = vec![(0.0, Self::new(road.structure, road.level))];
        let RoadShape::Planned { spans, .. } = &road.shape else { return structures };
        for (span_m, structure) in
            spans.iter().filter(|(span_m, _)| span_m.start < stretch_m.end && span_m.end > stretch_m.start)
        {
            structures.pop_if(|_| span_m.start <= stretch_m.start);
            structures.push(((span_m.start - stretch_m.start).max(0.0), Self::new(*structure, 0)));
            structures.extend((span_m.end < stretch_m.end).then(|| (span_m.end - stretch_m.start, Self::default())));
        }
        structures
    }

    fn new(structure: RoadStructure, level: i8) -> Self {
        let level = match (level, structure) {
            (0, RoadStructure::Bridge) => 1,
            (0, RoadStructure::Tunnel) => -1,
            (level, _) => level,
        };
        Self { structure, level }
    }
}

/// A stretch of road between two nodes of the section graph.
#[derive(Clone, Debug)]
pub(super) struct RoadSection<'a> {
    /// The road whose lanes, class and speed limit the section has.
    pub road: &'a Road,
    /// The centre line. Its z has the meaning that the road's shape gives it, and is unused for a mapped road.
    pub line: Polyline,
    /// The nodes at the section's first and last points.
    pub nodes: [usize; 2],
    pub map_ends: [MapEndData<'a>; 2],
    /// The signs that stand between the section's two nodes.
    pub signs: Vec<SectionSign>,
    /// The structures along the section, each with the distance at which it starts. The first starts at zero.
    pub structures: Vec<(f64, StructureLevel)>,
}

impl RoadSection<'_> {
    pub(super) fn is_mapped(&self) -> bool {
        matches!(self.road.shape, RoadShape::Mapped { .. })
    }

    /// Whether one end of the section is an end of a SUMO edge whose lanes no edit has changed or cut.
    pub(super) fn is_given_end(&self, end: usize) -> bool {
        self.road.given.as_ref().is_some_and(|given| given.has_own_lanes())
            && self.map_ends[end].last_node_ids.is_some_and(|[_, id]| id >= 0)
    }

    pub(super) fn is_planned(&self) -> bool {
        matches!(self.road.shape, RoadShape::Planned { .. })
    }

    pub(super) fn is_one_way(&self) -> bool {
        self.road.lanes_backward == 0
    }

    /// The classes that may drive the section toward one of its ends.
    pub(super) fn access_toward(&self, end: usize) -> AccessMask {
        let has_lanes = !self.road.private && (end == 1 || !self.is_one_way());
        if has_lanes { self.road.access[1 - end] } else { AccessMask::NONE }
    }

    /// The speed limit toward one of the section's ends, if its map states one.
    pub(super) fn stated_limit_m_s(&self, end: usize) -> Option<f32> {
        self.road.is_limit_stated.then(|| self.road.speed_limits_m_s()[1 - end])
    }

    pub(super) fn end_point(&self, end: usize) -> DVec3 {
        if end == 0 { self.line.first() } else { self.line.last() }
    }

    /// The direction in which the section leaves one of its ends.
    pub(super) fn outward(&self, end: usize) -> DVec2 {
        if end == 0 { self.line.direction_at(0.0) } else { -self.line.direction_at(self.line.length_m()) }
    }

    pub(super) fn structure_at(&self, along_m: f64) -> StructureLevel {
        self.structures[self.structures.partition_point(|&(from_m, _)| from_m <= along_m).max(1) - 1].1
    }

    /// The sign or signal that traffic passes on arriving at one end of the section.
    pub(super) fn sign_before(&self, end: usize) -> Option<NodeSign> {
        let length_m = self.line.length_m();
        let governs = |sign_post: &&SectionSign| {
            let from_end_m = (sign_post.along_m - length_m * end as f64).abs();
            let toward = sign_post.toward.or(self.is_one_way().then_some(1));
            matches!(sign_post.sign, NodeSign::Signals | NodeSign::Stop | NodeSign::GiveWay)
                && from_end_m < SIGN_REACH_M
                && toward.map_or(from_end_m < length_m / 2.0, |toward| toward == end)
        };
        self.signs.iter().find(governs).map(|sign_post| sign_post.sign).or(self.road.sign)
    }

    /// Replaces the centre line with a line that lies near it, and keeps signs, bridges and tunnels where they were.
    pub(super) fn reshape(&mut self, line: Polyline) {
        let (old_m, new_m) = (self.line.length_m(), line.length_m());
        // The search reaches only as far as the length has changed, which keeps each sign on its own leg of a hairpin.
        let reach_m = (new_m - old_m).abs() + 10.0;
        let signs = self.signs.iter_mut().map(|sign_post| &mut sign_post.along_m);
        for along_m in signs.chain(self.structures[1..].iter_mut().map(|carried| &mut carried.0)) {
            let from_m = (*along_m - reach_m).max(0.0);
            let near = line.slice(from_m, (*along_m + reach_m).min(new_m));
            *along_m = from_m + near.nearest(self.line.point_at(*along_m).truncate()).0;
        }
        self.line = line;
    }

    pub(super) fn reverse(&mut self) {
        let length_m = self.line.length_m();
        self.line = self.line.reversed();
        self.nodes.reverse();
        self.map_ends.reverse();
        for sign_post in &mut self.signs {
            (sign_post.along_m, sign_post.toward) = (length_m - sign_post.along_m, sign_post.toward.map(|end| 1 - end));
        }
        let mut end_m = length_m;
        for (from_m, _) in self.structures.iter_mut().rev() {
            *from_m = length_m - std::mem::replace(&mut end_m, *from_m);
        }
        self.structures.reverse();
    }
}

/// The section ends that meet at one node.
pub(super) type NodeEnds = SmallVec<[SectionEnd; 4]>;

/// Lists the section ends at each of `nodes` nodes.
pub(super) fn ends_by_node(sections: &[RoadSection], nodes: usize) -> Vec<NodeEnds> {
    let mut ends = vec![NodeEnds::new(); nodes];
    for (index, section) in sections.iter().enumerate() {
        (0..2).for_each(|end| ends[section.nodes[end]].push(SectionEnd { section: index, end }));
    }
    ends
}

/// Cuts one section at rising distances along it. The first piece takes its place, and the others come last.
pub(super) fn cut_at_new_nodes(
    sections: &mut Vec<RoadSection>,
    node_signs: &mut Vec<Option<NodeSign>>,
    index: usize,
    cuts_m: &[f64],
) {
    let (whole, first_node) = (sections[index].clone(), node_signs.len());
    node_signs.resize(first_node + cuts_m.len(), None);
    let ends_m = [&[0.0], cuts_m, &[whole.line.length_m()]].concat();
    let nodes: Vec<usize> =
        [whole.nodes[0]].into_iter().chain(first_node..node_signs.len()).chain([whole.nodes[1]]).collect();
    let mut pieces = (0..=cuts_m.len()).map(|rank| {
        let is_outer = [rank == 0, rank == cuts_m.len()];
        RoadSection {
            nodes: [nodes[rank], nodes[rank + 1]],
            map_ends: [0, 1].map(|end| if is_outer[end] { whole.map_ends[end] } else { MapEndData::default() }),
            ..slice(&whole, ends_m[rank], ends_m[rank + 1])
        }
    });
    sections.splice(index..=index, pieces.next());
    sections.extend(pieces);
}

/// The part of a section between two distances, with its signs and structures. Its ends are left as they were.
fn slice<'a>(section: &RoadSection<'a>, from_m: f64, to_m: f64) -> RoadSection<'a> {
    let signs = section.signs.iter().filter(|sign| (from_m..to_m).contains(&sign.along_m));
    let later = section.structures.iter().filter(|(start_m, _)| from_m < *start_m && *start_m < to_m);
    let later = later.map(|&(start_m, structure)| (start_m - from_m, structure));
    RoadSection {
        line: section.line.slice(from_m, to_m),
        signs: signs.map(|&sign| SectionSign { along_m: sign.along_m - from_m, ..sign }).collect(),
        structures: [(0.0, section.structure_at(from_m))].into_iter().chain(later).collect(),
        ..*section
    }
}
