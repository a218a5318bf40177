//! The user's edits to a world's roads: drawn roads, and changes to the *given* roads that come from a map or a
//! generator.
//!
//! A change names its given road by a place on that road, so it still finds the road after the map is exported again.

use std::cell::LazyCell;

use glam::DVec2;

use super::network::SignalPlan;
use super::node_edits::NodeEdit;
pub(crate) use super::road::round_to_centimetres;
use super::{JunctionControl, Road};
use crate::geom::{Aabb, GridIndex, Polyline};

/// A change applies to the nearest given road within this distance of the change's place.
const ROAD_MATCH_RADIUS_M: f64 = 5.0;
/// A chosen control applies to a junction whose centre is within this distance of the choice's place.
const JUNCTION_MATCH_RADIUS_M: f64 = 12.0;
/// A closure applies to the nearest link within this distance of the closure's place.
pub(super) const CLOSURE_MATCH_RADIUS_M: f64 = 8.0;
/// A new change is anchored at this fraction of its road's length, where no regular street plan has a crossing.
const ANCHOR_FRACTION: f64 = 0.381_966;

/// All the edits of one world. The value is small, so undo keeps whole copies.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Edits {
    pub roads: Vec<DrawnRoad>,
    pub changes: Vec<RoadChange>,
    /// The edits to a map's nodes, in the order in which they apply.
    pub nodes: Vec<NodeEdit>,
    pub controls: Vec<ControlOverride>,
    /// Places that each close the nearest link, from one junction to the next.
    pub closures: Vec<DVec2>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DrawnRoad {
    pub road: Road,
    /// The index of the road among the roads of the scene file that it was read from. `None` for a new road.
    pub scene_index: Option<usize>,
}

/// A change to the given road that passes the place `at`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct RoadChange {
    pub at: DVec2,
    pub removed: bool,
    pub reversed: bool,
    /// The new numbers of forward and backward lanes, after any reversal.
    pub lanes: Option<[u8; 2]>,
    pub speed_limit_m_s: Option<f32>,
}

/// The control that the user has chosen for the junction at the place `at`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ControlOverride {
    pub at: DVec2,
    pub control: JunctionControl,
    pub plan: Option<SignalPlan>,
}

/// The road that an edit applies to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum EditTarget {
    Drawn(usize),
    /// A road from a map or a generator, named by the place of its change. The change need not exist yet.
    Given(DVec2),
}

/// The places that edits name, each with its index in the list of edits.
struct PlaceIndex(GridIndex<Vec<(DVec2, usize)>>);

impl PlaceIndex {
    /// The cells are large enough that the box round a typical road touches only a few.
    const CELL_M: f64 = 500.0;

    fn new(places: impl Iterator<Item = DVec2>) -> Self {
        let mut grid = GridIndex::new(Self::CELL_M);
        places.zip(0..).for_each(|(place, index)| grid.insert(place, (place, index)));
        Self(grid)
    }

    /// The places inside an area, from west to east.
    fn within(&self, area: Aabb) -> impl Iterator<Item = (DVec2, usize)> {
        // The box round a very long road touches more cells than are occupied, so reading the occupied cells is
        // cheaper.
        let mut found: Vec<(DVec2, usize)> = match (area.size() / Self::CELL_M).element_product() {
            cells if cells < self.0.iter().len() as f64 => self.0.items_near_box(area).copied().collect(),
            _ => self.0.iter().flat_map(|(_, places)| places).copied().collect(),
        };
        found.retain(|&(place, _)| area.contains(place));
        found.sort_by(|a, b| a.0.x.total_cmp(&b.0.x).then(a.1.cmp(&b.1)));
        found.into_iter()
    }
}

fn round_place(place: DVec2) -> DVec2 {
    round_to_centimetres(place.extend(0.0)).truncate()
}

/// The index of the nearest road within `reach_m` of a place, and the distance to that road. Stubs are ignored.
fn nearest_road<'a>(
    roads: impl Iterator<Item = (usize, &'a Road)>,
    place: DVec2,
    reach_m: f64,
) -> Option<(usize, f64)> {
    let near = roads.filter(|(_, road)| road.is_real() && road.may_reach(Aabb::around(place, reach_m)));
    let measured = near.map(|(index, road)| (index, road.centre_line().nearest(place).1));
    measured.filter(|&(_, apart_m)| apart_m <= reach_m).min_by(|a, b| a.1.total_cmp(&b.1))
}

impl RoadChange {
    /// Returns the road with this change applied, or `None` if the change removes the road.
    pub(crate) fn applied_to(&self, mut road: Road) -> Option<Road> {
        if self.reversed {
            road.reverse();
        }
        if let Some(lanes) = self.lanes {
            ([road.lanes_forward, road.lanes_backward], road.arrows) = (lanes, Default::default());
            road.given = road.given.map(|given| given.edited(lanes, false).into());
            (road.bus_lanes, road.single_track_width_m, road.access[1]) = (Default::default(), None, road.access[0]);
        }
        if let Some(limit_m_s) = self.speed_limit_m_s {
            (road.speed_limit_m_s, road.backward_limit_m_s) = (limit_m_s, None);
        }
        (!self.removed).then_some(road)
    }
}

impl Edits {
    /// Finds the change, if any, for each given road. Also returns the places of the changes that match no road.
    pub(crate) fn match_changes(&self, given: &[Road]) -> (Vec<Option<&RoadChange>>, Vec<DVec2>) {
        let places = PlaceIndex::new(self.changes.iter().map(|change| change.at));
        let mut found: Vec<Option<(usize, f64)>> = vec![None; self.changes.len()];
        for (index, road) in given.iter().enumerate().filter(|(_, road)| road.is_real() && !self.changes.is_empty()) {
            let (bounds, line) = (road.bounds(), LazyCell::new(|| road.centre_line()));
            for (place, change) in places.within(bounds.expanded(ROAD_MATCH_RADIUS_M)) {
                let apart_m = line.nearest(place).1;
                if apart_m <= ROAD_MATCH_RADIUS_M && found[change].is_none_or(|(_, least_m)| apart_m < least_m) {
                    found[change] = Some((index, apart_m));
                }
            }
        }
        let (mut changes, mut strays) = (vec![None; given.len()], Vec::new());
        for (change, found) in self.changes.iter().zip(found) {
            match found {
                Some((index, _)) => changes[index] = Some(change),
                None => strays.push(change.at),
            }
        }
        (changes, strays)
    }

    /// Copies the edits that may affect an area.
    pub(crate) fn within(&self, area: impl Into<Aabb>) -> Self {
        let area = area.into();
        let roads = self.roads.iter().filter(|drawn| drawn.road.may_reach(area));
        Self {
            roads: roads.map(|drawn| DrawnRoad { scene_index: None, ..drawn.clone() }).collect(),
            changes: self.changes.iter().copied().filter(|change| area.contains(change.at)).collect(),
            nodes: self.nodes.iter().copied().filter(|edit| area.contains(edit.at)).collect(),
            controls: self.controls.iter().filter(|chosen| area.contains(chosen.at)).cloned().collect(),
            closures: self.closures.iter().copied().filter(|&place| area.contains(place)).collect(),
        }
    }

    /// Finds the road nearest to a place, and returns it with its edits applied. `editable` gives the part of a given
    /// road that may be changed. `reshaped` holds the same roads as `given`, with the node edits applied.
    pub(crate) fn pick_road(
        &self,
        [given, reshaped]: [&[Road]; 2],
        (place, reach_m): (DVec2, f64),
        editable: impl Fn(&Road) -> Option<Road>,
    ) -> Option<(EditTarget, Road)> {
        let (changes, _) = self.match_changes(given);
        let standing = reshaped.iter().enumerate().filter(|&(index, _)| changes[index].is_none_or(|it| !it.removed));
        let drawn = nearest_road(self.roads.iter().map(|drawn| &drawn.road).enumerate(), place, reach_m);
        let Some((index, _)) = nearest_road(standing, place, drawn.map_or(reach_m, |(_, apart_m)| apart_m)) else {
            return drawn.map(|(index, _)| (EditTarget::Drawn(index), self.roads[index].road.clone()));
        };
        let line = given[index].centre_line();
        let at = round_place(line.point_at(line.length_m() * ANCHOR_FRACTION).truncate());
        let change = changes[index].copied().unwrap_or(RoadChange { at, ..RoadChange::default() });
        Some((EditTarget::Given(change.at), change.applied_to(editable(&reshaped[index])?)?))
    }

    pub(crate) fn add_drawn_road(&mut self, road: Road) -> EditTarget {
        self.roads.push(DrawnRoad { road, scene_index: None });
        EditTarget::Drawn(self.roads.len() - 1)
    }

    pub(crate) fn remove(&mut self, target: EditTarget) {
        match target {
            EditTarget::Drawn(index) => drop(self.roads.remove(index)),
            EditTarget::Given(at) => *self.change_at(at) = RoadChange { at, removed: true, ..RoadChange::default() },
        }
    }

    /// Replaces the target with a drawn road. Returns the target that names the road from now on.
    pub(crate) fn reshape(&mut self, target: EditTarget, road: Road) -> EditTarget {
        let EditTarget::Drawn(index) = target else {
            self.remove(target);
            return self.add_drawn_road(road);
        };
        self.roads[index].road = road;
        target
    }

    pub(crate) fn set_lanes(&mut self, target: EditTarget, lanes: [u8; 2]) {
        match target {
            EditTarget::Drawn(index) => self.roads[index]
                .road
                .change_keeping_default_class(|road| [road.lanes_forward, road.lanes_backward] = lanes),
            EditTarget::Given(at) => self.change_at(at).lanes = Some(lanes),
        }
    }

    pub(crate) fn set_speed_limit(&mut self, target: EditTarget, limit_m_s: f32) {
        match target {
            EditTarget::Drawn(index) => {
                self.roads[index].road.change_keeping_default_class(|road| road.speed_limit_m_s = limit_m_s)
            }
            EditTarget::Given(at) => self.change_at(at).speed_limit_m_s = Some(limit_m_s),
        }
    }

    pub(crate) fn reverse(&mut self, target: EditTarget) {
        match target {
            EditTarget::Drawn(index) => self.roads[index].road.reverse(),
            EditTarget::Given(at) => self.change_at(at).reversed ^= true,
        }
    }

    /// Returns a function that gives the control chosen for the junction at a place, if any was chosen.
    pub(crate) fn control_lookup<'a>(&'a self) -> impl Fn(DVec2) -> Option<&'a ControlOverride> {
        let places = PlaceIndex::new(self.controls.iter().map(|chosen| chosen.at));
        move |junction| {
            let about = places.within(Aabb::around(junction, JUNCTION_MATCH_RADIUS_M));
            let near = about
                .map(|(place, index)| (place.distance(junction), index))
                .filter(|it| it.0 <= JUNCTION_MATCH_RADIUS_M);
            near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| &self.controls[index])
        }
    }

    /// Chooses the control of the junction at a place. `None` returns the junction to the scene's default control.
    pub(crate) fn set_control(&mut self, junction: DVec2, control: Option<JunctionControl>) {
        self.controls.retain(|chosen| chosen.at.distance(junction) > JUNCTION_MATCH_RADIUS_M);
        self.controls.extend(control.map(|control| ControlOverride { at: round_place(junction), control, plan: None }));
    }

    /// Gives the junction at a place signals, with a plan or else with their usual timing.
    pub(crate) fn set_signal_plan(&mut self, junction: DVec2, plan: Option<SignalPlan>) {
        self.set_control(junction, None);
        self.controls.push(ControlOverride { at: round_place(junction), control: JunctionControl::Signals, plan });
    }

    /// Closes or reopens the link whose centre line is `stretch`.
    pub(crate) fn set_closed(&mut self, stretch: &Polyline, is_closed: bool) {
        self.closures.retain(|&place| stretch.nearest(place).1 > CLOSURE_MATCH_RADIUS_M);
        self.closures.extend(is_closed.then(|| round_place(stretch.point_at(stretch.length_m() / 2.0).truncate())));
    }

    fn change_at(&mut self, at: DVec2) -> &mut RoadChange {
        let index = self.changes.iter().position(|change| change.at == at).unwrap_or_else(|| {
            self.changes.push(RoadChange { at, ..RoadChange::default() });
            self.changes.len() - 1
        });
        &mut self.changes[index]
    }
}
