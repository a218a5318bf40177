//! Drivable ways to roads, with their signs, their arrows and the edges of the map.

use rustc_hash::FxHashMap;

use super::atlas::{Atlas, Run};
use super::extract::Extract;
use super::place::Place;
use super::tags::road::Drivable;
use super::warnings::Warnings;
use crate::roads::{Facing, MapNode, NodeSign, Road, RoadClass, Shape, Side};

/// A stretch of a drivable way, in the direction of travel if it is one-way.
pub(super) struct Street<'a> {
    pub way_id: i64,
    pub drivable: &'a Drivable,
    pub run: Run,
}

/// In the order of their ways' ids.
pub(super) fn streets<'a>(extract: &'a Extract, atlas: &Atlas, warnings: &mut Warnings) -> Vec<Street<'a>> {
    let mut streets = Vec::new();
    for way in &extract.ways {
        let Some(drivable) = way.drivable.as_deref() else { continue };
        let mut warn = |oddity| warnings.count("way", oddity, || format!("way {}", way.id));
        if atlas.strays.binary_search(&way.id).is_ok() {
            warn("cut where nodes lie over 500 km from the origin");
        } else if extract.crop.is_none() && atlas.places(way).contains(&None) {
            warn("cut where nodes are missing from the file");
        }
        for mut run in atlas.runs(way) {
            if drivable.reversed {
                run.nodes.reverse();
                run.cut.reverse();
            }
            streets.push(Street { way_id: way.id, drivable, run });
        }
    }
    streets
}

/// One road for each street.
pub(super) fn roads(streets: &[Street], extract: &Extract, atlas: &Atlas, drive_on: Side) -> Vec<Road> {
    let mut arms: FxHashMap<i64, u32> = FxHashMap::default();
    for (id, _) in streets.iter().flat_map(|street| street.run.nodes.array_windows::<2>()).flatten() {
        *arms.entry(*id).or_default() += 1;
    }
    let road = |street: &Street| {
        let Street { drivable, run, .. } = street;
        let node = |&(id, place): &(i64, Place)| {
            let posted = extract.signs.get(&id).filter(|posted| !(posted.minor_only && arms[&id] > 2));
            let faces = match posted.map_or(Facing::Both, |posted| posted.faces) {
                // On a junction, it cannot be told which way's order is meant.
                _ if posted.is_some() && arms[&id] > 2 => Facing::Both,
                faces if drivable.reversed => faces.reversed(),
                faces => faces,
            };
            MapNode { id, position: atlas.project(place), sign: posted.map(|posted| posted.sign), faces }
        };
        let mut nodes: Vec<MapNode> = run.nodes.iter().map(node).collect();
        for (index, cut) in [0, nodes.len() - 1].into_iter().zip(run.cut) {
            let (id, place) = run.nodes[index];
            if arms[&id] == 1 && (cut || goes_on(&drivable.road, place, extract)) {
                (nodes[index].sign, nodes[index].faces) = (Some(NodeSign::MapEdge), Facing::Both);
            }
        }
        let arrows = drivable.markings.each_ref().map(|lanes| lanes.iter().map(|lane| lane.arrows(drive_on)).collect());
        Road { shape: Shape::Mapped { nodes }, arrows, ..drivable.road.clone() }
    };
    streets.iter().map(road).collect()
}

/// Whether a road that seems to end must go on beyond the map. Most extracts keep whole the ways that reach into their
/// box, and leave out those that continue them; and a main road or a one-way street does not simply stop.
fn goes_on(road: &Road, end: Place, extract: &Extract) -> bool {
    let boxes = &extract.declared_bounds;
    let is_outside = !boxes.is_empty() && !boxes.iter().any(|bounds| bounds.contains(end));
    is_outside || road.lanes_backward == 0 || road.class >= RoadClass::Secondary
}
