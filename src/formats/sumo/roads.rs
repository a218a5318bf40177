//! Turns a network's edges into roads, and its connections into the table that those roads are joined by.

use std::sync::Arc;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::classes::ClassSlots;
use super::net::{SumoEdge, SumoJunction, SumoLane, SumoNet};
use crate::formats::map::highway_class;
use crate::geom::{Id, IdVec, Polyline};
use crate::roads::given::{GivenConnection, GivenDirection, GivenEdgeId, GivenNetwork, GivenRoad, UsedRoute};
use crate::roads::{
    AccessMask, BusLanes, EnvelopeSize, MapNode, NodeSign, Road, RoadClass, RoadShape, SignFacing, VehicleClass,
};

/// Two edges form one two-way road if their inner lanes lie no further apart than this, beyond their own widths.
const MAX_MEDIAN_M: f64 = 1.0;
/// The least lane that two buses pass in, and the widest lane that is built.
const LANE_WIDTH_RANGE_M: [f64; 2] = [3.1, 4.5];
const SPEED_LIMIT_RANGE_M_S: [f64; 2] = [1.0, 70.0];
/// A lane that is shorter than this has too little shape to take a direction from.
const MIN_SHAPED_M: f64 = 2.0;
/// The corners of a lane's shape within this distance of its ends are left out.
const MAX_HOOK_M: f64 = 6.0;

/// The lanes of an edge that some simulated class may use, from the kerb inward.
struct DrivenEdge<'a> {
    id: GivenEdgeId,
    edge: &'a SumoEdge,
    /// Each lane's index in the edge, with the classes that it admits.
    lanes: Vec<(usize, AccessMask)>,
}

impl DrivenEdge<'_> {
    fn lane(&self, rank: usize) -> &SumoLane {
        &self.edge.lanes[self.lanes[rank].0]
    }

    fn inner_lane(&self) -> &SumoLane {
        self.lane(self.lanes.len() - 1)
    }

    fn runs_beside(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other].map(|it| it.inner_lane().line());
        let most_m = (self.inner_lane().width_m + other.inner_lane().width_m) / 2.0 + MAX_MEDIAN_M;
        let is_near = |share: f64| theirs.nearest(own.point_at(share * own.length_m()).truncate()).1 < most_m;
        let is_as_long = (own.length_m() - theirs.length_m()).abs() < 0.3 * own.length_m() + 2.0 * most_m;
        is_as_long && [0.25, 0.5, 0.75].into_iter().all(is_near)
    }

    fn access(&self) -> AccessMask {
        VehicleClass::ALL.into_iter().filter(|&class| self.lanes.iter().any(|lane| lane.1.allows(class))).collect()
    }

    fn bus_lanes(&self) -> BusLanes {
        let is_for_buses = |lane: &&(usize, AccessMask)| lane.1.is_for_buses();
        let at_kerb = self.lanes.iter().take_while(is_for_buses).count();
        BusLanes {
            at_kerb: at_kerb as u8,
            inner: self.lanes[at_kerb..].iter().rev().take_while(is_for_buses).count() as u8,
        }
    }

    fn speed_limit_m_s(&self) -> f32 {
        let highest_m_s = (0..self.lanes.len()).map(|rank| self.lane(rank).speed_limit_m_s).fold(0.0, f64::max);
        highest_m_s.clamp(SPEED_LIMIT_RANGE_M_S[0], SPEED_LIMIT_RANGE_M_S[1]) as f32
    }

    fn direction(&self) -> GivenDirection {
        GivenDirection { edge: self.id, id: self.edge.id.clone(), lanes: self.lanes.clone() }
    }
}

pub(super) fn build(net: &SumoNet, slots: ClassSlots, routes: Vec<UsedRoute>) -> (Vec<Road>, GivenNetwork) {
    let driven = |(id, edge): (GivenEdgeId, &'_ SumoEdge)| {
        let lanes = edge.lanes.iter().map(|lane| slots.access(lane.permissions)).enumerate();
        (id, lanes.filter(|(_, access)| access.is_open()).collect::<Vec<_>>())
    };
    let edges = net.edges.enumerated().map(driven).filter(|(_, lanes)| !lanes.is_empty());
    let edges: Vec<DrivenEdge> = edges.map(|(id, lanes)| DrivenEdge { id, edge: &net.edges[id], lanes }).collect();
    let mut has_heavy = net.edges.map(|_| false);
    for route in routes.iter().filter(|route| route.classes.largest_size() == Some(EnvelopeSize::Heavy)) {
        route.edges.iter().for_each(|&edge| has_heavy[edge] = true);
    }
    let signs = node_signs(net, &edges, &routes);
    let centres = junction_centres(net, &edges);
    let road = |pair: &(&DrivenEdge, Option<&DrivenEdge>)| road_of(net, *pair, (&signs, &centres), &has_heavy);
    let roads = pair_up(&edges).iter().map(road).collect();
    (roads, GivenNetwork { connections: connections(net, &slots), programs: net.programs.programs.clone(), routes })
}

/// Groups the edges into roads of one or two directions.
fn pair_up<'a>(edges: &'a [DrivenEdge]) -> Vec<(&'a DrivenEdge<'a>, Option<&'a DrivenEdge<'a>>)> {
    let mut pairs: Vec<(&DrivenEdge, Option<&DrivenEdge>)> = Vec::new();
    let mut by_ends: FxHashMap<[usize; 2], Vec<usize>> = FxHashMap::default();
    for edge in edges {
        let [from, to] = edge.edge.junctions;
        let mut opposites = by_ends.get(&[to, from]).into_iter().flatten().copied();
        match opposites.find(|&index| pairs[index].1.is_none() && pairs[index].0.runs_beside(edge)) {
            Some(index) => pairs[index].1 = Some(edge),
            None => {
                by_ends.entry([from, to]).or_default().push(pairs.len());
                pairs.push((edge, None));
            }
        }
    }
    pairs
}

/// Marks the junctions that have signals, and those at which a road leaves the network.
fn node_signs(net: &SumoNet, edges: &[DrivenEdge], routes: &[UsedRoute]) -> Vec<Option<NodeSign>> {
    let mut neighbours: Vec<Vec<usize>> = vec![Vec::new(); net.junctions.len()];
    for [from, to] in edges.iter().map(|it| it.edge.junctions) {
        neighbours[from].push(to);
        neighbours[to].push(from);
    }
    // Without demand, a dead end keeps its turning circle for the random trips.
    let is_loose = |others: &Vec<usize>| others.len() <= 2 && others.first() == others.last() && !routes.is_empty();
    let mut signs: Vec<_> = neighbours.iter().map(|others| is_loose(others).then_some(NodeSign::MapEdge)).collect();
    for &edge in routes.iter().flat_map(|route| route.edges.iter().skip(1)) {
        signs[net.edges[edge].junctions[0]] = None;
    }
    for it in edges.iter().filter(|it| it.edge.connections.iter().any(|connection| connection.signal.is_some())) {
        signs[it.edge.junctions[1]] = Some(NodeSign::Signals);
    }
    signs
}

/// The centre of each junction. A node's position may lie beside or behind the ends of its lanes, whose lines would then
/// overlap. The mean of those ends stands in for such a position.
fn junction_centres(net: &SumoNet, edges: &[DrivenEdge]) -> Vec<Option<DVec2>> {
    let mut ends = vec![(DVec2::ZERO, 0.0, false); net.junctions.len()];
    for edge in edges {
        let line = edge.inner_lane().line();
        let tips = [(line.first(), -line.direction_at(0.0)), (line.last(), line.direction_at(line.length_m()))];
        for (junction, (tip, outward)) in edge.edge.junctions.into_iter().zip(tips) {
            let (sum, count, is_behind) = &mut ends[junction];
            (*sum, *count) = (*sum + tip.truncate(), *count + 1.0);
            *is_behind |= net.junctions[junction].centre.is_some_and(|it| (it - tip.truncate()).dot(outward) < -1.0);
        }
    }
    let centre = |(junction, (sum, count, is_behind)): (&SumoJunction, (DVec2, f64, bool))| {
        if is_behind { Some(sum / count) } else { junction.centre }
    };
    net.junctions.iter().zip(ends).map(centre).collect()
}

fn road_of(
    net: &SumoNet,
    (forward, backward): (&DrivenEdge, Option<&DrivenEdge>),
    (signs, centres): (&[Option<NodeSign>], &[Option<DVec2>]),
    has_heavy: &IdVec<GivenEdgeId, bool>,
) -> Road {
    let both = || [Some(forward), backward].into_iter().flatten();
    let widths_m: Vec<f64> = both().flat_map(|it| (0..it.lanes.len()).map(|rank| it.lane(rank).width_m)).collect();
    let width_m: f64 = widths_m.iter().sum();
    let [lanes_forward, lanes_backward] = [Some(forward), backward].map(|it| it.map_or(0, |it| it.lanes.len() as u8));
    let points = centre_line(forward, centres, -net.drive_on.sign() * (width_m - widths_m[0]) / 2.0);
    let node = |(rank, &position): (usize, &DVec2)| {
        let junction =
            [0, points.len() - 1].into_iter().position(|end| end == rank).map(|end| forward.edge.junctions[end]);
        // A point within a road gets an id below zero that no other road has.
        let id = junction.map_or(-1 - ((forward.id.index() as i64) << 32 | rank as i64), |junction| junction as i64);
        MapNode { id, position, sign: junction.and_then(|junction| signs[junction]), faces: SignFacing::Both }
    };
    let highway = forward.edge.kind.split('|').find_map(|kind| highway_class(kind.strip_prefix("highway.")?));
    let mut road = Road {
        lanes_forward,
        lanes_backward,
        lane_width_m: (width_m / widths_m.len() as f64).clamp(LANE_WIDTH_RANGE_M[0], LANE_WIDTH_RANGE_M[1]),
        bus_lanes: [forward.bus_lanes(), backward.map(DrivenEdge::bus_lanes).unwrap_or_default()],
        speed_limit_m_s: forward.speed_limit_m_s(),
        backward_limit_m_s: backward.map(DrivenEdge::speed_limit_m_s).filter(|&it| it != forward.speed_limit_m_s()),
        is_limit_stated: true,
        access: [forward.access(), backward.unwrap_or(forward).access()],
        // Vehicles keep their lanes on a ring, which a route round a ring of several lanes need not allow.
        roundabout: forward.edge.is_roundabout && lanes_forward + lanes_backward == 1,
        name: forward.edge.name.clone(),
        highway: highway.map(|(highway, _)| highway),
        given: Some(Arc::new(GivenRoad([Some(forward), backward].map(|it| it.map(DrivenEdge::direction))))),
        ..Road::new(RoadShape::Mapped { nodes: points.iter().enumerate().map(node).collect() })
    };
    // Only a main road has its bends and corners laid out for buses and lorries.
    let least = if both().any(|it| has_heavy[it.id]) { RoadClass::Tertiary } else { RoadClass::Residential };
    road.class = highway.map_or(road.default_class(), |(_, class)| class).max(least);
    road
}

/// The line `left_m` beside an edge's kerb lane. A lane ends at its junction's outline, so the line is carried straight
/// on until it is abreast of each junction's centre.
fn centre_line(edge: &DrivenEdge, centres: &[Option<DVec2>], left_m: f64) -> Vec<DVec2> {
    let (lane, centres) = (edge.lane(0).line(), edge.edge.junctions.map(|junction| centres[junction]));
    let beside = |(index, point): (usize, &glam::DVec3)| point + (lane.tangent(index).perp() * left_m).extend(0.0);
    let line = Polyline::new(lane.points().iter().enumerate().map(beside).collect());
    let line = without_hooks(line);
    let (first, last) = (line.first().truncate(), line.last().truncate());
    let between = centres[0].zip(centres[1]).and_then(|(from, to)| (to - from).try_normalize());
    let own = [-line.direction_at(0.0), line.direction_at(line.length_m())];
    let outward = match between {
        Some(along) if line.length_m() < MIN_SHAPED_M && along.dot(own[1]) < 0.5 => [-along, along],
        _ => own,
    };
    let [before, after] = [(0, first), (1, last)].map(|(end, tip): (usize, DVec2)| {
        tip + outward[end] * centres[end].map_or(0.0, |centre| (centre - tip).dot(outward[end]).max(0.0))
    });
    let inner = line.points().iter().map(|point| point.truncate()).filter(|_| line.length_m() >= MIN_SHAPED_M);
    let mut points: Vec<DVec2> = [before].into_iter().chain(inner).chain([after]).collect();
    points.dedup_by(|next, kept| next.distance(*kept) < 0.05);
    points.resize(points.len().max(2), after);
    points
}

/// A lane's shape often ends in a hook of a metre or two, which says nothing of the direction in which the lane arrives.
fn without_hooks(line: Polyline) -> Polyline {
    let (length_m, hook_m) = (line.length_m(), MAX_HOOK_M.min(line.length_m() / 4.0));
    let is_kept = |along_m: f64| along_m == 0.0 || along_m == length_m || along_m.min(length_m - along_m) > hook_m;
    let kept = line.points().iter().zip(line.distances_m()).filter(|(_, along_m)| is_kept(**along_m));
    Polyline::new(kept.map(|(point, _)| *point).collect())
}

fn connections(net: &SumoNet, slots: &ClassSlots) -> IdVec<GivenEdgeId, Vec<GivenConnection>> {
    net.edges.map(|edge| {
        let junction = edge.junctions[1];
        let given = edge.connections.iter().map(|it| GivenConnection {
            from_lane: it.from_lane,
            to: it.to,
            to_lane: it.to_lane,
            access: slots.access(it.permissions),
            junction,
            number: it.request.unwrap_or(usize::MAX),
            // The arms of an all-way stop and the lanes of a zipper merge take turns.
            gives_way_to: match it.request.filter(|_| !matches!(it.state, 'w' | 'Z')) {
                Some(request) => net.junctions[junction].responses[request].clone(),
                None => Vec::new(),
            },
            must_stop: matches!(it.state, 's' | 'w') && it.signal.is_none(),
            signal: it.signal,
        });
        given.filter(|connection| connection.access.is_open()).collect()
    })
}
