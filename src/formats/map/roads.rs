//! Turns a map's drivable ways into roads, with their signs and lane arrows, and marks where roads leave the map.

use rustc_hash::FxHashMap;

use super::coordinates::FixedLonLat;
use super::elements::MapElements;
use super::tags::road::DrivableWay;
use super::warnings::WarningCounts;
use super::way_geometry::{WayGeometry, WaySpan};
use crate::roads::{MapNode, NodeSign, Road, RoadClass, RoadShape, Side, SignFacing, VehicleClass};

/// An unbroken part of a drivable way. If the way is one-way, the nodes are in the direction of travel.
pub(super) struct DrivableSection<'a> {
    pub way_id: i64,
    pub drivable: &'a DrivableWay,
    pub span: WaySpan,
}

/// The unbroken parts of all the drivable ways, sorted by way id. A way that had to be cut adds a warning.
pub(super) fn drivable_sections<'a>(
    elements: &'a MapElements,
    geometry: &WayGeometry,
    warnings: &mut WarningCounts,
) -> Vec<DrivableSection<'a>> {
    let mut sections = Vec::new();
    for way in &elements.ways {
        let Some(drivable) = way.drivable.as_deref() else { continue };
        let mut warn = |problem| warnings.count("way", problem, || format!("way {}", way.id));
        if geometry.far_way_ids.binary_search(&way.id).is_ok() {
            warn("cut where nodes lie over 500 km from the origin");
        } else if elements.crop.is_none() && geometry.node_coordinates(way).contains(&None) {
            warn("cut where nodes are missing from the file");
        }
        for mut span in geometry.spans(way) {
            if drivable.reversed {
                span.nodes.reverse();
                span.cut.reverse();
            }
            sections.push(DrivableSection { way_id: way.id, drivable, span });
        }
    }
    sections
}

/// The number of road segments that meet at each node.
pub(super) fn count_arms(sections: &[DrivableSection]) -> FxHashMap<i64, u32> {
    let mut arms = FxHashMap::default();
    for (id, _) in sections.iter().flat_map(|section| section.span.nodes.array_windows::<2>()).flatten() {
        *arms.entry(*id).or_default() += 1;
    }
    arms
}

/// Builds one road for each section, in the same order.
pub(super) fn build_roads(
    sections: &[DrivableSection],
    elements: &MapElements,
    geometry: &WayGeometry,
    arms: &FxHashMap<i64, u32>,
    drive_on: Side,
) -> Vec<Road> {
    let road = |section: &DrivableSection| {
        let DrivableSection { drivable, span, .. } = section;
        let node = |&(id, lon_lat): &(i64, FixedLonLat)| {
            let tagged_sign = elements.signs.get(&id).filter(|tagged_sign| !(tagged_sign.minor_only && arms[&id] > 2));
            let faces = match tagged_sign.map_or(SignFacing::Both, |tagged_sign| tagged_sign.faces) {
                // Several ways meet at a junction, so `forward` and `backward` are ambiguous there.
                _ if tagged_sign.is_some() && arms[&id] > 2 => SignFacing::Both,
                faces if drivable.reversed => faces.reversed(),
                faces => faces,
            };
            MapNode {
                id,
                position: geometry.project(lon_lat),
                sign: tagged_sign.map(|tagged_sign| tagged_sign.sign),
                faces,
            }
        };
        let mut nodes: Vec<MapNode> = span.nodes.iter().map(node).collect();
        for (index, cut) in [0, nodes.len() - 1].into_iter().zip(span.cut) {
            let (id, lon_lat) = span.nodes[index];
            if arms[&id] == 1 && (cut || continues_beyond_map(&drivable.road, lon_lat, elements)) {
                (nodes[index].sign, nodes[index].faces) = (Some(NodeSign::MapEdge), SignFacing::Both);
            }
        }
        let arrows = drivable.markings.each_ref().map(|lanes| lanes.iter().map(|lane| lane.arrows(drive_on)).collect());
        let bus_lanes = drivable.bus_lanes.map(|places| places.for_side(drive_on));
        Road { shape: RoadShape::Mapped { nodes }, arrows, bus_lanes, ..drivable.road.clone() }
    };
    sections.iter().map(road).collect()
}

/// Whether a road's loose end is an edge of the map and not a dead end. Most downloads keep a way whole if it enters
/// their box, so an end outside the box is a cut. A main road or a one-way street never simply stops.
fn continues_beyond_map(road: &Road, end: FixedLonLat, elements: &MapElements) -> bool {
    let boxes = &elements.declared_bounds;
    let is_outside = !boxes.is_empty() && !boxes.iter().any(|bounds| bounds.contains(end));
    is_outside
        || road.lanes_backward == 0
        || !road.private && !road.access[1].allows(VehicleClass::Car)
        || road.class >= RoadClass::Secondary
}
