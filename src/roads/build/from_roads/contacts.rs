//! Finds where carriageways come too near each other, and whether they should part sideways or in height.

use std::ops::Range;

use glam::{DVec2, DVec3};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::links::widening_m;
use super::section::{RoadSection, SectionEnd};
use super::section_graph::SectionGraph;
use crate::geom::{GridIndex, Segment};
use crate::roads::road::SAME_LEVEL_M;

pub(super) const POST_SPACING_M: f64 = 5.0;
/// The strip left between two carriageways, over which a nose may swing.
const MEDIAN_M: f64 = 1.5;
/// Pairs this much further apart than they need be are watched too, lest parting others brings them together.
const WATCHED_M: f64 = 2.0;
/// Nodes joined by less road than this belong to one junction, near which carriageways may overlap.
const SAME_JUNCTION_M: f64 = 25.0;
/// Roads that part at a junction must have gained this much room for each metre of the two together.
const PARTING_RATE: f64 = 0.1;
const FAST_PARTING_RATE: f64 = 0.05;
pub(super) const FAST_M_S: f32 = 20.0;
/// The same for one road round a bend. It is under 2/π, so that a half circle passes.
const TURNING_RATE: f64 = 0.5;
/// Roads on different levels part sideways only if they have this share of their room already.
const ALONGSIDE_SHARE: f64 = 0.6;

/// Points evenly along every edge, both ends included.
pub(super) struct Posts {
    pub points: Vec<DVec2>,
    pub sections: Vec<u32>,
    /// For each edge its first post, and one more for the end.
    starts: Vec<usize>,
    /// Of the carriageway, as widened on bends.
    pub half_widths_m: Vec<f64>,
}

impl Posts {
    pub(super) fn along(sections: &[RoadSection]) -> Self {
        let mut posts = Self { points: Vec::new(), sections: Vec::new(), starts: vec![0], half_widths_m: Vec::new() };
        for (index, section) in sections.iter().enumerate() {
            let first = posts.points.len();
            posts.points.extend(section.line.even_points(POST_SPACING_M).map(DVec3::truncate));
            let own = &posts.points[first..];
            let half_width_m = |rank: usize| {
                let Some(&[a, b, c]) = own.get(rank.saturating_sub(1)..rank + 2) else {
                    return section.road.half_width_m();
                };
                let curvature = (a + c - 2.0 * b).length() / a.distance_squared(b).max(1.0);
                let lane_width_m = section.road.lane_width_m;
                section.road.half_width_m() * (1.0 + widening_m(lane_width_m, curvature) / lane_width_m)
            };
            posts.half_widths_m.extend((0..own.len()).map(half_width_m));
            posts.sections.resize(posts.points.len(), index as u32);
            posts.starts.push(posts.points.len());
        }
        posts
    }

    pub(super) fn of(&self, section: usize) -> Range<usize> {
        self.starts[section]..self.starts[section + 1]
    }

    /// The edge, and the share of its length, at a point `beyond` of the way from a post to the next.
    pub(super) fn place(&self, post: usize, beyond: f64) -> (usize, f64) {
        let section = self.sections[post] as usize;
        let own = self.of(section);
        (section, ((post - own.start) as f64 + beyond) / (own.len() - 1) as f64)
    }

    fn segment(&self, post: usize) -> Option<Segment> {
        (self.sections.get(post + 1) == Some(&self.sections[post]))
            .then(|| Segment::new(self.points[post], self.points[post + 1]))
    }

    fn direction(&self, post: usize) -> DVec2 {
        let segment = self.segment(post).or_else(|| self.segment(post - 1));
        segment.map_or(DVec2::X, Segment::direction)
    }

    pub(super) fn grid(&self, cell_m: f64) -> GridIndex<SmallVec<[u32; 8]>> {
        let mut grid = GridIndex::new(cell_m);
        self.points.iter().zip(0..).for_each(|(&point, post)| grid.insert(point, post));
        grid
    }

    pub(super) fn widest_half_m(&self) -> f64 {
        self.half_widths_m.iter().copied().fold(0.0, f64::max)
    }
}

/// A post that is near the segment which starts at another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub post: usize,
    pub segment: usize,
    /// Of the way along the segment, to the point nearest the post.
    pub share: f64,
    /// From that point toward the post.
    pub away: DVec2,
    pub apart_m: f64,
    pub needed_m: f64,
    crosses: bool,
    /// Whether they leave the same junction, or are one road.
    related: bool,
}

/// Places, each an edge and a share of its length, that must pass over others.
pub(super) struct Overpass {
    pub upper: Vec<(usize, f64)>,
    pub lower: Vec<(usize, f64)>,
    pub position: DVec2,
}

#[derive(Default)]
pub(super) struct Contacts {
    pub alongside: Vec<Contact>,
    pub overpasses: Vec<Overpass>,
}

struct Finder<'a> {
    graph: &'a SectionGraph<'a>,
    posts: &'a Posts,
    /// For each node, those of its junction, itself included.
    near_nodes: Vec<SmallVec<[usize; 4]>>,
}

pub(super) fn find(graph: &SectionGraph, posts: &Posts) -> Contacts {
    let near_nodes = (0..graph.ends.len()).map(|node| nodes_near(graph, node)).collect();
    let finder = Finder { graph, posts, near_nodes };
    let beyond_widths_m = MEDIAN_M + WATCHED_M + POST_SPACING_M;
    let radius_m = 2.0 * posts.widest_half_m() + beyond_widths_m;
    // Most pairs are just posts in a row: neighbours, or the ends of a nearly straight stretch.
    let in_a_row = |a: usize, b: usize| {
        let straight =
            || posts.points[a].distance_squared(posts.points[b]) > (0.8 * POST_SPACING_M * (b - a) as f64).powi(2);
        posts.sections[a] == posts.sections[b] && (b - a < 3 || b - a < 16 && straight())
    };
    let is_close = |a: usize, b: usize| {
        let reach_m = posts.half_widths_m[a] + posts.half_widths_m[b] + beyond_widths_m;
        posts.points[a].distance_squared(posts.points[b]) < reach_m * reach_m && !in_a_row(a, b)
    };
    let grid = posts.grid(radius_m);
    let contacts_of_cell = |(cell, in_cell): (_, &SmallVec<[u32; 8]>)| {
        let mut found = Vec::new();
        for b in grid.values_around(cell).flatten().map(|&b| b as usize) {
            for a in in_cell.iter().map(|&a| a as usize).filter(|&a| a < b && is_close(a, b)) {
                found.extend(finder.contact(a, b));
                found.extend(finder.contact(b, a));
            }
        }
        found
    };
    let mut found: Vec<Contact> = Vec::from_iter(grid.iter()).into_par_iter().flat_map_iter(contacts_of_cell).collect();

    let ordered = |contact: &Contact| [contact.post.min(contact.segment), contact.post.max(contact.segment)];
    found.sort_unstable_by_key(|contact| {
        (ordered(contact).map(|post| posts.sections[post]), ordered(contact), contact.post)
    });
    let same_run = |a: &Contact, b: &Contact| {
        let mut sides = ordered(a).into_iter().zip(ordered(b));
        sides.all(|(a, b)| posts.sections[a] == posts.sections[b] && a.abs_diff(b) <= 8)
    };
    let mut contacts = Contacts::default();
    found.chunk_by(same_run).for_each(|run| finder.sort_out(run, &mut contacts));
    contacts
}

fn nodes_near(graph: &SectionGraph, start: usize) -> SmallVec<[usize; 4]> {
    let mut reached: SmallVec<[(usize, f64); 4]> = smallvec::smallvec![(start, 0.0)];
    let mut next = 0;
    while let Some(&(node, gone_m)) = reached.get(next) {
        for end in &graph.ends[node] {
            let (other, gone_m) = (graph.node_at(end.other()), gone_m + graph.sections[end.section].line.length_m());
            if gone_m < SAME_JUNCTION_M && reached.iter().all(|known| known.0 != other) {
                reached.push((other, gone_m));
            }
        }
        next += 1;
    }
    reached.into_iter().map(|(node, _)| node).collect()
}

impl Finder<'_> {
    fn contact(&self, post: usize, segment: usize) -> Option<Contact> {
        let posts = self.posts;
        let (point, other @ Segment { from, to }) = (posts.points[post], posts.segment(segment)?);
        let span = to - from;
        let share = (point - from).dot(span) / span.length_squared().max(1e-9);
        let crossing = posts.segment(post).and_then(|own| own.intersection(other));
        let crosses =
            crossing.is_some_and(|shares| [shares.0, shares.1].iter().all(|at| (1e-6..1.0 - 1e-6).contains(at)));
        if !crosses && !(-0.02..1.02).contains(&share) {
            return None;
        }
        let share = share.clamp(0.0, 1.0);
        let offset = point - from - span * share;
        let apart_m = offset.length();
        let full_m = posts.half_widths_m[post] + posts.half_widths_m[segment] + MEDIAN_M;
        if !crosses && apart_m > full_m + WATCHED_M {
            return None;
        }
        let allowed_m = self.room_near_junction_m([posts.place(post, 0.0), posts.place(segment, share)]);
        let needed_m = allowed_m.map_or(full_m, |allowed_m| allowed_m.min(full_m));
        let watched_m = if needed_m == full_m { WATCHED_M } else { 0.0 };
        // Roads that lie exactly on each other part to the sides that their order gives.
        let away = offset.normalize_or(span.perp().normalize_or_zero() * if post < segment { 1.0 } else { -1.0 });
        let related = needed_m < full_m;
        (crosses || apart_m < needed_m + watched_m).then_some(Contact {
            post,
            segment,
            share,
            away,
            apart_m,
            needed_m,
            crosses,
            related,
        })
    }

    /// The most room that can be asked of two places whose roads meet nearby.
    fn room_near_junction_m(&self, places: [(usize, f64); 2]) -> Option<f64> {
        let sections = places.map(|(section, _)| &self.graph.sections[section]);
        let from_end_m = |side: usize, end: usize| (places[side].1 - end as f64).abs() * sections[side].line.length_m();
        let fast = sections.iter().any(|section| section.road.speed_limit_m_s > FAST_M_S);
        let rate = if fast { FAST_PARTING_RATE } else { PARTING_RATE };
        let along_one_road =
            (places[0].0 == places[1].0).then(|| TURNING_RATE * (from_end_m(0, 0) - from_end_m(1, 0)).abs());
        let by_ends = [[0, 0], [0, 1], [1, 0], [1, 1]].into_iter().filter_map(|ends: [usize; 2]| {
            let nodes = [0, 1].map(|side| sections[side].nodes[ends[side]]);
            if !self.near_nodes[nodes[0]].contains(&nodes[1]) {
                return None;
            }
            let mut room_m = rate * (from_end_m(0, ends[0]) + from_end_m(1, ends[1]));
            if nodes[0] != nodes[1] {
                // The halves of a divided road leave a junction abreast, and need their room at once.
                let outward = [0, 1].map(|side| self.outward(SectionEnd { section: places[side].0, end: ends[side] }));
                let between = (sections[0].end_point(ends[0]) - sections[1].end_point(ends[1])).truncate();
                if outward[0].dot(outward[1]) > 0.5 {
                    room_m += 2.0 * outward[0].perp_dot(between).abs().min(outward[1].perp_dot(between).abs());
                }
            }
            Some(room_m)
        });
        by_ends.chain(along_one_road).reduce(f64::min)
    }

    fn outward(&self, end: SectionEnd) -> DVec2 {
        let own = self.posts.of(end.section);
        if end.end == 0 { self.posts.direction(own.start) } else { -self.posts.direction(own.end - 1) }
    }

    /// In levels; a drawn road's height counts in steps of [`SAME_LEVEL_M`].
    fn level(&self, post: usize) -> f64 {
        let (section, share) = self.posts.place(post, 0.0);
        let section = &self.graph.sections[section];
        let along_m = share * section.line.length_m();
        if section.is_mapped() {
            section.carriage_at(along_m).level.into()
        } else {
            section.line.point_at(along_m).z / SAME_LEVEL_M
        }
    }

    /// Takes the contacts of one stretch where two edges are near.
    fn sort_out(&self, run: &[Contact], contacts: &mut Contacts) {
        /// An overpass has one height, so a long one is taken in parts.
        const LONGEST_PART: usize = 6;
        let first_over_second = |contact: &Contact| {
            self.level(contact.post.min(contact.segment)) - self.level(contact.post.max(contact.segment))
        };
        let stacked = |contact: &&Contact| {
            let deep = contact.apart_m < ALONGSIDE_SHARE * contact.needed_m;
            let head_on =
                contact.apart_m < contact.needed_m && self.posts.direction(contact.post).dot(contact.away).abs() > 0.6;
            contact.crosses || !contact.related && (deep || head_on) && first_over_second(contact).abs() >= 1.0
        };
        let Some(witness) = run.iter().filter(stacked).max_by_key(|contact| contact.crosses) else {
            return contacts.alongside.extend(run);
        };
        let first_on_top = first_over_second(witness) > 0.0;
        let part = |contact: &Contact| contact.post.min(contact.segment) / LONGEST_PART;
        let short = run.len() < 4 * LONGEST_PART;
        for part in run.chunk_by(|a, b| short || part(a) == part(b)) {
            let mut overpass =
                Overpass { upper: Vec::new(), lower: Vec::new(), position: self.posts.points[part[0].post] };
            for contact in part.iter().filter(|contact| contact.crosses || contact.apart_m < contact.needed_m + 1.0) {
                let mut places =
                    [self.posts.place(contact.post, 0.0), self.posts.place(contact.segment, contact.share)];
                if (contact.post < contact.segment) != first_on_top {
                    places.reverse();
                }
                overpass.upper.push(places[0]);
                overpass.lower.push(places[1]);
            }
            if !overpass.upper.is_empty() {
                contacts.overpasses.push(overpass);
            }
        }
    }
}
