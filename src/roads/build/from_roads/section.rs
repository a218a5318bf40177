//! A stretch of road from one meeting to the next, with what its map says along it.

use std::ops::Range;

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use crate::geom::Polyline;
use crate::roads::{LaneArrows, NodeSign, Road, Shape, Structure};

/// A sign or signal this near an edge's end governs the junction there.
const SIGN_REACH_M: f64 = 40.0;
/// Places on one road closer than this are the same.
pub(super) const SAME_PLACE_M: f64 = 0.5;

/// One end of an edge: 0 is its first point and 1 its last. It also stands for travelling the edge toward that end.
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

/// What a map says of the road up to one end of an edge.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MapEndData<'a> {
    /// The ids of the last two nodes.
    pub last_node_ids: Option<[i64; 2]>,
    pub arrows: &'a [LaneArrows],
}

/// A sign or signal that stands along an edge.
#[derive(Clone, Copy, Debug)]
pub(super) struct SectionSign {
    pub along_m: f64,
    pub sign: NodeSign,
    /// The end toward which the traffic that it faces is going, if the map says.
    pub toward: Option<usize>,
}

/// How a road is carried, and its rank among those that it crosses.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct StructureLevel {
    pub structure: Structure,
    pub level: i8,
}

impl StructureLevel {
    /// As [`Edge::carriages`], for a stretch of a road.
    pub(super) fn along(road: &Road, stretch_m: Range<f64>) -> Vec<(f64, Self)> {
        let mut structures = vec![(0.0, Self::new(road.structure, road.level))];
        let Shape::Planned { spans, .. } = &road.shape else { return structures };
        for (span_m, structure) in
            spans.iter().filter(|(span_m, _)| span_m.start < stretch_m.end && span_m.end > stretch_m.start)
        {
            structures.pop_if(|_| span_m.start <= stretch_m.start);
            structures.push(((span_m.start - stretch_m.start).max(0.0), Self::new(*structure, 0)));
            structures.extend((span_m.end < stretch_m.end).then(|| (span_m.end - stretch_m.start, Self::default())));
        }
        structures
    }

    fn new(structure: Structure, level: i8) -> Self {
        let level = match (level, structure) {
            (0, Structure::Bridge) => 1,
            (0, Structure::Tunnel) => -1,
            (level, _) => level,
        };
        Self { structure, level }
    }
}

#[derive(Clone, Debug)]
pub(super) struct RoadSection<'a> {
    /// The road whose lanes, class and limit it has.
    pub road: &'a Road,
    /// z is as its road's [`Shape`] has it, and means nothing if that is mapped.
    pub line: Polyline,
    /// At the first and the last point.
    pub nodes: [usize; 2],
    pub map_ends: [MapEndData<'a>; 2],
    /// Those between the nodes.
    pub signs: Vec<SectionSign>,
    /// Each with the distance along at which it starts; the first starts at zero.
    pub structures: Vec<(f64, StructureLevel)>,
}

impl RoadSection<'_> {
    pub(super) fn is_mapped(&self) -> bool {
        matches!(self.road.shape, Shape::Mapped { .. })
    }

    pub(super) fn is_planned(&self) -> bool {
        matches!(self.road.shape, Shape::Planned { .. })
    }

    pub(super) fn is_one_way(&self) -> bool {
        self.road.lanes_backward == 0
    }

    pub(super) fn is_open_toward(&self, end: usize) -> bool {
        !self.road.private && (end == 1 || !self.is_one_way())
    }

    pub(super) fn end_point(&self, end: usize) -> DVec3 {
        if end == 0 { self.line.first() } else { self.line.last() }
    }

    /// The direction in which it leaves an end.
    pub(super) fn outward(&self, end: usize) -> DVec2 {
        if end == 0 { self.line.direction_at(0.0) } else { -self.line.direction_at(self.line.length_m()) }
    }

    pub(super) fn structure_at(&self, along_m: f64) -> StructureLevel {
        self.structures[self.structures.partition_point(|&(from_m, _)| from_m <= along_m).max(1) - 1].1
    }

    /// The sign that traffic arriving at this end passes.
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

    /// Takes a new line that lies near the old one, and keeps signs, bridges and tunnels where they were.
    pub(super) fn reshape(&mut self, line: Polyline) {
        let (old_m, new_m) = (self.line.length_m(), line.length_m());
        // Searching no further than the length has changed keeps a mark on its own leg of a hairpin.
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
