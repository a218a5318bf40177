//! Merges road sections across the nodes at which one road simply continues as another.
//!
//! Every merge is decided before any line is copied, so that a road given in many pieces is copied only once.

use super::section::{RoadSection, SAME_PLACE_M, SectionEnd, SectionSign, ends_by_node};
use crate::geom::Polyline;
use crate::roads::build::limits::MAX_ROAD_LENGTH_KM;
use crate::roads::{NodeSign, Road};

/// A section shorter than this takes the speed limit of the longer section that it continues, unless a map states its
/// own.
const SHORT_STRETCH_M: f64 = 80.0;
/// The cosine of 45°. Drawn roads that meet end to end at a sharper angle keep a corner junction between them.
const SMOOTH_JOIN_COSINE: f64 = 0.707;

/// A series of sections that will be merged into one section.
#[derive(Clone, Copy)]
struct SectionChain<'a> {
    /// The road whose lanes, class and speed limit the merged section will have.
    road: &'a Road,
    length_m: f64,
    has_stated_limit: bool,
    /// The outer ends of the chain's first and last sections.
    outer_ends: [SectionEnd; 2],
}

impl SectionChain<'_> {
    /// Whether this chain, at its end `own_end`, simply continues as the chain `next` from that chain's end `next_end`.
    fn continues_as(&self, own_end: usize, next: &Self, next_end: usize, sections: &[RoadSection]) -> bool {
        let lane_counts = |road: &Road, reversed: bool| {
            let lanes = (road.lanes_forward, road.lanes_backward);
            // Only a road that is the same each way can be reversed to fit the chain.
            let can_join = !reversed || road.is_symmetric();
            can_join.then_some(lanes)
        };
        let [own, theirs] = [self.outer_ends[own_end], next.outer_ends[next_end]];
        let (from, to) = (&sections[own.section], &sections[theirs.section]);
        let smooth = -from.outward(own.end).dot(to.outward(theirs.end)) > SMOOTH_JOIN_COSINE
            && from.end_point(own.end).distance(to.end_point(theirs.end)) < SAME_PLACE_M;
        let shorter = if self.length_m < next.length_m { self } else { next };
        let same_limit = self.road.speed_limits_m_s() == next.road.speed_limits_m_s()
            || shorter.length_m < SHORT_STRETCH_M && !shorter.has_stated_limit;
        let pavements = self.road.has_any_pavement().zip(next.road.has_any_pavement());
        let same_sides = (from.is_mapped() || self.road.has_parking() == next.road.has_parking())
            && pavements.is_none_or(|(a, b)| a == b)
            || shorter.length_m < SHORT_STRETCH_M;
        let same_kind = self.road.can_share_link_with(next.road)
            && lane_counts(self.road, own_end == 0)
                .is_some_and(|own| Some(own) == lane_counts(next.road, next_end == 1));
        let fits = self.length_m + next.length_m <= MAX_ROAD_LENGTH_KM * 1e3;
        same_kind && same_limit && same_sides && fits && (smooth || from.is_mapped())
    }
}

pub(super) fn merge_continuing<'a>(
    sections: Vec<RoadSection<'a>>,
    node_signs: &[Option<NodeSign>],
) -> Vec<RoadSection<'a>> {
    let ends_of = |section: usize| [0, 1].map(|end| SectionEnd { section, end });
    let alone = |(index, section): (usize, &RoadSection<'a>)| {
        Some(SectionChain {
            road: section.road,
            length_m: section.line.length_m(),
            has_stated_limit: section.road.is_limit_stated,
            outer_ends: ends_of(index),
        })
    };
    let mut chains: Vec<Option<SectionChain>> = sections.iter().enumerate().map(alone).collect();
    // For each end of each section, `chain_ends` says which end of which chain it is, and `joints` which end it is
    // joined to.
    let mut chain_ends: Vec<[SectionEnd; 2]> = (0..sections.len()).map(ends_of).collect();
    let mut joints: Vec<[Option<SectionEnd>; 2]> = vec![[None; 2]; sections.len()];
    for ends in ends_by_node(&sections, node_signs.len()) {
        let &[a, b] = &ends[..] else { continue };
        let [of_a, of_b] = [a, b].map(|tip| chain_ends[tip.section][tip.end]);
        // The chain that arrives at the node goes first, so that one-way roads keep their direction.
        let (kept, gone) = if of_a.end == 1 { (of_a, of_b) } else { (of_b, of_a) };
        let Some((own, next)) = chains[kept.section].zip(chains[gone.section]) else { continue };
        if kept.section == gone.section || !own.continues_as(kept.end, &next, gone.end, &sections) {
            continue;
        }
        let road = if own.length_m >= next.length_m { own.road } else { next.road };
        let tips = [own.outer_ends[1 - kept.end], next.outer_ends[1 - gone.end]];
        chains[kept.section] = Some(SectionChain {
            road,
            has_stated_limit: own.has_stated_limit || next.has_stated_limit,
            length_m: own.length_m + next.length_m,
            outer_ends: tips,
        });
        chains[gone.section] = None;
        (joints[a.section][a.end], joints[b.section][b.end]) = (Some(b), Some(a));
        for (tip, chain_end) in tips.into_iter().zip(ends_of(kept.section)) {
            chain_ends[tip.section][tip.end] = chain_end;
        }
    }

    let mut sections: Vec<Option<RoadSection>> = sections.into_iter().map(Some).collect();
    let whole = |chain: SectionChain<'a>| {
        let starts = std::iter::successors(Some(chain.outer_ends[0]), |start| joints[start.section][1 - start.end]);
        let mut parts = starts.filter_map(|start| {
            let mut section = sections[start.section].take()?;
            if start.end == 1 {
                section.reverse();
            }
            Some(section)
        });
        Some(RoadSection { road: chain.road, ..concatenate(parts.next()?, parts, node_signs) })
    };
    chains.into_iter().flatten().filter_map(whole).collect()
}

/// Appends the `rest` of a chain to its first section. Each section starts where the previous section ends.
fn concatenate<'a>(
    mut section: RoadSection<'a>,
    rest: impl Iterator<Item = RoadSection<'a>>,
    node_signs: &[Option<NodeSign>],
) -> RoadSection<'a> {
    let mut rest = rest.peekable();
    if rest.peek().is_none() {
        return section;
    }
    let (mut points, mut joint_m) = (section.line.points().to_vec(), section.line.length_m());
    for next in rest {
        section.signs.extend(node_signs[next.nodes[0]].map(|sign| SectionSign {
            along_m: joint_m,
            sign,
            toward: None,
        }));
        section.signs.extend(
            next.signs.iter().map(|&sign_post| SectionSign { along_m: joint_m + sign_post.along_m, ..sign_post }),
        );
        section.structures.extend(next.structures.iter().map(|&(from_m, carried)| (joint_m + from_m, carried)));
        (section.nodes[1], section.map_ends[1]) = (next.nodes[1], next.map_ends[1]);
        for &point in &next.line.points()[1..] {
            joint_m += points[points.len() - 1].truncate().distance(point.truncate());
            points.push(point);
        }
    }
    section.structures.dedup_by_key(|carried| carried.1);
    RoadSection { line: Polyline::new(points), ..section }
}
