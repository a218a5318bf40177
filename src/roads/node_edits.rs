//! Reshapes a map's roads by moving, adding and removing their nodes.
//!
//! A road stays the map's road, so it keeps its tunnels, lane arrows, signs and turn restrictions. A node that several
//! roads share moves for all of them, so they stay joined.

use glam::DVec2;

use super::road::{Road, RoadShape, round_to_centimetres};
use super::{MapNode, SignFacing};
use crate::geom::Segment;

/// An edit applies to a node within this distance of its place. Otherwise it adds a node to a road within the next.
const NODE_MATCH_RADIUS_M: f64 = 0.05;
const ROAD_MATCH_RADIUS_M: f64 = 2.0;

/// An edit of the node at the place `at`, as the earlier edits have left it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct NodeEdit {
    pub at: DVec2,
    /// The node's new place, or `None` to remove the node.
    pub to: Option<DVec2>,
}

fn nodes_of(road: &Road) -> &[MapNode] {
    if let RoadShape::Mapped { nodes } = &road.shape { nodes } else { &[] }
}

fn nodes_mut(roads: &mut [Road]) -> impl Iterator<Item = &mut Vec<MapNode>> {
    roads
        .iter_mut()
        .filter_map(|road| if let RoadShape::Mapped { nodes } = &mut road.shape { Some(nodes) } else { None })
}

/// Applies edits in order, and returns the places of those that found nothing to edit.
pub(crate) fn apply_node_edits(roads: &mut [Road], edits: &[NodeEdit]) -> Vec<DVec2> {
    // No map uses the lowest ids, so new nodes take them.
    let failed = edits.iter().zip(i64::MIN..).filter(|&(&edit, new_id)| apply(roads, edit, new_id).is_none());
    failed.map(|(edit, _)| edit.at).collect()
}

fn apply(roads: &mut [Road], NodeEdit { at, to }: NodeEdit, new_id: i64) -> Option<()> {
    let existing = node_at(roads, at);
    let Some(to) = to else { return remove_node(roads, existing?.id) };
    let node = existing.unwrap_or(MapNode { id: new_id, position: at, sign: None, faces: SignFacing::Both });
    if existing.is_none() {
        insert_node(roads, nearest_segment(roads, at, |_| true)?, node);
    }
    // The free end of a road joins the road on its level that it is moved onto.
    let users = Vec::from_iter(roads.iter().filter(|road| nodes_of(road).iter().any(|it| it.id == node.id)));
    let is_end =
        |road: &Road| [nodes_of(road).first(), nodes_of(road).last()].into_iter().flatten().any(|it| it.id == node.id);
    let joined = match users[..] {
        [own] if is_end(own) => nearest_segment(roads, to, |road| road.level == own.level && !std::ptr::eq(road, own)),
        _ => None,
    };
    let moved = MapNode { position: to, ..node };
    let target = joined.and_then(|(road, _)| node_within(&roads[road..=road], to, ROAD_MATCH_RADIUS_M));
    if let Some(segment) = joined.filter(|_| target.is_none()) {
        insert_node(roads, segment, moved);
    }
    for own in nodes_mut(roads).flatten().filter(|own| own.id == node.id) {
        (own.id, own.position) = target.map_or((own.id, to), |target| (target.id, target.position));
    }
    Some(())
}

fn node_at(roads: &[Road], place: DVec2) -> Option<MapNode> {
    node_within(roads, place, NODE_MATCH_RADIUS_M)
}

fn node_within(roads: &[Road], place: DVec2, radius_m: f64) -> Option<MapNode> {
    let near = roads.iter().flat_map(nodes_of).filter(|node| node.position.distance(place) <= radius_m);
    near.min_by(|a, b| a.position.distance(place).total_cmp(&b.position.distance(place))).copied()
}

/// The index of the road with the segment nearest to a place, and the index of that segment's last node.
fn nearest_segment(roads: &[Road], place: DVec2, is_allowed: impl Fn(&Road) -> bool) -> Option<(usize, usize)> {
    let segments = roads.iter().enumerate().filter(|(_, road)| is_allowed(road)).flat_map(|(index, road)| {
        let distances_m = nodes_of(road)
            .array_windows()
            .map(move |[from, to]| Segment::new(from.position, to.position).distance_m(place));
        distances_m.zip(1..).map(move |(distance_m, last)| (distance_m, (index, last)))
    });
    segments.filter(|it| it.0 <= ROAD_MATCH_RADIUS_M).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, segment)| segment)
}

/// Splits a segment. A restriction names consecutive nodes, so those that run along the segment get the node too.
fn insert_node(roads: &mut [Road], (road, last): (usize, usize), node: MapNode) {
    let Some(nodes) = nodes_mut(&mut roads[road..=road]).next() else { return };
    let ends = [nodes[last - 1].id, nodes[last].id];
    nodes.insert(last, node);
    for path in roads.iter_mut().flat_map(|road| &mut road.restrictions).map(|restriction| &mut restriction.nodes) {
        let is_split =
            |path: &[i64], index: usize| [ends, [ends[1], ends[0]]].contains(&[path[index - 1], path[index]]);
        let [starts_here, ends_here] = [1, path.len() - 1].map(|index| is_split(path, index));
        for index in (1..path.len()).rev() {
            if is_split(path, index) {
                path.insert(index, node.id);
            }
        }
        // A restriction keeps only one node before its turn, and one after.
        path.pop_if(|_| ends_here);
        path.drain(..usize::from(starts_here));
    }
}

/// Removes a node that only shapes its road: one that is not an end, is not shared and has no sign.
fn remove_node(roads: &mut [Road], id: i64) -> Option<()> {
    let mut users = nodes_mut(roads).filter(|nodes| nodes.iter().any(|node| node.id == id));
    let (nodes, None) = (users.next()?, users.next()) else { return None };
    drop(users);
    let index = nodes.iter().position(|node| node.id == id).filter(|&index| nodes[index].sign.is_none())?;
    let neighbours = [nodes.get(index.checked_sub(1)?)?.id, nodes.get(index + 1)?.id];
    nodes.remove(index);
    for path in roads.iter_mut().flat_map(|road| &mut road.restrictions).map(|restriction| &mut restriction.nodes) {
        let last = path.len() - 1;
        for (end, inner) in [(0, 1), (last, last - 1)] {
            if path[end] == id {
                path[end] = neighbours[usize::from(path[inner] == neighbours[0])];
            }
        }
        path.retain(|&node| node != id);
    }
    Some(())
}

/// The edits that turn the control points `before` into `after`, where one point has been moved, added or removed.
///
/// A control point need not be a node. Those beside the change become nodes, so that the road bends as it was shown to.
pub(crate) fn node_edits_between(before: &[DVec2], after: &[DVec2]) -> Vec<NodeEdit> {
    let index = before.iter().zip(after).take_while(|(old, new)| old == new).count();
    let (edit, next) = match after.len().cmp(&before.len()) {
        std::cmp::Ordering::Equal if index == before.len() => return Vec::new(),
        std::cmp::Ordering::Equal => (NodeEdit { at: before[index], to: Some(after[index]) }, index + 1),
        std::cmp::Ordering::Less => (NodeEdit { at: before[index], to: None }, index + 1),
        std::cmp::Ordering::Greater => {
            let [from, to] = [index + before.len() - 1, index].map(|at| before[at % before.len()]);
            (
                NodeEdit { at: round_to_centimetres(from.midpoint(to).extend(0.0)).truncate(), to: Some(after[index]) },
                index,
            )
        }
    };
    let beside = [index.checked_sub(1), Some(next)].into_iter().flatten().filter_map(|index| before.get(index));
    beside.map(|&at| NodeEdit { at, to: Some(at) }).chain([edit]).collect()
}

/// Whether the node of `road` at a place only shapes that road, and so can be removed. `map` holds all the map's roads.
pub(crate) fn can_remove_node(map: &[Road], road: &Road, place: DVec2) -> bool {
    let nodes = nodes_of(road);
    let inner = node_at(std::slice::from_ref(road), place).filter(|node| nodes[1..nodes.len() - 1].contains(node));
    inner.is_some_and(|node| {
        node.sign.is_none() && map.iter().flat_map(nodes_of).filter(|it| it.id == node.id).count() < 2
    })
}

/// Whether an edit would leave every road as it is, because it keeps a node in place or removes one that is not there.
pub(crate) fn changes_nothing(road: &Road, edit: NodeEdit) -> bool {
    let is_node = node_at(std::slice::from_ref(road), edit.at).is_some();
    if is_node { edit.to == Some(edit.at) } else { edit.to.is_none() }
}

#[cfg(test)]
mod tests {
    use glam::dvec2;

    use super::*;
    use crate::roads::TurnRestriction;

    fn road(nodes: &[(i64, f64, f64)]) -> Road {
        let node = |&(id, x, y)| MapNode { id, position: dvec2(x, y), sign: None, faces: SignFacing::Both };
        Road::new(RoadShape::Mapped { nodes: nodes.iter().map(node).collect() })
    }

    /// A T junction at the origin, with no turn from the west into the stem, and a lone road to the north.
    fn roads() -> Vec<Road> {
        let restrictions =
            vec![TurnRestriction { nodes: vec![2, 3, 5], only: false, classes: crate::roads::AccessMask::ALL }];
        let main = Road { restrictions, ..road(&[(1, -100.0, 0.0), (2, -50.0, 0.0), (3, 0.0, 0.0), (4, 100.0, 0.0)]) };
        vec![main, road(&[(3, 0.0, 0.0), (5, 0.0, -80.0)]), road(&[(6, 50.0, 90.0), (7, 50.0, 30.0)])]
    }

    fn edited(at: [f64; 2], to: Option<[f64; 2]>) -> Option<Vec<Road>> {
        let mut roads = roads();
        apply_node_edits(&mut roads, &[NodeEdit { at: at.into(), to: to.map(DVec2::from) }]).is_empty().then_some(roads)
    }

    fn ids(road: &Road) -> Vec<i64> {
        nodes_of(road).iter().map(|node| node.id).collect()
    }

    #[test]
    fn a_shared_node_moves_for_all_its_roads_and_cannot_be_removed() {
        let moved = edited([0.0, 0.0], Some([5.0, 9.0])).unwrap();
        assert_eq!([nodes_of(&moved[0])[2].position, nodes_of(&moved[1])[0].position], [dvec2(5.0, 9.0); 2]);
        assert!(edited([0.0, 0.0], None).is_none() && edited([100.0, 0.0], None).is_none());
        assert!(edited([0.0, 500.0], Some([0.0, 501.0])).is_none());
    }

    #[test]
    fn a_restriction_follows_the_nodes_that_are_added_and_removed_beside_its_turn() {
        let restriction = |at, to| edited(at, to).unwrap()[0].restrictions[0].nodes.clone();
        assert_eq!(restriction([-20.0, 0.0], Some([-20.0, 8.0])), [i64::MIN, 3, 5]);
        assert_eq!(restriction([0.0, -30.0], Some([9.0, -30.0])), [2, 3, i64::MIN]);
        assert_eq!(restriction([-50.0, 0.0], None), [1, 3, 5]);
    }

    #[test]
    fn a_free_end_joins_the_road_or_the_junction_that_it_is_moved_onto() {
        assert_eq!(ids(&edited([50.0, 30.0], Some([50.0, 0.5])).unwrap()[0]), [1, 2, 3, 7, 4]);
        assert_eq!(ids(&edited([50.0, 30.0], Some([0.5, 0.0])).unwrap()[2]), [6, 3]);
    }

    #[test]
    fn the_edits_between_two_sets_of_control_points_give_the_second() {
        let before = [0.0, 50.0, 100.0, 150.0].map(|x| dvec2(x, 0.0));
        let [a, b, c, d] = before;
        for after in
            [vec![a, dvec2(50.0, 9.0), c, d], vec![a, b, dvec2(70.0, 9.0), c, d], vec![dvec2(0.0, 9.0), b, c, d]]
        {
            let mut roads = [road(&[(1, 0.0, 0.0), (2, 150.0, 0.0)])];
            assert_eq!(apply_node_edits(&mut roads, &node_edits_between(&before, &after)), []);
            assert!(after.iter().all(|&point| roads[0].centre_line().nearest(point).1 < 1e-9), "{after:?}");
        }
    }
}
