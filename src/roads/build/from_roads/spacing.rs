//! Eases mapped roads apart where their lanes, which are wider than many real ones, would overlap.

use glam::{DVec2, DVec3};

use super::contacts::{Contact, FAST_M_S, Posts};
use super::section::RoadSection;
use super::section_graph::SectionGraph;
use crate::geom::Polyline;
use crate::roads::RoadClass;

/// No road is moved further than this from where it was mapped.
const FURTHEST_M: f64 = 7.0;
/// A move fades out over this many posts.
const SPREAD: usize = 14;
/// Each round pushes what still overlaps and smooths the push. Later rounds meet only narrow shortfalls, of which
/// smoothing leaves less, so they push harder.
const GAINS: [f64; 12] = [1.0, 1.0, 1.0, 1.5, 1.5, 2.0, 2.0, 2.0, 2.5, 2.5, 2.5, 2.5];
const SMOOTHING_PASSES: usize = 20;
/// How far a push evens out with its neighbours in a pass: a fast road must bend gently.
const FAST_SMOOTHING: f64 = 0.7;
const SLOW_SMOOTHING: f64 = 0.12;
/// The spacing of the points that carry a move.
const POINT_SPACING_M: f64 = 1.5;

/// How readily a road gives way: a ring not at all, since it would no longer be round.
fn mobility(section: &RoadSection) -> f64 {
    match section.road.class {
        _ if !section.is_mapped() || section.road.roundabout => 0.0,
        _ if section.road.slip || section.road.private => 1.0,
        RoadClass::Residential => 1.0,
        RoadClass::Tertiary | RoadClass::Secondary | RoadClass::Primary => 0.5,
        RoadClass::Trunk | RoadClass::Motorway => 0.25,
    }
}

/// The posts as things that move, where those at one node move as one.
struct Joints<'a> {
    graph: &'a SectionGraph<'a>,
    posts: &'a Posts,
    /// For each post, the one that stands for it.
    joint: Vec<usize>,
    mobility: Vec<f64>,
}

impl<'a> Joints<'a> {
    fn new(graph: &'a SectionGraph, posts: &'a Posts) -> Self {
        let mut joint: Vec<usize> = (0..posts.points.len()).collect();
        let mut mobility: Vec<f64> =
            posts.sections.iter().map(|&section| mobility(&graph.sections[section as usize])).collect();
        for ends in &graph.ends {
            let mut tips =
                ends.iter().map(|end| posts.of(end.section).start + end.end * (posts.of(end.section).len() - 1));
            let Some(first) = tips.next() else { continue };
            for tip in tips {
                (joint[tip], mobility[first]) = (first, mobility[first].min(mobility[tip]));
            }
        }
        Self { graph, posts, joint, mobility }
    }

    fn neighbours(&self, joint: usize) -> smallvec::SmallVec<[usize; 4]> {
        let section = self.posts.sections[joint] as usize;
        let own = self.posts.of(section);
        if own.start < joint && joint + 1 < own.end {
            return smallvec::smallvec![self.joint[joint - 1], self.joint[joint + 1]];
        }
        let ends = &self.graph.ends[self.graph.sections[section].nodes[usize::from(joint > own.start)]];
        let inward = |section: usize, end: usize| {
            if end == 0 { self.posts.of(section).start + 1 } else { self.posts.of(section).end - 2 }
        };
        ends.iter().map(|end| self.joint[inward(end.section, end.end)]).collect()
    }

    /// The joints that a contact pushes, each with its part in the gap.
    fn pushed(&self, contact: &Contact) -> [(usize, f64); 3] {
        let parts =
            [(contact.post, 1.0), (contact.segment, contact.share - 1.0), (contact.segment + 1, -contact.share)];
        parts.map(|(post, part)| (self.joint[post], part))
    }

    fn push_apart(&self, contact: &Contact, moves: &mut [DVec2]) {
        let pushed = self.pushed(contact);
        let gained_m = pushed.iter().map(|&(joint, part)| moves[joint] * part).sum::<DVec2>().dot(contact.away);
        let lacking_m = contact.needed_m - contact.apart_m - gained_m;
        let mobility: f64 = pushed.iter().map(|&(joint, part)| self.mobility[joint] * part * part).sum();
        if lacking_m > 0.0 && mobility > 0.05 {
            for (joint, part) in pushed {
                let moved = moves[joint] + contact.away * (lacking_m * part * self.mobility[joint] / mobility);
                moves[joint] = moved.clamp_length_max(FURTHEST_M);
            }
        }
    }
}

/// The new line of each edge that must move.
pub(super) fn part(graph: &SectionGraph, posts: &Posts, contacts: &[Contact]) -> Vec<Option<Polyline>> {
    let joints = Joints::new(graph, posts);
    let mut hops = vec![usize::MAX; posts.points.len()];
    let mut loose = Vec::new();
    let mut loosen = |joint: usize, away: usize, loose: &mut Vec<_>| {
        if hops[joint] == usize::MAX && joints.mobility[joint] > 0.0 && away <= SPREAD {
            hops[joint] = away;
            loose.push((joint, away, joints.neighbours(joint)));
        }
    };
    for contact in contacts.iter().filter(|contact| contact.apart_m < contact.needed_m - 0.1) {
        joints.pushed(contact).into_iter().for_each(|(joint, _)| loosen(joint, 0, &mut loose));
    }
    let mut next = 0;
    while let Some((_, away, neighbours)) = loose.get(next).cloned() {
        neighbours.into_iter().for_each(|joint| loosen(joint, away + 1, &mut loose));
        next += 1;
    }
    let mobility = joints.mobility.iter().zip(&hops).map(|(&free, &away)| if away <= SPREAD { free } else { 0.0 });
    let joints = Joints { mobility: mobility.collect(), ..joints };
    let felt = |contact: &&Contact| joints.pushed(contact).iter().any(|&(joint, _)| joints.mobility[joint] > 0.0);
    let contacts: Vec<&Contact> = contacts.iter().filter(felt).collect();

    let smoothing = |joint: usize| match graph.sections[posts.sections[joint] as usize].road.speed_limit_m_s > FAST_M_S
    {
        true => FAST_SMOOTHING,
        false => SLOW_SMOOTHING,
    };
    let mut loose: Vec<_> =
        loose.into_iter().map(|(joint, _, neighbours)| (joint, smoothing(joint), neighbours)).collect();
    loose.sort_unstable_by_key(|entry| entry.0);
    let [mut moves, mut pushed, mut pushes] = [(); 3].map(|()| vec![DVec2::ZERO; posts.points.len()]);
    let mut means = vec![DVec2::ZERO; loose.len()];
    for gain in GAINS {
        contacts.iter().for_each(|contact| joints.push_apart(contact, &mut pushed));
        loose.iter().for_each(|&(joint, ..)| pushes[joint] = (pushed[joint] - moves[joint]) * gain);
        for _ in 0..SMOOTHING_PASSES {
            for (mean, (.., neighbours)) in means.iter_mut().zip(&loose) {
                *mean = neighbours.iter().map(|&other| pushes[other]).sum::<DVec2>() / neighbours.len() as f64;
            }
            for (&mean, &(joint, smoothing, _)) in means.iter().zip(&loose) {
                pushes[joint] = pushes[joint].lerp(mean, smoothing);
            }
        }
        for &(joint, ..) in &loose {
            moves[joint] += pushes[joint];
            pushed[joint] = moves[joint];
        }
    }
    let moved = |(index, section): (usize, &RoadSection)| {
        let own: Vec<DVec2> = posts.of(index).map(|post| moves[joints.joint[post]]).collect();
        own.iter().any(|moved| moved.length_squared() > 1e-4).then(|| shifted(&section.line, &own))
    };
    graph.sections.iter().enumerate().map(moved).collect()
}

/// Moves a line by a cubic B-spline of `moves`, which lie evenly along it. Its ends move by exactly theirs.
fn shifted(line: &Polyline, moves: &[DVec2]) -> Polyline {
    let last = moves.len() - 1;
    let control = |index: usize| match index {
        0 => 2.0 * moves[0] - moves[1],
        _ if index > last + 1 => 2.0 * moves[last] - moves[last - 1],
        _ => moves[index - 1],
    };
    let shift = |point: DVec3, along_m: f64| {
        let scaled = along_m / line.length_m() * last as f64;
        let span = (scaled as usize).min(last - 1);
        let (t, rest) = (scaled - span as f64, 1.0 - scaled + span as f64);
        let weights = [rest.powi(3), 4.0 + t * t * (3.0 * t - 6.0), 4.0 + rest * rest * (3.0 * rest - 6.0), t.powi(3)];
        point + ((0..4).map(|at| control(span + at) * weights[at]).sum::<DVec2>() / 6.0).extend(0.0)
    };
    let mut points = vec![shift(line.first(), 0.0)];
    for ([from, to], [from_m, to_m]) in line.points().array_windows().zip(line.distances_m().array_windows()) {
        let steps = ((to_m - from_m) / POINT_SPACING_M).ceil().max(1.0);
        let shares = (1..=steps as u32).map(|step| f64::from(step) / steps);
        points.extend(shares.map(|share| shift(from.lerp(*to, share), from_m + (to_m - from_m) * share)));
    }
    Polyline::new(points)
}
