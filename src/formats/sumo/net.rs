//! Reads a `.net.xml`: edges, lanes, connections, right of way, roundabouts and signal programs.

use std::path::Path;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::classes::Permissions;
use super::location::{GeoLocation, Placement};
use super::omissions::Omissions;
use super::signals::SumoPrograms;
use super::xml::{Element, for_each_element};
use crate::formats::{FormatError, LonLat, Projection};
use crate::geom::{Aabb, IdVec, MAX_COORDINATE_M, Polyline};
use crate::roads::Side;
use crate::roads::given::{GivenEdgeId, SignalLink};

const DEFAULT_LANE_WIDTH_M: f64 = 3.2;
const MAX_EDGES: usize = 2_000_000;
/// The traffic keeps a set of an edge's lanes in sixteen bits.
const MAX_LANES: usize = 16;

pub(super) struct SumoLane {
    pub shape: Vec<DVec2>,
    /// The length that positions along the lane refer to, which need not be that of the shape.
    pub length_m: f64,
    pub width_m: f64,
    pub speed_limit_m_s: f64,
    pub permissions: Permissions,
}

impl SumoLane {
    pub(super) fn line(&self) -> Polyline {
        Polyline::new(self.shape.iter().map(|point| point.extend(0.0)).collect())
    }

    /// The point at a position along the lane. A negative position counts from the lane's end.
    pub(super) fn point_at(&self, position_m: f64) -> DVec2 {
        let (line, share) = (self.line(), position_m / self.length_m.max(1e-3) + f64::from(position_m < 0.0));
        line.point_at(share.clamp(0.0, 1.0) * line.length_m()).truncate()
    }
}

pub(super) struct SumoEdge {
    pub id: String,
    pub name: Option<String>,
    /// The edge's type, which is `highway.primary` or the like if it came from OpenStreetMap.
    pub kind: String,
    /// The junctions at the edge's start and end.
    pub junctions: [usize; 2],
    pub lanes: Vec<SumoLane>,
    pub connections: Vec<SumoConnection>,
    pub is_roundabout: bool,
}

pub(super) struct SumoConnection {
    pub from_lane: usize,
    pub to: GivenEdgeId,
    pub to_lane: usize,
    /// The classes that the connection and both its lanes admit.
    pub permissions: Permissions,
    pub signal: Option<SignalLink>,
    /// SUMO's letter for the right of way without signals, such as `M` for priority or `s` for a stop sign.
    pub state: char,
    /// The connection's number in its junction's table of right of way.
    pub request: Option<usize>,
}

#[derive(Default)]
pub(super) struct SumoJunction {
    pub centre: Option<DVec2>,
    /// For each connection by its number, those that it gives way to.
    pub responses: Vec<Vec<usize>>,
    /// The lanes that lead to the junction, in the order in which their connections are numbered.
    incoming_lanes: Vec<String>,
}

#[derive(Default)]
pub(super) struct SumoNet {
    pub drive_on: Side,
    pub edges: IdVec<GivenEdgeId, SumoEdge>,
    pub junctions: Vec<SumoJunction>,
    pub programs: SumoPrograms,
    /// The edges by their ids. Those within junctions, and pedestrians' crossings, are `None`.
    edge_ids: FxHashMap<String, Option<GivenEdgeId>>,
    junction_ids: FxHashMap<String, usize>,
}

impl SumoNet {
    pub(super) fn read(
        path: &Path,
        origin: Option<LonLat>,
        omissions: &mut Omissions,
    ) -> Result<(Self, Option<Projection>), FormatError> {
        let (mut net, mut location) = (Self::default(), None);
        for_each_element(path, &["net"], |root, element| {
            net.drive_on = if root.is_set("lefthand") { Side::Left } else { Side::Right };
            match element.name() {
                "location" => location = GeoLocation::read(element)?,
                "edge" => net.read_edge(element)?,
                "junction" => net.read_junction(element)?,
                "connection" => net.read_connection(element)?,
                "tlLogic" => net.programs.read(element, omissions)?,
                "roundabout" => {
                    for id in element.required("edges")?.split_whitespace() {
                        let edge = net.edge(element, id)?;
                        net.edges[edge].is_roundabout = true;
                    }
                }
                _ => {}
            }
            Ok(())
        })?;
        net.number_connections();
        let middle = Aabb::from_points(net.points_mut().map(|point| *point)).centre();
        let placement = Placement::new(location, middle, origin);
        for point in net.points_mut() {
            let refuse = || FormatError::in_file(path, "the network reaches beyond what its projection can show");
            *point = placement.place(*point).ok_or_else(refuse)?;
        }
        Ok((net, placement.projection()))
    }

    fn points_mut(&mut self) -> impl Iterator<Item = &mut DVec2> {
        let of_lanes = self.edges.iter_mut().flat_map(|edge| &mut edge.lanes).flat_map(|lane| &mut lane.shape);
        of_lanes.chain(self.junctions.iter_mut().filter_map(|junction| junction.centre.as_mut()))
    }

    /// The edge that `element` refers to by an id.
    pub(super) fn edge(&self, element: &Element, id: &str) -> Result<GivenEdgeId, FormatError> {
        self.edge_ids.get(id).copied().flatten().ok_or_else(|| element.unknown("edge", id))
    }

    /// The edge and the index of the lane that `element` refers to by an id.
    pub(super) fn lane(&self, element: &Element, id: &str) -> Result<(GivenEdgeId, usize), FormatError> {
        self.find_lane(id).ok_or_else(|| element.unknown("lane", id))
    }

    fn find_lane(&self, id: &str) -> Option<(GivenEdgeId, usize)> {
        let (edge, index) = id.rsplit_once('_')?;
        let (edge, index) = ((*self.edge_ids.get(edge)?)?, index.parse().ok()?);
        (index < self.edges[edge].lanes.len()).then_some((edge, index))
    }

    fn junction_index(&mut self, id: &str) -> usize {
        let index = *self.junction_ids.entry(id.into()).or_insert(self.junctions.len());
        self.junctions.resize_with(self.junctions.len().max(index + 1), SumoJunction::default);
        index
    }

    fn read_edge(&mut self, element: &Element) -> Result<(), FormatError> {
        let id = element.required("id")?.to_owned();
        if element.get("function").is_some_and(|function| !matches!(function, "normal" | "connector")) {
            self.edge_ids.insert(id, None);
            return Ok(());
        }
        let read_lane = |lane: &Element| {
            let shape = lane.shape("shape")?.filter(|points| points.len() > 1);
            Ok(SumoLane {
                shape: shape.ok_or_else(|| lane.error("has no shape of two points or more"))?,
                length_m: lane.number("length", 0.0..=1e7)?.ok_or_else(|| lane.error("has no `length`"))?,
                width_m: lane.number("width", -1.0..=1e3)?.filter(|&it| it > 0.0).unwrap_or(DEFAULT_LANE_WIDTH_M),
                speed_limit_m_s: lane.number("speed", 0.0..=1e6)?.ok_or_else(|| lane.error("has no `speed`"))?,
                permissions: Permissions::of(lane),
            })
        };
        let lanes: Vec<SumoLane> = element.children_named("lane").map(read_lane).collect::<Result<_, FormatError>>()?;
        if !(1..=MAX_LANES).contains(&lanes.len()) {
            return Err(element.error(format_args!("must have from 1 to {MAX_LANES} lanes")));
        } else if self.edges.len() == MAX_EDGES {
            return Err(element.error(format_args!("is over the limit of {MAX_EDGES} edges")));
        }
        let edge = SumoEdge {
            id: id.clone(),
            name: element.get("name").filter(|name| !name.is_empty()).map(str::to_owned),
            kind: element.get("type").unwrap_or_default().into(),
            junctions: [self.junction_index(element.required("from")?), self.junction_index(element.required("to")?)],
            lanes,
            connections: Vec::new(),
            is_roundabout: false,
        };
        let earlier = self.edge_ids.insert(id, Some(self.edges.push(edge)));
        earlier.map_or(Ok(()), |_| Err(element.error("is defined twice")))
    }

    fn read_junction(&mut self, element: &Element) -> Result<(), FormatError> {
        let Some(&index) = self.junction_ids.get(element.required("id")?) else { return Ok(()) };
        let [x, y] = ["x", "y"].map(|key| element.number(key, -MAX_COORDINATE_M..=MAX_COORDINATE_M));
        // The last digit of a response stands for the first connection.
        let response = |request: &Element| {
            let digits = request.get("response").unwrap_or_default().bytes().rev().enumerate();
            digits.filter(|&(_, digit)| digit == b'1').map(|(other, _)| other).collect()
        };
        self.junctions[index] = SumoJunction {
            centre: x?.zip(y?).map(DVec2::from),
            responses: element.children_named("request").map(response).collect(),
            incoming_lanes: element.get("incLanes").unwrap_or_default().split_whitespace().map(str::to_owned).collect(),
        };
        Ok(())
    }

    fn read_connection(&mut self, element: &Element) -> Result<(), FormatError> {
        let end = |edge_key: &str, lane_key: &str| {
            let id = element.required(edge_key)?;
            let Some(edge) = *self.edge_ids.get(id).ok_or_else(|| element.unknown("edge", id))? else {
                return Ok(None);
            };
            let index = element.index(lane_key)?.ok_or_else(|| element.error(format_args!("has no `{lane_key}`")))?;
            let lane =
                self.edges[edge].lanes.get(index).ok_or_else(|| element.unknown("lane", &format!("{id}_{index}")))?;
            Ok::<_, FormatError>(Some((edge, index, lane.permissions)))
        };
        let (Some((from, from_lane, of_from)), Some((to, to_lane, of_to))) =
            (end("from", "fromLane")?, end("to", "toLane")?)
        else {
            return Ok(());
        };
        let connection = SumoConnection {
            from_lane,
            to,
            to_lane,
            permissions: Permissions::of(element).and(of_from).and(of_to),
            signal: self.programs.link_of(element)?,
            state: element.get("state").and_then(|state| state.chars().next()).unwrap_or('M'),
            request: None,
        };
        self.edges[from].connections.push(connection);
        Ok(())
    }

    /// Numbers each junction's connections by their lanes, and within a lane in the order of the file.
    fn number_connections(&mut self) {
        for junction in 0..self.junctions.len() {
            let lanes: Vec<_> =
                self.junctions[junction].incoming_lanes.iter().filter_map(|id| self.find_lane(id)).collect();
            let mut requests = 0..self.junctions[junction].responses.len();
            for (edge, lane) in lanes {
                let connections = self.edges[edge].connections.iter_mut().filter(|it| it.from_lane == lane);
                connections.for_each(|connection| connection.request = requests.next());
            }
        }
    }
}
